"""What markup says about stock without words: state classes, disabled buttons, and the pickers of variants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from pagelog.page import Element
from pagelog.roles.evidence import name_words, names_of
from pagelog.roles.scope import ProductScope

NEAR_LEVELS = 3  # of ancestors that say what a text is, such as a badge or a size
_SOLD_OUT_NAME = r"(?:sold ?out|out ?of ?stock|no ?stock|oos|unavailable|not ?available|stock out)"
NAMES_SOLD_OUT = re.compile(rf"\b{_SOLD_OUT_NAME}\b").search
_NAMES_SETTING = re.compile(r"\b(?:not?|hide|show|enabled?|allow|style|false|tag|cat|position|notify)\b").search
_NAMES_IN_STOCK = re.compile(r"(?<!back )(?<!not )\bin ?stock\b").search
_NAMES_OPTION = re.compile(
    r"\b(?:swatch(?:es)?|sizes?|variant (?:option|input|picker|item)s?|option value|chip)\b"
).search
_NAMES_SALE_BADGE = re.compile(
    r"(?:badge|label|flag|tag)[a-z ]* (?:on ?)?sale\b|\b(?:on ?)?sale (?:badge|label|flag|tag)"
).search
_NAMES_BUTTON = re.compile(r"button|btn|cart|basket|buy|\bcta\b").search
_SIZE_OF_TYPE = re.compile(r"\S*size[-_]*(?:\d|x*[sl]\b|sm|md|lg|base|mini|small|medium|large|full)\S*", re.I)
_SAYS_SALE = re.compile(r"(?:on )?sale!?|angebot|promo(?:tion)?|soldes?|oferta|offerta", re.IGNORECASE).fullmatch
_STATE_ATTRIBUTES = (
    "[data-available=false], [data-in-stock=false], [data-instock=false], [data-sold-out=true], [data-soldout=true],"
    "[data-out-of-stock=true], [data-stock='0'], [data-stock^=out], [data-stock-status^=out], [data-availability^=out],"
    "[data-state^=sold], [data-status^=sold]"
)
MAY_HAVE_STATE = f"[class*=stock i], [class*=sold i], [class*=available i], [class*=oos], {_STATE_ATTRIBUTES}"
DISABLED = ":is(button, input, a):is([disabled], [aria-disabled=true], .disabled)"
ENABLED_BY_SCRIPT = "form [type=submit].tocart"  # Magento disables each of these, and leaves it out if sold out
CARD_MARKUP = f"{MAY_HAVE_STATE}, {DISABLED}, input[type=submit], img[alt*=sold i], img[alt*=stock i]"


def is_switched_on(badge: Element, lineage: list[Element]) -> bool:
    return any(is_sold_out_state(node) and _holds_more(node, badge) for node in lineage)


def has_sale_badge(lineage: list[Element]) -> bool:
    """Whether a "Sale" badge stands beside this one, as it does where a theme ships both in every state."""
    others = lineage[:NEAR_LEVELS][-1].select("[class*=sale i], span, div")
    texts = ((other, other.text.strip()) for other in others)
    return any(_SAYS_SALE(text) or (text and _NAMES_SALE_BADGE(names_of(other))) for other, text in texts)


def may_mark_sold_out(element: Element) -> bool:
    if element.matches(ENABLED_BY_SCRIPT):
        return False
    return element.tag in ("button", "input", "img") or is_sold_out_state(element) or element.matches(DISABLED)


def has_state(element: Element) -> bool:
    return is_sold_out_state(element) or bool(_NAMES_IN_STOCK(name_words(element.attr("class") or "")))


def is_sold_out_state(element: Element) -> bool:
    return _names_sold_out_state(element.attr("class") or "") or element.matches(_STATE_ATTRIBUTES)


@lru_cache(maxsize=4096)
def _names_sold_out_state(classes: str) -> bool:
    names = (re.subn(rf"\b{_SOLD_OUT_NAME}\b", "", name) for name in name_words(classes).split(" , "))
    return any(count and not _NAMES_SETTING(rest) for rest, count in names)


def _holds_more(ancestor: Element, badge: Element) -> bool:
    """Whether it holds more than the badge, unlike a wrapper that is named for it."""
    return ancestor.text.strip() != badge.text.strip() or ancestor.select_one("img") is not None


def is_in_option(element: Element, scope: ProductScope) -> bool:
    if element.closest("option, select, label, [role=radio], [role=option], [role=radiogroup]") is not None:
        return True
    inner = [node for node in lineage_in(element, scope)[:NEAR_LEVELS] if node not in scope.roots]
    return any(_names_option(node.attr("class") or "") for node in inner)


@lru_cache(maxsize=4096)
def _names_option(classes: str) -> bool:
    """Whether a class names a size or a swatch to choose, and not the size of a font or a button."""
    names = name_words(_SIZE_OF_TYPE.sub("", classes))
    return bool(_NAMES_OPTION(names))


def button_around(element: Element) -> Element | None:
    """The button that holds this element, or the link or box that is drawn as one."""
    if (button := element.closest("button, input, [role=button]")) is not None:
        return button
    near = (node for node in (element, *element.ancestors)[:NEAR_LEVELS] if isinstance(node, Element))
    named = (n for n in near if _NAMES_BUTTON(f"{names_of(n)} {n.attr('href') or ''}") and n.tag != "li")
    return next((node for node in named if node.text.strip() == element.text.strip()), None)


def lineage_in(element: Element, scope: ProductScope) -> list[Element]:
    """The element and its ancestors within the scope, innermost first."""
    found = []
    for node in (element, *element.ancestors):
        if not isinstance(node, Element):
            break
        found.append(node)
        if node in scope.roots:
            return [*found, *wrappers_of(node)]
    return found


def wrappers_of(card: Element) -> Iterator[Element]:
    """The ancestors that hold nothing but this card, such as its `li`."""
    for parent in card.ancestors:
        if not isinstance(parent, Element) or any(type(n) is Element for n in card.next_siblings):
            return
        if any(type(n) is Element for n in card.previous_siblings):
            return
        yield (card := parent)
