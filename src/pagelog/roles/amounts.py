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
from pagelog.roles.price_cues import is_price_label, is_range_word, markup_cues, suffix_length
from pagelog.roles.scope import ProductScope

FAR = 9  # levels up the tree: texts that meet no lower have nothing to do with each other

_NO_TEXT = "script, style, noscript, textarea, title, desc, iframe"
_LONGEST_TEXT = 160  # a longer text is prose, whose amounts are nobody's price
_LONGEST_SOURCE = 2000  # with its white space
_LONGEST_BARE = 24  # characters of a text whose number has no currency beside it
_SPLIT_LEVELS = 3  # how far up the tree the parts of one amount may meet
_SIGN_LENGTH = 3
_SPARE_IN_GROUPS = _SIGN_LENGTH + 3  # a sign and cents
_RANGE_TEXTS = 3  # from one end of a range to the other
_SYMBOLS = re.escape("".join({sign for sign in SIGNS if len(sign) == 1 and not sign.isascii()} | {"$"}))
_WORDS = "|".join(re.escape(sign) for sign in SIGNS if len(sign) > 1 and not re.search(f"[{_SYMBOLS}]", sign))
_HAS_DIGIT = re.compile(r"\d").search
_MAY_HAVE_SIGN = re.compile(
    rf"[{_SYMBOLS}¢＄￥]|(?:{_WORDS}|[A-Z]{{3}}|\bR)\.? ?\d|\d(?:[.,]-)? ?(?:{_WORDS}|[A-Z]{{3}})"
).search
_SIGN_ALONE = re.compile(rf"(?:^|\s)((?:[A-Z]{{1,3}} ?)?[{_SYMBOLS}]|{_WORDS}|[A-Z]{{3}}|^R)\.?$").search
_SIGN_FIRST = re.compile(rf"((?:[A-Z]{{1,3}})?[{_SYMBOLS}]|(?:{_WORDS}|[A-Z]{{3}})(?![^\W\d]))(?!\.? ?\d)").match
_ENDS_WITH_WHOLE = re.compile(rf"(?<![\d.,])(\d{{1,3}}(?:[., '’]\d{{3}})+|\d+) ?([.,]|[{_SYMBOLS}])?$").search
_CENTS = re.compile(
    rf"([.,] ?|[{_SYMBOLS}] ?)?(\d\d|[-–—]{{1,2}})(?![\d%]|[.,]\d)( ?(?:[{_SYMBOLS}]|{_WORDS})?[ *]*(?:/.*)?)"
).fullmatch
_WHOLE_ALONE = re.compile(rf"(?:[A-Z]{{0,3}} ?[{_SYMBOLS}]|{_WORDS})? ?\d+(?:[., ]\d{{3}})*[.,€]?").fullmatch
_THOUSANDS = re.compile(r"[.,]?\d{3}(?!\d)").match
_SYMBOL = re.compile(f"[{_SYMBOLS}]")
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


class _WrittenAmount(NamedTuple):
    """Adjacent texts that hold an amount: as it must be read, and as it is written."""

    text: str
    written: str
    first: int
    last: int
    has_split_cents: bool = False


def shown_amounts(scope: ProductScope) -> ShownAmounts:
    texts = scope.once(texts_of)
    amounts: list[ShownAmount] = []
    taken = -1  # the last text that is part of an amount
    for number, node in enumerate(texts):
        if number > taken and len(data := node.data) < _LONGEST_SOURCE and (text := _with_digits(data)):
            joined = _with_sign(texts, _with_cents(texts, _with_thousands(texts, text, number)), taken)
            if found := _amounts_in(scope, texts, joined):
                amounts += found
                taken = joined.last
    return ShownAmounts(texts, _with_ranges(texts, amounts) if len(amounts) > 1 else amounts)


def words_of(text: Text) -> str:
    return " ".join(text.data.split())


def name_around(text: Text) -> Element | None:
    """The link or heading that a text is in, as a product's name is."""
    return text.parent.closest("a, h1, h2, h3, h4") if isinstance(text.parent, Element) else None


def texts_of(scope: ProductScope) -> list[Text]:
    """The non-blank text nodes, without those of scripts and the like."""
    texts: list[Text] = []
    for root in scope.roots:
        nodes = (root,) if type(root) is Text else root.descendants
        texts += [node for node in nodes if type(node) is Text and node.data.strip()]
    if (unseen := {node for element in scope.select(_NO_TEXT) for node in element.descendants}) or scope.removed:
        return [node for node in texts if node not in unseen and node not in scope.removed]
    return texts


@lru_cache(maxsize=8192)
def _with_digits(data: str) -> str | None:
    """A text's words, if they may hold a price."""
    if not _HAS_DIGIT(data):
        return None
    text = " ".join(data.split())
    return text if len(text) <= _LONGEST_BARE or (len(text) <= _LONGEST_TEXT and _MAY_HAVE_SIGN(text)) else None


def _amounts_in(scope: ProductScope, texts: list[Text], joined: _WrittenAmount) -> list[ShownAmount]:
    text, prices = _prices(joined.text)
    if not prices or not (prices[0].sign or _is_bare_price(texts, joined, text, prices[0])):
        return []
    lineage, found = _common_lineage(texts[joined.first], texts[joined.last]), []
    # Words between two amounts label the second, but for those that can only follow an amount, such as "/kg".
    cuts = [0, *(one.end + suffix_length(text[one.end : two.start]) for one, two in pairwise(prices)), len(text)]
    for place, price in enumerate(prices):
        try:
            amount = abs(amount_of(price, text, scope.hints))
        except Unreadable:
            continue
        before, after = text[cuts[place] : price.start], text[price.end : cuts[place + 1]]
        own, written = text[price.start : price.end], joined.written
        if len(prices) == 1 and written.startswith(before) and written.endswith(after):
            own = written[len(before) : len(written) - len(after)]
        shown = ShownAmount(amount, price.sign, own, lineage, joined.first, joined.last, before, after, price.negative)
        shown.has_cents = joined.has_split_cents or bool(_LIKE_A_PRICE(price.digits) or _LIKE_A_PRICE(own))
        found.append(shown)
    return [shown for shown in found if shown.amount]  # zero is far more often a placeholder than a gift


@lru_cache(maxsize=8192)
def _prices(text: str) -> tuple[str, list[Price]]:
    """The text as it is read, and its amounts with a sign, or else its one or two bare numbers."""
    text = with_cents_joined(normalize_number_text(text))
    prices = [] if has_run_together_digits(text) else find_prices(text)
    if not any(price.sign for price in prices):
        return text, prices if len(prices) < 3 else []
    if len(text) > _LONGEST_BARE:
        prices = [price for price in prices if not price.sign or is_clear_sign(price.sign)]
    return text, _with_range_ends(text, prices)


def _with_range_ends(text: str, prices: list[Price]) -> list[Price]:
    """The amounts with a sign, and those that share one across a range, as in "10 - 20 €"."""
    kept = {price.start: price for price in prices if price.sign}
    for low, high in pairwise(prices):
        if bool(low.sign) != bool(high.sign) and is_range_word(text[low.end : high.start]):
            bare, signed = (high, low) if low.sign else (low, high)
            if not text[bare.end :].lstrip().startswith("%") and (bare is high or not text[high.start].isalpha()):
                kept[bare.start] = bare._replace(sign=signed.sign)
    return [kept[start] for start in sorted(kept)]


def _with_thousands(texts: list[Text], text: str, number: int) -> _WrittenAmount:
    """Join the groups of digits that go on in the next texts, as "1", "," and "299" do."""
    last = number
    while last + 1 < len(texts) and _WHOLE_ALONE(text):
        end = last + 1 + (text[-1].isdigit() and texts[last + 1].data in (",", ".") and last + 2 < len(texts))
        following = "".join(map(words_of, texts[last + 1 : end + 1]))
        if not _THOUSANDS(following) or not _are_close(texts[number], texts[end]):
            break
        if not _holds_only(texts, number, end, spare=_SPARE_IN_GROUPS):
            break
        text, last = f"{text}{' ' * (text[-1].isdigit() and following[0].isdigit())}{following}", end
    return _WrittenAmount(text, text, number, last)


def _with_cents(texts: list[Text], amount: _WrittenAmount) -> _WrittenAmount:
    """Join the cents, if the next texts hold them."""
    text, start, last = amount.text, amount.last, amount.last + 1
    if last >= len(texts):
        return amount
    mark, following = "", words_of(texts[last])
    if len(following) == 1 and _SEPARATOR(following) and last + 1 < len(texts):
        mark, last = following, last + 1
        following = words_of(texts[last])
    if not (cents := _CENTS(following)) or not (whole := _ENDS_WITH_WHOLE(text)) or (mark and whole[2]):
        return amount
    mark = whole[2] or mark or (cents[1] or "").strip()
    if not _are_close(texts[start], texts[last]) or _is_struck_text(texts[start]) != _is_struck_text(texts[last]):
        return amount
    is_marked = mark in (".", ",") or _is_cents_element(texts[last].parent)
    if mark not in ("", ".", ",") and len(_SYMBOL.findall(_common_lineage(texts[start], texts[last])[0].text)) > 1:
        is_marked = _is_cents_element(texts[last].parent) and not _SYMBOL.search(text)  # else "$45" and "$39"
    if not is_marked and not (cents[2].isdigit() and _WHOLE_ALONE(text) and _is_one_price(texts, amount.first, last)):
        return amount
    digits, sign = re.sub(r"\D", "", whole[1]), "" if mark in ".," else mark
    read = f"{text[: whole.start()]}{digits}{'.' + cents[2] if cents[2].isdigit() else ''}{sign}{cents[3]}"
    written = text
    for left, right in pairwise(texts[start : last + 1]):
        written = _spaced(left, right, written, words_of(right))
    # "42" and a raised "75" must not be given as "4275".
    return _WrittenAmount(read, written if mark else read, amount.first, last, has_split_cents=True)


def _with_sign(texts: list[Text], amount: _WrittenAmount, taken: int) -> _WrittenAmount:
    """Join the currency sign, if it is in the text before or after."""
    text, written, first, last, _ = amount
    if (prices := _prices(text)[1]) and prices[0].sign:
        return amount
    if first - 1 > taken and text[0].isdigit() and (sign := _sign_before(texts, first)):
        written = _spaced(texts[first - 1], texts[first], sign, written)
        return amount._replace(text=f"{sign} {text}", written=written, first=first - 1)
    if (text[-1].isdigit() or text[-1] in "-–") and (sign := _sign_after(texts, last)):
        written = _spaced(texts[last], texts[last + 1], written, sign)
        return amount._replace(text=f"{text} {sign}", written=written, last=last + 1)
    return amount


def _is_cents_element(element: Node | None) -> bool:
    return isinstance(element, Element) and (element.tag == "sup" or "cents" in markup_cues(element))


def _holds_only(texts: list[Text], first: int, last: int, spare: int) -> bool:
    """Whether the element around these texts shows at most `spare` other characters."""
    holder = _common_lineage(texts[first], texts[last])[0]
    own = "".join(text.data for text in texts[first : last + 1])
    return len("".join(holder.text.split())) <= len("".join(own.split())) + spare


def _is_one_price(texts: list[Text], first: int, last: int) -> bool:
    """Whether these texts are alone in an element that has a currency sign or a price's class."""
    if texts[first].parent == texts[last].parent or not _holds_only(texts, first, last, spare=_SIGN_LENGTH):
        return False
    holder = _common_lineage(texts[first], texts[last])[0]
    if len(_SYMBOL.findall(holder.text)) > 1:
        return False
    return bool(_MAY_HAVE_SIGN(holder.text)) or _is_named_price(holder)


def _is_struck_text(text: Text) -> bool:
    return isinstance(text.parent, Element) and is_struck(text.parent)


def _is_named_price(node: Node | None) -> bool:
    return isinstance(node, Element) and "price" in markup_cues(node)


def _are_close(one: Text, other: Text) -> bool:
    """Whether two texts may be parts of one amount. A name's last number is never part of the price after it."""
    if one.parent == other.parent:
        return True
    if name_around(one) != name_around(other):
        return False
    holder = _common_lineage(one, other)[0]
    return max(_levels_up(one, holder), _levels_up(other, holder)) <= _SPLIT_LEVELS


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
    return (not sign.isalpha() or is_currency(sign)) and _are_close(text, digits)


def _is_bare_price(texts: list[Text], joined: _WrittenAmount, text: str, price: Price) -> bool:
    """Whether a number with no currency may be a price, by its form, its markup or its label."""
    if "%" in text or price.scale or len(text) > _LONGEST_BARE:
        return False
    if joined.has_split_cents or _LIKE_A_PRICE(text, 0, price.end):
        return True
    if (rest := text[price.end :].strip(" *")) and not is_range_word(rest.rstrip("0123456789")):
        return False
    if price.start:
        return is_price_label(text[: price.start])
    parent = texts[joined.first].parent
    if parent is not None and (_is_named_price(parent) or _is_named_price(parent.parent)):
        return True
    return joined.first > 0 and is_price_label(texts[joined.first - 1].data)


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
    between = " ".join([low.after, *map(words_of, texts[low.last + 1 : high.first]), high.before])
    levels = low.levels_to(high.element)
    own = [e for e in high.lineage[: high.levels_to(low.element)] if isinstance(e, Element)]
    if levels >= FAR or any(is_struck(element) or "old" in markup_cues(element) for element in own):
        return False
    if between.strip():
        return is_range_word(between)
    return high.negative or any("max" in markup_cues(element) for element in own)
