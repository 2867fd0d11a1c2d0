"""Learn one pattern's rules from the places that a person marks, given the instances of its parent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pagelog.elog import Item
from pagelog.elog.items import Span, node_of
from pagelog.errors import UsageError
from pagelog.learning.examples.record_scores import score_by_similarity
from pagelog.learning.model import ColumnPlan, RuleBody
from pagelog.learning.signals.marks import ExampleValue, Mark
from pagelog.learning.signals.sampling import FULL_SAMPLE, WIDE_SAMPLE, spread
from pagelog.learning.signals.similarity import similar_elements
from pagelog.learning.synthesis.declarations import column_plan
from pagelog.learning.synthesis.field_rules import synthesize_field
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.record_rules import excluded_among, synthesize_records
from pagelog.learning.synthesis.rule_runner import Case, Exclusions, RuleRunner
from pagelog.learning.synthesis.sibling_runs import Siblings, synthesize_runs
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_value

Parents = Sequence[tuple[Page, Sequence[Item]]]


def learn_field(
    parents: Parents,
    positives: Iterable[Node | Mark],
    negatives: Iterable[Node | Mark] = (),
    name: str = "",
    many: bool = False,
    by_role: bool = True,
) -> ColumnPlan | None:
    """The rules, type and count of a field that gives each positive and no negative. None if there are none.

    It is a list if `many`, or if one parent has several positives. With `by_role`, a price is read by its role.
    """
    cases, wrong = _cases(parents), [Mark.of(place) for place in negatives]
    if not cases:
        raise UsageError("The parent pattern matches nothing, so there is nothing to learn in.")
    expected: dict[Case, list[ExampleValue]] = {}
    for mark in map(Mark.of, positives):
        case = _owner(mark, cases)
        expected.setdefault(case, []).append(ExampleValue.of(mark, case.page))
    examples = [case.expecting(values) for case, values in expected.items()]
    others = dict.fromkeys([*(_owner(mark, cases) for mark in wrong), *spread(cases, FULL_SAMPLE)])
    spec = FieldSpec(name, many or any(len(values) > 1 for values in expected.values()), Exclusions(wrong))
    spec = spec if by_role else replace(spec, roles=())
    field = synthesize_field([*examples, *(case for case in others if case not in expected)], spec)
    if field is None or field.misses or any(spec.exclusions.cover(field.read(case)) for case in others):
        return None
    sample = spread(cases, WIDE_SAMPLE)
    return column_plan(name, adapted(field, sample), sample)


def learn_records(
    parents: Parents, positives: Sequence[Element | Siblings], negatives: Iterable[Node] = ()
) -> RuleBody | None:
    """The rule for elements, or runs of siblings, like the positives and without the negatives, if there is one."""
    roots = {case.item: case for case in _cases(parents) if isinstance(case.item, Node)}
    examples: dict[Node, list[Element]] = {}
    for positive in positives:
        node = positive[0] if isinstance(positive, tuple) else positive
        if (root := next((outer for outer in node.ancestors if outer in roots), None)) is None:
            raise UsageError("The marked part is not inside any match of the parent pattern.")
        examples.setdefault(root, []).extend([positive] if isinstance(positive, Element) else [])
    if runs := [positive for positive in positives if isinstance(positive, tuple)]:
        first = next(iter(examples))
        return synthesize_runs(roots[first].runner, runs, first)
    negatives = list(negatives)
    searched = [
        *(root for node in negatives for root in node.ancestors if root in roots),
        *spread([*roots], FULL_SAMPLE),
    ]
    return _learn_elements({roots[root]: examples.get(root, []) for root in (*searched, *examples)}, negatives)


def _learn_elements(examples: dict[Case, list[Element]], negatives: list[Node]) -> RuleBody | None:
    if not (models := [node for nodes in examples.values() for node in nodes]):
        return None
    candidates = {
        node: (Case(parent.runner, node), score_by_similarity(similarity))
        for parent in examples
        if isinstance(parent.item, Node)
        for node, similarity in similar_elements(models, parent.item).items()
    }
    excluded = excluded_among(negatives, candidates, models)
    found = synthesize_records(examples, dict(candidates.values()), excluded=excluded)
    taken = {item for parent in examples for item in parent.items(found.rule)}
    return found.rule if taken.issuperset(models) and taken.isdisjoint(excluded) else None


def _cases(parents: Parents) -> list[Case]:
    return [Case(runner, item) for page, items in parents for runner in [RuleRunner(page)] for item in items]


def _owner(mark: Mark, cases: list[Case]) -> Case:
    """The parent that holds a mark. A mark outside them all, such as a heading, belongs to the next one."""
    around = [mark.node, *mark.node.ancestors]
    holders: dict[Node | None, Case] = {}
    for case in cases:
        if not isinstance(case.item, Span):
            holders |= dict.fromkeys(case.scope if isinstance(case.scope, tuple) else [case.scope], case)
        elif fold_value(mark.text or "") in fold_value(case.item.text):
            holders.setdefault(node_of(case.item), case)
    if owner := next((holders[node] for node in around if node in holders), None):
        return owner
    for case in cases:
        start = case.page.order.start
        if mark.node in start and (first := node_of(case.item)) is not None and start[first] > start[mark.node]:
            return case
    raise UsageError("The marked part is neither inside nor before any match of the parent pattern.")
