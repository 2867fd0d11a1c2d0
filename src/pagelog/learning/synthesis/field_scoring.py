"""Weigh a rule for a field: by its own cost, by the examples, and by what it gives in the other records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

from pagelog.learning.model import RuleBody
from pagelog.learning.signals.similarity import overlap, setting_of, value_likeness
from pagelog.learning.signals.values import Value, spans_of
from pagelog.learning.synthesis.field_candidates import Wish
from pagelog.learning.synthesis.rule_runner import Case, Hit, is_torn
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page.folding import fold_value
from pagelog.roles.old_price import is_old_price, old_price_parts

MISS_COST = 40.0  # of missing every example
ANY_MISS_COST = 3.0
SLIGHT_MISS = 0.15
LOST_ITEM_MISS = 0.06  # the least for a list that lacks a given item, however long it is
UNLIKE_COST = 14.0  # of giving nothing like the examples in any other record
REPEAT_COST = 2.5
FIRST_COST = 0.6  # the value is the first of several matches
LAST_COST = 1.5
NTH_COST = 2.0

# How good a record's value is, from 0 to 1.
ABSENT = 0.4
SETTING_WEIGHT = 0.4
SHORTENED = 0.9  # it ends in an ellipsis, and no example does
TORN = 0.2

FEW_COPIED = 3
MODELS = 6


@dataclass(frozen=True, slots=True)
class Verdict:
    total: float
    cost: float
    way: RuleBody
    miss: float  # the share of the examples that it does not give


class Judge:
    """Weighs ways by the examples, and by what they give in the other records."""

    def __init__(self, cases: Sequence[Case], wish: Wish) -> None:
        self.wish, self.is_list, self.refusals = wish, wish.is_list, wish.refusals
        self.examples = [case for case in cases if case.wanted is not None]
        self.others = [case for case in cases if case.wanted is None]
        shown = spread([(case, value) for case in self.examples for value in case.wanted or ()], MODELS)
        self.texts = [value.text for _, value in shown]
        sighted = [found for case, value in shown if (found := case.sightings(value))]
        self.elements = [found[0].element for found in sighted]
        self._settings = {setting_of(one.element) for found in sighted for one in found if one.cost == found[0].cost}
        self.is_old_price = any(is_old_price(element) or old_price_parts(element) for element in self.elements)
        self._is_shortened = any(map(_is_shortened, self.texts))
        self._is_torn = any(_is_cut_from_word(case, value) for case, value in shown)
        self._is_lone = len(self.examples) == 1
        self._qualities: dict[Hit, float] = {}

    def weigh(self, cost: float, way: RuleBody, bound: float) -> Verdict | None:
        """None if the way gives no example, or cannot come under the bound."""
        way, extra = self._picked(way)
        missed = 0.0
        for case in self.examples:
            missed += self.miss(case, case.read(way)) / len(self.examples)
            if missed and cost + extra + self._miss_cost(missed) > bound:
                return None
        if missed > 0.999:
            return None
        qualities = [self.quality(case.read(way)) for case in self.others]
        unlike = 1 - sum(qualities) / len(qualities) if qualities else 0.0
        total = cost + extra + self._miss_cost(missed) + UNLIKE_COST * unlike
        if any(self._repeats(way, other) for other in self.wish.taken):
            total += REPEAT_COST
        if self.refusals and any(self.refusals.cover(case.read(way)) for case in self.others):
            total += MISS_COST / 2
        return Verdict(total, cost, way, missed)

    def _repeats(self, way: RuleBody, other: RuleBody) -> bool:
        """Two fields may agree in the examples, but nobody wants the same one twice."""
        return all(case.read(way) == case.read(other) for case in (*self.examples, *self.others))

    def _miss_cost(self, missed: float) -> float:
        """An odd item in a long list is no reason for a rule that suits only this page."""
        gravity = min(1.0, missed / SLIGHT_MISS) if self.is_list else float(missed > 0)
        return ANY_MISS_COST * gravity + MISS_COST * missed

    def miss(self, case: Case, hits: list[Hit]) -> float:
        wanted = case.wanted or ()
        if not wanted or not hits:
            return float(bool(wanted or hits))
        if self.refusals.cover(hits):
            return 1.0
        if not self.is_list:
            return float(not case.gives(hits[0], wanted[0]))
        texts = {fold_value(hit.text) for hit in hits}
        if wanted[0].link:
            texts |= {fold_value(case.page.absolute(hit.text)) for hit in hits}
        given = sum(value.folded in texts or value.link in texts for value in wanted)
        is_start = self._is_lone and 1 < given == len(wanted) <= FEW_COPIED and case.gives(hits[0], wanted[0])
        if is_start and _are_siblings(hits):  # a person copies the first few of a long list
            return 0.0
        miss = 1 - given / len(wanted) * sqrt(min(1.0, given / len(hits)))
        return miss if given == len(wanted) else max(miss, LOST_ITEM_MISS)

    def quality(self, hits: list[Hit]) -> float:
        """How much a record's values are like the examples."""
        if self.refusals.cover(hits):
            return -1.0
        for hit in hits[:MODELS]:
            if hit not in self._qualities:
                self._qualities[hit] = self._quality(hit)
        return sum(self._qualities[hit] for hit in hits[:MODELS]) / len(hits[:MODELS]) if hits else ABSENT

    def _quality(self, hit: Hit) -> float:
        quality = max((value_likeness(hit.text, text) for text in self.texts), default=1.0)
        if _is_shortened(hit.text) and not self._is_shortened:
            quality *= SHORTENED
        quality *= TORN if hit.is_torn and not self._is_torn else 1.0
        if hit.element is None or not self._settings:
            return quality
        if not self.is_old_price and any(map(str.isdigit, hit.text)) and is_old_price(hit.element):
            return -1.0
        setting = setting_of(hit.element)
        return quality * (1 - SETTING_WEIGHT * (1 - max(overlap(setting, model) for model in self._settings)))

    def _picked(self, way: RuleBody) -> tuple[RuleBody, float]:
        """The way with the range that it needs to give one value, and the range's cost."""
        if self.is_list or way.pick:
            return way, 0.0
        places = []
        for case in self.examples[:MODELS]:
            hits = case.matches(way)
            found = [at for at, hit in enumerate(hits) if case.wanted and case.gives(hit, case.wanted[0])]
            places += [(found[0] + 1, found[-1] - len(hits))] if found else []
        firsts = [first for first, _ in places]
        if not firsts:
            return way, 0.0
        is_single = all(len({hit.text for hit in case.read(way)}) <= 1 for case in (*self.examples, *self.others))
        if is_single:
            return way, 0.0
        if max(firsts) > 1:
            if all(last == -1 for _, last in places):
                return replace(way, pick=-1), LAST_COST
            if (usual := max(firsts, key=firsts.count)) > 1:
                return replace(way, pick=usual), NTH_COST + FIRST_COST * min(usual - 2, 10)
        return replace(way, pick=1), FIRST_COST


def _is_cut_from_word(case: Case, value: Value) -> bool:
    texts = [found.text() for found in case.sightings(value)[:1] if not found.whole]
    return any(is_torn(text, *span) for text in texts for span in spans_of(value, text)[:1])


def _are_siblings(hits: list[Hit]) -> bool:
    return len({(hit.element.parent, setting_of(hit.element)) if hit.element else None for hit in hits}) == 1


def _is_shortened(text: str) -> bool:
    return text.endswith(("...", "…"))
