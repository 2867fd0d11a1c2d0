"""Guess which run of siblings is each example's record, where no element holds just that record."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from pagelog.learning.examples.anchors import LocatedExample
from pagelog.learning.signals.occurrences import PART_SLACK, Occurrence, likeliest
from pagelog.learning.signals.sampling import TRIES, USUAL
from pagelog.learning.signals.similarity import inner_markup
from pagelog.learning.synthesis.sibling_runs import LONGEST_RUN, RunStart, Siblings, run_starts
from pagelog.page import Element

Runs = tuple[Siblings | None, ...]  # each example's


def runs_around(
    container: Element, seed: LocatedExample, anchors: Sequence[tuple[LocatedExample, Occurrence]]
) -> list[tuple[Runs, RunStart]]:
    """The best ways to cut the container's children that keep each example whole and apart."""
    depth = len(list(container.ancestors))
    stretches = {one: _stretch(one, anchor, depth) for one, anchor in anchors}
    own = stretches[seed]
    if own is None or len(own) < 2 or 2 * len(own) > len(container) + 2:
        return []
    values = "".join(value.folded for _, value in seed.values if not value.link)
    found: dict[Runs, RunStart] = {}
    for start in sorted(run_starts(own, list(filter(None, stretches.values())), values), key=lambda start: start.cost):
        runs = tuple(start.run_around(one.runner, stretch) if stretch else None for one, stretch in stretches.items())
        if _count(runs) > 1 or (_count(runs) and _repeats(own, start.cut(seed.runner, container))):
            found.setdefault(runs, start)
    return sorted(found.items(), key=lambda pair: -_count(pair[0]))[:TRIES]


def _count(runs: Runs) -> int:
    return len(set(runs) - {None})


def _repeats(own: Siblings, runs: list[Siblings]) -> bool:
    """Whether another of the runs has the markup of the example's."""
    markup = inner_markup(own)
    others = (run for run in runs[:LONGEST_RUN] if own[0] not in run)
    return any(len(markup & inner_markup(run)) >= USUAL * len(markup) for run in others)


def _stretch(one: LocatedExample, anchor: Occurrence, depth: int) -> Siblings | None:
    """The shortest stretch of siblings, around the anchor's, that holds the example's values."""
    chain = [*reversed(list(anchor.leaf.ancestors)), anchor.leaf]
    if len(chain) <= depth + 1:
        return None
    member = chain[depth + 1]
    before = [*islice(member.previous_siblings, LONGEST_RUN)][::-1]
    near = (*before, member, *islice(member.next_siblings, LONGEST_RUN))
    search, places = one.runner.search, [len(before)]
    extents = [search.extent(node) for node in near]
    for _, value in one.values:
        likely = {found.number for found in likeliest(search.occurrences(value, near), PART_SLACK)}
        if holders := [at for at, extent in enumerate(extents) if any(number in extent for number in likely)]:
            places.append(min(holders, key=lambda at: (max(*places, at) - min(*places, at), -at)))
    return near[min(places) : max(places) + 1]
