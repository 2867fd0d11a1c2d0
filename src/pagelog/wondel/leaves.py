"""Applying a leaf to one page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pagelog.records.wrapper import Problem
from pagelog.wondel.items import ANYTHING, OWN_TEXT, ROOT, GeneratedItem, SizeCounter
from pagelog.wondel.page_store import PageStore
from pagelog.wondel.syntax import Attribute, ConcatPart, Entity, Leaf
from pagelog.wondel.xpointer.selection import Member, members_of, select, text_of
from pagelog.wondel.xpointer.tree import Node, Tree


@dataclass(frozen=True, slots=True)
class Outcome:
    """The root element that a leaf or a COLLECT built, and the problems met on the way."""

    item: GeneratedItem
    problems: list[Problem]


def apply_leaf(leaf: Leaf, name: str | None, page_store: PageStore, counter: SizeCounter) -> Outcome:
    """Extract the leaf's entities from the named page. A loop that matched nothing gives an `empty` problem."""
    tree = None if name is None else page_store.open(name)
    if tree is None:
        return Outcome(_blank(ROOT, leaf.entities, unread=name is not None), [])
    reader = _LeafReader(page_store, counter)
    item = reader.element(ROOT, leaf.entities, tree.root, tree)
    return Outcome(item, reader.problems(name or None))


def _blank(name: str, parts: Iterable[Entity | Attribute], unread: bool) -> GeneratedItem:
    """Build an empty element in place of a missing one, so that MANY still pairs the others."""
    content = [
        _blank(part.name, part.parts if isinstance(part, Entity) else (), unread)
        for part in parts
        if isinstance(part, Attribute) or not part.loops
    ]
    return GeneratedItem(name, tuple(content), frozenset({ANYTHING} if unread else ()))


class _LeafReader:
    def __init__(self, page_store: PageStore, counter: SizeCounter) -> None:
        self.page_store, self.counter = page_store, counter
        self.tried: Counter[Entity | Attribute] = Counter()
        self.missing: dict[Entity | Attribute, list[int]] = {}

    def element(self, name: str, parts: Iterable[Entity | Attribute], origin: Member, tree: Tree) -> GeneratedItem:
        content: list[GeneratedItem] = []
        gaps = set()
        for part in parts:
            self.tried[part] += 1
            if isinstance(part, Attribute):
                content.append(self._attribute(part, origin, tree))
                continue
            misses = self.page_store.misses
            members = members_of(select(part.root, origin, tree, self.page_store.follow))
            if unread := self.page_store.misses > misses:
                gaps.add(part.name)
            elif not members:
                self._miss(part)
            content += self._entities(part, members, tree, unread)
        return self.counter.count(GeneratedItem(name, tuple(content), frozenset(gaps)))

    def _entities(self, entity: Entity, members: list[Member], tree: Tree, unread: bool) -> list[GeneratedItem]:
        if not entity.loops and not members:
            return [_blank(entity.name, entity.parts, unread)]
        return [
            self.element(entity.name, entity.parts, member, member.tree if isinstance(member, Node) else tree)
            for member in (members if entity.loops else members[:1])
        ]

    def _attribute(self, attribute: Attribute, origin: Member, tree: Tree) -> GeneratedItem:
        misses, waits = self.page_store.misses, self.page_store.waits
        text = None
        for parts in attribute.alternatives:
            text = self._joined(parts, origin, tree)
            if text is not None or self.page_store.waits > waits:  # later alternatives might fetch pages in vain
                break
        unread = self.page_store.misses > misses
        if text is None and not unread:
            self._miss(attribute)
        return self.counter.count(
            GeneratedItem(attribute.name, (text,) if text else (), frozenset({OWN_TEXT} if unread else ()))
        )

    def _joined(self, parts: Iterable[ConcatPart], origin: Member, tree: Tree) -> str | None:
        """Concatenate the parts' texts, or return None if any pointer selects nothing."""
        joined = ""
        for part in parts:
            if isinstance(part.content, str):
                text = part.content
            elif not (text := text_of(select(part.content, origin, tree, self.page_store.follow))):
                return None
            joined += part.separator + text if joined and text else text
        return joined

    def _miss(self, part: Entity | Attribute) -> None:
        self.missing.setdefault(part, []).append(self.tried[part])

    def problems(self, url: str | None) -> list[Problem]:
        problems = []
        for part, numbers in self.missing.items():
            if isinstance(part, Entity) and part.loops:
                message = f"The ROOT of {part.name} selects nothing ({part.place})."
                problems += [Problem("empty", message, url, part.name)] if len(numbers) == self.tried[part] else []
            else:
                share = f" in {len(numbers)} of {self.tried[part]} entities, first in number {numbers[0]}"
                message = f"{part.name} has no value{share if self.tried[part] > 1 else ''} ({part.place})."
                problems.append(Problem("count", message, url, part.name))
        return problems
