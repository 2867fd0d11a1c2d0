"""Chooses a product's price, old price and range among the amounts of its card or page.

Each candidate's score is the sum of its features' fitted weights. A softmax over the scores, in which "no price" scores
zero, gives each amount's probability.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import repeat
from math import exp, fsum
from typing import NamedTuple

from pagelog.page import Text
from pagelog.records.values import Money, Unreadable, is_placeholder
from pagelog.roles.amounts import ShownAmount
from pagelog.roles.currency import currency_of_sign
from pagelog.roles.declared import declared_products
from pagelog.roles.offers import MAY_COUNT_CENTS
from pagelog.roles.page_prices import ELSEWHERE, offer_candidates, page_candidates
from pagelog.roles.price_features import PriceCandidate, card_candidates, old_price_features
from pagelog.roles.price_weights import OLD_PRICE_WEIGHTS, PRICE_WEIGHTS
from pagelog.roles.reductions import is_reduced_from
from pagelog.roles.scope import ProductScope, RoleValue

LEAST_LEAD = 1.5  # the likeliest price must be this many times as likely as any other, and as none


class LikelyAmount(NamedTuple):
    """An amount's probability and its best candidate. None stands for no amount."""

    probability: float
    candidate: PriceCandidate | None


def read_price(scope: ProductScope) -> RoleValue | None:
    if (price := scope.once(_price)) is None:
        return None
    return _shown_value(scope, price.shown) if price.shown else _declared_value(scope, price, price.amount)


def read_old_price(scope: ProductScope) -> RoleValue | None:
    if (price := scope.once(_price)) is None:
        return None
    if price.offer:
        return _declared_value(scope, price, price.offer.old_price)
    if not (options := old_price_options(scope, price)):
        return None
    old = ranked((c, score(features, OLD_PRICE_WEIGHTS)) for c, features in options)[0].candidate
    return _shown_value(scope, old.shown, price.shown) if old and old.shown else None


def read_max_price(scope: ProductScope) -> RoleValue | None:
    if (price := scope.once(_price)) is None:
        return None
    if price.offer:
        return _declared_value(scope, price, price.offer.max_price)
    if high := _range_end(price):
        return _shown_value(scope, high, price.shown)
    if price.features.isdisjoint(("before:start", "previous:start")):
        return None
    declared = next((c for c in scope.once(price_candidates) if c.offer and c.amount == price.amount), None)
    return _declared_value(scope, declared, declared.offer.max_price) if declared and declared.offer else None


def price_candidates(scope: ProductScope) -> list[PriceCandidate]:
    if scope.is_page:
        return page_candidates(scope)
    return card_candidates(scope) or offer_candidates(declared_products(scope), [])


def old_price_options(scope: ProductScope, price: PriceCandidate) -> list[tuple[PriceCandidate, set[str]]]:
    """The higher amounts that the price may be reduced from, other than the end of its range, with their features."""
    candidates = scope.once(price_candidates)
    end, elsewhere = _range_end(price), set(ELSEWHERE) - price.features
    higher = (c for c in candidates if c.amount > price.amount and c.shown and not (end and end.amount == c.amount))
    own = (c for c in higher if elsewhere.isdisjoint(c.features) and (c.is_money or not price.is_money))
    options = [c for c in own if is_reduced_from(scope, price, c)]
    marked = [c for c in options if c.is_old and c.is_plain]  # then a sale badge speaks of these, and of no other
    return [(c, old_price_features(price, c)) for c in marked or options]


def _range_end(price: PriceCandidate) -> ShownAmount | None:
    ends = (other.shown.high for other in (price, *price.near) if other.shown and other.amount == price.amount)
    return next(filter(None, ends), None)


def score(features: set[str], weights: Mapping[str, float]) -> float:
    return fsum(map(weights.get, features, repeat(0.0)))  # exact, so that a set's order cannot break a tie


def ranked(scored: Iterable[tuple[PriceCandidate, float]]) -> list[LikelyAmount]:
    """Each amount, and no amount, the likeliest first. The showings of one amount add up."""
    odds: dict[Decimal | None, float] = {None: 1.0}
    best: dict[Decimal | None, PriceCandidate] = {}
    for candidate, points in sorted(scored, key=lambda pair: (pair[0].shown is None, -pair[1])):
        odds[candidate.amount] = odds.get(candidate.amount, 0.0) + exp(points)
        best.setdefault(candidate.amount, candidate)
    total = sum(odds.values())
    return [LikelyAmount(odds[amount] / total, best.get(amount)) for amount in sorted(odds, key=lambda a: -odds[a])]


def decide(order: list[LikelyAmount]) -> PriceCandidate | None:
    """The likeliest choice. Raise Unreadable if another is nearly as likely."""
    best = order[0].candidate
    if len(order) > 1 and order[0].probability < LEAST_LEAD * order[1].probability:
        first, *others = (_text(likely.candidate) for likely in order[:2] if likely.candidate)
        raise Unreadable(
            first, f"may be the price, but so may {others[0]!r}" if others else "may not be this product's price"
        )
    if best is None:
        return None
    if best.offer and best.offer.unsure_units:
        raise Unreadable(_text(best), MAY_COUNT_CENTS)
    return best


def _price(scope: ProductScope) -> PriceCandidate | None:
    candidates = scope.once(price_candidates)
    price = decide(ranked([(c, score(c.features, PRICE_WEIGHTS)) for c in candidates])) if candidates else None
    if price is None and (placeholder := _placeholder(scope)):
        raise Unreadable(placeholder, "stands where the price should be")
    return price


def _placeholder(scope: ProductScope) -> str | None:
    """What a failing template has printed for the price. A whole page may hold templates for other things."""
    places = scope.select("[class*=price i]")[:1] if scope.is_page else scope.roots
    texts = (node.data for place in places for node in place.descendants if type(node) is Text)
    return next((text.strip() for text in texts if is_placeholder(text)), None)


def _text(candidate: PriceCandidate) -> str:
    return candidate.shown.text if candidate.shown else f"{candidate.amount:f}"


def _shown_value(scope: ProductScope, shown: ShownAmount, price: ShownAmount | None = None) -> RoleValue:
    currency = currency_of_sign(scope, shown.sign or (price.sign if price else None))
    return RoleValue(Money(shown.amount, currency), shown.text, shown.element)


def _declared_value(scope: ProductScope, price: PriceCandidate, amount: Decimal | None) -> RoleValue | None:
    if amount is None:
        return None
    currency = (price.offer and price.offer.currency) or currency_of_sign(scope, None)
    return RoleValue(Money(amount, currency), f"{amount:f}")
