"""Drop the drafted columns that only repeat what others give."""

from __future__ import annotations

import re

from pagelog.learning.discovery.column_candidates import Draft, is_inside, mostly
from pagelog.page.boxes import TEXT

SAME = 0.85  # the share of a column's values that another must give, for it to be a duplicate


def distinct(drafts: list[Draft]) -> list[Draft]:
    """Of columns that give the same values, the one that is named, fuller or more exact."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=_preference, reverse=True):
        if (same := next((other for other in kept if _repeats(draft, other)), None)) is None:
            kept.append(draft)
        elif same.many and draft.stated and not same.stated:
            same.name, same.stated = draft.name, True
    labelled = [draft for draft in kept if draft.way.path.startswith("label(")]
    kept = [draft for draft in kept if not (_is_labelled_text(draft, labelled) or _is_second_date(draft, kept))]
    return [draft for draft in drafts if draft in kept and not _is_sum_of_parts(draft, kept)]


def _preference(draft: Draft) -> tuple[bool, bool, bool, int, bool, bool, int]:
    first = draft.first
    is_title = first.in_heading or (draft.kind == "link" and any(box.tag == TEXT for box in first.children))
    size = sum(map(len, draft.values.values()))
    is_text = draft.kind == "text"
    return draft.many and is_text, draft.stated, not is_text, len(draft.values), bool(draft.fallback), is_title, -size


def _repeats(draft: Draft, other: Draft) -> bool:
    if (draft.stated and other.stated and draft.name != other.name) or draft.values.keys().isdisjoint(other.values):
        return False
    if draft.kind != other.kind and not mostly("://" in value for value in draft.values.values()):
        return False  # a file's name is its title, and its link too
    if other.many and draft.kind == other.kind == "text":
        if not draft.many and not any(len(other.boxes[at]) > 1 for at in draft.values if at in other.values):
            return False
        return mostly(_words(other.values.get(at, "")) == _words(value) for at, value in draft.values.items())
    if other.fallback and other.kind == draft.kind == "text":
        return mostly(other.values.get(at, "").startswith(value.rstrip(".… ")) for at, value in draft.values.items())
    return mostly((other.values.get(at) == value for at, value in draft.values.items()), SAME)


def _is_labelled_text(draft: Draft, labelled: list[Draft]) -> bool:
    """Whether a draft is only labels, their values or both, in whatever order the records have them."""
    if draft.stated or draft.kind != "text" or draft.way.regex or not labelled:
        return False
    labels = {word for other in labelled for word in other.name.split("_")}
    return mostly(labels.issuperset(_words_left(draft, at, labelled)) for at in draft.values)


def _is_sum_of_parts(draft: Draft, kept: list[Draft]) -> bool:
    """Whether an element's text is only that of the columns inside it. A heading or a price is one value anyway."""
    if draft.stated or draft.kind != "text" or draft.way.attribute or draft.first.in_heading:
        return False
    parts = [other for other in kept if other.kind == "text" and is_inside(other, draft)]
    return bool(parts) and mostly(len("".join(_words_left(draft, at, parts))) < 3 for at in draft.values)


def _words_left(draft: Draft, at: int, others: list[Draft]) -> list[str]:
    rest = draft.values[at]
    for value in sorted((other.values[at] for other in others if at in other.values), key=len, reverse=True):
        rest = rest.replace(value, " ")
    return _words(rest)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_second_date(draft: Draft, kept: list[Draft]) -> bool:
    """A `time` element has its date twice. Its text wins if it is a date in full, and not "2 days ago"."""
    pair = [other for other in kept if other.first is draft.first and other.way.attribute in (None, "datetime")]
    if draft not in pair or len({other.way.attribute for other in pair}) < 2:
        return False
    text = next(other for other in pair if not other.way.attribute)
    is_full = text.stated or mostly(re.search(r"[^\W\d].*\d{4}|\d{4}-", value) for value in text.values.values())
    return (draft is text) != is_full
