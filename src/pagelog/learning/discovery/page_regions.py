"""Tell from the markup's names which part of the page a box stands in: a menu, a margin, a side or the main part."""

from __future__ import annotations

import re
from functools import lru_cache

from pagelog.page import Element
from pagelog.page.boxes import Box, BoxTree

WIDEST_ZONE = 0.8  # an element with more of the page's text is the page, whatever its class says
FEWEST_LEAVES = 8  # smaller furniture hardly adds to a page's size

_ZONE_WORDS = {
    "navigation": r"nav|navbar|navigation|\w*menu\w*|dropdown|breadcrumbs?|tabs|pagination|pager|toolbar",
    "margin": r"footer|foot|header|masthead|contentinfo|banner|cookies?|consent|modal|dialog|popup",
    "aside": r"aside|side|sidebar|rail|complementary|filters?|facets?|refine\w*|related|recommend\w*|similar|popular"
    r"|trending|carousel|slider|swiper|ads?|sponsored|promo|comments|share|social",
    "main": r"main|results?|searchresults?|products|listings?|serp",
}
ZONES = {zone: re.compile(words).fullmatch for zone, words in _ZONE_WORDS.items()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class Zones:
    def __init__(self, tree: BoxTree) -> None:
        self._tree = tree
        self._widest = WIDEST_ZONE * tree.size(0, len(tree.leaves))
        self._zones: dict[Box, frozenset[str]] = {tree.root: frozenset()}

    def of(self, box: Box) -> frozenset[str]:
        unknown = []
        while box not in self._zones and box.parent:
            unknown.append(box)
            box = box.parent
        zones = self._zones[box]
        for inner in reversed(unknown):
            if isinstance(inner.node, Element):
                names = [inner.tag, inner.node.attr("id") or "", inner.node.attr("role") or "", *inner.classes[:3]]
                named = _zones_named(" ".join(names))
                is_wide = self._tree.size(inner.start, inner.end) > self._widest and inner.tag != "nav"
                zones |= named & {"main"} if is_wide else named
            self._zones[inner] = zones
        return zones

    def is_furniture(self, box: Box) -> bool:
        """Whether the box is in a menu, the header or the footer."""
        return not self.of(box).isdisjoint(("navigation", "margin"))

    def furniture_size(self) -> int:
        size = end = 0
        for box in self._tree.elements:
            if box.start >= end and box.end - box.start >= FEWEST_LEAVES and self.is_furniture(box):
                size, end = size + self._tree.size(box.start, box.end), box.end
        return size


@lru_cache(maxsize=4096)
def _zones_named(names: str) -> frozenset[str]:
    words = [word.lower() for word in _WORD.findall(names)]
    return frozenset(zone for zone, is_word in ZONES.items() if any(map(is_word, words)))
