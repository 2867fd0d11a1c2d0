"""Restore the page's spelling of numbers and dates that a spreadsheet has reformatted, such as 10.5 for 10,50."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import product
from operator import attrgetter

from pagelog.learning.signals.formats import LONGEST_VALUE
from pagelog.learning.signals.labels import REACH
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.sampling import MODELS, TRIES
from pagelog.learning.synthesis.role_rules import role_value
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.page import Node
from pagelog.page.order import is_text_run
from pagelog.page.tree import lineage
from pagelog.records.dates import DateMatch, find_dates
from pagelog.records.money import possible_amounts
from pagelog.roles import PRICE_ROLES

Values = Mapping[str, tuple[ExampleValue, ...]]

CLOSER = 3  # another spelling wins only if it is this many times closer to the rest of its example

_AMOUNT = re.compile(r"(\D{0,4}?)(\d(?:[\d.,' ]{0,18}\d)?)(\D{0,4})")
_MARKS = ((",", "."), ("", "."), (".", ","), ("", ","), (" ", ","), ("'", "."))  # of groups, and of decimals
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00)?$")


def in_page_spelling(record: Values, runner: RuleRunner) -> Values:
    given = [value for values in record.values() for value in values if not value.mark]
    worded = [value for value in given if not _AMOUNT.fullmatch(value.text) and runner.search.occurrences(value)]
    anchor = max(worded, key=lambda value: len(value.text), default=None)
    occurrences = runner.search.occurrences(anchor)[:TRIES] if anchor else []
    holders: list[Node] = [runner.page.document, *(node for found in occurrences for node in lineage(found.element))]
    holders.sort(key=lambda node: len(runner.search.extent(node)))
    places = list(map(runner.search.extent, holders))
    spelt = {name: [_best_spelling(one, places, runner) for one in some] for name, some in record.items()}
    return {name: tuple(_as_price(one, holders, runner) for one in some) for name, some in spelt.items()}


def _best_spelling(value: ExampleValue, around: list[range], runner: RuleRunner) -> ExampleValue:
    """`around` has the extents of the elements around the rest of the example, the smallest first."""

    def distance(spelling: ExampleValue) -> float:
        numbers = [found.number for found in runner.search.occurrences(spelling) if not found.attribute or found.whole]
        return next((len(extent) for extent in around if any(number in extent for number in numbers)), float("inf"))

    if value.mark or value.link:
        return value
    texts = [*_amounts(value.text), *([] if runner.search.occurrences(value) else _dates(value.text, runner))]
    best = min((ExampleValue.of(text, runner.page) for text in dict.fromkeys(texts)), key=distance, default=value)
    return replace(best, typed=value.text) if best != value and CLOSER * distance(best) < distance(value) else value


def _as_price(value: ExampleValue, around: list[Node], runner: RuleRunner) -> ExampleValue:
    """An amount that no element spells in a usual way, as with its cents apart, is marked where it is a price."""
    amounts = () if value.mark or len(value.text) > LONGEST_VALUE else possible_amounts(value.typed or value.text)
    shown = [found for found in runner.search.occurrences(value) if not found.attribute] if amounts else []
    if not amounts or any(found.whole for found in shown):
        return value
    wholes = {ExampleValue.of(text, runner.page) for amount in amounts for text in _amounts(str(int(amount)))}
    near = [found for whole in wholes for found in runner.search.occurrences(whole) if not found.attribute]
    near.sort(key=attrgetter("number"))
    scopes = [node for node in around if any(found.number in runner.search.extent(node) for found in near)][:TRIES]
    if len(around) == 1 and not shown:  # no other value tells where the record is
        scopes += [node for found in near[:MODELS] for node in lineage(found.element)[: REACH + 1]]
    for scope, name in product(scopes, PRICE_ROLES):
        price = role_value(Case(runner, scope), name)
        if price and price.element and value.means(price.typed) and _digits(price.element.text) == _digits(price.text):
            record, own = runner.search.extent(scope), runner.search.extent(price.element)
            is_elsewhere_too = any(found.number in record and found.number not in own for found in shown)
            marked = replace(ExampleValue.of(price.element, runner.page), typed=value.typed or value.text)
            return value if is_elsewhere_too else marked
    return value


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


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


def _dates(text: str, runner: RuleRunner) -> list[str]:
    """The page's spellings of a date. None if the text could be two of its dates, as 01/02/2024 could."""
    text = _MIDNIGHT.sub("", text)
    mentions = find_dates(text)
    if len(mentions) != 1 or mentions[0].end - mentions[0].start < len(text) or not mentions[0].year:
        return []
    texts = (" ".join(node.text.split()) for node in runner.page.order.nodes if is_text_run(node))
    shown, wanted = " | ".join(texts), _days(mentions[0])
    language = runner.evaluation.hints.language
    found = {shown[one.start : one.end]: _days(one) & wanted for one in find_dates(shown, language)}
    spellings = [spelling for spelling, days in found.items() if days]
    is_one_day = len({day for days in found.values() for day in days}) == 1
    return spellings if len(spellings) == 1 or is_one_day else []


def _days(mention: DateMatch) -> set[tuple[str, int, int]]:
    year = (mention.year or "")[-2:]
    return {(year, mention.month, mention.day), *[(year, mention.day, mention.month)] * mention.unordered}
