"""The relative terms: which nodes each one can reach from a source, and in what order it counts them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from heapq import merge
from operator import attrgetter

from pagelog.wondel.xpointer.syntax import RUN, AttributeTest, RelativeTerm
from pagelog.wondel.xpointer.tree import Node

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TOKEN_LISTS = ("class", "rel")
OPENS, CLOSES, LEVEL = attrgetter("opens"), attrgetter("closes"), attrgetter("depth", "opens")


def take_step(step: RelativeTerm, source: Node, breadth_first: bool) -> list[Node]:
    instance = step.instance.mirrored() if step.instance.from_end else step.instance
    if step.axis in ("FSIBLING", "PSIBLING"):
        return instance.pick(passing(step, _siblings(step, source), source))
    if step.axis in ("DESCENDANT", "FOLLOWING", "PRECEDING") and not breadth_first:
        candidates = _from_far_end(step, source) if step.instance.from_end else _from_near_end(step, source)
        return instance.pick(passing(step, candidates, source))
    return step.instance.pick(passing(step, _candidates(step, source), source))


def passing(step: RelativeTerm, candidates: Iterable[Node], source: Node) -> Iterator[Node]:
    """Yield the candidates of the step's type and attributes. Hidden text counts only from inside what hides it."""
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
    """Iterate over a slice without copying it, since most terms need only its first few nodes."""
    places = range(start, stop)
    return map(nodes.__getitem__, reversed(places) if backwards else places)


def _listed(step: RelativeTerm, source: Node, *order: str) -> list[Node]:
    """The document's nodes of the step's type and attributes. They are tested once, not again from each source."""
    kind = source.tree.spelling(step.type)
    nodes = source.tree.listed(kind, *order)
    return _tested(step, source, order, nodes) if step.tests else nodes


def _tested(step: RelativeTerm, source: Node, key: object, nodes: list[Node]) -> list[Node]:
    kind = source.tree.spelling(step.type)
    fitting = (node for node in nodes if node.is_a(kind) and all(_holds(test, node) for test in step.tests))
    return source.tree.cached((kind, step.tests, key), lambda: list(fitting))


def _siblings(step: RelativeTerm, source: Node) -> Iterator[Node]:
    """Yield the matching siblings, starting from the end at which the step counts."""
    nodes = _tested(step, source, source.parent, source.parent.children) if source.parent else []
    if step.axis == "FSIBLING":
        return between(nodes, bisect_right(nodes, source.opens, key=OPENS), len(nodes), step.instance.from_end)
    return between(nodes, 0, bisect_left(nodes, source.opens, key=OPENS), not step.instance.from_end)


def _from_near_end(step: RelativeTerm, source: Node) -> Iterator[Node]:
    """Yield the axis depth first, from the source outwards. A node counts at the first of its tags that is met."""
    if step.axis == "PRECEDING":
        closed = _listed(step, source, "closes")
        complete = between(closed, 0, bisect_left(closed, source.opens, key=CLOSES), backwards=True)
        return merge(complete, ancestors(source), key=lambda n: -(n.closes if n.closes < source.opens else n.opens))
    opened = _listed(step, source, "opens")
    stop = bisect_left(opened, source.closes, key=OPENS) if step.axis == "DESCENDANT" else len(opened)
    return between(opened, bisect_right(opened, source.opens, key=OPENS), stop)


def _from_far_end(step: RelativeTerm, source: Node) -> Iterator[Node]:
    if step.axis == "PRECEDING":
        opened = _listed(step, source, "opens")
        return between(opened, 0, bisect_left(opened, source.opens, key=OPENS))
    closed = _listed(step, source, "closes")
    stop = bisect_left(closed, source.closes, key=CLOSES) if step.axis == "DESCENDANT" else len(closed)
    later = between(closed, bisect_right(closed, source.opens, key=CLOSES), stop, backwards=True)
    return (node for node in later if node.opens > source.opens)


def _candidates(step: RelativeTerm, source: Node) -> Iterable[Node]:
    if step.axis == "CHILD":
        return _rows(source) if (source.name, source.tree.spelling(step.type)) == ("table", "tr") else source.children
    if step.axis == "ANCESTOR":
        return ancestors(source)
    if step.axis == "DESCENDANT":
        return sorted(_from_near_end(step, source), key=LEVEL)
    nodes = _listed(step, source, "depth", "opens")
    if step.axis == "FOLLOWING":
        return between(nodes, bisect_right(nodes, LEVEL(source), key=LEVEL), len(nodes))
    return between(nodes, 0, bisect_left(nodes, LEVEL(source), key=LEVEL), backwards=True)


def _rows(table: Node) -> Iterator[Node]:
    """Yield a table's rows, looking through row groups: browsers add a TBODY where the author wrote none."""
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
