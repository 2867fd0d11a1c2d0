"""Synthesise one field's rules: those that give the examples, are cheap, and give similar values elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pagelog.learning.model import RuleBody, argument_of, css
from pagelog.learning.signals.sampling import MODELS, TRIES, spread
from pagelog.learning.synthesis.field_candidates import field_candidates
from pagelog.learning.synthesis.field_paths import CostedRule
from pagelog.learning.synthesis.field_scoring import ABSENT, ANY_MISS_COST, LAST_COST, FieldScorer
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.rule_runner import Case, FieldValue
from pagelog.learning.synthesis.selector_candidates import filters_for
from pagelog.learning.synthesis.selector_choice import MISS_COST, Scored, rank_candidates
from pagelog.page import Element

RIVAL_SLACK = 0.25
FALLBACK_COST = 1.0
BACKUP_COST = 1.5

_SEMANTIC_SELECTOR = re.compile(r"h1|\w*\[itemprop=\w+\]|meta\[[^]]*\]")


@dataclass(frozen=True, slots=True)
class FieldRules:
    rules: tuple[RuleBody, ...]  # alternatives, tried in order
    cost: float  # with that of its mistakes
    scorer: FieldScorer
    rivals: tuple[Scored[RuleBody], ...] = ()  # other rules that give the examples

    @property
    def misses(self) -> list[Case]:
        """The examples that it does not give."""
        return self.missed(self.scorer.examples)

    def missed(self, examples: Sequence[Case]) -> list[Case]:
        return [case for case in examples if self.scorer.miss(case, self.read(case)) > 0.5]

    def read(self, case: Case) -> list[FieldValue]:
        return next(filter(None, (self.scorer.read(case, rule) for rule in self.rules)), [])


def synthesize_field(cases: Sequence[Case], spec: FieldSpec) -> FieldRules | None:
    """The best rule, and alternatives for the examples that it misses. None if no rule gives any example."""
    field = best_rule(cases, spec)
    while field and len(field.rules) < TRIES and (wider := _with_alternative(field)):
        field = wider
    return field


def best_rule(cases: Sequence[Case], spec: FieldSpec) -> FieldRules | None:
    """The best single rule. None if no rule gives any example."""
    scorer = FieldScorer(cases, spec)
    if not (ranked := _ranked(scorer)):
        return None
    best, *others = ranked
    return FieldRules((best.candidate,), best.total, scorer, tuple(one for one in others if one.miss <= best.miss))


def with_backup(field: FieldRules) -> FieldRules:
    """Add a rule by a label or a property. Pages about single things vary more than a list's records do."""
    scorer = field.scorer
    if len(field.rules) > 1 or _is_semantic(field.rules[0]):
        return field
    candidates = field_candidates(scorer.examples, scorer.spec)
    scored = (
        scorer.score(cost, rule, MISS_COST) for cost, rule in candidates if cost <= BACKUP_COST and _is_semantic(rule)
    )
    backup = next((one.candidate for one in scored if one and not one.miss), None)
    return replace(field, rules=(*field.rules, backup)) if backup else field


def _is_semantic(rule: RuleBody) -> bool:
    """Whether the page itself says what the value is."""
    is_named = rule.function in ("label", "role") or bool(_SEMANTIC_SELECTOR.fullmatch(rule.selector or ""))
    return "@type" in (rule.json or "") or (is_named and not rule.regex)


def _ranked(scorer: FieldScorer) -> list[Scored[RuleBody]]:
    candidates = field_candidates(scorer.examples, scorer.spec)
    return rank_candidates(candidates, scorer.score, partial(_refinements, scorer), RIVAL_SLACK)


def _refinements(scorer: FieldScorer, ranked: list[Scored[RuleBody]]) -> Iterator[CostedRule]:
    """The most promising selectors, with filters against their wrong matches or joined to each other."""
    selectors = {
        one: text for one in ranked if one.candidate.function != "nearest" and (text := _selector(one.candidate))
    }
    plain = list(selectors)
    for scored in dict.fromkeys(plain[:TRIES] + sorted(plain, key=lambda one: one.cost)[:1]):
        rule = scored.candidate._replace(pick=None)
        right, wrong = _right_and_wrong(scorer, rule)
        if right and wrong and "," not in selectors[scored]:
            for cost, text in filters_for(spread(right, 2 * MODELS), spread(wrong, MODELS))[:MODELS]:
                yield scored.cost + cost, rule.with_base(css(selectors[scored] + text))
        if wrong and not (scorer.spec.is_list or scorer.spec.selects_elements):
            yield scored.cost + LAST_COST, rule._replace(pick=-1)
    if scorer.spec.is_list and plain and (first := plain[0]).miss:
        for other in plain[1:]:
            if other.candidate == first.candidate.with_base(css(selectors[other])):
                yield first.cost + other.cost, first.candidate.with_base(css(f"{selectors[first]}, {selectors[other]}"))


def _selector(rule: RuleBody) -> str | None:
    return argument_of(rule.base_path, "css")


def _right_and_wrong(scorer: FieldScorer, rule: RuleBody) -> tuple[list[Element], list[Element]]:
    """The rule's matches that are examples, and those that are wrong or unlike the examples."""
    right: list[Element | None] = []
    wrong: list[Element | None] = []
    for case in scorer.examples:
        for found in scorer.read(case, rule)[: 10 * MODELS]:
            is_expected = any(scorer.gives(case, found, value) for value in case.expected or ())
            (right if is_expected and not scorer.spec.exclusions.cover([found]) else wrong).append(found.element)
    for case in scorer.others:
        qualities = {found: scorer.quality([found]) for found in case.read(rule)[: 10 * MODELS]}
        least = max(ABSENT, max(qualities.values(), default=0.0) - 0.1)
        wrong += [found.element for found, quality in qualities.items() if quality < least]
    return [one for one in right if one is not None], [one for one in wrong if one is not None and one not in right]


def _with_alternative(field: FieldRules) -> FieldRules | None:
    """The field with one more rule, for the examples that it still misses."""
    scorer = field.scorer
    if not (missed := [case for case in field.misses if case.expected]):
        return None
    if blank := [case for case in missed if not field.read(case)]:  # a rule for where the others find nothing
        rest = [case for case in scorer.others if not field.read(case)]
        cases = [*blank, *(case for case in scorer.examples if case.expected == ())]
    else:  # a rule to try first, which must find nothing where the others are right
        rest = []
        cases = [*missed, *(case.expecting(()) for case in scorer.examples if case not in missed)]
    best = next(iter(_ranked(FieldScorer([*cases, *rest[:MODELS]], scorer.spec))), None)
    if not best or not (blank or _spares_others(best.candidate, cases)):
        return None
    wider = replace(field, rules=(*field.rules, best.candidate) if blank else (best.candidate, *field.rules), rivals=())
    before, after = (sum(scorer.miss(case, one.read(case)) for case in scorer.examples) for one in (field, wider))
    saved, cost = MISS_COST * (before - after) / len(scorer.examples), best.cost + FALLBACK_COST
    is_worth_it = before - after > 0.5 and cost < 2 * ANY_MISS_COST + saved
    return replace(wider, cost=field.cost - saved + cost) if is_worth_it else None


def _spares_others(rule: RuleBody, cases: Sequence[Case]) -> bool:
    return rule.function != "nearest" and not any(case.read(rule) for case in cases if not case.expected)
