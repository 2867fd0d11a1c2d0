"""The roles of a product that is an object in JSON-LD or in a script's data, with no markup to compare it with."""

from __future__ import annotations

from decimal import Decimal

from pagelog.page.structured_data import Item
from pagelog.records.currencies import NO_DECIMALS
from pagelog.records.values import Money, Unreadable
from pagelog.roles import PRICE_ROLES
from pagelog.roles.currency import currency_of_sign
from pagelog.roles.offers import MAY_COUNT_CENTS, DeclaredProduct
from pagelog.roles.page_prices import lowest_offer
from pagelog.roles.schema_org import SchemaGraph
from pagelog.roles.scope import ProductScope, RoleValue, unshown_value
from pagelog.roles.script_products import products_in


def read_data_role(whole: ProductScope, item: Item, role: str) -> RoleValue | None:
    products = SchemaGraph([item], "json-ld").products() or list(products_in([item]))
    if not products:
        return None
    if role in PRICE_ROLES:
        return _price(whole, products[0], role)
    return unshown_value(getattr(products[0], role))


def _price(whole: ProductScope, product: DeclaredProduct, role: str) -> RoleValue | None:
    offer = lowest_offer(product)
    amount: Decimal | None = getattr(offer, role, None)
    if offer is None or amount is None:
        return None
    currency = offer.currency or currency_of_sign(whole, None)
    if offer.unsure_units and currency not in NO_DECIMALS:
        raise Unreadable(f"{amount:f}", MAY_COUNT_CENTS)
    return RoleValue(Money(amount, currency), f"{amount:f}")
