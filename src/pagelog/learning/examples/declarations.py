"""Complete the learned rules with types, counts, a key and the next page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.examples.hypotheses import Fit
from pagelog.learning.model import ColumnPlan, Plan
from pagelog.learning.signals.values import looks_like_link
from pagelog.learning.synthesis.field_rules import Choice
from pagelog.learning.synthesis.pagination import next_page
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Element
from pagelog.page.urls import URL_ATTRIBUTES
from pagelog.records.hints import Hints
from pagelog.records.keys import infer_key
from pagelog.records.reading import guess_type
from pagelog.records.schema import Field, Type

RECORDS_TYPED = 300


def plan_of(fit: Fit) -> Plan:
    records = spread(fit.records, RECORDS_TYPED)
    columns = [column_of(name, choice, records) for name, choice in fit.choices.items()]
    if not fit.record:
        return Plan((), tuple(columns))
    rows = [
        {name: next((hit.text for hit in choice.read(case)), None) for name, choice in fit.choices.items()}
        for case in records
    ]
    key = infer_key(rows, Field("item", fields=tuple(Field(one.name, one.type, one.count) for one in columns)))
    columns = [replace(column, count="one") if column.name in key else column for column in columns]
    page = next(iter(fit.examples)).page
    nodes = [case.item for case in fit.records if case.page is page and isinstance(case.item, Element)]
    return Plan(fit.record, tuple(columns), key, next_page(page, nodes), keep=fit.keep)


def column_of(name: str, choice: Choice, records: Sequence[Case]) -> ColumnPlan:
    texts = [hit.text for case in records for hit in choice.read(case)]
    kind = _type_of(choice, texts, Hints(choice.judge.examples[0].page))
    if choice.judge.is_list:
        return ColumnPlan(name, choice.rules, kind, "any")
    # A second match may show only in a record that was not in the sample.
    rules = (
        replace(way, pick=1) if any(len({hit.text for hit in case.read(way)}) > 1 for case in records) else way
        for way in choice.rules
    )
    return ColumnPlan(name, tuple(rules), kind, "optional")


def _type_of(choice: Choice, texts: list[str], hints: Hints) -> Type | None:
    """None for text, which needs no declaration."""
    attributes = {(way.attribute or "").removeprefix("data-") for way in choice.rules}
    is_text = any(not way.attribute and way.json is None and not way.regex for way in choice.rules)
    is_link = attributes <= URL_ATTRIBUTES and not any(way.regex for way in choice.rules)
    if is_link or (not is_text and texts and all("/" in text and looks_like_link(text) for text in texts)):
        return "url"
    guessed = guess_type(texts, hints)
    return None if guessed == "text" else guessed
