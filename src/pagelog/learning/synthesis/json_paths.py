"""Synthesise the paths to values and records in JSON: a JSON response, JSON-LD, or a script's data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagelog.elog.items import Json
from pagelog.elog.syntax import Term
from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import SCRIPT_COST
from pagelog.learning.signals.sampling import MODELS
from pagelog.learning.synthesis.field_paths import CostedRule
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.page import Document, Page

JSON_LD = css("script[type$='ld+json']")

TYPED_COST = 0.4  # a property of a schema.org type, which sites keep for search engines
PATH_COST = 1.2
KEY_COST = 0.12
ANYWHERE_COST = 0.5
INDEX_COST = 0.8
DEEPEST_FIELD = 4

_PLAIN_KEY = re.compile(r"[\w@$-]+")


class JsonStep(NamedTuple):
    """A container, and the key or index that leads on from it."""

    holder: object
    key: str | int


Location = tuple[JsonStep, ...]


def key_step(key: str) -> str:
    """A key as a step of a path."""
    return key if _PLAIN_KEY.fullmatch(key) else f'["{key}"]' if "'" in key else f"['{key}']"


def joined(steps: Iterable[str]) -> str:
    return "".join(step if step[0] == "[" else "." + step for step in steps).removeprefix(".")


def fields_of(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each plain value in a record, after the steps that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items() if len(path) < DEEPEST_FIELD else ():
            if _PLAIN_KEY.fullmatch(key.replace(" ", "")) and key not in ("@type", "@context", "__typename"):
                yield from fields_of(inner, (*path, key_step(key)))
    elif isinstance(value, list):
        yield from (found for member in value if not isinstance(member, list) for found in fields_of(member, path))
    elif value is not None and str(value).strip():
        yield path, str(value)


def json_rules(case: Case) -> Iterator[CostedRule]:
    """The rules that lead through JSON to a field's first value."""
    if not case.expected:
        return
    value = case.expected[0]
    if isinstance(case.item, Json):
        for location in locate(case.item.value, value, case.page):
            yield from ((cost, RuleBody(json=path)) for cost, path in _paths(location, anywhere=False))
    elif isinstance(case.item, Document):
        is_shown = any(found.cost < SCRIPT_COST for found in case.occurrences(value)) and not case.page.is_json
        for source in (JSON_LD,) if is_shown else (JSON_LD, None):
            for location in locate_in_page(case.runner, value, source):
                extra = 0.0 if source else KEY_COST
                yield from ((cost + extra, RuleBody(source, json=path)) for cost, path in _paths(location, True))


def list_rules(runner: RuleRunner, value: ExampleValue) -> list[RuleBody]:
    """The rules for the lists of objects, one of which holds the value. The innermost come first."""
    found = []
    for source in (JSON_LD, None):
        for location in locate_in_page(runner, value, source):
            for end in reversed(range(len(location) - 1)):
                if isinstance(location[end].key, int):
                    found += [RuleBody(source, json=path + "[*]") for _, path in sorted(_paths(location[:end], True))]
            if location:  # the root may be a member itself, since a list of objects counts as its members
                found.append(RuleBody(source, json="" if source else "[*]"))
        if found:
            break
    return list(dict.fromkeys(found))


def locate_in_page(runner: RuleRunner, value: ExampleValue, source: Term | None = None) -> list[Location]:
    roots = runner.items(RuleBody(source, json=""), runner.page.document)
    return [location for root in roots if isinstance(root, Json) for location in locate(root.value, value, runner.page)]


def locate(root: object, value: ExampleValue, page: Page) -> list[Location]:
    """The first few places where JSON holds a value."""
    found: list[Location] = []
    stack: list[tuple[object, Location]] = [(root, ())]
    while stack and len(found) < MODELS:
        held, location = stack.pop()
        if isinstance(held, dict | list):
            pairs = held.items() if isinstance(held, dict) else enumerate(held)
            stack += reversed([(inner, (*location, JsonStep(held, key))) for key, inner in pairs])
        elif held is not None and value.is_read_as(str(held), page):
            found.append(location)
    return found


def _paths(location: Location, anywhere: bool) -> Iterator[tuple[float, str]]:
    keys = sum(isinstance(step.key, str) for step in location)
    yield PATH_COST + KEY_COST * keys, _path_of(location)
    if any(isinstance(step.key, int) for step in location):
        yield PATH_COST + KEY_COST * keys + INDEX_COST, _path_of(location, with_indexes=True)
    for start, (holder, key) in enumerate(location if anywhere else ()):
        rest = location[start:]
        left = sum(isinstance(step.key, str) for step in rest)
        if isinstance(holder, dict) and (kind := _schema_type(holder)):
            # A type near the root says what the page is about; one further in, such as Person, may be anyone's.
            depth = sum(isinstance(step.holder, dict) and "@type" in step.holder for step in location[:start])
            yield TYPED_COST + KEY_COST * (left + 2 * depth), f"..[@type={kind}].{_path_of(rest)}".replace("].[", "][")
        if start and isinstance(key, str) and left <= 2:
            yield PATH_COST + ANYWHERE_COST - KEY_COST * left, ".." + _path_of(rest)


def _schema_type(holder: dict[str, object]) -> str | None:
    kinds = holder.get("@type")
    kind = kinds[0] if isinstance(kinds, list) and kinds else kinds
    return kind if isinstance(kind, str) and kind.isalnum() else None


def _path_of(location: Location, with_indexes: bool = False) -> str:
    """A key applies to each member of a list, so indexes may be left out."""
    steps = (step.key for step in location if with_indexes or isinstance(step.key, str))
    return joined(key_step(key) if isinstance(key, str) else f"[{key}]" for key in steps)
