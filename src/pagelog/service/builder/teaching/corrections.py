"""A field's rules learned again, with a value that was missed or without one that was wrong."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from pagelog.elog import Item
from pagelog.elog.edit import with_directive
from pagelog.errors import UsageError
from pagelog.learning.signals.sampling import spread
from pagelog.learning.signals.similarity import dice, own_markup, value_similarity
from pagelog.page import Node
from pagelog.page.tree import lineage
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match, Reading
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching.fields import NO_RULE, holder, learn
from pagelog.service.builder.teaching.places import members_of, node_at, place_of, text_at
from pagelog.service.builder.teaching.rewriting import (
    examples_of,
    is_learned,
    remember,
    rule_out,
    write,
)

MODELS = 3  # matches that stand in for examples, so that a correction keeps what was right
MATCHES_COMPARED = 30
LEVELS_COMPARED = 2
MARGIN = 0.1  # a match may go with a wrong one if it is this much more like that than like the right ones


def add_value(bench: Bench, pattern: str, place: Place) -> None:
    """In a record that has a value already, this one takes its place, unless the field is a list."""
    parent, is_list = bench.rules.parent(pattern), bench.rules.is_list(pattern)
    record = holder(bench, parent, place)
    present = bench.reading.within(pattern, record) if record else []
    rivals = _places(bench, present)
    if not is_learned(bench, pattern):
        _add_beside(bench, pattern, place, [] if is_list else present)
        return
    others = _places(bench, spread([one for one in bench.reading.matches[pattern] if one not in present], MODELS))
    remember(bench, pattern, place, True, instead=() if is_list else rivals)
    kept, filled = rivals if is_list else [], _filled(bench, pattern)

    def loses_none() -> bool:
        return bool(present) or filled <= _filled(bench, pattern)

    if not _relearn(bench, pattern, [[*kept, *others], kept], () if is_list else rivals, accept=loses_none):
        _add_beside(bench, pattern, place, [] if is_list else present)


def _filled(bench: Bench, pattern: str) -> set[Item]:
    matches = (match for reading in bench.readings().values() for match in reading.matches[pattern])
    return {match.parent.item for match in matches if match.parent}


def _add_beside(bench: Bench, pattern: str, place: Place, wrong: list[Match]) -> None:
    """One more rule, for the records where the others find nothing."""
    parent = bench.rules.parent(pattern)
    if not (column := learn(bench, parent, [place], (), pattern)):
        raise UsageError(NO_RULE)
    for match in wrong:
        rule_out(bench, match)
    is_alternative = len(bench.rules.checked.rules[pattern]) == 1 and not bench.rules.is_list(pattern)
    write(bench, pattern, parent, column.rules, instead=False)
    if is_alternative:
        bench.change(text=with_directive(bench.text, "first", pattern, ""))


def drop_value(bench: Bench, wrong: Match) -> None:
    pattern, reading, before = wrong.pattern, bench.reading, bench.work
    others = [one for one in reading.matches[pattern] if one is not wrong]
    if not others and len(bench.readings()) == 1:
        raise UsageError(f"This is the only {bench.rules.label(pattern)}. Click the right one, or remove the field.")
    if is_learned(bench, pattern) and (place := place_of(bench.sample.page, reading, wrong)):
        remember(bench, pattern, place, False)
        unlike = sorted(spread(others, MATCHES_COMPARED), key=lambda one: _likeness(reading, one, wrong))
        models = unlike[: max(1, min(MODELS, len(unlike) // 2))]

        def loses_only_its_like() -> bool:
            kept = {match.item for match in bench.reading.matches[pattern]}
            lost = spread([one for one in others if one.item not in kept], MATCHES_COMPARED)
            return wrong.item not in kept and all(
                _likeness(reading, one, wrong) > MARGIN + max(_likeness(reading, one, model) for model in models)
                for one in lost
            )

        if _relearn(bench, pattern, [[], _places(bench, models)], accept=loses_only_its_like):
            return
    bench.state.work = before
    rule_out(bench, wrong)


def _likeness(reading: Reading, match: Match, other: Match) -> float:
    """Of their texts, and of the markup around them."""
    ours, theirs = (_markup(next(iter(members_of(one.item)), reading.page.document)) for one in (match, other))
    return value_similarity(reading.text(match), reading.text(other)) + dice(ours, theirs)


def _markup(node: Node) -> frozenset[tuple[int, str]]:
    around = lineage(node)[:LEVELS_COMPARED]
    return frozenset((level, name) for level, element in enumerate(around) for name in own_markup(element))


def widen_to_list(bench: Bench, pattern: str) -> None:
    """A field that has become a list takes the values that stand beside its examples in the same markup."""
    models = []
    for place in examples_of(bench, pattern, True) or models_of(bench, pattern):
        if place.page == bench.sample.page and (record := holder(bench, bench.rules.parent(pattern), place)):
            markup = _markup(node_at(bench.page, place.node))
            inside = (one for member in members_of(record.item) or [bench.page.document] for one in member.select("*"))
            twins = [one for one in inside if _markup(one) == markup and not place.text and not place.last]
            models += [replace(place, node=bench.page.order.start[one]) for one in twins]
    if is_learned(bench, pattern) and not bench.takes_fields(pattern):
        _relearn(bench, pattern, [[one for one in models if text_at(bench.page, one)], models_of(bench, pattern)])


def refit(bench: Bench, pattern: str, models: Sequence[Place] = (), parent: str = "") -> None:
    """Learn a field again, since its parent or its count has changed. If that fails, its rules stay."""
    if is_learned(bench, pattern) and not bench.takes_fields(pattern):
        _relearn(bench, pattern, [[], list(models or models_of(bench, pattern))], parent=parent)


def models_of(bench: Bench, pattern: str) -> list[Place]:
    return _places(bench, spread(bench.reading.matches[pattern], MODELS))


def _relearn(
    bench: Bench,
    pattern: str,
    model_sets: list[list[Place]],
    wrong: Sequence[Place] = (),
    parent: str = "",
    accept: Callable[[], bool] = lambda: True,
) -> bool:
    """Learn from the examples with each set of models in turn, until a rule fits and what it gives is accepted."""
    parent, before = parent or bench.rules.parent(pattern), bench.work
    wanted, unwanted = examples_of(bench, pattern, True), [*examples_of(bench, pattern, False), *wrong]
    for models in model_sets:
        places = [place for place in dict.fromkeys([*wanted, *models]) if place not in unwanted]
        if places and (column := learn(bench, parent, places, unwanted, pattern)):
            write(bench, pattern, parent, column.rules)
            if accept():
                return True
            bench.state.work = before
    return False


def _places(bench: Bench, matches: Sequence[Match]) -> list[Place]:
    places = (place_of(bench.sample.page, bench.reading, match) for match in matches)
    return [place for place in places if place and text_at(bench.page, place)]
