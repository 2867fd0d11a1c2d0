"""Values and records that stand in JSON: a JSON response, JSON-LD, or a script's data."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelog.elog.items import Json
from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.occurrences import SCRIPT_COST
from pagelog.learning.signals.values import Value
from pagelog.learning.synthesis.field_paths import Option
from pagelog.learning.synthesis.rule_runner import Case, Reader
from pagelog.page import Document, Page

JSON_LD = css("script[type$='ld+json']")

TYPED_COST = 0.4  # a property of a schema.org type, which sites keep for search engines
PATH_COST = 1.2
KEY_COST = 0.12
ANYWHERE_COST = 0.5
INDEX_COST = 0.8
PLACES_TRIED = 6


class Step(NamedTuple):
    """A container, and the key or index that leads on from it."""

    holder: object
    key: str | int


Trail = tuple[Step, ...]


def json_ways(case: Case) -> Iterator[Option]:
    """The ways through JSON to a field's first value."""
    if not case.wanted:
        return
    value = case.wanted[0]
    if isinstance(case.item, Json):
        for trail in trails(case.item.value, value, case.page):
            yield from ((cost, RuleBody(json=path)) for cost, path in _paths(trail, anywhere=False))
    elif isinstance(case.item, Document):
        is_shown = any(sighting.cost < SCRIPT_COST for sighting in case.sightings(value)) and not case.page.is_json
        for source in (JSON_LD,) if is_shown else (JSON_LD, ""):
            for root in roots(case.reader, source):
                for trail in trails(root, value, case.page):
                    extra = 0.0 if source else KEY_COST
                    yield from (
                        (cost + extra, RuleBody(source, json=path)) for cost, path in _paths(trail, anywhere=True)
                    )


def roots(reader: Reader, source: str = "") -> list[object]:
    found = reader.items(RuleBody(source, json=""), reader.page.document)
    return [item.value for item in found if isinstance(item, Json)]


def trails(root: object, value: Value, page: Page) -> list[Trail]:
    """The places where JSON holds a value."""
    found: list[Trail] = []
    stack: list[tuple[object, Trail]] = [(root, ())]
    while stack and len(found) < PLACES_TRIED:
        held, trail = stack.pop()
        if isinstance(held, dict | list):
            pairs = held.items() if isinstance(held, dict) else enumerate(held)
            stack += reversed([(inner, (*trail, Step(held, key))) for key, inner in pairs])
        elif held is not None and value.is_read_as(str(held), page):
            found.append(trail)
    return found


def list_ways(reader: Reader, value: Value) -> list[RuleBody]:
    """The ways to the lists of objects, one of which holds the value. The innermost come first."""
    found = []
    for source in (JSON_LD, ""):
        for root in roots(reader, source):
            for trail in trails(root, value, reader.page):
                for end in reversed(range(len(trail) - 1)):
                    if isinstance(trail[end].key, int):
                        paths = sorted(_paths(trail[:end], anywhere=True))
                        found += [RuleBody(source, json=path + "[*]") for _, path in paths]
                if trail:  # the root may be a member itself, since a list of objects counts as its members
                    found.append(RuleBody(source, json="" if source else "[*]"))
        if found:
            break
    return list(dict.fromkeys(found))


def _paths(trail: Trail, anywhere: bool) -> Iterator[tuple[float, str]]:
    keys = sum(isinstance(step.key, str) for step in trail)
    yield PATH_COST + KEY_COST * keys, _spelt(trail)
    if any(isinstance(step.key, int) for step in trail):
        yield PATH_COST + KEY_COST * keys + INDEX_COST, _spelt(trail, with_indexes=True)
    if not anywhere:
        return
    for start, (holder, key) in enumerate(trail):
        rest = trail[start:]
        left = sum(isinstance(step.key, str) for step in rest)
        if isinstance(holder, dict) and (kind := _type_of(holder)):
            # A type near the root says what the page is about; one further in, such as Person, may be anyone's.
            depth = sum(isinstance(step.holder, dict) and "@type" in step.holder for step in trail[:start])
            yield TYPED_COST + KEY_COST * (left + 2 * depth), f"..[@type={kind}].{_spelt(rest)}".replace("].[", "][")
        if start and isinstance(key, str) and left <= 2:
            yield PATH_COST + ANYWHERE_COST - KEY_COST * left, ".." + _spelt(rest)


def _type_of(holder: dict[str, object]) -> str | None:
    kinds = holder.get("@type")
    kind = kinds[0] if isinstance(kinds, list) and kinds else kinds
    return kind if isinstance(kind, str) and kind.isalnum() else None


def _spelt(trail: Sequence[Step], with_indexes: bool = False) -> str:
    """A key applies to each member of a list, so indexes may be left out."""
    parts = []
    for _, key in trail:
        if isinstance(key, int):
            parts.append(f"[{key}]" if with_indexes else "")
        else:
            parts.append(f".{key}" if re.fullmatch(r"[\w@$-]+", key) else f'["{key}"]' if "'" in key else f"['{key}']")
    return "".join(parts).removeprefix(".")
