"""What the person can say that the selection is, where the builder did not guess it."""

from __future__ import annotations

from dataclasses import replace

from pagelog.errors import UsageError
from pagelog.page import Node
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match
from pagelog.service.builder.state import Place, Selection
from pagelog.service.builder.teaching import corrections, fields, links, lists
from pagelog.service.builder.teaching.clicks import page_lists, parent_at, record_at, start_over
from pagelog.service.builder.teaching.places import enclosing, members_of, node_at, nodes_of


def assign(bench: Bench, field: str = "") -> None:
    """Give the selection to a field, or to a new one. A value outside the records goes to those that follow it."""
    place = start_over(bench).place
    if field:
        corrections.add_value(bench, _field(bench, field), place)
    else:
        outside = not record_at(bench, place) and bench.reading.document == bench.rules.start
        parent = page_lists(bench)[0] if outside and page_lists(bench) else parent_at(bench, place)
        field = fields.make_field(bench, parent, place)
    _now(bench, field)


def of_the_page(bench: Bench) -> None:
    """The value is the page's own, and not that of a record in it."""
    _now(bench, fields.make_field(bench, bench.reading.document, start_over(bench).place))


def exclude(bench: Bench) -> None:
    selection = bench.selection
    match = next(
        enclosing(bench.reading, node_at(bench.page, selection.origin), [bench.known(selection.pattern)]), None
    )
    _drop(bench, match or next(enclosing(bench.reading, _first(bench), [selection.pattern]), None))


def exclude_record(bench: Bench) -> None:
    _drop(bench, record_at(bench, start_over(bench).place))


def _drop(bench: Bench, match: Match | None) -> None:
    if match is None:
        raise UsageError("This is not a match.")
    had = len(bench.reading.matches[match.pattern])
    (lists.drop_record if bench.takes_fields(match.pattern) else corrections.drop_value)(bench, match)
    bench.note = (
        f"{bench.rules.label(match.pattern)} had {had:,}, and now has {len(bench.reading.matches[match.pattern]):,}."
    )
    bench.state.selection = None


def as_record(bench: Bench) -> None:
    """Where there are records already, they take this shape; elsewhere this is one that they missed."""
    place = start_over(bench).place
    pattern = next((name for name in page_lists(bench) if _touches(bench, name, place)), None)
    if pattern:
        lists.reshape_list(bench, pattern, place)
    elif pattern := next(iter(page_lists(bench)), None):
        missed = None if place.last else lists.missed_record(bench, pattern, _first(bench))[1]
        lists.add_record(bench, pattern, missed or place)
    else:
        pattern = lists.make_list(bench, bench.reading.document, place)
    _now(bench, pattern)


def of_another(bench: Bench, field: str) -> None:
    place = start_over(bench).place
    lists.split_record(bench, _field(bench, field), place)
    _now(bench, field)


def as_list(bench: Bench) -> None:
    """One of a list of its own: inside a record, that is a list in each record."""
    place = start_over(bench).place
    _now(bench, lists.make_list(bench, parent_at(bench, place), place))


def _touches(bench: Bench, pattern: str, place: Place) -> bool:
    nodes = nodes_of(bench.page, place)
    inside = (member for match in bench.reading.matches[pattern] for member in members_of(match.item)[:1])
    holds_one = any(not {member, *member.ancestors}.isdisjoint(nodes) for member in inside)
    return holds_one or fields.holder(bench, pattern, place) is not None


def next_page(bench: Bench) -> None:
    link = links.selected_link(bench)
    start_over(bench)
    links.follow_next(bench, link)


def open_link(bench: Bench) -> None:
    links.follow_link(bench, links.selected_link(bench), parent_at(bench, bench.selection.place))


def keep_link(bench: Bench) -> None:
    place = Place(bench.sample.page, bench.page.order.start[links.selected_link(bench)], attribute="href")
    before = bench.work
    field = fields.make_field(bench, parent_at(bench, bench.selection.place), place)
    bench.state.selection = Selection(place, bench.selection.origin, field, before)


def _field(bench: Bench, pattern: str) -> str:
    if bench.takes_fields(bench.known(pattern)):
        raise UsageError(f"{bench.rules.label(pattern)} is not a field.")
    return pattern


def _first(bench: Bench) -> Node:
    return node_at(bench.page, bench.selection.place.node)


def _now(bench: Bench, pattern: str) -> None:
    bench.state.selection = replace(bench.selection, pattern=pattern, afresh=False)
