"""Generated elements as records, and records as XML."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lxml import etree

from pagelog.page.xml import xml_text
from pagelog.records.schema import PATTERN, VALUE, Field, Record, Schema
from pagelog.records.wrapper import Found
from pagelog.wondel.dtd import Dtd
from pagelog.wondel.items import ANYTHING, OWN_TEXT, Item
from pagelog.wondel.validation import DocumentError, element_faults
from pagelog.wondel.xmlfiles import XmlElement

_Around = Mapping[str, Field]  # the enclosing objects, by name


def records_of(root: Item, schema: Schema, url: str | None) -> list[Found]:
    """The root's children. One with no value at all is left out."""
    kinds = {kind.name: kind for kind in schema.kinds}
    found = []
    for item in root.children:
        if record := _value(item, kinds[item.name], {}):
            named = {PATTERN: item.name, **record} if len(kinds) > 1 else record
            found.append(Found(named, url, _unknown(item, record)))
    return found


def _unknown(item: Item, record: Record) -> frozenset[str]:
    names = {VALUE if gap == OWN_TEXT else gap for gap in item.gaps}
    if ANYTHING in names:
        names |= {name for name, value in record.items() if not isinstance(value, str)}
    return frozenset(names & record.keys())


def _value(item: Item, field: Field, around: _Around) -> Any:
    field = around[field.recurs] if field.recurs else field
    if not field.fields:
        return item.text or None
    around = {**around, field.name: field}
    children: dict[str, list[Item]] = {}
    for child in item.children:
        children.setdefault(child.name, []).append(child)
    record: Record = {}
    for inner in field.fields:
        values = (
            [item.text] if inner.xml == "text" else [_value(c, inner, around) for c in children.get(inner.name, ())]
        )
        values = [value for value in values if value]
        record[inner.name] = values if inner.is_list else values[0] if values else None
    return record if any(record.values()) else None


def element_of(record: Record, schema: Schema) -> XmlElement:
    """A record as `-f xml` writes it. An empty element is a missing value."""
    return _element(record, schema.kind_of(record), {})


def _element(value: Any, field: Field, around: _Around) -> XmlElement:
    element = etree.Element(field.name)
    field = around[field.recurs] if field.recurs else field
    text = value.get(VALUE) if field.fields and field.fields[0].xml == "text" else None if field.fields else value
    element.text = xml_text(text) if text else None
    for inner in field.fields:
        held = None if inner.xml == "text" else value.get(inner.name)
        for one in held if isinstance(held, list) else [held] if held or inner.xml == "always" else []:
            element.append(_element(one, inner, {**around, field.name: field}))
    return element


def check_output(found: list[Found], schema: Schema, dtd: Dtd) -> None:
    root = etree.Element(dtd.root)
    root.extend([element_of(one.record, schema) for one in found])
    for fault in element_faults(root, dtd):
        raise DocumentError(f"The output does not follow {dtd.name}, at {fault.path}: {fault.message}")
