"""Reads what a JSON answer says about the rest of its list: a next address, a cursor, a page count or a total."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from pagelog.page.page import Page
from pagelog.page.scripts import json_roots
from pagelog.page.urls import without_fragment

Path = tuple[str, ...]  # keys, and selectors such as `[rel=next]`. "0" stands for the first member of a list.

MAX_DEPTH = 8

# Names of fields, as `plain_name` spells them.
PAGE = re.compile(r"(current)?page(number|num|no|index)?|number")
OFFSET = re.compile(r"(result)?offset|skip|start(at|index)?")
CURSOR = re.compile(
    r"(end|page)?cursor|(page|paging|pagination|continuation|resumption|skip)token|continu(e|ation)|(starting)?after"
    r"|bookmark|scrollid"
)
SIZE = re.compile(r"limit|(hits|items|results)?perpage|(page)?size|maxresults")
_PAGING = re.compile(
    r"meta(data)?|pag(ination|ing|er|e|einfo)|links?|cursors?|info|responsemetadata|(hydra)?view|next|properties"
)
_NEXT_QUERY = re.compile(r"continu(e|ation)|next(page)?(params|parameters|query)")  # an object of query fields
_IS_CUT = re.compile(r"(is|was|results?)?truncated|exceeded(transfer)?limit|limitexceeded")
_REMAINING = re.compile(r"remaining((item|result|record)(s|count)|count)|(items|results|records)remaining")
_HAS_MORE = re.compile(r"(has|is|can|show)?(load)?more(items|results|pages|available)?|hasnext(page)?")
_IS_LAST = re.compile(r"(is)?(last(page)?|end|done|finished)")
_NEXT = re.compile(
    r"(odata|hydra)?next(page|records|continuation)?"
    r"(url|uri|link|href|cursor(mark)?|token|offset|number|marker|key|start|batch|maxid)?|continue"
)
_TOTAL = re.compile(
    r"(hydra)?total(count|items|results|elements|hits|records|products|entries)?|nbhits|numfound|x(wp)?total(count)?"
)
_PAGES = re.compile(r"(x(wp)?)?totalpages|pagecount|lastpage|(num|nb)?pages")
_BILL = re.compile(r"currency(code)?|subtotal|tax")  # beside these, a total is a sum of money
_SIDE_LISTS = re.compile(r"included|links?|errors|facets|filters|aggregations|fields|columns")
_LINK = re.compile(r"""<([^<>]*)>((?:"[^"]*"|[^,"<])*)""")
_RELATIONS = re.compile(r""";\s*rel\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;]+))""", re.IGNORECASE)
_RELATION_KEYS = ("rel", "rels", "relation", "relationship")
_NEXT_LINK = re.compile(rf"\[({'|'.join(_RELATION_KEYS)})=(?i:next[_-]?(page)?)\]")
SELECTOR = re.compile(rf"\[\d+\]|{_NEXT_LINK.pattern}")  # a step that picks a list's member by its place or relation


class JsonField(NamedTuple):
    path: Path
    value: Any

    @property
    def name(self) -> str:
        """A link's address goes by the link's name, as in `next.href`."""
        is_address = plain_name(self.path[-1]) in ("href", "url", "uri", "link") and len(self.path) > 1
        is_next = is_address and (self.path[-2] == "next" or _NEXT_LINK.fullmatch(self.path[-2]))
        return "next" if is_next else plain_name(self.path[-1])


@dataclass(frozen=True, slots=True)
class Paging:
    """What an answer says about its list. None where it says nothing."""

    has_more: bool | None = None
    has_next: bool | None = None  # weaker, since some servers name a next page after the last
    total: int | None = None
    pages: int | None = None
    flag: JsonField | None = None  # that gave `has_more`, and says so on each page
    cut: JsonField | None = None  # says that the answer was cut short. Being false, it would not rule out a next page.
    next_query: Path | None = None  # of an object whose members are the next page's query fields
    nexts: tuple[JsonField, ...] = ()  # each names the next page: by its address, cursor, number or offset
    cursor: JsonField | None = None  # may be the next page's or this one's
    page: JsonField | None = None
    offset: JsonField | None = None
    size: JsonField | None = None


def plain_name(name: str) -> str:
    """One spelling for `has_more`, `hasMore` and `has-more`."""
    return re.sub(r"[\W_]", "", name).lower()


def is_side_list(path: Path) -> bool:
    """Whether a list's name says that it goes with the records, as their links or their columns' names do."""
    return any(_SIDE_LISTS.fullmatch(plain_name(key)) for key in path)


def is_envelope(value: list[object]) -> bool:
    """Whether an array holds rows and the facts about them, as in `[{"page": 1}, [...]]`."""
    return len(value) == 2 and {type(member) for member in value} == {dict, list}


def header_links(header: str, relation: str) -> list[str]:
    """The addresses in a `Link` header that have this relation."""
    links = ((address, _RELATIONS.search(parameters)) for address, parameters in _LINK.findall(header))
    return [address for address, rel in links if rel and relation.lower() in "".join(rel.groups("")).lower().split()]


def query_of(page: Page) -> dict[str, str]:
    return dict(parse_qsl(without_fragment(page.url or "").partition("?")[2]))


def whole_number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


def read_paging(fields: Mapping[Path, Any], rows: Path, row_count: int) -> Paging:
    """Read the fields that belong to the rows at a path, and not to another list in the same answer."""
    near = [JsonField(at, value) for at, value in fields.items() if at and _describes(at, rows)]
    flags = {one: bool(one.value) for one in _named(near, _HAS_MORE) if one.value in (True, False)}
    flags |= {one: not one.value for one in _named(near, _IS_LAST) if isinstance(one.value, bool)}
    page, pages, total = _number(near, PAGE), _number(near, _PAGES), _total(near, row_count)
    named = [one for one in near if _names_next_page(one)]
    nexts = tuple(one for one in named if one.value not in (None, "", 0, -1))
    signs = [bool(nexts)] * bool(named) + ([page.value < pages.value] if page and pages and page.value else [])
    signs += [left.value > 0] if (left := _number(near, _REMAINING)) else []
    cut = next((one for one in _named(near, _IS_CUT) if one.value in (True, "true")), None)
    next_query = _next_query(fields, rows)
    cursors = [*_named(near, CURSOR), *(one for one in _named(near, OFFSET) if whole_number(one.value) is None)]
    return Paging(
        has_more=any(flags.values()) if flags else True if cut or next_query else None,
        has_next=any(signs) if signs else None,
        total=total,
        pages=pages.value if pages else None,
        flag=max(flags, key=flags.__getitem__, default=None),
        cut=cut,
        next_query=next_query,
        nexts=nexts,
        cursor=next((one for one in cursors if one.value and isinstance(one.value, str)), None),
        page=page,
        offset=_number(near, OFFSET),
        size=_number(near, SIZE),
    )


class JsonAnswer:
    """A JSON page's lists and its other fields, each by its path."""

    def __init__(self, page: Page) -> None:
        self._page = page
        members = dict(_members(next(iter(json_roots(page)), None), ()))
        self.lists = {path: value for path, value in members.items() if isinstance(value, list)}
        self._fields = {path: value for path, value in members.items() if not isinstance(value, list)}

    @property
    def main_list(self) -> Path | None:
        """The longest list of objects, which is taken for the one that is paged."""
        lists = [path for path, rows in self.lists.items() if rows and isinstance(rows[0], dict)]
        outermost = (path for path in lists if self.paged_list(path) == path)
        return max(outermost, key=lambda path: (not is_side_list(path), self.row_count(path)), default=None)

    def paged_list(self, path: Path) -> Path:
        """The list that is paged, if records come from this one: the outermost around it with several members."""
        return next((path[:end] for end in range(len(path)) if self.row_count(path[:end]) > 1), path)

    def row_count(self, path: Path) -> int:
        return len(self.lists.get(path, ()))

    def paging(self, rows: Path) -> Paging:
        headers = self._page.paging_headers
        fields = self._fields | {(name,): value for name, value in headers.items() if "total" in name}
        if linked := header_links(headers.get("link", ""), "next"):
            fields["next",] = linked[0]
        paging = read_paging(fields, rows, self.row_count(rows))
        if paging.has_more is not None or (following := headers.get("x-next-page")) is None:
            return paging
        own = JsonField(("page",), number - 1) if (number := whole_number(following)) else None
        return replace(paging, has_more=following not in ("", "0"), page=paging.page or own)


def _members(value: object, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items() if len(path) < MAX_DEPTH else ():
            yield from _members(inner, (*path, key))
        return
    if isinstance(value, list) and is_envelope(value) and len(path) < MAX_DEPTH:
        for at, member in enumerate(value):
            yield from _members(member, (*path, f"[{at}]") if isinstance(member, list) else path)
        return
    yield path, value
    if isinstance(value, list) and value and isinstance(value[0], dict):
        step, member = next(_next_links(value), ("0", value[0]))
        yield from _members(member, (*path, step))


def _next_links(members: list[object]) -> Iterator[tuple[str, object]]:
    """The link objects whose relation is "next", each after the selector that finds it."""
    for member in (member for member in members if isinstance(member, dict)):
        for key in filter(member.__contains__, _RELATION_KEYS):
            held = member[key]
            steps = (f"[{key}={relation}]" for relation in (held if isinstance(held, list) else [held]))
            yield from ((step, member) for step in steps if _NEXT_LINK.fullmatch(step))


def _next_query(fields: Mapping[Path, Any], rows: Path) -> Path | None:
    holders = (at[:-1] for at, value in fields.items() if len(at) > 1 and value not in (None, ""))
    return next((at for at in holders if _NEXT_QUERY.fullmatch(plain_name(at[-1])) and _describes(at, rows)), None)


def _describes(at: Path, rows: Path) -> bool:
    """Whether a field lies beside the rows or above them, or in an object about paging that does."""
    parent = at[:-1]
    while parent and parent != rows[: len(parent)] and _is_about_paging(parent[-1]):
        parent = parent[:-1]
    return parent == rows[: len(parent)] and len(parent) < max(1, len(rows))


def _is_about_paging(key: str) -> bool:
    return bool(_NEXT_LINK.fullmatch(key) or _PAGING.fullmatch(plain_name(key)))


def _named(fields: list[JsonField], names: re.Pattern[str]) -> list[JsonField]:
    """What a `next` object holds, such as `next.page`, is all about the next page."""
    return [one for one in fields if names.fullmatch(one.name) and "next" not in one.path[:-1]]


def _names_next_page(field: JsonField) -> bool:
    kinds = (_NEXT, PAGE, OFFSET, CURSOR) if field.path[-2:-1] == ("next",) else (_NEXT,)
    return any(names.fullmatch(field.name) for names in kinds)


def _number(fields: list[JsonField], names: re.Pattern[str]) -> JsonField | None:
    numbers = (JsonField(one.path, whole_number(one.value)) for one in _named(fields, names))
    return next((one for one in numbers if one.value is not None), None)


def _total(fields: list[JsonField], row_count: int) -> int | None:
    total, count = _number(fields, _TOTAL), _number(fields, re.compile("count"))
    if total and total.value and not (total.name == "total" and _named(fields, _BILL)):
        return int(total.value)
    return count.value if count and count.value > row_count else None  # otherwise it counts this batch
