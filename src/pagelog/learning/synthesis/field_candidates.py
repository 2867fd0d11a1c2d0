"""Generate the rules worth trying for a field, from where its examples stand."""

import re
from collections.abc import Iterator, Sequence

from pagelog.elog import Json, Span
from pagelog.elog.syntax import String
from pagelog.learning.model import RuleBody, argument_of, css
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import PART_COST, PART_SLACK, SCRIPT_COST, Occurrence, likeliest
from pagelog.learning.signals.sampling import FULL_SAMPLE, MODELS, TRIES, spread
from pagelog.learning.synthesis import field_paths
from pagelog.learning.synthesis.field_paths import CostedRule
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.json_paths import json_rules
from pagelog.learning.synthesis.regexes import item_regexes, regexes_for
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_candidates import filters_for, is_positional
from pagelog.page import Element, lines_of
from pagelog.page.folding import fold_value
from pagelog.page.tree import is_inside
from pagelog.roles.old_price import old_price_parts

LINE_COST = 0.5
NAME_BONUS = 0.25  # the path has a word of the field's name
TITLE_BONUS = 0.4  # a link is best read from the element that gives its text
EXAMPLE_VALUE_COST = 6.0

SEEDS = 2

_NOT_IN_SLUG = re.compile(r"[\W_]+")


def field_candidates(examples: Sequence[Case], spec: FieldSpec) -> list[CostedRule]:
    """The rules that may give the examples. The cheapest comes first."""
    filled = [case for case in examples if case.expected]
    costs: dict[RuleBody, float] = {}
    for case in spread(filled, SEEDS):
        found = _from_mark(case, spec) if spec.selects_elements else _from_case(case, spread(filled, 2 * SEEDS), spec)
        for cost, rule in found:
            costs[rule] = min(cost, costs.get(rule, cost))
    words = [word.removesuffix("s") for word in re.findall(r"[a-z]{4,}", spec.name.lower())]
    return sorted(((cost - _bonus(rule, words, spec), rule) for rule, cost in costs.items()), key=lambda each: each[0])


def rules_reading(element: Element, case: Case, template: RuleBody) -> Iterator[RuleBody]:
    """The template with each of the cheaper paths whose first match in the record, or before it, is the element."""
    if element == case.item or is_inside(element, case.scope):
        rules = [rule for _, rule in field_paths.by_selector(element, case.scope, template)[:FULL_SAMPLE]]
    else:
        found = field_paths.before_record(element, case.page.document, template)[:FULL_SAMPLE]
        rules = [rule for _, rule in found if not is_positional(argument_of(rule.base_path, "css") or "")]
    return (rule for rule in rules if not rule.path or case.items(RuleBody(rule.path))[:1] == [element])


def slug_of(text: str) -> str:
    return _NOT_IN_SLUG.sub("-", f" {text.lower()} ")


def _bonus(rule: RuleBody, words: list[str], spec: FieldSpec) -> float:
    bonus = TITLE_BONUS * (rule.attribute == "href" and rule.path is not None and rule.path == spec.title_path)
    if not words and not spec.example_slugs:
        return bonus
    strings = [term.value for term in rule.path.walk() if isinstance(term, String)] if rule.path else []
    text = " ".join([*strings, rule.json or ""]).lower()
    slug = slug_of(f"{text} {rule.regex or ''}") if spec.example_slugs else ""
    if any(example in slug for example in spec.example_slugs):
        return -EXAMPLE_VALUE_COST
    return bonus + NAME_BONUS * any(word in text for word in words)


def _from_mark(case: Case, spec: FieldSpec) -> Iterator[CostedRule]:
    mark = (case.expected or ())[0].mark
    assert mark is not None and isinstance(mark.node, Element)
    yield from field_paths.by_selector(mark.node, case.scope, RuleBody())
    if title := argument_of(spec.title_path, "css"):  # with the title's own selector, a page has both or neither
        yield from ((0.0, RuleBody(css(selector))) for selector in (title, f"{title} a"))


def _from_case(case: Case, examples: Sequence[Case], spec: FieldSpec) -> Iterator[CostedRule]:
    yield from json_rules(case)
    if isinstance(case.item, Span):
        yield from _with_regexes(0.0, RuleBody(), (case.expected or ())[0], case, spec.is_list)
    for value in spread(case.expected or (), SEEDS + 1):
        near = likeliest(case.occurrences(value), PART_SLACK)
        for occurrence in near[:TRIES]:
            bonus = TITLE_BONUS * (occurrence.attribute == "href" and _is_at_title(occurrence.element, spec))
            for cost, rule in _from_occurrence(occurrence, value, case, examples, spec.is_list):
                yield cost + occurrence.cost - bonus, rule
        for occurrence in near[TRIES : 3 * TRIES]:
            yield from field_paths.by_label(occurrence, value, case.scope)
        is_outside = not near and not any(one.occurrences(each) for one in examples for each in one.expected or ())
        if is_outside and (before := _occurrence_before(value, case)):
            yield from _inherited(before, value, case, examples)


def _is_at_title(link: Element, spec: FieldSpec) -> bool:
    return any(node in spec.title_elements for node in (link, link.parent, *link.iter_elements()))


def _from_occurrence(
    occurrence: Occurrence, value: ExampleValue, case: Case, examples: Sequence[Case], is_list: bool
) -> Iterator[CostedRule]:
    direct: list[CostedRule] = []
    for element in field_paths.holders(occurrence, case.scope):
        direct += field_paths.by_selector(element, case.scope, RuleBody(attribute=occurrence.attribute))
        direct += () if occurrence.attribute else field_paths.by_header(element, case)
    labels = list(field_paths.by_label(occurrence, value, case.scope))
    if occurrence.whole:
        yield from direct + labels
        yield from _beside_old_price(occurrence, value, case)
        return
    yield from ((cost - min(occurrence.cost, PART_COST), rule) for cost, rule in labels)
    paths = _holding(direct, examples)
    if not occurrence.attribute:
        yield from field_paths.without_children(occurrence.element, value, paths)
        yield from field_paths.own_text(occurrence, value, case.scope)
        yield from _by_lines(occurrence, value, case, paths, is_list)
    for cost, rule in paths + labels:
        yield from _with_regexes(cost, rule, value, case, is_list)


def _beside_old_price(occurrence: Occurrence, value: ExampleValue, case: Case) -> Iterator[CostedRule]:
    """A reduced price may have an element of its own, where the others stand directly in the element around it."""
    outer = None if occurrence.attribute else occurrence.element.parent
    if isinstance(outer, Element) and is_inside(outer, case.scope) and old_price_parts(outer):
        paths = field_paths.by_selector(outer, case.scope, RuleBody())[:MODELS]
        yield from field_paths.without_children(outer, value, paths)


def _occurrence_before(value: ExampleValue, case: Case) -> Occurrence | None:
    """The value's last occurrence before the record."""
    if isinstance(case.item, Json | Span):
        return None
    search = case.runner.search
    start = search.extent(case.scope).start
    before = [found for found in search.occurrences(value) if found.number < start and found.cost < SCRIPT_COST]
    return max(likeliest(before, PART_SLACK), key=lambda found: found.number, default=None)


def _inherited(
    occurrence: Occurrence, value: ExampleValue, case: Case, examples: Sequence[Case]
) -> Iterator[CostedRule]:
    document, template = case.page.document, RuleBody(attribute=occurrence.attribute)
    each = (field_paths.before_record(one, document, template) for one in field_paths.holders(occurrence, document))
    rules = sorted((rule for rules in each for rule in rules), key=lambda option: option[0])[:FULL_SAMPLE]
    rules += _skipping_records(rules[:MODELS], occurrence, examples)
    if occurrence.whole:
        yield from rules
    else:
        for cost, rule in _holding(rules, examples):
            yield from _with_regexes(cost, rule, value, case, False)


def _skipping_records(
    rules: list[CostedRule], occurrence: Occurrence, examples: Sequence[Case]
) -> Iterator[CostedRule]:
    """Add filters to the rules for a heading that is marked up like a part of the records that follow it."""
    for cost, rule in rules:
        read = ((found, case.expected or ()) for case in examples for found in case.read(rule))
        wrong = [
            one.element for one, expected in read if one.element and expected[0].folded not in fold_value(one.text)
        ]
        selector = argument_of(rule.base_path, "css") or "*"
        if wrong and (heading := occurrence.element.closest(selector)):
            for extra, text in filters_for([heading], wrong)[:SEEDS]:
                yield cost + extra, rule.with_base(css(selector + text))


def _holding(rules: list[CostedRule], examples: Sequence[Case]) -> list[CostedRule]:
    """The few rules whose text holds the value in the most examples, and little else."""

    def rank(option: CostedRule) -> tuple[int, float]:
        read = [([fold_value(found.text) for found in case.read(option[1])], case.expected or ()) for case in examples]
        held = sum(any(expected[0].folded in text for text in texts) for texts, expected in read)
        return -held, option[0] + any(len(texts) > 1 for texts, _ in read)

    cheap = sorted(rules, key=lambda option: option[0])
    return sorted(cheap[:FULL_SAMPLE] + spread(cheap[FULL_SAMPLE:], FULL_SAMPLE // 2), key=rank)[:MODELS]


def _by_lines(
    occurrence: Occurrence, value: ExampleValue, case: Case, paths: list[CostedRule], is_list: bool
) -> Iterator[CostedRule]:
    scope = case.scope
    is_run = isinstance(scope, tuple) and not is_inside(occurrence.element, scope)
    lines = lines_of(*scope) if is_run else lines_of(occurrence.element)
    number = next((at for at, line in enumerate(lines, 1) if value.folded in fold_value(line)), None)
    if len(lines) < 2 or number is None:
        return
    for place in [0] if is_list else [number, number - len(lines) - 1]:
        for cost, rule in paths[:2]:
            cost += LINE_COST + LINE_COST * (abs(place) > 1) + (LINE_COST / 5 if place < 0 else 0)
            if fold_value(lines[number - 1]) == value.folded:
                yield cost, rule._replace(line=place)
            else:
                yield from _with_regexes(cost, rule._replace(line=place), value, case, False)


def _with_regexes(cost: float, rule: RuleBody, value: ExampleValue, case: Case, is_list: bool) -> Iterator[CostedRule]:
    """The rule with each regex that takes the value from its text."""
    for found in case.read(rule):
        if spans := value.spans_in(found.text):
            for span in spans[:SEEDS]:
                for extra, regex, group in regexes_for(found.text, *span):
                    yield cost + extra, rule._replace(regex=regex, group=group)
            if is_list:
                for extra, regex in item_regexes(found.text, [item.text for item in case.expected or ()]):
                    yield cost + extra, rule._replace(regex=regex)
            return
