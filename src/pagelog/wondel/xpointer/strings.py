"""The terms that search text: STRING and ATOM."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from pagelog.wondel.xpointer.axes import ancestors
from pagelog.wondel.xpointer.syntax import AtomTerm, StringTerm
from pagelog.wondel.xpointer.tree import Node, TextFlow


@dataclass(frozen=True, slots=True)
class TextSlice:
    """A slice of a text. If it has a `flow`, the boundaries between its text nodes are known."""

    whole: str
    start: int
    end: int
    flow: TextFlow | None = None

    @classmethod
    def of_runs(cls, flow: TextFlow, first: int, last: int) -> TextSlice:
        return cls(flow.text, flow.starts[first], flow.ends[last - 1], flow) if first < last else cls("", 0, 0)

    @classmethod
    def of(cls, node: Node) -> TextSlice:
        return cls.of_runs(node.flow, node.first_run, node.last_run)

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]

    def boundaries(self, facing_back: bool) -> list[int]:
        """Return the offsets where two text nodes meet: after the space between them, or before it if `facing_back`."""
        if not self.flow:
            return []
        first, last = bisect_right(self.flow.ends, self.start), bisect_left(self.flow.starts, self.end)
        return self.flow.ends[first : max(last - 1, 0)] if facing_back else self.flow.starts[first + 1 : last]


def find_strings(term: StringTerm, source: TextSlice) -> list[TextSlice]:
    if term.regex:
        matches = [(source.start + m.start(), source.start + m.end()) for m in term.regex.finditer(source.text)]
    else:
        facing_back = (term.position != "END" and term.position < 0) or (term.length or 0) < 0
        matches = [(boundary, boundary) for boundary in source.boundaries(facing_back)] or [(source.start, source.end)]
    return [_cut(term, source, start, end) for start, end in term.instance.pick(matches)]


def _cut(term: StringTerm, source: TextSlice, start: int, end: int) -> TextSlice:
    if term.position == "END":
        cursor = end
    else:
        cursor = end + term.position if term.position < 0 else start + max(term.position - 1, 0)
    edges = (cursor, max(cursor, end)) if term.length is None else sorted((cursor, cursor + term.length))
    left, right = (min(max(edge, source.start), source.end) for edge in edges)
    return replace(source, start=left, end=right)


def find_atoms(term: AtomTerm, source: TextSlice, breadth_first: bool) -> list[Node]:
    if not (flow := source.flow):
        return []
    matches = [match for match in term.regex.finditer(source.text) if match[0].strip()]
    atoms = [_smallest(flow, source.start + match.start(), source.start + match.end()) for match in matches]
    return term.instance.pick(sorted(atoms, key=lambda atom: atom.depth) if breadth_first else atoms)


def _smallest(flow: TextFlow, start: int, end: int) -> Node:
    """The smallest element around a match. A run counts as an element where it has siblings."""
    first, last = flow.runs[bisect_right(flow.ends, start)], flow.runs[bisect_left(flow.starts, end) - 1]
    if first is last and first.parent and len(first.parent.children) > 1:
        return first
    return next(node for node in ancestors(first) if node.closes > last.closes)
