"""Products in the data of a page's scripts, known by their shape: a name beside a price or a list of variants."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from pagelog.page import Page
from pagelog.page.scripts import values_in
from pagelog.page.structured_data import Item
from pagelog.records.currencies import NO_DECIMALS
from pagelog.roles.offers import (
    DeclaredProduct,
    Offer,
    declared_amount,
    declared_availability,
    declared_currency,
    declared_link,
    declared_text,
)

T = TypeVar("T")

# Keys are compared in lower case, without `_` and `-`.
_TITLES = ("producttitle", "productname", "itemname", "title", "name", "displayname")
_VARIANT_TITLES = ("publictitle", "varianttitle", "title", "label", "name", "displayname")
_OPTIONS = ("selectedoptions", "options", "attributes", "optionvalues", "variationvalues")
_OPTION_NAMES = ("color", "colors", "colour", "size", "sizes")
_PRICES = ("saleprice", "finalprice", "currentprice", "displayprice", "specialprice", "price", "prices", "productprice")
_CENTS = ("centamount", "pricecents", "priceincents", "amountincents", "cents")
_AMOUNTS = ("amount", "value", "current", "sales", "gross", "withtax")
_OLD_PRICES = ("compareatprice", "displayregularprice", "regularprice", "listprice", "originalprice", "oldprice")
_CURRENCIES = ("currency", "currencycode", "pricecurrency", "currencyiso")
_STOCK = ("available", "availableforsale", "instock", "isinstock", "isavailable", "availability", "stockstatus")
_SOLD_OUT = ("soldout", "issoldout", "outofstock", "isoutofstock")
_VARIANTS = ("variants", "productvariants", "variations", "skus", "sizes")
_SKUS = ("sku", "productsku", "skucode", "articlenumber")
_GTINS = ("gtin", "gtin13", "ean", "ean13", "upc", "barcode")
# Objects with these keys follow the convention that a whole number counts hundredths, in every currency.
_IN_HUNDREDTHS = frozenset({"compareatprice", "publictitle", "pricemin", "pricevaries"})
_IN_UNITS = frozenset({"displayprice"})
_MAX_DEPTH = 3  # of the objects in which a price is wrapped
_MENTIONS_PRICE = re.compile("rice").search


def script_products(page: Page) -> list[DeclaredProduct]:
    texts = (script.text for script in page.document.select("script:not([src], [type*='ld+json' i])"))
    return [product for text in texts if _MENTIONS_PRICE(text) for product in products_in(values_in(text))]


def products_in(roots: list[object]) -> Iterator[DeclaredProduct]:
    stack: list[object] = [roots]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            if any(map(_is_offer_key, value)) and (product := _product(_keyed(value))):
                yield product
                value = {key: inner for key, inner in value.items() if _key(key) not in _VARIANTS}
            value = list(value.values())
        if isinstance(value, list):
            stack += [inner for inner in reversed(value) if type(inner) in (dict, list)]


def _product(item: Item) -> DeclaredProduct | None:
    title = _first(item, _TITLES, declared_text)
    variants = tuple(script_variant(variant) for variant in _first(item, _VARIANTS, _members) or ())
    variants = variants if any(v.sku or v.offers[0] != Offer() for v in variants) else ()
    product = _described(item, title)
    if not (title or variants) or not (variants or product.offers[0].price):
        return None
    link = _first(item, ("url", "producturl", "link", "permalink", "handle", "slug"), declared_link)
    brand = _first(item, ("brand", "brandname", "vendor", "itembrand", "manufacturer"), _name)
    return replace(product, link=link, brand=brand, variants=variants)


def script_variant(value: Item) -> DeclaredProduct:
    """A variant, named by its options or else by its title."""
    item = _keyed(value)
    title = _first(item, _OPTIONS, _option_values) or _first(item, _VARIANT_TITLES, _name)
    options = (item.get(name) for name in _OPTION_NAMES)
    return _described(item, title or _option_values([o[0] if isinstance(o, list) and o else o for o in options]))


def configured_variants(page: Page) -> list[DeclaredProduct]:
    """The variants in a table of options, in which each option lists the ids of the variants that have it."""
    texts = (script.text for script in page.document.select("script:not([src])"))
    roots = [value for text in texts if "optionPrices" in text for value in values_in(text)]
    tables = [item for item in _objects(roots) if isinstance(item.get("optionPrices"), dict) and "attributes" in item]
    if len({str(table.get("productId")) for table in tables}) != 1:  # several are those of a list's cards
        return []
    table, names = tables[0], dict[str, list[str]]()
    for option in _objects([table["attributes"]]):
        if isinstance(ids := option.get("products"), list) and (label := declared_text(option.get("label"))):
            for variant in map(str, ids):
                names.setdefault(variant, []).append(label)
    skus = table["sku"] if isinstance(table.get("sku"), dict) else {}
    return [
        script_variant({**prices, "title": " / ".join(names[variant]), "sku": skus.get(variant)})
        for variant, prices in table["optionPrices"].items()
        if variant in names and isinstance(prices, dict)
    ]


def _objects(roots: list[object]) -> Iterator[Item]:
    stack: list[object] = [roots]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            yield value
            value = list(value.values())
        if isinstance(value, list):
            stack += reversed(value)


def _described(item: Item, title: str | None) -> DeclaredProduct:
    return DeclaredProduct(
        "script",
        title,
        sku=_first(item, _SKUS, declared_text),
        gtin=_first(item, _GTINS, declared_text),
        product_id=_first(item, ("productid", "itemid", "variationid", "id"), declared_text),
        offers=(_offer(item),),
    )


def _offer(item: Item) -> Offer:
    offer = _priced(item, _PRICES, _MAX_DEPTH) or Offer()
    old = (_priced(item, _OLD_PRICES, _MAX_DEPTH) or Offer()).price
    in_stock = _first(item, _STOCK, declared_availability)
    if (sold_out := _first(item, _SOLD_OUT, declared_availability)) is not None:
        in_stock = not sold_out
    return replace(offer, old_price=old if old and offer.price and old > offer.price else None, in_stock=in_stock)


def _priced(item: Item, keys: tuple[str, ...], depth: int) -> Offer | None:
    """The amount under the first of these keys, in whole units where the data tells the unit."""
    currency = _first(item, _CURRENCIES, declared_currency)
    if keys is not _OLD_PRICES and (cents := _first(item, _CENTS, declared_amount)):
        return Offer(cents if currency in NO_DECIMALS else cents.scaleb(-2), currency)
    for value in filter(None, map(item.get, keys)):
        if isinstance(value, dict) and depth and (inner := _priced(_keyed(value), _PRICES + _AMOUNTS, depth - 1)):
            return replace(inner, currency=inner.currency or currency)
        if amount := declared_amount(value):
            return _in_whole_units(amount, value, item, currency)
    return None


def _in_whole_units(amount: Decimal, written: object, item: Item, currency: str | None) -> Offer:
    if not str(written).isdigit():
        return Offer(amount, currency)
    if (places := item.get("currencyminorunit")) in (0, 2, 3):
        return Offer(amount.scaleb(-int(places)), currency)
    if isinstance(written, int) and not _IN_HUNDREDTHS.isdisjoint(item) and amount >= 100:
        return Offer(amount.scaleb(-2), currency)
    return Offer(amount, currency, unsure_units=_IN_UNITS.isdisjoint(item))


def _first(item: Item, keys: tuple[str, ...], read: Callable[[object], T | None]) -> T | None:
    for key in keys:
        if key in item and (value := read(item[key])) is not None:
            return value
    return None


def _members(value: object) -> list[Item] | None:
    """The objects of a list, which GraphQL wraps in `nodes`, or in `edges` and `node`."""
    if isinstance(value, dict):
        value = value.get("nodes") or value.get("edges")
    members = [one.get("node", one) for one in value if isinstance(one, dict)] if isinstance(value, list) else []
    return [member for member in members if isinstance(member, dict)] or None


def _option_values(value: object) -> str | None:
    options = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    values = (
        one.get("value") or one.get("label") or one.get("name") if isinstance(one, dict) else one for one in options
    )
    return " / ".join(filter(None, map(declared_text, values))) or None


def _name(value: object) -> str | None:
    return declared_text(value.get("name") if isinstance(value, dict) else value)


def _keyed(value: Item) -> Item:
    return {_key(key): inner for key, inner in value.items()}


@lru_cache(maxsize=4096)
def _key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


@lru_cache(maxsize=4096)
def _is_offer_key(key: str) -> bool:
    return _key(key) in (*_PRICES, *_CENTS, *_VARIANTS)
