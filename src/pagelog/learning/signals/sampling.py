"""Sample a page's records, and say what most of a sample has in common."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

MOST = 0.8  # the share of a sample that settles what it is
NEARLY_ALL = 0.9

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` of the items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // max(1, count - 1)] for index in range(count)]


def mostly(answers: Iterable[object], share: float = MOST) -> bool:
    """Whether at least this share of the answers is true. False if there are none."""
    truths = list(map(bool, answers))
    return 0 < sum(truths) >= share * len(truths)


def shares(groups: Iterable[Iterable[H]]) -> dict[H, float]:
    """For each member, the share of the groups that have it."""
    sets = [dict.fromkeys(group) for group in groups]
    return {key: count / len(sets) for key, count in Counter(key for each in sets for key in each).items()}
