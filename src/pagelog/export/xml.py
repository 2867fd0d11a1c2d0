"""XML that shows the patterns as nested elements, and the DTD that it follows."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default
from functools import cache
from typing import Any, BinaryIO
from xml.parsers import expat

from pagelog.export.schema import as_list, unique_name, untyped
from pagelog.export.writer import FormatWriter
from pagelog.page.xml import xml_text
from pagelog.records.schema import Field, Interleaved, Record, Schema
from pagelog.records.values import Money, to_text

_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"} | {n: f"&#{n};" for n in (13, *range(0x7F, 0xA0))}
_QUANTIFIERS = {"one": "", "optional": "?", "many": "+", "any": "*", None: "*"}


@dataclass(eq=False, slots=True)
class _XmlTag:
    """How a field shows in XML. A field that recurs shares the parts of the object that encloses it."""

    name: str
    field: Field
    parts: list[_XmlTag] = default(default_factory=list)

    @property
    def children(self) -> list[_XmlTag]:
        return [part for part in self.parts if part.field.xml != "text"]

    @property
    def texts(self) -> list[_XmlTag]:
        return [part for part in self.parts if part.field.xml == "text"]

    @property
    def quantifier(self) -> str:
        """The DTD quantifier for how often the element occurs in its parent."""
        quantifier = _QUANTIFIERS[self.field.count]
        if self.field.recurs:
            return {"": "?", "+": "*"}.get(quantifier, quantifier)
        return {"?": "", "*": "+"}.get(quantifier, quantifier) if self.field.xml == "always" else quantifier


class XmlWriter(FormatWriter):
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


def _element(tag: _XmlTag, value: Any, indent: str | None) -> str:
    """Serialise an element. If it has text of its own, its children are not indented, as that would alter the text."""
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


def _children(tag: _XmlTag, members: Record, indent: str | None) -> str:
    if isinstance(members, Interleaved):
        parts = {part.field.name: part for part in tag.children}
        return "".join(_element(parts[name], value, indent) for name, value in members.order)
    return "".join(_elements(part, members.get(part.field.name), indent) for part in tag.children)


def _elements(tag: _XmlTag, value: object, indent: str | None) -> str:
    """Serialise a field's values. A required element with no value is written empty, to stay valid by the DTD."""
    members = as_list(value) or ([None] if tag.quantifier in ("", "+") else [])
    return "".join(_element(tag, member, indent) for member in members)


def _escaped(value: object) -> str:
    return xml_text(" ".join(map(to_text, as_list(value)))).translate(_ENTITIES)


def dtd_of(schema: Schema, raw: bool = False) -> str:
    """The DTD that the XML of these records is valid against."""
    root = _root(untyped(schema) if raw else schema)
    by_name: dict[str, list[_XmlTag]] = {}
    _gather(root, by_name)
    lines = []
    for name, tags in by_name.items():
        models = {_choice(tag.parts) if tag is root else _content_model(tag) for tag in tags}
        children = [part for tag in tags for part in tag.children]
        # A DTD has one declaration for a name, so fields that share a name but not a shape get a loose one.
        lines.append(f"<!ELEMENT {name} {models.pop() if len(models) == 1 else _choice(children, '#PCDATA')}>")
        if any(tag.field.type == "money" and not tag.parts for tag in tags):
            lines.append(f"<!ATTLIST {name} currency CDATA #IMPLIED>")
    return "\n".join(lines) + "\n"


def _gather(tag: _XmlTag, by_name: dict[str, list[_XmlTag]]) -> None:
    if tag not in by_name.setdefault(tag.name, []):
        by_name[tag.name].append(tag)
        for part in tag.children:
            _gather(part, by_name)


def _content_model(tag: _XmlTag) -> str:
    if tag.texts or not tag.children:
        return _choice(tag.children, "#PCDATA")
    return f"({', '.join(child.name + child.quantifier for child in tag.children)})"


def _choice(tags: list[_XmlTag], *first: str) -> str:
    names = dict.fromkeys([*first, *(tag.name for tag in tags)])
    return f"({' | '.join(names)})*" if tags else "(#PCDATA)"


def _root(schema: Schema) -> _XmlTag:
    return _tag(Field(schema.root, fields=schema.kinds), _name(schema.root), {})


def _tag(field: Field, name: str, enclosing: Mapping[str, _XmlTag]) -> _XmlTag:
    if field.recurs and field.recurs in enclosing:
        return _XmlTag(name, field, enclosing[field.recurs].parts)
    tag = _XmlTag(name, field)
    taken: set[str] = set()
    for part in field.fields:
        part_name = unique_name(_name(part.name), taken)
        tag.parts.append(_tag(part, part_name, {**enclosing, field.name: tag}))
    return tag


def _name(wanted: str) -> str:
    name = "".join(letter if _is_name(f"_{letter}") else "_" for letter in wanted)
    return name if _is_name(name) else f"_{name}"


@cache
def _is_name(name: str) -> bool:
    """Whether a text is an XML name by Expat's older, narrower rules, which every parser accepts."""
    if not re.fullmatch(r"[\w.\-\u0900-\u0e7f]+", name):
        return False
    try:
        expat.ParserCreate().Parse(f"<{name}/>", True)
    except expat.ExpatError:
        return False
    return True
