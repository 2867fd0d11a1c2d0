"""Find where a page shows a value: as an element's text, an attribute, or a part of either."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from pagelog.learning.signals.values import Mark, Value, spans_of
from pagelog.learning.synthesis.selector_candidates import Scope
from pagelog.page import Element, Node, Page, text_of
from pagelog.page.folding import fold_text, fold_value
from pagelog.page.index import TextStream

# How unlikely it is that a person who gave the value meant this place.
PART_COST = 1.2
HIDDEN_COST = 0.8
SCRIPT_COST = 3.0
ATTRIBUTE_COSTS = {"href": 0.0, "src": 0.0, "data-src": 0.1, "content": 0.3, "datetime": 0.3, "title": 0.5}
OTHER_ATTRIBUTE_COST = 0.8

MATCHES_SCANNED = 3000
PARTS_KEPT = 12
WHOLES_KEPT = 60


@dataclass(frozen=True, slots=True)
class Sighting:
    cost: float
    number: int  # the leaf's place in the document
    leaf: Node  # the text in which the value starts, or the element with the attribute
    element: Element  # the smallest element that holds all of it
    attribute: str | None
    whole: bool  # the value is all of the element's text, or of the attribute

    def text(self) -> str:
        return Mark(self.element, self.attribute).whole_text()


class Finder:
    """Searches one page. It indexes the page only when it meets a value that is not marked."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._found: dict[tuple[Value, range], list[Sighting]] = {}

    def extent(self, scope: Scope) -> range:
        """The numbers of the nodes in a scope."""
        first, last = (scope[0], scope[-1]) if isinstance(scope, tuple) else (scope, scope)
        return range(self.page.order.start[first], self.page.order.end[last])

    def sightings(self, value: Value, scope: Scope | None = None) -> list[Sighting]:
        """The likeliest come first."""
        within = self.extent(scope or self.page.document)
        if (value, within) not in self._found:
            found = self._marked(value, value.mark) if value.mark else self._search(value, within)
            inside = [sighting for sighting in found if sighting.number in within]
            self._found[value, within] = sorted(inside, key=lambda sighting: (sighting.cost, sighting.number))
        return self._found[value, within]

    def _marked(self, value: Value, mark: Mark) -> list[Sighting]:
        element = mark.node if isinstance(mark.node, Element) else mark.node.parent
        if not isinstance(element, Element):
            return []
        whole = fold_value(Mark(element, mark.attribute).whole_text()) == value.folded
        return [Sighting(0.0, self.page.order.start[mark.node], mark.node, element, mark.attribute, whole)]

    def _search(self, value: Value, within: range) -> list[Sighting]:
        shown, hidden = self.page.index.shown_text, self.page.index.hidden_text
        found = [*self._in_texts(shown, value, within, 0.0), *self._in_texts(hidden, value, within, HIDDEN_COST)]
        found += self._in_attributes(value, within)
        return found or self._in_texts(self.page.index.script_text, value, within, SCRIPT_COST)

    def _in_texts(self, stream: TextStream, value: Value, within: range, cost: float) -> list[Sighting]:
        matches = dict.fromkeys(islice(stream.find(fold_text(value.text), within), MATCHES_SCANNED))
        nodes = self.page.order.nodes
        found: list[Sighting] = []
        wholes = islice((match for match in matches if match[2]), WHOLES_KEPT)
        parts = islice((match for match in matches if not match[2]), 4 * PARTS_KEPT)
        for first, last, fills in [*wholes, *parts]:
            number = stream.numbers[first]
            element = self._holder(nodes[number], stream.numbers[last])
            extent = self.extent(element)
            neighbours = stream.numbers[max(0, first - 1) : first] + stream.numbers[last + 1 : last + 2]
            whole = fills and not any(other in extent for other in neighbours)
            if fills or (
                len(found) < PARTS_KEPT and spans_of(value, text_of(nodes[number] if first == last else element))
            ):
                extra = 0.0 if whole else PART_COST / 2 if fills else PART_COST
                found.append(Sighting(cost + extra, number, nodes[number], element, None, whole))
        return found

    def _in_attributes(self, value: Value, within: range) -> list[Sighting]:
        stream, names = self.page.index.attributes
        # However a link is written, it ends in the same way.
        needle = re.sub(r"^[^?#]*/(?=[^/?#])|^[^#]*(?=#)", "", value.folded.rstrip("/")) if value.link else value.folded
        found, parts = [], 0
        for piece, _, fills in dict.fromkeys(
            islice(stream.find(needle.partition("?")[2] or needle, within), MATCHES_SCANNED)
        ):
            element, name = self.page.order.nodes[stream.numbers[piece]], names[piece]
            if not isinstance(element, Element) or (not fills and not value.link and parts > 4 * PARTS_KEPT):
                continue
            text = element.attr(name) or ""
            whole = value.is_read_as(text, self.page)
            parts += not whole
            if whole or (value.folded in fold_value(text) and spans_of(value, text)):
                cost = ATTRIBUTE_COSTS.get(name, OTHER_ATTRIBUTE_COST) + (0.0 if whole else PART_COST + HIDDEN_COST)
                found.append(Sighting(cost, stream.numbers[piece], element, element, name, whole))
        return found

    def _holder(self, leaf: Node, last: int) -> Element:
        end = self.page.order.end
        return next(node for node in leaf.ancestors if isinstance(node, Element) and end[node] > last)
