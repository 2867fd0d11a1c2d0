"""Reading XML so that no DTD or entity ever opens a file or the network."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from pagelog.errors import WrapperError

XmlElement = etree._Element
SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "remove_pis": True}
MAX_FILE = 32 * 2**20

_DECLARED = re.compile(rb"<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>", re.IGNORECASE)
_PLACE = re.compile(r", line \d+, column \d+$")
_HINTS = {
    "ERR_NAME_REQUIRED": "a bare & or < must be written &amp; or &lt;",
    "ERR_UNDECLARED_ENTITY": "entities are never read from other files; write the character itself",
    "WAR_UNDECLARED_ENTITY": "entities are never read from other files; write the character itself",
    "ERR_ENTITYREF_SEMICOL_MISSING": "a bare & must be written &amp;",
    "ERR_ATTRIBUTE_NOT_STARTED": 'put the value in straight quotes (")',
    "ERR_INVALID_ENCODING": "save the file as UTF-8, or name its encoding in <?xml ...?>",
}


@dataclass(frozen=True, slots=True)
class Fault:
    """What is wrong with an XML text, and where."""

    line: int
    message: str
    column: int = 1
    path: str | None = None  # the element's, such as /UDB/STAFF[2]

    @classmethod
    def of(cls, error: etree.XMLSyntaxError) -> Fault:
        line, column = error.position
        hint = next((hint for name, hint in _HINTS.items() if getattr(etree.ErrorTypes, name) == error.code), None)  # type: ignore[attr-defined]
        message = _PLACE.sub("", error.msg).strip()
        return cls(max(line, 1), f"{message} ({hint})" if hint else message, max(column, 1))

    def error(self, text: str, name: str | None) -> WrapperError:
        lines = text.split("\n")[: self.line]
        offset = sum(len(line) + 1 for line in lines[:-1]) + min(self.column - 1, len(lines[-1]))
        return WrapperError(self.message, text, offset, name)


class FixedTextResolver(etree.Resolver):
    """Answers the parser's first request for a file with a given text, and every other with a blank."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.asked: list[str] = []

    def resolve(self, url: str, public_id: str, context: object) -> Any:  # type: ignore[override]
        # With no answer, or an empty one, libxml2 would open the file itself.
        self.asked.append(url)
        text = self.text if len(self.asked) == 1 else ""
        return self.resolve_string(text + " ", context, base_url=None)


def read_file(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE + 1)
    except OSError as error:
        raise WrapperError(f"cannot read it: {error.strerror}", name=str(path)) from None
    if len(data) > MAX_FILE:
        raise WrapperError(f"it is larger than the limit of {MAX_FILE >> 20} MiB", name=name)
    return data


def decode(data: bytes | str, name: str | None) -> str:
    """An XML file's text, in the encoding that XML's rules give it, with plain line ends."""
    if isinstance(data, bytes):
        declared = _DECLARED.match(data)
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else declared[1].decode() if declared else "utf-8"
        try:
            data = data.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise WrapperError(f"{error}; save the file as UTF-8", name=name) from None
    return re.sub(r"\r\n?", "\n", data.removeprefix("\ufeff"))


def without_declaration(text: str) -> str:
    """Blank out <?xml ...?>, whose encoding no longer applies. Every other character keeps its line and column."""
    return _DECLARATION.sub(lambda found: re.sub(".", " ", found[0]), text)


def parse_xml(text: str, name: str | None = None, huge: bool = False) -> XmlElement:
    """The root of a well-formed text. `huge` lifts the parser's limits on depth and on the size of one text."""
    data = without_declaration(text).encode(errors="replace")
    try:
        return etree.fromstring(data, etree.XMLParser(huge_tree=huge, **SAFE))
    except etree.XMLSyntaxError as error:
        raise Fault.of(error).error(text, name) from None


def elements_in(element: XmlElement) -> list[XmlElement]:
    return list(element.iterchildren("*"))
