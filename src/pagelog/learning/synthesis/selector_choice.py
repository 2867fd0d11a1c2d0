"""Choose the most stable CSS selector for a page's records, or for a field within its records."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import TypeVar

from pagelog.learning.synthesis.selector_candidates import FILTER_COST, Costed, Scope, candidates, narrowings
from pagelog.page import Element, Node

__all__ = ["Scope", "candidates", "cheapest", "field_selector", "record_selector", "select", "spread"]

# What it costs, beside a selector's own cost, to get every node wrong.
MISTAKE_COST = 25.0
ANY_MISTAKE_COST = 1.5
LATER_MATCH_COST = 1.0  # the field is the first match, but not the only one

SEEDS = 3
SELECTORS_TRIED = 120
SELECTORS_NARROWED = 3
NODES_COMPARED = 6
UNION_PARTS = 3

T = TypeVar("T")


def select(scope: Scope, selector: str) -> list[Element]:
    """The nodes that Elog's css() gives. A run's members count as its children."""
    if not isinstance(scope, tuple):
        return scope.select(":scope " + selector if selector[0] == ">" else selector)
    found: list[Element] = []
    for member in scope:
        if isinstance(member, Element):
            found += [member, *member.select(selector)] if member.matches(selector) else member.select(selector)
    return found


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most so many of the items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // max(1, count - 1)] for index in range(count)]


def record_selector(scope: Node, records: Sequence[Element], harmless: Collection[Element] = ()) -> str:
    """A selector for the records below the scope, and for as little else as can be."""
    parts: list[str] = []
    left, allowed = list(records), {*records, *harmless}
    while left and len(parts) < UNION_PARTS:
        selector = _one_selector(scope, left, allowed)
        found = set(select(scope, selector))
        if parts and (">" in (selector[0], parts[0][0]) or not found <= allowed):
            break
        parts.append(selector)
        left = [record for record in left if record not in found]
    return ", ".join(parts)


def field_selector(cases: Sequence[tuple[Scope, Sequence[Element]]]) -> str | None:
    """A selector that gives each record's nodes first, and nothing in a record that has none."""
    filled = [(scope, nodes) for scope, nodes in cases if nodes]
    options = {option for scope, nodes in spread(filled, SEEDS) for option in candidates(nodes[0], scope)}

    def penalty(selector: str) -> float:
        results = [(select(scope, selector), list(nodes)) for scope, nodes in cases]
        wrong = sum(found[: len(nodes) or None] != nodes for found, nodes in results)
        later = any(len(found) > len(nodes) > 0 for found, nodes in results)
        return _mistakes(wrong, len(filled)) + LATER_MATCH_COST * later

    def strays(selector: str) -> list[Element]:
        return [node for scope, nodes in cases for node in select(scope, selector) if node not in nodes]

    if not filled:
        return None
    total, selector = cheapest(sorted(options), penalty, strays, [nodes[0] for _, nodes in filled])
    return selector if total < MISTAKE_COST / 2 else None


def _one_selector(scope: Node, records: list[Element], allowed: set[Element]) -> str:
    options = {option for seed in spread(records, SEEDS) for option in candidates(seed, scope)}
    wanted = set(records)

    def penalty(selector: str) -> float:
        found = set(select(scope, selector))
        return _mistakes(len(wanted - found) + len(found - allowed), len(wanted))

    def strays(selector: str) -> list[Element]:
        return [node for node in select(scope, selector) if node not in allowed]

    return cheapest(sorted(options), penalty, strays, records)[1]


def _mistakes(count: int, total: int) -> float:
    return ANY_MISTAKE_COST + MISTAKE_COST * count / total if count else 0.0


def cheapest(
    options: list[Costed],
    penalty: Callable[[str], float],
    strays: Callable[[str], list[Element]],
    wanted: list[Element],
) -> Costed:
    """The best of the selectors, or of the most promising ones with a filter added."""
    ranked = _rank(options[:SELECTORS_TRIED] + spread(options[SELECTORS_TRIED:], SELECTORS_TRIED), penalty, [])
    for _ in range(2):
        narrowed: list[Costed] = []
        loose = (
            (cost, text, nodes)
            for _, cost, text in ranked
            if cost + FILTER_COST < ranked[0][0] and (nodes := strays(text))
        )
        for cost, selector, unwanted in islice(loose, SELECTORS_NARROWED):
            filters = narrowings(spread(wanted, 4 * NODES_COMPARED), spread(unwanted, NODES_COMPARED))
            narrowed += [(cost + extra, selector + text) for extra, text in filters[: 2 * NODES_COMPARED]]
        ranked = _rank(sorted(narrowed), penalty, ranked[:1])
    return ranked[0][0], ranked[0][2]


def _rank(
    options: list[Costed], penalty: Callable[[str], float], known: list[tuple[float, float, str]]
) -> list[tuple[float, float, str]]:
    """Each selector's total, own cost and text, best first. It stops once no costlier one can win."""
    ranked = list(known)
    best = ranked[0][0] if ranked else float("inf")
    for cost, selector in options:
        if cost >= best:
            break
        ranked.append((cost + penalty(selector), cost, selector))
        best = min(best, ranked[-1][0])
    return sorted(ranked)
