"""The parts of a wrapper that a redesign can break one by one: its kinds of record, their fields and its pagers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pagelog.elog import ElogWrapper
from pagelog.elog.strata import reachable
from pagelog.elog.syntax import Variable
from pagelog.records.schema import Count, Type
from pagelog.roles import ROLE_TYPES


@dataclass(frozen=True, slots=True)
class WrapperField:
    """A field, or a hidden pattern whose values lead to other pages."""

    pattern: str
    name: str
    type: Type | None = None
    count: Count | None = None
    is_key: bool = False
    role: str | None = None  # by which its rules read it

    @property
    def is_incidental(self) -> bool:
        """Whether a role reads it that comes and goes with a sale or the stock, and so tells nothing of a design."""
        return self.role in ("old_price", "max_price", "in_stock")

    @property
    def is_required(self) -> bool:
        return self.count in ("one", "many")


@dataclass(frozen=True, slots=True)
class RecordKind:
    """One kind of record in one kind of page."""

    document: str
    pattern: str  # the document's own, where the whole page is the record
    parent: str | None  # the nearest record or document around it; None where the whole page is the record
    fields: tuple[WrapperField, ...]

    @property
    def is_list(self) -> bool:
        return self.parent is not None


@dataclass(frozen=True, slots=True)
class Pager:
    """A pattern whose link leads to another page of the same kind."""

    document: str
    pattern: str


class WrapperStructure:
    """Outer records come before inner ones, and a page's before those of the pages that it leads to."""

    def __init__(self, wrapper: ElogWrapper) -> None:
        self._checked, self._declared = wrapper.checked, wrapper.checked.declared
        names = list(self._checked.rules)
        self._children = {name: [child for child in names if name in self._checked.parents(child)] for name in names}
        starts = [rule.pattern for rule in self._checked.all_rules if rule.is_start]
        reached = dict.fromkeys([*starts, *reachable(starts, self._children.__getitem__)])
        self.documents = [name for name in reached if self._is_document(name)]
        self.pagers = [
            Pager(document, name)
            for document in self.documents
            for name in self._members(document)
            if self._children[name] == [document]
        ]
        self.kinds = [kind for document in self.documents for kind in self._kinds(document, (document,))]
        tops = {kind.name: {field.name for field in kind.fields} for kind in wrapper.schema.kinds}
        self.top_records = [name for name in names if self._name(name) in tops]
        self.top_fields = {  # the name that each pattern has in a top-level record
            name: self._name(name)
            for record in self.top_records
            for name in self._beside(record)
            if self._is_visible(name) and self._name(name) in tops[self._name(record)]
        }

    def below(self, patterns: Iterable[str]) -> list[str]:
        return list(reachable(patterns, self._children.__getitem__))

    def nested_in(self, pattern: str) -> list[str]:
        """The patterns that give a nested record its fields. A plain field has none."""
        return self.below([pattern]) if self._is_record(pattern) else []

    def _beside(self, record: str) -> list[str]:
        """The patterns below a record, in its detail pages too, as far as the records inside it."""

        def through(name: str) -> list[str]:
            return (
                self._children[name] if name == record or self._is_document(name) or not self._is_record(name) else []
            )

        return list(reachable([record], through))

    def _name(self, pattern: str) -> str:
        return self._declared.names.get(pattern, pattern)

    def _kinds(self, document: str, path: tuple[str, ...]) -> Iterator[RecordKind]:
        pattern = path[-1]
        members = [name for name in self._members(pattern) if name not in path]
        records = [name for name in members if self._is_record(name)]
        values = [name for name in members if name not in records and Pager(document, name) not in self.pagers]
        fields = tuple(self._field(name, pattern) for name in values if self._is_visible(name) or self._followed(name))
        if fields:
            yield RecordKind(document, pattern, path[-2] if path[1:] else None, fields)
        for record in (name for name in records if not self._checked.role(name)):  # variants have no markup
            yield from self._kinds(document, (*path, record))

    def _members(self, pattern: str) -> list[str]:
        """The patterns below one, in its own page, as far as the records inside it."""
        below = reachable([pattern], lambda name: self._children[name] if name == pattern else self._inside(name))
        return [name for name in self._children if name in below and not self._is_document(name)]

    def _inside(self, name: str) -> list[str]:
        return [] if self._is_document(name) or self._is_visible(name) else self._children[name]

    def _field(self, pattern: str, record: str) -> WrapperField:
        declared = self._declared
        is_address = any(
            rule.fetch and rule.fetch.atom.args[0] == Variable(rule.scope)
            for document in self._followed(pattern)
            for rule in self._checked.rules[document]
            if pattern in rule.parents
        )
        type = declared.types.get(pattern, "url" if is_address and not self._is_visible(pattern) else None)
        is_key = any(word.text == pattern for word in declared.keys.get(record, ()))
        name, role = self._name(pattern), self._checked.role(pattern)
        return WrapperField(
            pattern, name, type or ROLE_TYPES.get(role or ""), declared.counts.get(pattern), is_key, role
        )

    def _followed(self, pattern: str) -> list[str]:
        return list(filter(self._is_document, self._children[pattern]))

    def _is_record(self, pattern: str) -> bool:
        return self._is_visible(pattern) and any(map(self._is_visible, self._members(pattern)))

    def _is_visible(self, pattern: str) -> bool:
        return pattern not in self._declared.marked["hide"]

    def _is_document(self, pattern: str) -> bool:
        return self._checked.kinds[pattern] == "document"
