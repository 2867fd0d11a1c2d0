"""Candidates for the new records' rule: the old rule, one learned from returning values, and discovered lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pagelog.errors import PagelogError
from pagelog.learning.discovery import find_lists
from pagelog.learning.examples import study
from pagelog.learning.model import Plan, RuleBody
from pagelog.learning.repair.extracted_records import Cells, Row, RowSet
from pagelog.learning.repair.page_content import PageContent, nodes_of
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.sampling import FULL_SAMPLE, QUICK_SAMPLE, WIDE_SAMPLE, spread
from pagelog.page import Node


@dataclass(frozen=True, slots=True)
class RecordCandidate:
    record: tuple[RuleBody, ...]  # none: the wrapper's own rules
    columns: tuple[tuple[RuleBody, ...], ...] = ()  # rules that may give its fields
    prominence: float = 0.0  # the log-odds that it is the page's main list

    @classmethod
    def of(cls, plan: Plan, prominence: float = 0.0) -> RecordCandidate:
        return cls(plan.record, tuple(column.rules for column in plan.columns), prominence)


def relearned(old: RowSet, contents: Sequence[PageContent], missed: Sequence[Row] = ()) -> RecordCandidate | None:
    """Learn from the old records that the new pages still have. Those that another rule `missed` are sure to count."""
    examples: dict[PageContent, list[Mapping[str, object]]] = {content: [] for content in contents}
    chosen = {*spread(missed, QUICK_SAMPLE), *spread(old.filled, QUICK_SAMPLE if missed else WIDE_SAMPLE)}
    for row in filter(chosen.__contains__, old.filled):
        for content, record in ((content, _values_on_page(row, content)) for content in contents):
            names = [field for field in old.names if row[field]] or [field for field in old.kind.fields if row[field]]
            if 2 * sum(field.pattern in record for field in names) > len(names) - bool(old.names):
                examples[content].append(record)
                break
    return _learned(examples)


def refined(rows: Sequence[Row], unwanted: Sequence[Row]) -> RecordCandidate | None:
    """Learn from the best records of another candidate, to take those like them and leave the rest out."""
    examples: dict[PageContent, list[Mapping[str, object]]] = {}
    for row in spread(rows, FULL_SAMPLE):
        examples.setdefault(row.content, []).append(
            {field.pattern: _given(field, [cell.text for cell in cells]) for field, cells in _lasting(row) if cells}
        )
    return _learned(examples, [node for row in unwanted for node in nodes_of(row.item)[:1]])


def _learned(
    examples: Mapping[PageContent, Sequence[Mapping[str, object]]], not_records: Sequence[Node] = ()
) -> RecordCandidate | None:
    given = [(content.page, spread(records, FULL_SAMPLE)) for content, records in examples.items() if records]
    try:
        plan = study(given, not_records).plan
    except PagelogError:
        return None
    return RecordCandidate.of(plan) if plan.record else None


def discovered(content: PageContent) -> Iterator[RecordCandidate]:
    return (RecordCandidate.of(listing.plan, listing.score) for listing in find_lists(content.page, minor=True))


def _values_on_page(row: Row, content: PageContent) -> dict[str, object]:
    record: dict[str, object] = {}
    for field, cells in _lasting(row):
        texts = [content.as_written(cell.address) or cell.text for cell in cells]
        if texts := [text for text in texts if content.runner.search.occurrences(ExampleValue.of(text, content.page))]:
            record[field.pattern] = _given(field, texts)
    return record


def _lasting(row: Row) -> list[tuple[WrapperField, Cells]]:
    return [(field, cells) for field, cells in row.cells.items() if not field.is_incidental]


def _given(field: WrapperField, texts: list[str]) -> object:
    return texts if field.count in ("many", "any") or texts[1:] else texts[0]
