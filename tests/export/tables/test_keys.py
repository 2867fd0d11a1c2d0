from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from hashlib import blake2b

import pytest

from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money, RelativeDatetime
from pagelog.records.wrapper import Found
from tests.export.tables.loading import children, counts, item, load, rows, unsure
from tests.servers import query

NAMED = item(Field("name"))
KEYLESS = item(Field("name"), Field("tag", count="any"), key=())


def test_only_new_and_changed_rows_are_written(url):
    load(url, NAMED, [{"sku": "a", "name": "Cup"}, {"sku": "b", "name": "Jug"}, {"sku": "c", "name": "Pan"}])
    report = load(url, NAMED, [{"sku": "d"}, {"sku": "b", "name": "JUG"}, {"sku": "a", "name": "Cup"}])
    assert str(report) == "item: 1 added, 1 changed, 1 unchanged"
    assert rows(url, "item", "sku", "name") == [("a", "Cup"), ("b", "JUG"), ("c", "Pan"), ("d", None)]


@pytest.mark.parametrize("schema", [item(Field("name"), Field("tag", count="any")), KEYLESS])
def test_a_second_load_touches_no_row(file_url, schema):
    records = [{"sku": "a", "name": "Cup", "tag": ["x", "x"]}, {"sku": "b"}]
    load(file_url, schema, records)
    for table in ("item", "item_tag"):
        for action in ("INSERT", "UPDATE", "DELETE"):
            query(
                file_url, f"CREATE TRIGGER {table}{action} BEFORE {action} ON {table} BEGIN SELECT RAISE(FAIL, ''); END"
            )
    assert load(file_url, schema, records[::-1], remove_gone=True).unchanged == 4


def test_keys_that_differ_in_case_accents_or_far_from_their_start_stay_distinct(url):
    keys = ["cafe", "Cafe", "café", "strasse", "straße", "😀", "😁", "x" * 5000 + "a", "x" * 5000 + "b"]
    assert load(url, NAMED, [{"sku": key} for key in keys]).added == len(keys)
    assert load(url, NAMED, [{"sku": key} for key in keys]).unchanged == len(keys)


def test_a_key_may_have_several_fields_of_which_some_are_null(file_url):
    pairs = [("a", None), (None, "a"), ("a", "b"), ("ab", None), ("a", ["b", "c"])]
    schema, records = item(Field("name"), key=("sku", "name")), [{"sku": a, "name": b} for a, b in pairs]
    assert counts(load(file_url, schema, records))["item"] == (5, 0, 0, 0)
    assert counts(load(file_url, schema, records[:4]))["item"] == (0, 0, 4, 0)


@pytest.mark.parametrize("key", [("sku",), ()])
def test_a_tracking_parameter_makes_no_new_row(file_url, key):
    for campaign in "ab":
        load(file_url, item(key=key), [{"sku": f"https://shop.example/p?id=7&utm_source={campaign}"}])
    assert len(rows(file_url, "item", "sku")) == 1


def test_the_stored_id_of_a_key_never_changes(file_url):
    schema = item(Field("size", fields=(Field("name"), Field("mm", "integer")), key=("name", "mm")))
    load(file_url, schema, [{"sku": "é", "size": {"name": "M", "mm": 40}}])
    assert rows(file_url, "item", "_id") == [("d4b1b0202b21bb84e60a3d272ecab0db",)]
    assert rows(file_url, "item_size", "_id") == [("9190751d864cc28cbb784c8bc39feb69",)]


@pytest.mark.parametrize(
    ("type", "value", "text"),
    [
        ("text", " Cafe\u0301 \n cup ", "Café cup"),
        ("url", "https://a.example/p?z=1&utm_source=x&gclid=y&id=7&ref=top#b", "https://a.example/p?id=7&z=1#b"),
        ("url", "https://a.example/show.php?ref=A12&fbclid=x", "https://a.example/show.php?ref=A12"),
        ("url", "https://a.example/oak-table-12345/ref=sr_1?qid=9&size=M", "https://a.example/oak-table-12345?size=M"),
        ("url", "/p;jsessionid=AB?page=2&src=homepage#:~:text=oak", "/p?page=2"),
        ("integer", 70, "70"),
        ("number", Decimal("7.50"), "7.5"),
        ("money", Money(Decimal("4.50"), "EUR"), '["4.5", "EUR"]'),
        ("date", date(2026, 3, 4), "2026-03-04"),
        ("datetime", datetime(2026, 3, 4, 5, tzinfo=timezone(timedelta(hours=1))), "2026-03-04 04:00:00"),
        ("duration", timedelta(minutes=2), "120"),
        ("bool", True, "1"),
        ("text", ["b", "a"], '["a", "b"]'),
    ],
)
def test_the_text_behind_a_stored_id_is_a_stored_format(file_url, type, value, text):
    """If this fails, the next load would double the rows in users' tables. Keep the old text for keys."""
    load(file_url, item(Field("code", type), key=("code",)), [{"sku": "a", "code": value}])
    assert rows(file_url, "item", "_id") == [(blake2b(text.encode(), digest_size=16).hexdigest(),)]


@pytest.mark.parametrize("key", [("sku",), ()])
def test_a_source_removes_only_the_rows_that_it_gave_last(url, key):
    def run(source, skus):
        return load(url, item(key=key), [{"sku": sku} for sku in skus], remove_gone=True, source=source)

    run("", "s")
    assert "item: 1 kept from other sources" in str(run("https://a.example/", "abc"))
    assert counts(run("https://b.example/", "cd"))["item"] == (1, 0, 1, 0)
    assert run("https://a.example/", "a").removed == 1
    assert run("", "at").removed == 1
    assert rows(url, "item", "sku", "_source") == [
        ("a", "https://a.example/"),
        ("c", "https://b.example/"),
        ("d", "https://b.example/"),
        ("t", None),
    ]


@pytest.mark.parametrize(
    ("again", "reported"),
    [
        ({"name": "Cup", "tag": ["x"]}, False),
        ({"name": "Cup", "tag": "x", "views": "9"}, False),
        ({"name": "Jug", "tag": ["x"]}, True),
        ({"name": "Cup", "tag": ["x", "y"]}, True),
    ],
)
def test_two_records_with_one_key(file_url, again, reported):
    schema = item(Field("name"), Field("tag", count="any"), Field("views", ignored=True))
    between = [{"sku": f"other {number}"} for number in range(700)]
    report = load(file_url, schema, [{"sku": "a", "name": "Cup", "tag": ["x"]}, *between, {"sku": "a", **again}])
    message = "https://shop.example/: two different records of item have the key 'a'; only the first is stored"
    assert list(map(str, report.problems)) == [message] * reported
    assert counts(report) == {"item": (701, 0, 0, 0), "item_tag": (1, 0, 0, 0)}
    assert rows(file_url, "item", "sku", "name")[0] == ("a", "Cup")


def test_children_with_one_key_clash_only_within_their_parent(file_url):
    schema = item(Field("size", count="any", fields=(Field("name"), Field("left")), key=("name",)))
    sizes = [{"name": "M", "left": "1"}, {"name": "M", "left": "2"}]
    report = load(file_url, schema, [{"sku": "a", "size": sizes}, {"sku": "b", "size": sizes[1:]}])
    assert len(report.problems) == 1
    assert children(file_url, "item_size", "left") == [("a", "1"), ("b", "2")]


def test_records_without_their_key_are_reported_and_prevent_removal(file_url):
    load(file_url, NAMED, [{"sku": "a"}])
    report = load(file_url, NAMED, [{"name": str(number)} for number in range(130)], remove_gone=True)
    assert "has no sku, which is its key" in report.problems[0].message
    assert report.problems[-1].message == "And 125 more left out, for a key that is taken or missing."
    assert rows(file_url, "item", "sku") == [("a",)]


def test_without_a_key_equal_records_keep_a_row_each_and_none_doubles(url):
    cup, jug = {"sku": "a", "name": "Cup", "tag": ["x"]}, {"sku": "a", "name": "Jug"}
    load(url, KEYLESS, [cup, cup, jug])
    assert counts(load(url, KEYLESS, [jug, cup, cup])) == {"item": (0, 0, 3, 0), "item_tag": (0, 0, 2, 0)}
    assert counts(load(url, KEYLESS, [cup, cup, cup], remove_gone=True))["item"] == (1, 0, 2, 1)


def test_without_a_key_many_rows_are_found_again(url):
    records = [{"sku": str(number % 2100), "tag": ["x"]} for number in range(2200)]
    load(url, KEYLESS, records)
    assert load(url, KEYLESS, records[::-1]).unchanged == 4400


def test_without_a_key_a_new_or_dropped_field_doubles_nothing(url):
    load(url, item(key=()), [{"sku": "a"}, {"sku": "b"}])
    assert counts(load(url, KEYLESS, [{"sku": "b", "name": "Jug"}]))["item"] == (0, 1, 0, 0)
    assert counts(load(url, KEYLESS, [{"sku": "a", "name": "Cup"}]))["item"] == (0, 1, 0, 0)
    assert counts(load(url, item(key=()), [{"sku": "a"}, {"sku": "b"}]))["item"] == (0, 0, 2, 0)
    assert rows(url, "item", "sku", "name") == [("a", "Cup"), ("b", "Jug")]


def test_without_a_key_a_failed_detail_page_doubles_nothing(url):
    cup, jug, failed = {"sku": "a", "name": "Cup"}, {"sku": "a", "name": "Jug"}, unsure({"sku": "a"}, "name")
    for records in ([failed, jug], [cup, jug], [failed, cup], [failed, failed]):
        load(url, KEYLESS, records)
    assert rows(url, "item", "name") == [("Cup",), ("Jug",)]


def test_without_a_key_what_changes_by_itself_doubles_nothing(file_url):
    schema = item(Field("age"), Field("listed", "datetime"), Field("views", ignored=True), key=())
    for minute in (4, 9):
        listed = RelativeDatetime(2026, 1, 1, 0, minute, tzinfo=UTC)
        load(file_url, schema, [{"sku": "a", "age": f"{minute} min ago", "listed": listed, "views": str(minute)}])
    assert rows(file_url, "item", "age", "views") == [("9 min ago", "9")]


def test_a_record_of_lists_alone_is_known_by_its_page(file_url):
    schema = Schema((Field("page", fields=(Field("tag", count="any"),)),))
    for page, tags in [("one", ["x", "y"]), ("two", ["z"]), ("one", ["x"])]:
        load(file_url, schema, [Found({"tag": tags}, page)])
    assert rows(file_url, "page_tag", "tag") == [("x",), ("z",)]
