"""Drop the candidate columns that only repeat what others give."""

from __future__ import annotations

import re

from pagelog.learning.discovery.column_candidates import CandidateColumn, is_inside
from pagelog.learning.signals.sampling import MOST, mostly
from pagelog.page.boxes import TEXT


def distinct(columns: list[CandidateColumn]) -> list[CandidateColumn]:
    """Keep one of the columns that give the same values: the one that is labelled, fuller or more exact."""
    kept: list[CandidateColumn] = []
    for column in sorted(columns, key=_preference, reverse=True):
        if (same := next((other for other in kept if _repeats(column, other)), None)) is None:
            kept.append(column)
        elif same.is_list and column.is_labelled and not same.is_labelled:
            same.name, same.is_labelled = column.name, True
    labelled = [column for column in kept if column.template.function == "label"]
    kept = [column for column in kept if not (_is_labelled_text(column, labelled) or _is_second_date(column, kept))]
    return [column for column in columns if column in kept and not _is_sum_of_parts(column, kept)]


def _preference(column: CandidateColumn) -> tuple[bool, bool, bool, int, bool, bool, int]:
    first = column.first
    is_title = first.in_heading or (column.kind == "link" and any(box.tag == TEXT for box in first.children))
    size = sum(map(len, column.values.values()))
    is_text = column.kind == "text"
    return (
        column.is_list and is_text,
        column.is_labelled,
        not is_text,
        len(column.values),
        bool(column.fallback),
        is_title,
        -size,
    )


def _repeats(column: CandidateColumn, other: CandidateColumn) -> bool:
    if (column.is_labelled and other.is_labelled and column.name != other.name) or column.values.keys().isdisjoint(
        other.values
    ):
        return False
    if column.kind != other.kind and not mostly("://" in value for value in column.values.values()):
        return False  # a file's name is its title, and its link too
    if other.is_list and column.kind == other.kind == "text":
        if not column.is_list and not any(len(other.boxes[at]) > 1 for at in column.values if at in other.values):
            return False
        return mostly(_words(other.values.get(at, "")) == _words(value) for at, value in column.values.items())
    if other.fallback and other.kind == column.kind == "text":
        return mostly(other.values.get(at, "").startswith(value.rstrip(".… ")) for at, value in column.values.items())
    return mostly((other.values.get(at) == value for at, value in column.values.items()), MOST)


def _is_labelled_text(column: CandidateColumn, labelled: list[CandidateColumn]) -> bool:
    """Whether a column is only labels, their values or both, in whatever order the records have them."""
    if column.is_labelled or column.kind != "text" or column.template.regex or not labelled:
        return False
    labels = {word for other in labelled for word in other.name.split("_")}
    return mostly(labels.issuperset(_words_left(column, at, labelled)) for at in column.values)


def _is_sum_of_parts(column: CandidateColumn, kept: list[CandidateColumn]) -> bool:
    """Whether an element's text is only that of the columns inside it. A heading or a price is one value anyway."""
    if column.is_labelled or column.kind != "text" or column.template.attribute or column.first.in_heading:
        return False
    parts = [other for other in kept if other.kind == "text" and is_inside(other, column)]
    return bool(parts) and mostly(len("".join(_words_left(column, at, parts))) < 3 for at in column.values)


def _words_left(column: CandidateColumn, at: int, others: list[CandidateColumn]) -> list[str]:
    rest = column.values[at]
    for value in sorted((other.values[at] for other in others if at in other.values), key=len, reverse=True):
        rest = rest.replace(value, " ")
    return _words(rest)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_second_date(column: CandidateColumn, kept: list[CandidateColumn]) -> bool:
    """A `time` element has its date twice. Its text wins if it is a date in full, and not "2 days ago"."""
    pair = [other for other in kept if other.first is column.first and other.template.attribute in (None, "datetime")]
    if column not in pair or len({other.template.attribute for other in pair}) < 2:
        return False
    text = next(other for other in pair if not other.template.attribute)
    is_full = text.is_labelled or mostly(re.search(r"[^\W\d].*\d{4}|\d{4}-", value) for value in text.values.values())
    return (column is text) != is_full
