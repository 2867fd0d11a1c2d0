"""A field's rules, from a clicked value."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.elog.syntax import Term
from pagelog.errors import UsageError
from pagelog.learning.examples import learn_field
from pagelog.learning.model import ColumnPlan, RuleBody, css
from pagelog.learning.synthesis.field_candidates import rules_reading
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.learning.synthesis.selector_candidates import selectors_for
from pagelog.page import Element, Node
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match, offers
from pagelog.service.builder.editing.patterns import declare, free_name
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching.naming import name_for
from pagelog.service.builder.teaching.places import enclosing, mark_of, members_of, node_at, nodes_of, text_at
from pagelog.service.builder.teaching.rewriting import (
    forget,
    is_learned,
    parents_of,
    remember,
    write,
)

NO_RULE = "No rule gives just this. Try a larger or a smaller selection."


def make_field(bench: Bench, parent: str, place: Place) -> str:
    if not text_at(bench.page, place):
        raise UsageError("There is no text here. Choose an attribute, or a larger selection.")
    if not (column := learn(bench, parent, [place])):
        raise UsageError(NO_RULE)
    record = holder(bench, parent, place)
    # Discovery has run on the first page of a draft that began blank. Elsewhere a name is not worth the wait.
    is_discovered = record and record.parent and not bench.state.shown and is_learned(bench, parent)
    listings = offers(bench.page) if is_discovered else ()
    nodes = members_of(record.item) if record else ()
    wanted = name_for(mark_of(bench.page, place), column, nodes, bench.rules.names, listings)
    pattern = free_name(bench, wanted)
    write(bench, pattern, parent, column.rules)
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
    if not (column := learn(bench, parent, [place], (), pattern)):
        raise UsageError(NO_RULE)
    forget(bench, pattern)
    write(bench, pattern, parent, column.rules)
    declare(bench, pattern, column.type, bench.rules.declared.counts.get(pattern))
    remember(bench, pattern, place, True)


def learn(
    bench: Bench, parent: str, wanted: Sequence[Place], unwanted: Sequence[Place] = (), pattern: str = ""
) -> ColumnPlan | None:
    if len(wanted) == 1 and wanted[0].last and (rule := _run(bench, parent, wanted[0])):
        return ColumnPlan(pattern, (rule,), None, "optional")
    marks = [[mark_of(bench.shelf.page(one.page), one) for one in places] for places in (wanted, unwanted)]
    try:
        return learn_field(parents_of(bench, parent), marks[0], marks[1], pattern, bench.rules.is_list(pattern))
    except UsageError:  # a mark that lies in none of the parent's matches
        return None


def _run(bench: Bench, parent: str, place: Place) -> RuleBody | None:
    """From the first of the siblings to the last. Any other run is learned as a part of its parent's text."""
    record = holder(bench, parent, place) if place.page == bench.sample.page else None
    nodes = nodes_of(bench.shelf.page(place.page), place)
    first, last, container = nodes[0], nodes[-1], nodes[0].parent
    if not (record and isinstance(first, Element) and isinstance(last, Element) and isinstance(container, Element)):
        return None
    scope = record.item if isinstance(record.item, Node) else members_of(record.item)
    is_own = container == scope or (isinstance(scope, tuple) and first in scope)
    path = None if is_own else path_to(bench, container, record)
    inner = [node for node in nodes[1:-1] if isinstance(node, Element)]
    earlier = [node for node in first.previous_siblings if isinstance(node, Element)]
    ends = _only(first, container, [*earlier, *inner]), _only(last, container, inner)
    return RuleBody(path, css(ends[0]), css(ends[1]), pick=1) if (is_own or path) and all(ends) else None


def path_to(bench: Bench, element: Element, record: Match) -> Term | None:
    """The best path whose first match in a record is this element."""
    rules = rules_reading(element, Case(RuleRunner(bench.page), record.item), RuleBody())
    return next((rule.path for rule in rules), None)


def _only(node: Element, container: Element, others: list[Element]) -> str:
    selectors = (text.removeprefix("> ") for _, text in selectors_for(node, container))
    return next((text for text in selectors if not any(other.matches(text) for other in others)), "")
