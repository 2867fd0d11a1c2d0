"""Records as the cells of a table. A cell is text; it is a link only if it is a whole http(s) URL."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pagelog.records.schema import Record, Schema
from pagelog.records.values import Money
from pagelog.service.alerts.formatting import NOTHING, format_value
from pagelog.service.stored_records import title_of

_WEB_URL = re.compile(r"https?://[^\s/]+(\S*)")
_AMOUNTS = ("integer", "number", "money")


@dataclass(frozen=True, slots=True)
class TableCell:
    text: str
    link: str = ""
    is_number: bool = False

    @classmethod
    def of(cls, value: Any, whole: bool = False) -> TableCell:
        if isinstance(value, str) and (url := _WEB_URL.fullmatch(value)):
            return cls(url[1].rstrip("/").rpartition("/")[2] or value, link=value)
        text = "" if value is None else value if whole and isinstance(value, str) else format_value(value)
        return cls("" if text == NOTHING else text, is_number=type(value) in (int, Decimal, Money))


@dataclass(frozen=True, slots=True)
class HtmlTable:
    names: list[str]
    numbers: set[str]  # the columns that hold amounts
    rows: list[list[TableCell]]

    @classmethod
    def of(cls, schema: Schema, records: Sequence[Record]) -> HtmlTable:
        """The column that names the records comes first, then the amounts, and the links last."""
        types = {field.name: field.type for kind in schema.kinds for field in kind.fields}
        first = records[0] if records else {}
        title = title_of(first, "")
        leading = next((name for name in types if title and str(first.get(name)).startswith(title)), None)
        names = sorted(types, key=lambda name: (name != leading, types[name] == "url", types[name] != "money"))
        numbers = {name for name in names if types[name] in _AMOUNTS}
        return cls(names, numbers, [[TableCell.of(record.get(name)) for name in names] for record in records])
