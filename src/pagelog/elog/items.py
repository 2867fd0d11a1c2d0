"""What a variable can stand for: a node, a run of siblings, a piece of text, a JSON value, or a page to fetch."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from pagelog.page import Element, Node
from pagelog.records.wrapper import Request

if TYPE_CHECKING:
    from lxml.etree import _Element

    from pagelog.elog.links import CounterPages


class Region(NamedTuple):
    """Adjacent siblings, which count as the region's children."""

    nodes: tuple[Node, ...]
    skip: frozenset[Node] = frozenset()  # left out, with all that they hold
    lead: int = 0  # characters of a label that its text starts with, and that are not part of it
    element: Element | None = None  # set if the region is an element with some descendants left out


class Span(NamedTuple):
    """A piece of a text. `owner` is the item that the text is from, and `part` says which of its texts it is."""

    base: str
    start: int
    end: int
    owner: Item | None = None
    part: str | int = ""  # an attribute's name, SOURCE, LINES, a ROLE, or its place among an XPath's strings
    value: object = None  # a concept's normal form, a number, or a role's value

    @property
    def text(self) -> str:
        return self.base[self.start : self.end]

    @classmethod
    def of_value(cls, value: object, owner: Item | None = None) -> Span:
        text = value.isoformat() if hasattr(value, "isoformat") else str(value)
        return cls(text, 0, len(text), owner, "=", value)


SOURCE = "<>"
LINES = "\n"
GUESS = "?"  # the number of a page that may not exist
ROLE = "role "  # followed by the role's name


@dataclass(frozen=True, slots=True)
class Json:
    """A JSON value. It is identified by `way`, the path from its root."""

    value: object = field(compare=False)
    way: tuple[object, ...]


@dataclass(frozen=True, slots=True)
class Xml(Json):
    """A match of `subxml`. Its value is its text, and like a JSON value it has no place in the HTML tree."""

    element: _Element | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Link:
    """A page that a document rule leads to."""

    pattern: str
    request: Request
    rules: tuple[int, ...] = field(default=(0,), compare=False)  # the places in the program of the rules that gave it
    series: CounterPages | None = field(default=None, compare=False)

    def __reduce__(self) -> tuple[type[Link], tuple[str, Request, tuple[int, ...]]]:
        # Only followed links are pickled, so `series` is not needed.
        return Link, (self.pattern, self.request, self.rules)


Item = Node | Region | Span | Json | Link


def merge_links(links: Iterable[Link]) -> list[Link]:
    """Merge equal links, keeping all the rules that gave each: its page may meet the conditions of any of them."""
    found: dict[Link, Link] = {}
    for link in links:
        if (first := found.setdefault(link, link)) is not link:
            found[link] = replace(first, rules=(*first.rules, *link.rules))
    return list(found.values())


def is_role(span: Span) -> bool:
    """Whether a span is a whole match of a `role` path."""
    return span.value is not None and isinstance(span.part, str) and span.part.startswith(ROLE)


def node_of(item: Item | None) -> Node | None:
    """The first node that an item is, or comes from."""
    while isinstance(item, Span):
        item = item.owner
    if isinstance(item, Region):
        return item.element or item.nodes[0]
    return item if isinstance(item, Node) else None


def element_of(item: Item | None) -> Element | None:
    """The element that an item is, or whose text or attribute it comes from."""
    node = node_of(item)
    holder = node if node is None or isinstance(node, Element) else node.parent
    return holder if isinstance(holder, Element) else None
