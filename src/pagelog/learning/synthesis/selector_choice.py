"""Choose the best of many selectors, or of the rules built on them: the one search for records and fields alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from pagelog.learning.signals.sampling import FULL_SAMPLE, spread

MISS_COST = 40.0  # of missing every example
CHEAPEST_TRIED = 160
COSTLIER_TRIED = 80  # spread over the rest
ROUNDS = 2

T = TypeVar("T")


class Scored(NamedTuple, Generic[T]):
    total: float  # its own cost, and that of its mistakes
    cost: float
    candidate: T
    miss: float  # the share of the examples that it does not give


def rank_candidates(
    candidates: Iterable[tuple[float, T]],
    score: Callable[[float, T, float], Scored[T] | None],
    refine: Callable[[list[Scored[T]]], Iterable[tuple[float, T]]],
    slack: float = 0.0,
) -> list[Scored[T]]:
    """Branch and bound: score the candidates from the cheapest on, then refinements of the best. Best first.

    `score` is given the total to beat, and may give up with None. Candidates that cost up to `slack` more than that
    total cannot win, but are still scored, to know of near rivals.
    """
    ranked = latest = _scored(candidates, score, float("inf"), slack)
    for _ in range(ROUNDS if ranked else 0):
        if not (refined := _scored(refine(latest), score, ranked[0].total, slack)):
            break
        latest, ranked = _best_first([ranked[0], *refined]), _best_first([*ranked, *refined])
    return ranked


def _scored(
    candidates: Iterable[tuple[float, T]],
    score: Callable[[float, T, float], Scored[T] | None],
    bound: float,
    slack: float,
) -> list[Scored[T]]:
    ordered = sorted(candidates, key=lambda candidate: candidate[0])
    found: list[Scored[T]] = []
    has_exact = False
    for cost, candidate in ordered[:CHEAPEST_TRIED] + spread(ordered[CHEAPEST_TRIED:], COSTLIER_TRIED):
        if cost >= bound + slack or (has_exact and len(found) >= FULL_SAMPLE):
            break
        if scored := score(cost, candidate, bound):
            found.append(scored)
            bound, has_exact = min(bound, scored.total), has_exact or not scored.miss
    return _best_first(found)


def _best_first(scored: list[Scored[T]]) -> list[Scored[T]]:
    return sorted(scored, key=lambda each: each[:2])
