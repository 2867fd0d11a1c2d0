"""A made-up shop to practise on. It runs on loopback, and its prices, items and design can be changed."""

from importlib.resources import files

from pagelog.practice.catalogue import Item
from pagelog.practice.shop import Shop

__all__ = ["Item", "Shop", "wrapper_text"]


def wrapper_text() -> str:
    """An Elog wrapper for the shop's first design."""
    return files(__name__).joinpath("shop.elog").read_text("utf-8")
