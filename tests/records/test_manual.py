"""The examples in docs/values.md."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from pagelog.records.diff import changed_fields
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import Unreadable, reader
from pagelog.records.schema import Field
from pagelog.records.values import to_text

MANUAL = (Path(__file__).parents[2] / "docs" / "values.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("type", "text", "value"), re.findall(r"(?m)^\| (\w+) \| `(.+?)` \| `?(.+?)`? \|$", MANUAL))
def test_values(type, text, value):
    try:
        read = to_text(reader(type)(text, LocaleHints(now=datetime(2026, 12, 31, 12, 30, tzinfo=UTC))))
    except Unreadable:
        read = "unreadable"
    assert read == value


CHANGES = re.findall(r"(?m)^\| `(.+?)` \| `(.+?)` \| (\d+) \| (yes|no) \|$", MANUAL)


@pytest.mark.parametrize(("old", "new", "hours", "answer"), CHANGES)
def test_changes(old, new, hours, answer):
    changed = changed_fields({"x": old}, {"x": new}, Field("item", fields=(Field("x"),)), timedelta(hours=int(hours)))
    assert bool(changed) == (answer == "yes")
