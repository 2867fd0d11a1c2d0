"""From an instance to a field's value."""

from __future__ import annotations

import copy
import html
import re
from collections.abc import Callable
from functools import partial

from pagelog.elog.evaluation import Evaluation
from pagelog.elog.items import SOURCE, Item, Json, Region, Span
from pagelog.elog.links import link_of
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.order import is_text_run
from pagelog.page.scripts import ENTITY
from pagelog.page.text import text_of_all
from pagelog.page.urls import URL_ATTRIBUTES
from pagelog.records.reading import Unreadable, reader
from pagelog.records.schema import Type
from pagelog.records.wrapper import Problem

Reader = Callable[[Evaluation, Item], object]  # None for a blank instance

_AMOUNTS = ("integer", "number", "money")
_WHOLE_PART = re.compile(r"[0-9]+(?:[.,'’\s][0-9]{3})*[.,]?\s?\Z")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?").fullmatch
_HAS_DECIMALS = re.compile(r"[0-9][.,][0-9]{1,2}\s?\Z").search


class Unread:
    """Stands for a value that was there, but could not be read and has been reported."""

    def __reduce__(self) -> str:
        return "UNREAD"


UNREAD = Unread()


def value_reader(name: str, type_: Type | None, raw: bool) -> Reader:
    if type_ == "url":
        return _written_link if raw else _link
    if type_ is None:
        return partial(_undeclared, _written_link if raw else _link)
    if raw or type_ == "text":
        return _text
    return _markup if type_ == "html" else _typed(name, type_)


def _text(evaluation: Evaluation, item: Item) -> str | None:
    if type(item) is Element and not evaluation.removed:
        return text_of(item) or None
    text = evaluation.text(item)
    if isinstance(item, Span) and item.part == SOURCE:
        text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return " ".join(text.split()) or None


def _undeclared(link: Reader, evaluation: Evaluation, item: Item) -> object:
    is_link = type(item) is Span and item.part in URL_ATTRIBUTES and item.end - item.start == len(item.base)
    return link(evaluation, item) if is_link else _text(evaluation, item)


def _written_link(evaluation: Evaluation, item: Item) -> str | None:
    link = link_of(evaluation, item, ("href", "src")) if isinstance(item, Node | Region) else None
    if link is None and isinstance(item, Span) and item.part in URL_ATTRIBUTES:
        link = item.text
    if link is not None:
        return link.strip() or None
    text = _text(evaluation, item)
    is_prose = isinstance(item, Node | Region) and text and (" " in text or not {"/", "."} & set(text))
    return None if is_prose else text


def _link(evaluation: Evaluation, item: Item) -> str | None:
    link = item.text if type(item) is Span and item.part in URL_ATTRIBUTES else _written_link(evaluation, item)
    return link and evaluation.page.absolute(link)


def _markup(evaluation: Evaluation, item: Item) -> str | None:
    if not isinstance(item, Node | Region):
        return evaluation.text(item).strip() or None
    nodes = ((item.element,) if item.element else item.nodes) if isinstance(item, Region) else (item,)
    skip = evaluation.skipped(item)
    return "".join(_pruned(node, skip).html for node in nodes if node not in skip).strip() or None


def _pruned(node: Node, skip: frozenset[Node]) -> Node:
    if not skip:
        return node
    twin = copy.deepcopy(node)
    for part in [part for original, part in zip(node.descendants, twin.descendants, strict=True) if original in skip]:
        part.extract()
    return twin


def _typed(name: str, type_: Type) -> Reader:
    read = reader(type_)
    text_from = partial(_amount_text, type_ == "money") if type_ in _AMOUNTS else _stated_text

    def value(evaluation: Evaluation, item: Item) -> object:
        if type(item) is Element and type_ in _AMOUNTS and item.select_one("*") is None:
            text = " ".join(item.text.split())
        else:
            text = text_from(evaluation, item) or ""
        if not text:
            return None
        try:
            is_machines = type(item) is not Element and _is_for_programs(item, text)
            return read(text, evaluation.hints.machine if is_machines else evaluation.hints)
        except Unreadable as error:
            evaluation.problems.append(Problem("value", f"{name}: {error}", evaluation.page.url, name))
            return UNREAD

    return value


def _is_for_programs(item: Item, text: str) -> bool:
    """A plain number in JSON or microdata follows no locale."""
    in_data = isinstance(item, Json) or (isinstance(item, Span) and item.part == "content")
    return in_data and bool(_PLAIN_NUMBER(text))


def _stated_text(evaluation: Evaluation, item: Item) -> str | None:
    stated = item.attr("datetime") if type(item) is Element and item.tag == "time" else None
    return stated or _text(evaluation, item)


def _amount_text(is_money: bool, evaluation: Evaluation, item: Item) -> str | None:
    """Markup can say what plain text cannot: a price is struck out, two digits are cents, a digit is a footnote."""
    if not isinstance(item, Element | Region):
        return _text(evaluation, item)
    roots, skip = item.nodes if isinstance(item, Region) else (item,), evaluation.skipped(item)
    parts = [node for root in roots for node in (root, *root.descendants) if node not in skip]
    struck = {node for node in parts if isinstance(node, Element) and node.tag in ("del", "s", "strike")} - {item}
    skip |= {node for element in struck for node in (element, *element.descendants)}
    runs = [node for node in parts if isinstance(node, Text) and node not in skip and is_text_run(node)]
    text = text_of_all(roots, skip)[item.lead if isinstance(item, Region) else 0 :]
    at = 0
    for run in runs:
        word, raised = run.data.strip(), run.parent is not None and run.parent.closest("sup") is not None
        if (found := text.find(" ".join(word.split()), at)) < 0:
            continue
        head, tail = text[:found], text[found + len(word) :]
        whole = _WHOLE_PART.search(head) if word.isascii() and word.isdigit() else None
        if whole and len(word) == 2 and (is_money or raised) and not _HAS_DECIMALS(head):
            return f"{head[: whole.start()]}{re.sub('[^0-9]', '', whole[0])}.{word}{tail}"
        if whole and raised:
            return head + tail
        at = found + len(word)
    return text.strip() or (_text(evaluation, item) if struck else None)
