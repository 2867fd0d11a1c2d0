"""Guess which element, or run of siblings, is each example's record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pagelog.learning.examples.anchors import ANCHOR_SLACK, Shown
from pagelog.learning.signals.occurrences import Sighting
from pagelog.learning.signals.similarity import build_of, lineage, names_of, overlap, place_likeness
from pagelog.learning.signals.simple_selectors import CRYPTIC_COST, hooks
from pagelog.learning.synthesis.selector_candidates import Scope, tag_step
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.learning.synthesis.sibling_runs import Run, runs_around
from pagelog.page import Element

TWIN_LIKENESS = 0.5
TWINS_SOUGHT = 6  # among this many siblings on each side
LEVELS_TRIED = 30
HELD_WEIGHT = 3.0
ANCHORS_TRIED = 3
COUNTERPARTS_TRIED = 8


@dataclass(frozen=True, slots=True)
class Layout:
    scopes: tuple[Scope | None, ...]  # each example's record
    anchor: str  # the field by which they were found
    run: Run | None = None


def layouts(shown: Sequence[Shown], rank: int = 0) -> list[Layout]:
    """The guesses from the examples' most telling values, or from those of a lower rank."""
    found: dict[tuple[Scope | None, ...], Layout] = {}
    fullest = sorted(shown, key=lambda one: -len(one.values))
    full = [one for one in fullest if len(one.values) == len(fullest[0].values)]
    seeds = spread(full if len(shown) > 2 else shown, 2)
    for seed in seeds:
        for layout in _from_seed(seed, rank, shown):
            found.setdefault(layout.scopes, layout)
    # A seed that is alone in its group takes the group for its record. An example that this crowds out knows better.
    crowded = (one for scopes in found for one, scope in zip(shown, scopes, strict=True) if scope is None)
    if len(shown) > 2 and (extra := next((one for one in crowded if one not in seeds), None)):
        for layout in _from_seed(extra, rank, shown):
            found.setdefault(layout.scopes, layout)
    return list(found.values())


def _from_seed(seed: Shown, rank: int, shown: Sequence[Shown]) -> Iterator[Layout]:
    name = seed.values[min(rank, len(seed.values) - 1)][0]
    sightings = seed.sightings(name)
    near = [sighting for sighting in sightings if sighting.cost <= sightings[0].cost + ANCHOR_SLACK]
    for anchor in sorted(near[:COUNTERPARTS_TRIED], key=lambda one: _reach(seed, one))[:ANCHORS_TRIED]:
        yield from _around(seed, name, anchor, shown)


def _reach(seed: Shown, anchor: Sighting) -> float:
    """The size of the smallest element around a sighting that holds the whole example."""
    chain = lineage(anchor.element)[:LEVELS_TRIED]
    core = next((node for node in chain if seed.held(node) == len(seed.values)), chain[-1])
    return len(seed.reader.finder.extent(core)) // 500 + anchor.cost


def _around(seed: Shown, name: str, anchor: Sighting, shown: Sequence[Shown]) -> Iterator[Layout]:
    anchors = [anchor if one is seed else _counterpart(one.sightings(name), anchor) for one in shown]
    taken = {
        node
        for one, other in zip(shown, anchors, strict=True)
        if one is not seed and other.leaf != anchor.leaf
        for node in lineage(other.element)
    }
    chain = lineage(anchor.element)[:LEVELS_TRIED]
    free = [node for node in chain if node not in taken and node.tag not in ("html", "body")]
    levels = _levels(seed, free, bounded=bool(taken & set(chain)))
    for level in levels:
        scopes: list[Scope | None] = []
        for one in shown:
            scopes.append(level if one is seed else _record_of(one, name, level, seed.held(level), {level, *scopes}))
        yield Layout(tuple(scopes), name)
    core = next((node for node in chain if seed.held(node) == len(seed.values)), None)
    if core is not None and not any(seed.held(level) == len(seed.values) for level in levels):
        for run, members in runs_around(core, seed, list(zip(shown, anchors, strict=True))):
            yield Layout(members, name, run)


def _levels(seed: Shown, chain: list[Element], bounded: bool) -> list[Element]:
    """The anchor's ancestors that could be its record: those that repeat, and the largest with no other example."""
    if not chain:
        return []
    most = seed.held(chain[-1])
    found: list[Element] = []
    below: list[Element] = []  # these stand for the same records as the next level
    for node in chain:
        held = seed.held(node)
        below += [node] * (held == most)
        if _twins(node, chain[0]) or (bounded and node == chain[-1]):
            if held == most or _inherits(seed, node, chain[-1]):
                named = min(reversed(below), key=_hook_cost, default=node)
                found += [node, named] if _hook_cost(named) < CRYPTIC_COST <= _hook_cost(node) else [node]
            below = []
    return found


def _inherits(seed: Shown, node: Element, top: Element) -> bool:
    """Whether the values that a node lacks are few and stand before it."""
    finder = seed.reader.finder
    lacking = [value for _, value in seed.values if not finder.sightings(value, node) and finder.sightings(value, top)]
    start = finder.extent(node).start
    before = all(any(sighting.number < start for sighting in finder.sightings(value, top)) for value in lacking)
    return before and 2 * len(lacking) <= len(seed.values) and node.tag not in ("td", "a", "span")


def _hook_cost(element: Element) -> float:
    lasting = (cost for cost, text in hooks(element) if text[0] != "#")
    return min(
        next(lasting, 2 * CRYPTIC_COST), CRYPTIC_COST / 2 if element.tag in ("article", "tr") else 2 * CRYPTIC_COST
    )


def _twins(node: Element, anchor: Element) -> bool:
    """Whether a sibling is built like the node, down to the anchor."""
    chain = lineage(anchor)
    path = " > ".join(map(tag_step, reversed(chain[: chain.index(node)])))
    build = build_of(node)
    if node.tag in ("td", "th") and len(build) < 3:
        return False
    for side in (node.next_siblings, node.previous_siblings):
        for other in islice(
            (other for other in side if isinstance(other, Element) and other.tag == node.tag), TWINS_SOUGHT
        ):
            is_alike = overlap(names_of(node), names_of(other)) >= TWIN_LIKENESS <= overlap(build, build_of(other))
            if is_alike and (not path or other.select_one(f":scope > {path}")):
                return True
    return False


def _counterpart(sightings: list[Sighting], model: Sighting) -> Sighting:
    """The sighting that stands in a place most like the model's."""

    def likeness(sighting: Sighting) -> float:
        same = (sighting.attribute == model.attribute) + overlap(names_of(sighting.element), names_of(model.element))
        return (
            place_likeness(sighting.element, model.element)
            + same / 2
            - sighting.cost / 4
            - 5 * (sighting.leaf == model.leaf)
        )

    return max(sightings[:COUNTERPARTS_TRIED], key=likeness)


def _record_of(one: Shown, name: str, model: Element, held: int, taken: set[Scope | None]) -> Element | None:
    """The element around an example's values that is most like the model record."""
    sightings = one.sightings(name)[: 3 * COUNTERPARTS_TRIED]
    outside = set(lineage(model))
    options = dict.fromkeys(
        node for found in sightings for node in lineage(found.element)[:LEVELS_TRIED] if node.tag == model.tag
    )
    names, build = names_of(model), build_of(model)

    def likeness(node: Element) -> float:
        alike = overlap(names, names_of(node)) + overlap(build, build_of(node)) + place_likeness(node, model)
        return alike + HELD_WEIGHT * min(held, one.held(node)) / max(1, held)

    free = [node for node in options if node not in taken and node not in outside]
    # A reply is its own record, and not that of the comment that holds it.
    whole = [node for node in free if len(names) > 1 and names_of(node) == names and one.held(node) >= held]
    outer = {node for inner in whole for node in inner.ancestors}
    return max((node for node in free if node not in outer), key=likeness, default=None)
