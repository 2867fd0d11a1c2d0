"""A DTD's content models: which children they allow, how many, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pagelog.records.schema import Count

Rest = tuple["Particle", ...]  # what must still follow, in order


@dataclass(frozen=True, eq=False)
class Particle:
    """A name, a sequence or a choice, with its ?, * or +."""

    name: str | None
    items: Rest
    is_choice: bool
    optional: bool
    repeats: bool

    @classmethod
    def of(cls, content: Any) -> Particle:
        """From libxml2's form, which chains a group's items in pairs."""
        items, link = [], content
        if content.type in ("seq", "or"):
            while link is content or (link.type == content.type and link.occur == "once"):
                items.append(cls.of(link.left))
                link = link.right
            items.append(cls.of(link))
        name = content.name if content.type == "element" else None
        optional, repeats = content.occur in ("opt", "mult"), content.occur in ("mult", "plus")
        return cls(name, tuple(items), content.type == "or", optional, repeats)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (self.name,) if self.name else tuple(dict.fromkeys(name for item in self.items for name in item.names))

    @cached_property
    def may_be_empty(self) -> bool:
        combine = any if self.is_choice else all
        return self.optional or (not self.name and combine(item.may_be_empty for item in self.items))

    @cached_property
    def _again(self) -> Particle:
        return self if self.optional else replace(self, optional=True)

    def count(self, name: str) -> Count:
        least, most = self._bounds(name)
        if most > 1:
            return "many" if least else "any"
        return "one" if least else "optional"

    def _bounds(self, name: str) -> tuple[int, int]:
        """The fewest and the most times that a name can occur. Any number over 1 means several."""
        if name not in self.names:
            return 0, 0
        leasts, mosts = zip(*[item._bounds(name) for item in self.items] or [(1, 1)], strict=True)
        least, most = (min(leasts), max(mosts)) if self.is_choice else (sum(leasts), sum(mosts))
        return 0 if self.optional else least, most + self.repeats

    def after(self, name: str) -> Iterator[Rest]:
        """Yield each sequence of particles that may remain after an element of this name."""
        if self.name:
            ways: list[Rest] = [()] if self.name == name else []
        elif self.is_choice:
            ways = [way for item in self.items for way in item.after(name)]
        else:
            ways = list(_after(self.items, name))
        for way in ways:
            yield (*way, self._again) if self.repeats else way


def _after(rest: Rest, name: str) -> Iterator[Rest]:
    for index, particle in enumerate(rest):
        for way in particle.after(name):
            yield way + rest[index + 1 :]
        if not particle.may_be_empty:
            return


class ContentMatcher:
    """Follows an element's children through its content model, one at a time and in constant memory."""

    def __init__(self, model: Particle) -> None:
        self._model = model
        self._ways: frozenset[Rest] = frozenset({(model,)})
        self._moves: dict[tuple[frozenset[Rest], str], frozenset[Rest]] = {}

    def accept(self, name: str) -> bool:
        if ways := self._move(name):
            self._ways = ways
        return bool(ways)

    @property
    def expected(self) -> list[str]:
        return [name for name in self._model.names if self._move(name)]

    @property
    def is_complete(self) -> bool:
        return any(all(particle.may_be_empty for particle in way) for way in self._ways)

    def _move(self, name: str) -> frozenset[Rest]:
        key = (self._ways, name)
        if key not in self._moves:
            self._moves[key] = frozenset(way for rest in self._ways for way in _after(rest, name))
        return self._moves[key]
