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
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.values import Money, to_text

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_TEXT = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"} | {n: f"&#{n};" for n in (13, *range(0x7F, 0xA0))}
_IN_ATTRIBUTE = _IN_TEXT | {ord('"'): "&quot;", 9: "&#9;", 10: "&#10;"}
_MARKS = {"one": "", "optional": "?", "many": "+", "any": "*", None: "*"}


@dataclass(eq=False, slots=True)
class _Tag:
    """How a field shows in XML. A field that recurs shares the parts of the object that encloses it."""

    name: str
    field: Field
    parts: list[_Tag] = default(default_factory=list)

    def shown_as(self, *forms: str) -> list[_Tag]:
        return [part for part in self.parts if part.field.xml in forms]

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
    if not tag.parts:
        attributes = _attribute("currency", value.currency) if isinstance(value, Money) else ""
        content = _escaped(value.amount if isinstance(value, Money) else value, _IN_TEXT)
    else:
        value = value or {}
        attributes = "".join(_attribute(part.name, value.get(part.field.name)) for part in tag.shown_as("attribute"))
        content = "".join(_escaped(value.get(part.field.name), _IN_TEXT) for part in tag.shown_as("text"))
        inner = None if indent is None or content else indent + "  "
        children = "".join(
            _elements(part, value.get(part.field.name), inner) for part in tag.shown_as("element", "always")
        )
        content += f"\n{children}{indent}" if children and inner else children
    return f"{start}<{tag.name}{attributes}" + (f">{content}</{tag.name}>" if content else "/>") + end


def _elements(tag: _Tag, value: object, indent: str | None) -> str:
    """A required element with no value is written empty, so that the output always follows its DTD."""
    members = as_list(value) or ([None] if tag.mark in ("", "+") else [])
    return "".join(_element(tag, member, indent) for member in members)


def _attribute(name: str, value: object) -> str:
    return "" if value is None else f' {name}="{_escaped(value, _IN_ATTRIBUTE)}"'


def _escaped(value: object, entities: Mapping[int, str]) -> str:
    return _FORBIDDEN.sub("\ufffd", " ".join(map(to_text, as_list(value)))).translate(entities)


def dtd_of(schema: Schema, raw: bool = False) -> str:
    """The DTD that the XML of these records is valid against."""
    root = _root(untyped(schema) if raw else schema)
    by_name: dict[str, list[_Tag]] = {}
    _gather(root, by_name)
    lines = []
    for name, tags in by_name.items():
        models = {_choice(tag.parts) if tag is root else _model(tag) for tag in tags}
        children = [part for tag in tags for part in tag.shown_as("element", "always")]
        # A DTD has one declaration for a name, so fields that share a name but not a shape get a loose one.
        lines.append(f"<!ELEMENT {name} {models.pop() if len(models) == 1 else _choice(children, '#PCDATA')}>")
        attributes = dict.fromkeys(attribute for tag in tags for attribute in _attributes(tag))
        lines += [f"<!ATTLIST {name} {attribute} CDATA #IMPLIED>" for attribute in attributes]
    return "\n".join(lines) + "\n"


def _gather(tag: _Tag, by_name: dict[str, list[_Tag]]) -> None:
    if tag not in by_name.setdefault(tag.name, []):
        by_name[tag.name].append(tag)
        for part in tag.shown_as("element", "always"):
            _gather(part, by_name)


def _model(tag: _Tag) -> str:
    children = tag.shown_as("element", "always")
    if tag.shown_as("text") or not children:
        return _choice(children, "#PCDATA")
    return f"({', '.join(child.name + child.mark for child in children)})"


def _choice(tags: list[_Tag], *first: str) -> str:
    names = dict.fromkeys([*first, *(tag.name for tag in tags)])
    return f"({' | '.join(names)})*" if tags else "(#PCDATA)"


def _attributes(tag: _Tag) -> list[str]:
    if not tag.parts:
        return ["currency"] if tag.field.type == "money" else []
    return [part.name for part in tag.shown_as("attribute")]


def _root(schema: Schema) -> _Tag:
    return _tag(Field(schema.root, fields=schema.kinds), _name(schema.root), {})


def _tag(field: Field, name: str, enclosing: Mapping[str, _Tag]) -> _Tag:
    if field.recurs in enclosing:
        return _Tag(name, field, enclosing[field.recurs].parts)
    tag = _Tag(name, field)
    taken: dict[bool, set[str]] = {True: set(), False: set()}  # attributes and elements do not share names
    for part in field.fields:
        part_name = free_name(_name(part.name), taken[part.xml == "attribute"])
        tag.parts.append(_tag(part, part_name, {**enclosing, field.name: tag}))
    return tag


def _name(wanted: str) -> str:
    name = "".join(letter if _is_name(f"_{letter}") else "_" for letter in wanted)
    return name if _is_name(name) and name != "xmlns" else f"_{name}"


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
