"""Sample a page's records, and say what most of a sample has in common."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import fsum
from typing import TypeVar

# Sample sizes. They bound the time that a large page takes.
TRIES = 3  # of the best alternatives, or of the examples that candidates are generated from
MODELS = 6  # the values or elements that others are compared with
QUICK_SAMPLE = 12  # records, for ranking candidates
FULL_SAMPLE = 30  # records, for the final choice
WIDE_SAMPLE = 200  # records, for finding what is rare
SCAN_LIMIT = 3000  # nodes or matches

# Shares of a sample.
FEW = 0.1
SOME = 0.25
HALF = 0.5
USUAL = 0.6
MOST = 0.8
NEARLY_ALL = 0.9

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` of the items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // max(1, count - 1)] for index in range(count)]


def mean(values: Iterable[float]) -> float:
    """As `statistics.fmean`, which is several times slower on a generator."""
    numbers = list(values)
    return fsum(numbers) / len(numbers)


def mostly(answers: Iterable[object], share: float = MOST) -> bool:
    """Whether at least this share of the answers is true. False if there are none."""
    truths = list(map(bool, answers))
    return 0 < sum(truths) >= share * len(truths)


def shares(groups: Iterable[Iterable[H]]) -> dict[H, float]:
    """For each member, the share of the groups that have it."""
    sets = [dict.fromkeys(group) for group in groups]
    return {key: count / len(sets) for key, count in Counter(key for each in sets for key in each).items()}
