from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from pagelog.errors import UsageError
from pagelog.records.diff import changed_fields
from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money
from pagelog.service.rules import Change, parse_rules
from pagelog.service.rules.parser import parse_rule

TYPES = {"price": "money", "stock": "integer", "due": "date", "at": "datetime", "left": "duration", "sale": "bool"}
KIND = Field(
    "item",
    fields=(
        *(Field(name, type) for name, type in TYPES.items()),
        *(Field(name) for name in ("title", "cost", "new", "Unit price")),
        Field("in_stock", "bool"),
        Field("variants", count="any", fields=(Field("title"), Field("price", "money"))),
        Field("tags", count="any"),
        Field("views", "integer", ignored=True),
        Field("offers", count="any", fields=(Field("shop"), Field("price", "money"))),
    ),
)
SCHEMA = Schema((KIND,))


def priced(amount, currency="GBP", **others):
    return {"price": None if amount is None else Money(Decimal(str(amount)), currency), **others}


def fires(rule, old, new, kind=None):
    kind = kind or ("new" if old is None else "gone" if new is None else "changed")
    fields = changed_fields(old, new, KIND) if old and new else []
    return parse_rule(rule, SCHEMA).fires(Change(kind, "a", old, new, fields))


@pytest.mark.parametrize(
    ("rule", "old", "new", "expected"),
    [
        ("new", None, 5, True),
        ("new", 5, 6, False),
        ("gone", 5, None, True),
        ("changed", 5, 6, True),
        ("changed", None, 6, False),
        ("changed price", 5, 6, True),
        ("price changes", 5, 6, True),
        ("changed title", 5, 6, False),
        ("price < 20", 25, 18, True),
        ("price<20", None, 18, True),
        ("price < 20", 18, 17, False),
        ("price < 20", 25, 20, False),
        ("price < 20", 18, None, False),
        ("PRICE ≤ 19.99", 25, 19.99, True),
        ("price > 1,000", 999, 1001, True),
        ("price < 1.500", 25, 2, False),
        ("price = 18", 25, "18.00", True),
        ("price < 20 GBP", 25, 18, True),
        ("price < 20 gbp", 25, 18, True),
        ("price < £20", 25, 18, True),
        ("price < 20 EUR", 25, 18, False),
        ("price != 20 EUR", None, 18, False),
        ("price < $20", 25, 18, False),
        ("price drops", 25, 24.99, True),
        ("price drops 10%", 20, 18, True),
        ("price drops by 10 %", 20, 18.01, False),
        ("price drops 10%", None, 18, False),
        ("price drops 10%", 18, 25, False),
        ("price drops 2", 20, 18, True),
        ("price drops 2 EUR", 20, 18, False),
        ("price rises 50%", 20, 30, True),
        ("new and price < 20", None, 18, True),
        ("new and price < 20", 25, 18, False),
        ("changed and price < 20", 18, 17, True),
        ("changed or price < 20", 18, 17, True),
        ("new or price < 20", 18, 17, False),
        ("gone and price < 20", 18, None, True),
        ("price drops and price < 20", 18, 17, True),
        ("price > 10 and price < 20", 5, 15, True),
        ("price > 10 and price < 20", 15, 16, False),
        ("price < 20 and not new", None, 18, False),
        ("price < 20 and not new", 25, 18, True),
        ("price < 20 and not new", 18, 17, False),
        ("not price < 20", 18, 25, True),
        ("not price < 20", 25, 26, False),
        ("not gone", 5, 6, True),
        ("not (new or gone)", None, 6, False),
        ("gone or new and price < 20", 25, None, True),
        ("(gone or new) and price < 20", 25, None, False),
    ],
)
def test_rules_on_prices(rule, old, new, expected):
    assert fires(rule, old and priced(old), new and priced(new)) is expected


@pytest.mark.parametrize(
    ("rule", "old", "new", "expected"),
    [
        ("price < 20", priced(25), priced(None), False),
        ("price != 20", None, priced(None), False),
        ("price < 20", priced(None), priced(18), True),
        ("price < 20", None, priced(18, "JPY"), True),
        ("price < $20", None, priced(18, "USD"), True),
        ("price < 20 USD", None, priced(18, "$"), False),
        ("price drops", priced(25), priced(18, "EUR"), False),
        ('title contains "lamp"', None, {"title": "Desk LAMP"}, True),
        ("title contains “desk lamp”", None, {"title": "Desk\xa0lamp"}, True),
        ("title contains 'salt and pepper'", None, {"title": "Salt cellar"}, False),
        ("title contains child's chair", None, {"title": "A child's chair"}, True),
        ('title contains "lamp"', {"title": "Lamp"}, {"title": "Lamp, red"}, False),
        ('new and not title contains "sold"', None, {"title": None}, True),
        ('title = "mug"', None, {"title": "Mug"}, True),
        ("cost < 20", None, {"cost": "18,50 €"}, True),
        ("cost < 20", None, {"cost": "Ask us"}, False),
        ("`Unit price` < 2", None, {"Unit price": "1.50"}, True),
        ("new = yes", {"new": "no"}, {"new": "yes"}, True),
        ("stock > 0", {"stock": 0}, {"stock": 2}, True),
        ("stock = 0", {"stock": 2}, {"stock": 0}, True),
        ("due < 2027-02-01", None, {"due": date(2027, 1, 31)}, True),
        ("at >= 2027-02-01", None, {"at": datetime(2027, 2, 1, 9)}, True),
        ("left < 2 hours", {"left": timedelta(days=1)}, {"left": timedelta(hours=1)}, True),
        ("sale = true", {"sale": False}, {"sale": True}, True),
        ("tags = oak", {"tags": ["big"]}, {"tags": ["big", "oak"]}, True),
        ("offers.price < 20", {"offers": [priced(25)]}, {"offers": [priced(25), priced(18)]}, True),
        ("changed offers.shop", {"offers": [priced(25, shop="a")]}, {"offers": [priced(18, shop="a")]}, False),
    ],
)
def test_rules_on_other_values(rule, old, new, expected):
    assert fires(rule, old, new) is expected


def test_a_record_that_returns_is_back_and_meets_no_comparison_anew():
    assert [fires(rule, priced(18), priced(18), "back") for rule in ("back", "new", "price < 20")] == [
        True,
        False,
        False,
    ]


def test_with_no_rule_new_and_changed_records_are_told():
    rule = parse_rules([], SCHEMA)
    kinds = {"new": [], "changed": ["price"], "gone": [], "back": []}
    assert [kind for kind, fields in kinds.items() if rule.fires(Change(kind, "a", {}, {}, fields))] == [
        "new",
        "changed",
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("prise < 20", "column 1: the records have no field 'prise'; did you mean price?"),
        ("changed zzz", "the fields are price, stock"),
        ("price", "column 6: expected <, <="),
        ("price <", "expected a value after `<`"),
        ("price < cheap", "column 9: 'cheap'"),
        ("price drops -5%", "is negative"),
        ("due < soon", "'soon'"),
        ("due drops", "only an amount drops"),
        ("sale < 3", "cannot compare a field of the type bool"),
        ("views > 5", "the wrapper ignores"),
        ('title contains "lamp', "never closed"),
        ("(new or gone", r"expected `\)`"),
        ("new gone", "expected `and`, `or` or the end"),
        ("new and", "expected `new`, `gone`"),
        ("", "expected `new`, `gone`"),
        ("(" * 400 + "new", "nested too deeply"),
        ("new or " * 400 + "new", "1000 characters"),
    ],
)
def test_mistakes_are_named(rule, message):
    with pytest.raises(UsageError, match=message):
        parse_rule(rule, SCHEMA)


@pytest.mark.parametrize(
    ("old", "new", "fired"),
    [
        (True, False, ["sold out", "Out of stock"]),
        (None, False, ["sold out", "Out of stock"]),
        (False, True, ["back in stock", "in stock"]),
        (None, True, ["in stock"]),
        (False, None, []),
        (True, None, []),
        (False, False, []),
    ],
)
def test_stock(old, new, fired):
    rules = ["back in stock", "in stock", "sold out", "Out of stock"]
    assert [rule for rule in rules if fires(rule, priced(5, in_stock=old), priced(4, in_stock=new))] == fired


def test_stock_narrows_other_conditions_and_a_new_record_has_not_sold_out():
    assert not fires("sold out or back in stock", None, priced(5, in_stock=False))
    for rule in ("price drops and not sold out", "price drops and in stock"):
        assert fires(rule, priced(5, in_stock=True), priced(4, in_stock=True))
        assert not fires(rule, priced(5, in_stock=False), priced(4, in_stock=False))


def test_a_stock_rule_needs_its_field():
    with pytest.raises(UsageError, match="needs a field `in_stock`"):
        parse_rule("back in stock", Schema((Field("item", fields=(Field("in_stock"),)),)))


def test_variants_are_paired_by_title():
    old = {"variants": [priced(5, title="S"), priced(9, title="L")]}
    assert fires("variants.price drops", old, {"variants": [priced(8, title="L"), priced(5, title="S")]})
    assert not fires("variants.price drops", old, {"variants": [priced(9, title="L"), priced(4, title="XS")]})
