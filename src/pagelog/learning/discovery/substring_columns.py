"""Draft the columns that are a piece of a longer text: a date or a price in it, or what stands between separators."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import takewhile

from pagelog.learning.discovery.column_candidates import MOST, Draft, is_code, is_date, is_price, mostly
from pagelog.records.months import month_number

LONGEST_TEXT = 200  # in prose, a date or a price is only mentioned
SHORTEST_NAME, LONGEST_NAME = 10, 80
NEARLY_ALL = 0.9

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
_CODE_AND_NOTE = re.compile(r"(?:, )?\d[^()]* \([^()]+\)")
_STRAY_MARK = re.compile(r"^[-–—|·•*,:] |[|·•,]$| [-–—]$")
_WITHOUT_MARKS = r"^(?:[-–—|·•*,:] )?(.+?)[-–—|·•, ]*$"
_CODE = r"(?<![\w./-])(?=[A-Z\d-]{5})[A-Z]*\d+[A-Z-]+[A-Z\d-]*\d(?![\w/-])"
_NUMBERED = r"\b(?:No|Nr)(?:\.:?|:) ?(\w[\w/-]*)"
_IDENTIFIER = r"(?=[A-Z]*\d)[A-Z\d]{6,}"
_REFERENCE = r"\d[\w.-]* [^,()]{1,20} [\w-]*\d"
_NAME_AND_REFERENCE = (
    (rf"^(.+?)(?:, {_REFERENCE})?$", rf", ({_REFERENCE})$"),
    (r"^(.+?)(?:,? \(\d[^()]*\))?$", r" \((\d[^()]*)\)$"),
)
_LEAD_IN = re.compile(r"(?:[^\W\d]+:? ){1,2}")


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
    return [*(_trimmed(part) for draft in drafts for part in _without_reference(draft)), *pieces]


def with_identifier(drafts: list[Draft]) -> list[Draft]:
    """The drafts, and the record's number from the middle of its link, if nothing else gives it."""
    link = next((draft for draft in drafts if draft.name == "link"), None)
    if link is None or link.way.regex or any(draft.name and is_code(draft.name) for draft in drafts):
        return drafts
    for marker in re.findall(rf"/([a-z]+)/{_IDENTIFIER}[/?]", next(iter(link.values.values()))):
        piece = _matched(link, rf"/{marker}/({_IDENTIFIER})", 1)
        is_new = all(piece.values != draft.values for draft in drafts)
        if len(piece.values) == len(link.values) and piece.variety >= link.variety and is_new:
            variants = [replace(variant, kind="text") for variant in piece.variants]
            return [*drafts, replace(piece, kind="text", name="id", variants=variants)]
    return drafts


def _without_reference(draft: Draft) -> list[Draft]:
    """A name, and the numbered reference that follows it on nearly every record."""
    for name, reference in _NAME_AND_REFERENCE if _can_be_cut(draft) and len(draft.values) > 2 else ():
        piece = _cut(draft, reference, 1)
        if piece and len(piece.values) >= NEARLY_ALL * len(draft.values) and piece.variety > 0.5 and not piece.is_date:
            rest = _matched(draft, name, 1)
            if not (draft.is_date or draft.is_money) and SHORTEST_NAME <= rest.length <= LONGEST_NAME:
                return [rest, replace(piece, name="reference")]
    return [draft]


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
    if mostly((_CODE_AND_NOTE.fullmatch(text) for text in draft.values.values()), NEARLY_ALL):
        return [piece for pattern in (r"\b([^(]*[^(\s])", r"\((.+?)\)") if (piece := _cut(draft, pattern, 1))]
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


def _lead_in(draft: Draft) -> str:
    """What every value begins with: "by" before a name, or a word such as "Filed" before a date."""
    texts = list(draft.values.values())
    opening = found[0].split() if (found := _LEAD_IN.match(texts[0])) and not draft.first.in_heading else []
    words = [word for n, word in enumerate(opening, 1) if all(text.split(" ")[:n] == opening[:n] for text in texts)]
    if draft.is_date:
        words = list(takewhile(lambda word: not month_number(word, "", False), words))
        rests = [text.split(" ", len(words))[-1] for text in texts]
        is_bare = all(any(fits is is_date and re.match(form, rest) for fits, form in _PIECES) for rest in rests)
        return " ".join(words) + " " if words and is_bare else ""
    return words[0] + " " if words[:1] in (["by"], ["By"]) and draft.length <= LONGEST_NAME else ""


def _trimmed(draft: Draft) -> Draft:
    """Without the punctuation that only sets a value off from its neighbours, or the words that lead in to it."""
    if _can_be_cut(draft) and (words := _lead_in(draft)):
        trimmed = _matched(draft, rf"^(?:{words})?(.+)", 1)
        return replace(trimmed, name=draft.name or ("" if draft.is_date else "author"))
    if _can_be_cut(draft) and mostly((_STRAY_MARK.search(text) for text in draft.values.values()), 0.5):
        trimmed = _matched(draft, _WITHOUT_MARKS, 1)
        return trimmed if trimmed.values else draft
    return draft
