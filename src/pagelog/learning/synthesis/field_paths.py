"""The paths that could lead from a record to one element or value, each with its cost."""

import re
from collections.abc import Iterator

from pagelog.learning.model import RuleBody, call, css, nearest, without
from pagelog.learning.signals.labels import REACH, label_before
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import Occurrence
from pagelog.learning.signals.sampling import spread
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_candidates import selectors_for
from pagelog.page import Document, Element, Text, text_of
from pagelog.page.folding import fold_value
from pagelog.page.text import text_of_all
from pagelog.page.tree import Scope, is_inside, lineage, tag_selector

CostedRule = tuple[float, RuleBody]

OWN_COST = 0.9  # the record's own text or attribute
LABEL_COST = 0.65
BARE_LABEL_COST = 1.5  # the text before the value, where no colon, th or dt says that it is a label
LISTED_LABEL_COST = 0.25  # in a list, a meaningful class is as stable as a label, and much faster to find
HEADER_COST = 0.95
WITHOUT_COST = 0.5
NEAREST_COST = 2.0
OWN_TEXT_COST = 1.9
HEADING_BONUS = 0.75  # a record has one heading, whatever its classes
SELECTORS_KEPT = 75

_HEADING = re.compile(r"h[1-6]( a)?")
_MAIN_HEADING = re.compile("h1")


def by_selector(element: Element, scope: Scope, template: RuleBody) -> list[CostedRule]:
    """Rules that find an element by a CSS selector and read it as the template does. The cheapest comes first."""
    if not is_inside(element, scope):
        return [] if template.attribute and element != scope else [(OWN_COST, template)]
    heading = _MAIN_HEADING if isinstance(scope, Document) else _HEADING
    selectors = selectors_for(element, scope)
    found = [
        (cost - HEADING_BONUS * bool(heading.fullmatch(selector)), template.with_base(css(selector)))
        for cost, selector in selectors[:SELECTORS_KEPT] + spread(selectors[SELECTORS_KEPT:], SELECTORS_KEPT // 3)
    ]
    return sorted(found, key=lambda option: option[0])


def by_header(element: Element, case: Case) -> Iterator[CostedRule]:
    """The rule that finds a cell of the record's row by its column's header."""
    if element.tag == "td" and element.parent == case.item and (header := case.runner.headers.of(element)):
        yield HEADER_COST, RuleBody(call("column", header))


def by_label(occurrence: Occurrence, value: ExampleValue, scope: Scope) -> Iterator[CostedRule]:
    label = None if occurrence.attribute else label_before(occurrence.leaf, value.text)
    if label and fold_value(label.text) != value.folded:
        cost = LABEL_COST if label.is_marked else BARE_LABEL_COST
        yield cost + (0.0 if isinstance(scope, Document) else LISTED_LABEL_COST), RuleBody(call("label", label.text))


def before_record(element: Element, document: Document, template: RuleBody) -> list[CostedRule]:
    """Rules for an element that stands before its record, such as a heading."""
    found = by_selector(element, document, template)
    return [(cost + NEAREST_COST, rule._replace(path=nearest(rule.path))) for cost, rule in found if rule.path]


def holders(occurrence: Occurrence, scope: Scope) -> list[Element]:
    """The value's element, and those around it that add no text."""
    found = [occurrence.element]
    if not occurrence.attribute:
        text = text_of(occurrence.element)
        for outer in lineage(occurrence.element)[1 : REACH + 1]:
            if not is_inside(outer, scope) or text_of(outer) != text:
                break
            found.append(outer)
    return found


def without_children(element: Element, value: ExampleValue, paths: list[CostedRule]) -> Iterator[CostedRule]:
    """Rules for an element's text without the children that are no part of the value."""
    children = [child for child in element if isinstance(child, Element) and child.text.strip()]
    extras = [child for child in children if fold_value(text_of(child)) not in value.folded]
    if not extras or fold_value(text_of_all([element], set(extras))) != value.folded:
        return
    cheapest = {text: cost for cost, text in (selectors_for(extra, element)[0] for extra in extras[:3])}
    removals = [(min(1.0, max(cheapest.values())), ", ".join(cheapest))]
    removals += [(0.9, ", ".join(dict.fromkeys(map(tag_selector, extras))))]
    for removal_cost, removal in removals:
        for cost, rule in paths:
            if rule.selector:
                yield cost + removal_cost / 2 + WITHOUT_COST, RuleBody(without(rule.path, css(removal)))


def own_text(occurrence: Occurrence, value: ExampleValue, scope: Scope) -> Iterator[CostedRule]:
    """The rule for a text that stands directly in the record, between its elements."""
    leaf = occurrence.leaf
    if isinstance(leaf, Text) and leaf.parent == scope and fold_value(text_of(leaf)) == value.folded:
        place = 1 + sum(isinstance(node, Text) and bool(node.data.strip()) for node in leaf.previous_siblings)
        yield OWN_TEXT_COST + WITHOUT_COST * (place > 1), RuleBody(call("xpath", f"text()[normalize-space()][{place}]"))
