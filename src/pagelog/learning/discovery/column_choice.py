"""From a list's records to a few useful columns: draft many, join variants, and drop what says nothing new."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import median_low

from pagelog.learning.discovery.alignment import Alignment, Slot, within
from pagelog.learning.discovery.attribute_columns import alt_drafts, attribute_drafts, complete
from pagelog.learning.discovery.column_candidates import Draft, mostly, snake_case
from pagelog.learning.discovery.column_names import ROLES, SHORTEST_DESCRIPTION, give_names, give_roles, has_old_prices
from pagelog.learning.discovery.duplicate_columns import distinct
from pagelog.learning.discovery.labelled_columns import cell_drafts, header_names, label_drafts
from pagelog.learning.discovery.substring_columns import with_identifier, with_pieces
from pagelog.learning.discovery.text_columns import text_drafts

LEADING = ("title", "link", "price")
MOST_COLUMNS = 16  # beside those that the page names itself
LEAST_FILL = 0.25
LEAST_PROSE_FILL = 0.1
LEAST_LINK_VARIETY = 0.3
FURTHER_FILL = {"text": 0.0, "link": 0.5, "image": 0.8}  # for a column with no role
LONGEST_ECHO = 50  # characters beside the title

_STATUS = re.compile(r"stock|sold|avail|badge|status", re.I)


def choose_columns(alignment: Alignment, more: list[Draft]) -> list[Draft]:
    """The named columns, in the order in which to show them."""
    headers = header_names(alignment)
    drafts = _useful(_under_headers([*_drafted(alignment), *more], headers, alignment), alignment)
    drafts.sort(key=lambda draft: _place(draft, alignment))
    give_roles(drafts, alignment)
    drafts = _best([draft for draft in drafts if not _echoes_title(draft, drafts)], alignment.count)
    drafts = with_identifier(drafts)
    for draft in drafts:
        if not draft.name and draft.kind == "text" and (cell := _cell_of(draft, alignment)) in headers:
            draft.name = snake_case(headers[cell])
    give_names(drafts, alignment)
    leading = () if headers else LEADING
    return sorted(drafts, key=lambda draft: leading.index(draft.name) if draft.name in leading else len(leading))


def _drafted(alignment: Alignment) -> list[Draft]:
    texts = list(text_drafts(alignment))
    for draft in texts:
        complete(draft)
    return [*label_drafts(alignment), *texts, *attribute_drafts(alignment)]


def _useful(drafts: list[Draft], alignment: Alignment) -> list[Draft]:
    def telling(drafts: Iterable[Draft]) -> list[Draft]:
        return distinct([draft for draft in drafts if _says_something(draft, alignment)])

    drafts = telling(_joined(distinct(drafts), alignment))
    if not any(draft.kind == "text" and (draft.fallback or not draft.way.attribute) for draft in drafts):
        drafts += alt_drafts(alignment)
    return telling(with_pieces(drafts))


def _best(drafts: list[Draft], count: int) -> list[Draft]:
    drafts = [draft for draft in drafts if draft.name or len(draft.values) >= FURTHER_FILL[draft.kind] * count]
    if any(draft.name == "link" for draft in drafts):  # then the links of tags and authors say nothing new
        listed = [draft.boxes for draft in drafts if draft.many and draft.kind == "text"]
        drafts = [draft for draft in drafts if draft.kind != "link" or draft.boxes not in listed]
    unstated = sorted((draft for draft in drafts if not draft.stated), key=_worth, reverse=True)
    return [draft for draft in drafts if draft not in unstated[MOST_COLUMNS:]]


def _echoes_title(draft: Draft, drafts: list[Draft]) -> bool:
    """Such as a button's hidden "Add TITLE to your basket"."""
    title = next((other for other in drafts if other.name == "title"), draft)
    if draft is title or draft.stated or draft.kind != "text" or draft.name == "heading":
        return False
    pairs = ((title.values.get(at), value) for at, value in draft.values.items())
    return mostly(whole and whole in value and len(value) - len(whole) < LONGEST_ECHO for whole, value in pairs)


def _under_headers(drafts: list[Draft], headers: dict[Slot, str], alignment: Alignment) -> list[Draft]:
    """Each cell is a column, unless it holds several values. Then the first takes the header's name."""
    for cell in cell_drafts(headers):
        inside = [draft for draft in drafts if _cell_of(draft, alignment) is alignment.slot_of[cell.first]]
        texts = [draft for draft in inside if draft.kind == "text" and (draft.fallback or not draft.way.attribute)]
        parts = [draft for draft in texts if len(draft.values) * 2 > len(cell.values)]
        parts = distinct([part for part in parts if len(set(part.values.values())) > 1 or part.stated])
        is_recoded = any(draft.fallback or has_old_prices(draft, alignment) for draft in texts)
        if len(parts) < 2 and not is_recoded and not _has_buttons(cell, parts, texts):
            drafts = [cell, *(draft for draft in drafts if draft not in texts)]
        elif leads := [part for part in parts if not part.stated and not has_old_prices(part, alignment)]:
            lead = min(leads, key=lambda part: _place(part, alignment))
            lead.name, lead.stated = cell.name, True
    return drafts


def _has_buttons(cell: Draft, parts: list[Draft], texts: list[Draft]) -> bool:
    """Whether a cell holds its one value, and links that always read the same, such as "PDF"."""
    if len(parts) != 1 or len(parts[0].values) < len(cell.values):
        return False
    links = (draft for draft in texts if draft.first.href and draft.first.href != parts[0].first.href)
    return any(len(set(link.values.values())) == 1 < len(link.values) for link in links)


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
        return one.is_money == other.is_money and has_old_prices(one, alignment) == has_old_prices(other, alignment)
    a, b = one.first, other.first
    if one.way.attribute != other.way.attribute and one.kind == "text":
        return False
    if min(one.length, other.length) >= SHORTEST_DESCRIPTION and one.kind == "text" and not (a.href or b.href):
        return a.in_heading == b.in_heading
    if a.in_heading and b.in_heading:
        return bool(a.href) == bool(b.href)
    if one.kind == "image":
        return one.variety == other.variety == 1
    if mostly(_wording(value) not in set(map(_wording, one.values.values())) for value in other.values.values()):
        return False
    same_parent = a.parent and b.parent and a.parent.classes and a.parent.classes[:1] == b.parent.classes[:1]
    return a.tag == b.tag and a.classes[:1] == b.classes[:1] and bool(a.classes or same_parent)


def _wording(text: str) -> tuple[bool, bool, int]:
    """Roughly what a value looks like."""
    return text[0].isdigit(), text[-1].isdigit(), len(text).bit_length() // 2


def _says_something(draft: Draft, alignment: Alignment) -> bool:
    values, count = set(draft.values.values()), alignment.count
    is_rare = len(draft.values) < max(2, count * (LEAST_PROSE_FILL if _is_prose(draft) else LEAST_FILL))
    if not any(map(str.isalnum, "".join(values))):
        return False
    if is_rare and not (draft.stated or (draft.is_money and has_old_prices(draft, alignment))):
        return False
    if draft.kind != "text":
        return len(values) > 1 and (draft.variety >= LEAST_LINK_VARIETY or len(values) > 3)
    if len({value.removesuffix("s") for value in values}) > 1 or draft.is_money or draft.is_date:
        return True
    if draft.first.href and _is_what_was_sought(draft, alignment):
        return True
    if draft.stated:
        return any(map(str.isdigit, values.pop()))
    return len(draft.values) < count and bool(_STATUS.search(" ".join(draft.first.classes)))


def _is_what_was_sought(draft: Draft, alignment: Alignment) -> bool:
    """A search may find many things of one name. The page's heading then has that name too."""
    tree, text = alignment.tree, next(iter(draft.values.values())).lower()
    is_varied = len({draft.boxes[at][0].href for at in draft.values}) == len(draft.values)
    headings = (box for box in tree.elements if box.tag == "h1" and box.end <= alignment.records[0].start)
    return is_varied and any(text in " ".join(tree.texts[box.start : box.end]).lower() for box in headings)


def _is_prose(draft: Draft) -> bool:
    return draft.kind == "text" and not draft.many and draft.length >= 2 * SHORTEST_DESCRIPTION


def _place(draft: Draft, alignment: Alignment) -> tuple[float, int, bool]:
    """Where in its record a column usually stands."""
    places = [draft.boxes[at][0].start - alignment.records[at].start for at in draft.values]
    return median_low(places) + (draft.way.line or 1) - 1, bool(draft.way.regex), draft.kind != "text"


def _worth(draft: Draft) -> float:
    fill = len(draft.values) * (0.6 + 0.4 * min(1.0, 2 * draft.variety))
    return fill * (10 if draft.name in ROLES else 1 if draft.kind == "text" else 0.8)
