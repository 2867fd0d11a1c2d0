"""A product's brand: the declared one, else the one that a label or a class names."""

from __future__ import annotations

from collections.abc import Iterator

from pagelog.page import Element, text_of
from pagelog.roles.declared import declared_data, declared_products
from pagelog.roles.product_area import product_area
from pagelog.roles.properties import label_pattern, labelled_values
from pagelog.roles.scope import ProductScope, RoleValue
from pagelog.roles.title import title_element

_LABEL = label_pattern(
    r"(?:brand(?: name)?|vendor|manufacturer|marke|hersteller|marque|marca|merk|märke|varumärke|mærke|marka|producent"
    r"|značka|výrobce|бренд|производитель|ブランド|品牌|브랜드)(?=\s*(?:[:：]|$))"
)
_NAMED = "[itemprop=brand], [class*=brand i], [class*=vendor i], [class*=manufacturer i]"
_LONGEST = 40  # characters
_NEAR = 0.99  # a class names the brand only within a few texts of the title; further off it is the shop's logo


def read_brand(scope: ProductScope) -> RoleValue | None:
    if brand := next((product.brand for product in scope.once(declared_products) if product.brand), None):
        return RoleValue(brand, brand)
    for text, element in _shown(scope):
        if 1 < len(text) <= _LONGEST and not _LABEL.match(text) and element != title_element(scope):
            return RoleValue(text, text, element)
    scripted = declared_data(scope).own_scripted if scope.is_page else []
    return next((RoleValue(product.brand, product.brand) for product in scripted if product.brand), None)


def _shown(scope: ProductScope) -> Iterator[tuple[str, Element]]:
    area = product_area(scope) if scope.is_page else None
    yield from (found for found in labelled_values(scope, _LABEL) if not (area and area.is_elsewhere(found[1])))
    for element in scope.select(_NAMED):
        is_near = area is None or (element in area.places and area.nearness(element) >= _NEAR)
        if is_near and element.closest("body > header, nav") is None and len(list(element.stripped_strings)) == 1:
            # Utility classes such as `text-brand` and `bg-brand-500` name a colour.
            names = (element.attr("class") or "brand").lower().split()
            if any(_names_brand(name) for name in names):
                yield text_of(element).rpartition(":")[2].strip(), element


def _names_brand(name: str) -> bool:
    is_colour = name.rpartition(":")[2].startswith(("text-", "bg-", "border-", "btn-", "color-", "font-", "navbar-"))
    return not is_colour and name.removesuffix("name").rstrip("-_").endswith(("brand", "vendor", "manufacturer"))
