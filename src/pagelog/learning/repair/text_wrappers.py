"""Check and repair a wrapper that takes a page's text. A notice may stand in for the text, or its selector break."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pagelog.elog import ElogWrapper
from pagelog.elog.syntax import Call
from pagelog.learning.model import RuleBody, css
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.rule_replacement import with_rules_replaced
from pagelog.learning.synthesis.selector_candidates import is_positional, selectors_for
from pagelog.page import Page, lines_of, text_of
from pagelog.page.folding import fold_text
from pagelog.page.selectors import select
from pagelog.page.tree import lineage
from pagelog.records.text_diff import words
from pagelog.records.wrapper import Wrapper
from pagelog.roles import TEXT_ROLES
from pagelog.roles.main_text import heading, main_text, plain_lines

KEPT = 0.5  # of a text's phrases, or a frame's lines, by which it is known again
NOTICE = 1500  # bytes of UTF-8. A block page, an error or a notice is seldom longer.
SHRUNK = 0.5  # of the length of the text that a notice stands in for
FEWEST_LINES = 8  # of a short document, as opposed to a notice
LEVELS, TRIED = 8, 20  # the elements around the text's first line, and the selectors for each
_PHRASE = 3  # words
_CHALLENGES = "input[type=password], [data-sitekey], [class*=captcha i], [id*=captcha i], [src*=captcha i]"
_FAILURE = re.compile(
    r"(?:could not|couldn.t|cannot) be (?:loaded|displayed)|(?:failed|unable) to load|something went wrong"
    r"|error (?:has )?occurred|enable javascript|^loading\W*$|fehler (?:ist )?aufgetreten|erreur est survenue",
    re.IGNORECASE | re.MULTILINE,
)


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
    names = [wrapper.checked.declared.names.get(name, name) for name in _text_patterns(wrapper)]
    return "\n".join(str(row[name]) for row in wrapper.extract(page, params=params) for name in names if row.get(name))


def with_new_selector(wrapper: Wrapper, good: Page, page: Page, params: Mapping[str, str] | None) -> Wrapper | None:
    """The wrapper with a selector that gives the very text of the good page, if there is one."""
    assert isinstance(wrapper, ElogWrapper)
    lines, pattern = text_of_page(wrapper, good, params).splitlines(), _text_patterns(wrapper)[0]
    starts = [one for one in page.document.select("body *") if lines and text_of(one) == lines[0]]
    holders = [holder for start in starts[-1:] for holder in lineage(start)[:LEVELS]]
    selectors = sorted({option for holder in holders for option in selectors_for(holder, page.document)[:TRIED]})
    for _, selector in selectors:
        if not is_positional(selector) and lines_of(*select(page.document, selector)) == lines:
            body, parent = RuleBody(Call("text", (css(selector),))), next(iter(wrapper.checked.parents(pattern)))
            return with_rules_replaced(wrapper, pattern, parent, [body.text()])
    return None


def _text_patterns(wrapper: ElogWrapper) -> list[str]:
    return [name for name in wrapper.checked.rules if wrapper.checked.role(name) == "text"]


def stands_in(good: Page, page: Page) -> bool:
    """Whether a page shows something else in place of the good page's text, as opposed to a new version of it."""
    old = main_text(good)
    frame = set(lines_of(good.document)) - set(old.splitlines()) if plain_lines(good) is None else set()
    new = "\n".join(line for line in main_text(page).splitlines() if line not in frame)
    if not new:
        return bool(old)
    was, phrases = _phrases(old), _phrases(new)
    shared, has_markup = len(was & phrases), plain_lines(page) is None
    if shared >= KEPT * len(was):
        return False
    if has_markup != (plain_lines(good) is None) or good.is_json != page.is_json:
        return not page.is_pdf and (has_markup or _size(new) < NOTICE)
    if page.is_json:
        return len(_names(old) & _names(new)) < KEPT * len(_names(old))
    was_cut = shared >= KEPT * len(phrases) and new.count("\n") > 1  # clauses were struck out
    if was_cut or page.is_pdf:  # no site makes a PDF of its errors
        return False
    if has_markup and _is_same_page(good, old, frame, page, new):
        return False
    return _size(new) < min(NOTICE, SHRUNK * _size(old)) or (has_markup and _is_other_page(good, old, frame, page, new))


def _is_same_page(good: Page, old: str, frame: set[str], page: Page, new: str) -> bool:
    """Whether a web page keeps its name, its frame and its markup, and has something to say, however short."""
    if new == heading(page) or _count(page, _CHALLENGES) > _count(good, _CHALLENGES):
        return False
    if _FAILURE.search(new) and not _FAILURE.search(old):  # a part of a page can fail under the page's heading
        return False
    markup = PageContent(page).markup.keys()
    has_markup = len(markup & PageContent(good).markup.keys()) >= KEPT * len(markup)
    return _keeps_name(good, old, page) and _keeps_frame(frame, page) and has_markup


def _keeps_name(good: Page, old: str, page: Page) -> bool:
    """Whether a page keeps its own heading or title. A title that is only the site's name is on its errors too."""
    name = fold_text(heading(good))
    has_heading = heading(good) in old.splitlines()
    if has_heading and name == fold_text(heading(page)):
        return True
    has_parts = any(re.search(r"\s[-–—|·:»]+\s", title.text) for title in good.document.select("head > title"))
    return _title(good) == _title(page) and (has_parts or (has_heading and name in _title(good)))


def _keeps_frame(frame: set[str], page: Page) -> bool:
    return len(frame.intersection(lines_of(page.document))) >= KEPT * len(frame)


def _is_other_page(good: Page, old: str, frame: set[str], page: Page, new: str) -> bool:
    """Whether a web page with a new text, which is too long to tell by that, is not the one that was there."""
    is_short, has_title = _size(new) < NOTICE, _title(good) == _title(page)
    if is_short and _count(page, _CHALLENGES) > _count(good, _CHALLENGES):
        return True
    if fold_text(heading(good)) == fold_text(heading(page)):
        return False
    if not is_short:
        return not has_title and _size(new) < SHRUNK**2 * _size(old)
    if has_title and _keeps_frame(frame, page):
        return False
    return len(new.splitlines()) < FEWEST_LINES or _links(good).isdisjoint(_links(page))


def _size(text: str) -> int:
    """In bytes, by which a text is about as long in any script."""
    return len(text.encode(errors="replace"))


def _links(page: Page) -> set[str | None]:
    return {link.attr("href") for link in page.document.select("a[href]:not([href^='#']), link[href]")}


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
