"""Find the cards of a list that a wrapper did not take for records because they are in other markup."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from pagelog.learning.signals.link_forms import LinkForm, Outline, by_outline, outline_of
from pagelog.learning.signals.sampling import MODELS, MOST, USUAL, spread
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.page import Element, text_of
from pagelog.page.text import is_hidden

LEVELS = 8  # of cells, rows and sections around a record
TEXT_RATIO = 4  # how many times shorter or longer than any record's text a card's may be
SAME_INSIDE = 0.6  # the share of inner tags and classes that two cards in one markup have in common

_ADVERT = re.compile(r"(?<![a-z])ads?(?![a-z])|advert|sponsor|banner", re.I)
_NUMBER = re.compile(r"\d+")
_CARD_NAME = re.compile(r"product|item|card|tile|result|post|entry|listing", re.I)


def unread_cards(records: Sequence[Element]) -> list[Element]:
    """The other elements of the records' list that look like records too, in the page's order.

    Those in the records' own markup are not among them: a wrapper that leaves one out means to.
    """
    levels = _levels(records)
    model = _RecordModel(records)
    linked = ((other, depth) for other, depth in _neighbours(levels) if model.may_be_in(other))
    cards = {card for other, depth in linked for card in _cards_in(other, levels[: depth + 1]) if model.fits(card)}
    if not cards:
        return []
    *_, root = records[0].ancestors
    cards -= {outer for record in records for outer in record.ancestors}  # records may lie at other depths
    return [element for element in root.iter_elements() if element in cards]


def markup_of(card: Element) -> str:
    """A name such as `li.featured` for a card's markup. Classes for its state, layout or number are left out."""
    return ".".join([card.tag, *sorted({_NUMBER.sub("0", name) for name in meaningful_classes(card)[:2]})])


def _levels(records: Sequence[Element]) -> list[set[Element]]:
    """The records, their parents, and so on up to the element that holds them all."""
    levels = [set(records)]
    while levels[-1] and len(levels) <= LEVELS and (len(levels[-1]) > 1 or len(levels) == 1):
        levels.append({parent for node in levels[-1] if isinstance(parent := node.parent, Element)})
    return levels


def _neighbours(levels: list[set[Element]]) -> Iterator[tuple[Element, int]]:
    """What stands beside the records, or beside their cells or rows, and holds none. Each comes with its level."""
    holders = set().union(*levels)
    for depth, parents in enumerate(levels[1:]):
        if len(parents) < len(levels[depth]) or len(levels[0]) == 1:  # or else each parent is one record's own
            others = (child for parent in parents for child in parent.children)
            yield from ((other, depth) for other in others if isinstance(other, Element) and other not in holders)


def _cards_in(element: Element, levels: list[set[Element]]) -> Iterator[Element]:
    """Take off the rows and cells that the records have around them too. The last level is the element's own."""
    if is_hidden(element) or _ADVERT.search(f"{element.attr('class')} {element.attr('id')}"):
        return
    inner = [child for child in _children(element) if _links(child)] if levels[1:] else []
    if inner and any(_is_like(element, other) for other in levels[-1]):
        is_row = len(levels[-1]) < len(levels[-2])
        if is_row or (len(inner) == 1 and len(text_of(inner[0])) >= MOST * len(text_of(element))):
            yield from (card for child in inner for card in _cards_in(child, levels[:-1]))
            return
    yield element


def _is_like(one: Element, other: Element) -> bool:
    ours, theirs = _classes(one), _classes(other)
    return one.tag == other.tag and (not theirs or bool(ours & theirs))


class _RecordModel:
    """What the records have in common. Most pages never ask, so each part is computed when it is first used."""

    def __init__(self, records: Sequence[Element]) -> None:
        self._records, self._sample = records, spread(records, MODELS)

    def may_be_in(self, element: Element) -> bool:
        """The cheapest test, which most pagers and banners fail."""
        return any(outline_of(href) in self._own_links for href in _links(element))

    def fits(self, card: Element) -> bool:
        return self._has_new_link(card) and not self._has_own_markup(card) and self._has_like_text(card)

    def _has_own_markup(self, card: Element) -> bool:
        if all(card.tag != record.tag for record in self._sample):
            return False
        classes, names = _classes(card), self._names
        lost = [name for name in names if name not in classes]
        if names and (not lost or names[0] in lost):
            return not lost
        if any(map(_CARD_NAME.search, lost)) and classes.difference(*map(_classes, self._records)):
            return False  # renamed, whereas a further class such as `remote` is a condition
        inside = _inside(card)
        return any(2 * len(inside & own) >= SAME_INSIDE * (len(inside) + len(own)) for own in self._insides)

    def _has_like_text(self, card: Element) -> bool:
        """A banner among priced or dated records may link to a product, but has no number."""
        text, lengths = text_of(card), list(map(len, self._texts))
        lacks_number = not _NUMBER.search(text) and all(map(_NUMBER.search, self._texts))
        return not lacks_number and min(lengths) / TEXT_RATIO <= len(text) <= max(lengths) * TEXT_RATIO

    def _has_new_link(self, card: Element) -> bool:
        """A pager or a carousel has at least twice as many links of one form as any record."""
        for outline, hrefs in by_outline(_links(card)).items():
            if groups := self._own_links.get(outline):
                new = set(filter(LinkForm.of(groups).covers, hrefs)) - self._known_links
                if 0 < len(new) < 2 * max(map(len, groups)):
                    return True
        return False

    @cached_property
    def _names(self) -> list[str]:
        """The classes that say what every record is, in the order in which they are written."""
        first = self._sample[0]
        shared = set(meaningful_classes(first)).intersection(*map(_classes, self._sample))
        return [name for name in (first.attr("class") or "").split() if name in shared]

    @cached_property
    def _insides(self) -> list[set[str]]:
        return list(map(_inside, self._sample))

    @cached_property
    def _texts(self) -> list[str]:
        return list(map(text_of, self._sample))

    @cached_property
    def _known_links(self) -> set[str]:
        return set().union(*map(_links, self._records))

    @cached_property
    def _own_links(self) -> dict[Outline, list[list[str]]]:
        """The links that tell records apart, record by record, for each outline that most records have."""
        links = [_links(record) for record in self._sample]
        counts = Counter(href for own in links for href in own)
        groups: dict[Outline, list[list[str]]] = {}
        for own in links:
            for outline, hrefs in by_outline(href for href in own if counts[href] == 1).items():
                groups.setdefault(outline, []).append(hrefs)
        return {outline: group for outline, group in groups.items() if len(group) >= USUAL * len(links)}


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def _classes(element: Element) -> set[str]:
    return set((element.attr("class") or "").split())


def _inside(element: Element) -> set[str]:
    return {name for inner in element.iter_elements() for name in _classes(inner) or [inner.tag]}


def _links(element: Element) -> set[str]:
    hrefs = ((link.attr("href") or "").partition("#")[0] for link in element.iter_elements("a", include_self=True))
    return {href for href in hrefs if href and not href.startswith("javascript:")}
