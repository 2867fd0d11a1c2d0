"""Name a field as a person would: by its label or header, its role, a word beside it, its markup or its values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from pagelog.learning.model import RuleBody, argument_of
from pagelog.learning.signals.formats import are_prices, is_date
from pagelog.learning.signals.headers import Headers
from pagelog.learning.signals.labels import label_before, text_beside
from pagelog.learning.signals.sampling import mostly
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.page import Element, Node, text_of
from pagelog.page.text import HEADINGS
from pagelog.page.tree import lineage
from pagelog.roles.old_price import is_old_price

PRICES = ("price", "old_price")
ROLES = ("title", "link", *PRICES, "image", "date", "description")

SHORTEST_TITLE = 8
SHORTEST_DESCRIPTION = 60
LEVELS_READ = 3

WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,4}(?:/\S*)?")

_UNIT = re.compile(r"\(?[\d.,]+[kKM]?\+? ?([^\W\d]{3,}?)s?\)?")
_STARS = re.compile(r"[0-5](?:[.,]\d)? (?:out of|of|von|sur|de|su) 5\b")
_USUAL_NAMES = {
    "author": "author|byline|user|username|owner",
    "description": "desc|description|summary|snippet|excerpt|abstract|teaser|blurb",
    "rating": "rating|ratings|stars?",
    "location": "location|address|city",
    "category": "category|cat",
    "tags": "tags?",
    "color": "colou?r",
    **{word: word for word in ("subtitle", "company", "brand", "seller", "shipping", "duration", "rank", "score")},
    **{word: word for word in ("discount", "status", "material")},
}
# Words that say how a value is shown, or that it belongs to a record, and not what it is.
_EMPTY_WORDS = frozenset(
    """align alt and base block body bold bottom box btn button card cell centered clipped col color column container
    content data default detail details display element entry field figcaption flex font gray grid hidden html icon info
    inline inner item label left light lighter line link list listing main media medium meta module more msg node normal
    null offscreen only outer popover post primary product read result results right row search secondary section select
    small span style text textual the tile tooltip top trigger truncate txt type undefined underline value view visible
    weight widget wrap wrapper""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class FieldSample:
    """A field's values in one or more records."""

    texts: Sequence[str]
    nodes: Sequence[Node]  # where each is read from
    record: Sequence[Node]  # the nodes of the first one's record, whose own names say nothing of a field
    rule: RuleBody
    is_part: bool = False  # the values are only a part of their nodes' texts


def stated_names(sample: FieldSample, headers: Headers) -> Iterator[str]:
    """The label or the table header that the page gives the first value."""
    yield from filter(None, (argument_of(sample.rule.path, function) for function in ("label", "column")))
    if (label := label_before(sample.nodes[0], sample.texts[0])) and label.is_marked:
        yield label.text
    if (cell := lineage(sample.nodes[0])[0].closest("td")) and (header := headers.of(cell)):
        yield header


def role_names(sample: FieldSample) -> Iterator[str]:
    """The roles that the first value shows by itself, with no other column to compare it with."""
    element, text = lineage(sample.nodes[0])[0], sample.texts[0]
    yield from filter(None, [sample.rule.role])
    if are_prices([text]):
        yield "old_price" if is_old_price(element) else "price"
    if is_date(text):
        yield "date"
    if not sample.is_part and element.closest(", ".join(HEADINGS)):
        yield "title"
    yield from filter(None, [markup_name(sample)])
    if not sample.is_part and element.closest("a[href]") and len(text) >= SHORTEST_TITLE:
        yield "title"
    if len(text) >= SHORTEST_DESCRIPTION:
        yield "description"


def descriptive_name(sample: FieldSample) -> str:
    """A name for a field that has no label and no role."""
    return _by_unit(sample.texts) or _by_neighbour(sample) or markup_name(sample) or _by_values(sample.texts)


def markup_name(sample: FieldSample) -> str:
    """What the classes and attributes around the first value call it, or "" if they say nothing."""
    record = [node for node in sample.record if isinstance(node, Element)] if len(sample.record) == 1 else []
    shared = {word for node in record for name in (node.attr("class") or "").split() for word in _words(name)}
    around = {outer for node in sample.record[:1] for outer in lineage(node) if outer in record or outer != node}
    for element in islice(takewhile(lambda outer: outer not in around, lineage(sample.nodes[0])), LEVELS_READ):
        stated = [element.attr(name) or "" for name in ("itemprop", "data-testid", "data-test", "data-label")]
        by_tag = {"cite": "source", "address": "location"}.get(element.tag, "")
        for name in filter(None, [*stated, *meaningful_classes(element), by_tag]):
            words = [word for word in _words(name.rpartition("__")[2]) if word not in shared]
            for usual, spellings in _USUAL_NAMES.items():
                if words and re.fullmatch(spellings, words[-1]):
                    return usual
            words = [word for word in words if word not in _EMPTY_WORDS and len(word) > 2 and word.isalpha()]
            if words and words not in (["title"], ["price"]):
                return "_".join(words[-2:])
    return ""


def is_usual_name(name: str) -> bool:
    """Whether a name is a common one for a field, and not some site's own word."""
    return name in _USUAL_NAMES or name in ROLES or is_code_name(name)


def is_code_name(name: str) -> bool:
    """Whether a field so named is an identifier, whose next value may well have a letter in it."""
    return bool(re.search(r"(?:^|_)(?:id|no|nr|code|sku|asin|isbn|number|case|ref|phone|zip|version)(?:_|$)", name))


def snake_case(text: str) -> str:
    return "_".join(_words(text))


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("#", " number ").replace("%", " percent ")
    return re.findall(r"[^\W_]+", text.replace("'", "").lower())[:5]


def _by_unit(texts: Sequence[str]) -> str:
    """The unit in a count such as "31 comments"."""
    if mostly(map(_STARS.match, texts)):
        return "rating"
    units = Counter(found[1].lower() for text in texts if (found := _UNIT.fullmatch(text)))
    unit, times = units.most_common(1)[0] if units else ("", 0)
    if times * 2 <= len(texts) or len(units) > 2:
        return ""
    return unit + "s" * any(text.rstrip(")").lower().endswith(unit + "s") for text in texts)


def _by_neighbour(sample: FieldSample) -> str:
    """A number's unit in an element of its own, a count that links to reviews, or the word "by" before a name."""
    if sample.is_part:
        return ""
    is_count = mostly(re.fullmatch(r"\(?\d[\d.,]*[kKM]?\)?", text) for text in sample.texts)
    if is_count and mostly(lineage(node)[0].closest("a[href*=review i]") for node in sample.nodes):
        return "reviews"
    before = [_text_beside(node, after=False) for node in sample.nodes]
    if mostly(text.split()[-1:] == ["by"] for text in before):
        return "seller" if "sold" in before[0][-20:] else "author"
    if are_prices(sample.texts) or not mostly(text[0].isdigit() and " " not in text for text in sample.texts):
        return ""
    after = [_text_beside(node, after=True) for node in sample.nodes]
    unit = max(after, key=len)
    return unit if re.fullmatch(r"[^\W\d]{3,}s", unit) and set(after) <= {unit, unit[:-1]} else ""


def _text_beside(node: Node, after: bool) -> str:
    return "" if (other := text_beside(node, after)) is None else text_of(other).lower()


def _by_values(texts: Sequence[str]) -> str:
    numbers = [int(found[1]) for text in texts if (found := re.fullmatch(r"\W?(\d{1,6})\W?", text))]
    if len(numbers) == len(texts):
        return "rank" if len(numbers) > 2 and numbers == sorted(set(numbers)) else "value"
    if are_prices(texts):
        return "amount"
    if mostly(map(is_date, texts)):
        return "other_date"
    if mostly(re.fullmatch(r"(\d+:)?\d\d?:\d\d", text) for text in texts):
        return "time"
    if mostly(re.fullmatch(r"(?=.*\d)[\w/.-]{4,20}", text, re.ASCII) and not WEB_ADDRESS.match(text) for text in texts):
        return "code"
    if mostly(re.fullmatch(r"\S+@\S+\.\w+", text) for text in texts):
        return "email"
    return "source" if mostly(map(WEB_ADDRESS.match, texts), 0.5) else "text"
