"""The commonest field is one selector that matches one element. This reads it with nothing in between."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from pagelog.elog.checker import Checked
from pagelog.elog.evaluation import Evaluation
from pagelog.elog.extractions import attribute_name
from pagelog.elog.items import Span
from pagelog.elog.paths import native_selector
from pagelog.elog.syntax import Variable
from pagelog.elog.values import Reader
from pagelog.page import Element, text_of
from pagelog.page.urls import URL_ATTRIBUTES, resolve
from pagelog.records.schema import Type

_ONLY_MATCH = ((), ((1, 1),), ((-1, -1),))  # the ranges that keep a lone match


@dataclass(frozen=True, slots=True)
class Shortcut:
    """It holds in an element in which the selector matches at most once."""

    name: str
    selector: str
    read: Callable[[Evaluation, Element], object]


def shortcut(checked: Checked, pattern: str, parent: str, name: str, read: Reader, raw: bool) -> Shortcut | None:
    rules = checked.rules[pattern]
    if len(rules) > 1 or rules[0].parents != [parent] or checked.declared.removed:
        return None
    rule, atom = rules[0], rules[0].body[0].atom
    ends = (Variable(rule.scope), Variable(rule.target))
    if len(rule.body) > 1 or rule.rule.ranges not in _ONLY_MATCH or (atom.args[0], atom.args[-1]) != ends:
        return None
    type_ = checked.declared.types.get(pattern)
    match atom.name, atom.args[1:-1]:
        case "subelem", (path,) if selector := native_selector(path):
            is_text = type_ in (None, "text") or (raw and type_ != "url")
            return Shortcut(name, selector, _text if is_text else read)
        case "subatt", (path, attribute) if selector := native_selector(path):
            if attribute_name(attribute) not in ("elementtext", "colno"):
                return Shortcut(name, selector, _attribute(attribute_name(attribute), type_, read, raw))
    return None


def _text(_: Evaluation, element: Element) -> object:
    return text_of(element) or None


def _attribute(name: str, type_: Type | None, read: Reader, raw: bool) -> Callable[[Evaluation, Element], object]:
    def link(evaluation: Evaluation, element: Element) -> object:
        value = element.attr(name)
        return resolve(evaluation.page.base, value) if value and not value.isspace() else None

    def text(_: Evaluation, element: Element) -> object:
        return " ".join((element.attr(name) or "").split()) or None

    def typed(evaluation: Evaluation, element: Element) -> object:
        value = element.attr(name)
        return read(evaluation, Span(value, 0, len(value), element, name)) if value and not value.isspace() else None

    def written_link(_: Evaluation, element: Element) -> object:
        return (element.attr(name) or "").strip() or None

    if name in URL_ATTRIBUTES and type_ in (None, "url"):
        return written_link if raw else link
    return text if type_ in (None, "text") or (raw and type_ != "url") else typed
