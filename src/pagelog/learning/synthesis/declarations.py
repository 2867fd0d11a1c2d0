"""Infer a wrapper's declarations from the values that its rules give: types, counts and the key."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from pagelog.learning.model import ColumnPlan, RuleBody
from pagelog.learning.signals.formats import is_price, looks_like_link
from pagelog.learning.signals.sampling import WIDE_SAMPLE
from pagelog.learning.synthesis.field_rules import FieldRules
from pagelog.learning.synthesis.field_scoring import gives_several
from pagelog.learning.synthesis.names import PRICES, is_code_name
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.page.urls import URL_ATTRIBUTES
from pagelog.records.keys import infer_key
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import Unreadable, guess_type, reader
from pagelog.records.schema import Field, Record, Type
from pagelog.roles import ROLE_TYPES


def column_plan(name: str, field: FieldRules, records: Sequence[Case]) -> ColumnPlan:
    """A synthesised field with its type and count. Text is left undeclared."""
    texts = [found.text for case in records for found in field.read(case)]
    inferred = infer_type(name, field.rules, texts, field.scorer.examples[0].runner.evaluation.hints)
    type = None if inferred == "text" else inferred
    if field.scorer.spec.is_list:
        return ColumnPlan(name, field.rules, type, "any")
    # A second match may show only in a record that was not in the sample.
    rules = (
        rule._replace(pick=1) if any(gives_several(one, rule) for one in records) else rule for rule in field.rules
    )
    return ColumnPlan(name, tuple(rules), type, "optional")


def infer_type(name: str, rules: Sequence[RuleBody], values: Iterable[str], hints: LocaleHints) -> Type:
    if role := rules[0].role:
        return ROLE_TYPES.get(role, "text")
    texts = list(dict.fromkeys(values))[:WIDE_SAMPLE]
    if _are_links(rules, texts):
        return "url"
    type = guess_type(texts, hints if rules[0].json is None else hints.machine)
    if type in ("integer", "number") and (name == "title" or is_code_name(name)):
        return "text"
    if type != "text" or not texts:
        return type
    if name in PRICES and all(is_price(text) and is_readable(text, "money", hints) for text in texts):
        return "money"
    counted = re.compile(rf"\d[\d.,]* {re.escape(name.removesuffix('s'))}s?", re.IGNORECASE)
    return "integer" if all(counted.fullmatch(text) and is_readable(text, "integer", hints) for text in texts) else type


def key_among(columns: Iterable[ColumnPlan], rows: Sequence[Record]) -> tuple[str, ...]:
    """The columns that best tell the rows apart, if any do."""
    return infer_key(rows, Field("item", fields=tuple(Field(one.name, one.type, one.count) for one in columns)))


def with_required(columns: Iterable[ColumnPlan], names: Container[str]) -> tuple[ColumnPlan, ...]:
    return tuple(replace(column, count="one") if column.name in names else column for column in columns)


def is_readable(text: str, type: Type, hints: LocaleHints) -> bool:
    try:
        reader(type)(text, hints)
    except Unreadable:
        return False
    return True


def _are_links(rules: Sequence[RuleBody], texts: list[str]) -> bool:
    if all((rule.attribute or "").removeprefix("data-") in URL_ATTRIBUTES and not rule.regex for rule in rules):
        return True
    is_shown_text = any(not rule.attribute and rule.json is None and not rule.regex for rule in rules)
    return bool(texts) and not is_shown_text and all("/" in text and looks_like_link(text) for text in texts)
