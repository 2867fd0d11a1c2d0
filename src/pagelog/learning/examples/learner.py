"""Learn a whole wrapper from example records."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pagelog.elog import ElogWrapper
from pagelog.errors import PagelogError
from pagelog.learning.examples.declarations import plan_of
from pagelog.learning.examples.doubts import Doubt, doubts_about
from pagelog.learning.examples.hypothesis_search import best_fit
from pagelog.learning.examples.missing_values import Missing, NotOnPage, missing_values
from pagelog.learning.examples.training_set import Examples, Task
from pagelog.learning.model import Plan
from pagelog.learning.signals.values import Mark
from pagelog.page import Node


class LearningWarning(UserWarning):
    """A learned wrapper does not give one of its examples."""


@dataclass(frozen=True, slots=True)
class Lesson:
    plan: Plan
    missing: tuple[Missing, ...]  # the values that were left aside, since their page lacks them
    doubts: tuple[Doubt, ...]


def learn(examples: Examples) -> ElogWrapper:
    """A wrapper for pages like these, from some of each page's records.

    A value is a text as the page shows it, a link, a node or Mark, or a list of them.
    """
    lesson = study(examples)
    for problem in (*lesson.missing, *(doubt for doubt in lesson.doubts if doubt.is_failure)):
        warnings.warn(str(problem), LearningWarning, stacklevel=2)
    return lesson.plan.wrapper()


def study(
    examples: Examples, not_records: Iterable[Node] = (), not_values: Mapping[str, Iterable[Node | Mark]] | None = None
) -> Lesson:
    """Learn, with counter-examples, and say what remains in doubt.

    `not_records` are nodes in what is no record, and `not_values` has each field's wrong matches.
    """
    task = Task.of(examples, not_records, not_values or {})
    missing = missing_values(task)
    given = Counter(name for example in task.examples for name, values in example.values.items() for _ in values)
    if any(2 * count >= given[name] for name, count in Counter(one.field for one in missing).items()):
        raise NotOnPage(missing)
    fit = best_fit(task)
    if not fit.choices:
        raise PagelogError("No rule gives these examples. Give values that each stand in one element of the page.")
    return Lesson(plan_of(fit), tuple(missing), tuple(doubts_about(task, fit)))
