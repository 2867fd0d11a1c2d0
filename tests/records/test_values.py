import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money, parse_json, restore, to_json

DECIMALS = st.decimals(allow_nan=False, allow_infinity=False)
VALUES = {
    "text": st.text(st.characters(exclude_categories=["Cs"])),
    "integer": st.integers(),
    "number": DECIMALS,
    "money": st.builds(Money, DECIMALS, st.sampled_from([None, "$", "GBP"])),
    "date": st.dates(),
    "datetime": st.datetimes(timezones=st.sampled_from([None, UTC])),
    "duration": st.timedeltas(timedelta(days=-9999), timedelta(days=9999)),
    "bool": st.booleans(),
}


def test_the_json_form():
    record = {
        "price": Money(Decimal("51.70"), "GBP"),
        "exact": Decimal("0.1000000000000000000001"),
        "at": [date(2020, 5, 3), datetime(2020, 5, 3, 15, 55)],
        "left": timedelta(days=6, hours=11),
        "name": "Crème",
    }
    assert to_json(record) == (
        '{"price": {"amount": 51.70, "currency": "GBP"}, "exact": 0.1000000000000000000001, '
        '"at": ["2020-05-03", "2020-05-03T15:55:00"], "left": "P6DT11H", "name": "Crème"}'
    )


def test_json_is_one_harmless_line():
    text = "a\n\x1b\x9b\u2028\ud800"
    assert to_json(text).isprintable()
    assert json.loads(to_json(text)) == text


@given(st.fixed_dictionaries({type: st.none() | value | st.lists(value, max_size=2) for type, value in VALUES.items()}))
def test_records_come_back_from_json(record):
    schema = Schema((Field("item", fields=tuple(Field(type, type) for type in VALUES)),))
    assert restore(parse_json(to_json(record)), schema) == record


def test_kinds_and_recurring_objects_come_back():
    post = Field("post", fields=(Field("day", "date"), Field("replies", count="any", recurs="post")))
    record = {"_pattern": "post", "day": None, "replies": [{"day": date(2020, 5, 3), "replies": []}]}
    assert restore(parse_json(to_json(record)), Schema((Field("other"), post))) == record


def test_what_an_edited_wrapper_no_longer_describes_stays_as_stored():
    schema = Schema((Field("item", fields=(Field("price", "money"), Field("day", "date"))),))
    stored = {"price": "£5", "day": "soon", "dropped": 1}
    assert restore(parse_json(json.dumps(stored)), schema) == stored
