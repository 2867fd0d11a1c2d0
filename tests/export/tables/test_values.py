from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from pagelog.export.tables import DatabaseError
from pagelog.records.schema import Field
from pagelog.records.values import Money
from tests.export.tables.loading import counts, item, layout, load, rows
from tests.servers import fresh_database, query

BERLIN = timezone(timedelta(hours=2))

# The type, a value, and what is read back, as text.
VALUES = [
    ("text", "Crème 😀 'a' \"b\" %s ? \\ \t\n); DROP TABLE item; --", None),
    ("text", "007", None),
    ("text", "a\0b\ud800", "a\ufffdb\ufffd"),
    ("html", "<p>" + "x" * 100_000, None),
    ("url", "https://shop.example/a?b=1%20", None),
    ("integer", -(2**63), None),
    ("integer", 0, None),
    ("date", date(1066, 10, 14), None),
    ("datetime", datetime(2026, 7, 13, 15, 55, 1, 250), None),
    ("datetime", datetime(2026, 7, 13, 1, 0, tzinfo=BERLIN), "2026-07-12 23:00:00"),
]
DECIMALS = ["0.10", "-51.77", "1E+3", "0.000000012", "9007199254740993", "12345678901234567890.123456789012345678"]


@pytest.mark.parametrize("key", [("sku",), ()])
def test_each_type_comes_back_and_is_unchanged_on_a_second_load(url, key):
    fields = [Field(f"f{number}", type) for number, (type, _, _) in enumerate(VALUES)]
    schema = item(*fields, Field("sold", "bool"), Field("takes", "duration"), Field("price", "money"), key=key)
    record = {field.name: value for field, (_, value, _) in zip(fields, VALUES, strict=True)}
    record |= {
        "sku": "a",
        "sold": False,
        "takes": timedelta(days=40, seconds=1.5),
        "price": Money(Decimal("5.10"), "€"),
    }
    load(url, schema, [record, {"sku": "b"}])

    full, empty = rows(url, "item", "sku", *(field.name for field in fields))
    assert list(map(str, full[1:])) == [stored or str(value) for _, value, stored in VALUES]
    assert set(empty[1:]) == {None}
    assert rows(url, "item", "sku", "sold", "takes", "price_currency")[0] == ("a", False, 3456001.5, "€")
    assert counts(load(url, schema, [record, {"sku": "b"}])) == {"item": (0, 0, 2, 0)}


@pytest.mark.parametrize("key", [("sku",), ("price",), ()])
def test_decimals_stay_exact(url, key):
    schema = item(Field("price", "money"), key=key)
    records = [{"sku": text, "price": Money(Decimal(text), "EUR")} for text in DECIMALS]
    load(url, schema, records)
    assert {sku: Decimal(str(price)) for sku, price in rows(url, "item", "sku", "price")} == {
        text: Decimal(text) for text in DECIMALS
    }
    assert load(url, schema, records).unchanged == len(DECIMALS)


def test_a_change_in_the_last_of_many_digits_is_written(url):
    schema = item(Field("size", "number"))
    load(url, schema, [{"sku": "a", "size": Decimal("0.123456789012345678901")}])
    assert load(url, schema, [{"sku": "a", "size": Decimal("0.123456789012345678902")}]).changed == 1
    assert load(url, schema, [{"sku": "a", "size": Decimal("0.12345678901234567890200")}]).changed == 0


def test_sql_compares_sorts_and_sums_prices(url):
    prices = ["100", "9.99", "20.01"]
    load(url, item(Field("price", "money")), [{"sku": text, "price": Money(Decimal(text))} for text in prices])
    assert query(url, "SELECT sku FROM item WHERE price > 20 ORDER BY price") == [("20.01",), ("100",)]
    assert query(url, "SELECT round(sum(price), 2) FROM item") == [(130,)]


def test_raw_records_are_text(file_url):
    load(file_url, item(Field("price", "money")), [{"sku": "a", "price": "£5"}], raw=True)
    assert rows(file_url, "item", "price") == [("£5",)]


def test_an_integer_that_is_too_large_leaves_nothing_behind(url):
    records = [{"sku": str(n), "stock": n, "tag": ["x"]} for n in [*range(600), 2**63]]
    with pytest.raises(
        DatabaseError, match=r"'9223372036854775808' does not fit the column stock .* @field stock: text"
    ):
        load(url, item(Field("stock", "integer"), Field("tag", count="any")), records)
    assert layout(url) == {}


@pytest.mark.parametrize("number", ["1E+35", "1E-31"])
def test_mariadb_refuses_a_decimal_that_it_would_round(tmp_path, number):
    with fresh_database("mariadb", tmp_path) as url, pytest.raises(DatabaseError, match="@field size: text"):
        load(url, item(Field("size", "number")), [{"sku": "a", "size": Decimal(number)}])
