"""Search the new records for values like a field's old ones, and get rules for them from synthesis."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from pagelog.elog import ElogWrapper, Json, Region
from pagelog.elog.syntax import Number, String
from pagelog.learning.model import RuleBody
from pagelog.learning.repair.extracted_records import Cell, Cells, Row
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.page_content import elements_in, nodes_of
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.formats import MOST_LINES, is_no_address
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.sampling import MODELS, SCAN_LIMIT, TRIES, WIDE_SAMPLE, spread
from pagelog.learning.signals.similarity import best_similarity
from pagelog.learning.synthesis.declarations import column_plan
from pagelog.learning.synthesis.field_candidates import rules_reading
from pagelog.learning.synthesis.field_rules import synthesize_field
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.json_paths import fields_of, joined
from pagelog.learning.synthesis.regexes import DATE_FORMS, code_regexes
from pagelog.page import Element, lines_of, text_of
from pagelog.page.text import is_hidden
from pagelog.records.regexes import compile_regex
from pagelog.roles import PRICE_ROLES

SELECTORS_TRIED = 2  # for each place

_LINKS = ("href", "src", "data-src")

_Place = tuple[Element | None, RuleBody]  # an element, or None for the record itself, and how a value is read from it


@dataclass(frozen=True, eq=False)
class FieldCandidate:
    rules: tuple[RuleBody, ...]  # with none, it stands for the wrapper's own rules
    values: FieldProfile


def candidate_of(rules: Sequence[RuleBody], field: WrapperField, rows: Iterable[Row]) -> FieldCandidate:
    return FieldCandidate(tuple(rules), FieldProfile({row: _read(rules, field, row) for row in rows}))


def synthesized(
    field: WrapperField, is_list: bool, known: Mapping[Row, Sequence[str]], rows: Sequence[Row]
) -> tuple[RuleBody, ...]:
    """The rules that give these values in their records, if there are any."""
    examples = [row.case.expecting([ExampleValue.of(text, row.content.page) for text in known[row]]) for row in known]
    spec = FieldSpec(field.name, is_list, roles=PRICE_ROLES if field.type == "money" else ())  # the type must stay
    found = synthesize_field([*examples, *(row.case for row in rows if row not in known)], spec)
    every = [row.case for row in rows]
    return column_plan(field.name, adapted(found, every), every).rules if found else ()


def regexes_of(wrapper: ElogWrapper, field: WrapperField) -> list[RuleBody]:
    """The regexes with which a field's rules take its value from a longer text."""
    found = []
    for atom in (atom for each in wrapper.checked.rules[field.pattern] for atom in each.rule.body):
        match atom.name, atom.args:
            case "subtext", (_, String(regex), third, *_) if "\\var" not in regex:
                found.append(RuleBody(regex=regex, group=int(third.value) if isinstance(third, Number) else None))
    return found


def likely_rules(
    old: FieldProfile, regexes: Sequence[RuleBody], is_list: bool, rows: Sequence[Row]
) -> Iterator[RuleBody]:
    """Rules for the places in a few records whose values are most like the field's. `regexes` are its old rules'."""
    # A new design may put a value of a strict form inside a longer text.
    forms = DATE_FORMS if old.guessed_type == "date" else [] if old.is_link else code_regexes(old.texts)
    regexes, models = [*regexes, *(RuleBody(regex=form) for form in forms)], spread(old.texts, MODELS)
    for row in spread(rows, TRIES):
        for element, template in _likeliest(_places(old, regexes, row), models, MODELS * (1 + old.is_link)):
            rules = [template] if element is None else rules_reading(element, row.case, template)
            yield from (rule._replace(pick=None if is_list else 1) for rule in islice(rules, SELECTORS_TRIED))
        if old.roles.get("outside") and not old.is_link:
            for element, template in _likeliest(_places_before(regexes, row), models, TRIES):
                yield from islice(rules_reading(element, row.case, template) if element else (), SELECTORS_TRIED)


def _likeliest(places: Iterable[tuple[_Place, str]], models: Sequence[str], count: int) -> Iterator[_Place]:
    by_text: dict[str, list[_Place]] = {}
    for place, text in places:
        by_text.setdefault(text, []).append(place)
    by_text.pop("", None)
    for text in sorted(by_text, key=lambda text: -best_similarity(text, models))[:count]:
        outer = {element.parent for element, _ in by_text[text] if element is not None}
        yield from sorted(by_text[text], key=lambda place: place[0] is None or place[0] in outer)[:TRIES]


def _places(old: FieldProfile, regexes: Sequence[RuleBody], row: Row) -> Iterator[tuple[_Place, str]]:
    """Each place in a record that could hold the field, with its text."""
    if isinstance(row.item, Json):
        yield from (((None, RuleBody(json=joined(path))), text) for path, text in fields_of(row.item.value) if path)
    attributes = {cell.attribute for each in old.sample for cell in old.cells[each] if cell.attribute}
    for element in [None] * isinstance(row.item, Region) + list(islice(elements_in(row.item), SCAN_LIMIT)):
        for name in sorted(attributes.union(_LINKS) if old.is_link else attributes):
            if element is not None and not is_no_address(value := element.attr(name) or ""):
                value = row.content.page.absolute(value) if old.is_link else value
                yield from _with_parts(element, RuleBody(attribute=name), value, () if old.is_link else regexes)
        if old.is_link or (element is not None and is_hidden(element)):
            continue
        lines = lines_of(*([element] if element is not None else nodes_of(row.item)))
        yield from _with_parts(element, RuleBody(), " ".join(lines), regexes)
        if 1 < len(lines) <= MOST_LINES and (element is None or element.select_one(":scope > br") is not None):
            yield from (((element, RuleBody(line=number)), line) for number, line in enumerate(lines, 1))


def _places_before(regexes: Sequence[RuleBody], row: Row) -> Iterator[tuple[_Place, str]]:
    """A record may inherit a value from a heading above it."""
    start = row.content.extent(row.item).start
    for leaf in map(row.content.leaf, reversed(range(max(0, start - WIDE_SAMPLE), start))):
        if isinstance(element := leaf.parent, Element):
            yield from _with_parts(element, RuleBody(), text_of(element), regexes)


def _with_parts(
    element: Element | None, template: RuleBody, text: str, regexes: Sequence[RuleBody]
) -> Iterator[tuple[_Place, str]]:
    """A place's whole text, and the part that each regex takes from it."""
    yield (element, template), text
    for each in regexes:
        if (found := compile_regex(each.regex or "").search(text)) and found[each.group or 0] != text:
            yield (element, template._replace(regex=each.regex, group=each.group)), found[each.group or 0] or ""


def _read(rules: Sequence[RuleBody], field: WrapperField, row: Row) -> Cells:
    for rule in rules:
        if values := row.case.read(rule):
            return tuple(Cell.of(row.content, field, value.text, value.element, rule.attribute) for value in values)
    return ()
