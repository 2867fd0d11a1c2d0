"""Evaluates the patterns on one page, from the top down, and collects their values into bags."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

from pagelog.elog.columnar import ColumnExtractor, column_extractor, read_columns
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Link
from pagelog.elog.layout import RecordLayout
from pagelog.elog.patterns import CompiledPatterns
from pagelog.elog.pending import LINKS, Bag, PendingRecord
from pagelog.elog.role_paths import uses_roles
from pagelog.elog.strata import reachable
from pagelog.elog.values import Reader, value_reader
from pagelog.errors import PageError
from pagelog.records.schema import VALUE, Field

MAX_DEPTH = 100  # of a recursive pattern's instances in each other
MAX_RECURSIONS = 1_000_000


@dataclass(slots=True)
class PatternBranch:
    """An edge of the pattern tree: how to find and read a pattern's instances under one of its parents."""

    pattern: str
    find: Finder
    name: str | None  # None if it is invisible
    read: Reader | None
    is_object: bool
    is_document: bool
    is_recursive: bool
    below: list[PatternBranch]
    extractors: tuple[ColumnExtractor, ...] = ()  # one for each branch below, or none


@dataclass(frozen=True)
class Instance:
    """One match of a pattern, with the matches of its child patterns."""

    pattern: str
    item: Item
    children: list[Instance] = field(default_factory=list)


def branches_of(patterns: CompiledPatterns, layout: RecordLayout, raw: bool) -> dict[str, list[PatternBranch]]:
    """For each pattern, the branches under it."""
    children, types = patterns.children, patterns.checked.declared.types
    has_roles = uses_roles(patterns.checked.program.rules)
    below: dict[str, list[PatternBranch]] = {name: [] for name in children}
    for pattern in children:
        name = layout.name_of(pattern) if layout.is_visible(pattern) else None
        is_object, is_document = pattern in layout.objects, patterns.is_document(pattern)
        has_value = pattern in types or not is_object
        read = value_reader(name, types.get(pattern), raw, has_roles) if name and has_value else None
        recursive = pattern in reachable([pattern], lambda n: () if patterns.is_document(n) else children[n])
        for parent in patterns.checked.parents(pattern):
            find = patterns.finder(pattern, parent)
            below[parent].append(
                PatternBranch(pattern, find, name, read, is_object, is_document, recursive, below[pattern])
            )
    for branches in below.values():  # hidden recursions go last, so that their values come in the page's order
        branches.sort(key=lambda branch: branch.is_recursive and branch.name is None)
    if len(layout.kinds) == 1 and not any(member.is_list for member in layout.schema.kinds[0].fields):
        for branch in (b for branches in below.values() for b in branches if b.pattern in layout.kinds):
            if branch.is_object and not branch.read and all(leaf.read and not leaf.below for leaf in branch.below):
                branch.extractors = tuple(
                    column_extractor(patterns.checked, leaf.pattern, leaf.find, leaf.read, raw)
                    for leaf in branch.below
                    if leaf.read
                )
    return below


def _lacks_required_value(kind: Field, columns: list[list[object]]) -> bool:
    required = (column for field, column in zip(kind.fields, columns, strict=True) if field.count == "one")
    return any(NoneType in map(type, column) for column in required)


class Collector:
    def __init__(self, evaluation: Evaluation, kinds: dict[str, Field]) -> None:
        self._evaluation, self._kinds, self._url = evaluation, kinds, evaluation.page.url
        self._path: set[tuple[str, Item]] = set()
        self._recursions = 0
        self.objects: list[PendingRecord] = []  # the top-level records
        self.items: list[Item] = []  # the item in the page that each record came from

    def fill(self, bag: Bag, branches: list[PatternBranch], scope: Item, top: bool = False) -> Bag:
        for branch in branches:
            if (items := branch.find(self._evaluation, scope)) and not (top and self._add_rows(branch, items)):
                self._add(bag, branch, self._entered(branch, items) if branch.is_recursive else items, top)
        return bag

    def _add_rows(self, branch: PatternBranch, items: list[Any]) -> bool:
        """Read flat records a column at a time. Return False if they must be read one by one."""
        if not branch.extractors:
            return False
        if (columns := read_columns(self._evaluation, branch.extractors, items)) is None:
            return False
        kind, url = self._kinds[branch.pattern], self._url
        names = [field.name for field in kind.fields]
        if self._evaluation.problems or _lacks_required_value(kind, columns):
            bags = (
                {n: [v] for n, v in zip(names, row, strict=True) if v is not None} for row in zip(*columns, strict=True)
            )
            self.objects += [PendingRecord(kind, bag, url) for bag in bags]
        else:
            blank = dict.fromkeys(names)
            rows = [blank.copy() for _ in items]
            for name, column in zip(names, columns, strict=True):
                for row, value in zip(rows, column, strict=True):
                    row[name] = value
            self.objects += [PendingRecord(kind, {}, url, row) for row in rows]
        self.items += items
        return True

    def _add(self, bag: Bag, branch: PatternBranch, items: Iterable[Item], top: bool) -> None:
        name, read, below = branch.name, branch.read, branch.below
        if branch.is_document:
            bag.setdefault(LINKS, []).extend(items)
            return
        for item in items:
            value = read(self._evaluation, item) if read else None
            if branch.is_object:
                value = self.fill({} if value is None else {VALUE: [value]}, below, item)
                if top and branch.pattern in self._kinds:
                    self.objects.append(PendingRecord(self._kinds[branch.pattern], value, self._url))
                    self.items.append(item)
                    continue
            if name and value is not None:
                bag.setdefault(name, []).append(value)
            if below and not branch.is_object:
                self.fill(bag, below, item, top)

    def _entered(self, branch: PatternBranch, items: list[Item]) -> Iterator[Item]:
        """Yield each item that is not its own ancestor, keeping it on the recursion path while the caller uses it."""
        for item in items:
            self._recursions += 1
            if len(self._path) >= MAX_DEPTH or self._recursions > MAX_RECURSIONS:
                limits = f"{MAX_DEPTH} levels or {MAX_RECURSIONS:,} instances"
                raise PageError(f"the recursive pattern `{branch.pattern}` passes the limit of {limits}.")
            if (step := (branch.pattern, item)) not in self._path:
                self._path.add(step)
                yield item
                self._path.remove(step)

    def instances(self, branches: list[PatternBranch], scope: Item) -> list[Instance]:
        return [
            Instance(branch.pattern, item, [] if isinstance(item, Link) else self.instances(branch.below, item))
            for branch in branches
            for items in [branch.find(self._evaluation, scope)]
            for item in (self._entered(branch, items) if branch.is_recursive else items)
        ]
