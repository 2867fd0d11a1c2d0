"""Propose the columns that are part of a longer text: a date, a price, or what stands between separators."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import takewhile

from pagelog.learning.discovery.column_candidates import CandidateColumn
from pagelog.learning.signals.formats import LONGEST_TITLE, is_date, is_price
from pagelog.learning.signals.sampling import MOST, NEARLY_ALL, mostly
from pagelog.learning.synthesis.names import SHORTEST_TITLE, is_code_name
from pagelog.learning.synthesis.regexes import DATE_FORMS, PRICE_FORMS
from pagelog.records.months import month_number

LONGEST_NAME = 80

_FORMS = (*((is_date, form) for form in DATE_FORMS), *((is_price, form) for form in PRICE_FORMS))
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


def with_substrings(columns: list[CandidateColumn]) -> list[CandidateColumn]:
    """The columns, split and trimmed, and the dates, prices and numbers that no column gives by itself."""
    columns = [substring for column in columns for substring in _split(column)]
    own = [column for column in columns if column.name != "section"]
    given = {is_date: any(column.is_date for column in own), is_price: any(column.is_money for column in own)}
    substrings = []
    for column in filter(_can_be_cut, columns):
        for fits, pattern in _FORMS:
            substring = None if given[fits] or column.template.regex else _cut(column, pattern, 0)
            if substring and mostly(map(fits, substring.values.values())):
                given[fits] = True
                substrings.append(substring)
                columns[columns.index(column)] = column = _without_edge(column, pattern)
        if _can_be_cut(column) and (substring := _cut(column, _NUMBERED, 1)):
            substrings.append(replace(substring, name="number"))
        elif _can_be_cut(column) and (substring := _code_in(column)):
            substrings.append(substring)
    return [*(_trimmed(part) for column in columns for part in _without_reference(column)), *substrings]


def with_identifier(columns: list[CandidateColumn]) -> list[CandidateColumn]:
    """The columns, and the record's number from the middle of its link, if nothing else gives it."""
    link = next((column for column in columns if column.name == "link"), None)
    if link is None or link.template.regex or any(column.name and is_code_name(column.name) for column in columns):
        return columns
    for marker in re.findall(rf"/([a-z]+)/{_IDENTIFIER}[/?]", next(iter(link.values.values()))):
        substring = _matched(link, rf"/{marker}/({_IDENTIFIER})", 1)
        is_new = all(substring.values != column.values for column in columns)
        if len(substring.values) == len(link.values) and substring.variety >= link.variety and is_new:
            variants = [replace(variant, kind="text") for variant in substring.variants]
            return [*columns, replace(substring, kind="text", name="id", variants=variants)]
    return columns


def _without_reference(column: CandidateColumn) -> list[CandidateColumn]:
    """A name, and the numbered reference that follows it on nearly every record."""
    for name, reference in _NAME_AND_REFERENCE if _can_be_cut(column) and len(column.values) > 2 else ():
        substring = _cut(column, reference, 1)
        if (
            substring
            and len(substring.values) >= NEARLY_ALL * len(column.values)
            and substring.variety > 0.5
            and not substring.is_date
        ):
            rest = _matched(column, name, 1)
            if not (column.is_date or column.is_money) and SHORTEST_TITLE <= rest.length <= LONGEST_NAME:
                return [rest, replace(substring, name="reference")]
    return [column]


def _can_be_cut(column: CandidateColumn) -> bool:
    is_whole_text = column.kind == "text" and not (column.is_list or column.template.regex or column.template.attribute)
    return is_whole_text and column.length <= LONGEST_TITLE


def _cut(column: CandidateColumn, pattern: str, group: int) -> CandidateColumn | None:
    substring = _matched(column, pattern, group)
    is_usual = len(substring.values) > 1 and mostly(at in substring.values for at in column.values)
    return replace(substring, name="", is_labelled=False) if is_usual else None


def _matched(column: CandidateColumn, pattern: str, group: int) -> CandidateColumn:
    values = {at: found[group] for at, text in column.values.items() if (found := re.search(pattern, text))}
    variants = [_matched(variant, pattern, group) for variant in column.variants]
    template = column.template._replace(regex=pattern, group=group)
    return replace(
        column, values=values, template=template, variants=[variant for variant in variants if variant.values]
    )


def _split(column: CandidateColumn) -> list[CandidateColumn]:
    if (
        not _can_be_cut(column)
        or column.is_labelled
        or column.first.href
        or column.first.in_heading
        or len(column.values) < 3
    ):
        return [column]
    for mark in _SEPARATORS:
        counts = {text.strip(mark).count(mark) for text in column.values.values()}
        if len(counts) == 1 and (count := counts.pop()):
            part = f"[^{mark}]"
            skips = ["", f"{part}+[{mark}]", *(f"(?:{part}+[{mark}]){{{n}}}" for n in range(2, count + 1))]
            patterns = [rf"^[{mark}]?{skip}\s*({part}*[^{mark}\s])" for skip in skips]
            return [substring for pattern in patterns if (substring := _cut(column, pattern, 1))]
    if mostly((_CODE_AND_NOTE.fullmatch(text) for text in column.values.values()), NEARLY_ALL):
        return [substring for pattern in (r"\b([^(]*[^(\s])", r"\((.+?)\)") if (substring := _cut(column, pattern, 1))]
    return [column]


def _code_in(column: CandidateColumn) -> CandidateColumn | None:
    """An identifier such as 24-CV-1507, if each text has one of its own."""
    if (
        column.is_date
        or column.is_money
        or not all(len(re.findall(_CODE, text)) < 3 for text in column.values.values())
    ):
        return None
    substring = _cut(column, _CODE, 0)
    is_own = substring and len(substring.values) > 2 and substring.variety > MOST and not substring.is_date
    is_alike = substring and len({len(code) // 3 for code in substring.values.values()}) <= 2
    return replace(substring, name="code") if substring and is_own and is_alike else None


def _without_edge(column: CandidateColumn, pattern: str) -> CandidateColumn:
    """The text without the substring, if that usually begins it."""
    if (
        column.is_labelled
        or column.first.href
        or not mostly(re.match(pattern, text) for text in column.values.values())
    ):
        return column
    return _cut(column, rf"^(?:{pattern}\W*)?(.+)", 1) or column


def _lead_in(column: CandidateColumn) -> str:
    """What every value begins with: "by" before a name, or a word such as "Filed" before a date."""
    texts = list(column.values.values())
    opening = found[0].split() if (found := _LEAD_IN.match(texts[0])) and not column.first.in_heading else []
    words = [word for n, word in enumerate(opening, 1) if all(text.split(" ")[:n] == opening[:n] for text in texts)]
    if column.is_date:
        words = list(takewhile(lambda word: not month_number(word, "", False), words))
        rests = [text.split(" ", len(words))[-1] for text in texts]
        is_bare = all(any(fits is is_date and re.match(form, rest) for fits, form in _FORMS) for rest in rests)
        return " ".join(words) + " " if words and is_bare else ""
    return words[0] + " " if words[:1] in (["by"], ["By"]) and column.length <= LONGEST_NAME else ""


def _trimmed(column: CandidateColumn) -> CandidateColumn:
    """The column without the punctuation around its values, or the words that lead in to them."""
    if _can_be_cut(column) and (words := _lead_in(column)):
        trimmed = _matched(column, rf"^(?:{words})?(.+)", 1)
        return replace(trimmed, name=column.name or ("" if column.is_date else "author"))
    if _can_be_cut(column) and mostly((_STRAY_MARK.search(text) for text in column.values.values()), 0.5):
        trimmed = _matched(column, _WITHOUT_MARKS, 1)
        return trimmed if trimmed.values else column
    return column
