"""Measure how candidate lists lie inside each other."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from pagelog.learning.discovery.spans import BoxSpan
from pagelog.learning.signals.sampling import HALF, MODELS, QUICK_SAMPLE, spread
from pagelog.roles.evidence import Features

FINER = 1.3  # times as many records

Measured = tuple[tuple[BoxSpan, ...], Features]


def nesting(candidates: Sequence[Measured]) -> list[Features]:
    """For each candidate: whether it only groups a finer list's records, and whether it is within one record."""
    regular = [each for each in candidates if each[1]["one_path"]]
    regular = sorted(regular, key=lambda each: -_regularity(each[1]) * each[1]["page_share"])[:QUICK_SAMPLE]
    found = []
    for spans, features in candidates:
        finer = [other for other in regular if _is_grouped_by(other, (spans, features))]
        outer = [other for other in regular if _holder(other[0], spans[0][0].start, spans[-1][-1].end) is not None]
        found.append(
            {
                "groups_records": max((_regularity(other) for _, other in finer), default=0.0),
                "within_a_record": max((_regularity(other) for _, other in outer), default=0.0),
            }
        )
    return found


def _regularity(features: Features) -> float:
    return features["alike"] * (1 - features["odd"]) * (1 + features["own_link"]) / 2


def _is_grouped_by(inner: Measured, outer: Measured) -> bool:
    if len(inner[0]) < FINER * len(outer[0]) or inner[1]["page_share"] < HALF * outer[1]["page_share"]:
        return False
    holders = [_holder(outer[0], span[0].start, span[-1].end) for span in spread(inner[0], MODELS)]
    return holders.count(None) <= 1


def _holder(spans: Sequence[BoxSpan], start: int, end: int) -> int | None:
    """Which of the records holds all these leaves."""
    place = bisect_right(spans, start, key=lambda span: span[0].start) - 1
    return place if place >= 0 and end <= spans[place][-1].end else None
