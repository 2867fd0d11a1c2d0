"""Pagelog turns web pages into typed, keyed records. Each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagelog.crawling import acrawl, crawl
    from pagelog.errors import PagelogError
    from pagelog.learning.discovery import discover
    from pagelog.learning.examples import learn
    from pagelog.learning.repair import check, repair
    from pagelog.page import Page
    from pagelog.records.values import Money
    from pagelog.records.wrapper import Wrapper
    from pagelog.wrappers import compile, load

__all__ = [
    "Money",
    "Page",
    "PagelogError",
    "Wrapper",
    "acrawl",
    "check",
    "compile",
    "crawl",
    "discover",
    "learn",
    "load",
    "repair",
]

_HOMES = {
    "Money": "records.values",
    "Page": "page",
    "PagelogError": "errors",
    "Wrapper": "records.wrapper",
    "acrawl": "crawling",
    "check": "learning.repair",
    "compile": "wrappers",
    "crawl": "crawling",
    "discover": "learning.discovery",
    "learn": "learning.examples",
    "load": "wrappers",
    "repair": "learning.repair",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'pagelog' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"pagelog.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
