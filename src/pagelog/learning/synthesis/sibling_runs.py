"""Records that are runs of siblings, with no element of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import gcd

from pagelog.elog import quote
from pagelog.learning.examples.anchors import Shown
from pagelog.learning.model import css
from pagelog.learning.signals.occurrences import Sighting
from pagelog.learning.signals.similarity import build_of
from pagelog.learning.synthesis.record_rules import kin_of
from pagelog.learning.synthesis.selector_candidates import POSITION_COST, TAG_COST, Costed, narrowings, steps, tag_step
from pagelog.learning.synthesis.selector_choice import record_selector
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.folding import fold_value

LONGEST_RUN = 40  # siblings, texts included
STARTS_BACK = 3  # a run may start this many elements before its first value
EARLY_START_COST = 0.5
WORD_COST = 1.5
RUNS_TRIED = 3
VALUE_SLACK = 1.3
RUN_LIKENESS = 0.7
CONTAINER_KINSHIP = 0.9

Members = tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Run:
    first: str  # the selector of each run's first member; none for a text
    cost: float
    word: str = ""  # what that member's text starts with

    @property
    def path(self) -> str:
        path = css(self.first) if self.first else ".content"
        return f"({path}, [(elementtext, {quote(self.word + '.*')})])" if self.word else path

    def starts(self, node: Node) -> bool:
        fits = isinstance(node, Element) and node.matches(self.first) if self.first else isinstance(node, Text)
        return fits and (not self.word or text_of(node).startswith(self.word))

    def cut(self, container: Node) -> list[Members]:
        children = tuple(container)
        starts = [at for at, child in enumerate(children) if self.starts(child)]
        return [children[start:end] for start, end in pairwise([*starts, len(children)])]

    def around(self, spans: Sequence[Members | None]) -> tuple[Members | None, ...]:
        """The run that holds each stretch of siblings, where one holds all of it."""
        parents = filter(None, {span[0].parent for span in spans if span})
        owner = {member: members for parent in parents for members in self.cut(parent) for member in members}
        return tuple(
            owner.get(span[0]) if span and owner.get(span[0]) is owner.get(span[-1]) else None for span in spans
        )


def runs_around(
    core: Element, seed: Shown, anchors: Sequence[tuple[Shown, Sighting]]
) -> Iterator[tuple[Run, tuple[Members | None, ...]]]:
    """The ways to cut the core's children that keep each example whole and apart, and the examples' runs."""
    depth = len(list(core.ancestors))
    spans = [_span(one, anchor, depth) for one, anchor in anchors]
    own = next(span for span, (one, _) in zip(spans, anchors, strict=True) if one is seed)
    if own is None or len(own) < 2 or 2 * len(own) > len(core) + 2:
        return
    found = []
    values = "".join(value.folded for _, value in seed.values if not value.link)
    for run in _runs(own, [span for span in spans if span], values):
        scopes = run.around(spans)
        if (kept := len(set(scopes) - {None})) > 1 or (kept and _repeats(run, own, core)):
            found.append((-kept, run.cost, run, scopes))
    distinct = {scopes: run for *_, run, scopes in sorted(found, key=lambda entry: entry[:2], reverse=True)}
    ranked = [entry for entry in sorted(found, key=lambda entry: entry[:2]) if distinct[entry[3]] is entry[2]]
    yield from ((run, scopes) for *_, run, scopes in ranked[:RUNS_TRIED])


def _repeats(run: Run, own: Members, container: Node) -> bool:
    build = build_of(own)
    others = (members for members in run.cut(container)[:LONGEST_RUN] if own[0] not in members)
    return any(len(build & build_of(members)) >= RUN_LIKENESS * len(build) for members in others)


def run_for(spans: Sequence[Members]) -> Run | None:
    """The cheapest way to cut siblings that keeps each of these stretches whole and apart."""
    for run in sorted(_runs(spans[0], spans, ""), key=lambda run: run.cost):
        if len(set(run.around(spans)) - {None}) == len(spans):
            return run
    return None


def container_of(runs: Sequence[Members], root: Node) -> str:
    """The path to the elements that hold the runs, and to those just like them."""
    containers = list(dict.fromkeys(run[0].parent for run in runs if isinstance(run[0].parent, Element)))
    if root in containers:
        return "_"
    alike = [node for node, kinship in kin_of(containers, root).items() if kinship >= CONTAINER_KINSHIP]
    return css(record_selector(root, alike or containers))


def _span(one: Shown, anchor: Sighting, depth: int) -> Members | None:
    """The shortest stretch of siblings, around the anchor's, that holds the example's values."""
    chain = [*reversed(list(anchor.leaf.ancestors)), anchor.leaf]
    if len(chain) <= depth + 1:
        return None
    member = chain[depth + 1]
    before = [*islice(member.previous_siblings, LONGEST_RUN)][::-1]
    near = (*before, member, *islice(member.next_siblings, LONGEST_RUN))
    finder, places = one.reader.finder, [len(before)]
    extents = [finder.extent(node) for node in near]
    for _, value in one.values:
        sightings = finder.sightings(value, near)
        likely = {found.number for found in sightings if found.cost <= sightings[0].cost + VALUE_SLACK}
        holders = [at for at, extent in enumerate(extents) if any(number in extent for number in likely)]
        if holders:
            places.append(min(holders, key=lambda at: (max(*places, at) - min(*places, at), -at)))
    return near[min(places) : max(places) + 1]


def _runs(own: Members, spans: Sequence[Members], values: str) -> list[Run]:
    found = [Run(first, cost) for cost, first in _firsts(own, spans)]
    shown = (node for node in (own[0], *own[0].previous_siblings) if isinstance(node, Element | Text) and text_of(node))
    for back, start in enumerate(islice(shown, 2)):
        if (word := re.match(r"[^\W\d_]{3,20}\b:?", text_of(start))) and fold_value(word[0]) not in values:
            run = Run(
                steps(start)[0][1] if isinstance(start, Element) else "", WORD_COST + EARLY_START_COST * back, word[0]
            )
            found += [run] * (not any(map(run.starts, own[1:])))
    return found


def _firsts(own: Members, spans: Sequence[Members]) -> list[Costed]:
    """Selectors for an element at or before the start of a run, which match none of its later members."""
    earlier = (node for node in (own[0], *own[0].previous_siblings) if isinstance(node, Element))
    later = [node for node in own[1:] if isinstance(node, Element)]
    found: list[Costed] = []
    for back, start in enumerate(islice(earlier, STARTS_BACK)):
        options = steps(start)
        if twins := [node for node in later if node.tag == start.tag]:
            options += [(TAG_COST + cost, options[0][1] + text) for cost, text in narrowings([start], twins)[:4]]
            options += _periods(start, 1 + len(later), spans)
        fitting = [
            option
            for option in options
            if start.matches(option[1]) and not any(node.matches(option[1]) for node in later)
        ]
        found += [(cost + EARLY_START_COST * back, text) for cost, text in fitting]
        later.append(start)
    return found


def _periods(start: Element, shortest: int, spans: Sequence[Members]) -> list[Costed]:
    """Every nth child, for runs that nothing but their rhythm sets apart."""
    place, *others = (
        1 + sum(isinstance(node, Element) for node in first.previous_siblings)
        for first in (start, *(span[0] for span in spans))
    )
    rhythm = gcd(*(other - others[0] for other in others))
    periods = [period for period in range(shortest, shortest + 2 * STARTS_BACK) if rhythm % period == 0]
    return [(2 * POSITION_COST + TAG_COST * period, tag_step(start) + _every(period, place)) for period in periods]


def _every(period: int, place: int) -> str:
    offset = place % period or period
    return f":nth-child({('odd', 'even')[offset - 1] if period == 2 else f'{period}n+{offset}'})"
