"""Makes wrappers, pages and settings of what a caller in Python gives, or says what is wanted."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from typing import Any, cast

from pagelog import wrappers
from pagelog.crawling.sources import SourceArgument, is_url
from pagelog.errors import UsageError, described
from pagelog.fetch import Settings
from pagelog.fetch.login.account import Account
from pagelog.fetch.urls import SiteAddress
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper

WrapperArgument = Wrapper | str | os.PathLike[str]
PageArgument = SourceArgument | bytes


def _is(*types: type) -> Callable[[object], bool]:
    return lambda given: isinstance(given, types)


def _is_list(given: object, of: type = object) -> bool:
    is_list = isinstance(given, Collection) and not isinstance(given, str | bytes)
    return is_list and all(isinstance(each, of) for each in cast(Collection[object], given))


def _is_pair(given: object) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and _is_list(given, str)


def _are_pairs(given: Any) -> bool:
    return _is_list(given) and all(map(_is_pair, given.items() if hasattr(given, "items") else given))


# Keywords, what they take, and a test of that.
_TYPES: list[tuple[str, str, Callable[[object], bool]]] = [
    ("concurrency max_bytes max_redirects tries max_pages max_rounds jobs", "a whole number", _is(Integral)),
    ("delay timeout backoff max_wait", "a number of seconds", _is(Real)),
    ("robots verify_tls render scroll raw assume_complete details site", "True or False", _is(int)),
    ("user_agent proxy wait_for click url", "a text", _is(str)),
    ("text", "True, False or a selector", _is(int, str)),
    ("headers cookies", 'a dict of texts, as in {"name": "value"}', _are_pairs),
    ("params secrets", 'a dict, as in {"name": "value"}', _is(Mapping)),
    ("auth", 'a pair of texts, as in ("user", "password")', _is_pair),
    ("cache", "a folder's path", _is(str, os.PathLike)),
    ("ignored_requests allowed routes", "a list of texts", lambda given: _is_list(given, str)),
    ("accounts", "a list of Account objects", lambda given: _is_list(given, Account)),
    ("origins", "a set of SiteAddress objects", lambda given: _is_list(given, SiteAddress)),
    ("on_problem", "a function, such as print", callable),
]
_WANTED = {name: (wanted, fits) for names, wanted, fits in _TYPES for name in names.split()}
_MAY_BE_NONE = {field.name for field in fields(Settings) if field.default is None} | {
    "headers",
    "cookies",
    "url",
    "params",
    "secrets",
    "on_problem",
    "text",
}


def check_keywords(**given: object) -> None:
    """Raise for a keyword of the wrong type. Its value is not repeated, as it may be a secret."""
    for name, value in given.items():
        wanted, fits = _WANTED[name]
        if not (name in _MAY_BE_NONE if value is None else fits(value)):
            held = " with other contents" if _is_list(value) else ""
            raise UsageError(f"`{name}` takes {wanted}, not {described(value)}{held}.")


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
    check_keywords(**choices)
    pairs: dict[str, Any] = {name: tuple(dict(choices.get(name) or ()).items()) for name in ("headers", "cookies")}
    sets: dict[str, Any] = {name: frozenset(choices.get(name, ())) for name in ("allowed", "origins", "routes")}
    cache = Path(choices["cache"]) if choices.get("cache") else None
    return Settings(**{**choices, **pairs, **sets, "cache": cache})


def _is_markup(text: str) -> bool:
    return "<" in text or text.lstrip().startswith(("{", "["))
