"""Parse examples that are typed on a command line or saved in a file, and find the page that each belongs to."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pagelog.errors import Hint, UsageError
from pagelog.learning.examples.training_set import ExampleRecord
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.page import Page
from pagelog.records.schema import Record

LIST_SUFFIX = "[]"


def typed_records(entries: Sequence[str]) -> list[Record]:
    """The records of FIELD=VALUE entries. A repeated field starts the next record, and FIELD[] adds to a list."""
    pairs = list(map(_pair, entries))
    counts = Counter(name for name, _ in pairs)
    if len(set(counts.values())) == 1 and not any(name.endswith(LIST_SUFFIX) for name in counts):
        # Every record has every field, so they may as well be given field by field.
        columns = ([value for other, value in pairs if other == name] for name in counts)
        return [dict(zip(counts, row, strict=True)) for row in zip(*columns, strict=True)]
    records: list[Record] = [{}]
    for name, value in pairs:
        if name.endswith(LIST_SUFFIX):
            records[-1].setdefault(name, []).append(value)
        else:
            records += [{}] * (name in records[-1])
            records[-1][name] = value
    return [{name.removesuffix(LIST_SUFFIX): value for name, value in record.items()} for record in records]


def _pair(entry: str) -> tuple[str, str | None]:
    name, equals, value = entry.partition("=")
    if not equals or not name.strip().removesuffix(LIST_SUFFIX):
        message = f'An example reads FIELD=VALUE, as in "title=Blue cup", not {entry!r:.80}.'
        raise UsageError(message, hint=Hint('--example "title=', replaces='"title='))
    return name.strip(), value.strip() or None


def saved_record(record: Record) -> Record:
    """A blank cell is one that nobody filled in. Lists and money are read as Pagelog writes them."""
    values = {name: _saved_value(value) for name, value in record.items() if value not in (None, "")}
    return {name: value for name, value in values.items() if not _is_currency_of(name, values)}


def _saved_value(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"amount", "currency"}:
        return value["amount"]
    if isinstance(value, str) and re.match(r'\[\s*["\]]', value):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _is_currency_of(name: str, values: Mapping[str, object]) -> bool:
    return name.endswith("_currency") and name.removesuffix("_currency") in values


def by_page(pages: Sequence[Page], records: Sequence[Record]) -> list[tuple[Page, list[Record]]]:
    """Each record goes to the page that shows it best: by its values, then by the heading, then in order."""
    if len(pages) == 1:
        return [(pages[0], list(records))]
    runners = list(map(RuleRunner, pages))
    found: list[list[Record]] = [[] for _ in pages]
    for turn, record in enumerate(records):
        matches = [(*_match(record, runner), at == turn) for at, runner in enumerate(runners)]
        found[matches.index(max(matches))].append(record)
    return list(zip(pages, found, strict=True))


def _match(record: Record, runner: RuleRunner) -> tuple[int, bool]:
    example = ExampleRecord.of(record, runner.page).as_on_page(runner)
    occurrences = [runner.search.occurrences(value) for values in example.values.values() for value in values]
    is_heading = any(one.whole and one.element.closest("h1") for some in occurrences for one in some)
    return sum(map(bool, occurrences)), is_heading
