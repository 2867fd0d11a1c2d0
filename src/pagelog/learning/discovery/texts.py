"""The wrapper for any page's text, and whether a page has little else."""

from __future__ import annotations

import re

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import quote
from pagelog.errors import UsageError
from pagelog.learning.discovery.lists import find_records
from pagelog.page import Page
from pagelog.page.selectors import css_mistake, xpath_mistake

_TEMPLATE = """\
page(S, X)  <- getDocument(S = $1, X)
title(S, X) <- page(_, S), subelem(S, role("heading"), X)
text(S, X)  <- page(_, S), subelem(S, {path}, X)

@field title: text optional
@field text: text one
@ignore title
"""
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
    return page.is_pdf or not find_records(page)
