"""Conditions on what surrounds a target: before, after, above and below.

The candidates in a parent are found once and searched by bisection, so a page's cost grows with its records only.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Region, Span
from pagelog.page import Node

Near = Callable[[Evaluation, Item, Item], Iterator[tuple[Item, Span]]]
Column = Callable[[Evaluation, Item, Item], Iterator[tuple[Item]]]


class _Side:
    """A parent's candidates, sorted for bisection. Positions are negated for `after`, so both directions ascend."""

    def __init__(self, evaluation: Evaluation, scope: Item, candidates: list[Item], after: bool) -> None:
        self._evaluation, self._after = evaluation, after
        self.edge = self.near_edge(scope)[1]
        placed = sorted(((self._far_edge(item), item) for item in candidates), key=lambda entry: entry[0])
        self.items = [item for _, item in placed]
        self.places = [place for (place, _), _ in placed]
        self.marks = [mark for (_, mark), _ in placed]

    def near_edge(self, item: Item) -> tuple[int, int]:
        """Return the edge that faces the candidates: its position, and the leaves or characters before it."""
        return self._edge(item, self._after)

    def _far_edge(self, item: Item) -> tuple[int, int]:
        return self._edge(item, not self._after)

    def _edge(self, item: Item, end: bool) -> tuple[int, int]:
        if isinstance(item, Span):
            place = mark = item.end if end else item.start
        else:
            assert isinstance(item, Node | Region)
            place = self._evaluation.extent(item)[end]
            mark = self._evaluation.leaves_before[place]
        return (-place, -mark) if self._after else (place, mark)


def near(find: Finder, after: bool, least: Decimal, most: Decimal) -> Near:
    """The candidates within a distance of a target, nearest first, each with its distance."""
    low, high = Fraction(least) / 100, Fraction(most) / 100

    def found(evaluation: Evaluation, scope: Item, target: Item) -> Iterator[tuple[Item, Span]]:
        if isinstance(target, Span):
            same_text = isinstance(scope, Span) and scope[3:5] == target[3:5]
            scope = scope if same_text else target._replace(start=0, end=len(target.base))
        elif not isinstance(target, Node | Region) or not isinstance(scope, Node | Region):
            return
        if (side := evaluation.cache.get((found, scope))) is None:
            candidates = [item for item in find(evaluation, scope) if isinstance(item, Span) == isinstance(scope, Span)]
            side = evaluation.cache[found, scope] = _Side(evaluation, scope, candidates, after)
        place, mark = side.near_edge(target)
        room = max(0, mark - side.edge)
        if low > 0 and not room:
            return
        first = bisect_left(side.marks, mark - floor(high * room)) if high < 1 else 0
        last = min(bisect_right(side.places, place), bisect_right(side.marks, mark - ceil(low * room)))
        for number in range(last - 1, first - 1, -1):
            distance = Decimal(100 * (mark - side.marks[number])) / room if room else Decimal(0)
            yield side.items[number], Span.of_value(distance)

    return found


def in_column(find: Finder, after: bool) -> Column:
    """The candidates in a target's column, on one side of it, nearest first."""

    def found(evaluation: Evaluation, scope: Item, target: Item) -> Iterator[tuple[Item]]:
        if (sides := evaluation.cache.get((found, scope))) is None:
            columns: dict[int, list[Item]] = {}
            for item in find(evaluation, scope):
                for column in evaluation.columns_of(item):
                    columns.setdefault(column, []).append(item)
            sides = {column: _Side(evaluation, scope, items, after) for column, items in columns.items()}
            evaluation.cache[found, scope] = sides
        if (covered := evaluation.columns_of(target)) and (side := sides.get(covered[0])):
            count = bisect_right(side.places, side.near_edge(target)[0])
            yield from ((side.items[number],) for number in range(count - 1, -1, -1))

    return found
