"""Notice a next-page rule that has lost its link, and write a new one."""

from __future__ import annotations

import re

from pagelog.elog import Item, Region
from pagelog.learning.model import RuleBody, css
from pagelog.learning.repair.field_search import BY_POSITION
from pagelog.learning.repair.page_content import View, names_of, nodes_of
from pagelog.learning.repair.page_sets import ElogSample
from pagelog.learning.repair.wrapper_structure import Pager
from pagelog.learning.synthesis.pagination import next_link, next_page
from pagelog.learning.synthesis.selector_choice import candidates
from pagelog.page import Element, text_of

_DISABLED = "[class*=disabled i], [aria-disabled=true], [disabled], [hidden]"


def lost_link(pager: Pager, old: ElogSample, new: ElogSample) -> tuple[View, Element] | None:
    """A link to a next page that the wrapper does not follow. A list that has shrunk to one page has none."""
    for view in new.pages_of(pager.document):
        followed, before = _followed(new, pager.document, view), _followed_before(pager, old, view)
        if followed and (followed == before or view is not new.start):
            continue
        is_cut_off = before and followed == {view.address("")}
        if not is_cut_off and _takes_same_button(pager, old, view, followed):
            continue
        link = _next_link(new, view)
        is_unfollowed = link is not None and view.address(link.attr("href") or "") not in followed
        if link is not None and is_unfollowed and _follows_plain_links(pager, old):
            return view, link
        known = [link for address in sorted(before) for link in view.links.get(address, ()) if _is_live(link)]
        if known and not followed:
            return view, max(known, key=lambda link: (link == _next_link(new, view), not text_of(link).isdigit()))
    return None


def pager_bodies(sample: ElogSample, view: View, link: Element) -> tuple[str, ...]:
    """Rules for a link. One that counts positions would lead elsewhere on the later pages."""
    if link == _next_link(sample, view):
        return next_page(view.page, _records(sample, view))
    document = view.page.document
    for _, selector in candidates(link, document):
        hrefs = {found.attr("href") for found in document.select(selector)}
        if hrefs == {link.attr("href")} and not BY_POSITION.search(selector) and re.search(r"[.#\[][^ >]*$", selector):
            return (RuleBody(css(selector), pick=1).body(),)
    return ()


def _takes_same_button(pager: Pager, old: ElogSample, view: View, followed: set[str]) -> bool:
    """A page may have several links to the next one, spelt differently. The wrapper need only keep to its own."""
    known = (_buttons(each, _followed(old, pager.document, each)) for each in old.pages_of(pager.document))
    return any(buttons & _buttons(view, followed) for buttons in known)


def _buttons(view: View, addresses: set[str]) -> set[tuple[str, ...]]:
    """The wording and markup of the links to some addresses. A number says nothing of where it leads from here."""
    links = (link for address in addresses for link in view.links.get(address, ()))
    wordings = {link: text_of(link) or link.attr("aria-label") or link.attr("title") or "" for link in links}
    return {
        (wording, *names_of(link), *(names_of(link.parent) if isinstance(link.parent, Element) else ()))
        for link, wording in wordings.items()
        if wording and not re.search(r"\d", wording)
    }


def _follows_plain_links(pager: Pager, old: ElogSample) -> bool:
    """Whether the wrapper followed each plain "next" link of its good pages. If not, it means some other link."""
    links = ((view, _next_link(old, view)) for view in old.pages_of(pager.document))
    return all(
        link is None or view.address(link.attr("href") or "") in _followed(old, pager.document, view)
        for view, link in links
    )


def _followed(sample: ElogSample, document: str, view: View) -> set[str]:
    pagers = [pager for pager in sample.anatomy.pagers if pager.document == document]
    return {view.address(url) for pager in pagers for url in sample.leads(pager, view)}


def _followed_before(pager: Pager, old: ElogSample, view: View) -> set[str]:
    twins = [twin for twin in old.pages_of(pager.document) if twin.page.url == view.page.url]
    return {view.address(url) for twin in twins[:1] for url in old.leads(pager, twin)}


def _next_link(sample: ElogSample, view: View) -> Element | None:
    """An empty list may keep the `<link rel=next>` in its head, though it shows no pager."""
    link = next_link(view.page, _records(sample, view))
    is_empty = not any(table.on(view).filled for table in sample.tables.values())
    return link if link is not None and _is_live(link) and not (is_empty and link.tag == "link") else None


def _is_live(link: Element) -> bool:
    return not any(isinstance(node, Element) and node.matches(_DISABLED) for node in (link, link.parent))


def _records(sample: ElogSample, view: View) -> list[Element]:
    """The last run of a list goes on to the end of its parent, so it may hold the pager, and is left out."""
    items: list[Item | None] = []
    for table in sample.tables.values():
        own = [row.item for row in table.on(view).filled if table.part.is_list]
        items += own[:-1] if own and isinstance(own[-1], Region) else own
    return [node for item in items for node in nodes_of(item) if isinstance(node, Element)]
