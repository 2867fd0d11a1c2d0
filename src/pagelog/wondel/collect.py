"""Runs a node's COLLECT statements, which build new elements from the documents that calls generated."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pagelog.records.wrapper import Problem
from pagelog.wondel.items import ANYTHING, COMMENT, ROOT, GeneratedItem, SizeCounter
from pagelog.wondel.leaves import Outcome
from pagelog.wondel.page_store import PageStore
from pagelog.wondel.syntax import Collect, Insert, Reference
from pagelog.wondel.xpointer.selection import Member, members_of, select, text_of
from pagelog.wondel.xpointer.syntax import AbsoluteTerm, InstanceRange, RelativeTerm
from pagelog.wondel.xpointer.tree import Node, Tree


@dataclass(frozen=True)
class GeneratedDocument:
    """A generated document, and every page that led to it."""

    item: GeneratedItem = field(default_factory=lambda: GeneratedItem(ROOT))
    pages: frozenset[str] = frozenset()

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.item)


@dataclass(frozen=True, slots=True)
class Selected:
    members: list[Member]
    is_partial: bool  # a page that could not be read might have added to them
    tree: Tree | None = None  # set for a generated document, whose elements can be copied


@dataclass(frozen=True, slots=True)
class _Round:
    """One pass of a FOREACH."""

    loop: Reference
    selected: Selected
    number: int


@dataclass(frozen=True, slots=True)
class ReferenceResolver:
    """Follows references into generated documents, local files and pages."""

    generated: Mapping[str, GeneratedDocument]
    page_store: PageStore
    locate: Callable[[str], str]
    given: Container[str]  # documents from files, which may hold attributes and comments

    def select(self, reference: Reference, origin: Member | None = None) -> Selected:
        misses, document = self.page_store.misses, self.generated.get(reference.file)
        tree = document.tree if document else self.page_store.open(self.locate(reference.file))
        members = (
            members_of(select(reference.pointer, origin or tree.root, tree, self.page_store.follow)) if tree else []
        )
        is_partial = self.page_store.misses > misses or bool(document and document.item.gaps)
        return Selected(members, is_partial, tree if document and not reference.pointer.links else None)


def run_collect(collect: Collect, documents: ReferenceResolver, counter: SizeCounter) -> Outcome:
    """The elements of a COLLECT, as the content of a root."""
    evaluator = _CollectEvaluator(documents, counter)
    content: list[GeneratedItem | str] = []
    gaps: set[str] = set()
    evaluator.collect(collect, None, content, gaps)
    return Outcome(GeneratedItem(ROOT, tuple(content), frozenset(gaps)), list(evaluator.problems))


class _CollectEvaluator:
    def __init__(self, documents: ReferenceResolver, counter: SizeCounter) -> None:
        self.documents, self.counter = documents, counter
        self.problems: dict[Problem, None] = {}
        self._from_root: dict[Reference, Selected] = {}

    def collect(
        self, collect: Collect, current: _Round | None, content: list[GeneratedItem | str], gaps: set[str]
    ) -> None:
        if not collect.foreach:
            content.append(self._element(collect, current))
            return
        if items := self._shared_items(collect, collect.foreach):
            content += items
            return
        selected = self._select(collect.foreach, current)
        if selected.is_partial:
            gaps.add(collect.name)
        elif not selected.members:
            self._report("empty", f"The FOREACH of {collect.name} selects nothing ({collect.place}).", collect)
        rounds = (_Round(collect.foreach, selected, number) for number in range(len(selected.members)))
        content += [self._element(collect, one) for one in rounds]

    def _shared_items(self, collect: Collect, loop: Reference) -> list[GeneratedItem]:
        """Return a document's own elements if the loop would only copy them, as a recursion does at every level."""
        document = self.documents.generated.get(loop.file)
        if not document or document.item.gaps or loop.file in self.documents.given or not _only_copies(collect, loop):
            return []
        return [part for part in document.item.content if isinstance(part, GeneratedItem) and part.name == collect.name]

    def _element(self, collect: Collect, current: _Round | None) -> GeneratedItem:
        content: list[GeneratedItem | str] = []
        gaps: set[str] = set()
        for part in collect.parts:
            if isinstance(part, Collect):
                self.collect(part, current, content, gaps)
            elif isinstance(part.content, str):
                content += [part.content] if part.content else []
            else:
                _copy(self._inserted(part, part.content, collect, current), content, gaps)
        return self.counter.count(GeneratedItem(collect.name, tuple(content), frozenset(gaps)))

    def _inserted(self, insert: Insert, reference: Reference, collect: Collect, current: _Round | None) -> Selected:
        selected = self._select(reference, current)
        if insert.many and current:
            return self._paired(selected, reference, collect, current)
        if selected.members or not reference.pointer.is_single:
            return Selected(selected.members, selected.is_partial and not reference.pointer.is_single, selected.tree)
        if not selected.is_partial:
            self._report(
                "count", f"{collect.name} lacks a value: {reference} selects nothing ({reference.place}).", collect
            )
        return selected

    def _paired(self, selected: Selected, reference: Reference, collect: Collect, current: _Round) -> Selected:
        wanted, found = len(current.selected.members), len(selected.members)
        if wanted == found:
            return Selected([selected.members[current.number]], False, selected.tree)
        if current.number == 0:
            reason = f"its FOREACH selects {wanted}, but {reference} selects {found}"
            self._report("count", f"MANY pairs nothing in {collect.name}: {reason} ({reference.place}).", collect)
        return Selected([], is_partial=True)

    def _select(self, reference: Reference, current: _Round | None) -> Selected:
        if current and current.loop.file == reference.file and reference.pointer.starts_at_origin:
            selected = self.documents.select(reference, current.selected.members[current.number])
            return selected if current.selected.tree else Selected(selected.members, selected.is_partial)
        if reference not in self._from_root:
            self._from_root[reference] = self.documents.select(reference)
        return self._from_root[reference]

    def _report(self, kind: Literal["empty", "count"], message: str, collect: Collect) -> None:
        self.problems[Problem(kind, message, field=collect.name)] = None


def _only_copies(collect: Collect, loop: Reference) -> bool:
    """Whether it is `$FOREACH;` alone, over `ROOT().CHILD(ALL,NAME)` with its own name."""
    every = (AbsoluteTerm("ROOT"), RelativeTerm("CHILD", InstanceRange(1, -1), collect.name, ()))
    match collect.parts:
        case [Insert(Reference() as inserted, from_current=True)]:
            return inserted.pointer.terms == (AbsoluteTerm("ORIGIN"),) and loop.pointer.terms == every
    return False


def _copy(selected: Selected, content: list[GeneratedItem | str], gaps: set[str]) -> None:
    if selected.is_partial:
        gaps.add(ANYTHING)
    for member in selected.members:
        if isinstance(member, Node) and isinstance(member.origin, GeneratedItem) and member.tree is selected.tree:
            content += [part for part in member.origin.content if isinstance(part, str) or part.name != COMMENT]
            gaps |= member.origin.gaps
        elif text := text_of([member]):
            content.append(text)
