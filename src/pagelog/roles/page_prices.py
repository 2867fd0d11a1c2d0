"""The candidates for the price of a whole page: where each amount stands, and what the page declares."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal

from pagelog.page import Element, Node, Text
from pagelog.records.money import find_prices, possible_amounts
from pagelog.roles.amounts import ShownAmount, shown_amounts
from pagelog.roles.declared import declared_data
from pagelog.roles.offers import DeclaredProduct, Offer
from pagelog.roles.price_cues import markup_cues
from pagelog.roles.price_features import PriceCandidate, shown_candidates, steps
from pagelog.roles.scope import ProductScope
from pagelog.roles.title import title_element

_BEFORE_TITLE, _AFTER_TITLE = 25, 90  # the amounts that are considered
_REGION_CUES = frozenset({"related", "card", "frame", "overlay", "main", "hidden", "option", "link"})
_BUYS = re.compile(r"add[-_]?to[-_]?(?:cart|bag|basket)|buy|cart/add").search
ELSEWHERE = ("in_list_of_cards", "region:related", "region:overlay", "region:frame")
_PAGE_LINK = "a[href]:not([href=''], [href^='#'], [href^='javascript:' i])"
_DESCRIPTION_LENGTH = 300
_CARD_LENGTH = 600  # characters


def page_candidates(scope: ProductScope) -> list[PriceCandidate]:
    texts, amounts = scope.once(shown_amounts)
    title = title_element(scope)
    place = _place_of(title, texts)
    following = bisect_left([shown.first for shown in amounts], place or 0)
    amounts = amounts[max(0, following - _BEFORE_TITLE) : following + _AFTER_TITLE]
    candidates = shown_candidates(scope, amounts, place or 0)
    layout = _PageLayout(scope, title, candidates)
    for candidate, shown in zip(candidates, amounts, strict=True):
        candidate.features.update(layout.features(shown))
        if place is not None:
            side, apart = "after" if shown.first >= place else "before", abs(shown.first - place)
            candidate.features.update([f"{side}_title", *steps(f"{side}_title", apart, (6, 15, 40, 100, 250))])
    in_cards = sum("in_other_card" in c.features or "in_list_of_cards" in c.features for c in candidates)
    candidates = [candidate for candidate in candidates if "in_other_card" not in candidate.features]
    if not declared_data(scope).own:  # a product's address may come to lead to a list
        for candidate in candidates:
            candidate.features.update(steps("amounts_in_cards", in_cards, (8, 24)))
    _add_order(candidates, place or 0)
    return candidates + _declared_candidates(scope, candidates)


def _place_of(title: Element | None, texts: list[Text]) -> int | None:
    own = {node for node in title.descendants if type(node) is Text} if title is not None else set()
    return next((number for number, text in enumerate(texts) if text in own), None) if own else None


class _PageLayout:
    """Where amounts stand in relation to the title, the button that buys, and lists of other products."""

    def __init__(self, scope: ProductScope, title: Element | None, candidates: list[PriceCandidate]) -> None:
        lineage: tuple[Node, ...] = () if title is None else (title, *title.ancestors)
        self._around_title = {node: up for up, node in enumerate(lineage)}
        buttons = scope.page.document.select("button, input[type=submit], input[type=image], form, a[class*=cart i]")
        self._around_button = {node for button in buttons if _is_for_buying(button) for node in button.ancestors}
        holders = {node for c in candidates if c.shown for node in c.shown.lineage if type(node) is Element}
        self._alike = Counter(map(_kind, holders))
        self._amounts_by_markup: dict[object, set[Decimal]] = defaultdict(set)
        for candidate in candidates:
            if candidate.shown and candidate.may_be_price:
                self._amounts_by_markup[_markup(candidate.shown)].add(candidate.amount)
        self._regions: dict[Node, frozenset[str]] = {}

    def features(self, shown: ShownAmount) -> set[str]:
        lineage = shown.lineage
        shared = next((up for up, node in enumerate(lineage) if node in self._around_title), len(lineage) - 3)
        features = {"in_page"}.union(*map(self._region, lineage[:shared]))
        if self._around_title:
            features.update(steps("above_title", self._around_title[lineage[shared]], (2, 4, 7)))
            features.update(steps("below_shared", shared, (3, 6, 10)))
            if len(lineage) - shared <= 4:
                features.add("shares_only_body")
        else:
            features.add("no_title")
        if any(node in self._around_button for node in lineage[: min(shared + 1, 6)]):
            features.add("near_button")
        if (alike := len(self._amounts_by_markup[_markup(shown)])) > 2:
            features.add("marked_like_many" if alike > 5 else "marked_like_several")
        return features

    def _region(self, node: Node) -> frozenset[str]:
        if type(node) is not Element:
            return frozenset()
        if node not in self._regions:
            cues = {f"region:{cue}" for cue in markup_cues(node) & _REGION_CUES}
            self._regions[node] = frozenset(cues | self._card_features(node))
        return self._regions[node]

    def _card_features(self, element: Element) -> set[str]:
        """How far an element that does not hold the title looks like another product's card."""
        if element.select_one(f"{_PAGE_LINK} img") is None:
            return set()
        is_listed, has_button = self._alike[_kind(element)] > 1, element in self._around_button
        is_small = len("".join(element.text.split())) < _CARD_LENGTH
        features = {
            "in_list_of_cards": is_listed and not has_button,
            "beside_linked_image": is_small and not has_button,
            "in_other_card": is_small and (is_listed or not has_button) and _has_linked_name(element),
        }
        return {name for name, holds in features.items() if holds}


def _has_linked_name(element: Element) -> bool:
    """Whether a picture and a name in the element lead to one page, as a card's do. An icon with a caption is none."""
    anchors = [element] if element.tag == "a" else element.select(_PAGE_LINK)
    pictures = [anchor for anchor in anchors if anchor.matches(_PAGE_LINK) and anchor.select_one("img") is not None]
    if any(anchor == element or anchor.select_one("h2, h3, h4") is not None for anchor in pictures):
        return True
    targets = {anchor.attr("href") for anchor in pictures}
    names = (anchor for anchor in anchors if anchor not in pictures and anchor.text.strip())
    return len(targets) == 1 and any(anchor.attr("href") in targets for anchor in names)


def _kind(element: Element) -> tuple[Node | None, str, tuple[str, ...]]:
    return element.parent, element.tag, tuple((element.attr("class") or "").split()[:1])


def _markup(shown: ShownAmount) -> tuple[tuple[str, str | None], ...]:
    return tuple((node.tag, node.attr("class")) for node in shown.lineage[:3] if type(node) is Element)


def _is_for_buying(element: Element) -> bool:
    names = " ".join(element.attr(name) or "" for name in ("class", "id", "name", "action"))
    return bool(_BUYS(names.lower()))


def _add_order(candidates: list[PriceCandidate], place: int) -> None:
    """Mark the first plain amounts after the title, and amounts that are shown in several places."""
    unlisted = [c for c in candidates if "no_sign_or_name" not in c.features and c.features.isdisjoint(ELSEWHERE)]
    plain = [c.amount for c in unlisted if c.may_be_price and c.shown and c.shown.first >= place]
    ranks = {amount: rank for rank, amount in enumerate(dict.fromkeys(plain))}
    counts = Counter(candidate.amount for candidate in unlisted)
    for candidate in candidates:
        if candidate not in unlisted:
            continue
        if candidate.amount in ranks:
            candidate.features.update(["ranked", *steps("rank", ranks[candidate.amount], (0, 1, 3))])
        if ranks.get(candidate.amount) == 0 and "after_title" in candidate.features:
            candidate.add({"first_near_title": candidate.features.isdisjoint(("after_title>15", "above_title>4"))})
        if counts[candidate.amount] > 1:
            candidate.features.add("shown_again")


def _declared_candidates(scope: ProductScope, shown: list[PriceCandidate]) -> list[PriceCandidate]:
    """Mark the shown amounts by what the page declares, and return a candidate for each declared price."""
    data = declared_data(scope)
    products = list(filter(_priced, data.own)) or list(filter(_priced, data.own_scripted))
    offers = [offer for product in products for offer in _priced(product)]
    agreement = "declared_in_script" if products and products[0].source == "script" else "declared"
    described = _described_amounts(data.metas)
    for candidate in shown:
        is_declared = any(offer.agrees_with(candidate.amount) for offer in offers)
        candidate.add(
            {
                agreement: is_declared,
                "not_declared": bool(offers) and not is_declared,
                "declared_old": any(offer.old_price == candidate.amount for offer in offers),
                "in_description": candidate.amount in described,
                "page_of_product": bool(data.own),
                "page_sold_out": any(product.in_stock is False for product in data.own),
            }
        )
    for candidate in shown:
        if any(other.amount > candidate.amount and "declared" in other.features for other in candidate.near):
            candidate.features.add("below_declared")
        candidate.add({"declared_but_undercut": {"declared", "above_adjacent"} <= candidate.features})
    return offer_candidates(products, shown)


def _described_amounts(metas: dict[str, str]) -> set[Decimal]:
    text = " ".join(metas.get(name, "")[:_DESCRIPTION_LENGTH] for name in ("description", "og:description"))
    signed = (text[price.start : price.end] for price in find_prices(text) if price.sign)
    return {amount for price in signed for amount in possible_amounts(price)}


def offer_candidates(products: list[DeclaredProduct], shown: list[PriceCandidate]) -> list[PriceCandidate]:
    """A candidate for each price that these declarations of one product give."""
    candidates: dict[Decimal, PriceCandidate] = {}
    for product in products:
        if not (offer := lowest_offer(product)) or not (amount := offer.price):
            continue
        agreeing = next((candidate for candidate in shown if offer.agrees_with(candidate.amount)), None)
        if agreeing and offer.unsure_units:
            amount, offer = agreeing.amount, Offer(agreeing.amount, offer.currency, in_stock=offer.in_stock)
        candidate = PriceCandidate(amount, {"offer"}, offer=offer)
        candidate.add({"offer:script": product.source == "script", "offer:shown": bool(agreeing)})
        candidate.add({"offer:sold_out": offer.in_stock is False})
        if agreeing:
            candidate.add(
                {"offer:undercut": "above_adjacent" in agreeing.features, "offer:aside": not agreeing.is_plain}
            )
        candidates.setdefault(amount, candidate)
    return list(candidates.values())


def _priced(product: DeclaredProduct) -> list[Offer]:
    return [offer for offer in product.all_offers if offer.price]


def lowest_offer(product: DeclaredProduct) -> Offer | None:
    """The cheapest offer that is in stock, or else the cheapest, as a range up to the dearest."""
    if not (offers := _priced(product)):
        return None
    offers = [offer for offer in offers if not offer.unsure_units] or offers  # a range needs one unit
    lowest = min(offers, key=lambda offer: (offer.in_stock is False, offer.price))
    highest = max(offer.max_price or offer.price or Decimal() for offer in offers)
    return replace(lowest, max_price=highest if highest != lowest.price else None)
