"""The predicates that lead to an API's next page: `getLinkHeader`, `getNextPageNumber` and `getNextOffset`."""

from __future__ import annotations

from collections.abc import Callable

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import GUESS, Item, Json, Span
from pagelog.page.paging import JsonAnswer, JsonField, Paging, Path, header_links, query_of, whole_number

# From what a page says, its count of rows and the number in its query: the next number, and whether that page exists.
_Step = Callable[[Paging, int, int | None], tuple[int, bool | None]]


def header_link_finder(relation: str) -> Finder:
    return lambda evaluation, scope: [
        Span(address, 0, len(address), scope, "href") for address in header_links(evaluation.page.link_header, relation)
    ]


def next_page_finder(rows: Finder, name: str, first: int) -> Finder:
    def step(paging: Paging, count: int, asked: int | None) -> tuple[int, bool | None]:
        own = _own_number(asked, paging.page, first)
        before = own - first
        if paging.pages is not None:
            return own + 1, before + 1 < paging.pages
        if paging.total is None:
            return own + 1, None
        # With no stated size, a short last page looks like a full one of a list with smaller pages.
        is_short = before * (paging.size.value if paging.size else count) + count < paging.total
        return own + 1, None if is_short and before and not paging.size else is_short

    return _number_finder(rows, name, step)


def next_offset_finder(rows: Finder, name: str) -> Finder:
    def step(paging: Paging, count: int, asked: int | None) -> tuple[int, bool | None]:
        own = _own_number(asked, paging.offset, 0)
        may_count_from_one = own + count == paging.total and own % count == 1
        return own + count, None if paging.total is None or may_count_from_one else own + count < paging.total

    return _number_finder(rows, name, step)


def list_path(row: Json) -> Path:
    """The path of the innermost list that a JSON value is in."""
    steps = row.way[2:]  # the first two name the root
    end = max((at for at, step in enumerate(steps) if isinstance(step, int)), default=len(steps))
    return tuple("0" if isinstance(step, int) else str(step) for step in steps[:end])


def _number_finder(rows: Finder, name: str, step: _Step) -> Finder:
    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        if not (found := rows(evaluation, scope)):
            return []
        paging = JsonAnswer(evaluation.page).paging(list_path(found[0]))
        number, exists = step(paging, len(found), whole_number(query_of(evaluation.page).get(name)))
        exists = exists if paging.has_more is None else paging.has_more
        span = Span.of_value(number, scope)
        return [span._replace(part=GUESS)] if exists is None else [span] * exists

    return find


def _own_number(asked: int | None, stated: JsonField | None, default: int) -> int:
    return asked if asked is not None else stated.value if stated else default
