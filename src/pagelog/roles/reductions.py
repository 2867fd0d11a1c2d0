"""Tell whether a higher amount can be a price's old price. A second format or a second currency is none."""

from __future__ import annotations

import re

from pagelog.page import Element
from pagelog.records.currencies import codes_of
from pagelog.roles.amounts import ShownAmount, name_around, shown_amounts
from pagelog.roles.evidence import names_of
from pagelog.roles.price_cues import speaks_of_reduction
from pagelog.roles.price_features import PriceCandidate
from pagelog.roles.scope import ProductScope

_OF_OLD_PRICE = frozenset(
    {"own:struck", "own:old", "before:old", "after:old", "previous:old", "next:old", "repeated_as_old"}
    | {"own:regular", "before:regular", "own:recommended", "before:recommended", "declared_old", "declared"}
)
_OF_NEW_PRICE = frozenset({"own:now", "before:now", "previous:now", "own:saving"})
_BADGE_TEXTS = 8  # on each side of the price
_BADGE_LENGTH = 40  # characters
_BOX_LEVELS = 4
_NAMES_SALE = re.compile(r"\b(?:(?:on)?sale|reduced|discount(?:ed)?|promo|special)\b").search
_PERCENTAGE = re.compile(r"\W*(\d\d?) ?%\W*").fullmatch


def is_reduced_from(scope: ProductScope, price: PriceCandidate, higher: PriceCandidate) -> bool:
    """Whether both are in one currency, and something besides their order speaks of a reduction."""
    if not price.shown or not higher.shown or not _may_share_currency(price.shown.sign, higher.shown.sign):
        return False
    if not _OF_OLD_PRICE.isdisjoint(higher.features):
        return True
    if higher not in price.near:  # the other signs speak only of what is shown with the price
        return False
    showings = (other for other in (price, *price.near) if other.amount == price.amount)
    return (
        any(not _OF_NEW_PRICE.isdisjoint(other.features) for other in showings)
        or any(other.amount == higher.amount - price.amount and not other.is_plain for other in price.near)
        or _is_in_sale_box(scope, price.shown)
        or _has_sale_badge(scope, price.shown, higher.shown)
    )


def _may_share_currency(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other or not set(codes_of(one) or ()).isdisjoint(codes_of(other) or ())


def _is_in_sale_box(scope: ProductScope, price: ShownAmount) -> bool:
    for node in price.lineage[:_BOX_LEVELS]:
        if isinstance(node, Element) and _NAMES_SALE(names_of(node)):
            return True
        if node in scope.roots:
            break
    return False


def _has_sale_badge(scope: ProductScope, price: ShownAmount, higher: ShownAmount) -> bool:
    """Whether a short text near the price announces a sale or a saving, or is the percentage between the two."""
    percent = 100 * (1 - price.amount / higher.amount)
    for text in scope.once(shown_amounts).texts[max(0, price.first - _BADGE_TEXTS) : price.last + 1 + _BADGE_TEXTS]:
        if len(words := text.data.strip()) > _BADGE_LENGTH:
            continue
        if speaks_of_reduction(words) or ((found := _PERCENTAGE(words)) and abs(int(found[1]) - percent) <= 1):
            # A page's menu may link to its sale, and a product's name may have any word.
            name = name_around(text)
            if name is None or name in price.lineage or (not scope.is_page and name.tag == "a"):
                return True
    return False
