"""Find a condition that holds in one layout's records or pages, and in none of another's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pagelog.elog.printer import escape_regex
from pagelog.elog.syntax import Atom, Rule, Steps, String, Variable
from pagelog.learning.model import ITSELF, RuleBody, call, contains, css, nearest, with_text
from pagelog.learning.repair.page_content import elements_in, nodes_of
from pagelog.learning.signals.sampling import FULL_SAMPLE, MODELS, WIDE_SAMPLE
from pagelog.learning.signals.simple_selectors import Costed, compound_selectors, meaningful_classes
from pagelog.learning.synthesis.regexes import with_any_digits
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_candidates import VAGUE_COST
from pagelog.page import Element, text_of
from pagelog.page.selectors import is_identifier
from pagelog.page.tree import lineage, tag_selector


def marker(own: Sequence[Case], others: Sequence[Case], near: Sequence[Element] = ()) -> Atom | None:
    """A condition on X that all of `own` meet, and none of `others`. In a whole page, it is sought around `near`."""
    for atom in dict.fromkeys(_candidates(own[0], near)) if own else ():
        test = RuleBody(ITSELF, conditions=(atom,))
        if all(case.items(test) for case in own) and not any(case.items(test) for case in others):
            return atom
    return None


def negated(atom: Atom | None) -> Atom | None:
    return atom and replace(atom, negated=True)


def guarded(rule: Rule, guard: Atom) -> Rule:
    """The rule with a marker's condition on its parent."""
    on_parent = replace(guard, args=(rule.head.args[0], *guard.args[1:]))
    return rule if on_parent in rule.body else replace(rule, body=(*rule.body, on_parent))


def _candidates(case: Case, near: Sequence[Element]) -> Iterator[Atom]:
    """The steadiest come first: a record's own names, then names inside it, then what is around it."""
    first = next((node for node in nodes_of(case.item) if isinstance(node, Element)), None)
    if first is not None:
        yield from map(_has_class, meaningful_classes(first))
        yield from [contains(call("xpath", f"self::{first.tag}"))] * first.tag.isalnum()
    around = [outer for element in near[:MODELS] for outer in lineage(element)] if first is None else []
    inside = [inner for item in ([case.item] if first else near[:1]) for inner in elements_in(item)]
    elements = dict.fromkeys([*around, *inside[:WIDE_SAMPLE]])
    yield from (contains(css(text)) for _, text in sorted(each for one in elements for each in _selectors(one)))
    if first is not None:
        yield from map(_has_class, (first.attr("class") or "").split())
        yield from _surroundings(first)
    else:
        yield from _of_page(case)


def _has_class(name: str) -> Atom:
    return Atom("hasProperty", (Variable("X"), Steps(("class",)), String(escape_regex(name))))


def _selectors(element: Element) -> Iterator[Costed]:
    """Bare tags, generated classes and places are the last resort."""
    tag, (_, *named) = tag_selector(element), compound_selectors(element)
    yield from named
    yield VAGUE_COST, tag
    yield from ((2 * VAGUE_COST, f".{name}") for name in (element.attr("class") or "").split() if is_identifier(name))
    if isinstance(element.parent, Element):
        yield 3 * VAGUE_COST, f"{tag_selector(element.parent)} > {tag}"


def _surroundings(record: Element) -> Iterator[Atom]:
    """The list that a record is in, and the headers of a table whose columns have moved."""
    for outer in lineage(record)[1:]:
        for name in meaningful_classes(outer):
            yield contains(call("xpath", f"ancestor::*[contains(concat(' ', @class, ' '), ' {name} ')]"))
    table = record.closest("table")
    for selector, regex in _headers(table) if table else ():
        yield contains(with_text(nearest(css(selector)), regex))


def _of_page(case: Case) -> Iterator[Atom]:
    for table in case.page.document.select("table")[:MODELS]:
        yield from (contains(with_text(css(selector), regex)) for selector, regex in _headers(table))
    elements = islice(elements_in(case.item), FULL_SAMPLE * WIDE_SAMPLE)
    named = sorted({each for element in elements for each in compound_selectors(element)[1:2]})
    yield from (contains(css(text)) for _, text in named)


def _headers(table: Element) -> Iterator[tuple[str, str]]:
    for place, cell in enumerate(table.select("tr:first-child > th")[:FULL_SAMPLE], 1):
        yield f"th:nth-child({place})", with_any_digits(text_of(cell))
