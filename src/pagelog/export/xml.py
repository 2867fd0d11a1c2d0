"""XML that shows the patterns as nested elements, and the DTD that it follows."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default
from functools import cache
from typing import Any, BinaryIO
from xml.parsers import expat

from pagelog.export.shapes import as_list, free_name, untyped
from pagelog.export.writer import Writer
from pagelog.page.xml import xml_text
from pagelog.records.schema import Field, Interleaved, Record, Schema
from pagelog.records.values import Money, to_text

_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"} | {n: f"&#{n};" for n in (13, *range(0x7F, 0xA0))}
_MARKS = {"one": "", "optional": "?", "many": "+", "any": "*", None: "*"}


@dataclass(eq=False, slots=True)
class _Tag:
    """How a field shows in XML. A field that recurs shares the parts of the object that encloses it."""

    name: str
    field: Field
    parts: list[_Tag] = default(default_factory=list)

    @property
    def children(self) -> list[_Tag]:
        return [part for part in self.parts if part.field.xml != "text"]

    @property
    def texts(self) -> list[_Tag]:
        return [part for part in self.parts if part.field.xml == "text"]

    @property
    def mark(self) -> str:
        """How often it stands in its parent, as a DTD says it."""
        mark = _MARKS[self.field.count]
        if self.field.recurs:
            return {"": "?", "+": "*"}.get(mark, mark)
        return {"?": "", "*": "+"}.get(mark, mark) if self.field.xml == "always" else mark


class XmlWriter(Writer):
    def __init__(self, schema: Schema, stream: BinaryIO) -> None:
        super().__init__(schema, stream)
        self._root = _root(schema)
        self._kinds = {tag.field.name: tag for tag in self._root.parts}
        self._head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{self._root.name}>\n'

    def write(self, record: Record) -> None:
        self.emit(self._head + _element(self._kinds[self.schema.kind_of(record).name], record, "  "))
        self._head = ""

    def finish(self) -> None:
        self.emit(f"{self._head}</{self._root.name}>\n")


def _element(tag: _Tag, value: Any, indent: str | None) -> str:
    """Beside text of its own, an element's children are not indented: that would add to the text."""
    start, end = indent or "", "" if indent is None else "\n"
    currency = value.currency if isinstance(value, Money) else None
    attributes = f' currency="{_escaped(currency)}"' if currency else ""
    if tag.parts:
        members = value or {}
        content = "".join(_escaped(members.get(part.field.name)) for part in tag.texts)
        inner = None if indent is None or content else indent + "  "
        children = _children(tag, members, inner)
        content += f"\n{children}{indent}" if children and inner else children
    else:
        content = _escaped(value.amount if isinstance(value, Money) else value)
    return f"{start}<{tag.name}{attributes}" + (f">{content}</{tag.name}>" if content else "/>") + end


def _children(tag: _Tag, members: Record, indent: str | None) -> str:
    if isinstance(members, Interleaved):
        parts = {part.field.name: part for part in tag.children}
        return "".join(_element(parts[name], value, indent) for name, value in members.order)
    return "".join(_elements(part, members.get(part.field.name), indent) for part in tag.children)


def _elements(tag: _Tag, value: object, indent: str | None) -> str:
    """A required element with no value is written empty, so that the output always follows its DTD."""
    members = as_list(value) or ([None] if tag.mark in ("", "+") else [])
    return "".join(_element(tag, member, indent) for member in members)


def _escaped(value: object) -> str:
    return xml_text(" ".join(map(to_text, as_list(value)))).translate(_ENTITIES)


def dtd_of(schema: Schema, raw: bool = False) -> str:
    """The DTD that the XML of these records is valid against."""
    root = _root(untyped(schema) if raw else schema)
    by_name: dict[str, list[_Tag]] = {}
    _gather(root, by_name)
    lines = []
    for name, tags in by_name.items():
        models = {_choice(tag.parts) if tag is root else _model(tag) for tag in tags}
        children = [part for tag in tags for part in tag.children]
        # A DTD has one declaration for a name, so fields that share a name but not a shape get a loose one.
        lines.append(f"<!ELEMENT {name} {models.pop() if len(models) == 1 else _choice(children, '#PCDATA')}>")
        if any(tag.field.type == "money" and not tag.parts for tag in tags):
            lines.append(f"<!ATTLIST {name} currency CDATA #IMPLIED>")
    return "\n".join(lines) + "\n"


def _gather(tag: _Tag, by_name: dict[str, list[_Tag]]) -> None:
    if tag not in by_name.setdefault(tag.name, []):
        by_name[tag.name].append(tag)
        for part in tag.children:
            _gather(part, by_name)


def _model(tag: _Tag) -> str:
    if tag.texts or not tag.children:
        return _choice(tag.children, "#PCDATA")
    return f"({', '.join(child.name + child.mark for child in tag.children)})"


def _choice(tags: list[_Tag], *first: str) -> str:
    names = dict.fromkeys([*first, *(tag.name for tag in tags)])
    return f"({' | '.join(names)})*" if tags else "(#PCDATA)"


def _root(schema: Schema) -> _Tag:
    return _tag(Field(schema.root, fields=schema.kinds), _name(schema.root), {})


def _tag(field: Field, name: str, enclosing: Mapping[str, _Tag]) -> _Tag:
    if field.recurs and field.recurs in enclosing:
        return _Tag(name, field, enclosing[field.recurs].parts)
    tag = _Tag(name, field)
    taken: set[str] = set()
    for part in field.fields:
        part_name = free_name(_name(part.name), taken)
        tag.parts.append(_tag(part, part_name, {**enclosing, field.name: tag}))
    return tag


def _name(wanted: str) -> str:
    name = "".join(letter if _is_name(f"_{letter}") else "_" for letter in wanted)
    return name if _is_name(name) else f"_{name}"


@cache
def _is_name(name: str) -> bool:
    """Expat knows the older, narrower set of letters, which every parser takes."""
    if not re.fullmatch(r"[\w.\-\u0900-\u0e7f]+", name):
        return False
    try:
        expat.ParserCreate().Parse(f"<{name}/>", True)
    except expat.ExpatError:
        return False
    return True
