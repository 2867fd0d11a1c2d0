"""What repair compares of a page, whatever its markup: its texts or JSON values, and its links."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from pagelog.elog import Item, Json, Region, Span
from pagelog.learning.grid import fingerprint
from pagelog.learning.signals.similarity import tag_and_classes
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_text
from pagelog.page.index import TextStream
from pagelog.page.scripts import json_roots
from pagelog.records.tracking import without_tracking

_SCHEME = re.compile(r"^https?://(?:www\.)?")


class PageContent:
    """Texts are folded, and come from the page's index. Each part is computed when it is first used."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def runner(self) -> RuleRunner:
        return RuleRunner(self.page)

    @cached_property
    def fingerprint(self) -> tuple[str, ...]:
        return fingerprint(self.page)

    @cached_property
    def data(self) -> list[object]:
        """The page's value, if it is JSON."""
        return json_roots(self.page) if self.page.is_json else []

    @cached_property
    def stream(self) -> TextStream:
        """The page's shown texts, or its JSON's values."""
        return TextStream(list(map(fold_text, scalars(self.data))), []) if self.data else self.page.index.shown_text

    @property
    def texts(self) -> list[str]:
        return self.stream.pieces

    def leaf(self, number: int) -> Node:
        """The node of one of the texts of an HTML page."""
        return self.page.order.nodes[self.stream.numbers[number]]

    def showing(self, key: str, is_link: bool) -> list[Element]:
        """The links to an address, or the first and last elements in which a text starts."""
        if is_link:
            return self.links.get(key, [])
        offsets = [] if self.data else sorted({self.stream.text.find(key), self.stream.text.rfind(key)} - {-1})
        return [parent for at in offsets if isinstance(parent := self.leaf(self.stream.piece_at(at)).parent, Element)]

    def extent(self, item: Item | None) -> range:
        """The numbers of the texts in a node or a run. Other items have none."""
        nodes = nodes_of(item)
        return self.stream.within(self.page.order.extent(nodes[0], nodes[-1])) if nodes else range(0)

    @cached_property
    def links(self) -> dict[str, list[Element]]:
        found: dict[str, list[Element]] = {}
        for link in self.page.document.select("a[href]"):
            found.setdefault(self.address(link.attr("href") or ""), []).append(link)
        return found

    @cached_property
    def markup(self) -> Counter[str]:
        return Counter(name for element in self.page.document.select("body *") for name in tag_and_classes(element))

    def address(self, href: str) -> str:
        """A link in the form in which links are compared."""
        return _SCHEME.sub("", fold_text(without_tracking(self.page.absolute(href))))

    def as_written(self, address: str | None) -> str | None:
        """How the page spells a link, which may have gained or lost its host or tracking parameters."""
        return next((link.attr("href") for link in self.links.get(address or "", ())), None)

    @cached_property
    def addresses(self) -> set[str]:
        """Of its links and images."""
        images = (self.address(image.attr("src") or "") for image in self.page.document.select("[src]"))
        return {*self.links, *images}

    def text_in(self, item: Item | None) -> str:
        if isinstance(item, Json):
            return fold_text(" ".join(scalars([item.value])))
        if isinstance(item, Span):
            return fold_text(item.text)
        return self.stream.text if self.data else self.stream.text_of(self.extent(item))


def nodes_of(item: Item | None) -> tuple[Node, ...]:
    return item.nodes if isinstance(item, Region) else (item,) if isinstance(item, Node) else ()


def elements_in(item: Item | None) -> Iterator[Element]:
    return (element for node in nodes_of(item) for element in node.iter_elements(include_self=True))


def scalars(values: list[object]) -> Iterator[str]:
    stack = values[::-1]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            stack += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None and (text := str(value).strip()):
            yield text
