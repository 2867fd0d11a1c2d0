"""The candidates for the price of a whole page: where each amount stands, and what the page declares."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal

from pagelog.page import Element, Node, Text
from pagelog.page.folding import fold_text
from pagelog.records.money import find_prices, possible_amounts
from pagelog.roles.amounts import ShownAmount, shown_amounts
from pagelog.roles.declared import DeclaredData
from pagelog.roles.offers import DeclaredProduct, Offer
from pagelog.roles.price_cues import markup_cues
from pagelog.roles.price_features import PriceCandidate, bucket, shown_candidates
from pagelog.roles.scope import ProductScope

_BEFORE_TITLE, _AFTER_TITLE = 25, 90  # the amounts that are considered
_REGION_CUES = frozenset({"related", "card", "frame", "overlay", "main", "hidden", "option", "link"})
_BUY_NAMES = (
    "add-to-cart",
    "addtocart",
    "add_to_cart",
    "add-to-bag",
    "addtobag",
    "add-to-basket",
    "addtobasket",
    "buy",
)
_ELSEWHERE = ("in_list_of_cards", "region:related", "region:overlay", "region:frame")
_DESCRIPTION_LENGTH = 300
_CARD_LENGTH = 600  # characters


def declared_data(scope: ProductScope) -> DeclaredData:
    return DeclaredData(scope.page)


def title_element(scope: ProductScope) -> Element | None:
    metas = scope.once(declared_data).metas
    doc = scope.page.document
    t = doc.select_one("title")
    names = fold_text(metas.get("og:title", "") + (t.text if t else ""))

    def score(h: Element) -> int:
        f = fold_text(h.text)
        return (len(f) if f[:40] in names else 0) * (2 if h.tag == "h1" else 1) + 8 * (h.tag == "h1" and bool(f))

    best = max(doc.select("h1, h2")[:30], key=score, default=None)
    return best if best is not None and score(best) >= 8 else None


def page_candidates(scope: ProductScope) -> list[PriceCandidate]:
    texts, amounts = scope.once(shown_amounts)
    title = scope.once(title_element)
    place = _place_of(title, texts)
    following = bisect_left([shown.first for shown in amounts], place or 0)
    amounts = amounts[max(0, following - _BEFORE_TITLE) : following + _AFTER_TITLE]
    candidates = shown_candidates(scope, amounts)
    layout = _PageLayout(scope, title, amounts)
    for candidate, shown in zip(candidates, amounts, strict=True):
        candidate.features.update(layout.features(shown))
        if place is not None:
            side, apart = "after" if shown.first >= place else "before", abs(shown.first - place)
            candidate.features.update(f"{side}_title:{n}" for n in range(bucket(apart, (0, 6, 15, 40, 100, 250)) + 1))
    _add_order(candidates, place or 0)
    return candidates + _declared_candidates(scope, candidates)


def _place_of(title: Element | None, texts: list[Text]) -> int | None:
    own = {node for node in title.descendants if type(node) is Text} if title is not None else set()
    return next((number for number, text in enumerate(texts) if text in own), None) if own else None


class _PageLayout:
    """Where amounts stand in relation to the title, the button that buys, and lists of other products."""

    def __init__(self, scope: ProductScope, title: Element | None, amounts: list[ShownAmount]) -> None:
        lineage: tuple[Node, ...] = () if title is None else (title, *title.ancestors)
        self._around_title = {node: up for up, node in enumerate(lineage)}
        buttons = scope.page.document.select("button, input[type=submit], input[type=image], form, a[class*=cart i]")
        self._around_button = {node for button in buttons if _is_for_buying(button) for node in button.ancestors}
        holders = {node for shown in amounts for node in shown.lineage if type(node) is Element}
        self._alike = Counter(map(_kind, holders))
        self._amounts_by_markup: dict[object, set[Decimal]] = defaultdict(set)
        for shown in amounts:
            self._amounts_by_markup[_markup(shown)].add(shown.amount)
        self._regions: dict[Node, frozenset[str]] = {}

    def features(self, shown: ShownAmount) -> set[str]:
        lineage = shown.lineage
        shared = next((up for up, node in enumerate(lineage) if node in self._around_title), len(lineage) - 3)
        features = {"in_page"}.union(*map(self._region, lineage[:shared]))
        if self._around_title:
            features.update(f"above_title:{n}" for n in range(bucket(self._around_title[lineage[shared]], (2, 4, 7))))
            features.update(f"below_shared:{n}" for n in range(bucket(shared, (3, 6, 10))))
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
            features = {f"region:{cue}" for cue in markup_cues(node) & _REGION_CUES}
            is_linked = node.matches("a[href]:has(img)") or node.select_one("a[href]:not([href^='#']) img") is not None
            if is_linked and node not in self._around_button and self._alike[_kind(node)] > 1:
                features.add("in_list_of_cards")
            if is_linked and node not in self._around_button and len("".join(node.text.split())) < _CARD_LENGTH:
                features.add("beside_linked_image")
            self._regions[node] = frozenset(features)
        return self._regions[node]


def _kind(element: Element) -> tuple[Node | None, str, tuple[str, ...]]:
    return element.parent, element.tag, tuple((element.attr("class") or "").split()[:1])


def _markup(shown: ShownAmount) -> tuple[tuple[str, str | None], ...]:
    return tuple((node.tag, node.attr("class")) for node in shown.lineage[:3] if type(node) is Element)


def _is_for_buying(element: Element) -> bool:
    names = " ".join(element.attr(name) or "" for name in ("class", "id", "name", "action")).lower()
    return any(name in names for name in _BUY_NAMES) or "cart/add" in names


def _add_order(candidates: list[PriceCandidate], place: int) -> None:
    """Mark the first plain amounts after the title, and amounts that are shown in several places."""
    unlisted = [c for c in candidates if "no_sign_or_name" not in c.features and c.features.isdisjoint(_ELSEWHERE)]
    plain = [c.amount for c in unlisted if c.is_plain and not c.is_old and c.shown and c.shown.first >= place]
    ranks = {amount: rank for rank, amount in enumerate(dict.fromkeys(plain))}
    counts = Counter(candidate.amount for candidate in unlisted)
    for candidate in candidates:
        if candidate not in unlisted:
            continue
        if candidate.amount in ranks:
            candidate.features.add(f"rank:{bucket(ranks[candidate.amount], (0, 1, 3))}")
        if counts[candidate.amount] > 1:
            candidate.features.add("shown_again")


def _declared_candidates(scope: ProductScope, shown: list[PriceCandidate]) -> list[PriceCandidate]:
    """Mark the shown amounts that the page declares, and return a candidate for each declared price."""
    data = scope.once(declared_data)
    products = [product for product in data.own if _priced(product)]
    products = products or [product for product in data.own_scripted if _priced(product)]
    offers = [(product.source, offer) for product in products for offer in _priced(product)]
    description = " ".join(data.metas.get(name, "")[:_DESCRIPTION_LENGTH] for name in ("description", "og:description"))
    signed = (price for price in find_prices(description) if price.sign)
    described = {amount for price in signed for amount in possible_amounts(description[price.start : price.end])}
    of_page = ["page_of_product"] * bool(data.own)
    of_page += ["page_sold_out"] * any(product.in_stock is False for product in data.own)
    for candidate in shown:
        sources = {source for source, offer in offers if offer.agrees_with(candidate.amount)}
        if sources:
            candidate.features.add("declared_in_script" if sources == {"script"} else "declared")
        elif offers:
            candidate.features.add("not_declared")
        if candidate.amount in described:
            candidate.features.add("in_description")
        candidate.features.update(of_page)
        if any(offer.old_price == candidate.amount for _, offer in offers):
            candidate.features.add("declared_old")
    for candidate in shown:
        if any(other.amount > candidate.amount and "declared" in other.features for other in candidate.near):
            candidate.features.add("below_declared")
    declared: dict[Decimal | None, PriceCandidate] = {}
    for product in products:
        offer = lowest_offer(product)
        assert offer and offer.price
        agreeing = next((candidate for candidate in shown if offer.agrees_with(candidate.amount)), None)
        if agreeing and offer.unsure_units:
            offer = replace(offer, price=agreeing.amount, old_price=None, max_price=None, unsure_units=False)
            assert offer.price is not None
        features = {"offer", "offer:script" if product.source == "script" else "offer:markup"}
        features.update(["offer:shown"] * bool(agreeing))
        features.update(["offer:sold_out"] * (offer.in_stock is False))
        declared.setdefault(offer.price, PriceCandidate(offer.price, features, offer=offer))
    return list(declared.values())


def _priced(product: DeclaredProduct) -> list[Offer]:
    return [offer for offer in product.all_offers if offer.price]


def lowest_offer(product: DeclaredProduct) -> Offer | None:
    """The cheapest offer that is in stock, or else the cheapest, as a range up to the dearest."""
    if not (offers := _priced(product)):
        return None
    lowest = min(offers, key=lambda offer: (offer.in_stock is False, offer.price))
    highest = max(offer.max_price or offer.price or Decimal() for offer in offers)
    return replace(lowest, max_price=highest if highest != lowest.price else None)
