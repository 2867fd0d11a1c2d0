"""Between the three ways to say where: a stored place, the learner's mark, and the engine's item."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from pagelog.elog import Item, Region, Span
from pagelog.elog.items import LINES, SOURCE
from pagelog.errors import UsageError
from pagelog.learning.examples import Mark
from pagelog.learning.signals.formats import LAZY_SOURCES
from pagelog.page import Element, Node, Page, Text, text_of
from pagelog.page.folding import fold_text
from pagelog.page.order import is_text_run
from pagelog.page.text import BLOCKS, is_hidden, text_of_all
from pagelog.service.builder.bench.reading import Match, Reading
from pagelog.service.builder.state import Place


def node_at(page: Page, number: int) -> Node:
    nodes = page.order.nodes
    if not 0 < number < len(nodes) or not isinstance(nodes[number], Element | Text):
        raise UsageError("The page has no such part. Reload the builder.")
    return nodes[number]


def nodes_of(page: Page, place: Place) -> tuple[Node, ...]:
    first, last = node_at(page, place.node), place.last or place.node
    return (first, *takewhile(lambda node: page.order.start[node] <= last, first.next_siblings))


def text_at(page: Page, place: Place) -> str:
    mark = mark_of(page, place)
    return mark.text or mark.whole_text()


def mark_of(page: Page, place: Place) -> Mark:
    nodes = nodes_of(page, place)
    if len(nodes) > 1 and (parent := nodes[0].parent):
        return Mark(parent, text=text_of_all(nodes))
    return Mark(nodes[0], place.attribute, place.text)


def members_of(item: Item) -> tuple[Node, ...]:
    """The nodes that an item is, or is read from."""
    while isinstance(item, Span) and item.owner is not None and item.part != SOURCE:
        item = item.owner
    if isinstance(item, Region):
        return (item.element,) if item.element else item.nodes
    return (item,) if isinstance(item, Element | Text) else ()


def attribute_of(item: Item) -> str | None:
    part = item.part if isinstance(item, Span) else None
    return part if isinstance(part, str) and part not in ("", "=", "elementtext", LINES, SOURCE) else None


def place_of(key: str, reading: Reading, match: Match) -> Place | None:
    """None for what is not in the page's tree, such as a JSON value."""
    if not (members := members_of(match.item)):
        return None
    start, text = reading.page.order.start, reading.text(match)
    shown = [node for node in members if is_member(node)] or members
    place = Place(key, start[shown[0]], start[shown[-1]] if len(shown) > 1 else None, attribute_of(match.item))
    if isinstance(match.item, Node) or fold_text(text) == fold_text(text_at(reading.page, place)):
        return place
    holders = (node for node in shown if len(shown) == 1 or fold_text(text) in fold_text(text_of(node)))
    holder = next(holders, shown[0].parent)
    return Place(key, start[holder or shown[0]], None, place.attribute, text)


def is_member(node: Node) -> bool:
    return not is_hidden(node) if isinstance(node, Element) else is_text_run(node)


def enclosing(reading: Reading, node: Node, patterns: list[str]) -> Iterator[Match]:
    """These patterns' matches that are or hold a node, innermost first."""
    depths = {outer: depth for depth, outer in enumerate((node, *node.ancestors))}
    found: list[tuple[int, bool, int, Match]] = []
    for match in (match for pattern in patterns for match in reading.matches[pattern] if match.parent):
        if held := [depths[member] for member in members_of(match.item) if member in depths]:
            found.append((held[0], isinstance(match.item, Region), len(found), match))
    return (entry[-1] for entry in sorted(found))


def clicked_place(page: Page, key: str, node: Node) -> Place:
    return with_usual_attribute(page, Place(key, page.order.start[meant_by(node)]))


def meant_by(node: Node) -> Node:
    """A text stands for its element, unless it is one line of several there."""
    if isinstance(node, Text) and isinstance(parent := node.parent, Element):
        has_lines = any(isinstance(other, Element) and other.tag in BLOCKS for other in parent)
        return node if has_lines and text_of(node) != text_of(parent) else parent
    return node


def with_usual_attribute(page: Page, place: Place) -> Place:
    """An image stands for its address."""
    node = node_at(page, place.node)
    if not isinstance(node, Element) or text_of(node):
        return place
    names = (*LAZY_SOURCES, "src", "href", "title", "aria-label", "value")
    return replace(place, attribute=next((name for name in names if (node.attr(name) or "").strip()), None))


def link_at(page: Page, place: Place) -> Element | None:
    """The link around a place, or the only one in it."""
    node = node_at(page, place.node)
    element = node if isinstance(node, Element) else node.parent
    around = element.closest("a[href]") if isinstance(element, Element) else None
    inside = node.select("a[href]")
    return around or (inside[0] if len({link.attr("href") for link in inside}) == 1 else None)


def wider(page: Page, place: Place) -> Place | None:
    """The next place around this one that shows more."""
    if place.text:
        return replace(place, text=None)
    nodes = nodes_of(page, place)
    shown = _content(nodes)
    for outer in takewhile(lambda node: isinstance(node, Element) and node.tag != "body", nodes[0].ancestors):
        if _content((outer,)) != shown:
            return Place(place.page, page.order.start[outer])
    return None


def narrower(page: Page, place: Place, origin: int) -> Place | None:
    """The next place on the way back to the click that shows less."""
    if place.text:
        return None
    nodes, leaf = nodes_of(page, place), node_at(page, origin)
    inner = [node for node in (leaf, *leaf.ancestors) if page.order.start[node] >= place.node][::-1]
    shown = _content(nodes)
    found = next((node for node in inner if _content((node,)) != shown), None) if inner and inner[0] in nodes else None
    return with_usual_attribute(page, Place(place.page, page.order.start[found])) if found else None


def longer(page: Page, place: Place, forward: bool) -> Place | None:
    """The place with one more sibling. A node that has none gives way to the element around it."""
    nodes = nodes_of(page, place)
    while not (other := next(filter(is_member, _siblings(nodes, forward)), None)):
        parent = nodes[0].parent
        if not isinstance(parent, Element) or parent.tag == "body" or _content((parent,)) != _content(nodes):
            return None
        nodes = (parent,)
    numbers = [page.order.start[node] for node in (*nodes, other)]
    return Place(place.page, min(numbers), max(numbers))


def spanning(page: Page, place: Place, node: Node) -> Place:
    """The siblings from a place to another node."""
    ends = [[end, *end.ancestors][::-1] for end in (node_at(page, place.node), node)]
    forks = ((a, b) for a, b in zip(*ends, strict=False) if a != b)
    numbers = sorted(page.order.start[end] for end in next(forks, ()))
    return Place(place.page, numbers[0], numbers[1]) if numbers else place


def _siblings(nodes: tuple[Node, ...], forward: bool) -> Iterator[Node]:
    return nodes[-1].next_siblings if forward else nodes[0].previous_siblings


def _content(nodes: tuple[Node, ...]) -> tuple[str, int]:
    images = sum(1 for node in nodes for _ in node.iter_elements("img", include_self=True))
    return text_of_all(nodes), images
