"""The values that follow a label such as "SKU:" or "Brand", in a card or on a product's page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagelog.page import Element, Text
from pagelog.page.text import UNSEEN
from pagelog.roles.product_area import product_area
from pagelog.roles.scope import ProductScope

_LONGEST = 90  # characters, of a label with its value
_BETWEEN = " \t\n\xa0:：#.-\u200e\u200f"


def label_pattern(labels: str) -> re.Pattern[str]:
    """A pattern for any of these labels at the start of a text."""
    return re.compile(rf"\W{{0,2}}(?:{labels})(?![^\W\d])", re.IGNORECASE)


def labelled_values(scope: ProductScope, label: re.Pattern[str]) -> Iterator[tuple[str, Element]]:
    """The text after each such label, with the element that shows it. It is in the label's own text or the next."""
    texts = product_area(scope).texts if scope.is_page else scope.once(card_texts)
    for at, (text, element) in enumerate(texts):
        if len(text) <= _LONGEST and (found := label.match(text)):
            for rest, holder in ((text[found.end() :], element), *texts[at + 1 : at + 3]):
                if value := rest.strip(_BETWEEN):
                    # In "Brand new" the word is no label.
                    if holder != element or not (
                        rest[:1].isspace() and rest.lstrip()[:1].isalpha() and value.isalpha()
                    ):
                        yield " ".join(value.split()), holder
                    break


def card_texts(card: ProductScope) -> list[tuple[str, Element]]:
    """A card's texts, each with the element that holds it."""
    nodes = (node for root in card.roots for node in (root, *root.descendants) if type(node) is Text)
    texts = ((node.data.strip(), node.parent) for node in nodes)
    return [
        (text, parent) for text, parent in texts if text and isinstance(parent, Element) and parent.tag not in UNSEEN
    ]
