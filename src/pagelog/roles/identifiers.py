"""A product's SKU, the shop's own code for it, and its GTIN, the number on its bar code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pagelog.page import Element
from pagelog.roles.declared import declared_data, declared_products
from pagelog.roles.evidence import Features, best_candidate
from pagelog.roles.product_area import product_area
from pagelog.roles.product_weights import SKU
from pagelog.roles.properties import label_pattern, labelled_values
from pagelog.roles.scope import ProductScope, RoleValue

_NUMBER = r"[\s.-]*(?:number|numbers|num|no|nr|n[°º]|nummer|nro|code|kod|kods|id|#)"
_SKU_LABEL = label_pattern(
    rf"sku(?:{_NUMBER})?|asin|(?:item|product|produkt|produkta|article|artikel|art|stock|catalog(?:ue)?"
    rf"|web|bestell|best|vare|tuote|post|listing|ad|anzeigen?){_NUMBER}"
    r"|r[ée]f(?:erence|érence|erencia|erência|erenz|erentie)?(?: produit)?"
    r"|(?:c[oó]d(?:e|igo|ice)?|kód|kod|id|num[ée]ro|n[°º])\.? (?:d[eoiu]l? |d'|de l')?"
    r"(?:produ\w+|prodotto|art[ií]c\w+|zboží|towaru|objet|oggetto)|c[oó]d(?:igo|ice)?|art|tuotenumero|cikkszám|šifra"
    r"|артикул|арт|код(?: товар[ау])?|κωδικός(?: προϊόντος)?"
    r"|(?:ürün|stok) kodu|mã sản phẩm|מק\"?״?ט|קוד מוצר|رمز المنتج"
    r"|商品(?:編號|编号|番号|コード)|[货貨][号號]|品番|상품 ?(?:번호|코드)"
)
_MODEL_LABEL = label_pattern(rf"mpn|(?:model|modell|modèle|modelo|part|style|mfr|manufacturer)(?:{_NUMBER})?")
_GTIN_LABEL = label_pattern(r"(?:gtin|ean|isbn)(?:[ -]?(?:8|12|13|14)\b)?(?: code)?|upc|jan|bar ?code|штрих-?код")
_CODE = re.compile(r"(?=[\w./-]*\d|[A-Z]{2,}[_-][A-Z])[A-Za-z0-9][A-Za-z0-9_./-]{1,38}[A-Za-z0-9]", re.ASCII)
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product_sku", "data-asin")
_ID_ATTRIBUTES = ("data-product-id", "data-productid", "data-product_id", "data-pid", "data-item-id")
_SKU_ELEMENTS = ".sku, .product-sku, .product__sku, [data-product-sku=''], [itemprop=sku]:not(meta)"
_URL_CODE = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{5,20}(?![A-Za-z0-9])")
_ID_PARAMETER = re.compile(r"[?&]\w*(?:sku|pid|product_?id|products_id|item_?id|\bid)=([\w-]+)", re.IGNORECASE)
_MOST_ATTRIBUTES = 30
_LEAST_NUMBER = 5  # digits; shorter numbers are sizes, years and counts


def read_sku(scope: ProductScope) -> RoleValue | None:
    if scope.is_page:
        return best_candidate(sku_candidates(scope), SKU)
    declared = (RoleValue(p.sku, p.sku) for p in scope.once(declared_products) if p.sku)
    shown = (RoleValue(code, code, element) for code, element in _codes_of_card(scope))
    return next(declared, None) or next(shown, None)


def read_gtin(scope: ProductScope) -> RoleValue | None:
    """A GTIN with a right check digit. A page that shows several, for its variants, has none of its own."""
    shown = {
        code: element
        for text, element in labelled_values(scope, _GTIN_LABEL)
        if (code := valid_gtin(text)) and not (scope.is_page and product_area(scope).is_elsewhere(element))
    }
    declared = [code for product in scope.once(declared_products) if (code := valid_gtin(product.gtin or ""))]
    code = next(iter(shown)) if len({code.zfill(14) for code in shown}) == 1 else next(iter(declared), None)
    return RoleValue(code, code, shown.get(code)) if code else None


def valid_gtin(text: str) -> str | None:
    """The digits of a GTIN-8, -12, -13 or -14, if its check digit is right."""
    digits = re.sub(r"[\s-]", "", text)
    if len(digits) not in (8, 12, 13, 14) or not (digits.isascii() and digits.isdigit()) or not int(digits):
        return None
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits)))
    return digits if total % 10 == 0 else None


def sku_candidates(whole: ProductScope) -> Iterator[tuple[RoleValue, Features]]:
    """Each code that the page gives for its product, with the places that give it."""
    found: dict[str, Features] = {}
    shown: dict[str, Element] = {}
    for code, place, weight, element in _codes_of_page(whole):
        evidence = found.setdefault(code, {"any": 1})
        evidence[place] = max(evidence.get(place, 0), weight)
        if element is not None:
            shown.setdefault(code, element)
    address = unquote(f"{whole.page.url or ''} {declared_data(whole).canonical or ''}").lower()
    title = product_area(whole).title
    for code, evidence in found.items():
        in_address = re.search(rf"(?<!\d){re.escape(code.lower())}(?!\d)", address) is not None
        yield RoleValue(code, code, shown.get(code)), evidence | {
            "in_address": in_address,
            "in_title": title is not None and code.lower() in title.text.lower(),
            "gtin": valid_gtin(code) is not None,
            "words": " " in code,
            "short": len(code) < _LEAST_NUMBER,
        }  # fmt: skip


def _codes_of_page(whole: ProductScope) -> Iterator[tuple[str, str, float, Element | None]]:
    data, area = declared_data(whole), product_area(whole)
    for product in data.own:
        if product.sku:
            yield product.sku, "meta" if product.source == "meta" else "declared", 1, None
        if product.product_id:
            yield product.product_id.rpartition(":")[2], "declared_id", 1, None
    for label, place in ((_SKU_LABEL, "labelled"), (_MODEL_LABEL, "model")):
        for text, element in labelled_values(whole, label):
            if (code := _CODE.match(text)) and not area.is_elsewhere(element):
                yield code[0], place, 1, element
                yield code[0], f"{place}_near", area.nearness(element), element
    for element in whole.select(_SKU_ELEMENTS)[:_MOST_ATTRIBUTES]:
        if (code := _CODE.fullmatch(element.text.strip())) and not area.is_elsewhere(element):
            yield code[0], "labelled", 1, element
            yield code[0], "labelled_near", area.nearness(element), element
    for names, place in ((_SKU_ATTRIBUTES, "sku_attribute"), (_ID_ATTRIBUTES, "id_attribute")):
        for text, element in _attribute_codes(whole, names):
            if nearness := area.nearness(element):
                yield text, place, nearness, None
    for element in whole.select("input[type=hidden][name*=sku i], input[type=hidden][name=asin i]")[:_MOST_ATTRIBUTES]:
        if code := _CODE.fullmatch(element.attr("value") or ""):
            yield code[0], "sku_attribute", area.nearness(element), None
    yield from _codes_in_address(whole)
    if not any(product.sku for product in data.own):
        yield from ((product.sku, "script", 1, None) for product in data.own_scripted if product.sku)


def _codes_in_address(whole: ProductScope) -> Iterator[tuple[str, str, float, Element | None]]:
    """The codes in the page's address, and whether the page uses them on their own too."""
    url = unquote(whole.page.url or declared_data(whole).canonical or "")
    path = url.partition("?")[0].partition("#")[0].partition("//")[2].partition("/")[2]
    for code in [*_URL_CODE.findall(path)[-2:], *_ID_PARAMETER.findall(url)]:
        yield code, "address_number", sum(map(str.isdigit, code)) / len(code), None
        if whole.page.document.xpath_one("//*[@*=$code]", code=code) is not None:
            yield code, "address_and_attribute", 1, None
    for text, element in product_area(whole).texts:
        if text.isdigit() and len(text) >= _LEAST_NUMBER and text in path:
            yield text, "address_and_attribute", 1, element


def _codes_of_card(card: ProductScope) -> Iterator[tuple[str, Element]]:
    for text, element in labelled_values(card, _SKU_LABEL):
        if code := _CODE.match(text):
            yield code[0], element
    yield from ((code[0], e) for e in card.select(_SKU_ELEMENTS) if (code := _CODE.fullmatch(e.text.strip())))
    in_attributes = dict(_attribute_codes(card, _SKU_ATTRIBUTES))
    if len(in_attributes) == 1:  # several are those of its variants
        yield from in_attributes.items()


def _attribute_codes(scope: ProductScope, names: tuple[str, ...]) -> Iterator[tuple[str, Element]]:
    for element in scope.select(", ".join(f"[{name}]" for name in names))[:_MOST_ATTRIBUTES]:
        yield from ((code[0], element) for name in names if (code := _CODE.fullmatch(element.attr(name) or "")))
