"""Learn a whole wrapper from example records."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pagelog.elog import ElogWrapper
from pagelog.errors import PagelogError
from pagelog.learning.examples.doubts import Doubt, doubts_about
from pagelog.learning.examples.hypotheses import Hypothesis, page_hypothesis
from pagelog.learning.examples.hypothesis_search import best_hypothesis, is_complete
from pagelog.learning.examples.linked_pages import Fetch, is_fragment, names_linked_record, split_examples
from pagelog.learning.examples.missing_values import Missing, NotOnPage, missing_values
from pagelog.learning.examples.training_set import Examples, TrainingSet
from pagelog.learning.model import Plan
from pagelog.learning.signals.marks import Mark
from pagelog.learning.signals.sampling import WIDE_SAMPLE, spread
from pagelog.learning.synthesis.declarations import column_plan, key_among, with_required
from pagelog.learning.synthesis.pagination import next_page
from pagelog.page import Element, Node


class LearningWarning(UserWarning):
    """A learned wrapper does not give one of its examples."""


@dataclass(frozen=True, slots=True)
class Lesson:
    plan: Plan
    missing: tuple[Missing, ...]  # the values that were left aside, since their page lacks them
    doubts: tuple[Doubt, ...]


def learn(examples: Examples, *, fetch: Fetch | None = None) -> ElogWrapper:
    """A wrapper for pages like these, from some of each page's records.

    A value is a text as the page shows it, a link, a node or Mark, or a list of them. With `fetch`, which gives the
    page at a URL or None, a value may also be on the page that its record links to.
    """
    lesson = study(examples, fetch=fetch)
    for problem in (*lesson.missing, *(doubt for doubt in lesson.doubts if doubt.is_failure)):
        warnings.warn(str(problem), LearningWarning, stacklevel=2)
    return lesson.plan.wrapper()


def study(
    examples: Examples,
    not_records: Iterable[Node] = (),
    not_values: Mapping[str, Iterable[Node | Mark]] | None = None,
    fetch: Fetch | None = None,
) -> Lesson:
    """Learn, with counter-examples, and say what remains in doubt.

    `not_records` are nodes in what is no record, and `not_values` has each field's wrong matches.
    """
    training = TrainingSet.of(examples, not_records, not_values or {})
    missing = missing_values(training)
    hypothesis = None if missing else best_hypothesis(training)
    is_settled = hypothesis is not None and _reads_own_values(training, hypothesis)
    split = split_examples(training, fetch) if fetch and not is_settled else None
    missing = split.missing if split else missing
    given = Counter(name for example in training.examples for name, values in example.values.items() for _ in values)
    if any(2 * count >= given[name] for name, count in Counter(one.field for one in missing).items()):
        raise NotOnPage(missing)
    if split and split.details:
        return _with_details(_lesson(split.listed, best_hypothesis(split.listed), missing), split.link, split.details)
    return _lesson(training, hypothesis or best_hypothesis(training), missing)


def _reads_own_values(training: TrainingSet, hypothesis: Hypothesis) -> bool:
    """Whether each value was found in its record. One seen only in a filter or another value may be on its page."""
    has_fragment = any(
        is_fragment(value, example, case)
        for example, case in hypothesis.examples.items()
        for values in example.values.values()
        for value in values
    )
    if not hypothesis.record:
        # No JSON path gives a fragment, so a JSON list with one is first taken for a single record.
        may_be_list = hypothesis.has_rival_list or (has_fragment and any(page.is_json for page in training.runners))
        return not may_be_list and not names_linked_record(training)
    records = spread(hypothesis.records, WIDE_SAMPLE)
    outside = (field for field in hypothesis.fields.values() if field.rules[0].function == "nearest")
    has_constant = any(len({one.text for case in records for one in field.read(case)}) == 1 for field in outside)
    return is_complete(training, hypothesis) and not has_constant and not has_fragment


def _lesson(training: TrainingSet, hypothesis: Hypothesis, missing: Sequence[Missing] = ()) -> Lesson:
    if not hypothesis.fields:
        raise PagelogError("No rule gives these examples. Give values that each stand in one element of the page.")
    return Lesson(_plan_of(hypothesis), tuple(missing), tuple(doubts_about(training, hypothesis)))


def _with_details(listed: Lesson, link: str, training: TrainingSet) -> Lesson:
    if not listed.plan.record or all(column.name != link for column in listed.plan.columns):
        raise PagelogError(
            "Some values are on the records' own pages, but no rule gives their links. Add `link` values."
        )
    hypothesis = page_hypothesis(training)
    details = _plan_of(hypothesis).columns
    columns = tuple(replace(one, details=details) if one.name == link else one for one in listed.plan.columns)
    doubts = (*listed.doubts, *doubts_about(training, hypothesis))
    return Lesson(replace(listed.plan, columns=columns), listed.missing, doubts)


def _plan_of(hypothesis: Hypothesis) -> Plan:
    records, fields = spread(hypothesis.records, WIDE_SAMPLE), hypothesis.fields
    columns = tuple(column_plan(name, field, records) for name, field in fields.items())
    if not hypothesis.record:
        return Plan((), columns)
    rows = [{name: next((one.text for one in fields[name].read(case)), None) for name in fields} for case in records]
    page = next(iter(hypothesis.examples)).page
    elements = [case.item for case in hypothesis.records if case.page is page and isinstance(case.item, Element)]
    key = key_among(columns, rows)
    return Plan(hypothesis.record, with_required(columns, key), key, next_page(page, elements), keep=hypothesis.keep)
