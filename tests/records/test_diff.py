from decimal import Decimal

import pytest

from pagelog.records.diff import changed_fields, record_checksum
from pagelog.records.durations import is_relative_time
from pagelog.records.keys import infer_key, record_key
from pagelog.records.schema import Field
from pagelog.records.tracking import without_tracking
from pagelog.records.values import Money

SITE = "https://shop.example"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("/p?id=7&utm_source=a&fbclid=b#top", "/p?id=7#top"),
        ("/p/7?ref=a1", "/p/7"),
        ("/p/lamp?ref=home", "/p/lamp"),
        ("/p;jsessionid=A1?PHPSESSID=2", "/p"),
        ("/Lamp/dp/B00X12/ref=sr_1_3?qid=1&sr=8-3", "/Lamp/dp/B00X12"),
        ("/show.php?ref=A12", "/show.php?ref=A12"),
        ("/2020/show.php?ref=A12", "/2020/show.php?ref=A12"),
        ("/v2?ref=A12", "/v2?ref=A12"),
        ("/story?sid=12", "/story?sid=12"),
        ("/campaigns?campaign_id=12", "/campaigns?campaign_id=12"),
        ("/talks?session_id=12", "/talks?session_id=12"),
        ("/p/7?colour=red", "/p/7?colour=red"),
    ],
)
def test_tracking_is_dropped_and_identity_kept(url, expected):
    assert without_tracking(SITE + url) == SITE + expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ([f"{SITE}/7?utm_medium=a"], [f"{SITE}/7"], True),
        ([f"{SITE}/p?a=1&b=2"], [f"{SITE}/p?b=2&a=1"], True),
        (["Cre\u0300me  pot"], ["Crème pot"], True),
        ([Money(Decimal("5.0"), "GBP")], [Money(Decimal(5), "GBP")], True),
        (["Crème"], ["Creme"], False),
        (["a"], ["A"], False),
        (["a | b", "c"], ["a", "b | c"], False),
        (["a", None], [None, "a"], False),
    ],
)
def test_keys(one, other, same):
    keys = [record_key(dict(zip("xy", values, strict=False)), "xy"[: len(values)]) for values in (one, other)]
    assert (keys[0] == keys[1]) == same


def test_the_stored_form_of_keys():
    assert record_key({"a": "Lamp", "b": 7}, ["a"]) == "Lamp"
    assert record_key({"_pattern": "item", "a": "x|y", "b": Decimal("7.50")}, ["a", "b"]) == r"item | x\|y | 7.5"
    assert record_key({"a": None}, ["a"]) is None


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"title": ["A", "B"], "image": ["/a.jpg", "/b.jpg"], "link": ["/a", "/b"]}, ("link",)),
        ({"image": ["/a.jpg", "/b.jpg"], "title": ["A", "B"]}, ("title",)),
        ({"link": ["/a?utm_id=1", "/a?utm_id=2"], "title": ["A", "B"]}, ("title",)),
        ({"link": ["/a", None], "title": ["A", "B"]}, ("title",)),
        ({"rank": ["1.", "2."], "age": ["4 min ago", "1 day ago"], "cost": ["$4", "$5"], "t": ["A", "B"]}, ("t",)),
        ({"title": ["Lamp 1", "Lamp 2", "Lamp 1"]}, ("title",)),
        ({"name": ["A", "A", "B"], "size": ["S", "M", "S"]}, ("name", "size")),
        ({"title": ["A", "A"], "cost": ["$4", "$5"]}, ()),
    ],
)
def test_inferring_a_key(columns, expected):
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert infer_key(records, Field("item", fields=tuple(map(Field, columns)))) == expected


@pytest.mark.parametrize("text", ["4 min ago", "an hour ago", "6d 11h", "2 days left", "vor 3 Std.", "3天前", "Today"])
def test_clocks_tick(text):
    assert is_relative_time(text)


@pytest.mark.parametrize("text", ["Ships in 3 days", "1 hr 30 min", "3 left", "Chicago", "Hier klicken", "3 May 2020"])
def test_other_texts_do_not_tick(text):
    assert not is_relative_time(text)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("listed 4 min ago", "listed 9 min ago", False),
        ("listed 59 min ago", "listed about an hour ago", False),
        ("listed yesterday", "listed 3 May", False),
        ("11h 24m", "10h 24m", True),
        ("Today 10:15", "Yesterday 10:15", False),
        (f"See {SITE}/7?gclid=1 now", f"See {SITE}/7?gclid=2 now", False),
        (["a", "b"], ["b", "a"], False),
        ("a", ["a"], False),
        (None, [], False),
        (Decimal("5.0"), Decimal(5), False),
        ("listed 4 min ago", "sold 9 min ago", True),
        ("4 min ago, 2 bids", "9 min ago, 3 bids", True),
        ("2 days left", "Ended", True),
        ("Ships in 5 days", "Ships in 3 days", True),
        ("Delivery tomorrow", "Delivery 9 May", True),
        ("1h 20m", "2h 20m", True),
        ("5m", "4m", True),
        (["a", "a", "b"], ["a", "b", "b"], True),
        (Money(Decimal(5), "GBP"), Money(Decimal(5), "EUR"), True),
        (Money(Decimal(5), "USD"), Money(Decimal(5), "$"), False),
        (Money(Decimal(5), "$"), Money(Decimal(4), "USD"), True),
        (Money(Decimal(5), "$"), Money(Decimal(5), "EUR"), True),
        (None, False, True),
    ],
)
def test_what_is_a_change(old, new, changed):
    kind = Field("item", fields=(Field("x"),))
    assert changed_fields({"x": old}, {"x": new}, kind) == (["x"] if changed else [])
    assert record_checksum({"x": old}) != record_checksum({"x": new})


def test_the_checksum_ignores_only_what_is_not_stored():
    assert record_checksum({"a": 1, "b": 2, "c": None}) == record_checksum({"b": 2, "a": 1})


def test_order_and_ignored_fields_do_not_count_in_nested_records():
    offer = Field("offers", count="any", fields=(Field("shop"), Field("views", ignored=True)))
    kind = Field("item", fields=(Field("name"), Field("rank", ignored=True), offer))

    def item(name, rank, *shops):
        return {"name": name, "rank": rank, "offers": [{"shop": shop, "views": rank} for shop in shops]}

    for old, new, changed in [
        (item("a", 1, "x", "y"), item("a", 3, "y", "x"), []),
        (item("b", 2, "x"), item("b", 2, "z"), ["offers"]),
    ]:
        assert changed_fields(old, new, kind) == changed
        assert record_checksum(old) != record_checksum(new)
