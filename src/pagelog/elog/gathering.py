"""Walks the patterns over one page, from the top down, and gathers their values into bags."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Link
from pagelog.elog.patterns import Patterns
from pagelog.elog.shapes import Shapes
from pagelog.elog.strata import reachable
from pagelog.elog.values import Reader, value_reader
from pagelog.errors import PageError
from pagelog.records.schema import VALUE

Bag = dict[str, list[Any]]  # a field's name -> its values, or its objects' bags
LINKS = ""  # under this name, which no field has, a bag holds the links to pages with more of its fields

MAX_DEPTH = 100  # of a recursive pattern's instances in each other
MAX_RECURSIONS = 1_000_000


@dataclass(slots=True)
class Branch:
    """A pattern under one of its parents."""

    pattern: str
    find: Finder
    name: str | None  # None if it is invisible
    read: Reader | None
    is_object: bool
    is_document: bool
    is_recursive: bool
    below: list[Branch]


@dataclass(frozen=True)
class Instance:
    pattern: str
    item: Item
    children: list[Instance] = field(default_factory=list)


def branches_of(patterns: Patterns, shapes: Shapes, raw: bool) -> dict[str, list[Branch]]:
    """For each pattern, the branches under it."""
    children, types = patterns.children, patterns.checked.declared.types
    below: dict[str, list[Branch]] = {name: [] for name in children}
    for pattern in children:
        name = shapes.name_of(pattern) if shapes.is_visible(pattern) else None
        is_object, is_document = pattern in shapes.objects, patterns.is_document(pattern)
        read = value_reader(name, types.get(pattern), raw) if name and (pattern in types or not is_object) else None
        recursive = pattern in reachable([pattern], lambda n: () if patterns.is_document(n) else children[n])
        for parent in patterns.checked.parents(pattern):
            find = patterns.finder(pattern, parent)
            below[parent].append(Branch(pattern, find, name, read, is_object, is_document, recursive, below[pattern]))
    return below


class Gatherer:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._path: set[tuple[str, Item]] = set()
        self._recursions = 0
        self.objects: list[tuple[Branch, Item, Bag]] = []  # the top-most ones

    def fill(self, bag: Bag, branches: list[Branch], scope: Item, top: bool = False) -> Bag:
        evaluation = self._evaluation
        for branch in branches:
            if not (items := branch.find(evaluation, scope)):
                continue
            name, read = branch.name, branch.read
            if name and read and not branch.below:  # most are, so this comes first
                for item in items:
                    if (value := read(evaluation, item)) is not None:
                        if name in bag:
                            bag[name].append(value)
                        else:
                            bag[name] = [value]
            elif branch.is_document:
                bag.setdefault(LINKS, []).extend(items)
            else:
                for item in self._entered(branch, items) if branch.is_recursive else items:
                    self._add(bag, branch, item, top)
        return bag

    def _add(self, bag: Bag, branch: Branch, item: Item, top: bool) -> None:
        value = branch.read(self._evaluation, item) if branch.read else None
        if not branch.name or not branch.is_object:
            if branch.name and value is not None:
                bag.setdefault(branch.name, []).append(value)
            self.fill(bag, branch.below, item, top)
            return
        own = self.fill({} if value is None else {VALUE: [value]}, branch.below, item)
        if top:
            self.objects.append((branch, item, own))
        else:
            bag.setdefault(branch.name, []).append(own)

    def _entered(self, branch: Branch, items: list[Item]) -> Iterator[Item]:
        """Each item that is not its own ancestor. It stays on the path while the caller works on it."""
        for item in items:
            self._recursions += 1
            if len(self._path) >= MAX_DEPTH or self._recursions > MAX_RECURSIONS:
                limits = f"{MAX_DEPTH} levels or {MAX_RECURSIONS:,} instances"
                raise PageError(f"the recursive pattern `{branch.pattern}` passes the limit of {limits}.")
            if (step := (branch.pattern, item)) not in self._path:
                self._path.add(step)
                yield item
                self._path.remove(step)

    def instances(self, branches: list[Branch], scope: Item) -> list[Instance]:
        return [
            Instance(branch.pattern, item, [] if isinstance(item, Link) else self.instances(branch.below, item))
            for branch in branches
            for items in [branch.find(self._evaluation, scope)]
            for item in (self._entered(branch, items) if branch.is_recursive else items)
        ]
