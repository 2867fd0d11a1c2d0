"""The tree that pointers run on: a page's or XML document's elements, text runs and comments, numbered in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

from pagelog.errors import PageError, WrapperError
from pagelog.page import Comment, Element, Page, Text
from pagelog.page.text import BLOCKS, CELLS, UNSEEN, is_hidden
from pagelog.page.urls import URL_ATTRIBUTES, resolve
from pagelog.wondel.items import COMMENT, ROOT, GeneratedItem, item_of
from pagelog.wondel.xmlfiles import parse_xml
from pagelog.wondel.xpointer.syntax import ANY_NODE, ELEMENT, ELEMENT_OR_RUN, RUN

_SEPARATE_WORDS = BLOCKS | CELLS
_DECLARATION = re.compile(r"\s*<\?xml\s")
_FIRST_TAG = re.compile(r"<([^\W\d][\w:.-]*)")
_HTML_START = re.compile(r"<html[\s>]|<!DOCTYPE\s+html", re.IGNORECASE)
_INLINE = "a abbr b button cite code em font i img label meta link q s select small span strong svg time u"
_HTML_OPENERS = _SEPARATE_WORDS | UNSEEN | set(_INLINE.split())  # what a fragment of HTML starts with
_SNIFFED = 1024


class TextFlow:
    """Joined text, with each text run's offsets in it. Hidden content, such as a script, has a flow of its own."""

    def __init__(self) -> None:
        self.runs: list[Node] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.gap = False  # whether a space comes before the next run
        self._parts: list[str] = []

    def add(self, run: Node, data: str) -> None:
        words = " ".join(data.split())
        space = " " if self.runs and (self.gap or data[0].isspace()) else ""
        start = (self.ends[-1] if self.runs else 0) + len(space)
        self.runs.append(run)
        self.starts.append(start)
        self.ends.append(start + len(words))
        self._parts.append(space + words)
        self.gap = data[-1].isspace()

    @cached_property
    def text(self) -> str:
        return "".join(self._parts)


@dataclass(slots=True, eq=False, repr=False)
class Node:
    name: str
    origin: Element | GeneratedItem | None
    tree: Tree
    parent: Node | None
    flow: TextFlow
    first_run: int  # its runs are flow.runs[first_run:last_run]
    opens: int  # start tags and end tags are counted together
    depth: int
    last_run: int = 0
    closes: int = 0
    children: list[Node] = field(default_factory=list)

    def is_a(self, kind: str) -> bool:
        if kind == ELEMENT_OR_RUN:
            return self.name != COMMENT
        return kind in (self.name, ANY_NODE) or (kind == ELEMENT and self.name[0] != "#")

    def attribute(self, name: str) -> str | None:
        """The value as written."""
        if isinstance(self.origin, Element):
            value = self.origin.attr(name)
            return self.origin.attr(name.lower()) if value is None else value
        return dict(self.origin.attributes).get(name) if self.origin else None

    def value(self, name: str) -> str | None:
        """The value trimmed, and absolute if it is a link."""
        value = (self.attribute(name) or "").strip()
        return resolve(self.tree.base, value) if value and name.lower() in URL_ATTRIBUTES else value or None

    @property
    def attribute_names(self) -> list[str]:
        if isinstance(self.origin, Element):
            return list(self.origin.attrs)
        return [name for name, _ in self.origin.attributes] if self.origin else []


class Tree:
    def __init__(self, top: Element | GeneratedItem, base: str | None = None) -> None:
        self.base = base
        self.is_html = isinstance(top, Element)
        self.nodes: list[Node] = []
        self._tag_count = 0
        self.latest: dict[object, tuple[Node, Any]] = {}  # each term's last source, and what it gave
        self._lists: dict[object, list[Node]] = {}
        self._build(top)
        self.root = self.nodes[0]

    def spelling(self, kind: str) -> str:
        """Normalize a tag's name: HTML ignores case, and XML does not."""
        return kind.lower() if self.is_html else kind

    def listed(self, kind: str, *order: str) -> list[Node]:
        """Return every node of a type, sorted by the attributes named in `order`."""
        nodes = (node for node in self.nodes if node.is_a(kind))
        return self.cached((kind, *order), lambda: sorted(nodes, key=attrgetter(*order)))

    def cached(self, key: object, make: Callable[[], list[Node]]) -> list[Node]:
        """Return the cached list for a key, calling `make` the first time."""
        if key not in self._lists:
            self._lists[key] = make()
        return self._lists[key]

    def _build(self, top: Element | GeneratedItem) -> None:
        # A stack, since pages may nest deeper than Python can recurse.
        stack = [self._enter(top, None)]
        while stack:
            node, parts = stack[-1]
            for part in parts:
                if isinstance(part, Element | GeneratedItem):
                    stack.append(self._enter(part, node))
                    break
                self._add_text(part.data if isinstance(part, Text) else part, node)
            else:
                self._close(stack.pop()[0])

    def _enter(
        self, origin: Element | GeneratedItem, parent: Node | None
    ) -> tuple[Node, Iterator[Element | GeneratedItem | Text | str]]:
        if isinstance(origin, GeneratedItem):
            name, hidden, parts = origin.name, origin.name == COMMENT, iter(origin.content)
        else:
            name, hidden, parts = origin.tag.lower(), is_hidden(origin), _parts_of(origin)  # type: ignore[assignment]
        node = self._open(name, origin, parent, TextFlow() if hidden or not parent else parent.flow)
        node.flow.gap |= node.name in _SEPARATE_WORDS
        return node, parts

    def _add_text(self, data: str, parent: Node) -> None:
        flow = parent.flow
        if not data or data.isspace():
            flow.gap |= bool(data)
        elif parent.name == COMMENT:
            flow.add(parent, data)
        else:
            flow.gap |= not self.is_html
            run = self._open(RUN, None, parent, flow)
            flow.add(run, data)
            self._close(run)

    def _open(self, name: str, origin: Element | GeneratedItem | None, parent: Node | None, flow: TextFlow) -> Node:
        self._tag_count += 1
        node = Node(
            name, origin, self, parent, flow, len(flow.runs), self._tag_count, parent.depth + 1 if parent else 0
        )
        self.nodes.append(node)
        if parent:
            parent.children.append(node)
        return node

    def _close(self, node: Node) -> None:
        self._tag_count += 1
        node.closes, node.last_run = self._tag_count, len(node.flow.runs)
        node.flow.gap |= node.name in _SEPARATE_WORDS


def _parts_of(element: Element) -> Iterator[Element | GeneratedItem | Text]:
    for child in element:
        if isinstance(child, Element | Text):
            yield child
        elif isinstance(child, Comment):
            yield GeneratedItem(COMMENT, (child.data,))


def tree_of(page: Page) -> Tree:
    """Build a page's tree. An XML document is parsed as XML, since HTML's rules would restructure it."""
    page.refuse_pdf()
    start = page.source[:_SNIFFED]
    declared = (page.url or "").lower().endswith(".xml") or _DECLARATION.match(start)
    first = _FIRST_TAG.search(start)
    if not _HTML_START.search(start) and (
        declared or (first and first[1].lower() not in _HTML_OPENERS and "-" not in first[1])
    ):
        try:
            return Tree(item_of(parse_xml(page.source)), page.url)
        except WrapperError as error:
            if declared:
                raise PageError(f"It is not well-formed XML: line {error.line}: {error.reason}") from None
    return Tree(page.document.root or GeneratedItem(ROOT), page.base)
