"""Tell from a value's form whether it is a link, a price or a date."""

import re
from collections.abc import Collection
from functools import lru_cache

from pagelog.learning.signals.sampling import mostly
from pagelog.records.dates import find_dates
from pagelog.records.durations import is_relative_time
from pagelog.records.money import find_prices

# Lengths of texts.
SHORTEST_DISTINCT = 5  # a shorter value turns up in any page by chance
LONGEST_VALUE = 45  # a price, a date, a code or a badge
LONGEST_LABEL = 50  # or a table's header
LONGEST_TITLE = 200  # a longer text is prose
MOST_LINES = 8  # of a text whose lines are values of their own
LONGEST_QUOTE = 100  # in a message
WORDS_BESIDE = 12  # characters, as in "from", "each" or "Posted on"

# Where an image that is loaded late keeps its address. The usual names come first.
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")

is_lazy_source = re.compile(
    r"data-(?:[\w-]*src|original|lazy[\w-]*|thumb|image|img)|(?:lazy|_|image-)src|src2"
).fullmatch
is_no_address = re.compile(r"\s*(?:#|javascript:|data:|about:|$)", re.IGNORECASE).match

_LINK = re.compile(r"(https?:)?//\S|\.{0,2}/\S|\?\S+=|[\w.%-]+/[\w.%/-]*[a-z]\S*$|\S+\.[a-z]{3,4}(\?\S*)?$")


def looks_like_link(text: str) -> bool:
    return bool(_LINK.match(text))


def leads_to_page(href: str) -> bool:
    """Whether a link gives another web page, with no script."""
    return not re.match(r"\s*($|#|(?!https?:)[a-z]+:)", href, re.IGNORECASE)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


@lru_cache(maxsize=1024)
def is_price(text: str) -> bool:
    if len(text) > LONGEST_VALUE or not has_digit(text) or re.fullmatch(r"[\d\s.,:/()-]+|\w+", text, re.ASCII):
        return False
    prices = [price for price in find_prices(text) if price.sign]
    return bool(prices) and len(text) - (prices[-1].end - prices[0].start) <= WORDS_BESIDE


def are_prices(texts: Collection[str]) -> bool:
    """Words such as "Sold out" may stand in place of up to half of them."""
    amounts = list(filter(has_digit, texts))
    return len(amounts) * 2 >= len(texts) and mostly(map(is_price, amounts))


@lru_cache(maxsize=1024)
def is_date(text: str) -> bool:
    if len(text) > LONGEST_VALUE or len(text) < 5 or not has_digit(text):
        return False
    if is_relative_time(text):
        return len(text) <= 2 * WORDS_BESIDE
    dates = find_dates(text, "")
    rest = text[: dates[0].start] + text[dates[0].end :] if len(dates) == 1 else None
    return rest is not None and len(re.sub(r"[\W_]|\d\d?:\d\d(:\d\d)?", "", rest)) <= WORDS_BESIDE - 3


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= LONGEST_QUOTE else f'"{text[: LONGEST_QUOTE - 1]}…"'
