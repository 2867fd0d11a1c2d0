"""Tell from two addresses whether one is a later or an earlier page of the other's list, or no page of it."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl

from pagelog.page.urls import without_fragment

NumberKind = Literal["page", "offset", "item", "unknown"]

_PAGE = r"(?:cur(?:rent)?)?(?:page|pg|pagina|seite|sida|strona|sayfa)(?:d|s|n[or]|num(?:ber)?|index)?"
_KINDS: dict[NumberKind, re.Pattern[str]] = {
    "page": re.compile(rf"(?:.*[\W_])?{_PAGE}(?:[\W_]+(?:n[or]|num(?:ber)?|index))?[\W_]*", re.I),
    "offset": re.compile(r"(?:.*[\W_])?(?:offset|(?:limit)?start(?:_?(?:at|index|row))?|skip|from)[\W_]*", re.I),
    "item": re.compile(r"(?:.*[\W_])?(?:product|item|article|post|story|month|year|week|day)(?:_?id)?[\W_]*", re.I),
}
_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?!\d)")
_ADDED_STEP = re.compile(rf"([/_,-](?:(?:{_PAGE}|p|offset|start)[/_=-]?)?)(\d{{1,9}})", re.I)
_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.[a-z]{3,4})?/?$")
_MONTH = re.compile(r"(?<!\d)(?:19|20)\d\d[/-](?:0?[1-9]|1[0-2])(?:[/-]\d\d?)?(?!\d)")
_PAGE_WORD = re.compile(rf"{_PAGE}|p|index|default|html?|php|aspx?", re.I)


class NumberChange(NamedTuple):
    """The one number in which two addresses differ. It is None in an address that leaves it out, as page 1 may."""

    name: str  # of the query's field, or what stands before the number in the path
    own: int | None
    other: int | None

    @property
    def kind(self) -> NumberKind:
        return next((kind for kind, name in _KINDS.items() if name.fullmatch(self.name)), "unknown")

    @property
    def goes_back(self) -> bool:
        return self.own is not None and (self.other is None or self.other < self.own)


def number_change(own: str, other: str) -> NumberChange | None:
    """None unless the addresses differ in just one number."""
    (path, query), (other_path, other_query) = _parts(own), _parts(other)
    if query == other_query:
        return _path_change(path, other_path)
    names = [name for name in query | other_query if query.get(name) != other_query.get(name)]
    values = [each.get(names[0]) for each in (query, other_query)]
    if path != other_path or names[1:] or not all(value is None or _NUMBER.fullmatch(value) for value in values):
        return None
    return NumberChange(names[0], *(None if value is None else int(value) for value in values))


def is_other_subject(own: str, other: str) -> bool:
    """Whether an address is that of another article, product or month in the same place."""
    if own != other and _MONTH.sub("", own) == _MONTH.sub("", other):
        return True
    if change := number_change(own, other):
        return change.kind == "item" and change.own is not None
    (path, query), (other_path, other_query) = _parts(own), _parts(other)
    (folder, _, name), (other_folder, _, other_name) = path.rpartition("/"), other_path.rpartition("/")
    ours, theirs = _words(name), _words(other_name)
    is_beside = query == other_query and _NUMBER.sub("", folder) == _NUMBER.sub("", other_folder)
    return is_beside and bool(folder.strip("/")) and bool(ours - theirs and theirs - ours) and "-" in name + other_name


def _parts(url: str) -> tuple[str, dict[str, str]]:
    path, _, query = without_fragment(url).partition("?")
    host, slash, steps = path.rpartition("://")[2].partition("/")
    return host + _ENDING.sub("", slash + steps, count=1), dict(parse_qsl(query))


def _path_change(own: str, other: str) -> NumberChange | None:
    if other.startswith(own) and (added := _ADDED_STEP.fullmatch(other, len(own))):
        return NumberChange(added[1], None, int(added[2]))
    if own.startswith(other) and (dropped := _ADDED_STEP.fullmatch(own, len(other))):
        return NumberChange(dropped[1], int(dropped[2]), None)
    if _NUMBER.split(own) != _NUMBER.split(other):
        return None
    changed = [(a, b) for a, b in zip(_NUMBER.finditer(own), _NUMBER.findall(other), strict=True) if a[0] != b]
    return next((NumberChange(own[: a.start()], int(a[0]), int(b)) for a, b in changed if len(changed) == 1), None)


def _words(name: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]+", name.lower()) if not _PAGE_WORD.fullmatch(word)}
