"""The commonest record has fields that are each one selector, matching one element. This reads such records a whole
column at a time, with nothing in between. Each value is still found inside its own record."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pagelog.elog.checker import Checked
from pagelog.elog.evaluation import Evaluation
from pagelog.elog.extractions import attribute_name
from pagelog.elog.items import Span
from pagelog.elog.minimal import Keep, in_ranges, kept
from pagelog.elog.paths import native_selector
from pagelog.elog.syntax import Variable
from pagelog.elog.values import Reader
from pagelog.page import Element, text_of
from pagelog.page.urls import URL_ATTRIBUTES, resolve
from pagelog.records.schema import Type

Column = list[list[Any]]  # in each record, no element or one
ColumnReader = Callable[[Evaluation, Column], list[object]]

_ONE_AT_MOST = (((1, 1),), ((-1, -1),))


@dataclass(frozen=True, slots=True)
class Shortcut:
    name: str
    selector: str
    read: ColumnReader
    pick: tuple[tuple[int, int], ...]  # the range that chooses among several elements
    keep: Keep


def columns_of(
    evaluation: Evaluation, shortcuts: Sequence[Shortcut], records: list[Element]
) -> list[list[object]] | None:
    """Each field's values, or None if some record has several for one field."""
    columns = []
    for shortcut in shortcuts:
        selector = shortcut.selector
        column: Column = [record.select(selector) for record in records]
        if max(map(len, column)) > 1:
            if not shortcut.pick:
                return None
            column = [in_ranges(kept(evaluation, found, shortcut.keep), shortcut.pick) for found in column]
        columns.append(column)
    return [shortcut.read(evaluation, column) for shortcut, column in zip(shortcuts, columns, strict=True)]


def shortcut(checked: Checked, pattern: str, parent: str, name: str, read: Reader, raw: bool) -> Shortcut | None:
    rules, declared = checked.rules[pattern], checked.declared
    if len(rules) > 1 or rules[0].parents != [parent] or declared.removed:
        return None
    rule, atom, ranges = rules[0], rules[0].body[0].atom, rules[0].rule.ranges
    ends = (Variable(rule.scope), Variable(rule.target))
    if len(rule.body) > 1 or (ranges and ranges not in _ONE_AT_MOST) or (atom.args[0], atom.args[-1]) != ends:
        return None
    type_, keep = declared.types.get(pattern), declared.keep.get(pattern, "innermost")
    match atom.name, atom.args[1:-1]:
        case "subelem", (path,) if selector := native_selector(path):
            return Shortcut(name, selector, _texts if _is_text(type_, raw) else _each(read), ranges, keep)
        case "subatt", (path, attribute) if selector := native_selector(path):
            if attribute_name(attribute) not in ("elementtext", "colno"):
                # Its range counts values, not elements, so it cannot choose among these.
                return Shortcut(name, selector, _attributes(attribute_name(attribute), type_, read, raw), (), keep)
    return None


def _is_text(type_: Type | None, raw: bool) -> bool:
    return type_ in (None, "text") or (raw and type_ != "url")


def _texts(_: Evaluation, column: Column) -> list[object]:
    return [(text_of(found[0]) or None) if found else None for found in column]


def _each(read: Reader) -> ColumnReader:
    return lambda evaluation, column: [read(evaluation, found[0]) if found else None for found in column]


def _attributes(name: str, type_: Type | None, read: Reader, raw: bool) -> ColumnReader:
    def texts(_: Evaluation, column: Column) -> list[object]:
        return [(" ".join(found[0].attr(name, "").split()) or None) if found else None for found in column]

    def written_links(_: Evaluation, column: Column) -> list[object]:
        return [(found[0].attr(name, "").strip() or None) if found else None for found in column]

    def links(evaluation: Evaluation, column: Column) -> list[object]:
        base, values = evaluation.page.base, [found[0].attr(name, "") if found else "" for found in column]
        return [resolve(base, value) if value.strip() else None for value in values]

    def typed(evaluation: Evaluation, element: Any) -> object:
        value = element.attr(name, "")
        return read(evaluation, Span(value, 0, len(value), element, name)) if value.strip() else None

    if name in URL_ATTRIBUTES and type_ in (None, "url"):
        return written_links if raw else links
    return texts if _is_text(type_, raw) else _each(typed)
