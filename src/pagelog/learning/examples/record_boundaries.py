"""Guess which element, or run of siblings, is each example's record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pagelog.learning.examples.anchors import ANCHOR_SLACK, LocatedExample
from pagelog.learning.examples.run_boundaries import runs_around
from pagelog.learning.signals.occurrences import Occurrence, likeliest
from pagelog.learning.signals.sampling import FULL_SAMPLE, MODELS, TRIES, spread
from pagelog.learning.signals.similarity import LOOSELY_ALIKE, dice, inner_markup, own_markup, position_similarity
from pagelog.learning.signals.simple_selectors import CRYPTIC_COST, naming_cost
from pagelog.learning.synthesis.sibling_runs import RunStart
from pagelog.page import Element
from pagelog.page.tree import Scope, lineage, tag_path


@dataclass(frozen=True, slots=True)
class Boundaries:
    scopes: tuple[Scope | None, ...]  # each example's record
    anchor: str  # the field by which they were found
    run_start: RunStart | None = None


def possible_boundaries(located: Sequence[LocatedExample], rank: int = 0) -> list[Boundaries]:
    """The guesses from the examples' anchors, or with a `rank`, from their next best values."""
    found: dict[tuple[Scope | None, ...], Boundaries] = {}
    fullest = sorted(located, key=lambda one: -len(one.values))
    full = [one for one in fullest if len(one.values) == len(fullest[0].values)]
    seeds = spread(full if len(located) > 2 else located, 2)
    for seed in seeds:
        for boundaries in _from_seed(seed, rank, located):
            found.setdefault(boundaries.scopes, boundaries)
    # A seed that is alone in its group takes the group for its record. So also start from an example left with none.
    crowded = (one for scopes in found for one, scope in zip(located, scopes, strict=True) if scope is None)
    if len(located) > 2 and (extra := next((one for one in crowded if one not in seeds), None)):
        for boundaries in _from_seed(extra, rank, located):
            found.setdefault(boundaries.scopes, boundaries)
    return list(found.values())


def _from_seed(seed: LocatedExample, rank: int, located: Sequence[LocatedExample]) -> Iterator[Boundaries]:
    name = seed.values[min(rank, len(seed.values) - 1)][0]
    near = likeliest(seed.occurrences(name), ANCHOR_SLACK)
    for anchor in sorted(near[:MODELS], key=lambda one: _spread(seed, one))[:TRIES]:
        yield from _around(seed, name, anchor, located)


def _spread(seed: LocatedExample, anchor: Occurrence) -> float:
    """The size of the smallest element around an occurrence that holds the whole example."""
    chain = lineage(anchor.element)[:FULL_SAMPLE]
    core = next((node for node in chain if seed.held(node) == len(seed.values)), chain[-1])
    return len(seed.runner.search.extent(core)) // 500 + anchor.cost


def _around(
    seed: LocatedExample, name: str, anchor: Occurrence, located: Sequence[LocatedExample]
) -> Iterator[Boundaries]:
    anchors = [anchor if one is seed else _counterpart(one.occurrences(name), anchor) for one in located]
    taken = {
        node
        for one, other in zip(located, anchors, strict=True)
        if one is not seed and other.leaf != anchor.leaf
        for node in lineage(other.element)
    }
    chain = lineage(anchor.element)[:FULL_SAMPLE]
    free = [node for node in chain if node not in taken and node.tag not in ("html", "body")]
    levels = _levels(seed, free, bounded=bool(taken & set(chain)))
    for level in levels:
        scopes: list[Scope | None] = []
        for one in located:
            scopes.append(level if one is seed else _record_of(one, name, level, seed.held(level), {level, *scopes}))
        yield Boundaries(tuple(scopes), name)
    core = next((node for node in chain if seed.held(node) == len(seed.values)), None)
    if core is not None and not any(seed.held(level) == len(seed.values) for level in levels):
        for runs, start in runs_around(core, seed, list(zip(located, anchors, strict=True))):
            yield Boundaries(runs, name, start)


def _levels(seed: LocatedExample, chain: list[Element], bounded: bool) -> list[Element]:
    """The anchor's ancestors that could be its record: those that repeat, and the largest with no other example."""
    if not chain:
        return []
    most = seed.held(chain[-1])
    found: list[Element] = []
    below: list[Element] = []  # these stand for the same records as the next level
    for node in chain:
        held = seed.held(node)
        below += [node] * (held == most)
        if _has_similar_sibling(node, chain[0]) or (bounded and node == chain[-1]):
            if held == most or _inherits(seed, node, chain[-1]):
                named = min(reversed(below), key=naming_cost, default=node)
                found += [node, named] if naming_cost(named) < CRYPTIC_COST <= naming_cost(node) else [node]
            below = []
    return found


def _inherits(seed: LocatedExample, node: Element, top: Element) -> bool:
    """Whether the values that a node lacks are few and stand before it."""
    search = seed.runner.search
    lacking = [
        value for _, value in seed.values if not search.occurrences(value, node) and search.occurrences(value, top)
    ]
    start = search.extent(node).start
    before = all(any(occurrence.number < start for occurrence in search.occurrences(value, top)) for value in lacking)
    return before and 2 * len(lacking) <= len(seed.values) and node.tag not in ("td", "a", "span")


def _has_similar_sibling(node: Element, anchor: Element) -> bool:
    """Whether a sibling has the node's markup, down to the anchor."""
    chain = lineage(anchor)
    path = tag_path(chain[: chain.index(node)])
    inside = inner_markup(node)
    if node.tag in ("td", "th") and len(inside) < 3:
        return False
    for side in (node.next_siblings, node.previous_siblings):
        for other in islice((other for other in side if isinstance(other, Element) and other.tag == node.tag), MODELS):
            is_alike = dice(own_markup(node), own_markup(other)) >= LOOSELY_ALIKE <= dice(inside, inner_markup(other))
            if is_alike and (not path or other.select_one(f":scope > {path}")):
                return True
    return False


def _counterpart(occurrences: list[Occurrence], model: Occurrence) -> Occurrence:
    """The occurrence whose position is most like the model's."""

    def similarity(occurrence: Occurrence) -> float:
        same = (occurrence.attribute == model.attribute) + dice(
            own_markup(occurrence.element), own_markup(model.element)
        )
        return (
            position_similarity(occurrence.element, model.element)
            + same / 2
            - occurrence.cost / 4
            - 5 * (occurrence.leaf == model.leaf)
        )

    return max(occurrences[:MODELS], key=similarity)


def _record_of(one: LocatedExample, name: str, model: Element, held: int, taken: set[Scope | None]) -> Element | None:
    """The element around an example's values that is most like the model record."""
    occurrences = one.occurrences(name)[: 3 * MODELS]
    outside = set(lineage(model))
    options = dict.fromkeys(
        node for found in occurrences for node in lineage(found.element)[:FULL_SAMPLE] if node.tag == model.tag
    )
    names, inside = own_markup(model), inner_markup(model)

    def similarity(node: Element) -> float:
        alike = dice(names, own_markup(node)) + dice(inside, inner_markup(node)) + position_similarity(node, model)
        return alike + min(held, one.held(node)) / max(1, held)

    free = [node for node in options if node not in taken and node not in outside]
    # A reply is its own record, and not that of the comment that holds it.
    whole = [node for node in free if len(names) > 1 and own_markup(node) == names and one.held(node) >= held]
    outer = {node for inner in whole for node in inner.ancestors}
    return max((node for node in free if node not in outer), key=similarity, default=None)
