"""Products in schema.org's vocabulary, from JSON-LD, microdata or RDFa, and in Open Graph's meta tags."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from pagelog.page import Element
from pagelog.page.structured_data import ELEMENT, Item, local_name
from pagelog.roles.offers import (
    DataSource,
    DeclaredProduct,
    Offer,
    declared_amount,
    declared_availability,
    declared_currency,
    declared_link,
    declared_text,
)

_PRODUCTS = frozenset(
    {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "vehicle", "car"}
)
_PRODUCTS_IF_OFFERED = frozenset({"book", "videogame", "softwareapplication", "musicalbum", "movie"})
_ABOUT_THE_PAGE = frozenset({"@graph", "mainentity", "about", "itemoffered", "object", "maincontentofpage"})
_READ_WITH_PRODUCT = frozenset({"hasvariant", "isvariantof", "model", "offers", "review", "aggregaterating"})
_OLD_PRICES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "regularprice"})
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_OPTIONS = ("color", "size", "material", "pattern")


class SchemaGraph:
    """The items of one syntax, with the references between them resolved."""

    def __init__(self, roots: list[object], source: DataSource) -> None:
        self._source = source
        self._items = list(_walk(roots))
        self._by_id: dict[str, Item] = {}
        for item, _ in self._items:
            if isinstance(name := item.get("@id"), str):
                self._by_id[name] = item | self._by_id.get(name, {})

    def types(self) -> set[str]:
        """The types, in lower case, of the items that describe the page."""
        return {name for item, parents in self._items if _ABOUT_THE_PAGE.issuperset(parents) for name in _types(item)}

    def products(self) -> list[DeclaredProduct]:
        found = [(item, parents) for item, parents in self._items if _is_product(item)]
        variants = {_identity(variant) for item, _ in found for variant in self._nested(item, "hasvariant")}
        products = [
            replace(self._product(item), listed=not _ABOUT_THE_PAGE.issuperset(parents))
            for item, parents in found
            if _identity(item) not in variants and _READ_WITH_PRODUCT.isdisjoint(parents[-1:])
        ]
        # Some pages declare only an offer, or declare it apart from its product.
        loose = [item for item, parents in self._items if not parents and _types(item) & {"offer", "aggregateoffer"}]
        if len(loose) == 1 and not any(product.all_offers for product in products):
            offers = (self._offer(loose[0]),)
            if len(products) == 1:
                return [replace(products[0], offers=offers)]
            return products or [replace(self._product(loose[0]), offers=offers)]
        return products

    def _product(self, item: Item, is_variant: bool = False) -> DeclaredProduct:
        outer = self._nested(item, "offers")
        inner = [offer for aggregate in outer for offer in self._nested(aggregate, "offers")]
        single = inner or outer
        groups = [item, *self._nested(item, "isvariantof")]
        variants = [] if is_variant else [self._product(v, True) for v in self._nested(item, "hasvariant")]
        if not variants and not is_variant and len(single) > 1:
            variants = self._offered_variants(single)
        described = [item, *single] if len(single) == 1 else [item]
        options = " / ".join(filter(None, (self._text([item], name) for name in _OPTIONS))) if is_variant else None
        element = item.get(ELEMENT)
        return DeclaredProduct(
            self._source,
            title=options or self._text([item], "name"),
            link=self._link([item, *single[:1]], "url"),
            image=self._link(groups, "image"),
            brand=self._text(groups, "brand", "manufacturer"),
            sku=self._text(described, "sku"),
            gtin=self._text(described, *_GTINS),
            product_id=self._text([item], "productid", "productgroupid", "mpn"),
            offers=tuple(map(self._offer, outer + inner or ([item] if "price" in item else []))),
            variants=tuple(variants),
            element=element if isinstance(element, Element) else None,
        )

    def _offered_variants(self, offers: list[Item]) -> list[DeclaredProduct]:
        """Offers that differ in name or code are variants. Others are those of several sellers."""
        variants = []
        for offer in offers:
            described = [*self._nested(offer, "itemoffered"), offer]
            title, sku, gtin = (self._text(described, *names) for names in (["name"], ["sku"], _GTINS))
            link = self._link(described, "url")
            variants.append(
                DeclaredProduct(self._source, title, link, sku=sku, gtin=gtin, offers=(self._offer(offer),))
            )
        return variants if len({(v.title, v.sku, v.gtin) for v in variants}) > 1 else []

    def _offer(self, item: Item) -> Offer:
        specifications = [s for s in self._nested(item, "pricespecification") if self._is_for_one(s)]
        old = [s for s in specifications if local_name(self._link([s], "pricetype") or "").lower() in _OLD_PRICES]
        current = [item, *(s for s in specifications if s not in old)]
        price = self._amount(current, "lowprice", "price", "minprice")
        high, old_price = self._amount(current, "highprice", "maxprice"), self._amount(old, "price")
        if price is None:
            price, old_price = old_price, None
        return Offer(
            price,
            declared_currency(self._text([item, *specifications], "pricecurrency", "currency")),
            high if price and high and high > price else None,
            old_price if price and old_price and old_price > price else None,
            declared_availability(self._link([item], "availability")),
        )

    def _is_for_one(self, specification: Item) -> bool:
        """Whether it prices one item for anybody, unlike a price per kilo, an instalment or a delivery charge."""
        others = {"referencequantity", "validformembertier", "billingduration", "pricecomponenttype"}
        return others.isdisjoint(specification) and not any("charge" in name for name in _types(specification))

    def _values(self, items: list[Item], *names: str) -> Iterator[object]:
        for item in items:
            for name in names:
                value = item.get(name)
                for one in value if isinstance(value, list) else [value]:
                    reference = one.get("@id") if isinstance(one, dict) else one
                    known = self._by_id.get(reference) if isinstance(reference, str) and name != "url" else None
                    if isinstance(one, dict):
                        yield (known or {}) | _lowered(one)
                    elif one is not None:
                        yield known if known and len(known) > 1 else one

    def _nested(self, item: Item, name: str) -> list[Item]:
        return [value for value in self._values([item], name) if isinstance(value, dict)]

    def _plain(self, items: list[Item], names: tuple[str, ...], inner: tuple[str, ...]) -> Iterator[object]:
        """The values of these properties. An item stands for its `inner` properties."""
        for value in self._values(items, *names):
            if isinstance(value, dict):
                found = (value.get(name) for name in inner)
                yield from (one[0] if isinstance(one, list) and one else one for one in found)
            else:
                yield value

    def _text(self, items: list[Item], *names: str) -> str | None:
        return next(filter(None, map(declared_text, self._plain(items, names, ("name", "@value")))), None)

    def _link(self, items: list[Item], *names: str) -> str | None:
        return next(filter(None, map(declared_link, self._plain(items, names, ("url", "contenturl", "@id")))), None)

    def _amount(self, items: list[Item], *names: str) -> Decimal | None:
        return next(filter(None, map(declared_amount, self._plain(items, names, ("@value", "price")))), None)


def open_graph_product(metas: dict[str, str]) -> DeclaredProduct | None:
    """The product that a page's meta tags describe, if they give a price, a stock level or the type `product`."""

    def first(*names: str) -> str | None:
        tags = (f"{prefix}:{name}" for name in names for prefix in ("product", "og", "og:product"))
        return next(filter(None, map(metas.get, tags)), None)

    price = declared_amount(first("sale_price:amount")) or declared_amount(first("price:amount", "price"))
    old = declared_amount(first("original_price:amount", "price:standard_amount", "price:amount"))
    offer = Offer(
        price,
        declared_currency(first("price:currency", "sale_price:currency")),
        old_price=old if old and price and old > price else None,
        in_stock=declared_availability(first("availability")),
    )
    kind = metas.get("og:type", "").lower()
    if price is None and offer.in_stock is None and ("product" not in kind or "group" in kind):
        return None
    return DeclaredProduct(
        "meta",
        title=declared_text(metas.get("og:title")),
        link=metas.get("og:url"),
        image=metas.get("og:image"),
        brand=declared_text(first("brand")),
        sku=declared_text(first("retailer_item_id", "sku", "retailer_part_no")),
        gtin=declared_text(first("gtin", "ean", "upc", "isbn")),
        offers=(offer,) if offer != Offer() else (),
    )


def _walk(roots: list[object]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    """Each item in document order, with the properties that lead to it."""
    stack: list[tuple[object, tuple[str, ...]]] = [(roots, ())]
    while stack:
        value, parents = stack.pop()
        if isinstance(value, list):
            stack += [(one, parents) for one in reversed(value) if isinstance(one, dict | list)]
        elif isinstance(value, dict):
            item = _lowered(value)
            yield item, parents
            stack += [(one, (*parents, name)) for name, one in reversed(item.items()) if isinstance(one, dict | list)]


def _lowered(item: Item) -> Item:
    """Sites do not keep to the case of properties' names."""
    return {name.lower().removeprefix("schema:"): value for name, value in item.items()}


def _types(item: Item) -> set[str]:
    names = item.get("@type")
    return {
        local_name(name).lower() for name in (names if isinstance(names, list) else [names]) if isinstance(name, str)
    }


def _is_product(item: Item) -> bool:
    types = _types(item)
    return bool(types & _PRODUCTS or (types & _PRODUCTS_IF_OFFERED and item.get("offers")))


def _identity(item: Item) -> object:
    name = item.get("@id")
    return name if isinstance(name, str) else object()
