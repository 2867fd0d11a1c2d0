"""Draft the columns that are a piece of a longer text: a date or a price in it, or what stands between separators."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pagelog.learning.discovery.drafts import Draft, is_date, is_price, mostly

LONGEST_TEXT = 200  # in prose, a date or a price is only mentioned

_AMOUNT = r"\d(?:[\d.,]*\d)?"
_PIECES = (
    (is_date, r"\d{4}[-/.]\d\d?[-/.]\d\d?"),
    (is_date, r"\d\d?[-/.]\d\d?[-/.]\d{4}"),
    (is_date, r"\d\d?/\d\d?/\d\d\b"),
    (is_date, r"\b[A-Z][a-z]+\.? \d\d?, \d{4}"),
    (is_date, r"\b\d\d?\.? \w{3,}\.? \d{4}"),
    (is_date, r"\d{4}年\d\d?月\d\d?日"),
    (is_price, rf"[$€£¥₹] ?{_AMOUNT}"),
    (is_price, rf"{_AMOUNT} ?[€£]"),
)
_SEPARATORS = "|·•"
_NUMBERED = r"\b(?:No|Nr)(?:\.:?|:) ?(\w[\w/-]*)"


def with_pieces(drafts: list[Draft]) -> list[Draft]:
    """The drafts, each split at its separators, and the dates, prices and numbers that no draft gives by itself."""
    drafts = [piece for draft in drafts for piece in _split(draft)]
    given = {
        is_date: any(d.is_date and not d.name == "section" for d in drafts),
        is_price: any(d.is_money for d in drafts),
    }
    pieces = []
    for draft in filter(_can_be_cut, drafts):
        for fits, pattern in _PIECES:
            if not given[fits] and (piece := _cut(draft, pattern, 0)) and mostly(map(fits, piece.values.values())):
                given[fits] = True
                pieces.append(piece)
        if piece := _cut(draft, _NUMBERED, 1):
            pieces.append(replace(piece, name="number"))
    return drafts + pieces


def _can_be_cut(draft: Draft) -> bool:
    is_whole_text = draft.kind == "text" and not (draft.many or draft.way.regex or draft.way.attribute)
    return is_whole_text and draft.length <= LONGEST_TEXT


def _cut(draft: Draft, pattern: str, group: int) -> Draft | None:
    values = {at: found[group] for at, text in draft.values.items() if (found := re.search(pattern, text))}
    if len(values) < 2 or not mostly(at in values for at in draft.values):
        return None
    return replace(draft, values=values, way=replace(draft.way, regex=pattern, group=group), name="", stated=False)


def _split(draft: Draft) -> Iterator[Draft]:
    if _can_be_cut(draft) and not (draft.stated or draft.first.href or draft.first.in_heading):
        for mark in _SEPARATORS:
            counts = {text.count(mark) for text in draft.values.values()}
            if len(counts) == 1 and (count := counts.pop()) and len(draft.values) > 2:
                skips = ["", rf"[^{mark}]*[{mark}]", *(rf"(?:[^{mark}]*[{mark}]){{{n}}}" for n in range(2, count + 1))]
                yield from filter(None, (_cut(draft, rf"^{skip}\s*([^{mark}]*[^{mark}\s])", 1) for skip in skips))
                return
    yield draft
