"""The tag-set progression grid: a page as numbered texts, in rows by the set of tags that comes before each.

A list shows as a cluster of long rows whose numbers cycle. The rows also make a fingerprint of the page's template.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pagelog.learning.signals.similarity import jaccard
from pagelog.page import Page, Text

FEWEST_CYCLES = 3
CYCLE_SLACK = 1.5  # how much more or less often than its cluster's lead a row may occur
ITEMS_SHOWN = 12


@dataclass(frozen=True, slots=True)
class TagSetRow:
    """The texts that follow one set of tags."""

    tags: frozenset[str]  # an end tag starts with a slash
    items: tuple[int, ...]

    @property
    def number(self) -> int:
        """A tag set is named by its first text."""
        return self.items[0]


@dataclass(frozen=True, slots=True)
class Cluster:
    """Rows that take turns, as the fields of a list's records do."""

    rows: tuple[TagSetRow, ...]

    @property
    def starts(self) -> tuple[int, ...]:
        """The text at which each cycle begins."""
        return self.rows[0].items


@dataclass(frozen=True)
class Grid:
    texts: tuple[Text, ...]
    rows: tuple[TagSetRow, ...]

    @classmethod
    def of(cls, page: Page) -> Grid:
        texts: list[Text] = []
        rows: dict[frozenset[str], list[int]] = {}
        for tags, text in _tagged_texts(page):
            rows.setdefault(tags, []).append(len(texts))
            texts.append(text)
        return cls(tuple(texts), tuple(TagSetRow(tags, tuple(items)) for tags, items in rows.items()))

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        groups: list[list[TagSetRow]] = []
        for row in self.rows:
            if len(row.items) < FEWEST_CYCLES:
                continue
            if group := next((group for group in reversed(groups) if _take_turns(group[0], row)), None):
                group.append(row)
            else:
                groups.append([row])
        return tuple(Cluster(tuple(group)) for group in groups)

    def lines(self) -> list[str]:
        """A line for each row, marked with its cluster, and then one for each cluster."""
        marks = {row.number: place for place, cluster in enumerate(self.clusters, 1) for row in cluster.rows}
        lines = [f"{'cluster':>7}  {'tag set':>7}  {'tags':<44}  texts"]
        for row in self.rows:
            tags = _first(sorted(row.tags, key=lambda tag: (tag[0] != "/", tag)), ITEMS_SHOWN, " ")
            items = _first([str(item) for item in row.items], ITEMS_SHOWN, ",")
            lines.append(f"{marks.get(row.number, ''):>7}  {row.number:>7}  {tags:<44}  {items}")
        return [*lines, "", *(self._summary(place, cluster) for place, cluster in enumerate(self.clusters, 1))]

    def _summary(self, place: int, cluster: Cluster) -> str:
        sample = " | ".join(" ".join(self.texts[row.number].data.split())[:30] for row in cluster.rows[:4])
        numbers = _first([str(row.number) for row in cluster.rows], ITEMS_SHOWN, ",")
        return f"Cluster {place}: {len(cluster.starts)} cycles of tag sets {numbers}: {sample}"


def fingerprint(page: Page) -> tuple[str, ...]:
    """A hash of each of the page's tag sets. Its texts, and how many records it has, play no part."""
    spelt = (" ".join(sorted(row.tags)).encode(errors="replace") for row in Grid.of(page).rows)
    return tuple(sorted(f"{zlib.crc32(tags):08x}" for tags in spelt))


def likeness(one: Iterable[str], other: Iterable[str]) -> float:
    """The share of two fingerprints' tag sets that both have."""
    return jaccard(set(one), set(other))


def _tagged_texts(page: Page) -> Iterator[tuple[frozenset[str], Text]]:
    """Each shown text, with the tags that start or end between it and the text before."""
    tags: set[str] = set()
    end_tags: list[str] = []
    for depth, node in page.index.visible:
        tags.update(end_tags[depth - 1 :])
        del end_tags[depth - 1 :]
        if isinstance(node, Text):
            yield frozenset(tags), node
            tags.clear()
        else:
            tags.add(node.tag)
            end_tags += ["/" + node.tag] * bool(len(node))


def _take_turns(lead: TagSetRow, row: TagSetRow) -> bool:
    """Whether the row has a text in most of the lead's cycles, and few besides."""
    cycles, count = len(lead.items), len(row.items)
    if max(cycles, count) > CYCLE_SLACK * min(cycles, count) or row.number > lead.items[-1]:
        return False
    merged = sorted([*((item, 0) for item in lead.items), *((item, 1) for item in row.items)])
    turns = sum(before[1] < after[1] for before, after in pairwise(merged))
    return turns * CYCLE_SLACK >= max(cycles, count)


def _first(words: list[str], count: int, separator: str) -> str:
    return separator.join(words[:count]) + (f" (+{len(words) - count})" if len(words) > count else "")
