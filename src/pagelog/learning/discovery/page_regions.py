"""Tell from the markup's names which part of the page a box stands in: a menu, a margin, a side or the main part."""

from __future__ import annotations

import re
from functools import lru_cache

from pagelog.learning.signals.sampling import MOST
from pagelog.page import Element
from pagelog.page.boxes import Box, BoxTree

FEWEST_LEAVES = 8  # smaller furniture hardly adds to a page's size

_REGION_WORDS = {
    "navigation": r"nav|navbar|navigation|\w*menu\w*|dropdown|breadcrumbs?|tabs|pagination|pager|toolbar",
    "margin": r"footer|foot|header|masthead|contentinfo|banner|cookies?|consent|modal|dialog|popup",
    "aside": r"aside|side|sidebar|rail|complementary|filters?|facets?|refine\w*|related|recommend\w*|similar|popular"
    r"|trending|carousel|slider|swiper|ads?|sponsored|promo|comments|share|social",
    "main": r"main|results?|searchresults?|products|listings?|serp",
}
REGIONS = {region: re.compile(words).fullmatch for region, words in _REGION_WORDS.items()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class PageRegions:
    def __init__(self, tree: BoxTree) -> None:
        self._tree = tree
        self._widest = MOST * tree.size(0, len(tree.leaves))
        self._regions: dict[Box, frozenset[str]] = {tree.root: frozenset()}

    def of(self, box: Box) -> frozenset[str]:
        unknown = []
        while box not in self._regions and box.parent:
            unknown.append(box)
            box = box.parent
        regions = self._regions[box]
        for inner in reversed(unknown):
            if isinstance(inner.node, Element):
                names = [inner.tag, inner.node.attr("id") or "", inner.node.attr("role") or "", *inner.classes[:3]]
                named = _regions_named(" ".join(names))
                is_wide = self._tree.size(inner.start, inner.end) > self._widest and inner.tag != "nav"
                regions |= named & {"main"} if is_wide else named
            self._regions[inner] = regions
        return regions

    def is_boilerplate(self, box: Box) -> bool:
        """Whether the box is in a menu, the header or the footer."""
        return not self.of(box).isdisjoint(("navigation", "margin"))

    def boilerplate_size(self) -> int:
        size = end = 0
        for box in self._tree.elements:
            if box.start >= end and box.end - box.start >= FEWEST_LEAVES and self.is_boilerplate(box):
                size, end = size + self._tree.size(box.start, box.end), box.end
        return size


@lru_cache(maxsize=4096)
def _regions_named(names: str) -> frozenset[str]:
    words = [word.lower() for word in _WORD.findall(names)]
    return frozenset(region for region, is_word in REGIONS.items() if any(map(is_word, words)))
