"""From a list's records to a few useful columns: draft many, join variants, and drop what says nothing new."""

from __future__ import annotations

import re
from dataclasses import replace
from statistics import median_low

from pagelog.learning.discovery.attributes import alt_drafts, attribute_drafts, complete
from pagelog.learning.discovery.drafts import Draft, mostly, snake_case
from pagelog.learning.discovery.landmarks import cell_drafts, header_names, label_drafts
from pagelog.learning.discovery.naming import ROLES, give_names, is_old_price
from pagelog.learning.discovery.pieces import with_pieces
from pagelog.learning.discovery.slots import Alignment, Slot, within
from pagelog.learning.discovery.texts import text_drafts

MOST_COLUMNS = 16  # beside those that the page names itself
LEAST_FILL = 0.2
LEAST_LINK_VARIETY = 0.3
SAME = 0.85  # the share of a column's values that another must give, for it to be a duplicate

_STATUS = re.compile(r"stock|sold|avail|badge|status", re.I)


def choose_columns(alignment: Alignment, more: list[Draft]) -> list[Draft]:
    """The named columns, in the order in which to show them."""
    headers = header_names(alignment)
    texts = list(text_drafts(alignment))
    for draft in texts:
        complete(draft)
    drafts = [*label_drafts(alignment), *texts, *attribute_drafts(alignment), *more]
    drafts = _under_headers(drafts, headers, alignment) if headers else drafts
    drafts = [draft for draft in _joined(drafts, alignment) if _says_something(draft, alignment.count)]
    if not any(draft.kind == "text" and draft.way.attribute is None for draft in drafts):
        drafts += [draft for draft in alt_drafts(alignment) if _says_something(draft, alignment.count)]
    drafts = [draft for draft in with_pieces(_distinct(drafts)) if _says_something(draft, alignment.count)]
    drafts = sorted(_distinct(drafts), key=lambda draft: _place(draft, alignment))
    give_names(drafts, alignment)
    unstated = sorted((draft for draft in drafts if not draft.stated), key=_worth, reverse=True)
    drafts = [draft for draft in drafts if draft not in unstated[MOST_COLUMNS:]]
    leading = () if headers else ("title", "link", "price")
    return sorted(drafts, key=lambda draft: leading.index(draft.name) if draft.name in leading else len(leading))


def _under_headers(drafts: list[Draft], headers: dict[Slot, str], alignment: Alignment) -> list[Draft]:
    """Each cell is a column, unless it holds several values. Those take their names from its header."""
    for cell in cell_drafts(headers):
        inside = [draft for draft in drafts if _cell_of(draft, alignment) is alignment.slot_of[cell.first]]
        parts = [draft for draft in inside if draft.kind == "text" and len(draft.values) * 2 > len(cell.values)]
        parts = _distinct([part for part in parts if part.variety * len(part.values) > 1 or part.stated])
        is_recoded = len(parts) == 1 and (parts[0].fallback or (parts[0].without and parts[0].is_money))
        if len(parts) < 2 and not is_recoded:
            drafts = [cell, *(d for d in drafts if d not in inside or d.kind != "text" or d.way.attribute)]
        elif lead := next((part for part in parts if not part.stated), None):
            lead.name, lead.stated = cell.name, True
    for draft in drafts:
        if not draft.name and (slot := _cell_of(draft, alignment)) in headers and draft.kind == "text":
            draft.name = snake_case(headers[slot]) if draft.way.attribute else ""
    return drafts


def _cell_of(draft: Draft, alignment: Alignment) -> Slot | None:
    record = alignment.records[next(iter(draft.values))]
    cells = [box for box in within(draft.first, record) if box.tag in ("td", "th")]
    return alignment.slot_of.get(cells[-1]) if cells else None


def _joined(drafts: list[Draft], alignment: Alignment) -> list[Draft]:
    """Join the drafts that are one field: no record has both, and they look alike."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda draft: -len(draft.values)):
        for at, other in enumerate(kept):
            if other.values.keys().isdisjoint(draft.values) and _are_variants(other, draft, alignment):
                values, boxes = other.values | draft.values, draft.boxes | {i: other.boxes[i] for i in other.values}
                kept[at] = replace(other, values=values, boxes=boxes, variants=[*(other.variants or [other]), draft])
                break
        else:
            kept.append(draft)
    return kept


def _are_variants(one: Draft, other: Draft, alignment: Alignment) -> bool:
    if one.kind != other.kind or one.stated or other.stated or one.many or other.many:
        return False
    if one.is_money or other.is_money:
        return one.is_money == other.is_money and is_old_price(one, alignment) == is_old_price(other, alignment)
    a, b = one.first, other.first
    if one.way.attribute != other.way.attribute and one.kind == "text":
        return False
    if a.in_heading and b.in_heading:
        return bool(a.href) == bool(b.href)
    if one.kind == "image":
        return one.variety == other.variety == 1
    same_parent = a.parent and b.parent and a.parent.classes and a.parent.classes[:1] == b.parent.classes[:1]
    return a.tag == b.tag and a.classes[:1] == b.classes[:1] and bool(a.classes or same_parent)


def _says_something(draft: Draft, count: int) -> bool:
    values = set(draft.values.values())
    is_rare = len(draft.values) < max(2, LEAST_FILL * count)
    if not any(map(str.isalnum, "".join(values))) or (is_rare and not (draft.is_money or draft.stated)):
        return False
    if draft.kind != "text":
        return len(values) > 1 and (draft.variety >= LEAST_LINK_VARIETY or len(values) > 3)
    if len(values) > 1 or draft.is_money or draft.is_date:
        return True
    if draft.stated:
        return any(map(str.isdigit, values.pop()))
    return len(draft.values) < count and bool(_STATUS.search(" ".join(draft.first.classes)))


def _distinct(drafts: list[Draft]) -> list[Draft]:
    """Of columns that give the same values, the one that is named, fuller or more exact."""

    def preference(draft: Draft) -> tuple[bool, int, bool, bool, int]:
        is_title = draft.first.in_heading or (draft.kind == "link" and draft.first.end > draft.first.start)
        return draft.stated, len(draft.values), bool(draft.fallback), is_title, -sum(map(len, draft.values.values()))

    kept: list[Draft] = []
    for draft in sorted(drafts, key=preference, reverse=True):
        if not any(_repeats(draft, other) for other in kept) and not _is_labelled_text(draft, kept):
            kept.append(draft)
    return [draft for draft in drafts if draft in kept and not _is_covered(draft, kept)]


def _repeats(draft: Draft, other: Draft) -> bool:
    if draft.stated and other.stated and draft.name != other.name:
        return False
    if other.fallback and other.kind == "text" and draft.kind == "text":
        return mostly(other.values.get(at, "").startswith(v.rstrip(".… ")) for at, v in draft.values.items())
    return mostly((other.values.get(at) == value for at, value in draft.values.items()), SAME)


def _is_labelled_text(draft: Draft, kept: list[Draft]) -> bool:
    """Whether a draft is only labels, their values or both, in whatever order the records have them."""
    labelled = [other for other in kept if other.way.path.startswith("label(")]
    if draft.stated or draft.kind != "text" or draft.way.regex or not labelled:
        return False

    def is_said(at: int, value: str) -> bool:
        rest = value.casefold()
        for other in labelled:
            rest = rest.replace(other.values.get(at, "").casefold(), "", 1)
        words = set(snake_case(rest).split("_")) - {word for other in labelled for word in other.name.split("_")}
        return words <= {""}

    return mostly(is_said(at, value) for at, value in draft.values.items())


def _is_covered(draft: Draft, kept: list[Draft]) -> bool:
    """Whether a draft is the words of a date that another gives exactly, or an element whose parts are columns."""
    if draft.kind != "text" or draft.way.attribute or draft.way.regex or draft.stated:
        return False
    if any(other.way.attribute == "datetime" and other.boxes is draft.boxes for other in kept):
        return mostly(not re.search(r"\d{4}|\bago\b", value) for value in draft.values.values())
    return False


def _place(draft: Draft, alignment: Alignment) -> tuple[float, int, bool]:
    """Where in its record a column usually stands."""
    places = [draft.boxes[at][0].start - alignment.records[at].start for at in draft.values]
    return median_low(places) + (draft.way.line or 1) - 1, bool(draft.way.regex), draft.kind != "text"


def _worth(draft: Draft) -> float:
    fill = len(draft.values) * (0.6 + 0.4 * min(1.0, 2 * draft.variety))
    return fill * (10 if draft.name in ROLES else 1 if draft.kind == "text" else 0.8)
