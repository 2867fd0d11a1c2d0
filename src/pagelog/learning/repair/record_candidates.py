"""Guesses at the rule for the new records: the old rule, one learned from returning values, and discovered lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pagelog.errors import PagelogError
from pagelog.learning.discovery import find_lists
from pagelog.learning.examples import study
from pagelog.learning.model import Plan, RuleBody
from pagelog.learning.repair.extracted_records import Row, Table
from pagelog.learning.repair.page_content import View, nodes_of
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.signals.values import Value
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Node

RECORDS_SOUGHT = 120
EXAMPLES = 30
LISTS = 4


@dataclass(frozen=True, slots=True)
class Guess:
    record: tuple[RuleBody, ...]  # none: the wrapper's own rules
    columns: tuple[tuple[RuleBody, ...], ...] = ()  # rules that may give its fields
    prominence: float = 0.0  # the log-odds that it is the page's main list

    @classmethod
    def of(cls, plan: Plan, prominence: float = 0.0) -> Guess:
        return cls(plan.record, tuple(column.rules for column in plan.columns), prominence)


def relearned(old: Table, views: Sequence[View]) -> Guess | None:
    """From the old records that the new pages still have."""
    examples: dict[View, list[Mapping[str, object]]] = {view: [] for view in views}
    for row in spread(old.filled, RECORDS_SOUGHT):
        for view, record in ((view, _sighted(row, view)) for view in views):
            names = [slot for slot in old.names if row[slot]] or [slot for slot in old.part.slots if row[slot]]
            if 2 * sum(slot.pattern in record for slot in names) > len(names) - bool(old.names):
                examples[view].append(record)
                break
    return _learned(examples)


def refined(rows: Sequence[Row], unwanted: Sequence[Row]) -> Guess | None:
    """From the best records of another guess: the learner finds their kin, and leaves the rest out."""
    examples: dict[View, list[Mapping[str, object]]] = {}
    for row in spread(rows, EXAMPLES):
        examples.setdefault(row.view, []).append(
            {slot.pattern: _given(slot, [cell.text for cell in cells]) for slot, cells in row.cells.items() if cells}
        )
    return _learned(examples, [node for row in unwanted for node in nodes_of(row.item)[:1]])


def _learned(examples: Mapping[View, Sequence[Mapping[str, object]]], not_records: Sequence[Node] = ()) -> Guess | None:
    given = [(view.page, spread(records, EXAMPLES)) for view, records in examples.items() if records]
    try:
        plan = study(given, not_records).plan
    except PagelogError:
        return None
    return Guess.of(plan) if plan.record else None


def discovered(view: View) -> Iterator[Guess]:
    return (Guess.of(listing.plan, listing.score) for listing in find_lists(view.page, LISTS, minor=True))


def _sighted(row: Row, view: View) -> dict[str, object]:
    record: dict[str, object] = {}
    for slot, cells in row.cells.items():
        texts = [view.as_written(cell.address) or cell.text for cell in cells]
        if texts := [text for text in texts if view.reader.finder.sightings(Value.of(text, view.page))]:
            record[slot.pattern] = _given(slot, texts)
    return record


def _given(slot: Slot, texts: list[str]) -> object:
    return texts if slot.count in ("many", "any") or texts[1:] else texts[0]
