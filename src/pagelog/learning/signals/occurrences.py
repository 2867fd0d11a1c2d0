"""Find where a page shows a value: as an element's text, an attribute, or a part of either."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from pagelog.learning.signals.marks import ExampleValue, Mark
from pagelog.learning.signals.sampling import QUICK_SAMPLE, SCAN_LIMIT, WIDE_SAMPLE
from pagelog.page import Element, Node, Page, text_of
from pagelog.page.folding import fold_text, fold_value
from pagelog.page.index import TextStream
from pagelog.page.tree import Scope

# How unlikely it is that a person who gave the value meant this place.
PART_COST = 1.2
HIDDEN_COST = 0.8
SCRIPT_COST = 3.0
PART_SLACK = 1.3  # over the best occurrence: a value that is cut from a text may be meant as much as a whole one
_VALUE_ATTRIBUTES = ("href", "src", "data-src")  # a person sees these, in a link or a picture


@dataclass(frozen=True, slots=True)
class Occurrence:
    cost: float
    number: int  # the leaf's place in document order
    leaf: Node  # the text in which the value starts, or the element with the attribute
    element: Element  # the smallest element that holds all of it
    attribute: str | None
    whole: bool  # the value is all of the element's text, or of the attribute

    def text(self) -> str:
        return Mark(self.element, self.attribute).whole_text()


def likeliest(occurrences: list[Occurrence], slack: float) -> list[Occurrence]:
    """Those that cost at most `slack` more than the first."""
    return [found for found in occurrences if found.cost <= occurrences[0].cost + slack]


class ValueSearch:
    """Searches one page's index, and remembers the results. A marked value needs no search."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._found: dict[tuple[ExampleValue, range], list[Occurrence]] = {}

    def extent(self, scope: Scope) -> range:
        """The numbers of the nodes in a scope."""
        return (
            self.page.order.extent(scope[0], scope[-1]) if isinstance(scope, tuple) else self.page.order.extent(scope)
        )

    def occurrences(self, value: ExampleValue, scope: Scope | None = None) -> list[Occurrence]:
        """The likeliest come first."""
        within = self.extent(scope or self.page.document)
        if (value, within) not in self._found:
            found = self._marked(value, value.mark) if value.mark else self._search(value, within)
            inside = [occurrence for occurrence in found if occurrence.number in within]
            self._found[value, within] = sorted(inside, key=lambda occurrence: (occurrence.cost, occurrence.number))
        return self._found[value, within]

    def _marked(self, value: ExampleValue, mark: Mark) -> list[Occurrence]:
        element = mark.node if isinstance(mark.node, Element) else mark.node.parent
        if not isinstance(element, Element):
            return []
        whole = fold_value(Mark(element, mark.attribute).whole_text()) == value.folded
        return [Occurrence(0.0, self.page.order.start[mark.node], mark.node, element, mark.attribute, whole)]

    def _search(self, value: ExampleValue, within: range) -> list[Occurrence]:
        index = self.page.index
        found = self._in_texts(index.shown_text, value, within, 0.0)
        found += self._in_texts(index.hidden_text, value, within, HIDDEN_COST)
        found += self._in_attributes(value, within)
        return found or self._in_texts(index.script_text, value, within, SCRIPT_COST)

    def _in_texts(self, stream: TextStream, value: ExampleValue, within: range, cost: float) -> list[Occurrence]:
        matches, nodes = _matches(stream, fold_text(value.text), within), self.page.order.nodes
        found: list[Occurrence] = []
        wholes = islice((match for match in matches if match[2]), WIDE_SAMPLE)
        parts = islice((match for match in matches if not match[2]), 4 * QUICK_SAMPLE)
        for first, last, fills in [*wholes, *parts]:
            number = stream.numbers[first]
            element = self._holder(nodes[number], stream.numbers[last])
            whole = fills and stream.within(self.extent(element)) == range(first, last + 1)
            if fills or (
                len(found) < QUICK_SAMPLE and value.spans_in(text_of(nodes[number] if first == last else element))
            ):
                extra = 0.0 if whole else PART_COST / 2 if fills else PART_COST
                found.append(Occurrence(cost + extra, number, nodes[number], element, None, whole))
        return found

    def _in_attributes(self, value: ExampleValue, within: range) -> list[Occurrence]:
        stream, names = self.page.index.attributes
        # However a link is written, it ends in the same way.
        needle = re.sub(r"^[^?#]*/(?=[^/?#])|^[^#]*(?=#)", "", value.folded.rstrip("/")) if value.link else value.folded
        found, parts = [], 0
        for piece, _, fills in _matches(stream, needle.partition("?")[2] or needle, within):
            element, name = self.page.order.nodes[stream.numbers[piece]], names[piece]
            if not isinstance(element, Element) or (not fills and not value.link and parts > 4 * QUICK_SAMPLE):
                continue
            text = element.attr(name) or ""
            whole = value.is_read_as(text, self.page)
            parts += not whole
            if whole or (value.folded in fold_value(text) and value.spans_in(text)):
                cost = HIDDEN_COST * (name not in _VALUE_ATTRIBUTES) + (0.0 if whole else PART_COST + HIDDEN_COST)
                found.append(Occurrence(cost, stream.numbers[piece], element, element, name, whole))
        return found

    def _holder(self, leaf: Node, last: int) -> Element:
        end = self.page.order.end
        return next(node for node in leaf.ancestors if isinstance(node, Element) and end[node] > last)


def _matches(stream: TextStream, needle: str, within: range) -> list[tuple[int, int, bool]]:
    return list(dict.fromkeys(islice(stream.find(needle, within), SCAN_LIMIT)))
