"""A product's link: that of its card, or its page's address."""

from __future__ import annotations

from pagelog.page import Element
from pagelog.records.tracking import without_tracking
from pagelog.roles.anchors import link_target, main_anchor, without_place
from pagelog.roles.declared import declared_data
from pagelog.roles.scope import ProductScope, RoleValue
from pagelog.roles.title import title_element


def read_link(scope: ProductScope) -> RoleValue | None:
    anchor = None if scope.is_page else _card_anchor(scope)
    if anchor is not None:
        link = scope.page.absolute(anchor.attr("href") or "")
        return RoleValue(link, link, anchor)
    address = _address(scope) if scope.is_page else None
    return RoleValue(address, address) if address else None


def _card_anchor(card: ProductScope) -> Element | None:
    """The title's anchor, if it has one. Swatches lead to variants, and come and go with them."""
    title = title_element(card)
    anchor = (title.closest("a[href]") or title.select_one("a[href]")) if title is not None else None
    return anchor if anchor is not None and link_target(anchor) else card.once(main_anchor)


def _address(whole: ProductScope) -> str | None:
    """The address that the page was fetched from, and only for a saved page its canonical link.

    A canonical link may change with the title, or be the same on every page.
    """
    url = whole.page.url
    if not url or not url.startswith(("http://", "https://")):
        url = declared_data(whole).canonical or url
    return without_tracking(without_place(url)) if url else None
