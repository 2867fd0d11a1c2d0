"""The elements of generated documents."""

from __future__ import annotations

from dataclasses import dataclass, field

from lxml import etree

from pagelog.errors import PagelogError
from pagelog.page.xml import xml_text
from pagelog.wondel.xmlfiles import XmlElement

ROOT = "UDB"
COMMENT = "#comment"
OWN_TEXT, ANYTHING = "", "*"  # gaps that are not a child's name
MAX_ELEMENTS = 2_000_000
MAX_CHARACTERS = 200_000_000
MAX_DEPTH = 200


@dataclass(slots=True, eq=False)
class GeneratedItem:
    """An immutable element of a generated document. Collecting one shares it and copies nothing."""

    name: str
    content: tuple[GeneratedItem | str, ...] = ()
    gaps: frozenset[str] = frozenset()  # the children that lack something because a page could not be read
    attributes: tuple[tuple[str, str], ...] = ()
    size: int = field(init=False, default=1)
    length: int = field(init=False, default=0)
    depth: int = field(init=False, default=1)

    def __post_init__(self) -> None:
        for part in self.content:
            if isinstance(part, str):
                self.length += len(part)
            else:
                self.size += part.size
                self.length += part.length
                self.depth = max(self.depth, part.depth + 1)
                if part.gaps:
                    self.gaps |= {part.name}
        _check(self.name, self.size, self.length, self.depth)

    @property
    def children(self) -> list[GeneratedItem]:
        return [part for part in self.content if isinstance(part, GeneratedItem) and part.name != COMMENT]

    @property
    def text(self) -> str:
        """Its own text, without its children's."""
        return " ".join(part for part in self.content if isinstance(part, str))


@dataclass(slots=True)
class SizeCounter:
    """Counts elements as they are made, since nested loops could fill the memory before their root exists."""

    size: int = 0
    length: int = 0

    def count(self, item: GeneratedItem) -> GeneratedItem:
        self.size += 1
        self.length += len(item.text)
        _check(item.name, self.size, self.length, 0)
        return item


def _check(name: str, size: int, length: int, depth: int) -> None:
    if size > MAX_ELEMENTS or length > MAX_CHARACTERS or depth > MAX_DEPTH:
        raise PagelogError(
            f"At {name}, the output grew past the limit of {MAX_ELEMENTS:,} elements, "
            f"{MAX_CHARACTERS:,} characters or {MAX_DEPTH} levels."
        )


def item_of(element: XmlElement) -> GeneratedItem:
    if not isinstance(element.tag, str):
        return GeneratedItem(COMMENT, (element.text or "",))
    content: list[GeneratedItem | str] = [element.text or ""]
    for child in element:
        content += item_of(child), child.tail or ""
    parts = (" ".join(part.split()) if isinstance(part, str) else part for part in content)
    attributes = tuple((_local(str(name)), str(value)) for name, value in element.items())
    return GeneratedItem(_local(element.tag), tuple(filter(None, parts)), attributes=attributes)


def to_xml(item: GeneratedItem) -> str:
    return etree.tostring(_element(item), encoding="unicode", pretty_print=True)


def _element(item: GeneratedItem) -> XmlElement:
    element = etree.Element(item.name)
    element.text = xml_text(item.text) or None
    element.extend([_element(child) for child in item.children])
    return element


def _local(name: str) -> str:
    return name.rpartition("}")[2]
