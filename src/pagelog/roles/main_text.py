"""The roles of any page: its main text, with a line for each paragraph, and its heading."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence, Set
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pagelog.page import Document, Element, Node, Page, lines_of, text_of
from pagelog.page.text import UNSEEN, is_hidden
from pagelog.page.tree import lineage
from pagelog.roles.furniture import MAIN, Furniture

if TYPE_CHECKING:
    from pagelog.page.pdf import Pdf

# Some page builders mark just a stub as the main part, and put a whole article beside it. These are in characters.
STUB, ARTICLE = 200, 1000
# A reader can open these, so their clauses count though they are hidden at first.
_PANELS = (
    "[role=tabpanel], [role=region], [aria-labelledby], [class*=accordion i], [class*=collaps i], [class*=answer i],"
    " [class*=panel i], [class*=tab-pane]"
)
_STREAMED = "div[hidden][id^='S:']"  # React sends the late parts of a page so, and a script shows them
_TAG = re.compile(
    r"<(?:!doctype|\?xml|html|head|body|div|p|h[1-6]|table|ul|br|a|span|script)[\s/>]|</\w+>", re.IGNORECASE
)
_STARTS_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE).match
_pdfs: WeakKeyDictionary[Page, Pdf] = WeakKeyDictionary()


def main_text(page: Page, scope: Sequence[Node] = (), removed: Set[Node] = frozenset()) -> str:
    """The text of a page, or of some of its nodes, without what stands around it. It is "" if there is none."""
    if _is_whole(scope) and (lines := plain_lines(page)) is not None:
        return "\n".join(lines)
    if not _is_whole(scope):
        return _text_in(scope, removed)
    text = _text_in(text_roots(page), removed)
    if len(text) < STUB and len(whole := _text_in(page.document.select("body"), removed)) > ARTICLE:
        return whole
    return text


def _text_in(roots: Sequence[Node], removed: Set[Node]) -> str:
    elements = [root for root in roots if isinstance(root, Element)]
    skip = {*removed, *(part for root in elements for part in Furniture(root).parts())}
    return "\n".join(lines_of(*roots, skip=skip, shown={panel for root in elements for panel in _panels(root)}))


def heading(page: Page, scope: Sequence[Node] = (), removed: Set[Node] = frozenset()) -> str:
    """The heading of that text. For a page without one, its title; for plain text, its first line."""
    if page.is_pdf:
        return pdf_of(page).title
    if _is_whole(scope) and (lines := plain_lines(page)) is not None:
        return lines[0] if lines and not page.is_json else ""
    roots = text_roots(page) if _is_whole(scope) else scope
    found = [one for root in roots for one in root.select("h1" if _is_whole(scope) else "h1, h2, h3")]
    found.sort(key=lambda one: one.select_one("a[href]") is not None)  # a logo is a link
    found += page.document.select("head > title") if _is_whole(scope) else []
    return next(filter(None, (text_of(one) for one in found if one not in removed)), "")


def plain_lines(page: Page) -> Sequence[str] | None:
    """The lines of a page that has no markup: a PDF, JSON or plain text. None for any other."""
    if page.is_pdf:
        return pdf_of(page).paragraphs
    if page.is_json and (lines := _json_lines(page.source)) is not None:
        return lines
    is_declared = page.media_type.startswith("text/") and not page.media_type.endswith(("html", "xml"))
    if not _STARTS_HTML(page.source) if is_declared else not page.media_type and not _TAG.search(page.source):
        return [
            line for line in (" ".join(line.split()) for line in page.source.replace("\0", "").splitlines()) if line
        ]
    return None


def text_roots(page: Page) -> list[Element]:
    """What the page marks as its main part, after its heading if that stands outside. Else its body."""
    marked = [one for one in page.document.select(MAIN) if _is_shown(one) and text_of(one)]
    mains = [one for one in marked if not any(outer in marked for outer in one.ancestors)]
    if not mains:
        return page.document.select("body")
    h1 = page.document.select_one("h1:not(:has(a))")
    if h1 is None or any(main.select_one("h1") for main in mains) or h1.closest("nav, dialog, [role=dialog]"):
        return mains
    # The block of a heading often has the text's date or version too.
    block = h1.parent
    is_own = isinstance(block, Element) and not block.select_one(f"nav, {MAIN}")
    return [block if is_own and isinstance(block, Element) else h1, *mains]


def _is_shown(element: Element) -> bool:
    return not any(is_hidden(outer) and not outer.matches(_STREAMED) for outer in lineage(element))


def _is_whole(scope: Sequence[Node]) -> bool:
    return not scope or isinstance(scope[0], Document)


def _panels(root: Element) -> Iterator[Element]:
    opened = {name for one in root.select("[aria-controls]") for name in (one.attr("aria-controls") or "").split()}
    for one in root.select("[hidden], [style*=none i]"):
        if one.tag not in UNSEEN and (one.attr("id") in opened or one.matches(f"{_PANELS}, {_STREAMED}")):
            yield one


def pdf_of(page: Page) -> Pdf:
    from pagelog.page.pdf import read_pdf  # pypdf is slow to load

    if page not in _pdfs:
        assert isinstance(page.data, bytes)
        _pdfs[page] = read_pdf(page.data, page.url or "The input")
    return _pdfs[page]


def _json_lines(source: str) -> list[str] | None:
    """A line for each value, after the names that lead to it. Names are sorted, since servers shuffle them."""
    try:
        stack = [("", json.loads(source, parse_float=str, parse_int=str))]
    except (ValueError, RecursionError):
        return None
    lines = []
    while stack:
        path, value = stack.pop()
        if isinstance(value, dict) and value:
            stack += [(f"{path}.{name}" if path else name, value[name]) for name in sorted(value, reverse=True)]
        elif isinstance(value, list) and value:
            stack += [(path, member) for member in reversed(value)]
        else:
            text = value if isinstance(value, str) else json.dumps(value)
            line = " ".join((f"{path}: {text}" if path else text).replace("\0", "").split())
            lines.append(line.encode(errors="replace").decode())
    return [line for line in lines if line]
