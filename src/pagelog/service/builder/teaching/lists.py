"""The patterns that give records: taken from discovery, or learned from what is marked as one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from pagelog.elog import Region, parse
from pagelog.elog.edit import body_of, with_directive
from pagelog.elog.match_filters import Keep
from pagelog.errors import PagelogError, UsageError
from pagelog.learning.examples import learn_records, study
from pagelog.learning.model import Plan, RuleBody
from pagelog.learning.signals.sampling import spread
from pagelog.learning.signals.similarity import dice, inner_markup, own_markup
from pagelog.page import Element, Node
from pagelog.page.tree import lineage
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match, offers
from pagelog.service.builder.editing.patterns import declare, free_name
from pagelog.service.builder.state import BLANK, Place, Work
from pagelog.service.builder.teaching.corrections import models_of, refit
from pagelog.service.builder.teaching.fields import holder
from pagelog.service.builder.teaching.places import mark_of, members_of, node_at, nodes_of, place_of
from pagelog.service.builder.teaching.rewriting import (
    examples_of,
    forget,
    is_learned,
    parents_of,
    remember,
    rule_out,
    write,
    write_bodies,
)

MODELS = 8
LIKE_A_RECORD = 0.6  # of a place's tags and classes, for a click in it to mean a missed record
NO_RULE = "No rule finds the others like this one. Try a larger or a smaller selection."


def use_offer(bench: Bench, number: int) -> None:
    if not bench.rules.is_blank or not 0 <= number < len(offers(bench.page)):
        raise UsageError("That list is no longer on offer.")
    plan = offers(bench.page)[number].plan
    if bench.text == BLANK:
        bench.state.work = Work(plan.text(), learned=tuple(map(body_of, parse(plan.text()).rules)))
        return
    record = _new_list(bench, bench.reading.document, plan.record)
    for column in plan.columns:
        write(bench, pattern := free_name(bench, column.name), record, column.rules)
        declare(bench, pattern, column.type, column.count)


def list_around(bench: Bench, place: Place) -> str | None:
    """Start the list that a value is in, and give its records the values picked above it. None if it is in none."""
    if not (plan := _plan_around(bench, place)):
        return None
    document = bench.reading.document
    own = [name for name in bench.rules.fields(document) if name not in bench.rules.pagers(document)]
    models = {field: models_of(bench, field) for field in own}
    pattern = _new_list(bench, document, plan.record, plan.keep)
    for field, places in models.items():
        refit(bench, field, places, pattern)
    return pattern


def _plan_around(bench: Bench, place: Place) -> Plan | None:
    """On a page with no main list, a value that repeats is more likely one of the page's own facts."""
    node, listings = node_at(bench.page, place.node), offers(bench.page)
    around = {node, *node.ancestors}
    for listing in listings:
        if any(not around.isdisjoint(nodes) for nodes in listing.nodes):
            return listing.plan
    with suppress(PagelogError):
        if listings and (plan := study([(bench.page, [{"value": mark_of(bench.page, place)}])]).plan).record:
            return plan
    return None


def _new_list(bench: Bench, parent: str, rules: Sequence[RuleBody], keep: Keep = "innermost") -> str:
    pattern = free_name(bench, "item" if parent == bench.rules.start else "group")
    write_bodies(bench, pattern, parent, [rule.text() for rule in rules])
    text = with_directive(bench.text, "keep", pattern, None if keep == "innermost" else keep)
    bench.change(text=text, lists=(*bench.work.lists, pattern))
    if parent != bench.rules.start:
        declare(bench, pattern, None, "any")
    return pattern


def make_list(bench: Bench, parent: str, place: Place) -> str:
    pattern = _recut(bench, parent, [_learn(bench, parent, [place])])
    remember(bench, pattern, place, True)
    return pattern


def reshape_list(bench: Bench, pattern: str, place: Place) -> None:
    _recut(bench, pattern, [_learn(bench, bench.rules.parent(pattern), [place])], instead=True)
    remember(bench, pattern, place, True)


def split_record(bench: Bench, field: str, place: Place) -> None:
    """What was taken for one record is several: the place is the field's value in another of them."""
    parent = bench.rules.parent(field)
    record = holder(bench, parent, place)
    known = {
        name: mark_of(bench.page, found)
        for name in bench.rules.fields(parent)
        for match in (bench.reading.within(name, record)[:1] if record and not bench.takes_fields(name) else ())
        if (found := place_of(bench.sample.page, bench.reading, match))
    }
    for first in (known, {field: known[field]}) if field in known else ():
        with suppress(PagelogError):
            if rules := study([(bench.page, [first, {field: mark_of(bench.page, place)}])]).plan.record:
                remember(bench, field, place, True)
                _recut(bench, parent, rules, instead=parent != bench.reading.document)
                return
    raise UsageError("No rule makes two records of these. Select all of one record, and say that it is one.")


def _recut(bench: Bench, pattern: str, rules: Sequence[RuleBody], instead: bool = False) -> str:
    """New records instead of a pattern's, or inside them. Their fields are learned again, to give what they gave."""
    models = {field: models_of(bench, field) for field in bench.rules.fields(pattern)}
    if not instead:
        pattern = _new_list(bench, pattern, rules)
    elif is_learned(bench, pattern):
        forget(bench, pattern)
        write_bodies(bench, pattern, bench.rules.parent(pattern), [rule.text() for rule in rules])
    else:
        raise UsageError(f"The rule of {bench.rules.label(pattern)} has hand-written parts. Change it in the Elog tab.")
    for field, places in models.items():
        if instead or (places and all(holder(bench, pattern, place) for place in places)):
            refit(bench, field, places, pattern)
    return pattern


def missed_record(bench: Bench, pattern: str, node: Node) -> tuple[float, Place | None]:
    """The element around a node that is most like the pattern's matches, and how like them it is."""
    items = [match.item for one in bench.readings().values() for match in spread(one.matches[pattern], MODELS)]
    models = [item for item in items if isinstance(item, Element)]
    taken = {outer for model in models for outer in model.ancestors}

    def likeness(element: Element) -> float:
        alike = (
            dice(own_markup(element), own_markup(model)) + dice(inner_markup(element), inner_markup(model))
            for model in models
            if model.tag == element.tag
        )
        return max(alike, default=0.0) / 2

    best = max((element for element in lineage(node) if element not in taken), key=likeness, default=None)
    if best is None or not likeness(best):
        return 0.0, None
    return likeness(best), Place(bench.sample.page, bench.page.order.start[best])


def add_record(bench: Bench, pattern: str, place: Place) -> None:
    parent, before = bench.rules.parent(pattern), bench.work
    had = _items(bench, pattern)
    if is_learned(bench, pattern) and not any(isinstance(item, Region) for item in had):
        remember(bench, pattern, place, True)
        if _relearn(bench, pattern, bench.reading.matches[pattern]) and had <= _items(bench, pattern):
            return
        bench.state.work = before
    write(bench, pattern, parent, [_learn(bench, parent, [place], examples_of(bench, pattern, False))], instead=False)
    if not holder(bench, pattern, place):
        raise UsageError(NO_RULE)


def drop_record(bench: Bench, wrong: Match) -> None:
    pattern, before = wrong.pattern, bench.work
    had = _items(bench, pattern)
    if is_learned(bench, pattern) and isinstance(wrong.item, Element):
        remember(bench, pattern, Place(bench.sample.page, bench.page.order.start[wrong.item]), False)
        like = own_markup(wrong.item) | inner_markup(wrong.item)
        others = [match for match in bench.reading.matches[pattern] if _shape(match) != like]
        if _relearn(bench, pattern, others) and _items(bench, pattern) <= had - {wrong.item}:
            return
    bench.state.work = before
    rule_out(bench, wrong)


def _shape(match: Match) -> frozenset[str]:
    return own_markup(match.item) | inner_markup(match.item) if isinstance(match.item, Element) else frozenset()


def _items(bench: Bench, pattern: str) -> set[object]:
    return {match.item for reading in bench.readings().values() for match in reading.matches[pattern]}


def _relearn(bench: Bench, pattern: str, matches: list[Match]) -> bool:
    """From the examples, and from one match of each build."""
    parent, unwanted = bench.rules.parent(pattern), examples_of(bench, pattern, False)
    varied = {_shape(match): match for match in spread(matches, 10 * MODELS) if members_of(match.item)}
    models = (place_of(bench.sample.page, bench.reading, match) for match in spread([*varied.values()], MODELS))
    wanted = [place for place in [*examples_of(bench, pattern, True), *models] if place and place not in unwanted]
    try:
        write(bench, pattern, parent, [_learn(bench, parent, wanted, unwanted)])
    except UsageError:
        return False
    return True


def _learn(bench: Bench, parent: str, wanted: Sequence[Place], unwanted: Sequence[Place] = ()) -> RuleBody:
    runs = [nodes_of(bench.shelf.page(place.page), place) for place in dict.fromkeys(wanted)]
    positives = [nodes if len(nodes) > 1 else lineage(nodes[0])[0] for nodes in runs]
    negatives = [node_at(bench.shelf.page(place.page), place.node) for place in unwanted]
    if not (rule := learn_records(parents_of(bench, parent), positives, negatives)):
        raise UsageError(NO_RULE)
    return rule
