"""Walks the patterns over one page, from the top down, and gathers their values into bags."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Link
from pagelog.elog.patterns import Patterns
from pagelog.elog.shapes import Shapes
from pagelog.elog.shortcuts import Shortcut, shortcut
from pagelog.elog.strata import reachable
from pagelog.elog.values import Reader, value_reader
from pagelog.errors import PageError
from pagelog.page import Element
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
    shortcut: Shortcut | None = None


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
            branch = Branch(pattern, find, name, read, is_object, is_document, recursive, below[pattern])
            if name and read and not children[pattern]:
                branch.shortcut = shortcut(patterns.checked, pattern, parent, name, read, raw)
            below[parent].append(branch)
    return below


class Gatherer:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._path: set[tuple[str, Item]] = set()
        self._recursions = 0
        self.objects: list[tuple[Branch, Item, Bag]] = []  # the top-most ones

    def fill(self, bag: Bag, branches: list[Branch], scope: Item, top: bool = False) -> Bag:
        evaluation = self._evaluation
        select = scope.select if type(scope) is Element else None
        for branch in branches:
            if (quick := branch.shortcut) and select and len(elements := select(quick.selector)) < 2:
                if elements and (value := quick.read(evaluation, elements[0])) is not None:
                    if (name := quick.name) in bag:
                        bag[name].append(value)
                    else:
                        bag[name] = [value]
            elif items := branch.find(evaluation, scope):
                self._add(bag, branch, self._entered(branch, items) if branch.is_recursive else items, top)
        return bag

    def _add(self, bag: Bag, branch: Branch, items: Iterable[Item], top: bool) -> None:
        name, read, below = branch.name, branch.read, branch.below
        if branch.is_document:
            bag.setdefault(LINKS, []).extend(items)
            return
        for item in items:
            value = read(self._evaluation, item) if read else None
            if branch.is_object:
                value = self.fill({} if value is None else {VALUE: [value]}, below, item)
                if top:
                    self.objects.append((branch, item, value))
                    continue
            if name and value is not None:
                bag.setdefault(name, []).append(value)
            if below and not branch.is_object:
                self.fill(bag, below, item, top)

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
