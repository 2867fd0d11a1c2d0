"""Rank a page's candidate lists by a weighted sum of their features."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.learning.discovery.context_features import ContextFeatures
from pagelog.learning.discovery.list_candidates import candidate_lists
from pagelog.learning.discovery.list_features import ListFeatures, page_features
from pagelog.learning.discovery.nesting_features import nesting
from pagelog.learning.discovery.page_regions import PageRegions
from pagelog.learning.discovery.spans import BoxSpan
from pagelog.learning.discovery.weights import LIST_WEIGHTS
from pagelog.learning.grid import Grid
from pagelog.page import Page
from pagelog.page.boxes import BoxTree
from pagelog.roles.evidence import Features, weigh

BENEFIT_OF_DOUBT = 1.6  # to deny a list that is there is worse than to offer an article's side list
BOILERPLATE_AT_MOST = -1.0  # a menu's bare links and an article's paragraphs are never the main list


@dataclass(frozen=True, slots=True)
class ListCandidate:
    spans: tuple[BoxSpan, ...]
    features: Features
    score: float  # the log-odds that this is the main list, against the page having none


def ranked_lists(page: Page, tree: BoxTree) -> list[ListCandidate]:
    """The page's candidates, best first."""
    regions = PageRegions(tree)
    of_list, of_context = ListFeatures(tree, regions), ContextFeatures(page, tree)
    no_list = no_list_score(page, tree)
    measured = [
        (spans, of_list.of(spans) | of_context.of(spans)) for spans in candidate_lists(tree, Grid.of(page), regions)
    ]
    measured = [(spans, own | more) for (spans, own), more in zip(measured, nesting(measured), strict=True)]
    candidates = [ListCandidate(spans, features, _score(features, no_list)) for spans, features in measured]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def no_list_score(page: Page, tree: BoxTree) -> float:
    """The score of the page having no main list, which a list has to beat."""
    return weigh(page_features(page, tree), LIST_WEIGHTS)


def _score(features: Features, no_list: float) -> float:
    score = weigh(features, LIST_WEIGHTS) - no_list + BENEFIT_OF_DOUBT
    is_boilerplate = features["one_field"] and 1 in (features["menu"], features["prose"])
    return min(score, BOILERPLATE_AT_MOST) if is_boilerplate else score
