"""A field's rules, from the values that were clicked as right and as wrong."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.errors import UsageError
from pagelog.learning.candidates import candidates
from pagelog.learning.examples import learn_field
from pagelog.learning.examples.likeness import value_likeness
from pagelog.learning.plan import Column, Way, css
from pagelog.learning.selectors import field_selector, spread
from pagelog.page import Element, Node
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match
from pagelog.service.builder.editing.patterns import declare, free_name
from pagelog.service.builder.editing.text import with_directive
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching.naming import name_for
from pagelog.service.builder.teaching.places import enclosing, mark_of, members_of, node_at, nodes_of, place_of, text_at
from pagelog.service.builder.teaching.rewriting import (
    examples_of,
    forget,
    is_learned,
    parents_of,
    remember,
    rule_out,
    write,
)

MODELS = 3  # matches that stand in for examples, so that a correction keeps what was right
MATCHES_COMPARED = 30
NO_RULE = "No rule gives just this. Try a larger or a smaller selection."


def make_field(bench: Bench, parent: str, place: Place) -> str:
    if not text_at(bench.page, place):
        raise UsageError("There is no text here. Choose an attribute, or a larger selection.")
    if not (column := _learn(bench, parent, [place])):
        raise UsageError(NO_RULE)
    record = holder(bench, parent, place)
    wanted = name_for(mark_of(bench.page, place), column, members_of(record.item) if record else (), bench.rules.names)
    pattern = free_name(bench, wanted)
    write(bench, pattern, parent, column.ways)
    declare(bench, pattern, column.type, column.count)
    remember(bench, pattern, place, True)
    return pattern


def holder(bench: Bench, pattern: str, place: Place) -> Match | None:
    """The match of a pattern that a place is in."""
    if pattern == bench.reading.document:
        return bench.reading.root
    return next(enclosing(bench.reading, node_at(bench.page, place.node), [pattern]), None)


def redefine(bench: Bench, pattern: str, place: Place) -> None:
    """Make a field give this, whatever it gave."""
    parent = bench.rules.parent(pattern)
    if not (column := _learn(bench, parent, [place], (), pattern)):
        raise UsageError(NO_RULE)
    forget(bench, pattern)
    write(bench, pattern, parent, column.ways)
    declare(bench, pattern, column.type, bench.rules.declared.counts.get(pattern))
    remember(bench, pattern, place, True)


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
    kept = rivals if is_list else []
    if not _relearn(bench, pattern, [[*kept, *others], kept], () if is_list else rivals):
        _add_beside(bench, pattern, place, [] if is_list else present)


def _add_beside(bench: Bench, pattern: str, place: Place, wrong: list[Match]) -> None:
    """One more rule, for the records where the others find nothing."""
    parent = bench.rules.parent(pattern)
    if not (column := _learn(bench, parent, [place], (), pattern)):
        raise UsageError(NO_RULE)
    for match in wrong:
        rule_out(bench, match)
    is_alternative = len(bench.rules.checked.rules[pattern]) == 1 and not bench.rules.is_list(pattern)
    write(bench, pattern, parent, column.ways, instead=False)
    if is_alternative:
        bench.change(text=with_directive(bench.text, "first", pattern, ""))


def drop_value(bench: Bench, wrong: Match) -> None:
    pattern, reading, before = wrong.pattern, bench.reading, bench.work
    others = [one for one in reading.matches[pattern] if one is not wrong]
    if not others and len(bench.readings()) == 1:
        raise UsageError(f"This is the only {bench.rules.label(pattern)}. Click the right one, or remove the field.")
    if is_learned(bench, pattern) and (place := place_of(bench.sample.page, reading, wrong)):
        remember(bench, pattern, place, False)
        text = reading.text(wrong)
        unlike = sorted(spread(others, MATCHES_COMPARED), key=lambda one: value_likeness(reading.text(one), text))
        models = _places(bench, unlike[: max(1, min(MODELS, len(unlike) // 2))])
        if _relearn(bench, pattern, [[], models]):
            return
    bench.state.work = before
    rule_out(bench, wrong)


def refit(bench: Bench, pattern: str, models: Sequence[Place] = ()) -> None:
    """Learn a field again, since its parent or its count has changed. If that fails, its rules stay."""
    if is_learned(bench, pattern) and not bench.takes_fields(pattern):
        _relearn(bench, pattern, [[], list(models or models_of(bench, pattern))])


def models_of(bench: Bench, pattern: str) -> list[Place]:
    return _places(bench, spread(bench.reading.matches[pattern], MODELS))


def _relearn(bench: Bench, pattern: str, model_sets: list[list[Place]], wrong: Sequence[Place] = ()) -> bool:
    """Learn from the examples with each set of models in turn, until a rule fits."""
    parent = bench.rules.parent(pattern)
    wanted, unwanted = examples_of(bench, pattern, True), [*examples_of(bench, pattern, False), *wrong]
    for models in model_sets:
        places = [place for place in dict.fromkeys([*wanted, *models]) if place not in unwanted]
        if places and (column := _learn(bench, parent, places, unwanted, pattern)):
            write(bench, pattern, parent, column.ways)
            return True
    return False


def _places(bench: Bench, matches: Sequence[Match]) -> list[Place]:
    places = (place_of(bench.sample.page, bench.reading, match) for match in matches)
    return [place for place in places if place and text_at(bench.page, place)]


def _learn(
    bench: Bench, parent: str, wanted: Sequence[Place], unwanted: Sequence[Place] = (), pattern: str = ""
) -> Column | None:
    if len(wanted) == 1 and wanted[0].last and (way := _run(bench, parent, wanted[0])):
        return Column(pattern, (way,), None, "optional")
    marks = [[mark_of(bench.shelf.page(one.page), one) for one in places] for places in (wanted, unwanted)]
    try:
        return learn_field(parents_of(bench, parent), marks[0], marks[1], pattern, bench.rules.is_list(pattern))
    except UsageError:  # a mark that lies in none of the parent's matches
        return None


def _run(bench: Bench, parent: str, place: Place) -> Way | None:
    """From the first of the siblings to the last. Any other run is learned as a part of its parent's text."""
    record = holder(bench, parent, place) if place.page == bench.sample.page else None
    nodes = nodes_of(bench.shelf.page(place.page), place)
    first, last, container = nodes[0], nodes[-1], nodes[0].parent
    if not (record and isinstance(first, Element) and isinstance(last, Element) and isinstance(container, Element)):
        return None
    scope = record.item if isinstance(record.item, Node) else members_of(record.item)
    path = "_"
    if container != scope and not (isinstance(scope, tuple) and first in scope):
        selector = field_selector([(scope, [container])])  # type: ignore[list-item]
        path = css(selector) if selector else ""
    inner = [node for node in nodes[1:-1] if isinstance(node, Element)]
    earlier = [node for node in first.previous_siblings if isinstance(node, Element)]
    ends = _only(first, container, [*earlier, *inner]), _only(last, container, inner)
    return Way(path, run=(css(ends[0]), css(ends[1])), pick=1) if path and all(ends) else None


def _only(node: Element, container: Element, others: list[Element]) -> str:
    selectors = (text.removeprefix("> ") for _, text in candidates(node, container))
    return next((text for text in selectors if not any(other.matches(text) for other in others)), "")
