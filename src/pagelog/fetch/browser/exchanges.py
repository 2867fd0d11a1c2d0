"""A page's data requests with their answers, and which part of which list each one asks for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl

from pagelog.fetch.http import HttpRequest, Response
from pagelog.page.paging import plain_name

Path = tuple[str, ...]

MAX_DEPTH = 12  # of the JSON that is read
MAX_BODY_BYTES = 100_000  # a larger request is an upload

_PAGE = re.compile(r"p|pg|paged|(current)?page(no|num|number|index)?")
_OFFSET = re.compile(r"offset|from|start(index)?|skip")
_CURSOR = re.compile(r".*(cursor|after|pagetoken|continuation).*|next.*|before|(since|max|last)id")
_LIMIT = re.compile(r"limit|first|count|size|take|rows|pagesize|.*perpage")
_CACHE_BUSTERS = frozenset({"", "t", "ts", "timestamp", "rand", "nocache"})  # "" is the name "_"
_NUMBER = re.compile(r"[0-9]{1,9}")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Exchange:
    """One data request. It has no `response` if the server gave none."""

    request: HttpRequest
    response: Response | None
    round: int = 0  # of scrolling and clicking; 0 while the page loads

    @property
    def failed(self) -> bool:
        return not self.response or self.response.status >= 300

    @property
    def missing(self) -> bool:
        return bool(self.response and self.response.status in (404, 410))

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        """The names and values in its query and its body. A number in the path is named by the segment before it."""
        path, _, query = self.request.url.partition("?")
        segments = path.split("/")[2:]
        pairs = [pair for pair in pairwise(segments) if _NUMBER.fullmatch(pair[1]) and pair[0] != "p"]  # a product
        pairs += _form_fields(query) + _body_fields(self.request.body or b"")
        named = ((plain_name(name), value) for name, value in pairs)
        return [(name, value) for name, value in named if name not in _CACHE_BUSTERS]

    @cached_property
    def identity(self) -> object:
        """Equal for a request and its retry."""
        return self.request.method, self.request.url.partition("?")[0], tuple(self.parameters)

    @cached_property
    def endpoint(self) -> object:
        """Equal for the requests of one list. It keeps words, since one path may serve the cart as well."""
        _, _, host, *segments = self.request.url.partition("?")[0].split("/")
        path = tuple(each for each in segments if each and each != "page" and not _DIGIT.search(each))
        words = frozenset(
            (name, value)
            for name, value in self.parameters
            if value and not _DIGIT.search(value) and not _CURSOR.fullmatch(name)
        )
        return self.request.method, host, path, words

    @property
    def limit(self) -> int | None:
        """The number of rows that it asks for."""
        return self._number(_LIMIT)

    @property
    def continues(self) -> bool:
        """Whether it asks for a later part of a list than the first."""
        has_cursor = any(_CURSOR.fullmatch(name) and value not in ("", "0", "/") for name, value in self.parameters)
        return has_cursor or self.skipped(1) > 0

    def skipped(self, size: int) -> int:
        """The number of rows before those that it asks for, if a page has `size` rows."""
        return self._number(_OFFSET) or max(0, (self._number(_PAGE) or 0) - 1) * (self.limit or size)

    def _number(self, names: re.Pattern[str]) -> int | None:
        found = (value for name, value in self.parameters if names.fullmatch(name) and _NUMBER.fullmatch(value))
        return next(map(int, found), None)


def parse_json(text: str | bytes) -> Any:
    """The value, or None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def leaves(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each value in JSON that is neither an object nor an array, with the keys that lead to it."""
    if not isinstance(data, dict | list):
        yield path, data
    elif len(path) < MAX_DEPTH:
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, str(key)))


def _form_fields(text: str) -> list[tuple[str, str]]:
    return [pair for name, value in parse_qsl(text) for pair in _json_fields(value) or [(name, value)]]


def _body_fields(body: bytes) -> list[tuple[str, str]]:
    text = body.decode(errors="replace") if len(body) <= MAX_BODY_BYTES else ""
    return _json_fields(text) or _form_fields(text)


def _json_fields(text: str) -> list[tuple[str, str]]:
    return [(path[-1], str(value)) for path, value in leaves(parse_json(text)) if path and value is not None]
