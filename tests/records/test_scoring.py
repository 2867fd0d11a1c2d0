from datetime import date, timedelta
from decimal import Decimal

import pytest

from pagelog.errors import UsageError
from pagelog.export import Output
from pagelog.records.files import read_records
from pagelog.records.schema import Field, Schema
from pagelog.records.scoring import Tolerance, score
from pagelog.records.values import Money

SELLER = Field("seller", count="optional", fields=(Field("value", "text"), Field("stars", "number", "optional")))
OFFER = Field("offer", count="any", fields=(Field("shop"), Field("cost", "money")))
TYPED = [Field("price", "money", "optional"), Field("day", "date"), Field("left", "duration"), Field("new", "bool")]
SCHEMA = Schema((Field("item", fields=(Field("id"), Field("name"), Field("tag", count="any"), *TYPED, SELLER, OFFER)),))
CUP = {
    "id": "007",
    "name": "=Cup",
    "tag": ["a", "b"],
    "price": Money(Decimal("1.250"), "USD"),
    "day": date(2026, 4, 3),
    "left": timedelta(days=6, hours=11),
    "new": False,
    "seller": {"value": "Ann", "stars": Decimal("4.125")},
    "offer": [{"shop": "x", "cost": Money(Decimal(1), "EUR")}, {"shop": "y", "cost": Money(Decimal(2), "EUR")}],
}


def figures(extracted, expected, **choices):
    result = score(extracted, expected, SCHEMA, **choices)
    return round(result.precision, 3), round(result.recall, 3)


@pytest.mark.parametrize(
    ("k", "extracted", "relevance"),
    [
        ("1", "12345678", 1),
        ("1", "12345678,", 0),
        ("4", "12345678,", 0.75),
        ("25%", "12345678,", 0.5),
        ("1/2", "(12345678)", 0.5),
        ("0.5", "12345678 and more", 0),
        ("99", "(12345678)", 0.75),
        ("1%", "12345678", 1),
        ("100%", "1234567", 0),
    ],
)
def test_relevance(k, extracted, relevance):
    assert Tolerance.parse(k).relevance(extracted, "12345678") == relevance


@pytest.mark.parametrize("k", ["0", "-1", "150%", "2.5", "1/0", "some"])
def test_a_wrong_tolerance(k):
    with pytest.raises(UsageError, match="A tolerance is"):
        Tolerance.parse(k)


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv"])
def test_written_records_equal_themselves(tmp_path, suffix):
    with Output(SCHEMA, path=tmp_path / f"a.{suffix}") as output:
        output.write(CUP)
        result = score([CUP], read_records(output.finish()), SCHEMA)
    assert [cell for cell in result.cells if cell.relevance < 1] == []
    assert (result.expected, result.unscored) == (14, [])


@pytest.mark.parametrize(
    ("expected", "result"),
    [
        ({"Price": "$1.25", "DAY": "3 April 2026", "new": "no"}, (1, 1)),
        ({"price": Decimal("1.25")}, (1, 1)),
        ({"price": "1.25", "price_currency": "EUR"}, (0, 0)),
        ({"name": "=Cup", "id": None}, (0.5, 1)),
        ({"name": "=Cup", "colour": "red"}, (1, 0.5)),
        ({"tag": ["b", "c", "a"]}, (1, 0.667)),
        ({"offer": [{"shop": "y", "cost": 1}, {"shop": "x", "cost": 2}]}, (0.5, 0.5)),
    ],
)
def test_values(expected, result):
    assert figures([CUP], [expected]) == result


def test_records_are_paired_by_key_or_else_by_agreement():
    extracted = [{"id": "2", "name": "Jug"}, {"id": "9", "name": "Cup"}, {"id": "2", "name": "Jug"}]
    expected = [{"id": "1", "name": "Cup"}, {"id": "2", "name": "Jug"}]
    assert figures(extracted, expected) == (0.5, 0.75)
    assert figures(extracted, expected, key=["id"]) == (0.333, 0.5)


def test_many_records_that_all_differ_are_still_paired():
    expected = [{"id": str(n), "name": "same", "tag": "x"} for n in range(200)]
    assert figures([{**record, "tag": "y"} for record in reversed(expected)], expected) == (0.667, 0.667)


def test_an_ambiguous_date_is_not_guessed():
    [cell] = score([CUP], [{"day": "03/04/2026"}], SCHEMA).cells[:1]
    assert (cell.relevance, "03/04/2026" in cell.expected.doubt) == (0, True)
    assert figures([CUP], [{"day": "03/04/2026"}, {"day": "25/04/2026"}]) == (1, 0.5)


@pytest.mark.parametrize(
    ("expected", "choices", "message"),
    [
        ({"titel": "x"}, {}, "have the fields titel, but the wrapper gives id"),
        ({"name": "x"}, {"key": ["id"]}, "no field id"),
        ({"name": "x"}, {"tolerances": {"nme": Tolerance()}}, "no field nme"),
    ],
)
def test_wrong_names(expected, choices, message):
    with pytest.raises(UsageError, match=message):
        score([CUP], [expected], SCHEMA, **choices)
