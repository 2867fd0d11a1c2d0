"""Converting records to and from their stored form, and finding a record's title and link."""

import re
from hashlib import blake2b
from typing import Any

from pagelog.records.schema import PATTERN, Field, Record, Schema
from pagelog.records.values import restore

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TITLES = ("title", "name", "headline", "heading")
_LINKS = ("link", "url", "href")
_IMAGE = re.compile(r"(?i)image|img|photo|picture|thumb|logo")
LONGEST_TITLE = 200


def digest_of(content: str | bytes) -> str:
    return blake2b(content.encode() if isinstance(content, str) else content, digest_size=16).hexdigest()


def storable(value: Any) -> Any:
    """Replace the characters that PostgreSQL or UTF-8 cannot hold. JSON pages can give them."""
    if isinstance(value, str):
        return value if value.isprintable() else _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {name: storable(member) for name, member in value.items()}
    return [storable(member) for member in value] if isinstance(value, list) else value


def without_nulls(record: Record) -> Record:
    return {name: value for name, value in record.items() if value is not None}


def typed_record(data: Record, schema: Schema) -> Record:
    """Stored data with its types, its nulls and the order of its fields. Fields that the wrapper has lost come last."""
    kind = kind_in(schema, data)
    nulls = dict.fromkeys([PATTERN] * (PATTERN in data) + [field.name for field in kind.fields])
    return nulls | restore(data, schema)


def kind_in(schema: Schema, data: Record) -> Field:
    """The kind of a stored record. Unlike `Schema.kind_of`, it also takes one that an earlier wrapper gave."""
    return next((kind for kind in schema.kinds if kind.name == data.get(PATTERN)), schema.kinds[0])


def title_of(record: Record, key: str) -> str:
    """What a person would call the record."""
    texts = {name.lower(): value for name, value in record.items() if isinstance(value, str) and name != PATTERN}
    named = [text for name, text in texts.items() if name.endswith(_TITLES)]
    worded = [text for text in texts.values() if "://" not in text and any(map(str.isalpha, text))]
    title = next(iter([texts[name] for name in _TITLES if name in texts] or named or worded), key)
    return " ".join(title.split())[:LONGEST_TITLE]


def link_of(record: Record) -> str:
    """The record's own page, if it names one on the web."""
    links = {
        name.lower(): value
        for name, value in record.items()
        if isinstance(value, str) and re.fullmatch(r"https?://\S+", value) and not _IMAGE.search(name)
    }
    return next(iter([links[name] for name in _LINKS if name in links] or links.values()), "")
