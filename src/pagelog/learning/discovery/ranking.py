"""Rank a page's candidate lists by a weighted sum of their features."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.learning.discovery.features import Features, Measures
from pagelog.learning.discovery.groups import propose
from pagelog.learning.discovery.outline import Outline, Span
from pagelog.learning.discovery.weights import WEIGHTS
from pagelog.learning.grid import Grid
from pagelog.page import Page


@dataclass(frozen=True, slots=True)
class Candidate:
    spans: tuple[Span, ...]
    features: Features
    score: float  # the log-odds that this is the main list, against the page having none


def rank(page: Page, outline: Outline) -> list[Candidate]:
    """The page's candidates, best first."""
    measures = Measures(outline)
    no_list = weigh(measures.of_page(page))
    measured = ((spans, measures.of(spans)) for spans in propose(outline, Grid.of(page)))
    candidates = [Candidate(spans, features, weigh(features) - no_list) for spans, features in measured]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def weigh(features: Features) -> float:
    return sum(WEIGHTS.get(name, 0.0) * value for name, value in features.items())
