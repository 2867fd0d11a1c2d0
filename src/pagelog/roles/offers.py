"""A product and its offers as a page declares them, and the reading of their loosely typed values."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal
from urllib.parse import unquote, unquote_plus

from pagelog.page import Element
from pagelog.page.scripts import ENTITY
from pagelog.page.structured_data import local_name
from pagelog.records.currencies import is_currency

DataSource = Literal["json-ld", "microdata", "rdfa", "meta", "script"]

MAY_COUNT_CENTS = "is a script's price that may count cents, and the page does not show it"

_PLAIN_AMOUNT = re.compile(r"\d{1,12}(?:\.\d+)?")
_WRITTEN_AMOUNT = re.compile(r"[^\d-]{0,8}(\d{1,3}(?:[.,'\s]\d{3}){1,4}|\d{1,12})(?:[.,](\d\d?))?\D{0,8}")
_ESCAPE = re.compile(r"%[2-9A-F][0-9A-F]")
_PLACEHOLDER = re.compile(r"|null|undefined|n/a|\$[a-z_]+|.*\{\{.*", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_AVAILABLE = """instock available availablefororder limitedavailability onlineonly instoreonly preorder presale
    backorder madetoorder lowstock true"""
_UNAVAILABLE = "outofstock oos soldout discontinued unavailable notavailable reserved false"
_AVAILABILITY = dict.fromkeys(_AVAILABLE.split(), True) | dict.fromkeys(_UNAVAILABLE.split(), False)


@dataclass(frozen=True, slots=True)
class Offer:
    """What one declaration says of a price and of stock. Unit prices and members' prices are left out."""

    price: Decimal | None = None  # the low end of a range
    currency: str | None = None
    max_price: Decimal | None = None
    old_price: Decimal | None = None
    in_stock: bool | None = None
    unsure_units: bool = False  # a whole number in a script, which may count cents

    def agrees_with(self, amount: Decimal) -> bool:
        """Whether this amount is the price, in either unit if the unit is unsure."""
        return self.price is not None and self.price in ((amount, amount * 100) if self.unsure_units else (amount,))


@dataclass(frozen=True, slots=True, eq=False)
class DeclaredProduct:
    """A product, or a variant, as one source declares it. Links are as they are written."""

    source: DataSource
    title: str | None = None
    link: str | None = None
    image: str | None = None
    brand: str | None = None
    sku: str | None = None
    gtin: str | None = None
    product_id: str | None = None
    offers: tuple[Offer, ...] = ()
    variants: tuple[DeclaredProduct, ...] = ()
    element: Element | None = None  # of microdata and RDFa
    listed: bool = False  # declared as one of a list, or as related to another product

    @property
    def all_offers(self) -> tuple[Offer, ...]:
        """Its own offers, then those of its variants."""
        return self.offers + tuple(offer for variant in self.variants for offer in variant.offers)

    @property
    def in_stock(self) -> bool | None:
        """Whether any offer is in stock. None if none says."""
        said = [offer.in_stock for offer in self.all_offers if offer.in_stock is not None]
        return any(said) if said else None


def declared_amount(value: object) -> Decimal | None:
    """A positive amount. A lone point is a decimal point, as schema.org has it, even in "12.345"."""
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        return None
    text = value.strip() if isinstance(value, str) else str(value) if 0 < value < 10**12 else ""
    if _PLAIN_AMOUNT.fullmatch(text):
        return Decimal(text) or None
    if written := _WRITTEN_AMOUNT.fullmatch(text):
        return Decimal(re.sub(r"\D", "", written[1]) + "." + (written[2] or "")) or None
    return None


def declared_currency(value: object) -> str | None:
    code = value.strip().upper() if isinstance(value, str) else ""
    return code if len(code) == 3 and code.isascii() and code.isalpha() and is_currency(code) else None


def declared_availability(value: object) -> bool | None:
    """Whether a value such as `https://schema.org/InStock` or `out of stock` says that it can be ordered."""
    if isinstance(value, str):
        return _AVAILABILITY.get(re.sub("[^a-z]", "", local_name(value[:100]).lower()))
    return value if isinstance(value, bool) else None


def declared_text(value: object) -> str | None:
    """A name or a code as plain text: without tags, entities, percent-encoding and spare white space."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    text = str(value)
    if " " not in text and _ESCAPE.search(text):
        text = unquote(text) if "%20" in text else unquote_plus(text)
    text = " ".join(_TAG.sub(" ", ENTITY.sub(lambda entity: html.unescape(entity[0]), text)).split())
    return None if _PLACEHOLDER.fullmatch(text) else text


def declared_link(value: object) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None
