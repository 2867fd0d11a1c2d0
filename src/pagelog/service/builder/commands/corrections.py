"""Learn a field's rules again, to add a missed value or to exclude a wrong one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pagelog.elog import Item
from pagelog.elog.edit import with_directive
from pagelog.elog.items import element_of
from pagelog.errors import UsageError
from pagelog.learning.signals.sampling import spread
from pagelog.learning.signals.similarity import dice, local_markup, value_similarity
from pagelog.service.builder.commands.fields import NO_RULE, enclosing_match, learn_column
from pagelog.service.builder.commands.learned_rules import (
    add_example,
    examples_of,
    exclude_by_condition,
    is_learned,
    write_rules,
)
from pagelog.service.builder.extraction import PageExtraction, PatternMatch
from pagelog.service.builder.locations import location_of, members_of, node_at, text_at
from pagelog.service.builder.session import BuilderSession
from pagelog.service.builder.state import PageLocation

EXEMPLARS = 3  # current matches used as further examples, so that a correction keeps what was right
MATCHES_COMPARED = 30
MARGIN = 0.1  # a correction may also drop a match that is this much nearer to the wrong one than to the exemplars


def add_value(session: BuilderSession, pattern: str, location: PageLocation) -> None:
    """Make a field give this value too. It replaces the record's current value, unless the field is a list."""
    parent, is_list = session.rules.parent(pattern), session.rules.is_list(pattern)
    record = enclosing_match(session, parent, location)
    present = session.extraction.within(pattern, record) if record else []
    old_locations = _locations_of(session, present)
    if not is_learned(session, pattern):
        _add_alternative(session, pattern, location, [] if is_list else present)
        return
    others = _locations_of(
        session, spread([one for one in session.extraction.matches[pattern] if one not in present], EXEMPLARS)
    )
    add_example(session, pattern, location, True, instead=() if is_list else old_locations)
    kept, filled = old_locations if is_list else [], _records_with_value(session, pattern)

    def loses_none() -> bool:
        return bool(present) or filled <= _records_with_value(session, pattern)

    if not _relearn(session, pattern, [[*kept, *others], kept], () if is_list else old_locations, accept=loses_none):
        _add_alternative(session, pattern, location, [] if is_list else present)


def _records_with_value(session: BuilderSession, pattern: str) -> set[Item]:
    matches = (match for extraction in session.extractions().values() for match in extraction.matches[pattern])
    return {match.parent.item for match in matches if match.parent}


def _add_alternative(session: BuilderSession, pattern: str, location: PageLocation, wrong: list[PatternMatch]) -> None:
    """Add a rule for a location after the field's others, and exclude the wrong matches by conditions."""
    parent = session.rules.parent(pattern)
    if not (column := learn_column(session, parent, [location], (), pattern, by_role=False)):
        raise UsageError(NO_RULE)
    for match in wrong:
        exclude_by_condition(session, match)
    is_alternative = len(session.rules.checked.rules[pattern]) == 1 and not session.rules.is_list(pattern)
    write_rules(session, pattern, parent, column.rules, instead=False)
    if is_alternative:
        session.change(text=with_directive(session.text, "first", pattern, ""))


def drop_value(session: BuilderSession, wrong: PatternMatch) -> None:
    """Exclude a wrong value: by learning the field again if that keeps the right ones, or else by a condition."""
    pattern, extraction, before = wrong.pattern, session.extraction, session.content
    others = [one for one in extraction.matches[pattern] if one is not wrong]
    if not others and len(session.extractions()) == 1:
        raise UsageError(f"This is the only {session.rules.label(pattern)}. Click the right one, or remove the field.")
    if is_learned(session, pattern) and (location := location_of(session.sample.page, extraction, wrong)):
        add_example(session, pattern, location, False)
        unlike = sorted(spread(others, MATCHES_COMPARED), key=lambda one: _similarity(extraction, one, wrong))
        exemplars = unlike[: max(1, min(EXEMPLARS, len(unlike) // 2))]

        def loses_only_similar() -> bool:
            kept = {match.item for match in session.extraction.matches[pattern]}
            lost = spread([one for one in others if one.item not in kept], MATCHES_COMPARED)
            return wrong.item not in kept and all(
                _similarity(extraction, one, wrong)
                > MARGIN + max(_similarity(extraction, one, exemplar) for exemplar in exemplars)
                for one in lost
            )

        if _relearn(session, pattern, [[], _locations_of(session, exemplars)], accept=loses_only_similar):
            return
    session.state.content = before
    exclude_by_condition(session, wrong)


def _similarity(extraction: PageExtraction, match: PatternMatch, other: PatternMatch) -> float:
    """The similarity of two matches' texts, plus that of their markup."""
    return value_similarity(extraction.text(match), extraction.text(other)) + dice(
        _markup(match.item), _markup(other.item)
    )


def _markup(item: Item) -> frozenset[object]:
    return local_markup(element) if (element := element_of(item)) else frozenset()


def widen_to_list(session: BuilderSession, pattern: str) -> None:
    """Relearn a field that has become a list, to take all values in a record with its examples' markup."""
    exemplars = []
    for location in examples_of(session, pattern, True) or exemplars_of(session, pattern):
        if location.page == session.sample.page and (
            record := enclosing_match(session, session.rules.parent(pattern), location)
        ):
            markup = _markup(node_at(session.page, location.node))
            inside = (
                one for member in members_of(record.item) or [session.page.document] for one in member.select("*")
            )
            alike = [one for one in inside if _markup(one) == markup and not location.text and not location.last]
            exemplars += [replace(location, node=session.page.order.start[one]) for one in alike]
    if is_learned(session, pattern) and not session.takes_fields(pattern):
        _relearn(
            session, pattern, [[one for one in exemplars if text_at(session.page, one)], exemplars_of(session, pattern)]
        )


def relearn_field(
    session: BuilderSession, pattern: str, exemplars: Sequence[PageLocation] = (), parent: str = ""
) -> None:
    """Learn a field again after its parent or its count has changed. If that fails, its rules stay."""
    if is_learned(session, pattern) and not session.takes_fields(pattern):
        _relearn(session, pattern, [[], list(exemplars or exemplars_of(session, pattern))], parent=parent)


def exemplars_of(session: BuilderSession, pattern: str) -> list[PageLocation]:
    """The locations of a few of a field's current matches, spread over the page."""
    return _locations_of(session, spread(session.extraction.matches[pattern], EXEMPLARS))


def _relearn(
    session: BuilderSession,
    pattern: str,
    exemplar_sets: list[list[PageLocation]],
    wrong: Sequence[PageLocation] = (),
    parent: str = "",
    accept: Callable[[], bool] = lambda: True,
) -> bool:
    """Learn from the examples and each set of exemplars in turn, until `accept` approves the result."""
    parent, before = parent or session.rules.parent(pattern), session.content
    wanted, unwanted = examples_of(session, pattern, True), [*examples_of(session, pattern, False), *wrong]
    for exemplars in exemplar_sets:
        locations = [location for location in dict.fromkeys([*wanted, *exemplars]) if location not in unwanted]
        if locations and (column := learn_column(session, parent, locations, unwanted, pattern)):
            write_rules(session, pattern, parent, column.rules)
            if accept():
                return True
            session.state.content = before
    return False


def _locations_of(session: BuilderSession, matches: Sequence[PatternMatch]) -> list[PageLocation]:
    locations = (location_of(session.sample.page, session.extraction, match) for match in matches)
    return [location for location in locations if location and text_at(session.page, location)]
