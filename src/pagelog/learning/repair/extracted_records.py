"""The records of one kind that a wrapper reads from some pages: their raw values, and where each stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pagelog.elog import Instance, Item, Span
from pagelog.elog.items import element_of
from pagelog.elog.values import value_reader
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.wrapper_structure import RecordKind, WrapperField
from pagelog.learning.signals.formats import SHORTEST_DISTINCT
from pagelog.learning.signals.sampling import MOST, WIDE_SAMPLE, spread
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.page import Element
from pagelog.page.folding import fold_text
from pagelog.page.urls import URL_ATTRIBUTES

QUANTITIES = ("integer", "number", "money", "date", "datetime", "duration", "bool")  # these name no record


class Cell(NamedTuple):
    text: str
    element: Element | None
    attribute: str | None
    address: str | None  # if it is a link
    key: str  # equal for the same value in two designs
    item: Item | None = None  # the wrapper's match

    @classmethod
    def of(
        cls, content: PageContent, field: WrapperField, text: str, element: Element | None, attribute: str | None
    ) -> Cell:
        is_link = field.type == "url" or (attribute in URL_ATTRIBUTES and field.type is None and "/" in text)
        address = content.address(text) if is_link else None
        return cls(text, element, attribute, address, address or fold_text(text))


Cells = tuple[Cell, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    content: PageContent
    item: Item | None  # None where the wrapper's language does not tell
    cells: Mapping[WrapperField, Cells]  # a field that a missing page leaves unknown is not there

    def __getitem__(self, field: WrapperField) -> Cells:
        return self.cells.get(field, ())

    @property
    def case(self) -> Case:
        """The record as synthesis takes it."""
        return Case(self.content.runner, self.content.page.document if self.item is None else self.item)

    def keys(self, field: WrapperField) -> set[str]:
        return {cell.key for cell in self[field]}

    @property
    def is_blank(self) -> bool:
        """A role may say "in stock" of anything that is not marked as sold out, so that is no value."""
        return not any(cells for field, cells in self.cells.items() if field.role != "in_stock")


@dataclass(frozen=True, eq=False)
class RowSet:
    kind: RecordKind
    contents: Sequence[PageContent]
    rows: Sequence[Row]

    @cached_property
    def filled(self) -> list[Row]:
        return [row for row in self.rows if not row.is_blank]

    @property
    def fill(self) -> float:
        return len(self.filled) / max(1, len(self.rows))

    @property
    def page_size(self) -> int:
        """How many records its first page has."""
        return len(self.on(self.contents[0]).filled)

    @property
    def records(self) -> Sequence[Row]:
        """The rows that count as records. A list's blank rows do not, but a page that gives nothing does."""
        return self.filled if self.kind.is_list else self.rows

    @cached_property
    def names(self) -> list[WrapperField]:
        """The fields whose values tell a record from the others, the key's first."""
        fields = [field for field in self.kind.fields if self._names_records(field)]
        return sorted(fields, key=lambda field: (not field.is_key, -sum(bool(row[field]) for row in self.rows)))

    def own_values(self, field: WrapperField) -> dict[Row, Cell]:
        """Each record's value, if no other record has it and it is too long to turn up by chance."""
        counts = Counter(row[field][0].key for row in self.rows if row[field])
        firsts = ((row, row[field][0]) for row in self.rows if row[field])
        return {row: cell for row, cell in firsts if counts[cell.key] == 1 and len(cell.key) >= SHORTEST_DISTINCT}

    def on(self, content: PageContent) -> RowSet:
        return RowSet(self.kind, [content], [row for row in self.rows if row.content is content])

    def without(self, fields: Collection[WrapperField]) -> RowSet:
        if not fields:
            return self
        kind = replace(self.kind, fields=tuple(field for field in self.kind.fields if field not in fields))
        rows = [Row(row.content, row.item, {field: row[field] for field in kind.fields}) for row in self.rows]
        return RowSet(kind, self.contents, rows)

    def _names_records(self, field: WrapperField) -> bool:
        keys = [row[field][0].key for row in self.filled if row[field]]
        is_distinct = len(keys) >= len(self.filled) / 2 and len(set(keys)) >= MOST * len(keys) > 0
        return is_distinct and (field.is_key or field.type not in QUANTITIES) and bool(self.own_values(field))


def rows_in(kind: RecordKind, content: PageContent, root: Instance, is_sampled: bool = False) -> Iterator[Row]:
    """With `is_sampled`, only the first records of a long list and some of the rest are read."""
    readers = {field: value_reader(field.name, field.type, raw=True, has_roles=True) for field in kind.fields}
    fields = {field.pattern: field for field in kind.fields}
    records = instances_of(kind.pattern, root)
    for record in records[:WIDE_SAMPLE] + spread(records[WIDE_SAMPLE:], WIDE_SAMPLE) if is_sampled else records:
        cells: dict[WrapperField, list[Cell]] = {field: [] for field in kind.fields}
        for instance in _below(record, kind.pattern):
            if (field := fields.get(instance.pattern)) and (
                text := readers[field](content.runner.evaluation, instance.item)
            ):
                cells[field].append(_cell(content, field, str(text), instance.item)._replace(item=instance.item))
        yield Row(content, record.item, {field: tuple(found) for field, found in cells.items()})


def instances_of(pattern: str, root: Instance) -> list[Instance]:
    if root.pattern == pattern and not any(child.pattern == pattern and child.children for child in root.children):
        return [root]
    inner = (found for child in root.children for found in instances_of(pattern, child))
    return [root, *inner] if root.pattern == pattern else list(inner)


def _below(instance: Instance, avoiding: str | None = None) -> Iterator[Instance]:
    for child in instance.children:
        if child.pattern != avoiding or not child.children:
            yield child
            yield from _below(child, avoiding)


def _cell(content: PageContent, field: WrapperField, text: str, item: Item) -> Cell:
    if (element := element_of(item)) is None:
        return Cell.of(content, field, text, None, None)
    name = item.part if isinstance(item, Span) and isinstance(item.part, str) and element.attr(item.part) else None
    return Cell.of(content, field, text, element, name)
