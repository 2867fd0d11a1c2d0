"""What one part of a wrapper reads from some pages: its records' raw values, and where each stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pagelog.elog import Instance, Item, Span
from pagelog.elog.items import node_of
from pagelog.elog.values import value_reader
from pagelog.learning.repair.page_content import View
from pagelog.learning.repair.wrapper_structure import Part, Slot
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Element
from pagelog.page.folding import fold_text
from pagelog.page.urls import URL_ATTRIBUTES

GLANCED = 100
# What it takes for a field's values to tell one record from another.
DISTINCT = 0.8
SHORTEST_NAME = 5
QUANTITIES = ("integer", "number", "money", "date", "datetime", "duration", "bool")


class Cell(NamedTuple):
    text: str
    element: Element | None
    attribute: str | None
    address: str | None  # if it is a link
    key: str  # equal for the same value in two designs

    @classmethod
    def of(cls, view: View, slot: Slot, text: str, element: Element | None, attribute: str | None) -> Cell:
        is_link = slot.type == "url" or (attribute in URL_ATTRIBUTES and slot.type is None and "/" in text)
        address = view.address(text) if is_link else None
        return cls(text, element, attribute, address, address or fold_text(text))


Cells = tuple[Cell, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    view: View
    item: Item | None  # None where the wrapper's language does not tell
    cells: Mapping[Slot, Cells]  # a field that a missing page leaves unknown is not there

    def __getitem__(self, slot: Slot) -> Cells:
        return self.cells.get(slot, ())

    def keys(self, slot: Slot) -> set[str]:
        return {cell.key for cell in self[slot]}

    @property
    def is_blank(self) -> bool:
        return not any(self.cells.values())


@dataclass(frozen=True, eq=False)
class Table:
    part: Part
    views: Sequence[View]
    rows: Sequence[Row]

    @cached_property
    def filled(self) -> list[Row]:
        return [row for row in self.rows if not row.is_blank]

    @property
    def fill(self) -> float:
        return len(self.filled) / max(1, len(self.rows))

    @property
    def records(self) -> Sequence[Row]:
        """A list's blank rows are no records, but a page that gives nothing is one that lacks its fields."""
        return self.filled if self.part.is_list else self.rows

    @cached_property
    def names(self) -> list[Slot]:
        """The fields whose values tell a record from the others, the key's first."""
        slots = [slot for slot in self.part.slots if self._names_records(slot)]
        return sorted(slots, key=lambda slot: (not slot.is_key, -sum(bool(row[slot]) for row in self.rows)))

    def own_values(self, slot: Slot) -> dict[Row, Cell]:
        """Each record's value, if no other record has it and it is too long to turn up by chance."""
        counts = Counter(row[slot][0].key for row in self.rows if row[slot])
        firsts = ((row, row[slot][0]) for row in self.rows if row[slot])
        return {row: cell for row, cell in firsts if counts[cell.key] == 1 and len(cell.key) >= SHORTEST_NAME}

    def on(self, view: View) -> Table:
        return Table(self.part, [view], [row for row in self.rows if row.view is view])

    def _names_records(self, slot: Slot) -> bool:
        keys = [row[slot][0].key for row in self.filled if row[slot]]
        is_distinct = len(keys) >= len(self.filled) / 2 and len(set(keys)) >= DISTINCT * len(keys) > 0
        return is_distinct and (slot.is_key or slot.type not in QUANTITIES) and bool(self.own_values(slot))


def rows_in(part: Part, view: View, root: Instance, is_glance: bool = False) -> Iterator[Row]:
    """A glance reads the first records of a long list, and some of the rest."""
    readers = {slot: value_reader(slot.name, slot.type, raw=True) for slot in part.slots}
    slots = {slot.pattern: slot for slot in part.slots}
    records = instances_of(part.pattern, root)
    for record in records[:GLANCED] + spread(records[GLANCED:], GLANCED) if is_glance else records:
        cells: dict[Slot, list[Cell]] = {slot: [] for slot in part.slots}
        for instance in _below(record, part.pattern):
            if (slot := slots.get(instance.pattern)) and (text := readers[slot](view.reader.evaluation, instance.item)):
                cells[slot].append(_cell(view, slot, str(text), instance.item))
        yield Row(view, record.item, {slot: tuple(found) for slot, found in cells.items()})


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


def _cell(view: View, slot: Slot, text: str, item: Item) -> Cell:
    node = node_of(item)
    element = node if isinstance(node, Element) or node is None else node.parent
    if not isinstance(element, Element):
        return Cell.of(view, slot, text, None, None)
    name = item.part if isinstance(item, Span) and isinstance(item.part, str) and element.attr(item.part) else None
    return Cell.of(view, slot, text, element, name)
