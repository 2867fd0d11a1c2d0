"""The anchors that lead to products' pages, and a card's main one."""

from __future__ import annotations

import re
from collections import Counter

from pagelog.page import Element
from pagelog.page.urls import without_fragment
from pagelog.roles.scope import ProductScope

_NO_PAGE = re.compile(r"\s*(?:$|#(?![!/])|(?!https?:)[a-z]+:)", re.IGNORECASE).match
_ACTION = re.compile(
    r"add[-_]?to[-_]?(?:cart|bag|basket)|wish-?list|watchlist|quick[-_]?view|/(?:cart|basket|compare|log-?in|sign-?in)(?:[/?.]|$)",
    re.IGNORECASE,
).search
_ROUTE = re.compile(r"#[!/]").search
_TITLES = "h2, h3, h4, h5, [itemprop=name]"


def main_anchor(card: ProductScope) -> Element | None:
    """The first anchor to the page that most of a card's picture, heading and text lead to."""
    votes: Counter[str] = Counter()
    first: dict[str, Element] = {}
    for anchor in card.select("a[href]"):
        if (target := link_target(anchor)) and anchor not in card.removed:
            first.setdefault(target, anchor)
            is_heading = anchor.closest(_TITLES) is not None or anchor.select_one(_TITLES) is not None
            votes[target] += 1 + (anchor.select_one("img") is not None) + 2 * is_heading
    if votes:
        return first[max(votes, key=votes.__getitem__)]
    around = card.roots[0].parent if card.roots else None
    outer = around.closest("a[href]") if isinstance(around, Element) else None
    return outer if outer is not None and link_target(outer) else None


def link_target(anchor: Element) -> str | None:
    """The page that an anchor leads to, without its fragment. None for actions such as "add to cart"."""
    href = anchor.attr("href") or ""
    if _NO_PAGE(href) or _ACTION(href[:200]):
        return None
    return without_place(href.strip())


def without_place(url: str) -> str:
    """The URL without its fragment, unless that is a route: some shops name the product only there."""
    return url if _ROUTE(url) else without_fragment(url)
