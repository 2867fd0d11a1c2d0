"""Learn one pattern's rules from the places that a person marks, given the instances of its parent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pagelog.elog import Item
from pagelog.elog.items import Span, node_of
from pagelog.errors import UsageError
from pagelog.learning.examples.declarations import column_of
from pagelog.learning.model import ColumnPlan, RuleBody, css
from pagelog.learning.signals.values import Mark, Value
from pagelog.learning.synthesis.field_candidates import Wish
from pagelog.learning.synthesis.field_rules import choose
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.record_rules import kin_of, refused_among, selector_for
from pagelog.learning.synthesis.rule_runner import Case, Reader, Refusals
from pagelog.learning.synthesis.selector_choice import select, spread
from pagelog.learning.synthesis.sibling_runs import Members, container_of, run_for
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_value

Parents = Sequence[tuple[Page, Sequence[Item]]]

PARENTS_SAMPLED = 30
PARENTS_SEARCHED = 200
# With no fields to go by, an element is a record if its kinship to the marked ones passes a threshold.
KINSHIP_THRESHOLD = 0.68
KINSHIP_MARGIN = 0.12


def learn_field(
    parents: Parents,
    positives: Iterable[Node | Mark],
    negatives: Iterable[Node | Mark] = (),
    name: str = "",
    many: bool = False,
) -> ColumnPlan | None:
    """The rules, type and count of a field that gives each positive and no negative. None if there are none.

    It is a list if `many`, or if one parent has several positives.
    """
    cases, wrong = _cases(parents), [Mark.of(place) for place in negatives]
    wanted: dict[Case, list[Value]] = {}
    for mark in map(Mark.of, positives):
        case = _owner(mark, cases)
        wanted.setdefault(case, []).append(Value.of(mark, case.page))
    examples = [Case(case.reader, case.item, values) for case, values in wanted.items()]
    others = dict.fromkeys([*(_owner(mark, cases) for mark in wrong), *spread(cases, PARENTS_SAMPLED)])
    wish = Wish(name, many or any(len(values) > 1 for values in wanted.values()), Refusals(wrong))
    choice = choose([*examples, *(case for case in others if case not in wanted)], wish) if examples else None
    if choice is None or choice.misses or any(wish.refusals.cover(choice.read(case)) for case in others):
        return None
    sample = spread(cases, PARENTS_SEARCHED)
    return column_of(name, adapted(choice, sample), sample)


def learn_records(
    parents: Parents, positives: Sequence[Element | Members], negatives: Iterable[Node] = ()
) -> RuleBody | None:
    """The rule for elements, or runs of siblings, like the positives and without the negatives, if there is one."""
    roots = [item for _, items in parents for item in items if isinstance(item, Node)]
    known = set(roots)
    examples: dict[Node, list[Element]] = {}
    for positive in positives:
        node = positive[0] if isinstance(positive, tuple) else positive
        if (root := next((outer for outer in node.ancestors if outer in known), None)) is None:
            raise UsageError("The marked part is not inside any match of the parent pattern.")
        examples.setdefault(root, []).extend([positive] if isinstance(positive, Element) else [])
    if runs := [positive for positive in positives if isinstance(positive, tuple)]:
        run = run_for(runs)
        return RuleBody(container_of(runs, next(iter(examples))), run=(run.path, "_")) if run else None
    return _learn_elements({root: [] for root in spread(roots, PARENTS_SAMPLED)} | examples, list(negatives), known)


def _learn_elements(examples: dict[Node, list[Element]], negatives: list[Node], roots: set[Node]) -> RuleBody | None:
    models = [node for nodes in examples.values() for node in nodes]
    if not models:
        return None
    examples = {root: [] for node in negatives for root in node.ancestors if root in roots} | examples
    kin = {node: kinship for root in examples for node, kinship in kin_of(models, root).items()}
    gains = {node: max(-1.0, min(1.0, (kinship - KINSHIP_THRESHOLD) / KINSHIP_MARGIN)) for node, kinship in kin.items()}
    refused = refused_among(negatives, kin, models)
    selector = selector_for(examples, gains, refused)[1]
    found = {node for root in examples for node in select(root, selector)}
    return RuleBody(css(selector)) if found.issuperset(models) and found.isdisjoint(refused) else None


def _cases(parents: Parents) -> list[Case]:
    cases = [Case(reader, item) for page, items in parents for reader in [Reader(page)] for item in items]
    if not cases:
        raise UsageError("The parent pattern matches nothing, so there is nothing to learn in.")
    return cases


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
