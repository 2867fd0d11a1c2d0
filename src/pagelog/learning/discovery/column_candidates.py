"""A column in the making: its values in a sample of the records, and where they were read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from statistics import median_low
from typing import Literal

from pagelog.learning.model import RuleBody
from pagelog.page.boxes import Box
from pagelog.records.clocks import is_relative_time
from pagelog.records.dates import find_dates
from pagelog.records.money import find_prices

MOST = 0.8  # the share of a column's values that settles what it is
LONGEST_PRICE = 30
LONGEST_DATE = 45
WORDS_BESIDE = 12  # characters, as in "from", "each" or "Posted on"


@dataclass(eq=False)
class Draft:
    values: dict[int, str]  # by the record's place in the sample
    boxes: dict[int, list[Box]]  # the elements that are read
    way: RuleBody = field(default_factory=RuleBody)  # with no path, a selector for the boxes is yet to be chosen
    kind: Literal["text", "link", "image"] = "text"
    name: str = ""
    stated: bool = False  # the page gives the name, as a header or a label
    many: bool = False
    without: str = ""  # a selector for the parts of the boxes that are other columns
    fallback: RuleBody | None = None  # another way to read the same boxes, where the first gives nothing
    variants: list[Draft] = field(default_factory=list)  # the same field in records that mark it up differently

    @property
    def first(self) -> Box:
        return self.boxes[next(iter(self.values))][0]

    @cached_property
    def variety(self) -> float:
        return len(set(self.values.values())) / len(self.values)

    @cached_property
    def length(self) -> int:
        return median_low(len(value.encode(errors="replace")) for value in self.values.values())

    @cached_property
    def is_money(self) -> bool:
        # "Sold out" may stand in a price's place.
        amounts = [value for value in self.values.values() if re.search(r"\d", value)]
        is_text = self.kind == "text" and not self.many
        return is_text and len(amounts) * 2 >= len(self.values) and mostly(map(is_price, amounts))

    @cached_property
    def is_date(self) -> bool:
        return self.kind == "text" and not self.many and mostly(map(is_date, self.values.values()))


def is_inside(inner: Draft, outer: Draft) -> bool:
    at = next(iter(inner.values))
    return at in outer.values and any(box is outer.boxes[at][0] for box in inner.boxes[at][0].ancestors())


def mostly(answers: Iterable[object], share: float = MOST) -> bool:
    counts = Counter(map(bool, answers))
    return counts[True] > 0 and counts[True] >= share * counts.total()


@lru_cache(maxsize=1024)
def is_price(text: str) -> bool:
    if len(text) > LONGEST_PRICE or not re.search(r"\d", text) or re.fullmatch(r"[\d\s.,:/()-]+|\w+", text, re.A):
        return False
    prices = [price for price in find_prices(text) if price.sign]
    return bool(prices) and len(text) - (prices[-1].end - prices[0].start) <= WORDS_BESIDE


@lru_cache(maxsize=1024)
def is_date(text: str) -> bool:
    if len(text) > LONGEST_DATE or len(text) < 5 or not re.search(r"\d", text):
        return False
    if is_relative_time(text):
        return len(text) <= 2 * WORDS_BESIDE
    dates = find_dates(text, "")
    rest = text[: dates[0].start] + text[dates[0].end :] if len(dates) == 1 else None
    return rest is not None and len(re.sub(r"[\W_]|\d\d?:\d\d(:\d\d)?", "", rest)) <= WORDS_BESIDE - 3


def is_code(name: str) -> bool:
    """A column so named identifies: its next value may well have a letter in it."""
    return bool(re.search(r"(?:^|_)(?:id|no|nr|code|sku|asin|isbn|number|case|ref|phone|zip|version)(?:_|$)", name))


def snake_case(text: str) -> str:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("#", " number ").replace("%", " percent ")
    return "_".join(re.findall(r"[^\W_]+", text.replace("'", "").lower())[:5])
