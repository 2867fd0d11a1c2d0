"""Synthesise the rule for records that are runs of siblings, with no element of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import gcd

from pagelog.elog import Region
from pagelog.elog.printer import escape_regex
from pagelog.elog.syntax import Term
from pagelog.learning.model import TEXT_NODES, RuleBody, css, with_text
from pagelog.learning.signals.similarity import SAME, similar_elements
from pagelog.learning.signals.simple_selectors import TAG_COST, Costed, compound_selectors
from pagelog.learning.synthesis.record_rules import exact_selector
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.learning.synthesis.selector_candidates import POSITION_COST, filters_for
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.folding import fold_value
from pagelog.page.tree import tag_selector

LONGEST_RUN = 40  # siblings, texts included
STARTS_BACK = 3  # a run may start this many elements before its first value
EARLY_START_COST = 0.5
OPENING_COST = 1.5

Siblings = tuple[Node, ...]

_OPENING = re.compile(r"\d+[.):]|[^\W\d]{2,}\b:?|[^\w\s]")


@dataclass(frozen=True, slots=True)
class RunStart:
    """A way to cut siblings into runs: the path of each run's first member."""

    cost: float
    path: Term

    def cut(self, runner: RuleRunner, container: Node) -> list[Siblings]:
        return [item.nodes for item in runner.items(RuleBody(run=self.path), container) if isinstance(item, Region)]

    def run_around(self, runner: RuleRunner, stretch: Siblings) -> Siblings | None:
        """The run that holds all of a stretch of siblings, if one does."""
        runs = self.cut(runner, stretch[0].parent) if stretch[0].parent is not None else []
        return next((run for run in runs if stretch[0] in run and stretch[-1] in run), None)


def synthesize_runs(runner: RuleRunner, runs: Sequence[Siblings], root: Node, are_all: bool = False) -> RuleBody | None:
    """The rule that best keeps these stretches whole and apart. With `are_all`, any further run is a mistake."""
    containers = _containers(runs)
    starts = run_starts(runs[len(runs) // 2], runs)
    largest = max(containers, key=len)
    firsts = [run[0] for run in runs if run[0].parent == largest and isinstance(run[0], Element)]
    if are_all and firsts:
        starts.append(RunStart(2 * POSITION_COST, css(exact_selector(largest, firsts))))
    mistakes: dict[RunStart, int] = {}
    for start in sorted(starts, key=lambda start: start.cost):
        found = [run for container in containers for run in start.cut(runner, container)]
        numbers = {member: number for number, run in enumerate(found) for member in run}
        whole = {numbers[run[0]] for run in runs if run[0] in numbers and numbers[run[0]] == numbers.get(run[-1])}
        mistakes[start] = len(runs) - len(whole) + (len(found) - len(whole)) * are_all
        if not mistakes[start]:
            break
    best = min(mistakes, key=mistakes.__getitem__, default=None)
    if best is None or (mistakes[best] and not are_all):
        return None
    return RuleBody(container_path(runs, root, are_all), run=best.path)


def container_path(runs: Sequence[Siblings], root: Node, are_all: bool = False) -> Term | None:
    """The path to the elements that hold the runs, and unless they `are_all`, to those just like them."""
    containers = _containers(runs)
    if root in containers:
        return None
    similar = {} if are_all else similar_elements(containers, root)
    return css(exact_selector(root, [node for node in similar if similar[node] >= SAME] or containers))


def run_starts(model: Siblings, stretches: Sequence[Siblings], values: str = "") -> list[RunStart]:
    """The starts that leave one stretch whole. `values` are its folded values, which no path may spell."""
    return [*(RunStart(cost, css(text)) for cost, text in _by_selector(model, stretches)), *_by_opening(model, values)]


def opening(text: str) -> str | None:
    """A regex for how a text begins: with a number in a sequence, a word or a bullet."""
    if not (match := _OPENING.match(text)):
        return None
    return r"\d+" + escape_regex(match[0][-1]) if text[0].isdigit() else escape_regex(match[0])


def _containers(runs: Sequence[Siblings]) -> list[Element]:
    return list(dict.fromkeys(run[0].parent for run in runs if isinstance(run[0].parent, Element)))


def _by_opening(model: Siblings, values: str) -> Iterator[RunStart]:
    nodes = (node for node in (model[0], *model[0].previous_siblings) if isinstance(node, Element | Text))
    for back, start in enumerate(islice(filter(text_of, nodes), 2)):
        if (regex := opening(text_of(start))) and fold_value(regex) not in values:
            path = css(tag_selector(start)) if isinstance(start, Element) else TEXT_NODES
            yield RunStart(OPENING_COST + EARLY_START_COST * back, with_text(path, regex + ".*"))


def _by_selector(model: Siblings, stretches: Sequence[Siblings]) -> list[Costed]:
    """Selectors for an element at or before the start of a run, which match none of its later members."""
    earlier = (node for node in (model[0], *model[0].previous_siblings) if isinstance(node, Element))
    later = [node for node in model[1:] if isinstance(node, Element)]
    found: list[Costed] = []
    for back, start in enumerate(islice(earlier, STARTS_BACK)):
        options = compound_selectors(start)
        if same_tag := [node for node in later if node.tag == start.tag]:
            options += [(TAG_COST + cost, options[0][1] + text) for cost, text in filters_for([start], same_tag)[:4]]
            options += _by_period(start, 1 + len(later), stretches)
        fitting = (
            each for each in options if start.matches(each[1]) and not any(one.matches(each[1]) for one in later)
        )
        found += [(cost + EARLY_START_COST * back, text) for cost, text in fitting]
        later.append(start)
    return found


def _by_period(start: Element, shortest: int, stretches: Sequence[Siblings]) -> Iterator[Costed]:
    """Every nth child, for runs that no markup sets apart."""
    children: dict[Node, int] = {
        child: place for place, child in enumerate((start.parent or start).select(":scope > *"), 1)
    }
    places = [children[stretch[0]] for stretch in stretches if stretch[0] in children]
    step = gcd(*(place - places[0] for place in places))
    for period in (period for period in range(shortest, shortest + 2 * STARTS_BACK) if step % period == 0):
        cost, offset = 2 * POSITION_COST + TAG_COST * period, children[start] % period or period
        yield (
            cost,
            f"{tag_selector(start)}:nth-child({('odd', 'even')[offset - 1] if period == 2 else f'{period}n+{offset}'})",
        )
        if places and places[0] > period and len(places) > 2:  # what comes before the first run is no record
            yield cost + TAG_COST, f"{tag_selector(start)}:nth-child({period}n+{places[0]})"
