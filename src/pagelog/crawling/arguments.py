"""Makes wrappers, pages and settings of what a caller in Python gives, or says what is wanted."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from pagelog import wrappers
from pagelog.crawling.sources import SourceArgument, is_url
from pagelog.errors import UsageError, described
from pagelog.fetch import Settings
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper

WrapperArgument = Wrapper | str | os.PathLike[str]
PageArgument = SourceArgument | bytes


def as_wrapper(given: object) -> Wrapper:
    """A wrapper, from itself, its text or its file."""
    if isinstance(given, Wrapper):
        return given
    if isinstance(given, str) and ("<-" in given or "\n" in given or given.lstrip().startswith("<")):
        return wrappers.compile(given)
    if isinstance(given, os.PathLike) or (isinstance(given, str) and given and not is_url(given)):
        return wrappers.load(given)
    advice = "Take one of the list, as in discover(page)[0]." if isinstance(given, list) else "`discover` finds one."
    raise UsageError(f"The first argument must be a wrapper, its text or its file, not {described(given)}. {advice}")


def as_source(given: object, url: str | None = None) -> SourceArgument:
    """A URL or a path as it is, and a page's text or bytes as a Page."""
    if isinstance(given, bytes) or (isinstance(given, str) and not is_url(given) and _is_markup(given)):
        return Page(given, url)
    if isinstance(given, str | os.PathLike | Page):
        return given
    raise UsageError(f"A page is given as a URL, a path, its HTML or a Page, not as {described(given)}.")


def as_sources(given: object, url: str | None = None) -> Iterator[SourceArgument]:
    """One source, or several."""
    # An HTTP library's response can be iterated over, but its chunks are no pages. Nor are a file's lines.
    is_one = isinstance(given, str | bytes | Mapping) or hasattr(given, "status_code") or hasattr(given, "read")
    return (as_source(each, url) for each in (given if isinstance(given, Iterable) and not is_one else [given]))


def as_settings(choices: Mapping[str, Any]) -> Settings:
    known = [field.name for field in fields(Settings)]
    for name in choices:
        if name not in known:
            advice = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
            raise UsageError(f"There is no keyword {name!r}.{advice}")
    pairs: dict[str, Any] = {name: tuple(dict(choices.get(name) or ()).items()) for name in ("headers", "cookies")}
    return Settings(**{**choices, **pairs, "allowed": frozenset(choices.get("allowed", ()))})


def _is_markup(text: str) -> bool:
    return "<" in text or text.lstrip().startswith(("{", "["))
