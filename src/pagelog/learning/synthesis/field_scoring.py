"""Score a field's rule by its own cost, by the examples, and by what it gives in the other records."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from math import sqrt

from pagelog.learning.model import RuleBody
from pagelog.learning.signals.formats import has_digit
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import Occurrence
from pagelog.learning.signals.sampling import MODELS, spread
from pagelog.learning.signals.similarity import best_similarity, dice, local_markup
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.rule_runner import Case, FieldValue, picked, splits_word
from pagelog.learning.synthesis.selector_choice import MISS_COST, Scored
from pagelog.page import Element
from pagelog.page.folding import fold_value
from pagelog.roles.old_price import is_old_price, old_price_parts

ANY_MISS_COST = 3.0
SLIGHT_MISS = 0.15
UNLIKE_COST = 14.0  # of giving nothing like the examples in any other record
REPEAT_COST = 2.5
FIRST_COST = 0.6  # the value is the first of several matches
LAST_COST = 1.5
NTH_COST = 2.0

# The quality of a record's value, from 0 to 1.
ABSENT = 0.4
MARKUP_WEIGHT = 0.4
SHORTENED = 0.9  # it ends in an ellipsis, and no example does
SPLIT_WORD = 0.2

FEW_COPIED = 3


class FieldScorer:
    """`examples` are the records whose values are known, and `others` the rest."""

    def __init__(self, cases: Sequence[Case], spec: FieldSpec) -> None:
        self.spec, self._cases = spec, cases
        self.examples = [case for case in cases if case.expected is not None]
        self.others = [case for case in cases if case.expected is None]
        self._models = spread([(case, value) for case in self.examples for value in case.expected or ()], MODELS)
        self.texts = [value.text for _, value in self._models]
        self._qualities: dict[FieldValue, float] = {}

    def score(self, cost: float, rule: RuleBody, bound: float) -> Scored[RuleBody] | None:
        """None if the rule gives no example, or is far from the bound. A filter may yet mend one that is near it."""
        total, missed = cost, 0.0
        if not self.spec.is_list and not rule.pick:
            if not (places := self._places(rule, bound - cost)):
                return None
            rule, total = self._with_range(rule, cost, places)
        for case in self.examples:
            missed += self.miss(case, self.read(case, rule)) / len(self.examples)
            if missed and total + self._miss_cost(missed) > bound + ANY_MISS_COST:
                return None
        if missed > 0.999:
            return None
        total += self._miss_cost(missed)
        if self.others:
            total += UNLIKE_COST * (1 - sum(self.quality(case.read(rule)) for case in self.others) / len(self.others))
        if any(self._repeats(rule, other) for other in self.spec.other_rules):
            total += REPEAT_COST
        if self.spec.exclusions and any(self.spec.exclusions.cover(case.read(rule)) for case in self.others):
            total += MISS_COST / 2
        return Scored(total, cost, rule, missed)

    def read(self, case: Case, rule: RuleBody) -> list[FieldValue]:
        return picked(case.elements(rule), rule) if self.spec.selects_elements else case.read(rule)

    def gives(self, case: Case, found: FieldValue, value: ExampleValue) -> bool:
        if self.spec.selects_elements:
            return value.mark is not None and found.element == value.mark.node
        is_marked = found.typed is not None and value.mark is not None and found.element == value.mark.node
        return is_marked or value.means(found.typed) or value.is_read_as(found.text, case.page)

    def miss(self, case: Case, found: list[FieldValue]) -> float:
        """How wrong these values are for an example, from 0 to 1."""
        expected = case.expected or ()
        if not expected or not found:
            return float(bool(expected or found))
        if self.spec.exclusions.cover(found):
            return 1.0
        if not self.spec.is_list:
            return float(not self.gives(case, found[0], expected[0]))
        if self.spec.selects_elements:
            return float(len(found) != len(expected) or not all(map(partial(self.gives, case), found, expected)))
        texts = {fold_value(value.text) for value in found}
        if expected[0].link:
            texts |= {fold_value(case.page.absolute(value.text)) for value in found}
        given = sum(value.folded in texts or value.link in texts for value in expected)
        is_start = 1 < given == len(expected) <= FEW_COPIED and self.gives(case, found[0], expected[0])
        if is_start and len(self.examples) == 1 and _are_siblings(found):  # a person copies the first few of a list
            return 0.0
        return 1 - given / len(expected) * sqrt(min(1.0, given / len(found)))

    def quality(self, found: list[FieldValue]) -> float:
        """How similar a record's values are to the examples: up to 1, and -1 for what must not be read."""
        if not found:
            return ABSENT
        if self.spec.exclusions.cover(found):
            return -1.0
        return sum(map(self._quality, found[:MODELS])) / min(len(found), MODELS)

    @cached_property
    def elements(self) -> list[Element]:
        """Where the examples most likely stand."""
        return [found[0].element for found in self._occurrences]

    @cached_property
    def wants_old_price(self) -> bool:
        return any(is_old_price(element) or old_price_parts(element) for element in self.elements)

    @cached_property
    def _occurrences(self) -> list[list[Occurrence]]:
        return [found for case, value in self._models if (found := case.occurrences(value))]

    @cached_property
    def _markups(self) -> set[frozenset[object]]:
        return {local_markup(one.element) for found in self._occurrences for one in found if one.cost == found[0].cost}

    @cached_property
    def _wants_split_word(self) -> bool:
        parts = (
            (value, one.text()) for case, value in self._models for one in case.occurrences(value)[:1] if not one.whole
        )
        return any(splits_word(text, *span) for value, text in parts for span in value.spans_in(text)[:1])

    def _quality(self, value: FieldValue) -> float:
        if (quality := self._qualities.get(value)) is None:
            quality = self._qualities[value] = self._similarity(value)
        return quality

    def _similarity(self, value: FieldValue) -> float:
        quality = best_similarity(value.text, self.texts)
        if _is_shortened(value.text) and not any(map(_is_shortened, self.texts)):
            quality *= SHORTENED
        if value.splits_word and not self._wants_split_word:
            quality *= SPLIT_WORD
        if value.element is None or not self._markups:
            return quality
        if has_digit(value.text) and is_old_price(value.element) and not self.wants_old_price:
            return -1.0
        markup = local_markup(value.element)
        return quality * (1 - MARKUP_WEIGHT * (1 - max(dice(markup, model) for model in self._markups)))

    def _repeats(self, rule: RuleBody, other: RuleBody) -> bool:
        """Two fields may agree in the examples, but nobody wants the same one twice."""
        return all(case.read(rule) == case.read(other) for case in self._cases)

    def _miss_cost(self, missed: float) -> float:
        """An odd item in a long list costs little, since it is no reason for a rule that suits only this page."""
        gravity = min(1.0, missed / SLIGHT_MISS) if self.spec.is_list else float(missed > 0)
        return ANY_MISS_COST * gravity + MISS_COST * missed

    def _places(self, rule: RuleBody, allowance: float) -> list[tuple[int, bool]]:
        """Which of the rule's matches each example is, and whether it is the last. None if too many are no match."""
        places, missed = [], 0.0
        for case in self.examples:
            if case.expected and (place := self._place(case, rule, case.expected[0])):
                places.append(place)
            elif case.expected and MISS_COST * (missed := missed + 1 / len(self.examples)) > allowance:
                return []
        return places

    def _place(self, case: Case, rule: RuleBody, value: ExampleValue) -> tuple[int, bool] | None:
        matches = case.elements(rule) if self.spec.selects_elements else case.matches(rule)
        if self.spec.selects_elements or rule.role:
            first = next((at for at, found in enumerate(matches, 1) if self.gives(case, found, value)), None)
        else:  # the same test, by an index, since a loose rule has many matches
            first = case.place_of(rule, value)
        return (first, self.gives(case, matches[-1], value)) if first else None

    def _with_range(self, rule: RuleBody, cost: float, places: list[tuple[int, bool]]) -> tuple[RuleBody, float]:
        """The rule with the range that it needs to give one value, and its cost with that range."""
        if self.spec.selects_elements:
            is_ambiguous = any(len(case.items(rule)) > 1 for case in self._cases)
        else:
            is_ambiguous = any(gives_several(case, rule) for case in self._cases)
        if not is_ambiguous:
            return rule, cost
        firsts = [first for first, _ in places]
        # A selector can count an element's place itself, except in a run.
        if max(firsts) > 1 and (not self.spec.selects_elements or isinstance(self.examples[0].scope, tuple)):
            if all(is_last for _, is_last in places):
                return rule._replace(pick=-1), cost + LAST_COST
            if (usual := max(firsts, key=firsts.count)) > 1:
                return rule._replace(pick=usual), cost + NTH_COST + FIRST_COST * (usual - 2)
        return rule._replace(pick=1), cost + FIRST_COST


def gives_several(case: Case, rule: RuleBody) -> bool:
    return len(found := case.read(rule)) > 1 and len({value.text for value in found}) > 1


def _are_siblings(found: list[FieldValue]) -> bool:
    return len({(one.element.parent, local_markup(one.element)) if one.element else None for one in found}) == 1


def _is_shortened(text: str) -> bool:
    return text.endswith(("...", "…"))
