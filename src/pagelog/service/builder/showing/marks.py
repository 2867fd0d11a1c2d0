"""What to highlight in the page: elements by their numbers, and pieces of text by their ends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pagelog.elog import Item, Region, Span
from pagelog.page import Element, Node, Page, Text
from pagelog.page.text import is_hidden
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Rules
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching.places import attribute_of, members_of, nodes_of

COLOURS = 8  # as in builder.css

Piece = tuple[int, int, int, int]  # a text node and an offset in it, for each end


@dataclass
class Marks:
    """`layer` is record, attribute, value, selected or offer. One element may be marked in several."""

    layer: str
    colour: int = 0
    nodes: list[int] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)

    def add_nodes(self, page: Page, nodes: Iterable[Node]) -> Marks:
        for node in nodes:
            number = page.order.start[node]
            if isinstance(node, Element):
                self.nodes.append(number)
            elif isinstance(node, Text) and node.data.strip():
                self.pieces.append((number, 0, number, _units(node.data)))
        return self

    def add_text(self, page: Page, nodes: tuple[Node, ...], text: str, after: str = "") -> Marks:
        if piece := _piece(page, nodes, text, after):
            self.pieces.append(piece)
            return self
        return self.add_nodes(page, nodes)


def colour_of(rules: Rules, pattern: str) -> int:
    return [name for name in rules.names if name not in rules.documents].index(pattern) % COLOURS


def marks_of(bench: Bench) -> dict[str, dict[str, Any]]:
    """By pattern. The selection is under a name that no pattern can have."""
    reading, page, found = bench.reading, bench.page, {}
    for pattern, matches in reading.matches.items():
        if matches and pattern not in bench.rules.documents:
            layer = (
                "record" if bench.takes_fields(pattern) else "attribute" if attribute_of(matches[0].item) else "value"
            )
            found[pattern] = marks = Marks(layer, colour_of(bench.rules, pattern))
            for match in matches:
                if _is_part(match.item):
                    after = match.item.base[: match.item.start] if isinstance(match.item, Span) else ""
                    marks.add_text(page, members_of(match.item), reading.text(match), after)
                else:
                    marks.add_nodes(page, members_of(match.item))
    if selection := bench.state.selection:
        found["(selection)"] = _selected(page, selection.place)
    return {name: vars(marks) for name, marks in found.items()}


def _is_part(item: Item) -> bool:
    return bool(item.lead) if isinstance(item, Region) else isinstance(item, Span) and not attribute_of(item)


def _selected(page: Page, place: Place) -> Marks:
    marks, nodes = Marks("selected"), nodes_of(page, place)
    return (
        marks.add_text(page, nodes, place.text) if place.text and not place.attribute else marks.add_nodes(page, nodes)
    )


@lru_cache(maxsize=50_000)
def _piece(page: Page, nodes: tuple[Node, ...], text: str, after: str) -> Piece | None:
    """White space is left aside, since the engine's text has it collapsed."""
    texts = list(_texts(nodes))
    whole, needle = "".join("".join(node.data.split()) for node in texts), "".join(text.split())
    if not needle or (at := whole.find(needle, len("".join(after.split())))) < 0:
        return None
    (first, start), (last, end) = _letter(texts, at), _letter(texts, at + len(needle) - 1)
    return page.order.start[first], _units(first.data[:start]), page.order.start[last], _units(last.data[: end + 1])


def _letter(texts: list[Text], number: int) -> tuple[Text, int]:
    for node in texts:
        if number < (length := len("".join(node.data.split()))):
            break
        number -= length
    return node, [at for at, letter in enumerate(node.data) if not letter.isspace()][number]


def _texts(nodes: tuple[Node, ...]) -> Iterator[Text]:
    waiting = list(reversed(nodes))
    while waiting:
        if isinstance(node := waiting.pop(), Text):
            yield node
        elif isinstance(node, Element) and not is_hidden(node):
            waiting += reversed(list(node))


def _units(text: str) -> int:
    """Browsers count a text in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
