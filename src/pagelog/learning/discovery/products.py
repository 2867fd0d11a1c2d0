"""The columns of a shop's list, and the record of a product's own page. Both read prices and stock by their roles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelog.elog import Span
from pagelog.learning.discovery.alignment import Alignment
from pagelog.learning.discovery.column_candidates import CandidateColumn
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, role
from pagelog.learning.signals.formats import LONGEST_TITLE, is_price
from pagelog.learning.signals.labels import REACH
from pagelog.learning.signals.sampling import HALF, MODELS, MOST, NEARLY_ALL, mostly, spread
from pagelog.learning.synthesis.names import is_code_name, is_usual_name
from pagelog.learning.synthesis.role_rules import (
    STATE_ROLES,
    amount_of,
    are_nested,
    is_sold_out,
    role_column,
    role_value,
)
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.page import Element, Page
from pagelog.page.folding import fold_text
from pagelog.page.tree import lineage
from pagelog.records.money import find_prices, possible_amounts
from pagelog.records.tracking import without_tracking
from pagelog.records.values import Money
from pagelog.roles import PRICE_ROLES, ROLE_TYPES, VARIANTS

LEADING = ("title", "link", "price", "old_price", "in_stock", "max_price", "image")
VARIANT_ROLES = ("title", "sku", "price", "in_stock")


_NOT_FOR_SALE = re.compile(r"salary|wage|compensation|\bjobs?\b|vacanc|gehalt|salaire|raised|pledged", re.IGNORECASE)
_CART = re.compile(r"(?<![a-z])(?:cart|basket|bag|checkout|warenkorb|panier|carrito|carrinho|carrello|koszyk)(?![a-z])")
_SALE_WORD = re.compile(r"(?:^|_)(?:save|saving|savings|discount|sale|(?:regular|list|old|was)_price)(?:_|$)")
_DISCOUNT = re.compile(r"\d ?%|% ?\d")
_OF_OFFER = re.compile("price|cent_amount|currency|availab|stock|sold_out")
_CONTROLS = "button, select, label, [role=button], [role=radiogroup]"
_NO_MEANING = re.compile(r"text|value|amount|other_date|time|source|heading|rank|.*_\d+")


def product_plan() -> Plan:
    """The plan for any product's page on any site."""
    names = dict.fromkeys([*LEADING, *ROLE_TYPES])
    columns = [replace(role_column(name), count="one" if name == "title" else "optional") for name in names]
    variants = ColumnPlan(VARIANTS, (RuleBody(role(VARIANTS)),), None, "any", tuple(map(role_column, VARIANT_ROLES)))
    return Plan((), (*columns, variants), key=("link",))


def is_shop(columns: Sequence[CandidateColumn], alignment: Alignment) -> bool:
    """Whether most records have a price or are sold out, and the page does not call their amounts something else."""
    if not any(role_value(case, "price") or is_sold_out(case) for case in spread(alignment.cases, MODELS)):
        return False
    if not mostly((role_value(case, "price") or is_sold_out(case) for case in alignment.cases), HALF):
        return False
    for column in (column for column in columns if _shows_role(column, "price", alignment)):
        names = (element.attr("class") or "" for element in lineage(column.first.node)[: REACH + 1])
        is_mention = column.name == "title" and not column.is_money
        if is_mention or (column.is_labelled and not _is_price_label(column)) or any(map(_NOT_FOR_SALE.search, names)):
            return False
    return True


def _is_price_label(column: CandidateColumn) -> bool:
    """A card's label may be any word, such as "Now". A table's header such as "Bid" says that it is no price."""
    return column.name == "price" or (column.template.function == "label" and not _NOT_FOR_SALE.search(column.name))


def shop_columns(columns: Sequence[CandidateColumn], alignment: Alignment) -> list[CandidateColumn | ColumnPlan]:
    """The product's fields, and then those of the other columns that a person would want."""
    identity = [_column_for(name, columns, alignment) for name in ("title", "link")]
    image = [column for column in columns if column.name == "image"]
    others = [column for column in columns if column.name not in LEADING and not _is_of_roles(column, alignment)]
    # With no cart, these are listings such as homes or cars, whose plain texts are their substance.
    if _has_cart(alignment.runner.page):
        others = [column for column in others if _is_wanted(column, alignment)]
    return [*filter(None, identity), *(role_column(name) for name in LEADING if name in STATE_ROLES), *image, *others]


def data_columns(columns: Sequence[ColumnPlan], cases: Sequence[Case]) -> list[ColumnPlan]:
    """The columns of a list in a page's data. Those of products are read by roles, which know cents and escapes."""
    prices = [found for case in cases for found in case.items(RuleBody(role("price"))) if isinstance(found, Span)]
    if not prices or len(prices) < HALF * len(cases):
        return list(columns)
    # A whole number may count cents, and is then in doubt. Beside prices with decimals, or with a sign, it does not.
    written = (found.text for one in columns if one.name == "price" for found in cases[0].read(one.rules[0]))
    is_plain = len({isinstance(price.value, Money) for price in prices}) > 1 or any(map(is_price, written))
    names = ("title", "in_stock") if is_plain else ("title", *STATE_ROLES)
    others = (one for one in columns if one.name not in names and (is_plain or not _OF_OFFER.search(one.name)))
    found = {column.name: column for column in (*map(role_column, names), *others)}
    return [found[name] for name in dict.fromkeys([*LEADING, *found]) if name in found]


def _has_cart(page: Page) -> bool:
    controls = page.document.select("a, button, form")
    names = (element.attr(name) or "" for element in controls for name in ("href", "action", "class", "aria-label"))
    return any(_CART.search(name.lower()) for name in names)


def _column_for(
    name: str, columns: Sequence[CandidateColumn], alignment: Alignment
) -> CandidateColumn | ColumnPlan | None:
    """The column that mostly gives what a role does, since a selector is faster and steadier. Else the role itself."""
    named = next((column for column in columns if column.name == name), None)
    by_role = _role_texts(name, alignment)
    if len(by_role) < (NEARLY_ALL * len(named.values) if named else HALF * alignment.count):
        return named
    fitting = (column for column in columns if (column.kind == "link") == (name == "link") and not column.is_money)
    for column in sorted(fitting, key=lambda column: (column is not named, column.is_labelled)):
        is_same = (_is_most_of(_spelt(column.values.get(at, ""), name, alignment), by_role[at]) for at in by_role)
        if len(column.values) >= len(by_role) and mostly(is_same):
            return replace(column, name=name)
    return role_column(name)


def _is_most_of(part: str, whole: str) -> bool:
    """A column may rightly leave out a badge that the role's text has."""
    return part in whole and len(part) > HALF * len(whole)


def _role_texts(name: str, alignment: Alignment) -> dict[int, str]:
    found = {at: role_value(case, name) for at, case in enumerate(alignment.cases)}
    return {at: _spelt(value.text, name, alignment) for at, value in found.items() if value}


def _spelt(text: str, name: str, alignment: Alignment) -> str:
    return without_tracking(alignment.runner.page.absolute(text)) if name == "link" else fold_text(text)


def _is_wanted(column: CandidateColumn, alignment: Alignment) -> bool:
    """Whether a further column of a shop has a name that says what it is, and is no tax, instalment or button."""
    if column.kind != "text" or _NO_MEANING.fullmatch(column.name):
        return False
    if is_usual_name(column.name):
        return True
    if mostly((any(price.sign for price in find_prices(text)) for text in column.values.values()), HALF):
        return False
    is_control = column.is_list or lineage(column.first.node)[0].closest(_CONTROLS) is not None
    is_of_each = len(column.values) >= MOST * alignment.count and len(set(column.values.values())) > 1
    return column.is_labelled or (is_of_each and not is_control)


def _is_of_roles(column: CandidateColumn, alignment: Alignment) -> bool:
    """Whether a column repeats the title, the link, a price or the stock, or comes and goes with a sale."""
    values = column.values.items()
    if column.kind != "text" or is_code_name(column.name):
        return False
    if _SALE_WORD.search(column.name) or (
        not column.is_labelled and mostly(map(_DISCOUNT.search, column.values.values()))
    ):
        return True
    for name in ("title", "link"):
        texts = _role_texts(name, alignment)
        repeats = (at in texts and texts[at] in _spelt(text, name, alignment) for at, text in values)
        if column.length < LONGEST_TITLE and mostly(repeats, HALF):
            return True
    has_price = (_has_price(text, alignment.cases[at]) for at, text in values)
    return mostly(has_price, HALF) or any(_shows_role(column, name, alignment) for name in STATE_ROLES)


def _has_price(text: str, case: Case) -> bool:
    """Whether one of a record's prices is among a text's amounts."""
    amounts = {
        amount
        for price in find_prices(text)
        if price.sign
        for amount in possible_amounts(text[price.start : price.end])
    }
    return any(amount_of(case, name) in amounts for name in PRICE_ROLES)


def _shows_role(column: CandidateColumn, name: str, alignment: Alignment) -> bool:
    """Whether a column is mostly read from the element that shows a role, or from one around it or in it."""

    def shows(at: int) -> bool:
        found, node = role_value(alignment.cases[at], name), column.boxes[at][0].node
        if found is None or not isinstance(node, Element) or found.element in (None, alignment.records[at].node):
            return False
        ours, theirs = fold_text(column.values[at]), fold_text(found.text)
        return are_nested(node, found.element) and (ours in theirs or theirs in ours)

    return column.kind == "text" and mostly(map(shows, column.values), HALF)
