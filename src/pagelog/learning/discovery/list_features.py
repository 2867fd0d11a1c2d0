"""Measure a candidate list: how large and regular it is, what its records hold, and where it stands."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from math import log, log1p
from statistics import median_low

from pagelog.learning.discovery.page_regions import REGIONS, PageRegions
from pagelog.learning.discovery.spans import BoxSpan, surroundings
from pagelog.learning.signals.sampling import QUICK_SAMPLE, WIDE_SAMPLE, mean, spread
from pagelog.learning.signals.similarity import ALIKE, jaccard
from pagelog.page import Page
from pagelog.page.boxes import TEXT, Box, BoxTree
from pagelog.page.text import HEADINGS
from pagelog.roles.evidence import Features

LONG_TEXT = 120
ODD = 0.25  # a record that is less similar to the usual shape is an outlier

_RECORD_WORD = re.compile(r"result|product|item|card|post|entry|article|story|listing|teaser|tile|row|job|hit", re.I)
PRICE = re.compile(r"[$€£¥₹₩₽]\s?\d|\d\s?(?:[$€£₽円元원]|zł|kr\b)|\b(?:USD|EUR|GBP|CHF)\b")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d[/.-]\d\d?[/.-]\d|\bago\b")
_ONE_THING = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Recipe)"')


def page_features(page: Page, tree: BoxTree) -> Features:
    """The features that say that a page is about one thing, and has no main list."""
    kind = page.document.select_one("meta[property='og:type' i]")
    scripts = page.document.select("script[type='application/ld+json']")
    prose: Counter[Box | None] = Counter()
    for box in tree.elements:
        if box.tag == "p" and (size := tree.size(box.start, box.end)) > LONG_TEXT:
            prose[box.parent] += size
    return {
        "no_list": 1.0,
        "says_article": bool(kind and re.match("article|product$|recipe", kind.attr("content") or "", re.I)),
        "marked_as_article": any(_ONE_THING.search(script.text) for script in scripts),
        "page_prose": log1p(max(prose.values(), default=0) / 500),
    }


class ListFeatures:
    """The features of one page's candidates."""

    def __init__(self, tree: BoxTree, regions: PageRegions) -> None:
        self.tree = tree
        self.total = max(1, tree.size(0, len(tree.leaves)))
        linked = (size * (leaf.href is not None) for size, leaf in zip(tree.sizes, tree.leaves, strict=True))
        self._linked = list(accumulate(linked, initial=0))
        self._regions = regions
        self._content_size = self.total - regions.boilerplate_size()
        self._peers: dict[int, list[Box]] = defaultdict(list)
        for box in tree.elements:
            if box.start < box.end:
                self._peers[box.path].append(box)
        in_prose = [0] * len(tree.leaves)
        for box in tree.elements:
            if box.tag == "p" and tree.size(box.start, box.end) > LONG_TEXT:
                in_prose[box.start] = tree.size(box.start, box.end)
        self._prose = list(accumulate(in_prose, initial=0))
        self._title = next((box.start for box in tree.elements if box.tag == "h1" and box.start < box.end), 0)

    def of(self, spans: Sequence[BoxSpan]) -> Features:
        sample = spread(spans, QUICK_SAMPLE)
        found = self._extent(spans) | self._regularity(spans) | self._content(sample) | self._markup(sample)
        return found | {
            "menu": found["all_linked"] * max(found["in_navigation"], found["in_margin"]),
            "prose": found["paragraph"]
            * (1 - found["own_link"])
            * (found["record_size"] > log(LONG_TEXT))
            * (1 - found["heading"]),
            "prose_beside": log1p(self._prose_beside(spans) / max(1.0, found["page_share"] * self.total)),
            "parts_left_out": mean(one[-1].end < other[0].start for one, other in pairwise(spans)),
        }

    def _prose_beside(self, spans: Sequence[BoxSpan]) -> int:
        """The size of the long paragraphs before and after the list."""
        before, after = self._prose[spans[0][0].start], self._prose[-1] - self._prose[spans[-1][-1].end]
        return before + after

    def _extent(self, spans: Sequence[BoxSpan]) -> Features:
        sizes = sorted(self.tree.size(span[0].start, span[-1].end) for span in spans)
        size, usual = sum(sizes), median_low(sizes)
        start, end = spans[0][0].start, spans[-1][-1].end
        linked = sum(self._linked[span[-1].end] - self._linked[span[0].start] for span in spans)
        whole = self.total if self._regions.is_boilerplate(spans[0][0]) else max(size, self._content_size)
        return {
            "count": log(min(len(spans), 60)),
            "pair": len(spans) == 2,
            "few": 1 / len(spans),
            "page_share": size / self.total,
            "log_page_share": log(usual * len(spans) / self.total),
            "content_share": size / whole,
            "log_content_share": log(usual * len(spans) / whole),
            "record_size": log(min(usual, 400)),
            "huge_records": max(0.0, log(usual / 600)),
            "tiny_records": max(0.0, log(30 / usual)),
            "uneven": min(2.0, mean(abs(log(each / usual)) for each in sizes)),
            "largest": log(sizes[-1] / usual),
            "smallest": log(usual / sizes[0]),
            "dense": size / self.tree.size(start, end),
            "linked": linked / size,
            "all_linked": linked / size > 0.95,
            "late": self.tree.size(0, start) / self.total,
            "before_title": end <= self._title,
            "holds_title": start <= self._title < end and self._title > 0,
        }

    def _regularity(self, spans: Sequence[BoxSpan]) -> Features:
        shapes = [self.tree.shape(span[0].start, span[-1].end) for span in spans]
        usual = usual_shape(shapes)
        overlaps = [jaccard(shape, usual) for shape in shapes]
        similar, is_near = self._similar_left_out(spans, usual)
        return {
            "alike": mean(overlaps),
            "least_alike": min(overlaps),
            "odd": mean(each < ODD for each in overlaps),
            "one_field": len(usual) <= 1,
            "similar_left_out": similar / (similar + len(spans)),
            "any_similar_left_out": similar > 0,
            "near_similar_left_out": is_near,
            "same_class_left_out": (same_class := _same_class_left_out(spans)),
            "hard_to_name": min(1.0, 4 * same_class) * (len(spans[0]) == 1 and spans[0][0].tag != "tr"),
            "inner_list": mean(map(self._repetition, spread(spans, QUICK_SAMPLE))),
            "one_parent": spans[0][0].parent is spans[-1][0].parent,
            "one_path": len({span[0].path for span in spans}) == 1,
            "one_class": len({tuple(span[0].classes[:1]) for span in spans}) == 1,
        }

    def _similar_left_out(self, spans: Sequence[BoxSpan], usual: frozenset[int]) -> tuple[float, bool]:
        """How many boxes at the records' depth look like one of them and are not, and whether one is among them."""
        if len(spans[0]) > 1:
            usual = usual_shape([self.tree.shape(span[0].start, span[0].end) for span in spans])
        members = {span[0] for span in spans}
        others = [box for box in self._peers[spans[len(spans) // 2][0].path] if box not in members]
        read = spread(others, WIDE_SAMPLE)
        similar = [box for box in read if jaccard(self.tree.shape(box.start, box.end), usual) >= ALIKE]
        similar = [box for box in similar if not _overlaps_a_record(box, spans)]
        start, end = surroundings(spans)
        return len(similar) * len(others) / max(1, len(read)), any(start <= box.start < end for box in similar)

    def _repetition(self, span: BoxSpan) -> float:
        """How often a record repeats its kinds of leaf. One that is really several records repeats them all."""
        leaves = range(span[0].start, min(span[-1].end, span[0].start + WIDE_SAMPLE))
        kinds = self.tree.kinds
        counts = Counter(kinds[at] for at in leaves if at == leaves.start or kinds[at] != kinds[at - 1])
        return mean(map(log, counts.values()))

    def _content(self, sample: Sequence[BoxSpan]) -> Features:
        ranges = [slice(span[0].start, min(span[-1].end, span[0].start + WIDE_SAMPLE)) for span in sample]
        leaves = [self.tree.leaves[each] for each in ranges]
        texts = [" ".join(self.tree.texts[each]) for each in ranges]
        links = [{leaf.href for leaf in each if leaf.href} for each in leaves]
        seen = Counter(href for each in links for href in each)
        titles = [self._longest_link(each) for each in ranges]
        return {
            "own_link": mean(any(seen[href] == 1 for href in each) for each in links),
            "many_links": log1p(max(0, median_low(map(len, links)) - 3)),
            "link_length": log1p(min(median_low(titles), 60)),
            "image": mean(any(leaf.tag == "img" for leaf in each) for each in leaves),
            "heading": mean(any(leaf.in_heading for leaf in each) for each in leaves),
            "many_headings": mean(_headings(each) > 2 for each in leaves),
            "price": mean(bool(PRICE.search(text)) for text in texts),
            "date": mean(bool(_DATE.search(text)) for text in texts),
            "distinct": len(set(texts)) / len(texts),
            "same_start": _commonest(self.tree.kinds[span[0].start] for span in sample),
            "same_end": _commonest(self.tree.kinds[span[-1].end - 1] for span in sample),
        }

    def _longest_link(self, leaves: slice) -> int:
        sizes: Counter[str] = Counter()
        for leaf, size in zip(self.tree.leaves[leaves], self.tree.sizes[leaves], strict=True):
            if leaf.href:
                sizes[leaf.href] += size
        return max(sizes.values(), default=0)

    def _markup(self, sample: Sequence[BoxSpan]) -> Features:
        heads = [span[0] for span in sample]
        head, is_run = heads[len(heads) // 2], any(len(span) > 1 for span in sample)
        regions = Counter(region for box in heads for region in self._regions.of(box))
        return {f"in_{region}": regions[region] / len(heads) for region in REGIONS} | {
            "run": is_run,
            "run_from_title": is_run and (head.tag in HEADINGS or head.tag in ("dt", TEXT)),
            "run_leftover": is_run and self._follows_part(sample[0]),
            "run_across_rule": mean(map(_crosses_rule, sample)),
            "table_row": head.tag == "tr",
            "table_cell": head.tag in ("td", "th"),
            "list_item": head.tag in ("li", "article"),
            "paragraph": head.tag == "p",
            "record_class": mean(bool(_RECORD_WORD.search(" ".join(box.classes))) for box in heads),
        }

    def _follows_part(self, first: BoxSpan) -> bool:
        """Whether what ends a run also stands before the first one: then the runs are cut at the wrong place."""
        start, kinds = first[0].start, self.tree.kinds
        inside = first[0].parent is not None and start > first[0].parent.start
        return inside and kinds[start - 1] == kinds[first[-1].end - 1]


def _same_class_left_out(spans: Sequence[BoxSpan]) -> float:
    """The share of the siblings with the records' tag and class that are in no record."""
    members = {box for span in spans for box in span}
    names = {(span[0].tag, *span[0].classes[:1]) for span in spans}
    siblings = (box for parent in {span[0].parent for span in spans} if parent for box in parent.children)
    left = sum(box not in members and box.start < box.end and (box.tag, *box.classes[:1]) in names for box in siblings)
    return left / (left + len(spans))


def _overlaps_a_record(box: Box, spans: Sequence[BoxSpan]) -> bool:
    """Whether a box holds a record or is a part of one. Of a run, only the head counts."""
    at = bisect_left(spans, box.end, key=lambda span: span[0].start)
    return at > 0 and spans[at - 1][0].end > box.start


def _crosses_rule(span: BoxSpan) -> bool:
    return any(box.tag == "hr" and span[0].start < box.start < span[-1].end for box in span[:WIDE_SAMPLE])


def _headings(leaves: list[Box]) -> int:
    return sum(leaf.in_heading and not (at and leaves[at - 1].in_heading) for at, leaf in enumerate(leaves))


def _commonest(values: Iterable[int]) -> float:
    counts = Counter(values)
    return max(counts.values()) / counts.total()


def usual_shape(shapes: Sequence[frozenset[int]]) -> frozenset[int]:
    """The kinds of leaf that at least half of the shapes have."""
    counts = Counter(kind for shape in shapes for kind in shape)
    return frozenset(kind for kind, count in counts.items() if count > 1 and count * 2 >= len(shapes))
