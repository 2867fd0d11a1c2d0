"""Describes each amount of a card or a page by named features, for the models that choose the price and old price."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from pagelog.page import Element, Node, Text
from pagelog.records.currencies import is_clear_sign
from pagelog.roles.amounts import FAR, ShownAmount, name_around, shown_amounts, words_of
from pagelog.roles.offers import Offer
from pagelog.roles.old_price import struck_classes
from pagelog.roles.price_cues import SIDE_KINDS, Cues, cues_after, cues_before, is_price_on_request, markup_cues
from pagelog.roles.scope import ProductScope

_OWN_LEVELS = 5  # of the elements whose markup is about one amount alone
_OWN_LENGTH = 70  # characters that such an element may show
_OUTER_LEVELS = 3
_LABEL_TEXTS = 3
_LABEL_LENGTH = 45
_NEAR_TEXTS = 8  # amounts that are shown together are no more texts apart than this
_NEAR_LEVELS = 5
_NEIGHBOURS = 4  # on each side
_ADJACENT_TEXTS = 2  # between two amounts, or twice as many within one small element
_ADJACENT_LEVELS = 2
_MANY_TIMES = 5  # few reductions are deeper than to a fifth
_MOST_IN_CARD = 40
_SIDE_LABELS = frozenset(f"{place}:{kind}" for place in ("before", "after") for kind in SIDE_KINDS)
_SIDE_CLASSES = frozenset(f"own:{kind}" for kind in SIDE_KINDS - {"saving"})  # a "discount price" is the price
_SIDE_AMOUNT = _SIDE_LABELS | _SIDE_CLASSES | {"after:per", "own:hidden"}
# These are other ways to state or to pay the price. Where no other is shown, such an amount is the price.
_ALTERNATIVE = frozenset(f"{place}:{kind}" for place in ("own", "before", "after") for kind in ("tier", "payment")) | {
    "before:net"
}
_NOT_A_BASE = _SIDE_AMOUNT - _ALTERNATIVE
_BASE_TEXTS = 30  # from a price to its alternatives, which may fill a table
_REQUEST_TEXTS = 6
_HIGHEST_TAX = Decimal("1.28")
_NAMES_PRICE = frozenset({"before:price", "before:now", "before:start"})
# The cues that count at each place. The others would only be fitted to accidents of a few sites.
_COUNTED = {
    "own": SIDE_KINDS | {"price", "now", "regular", "old", "struck", "hidden", "spoken", "itemprop", "rating"}
    | {"title", "heading", "option", "small", "recommended"},
    "outer": frozenset({"price", "now", "struck", "hidden", "rating", "option", "delivery", "instalment"}),
    "previous": SIDE_KINDS - {"plus", "tier"} | {"price", "now", "old", "start"},
    "next": frozenset({"unit", "instalment", "net", "old", "saving", "payment"}),
}  # fmt: skip
_OF_OLD_PRICES = (
    "own:",
    "outer:hidden",
    "before:",
    "after:",
    "previous:",
    "repeated",
    "no_sign",
    "unclear_sign",
    "sentence",
    "side_",
)
_OF_OLD_PRICES_IN_PAGES = frozenset(
    {"declared_old", "in_list_of_cards", "region:related", "region:hidden", "region:frame"}
)
_OLD = frozenset({"own:struck", "own:old", "before:old", "after:old"})
_IS_PHRASE = re.compile(r"\S+ .*\w{4}").fullmatch  # as "Next day delivery" is, and "Delivery:" or "Save up to" is not
_HAS_LETTER = re.compile(r"[^\W\d]").search


@dataclass(slots=True, eq=False)
class PriceCandidate:
    """An amount that is shown, or an offer that is only declared."""

    amount: Decimal
    features: set[str]
    shown: ShownAmount | None = None
    offer: Offer | None = None
    near: list[PriceCandidate] = field(default_factory=list)  # the other amounts that are shown with it

    def add(self, features: Mapping[str, bool]) -> None:
        """Add the features that hold."""
        self.features.update(name for name, holds in features.items() if holds)

    @property
    def is_old(self) -> bool:
        return not _OLD.isdisjoint(self.features)

    @property
    def is_plain(self) -> bool:
        """Whether nothing marks it as an old price, a saving, a unit price or the like."""
        return _SIDE_AMOUNT.isdisjoint(self.features)

    @property
    def is_money(self) -> bool:
        """Whether a clear sign, or a class or label for prices, says that it is money."""
        return self.features.isdisjoint(("no_sign_or_name", "unclear_sign"))

    @property
    def may_be_price(self) -> bool:
        """Whether it is plain money, and neither its markup nor a lower amount beside it makes it an old price."""
        return self.is_plain and not self.is_old and self.is_money and "above_adjacent" not in self.features


def shown_candidates(scope: ProductScope, amounts: list[ShownAmount], title: int = 0) -> list[PriceCandidate]:
    """The amounts, with the features of their markup, their labels and the amounts beside them.

    `title` is the place of a page's title among its texts. Amounts on its two sides do not belong together.
    """
    texts = scope.once(shown_amounts).texts
    candidates = [PriceCandidate(shown.amount, {"shown"}, shown) for shown in amounts]
    apart = _link_neighbours(candidates, amounts, _NEAR_TEXTS if scope.is_page else 2 * _NEAR_TEXTS, title)
    # A class that is crossed out matters only where there is an amount to prefer.
    struck = scope.whole.once(_struck_classes) if min(apart, default=FAR) < FAR else frozenset()
    starts = [0, *((shown.high or shown).last + 1 for shown in amounts)]
    ends = [*(shown.first for shown in amounts[1:]), len(texts)]
    for number, shown in enumerate(amounts):
        features = candidates[number].features
        own = _add_markup(features, shown, min(apart[number], _OWN_LEVELS), scope.nodes or (), struck)
        _add_labels(features, shown, own, texts, range(starts[number], ends[number]))
        _add_form(features, shown)
    for candidate in candidates:
        features = candidate.features
        if not _ALTERNATIVE.isdisjoint(features) and not _has_base_price(candidate, candidates):
            features -= _ALTERNATIVE
            if _SIDE_LABELS.isdisjoint(features):
                features -= {"side_label", "label_may_stand_alone"}
        if "before:gross" in features or "after:gross" in features:
            _mark_net_amounts(candidate)
    for candidate, shared in [(c, _classes_of_all(c)) for c in candidates if not _SIDE_CLASSES.isdisjoint(c.features)]:
        candidate.features -= shared
        candidate.add({"side_class": not _SIDE_CLASSES.isdisjoint(candidate.features)})
    for candidate in candidates:
        if candidate.near:
            candidate.features |= _neighbour_features(candidate)
    return candidates


def _link_neighbours(candidates: list[PriceCandidate], amounts: list[ShownAmount], reach: int, title: int) -> list[int]:
    """Tell each candidate its near ones. Return how many levels up each meets a different amount."""
    apart = [FAR] * len(amounts)
    for one, shown in enumerate(amounts):
        for two in range(one + 1, min(one + 1 + _NEIGHBOURS, len(amounts))):
            other = amounts[two]
            for own, its, levels in (
                (one, two, shown.levels_to(other.element)),
                (two, one, other.levels_to(shown.element)),
            ):
                if shown.amount != other.amount and levels < apart[own]:
                    apart[own] = levels
                if (
                    levels <= _NEAR_LEVELS
                    and other.first - shown.first <= reach
                    and not shown.first < title <= other.first
                ):
                    candidates[own].near.append(candidates[its])
    return apart


def _has_base_price(alternative: PriceCandidate, candidates: list[PriceCandidate]) -> bool:
    """Whether the ordinary price is shown beside it. Of several tiers, that is the dearest."""
    assert alternative.shown
    return any(
        other.amount > alternative.amount
        and other.shown
        and abs(other.shown.first - alternative.shown.first) <= _BASE_TEXTS
        and (_are_adjacent(alternative, other) or _is_just_before(other.shown, alternative.shown))
        and other.is_money
        and not other.is_old
        and _NOT_A_BASE.isdisjoint(other.features)
        for other in candidates
    )


def _is_just_before(one: ShownAmount, other: ShownAmount) -> bool:
    return one.first < other.first and other.levels_to(one.element) <= _NEAR_LEVELS


def _mark_net_amounts(gross: PriceCandidate) -> None:
    """In "£10 (inc. VAT £12)" only the second amount's label says that the first is net."""
    if gross.is_old or gross.features.isdisjoint(("before:gross", "before:bracket")):
        return
    for other in gross.near:
        is_gross = not other.features.isdisjoint(("before:gross", "after:gross"))
        if not is_gross and other.amount < gross.amount <= _HIGHEST_TAX * other.amount and _are_adjacent(gross, other):
            other.features.update(("after:net", "side_label"))


def _classes_of_all(candidate: PriceCandidate) -> set[str]:
    """Its class cues that every amount beside it has too. Some shops call all their prices net or unit prices."""
    unlabelled = (other.features for other in candidate.near if "side_label" not in other.features)
    return {"own:net", "own:unit", "own:member"}.intersection(candidate.features, *unlabelled)


def _add_markup(
    features: set[str], shown: ShownAmount, most: int, roots: tuple[Node, ...], struck: frozenset[str]
) -> int:
    """Add the cues of the elements around an amount. Return how many of them are about that amount alone."""
    own = 0
    for level, element in enumerate(shown.lineage):
        is_root = element in roots
        if type(element) is not Element or level >= own + _OUTER_LEVELS or (is_root and level):
            break
        cues = markup_cues(element)
        if "heading" in cues and _shows_only(element, shown):  # only its look is a heading's
            cues -= {"heading"}
        if struck and not struck.isdisjoint((element.attr("class") or "").split()):
            cues |= {"struck"}
        if level == own < most and not is_root and (not level or len("".join(element.text.split())) <= _OWN_LENGTH):
            own += 1
        if cues:
            features.update(_named("own" if level < own else "outer", cues))
        if is_root:
            break
    if "outer:struck" in features:
        features.add("own:struck")
    return own


def _shows_only(element: Element, shown: ShownAmount) -> bool:
    """Whether the element's whole text is this amount, or the range that it starts."""
    text, low = "".join(element.text.split()), "".join(shown.text.split())
    if shown.high is None:
        return text == low
    return text.startswith(low) and text.endswith("".join(shown.high.text.split()))


def _struck_classes(scope: ProductScope) -> frozenset[str]:
    return struck_classes(scope.page)


@lru_cache(maxsize=4096)
def _named(place: str, cues: Cues) -> tuple[str, ...]:
    return tuple(f"{place}:{cue}" for cue in cues if cue in _COUNTED.get(place, cues))


def _add_labels(features: set[str], shown: ShownAmount, own: int, texts: list[Text], free: range) -> None:
    """Add the cues of the words around an amount. `free` holds the texts up to the amounts on either side."""
    end = shown.high or shown
    earlier = texts[max(free.start, shown.first - _LABEL_TEXTS) : shown.first][::-1]
    later = texts[end.last + 1 : min(free.stop, end.last + 1 + _LABEL_TEXTS)]
    attached, loose = _labels(shown, earlier, own)
    before = " ".join([*reversed(attached), shown.before]).strip()
    if before:
        features.update(_named("before", cues_before(before[-_LABEL_LENGTH:])))
        if not _HAS_LETTER(shown.before) and _IS_PHRASE(before) and not _SIDE_LABELS.isdisjoint(features):
            features.add("label_may_stand_alone")
        if _NAMES_PRICE.isdisjoint(features) and _HAS_LETTER(before) and _is_beside_request(shown, texts, free):
            features.add("before:request")
    if loose and not _HAS_LETTER(before):
        features.update(_named("previous", cues_before(f"{loose} {before}".strip())))
    attached, loose = _labels(end, later, own)
    after = " ".join([end.after, *attached]).strip()
    if after:
        features.update(_named("after", cues_after(after[:_LABEL_LENGTH])))
    if loose and not _HAS_LETTER(after):
        features.update(_named("next", cues_after(f"{after} {loose}".strip())))
    words = len(shown.before) + len(end.after)
    features.add("alone" if words < 3 else "few_words" if words < 30 else "sentence")


def _is_beside_request(shown: ShownAmount, texts: list[Text], free: range) -> bool:
    """Whether a text such as "Call for price" is near, so that an amount with another label is something else."""
    for text in texts[max(free.start, shown.first - _REQUEST_TEXTS) : min(free.stop, shown.last + _REQUEST_TEXTS)]:
        if is_price_on_request(text.data) and isinstance(text.parent, Element):
            return "hidden" not in markup_cues(text.parent) and shown.levels_to(text) <= _NEAR_LEVELS
    return False


def _labels(shown: ShownAmount, texts: list[Text], own: int) -> tuple[list[str], str]:
    """Of the texts that lead away from an amount: those in its own elements, and the first one beyond them."""
    attached: list[str] = []
    for text in texts:
        if len(words := words_of(text)) > _LABEL_LENGTH or (levels := shown.levels_to(text)) > own + 1:
            break
        # A heading or a link beside the amount is the product's name, whatever its words.
        if (name := name_around(text)) is not None and name not in shown.lineage:
            break
        if levels >= own:
            return attached, words
        attached.append(words)
    return attached, ""


def _add_form(features: set[str], shown: ShownAmount) -> None:
    """Add the features of the way in which the amount is written."""
    if shown.negative:
        features.add("before:minus")
    if not _SIDE_LABELS.isdisjoint(features):
        features.add("side_label")
    if shown.high:
        features.add("range")
    if not shown.sign:
        features.add("no_sign" if shown.has_cents else "no_sign_or_cents")
        if shown.last > shown.first:
            features.add("no_sign_but_split")
        elif features.isdisjoint(("own:price", "outer:price", "before:price", "previous:price")):
            features.add("no_sign_or_name")
    elif not shown.has_cents and not is_clear_sign(shown.sign):
        features.add("unclear_sign")


def _neighbour_features(candidate: PriceCandidate) -> set[str]:
    features, amount = set(), candidate.amount
    amounts = {other.amount for other in candidate.near}
    for other in candidate.near:
        if other.amount == amount:
            features.add("repeated_as_old" if other.is_old else "repeated" if other.is_plain else "repeated_as_other")
        elif not other.is_plain or not other.is_money:
            continue
        elif other.amount > amount:
            if "own:struck" not in candidate.features:
                features.add("below_old" if other.is_old else "below_plain")
            if other.amount > _MANY_TIMES * amount:
                features.add("far_below")
            if other.amount - amount in amounts and other.amount > 2 * amount:
                features.add("smaller_part")  # of a price and a saving that add up to the old price
        elif not other.is_old and _MANY_TIMES * other.amount >= amount:
            features.add("above_now" if {"own:now", "before:now"} & other.features else "above_plain")
            if _are_adjacent(candidate, other):
                features.add("above_adjacent")
            if candidate.is_old:
                features.add("above_and_old")
    return features


def _are_adjacent(one: PriceCandidate, other: PriceCandidate) -> bool:
    assert one.shown and other.shown
    between = max(one.shown.first - other.shown.last, other.shown.first - one.shown.last) - 1
    is_together = one.shown.levels_to(other.shown.element) <= _ADJACENT_LEVELS
    return between < (2 * _ADJACENT_TEXTS if is_together else _ADJACENT_TEXTS)


def card_candidates(scope: ProductScope) -> list[PriceCandidate]:
    if not (amounts := scope.once(shown_amounts).amounts[:_MOST_IN_CARD]):
        return []
    candidates = shown_candidates(scope, amounts)
    first_plain = next((c.amount for c in candidates if c.may_be_price), None)
    is_only = len({shown.amount for shown in amounts}) == 1
    for candidate in candidates:
        features = candidate.features
        features.add("in_card")
        if candidate.amount == first_plain:
            features.add("first_plain")
        if is_only and "own:struck" not in features:
            # With nothing to be reduced to, a "list price" is the price, and so is "3 offers from".
            features.add("only_and_old" if candidate.is_old else "only" if candidate.is_plain else "only_and_side")
            if "before:start" in features:
                features.add("only_and_start")
    return candidates


def old_price_features(price: PriceCandidate, other: PriceCandidate) -> set[str]:
    """The features of a higher amount as the old price of this price."""
    assert price.shown and other.shown
    texts = abs(price.shown.first - other.shown.first)
    levels = max(price.shown.levels_to(other.shown.element), other.shown.levels_to(price.shown.element))
    of_pair = {
        "higher": True,
        "many_times": other.amount > _MANY_TIMES * price.amount,
        "other_sign": price.shown.sign != other.shown.sign,
        "price_is_now": not price.features.isdisjoint(("own:now", "before:now")),
        "across_title": ("before_title" in price.features) != ("before_title" in other.features),
        "price_is_range": price.shown.high is not None,
        "price_is_hidden": not price.features.isdisjoint(("own:hidden", "outer:hidden")),
    }
    return {
        *(name for name in other.features if name.startswith(_OF_OLD_PRICES) or name in _OF_OLD_PRICES_IN_PAGES),
        *(name for name, holds in of_pair.items() if holds),
        *steps("texts_apart", texts, (3, 6, 12, 24)),
        *steps("levels_apart", levels, (2, 4, 6, 8)),
    }


def steps(name: str, number: int, limits: tuple[int, ...]) -> list[str]:
    """A feature for each limit that the number exceeds, so that a weight of one sign can only grow with it."""
    return [f"{name}>{limit}" for limit in limits if number > limit]
