"""Give columns the names that a person would: by their role, a word beside the value, or the markup."""

from __future__ import annotations

import re
from collections import Counter
from itertools import count, islice
from math import log

from pagelog.learning.discovery.alignment import Alignment, within
from pagelog.learning.discovery.column_candidates import Draft, is_inside, mostly, snake_case
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.page import Element
from pagelog.roles.old_price import is_old_price

ROLES = ("title", "link", "price", "old_price", "image", "date", "description")

# What makes a text its record's title.
IN_HEADING = 3.0
LINKED = 2.5
NAMED_TITLE = 2.0
STRESSED = 0.5
SMALL_PRINT = -2.0
LINKED_LIKE_PICTURE = 1.5
VARIED = 3.0
FILLED = 5.0
LENGTH = 0.8  # for each doubling, up to a usual title's
LATE = -0.25  # for each text before it
PROSE = -2.0

USUAL_TITLE, LONGEST_TITLE, SHORTEST_DESCRIPTION = 40, 200, 60
LEVELS_READ = 3

_TITLE_NAME = re.compile(r"title|headline|(?<!user)name", re.I)
_PRICE_NAME = re.compile("price|currency|cost", re.I)
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,4}(?:/\S*)?")
_UNIT = re.compile(r"\(?[\d.,]+[kKM]?\+? ?([^\W\d]{3,}?)s?\)?")
_STARS = re.compile(r"[0-5](?:[.,]\d)? (?:out of|of|von|sur|de|su) 5\b")
_KNOWN = {
    "author": "author|byline|user|username|owner",
    "description": "desc|description|summary|snippet|excerpt|abstract|teaser|blurb",
    "rating": "rating|ratings|stars?",
    "location": "location|address|city",
    "category": "category|cat",
    "tags": "tags?",
    **{word: word for word in "subtitle company brand seller shipping duration rank score discount status".split()},  # noqa: SIM905
}
# Words that say how a value is shown, or that it belongs to a record, and not what it is.
_EMPTY_WORDS = frozenset(
    """align alt and base block body bold bottom box btn button card cell centered clipped col color column container
    content data default detail details element entry field flex font gray grid hidden html icon info inline inner item
    label left light lighter line link list listing main media medium meta module node normal offscreen only outer
    popover post primary product result results right row search secondary section small span style text the tile
    tooltip top trigger truncate txt type underline value view visible weight widget wrap wrapper""".split()  # noqa: SIM905
)


def give_names(drafts: list[Draft], alignment: Alignment) -> None:
    """Name every draft, each differently. They come in the page's order."""
    for draft in drafts:
        if not draft.name and draft.kind == "text":
            draft.name = (
                _by_unit(draft) or _by_neighbour(draft, alignment) or _by_markup(draft, alignment) or _by_values(draft)
            )
    taken: set[str] = set()
    for draft in sorted(drafts, key=lambda draft: (draft.kind != "text", not draft.stated, not draft.name)):
        wanted = draft.name or _by_text(draft, drafts, alignment)
        draft.name = next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}_{n}") not in taken)
        taken.add(draft.name)


def has_old_prices(draft: Draft, alignment: Alignment) -> bool:
    nodes = (draft.boxes[at][0].node for at in draft.values)
    return mostly((isinstance(node, Element) and is_old_price(node) for node in nodes), 0.5)


def give_roles(drafts: list[Draft], alignment: Alignment) -> None:
    """Name the drafts that play one of the ROLES."""

    def give(role: str, fitting: list[Draft]) -> None:
        free = [draft for draft in fitting if not draft.name]
        if free and all(draft.name != role for draft in drafts):
            max(free, key=lambda draft: round(4 * len(draft.values) / alignment.count)).name = role

    texts = [draft for draft in drafts if draft.kind == "text" and not draft.many]
    prices = [draft for draft in texts if draft.is_money]
    give("old_price", [draft for draft in prices if has_old_prices(draft, alignment)])
    give("price", [draft for draft in prices if not has_old_prices(draft, alignment)])
    bare = [draft for draft in texts if mostly(re.fullmatch(r"\d[\d.,]*", value) for value in draft.values.values())]
    give("price", [draft for draft in bare if _PRICE_NAME.search(" ".join(draft.first.classes))])
    give("date", [draft for draft in texts if draft.is_date])
    wordy = [draft for draft in texts if _is_wordy(draft) and len(draft.values) * 2 >= alignment.count]
    for draft in wordy:
        if draft.first.in_heading and not draft.name and any(_is_core_of(other, draft) for other in wordy):
            draft.name = "heading"
    wordy = [draft for draft in wordy if draft.name != "heading"]
    title = max(wordy, key=lambda draft: _title_score(draft, texts.index(draft), alignment), default=None)
    give("title", [title] if title else [])
    links = [draft for draft in drafts if draft.kind == "link" and not draft.many]
    give("link", [link for link in links if title and _is_link_of(link, title) and link.variety > 0.5])
    give("link", sorted(links, key=lambda link: -round(link.variety, 1)))
    give("image", sorted((draft for draft in drafts if draft.kind == "image"), key=lambda d: -round(d.variety, 1)))
    long = [draft for draft in wordy if draft.length >= SHORTEST_DESCRIPTION]
    give("description", sorted(long, key=lambda draft: -draft.length))


def _is_wordy(draft: Draft) -> bool:
    if draft.is_money or draft.is_date or (draft.name and not draft.stated):
        return False
    return mostly((sum(map(str.isalpha, value)) * 2 > len(value) for value in draft.values.values()), 0.5)


def _is_core_of(inner: Draft, heading: Draft) -> bool:
    """Whether a heading is this title, and some note or badge."""
    if (
        heading.first.href
        or inner.way.regex
        or not (inner.first.href or inner.without)
        or not is_inside(inner, heading)
    ):
        return False
    if inner.without and not mostly((inner.values.get(at) == text for at, text in heading.values.items()), 0.5):
        return False
    return len(inner.values) == len(heading.values) and inner.length * 2 > heading.length


def _title_score(draft: Draft, place: int, alignment: Alignment) -> float:
    at = next(iter(draft.values))
    chain = list(islice(within(draft.first, alignment.records[at]), LEVELS_READ))
    is_address = mostly(map(_ADDRESS.fullmatch, draft.values.values()), 0.5)
    is_linked = draft.first.href is not None or (draft.first.in_heading and any(b.href for b in draft.first.children))
    return (
        IN_HEADING * draft.first.in_heading
        + LINKED * (is_linked - 2 * is_address)
        + NAMED_TITLE * any(_TITLE_NAME.search(" ".join(box.classes)) for box in chain[:2])
        + STRESSED * any(box.tag in ("b", "strong", "dt") for box in chain)
        + SMALL_PRINT * any(box.tag == "small" for box in chain)
        + LINKED_LIKE_PICTURE * (not is_address and _shares_link_with_picture(draft, at, alignment))
        + VARIED * draft.variety
        + FILLED * len(draft.values) / alignment.count
        + LENGTH * log(min(draft.length, USUAL_TITLE), 2)
        + LATE * place
        + PROSE * (draft.length > LONGEST_TITLE)
    )


def _shares_link_with_picture(draft: Draft, at: int, alignment: Alignment) -> bool:
    record, box, leaves = alignment.records[at], draft.first, alignment.tree.leaves
    pictures = {leaf.href for leaf in leaves[record.start : record.end] if leaf.tag == "img" and leaf.href}
    return any(leaf.href in pictures for leaf in leaves[box.start : box.end])


def _is_link_of(link: Draft, text: Draft) -> bool:
    def is_shared(at: int) -> bool:
        box = text.boxes[at][0]
        return link.values[at] in [" ".join((each.href or "").split()) for each in (box, *box.children[:2])]

    return not (text.without or text.way.line) and mostly(
        (is_shared(at) for at in link.values if at in text.values), 0.5
    )


def _by_unit(draft: Draft) -> str:
    """As in "31 comments"."""
    if mostly(_STARS.match(value) for value in draft.values.values()):
        return "rating"
    units = Counter(found[1].lower() for value in draft.values.values() if (found := _UNIT.fullmatch(value)))
    unit, times = units.most_common(1)[0] if units else ("", 0)
    if times * 2 <= len(draft.values) or len(units) > 2:
        return ""
    return unit + "s" * any(value.rstrip(")").lower().endswith(unit + "s") for value in draft.values.values())


def _by_neighbour(draft: Draft, alignment: Alignment) -> str:
    """A number's unit in an element of its own, or the word "by" before a name."""
    texts, boxes = alignment.tree.texts, [draft.boxes[at][0] for at in draft.values]
    if draft.way.line or draft.way.regex or draft.without:
        return ""
    if mostly(box.start and texts[box.start - 1].lower().split()[-1:] == ["by"] for box in boxes):
        return "seller" if "sold" in texts[boxes[0].start - 1].lower() else "author"
    if draft.is_money or not mostly(value[0].isdigit() and " " not in value for value in draft.values.values()):
        return ""
    after = ["".join(texts[box.end : box.end + 1]).lower() for box in boxes]
    unit = max(after, key=len)
    return unit if re.fullmatch(r"[^\W\d]{3,}s", unit) and set(after) <= {unit, unit[:-1]} else ""


def _by_markup(draft: Draft, alignment: Alignment) -> str:
    record = alignment.records[next(iter(draft.values))]
    shared = {word for name in record.classes for word in snake_case(name).split("_")}
    names = []
    for box in islice(within(draft.first, record), LEVELS_READ):
        if box is not record and isinstance(element := box.node, Element):
            stated = [element.attr(name) or "" for name in ("itemprop", "data-testid", "data-test", "data-label")]
            names += [name for name in [*stated, *meaningful_classes(element)] if name]
            names += {"cite": ["source"], "address": ["location"]}.get(box.tag, [])
    for name in names:
        words = [word for word in snake_case(name.rpartition("__")[2]).split("_") if word not in shared]
        if known := next(
            (known for known, any_of in _KNOWN.items() if re.fullmatch(any_of, "".join(words[-1:]))), None
        ):
            return known
        words = [word for word in words if word not in _EMPTY_WORDS and len(word) > 2 and word.isalpha()]
        if words and words not in (["title"], ["price"]):
            return "_".join(words[-2:])
    return ""


def _by_values(draft: Draft) -> str:
    values = list(draft.values.values())
    numbers = [int(found[1]) for value in values if (found := re.fullmatch(r"\W?(\d{1,6})\W?", value))]
    if len(numbers) == len(values):
        return "rank" if len(numbers) > 2 and numbers == sorted(set(numbers)) else "value"
    if draft.is_money or draft.is_date:
        return "amount" if draft.is_money else "other_date"
    if mostly(re.fullmatch(r"(\d+:)?\d\d?:\d\d", value) for value in values):
        return "time"
    if mostly(re.fullmatch(r"(?=.*\d)[\w/.-]{4,20}", value, re.A) and not _ADDRESS.match(value) for value in values):
        return "code"
    if mostly(re.fullmatch(r"\S+@\S+\.\w+", value) for value in values):
        return "email"
    return "source" if mostly(map(_ADDRESS.match, values), 0.5) else "text"


def _by_text(draft: Draft, drafts: list[Draft], alignment: Alignment) -> str:
    """A further link is named after its text's column, or its own constant text."""
    texts = (other for other in drafts if other.kind == "text" and _is_link_of(draft, other))
    stem = next((other.name for other in texts), "") if draft.kind == "link" else ""
    said = {" ".join(alignment.tree.texts[boxes[0].start : boxes[0].end]) for boxes in draft.boxes.values()}
    label = snake_case(said.pop()) if len(said) == 1 else ""
    stem = stem or (label if label.count("_") < 2 else "") or _by_markup(draft, alignment) or "other"
    return stem if stem.endswith(draft.kind) else f"{stem}_{draft.kind}"
