"""Interpret a click in the page, and adjust the selection that it makes."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from pagelog.elog.printer import print_term
from pagelog.errors import UsageError
from pagelog.learning.model import argument_of, css
from pagelog.learning.signals.sampling import spread
from pagelog.learning.signals.similarity import dice, own_markup, value_similarity
from pagelog.learning.synthesis.pagination import next_link
from pagelog.learning.synthesis.selector_candidates import is_positional
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.folding import fold_text
from pagelog.page.tree import is_inside, lineage
from pagelog.service.builder import locations
from pagelog.service.builder.commands import corrections, fields, records
from pagelog.service.builder.commands.conditions import LANDMARKS, add_landmark
from pagelog.service.builder.commands.learned_rules import is_learned
from pagelog.service.builder.extraction import PatternMatch
from pagelog.service.builder.locations import attribute_of, enclosing_matches, location_of, members_of, node_at
from pagelog.service.builder.session import BuilderSession
from pagelog.service.builder.state import PageLocation, PageSelection

EXEMPLARS = 8
# A click in a record that lacks a field adds to that field, if the value is this similar to its other values.
MIN_VALUE_SIMILARITY = 0.8
LAST_FIELD_BONUS = 0.1
MARKUP_WEIGHT = 0.15
LONGEST_PART = 2000
CORRECT = "correct"  # the click mode in which each click adds or excludes a match


def click(
    session: BuilderSession, page: str, node: int, text: str = "", extend: bool = False, again: bool = False
) -> None:
    """Handle a click on a node. `text` is what was dragged over, and `again` marks the second of a double click."""
    if page != session.sample.page:
        session.note = "The builder had moved to another page, so that click was left out."
        return
    target, last = node_at(session.page, node), session.state.selection
    location = _part(session, target, text) or locations.clicked_location(session.page, session.sample.page, target)
    if session.state.click_mode:
        _click_in_mode(session, target, location)
    elif extend and last:
        adjust(session, locations.spanning(session.page, last.location, target))
    elif again and last and last.before:
        adjust(session, location)
    elif not location.text and (match := _match_at(session, target, location, _values(session))):
        _select(session, match, node)
    else:
        session.state.selection = PageSelection(location, node, before=session.content)
        _apply_selection(session, location, last.pattern if last else "")


def _part(session: BuilderSession, node: Node, text: str) -> PageLocation | None:
    """The location of a text that was dragged over. None if the node does not contain it."""
    text, whole = " ".join(text.split()), text_of(node)
    if not 0 < len(text) <= LONGEST_PART or fold_text(text) not in fold_text(whole):
        return None
    holder = locations.click_target(node)
    is_whole = fold_text(text) == fold_text(text_of(holder))
    return session.locate(holder, text=None if is_whole else text)


def _values(session: BuilderSession) -> list[str]:
    return [name for name in session.rules.names if not session.takes_fields(name)]


def _select(session: BuilderSession, match: PatternMatch, origin: int) -> None:
    location = location_of(session.sample.page, session.extraction, match) or PageLocation(session.sample.page, origin)
    session.state.selection = PageSelection(location, origin, match.pattern, redefines=True)


def record_at(session: BuilderSession, location: PageLocation) -> PatternMatch | None:
    """The innermost record that contains a location."""
    record_patterns = [name for name in session.rules.names if session.takes_fields(name)]
    nodes = locations.nodes_of(session.page, location)
    found = enclosing_matches(
        session.extraction, nodes[0], [name for name in record_patterns if session.rules.checked.kinds[name] == "tree"]
    )
    return next((one for one in found if len(nodes) == 1 or is_inside(nodes[-1], members_of(one.item))), None)


def page_lists(session: BuilderSession) -> list[str]:
    """The patterns that give the shown page's records."""
    return [name for name in session.rules.fields(session.extraction.document) if session.takes_fields(name)]


def parent_at(session: BuilderSession, location: PageLocation) -> str:
    record = record_at(session, location)
    return record.pattern if record else session.extraction.document


def _apply_selection(session: BuilderSession, location: PageLocation, last: str = "", pattern: str = "") -> None:
    """Add a location to a pattern, or guess what it is. If no rule fits, it stays selected with no pattern."""
    selection, before = session.selection, session.content
    try:
        if not pattern:
            pattern = _interpret_click(session, location, last)
        else:
            (fields.redefine if selection.redefines else corrections.add_value)(session, pattern, location)
    except UsageError as error:
        session.state.content, session.note, pattern = before, error.message, ""
    session.state.selection = replace(session.selection, pattern=pattern)


def _interpret_click(session: BuilderSession, location: PageLocation, last: str) -> str:
    """Treat a location as a record, a missed value, a missed record or a new field. Return its pattern, or ""."""
    document, node = session.extraction.document, node_at(session.page, location.node)
    if record := record_at(session, location):
        if _is_whole(session, record, location) and session.rules.fields(record.pattern):
            return record.pattern
        if missed := _missed_field(session, record, location, last):
            corrections.add_value(session, missed, location)
            return missed
        return fields.make_field(session, record.pattern, location)
    for pattern in page_lists(session):
        similarity, missed_location = records.missed_record(session, pattern, node)
        if missed_location and similarity >= records.MIN_RECORD_SIMILARITY:
            records.add_record(session, pattern, missed_location)
            session.state.selection = replace(session.selection, location=missed_location)
            session.note = f"This {session.rules.label(pattern)} had been missed. It is added, with those like it."
            return pattern
    if _is_navigation(session, location) or (page_lists(session) and document == session.rules.start):
        return ""
    if missed := _missed_field(session, session.extraction.root, location, last):
        corrections.add_value(session, missed, location)
        return missed
    is_first = document == session.rules.start and not location.last
    return fields.make_field(session, (is_first and records.list_around(session, location)) or document, location)


def _is_navigation(session: BuilderSession, location: PageLocation) -> bool:
    """Whether a blank draft's first click is on the next page's link, which must not start a list of links."""
    link = locations.link_at(session.page, location) if session.rules.is_blank else None
    return link is not None and link == next_link(session.page)


def _is_whole(session: BuilderSession, record: PatternMatch, location: PageLocation) -> bool:
    shown = tuple(filter(locations.is_member, members_of(record.item)))
    nodes = tuple(filter(locations.is_member, locations.nodes_of(session.page, location)))
    return not location.text and not location.attribute and nodes == shown


def _missed_field(session: BuilderSession, record: PatternMatch, location: PageLocation, last: str) -> str | None:
    values = [name for name in session.rules.fields(record.pattern) if not session.takes_fields(name)]
    lacking = [
        name for name in values if not any(map(session.extraction.text, session.extraction.within(name, record)))
    ]
    return most_similar_field(session, lacking, location, last)


def most_similar_field(
    session: BuilderSession, patterns: list[str], location: PageLocation, last: str = ""
) -> str | None:
    """The field whose values are most similar to a location's, in text and markup, if any is close enough."""
    text, element = locations.text_at(session.page, location), lineage(node_at(session.page, location.node))[0]

    def similarity(pattern: str) -> float:
        best = 0.0
        for extraction in session.extractions().values():
            for match in spread(extraction.matches[pattern], EXEMPLARS):
                if (members := members_of(match.item)) and bool(attribute_of(match.item)) == bool(location.attribute):
                    markup = dice(own_markup(lineage(members[0])[0]), own_markup(element))
                    best = max(
                        best, value_similarity(text, extraction.text(match)) * (1 - MARKUP_WEIGHT * (1 - markup))
                    )
        return best + LAST_FIELD_BONUS * (pattern == last)

    best = max(patterns, key=similarity, default=None)
    return best if best and text and similarity(best) >= MIN_VALUE_SIMILARITY else None


def adjust(session: BuilderSession, location: PageLocation | None) -> None:
    """Move the selection to another location, and redo there what it had made."""
    if location is None:
        raise UsageError("The selection cannot go further that way.")
    selection = revert_selection(session)
    session.state.selection = replace(selection, location=location)
    pattern = selection.pattern
    if pattern in session.rules.names and session.takes_fields(pattern):
        session.state.selection = replace(session.selection, pattern="", redefines=False)
        return
    record = record_at(session, location)
    stays = pattern in session.rules.names and is_learned(session, pattern)
    is_beside = stays and parent_at(session, location) == session.rules.parent(pattern)
    if is_beside and not (record and _is_whole(session, record, location)):
        _apply_selection(session, location, pattern=pattern)
    else:
        session.state.selection = replace(session.selection, redefines=False)
        _apply_selection(session, location)


def revert_selection(session: BuilderSession) -> PageSelection:
    """Undo the changes that the selection has made to the draft's content."""
    session.state.content = before = session.selection.before or session.content
    session.state.selection = replace(session.selection, before=before)
    return session.selection


def resize(session: BuilderSession, way: Literal["wider", "narrower", "earlier", "later"]) -> None:
    adjust(session, resized(session, way))


def resized(session: BuilderSession, way: str) -> PageLocation | None:
    page, selection = session.page, session.selection
    if way == "wider":
        return locations.wider(page, selection.location)
    if way == "narrower":
        return locations.narrower(page, selection.location, selection.origin)
    return locations.longer(page, selection.location, forward=way == "later")


def choose_source(session: BuilderSession, source: str) -> None:
    """Read the selected value from `source`: a node's number, optionally followed by a space and an attribute."""
    number, _, attribute = source.partition(" ")
    node = node_at(session.page, int(number) if number.isdecimal() else 0)
    adjust(session, session.locate(node, attribute=attribute or None))


def _click_in_mode(session: BuilderSession, node: Node, location: PageLocation) -> None:
    """Apply a click to the open pattern: pick a condition's landmark, or add or exclude a match."""
    pattern, kind = session.opened, session.state.click_mode
    session.state.selection = None
    if kind in LANDMARKS:
        session.state.click_mode = ""
        _landmark(session, pattern, kind, location)
    elif session.takes_fields(pattern):
        if match := next(enclosing_matches(session.extraction, node, [pattern]), None):
            records.drop_record(session, match)
        else:
            records.add_record(session, pattern, records.missed_record(session, pattern, node)[1] or location)
    else:
        _toggle_value(session, pattern, node, location)


def _toggle_value(session: BuilderSession, pattern: str, node: Node, location: PageLocation) -> None:
    """Add or exclude a value. For a field that reads an attribute, use the nearest element that has it."""
    exemplars = [
        match.item for extraction in session.extractions().values() for match in extraction.matches[pattern][:1]
    ]
    name = attribute_of(exemplars[0]) if exemplars else None
    if name and (element := next((one for one in lineage(node) if one.attr(name)), None)):
        location = session.locate(element, attribute=name)
    if not location.text and (match := _match_at(session, node, location, [pattern])):
        corrections.drop_value(session, match)
    else:
        corrections.add_value(session, pattern, location)


def _landmark(session: BuilderSession, pattern: str, kind: str, location: PageLocation) -> None:
    """Add a condition about the clicked landmark: by its selector if that is specific, and else by its words."""
    node, record = (
        node_at(session.page, location.node),
        fields.enclosing_match(session, session.rules.parent(pattern), location),
    )
    if record is None:
        raise UsageError(f"Pick something inside one {session.rules.label(session.rules.parent(pattern))}.")
    path = fields.path_to(session, node, record) if isinstance(node, Element) and not location.text else None
    selector = argument_of(path, "css")
    words = "" if location.attribute else locations.text_at(session.page, location)
    if words and selector and (is_positional(selector) or ">" in selector or selector.isalnum()):
        selector = None
    if not words and not selector:
        raise UsageError("Nothing tells this part from the others. Pick some words instead.")
    add_landmark(session, pattern, kind, words, print_term(css(selector)) if selector else "")


def _match_at(session: BuilderSession, node: Node, location: PageLocation, patterns: list[str]) -> PatternMatch | None:
    """The match that was clicked. A link's text does not count as its address, nor one line as another."""
    for match in enclosing_matches(session.extraction, node, patterns):
        if attribute_of(match.item):
            if location.attribute and members_of(match.item) == (node_at(session.page, location.node),):
                return match
        elif isinstance(match.item, Node) and not location.attribute:
            return match
        elif isinstance(node, Text):
            clicked, matched = fold_text(node.data), fold_text(session.extraction.text(match))
            if matched and (clicked in matched or matched in clicked):
                return match
    return None
