"""Rules as tick boxes and rows of a form, and back."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pagelog.records.schema import Schema
from pagelog.service.rules import stock_field

EVENTS = {"new": "A record is new", "changed": "A record changes", "gone": "A record is gone", "back": "One comes back"}
STOCK_EVENTS = {"back in stock": "It is back in stock", "sold out": "It sells out"}
TESTS = {
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "=": "is",
    "!=": "is not",
    "contains": "contains",
    "drops": "drops by",
    "rises": "rises by",
    "changes": "changes",
}
ROWS = 3
_BARE = re.compile(r"[\d.,]+%?")
_ROW = re.compile(rf'(\w+|`[^`]+`) ({"|".join(TESTS)})(?: ({_BARE.pattern}|"[^"\\]*"))?')


def events_for(schema: Schema) -> dict[str, str]:
    """The rules that have a tick box, with their labels."""
    return EVENTS | STOCK_EVENTS if stock_field(schema) else EVENTS


def condition(field: str, test: str, value: str) -> str:
    name = field if field.isidentifier() else f"`{field}`"
    if test == "changes" or not value:
        return f"{name} {test}"
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f"{name} {test} {value}" if _BARE.fullmatch(value) else f'{name} {test} "{escaped}"'


def from_form(data: Mapping[str, Any], names: Mapping[str, str]) -> list[str]:
    """The rules that a form gives. `names` maps the fields to their new names."""
    rows = [(data[f"field{n}"], data[f"test{n}"], data[f"value{n}"]) for n in range(ROWS)]
    conditions = [condition(names.get(field, field), test, value) for field, test, value in rows if field]
    joined = [" and ".join(conditions)] if conditions and data["joint"] == "and" else conditions
    return [*data["events"], *joined, *filter(str.strip, data["written"].splitlines())]


def to_form(rules: Sequence[str], fields: Sequence[str], events: Mapping[str, str] = EVENTS) -> dict[str, Any]:
    """A form's initial data. Rules that its rows cannot show stay as text."""
    others = [rule for rule in rules if rule not in events]
    joint = "and" if others and " and " in others[0] else "or"
    parts = others[0].split(" and ") if joint == "and" else others[:ROWS]
    rows = [row for part in parts if (row := _ROW.fullmatch(part)) and row[1].strip("`") in fields]
    if len(rows) < len(parts) or len(rows) > ROWS:
        rows = []
    written = others[1 if rows and joint == "and" else len(rows) :]
    data = {"events": [rule for rule in rules if rule in events], "joint": joint, "written": "\n".join(written)}
    for n, row in enumerate(rows):
        data |= {f"field{n}": row[1].strip("`"), f"test{n}": row[2], f"value{n}": (row[3] or "").strip('"')}
    return data
