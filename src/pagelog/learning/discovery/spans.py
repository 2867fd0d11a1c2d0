"""A candidate record is a span of sibling boxes: one element, or a run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pagelog.page.boxes import TEXT, Box

BoxSpan = tuple[Box, ...]


def are_runs(spans: Iterable[BoxSpan]) -> bool:
    return any(len(span) > 1 or span[0].tag == TEXT for span in spans)


def surroundings(spans: Sequence[BoxSpan]) -> tuple[int, int]:
    """The first and last leaf of the smallest box that holds all the records."""
    first = spans[0][0]
    holder = next((box for box in first.ancestors() if box.end >= spans[-1][-1].end), first)
    return holder.start, holder.end
