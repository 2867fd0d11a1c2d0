"""Notice a next-page rule that has lost its link, and find that link."""

from __future__ import annotations

import re

from pagelog.elog import Item, Region
from pagelog.learning.repair.page_content import PageContent, nodes_of
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.repair.wrapper_structure import Pager
from pagelog.learning.signals.similarity import tag_and_classes
from pagelog.learning.synthesis.pagination import next_link
from pagelog.page import Element, text_of
from pagelog.page.forms import postback_submission
from pagelog.page.script_links import is_live


def lost_link(pager: Pager, old: ElogPageSet, new: ElogPageSet) -> tuple[PageContent, Element] | None:
    """A link to a next page that the wrapper does not follow. A list that has shrunk to one page has none."""
    for content in new.pages_of(pager.document):
        followed, before = _followed(new, pager.document, content), _followed_before(pager, old, content)
        if followed and (followed == before or content is not new.start):
            continue
        is_cut_off = before and followed == {content.address("")}
        if not is_cut_off and _takes_same_button(pager, old, content, followed):
            continue
        link = _next_link(new, content)
        is_unfollowed = link is not None and _address(content, link) not in followed
        if link is not None and is_unfollowed and _follows_plain_links(pager, old):
            return content, link
        others = before - {content.address("")}  # all the pages of a postback have one address
        known = [link for address in sorted(others) for link in content.links.get(address, ()) if is_live(link)]
        if known and not followed:
            return content, max(known, key=lambda link: (link == _next_link(new, content), not text_of(link).isdigit()))
    return None


def _address(content: PageContent, link: Element) -> str:
    posted = postback_submission(content.page, link, [])
    return content.address(posted.url if posted else link.attr("href") or "")


def _takes_same_button(pager: Pager, old: ElogPageSet, content: PageContent, followed: set[str]) -> bool:
    """Whether the wrapper follows the same button as before. A page may have several links to the next one."""
    known = (_buttons(each, _followed(old, pager.document, each)) for each in old.pages_of(pager.document))
    return any(buttons & _buttons(content, followed) for buttons in known)


def _buttons(content: PageContent, addresses: set[str]) -> set[tuple[str, ...]]:
    """The wording and markup of the links to some addresses. A number says nothing of where it leads from here."""
    links = (link for address in addresses for link in content.links.get(address, ()))
    wordings = {link: text_of(link) or link.attr("aria-label") or link.attr("title") or "" for link in links}
    return {
        (wording, *tag_and_classes(link), *(tag_and_classes(link.parent) if isinstance(link.parent, Element) else ()))
        for link, wording in wordings.items()
        if wording and not re.search(r"\d", wording)
    }


def _follows_plain_links(pager: Pager, old: ElogPageSet) -> bool:
    """Whether the wrapper followed each plain "next" link of its good pages. If not, it means some other link."""
    links = ((content, _next_link(old, content)) for content in old.pages_of(pager.document))
    return all(
        link is None or _address(content, link) in _followed(old, pager.document, content) for content, link in links
    )


def _followed(sample: ElogPageSet, document: str, content: PageContent) -> set[str]:
    pagers = [pager for pager in sample.structure.pagers if pager.document == document]
    return {content.address(url) for pager in pagers for url in sample.leads(pager, content)}


def _followed_before(pager: Pager, old: ElogPageSet, content: PageContent) -> set[str]:
    twins = [twin for twin in old.pages_of(pager.document) if twin.page.url == content.page.url]
    return {content.address(url) for twin in twins[:1] for url in old.leads(pager, twin)}


def _next_link(sample: ElogPageSet, content: PageContent) -> Element | None:
    """The live link to the next page. An empty list may keep a `<link rel=next>`, though it shows no pager."""
    link = next_link(content.page, _records(sample, content))
    is_empty = not any(table.on(content).filled for table in sample.tables.values())
    return link if link is not None and not (is_empty and link.tag == "link") else None


def _records(sample: ElogPageSet, content: PageContent) -> list[Element]:
    """The records' elements, less a last run: it goes on to the end of its parent, so it may hold the pager."""
    items: list[Item | None] = []
    for table in sample.tables.values():
        own = [row.item for row in table.on(content).filled if table.kind.is_list]
        items += own[:-1] if own and isinstance(own[-1], Region) else own
    return [node for item in items for node in nodes_of(item) if isinstance(node, Element)]
