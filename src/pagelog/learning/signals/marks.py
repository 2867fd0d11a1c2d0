"""The values that a rule should give: texts copied from a page, or places marked in it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pagelog.learning.signals.formats import SHORTEST_DISTINCT, looks_like_link
from pagelog.page import Element, Node, Page, text_of
from pagelog.page.folding import fold_text, fold_value
from pagelog.records.money import possible_amounts
from pagelog.records.values import Money, to_text

_IN_NUMBER = re.compile(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_WORD_CHARACTER = re.compile(r"[^\W\d_\u0e00-\U0010ffff]")  # scripts that write no spaces have no word edges


@dataclass(frozen=True, slots=True)
class Mark:
    """A place in a page: a node's text or one of its attributes, or the part of it that reads `text`."""

    node: Node
    attribute: str | None = None
    text: str | None = None

    @classmethod
    def of(cls, place: Node | Mark) -> Mark:
        return place if isinstance(place, Mark) else cls(place)

    def whole_text(self) -> str:
        if self.attribute and isinstance(self.node, Element):
            return " ".join((self.node.attr(self.attribute) or "").split())
        return text_of(self.node)


@dataclass(frozen=True, slots=True)
class ExampleValue:
    text: str
    folded: str
    link: str | None = None  # folded and absolute, if the text looks like a link
    mark: Mark | None = None
    typed: str = ""  # as it was given, if `text` is the page's spelling of it

    @classmethod
    def of(cls, given: object, page: Page) -> ExampleValue:
        mark = Mark.of(given) if isinstance(given, Node | Mark) else None
        given = mark.text or mark.whole_text() if mark else given
        text = " ".join(to_text(given.amount if isinstance(given, Money) else given).split())
        return cls(text, fold_value(text), fold_value(page.absolute(text)) if looks_like_link(text) else None, mark)

    def is_read_as(self, text: str, page: Page) -> bool:
        """Whether a text from the page is this value."""
        if fold_value(text) == self.folded:
            return True
        return self.link is not None and fold_value(page.absolute(text)) == self.link

    @property
    def truth(self) -> bool | None:
        """What the value says, if it is written as Pagelog writes a `bool`."""
        return {"true": True, "false": False}.get(self.folded)

    def means(self, value: Money | bool | str | None) -> bool:
        """Whether this is a way to write a role's amount or truth."""
        if isinstance(value, Money):
            return value.amount in possible_amounts(self.typed or self.text)
        return value is not None and value is self.truth

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where a text holds the value, but not as part of a longer word or number."""
        spans = [found.span() for found in re.finditer(re.escape(self.text), text, re.IGNORECASE)]
        spans = spans or self._folded_spans(text)
        is_code = len(self.text) >= SHORTEST_DISTINCT and any(map(str.isdigit, self.text)) and not self.text.isdigit()
        return [span for span in spans if all(_is_edge(text, at) for at in span)] or (spans if is_code else [])

    def _folded_spans(self, text: str) -> list[tuple[int, int]]:
        letters = [fold_text(character) for character in text]
        origin = [at for at, folded in enumerate(letters) for _ in folded]
        matches = re.finditer(re.escape(fold_text(self.text)), "".join(letters))
        return [(origin[found.start()], origin[found.end() - 1] + 1) for found in matches if found[0]]


def _is_edge(text: str, at: int) -> bool:
    before, after = text[max(0, at - 1) : at], text[at : at + 1]
    if _IN_NUMBER.match(text, at):
        return False
    is_in_word = _WORD_CHARACTER.match(before) and _WORD_CHARACTER.match(after)
    return not is_in_word or (before.islower() and after.isupper())
