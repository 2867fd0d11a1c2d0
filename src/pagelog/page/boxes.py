"""The index's tree of boxes. Each knows which texts and images it holds, so sizes and shapes are cheap to compare."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import accumulate

from turbohtml import Element, Node, Text

from pagelog.page.tables import ROW_GROUPS
from pagelog.page.text import HEADINGS

TEXT = "#text"  # the tag of a text's box
# Search pages mark the query's words with these, wherever they fall.
EMPHASIS = frozenset({"b", "em", "i", "mark", "strong", "u", "wbr"})

_IMAGE_SIZE = 12  # an image counts as this many characters
_NO_CONTENT = frozenset({"datalist", "map", "noscript", "object", "select", "svg", "textarea"})
_DIGITS = re.compile(r"\d+")
_PRICE = re.compile(r"[$€£¥₹₩₽]\s?\d|\d\s?(?:[$€£₽円元원]|zł|kr\b)|\b(?:USD|EUR|GBP|CHF)\b")


class Box:
    """An element or a run of text. It covers the page's leaves from `start` up to, but not including, `end`."""

    __slots__ = ("children", "classes", "end", "href", "in_heading", "node", "parent", "path", "place", "start", "tag")

    def __init__(self, node: Node, tag: str, parent: Box | None, start: int) -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.start = self.end = start
        self.children: list[Box] = []
        self.classes: list[str] = []
        self.path = 0  # equal for boxes with the same tags from the root
        self.place: int = len(parent.children) if parent else 0  # among its siblings
        self.href: str | None = parent.href if parent else None  # of the link that it is, or is in
        self.in_heading: bool = tag in HEADINGS or bool(parent and parent.in_heading)
        if parent:
            parent.children.append(self)

    @property
    def element(self) -> Element:
        assert isinstance(self.node, Element)
        return self.node

    def ancestors(self) -> Iterator[Box]:
        box = self.parent
        while box:
            yield box
            box = box.parent


class BoxTree:
    """The boxes of the body's elements in document order, and the text, size and kind of each leaf.

    A leaf is a run of text or an image.
    """

    def __init__(self, body: Node, visible: Iterable[tuple[int, Element | Text]]) -> None:
        self.root = Box(body, "body", None, 0)
        self.elements: list[Box] = []
        self.leaves: list[Box] = []
        self.texts: list[str] = []
        self.kinds: list[int] = []  # equal for leaves that are marked up alike
        self._numbers: dict[Hashable, int] = {}
        self._shapes: dict[tuple[int, int], frozenset[int]] = {}
        self._build(visible)
        self.sizes = [
            len(text) if text.isascii() else len(text.encode(errors="replace")) * 2 // 3 for text in self.texts
        ]
        self.sizes = [size or _IMAGE_SIZE for size in self.sizes]
        self._before = list(accumulate(self.sizes, initial=0))

    def size(self, start: int, end: int) -> int:
        """About how many Latin characters these leaves are worth."""
        return self._before[end] - self._before[start]

    def shape(self, start: int, end: int) -> frozenset[int]:
        """The kinds of these leaves."""
        if (start, end) not in self._shapes:
            self._shapes[start, end] = frozenset(self.kinds[start:end])
        return self._shapes[start, end]

    def text(self, box: Box) -> str:
        return " ".join(self.texts[box.start : box.end])

    def _build(self, visible: Iterable[tuple[int, Element | Text]]) -> None:
        top = len(list(self.root.node.ancestors))
        stack = [self.root]
        for depth, node in visible:
            if not top < depth <= top + len(stack):  # it is outside the body, or inside what has no content
                continue
            while top + len(stack) > depth:
                stack.pop().end = len(self.leaves)
            if isinstance(node, Text):
                self._add_leaf(Box(node, TEXT, stack[-1], len(self.leaves)), " ".join(node.data.split()), stack[-1])
            elif node.tag not in _NO_CONTENT:
                stack.append(self._add_element(node, stack[-1]))
        for box in stack:
            box.end = len(self.leaves)

    def _add_element(self, element: Element, parent: Box) -> Box:
        box = Box(element, element.tag, parent, len(self.leaves))
        box.classes = (element.attr("class") or "").split()
        box.path = self._number((parent.path, "tbody" if box.tag in ROW_GROUPS else box.tag))
        self.elements.append(box)
        if box.tag == "a":
            box.href = element.attr("href")
        elif box.tag == "img":
            self._add_leaf(box, "", box)
        return box

    def _add_leaf(self, leaf: Box, text: str, holder: Box) -> None:
        while holder.tag in EMPHASIS and holder.parent:
            holder = holder.parent
        outer = holder.parent or holder
        cell = holder if holder.tag == "td" else outer
        name = _DIGITS.sub("", holder.classes[0]) if holder.classes else ""
        column = cell.place if cell.tag == "td" else -1
        is_price = not name and len(text) < 16 and bool(_PRICE.search(text))
        self.kinds.append(self._number((holder.tag, name, outer.tag, column, is_price)))
        self.leaves.append(leaf)
        self.texts.append(text)
        leaf.end = len(self.leaves)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)
