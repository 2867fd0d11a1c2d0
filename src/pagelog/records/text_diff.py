"""Finds where two texts differ: first by sentences, and then by the words of the sentences that differ."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import regex

MOST_PAIRS = 100_000  # of tokens that are matched exactly. That takes quadratic time, or more.
MOST_WORK = 3_000_000  # pairs for one text. What is left then counts as replaced whole.
DEEPEST = 8  # times that a stretch is cut at its unique tokens
_SHORTEST_KEPT = 4  # characters between two edits. Less is a chance match, and would only chop them up.

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
# Where a script has no spaces, each character counts as a word. An amount, a date or a version is one word.
_WORD = regex.compile(rf"(?V1)(?:{_LETTER}+(?:[-.,:/'’]{_LETTER}+)*|\S\p{{M}}*)\s*")
_SENTENCE = regex.compile(r"\S[^\n.!?。！？]*+(?:[.!?](?!\s)[^\n.!?。！？]*+)*+[.!?。！？]?\s*")


class Edit(NamedTuple):
    """The old text from `old_start` to `old_end` became the new one from `start` to `end`."""

    old_start: int
    old_end: int
    start: int
    end: int


def edits(old: str, new: str) -> list[Edit]:
    """The places at which two texts differ in more than white space, in order."""
    matcher, found = _Matcher(), list[Edit]()
    for block in matcher.differences(old, new, Edit(0, len(old), 0, len(new)), _SENTENCE):
        for edit in matcher.differences(old, new, block, _WORD):
            if found and len(new[found[-1].end : edit.start].strip()) < _SHORTEST_KEPT:
                found[-1] = found[-1]._replace(old_end=edit.old_end, end=edit.end)
            else:
                found.append(edit)
    return found


def words(text: str) -> list[str]:
    return [word.rstrip() for word in _WORD.findall(text)]


class _Matcher:
    """Patience diff, with difflib for the small stretches between its anchors."""

    def __init__(self) -> None:
        self._work = MOST_WORK

    def differences(self, old: str, new: str, within: Edit, token: regex.Pattern[str]) -> Iterator[Edit]:
        was, old_places = _tokens(old, within.old_start, within.old_end, token)
        now, places = _tokens(new, within.start, within.end, token)
        for a, b, c, d in self._unmatched(was, now, Edit(0, len(was), 0, len(now)), DEEPEST):
            yield Edit(old_places[a], old_places[b], places[c], places[d])

    def _unmatched(self, old: list[str], new: list[str], stretch: Edit, depth: int) -> Iterator[Edit]:
        a, b, c, d = stretch
        while a < b and c < d and old[a] == new[c]:
            a, c = a + 1, c + 1
        while a < b and c < d and old[b - 1] == new[d - 1]:
            b, d = b - 1, d - 1
        pairs = (b - a) * (d - c)
        if 0 < pairs <= min(MOST_PAIRS, self._work):
            self._work -= pairs
            steps = SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes()
            yield from (Edit(a + i, a + j, c + k, c + m) for step, i, j, k, m in steps if step != "equal")
        elif pairs and depth and (anchors := _anchors(old[a:b], new[c:d])):
            starts = [(a, c), *((a + i + 1, c + k + 1) for i, k in anchors)]
            ends = [*((a + i, c + k) for i, k in anchors), (b, d)]
            for (i, k), (j, m) in zip(starts, ends, strict=True):
                yield from self._unmatched(old, new, Edit(i, j, k, m), depth - 1)
        elif a < b or c < d:
            yield Edit(a, b, c, d)


def _tokens(text: str, start: int, end: int, token: regex.Pattern[str]) -> tuple[list[str], list[int]]:
    """The tokens of a stretch, and the offsets at which they begin and at which the last ends."""
    found = token.findall(text, start, end)
    places = list(accumulate(map(len, found), initial=end - sum(map(len, found))))
    return [unicodedata.normalize("NFC", " ".join(each.split())) for each in found], places


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The places of the longest series of tokens that each text has just once, and in the same order."""
    old_counts, counts = Counter(old), Counter(new)
    places = {token: place for place, token in enumerate(new) if counts[token] == old_counts[token] == 1}
    ends: list[int] = []  # for each length of a series, the lowest place in `new` at which one ends
    lasts: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((place, places[token]) for place, token in enumerate(old) if token in places):
        length = bisect_left(ends, pair[1])
        before[pair] = lasts[length - 1] if length else None
        ends[length : length + 1], lasts[length : length + 1] = [pair[1]], [pair]
    series = lasts[-1:]
    while series and (earlier := before[series[-1]]):
        series.append(earlier)
    return series[::-1]
