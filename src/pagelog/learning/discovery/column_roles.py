"""Decide, by comparing a list's columns, which is its title, link, price and so on. Then name the rest."""

from __future__ import annotations

import re
from itertools import count, islice
from math import log

from pagelog.learning.discovery.alignment import Alignment, nodes_of, within
from pagelog.learning.discovery.column_candidates import CandidateColumn, is_inside
from pagelog.learning.discovery.weights import TITLE_WEIGHTS
from pagelog.learning.signals.formats import LONGEST_TITLE
from pagelog.learning.signals.sampling import mostly
from pagelog.learning.synthesis.names import (
    LEVELS_READ,
    SHORTEST_DESCRIPTION,
    WEB_ADDRESS,
    FieldSample,
    descriptive_name,
    markup_name,
    snake_case,
)
from pagelog.roles.evidence import Features, weigh

USUAL_TITLE = 40  # characters

_TITLE_NAME = re.compile(r"title|headline|(?<!user)name", re.I)
_PRICE_NAME = re.compile("price|currency|cost", re.I)


def assign_names(columns: list[CandidateColumn], alignment: Alignment) -> None:
    """Name every column, each differently. They come in the page's order."""
    for column in columns:
        if not column.name and column.kind == "text":
            column.name = descriptive_name(_sample(column, alignment))
    taken: set[str] = set()
    for column in sorted(columns, key=lambda column: (column.kind != "text", not column.is_labelled, not column.name)):
        wanted = column.name or _link_name(column, columns, alignment)
        column.name = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}_{n}") not in taken)
        taken.add(column.name)


def assign_roles(columns: list[CandidateColumn], alignment: Alignment) -> None:
    """Name the columns that play a role, such as `title`."""

    def assign(role: str, fitting: list[CandidateColumn]) -> None:
        free = [column for column in fitting if not column.name]
        if free and all(column.name != role for column in columns):
            max(free, key=lambda column: round(4 * len(column.values) / alignment.count)).name = role

    texts = [column for column in columns if column.kind == "text" and not column.is_list]
    prices = [column for column in texts if column.is_money]
    assign("old_price", [column for column in prices if column.is_old_price])
    assign("price", [column for column in prices if not column.is_old_price])
    bare = [column for column in texts if mostly(re.fullmatch(r"\d[\d.,]*", value) for value in column.values.values())]
    assign("price", [column for column in bare if _PRICE_NAME.search(" ".join(column.first.classes))])
    assign("date", [column for column in texts if column.is_date])
    wordy = [column for column in texts if _is_wordy(column) and len(column.values) * 2 >= alignment.count]
    for column in wordy:
        if column.first.in_heading and not column.name and any(_is_title_in(other, column) for other in wordy):
            column.name = "heading"
    wordy = [column for column in wordy if column.name != "heading"]
    features = title_features(wordy, texts, alignment)
    title = max(wordy, key=lambda column: weigh(features[column], TITLE_WEIGHTS), default=None)
    assign("title", [title] if title else [])
    links = [column for column in columns if column.kind == "link" and not column.is_list]
    assign("link", [link for link in links if title and _is_link_of(link, title) and link.variety > 0.5])
    assign("link", sorted(links, key=lambda link: -round(link.variety, 1)))
    assign(
        "image", sorted((column for column in columns if column.kind == "image"), key=lambda d: -round(d.variety, 1))
    )
    long = [column for column in wordy if column.length >= SHORTEST_DESCRIPTION]
    assign("description", sorted(long, key=lambda column: -column.length))


def title_features(
    candidates: list[CandidateColumn], texts: list[CandidateColumn], alignment: Alignment
) -> dict[CandidateColumn, Features]:
    """What speaks for and against each candidate as the title. `texts` are all text columns, in the page's order."""
    return {column: _title_features(column, alignment) | {"texts_before": texts.index(column)} for column in candidates}


def _title_features(column: CandidateColumn, alignment: Alignment) -> Features:
    at, first = next(iter(column.values)), column.first
    chain = list(islice(within(first, alignment.records[at]), LEVELS_READ))
    is_address = mostly(map(WEB_ADDRESS.fullmatch, column.values.values()), 0.5)
    return {
        "in_heading": first.in_heading,
        "linked": first.href is not None or (first.in_heading and any(box.href for box in first.children)),
        "address": is_address,
        "named_title": any(_TITLE_NAME.search(" ".join(box.classes)) for box in chain[:2]),
        "stressed": any(box.tag in ("b", "strong", "dt") for box in chain),
        "small_print": any(box.tag == "small" for box in chain),
        "linked_like_picture": not is_address and _shares_link_with_picture(column, at, alignment),
        "variety": column.variety,
        "fill": len(column.values) / alignment.count,
        "length": log(min(column.length, USUAL_TITLE)),
        "prose": column.length > LONGEST_TITLE,
    }


def _is_wordy(column: CandidateColumn) -> bool:
    if column.is_money or column.is_date or (column.name and not column.is_labelled):
        return False
    return mostly((sum(map(str.isalpha, value)) * 2 > len(value) for value in column.values.values()), 0.5)


def _is_title_in(inner: CandidateColumn, heading: CandidateColumn) -> bool:
    """Whether a heading consists of this title and some note or badge."""
    if (
        heading.first.href
        or inner.template.regex
        or not (inner.first.href or inner.without)
        or not is_inside(inner, heading)
    ):
        return False
    if inner.without and not mostly((inner.values.get(at) == text for at, text in heading.values.items()), 0.5):
        return False
    return len(inner.values) == len(heading.values) and inner.length * 2 > heading.length


def _shares_link_with_picture(column: CandidateColumn, at: int, alignment: Alignment) -> bool:
    record, box, leaves = alignment.records[at], column.first, alignment.tree.leaves
    pictures = {leaf.href for leaf in leaves[record.start : record.end] if leaf.tag == "img" and leaf.href}
    return any(leaf.href in pictures for leaf in leaves[box.start : box.end])


def _is_link_of(link: CandidateColumn, text: CandidateColumn) -> bool:
    def is_shared(at: int) -> bool:
        box = text.boxes[at][0]
        return link.values[at] in [" ".join((each.href or "").split()) for each in (box, *box.children[:2])]

    return not (text.without or text.template.line) and mostly(
        (is_shared(at) for at in link.values if at in text.values), 0.5
    )


def _link_name(column: CandidateColumn, columns: list[CandidateColumn], alignment: Alignment) -> str:
    """A further link is named after its text's column, or its own constant text."""
    texts = (other for other in columns if other.kind == "text" and _is_link_of(column, other))
    stem = next((other.name for other in texts), "") if column.kind == "link" else ""
    said = {alignment.tree.text(boxes[0]) for boxes in column.boxes.values()}
    label = snake_case(said.pop()) if len(said) == 1 else ""
    stem = stem or (label if label.count("_") < 2 else "") or markup_name(_sample(column, alignment)) or "other"
    return stem if stem.endswith(column.kind) else f"{stem}_{column.kind}"


def _sample(column: CandidateColumn, alignment: Alignment) -> FieldSample:
    nodes = [column.boxes[at][0].node for at in column.values]
    record = nodes_of(alignment.records[next(iter(column.values))])
    is_part = bool(column.template.line or column.template.regex or column.without)
    return FieldSample(list(column.values.values()), nodes, record, column.template, is_part)
