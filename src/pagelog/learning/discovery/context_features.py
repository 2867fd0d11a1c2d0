"""Measure a candidate list against its context: the page's title links, table headers, pager and search query."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from pagelog.learning.discovery.spans import BoxSpan, surroundings
from pagelog.learning.signals.sampling import MODELS, QUICK_SAMPLE, WIDE_SAMPLE, mean, spread
from pagelog.learning.synthesis.pagination import says_next
from pagelog.page import Page
from pagelog.page.boxes import Box, BoxTree
from pagelog.roles.evidence import Features

PAGER_REACH = 150  # characters after the list


class ContextFeatures:
    def __init__(self, page: Page, tree: BoxTree) -> None:
        self._tree = tree
        self._links = [box for box in tree.elements if box.tag == "a" and any(tree.texts[box.start : box.end][:3])]
        self._link_starts = [box.start for box in self._links]
        self._weights = [(tree.leaves[box.start].in_heading, tree.size(box.start, box.end)) for box in self._links]
        self._alike: dict[Hashable, list[int]] = defaultdict(list)
        for box in self._links:
            self._alike[self._sort_of(box)].append(box.start)
        rows = [box for box in tree.elements if box.tag == "tr" and box.start < box.end]
        self._headers = [row.start for row in rows if sum(cell.tag == "th" for cell in row.children) > 1]
        self._row_before = {row.end: row for row in rows}
        self._pagers = _pagers(tree)
        self._query = _query(page)

    def of(self, spans: Sequence[BoxSpan]) -> Features:
        sample = spread(spans, QUICK_SAMPLE)
        return self._titles(spans, sample) | {
            "holds_header": mean(_count(self._headers, span) > 0 for span in sample),
            "under_header": self._is_under_header(spans[0][0]),
            "pager_follows": self._pager_follows(spans[-1][-1].end),
            "on_topic": mean(map(self._is_on_topic, sample)),
        }

    def _sort_of(self, link: Box) -> Hashable:
        """A link with a heading or a class is known at any depth; a bare one only at its own."""
        holder = link.parent or link
        if self._tree.leaves[link.start].in_heading:
            return self._tree.kinds[link.start]
        if link.classes or holder.classes:
            return holder.tag, re.sub(r"\d", "", (link.classes or holder.classes)[0])
        return self._tree.kinds[link.start], link.path

    def _titles(self, spans: Sequence[BoxSpan], sample: Sequence[BoxSpan]) -> Features:
        """In a rightly cut list, each link that is marked up like the titles has a record of its own."""
        sorts = Counter(self._sort_of(link) for span in sample if (link := self._main_link(span)))
        starts = self._alike[sorts.most_common(1)[0][0]] if sorts else []
        counts = [_count(starts, span) for span in spans]
        start, end = surroundings(spans)
        left = bisect_left(starts, end) - bisect_left(starts, start) - sum(counts)
        return {
            "one_title": counts.count(1) / len(spans),
            "some_untitled": 0 < counts.count(0) < len(spans),
            "titles_left_out": left / (left + len(spans)),
            "any_title_left_out": left > 0,
        }

    def _main_link(self, span: BoxSpan) -> Box | None:
        first, last = bisect_left(self._link_starts, span[0].start), bisect_left(self._link_starts, span[-1].end)
        places = range(first, min(last, first + WIDE_SAMPLE))
        return self._links[max(places, key=self._weights.__getitem__)] if places else None

    def _is_under_header(self, first: Box) -> bool:
        row = self._row_before.get(first.start)
        if first.tag != "tr" or row is None or not 1 < len(row.children) == len(first.children):
            return False
        return not re.search(r"\d", "".join(self._tree.texts[row.start : row.end]))

    def _pager_follows(self, end: int) -> bool:
        at = bisect_left(self._pagers, end)
        return at < len(self._pagers) and self._tree.size(end, self._pagers[at]) < PAGER_REACH

    def _is_on_topic(self, span: BoxSpan) -> bool:
        if not self._query:
            return False
        text = " ".join(self._tree.texts[span[0].start : min(span[-1].end, span[0].start + WIDE_SAMPLE)]).lower()
        return any(word in text for word in self._query)


def _count(places: list[int], span: BoxSpan) -> int:
    return bisect_left(places, span[-1].end) - bisect_left(places, span[0].start)


def _pagers(tree: BoxTree) -> list[int]:
    """The leaves that link to the next page, or to one of two pages in sequence."""
    linked = [(leaf, text) for leaf, text in zip(tree.leaves, tree.texts, strict=True) if leaf.href]
    numbers = [(leaf.start, int(text)) for leaf, text in linked if len(text) < 3 and text.isdecimal()]
    numbered = [at for (at, number), (then, after) in pairwise(numbers) if after == number + 1 and then - at < 3]
    return sorted([*numbered, *(leaf.start for leaf, text in linked if says_next(text))])


def _query(page: Page) -> list[str]:
    """The words that stand in the page's search box."""
    box = page.document.select_one("input[value]:not([value='']):is([type=search], [type=text], :not([type]))")
    return re.findall(r"\w{3,}|[^\W\x00-\u2e7f]{2}", (box.attr("value") or "").lower())[:MODELS] if box else []
