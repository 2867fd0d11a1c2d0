"""A page's JSON-LD, microdata, RDFa and meta tags, all in the shape of JSON-LD.

The parser's own readers are not used: they give prices as floats, drop sloppy JSON, and lose each item's element.
"""

from __future__ import annotations

import re
from typing import Any

from turbohtml import Element

from pagelog.page.page import Page
from pagelog.page.scripts import values_of

Item = dict[str, Any]
ELEMENT = "@element"  # the key of the element that an item of microdata or RDFa is written on

_VALUE_ATTRIBUTES = ("content", "href", "src", "resource", "value")
_LINK_PROPERTIES = frozenset({"url", "image", "availability", "contentUrl"})
_VOCABULARY = re.compile(r".*[/#:]")


def json_ld(page: Page) -> list[object]:
    return [value for script in page.document.select("script[type*='ld+json' i]") for value in values_of(script)]


def microdata(page: Page) -> list[Item]:
    """The outermost items. Each property is a list of texts and nested items."""
    return _items(page, "[itemscope], [itemtype]", "itemtype", "itemprop")


def rdfa(page: Page) -> list[Item]:
    """The outermost resources, as `microdata` gives its items."""
    return _items(page, "[typeof]", "typeof", "property")


def meta_tags(page: Page) -> dict[str, str]:
    """The first content of each meta tag, such as `og:title`, by its name in lower case."""
    found: dict[str, str] = {}
    for meta in page.document.select("meta[content]"):
        if (name := meta.attr("property") or meta.attr("name")) and (content := (meta.attr("content") or "").strip()):
            found.setdefault(name.strip().lower(), content)
    return found


def local_name(name: str) -> str:
    """A type or a property without its vocabulary: `Product` for `https://schema.org/Product`."""
    return _VOCABULARY.sub("", name.strip().rstrip("/"))


def _items(page: Page, scopes: str, type_attribute: str, name_attribute: str) -> list[Item]:
    items: dict[Element, Item] = {
        element: {"@type": (element.attr(type_attribute) or "").split(), ELEMENT: element}
        for element in page.document.select(scopes)
    }
    nested = set()
    for element in page.document.select(f"[{name_attribute}]") if items else ():
        parent = element.parent
        if isinstance(parent, Element) and (owner := parent.closest(scopes)) is not None:
            for name in map(local_name, (element.attr(name_attribute) or "").split()):
                if not name.startswith("@"):
                    items[owner].setdefault(name, []).append(items.get(element) or _value(element, name))
                    nested.add(element)
    return [item for element, item in items.items() if element not in nested]


def _value(element: Element, name: str) -> str:
    is_link = name in _LINK_PROPERTIES or (element.tag == "link" and element.attr("content") is None)
    for attribute in _VALUE_ATTRIBUTES if is_link else ("content", "value", "datetime"):
        if value := element.attr(attribute):
            return value
    return element.text
