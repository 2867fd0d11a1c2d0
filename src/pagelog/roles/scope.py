"""The part of a page that shows one product, and the value that a role has in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pagelog.page import Element, Node, Page
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Money

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class RoleValue:
    """A role's typed value, its text as the page has it, and the element that shows it, unless it is only declared."""

    value: Money | bool | str
    text: str
    node: Element | None = None


def unshown_value(value: Money | bool | str | None) -> RoleValue | None:
    """A value that no node shows, with a text to stand for it."""
    if isinstance(value, bool):
        return RoleValue(value, "In stock" if value else "Sold out")
    return None if value is None else RoleValue(value, str(value))


class ProductScope:
    """A whole page, if `nodes` is None, or a card: an element or a run of siblings. Make cards with `card`."""

    def __init__(
        self,
        page: Page,
        nodes: tuple[Node, ...] | None = None,
        hints: LocaleHints | None = None,
        removed: frozenset[Node] = frozenset(),
    ) -> None:
        self.page, self.nodes, self.hints = page, nodes, hints or LocaleHints(page)
        self.removed = removed  # nodes that the wrapper leaves out, with all that they hold
        self._whole: ProductScope | None = None
        self._results: dict[object, Any] = {}

    def card(self, nodes: tuple[Node, ...]) -> ProductScope:
        """A card of the same page, which shares the work that is done once for the page."""
        card = ProductScope(self.page, nodes, self.hints, self.removed)
        card._whole = self.whole
        return card

    @property
    def is_page(self) -> bool:
        return self.nodes is None

    @property
    def whole(self) -> ProductScope:
        """The scope of the whole page."""
        if self.nodes is None:
            return self
        if self._whole is None:
            self._whole = ProductScope(self.page, None, self.hints, self.removed)
        return self._whole

    @property
    def roots(self) -> tuple[Node, ...]:
        """The card's nodes, or the page's body."""
        if self.nodes is not None:
            return self.nodes
        return (self.page.document.select_one("body") or self.page.document,)

    def once(self, compute: Callable[[ProductScope], T]) -> T:
        """`compute(self)`, computed at the first call. `scope.whole.once(...)` shares a result between cards."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result

    def select(self, selector: str) -> list[Element]:
        """The matches in document order, a card's own elements included."""
        if self.nodes is None:
            return self.page.document.select(selector)
        found: list[Element] = []
        for node in self.nodes:
            if isinstance(node, Element):
                found += [node, *node.select(selector)] if node.matches(selector) else node.select(selector)
        return found
