"""Draft the columns that are a piece of a longer text: a date or a price in it, or what stands between separators."""

from __future__ import annotations

import re
from dataclasses import replace

from pagelog.learning.discovery.drafts import MOST, Draft, is_date, is_price, mostly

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
_CODE_AND_NOTE = re.compile(r"\d[^()]* \([^()]+\)")
_STRAY_MARK = re.compile(r"^[-–—|·•*,:] |[|·•,]$| [-–—]$")
_WITHOUT_MARKS = r"^(?:[-–—|·•*,:] )?(.+?)[-–—|·•, ]*$"
_CODE = r"(?<![\w./-])(?=[A-Z\d-]{5})[A-Z]*\d+[A-Z-]+[A-Z\d-]*\d(?![\w/-])"
_NUMBERED = r"\b(?:No|Nr)(?:\.:?|:) ?(\w[\w/-]*)"


def with_pieces(drafts: list[Draft]) -> list[Draft]:
    """The drafts, split and trimmed, and the dates, prices and numbers that no draft gives by itself."""
    drafts = [piece for draft in drafts for piece in _split(draft)]
    own = [draft for draft in drafts if draft.name != "section"]
    given = {is_date: any(draft.is_date for draft in own), is_price: any(draft.is_money for draft in own)}
    pieces = []
    for draft in filter(_can_be_cut, drafts):
        for fits, pattern in _PIECES:
            piece = None if given[fits] or draft.way.regex else _cut(draft, pattern, 0)
            if piece and mostly(map(fits, piece.values.values())):
                given[fits] = True
                pieces.append(piece)
                drafts[drafts.index(draft)] = draft = _without_edge(draft, pattern)
        if _can_be_cut(draft) and (piece := _cut(draft, _NUMBERED, 1)):
            pieces.append(replace(piece, name="number"))
        elif _can_be_cut(draft) and (piece := _code_in(draft)):
            pieces.append(piece)
    return [*map(_trimmed, drafts), *pieces]


def _can_be_cut(draft: Draft) -> bool:
    is_whole_text = draft.kind == "text" and not (draft.many or draft.way.regex or draft.way.attribute)
    return is_whole_text and draft.length <= LONGEST_TEXT


def _cut(draft: Draft, pattern: str, group: int) -> Draft | None:
    piece = _matched(draft, pattern, group)
    is_usual = len(piece.values) > 1 and mostly(at in piece.values for at in draft.values)
    return replace(piece, name="", stated=False) if is_usual else None


def _matched(draft: Draft, pattern: str, group: int) -> Draft:
    values = {at: found[group] for at, text in draft.values.items() if (found := re.search(pattern, text))}
    variants = [_matched(variant, pattern, group) for variant in draft.variants]
    way = replace(draft.way, regex=pattern, group=group)
    return replace(draft, values=values, way=way, variants=[variant for variant in variants if variant.values])


def _split(draft: Draft) -> list[Draft]:
    if not _can_be_cut(draft) or draft.stated or draft.first.href or draft.first.in_heading or len(draft.values) < 3:
        return [draft]
    for mark in _SEPARATORS:
        counts = {text.strip(mark).count(mark) for text in draft.values.values()}
        if len(counts) == 1 and (count := counts.pop()):
            part = f"[^{mark}]"
            skips = ["", f"{part}+[{mark}]", *(f"(?:{part}+[{mark}]){{{n}}}" for n in range(2, count + 1))]
            patterns = [rf"^[{mark}]?{skip}\s*({part}*[^{mark}\s])" for skip in skips]
            return [piece for pattern in patterns if (piece := _cut(draft, pattern, 1))]
    if mostly((_CODE_AND_NOTE.fullmatch(text) for text in draft.values.values()), 0.9):
        return [piece for pattern in (r"^([^(]*[^(\s])", r"\((.+?)\)") if (piece := _cut(draft, pattern, 1))]
    return [draft]


def _code_in(draft: Draft) -> Draft | None:
    """An identifier such as 24-CV-1507, if each text has one of its own."""
    if draft.is_date or draft.is_money or not all(len(re.findall(_CODE, text)) < 3 for text in draft.values.values()):
        return None
    piece = _cut(draft, _CODE, 0)
    is_own = piece and len(piece.values) > 2 and piece.variety > MOST and not piece.is_date
    is_alike = piece and len({len(code) // 3 for code in piece.values.values()}) <= 2
    return replace(piece, name="code") if piece and is_own and is_alike else None


def _without_edge(draft: Draft, pattern: str) -> Draft:
    """The text without the piece, if that usually begins it."""
    if draft.stated or draft.first.href or not mostly(re.match(pattern, text) for text in draft.values.values()):
        return draft
    return _cut(draft, rf"^(?:{pattern}\W*)?(.+)", 1) or draft


def _trimmed(draft: Draft) -> Draft:
    """Without the punctuation that only sets a value off from its neighbours."""
    if _can_be_cut(draft) and mostly((_STRAY_MARK.search(text) for text in draft.values.values()), 0.5):
        trimmed = _matched(draft, _WITHOUT_MARKS, 1)
        return trimmed if trimmed.values else draft
    return draft
