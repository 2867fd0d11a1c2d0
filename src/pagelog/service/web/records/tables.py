"""Records as the cells of a table. A cell is text; it is a link only if it is a whole http(s) URL."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pagelog.records.schema import Record, Schema
from pagelog.records.values import Money
from pagelog.service.alerts.formatting import NOTHING, shown
from pagelog.service.stored_records import title_of

_WEB_URL = re.compile(r"https?://[^\s/]+(\S*)")
_AMOUNTS = ("integer", "number", "money")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    link: str = ""
    is_number: bool = False

    @classmethod
    def of(cls, value: Any, whole: bool = False) -> Cell:
        if isinstance(value, str) and (url := _WEB_URL.fullmatch(value)):
            return cls(url[1].rstrip("/").rpartition("/")[2] or value, link=value)
        text = "" if value is None else value if whole and isinstance(value, str) else shown(value)
        return cls("" if text == NOTHING else text, is_number=type(value) in (int, Decimal, Money))


@dataclass(frozen=True, slots=True)
class Table:
    names: list[str]
    numbers: set[str]  # the columns that hold amounts
    rows: list[list[Cell]]

    @classmethod
    def of(cls, schema: Schema, records: Sequence[Record]) -> Table:
        """The column that names the records comes first, then the amounts, and the links last."""
        types = {field.name: field.type for kind in schema.kinds for field in kind.fields}
        first = records[0] if records else {}
        title = title_of(first, "")
        leading = next((name for name in types if title and str(first.get(name)).startswith(title)), None)
        names = sorted(types, key=lambda name: (name != leading, types[name] == "url", types[name] != "money"))
        numbers = {name for name in names if types[name] in _AMOUNTS}
        return cls(names, numbers, [[Cell.of(record.get(name)) for name in names] for record in records])
