"""Choose one field's rules: those that give the examples, are cheap, and give like values in the other records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagelog.learning.model import RuleBody, css
from pagelog.learning.synthesis.field_candidates import Wish, options_for
from pagelog.learning.synthesis.field_paths import Option
from pagelog.learning.synthesis.field_scoring import ABSENT, ANY_MISS_COST, LAST_COST, MISS_COST, MODELS, Judge, Verdict
from pagelog.learning.synthesis.rule_runner import Case, Hit, selector_of
from pagelog.learning.synthesis.selector_candidates import narrowings
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Element

RIVAL_SLACK = 0.25  # ways that cannot win are still weighed this far, to know of doubt
FALLBACK_COST = 1.0
BACKUP_COST = 1.5

OPTIONS_TRIED = 160
OPTIONS_WEIGHED = 30
OPTIONS_NARROWED = 3
ALTERNATIVES = 3

_DECLARED = re.compile(r'label\(.*|css\("(?:h1|\w*\[itemprop=\w+\]|meta\[[^]]*\])"\)')


@dataclass(frozen=True, slots=True)
class Choice:
    rules: tuple[RuleBody, ...]
    cost: float  # with that of its mistakes
    judge: Judge
    rivals: tuple[Verdict, ...] = ()  # other rules that give the examples

    @property
    def misses(self) -> list[Case]:
        """The examples that it does not give."""
        return [case for case in self.judge.examples if self.judge.miss(case, self.read(case)) > 0.5]

    def read(self, case: Case) -> list[Hit]:
        return next(filter(None, (case.read(way) for way in self.rules)), [])


def choose(cases: Sequence[Case], field: Wish) -> Choice | None:
    """None if no rule gives any of the examples."""
    judge = Judge(cases, field)
    ranked = _search(judge)
    if not ranked:
        return None
    best = ranked[0]
    choice = Choice((best.way,), best.total, judge, tuple(other for other in ranked[1:] if other.miss <= best.miss))
    while len(choice.rules) < ALTERNATIVES and (wider := _with_alternative(choice)):
        choice = wider
    return choice


def with_backup(choice: Choice) -> Choice:
    """The pages about single things vary more than a list's records, so a class is backed by a label or a property."""
    judge = choice.judge
    if len(choice.rules) > 1 or _is_declared(choice.rules[0]):
        return choice
    options = options_for(judge.examples, judge.wish)
    verdicts = (judge.weigh(cost, way, MISS_COST) for cost, way in options if cost <= BACKUP_COST and _is_declared(way))
    backup = next((verdict.way for verdict in verdicts if verdict and not verdict.miss), None)
    return replace(choice, rules=(*choice.rules, backup)) if backup else choice


def _is_declared(way: RuleBody) -> bool:
    """Whether the page itself says what the value is."""
    return "@type" in (way.json or "") or (not way.regex and bool(_DECLARED.fullmatch(way.path)))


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


def _sorted_matches(judge: Judge, way: RuleBody) -> tuple[list[Element], list[Element]]:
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
    rules = (*choice.rules, ranked[0].way) if blank else (ranked[0].way, *choice.rules)
    wider = replace(choice, rules=rules, rivals=())
    before, after = (sum(judge.miss(case, one.read(case)) for case in judge.examples) for one in (choice, wider))
    saved = MISS_COST * (before - after) / len(judge.examples)
    cost = ranked[0].cost + FALLBACK_COST
    return (
        replace(wider, cost=choice.cost - saved + cost)
        if before - after > 0.5 and cost < 2 * ANY_MISS_COST + saved
        else None
    )


def _is_apart(way: RuleBody, cases: Sequence[Case]) -> bool:
    return not way.path.startswith("nearest") and not any(case.read(way) for case in cases if not case.wanted)
