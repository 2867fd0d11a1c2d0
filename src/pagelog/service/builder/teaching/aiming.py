"""A click while it is aimed at one pattern: to correct it, or to give a condition its landmark."""

from __future__ import annotations

from pagelog.elog.printer import print_term
from pagelog.errors import UsageError
from pagelog.learning.model import argument_of, css
from pagelog.page import Element, Node, Text
from pagelog.page.folding import fold_text
from pagelog.page.tree import lineage
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match
from pagelog.service.builder.editing.conditions import LANDMARKS, add_landmark
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching import corrections, fields, lists, places
from pagelog.service.builder.teaching.places import attribute_of, enclosing, members_of, node_at

CORRECT = "correct"


def aimed(bench: Bench, node: Node, place: Place) -> None:
    pattern, kind = bench.opened, bench.state.aim
    bench.state.selection = None
    if kind in LANDMARKS:
        bench.state.aim = ""
        _landmark(bench, pattern, kind, place)
    elif bench.takes_fields(pattern):
        if match := next(enclosing(bench.reading, node, [pattern]), None):
            lists.drop_record(bench, match)
        else:
            lists.add_record(bench, pattern, lists.missed_record(bench, pattern, node)[1] or place)
    else:
        _toggle_value(bench, pattern, node, place)


def _toggle_value(bench: Bench, pattern: str, node: Node, place: Place) -> None:
    """For a field that is read from an attribute, a click means the nearest element that has it."""
    models = [match.item for reading in bench.readings().values() for match in reading.matches[pattern][:1]]
    name = attribute_of(models[0]) if models else None
    if name and (element := next((one for one in lineage(node) if one.attr(name)), None)):
        place = Place(place.page, bench.page.order.start[element], attribute=name)
    if not place.text and (match := match_at(bench, node, place, [pattern])):
        corrections.drop_value(bench, match)
    else:
        corrections.add_value(bench, pattern, place)


def _landmark(bench: Bench, pattern: str, kind: str, place: Place) -> None:
    """It is known by its markup where that singles it out, and else by its words."""
    node, record = node_at(bench.page, place.node), fields.holder(bench, bench.rules.parent(pattern), place)
    if record is None:
        raise UsageError(f"Pick something inside one {bench.rules.label(bench.rules.parent(pattern))}.")
    path = fields.path_to(bench, node, record) if isinstance(node, Element) and not place.text else None
    selector = argument_of(path, "css")
    words = "" if place.attribute else places.text_at(bench.page, place)
    if words and selector and (":" in selector or ">" in selector or selector.isalnum()):
        selector = None
    if not words and not selector:
        raise UsageError("Nothing tells this part from the others. Pick some words instead.")
    add_landmark(bench, pattern, kind, words, print_term(css(selector)) if selector else "")


def match_at(bench: Bench, node: Node, place: Place, patterns: list[str]) -> Match | None:
    """A click on a link's words is not on its address, nor is one on a line on the element's other lines."""
    for match in enclosing(bench.reading, node, patterns):
        if attribute_of(match.item):
            if place.attribute and members_of(match.item) == (node_at(bench.page, place.node),):
                return match
        elif isinstance(match.item, Node) and not place.attribute:
            return match
        elif isinstance(node, Text):
            clicked, matched = fold_text(node.data), fold_text(bench.reading.text(match))
            if matched and (clicked in matched or matched in clicked):
                return match
    return None
