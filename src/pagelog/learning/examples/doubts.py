"""What the examples leave open, and which further example would settle it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pagelog.learning.examples.hypotheses import Fit
from pagelog.learning.examples.missing_values import quoted
from pagelog.learning.examples.training_set import Task
from pagelog.learning.synthesis.field_rules import Choice
from pagelog.learning.synthesis.rule_runner import Case, Hit
from pagelog.learning.synthesis.selector_choice import spread

RIVAL_MARGIN = 0.7  # a rule that costs at most this much more than the best is a real rival
RIVALS_COMPARED = 10
RECORDS_COMPARED = 100
FRAGILE_COST = 2.2  # a rule this costly rests on positions, which one page cannot confirm


@dataclass(frozen=True, slots=True)
class Doubt:
    field: str | None  # None: it is about which records there are
    message: str
    is_failure: bool = False  # the wrapper does not give an example

    def __str__(self) -> str:
        return self.message if self.field is None else f"{self.field}: {self.message}"


def doubts_about(task: Task, fit: Fit) -> Iterator[Doubt]:
    for example in task.examples:
        if example not in fit.examples:
            text = next(values[0].text for values in example.values.values() if values)
            yield Doubt(
                None, f"No record holds the example {quoted(text)}. Is it from the same list as the others?", True
            )
    for name in task.fields:
        if (choice := fit.choices.get(name)) is None:
            yield Doubt(name, "no rule gives its examples, so it is left out. Does each stand in its own record?", True)
        elif doubt := _failure(name, choice) or _rivalry(name, choice, fit) or _fragility(name, choice, fit):
            yield doubt
    if fit.borderline:
        count, name = len(fit.borderline), _name_of(fit.borderline[0], fit)
        others = f" and {count - 1} more look" if count > 1 else " looks"
        yield Doubt(
            None, f"Left out: {name}{others} a little like the examples. If it is a record, add it as an example."
        )
    if not fit.record and fit.rival_list:
        yield Doubt(None, "The page is read as one record. If it lists several, add a second one as an example.")


def _failure(name: str, choice: Choice) -> Doubt | None:
    for case in choice.judge.examples:
        hits = choice.read(case)
        lost = [value.text for value in case.wanted or () if not any(case.gives(hit, value) for hit in hits)]
        if lost and choice.judge.is_list:
            return Doubt(name, f"the rule does not give {quoted(lost[0])}.", True)
        if lost or (hits and not case.wanted):
            wanted = quoted(lost[0]) if lost else "nothing"
            return Doubt(name, f"the rule gives {_spelt(hits)} where the example has {wanted}.", True)
    return None


def _rivalry(name: str, choice: Choice, fit: Fit) -> Doubt | None:
    rivals = [rival for rival in choice.rivals if rival.total <= choice.cost + RIVAL_MARGIN][:RIVALS_COMPARED]
    for case in spread(fit.records, RECORDS_COMPARED):
        ours = choice.read(case)
        for rival in rivals:
            theirs = case.read(rival.way)
            is_other = theirs and not (ours and _is_same(ours, theirs, case))
            if is_other and choice.judge.quality(theirs) >= choice.judge.quality(ours) - 0.1:
                return Doubt(
                    name,
                    f"for {_name_of(case, fit, name)} the rule gives {_spelt(ours)}, but {_spelt(theirs)} fits the "
                    "examples too. Add that record as an example to settle it.",
                )
    return None


def _is_same(ours: list[Hit], theirs: list[Hit], case: Case) -> bool:
    return {case.page.absolute(hit.text) for hit in ours} == {case.page.absolute(hit.text) for hit in theirs}


def _fragility(name: str, choice: Choice, fit: Fit) -> Doubt | None:
    if fit.record or len(fit.examples) > 1 or choice.cost < FRAGILE_COST:
        return None
    return Doubt(name, "the rule rests on this page's layout. Add the record of a second page to confirm it.")


def _name_of(case: Case, fit: Fit, other_than: str = "") -> str:
    texts = [hit.text for name, choice in fit.choices.items() if name != other_than for hit in choice.read(case)[:1]]
    worded = [text for text in texts if "/" not in text]
    return quoted(next(iter(worded or texts), " ".join(case.reader.evaluation.text(case.item).split())))


def _spelt(hits: list[Hit]) -> str:
    return ", ".join(quoted(hit.text) for hit in hits[:3]) or "nothing"
