"""Evaluates a pointer. Each term is applied to every member of the set that the term before it gave."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from pagelog.errors import PagelogError
from pagelog.page.urls import resolve
from pagelog.wondel.xpointer.axes import LEVEL, OPENS, passing, take_step
from pagelog.wondel.xpointer.strings import TextSlice, find_atoms, find_strings
from pagelog.wondel.xpointer.syntax import (
    ANY_NODE,
    ELEMENT,
    RUN,
    AbsoluteTerm,
    AtomTerm,
    AttrTerm,
    Pointer,
    RelativeTerm,
    SearchTerm,
    SpanTerm,
    StringTerm,
    Term,
    WebPageTerm,
)
from pagelog.wondel.xpointer.tree import Node, Tree

MAX_MEMBERS = 5_000_000


@dataclass(frozen=True, slots=True)
class NodeSpan:
    """What a SPAN gives: the nodes from one to another, and the text that they cover."""

    nodes: tuple[Node, ...]
    piece: TextSlice

    @property
    def members(self) -> list[Node]:
        """Its elements, and the runs that none of them holds."""
        inside = set(self.nodes)
        return [n for n in self.nodes if n.is_a(ELEMENT) or (n.name == RUN and n.parent not in inside)]


Member = Node | TextSlice
Location = Node | TextSlice | NodeSpan
Opener = Callable[[str, str | None], Tree | None]  # from a location and its base to a document, if it is at hand


def select(pointer: Pointer, origin: Member, tree: Tree, opener: Opener) -> list[Location]:
    """What a pointer selects. It starts at `origin`, which lies in `tree`."""
    return _PointerEvaluator(origin, tree, opener).follow(pointer.terms, origin, breadth_first=False)


def members_of(locations: Iterable[Location]) -> list[Member]:
    return [one for place in locations for one in (place.members if isinstance(place, NodeSpan) else (place,))]


def text_of(locations: Iterable[Location]) -> str:
    return " ".join(word for place in locations for word in _piece(place).text.split())


def _piece(location: Location) -> TextSlice:
    if isinstance(location, Node):
        return TextSlice.of(location)
    return location.piece if isinstance(location, NodeSpan) else location


@dataclass(frozen=True, slots=True)
class _PointerEvaluator:
    origin: Member
    tree: Tree
    opener: Opener

    def follow(self, terms: Iterable[Term], start: Location, breadth_first: bool) -> list[Location]:
        locations = [start]
        for term in terms:
            if isinstance(term, SearchTerm):
                breadth_first = term.breadth_first
            elif isinstance(term, WebPageTerm) and not term.is_attribute:
                locations = [*self._root_at(term.target, self.tree.base)]
            else:
                locations = self._map(term, locations, breadth_first)
        return locations

    def _map(self, term: Term, sources: list[Location], breadth_first: bool) -> list[Location]:
        found: dict[Node | int, Location] = {}
        count = 0
        for source in sources:
            for location in self._apply_cached(term, source, breadth_first):
                count += len(location.nodes) if isinstance(location, NodeSpan) else 1
                found[location if isinstance(location, Node) else len(found)] = location
            if count > MAX_MEMBERS:
                raise PagelogError(f"One term of a pointer selected more than the limit of {MAX_MEMBERS:,} places.")
        nodes = [node for node in found if isinstance(node, Node)]
        if len(nodes) < max(len(found), 2):
            return list(found.values())
        trees = {tree: rank for rank, tree in enumerate(dict.fromkeys(node.tree for node in nodes))}
        return [*sorted(nodes, key=lambda node: (trees[node.tree], node.depth * breadth_first, node.opens))]

    def _apply_cached(self, term: Term, source: Location, breadth_first: bool) -> Iterable[Location]:
        """Apply a term, caching its last result: many entities apply it to the same node, such as their parent."""
        if (
            not isinstance(source, Node)
            or source is self.origin
            or not isinstance(term, RelativeTerm | StringTerm | AtomTerm)
        ):
            return self._apply(term, source, breadth_first)
        latest = source.tree.latest.get(key := (term, breadth_first))
        if not latest or latest[0] is not source:
            latest = source.tree.latest[key] = source, list(self._apply(term, source, breadth_first))
        return latest[1]

    def _apply(self, term: Term, source: Location, breadth_first: bool) -> Iterable[Location]:
        match term:
            case AbsoluteTerm():
                return self._start(term, source.tree if isinstance(source, Node) else self.tree)
            case StringTerm():
                return find_strings(term, _piece(source))
            case AtomTerm():
                return find_atoms(term, _piece(source), breadth_first)
            case SpanTerm():
                starts, ends = (self.follow(terms, source, breadth_first) for terms in (term.start, term.end))
                return _span(members_of(starts), members_of(ends), breadth_first)
            case RelativeTerm(axis="SUBSET"):
                nodes = source.nodes if isinstance(source, NodeSpan) else ()
                return term.instance.pick(passing(term, nodes, nodes[0])) if nodes else ()
        elements = (node for node in members_of([source]) if isinstance(node, Node))
        return [found for node in elements for found in self._from_node(term, node, breadth_first)]

    def _from_node(self, term: Term, node: Node, breadth_first: bool) -> Iterable[Location]:
        match term:
            case RelativeTerm():
                return take_step(term, node, breadth_first)
            case AttrTerm(name) if value := node.value(name):
                return [TextSlice(value, 0, len(value))]
            case WebPageTerm(name) if value := node.value(name):
                return self._root_at(resolve(node.tree.base, node.attribute(name) or value), None)
        return ()

    def _start(self, term: AbsoluteTerm, tree: Tree) -> list[Location]:
        if term.keyword in ("ROOT", "ORIGIN"):
            return [tree.root if term.keyword == "ROOT" else self.origin]
        named = (node for node in tree.listed(ELEMENT, "opens") if _is_named(node, term))
        return [*tree.cached(term, lambda: list(islice(named, 1)))]

    def _root_at(self, location: str, base: str | None) -> list[Node]:
        tree = self.opener(location, base)
        return [tree.root] if tree else []


def _is_named(node: Node, term: AbsoluteTerm) -> bool:
    names = ("ID", "id") if term.keyword == "ID" else ("NAME", "name", "id") if node.name in ("a", "A") else ()
    return any(node.attribute(name) == term.name for name in names)


def _span(starts: list[Member], ends: list[Member], breadth_first: bool) -> list[Location]:
    if not starts or not ends:
        return []
    first, last = starts[0], ends[-1]
    if isinstance(first, TextSlice) or isinstance(last, TextSlice):
        left, right = _piece(first), _piece(last)
        joined = left.whole == right.whole and left.start < right.end
        return [TextSlice(left.whole, left.start, right.end, left.flow)] if joined else []
    nodes = _nodes_between(first, last, breadth_first) if first.tree is last.tree else ()
    return [NodeSpan(nodes, _covered(nodes, first, last, breadth_first))] if nodes else []


def _nodes_between(first: Node, last: Node, breadth_first: bool) -> tuple[Node, ...]:
    if breadth_first:
        nodes = first.tree.listed(ANY_NODE, "depth", "opens")
        return tuple(nodes[bisect_left(nodes, LEVEL(first), key=LEVEL) : bisect_right(nodes, LEVEL(last), key=LEVEL)])
    nodes = first.tree.nodes
    return tuple(nodes[bisect_left(nodes, first.opens, key=OPENS) : bisect_right(nodes, last.closes, key=OPENS)])


def _covered(nodes: tuple[Node, ...], first: Node, last: Node, breadth_first: bool) -> TextSlice:
    if breadth_first:
        text = text_of(nodes)
        return TextSlice(text, 0, len(text))
    flow = first.flow if first.flow is last.flow else first.tree.root.flow
    runs = [node for node in nodes if node.name == RUN and node.flow is flow]
    return TextSlice.of_runs(flow, runs[0].first_run, runs[-1].last_run) if runs else TextSlice("", 0, 0)
