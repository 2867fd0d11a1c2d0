"""Pagelog turns web pages into typed, keyed records. Each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagelog.calls import check, discover, learn, repair
    from pagelog.crawling import acrawl, crawl, read_page
    from pagelog.errors import PagelogError
    from pagelog.frames import frame, watch_frame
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
    "frame",
    "learn",
    "load",
    "read_page",
    "repair",
    "watch_frame",
]

_HOMES = {
    "Money": "records.values",
    "Page": "page",
    "PagelogError": "errors",
    "Wrapper": "records.wrapper",
    "acrawl": "crawling",
    "check": "calls",
    "compile": "wrappers",
    "crawl": "crawling",
    "discover": "calls",
    "frame": "frames",
    "learn": "calls",
    "load": "wrappers",
    "read_page": "crawling",
    "repair": "calls",
    "watch_frame": "frames",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'pagelog' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"pagelog.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
