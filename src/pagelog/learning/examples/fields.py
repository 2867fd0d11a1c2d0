"""Choose one field's rules: those that give the examples, are cheap, and give like values in the other records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagelog.learning.candidates import narrowings
from pagelog.learning.examples.given import fold
from pagelog.learning.examples.likeness import is_struck, overlap, setting_of, struck_parts, value_likeness
from pagelog.learning.examples.options import Wish, options_for
from pagelog.learning.examples.proposals import Option
from pagelog.learning.examples.reading import Case, Hit, selector_of
from pagelog.learning.plan import Way, css
from pagelog.learning.selectors import spread
from pagelog.page import Element

MISS_COST = 40.0  # of missing every example
ANY_MISS_COST = 3.0
SLIGHT_MISS = 0.15
UNLIKE_COST = 14.0  # of giving nothing like the examples in any other record
FIRST_COST = 0.6  # the value is the first of several matches
LAST_COST = 1.5
NTH_COST = 2.0
RIVAL_SLACK = 0.25  # ways that cannot win are still weighed this far, to know of doubt
FALLBACK_COST = 1.0

# How good a record's value is, from 0 to 1.
ABSENT = 0.4
SETTING_WEIGHT = 0.4
SHORTENED = 0.9  # it ends in an ellipsis, and no example does
TORN = 0.2

OPTIONS_TRIED = 160
OPTIONS_WEIGHED = 30
OPTIONS_NARROWED = 3
FEW_COPIED = 3
MODELS = 6
ALTERNATIVES = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    total: float
    cost: float
    way: Way
    miss: float  # the share of the examples that it does not give


@dataclass(frozen=True, slots=True)
class Choice:
    ways: tuple[Way, ...]
    cost: float  # with that of its mistakes
    judge: Judge
    rivals: tuple[Verdict, ...] = ()  # other rules that give the examples

    @property
    def misses(self) -> list[Case]:
        """The examples that it does not give."""
        return [case for case in self.judge.examples if self.judge.miss(case, self.read(case)) > 0.5]

    def read(self, case: Case) -> list[Hit]:
        return next(filter(None, (case.read(way) for way in self.ways)), [])


class Judge:
    """Weighs ways by the examples, and by what they give in the other records."""

    def __init__(self, cases: Sequence[Case], wish: Wish) -> None:
        self.wish, self.is_list, self.refusals = wish, wish.is_list, wish.refusals
        self.examples = [case for case in cases if case.wanted is not None]
        self.others = [case for case in cases if case.wanted is None]
        shown = spread([(case, value) for case in self.examples for value in case.wanted or ()], MODELS)
        self.texts = [value.text for _, value in shown]
        self.elements = [found[0].element for case, value in shown if (found := case.sightings(value))]
        self._settings = {setting_of(element) for element in self.elements}
        self.is_struck = any(is_struck(element) or struck_parts(element) for element in self.elements)
        self._is_shortened = any(map(_is_shortened, self.texts))
        self._is_lone = len(self.examples) == 1
        self._qualities: dict[Hit, float] = {}

    def weigh(self, cost: float, way: Way, bound: float) -> Verdict | None:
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
        total = cost + extra + self._miss_cost(missed)
        if self.refusals and any(self.refusals.cover(case.read(way)) for case in self.others):
            total += MISS_COST / 2
        return Verdict(
            total + UNLIKE_COST * (1 - sum(qualities) / len(qualities) if qualities else 0), cost, way, missed
        )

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
        texts = {fold(hit.text) for hit in hits}
        if wanted[0].link:
            texts |= {fold(case.page.absolute(hit.text)) for hit in hits}
        given = sum(value.folded in texts or value.link in texts for value in wanted)
        if (
            1 < given == len(wanted) <= FEW_COPIED
            and self._is_lone
            and _are_siblings(hits)
            and case.gives(hits[0], wanted[0])
        ):
            return 0.0  # a person copies the first few of a long list
        return 1 - given / len(wanted) * min(1.0, given / len(hits)) ** 0.5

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
        quality *= TORN if hit.is_torn else 1.0
        if hit.element is None or not self._settings:
            return quality
        if not self.is_struck and any(map(str.isdigit, hit.text)) and is_struck(hit.element):
            return -1.0
        setting = setting_of(hit.element)
        return quality * (1 - SETTING_WEIGHT * (1 - max(overlap(setting, model) for model in self._settings)))

    def _picked(self, way: Way) -> tuple[Way, float]:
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


def choose(cases: Sequence[Case], field: Wish) -> Choice | None:
    """None if no rule gives any of the examples."""
    judge = Judge(cases, field)
    ranked = _search(judge)
    if not ranked:
        return None
    best = ranked[0]
    choice = Choice((best.way,), best.total, judge, tuple(other for other in ranked[1:] if other.miss <= best.miss))
    while len(choice.ways) < ALTERNATIVES and (wider := _with_alternative(choice)):
        choice = wider
    return choice


def _search(judge: Judge) -> list[Verdict]:
    ranked = _rank(judge, options_for(judge.examples, judge.wish), [])
    for _ in range(2):
        best = ranked[:1]
        ranked = _rank(judge, sorted(_refinements(judge, ranked), key=lambda option: option[0]), ranked)
        if ranked[:1] == best:
            break
    return ranked


def _rank(judge: Judge, options: list[Option], known: list[Verdict]) -> list[Verdict]:
    ranked = list(known)
    bound = ranked[0].total if ranked else float("inf")
    for cost, way in options[:OPTIONS_TRIED] + spread(options[OPTIONS_TRIED:], OPTIONS_TRIED // 4):
        is_settled = len(ranked) - len(known) >= OPTIONS_WEIGHED and any(not verdict.miss for verdict in ranked)
        if cost > bound + RIVAL_SLACK or is_settled:
            break
        # A way that is a little worse is kept: a filter may yet make it the best.
        if verdict := judge.weigh(cost, way, bound + ANY_MISS_COST):
            ranked.append(verdict)
            bound = min(bound, verdict.total)
    return sorted(ranked, key=lambda verdict: verdict.total)


def _refinements(judge: Judge, ranked: list[Verdict]) -> Iterator[Option]:
    """The most promising selectors, with filters against their wrong matches or joined to each other."""
    plain = [verdict for verdict in ranked if selector_of(verdict.way.path)]
    cheap = sorted(plain, key=lambda verdict: verdict.cost)[:1]
    for verdict in dict.fromkeys(plain[:OPTIONS_NARROWED] + cheap):
        way, selector = replace(verdict.way, pick=None), selector_of(verdict.way.path) or ""
        right, wrong = _sorted_matches(judge, way)
        if right and wrong and "," not in selector:
            for cost, text in narrowings(spread(right, 2 * MODELS), spread(wrong, MODELS))[:MODELS]:
                yield verdict.cost + cost, replace(way, path=css(selector + text))
        if not judge.is_list and wrong:
            yield verdict.cost + LAST_COST, replace(way, pick=-1)
    if judge.is_list and plain and plain[0].miss:
        first = plain[0]
        for other in plain[1:]:
            joined = css(f"{selector_of(first.way.path)}, {selector_of(other.way.path)}")
            if other.way == replace(first.way, path=other.way.path):
                yield first.cost + other.cost, replace(first.way, path=joined)


def _sorted_matches(judge: Judge, way: Way) -> tuple[list[Element], list[Element]]:
    """The matches that are examples, and those that are wrong or unlike them."""
    right, wrong = [], []
    for case in (*judge.examples, *judge.others):
        hits = case.read(way)
        best = max((judge.quality([hit]) for hit in hits[: 2 * MODELS]), default=0.0)
        for hit in hits[: 10 * MODELS]:
            if hit.element is None:
                continue
            if case.wanted is None:
                if judge.quality([hit]) < max(ABSENT, best - 0.1):
                    wrong.append(hit.element)
            elif not judge.refusals.cover([hit]) and any(case.gives(hit, value) for value in case.wanted):
                right.append(hit.element)
            else:
                wrong.append(hit.element)
    return right, [node for node in wrong if node not in right]


def _with_alternative(choice: Choice) -> Choice | None:
    """The choice with one more rule, for the examples that it still misses."""
    judge = choice.judge
    missed = [case for case in choice.misses if case.wanted]
    if not missed:
        return None
    blank = [case for case in missed if not choice.read(case)]
    if blank:  # a rule for the records where the others find nothing
        rest = [case for case in judge.others if not choice.read(case)]
        cases = [*blank, *(case for case in judge.examples if case.wanted == ())]
    else:  # a rule to try first, which must find nothing where the others are right
        rest = []
        cases = [*missed, *(replace(case, wanted=()) for case in judge.examples if case not in missed)]
    ranked = _search(Judge([*cases, *rest[:MODELS]], judge.wish))
    if not ranked or not (blank or _is_apart(ranked[0].way, cases)):
        return None
    ways = (*choice.ways, ranked[0].way) if blank else (ranked[0].way, *choice.ways)
    wider = replace(choice, ways=ways, rivals=())
    before, after = (sum(judge.miss(case, one.read(case)) for case in judge.examples) for one in (choice, wider))
    saved = MISS_COST * (before - after) / len(judge.examples)
    cost = ranked[0].cost + FALLBACK_COST
    return (
        replace(wider, cost=choice.cost - saved + cost)
        if before - after > 0.5 and cost < 2 * ANY_MISS_COST + saved
        else None
    )


def _is_apart(way: Way, cases: Sequence[Case]) -> bool:
    return not way.path.startswith("nearest") and not any(case.read(way) for case in cases if not case.wanted)


def _are_siblings(hits: list[Hit]) -> bool:
    return len({(hit.element.parent, setting_of(hit.element)) if hit.element else None for hit in hits}) == 1


def _is_shortened(text: str) -> bool:
    return text.endswith(("...", "…"))
