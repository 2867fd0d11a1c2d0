"""What a reader sees of a page, as a light tree whose boxes know their size. One walk makes every measure cheap."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, islice

from pagelog.page import Element, Node, Page, Text
from pagelog.page.tables import ROW_GROUPS
from pagelog.page.text import is_hidden

TEXT = "#text"
IMAGE_SIZE = 12  # an image counts as so many characters
PAGE_IN_WAITING = 0.7  # of the page's elements
HIDDEN_TRIED = 50
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Search pages mark the query's words with these, wherever they fall.
EMPHASIS = frozenset({"b", "em", "i", "mark", "strong", "u", "wbr"})
NO_CONTENT = frozenset({"datalist", "map", "noscript", "object", "select", "svg", "textarea"})

PRICE = re.compile(r"[$€£¥₹₩₽]\s?\d|\d\s?(?:[$€£₽円元원]|zł|kr\b)|\b(?:USD|EUR|GBP|CHF)\b")
LONGEST_PRICE = 16

_DIGITS = re.compile(r"\d+")


class Box:
    """An element or a run of text. It covers the page's leaves from `start` up to, but not, `end`."""

    __slots__ = ("children", "classes", "end", "href", "in_heading", "node", "parent", "path", "place", "start", "tag")

    def __init__(self, node: Node, tag: str, parent: Box | None, start: int) -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.start = self.end = start
        self.children: list[Box] = []
        self.classes: list[str] = []
        self.path = 0  # equal for boxes with the same tags from the root
        self.place: int = len(parent.children) if parent else 0
        self.href: str | None = parent.href if parent else None  # of the link that it is, or is in
        self.in_heading: bool = tag in HEADINGS or bool(parent and parent.in_heading)
        if parent:
            parent.children.append(self)

    def ancestors(self) -> Iterator[Box]:
        box = self.parent
        while box:
            yield box
            box = box.parent


Span = tuple[Box, ...]  # a record: one box, or a run of siblings


def element_of(box: Box) -> Element:
    assert isinstance(box.node, Element)
    return box.node


def are_runs(spans: Iterable[Span]) -> bool:
    return any(len(span) > 1 or span[0].tag == TEXT for span in spans)


def surroundings(spans: Sequence[Span]) -> tuple[int, int]:
    """The leaves of the smallest box that holds all the records."""
    first = spans[0][0]
    holder = next((box for box in first.ancestors() if box.end >= spans[-1][-1].end), first)
    return holder.start, holder.end


def _page_in_waiting(body: Node) -> Element | None:
    """Some pages hide nearly all of themselves until a script has run."""
    least = PAGE_IN_WAITING * len(body.select("*"))
    hidden = filter(is_hidden, body.select("[hidden], [style*=none i]"))
    return next((element for element in islice(hidden, HIDDEN_TRIED) if len(element.select("*")) > least), None)


class Outline:
    """The boxes in document order, and for each leaf (a text or an image) its text, size and kind."""

    def __init__(self, page: Page) -> None:
        self.boxes: list[Box] = []
        self.leaves: list[Box] = []
        self.texts: list[str] = []
        self.kinds: list[int] = []  # equal for leaves that are marked up alike
        self._numbers: dict[Hashable, int] = {}
        self._shapes: dict[tuple[int, int], frozenset[int]] = {}
        body = page.document.select_one("body") or page.document
        self.root = Box(body, "body", None, 0)
        self._revealed = _page_in_waiting(body)
        self._walk()
        self.sizes = [
            len(text) if text.isascii() else len(text.encode(errors="replace")) * 2 // 3 for text in self.texts
        ]
        self.sizes = [size if text else IMAGE_SIZE for size, text in zip(self.sizes, self.texts, strict=True)]
        self._before = list(accumulate(self.sizes, initial=0))

    def size(self, start: int, end: int) -> int:
        """About how many Latin characters these leaves are worth."""
        return self._before[end] - self._before[start]

    def shape(self, start: int, end: int) -> frozenset[int]:
        """The kinds of these leaves."""
        if (start, end) not in self._shapes:
            self._shapes[start, end] = frozenset(self.kinds[start:end])
        return self._shapes[start, end]

    def _walk(self) -> None:
        stack = [(self.root, iter(self.root.node))]
        while stack:
            parent, nodes = stack[-1]
            for node in nodes:
                if isinstance(node, Text):
                    if text := " ".join(node.data.split()):
                        self._add_leaf(Box(node, TEXT, parent, len(self.leaves)), text, parent)
                elif isinstance(node, Element) and node.tag not in NO_CONTENT and self._is_shown(node):
                    stack.append((self._add_element(node, parent), iter(node)))
                    break
            else:
                stack.pop()[0].end = len(self.leaves)

    def _is_shown(self, element: Element) -> bool:
        return not is_hidden(element) or element == self._revealed

    def _add_element(self, element: Element, parent: Box) -> Box:
        box = Box(element, element.tag, parent, len(self.leaves))
        box.classes = (element.attr("class") or "").split()
        box.path = self._number((parent.path, "tbody" if box.tag in ROW_GROUPS else box.tag))
        self.boxes.append(box)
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
        is_price = not name and len(text) < LONGEST_PRICE and bool(PRICE.search(text))
        self.kinds.append(self._number((holder.tag, name, outer.tag, column, is_price)))
        self.leaves.append(leaf)
        self.texts.append(text)
        leaf.end = len(self.leaves)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)
