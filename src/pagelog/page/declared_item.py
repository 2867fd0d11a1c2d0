"""The schema.org item that a page is about, such as its job or its recipe, and that item's values as plain texts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pagelog.page.folding import fold_text
from pagelog.page.page import Page
from pagelog.page.structured_data import Item, json_ld, local_name, microdata, rdfa
from pagelog.page.text import lines_of, text_of
from pagelog.page.urls import without_fragment

# A type's subtypes mostly end in its name, as NewsArticle and MusicEvent do. These are the others.
_SUBTYPES = {
    "Article": ("BlogPosting", "LiveBlogPosting", "SocialMediaPosting", "DiscussionForumPosting", "Report"),
    "Event": ("Festival", "Hackathon", "EventSeries", "CourseInstance"),
}
_HOLDERS = ("@graph", "mainEntity")  # of the items that a page itself declares; any other item is a part of one
_FORMER_NAMES = {"recipeIngredient": "ingredients"}
_CURRENCIES = ("currency", "priceCurrency", "salaryCurrency")
_AMOUNTS = ("baseSalary", "estimatedSalary", "price", "lowPrice", "highPrice", "value", "minValue", "maxValue")
_ADDRESS = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")
# The properties that stand for a nested item, the best first.
_SPELLINGS = ("itemListElement", "text", "@value", "minValue", "value", "name", "address", "url", "contentUrl")
_PICTURE = ("url", "contentUrl")
_DEEPEST = 6  # references may lead in a circle

_is_number = re.compile(r"\d+(?:\.\d+)?").fullmatch
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")
_TERM = re.compile(r"https?://schema\.org/(\w+)").fullmatch


class DeclaredItems:
    """A page's items, whether they are written as JSON-LD, microdata or RDFa."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._syntaxes = [list(_outermost(roots)) for roots in (json_ld(page), microdata(page), rdfa(page))]
        self._by_id = {one["@id"]: one for one in self._syntaxes[0] if isinstance(one.get("@id"), str) and len(one) > 1}

    def texts(self, type: str, properties: Sequence[str]) -> list[str]:
        """The values at a path of properties in the page's own item. An amount is followed by its currency."""
        for items in self._syntaxes:
            for item in self._own([item for item in items if _has_type(item, type)]):
                if found := list(filter(None, self._texts_at(item, properties, ""))):
                    return found
        return []

    def _own(self, items: list[Item]) -> list[Item]:
        """Of items with different names, such as an event and related ones, those with the page's address or title."""
        names = [fold_text(self._first(item, "headline", "title", "name")) for item in items]
        if len(set(filter(None, names))) <= 1:
            return items
        headings = {fold_text(text_of(heading)) for heading in self._page.document.select("h1")}
        named = [item for item, name in zip(items, names, strict=True) if name in headings]
        here = [item for item in items if self._is_here(self._first(item, "url"))]
        return named or (here if len(here) == 1 else [])

    def _is_here(self, url: str) -> bool:
        return bool(url) and without_fragment(self._page.absolute(url)) == self._page.url

    def _first(self, item: Item, *names: str) -> str:
        return next((text for name in names for one in self._members(item, name) for text in self._spelt(one)), "")

    def _members(self, item: Item, name: str) -> list[object]:
        held = item.get(name, item.get(_FORMER_NAMES.get(name, name)))
        members = (one for one in _flat(held) if one not in (None, ""))
        return [self._by_id.get(str(one.get("@id")), {}) | one if isinstance(one, dict) else one for one in members]

    def _texts_at(self, value: object, properties: Sequence[str], currency: str) -> Iterator[str]:
        if not isinstance(value, dict):
            return
        currency, name = self._first(value, *_CURRENCIES) or currency, properties[0]
        # An amount's range and unit stand either beside its value or inside it.
        holders = [value] if name in value else [value, *self._members(value, "value")]
        for member in (one for holder in holders if isinstance(holder, dict) for one in self._members(holder, name)):
            if properties[1:]:
                yield from self._texts_at(member, properties[1:], currency)
            elif name in _AMOUNTS:
                sign = (isinstance(member, dict) and self._first(member, *_CURRENCIES)) or currency
                yield from (f"{text} {sign}".strip() if _is_number(text) else text for text in self._spelt(member))
            else:
                yield from self._spelt(member)

    def _spelt(self, value: object, depth: int = 0) -> list[str]:
        if not isinstance(value, dict):
            return _plain(str(value).lower() if isinstance(value, bool) else str(value))
        if depth == _DEEPEST:
            return []

        def texts(name: str) -> list[str]:
            return [text for member in self._members(value, name) for text in self._spelt(member, depth + 1)]

        if address := [text for name in _ADDRESS for text in texts(name)]:
            return [", ".join(dict.fromkeys(address))]
        return next(filter(None, map(texts, _PICTURE if _has_type(value, "ImageObject") else _SPELLINGS)), [])


def _flat(value: object) -> list[object]:
    """A value's members. Some sites nest a list in a list."""
    members = value if isinstance(value, list) else [value]
    return [one for member in members for one in (member if isinstance(member, list) else [member])]


def _outermost(roots: object, depth: int = 0) -> Iterator[Item]:
    for item in _flat(roots):
        if isinstance(item, dict) and depth < _DEEPEST:
            yield item
            yield from _outermost([item[name] for name in _HOLDERS if name in item], depth + 1)


def _has_type(item: Item, wanted: str) -> bool:
    names = (local_name(name) for name in _flat(item.get("@type")) if isinstance(name, str))
    return any(name.endswith(wanted) or name in _SUBTYPES.get(wanted, ()) for name in names)


def _plain(text: str) -> list[str]:
    """A text without its markup, or a term such as EventCancelled without its vocabulary. Blank gives none."""
    if term := _TERM(text.strip()):
        return [term[1]]
    plain = " ".join(lines_of(Page(text).document) if _MARKUP.search(text) and "://" not in text[:8] else text.split())
    return [plain] if plain else []
