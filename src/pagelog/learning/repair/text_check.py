"""Check a wrapper that takes a page's text. No redesign breaks it, but a notice may stand in for the text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pagelog.elog import ElogWrapper
from pagelog.page import Page, lines_of
from pagelog.page.folding import fold_text
from pagelog.records.text_diff import words
from pagelog.records.wrapper import Wrapper
from pagelog.roles import TEXT_ROLES
from pagelog.roles.main_text import heading, main_text, plain_lines

KEPT = 0.5  # of a text's phrases, or a frame's lines, by which it is known again
NOTICE = 1500  # bytes of UTF-8. A block page, an error or a notice is seldom longer.
SHRUNK = 0.5  # of the length of the text that a notice stands in for
_PHRASE = 3  # words
_CHALLENGES = "input[type=password], [data-sitekey], [class*=captcha i], [id*=captcha i], [src*=captcha i]"


def is_text_wrapper(wrapper: Wrapper) -> bool:
    """Whether a wrapper gives one record, with just a page's text and its heading."""
    if not isinstance(wrapper, ElogWrapper):
        return False
    checked = wrapper.checked
    roles = [checked.role(name) for name in checked.rules if checked.kinds[name] != "document"]
    return "text" in roles and all(role in TEXT_ROLES for role in roles) and len(checked.rules) == len(roles) + 1


def text_of_page(wrapper: Wrapper, page: Page, params: Mapping[str, str] | None) -> str:
    """What the wrapper takes for the page's text."""
    assert isinstance(wrapper, ElogWrapper)
    checked = wrapper.checked
    names = [checked.declared.names.get(name, name) for name in checked.rules if checked.role(name) == "text"]
    return "\n".join(str(row[name]) for row in wrapper.extract(page, params=params) for name in names if row.get(name))


def stands_in(good: Page, page: Page) -> bool:
    """Whether a page shows something else in place of the good page's text, as opposed to a new version of it."""
    old, new = main_text(good), main_text(page)
    if not new:
        return bool(old)
    was, phrases = _phrases(old), _phrases(new)
    shared, size = len(was & phrases), len(new.encode())
    if shared >= KEPT * len(was) and (good.is_json == page.is_json):
        return False
    has_markup = plain_lines(page) is None
    if has_markup != (plain_lines(good) is None) or good.is_json != page.is_json:
        return size < NOTICE or has_markup
    if page.is_pdf:  # no site makes a PDF of its errors
        return False
    if page.is_json:
        return len(_names(old) & _names(new)) < KEPT * len(_names(old))
    is_shrunk = size < min(NOTICE, SHRUNK * len(old.encode()))
    if shared >= KEPT * len(phrases) and len(new.splitlines()) > 2:  # clauses were struck out
        return False
    if is_shrunk or (size < NOTICE and _count(page, _CHALLENGES) > _count(good, _CHALLENGES)):
        return True
    has_heading = fold_text(heading(good)) == fold_text(heading(page))
    return has_markup and not has_heading and size < NOTICE and not _is_in_frame(good, old, page, new)


def _is_in_frame(good: Page, old: str, page: Page, new: str) -> bool:
    """Whether a short text under a new heading stands in the site's frame, on a page with the old title."""
    frame = set(lines_of(good.document)) - set(old.splitlines())
    return len(frame.intersection(lines_of(page.document))) >= KEPT * len(frame) and _title(good) == _title(page)


def _title(page: Page) -> str:
    return "".join(fold_text(title.text) for title in page.document.select("head > title"))


def _count(page: Page, selector: str) -> int:
    return len(page.document.select(selector))


def _names(text: str) -> set[str]:
    """The outermost names in the text of a JSON page."""
    return set(re.findall(r"^([^\n.:]+)[^\n]*: ", text, re.MULTILINE))


def _phrases(text: str) -> set[tuple[str, ...]]:
    found = words(re.sub(r"\d+", "0", text.lower()))
    return set(zip(*(found[at:] for at in range(_PHRASE)), strict=False)) or {tuple(found)}
