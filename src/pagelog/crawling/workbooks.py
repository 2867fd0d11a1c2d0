"""Streams the texts and links of an Excel workbook's cells.

openpyxl gives links only when it loads a whole workbook, and then fills every range that the file names.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

MAX_UNPACKED = 256 * 2**20

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_CELL_NAME = re.compile(r"([A-Z]{1,3})(\d+)")

Cells = dict[int, tuple[str, str]]  # by column, from 0: the text and the link


class Workbook:
    """An .xlsx file. A broken one raises the errors of `zipfile` and of the XML parser."""

    def __init__(self, stream: BinaryIO) -> None:
        self._zip = ZipFile(stream)
        if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED >> 20} MiB")
        parts = {
            name: posixpath.normpath(posixpath.join("/xl", target))[1:]
            for name, target in self._targets("xl/workbook.xml").items()
        }
        self.sheets = {
            sheet.get("name", ""): parts[_relation(sheet)]
            for sheet in self._elements("xl/workbook.xml", "sheet")
            if sheet.get("state", "visible") == "visible"
        }
        shared = [part for part in parts.values() if "sharedstrings" in part.lower()]
        self._strings = [_text(item) for part in shared for item in self._elements(part, "si")]

    def rows(self, sheet: str) -> Iterator[tuple[int, Cells]]:
        """Each row of a sheet, with its number."""
        links, number = self._links(self.sheets[sheet]), 0
        for row in self._elements(self.sheets[sheet], "row"):
            number, column, cells = int(row.get("r", number + 1)), -1, {}
            for cell in row.iterfind("{*}c"):
                column = _place(cell.attrib["r"])[0] if "r" in cell.attrib else column + 1
                formula = _LINK_FORMULA.match(cell.findtext("{*}f", ""))
                cells[column] = self._value(cell), formula[1] if formula else links.get((column, number), "")
            yield number, cells

    def _value(self, cell: Element) -> str:
        if (inline := cell.find("{*}is")) is not None:
            return _text(inline)
        value = cell.findtext("{*}v", "")
        return self._strings[int(value)] if value and cell.get("t") == "s" else value

    def _links(self, part: str) -> dict[tuple[int, int], str]:
        targets = self._targets(part)
        return {
            _place(link.attrib["ref"]): "#".join(filter(None, [targets[_relation(link)], link.get("location")]))
            for link in (self._elements(part, "hyperlink") if targets else ())
            if _relation(link) in targets
        }

    def _targets(self, part: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        if (relations := f"{folder}/_rels/{name}.rels") not in self._zip.namelist():
            return {}
        return {each.attrib["Id"]: each.attrib["Target"] for each in self._elements(relations, "Relationship")}

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        with self._zip.open(part) as stream:
            for _, element in iterparse(stream):
                name = element.tag.rpartition("}")[2]
                if name == tag:
                    yield element
                if name in (tag, "row"):
                    element.clear()


def _relation(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def _text(item: Element) -> str:
    return "".join(run.text or "" for path in ("{*}t", "{*}r/{*}t") for run in item.iterfind(path))


def _place(name: str) -> tuple[int, int]:
    """The column and the row of a cell such as B7, or of a range's first cell."""
    if not (found := _CELL_NAME.match(name)):
        raise ValueError(f"{name!r} names no cell")
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(found[1][::-1])) - 1, int(found[2])
