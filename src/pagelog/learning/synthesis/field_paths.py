"""The paths that could lead from a record to a sighted value, each with its cost."""

import re
from collections.abc import Iterator
from itertools import islice

from pagelog.learning.model import RuleBody, call, css
from pagelog.learning.signals.occurrences import Sighting
from pagelog.learning.signals.similarity import lineage
from pagelog.learning.signals.values import Value
from pagelog.learning.synthesis.selector_candidates import Scope, candidates, tag_step
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Document, Element, Node, Text, text_of
from pagelog.page.folding import fold_value
from pagelog.page.tables import cells_of, rows_of
from pagelog.page.text import is_hidden, text_of_all

Option = tuple[float, RuleBody]

OWN_COST = 0.9  # the record's own text or attribute
LABEL_COST = 0.65
BARE_LABEL_COST = 1.5  # the text before the value, where no colon, th or dt says that it is a label
LISTED_LABEL_COST = 0.25  # in a list, a telling class is as stable as a label, and much faster to find
COLUMN_COST = 0.95
WITHOUT_COST = 0.5
NEAREST_COST = 2.0
OWN_TEXT_COST = 1.9
HEADING_BONUS = 0.75  # a record has one heading, whatever its classes
LONGEST_LABEL = 40
HEADER_ROWS = 3
WRAPPERS_TRIED = 4
PATHS_KEPT = 5
SELECTORS_KEPT = 75

_HEADING = re.compile(r"h[1-6]( a)?")
_TITLE = re.compile("h1")


def is_inside(node: Node, scope: Scope) -> bool:
    """Whether a path from the scope can reach the node."""
    if isinstance(scope, tuple):
        return any(outer in scope for outer in (node, *node.ancestors))
    return any(outer == scope for outer in node.ancestors)


def routes(element: Element, attribute: str | None, scope: Scope) -> list[Option]:
    """The ways to an element's text, or to its attribute."""
    if not is_inside(element, scope):
        return [] if attribute and element != scope else [(OWN_COST, RuleBody(attribute=attribute))]
    heading = _TITLE if isinstance(scope, Document) else _HEADING
    selectors = candidates(element, scope)
    found = [
        (cost - HEADING_BONUS * bool(heading.fullmatch(selector)), RuleBody(css(selector), attribute))
        for cost, selector in selectors[:SELECTORS_KEPT] + spread(selectors[SELECTORS_KEPT:], SELECTORS_KEPT // 3)
    ]
    if not attribute and (header := _header_of(element, scope)):
        found.append((COLUMN_COST, RuleBody(call("column", header))))
    return sorted(found, key=lambda option: option[0])


def holders(sighting: Sighting, scope: Scope) -> list[Element]:
    """The sighted element, and those around it that add no text."""
    found = [sighting.element]
    if not sighting.attribute:
        text = text_of(sighting.element)
        for outer in lineage(sighting.element)[1 : WRAPPERS_TRIED + 1]:
            if not is_inside(outer, scope) or text_of(outer) != text:
                break
            found.append(outer)
    return found


def inherited(sighting: Sighting, root: Node) -> list[Option]:
    """The ways to a value that stands before its record, such as a heading's."""
    return [
        (cost + NEAREST_COST, RuleBody(f"nearest({way.path})", way.attribute))
        for element in holders(sighting, root)
        for cost, way in routes(element, sighting.attribute, root)
        if way.path.startswith("css")
    ]


def labelled(sighting: Sighting, value: Value, scope: Scope) -> Iterator[Option]:
    """The ways by the label that stands before a value."""
    if sighting.attribute:
        return
    before = text_of(sighting.leaf).partition(value.text[:20])[0].strip() if isinstance(sighting.leaf, Text) else ""
    label, is_marked = before, False
    if not label or not re.search(r"[\w:]", label) or label == text_of(sighting.leaf):
        label, is_marked = _text_before(sighting.leaf)
    name = label.rstrip(":： ")
    if 1 < len(name) <= LONGEST_LABEL and re.search(r"[^\W\d]{2}", name) and fold_value(name) != value.folded:
        cost = LABEL_COST if is_marked or name != label else BARE_LABEL_COST
        yield cost + (0.0 if isinstance(scope, Document) else LISTED_LABEL_COST), RuleBody(call("label", name))


def trimmed(sighting: Sighting, value: Value, paths: list[Option]) -> Iterator[Option]:
    """The ways to an element's text without the children that are no part of the value."""
    element = sighting.element
    children = [child for child in element if isinstance(child, Element) and child.text.strip()]
    extras = [child for child in children if fold_value(text_of(child)) not in value.folded]
    if not extras or fold_value(text_of_all([element], set(extras))) != value.folded:
        return
    options = [candidates(extra, element)[0] for extra in extras[:3]]
    cheapest = {text: cost for cost, text in options}
    removals = [(min(1.0, max(cheapest.values())), ", ".join(cheapest))]
    removals += [(0.9, ", ".join(dict.fromkeys(map(tag_step, extras))))]
    for removal_cost, removal in removals:
        for cost, way in paths:
            if way.path.startswith("css"):
                yield cost + removal_cost / 2 + WITHOUT_COST, RuleBody(f"without({way.path}, {css(removal)})")


def own_text(sighting: Sighting, value: Value, scope: Scope) -> Iterator[Option]:
    """The way to a text that stands directly in the record, between its elements."""
    leaf = sighting.leaf
    if isinstance(leaf, Text) and leaf.parent == scope and fold_value(text_of(leaf)) == value.folded:
        place = 1 + sum(isinstance(node, Text) and bool(node.data.strip()) for node in leaf.previous_siblings)
        yield OWN_TEXT_COST + WITHOUT_COST * (place > 1), RuleBody(call("xpath", f"text()[normalize-space()][{place}]"))


def _text_before(node: Node) -> tuple[str, bool]:
    """The nearest text before a node, and whether its tag makes it a label."""
    for outer in islice((node, *node.ancestors), WRAPPERS_TRIED + 1):
        for sibling in islice(outer.previous_siblings, WRAPPERS_TRIED):
            if _is_shown(sibling) and (text := text_of(sibling)):
                return text, isinstance(sibling, Element) and sibling.tag in ("th", "dt", "label")
    return "", False


def _is_shown(node: Node) -> bool:
    return isinstance(node, Text) or (isinstance(node, Element) and not is_hidden(node))


def _header_of(cell: Element, scope: Scope) -> str | None:
    row = cell.parent
    if cell.tag != "td" or row is None or row != scope or not (table := row.closest("table")):
        return None
    cells = cells_of(row)
    heads = map(cells_of, rows_of(table)[:HEADER_ROWS])
    head = next((head for head in heads if [header.tag for header in head] == ["th"] * len(cells)), None)
    if head is None:
        return None
    text = text_of(head[cells.index(cell)])
    return text if 0 < len(text) <= LONGEST_LABEL else None
