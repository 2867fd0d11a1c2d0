"""Say what the examples leave open, and which further example would settle it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pagelog.learning.examples.hypotheses import Hypothesis
from pagelog.learning.examples.training_set import TrainingSet
from pagelog.learning.signals.formats import quoted
from pagelog.learning.signals.sampling import QUICK_SAMPLE, WIDE_SAMPLE, spread
from pagelog.learning.synthesis.field_rules import FieldRules
from pagelog.learning.synthesis.rule_runner import Case, FieldValue

RIVAL_MARGIN = 0.7  # a rule that costs at most this much more than the best is a real rival
FRAGILE_COST = 2.2  # a rule this costly rests on positions, which one page cannot confirm


@dataclass(frozen=True, slots=True)
class Doubt:
    field: str | None  # None: it is about which records there are
    message: str
    is_failure: bool = False  # the wrapper does not give an example

    def __str__(self) -> str:
        return self.message if self.field is None else f"{self.field}: {self.message}"


def doubts_about(training: TrainingSet, hypothesis: Hypothesis) -> Iterator[Doubt]:
    for example in training.examples:
        if example not in hypothesis.examples:
            text = next(values[0].text for values in example.values.values() if values)
            yield Doubt(
                None, f"No record holds the example {quoted(text)}. Is it from the same list as the others?", True
            )
    for name in training.fields:
        if (field := hypothesis.fields.get(name)) is None:
            yield Doubt(name, "no rule gives its examples, so it is left out. Does each stand in its own record?", True)
        elif doubt := _failure(name, field) or _rivalry(name, field, hypothesis) or _fragility(name, field, hypothesis):
            yield doubt
    if hypothesis.borderline:
        count, name = len(hypothesis.borderline), _name_of(hypothesis.borderline[0], hypothesis)
        others = f" and {count - 1} more look" if count > 1 else " looks"
        yield Doubt(
            None, f"Left out: {name}{others} a little like the examples. If it is a record, add it as an example."
        )
    if not hypothesis.record and hypothesis.has_rival_list:
        yield Doubt(None, "The page is read as one record. If it lists several, add a second one as an example.")


def _failure(name: str, field: FieldRules) -> Doubt | None:
    for case in field.scorer.examples:
        values = field.read(case)
        lost = [
            one.text for one in case.expected or () if not any(field.scorer.gives(case, value, one) for value in values)
        ]
        if lost and field.scorer.spec.is_list:
            return Doubt(name, f"the rule does not give {quoted(lost[0])}.", True)
        if lost or (values and not case.expected):
            wanted = quoted(lost[0]) if lost else "nothing"
            return Doubt(name, f"the rule gives {_listed(values)} where the example has {wanted}.", True)
    return None


def _rivalry(name: str, field: FieldRules, hypothesis: Hypothesis) -> Doubt | None:
    rivals = [rival for rival in field.rivals if rival.total <= field.cost + RIVAL_MARGIN][:QUICK_SAMPLE]
    for case in spread(hypothesis.records, WIDE_SAMPLE):
        ours = field.read(case)
        for rival in rivals:
            theirs = case.read(rival.candidate)
            is_other = theirs and not (ours and _is_same(ours, theirs, case))
            if is_other and field.scorer.quality(theirs) >= field.scorer.quality(ours) - 0.1:
                return Doubt(
                    name,
                    f"for {_name_of(case, hypothesis, name)} the rule gives {_listed(ours)}, "
                    f"but {_listed(theirs)} fits the examples too. Add that record as an example to settle it.",
                )
    return None


def _is_same(ours: list[FieldValue], theirs: list[FieldValue], case: Case) -> bool:
    return {case.page.absolute(value.text) for value in ours} == {case.page.absolute(value.text) for value in theirs}


def _fragility(name: str, field: FieldRules, hypothesis: Hypothesis) -> Doubt | None:
    if hypothesis.record or len(hypothesis.examples) > 1 or field.cost < FRAGILE_COST:
        return None
    return Doubt(name, "the rule rests on this page's layout. Add the record of a second page to confirm it.")


def _name_of(case: Case, hypothesis: Hypothesis, other_than: str = "") -> str:
    texts = [
        value.text for name, field in hypothesis.fields.items() if name != other_than for value in field.read(case)[:1]
    ]
    worded = [text for text in texts if "/" not in text]
    return quoted(next(iter(worded or texts), " ".join(case.runner.evaluation.text(case.item).split())))


def _listed(values: list[FieldValue]) -> str:
    return ", ".join(quoted(value.text) for value in values[:3]) or "nothing"
