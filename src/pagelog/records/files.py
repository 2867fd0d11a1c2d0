"""Reading records that a person saved as JSON, JSON Lines or CSV."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from pagelog.errors import UsageError
from pagelog.records.schema import Record

DELIMITERS = ",;\t|"
MAX_SIZE = 256 * 2**20

_BETWEEN_VALUES = re.compile(r"[\s,]*")
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?[^\S\n]*\n', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")
_Row = tuple[int, list[str]]  # its line and its cells


def read_records(path: str | Path) -> list[Record]:
    """The records in a file. A CSV cell is trimmed text, or None if it is blank."""
    path = Path(path)
    if path.stat().st_size > MAX_SIZE:
        raise UsageError(f"{path} is larger than the limit of {MAX_SIZE >> 20} MiB.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise UsageError(f'{path} is not UTF-8 text. Save it as JSON, or as "CSV UTF-8".') from None
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "["))
    records = _from_json(text, path) if is_json else _from_csv(text, path)
    if not records:
        raise UsageError(f"{path} holds no records. Give JSON objects, or a CSV header with rows under it.")
    return records


def _from_json(text: str, path: Path) -> list[Record]:
    values = _json_values(text, path)
    if len(values) == 1:
        values = _unwrapped(values[0])
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise UsageError(f'{path}: record {number} is not an object such as {{"name": "Cup"}}.')
    return values


def _json_values(text: str, path: Path) -> list[Any]:
    decoder, values, position = json.JSONDecoder(parse_float=Decimal), [], 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            found = f", at {text[error.pos]!r}" if error.pos < len(text) else ""
            raise UsageError(f"{path}, line {error.lineno}: this is not JSON. {error.msg}{found}.") from None
        except (RecursionError, ValueError):
            raise UsageError(f"{path}: its JSON nests too deeply, or holds a number that is too long.") from None
        values.append(value)
    return values


def _unwrapped(value: Any) -> list[Any]:
    """The records of an array, of an object that holds only such an array, or of one record."""
    if isinstance(value, dict) and len(value) == 1:
        [inner] = value.values()
        if isinstance(inner, list) and all(isinstance(item, dict) for item in inner):
            return inner
    return value if isinstance(value, list) else [value]


def _from_csv(text: str, path: Path) -> list[Record]:
    named = _NAMED_DELIMITER.match(text)
    if named:
        text = text[named.end() - 1 :]
    tables = [_rows(text, delimiter, path) for delimiter in (named[1] if named else DELIMITERS)]
    rows = max((_from_header(table) for table in tables), key=_regular_cells)
    if not rows:
        return []
    (line, header), *body = rows
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise UsageError(f"{path}, line {line}: two columns are named {repeated[0]}.")
    return [_record(header, row, path) for row in body if row[1] != header]


def _rows(text: str, delimiter: str, path: Path) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [_FORMULA_GUARD.sub("", cell.strip()) for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Is a quote left open?") from None
    return [row for row in rows if any(row[1])]


def _from_header(rows: list[_Row]) -> list[_Row]:
    """Leave out the titles and comments above the header: rows of one cell, in a table of several columns."""
    wide = [sum(map(bool, cells)) > 1 and not cells[0].startswith("# ") for _, cells in rows]
    first = wide.index(True) if any(wide) else 0
    widths = {len(cells) for _, cells in rows[first:]}
    # One column whose values hold the odd comma is not a table under a title.
    return rows[first:] if first < len(rows) - 1 and 1 not in widths else rows


def _regular_cells(rows: list[_Row]) -> tuple[int, int]:
    """Score a delimiter: by the cells in rows as wide as the header, and then by the fewest rows of other widths."""
    width = len(rows[0][1]) if rows else 0
    fitting = sum(len(cells) == width for _, cells in rows)
    return fitting * (width - 1), fitting - len(rows)


def _record(header: list[str], row: _Row, path: Path) -> Record:
    line, cells = row
    if any(cells[len(header) :]):
        raise UsageError(
            f"{path}, line {line}: {len(cells)} cells stand under {len(header)} column names. "
            "Put a value that holds the separator in double quotes."
        )
    cells = cells + [""] * (len(header) - len(cells))
    return {name: cell or None for name, cell in zip(header, cells, strict=False) if name}
