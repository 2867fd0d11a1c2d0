"""The wrapper for any page's text, and whether a page has little else."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import quote
from pagelog.errors import UsageError
from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.discovery.lists import SURE, find_records
from pagelog.learning.signals.formats import LONGEST_TITLE
from pagelog.learning.signals.sampling import HALF, mostly
from pagelog.page import Element, Node, Page, lines_of
from pagelog.page.selectors import css_mistake, xpath_mistake
from pagelog.page.text import text_of_all
from pagelog.roles.main_text import main_text

DWARFS = 4  # times as much prose as a list has text. Then the list only illustrates it.

_TEMPLATE = """\
page(S, X)  <- getDocument(S = $1, X)
title(S, X) <- page(_, S), subelem(S, role("heading"), X)
text(S, X)  <- page(_, S), subelem(S, {path}, X)

@field title: text optional
@field text: text one
@ignore title
"""
_LEADS_ON = "a[href]:not([href^='#']), [onclick]"
_ENDS_SENTENCE = re.compile(r"[.!?;:。！？；।؟][\"'”’)」]?$").search
_LOOKS_LIKE_XPATH = re.compile(r"\.{0,2}/|\(|[\w-]+\(").match


def text_wrapper(selector: str | None = None) -> ElogWrapper:
    """A wrapper for one record with a `title` and a `text`: the main text, or that of a CSS selector or an XPath."""
    path = 'role("text")' if selector is None else f"text({_path(selector.strip())})"
    return ElogWrapper(_TEMPLATE.format(path=path))


def _path(selector: str) -> str:
    if not selector:
        raise UsageError("The selector is empty. Give a CSS selector or an XPath, or none for the main text.")
    is_xpath = bool(_LOOKS_LIKE_XPATH(selector))
    if mistake := xpath_mistake(selector) if is_xpath else css_mistake(selector):
        raise UsageError(f"The selector `{selector}` cannot be used: {mistake}")
    return f"{'xpath' if is_xpath else 'css'}({quote(selector)})"


def is_mostly_text(page: Page) -> bool:
    """Whether a page is neither a list nor a product, so that its text is what a watch should take."""
    if page.is_pdf or not (found := find_records(page)):
        return True
    main = found[0]
    if not main.nodes:  # a product, a feed or a list in JSON
        return False
    types = _filled_types(main)
    if {"money", "url"} <= types:
        return False
    nodes = {node for record in main.nodes for node in record}
    whole, rest = main_text(page), main_text(page, removed=nodes)
    prose, is_beside = _in_sentences(rest.splitlines()), rest == whole
    if prose > DWARFS * _size(main) or (is_beside and prose > HALF * len(rest) and main.score < SURE):
        return True
    if mostly(_is_of_record(record) for record in main.nodes):
        return False
    lines = [line for record in main.nodes for line in lines_of(*record)]
    return types <= {"text", "integer", "number"} and _in_sentences(lines) > HALF * sum(map(len, lines))


def _is_of_record(nodes: Sequence[Node]) -> bool:
    """Whether a list's member has parts as a row does, or leads to another page. Few clauses do either."""
    has_parts = isinstance(nodes[0], Element) and nodes[0].tag in ("tr", "table", "ul", "dl")
    return has_parts or any(node.select_one(_LEADS_ON) for node in nodes)


def _filled_types(found: DiscoveredList) -> set[str]:
    """The types of the columns that most records fill. A link to a place in the page, as a clause has, is none."""
    return {
        column.type or "text"
        for column in found.plan.columns
        if mostly((row.get(column.name) and not str(row[column.name]).startswith("#") for row in found.rows), HALF)
    }


def _size(found: DiscoveredList) -> int:
    return sum(len(text_of_all(record)) for record in found.nodes)


def _in_sentences(lines: Iterable[str]) -> int:
    """The length of the lines that are prose."""
    return sum(len(line) for line in lines if len(line) > LONGEST_TITLE or _ENDS_SENTENCE(line))
