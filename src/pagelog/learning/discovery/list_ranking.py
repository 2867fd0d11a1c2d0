"""Rank a page's candidate lists by a weighted sum of their features."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.learning.discovery.context_features import Signposts
from pagelog.learning.discovery.list_candidates import propose
from pagelog.learning.discovery.list_features import Features, Measures, page_features
from pagelog.learning.discovery.nesting_features import nesting
from pagelog.learning.discovery.page_regions import Zones
from pagelog.learning.discovery.spans import Span
from pagelog.learning.discovery.weights import WEIGHTS
from pagelog.learning.grid import Grid
from pagelog.page import Page
from pagelog.page.boxes import BoxTree

BENEFIT_OF_DOUBT = 1.6  # to deny a list that is there is worse than to offer an article's side list
FURNITURE_AT_MOST = -1.0  # a menu's bare links and an article's paragraphs are never the main list


@dataclass(frozen=True, slots=True)
class Candidate:
    spans: tuple[Span, ...]
    features: Features
    score: float  # the log-odds that this is the main list, against the page having none


def rank(page: Page, tree: BoxTree) -> list[Candidate]:
    """The page's candidates, best first."""
    zones = Zones(tree)
    measures, signposts = Measures(tree, zones), Signposts(page, tree)
    no_list = about_one_thing(page, tree)
    measured = [(spans, measures.of(spans) | signposts.of(spans)) for spans in propose(tree, Grid.of(page), zones)]
    measured = [(spans, own | more) for (spans, own), more in zip(measured, nesting(measured), strict=True)]
    candidates = [Candidate(spans, features, _score(features, no_list)) for spans, features in measured]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def about_one_thing(page: Page, tree: BoxTree) -> float:
    """The score that a list has to beat."""
    return weigh(page_features(page, tree))


def _score(features: Features, no_list: float) -> float:
    score = weigh(features) - no_list + BENEFIT_OF_DOUBT
    is_furniture = features["one_field"] and 1 in (features["menu"], features["prose"])
    return min(score, FURNITURE_AT_MOST) if is_furniture else score


def weigh(features: Features) -> float:
    return sum(WEIGHTS.get(name, 0.0) * value for name, value in features.items())
