"""Examples as they are typed on a command line or saved in a file, and the page that each belongs to."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pagelog.errors import UsageError
from pagelog.learning.examples.reformatted_values import respelt
from pagelog.learning.signals.values import Example
from pagelog.learning.synthesis.rule_runner import Reader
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
        raise UsageError(f'An example reads FIELD=VALUE, as in --example "title=Blue cup", not {entry!r:.80}.')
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
    """Each record goes to the page that shows it best: most of its values, then as its heading, then in its turn."""
    if len(pages) == 1:
        return [(pages[0], list(records))]
    readers = list(map(Reader, pages))
    found: list[list[Record]] = [[] for _ in pages]
    for turn, record in enumerate(records):
        fits = [(*_fit(record, reader), at == turn) for at, reader in enumerate(readers)]
        found[fits.index(max(fits))].append(record)
    return list(zip(pages, found, strict=True))


def _fit(record: Record, reader: Reader) -> tuple[int, bool]:
    example = respelt(Example.of(record, reader.page), reader)
    sightings = [reader.finder.sightings(value) for values in example.values.values() for value in values]
    is_heading = any(one.whole and one.element.closest("h1") for some in sightings for one in some)
    return sum(map(bool, sightings)), is_heading
