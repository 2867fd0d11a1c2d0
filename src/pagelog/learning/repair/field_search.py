"""The rules that might give a field in the new records, each with the values that it gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pagelog.elog import Item, Json, Region
from pagelog.learning.examples.declarations import column_of
from pagelog.learning.model import RuleBody, css
from pagelog.learning.repair.extracted_records import Cell, Cells, Row
from pagelog.learning.repair.field_profiles import Profile
from pagelog.learning.repair.page_content import elements_in, nodes_of
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.signals.similarity import value_likeness
from pagelog.learning.signals.values import Value
from pagelog.learning.synthesis.field_candidates import Wish
from pagelog.learning.synthesis.field_rules import choose
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_choice import Scope, candidates, select, spread
from pagelog.page import Element, lines_of, text_of
from pagelog.page.text import is_hidden

SEED_RECORDS = 4
PLACES_TRIED = 8  # in each of them
PLACES_OF_A_TEXT = 3
HEADINGS_TRIED = 3
TEXTS_BEFORE = 300
SELECTORS_READ = 40
SELECTORS_TRIED = 2  # for each place
ELEMENTS_READ = 4000
MODELS = 6
LINES_READ = 6
LONGEST_CODE = 30
FORMS = 3

BY_POSITION = re.compile(r":(?:nth|first|last)-")
_LINKS = ("href", "src", "data-src")
_MONTH = r"[^\W\d]{3,9}\.?"
_DATE = rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|{_MONTH} \d\d?, \d{{4}}|\d\d?\.? {_MONTH} \d{{4}})\b"

Place = tuple[Element | None, RuleBody, str]  # None stands for the record itself


@dataclass(frozen=True, eq=False)
class Offer:
    rules: tuple[RuleBody, ...]  # none: the wrapper's own rules
    values: Profile


def offer_of(rules: Sequence[RuleBody], slot: Slot, rows: Iterable[Row]) -> Offer:
    return Offer(tuple(rules), Profile({row: _read(rules, slot, row) for row in rows}))


def taught(slot: Slot, is_list: bool, wanted: Mapping[Row, Sequence[str]], rows: Sequence[Row]) -> tuple[RuleBody, ...]:
    """The learner's rules for these values. None, if it finds none."""
    cases = {row: _case(row) for row in rows}
    examples = [
        replace(cases[row], wanted=[Value.of(text, row.view.page) for text in texts]) for row, texts in wanted.items()
    ]
    others = [case for row, case in cases.items() if row not in wanted]
    choice = choose([*examples, *others], Wish(slot.name, is_list)) if any(wanted.values()) else None
    every = list(cases.values())
    return column_of(slot.name, adapted(choice, every), every).rules if choice else ()


def likely_ways(old: Profile, cuts: Sequence[RuleBody], is_list: bool, rows: Sequence[Row]) -> Iterator[RuleBody]:
    """Ways to the places of a few records whose values are most like the field's. `cuts` took it from its text."""
    models = spread(old.texts, MODELS)
    cuts, pick = [*cuts, *_forms(old)], None if is_list else 1
    for row in spread(rows, SEED_RECORDS):
        for element, way in _likeliest(_places(old, cuts, row), models, PLACES_TRIED * (1 + old.is_link)):
            yield from (replace(way, path=path, pick=pick) for path in _paths(element, row))
        if old.roles.get("outside") and not old.is_link:
            for element, way in _likeliest(_places_before(cuts, row), models, HEADINGS_TRIED):
                yield from (replace(way, path=path) for path in _nearest_paths(element, row))


def _likeliest(places: Iterable[Place], models: Sequence[str], count: int) -> Iterator[tuple[Element | None, RuleBody]]:
    by_text: dict[str, list[tuple[Element | None, RuleBody]]] = {}
    for element, way, text in places:
        by_text.setdefault(text, []).append((element, way))
    by_text.pop("", None)
    for text in sorted(by_text, key=lambda text: -max(value_likeness(text, model) for model in models))[:count]:
        alike = by_text[text]
        outer = {element.parent for element, _ in alike if element is not None}
        yield from sorted(alike, key=lambda place: place[0] is None or place[0] in outer)[:PLACES_OF_A_TEXT]


def _places_before(cuts: Sequence[RuleBody], row: Row) -> Iterator[Place]:
    """A record may inherit a value from a heading above it."""
    start = row.view.extent(row.item).start
    for leaf in map(row.view.leaf, reversed(range(max(0, start - TEXTS_BEFORE), start))):
        if isinstance(element := leaf.parent, Element):
            yield element, RuleBody(), (text := text_of(element))
            yield from _cut(element, RuleBody(), text, cuts)


def _nearest_paths(element: Element | None, row: Row) -> list[str]:
    selectors = candidates(element, row.view.page.document)[:SELECTORS_READ] if element is not None else []
    paths = (f"nearest({css(selector)})" for _, selector in selectors if not BY_POSITION.search(selector))
    fitting = (path for path in paths if [hit.element for hit in _case(row).read(RuleBody(path))] == [element])
    return list(islice(fitting, SELECTORS_TRIED))


def _places(old: Profile, cuts: Sequence[RuleBody], row: Row) -> Iterator[Place]:
    if isinstance(row.item, Json):
        yield from ((None, RuleBody(json=path), text) for path, text in _members(row.item.value, "", 3))
    attributes = {cell.attribute for each in old.sample for cell in old.cells[each] if cell.attribute}
    for element in [None] * isinstance(row.item, Region) + list(islice(elements_in(row.item), ELEMENTS_READ)):
        for name in sorted(attributes.union(_LINKS) if old.is_link else attributes):
            value = None if element is None else element.attr(name)
            if value and not value.startswith(("#", "javascript:", "data:")):
                value = row.view.page.absolute(value) if old.is_link else value
                yield element, RuleBody(attribute=name), value
                yield from _cut(element, RuleBody(attribute=name), value, cuts if not old.is_link else ())
        if old.is_link or (element is not None and is_hidden(element)):
            continue
        lines = lines_of(*([element] if element is not None else nodes_of(row.item)))
        yield element, RuleBody(), (text := " ".join(lines))
        yield from _cut(element, RuleBody(), text, cuts)
        if 1 < len(lines) <= LINES_READ and (element is None or element.select_one(":scope > br") is not None):
            yield from ((element, RuleBody(line=number), line) for number, line in enumerate(lines, 1))


def _cut(element: Element | None, way: RuleBody, text: str, cuts: Sequence[RuleBody]) -> Iterator[Place]:
    for cut in cuts:
        if cut.regex and (found := re.search(cut.regex, text, re.DOTALL)) and found[cut.group or 0] != text:
            yield element, replace(way, regex=cut.regex, group=cut.group), found[cut.group or 0]


def _members(value: object, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth:
        for key, inner in value.items():
            if key.isidentifier():
                yield from _members(inner, f"{path}.{key}" if path else key, depth - 1)
    elif path and value is not None and not isinstance(value, dict | list):
        yield path, str(value)


def _forms(old: Profile) -> list[RuleBody]:
    """Regexes for values of a strict form, which a new design may put inside a longer text."""
    if old.guessed_type == "date":
        return [RuleBody(regex=_DATE)]
    if old.is_link or not all(len(text) <= LONGEST_CODE and re.search(r"\d", text) for text in old.texts):
        return []
    forms = sorted({_form(text) for text in old.texts}, key=lambda form: (-len(form), form))
    exact = sorted({_form(text, is_exact=True) for text in old.texts}, key=lambda form: (-len(form), form))
    groups = ("|".join(each) for each in (forms, exact) if len(each) <= FORMS)
    return [RuleBody(regex=rf"(?<![\w-])(?:{group})(?![\w-])") for group in groups]


def _form(text: str, is_exact: bool = False) -> str:
    plain = re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)
    return re.sub(
        "[-‐–—]", "[-–]", re.sub(r"\d+", lambda digits: rf"\d{{{len(digits[0])}}}" if is_exact else r"\d+", plain)
    )


def _paths(element: Element | None, row: Row) -> list[str]:
    if element is None or element == row.item:
        return [""]
    scope: Scope = _case(row).scope
    selectors = (selector for _, selector in candidates(element, scope)[:SELECTORS_READ])
    return [css(text) for text in islice((s for s in selectors if select(scope, s)[:1] == [element]), SELECTORS_TRIED)]


def _case(row: Row) -> Case:
    item: Item = row.view.page.document if row.item is None else row.item
    return Case(row.view.reader, item)


def _read(rules: Sequence[RuleBody], slot: Slot, row: Row) -> Cells:
    case = _case(row)
    for way in rules:
        if hits := case.read(way):
            return tuple(Cell.of(row.view, slot, hit.text, hit.element, way.attribute) for hit in hits)
    return ()
