"""All the ways worth trying for a field, from where its examples were sighted."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pagelog.elog import Span
from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.occurrences import PART_COST, Sighting
from pagelog.learning.signals.values import Value, spans_of
from pagelog.learning.synthesis import field_paths
from pagelog.learning.synthesis.field_paths import PATHS_KEPT, Option
from pagelog.learning.synthesis.json_paths import json_ways
from pagelog.learning.synthesis.regexes import cuts, splits
from pagelog.learning.synthesis.rule_runner import Case, Refusals, selector_of
from pagelog.learning.synthesis.selector_candidates import narrowings
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Element, lines_of
from pagelog.page.folding import fold_value
from pagelog.roles.old_price import old_price_parts

LINE_COST = 0.5
INNER_LINE_COST = 0.5  # a line that is neither the first nor the last
NAMESAKE_BONUS = 0.25  # the path has a word of the field's name
FAMILIAR_BONUS = 0.4  # a link is best read from the element that gives its text
OWN_VALUE_COST = 6.0

SEEDS = 2
SIGHTINGS_TRIED = 4
SIGHTING_SLACK = 1.5  # sightings that cost this much more than the best are not tried
CUTS_TRIED = 24
ROUTES_CHECKED = 40

_NOT_IN_SLUG = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Wish:
    """What is known of a field besides its examples."""

    name: str = ""
    is_list: bool = False
    refusals: Refusals = field(default_factory=Refusals)
    familiar: Collection[str | Element] = ()  # the paths and the example elements of the record's text fields
    taken: Collection[RuleBody] = ()  # the rules of the record's other fields
    own_words: Collection[str] = ()  # the examples' values as slugs, which would tie a rule to their records


def options_for(examples: Sequence[Case], wish: Wish) -> list[Option]:
    """The cheapest come first."""
    shown = [case for case in examples if case.wanted]
    costs: dict[RuleBody, float] = {}
    for case in spread(shown, SEEDS):
        for cost, way in _options(case, spread(shown, 2 * SEEDS), wish):
            costs[way] = min(cost, costs.get(way, cost))
    words = [word.removesuffix("s") for word in re.findall(r"[a-z]{4,}", wish.name.lower())]
    options = ((cost - _bonus(way, words, wish), way) for way, cost in costs.items())
    return sorted(options, key=lambda option: option[0])


def _is_beside(link: Element, familiar: Collection[str | Element]) -> bool:
    return any(node in familiar for node in (link, link.parent, *link.iter_elements()))


def slug_of(text: str) -> str:
    return _NOT_IN_SLUG.sub("-", f" {text.lower()} ")


def _bonus(way: RuleBody, words: list[str], wish: Wish) -> float:
    text = (way.path + (way.json or "")).lower()
    is_shared = way.attribute == "href" and way.path in wish.familiar
    slug = slug_of(text + (way.regex or ""))
    if any(word in slug for word in wish.own_words):
        return -OWN_VALUE_COST
    return NAMESAKE_BONUS * any(word in text for word in words) + FAMILIAR_BONUS * is_shared


def _options(case: Case, examples: Sequence[Case], wish: Wish) -> Iterator[Option]:
    is_list = wish.is_list
    yield from json_ways(case)
    if isinstance(case.item, Span):
        yield from _cut(0.0, RuleBody(), (case.wanted or ())[0], case, is_list)
    for value in spread(case.wanted or (), SEEDS + 1):
        sightings = case.sightings(value)
        near = [sighting for sighting in sightings if sighting.cost <= sightings[0].cost + SIGHTING_SLACK]
        for sighting in near[:SIGHTINGS_TRIED]:
            bonus = FAMILIAR_BONUS * (sighting.attribute == "href" and _is_beside(sighting.element, wish.familiar))
            for cost, way in _from_sighting(sighting, value, case, examples, is_list):
                yield cost + sighting.cost - bonus, way
        for sighting in near[SIGHTINGS_TRIED : 3 * SIGHTINGS_TRIED]:
            yield from field_paths.labelled(sighting, value, case.scope)
        is_outside = (
            not any(one.sightings(wanted) for one in examples for wanted in one.wanted or ())
            if not sightings
            else False
        )
        if is_outside and (before := case.sighting_before(value)):
            yield from _inherited(before, value, case, examples)


def _from_sighting(
    sighting: Sighting, value: Value, case: Case, examples: Sequence[Case], is_list: bool
) -> Iterator[Option]:
    routes = [
        route
        for element in field_paths.holders(sighting, case.scope)
        for route in field_paths.routes(element, sighting.attribute, case.scope)
    ]
    labels = list(field_paths.labelled(sighting, value, case.scope))
    if sighting.whole:
        yield from routes + labels
        yield from _beside_struck(sighting, value, case)
        return
    yield from ((cost - min(sighting.cost, PART_COST), way) for cost, way in labels)
    paths = _holding(routes, examples)
    if not sighting.attribute:
        yield from field_paths.trimmed(sighting, value, paths)
        yield from field_paths.own_text(sighting, value, case.scope)
        yield from _by_lines(sighting, value, case, paths, is_list)
    for cost, way in paths + labels:
        yield from _cut(cost, way, value, case, is_list)


def _beside_struck(sighting: Sighting, value: Value, case: Case) -> Iterator[Option]:
    """A reduced price may have an element of its own, where the others stand directly in the element around it."""
    outer = sighting.element.parent
    if (
        isinstance(outer, Element)
        and not sighting.attribute
        and field_paths.is_inside(outer, case.scope)
        and old_price_parts(outer)
    ):
        paths = field_paths.routes(outer, None, case.scope)[:PATHS_KEPT]
        yield from field_paths.trimmed(replace(sighting, element=outer), value, paths)


def _inherited(sighting: Sighting, value: Value, case: Case, examples: Sequence[Case]) -> Iterator[Option]:
    routes = sorted(field_paths.inherited(sighting, case.page.document), key=lambda option: option[0])[:ROUTES_CHECKED]
    routes = sorted([*routes, *_past_records(routes[:PATHS_KEPT], sighting, examples)], key=lambda option: option[0])
    if sighting.whole:
        yield from routes
    else:
        for cost, way in _holding(routes, examples):
            yield from _cut(cost, way, value, case, False)


def _past_records(routes: list[Option], sighting: Sighting, examples: Sequence[Case]) -> Iterator[Option]:
    """Filters for a heading that looks like a part of the records that follow it."""
    for cost, way in routes:
        hits = ((hit, case.wanted or ()) for case in examples for hit in case.read(way))
        wrong = [hit.element for hit, wanted in hits if hit.element and wanted[0].folded not in fold_value(hit.text)]
        selector = selector_of(way.path.removeprefix("nearest(")[:-1]) or "*"
        if wrong and (heading := sighting.element.closest(selector)):
            for extra, text in narrowings([heading], wrong)[:SEEDS]:
                yield cost + extra, replace(way, path=f"nearest({css(selector + text)})")


def _holding(routes: list[Option], examples: Sequence[Case]) -> list[Option]:
    """The routes whose text holds the value in the most examples, and little else."""

    def rank(route: Option) -> tuple[int, float]:
        found = [([fold_value(hit.text) for hit in case.read(route[1])], case.wanted or ()) for case in examples]
        held = sum(any(wanted[0].folded in text for text in texts) for texts, wanted in found)
        return -held, route[0] + any(len(texts) > 1 for texts, _ in found)

    cheap = sorted(routes, key=lambda route: route[0])
    return sorted(cheap[:ROUTES_CHECKED] + spread(cheap[ROUTES_CHECKED:], ROUTES_CHECKED // 2), key=rank)[:PATHS_KEPT]


def _by_lines(sighting: Sighting, value: Value, case: Case, paths: list[Option], is_list: bool) -> Iterator[Option]:
    inside = field_paths.is_inside(sighting.element, case.scope) or not isinstance(case.scope, tuple)
    lines = lines_of(sighting.element) if inside else lines_of(*case.scope)
    number = next((at for at, line in enumerate(lines, 1) if value.folded in fold_value(line)), None)
    if len(lines) < 2 or number is None:
        return
    places = [0] if is_list else [number, number - len(lines) - 1]
    for place in places:
        for cost, way in paths[:2]:
            cost += LINE_COST + INNER_LINE_COST * (abs(place) > 1) + (LINE_COST / 5 if place < 0 else 0)
            if fold_value(lines[number - 1]) == value.folded:
                yield cost, replace(way, line=place)
            else:
                yield from _cut(cost, replace(way, line=place), value, case, False)


def _cut(cost: float, way: RuleBody, value: Value, case: Case, is_list: bool) -> Iterator[Option]:
    """The way with each regex that takes the value from its text."""
    for hit in case.read(way):
        if spans := spans_of(value, hit.text):
            for span in spans[:SEEDS]:
                for extra, regex, group in cuts(hit.text, *span)[:CUTS_TRIED]:
                    yield cost + extra, replace(way, regex=regex, group=group)
            if is_list:
                for extra, regex in splits(hit.text, [item.text for item in case.wanted or ()]):
                    yield cost + extra, replace(way, regex=regex)
            return
