"""Whether a product is in stock: the signs that a shopper sees, weighed with what the page declares."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from math import log

from pagelog.page import Element, Node, Text
from pagelog.page.text import UNSEEN
from pagelog.records.values import Unreadable
from pagelog.roles.declared import declared_data
from pagelog.roles.display import display_of
from pagelog.roles.evidence import Evidence, name_words, names_of, weigh
from pagelog.roles.price import read_old_price
from pagelog.roles.product_area import ProductArea, product_area, shows_amount
from pagelog.roles.product_weights import CARD_SOLD_OUT, PAGE_SOLD_OUT
from pagelog.roles.scope import ProductScope, RoleValue
from pagelog.roles.stock_phrases import LONGEST_PHRASE, Phrase, stock_phrase
from pagelog.roles.title import declared_products
from pagelog.roles.variants import declared_variants

_DOUBT = 0.4  # log-odds within which a shown "sold out" and the evidence against it are even
_NEAR = 0.05  # a sign on a page that is less near the title says nothing of its product
_BESIDE_TITLE = 0.95
_LEVELS = 3  # of ancestors that say what a text is, such as a badge or a size
_MOST_PEERS = 60
_FEW_CARDS = 8  # so many are sold out all at once nearly as often as one is

_SOLD_OUT_NAME = r"(?:sold ?out|out ?of ?stock|no ?stock|oos|unavailable|not ?available|stock out)"
_NAMES_SOLD_OUT = re.compile(rf"\b{_SOLD_OUT_NAME}\b").search
_NAMES_SETTING = re.compile(r"\b(?:not?|hide|show|enabled?|allow|style|false|tag|cat|position|notify)\b").search
_NAMES_IN_STOCK = re.compile(r"(?<!back )(?<!not )\bin ?stock\b").search
_NAMES_OPTION = re.compile(
    r"\b(?:swatch(?:es)?|sizes?|variant (?:option|input|picker|item)s?|option value|chip)\b"
).search
_NAMES_BUY = re.compile(
    r"add ?to ?(?:cart|bag|basket)|\b(?:tocart|buy (?:button|now)|btn (?:buy|cart)|add cart)\b"
).search
_NAMES_SALE_BADGE = re.compile(
    r"(?:badge|label|flag|tag)[a-z ]* (?:on ?)?sale\b|\b(?:on ?)?sale (?:badge|label|flag|tag)"
).search
_NAMES_BUTTON = re.compile(r"button|btn|cart|basket|buy|\bcta\b").search
_SIZE_OF_TYPE = re.compile(r"\S*size[-_]*(?:\d|x*[sl]\b|sm|md|lg|base|mini|small|medium|large|full)\S*", re.I)
_SAYS_SALE = re.compile(r"(?:on )?sale!?|angebot|promo(?:tion)?|soldes?|oferta|offerta", re.IGNORECASE).fullmatch
_STATE_ATTRIBUTES = (
    "[data-available=false], [data-in-stock=false], [data-instock=false], [data-sold-out=true], [data-soldout=true],"
    "[data-out-of-stock=true], [data-stock='0'], [data-stock^=out], [data-stock-status^=out], [data-availability^=out],"
    "[data-state^=sold], [data-status^=sold]"
)
_MAY_HAVE_STATE = f"[class*=stock i], [class*=sold i], [class*=available i], [class*=oos], {_STATE_ATTRIBUTES}"
_DISABLED = ":is(button, input, a):is([disabled], [aria-disabled=true], .disabled)"
_BUTTON = "button, input, a, [role=button]"
_LABELLED = "input[type=submit], input[type=button], input[type=image], button[aria-label], img[alt]"
_CARD_MARKUP = f"{_MAY_HAVE_STATE}, {_DISABLED}, input[type=submit], img[alt*=sold i], img[alt*=stock i]"

Sign = tuple[Phrase, str, Element]


def read_stock(scope: ProductScope) -> RoleValue | None:
    evidence, shown = stock_evidence(scope)
    if not evidence:
        has_price = not scope.is_page and shows_amount(" ".join(root.text for root in scope.roots))
        return RoleValue(True, "In stock") if has_price else None
    odds = weigh(evidence | {"any": 1}, PAGE_SOLD_OUT if scope.is_page else CARD_SOLD_OUT)
    if abs(odds) < _DOUBT and False in shown:
        raise Unreadable(shown[False].text, "may be hidden, since the page also has signs that the product is in stock")
    in_stock = odds <= 0
    return shown.get(in_stock) or RoleValue(in_stock, "In stock" if in_stock else "Sold out")


def stock_evidence(scope: ProductScope) -> tuple[Evidence, dict[bool, RoleValue]]:
    """The features of the scope's stock, and the text that shows each answer. A plain card has none."""
    evidence: Evidence = {}
    shown: dict[bool, RoleValue] = {}

    def note(name: str, value: float) -> None:
        evidence[name] = max(evidence.get(name, 0.0), value)

    marked = [] if scope.is_page else scope.select(_CARD_MARKUP)
    if not scope.is_page and len(scope.roots) == 1 and isinstance(scope.roots[0], Element):
        marked += filter(_has_state, _wrappers(scope.roots[0]))
    texts = () if scope.is_page else (text for root in scope.roots for text in _strings(root))
    phrases = {stock_phrase(text) for text in texts if len(text) <= LONGEST_PHRASE}
    declared = next((p.in_stock for p in scope.once(declared_products) if p.in_stock is not None), None)
    if not scope.is_page and declared is not False and phrases <= {None, "buy"} and not any(map(_is_marked, marked)):
        return ({"buy": 1} if "buy" in phrases else {"declared_in": 1} if declared else {}), shown
    signs = [(*sign, near) for sign in scope.once(_signs) if (near := _nearness(scope, sign[2])) >= _NEAR]
    can_buy = any(phrase == "buy" and element.closest(_DISABLED) is None for phrase, _, element, _ in signs)
    for phrase, text, element, nearness in signs:
        for name, value in _features(phrase, element, scope, can_buy):
            note(name, nearness * value)
        if phrase in ("sold_out", "in_stock"):
            shown.setdefault(phrase == "in_stock", RoleValue(phrase == "in_stock", " ".join(text.split()), element))
    for element in _with_state(scope, marked):
        note("state_out" if _is_sold_out_state(element) else "state_in", 1)
    if declared is not None:
        note("declared_in" if declared else "declared_out", 1)
    if scope.is_page:
        evidence |= _variant_features(scope, declared)
    return evidence, shown


def buy_buttons(whole: ProductScope) -> list[Element]:
    """Every button on a page that buys something, or that says it is sold out."""
    return [element for phrase, _, element in whole.once(_signs) if phrase == "buy" or element.closest("button")]


def _signs(scope: ProductScope) -> list[Sign]:
    """The texts and buttons that speak of stock."""
    if scope.is_page:
        texts = product_area(scope).texts
    else:
        nodes = (node for root in scope.roots for node in (root, *root.descendants) if type(node) is Text)
        texts = [
            (n.data.strip(), n.parent) for n in nodes if isinstance(n.parent, Element) and n.parent.tag not in UNSEEN
        ]
    labelled = [(e.attr("value") or e.attr("aria-label") or e.attr("alt") or "", e) for e in scope.select(_LABELLED)]
    signs = [
        (phrase, text, element)
        for text, element in [*texts, *labelled]
        if 1 < len(text) <= LONGEST_PHRASE and (phrase := stock_phrase(text))
        if phrase != "buy" or _button_around(element) is not None
    ]
    worded = {element.closest(_BUTTON) for _, _, element in signs}
    for button in scope.select("button, input[type=submit], input[type=image], a[class*=cart i]"):
        if button not in worded and (_NAMES_BUY(names_of(button)) or button.attr("name") in ("add", "add-to-cart")):
            signs.append(("buy", "", button))
    return signs


def _nearness(scope: ProductScope, element: Element) -> float:
    """How much a sign counts: nothing if it is hidden, or is about one variant or another product."""
    if not scope.is_page:
        within = scope.roots[0].parent
        return float(not display_of(scope).hides(element, within) and not _is_in_option(element, scope))
    area = product_area(scope)
    nearness = area.nearness(element)
    if nearness < _NEAR or _is_in_option(element, scope) or _is_in_one_of_several_offers(element, area):
        return 0.0
    within = next((node for node in element.ancestors if isinstance(node, Element) and area.holds_title(node)), None)
    return 0.0 if display_of(scope).hides(element, within) else nearness


def _features(phrase: Phrase, element: Element, scope: ProductScope, can_buy: bool) -> Iterator[tuple[str, float]]:
    if phrase == "buy":
        is_disabled = element.closest(_DISABLED) is not None
        yield "buy_disabled" if is_disabled else "buy", 1
        if is_disabled and scope.select("select, input[type=radio], [class*=swatch i]"):
            yield "disabled_until_chosen", 1
    elif phrase == "mentions_sold_out":
        if element.closest("h1, h2, h3, h4, a[href]") is None:
            yield f"{phrase}_beside_buy_button" if can_buy else phrase, 1
    elif phrase == "notify":
        yield f"{phrase}_beside_buy_button" if can_buy else phrase, 1
    elif phrase == "in_stock":
        yield phrase, 1
    elif not can_buy and _button_around(element) is not None:
        yield "sold_out_button", 1
    else:
        yield from _badge_features(element, scope, can_buy)


def _badge_features(element: Element, scope: ProductScope, can_buy: bool) -> Iterator[tuple[str, float]]:
    """Tell a "Sold out" that is shown from one that a theme ships in every state and shows by a class."""
    lineage = _lineage(element, scope)
    if _is_switched_on(element, lineage):
        yield "sold_out", 1
        yield "sold_out_switched_on", 1
        return
    copies, switched, count = (1, 0, 1) if scope.is_page else scope.whole.once(_PeerCounts).of(scope, element)
    if switched:
        yield "sold_out_switched_on_elsewhere", 1
    elif copies < count:
        yield "sold_out_not_in_every_card", 1
    else:
        yield "sold_out", 1
        yield "badge_named", any(_NAMES_SOLD_OUT(names_of(node)) for node in lineage[:_LEVELS])
        yield "badge_beside_buy_button", can_buy
        yield "badge_in_many_cards", max(0.0, log(count / _FEW_CARDS))
        if _has_sale_badge(lineage):
            yield "badge_beside_sale_badge" if _is_reduced(scope) else "badge_beside_idle_sale_badge", 1


def _is_switched_on(badge: Element, lineage: list[Element]) -> bool:
    return any(_is_sold_out_state(node) and _holds_more(node, badge) for node in lineage)


class _PeerCounts:
    """For a badge in a card: how many cards of the list have it, how many switch it on, and how many there are."""

    def __init__(self, whole: ProductScope) -> None:
        self._counts: dict[tuple[Node, str, str | None], tuple[int, int, int]] = {}

    def of(self, card: ProductScope, badge: Element) -> tuple[int, int, int]:
        first = next((node for node in card.roots if isinstance(node, Element)), badge)
        holder, peers = _peers(first) if len(card.roots) == 1 else (first, [])
        key = (holder, badge.tag, badge.attr("class"))
        if key not in self._counts:
            copies = [(peer, copy) for peer in peers if (copy := _copy_in(peer, badge)) is not None]
            switched = sum(_is_switched_on(copy, _lineage(copy, card.card((peer,)))) for peer, copy in copies)
            self._counts[key] = (len(copies), switched, len(peers)) if peers else (1, 0, 1)
        return self._counts[key]


def _peers(card: Element) -> tuple[Node, list[Element]]:
    """The nearest ancestor that holds several cards like this one, and those cards."""
    first_class = (card.attr("class") or "").split()[:1]
    for holder in list(card.ancestors)[:_LEVELS]:
        peers = [
            element
            for element in (holder.select(card.tag) if card.tag.isalnum() else holder.select("*"))
            if element.tag == card.tag and _depth(element, holder) == _depth(card, holder)
            if all(map(element.has_class, first_class)) and element.select_one("a[href]") is not None
        ]
        if len(peers) > 1:
            return holder, peers[:_MOST_PEERS]
    return card, []


def _depth(element: Element, holder: Node) -> int:
    return next(depth for depth, node in enumerate(element.ancestors) if node == holder or depth == _LEVELS)


def _copy_in(peer: Element, badge: Element) -> Element | None:
    text = badge.text.strip()
    return next((e for e in peer.iter_elements(badge.tag) if e.text.strip() == text), None)


def _has_sale_badge(lineage: list[Element]) -> bool:
    """Whether a "Sale" badge stands beside this one, as it does where a theme ships both in every state."""
    others = lineage[:_LEVELS][-1].select("[class*=sale i], span, div")
    texts = ((other, other.text.strip()) for other in others)
    return any(_SAYS_SALE(text) or (text and _NAMES_SALE_BADGE(names_of(other))) for other, text in texts)


def _is_reduced(scope: ProductScope) -> bool:
    try:
        return scope.once(read_old_price) is not None
    except Unreadable:
        return True


def _variant_features(whole: ProductScope, declared: bool | None) -> Evidence:
    said = {variant.in_stock for variant in whole.once(declared_variants)}
    if said == {False}:
        return {"variants_out": 1}
    # The button speaks of the chosen variant, which is the product only if the address chooses it.
    if {True, False} <= said and not re.search(r"[?&](?:variant|sku|attribute_\w+)=", whole.page.url or ""):
        return {"some_variants_in": 1}
    scripted = {product.in_stock for product in declared_data(whole).own_scripted} - {None}
    return {"script_in" if True in scripted else "script_out": 1} if scripted and declared is None else {}


def _with_state(scope: ProductScope, marked: list[Element]) -> Iterator[Element]:
    """The elements around the product's title or price whose class or attribute says whether it is in stock."""
    if scope.is_page:
        area = product_area(scope)
        marked = [e for e in scope.select(_MAY_HAVE_STATE) if _has_state(e) and e in area.places]
        marked = [e for e in marked if area.holds_title(e) or _nearness(scope, e) > _BESIDE_TITLE]
    for element in filter(_has_state, marked):
        if (
            element in scope.roots
            or (scope.is_page and product_area(scope).holds_title(element))
            or (
                not _is_in_option(element, scope)
                and (element.select_one("img") is not None or shows_amount(element.text))
            )
        ):
            yield element


def _is_marked(element: Element) -> bool:
    return element.tag in ("button", "input", "img") or _is_sold_out_state(element) or element.matches(_DISABLED)


def _has_state(element: Element) -> bool:
    return _is_sold_out_state(element) or bool(_NAMES_IN_STOCK(name_words(element.attr("class") or "")))


def _is_sold_out_state(element: Element) -> bool:
    return _names_sold_out_state(element.attr("class") or "") or element.matches(_STATE_ATTRIBUTES)


@lru_cache(maxsize=4096)
def _names_sold_out_state(classes: str) -> bool:
    names = (re.subn(rf"\b{_SOLD_OUT_NAME}\b", "", name) for name in name_words(classes).split(" , "))
    return any(count and not _NAMES_SETTING(rest) for rest, count in names)


def _holds_more(ancestor: Element, badge: Element) -> bool:
    """Whether it holds more than the badge, unlike a wrapper that is named for it."""
    return ancestor.text.strip() != badge.text.strip() or ancestor.select_one("img") is not None


def _is_in_one_of_several_offers(element: Element, area: ProductArea) -> bool:
    """Whether it is in a row with a price, among other such rows: one for each seller or variant."""
    row = element.closest("tr, li")
    if row is None or area.holds_title(row) or not shows_amount(row.text):
        return False
    return any(other != row and shows_amount(other.text) for other in row.parent or ())


def _is_in_option(element: Element, scope: ProductScope) -> bool:
    if element.closest("option, select, label, [role=radio], [role=option], [role=radiogroup]") is not None:
        return True
    inner = [node for node in _lineage(element, scope)[:_LEVELS] if node not in scope.roots]
    return any(_names_option(node.attr("class") or "") for node in inner)


@lru_cache(maxsize=4096)
def _names_option(classes: str) -> bool:
    """Whether a class names a size or a swatch to choose, and not the size of a font or a button."""
    names = name_words(_SIZE_OF_TYPE.sub("", classes))
    return bool(_NAMES_OPTION(names))


def _button_around(element: Element) -> Element | None:
    """The button that holds this element, or the link or box that is drawn as one."""
    if (button := element.closest("button, input, [role=button]")) is not None:
        return button
    near = (node for node in (element, *element.ancestors)[:_LEVELS] if isinstance(node, Element))
    named = (n for n in near if _NAMES_BUTTON(f"{names_of(n)} {n.attr('href') or ''}") and n.tag != "li")
    return next((node for node in named if node.text.strip() == element.text.strip()), None)


def _lineage(element: Element, scope: ProductScope) -> list[Element]:
    """The element and its ancestors within the scope, innermost first."""
    found = []
    for node in (element, *element.ancestors):
        if not isinstance(node, Element):
            break
        found.append(node)
        if node in scope.roots:
            return [*found, *_wrappers(node)]
    return found


def _wrappers(card: Element) -> Iterator[Element]:
    """The ancestors that hold nothing but this card, such as its `li`."""
    for parent in card.ancestors:
        if not isinstance(parent, Element) or any(type(n) is Element for n in card.next_siblings):
            return
        if any(type(n) is Element for n in card.previous_siblings):
            return
        yield (card := parent)


def _strings(root: Node) -> Iterator[str]:
    return iter([root.data.strip()]) if isinstance(root, Text) else root.stripped_strings
