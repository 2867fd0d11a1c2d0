"""Comparisons. Text is read as the kind of value that it is compared with; what cannot be read compares false."""

from __future__ import annotations

import operator
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from pagelog.elog.evaluation import Bindings, Evaluation
from pagelog.elog.items import Json, Region, Span
from pagelog.elog.syntax import Number, Parameter, String, Term, Variable
from pagelog.page import Node
from pagelog.records.reading import Unreadable, reader
from pagelog.records.schema import Type
from pagelog.records.values import Money

Operand = Callable[[Evaluation, Bindings], object]

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_READ_AS: tuple[tuple[type, Type], ...] = (
    (Money, "money"),
    (Decimal, "money"),
    (datetime, "datetime"),
    (date, "date"),
    (timedelta, "duration"),
)
_ORDERED_TEXTS: tuple[Type, ...] = ("date", "money")


def operand(term: Term) -> Operand:
    match term:
        case Number(value) | String(value):
            return lambda *_: value
        case Parameter(name):
            return lambda evaluation, _: evaluation.parameter(name)
    assert isinstance(term, Variable)
    return lambda evaluation, bindings: _value(evaluation, bindings[term.name])


def _value(evaluation: Evaluation, item: Any) -> object:
    if isinstance(item, Span | Json) and type(item.value) in (int, Decimal):
        return Decimal(item.value)  # type: ignore[arg-type]
    if isinstance(item, Span) and item.value is not None:
        return item.value
    return " ".join(evaluation.text(item).split())


def comparison(name: str, left: Term, right: Term) -> Callable[[Evaluation, Bindings], bool]:
    compare, first, second = _OPERATORS[name], operand(left), operand(right)
    names = [term.name for term in (left, right) if isinstance(term, Variable)]

    def holds(evaluation: Evaluation, bindings: Bindings) -> bool:
        trees = [item for name in names if isinstance(item := bindings[name], Node | Region)]
        if len(trees) == 2 and name in ("=", "!="):
            return compare(*trees)
        values = first(evaluation, bindings), second(evaluation, bindings)
        types = [type_ for kind, type_ in _READ_AS if any(isinstance(value, kind) for value in values)]
        if not types and name in ("=", "!="):
            return compare(*values)
        readings = (_read(evaluation, values, type_) for type_ in types[:1] or _ORDERED_TEXTS)
        if read := next(filter(None, readings), None):
            return _compared(compare, *read)
        return not types and not any(char.isdigit() for value in values for char in str(value)) and compare(*values)

    return holds


def _read(evaluation: Evaluation, values: tuple[object, object], type_: Type) -> list[object] | None:
    try:
        return [reader(type_)(value, evaluation.hints) if isinstance(value, str) else value for value in values]
    except Unreadable:
        return None


def _compared(compare: Callable[[Any, Any], bool], *values: object) -> bool:
    if len({value.currency for value in values if isinstance(value, Money)} - {None}) > 1:
        return compare is operator.ne
    if not all(isinstance(value, datetime) for value in values):
        values = tuple(value.date() if isinstance(value, datetime) else value for value in values)
    try:
        return compare(*(value.amount if isinstance(value, Money) else value for value in values))
    except TypeError:  # a date with a number, or a time with a zone and one without
        return False
