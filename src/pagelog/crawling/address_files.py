"""Reads a list of addresses: one on each line, or a column of a CSV file or a workbook."""

import codecs
import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from pagelog.crawling.source_list import UrlList
from pagelog.crawling.workbooks import Workbook
from pagelog.errors import UsageError
from pagelog.fetch.errors import FetchError, without_userinfo
from pagelog.fetch.urls import parse_url

_SAMPLED_LINES = 200  # that decide the delimiter
_DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
_PADDING = " \t\r\n\xa0\udca0\u200b\ufeff\x1a"
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"www\.\S+|[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(/\S*)?", re.IGNORECASE)
_IMAGE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)($|\?)", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![\d,;\t|])")  # "#1001" and "#,url" begin rows of a table
_LINE_END_COMMENT = re.compile(r"\s+#.*")
_NAME = re.compile(r"[^\W\d_][\w'-]*")
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Row(NamedTuple):
    place: str  # such as "line 7"
    cells: dict[int, str]  # those that are not blank, by column


def read_addresses(path: Path) -> Iterator[str]:
    """Stream a file's addresses, each once. An entry that is no address raises a UsageError when it is reached."""
    try:
        with path.open("rb") as stream:
            yield from _addresses(stream, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None


def parse_addresses(data: bytes, name: str = "") -> Iterator[str]:
    """The same as `read_addresses`, for an upload or a pasted text. `name` is only for messages."""
    return _addresses(io.BufferedReader(io.BytesIO(data)), name)


def _addresses(stream: io.BufferedReader, name: str) -> Iterator[str]:
    head = stream.peek(4)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{name or 'The list'} is an old or an encrypted workbook. Save it as .xlsx or as CSV.")
    entries = _in_workbook(stream, name) if head.startswith(b"PK\3\4") else _in_text(stream, head, name)
    addresses = filter(UrlList().add, entries)
    if not (first := next(addresses, None)):
        raise UsageError(f"{name or 'The list'} holds no address. Each must begin with https:// or http://.")
    yield first
    yield from addresses


def _in_workbook(stream: BinaryIO, name: str) -> Iterator[str]:
    try:
        book = Workbook(stream)
        for sheet in book.sheets:
            rows = (
                _row(name, f"sheet {sheet}, row {number}", ((at, _target(*cell)) for at, cell in cells.items()))
                for number, cells in book.rows(sheet)
            )
            yield from _address_column(rows)
    except (BadZipFile, ParseError, LookupError, ValueError, EOFError, RuntimeError, zlib.error) as error:
        raise UsageError(f"{name or 'The list'} cannot be read as an .xlsx workbook: {error}.") from None


def _target(text: str, link: str) -> str:
    """What a cell stands for. An address that it shows in full wins, as typing over a cell keeps its old link."""
    is_shown = _ADDRESS.fullmatch(text.strip(_PADDING)) and not text.endswith(("…", "..."))
    return link.replace(" ", "%20") if _ADDRESS.match(link) and not is_shown else text


def _in_text(stream: BinaryIO, head: bytes, name: str) -> Iterator[str]:
    encoding = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    # Bytes of another encoding matter only if they are in an address.
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
        lines = ("\n" if _COMMENT.match(line) else line for line in text)
        try:
            sample = list(islice(lines, _SAMPLED_LINES))
            if any("\0" in line for line in sample):
                raise UnicodeError
            yield from _address_column(_text_rows(chain(sample, lines), _delimiter(sample, name), name))
        except UnicodeError:
            raise UsageError(f"{name or 'The list'} is no text that can be read. Save it as UTF-8.") from None


def _text_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[_Row]:
    if not delimiter:
        for number, line in enumerate(lines, 1):
            yield _row(name, f"line {number}", [(0, _LINE_END_COMMENT.sub("", line).strip(_PADDING).strip('"<>'))])
        return
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield _row(name, f"line {number}", enumerate(cells))
            number = reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{_place(name, f'line {number}')}: a quotation mark is not closed where its cell ends."
        ) from None


def _row(name: str, place: str, cells: Iterable[tuple[int, str]]) -> _Row:
    filled = {column: text for column, cell in cells if (text := cell.strip(_PADDING))}
    return _Row(_place(name, place), {} if _COMMENT.match(filled.get(0, "")) else filled)


def _place(name: str, place: str) -> str:
    return f"{name}, {place}" if name else place[0].upper() + place[1:]


def _delimiter(lines: list[str], name: str) -> str:
    """The character between the columns, or "" for one address on each line. Addresses may hold such characters."""
    entries = [(number, line.strip(_PADDING)) for number, line in enumerate(lines, 1) if "://" in line]
    if not entries:
        return ""
    above = lines[: entries[0][0] - 1]
    header = next((line for line in reversed(above) if line.strip(_PADDING)), "")
    found = {mark: rows for mark in _DELIMITERS if 2 * len(rows := _split_rows(lines, mark)) > len(entries)}
    mark = max(found, key=lambda mark: (mark in header, len(found[mark])), default="")
    if not mark or mark in header or not all(_ADDRESS.fullmatch(line) for _, line in entries):
        return mark
    if all(not cell or _ADDRESS.match(cell) for row in found[mark] for cell in row):
        return mark
    if header or len(found[mark]) < len(entries):
        return ""
    if all(map(_has_name_column, found[mark])):
        return mark
    raise UsageError(
        f"{_place(name, f'line {entries[0][0]}')}: the {_DELIMITERS[mark]} may belong to the address or begin a "
        f'column. Add a first line that names the columns: "url" alone, or such as "url{mark}name".'
    )


def _has_name_column(row: list[str]) -> bool:
    """Whether a name follows the address, as in "…/p/7,Lamp". In "…?towns=Leeds,York" it may go on with a list."""
    return _is_name(row[1].strip(_PADDING)) and not _is_name(re.split("[/=]", row[0])[-1])


def _is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not text[0].islower() and not text.isupper()


def _split_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """The rows that have several cells by this delimiter, one of them an address."""
    rows = csv.reader(
        (line[: csv.field_size_limit() // _SAMPLED_LINES] for line in lines), delimiter=delimiter, skipinitialspace=True
    )
    return [row for row in rows if len(row) > 1 and any(_ADDRESS.fullmatch(cell.strip(_PADDING)) for cell in row)]


def _address_column(rows: Iterable[_Row]) -> Iterator[str]:
    """The entries of the one column that holds addresses. Titles and a header may stand above them."""
    column: int | None = None
    above: dict[int, _Row] = {}  # for each column, its first entry that was meant as an address
    header: dict[int, str] = {}
    for row in rows:
        addresses = {at: cell for at, cell in row.cells.items() if _ADDRESS.fullmatch(cell)}
        pages = {at: cell for at, cell in addresses.items() if not _IMAGE.search(cell)}
        if column is None:
            if not addresses:
                header = row.cells or header
                above = {at: row for at, cell in row.cells.items() if _is_attempt(cell)} | above
                continue
            column = min(pages or addresses)
            if column in above:
                _checked(above[column], column)
        if others := [at for at, cell in pages.items() if cell != row.cells.get(column)]:
            first, second = (repr(header[at]) if at in header else at + 1 for at in sorted([column, others[0]]))
            raise UsageError(f"{row.place}: columns {first} and {second} both hold addresses. Keep only one of them.")
        if row.cells.get(column) not in (None, header.get(column)):
            yield _checked(row, column)
    if column is None:
        for at, row in above.items():
            _checked(row, at)


def _is_attempt(cell: str) -> bool:
    return bool((re.search(r"^\w+:?/|://", cell) and "." in cell) or _BARE_ADDRESS.fullmatch(cell))


def _checked(row: _Row, column: int) -> str:
    cell = row.cells[column]
    shown = without_userinfo(cell)[:100]
    if _UNDECODED.search(cell):
        raise UsageError(f"{row.place}: it is not UTF-8 text. Save the file as UTF-8.")
    if not _ADDRESS.fullmatch(cell):
        advice = "It must begin with https:// or http://, and hold no space."
        advice = f"Write https://{shown}" if _BARE_ADDRESS.fullmatch(cell) else advice
        raise UsageError(f"{row.place}: {shown!r} is no address. {advice}")
    try:
        parse_url(cell)
    except FetchError as error:
        raise UsageError(f"{row.place}: {shown!r}: {error.reason}") from None
    return cell
