"""Give numbers and dates that a spreadsheet has respelt, such as 10.5 for 10,50, their page's spelling back."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pagelog.learning.signals.similarity import lineage
from pagelog.learning.signals.values import Example, Value
from pagelog.learning.synthesis.rule_runner import Reader
from pagelog.page.order import is_text_run
from pagelog.records.dates import Mention, find_dates

CLOSER = 3  # another spelling wins only if it is this many times closer to the rest of its example
ANCHORS_USED = 4

_AMOUNT = re.compile(r"(\D{0,4}?)(\d(?:[\d.,' ]{0,18}\d)?)(\D{0,4})")
_MARKS = ((",", "."), ("", "."), (".", ","), ("", ","), (" ", ","), ("'", "."))  # of groups, and of decimals
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00)?$")


def respelt(example: Example, reader: Reader) -> Example:
    given = [value for values in example.values.values() for value in values if not value.mark]
    worded = [value for value in given if not _AMOUNT.fullmatch(value.text) and reader.finder.sightings(value)]
    anchor = max(worded, key=lambda value: len(value.text), default=None)
    sightings = reader.finder.sightings(anchor)[:ANCHORS_USED] if anchor else []
    holders = [reader.page.document, *(node for found in sightings for node in lineage(found.element))]
    places = sorted(map(reader.finder.extent, holders), key=len)
    values = {name: tuple(_respelt(one, places, reader) for one in some) for name, some in example.values.items()}
    return replace(example, values=values)


def _respelt(value: Value, around: list[range], reader: Reader) -> Value:
    """`around` has the extents of the elements around the rest of the example, the smallest first."""

    def distance(spelling: Value) -> float:
        numbers = [found.number for found in reader.finder.sightings(spelling) if not found.attribute or found.whole]
        return next((len(extent) for extent in around if any(number in extent for number in numbers)), float("inf"))

    if value.mark or value.link:
        return value
    texts = [*_amounts(value.text), *([] if reader.finder.sightings(value) else _dates(value.text, reader))]
    best = min((Value.of(text, reader.page) for text in dict.fromkeys(texts)), key=distance, default=value)
    return best if best != value and CLOSER * distance(best) < distance(value) else value


def _amounts(text: str) -> Iterator[str]:
    if not (found := _AMOUNT.fullmatch(text)):
        return
    before, digits, after = found.groups()
    for group, point in _MARKS:
        if re.fullmatch(
            rf"\d{{1,3}}(?:{re.escape(group)}\d{{3}})*(?:{re.escape(point)}\d+)?"
            if group
            else rf"\d+(?:{re.escape(point)}\d+)?",
            digits,
        ):
            amount = Decimal(digits.replace(group or "_", "").replace(point, "."))
            for places in (2, 0, 1, 3):
                if round(amount, places) == amount:
                    spellings = (f"{amount:,.{places}f}".translate({ord(","): a, ord("."): b}) for a, b in _MARKS)
                    yield from (before + spelling + after for spelling in spellings)


def _dates(text: str, reader: Reader) -> list[str]:
    """None if the text could be two of the page's dates, as 01/02/2024 could."""
    text = _MIDNIGHT.sub("", text)
    mentions = find_dates(text)
    if len(mentions) != 1 or mentions[0].end - mentions[0].start < len(text) or not mentions[0].year:
        return []
    texts = (" ".join(node.text.split()) for node in reader.page.order.nodes if is_text_run(node))
    shown, wanted = " | ".join(texts), _days(mentions[0])
    language = reader.evaluation.hints.language
    found = {shown[one.start : one.end]: _days(one) & wanted for one in find_dates(shown, language)}
    spellings = [spelling for spelling, days in found.items() if days]
    is_one_day = len({day for days in found.values() for day in days}) == 1
    return spellings if len(spellings) == 1 or is_one_day else []


def _days(mention: Mention) -> set[tuple[str, int, int]]:
    year = (mention.year or "")[-2:]
    return {(year, mention.month, mention.day), *[(year, mention.day, mention.month)] * mention.unordered}
