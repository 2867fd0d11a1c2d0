"""The relative terms: which nodes each one can reach from a source, and in what order it counts them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from heapq import merge
from operator import attrgetter

from pagelog.wondel.xpointer.syntax import RUN, AttributeTest, Step
from pagelog.wondel.xpointer.tree import Node

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TOKEN_LISTS = ("class", "rel")
OPENS, CLOSES, LEVEL = attrgetter("opens"), attrgetter("closes"), attrgetter("depth", "opens")


def take_step(step: Step, source: Node, breadth_first: bool) -> list[Node]:
    kind = source.tree.spelling(step.type)
    if step.axis in ("DESCENDANT", "FOLLOWING", "PRECEDING") and not breadth_first:
        if step.instance.from_end:
            return step.instance.mirrored().pick(passing(step, _from_far_end(step.axis, source, kind), source))
        return step.instance.pick(passing(step, _from_near_end(step.axis, source, kind), source))
    return step.instance.pick(passing(step, _candidates(step.axis, source, kind), source))


def passing(step: Step, candidates: Iterable[Node], source: Node) -> Iterator[Node]:
    """The candidates of the step's type and attributes. Hidden text counts only from inside what hides it."""
    kind = source.tree.spelling(step.type)
    flows = (source.flow, source.tree.root.flow)
    for node in candidates:
        visible = node.name != RUN or node.flow in flows
        if visible and node.is_a(kind) and all(_holds(test, node) for test in step.tests):
            yield node


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def between(nodes: list[Node], start: int, stop: int, backwards: bool = False) -> Iterator[Node]:
    """A slice that is not copied, since most terms want only its first few."""
    places = range(start, stop)
    return map(nodes.__getitem__, reversed(places) if backwards else places)


def _from_near_end(axis: str, source: Node, kind: str) -> Iterator[Node]:
    """Depth first: a node counts at the first of its tags that is met."""
    if axis == "PRECEDING":
        closed = source.tree.listed(kind, "closes")
        complete = between(closed, 0, bisect_left(closed, source.opens, key=CLOSES), backwards=True)
        return merge(complete, ancestors(source), key=lambda n: -(n.closes if n.closes < source.opens else n.opens))
    opened = source.tree.listed(kind, "opens")
    stop = bisect_left(opened, source.closes, key=OPENS) if axis == "DESCENDANT" else len(opened)
    return between(opened, bisect_right(opened, source.opens, key=OPENS), stop)


def _from_far_end(axis: str, source: Node, kind: str) -> Iterator[Node]:
    if axis == "PRECEDING":
        opened = source.tree.listed(kind, "opens")
        return between(opened, 0, bisect_left(opened, source.opens, key=OPENS))
    closed = source.tree.listed(kind, "closes")
    stop = bisect_left(closed, source.closes, key=CLOSES) if axis == "DESCENDANT" else len(closed)
    later = between(closed, bisect_right(closed, source.opens, key=CLOSES), stop, backwards=True)
    return (node for node in later if node.opens > source.opens)


def _candidates(axis: str, source: Node, kind: str) -> Iterable[Node]:
    if axis == "CHILD":
        return _rows(source) if (source.name, kind) == ("table", "tr") else source.children
    if axis == "ANCESTOR":
        return ancestors(source)
    if axis == "DESCENDANT":
        return sorted(_from_near_end(axis, source, kind), key=LEVEL)
    if axis in ("FOLLOWING", "PRECEDING"):
        nodes, key = source.tree.listed(kind, "depth", "opens"), LEVEL
    else:
        nodes, key = source.parent.children if source.parent else [], OPENS
    if axis in ("FOLLOWING", "FSIBLING"):
        return between(nodes, bisect_right(nodes, key(source), key=key), len(nodes))
    return between(nodes, 0, bisect_left(nodes, key(source), key=key), backwards=True)


def _rows(table: Node) -> Iterator[Node]:
    """Browsers put a TBODY around rows whose author wrote none."""
    for child in table.children:
        yield from child.children if child.name in _ROW_GROUPS else (child,)


def _holds(test: AttributeTest, node: Node) -> bool:
    names = [test.name] if test.name else node.attribute_names
    return any(_matches(test, node, name) for name in names) != test.absent


def _matches(test: AttributeTest, node: Node, name: str) -> bool:
    written = node.attribute(name)
    if written is None or test.value is None:
        return written is not None
    forms = {written.strip(), node.value(name) or "", *(written.split() if name.lower() in _TOKEN_LISTS else ())}
    return any(test.value.fullmatch(form) for form in forms)
