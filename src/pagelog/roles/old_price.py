"""Recognise an old price: one that is crossed out, or that a class or a label calls the former price."""

import re
from functools import lru_cache

from pagelog.page import Element
from pagelog.page.selectors import is_identifier

_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = "[style*=line-through]"
_STRUCK = ", ".join([*_STRUCK_TAGS, _STRUCK_STYLE])
_CLASS_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_OLD_CLASS = re.compile(
    r"\b(?:old|was|strike\w*|struck|crossed|compare|original|msrp|rrp|line ?through)\b"
    r"|\b(?:old|was|list|original|compare(?:at)?) ?price|price(?:old|was)\b"
)
_OLD_LABEL = re.compile(
    r"(?<![a-z])(?:was|rrp|msrp|uvp|statt|vorher|avant|antes|(?:list|regular|original) ?price)[:.]?$", re.IGNORECASE
)


def is_old_price(element: Element) -> bool:
    """Whether a price in this element is an old one, by the element's own markup or that around it."""
    parent = element.parent
    if is_marked_old(element) or element.closest(_STRUCK) is not None:
        return True
    return isinstance(parent, Element) and is_marked_old(parent)


def is_marked_old(element: Element) -> bool:
    """Whether the element itself is crossed out, or has an old price's class."""
    return is_struck(element) or _is_old_class(element.attr("class") or "")


def is_struck(element: Element) -> bool:
    """Whether the markup crosses the element out. Style sheets are not read."""
    if element.tag in _STRUCK_TAGS or "line-through" in (element.attr("style") or ""):
        return True
    return any("strike" in name for name in element.attrs)


def old_price_parts(element: Element) -> list[Element]:
    """The elements inside this one that are marked as old."""
    return list(filter(is_marked_old, element.select("*")))


def old_price_selector(element: Element) -> str:
    """A selector for whatever marks this element as old."""
    if element.tag in _STRUCK_TAGS:
        return element.tag
    classes = [
        f".{name}" for name in (element.attr("class") or "").split() if is_identifier(name) and _is_old_class(name)
    ]
    attributes = [f"[{name}]" for name in element.attrs if is_identifier(name) and "strike" in name]
    return next(iter(classes + attributes), _STRUCK_STYLE)


@lru_cache(maxsize=4096)
def _is_old_class(classes: str) -> bool:
    names = (" ".join(_CLASS_WORDS.findall(name)).lower() for name in classes.split())
    return any(map(_OLD_CLASS.search, names))


def ends_with_old_price_label(text: str) -> bool:
    """Whether a price that follows this text is labelled as an old one, as after "Was"."""
    return bool(_OLD_LABEL.search(text[-20:].rstrip()))
