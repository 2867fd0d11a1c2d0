"""Finds the amounts of money that a card or a page shows, also where their sign or cents are in other elements."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pagelog.page import Element, Node, Text
from pagelog.records.currencies import SIGNS, is_clear_sign, is_currency
from pagelog.records.money import Price, amount_of, find_prices, has_run_together_digits, with_cents_joined
from pagelog.records.numbers import normalize_number_text
from pagelog.records.values import Unreadable
from pagelog.roles.old_price import is_struck
from pagelog.roles.price_cues import is_price_label, is_range_word, markup_cues
from pagelog.roles.scope import ProductScope

FAR = 9  # levels up the tree: texts that meet no lower have nothing to do with each other

_NO_TEXT = "script, style, noscript, textarea, title, desc, iframe"
_LONGEST_TEXT = 160  # a longer text is prose, whose amounts are nobody's price
_LONGEST_BARE = 24  # characters of a text whose number has no currency beside it
_SPLIT_LEVELS = 3  # how far up the tree the parts of one amount may meet
_RANGE_TEXTS = 3  # from one end of a range to the other
_SYMBOLS = re.escape("".join({sign for sign in SIGNS if len(sign) == 1 and not sign.isascii()} | {"$"}))
_WORDS = "|".join(re.escape(sign) for sign in SIGNS if len(sign) > 1 and not re.search(f"[{_SYMBOLS}]", sign))
_HAS_DIGIT = re.compile(r"\d").search
_MAY_HAVE_SIGN = re.compile(
    rf"[{_SYMBOLS}¢＄￥]|(?:{_WORDS}|[A-Z]{{3}}|\bR)\.? ?\d|\d(?:[.,]-)? ?(?:{_WORDS}|[A-Z]{{3}})"
).search
_SIGN_ALONE = re.compile(rf"(?:^|\s)((?:[A-Z]{{2,3}} ?)?[{_SYMBOLS}]|{_WORDS}|[A-Z]{{3}}|^R)\.?$").search
_SIGN_FIRST = re.compile(rf"((?:[A-Z]{{1,3}})?[{_SYMBOLS}]|(?:{_WORDS}|[A-Z]{{3}})(?![^\W\d]))(?!\.? ?\d)").match
_ENDS_WITH_WHOLE = re.compile(rf"(?<![\d.,])(\d{{1,3}}(?:[., '’]\d{{3}})+|\d+) ?([.,]|[{_SYMBOLS}])?$").search
_CENTS = re.compile(
    rf"([.,] ?|[{_SYMBOLS}] ?)?(\d\d|[-–—]{{1,2}})(?![\d%]|[.,]\d)( ?(?:[{_SYMBOLS}]|{_WORDS})?[ *]*(?:/.*)?)"
).fullmatch
_SEPARATOR = re.compile(rf"[.,{_SYMBOLS}]").fullmatch
_LIKE_A_PRICE = re.compile(r"\d[.,](?:\d\d|[-–—]+)$").search


@dataclass(slots=True, eq=False)
class ShownAmount:
    """An amount in the scope's texts from `first` to `last`. `before` and `after` are the rest of those texts."""

    amount: Decimal
    sign: str | None
    text: str
    lineage: list[Node]  # the smallest element that holds it, and that one's ancestors
    first: int
    last: int
    before: str
    after: str
    negative: bool = False
    has_cents: bool = False
    high: ShownAmount | None = None  # the other end, if it starts a range
    _levels: dict[Node, int] = field(default_factory=dict)

    @property
    def element(self) -> Element:
        element = self.lineage[0]
        assert isinstance(element, Element)
        return element

    def levels_to(self, node: Node) -> int:
        """How many levels above its element is the first ancestor that holds this node, at most FAR."""
        if not self._levels:
            self._levels = dict(zip(self.lineage, range(FAR), strict=False))
        levels, around = self._levels, node if type(node) is Element else node.parent
        for _ in range(FAR):
            if around is None or around in levels:
                break
            around = around.parent
        return FAR if around is None else levels.get(around, FAR)


class ShownAmounts(NamedTuple):
    """A scope's non-blank text nodes, and the amounts in them."""

    texts: list[Text]
    amounts: list[ShownAmount]


def shown_amounts(scope: ProductScope) -> ShownAmounts:
    texts = _texts(scope)
    amounts: list[ShownAmount] = []
    taken = -1  # the last text that is part of an amount
    for number, node in enumerate(texts):
        if (
            number > taken
            and _HAS_DIGIT(data := node.data)
            and (found := _amounts_at(scope, texts, number, data, taken))
        ):
            amounts += found
            taken = found[-1].last
    return ShownAmounts(texts, _with_ranges(texts, amounts) if len(amounts) > 1 else amounts)


def words_of(text: Text) -> str:
    return " ".join(text.data.split())


def _texts(scope: ProductScope) -> list[Text]:
    texts: list[Text] = []
    for root in scope.roots:
        nodes = (root,) if type(root) is Text else root.descendants
        texts += [node for node in nodes if type(node) is Text and node.data.strip()]
    if (unseen := {node for element in scope.select(_NO_TEXT) for node in element.descendants}) or scope.removed:
        return [node for node in texts if node not in unseen and node not in scope.removed]
    return texts


def _amounts_at(scope: ProductScope, texts: list[Text], number: int, data: str, taken: int) -> list[ShownAmount]:
    """The amounts whose digits start in this text."""
    text = " ".join(data.split())
    if len(text) > _LONGEST_BARE and (len(text) > _LONGEST_TEXT or not _MAY_HAVE_SIGN(text)):
        return []
    first = last = number
    written = text
    if text[-1] not in ")%" and (joined := _with_cents(texts, number, text)):
        text, written, last = joined
    is_split = last > number
    if not any(price.sign for price in _prices(text)[1]):
        if number - 1 > taken and text[0].isdigit() and (sign := _sign_before(texts, number)):
            text, written, first = (
                f"{sign} {text}",
                _spaced(texts[number - 1], texts[number], sign, written),
                number - 1,
            )
        elif (text[-1].isdigit() or text[-1] in "-–") and (sign := _sign_after(texts, last)):
            text, written, last = f"{text} {sign}", _spaced(texts[last], texts[last + 1], written, sign), last + 1
    text, prices = _prices(text)
    signed = [p for p in prices if p.sign and (len(text) <= _LONGEST_BARE or is_clear_sign(p.sign))]
    if not signed and any(price.sign for price in prices):
        return []
    if not signed and not (0 < len(prices) < 3 and _is_bare_price(texts, number, text, prices[0], is_split)):
        return []
    lineage = _common_lineage(texts[first], texts[last])
    prices = _with_range_ends(text, prices) if signed else prices
    found = []
    for place, price in enumerate(prices):
        try:
            amount = amount_of(price, text, scope.hints)
        except Unreadable:
            continue
        if not amount:  # far more often a placeholder than a gift
            continue
        before = text[prices[place - 1].end if place else 0 : price.start]
        after = text[price.end : prices[place + 1].start if place + 1 < len(prices) else None]
        own = text[price.start : price.end]
        if len(prices) == 1 and written.startswith(before) and written.endswith(after):
            own = written[len(before) : len(written) - len(after)]
        has_cents = is_split or bool(_LIKE_A_PRICE(text, 0, price.end) or _LIKE_A_PRICE(price.digits))
        found.append(
            ShownAmount(abs(amount), price.sign, own, lineage, first, last, before, after, price.negative, has_cents)
        )
    return found


@lru_cache(maxsize=8192)
def _prices(text: str) -> tuple[str, list[Price]]:
    text = with_cents_joined(normalize_number_text(text))
    return text, [] if has_run_together_digits(text) else find_prices(text)


def _with_range_ends(text: str, prices: list[Price]) -> list[Price]:
    """The amounts with a sign, and those that share one across a range, as in "10 - 20 €"."""
    kept = {price.start: price for price in prices if price.sign}
    for low, high in pairwise(prices):
        if bool(low.sign) != bool(high.sign) and is_range_word(text[low.end : high.start]):
            bare, signed = (high, low) if low.sign else (low, high)
            if not text[bare.end :].lstrip().startswith("%") and (bare is high or not text[high.start].isalpha()):
                kept[bare.start] = bare._replace(sign=signed.sign)
    return [kept[start] for start in sorted(kept)]


def _with_cents(texts: list[Text], number: int, text: str) -> tuple[str, str, int] | None:
    """If the next texts are this one's cents: the amount to read, the amount as written, and its last text."""
    last = number + 1
    if last >= len(texts) or not (whole := _ENDS_WITH_WHOLE(text)):
        return None
    mark, following = whole[2] or "", words_of(texts[last])
    if not mark and _SEPARATOR(following) and last + 1 < len(texts):
        mark, last = following, last + 1
        following = words_of(texts[last])
    if not (cents := _CENTS(following)):
        return None
    mark = mark or (cents[1] or "").strip()
    holder = _common_lineage(texts[number], texts[last])[0]
    if max(_levels_up(texts[number], holder), _levels_up(texts[last], holder)) > _SPLIT_LEVELS:
        return None
    is_raised = (parent := texts[last].parent) is not None and _is_cents_element(parent)
    if not (is_raised or mark in (".", ",")) and not (cents[2].isdigit() and _holds_only(holder, texts, number, last)):
        return None
    digits, sign = re.sub(r"\D", "", whole[1]), "" if mark in ".," else mark
    amount = f"{text[: whole.start()]}{digits}{'.' + cents[2] if cents[2].isdigit() else ''}{sign}{cents[3]}"
    written = text
    for left, right in pairwise(texts[number : last + 1]):
        written = _spaced(left, right, written, words_of(right))
    # "42" and a raised "75" must not be given as "4275".
    return amount, written if mark else amount, last


def _is_cents_element(element: Node) -> bool:
    return isinstance(element, Element) and (element.tag == "sup" or "cents" in markup_cues(element))


def _holds_only(holder: Node, texts: list[Text], first: int, last: int) -> bool:
    """Whether an element shows these texts and a currency sign, or is a price's and shows nothing else."""
    own, shown = ("".join(text.split()) for text in ("".join(t.data for t in texts[first : last + 1]), holder.text))
    if len(shown) > len(own) + 3 or texts[first].parent == texts[last].parent:
        return False
    return bool(_MAY_HAVE_SIGN(shown)) or (isinstance(holder, Element) and "price" in markup_cues(holder))


def _sign_before(texts: list[Text], number: int) -> str | None:
    found = _SIGN_ALONE(words_of(texts[number - 1])[-20:])
    return found[1] if found and _is_sign_of(found[1], texts[number - 1], texts[number]) else None


def _sign_after(texts: list[Text], last: int) -> str | None:
    if last + 1 >= len(texts) or not (found := _SIGN_FIRST(words := words_of(texts[last + 1]))):
        return None
    sign = texts[last + 1]
    if not _is_sign_of(found[1], sign, texts[last]):
        return None
    if last + 2 < len(texts) and words == found[1] and words_of(texts[last + 2])[0].isdigit():
        left, right = (_levels_up(sign, _common_lineage(sign, other)[0]) for other in (texts[last], texts[last + 2]))
        if right < left or (right == left and words[-1] in "$£¥₹"):  # it starts the next amount
            return None
    return words if len(words) <= _LONGEST_BARE and not _HAS_DIGIT(words) else found[1]


def _is_sign_of(sign: str, text: Text, digits: Text) -> bool:
    if sign.isalpha() and not is_currency(sign):
        return False
    holder = _common_lineage(text, digits)[0]
    return max(_levels_up(text, holder), _levels_up(digits, holder)) <= _SPLIT_LEVELS


def _is_bare_price(texts: list[Text], number: int, text: str, price: Price, is_split: bool) -> bool:
    """Whether a number with no currency may be a price, by its form, its markup or its label."""
    if "%" in text or price.scale or len(text) > _LONGEST_BARE:
        return False
    if is_split or _LIKE_A_PRICE(text, 0, price.end):
        return True
    if text[price.end :].strip(" *") and not is_range_word(text[price.end :].rstrip("0123456789")):
        return False
    if price.start and not is_price_label(text[: price.start]):
        return False
    parent = texts[number].parent
    if price.start or any(
        isinstance(e, Element) and "price" in markup_cues(e) for e in (parent, parent and parent.parent)
    ):
        return True
    return number > 0 and is_price_label(texts[number - 1].data)


def _spaced(left: Text, right: Text, one: str, other: str) -> str:
    return f"{one} {other}" if left.data[-1].isspace() or right.data[0].isspace() else one + other


def _common_lineage(one: Node, other: Node) -> list[Node]:
    lineage: list[Node] = list(one.ancestors)
    if one.parent == other.parent:
        return lineage
    shared = next(node for node in other.ancestors if node in lineage)
    return lineage[lineage.index(shared) :]


def _levels_up(node: Node, ancestor: Node) -> int:
    return next(levels for levels, around in enumerate(node.ancestors, 1) if around == ancestor)


def _with_ranges(texts: list[Text], amounts: list[ShownAmount]) -> list[ShownAmount]:
    """Attach the high end of each range to its low end."""
    kept = amounts[:1]
    for low, high in pairwise(amounts):
        if kept[-1] is low and low.amount < high.amount and _is_range(texts, low, high):
            low.high = high
        else:
            kept.append(high)
    return kept


def _is_range(texts: list[Text], low: ShownAmount, high: ShownAmount) -> bool:
    if high.first - low.last > _RANGE_TEXTS or (low.sign and high.sign and low.sign[-1] != high.sign[-1]):
        return False
    between = low.after
    if high.first > low.last:
        between = " ".join([low.after, *map(words_of, texts[low.last + 1 : high.first]), high.before])
    levels = low.levels_to(high.element)
    own = [e for e in high.lineage[: high.levels_to(low.element)] if isinstance(e, Element)]
    if levels >= FAR or any(is_struck(element) or "old" in markup_cues(element) for element in own):
        return False
    if between.strip():
        return is_range_word(between)
    return high.negative or any("max" in markup_cues(element) for element in own)
