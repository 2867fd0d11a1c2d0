"""Describes each amount of a card or a page by named features, for the models that choose the price and old price."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from pagelog.page import Element, Text
from pagelog.records.currencies import is_clear_sign
from pagelog.roles.amounts import FAR, ShownAmount, shown_amounts, words_of
from pagelog.roles.offers import Offer
from pagelog.roles.old_price import struck_classes
from pagelog.roles.price_cues import SIDE_KINDS, Cues, cues_after, cues_before, markup_cues
from pagelog.roles.scope import ProductScope

_OWN_LEVELS = 5  # of the elements whose markup is about one amount alone
_OWN_LENGTH = 70  # characters that such an element may show
_OUTER_LEVELS = 3
_LABEL_TEXTS = 3
_LABEL_LENGTH = 45
_NEAR_TEXTS = 8  # amounts that are shown together are no more texts apart than this
_NEAR_LEVELS = 5
_NEIGHBOURS = 4  # on each side
_ADJACENT_TEXTS = 2
_MOST_IN_CARD = 40
_SIDE_LABELS = frozenset(f"{place}:{kind}" for place in ("before", "after") for kind in SIDE_KINDS)
_SIDE_CLASSES = frozenset(f"own:{kind}" for kind in SIDE_KINDS - {"saving"})  # a "discount price" is the price
_SIDE_AMOUNT = _SIDE_LABELS | _SIDE_CLASSES
# The cues that count at each place. The others would only be fitted to accidents of a few sites.
_COUNTED = {
    "own": SIDE_KINDS | {"price", "now", "regular", "old", "struck", "hidden", "spoken", "itemprop", "rating"}
    | {"title", "heading", "option", "small", "recommended"},
    "outer": frozenset({"price", "now", "struck", "hidden", "rating", "option", "delivery", "instalment"}),
    "previous": SIDE_KINDS - {"plus"} | {"price", "now", "old", "start"},
    "next": frozenset({"unit", "instalment", "net", "old", "saving"}),
}  # fmt: skip
_OF_OLD_PRICES = ("own:", "outer:hidden", "before:", "after:", "previous:", "repeated", "no_sign", "sentence", "side_")
_OF_OLD_PRICES_IN_PAGES = frozenset({"declared_old", "in_list_of_cards", "region:related", "region:hidden"})
_OLD = frozenset({"own:struck", "own:old", "before:old", "after:old"})
_HAS_LETTER = re.compile(r"[^\W\d]").search


@dataclass(slots=True, eq=False)
class PriceCandidate:
    """An amount that is shown, or an offer that is only declared."""

    amount: Decimal
    features: set[str]
    shown: ShownAmount | None = None
    offer: Offer | None = None
    near: list[PriceCandidate] = field(default_factory=list)  # the other amounts that are shown with it

    @property
    def is_old(self) -> bool:
        return not _OLD.isdisjoint(self.features)

    @property
    def is_plain(self) -> bool:
        """Whether nothing marks it as an old price, a saving, a unit price or the like."""
        return _SIDE_AMOUNT.isdisjoint(self.features) and "own:hidden" not in self.features


def shown_candidates(scope: ProductScope, amounts: list[ShownAmount]) -> list[PriceCandidate]:
    """The amounts, with the features of their markup, their labels and the amounts beside them."""
    texts = scope.once(shown_amounts).texts
    candidates = [PriceCandidate(shown.amount, set(), shown) for shown in amounts]
    for number, (candidate, shown) in enumerate(zip(candidates, amounts, strict=True)):
        around = [*amounts[max(0, number - _NEIGHBOURS) : number], *amounts[number + 1 : number + 1 + _NEIGHBOURS]]
        levels = [shown.levels_to(other.element) for other in around]
        apart = min([n for n, other in zip(levels, around, strict=True) if other.amount != shown.amount], default=FAR)
        own = _markup_features(scope, shown, apart, candidate.features, has_others=apart < FAR)
        start = amounts[number - 1].high or amounts[number - 1] if number else None
        end = amounts[number + 1].first if number + 1 < len(amounts) else len(texts)
        _label_features(texts, shown, own, range(start.last + 1 if start else 0, end), candidate.features)
        candidate.features.update(_form_features(shown, candidate.features))
        others = candidates[max(0, number - _NEIGHBOURS) : number] + candidates[number + 1 : number + 1 + _NEIGHBOURS]
        candidate.near = [
            other
            for other, level, near in zip(others, levels, around, strict=True)
            if level <= _NEAR_LEVELS and abs(near.first - shown.first) <= _NEAR_TEXTS * (1 if scope.is_page else 2)
        ]
    for candidate, shared in [(c, _classes_of_all(c)) for c in candidates if not _SIDE_CLASSES.isdisjoint(c.features)]:
        candidate.features -= shared
        candidate.features.update(["side_class"] * (not _SIDE_CLASSES.isdisjoint(candidate.features)))
    if len(candidates) > 1:
        for candidate, features in [(c, _neighbour_features(c)) for c in candidates]:
            candidate.features.update(features)
    return candidates


def _classes_of_all(candidate: PriceCandidate) -> set[str]:
    """Its class cues that every amount beside it has too. Some shops call all their prices net or unit prices."""
    return {"own:net", "own:unit", "own:member"}.intersection(candidate.features, *(c.features for c in candidate.near))


def _markup_features(scope: ProductScope, shown: ShownAmount, apart: int, features: set[str], has_others: bool) -> int:
    """Add the cues of the elements around an amount. Return how many of them are about that amount alone."""
    own, roots = 0, scope.nodes or ()
    for level, element in enumerate(shown.lineage):
        if type(element) is not Element or level >= own + _OUTER_LEVELS:
            break
        cues = markup_cues(element)
        if has_others and (struck := scope.whole.once(_struck_classes)) and not struck.isdisjoint(_classes(element)):
            cues |= {"struck"}
        is_root = element in roots
        is_own = level == own and level < min(apart, _OWN_LEVELS) and not is_root
        if is_own and (not level or len("".join(element.text.split())) <= _OWN_LENGTH):
            own += 1
            features.update(_named("own", cues))
        elif not is_root or not level:
            features.update(_named("outer", cues))
        if is_root:
            break
    if "outer:struck" in features:
        features.add("own:struck")
    return own


def _struck_classes(scope: ProductScope) -> frozenset[str]:
    return struck_classes(scope.page)


def _classes(element: Element) -> list[str]:
    return (element.attr("class") or "").split()


@lru_cache(maxsize=4096)
def _named(place: str, cues: Cues) -> tuple[str, ...]:
    return tuple(f"{place}:{cue}" for cue in cues if cue in _COUNTED.get(place, cues))


def _label_features(texts: list[Text], shown: ShownAmount, own: int, free: range, features: set[str]) -> None:
    """Add the cues of the words around an amount. `free` holds the texts up to the amounts on either side."""
    end = shown.high or shown
    earlier = texts[max(free.start, shown.first - _LABEL_TEXTS) : shown.first][::-1]
    later = texts[end.last + 1 : min(free.stop, end.last + 1 + _LABEL_TEXTS)]
    attached, loose = _labels(shown, earlier, own)
    before = " ".join([*reversed(attached), shown.before]).strip()
    if before:
        features.update(_named("before", cues_before(before[-_LABEL_LENGTH:])))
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


def _labels(shown: ShownAmount, texts: list[Text], own: int) -> tuple[list[str], str]:
    """Of the texts that lead away from an amount: those in its own elements, and the first one beyond them."""
    attached: list[str] = []
    for text in texts:
        words, levels = words_of(text), shown.levels_to(text)
        if len(words) > _LABEL_LENGTH or levels > own + 1:
            break
        # A heading or a link beside the amount is the product's name, whatever its words.
        if (name := text.parent and text.parent.closest("a, h1, h2, h3, h4")) and name not in shown.lineage:
            break
        if levels >= own:
            return attached, words
        attached.append(words)
    return attached, ""


def _form_features(shown: ShownAmount, cues: set[str]) -> list[str]:
    features = ["shown"]
    features += ["side_label"] * (shown.negative or not _SIDE_LABELS.isdisjoint(cues))
    if not shown.sign:
        features.append("no_sign" if shown.has_cents else "no_sign_or_cents")
        if shown.last > shown.first:
            features.append("no_sign_but_split")
        elif cues.isdisjoint(("own:price", "outer:price", "before:price", "previous:price")):
            features.append("no_sign_or_name")
    elif not shown.has_cents and not is_clear_sign(shown.sign):
        features.append("unclear_sign")
    if shown.negative:
        features.append("before:minus")
    if shown.high:
        features.append("range")
    return features


def _neighbour_features(candidate: PriceCandidate) -> set[str]:
    features, amount = set(), candidate.amount
    amounts = {other.amount for other in candidate.near}
    for other in candidate.near:
        if other.amount == amount:
            features.add("repeated_as_old" if other.is_old else "repeated" if other.is_plain else "repeated_as_other")
        elif not other.is_plain or not _is_money(other):
            continue
        elif other.amount > amount:
            features.add("below_old" if other.is_old else "below_plain")
            if other.amount > 5 * amount:
                features.add("far_below")
            if other.amount - amount in amounts and other.amount > 2 * amount:
                features.add("smaller_part")  # of a price and a saving that add up to the old price
        elif not other.is_old and 5 * other.amount >= amount:
            features.add("above_now" if {"own:now", "before:now"} & other.features else "above_plain")
            if _texts_between(candidate, other) < _ADJACENT_TEXTS:
                features.add("above_adjacent")
    return features


def _texts_between(one: PriceCandidate, other: PriceCandidate) -> int:
    assert one.shown and other.shown
    return max(one.shown.first - other.shown.last, other.shown.first - one.shown.last) - 1


def _is_money(candidate: PriceCandidate) -> bool:
    return candidate.features.isdisjoint(("no_sign_or_name", "no_sign_or_cents", "unclear_sign"))


def card_candidates(scope: ProductScope) -> list[PriceCandidate]:
    candidates = shown_candidates(scope, scope.once(shown_amounts).amounts[:_MOST_IN_CARD])
    plain = [c for c in candidates if c.is_plain and not c.is_old and _is_money(c)]
    for candidate in candidates:
        candidate.features.add("in_card")
        if plain and candidate.amount == plain[0].amount:
            candidate.features.add("first_plain")
    if len({candidate.amount for candidate in candidates}) == 1:
        for candidate in candidates:
            candidate.features.update(["only_and_start"] * ("before:start" in candidate.features))
            # With nothing to be reduced to, a "list price" is the price.
            candidate.features.add(
                "only_and_old" if candidate.is_old and "own:struck" not in candidate.features else "only"
            )
    return candidates


def old_price_features(price: PriceCandidate, other: PriceCandidate) -> set[str]:
    """The features of a higher amount as the old price of this price."""
    features = {name for name in other.features if name.startswith(_OF_OLD_PRICES)}
    features |= other.features & _OF_OLD_PRICES_IN_PAGES
    features.add("higher")
    if price.shown and other.shown:
        apart = abs(price.shown.first - other.shown.first)
        levels = max(price.shown.levels_to(other.shown.element), other.shown.levels_to(price.shown.element))
        features.update(
            [f"texts_apart:{bucket(apart, (3, 6, 12, 24))}", f"levels_apart:{bucket(levels, (2, 4, 6, 8))}"]
        )
        features.update(["other_sign"] * (price.shown.sign != other.shown.sign))
    features.update(f"price_{name}" for name in price.features & {"own:now", "before:now", "range", "before:start"})
    features.update(["many_times"] * (other.amount > 5 * price.amount))
    features.update(["price_hidden_too"] * ({"own:hidden", "outer:hidden"} & price.features != set()))
    return features


def bucket(number: float, limits: tuple[float, ...]) -> int:
    """How many of these ascending limits the number exceeds."""
    return bisect_left(limits, number)
