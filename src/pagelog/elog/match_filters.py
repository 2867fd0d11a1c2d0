"""Filters a pattern's matches in one parent: by nesting (`@keep`), and then by ranges."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, Literal, TypeVar

from pagelog.elog.evaluation import Evaluation
from pagelog.elog.items import Item, Region, Span, node_of
from pagelog.page import Element, Node

Keep = Literal["innermost", "outermost", "all"]
T = TypeVar("T")


def in_order(evaluation: Evaluation, items: list[Item]) -> list[Item]:
    """Each item once, in document order. JSON values and links keep the order in which they were found."""
    items = list(dict.fromkeys(items))
    if len(items) < 2 or any(node_of(item) is None for item in items):
        return items
    return sorted(items, key=lambda item: _place(evaluation, item))


def _place(evaluation: Evaluation, item: Item | None) -> tuple[int, ...]:
    if isinstance(item, Span):
        number = item.part if isinstance(item.part, int) else 0
        return (*_place(evaluation, item.owner), number, item.start, -item.end)
    assert isinstance(item, Node | Region)
    start, end = evaluation.extent(item)
    return start, -end


def apply_keep(evaluation: Evaluation, items: list[Any], keep: Keep) -> list[Item]:
    """Drop the outer or the inner of nested matches, as `keep` says. `items` must be in document order."""
    if keep == "all" or len(items) < 2:
        return items
    if set(map(type, items)) == {Element}:
        return _innermost_elements(items) if keep == "innermost" else _outermost_elements(items)
    extents: dict[object, list[tuple[int, int, int]]] = {}
    for number, item in enumerate(items):
        if isinstance(item, Span):
            extents.setdefault((item.owner, item.part), []).append((item.start, item.end, number))
        elif isinstance(item, Node | Region):
            extents.setdefault(None, []).append((*evaluation.extent(item), number))
    dropped = {number for group in extents.values() for number in _nested(group, keep)}
    return [item for number, item in enumerate(items) if number not in dropped]


def _innermost_elements(elements: list[Element]) -> list[Item]:
    """Drop each element that contains the next. Any that contains a later one does, so no page index is needed."""
    holders = {a for a, b in pairwise(elements) if a.parent != b.parent and a in b.ancestors}
    return [element for element in elements if element not in holders]


def _outermost_elements(elements: list[Element]) -> list[Item]:
    outermost = elements[:1]
    for element in elements[1:]:
        if outermost[-1] not in element.ancestors:
            outermost.append(element)
    return [*outermost]


def _nested(extents: list[tuple[int, int, int]], keep: Keep) -> list[int]:
    """Return the indexes of the extents to drop: the containing ones, or for `outermost` the contained ones."""
    sign = 1 if keep == "outermost" else -1
    dropped, reach = [], None
    for _, end, number in sorted(extents, key=lambda extent: (sign * extent[0], -sign * extent[1])):
        if reach is not None and sign * end <= reach:
            dropped.append(number)
        else:
            reach = sign * end
    return dropped


def in_ranges(items: list[T], ranges: tuple[tuple[int, int], ...]) -> list[T]:
    count = len(items)
    slices = [
        (max(0, first - 1 if first > 0 else count + first), last if last > 0 else count + last + 1)
        for first, last in ranges
    ]
    if len(slices) == 1:
        return items[slices[0][0] : max(0, slices[0][1])]
    return [item for number, item in enumerate(items) if any(start <= number < end for start, end in slices)]
