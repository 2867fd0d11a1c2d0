"""A product's variants as records: each with a title, a SKU, a price and its stock."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from pagelog.records.values import Money, Unreadable
from pagelog.roles.currency import currency_of_sign
from pagelog.roles.offers import Offer
from pagelog.roles.price import read_old_price, read_price
from pagelog.roles.scope import ProductScope, RoleValue, unshown_value
from pagelog.roles.stock import read_stock
from pagelog.roles.variant_lists import declared_variants

_SIZES = ("xxxs", "xxs", "xs", "s", "small", "m", "medium", "l", "large", "xl", "xxl", "2xl", "xxxl", "3xl", "4xl")
_SORTED_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)|([^\W\d]+)", re.ASCII)


@dataclass(frozen=True, slots=True)
class Variant:
    """One of a product's variants. Its title tells it from the others."""

    title: str
    sku: str | None = None
    price: Money | None = None
    in_stock: bool | None = None
    old_price: Money | None = None

    def read(self, role: str) -> RoleValue | None:
        return unshown_value(getattr(self, role) if role in self.__slots__ else None)


def read_variants(scope: ProductScope) -> list[Variant]:
    """The variants, sorted by title, since shops move those that sell out."""
    declared = scope.once(declared_variants)
    price = _shown_price(scope) if declared else None
    offers = [offer for variant in declared for offer in variant.offers]
    in_hundredths = price is not None and any(offer.price == 100 * price.amount for offer in offers)
    in_units = price is not None and any(offer.price == price.amount for offer in offers)
    # Data that has the shown old price, and not the shown price, has missed a sale.
    old = _shown_price(scope, read_old_price) if price and not in_units else None
    is_stale = old is not None and any(offer.price == old.amount for offer in offers)
    variants = []
    for variant in declared:
        offer = variant.offers[0] if variant.offers else Offer()
        currency = offer.currency or (price.currency if price else currency_of_sign(scope, None))
        amounts: list[Decimal | None] = [offer.price, offer.old_price]
        if (offer.unsure_units or in_hundredths or is_stale) and not in_units:
            amounts = [amount.scaleb(-2) if amount and in_hundredths else None for amount in amounts]
        now, before = (Money(amount, currency) if amount else None for amount in amounts)
        variants.append(Variant(variant.title or "", variant.sku, now, variant.in_stock, before))
    # A picker need not mark its choices when all are gone, and declared data may be stale.
    if variants and all(variant.in_stock for variant in variants) and _is_sold_out(scope):
        variants = [replace(variant, in_stock=False) for variant in variants]
    return sorted(variants, key=lambda variant: (_sort_key(variant.title), variant.title))


def _shown_price(scope: ProductScope, read: Callable[[ProductScope], RoleValue | None] = read_price) -> Money | None:
    """The product's own price, which tells its variants' currency and whether a script counts cents."""
    try:
        price = scope.once(read)
    except Unreadable:
        return None
    return price.value if price and isinstance(price.value, Money) else None


def _is_sold_out(scope: ProductScope) -> bool:
    with suppress(Unreadable):
        stock = scope.once(read_stock)
        return stock is not None and not stock.value
    return False


def _sort_key(title: str) -> list[tuple[int, float, str]]:
    """Numbers in order of value, and sizes from small to large."""
    key = []
    for word in re.findall(r"[\w.]+", title.lower()):
        if word in _SIZES:
            key.append((0, float(_SIZES.index(word)), ""))
        else:
            key += [(1, float(number), "") if number else (2, 0.0, text) for number, text in _SORTED_PART.findall(word)]
    return key
