"""The one reader of roles: what a card or a page gives as its product's price, stock, title and so on."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

from pagelog.page import Document, Node, Page
from pagelog.page.structured_data import Item
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Unreadable
from pagelog.roles.brand import read_brand
from pagelog.roles.data_items import read_data_role
from pagelog.roles.identifiers import read_gtin, read_sku
from pagelog.roles.image import read_image
from pagelog.roles.link import read_link
from pagelog.roles.price import read_max_price, read_old_price, read_price
from pagelog.roles.scope import ProductScope, RoleValue
from pagelog.roles.stock import read_stock
from pagelog.roles.title import read_title
from pagelog.roles.variants import read_variants


class VariantScope(Protocol):
    """One of a product's variants, which knows its own values. It is hashable."""

    def read(self, role: str) -> RoleValue | None: ...


RoleScope = Node | tuple[Node, ...] | Item | VariantScope


def _unless_withdrawn(read: Callable[[ProductScope], RoleValue | None], scope: ProductScope) -> RoleValue | None:
    """A sold-out product that shows no price has none, though its page's data may still hold the last one."""
    found = scope.once(read)
    if found and found.node is None:
        with suppress(Unreadable):
            if (stock := scope.once(read_stock)) and stock.value is False and stock.node is not None:
                return None
    return found


_READERS: dict[str, Callable[[ProductScope], RoleValue | None]] = {
    "price": partial(_unless_withdrawn, read_price),
    "old_price": partial(_unless_withdrawn, read_old_price),
    "max_price": partial(_unless_withdrawn, read_max_price),
    "title": read_title,
    "link": read_link,
    "in_stock": read_stock,
    "image": read_image,
    "brand": read_brand,
    "sku": read_sku,
    "gtin": read_gtin,
}


class RoleReader:
    """Reads the roles of one page. A scope is its Document, an element, siblings, a JSON object or a variant."""

    def __init__(self, page: Page, hints: LocaleHints | None = None, removed: frozenset[Node] = frozenset()) -> None:
        self._whole = ProductScope(page, None, hints, removed)
        self._cards: dict[tuple[Node, ...], ProductScope] = {}

    def read(self, role: str, scope: RoleScope) -> RoleValue | None:
        """The role's value, or None if the scope has none. Doubt raises Unreadable, with the reason."""
        if isinstance(scope, Node | tuple):
            return self.product_scope(scope).once(_READERS[role])
        return read_data_role(self._whole, scope, role) if isinstance(scope, dict) else scope.read(role)

    def variants(self, scope: Node | tuple[Node, ...]) -> list[VariantScope]:
        return [*self.product_scope(scope).once(read_variants)]

    def product_scope(self, scope: Node | tuple[Node, ...]) -> ProductScope:
        if isinstance(scope, Document):
            return self._whole
        nodes = scope if isinstance(scope, tuple) else (scope,)
        if nodes not in self._cards:
            self._cards[nodes] = self._whole.card(nodes)
        return self._cards[nodes]
