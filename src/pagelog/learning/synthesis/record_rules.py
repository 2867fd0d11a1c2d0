"""Synthesise the rule for records that are elements: a selector, and a condition that keeps look-alikes out.

A client scores each candidate from -1, surely no record, to 1, surely one. An element with no score counts as -1.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from pagelog.elog.match_filters import Keep
from pagelog.elog.syntax import Term
from pagelog.learning.model import RuleBody, contains, css
from pagelog.learning.signals.sampling import MODELS, TRIES, USUAL, spread
from pagelog.learning.signals.similarity import inner_markup, own_markup
from pagelog.learning.signals.simple_selectors import Costed
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_candidates import FILTER_COST, filters_for, selectors_for
from pagelog.learning.synthesis.selector_choice import MISS_COST, Scored, rank_candidates
from pagelog.page import Element, Node
from pagelog.page.selectors import select
from pagelog.page.tree import lineage

LOST_RECORDS_COST = 25.0  # of losing every likely record, or of taking as many wrong ones
ANY_MISTAKE_COST = 2.0
NESTING_COST = 0.8
GUARDED_SCORE = -0.02  # of what the rule's condition leaves out anyway

# Sites give these classes to their adverts, answer boxes and related searches too.
_GENERIC_CLASS = re.compile(r"(?:result|row|entry|box|module|block)s?$", re.IGNORECASE)

Examples = Mapping[Node, Sequence[Element]]  # the known records below each instance of the parent pattern


@dataclass(frozen=True, slots=True)
class RecordRule:
    rule: RuleBody
    cost: float
    records: Mapping[Case, float]  # what it gives, each with its score
    keep: Keep = "innermost"


def synthesize_records(
    examples: Mapping[Case, Sequence[Element]],
    scores: Mapping[Case, float],
    guards: Sequence[Term] = (),
    excluded: Collection[Element] = (),
    has_essential_guard: bool = False,
) -> RecordRule:
    """The rule that gives each parent's examples, nothing excluded, and of the rest the highest sum of scores.

    `guards` are paths that records may be required to contain. One is used where it leaves out a wrong match. If no
    record can ever lack it, it is also used where another page may have wrong matches.
    """
    roots = {parent.item: records for parent, records in examples.items() if isinstance(parent.item, Node)}
    by_element = {case.item: score for case, score in scores.items() if isinstance(case.item, Element)}
    # What the condition leaves out needs no filter, which might rest on something that other pages lack.
    lacking = {case.item: GUARDED_SCORE for case in _guard(scores, guards)[1] if isinstance(case.item, Element)}
    cost, selector = _RecordScorer(roots, by_element | lacking, excluded).best_union()
    runners = {
        node: parent.runner for parent, root in zip(examples, roots, strict=True) for node in select(root, selector)
    }
    nodes, keep = _unnested(list(runners), by_element)
    taken = {Case(runners[node], node): by_element.get(node, -1.0) for node in nodes}
    is_loose = has_essential_guard and _is_loose(selector, nodes)
    rule, records = with_guard(RuleBody(css(selector)), taken, guards, is_loose)
    return RecordRule(rule, cost, records, keep)


def exact_selector(root: Node, elements: Sequence[Element], harmless: Iterable[Element] = ()) -> str:
    """A selector for these elements below the root, and for as little else as can be."""
    scores = dict.fromkeys(harmless, 0.0) | dict.fromkeys(elements, 1.0)
    return _RecordScorer({root: elements}, scores, ()).best_union()[1]


def with_guard(
    rule: RuleBody, scores: Mapping[Case, float], guards: Sequence[Term], always: bool = False
) -> tuple[RuleBody, dict[Case, float]]:
    """The rule with a `contains` condition if one leaves out wrong matches, and the matches that remain."""
    path, lacking = _guard(scores, guards)
    guarded = rule._replace(conditions=(contains(path),)) if path and (lacking or always) else rule
    return guarded, {case: score for case, score in scores.items() if case not in lacking}


def excluded_among(
    places: Iterable[Node], candidates: Collection[Element], examples: Sequence[Element]
) -> set[Element]:
    """The candidates that counter-examples are, stand in, or hold."""
    excluded: set[Element] = set()
    for place in places:
        around = next((node for node in lineage(place) if node in candidates), None)
        excluded |= {around} if around is not None else {node for node in place.iter_elements() if node in candidates}
    return excluded - set(examples)


def _guard(scores: Mapping[Case, float], guards: Sequence[Term]) -> tuple[Term | None, set[Case]]:
    """A path that every likely record contains, by preference one that some others lack; and those that lack it."""
    usable = []
    for path in guards:
        rule = RuleBody(path)
        lacking = {case for case in scores if not case.items(rule)}
        if all(scores[case] <= 0 for case in lacking):
            usable.append((path, lacking))
    return max(usable, key=lambda guard: bool(guard[1]), default=(None, set()))


def _is_loose(selector: str, records: Sequence[Element]) -> bool:
    """Whether a selector that is exact here may match a header, a notice or an advert on another page."""
    if not re.search(r"[.\[][^ ]*$", selector) or _GENERIC_CLASS.search(selector):
        return True
    members = set(records)
    siblings = (node for parent in {record.parent for record in records} for node in parent or ())
    return any(isinstance(node, Element) and node.tag == records[0].tag and node not in members for node in siblings)


class _RecordScorer:
    """Scores a selector by the examples that it loses, and by the scores of all that it takes."""

    def __init__(self, examples: Examples, scores: Mapping[Element, float], excluded: Collection[Element]) -> None:
        self._roots, self._excluded = examples, set(excluded)
        self._examples = [node for nodes in examples.values() for node in nodes]
        self._scores = {**scores, **dict.fromkeys([*excluded, *self._like_excluded(scores)], -1.0)}
        self._sure = list(dict.fromkeys([*self._examples, *(n for n, score in self._scores.items() if score >= 1)]))
        self._most = sum(score for score in self._scores.values() if score > 0) or 1.0
        self._found: dict[str, list[Element]] = {}

    def best_union(self) -> Costed:
        """The best selector, joined with others for the examples that it leaves."""
        best = self._best()
        total, parts, taken = best.total, [best.candidate], set(self._matches(best.candidate))
        while not taken.issuperset(self._examples) and len(parts) < TRIES:
            left = {root: [node for node in nodes if node not in taken] for root, nodes in self._roots.items()}
            scores = {node: min(score, 0.0) if node in taken else score for node, score in self._scores.items()}
            selector = _RecordScorer(left, scores, self._excluded)._best().candidate
            if ">" in (selector[0], parts[0][0]) or self._has_strays(self._matches(selector)):
                break
            parts.append(selector)
            taken.update(self._matches(selector))
        return total, ", ".join(parts)

    def _best(self) -> Scored[str]:
        seeds = spread([(root, node) for root, nodes in self._roots.items() for node in nodes], TRIES)
        candidates = sorted({candidate for root, node in seeds for candidate in selectors_for(node, root)})
        return rank_candidates(candidates, self._score, self._refinements)[0]

    def _score(self, cost: float, selector: str, _: float) -> Scored[str]:
        found = self._matches(selector)
        if len(found) > 4 * len(self._scores) + 20:
            return Scored(cost + 2 * MISS_COST + len(found) / self._most, cost, selector, 1.0)
        found, keep = _unnested(found, self._scores)
        taken = set(found)
        lost = sum(node not in taken for node in self._examples) / len(self._examples)
        is_wrong = bool(lost) or self._has_strays(found)
        total = cost + MISS_COST * (lost + bool(self._excluded & taken))
        total += LOST_RECORDS_COST * (1 - sum(self._scores.get(node, -1.0) for node in found) / self._most)
        total += ANY_MISTAKE_COST * is_wrong + NESTING_COST * (keep != "innermost")
        return Scored(total, cost, selector, lost or float(is_wrong))

    def _refinements(self, ranked: list[Scored[str]]) -> Iterator[Costed]:
        """The most promising selectors, with filters against their wrong matches."""
        promising = (one for one in ranked if one.cost + FILTER_COST < ranked[0].total)
        loose = ((one, strays) for one in promising if (strays := self._strays(one.candidate)))
        for scored, strays in islice(loose, TRIES):
            filters = filters_for(spread(self._sure, 4 * MODELS), spread(strays, MODELS))
            yield from ((scored.cost + cost, scored.candidate + text) for cost, text in filters[: 2 * MODELS])

    def _strays(self, selector: str) -> list[Element]:
        """The matches to filter out. None for a selector that loses too much, since no filter brings a record back."""
        found = self._matches(selector)
        if len(set(found).intersection(self._sure)) < USUAL * len(self._sure):
            return []
        return [node for node in found if node in self._excluded] or [n for n in found if self._scores.get(n, -1.0) < 0]

    def _has_strays(self, found: list[Element]) -> bool:
        return any(self._scores.get(node, -1.0) <= -0.5 for node in found)

    def _matches(self, selector: str) -> list[Element]:
        if selector not in self._found:
            self._found[selector] = [node for root in self._roots for node in select(root, selector)]
        return self._found[selector]

    def _like_excluded(self, candidates: Iterable[Element]) -> list[Element]:
        """The candidates that share most of what sets a counter-example apart from the examples."""
        usual = frozenset().union(*map(_markup, self._examples)) if self._excluded else frozenset()
        oddities = [odd for node in self._excluded if (odd := _markup(node) - usual)]
        return [node for odd in oddities for node in candidates if 2 * len(odd & _markup(node)) > len(odd)]


def _markup(element: Element) -> frozenset[str]:
    return own_markup(element) | inner_markup(element)


def _unnested(found: list[Element], scores: Mapping[Element, float]) -> tuple[list[Element], Keep]:
    """Where matches hold each other: those to keep for the highest sum of scores, and the `@keep` that says so."""
    matches = set(found)
    holders: set[Element] = set()
    held: set[Element] = set()
    for parent, children in groupby(found, key=lambda node: node.parent):
        if parent is not None and (outer := matches.intersection((parent, *parent.ancestors))):
            holders |= outer
            held.update(children)
    if not held:
        return found, "innermost"
    options: list[tuple[list[Element], Keep]] = [
        ([node for node in found if node not in holders], "innermost"),
        ([node for node in found if node not in held], "outermost"),
        (found, "all"),
    ]
    return max(options, key=lambda option: sum(scores.get(node, -1.0) for node in option[0]))
