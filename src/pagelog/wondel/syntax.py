"""The syntax tree of WONDEL's leaves and nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from pagelog.errors import WrapperError
from pagelog.wondel.xpointer.syntax import Pointer

SOURCE = "$1"  # stands for the page that the ontology is run on


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """An offset in a named document, for error messages."""

    name: str
    text: str = field(repr=False)
    offset: int

    def error(self, reason: str) -> WrapperError:
        return WrapperError(reason, self.text, self.offset, self.name)

    def __str__(self) -> str:
        return f"{self.name}, line {self.error('').line}"


@dataclass(frozen=True, slots=True)
class ConcatPart:
    """A CONCAT: a pointer or a text, and the separator that joins it to the part before it."""

    content: Pointer | str
    separator: str = " "


@dataclass(frozen=True, slots=True, eq=False)
class Attribute:
    name: str
    alternatives: tuple[tuple[ConcatPart, ...], ...]  # its SWITCHes, each with its CONCATs
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class Entity:
    name: str
    loops: bool
    root: Pointer
    parts: tuple[Attribute | Entity, ...]
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class Leaf:
    entities: tuple[Entity, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """FILE#POINTER. The file is a generated document, a local file or a URL."""

    file: str
    pointer: Pointer
    place: SourceLocation = field(compare=False)

    def __str__(self) -> str:
        return f"{self.file}#{self.pointer.text}"


@dataclass(frozen=True, slots=True)
class Pages:
    """A WEBPAGE element: a location if it is inline, else a reference to a list of them."""

    where: str | Reference
    is_local: bool
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class CallLeaf:
    model: str
    generated: str
    pages: tuple[Pages, ...]
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class CallNode:
    model: str
    generated: str
    condition: Reference | None
    previous: str | None
    max_depth: int | None
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class Insert:
    """An ELEMENT. With `from_current` its pointer starts at the member of the loop, as $FOREACH; does."""

    content: Reference | str
    from_current: bool = False
    many: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Collect:
    name: str
    foreach: Reference | None
    parts: tuple[Insert | Collect, ...]
    place: SourceLocation


@dataclass(frozen=True, slots=True, eq=False)
class NodeDocument:
    statements: tuple[CallLeaf | CallNode | Collect, ...]


Document = Leaf | NodeDocument


def calls_in(document: Document) -> list[CallLeaf | CallNode]:
    return (
        [one for one in document.statements if not isinstance(one, Collect)]
        if isinstance(document, NodeDocument)
        else []
    )


def mentions(part: object) -> Iterator[Pages | Reference | Pointer]:
    """Every WEBPAGE, reference and pointer in a document or in a part of one."""
    inner: tuple[object, ...] = ()
    match part:
        case Leaf(inner) | NodeDocument(inner) | CallLeaf(pages=inner):
            pass
        case Entity(root=first, parts=parts) | Collect(foreach=first, parts=parts):
            inner = (first, *parts)
        case Attribute(alternatives=alternatives):
            inner = tuple(one.content for alternative in alternatives for one in alternative)
        case CallNode(condition=only) | Insert(content=only) | Pages(where=only) | Reference(pointer=only):
            inner = (only,)
    if isinstance(part, Pages | Reference | Pointer):
        yield part
    for one in inner:
        yield from mentions(one)
