"""What a click in the page means, and what can then be done with the selection."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from pagelog.errors import UsageError
from pagelog.learning.signals.sampling import spread
from pagelog.learning.signals.similarity import dice, own_markup, value_similarity
from pagelog.learning.synthesis.pagination import next_link
from pagelog.page import Node, text_of
from pagelog.page.folding import fold_text
from pagelog.page.tree import lineage
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match
from pagelog.service.builder.state import Place, Selection
from pagelog.service.builder.teaching import corrections, fields, lists, places
from pagelog.service.builder.teaching.aiming import aimed, match_at
from pagelog.service.builder.teaching.places import attribute_of, enclosing, members_of, node_at, place_of
from pagelog.service.builder.teaching.rewriting import is_learned

MODELS = 8
# A value in a record that lacks a field is taken as a missed one if it is this like the field's other values.
LIKE_A_VALUE = 0.8
LAST_FIELD_BONUS = 0.1
MARKUP_WEIGHT = 0.15
LONGEST_PART = 2000


def click(bench: Bench, page: str, node: int, text: str = "", extend: bool = False, again: bool = False) -> None:
    """`text` is the part that was dragged over. `again` is the second half of a double click."""
    if page != bench.sample.page:
        bench.note = "The builder had moved to another page, so that click was left out."
        return
    target, last = node_at(bench.page, node), bench.state.selection
    place = _part(bench, target, text) or places.clicked_place(bench.page, bench.sample.page, target)
    if bench.state.aim:
        aimed(bench, target, place)
    elif extend and last:
        adjust(bench, places.spanning(bench.page, last.place, target))
    elif again and last and last.before:
        adjust(bench, place)
    elif not place.text and (match := match_at(bench, target, place, _values(bench))):
        _select(bench, match, node)
    else:
        bench.state.selection = Selection(place, node, before=bench.work)
        _attempt(bench, place, last.pattern if last else "")


def _part(bench: Bench, node: Node, text: str) -> Place | None:
    text, whole = " ".join(text.split()), text_of(node)
    if not 0 < len(text) <= LONGEST_PART or fold_text(text) not in fold_text(whole):
        return None
    holder = places.meant_by(node)
    is_whole = fold_text(text) == fold_text(text_of(holder))
    return Place(bench.sample.page, bench.page.order.start[holder], text=None if is_whole else text)


def _values(bench: Bench) -> list[str]:
    return [name for name in bench.rules.names if not bench.takes_fields(name)]


def _select(bench: Bench, match: Match, origin: int) -> None:
    place = place_of(bench.sample.page, bench.reading, match) or Place(bench.sample.page, origin)
    bench.state.selection = Selection(place, origin, match.pattern, afresh=True)


def record_at(bench: Bench, place: Place) -> Match | None:
    """The innermost record that holds a place."""
    takers = [name for name in bench.rules.names if bench.takes_fields(name)]
    nodes = places.nodes_of(bench.page, place)
    found = enclosing(bench.reading, nodes[0], [name for name in takers if bench.rules.checked.kinds[name] == "tree"])
    return next((one for one in found if len(nodes) == 1 or _holds(one, nodes[-1])), None)


def _holds(match: Match, node: Node) -> bool:
    return not {node, *node.ancestors}.isdisjoint(members_of(match.item))


def page_lists(bench: Bench) -> list[str]:
    """The patterns that give the shown page's records."""
    return [name for name in bench.rules.fields(bench.reading.document) if bench.takes_fields(name)]


def parent_at(bench: Bench, place: Place) -> str:
    record = record_at(bench, place)
    return record.pattern if record else bench.reading.document


def _attempt(bench: Bench, place: Place, last: str = "", pattern: str = "") -> None:
    """Make what can be made of a place. If that is nothing, it stays selected, to be adjusted."""
    selection, before = bench.selection, bench.work
    try:
        if not pattern:
            pattern = _guess(bench, place, last)
        else:
            (fields.redefine if selection.afresh else corrections.add_value)(bench, pattern, place)
    except UsageError as error:
        bench.state.work, bench.note, pattern = before, str(error), ""
    bench.state.selection = replace(bench.selection, pattern=pattern)


def _guess(bench: Bench, place: Place, last: str) -> str:
    document, node = bench.reading.document, node_at(bench.page, place.node)
    if record := record_at(bench, place):
        if _is_whole(bench, record, place) and bench.rules.fields(record.pattern):
            return record.pattern
        if missed := _missed_field(bench, record, place, last):
            corrections.add_value(bench, missed, place)
            return missed
        return fields.make_field(bench, record.pattern, place)
    for pattern in page_lists(bench):
        likeness, missed_place = lists.missed_record(bench, pattern, node)
        if missed_place and likeness >= lists.LIKE_A_RECORD:
            lists.add_record(bench, pattern, missed_place)
            bench.state.selection = replace(bench.selection, place=missed_place)
            bench.note = f"This {bench.rules.label(pattern)} had been missed. It is added, with those like it."
            return pattern
    if _is_navigation(bench, place) or (page_lists(bench) and document == bench.rules.start):
        return ""
    if missed := _missed_field(bench, bench.reading.root, place, last):
        corrections.add_value(bench, missed, place)
        return missed
    is_first = document == bench.rules.start and not place.last
    return fields.make_field(bench, (is_first and lists.list_around(bench, place)) or document, place)


def _is_navigation(bench: Bench, place: Place) -> bool:
    """A first click on the next page's link is not the start of a list of links."""
    link = places.link_at(bench.page, place) if bench.rules.is_blank else None
    return link is not None and link == next_link(bench.page)


def _is_whole(bench: Bench, record: Match, place: Place) -> bool:
    shown = tuple(filter(places.is_member, members_of(record.item)))
    nodes = tuple(filter(places.is_member, places.nodes_of(bench.page, place)))
    return not place.text and not place.attribute and nodes == shown


def _missed_field(bench: Bench, record: Match, place: Place, last: str) -> str | None:
    values = [name for name in bench.rules.fields(record.pattern) if not bench.takes_fields(name)]
    lacking = [name for name in values if not any(map(bench.reading.text, bench.reading.within(name, record)))]
    return most_alike(bench, lacking, place, last)


def most_alike(bench: Bench, patterns: list[str], place: Place, last: str = "") -> str | None:
    """The field whose values a place's is like, in its text and its markup."""
    text, element = places.text_at(bench.page, place), lineage(node_at(bench.page, place.node))[0]

    def likeness(pattern: str) -> float:
        best = 0.0
        for reading in bench.readings().values():
            for match in spread(reading.matches[pattern], MODELS):
                if (members := members_of(match.item)) and bool(attribute_of(match.item)) == bool(place.attribute):
                    markup = dice(own_markup(lineage(members[0])[0]), own_markup(element))
                    best = max(best, value_similarity(text, reading.text(match)) * (1 - MARKUP_WEIGHT * (1 - markup)))
        return best + LAST_FIELD_BONUS * (pattern == last)

    best = max(patterns, key=likeness, default=None)
    return best if best and text and likeness(best) >= LIKE_A_VALUE else None


def adjust(bench: Bench, place: Place | None) -> None:
    """Do with another place what was done with the selected one."""
    if place is None:
        raise UsageError("The selection cannot go further that way.")
    selection = start_over(bench)
    bench.state.selection = replace(selection, place=place)
    pattern = selection.pattern
    if pattern in bench.rules.names and bench.takes_fields(pattern):
        bench.state.selection = replace(bench.selection, pattern="", afresh=False)
        return
    record = record_at(bench, place)
    stays = pattern in bench.rules.names and is_learned(bench, pattern)
    is_beside = stays and parent_at(bench, place) == bench.rules.parent(pattern)
    if is_beside and not (record and _is_whole(bench, record, place)):
        _attempt(bench, place, pattern=pattern)
    else:
        bench.state.selection = replace(bench.selection, afresh=False)
        _attempt(bench, place)


def start_over(bench: Bench) -> Selection:
    """Take back what the selection has made."""
    bench.state.work = before = bench.selection.before or bench.work
    bench.state.selection = replace(bench.selection, before=before)
    return bench.selection


def resize(bench: Bench, way: Literal["wider", "narrower", "earlier", "later"]) -> None:
    adjust(bench, resized(bench, way))


def resized(bench: Bench, way: str) -> Place | None:
    page, selection = bench.page, bench.selection
    if way == "wider":
        return places.wider(page, selection.place)
    if way == "narrower":
        return places.narrower(page, selection.place, selection.origin)
    return places.longer(page, selection.place, forward=way == "later")


def take(bench: Bench, source: str) -> None:
    """`source` is a node's number, and after a space maybe an attribute's name."""
    number, _, attribute = source.partition(" ")
    node = node_at(bench.page, int(number) if number.isdecimal() else 0)
    adjust(bench, Place(bench.sample.page, bench.page.order.start[node], attribute=attribute or None))
