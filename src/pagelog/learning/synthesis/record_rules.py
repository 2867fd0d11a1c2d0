"""The elements of a page that are built and placed like the example records, and the selector for those that count."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby

from pagelog.elog.minimal import Keep
from pagelog.learning.signals.similarity import build_of, lineage, names_of, overlap, place_likeness
from pagelog.learning.synthesis.selector_candidates import Costed, candidates, steps, tag_step
from pagelog.learning.synthesis.selector_choice import cheapest, select, spread
from pagelog.page import Element, Node

# What each kind of likeness to an example adds to the belief that an element is a record.
PLACE_WEIGHT = 0.4
NAME_WEIGHT = 0.25
BUILD_WEIGHT = 0.35
LEAST_KINSHIP = 0.25  # by place and name; below it, the element's inside is not read

LOST_EXAMPLE_COST = 40.0
LOST_RECORDS_COST = 25.0  # of losing every likely record, or of taking as many wrong ones
ANY_STRAY_COST = 2.0
NESTING_COST = 0.8
LEAST_RECALL = 0.7
MODELS = 4
SEEDS = 2
DEEPEST_PATH = 30


def kin_of(models: Sequence[Element], root: Node) -> dict[Element, float]:
    """The root's elements that resemble a model, in document order, each with its likeness from 0 to 1."""
    selectors = {text for model in models for _, text in steps(model)[1:]}
    selectors |= {_tag_path(model) for model in models}
    selectors |= {model.tag for model in models if model.tag in ("article", "tr")}  # these may stand at any depth
    by_form = {(names_of(model), build_of(model), model.parent): model for model in models}
    few = spread(list(by_form.values()), 2 * MODELS)
    names, builds = {names_of(model) for model in few}, {build_of(model) for model in few}
    places: dict[Node | None, float] = {model.parent: 1.0 for model in models}
    kin = {}
    for node in root.select(", ".join(sorted(selectors))):
        if node.parent not in places:
            places[node.parent] = max(place_likeness(node, model) for model in spread(few, MODELS))
        own = names_of(node)
        likeness = PLACE_WEIGHT * places[node.parent] + NAME_WEIGHT * max(overlap(own, other) for other in names)
        if likeness >= LEAST_KINSHIP:
            build = build_of(node)
            kin[node] = likeness + BUILD_WEIGHT * max(overlap(build, other) for other in builds)
    return kin | dict.fromkeys(set(models) & kin.keys(), 1.0)


def _tag_path(element: Element) -> str:
    return " > ".join(map(tag_step, reversed(lineage(element)[:DEEPEST_PATH])))


def refused_among(places: Iterable[Node], kin: Collection[Element], models: Sequence[Element]) -> set[Element]:
    """The would-be records that counter-examples are, stand in, or hold."""
    refused: set[Element] = set()
    for place in places:
        around = next((node for node in lineage(place) if node in kin), None)
        refused |= {around} if around is not None else {node for node in place.iter_elements() if node in kin}
    return refused - set(models)


def _like_refused(
    refused: set[Element], examples: Mapping[Node, Sequence[Element]], kin: Collection[Element]
) -> list[Element]:
    """The elements that share most of what sets a counter-example apart from the examples."""

    def traits(node: Element) -> frozenset[object]:
        return frozenset([*names_of(node), *build_of(node)])

    usual = frozenset().union(*(traits(node) for nodes in examples.values() for node in nodes)) if refused else ()
    marks = [odd for node in refused if (odd := traits(node).difference(usual))]
    return [node for node in kin for odd in marks if 2 * len(odd & traits(node)) > len(odd)]


def unnested(found: list[Element], gains: Mapping[Element, float]) -> tuple[list[Element], Keep]:
    """Where matches hold each other, the choice among them that gains the most."""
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
    return max(options, key=lambda option: sum(gains.get(node, -1.0) for node in option[0]))


def selector_for(
    examples: Mapping[Node, Sequence[Element]], gains: Mapping[Element, float], refused: set[Element]
) -> Costed:
    """The selector that takes each root's examples, and of the rest the greatest gain. An unknown element loses 1."""
    gains = {**gains, **dict.fromkeys([*refused, *_like_refused(refused, examples, gains)], -1.0)}
    shown = [(root, node) for root, nodes in examples.items() for node in nodes]
    wanted = [node for _, node in shown] + [node for node, gain in gains.items() if gain >= 1]
    most = sum(gain for gain in gains.values() if gain > 0) or 1.0
    options = {option for root, node in spread(shown, SEEDS) for option in candidates(node, root)}

    @cache
    def matches(selector: str) -> list[Element]:
        return [node for root in examples for node in select(root, selector)]

    def penalty(selector: str) -> float:
        found = matches(selector)
        if len(found) > 4 * len(gains) + 20:
            return 2 * LOST_EXAMPLE_COST + len(found) / most
        found, keep = unnested(found, gains)
        taken = set(found)
        wrong = sum(node not in taken for _, node in shown) / len(shown) + bool(refused & taken)
        each = [gains.get(node, -1.0) for node in found]
        strays = ANY_STRAY_COST * (min(each, default=0.0) <= -0.5)
        return (
            LOST_EXAMPLE_COST * wrong
            + LOST_RECORDS_COST * (most - sum(each)) / most
            + strays
            + NESTING_COST * (keep != "innermost")
        )

    def strays(selector: str) -> list[Element]:
        found = matches(selector)
        taken = set(found)
        if any(node not in taken for _, node in shown) or sum(node in taken for node in wanted) < LEAST_RECALL * len(
            wanted
        ):
            return []  # no filter brings a record back
        return [node for node in found if node in refused] or [node for node in found if gains.get(node, -1.0) < 0]

    return cheapest(sorted(options), penalty, strays, wanted)
