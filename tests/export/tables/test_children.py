from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelog.export.tables import DatabaseError
from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money
from tests.export.tables.loading import children, counts, item, layout, load, rows, unsure
from tests.servers import fresh_database, query

TAGGED = item(Field("tag", count="any"))
SIZE = (Field("name"), Field("left", "integer"))
THREAD = item(Field("reply", count="any", recurs="item"))


def sized(key):
    return item(Field("size", count="any", fields=SIZE, key=key))


def sizes(*pairs):
    return {"sku": "a", "size": [{"name": name, "left": left} for name, left in pairs]}


def chain(length):
    record = {"sku": str(length)}
    for number in range(length - 1, 0, -1):
        record = {"sku": str(number), "reply": [record]}
    return record


def test_objects_and_lists_get_tables_with_foreign_keys(url):
    schema = item(Field("maker", count="optional", fields=(Field("name"), Field("offer", "money", "any"))))
    load(url, schema, [{"sku": "a", "maker": {"name": "Oak", "offer": [Money(Decimal(4), "EUR")]}}, {"sku": "b"}])
    assert layout(url) == {
        "item": {"_id", "sku"},
        "item_maker": {"_id", "_parent", "_position", "name"},
        "item_maker_offer": {"_id", "_parent", "_position", "offer", "offer_currency"},
    }
    assert children(url, "item_maker", "name") == [("a", "Oak")]
    report = load(url, schema, [{"sku": "b"}], remove_gone=True)
    assert counts(report) == {"item": (0, 0, 1, 1), "item_maker": (0, 0, 0, 1), "item_maker_offer": (0, 0, 0, 1)}


def test_a_child_that_its_parent_no_longer_lists_is_removed(url):
    load(url, TAGGED, [{"sku": sku, "tag": ["x", "y", "z"]} for sku in "abc"])
    report = load(url, TAGGED, [{"sku": "a", "tag": ["x", "z"]}, {"sku": "b", "tag": []}])
    assert counts(report) == {"item": (0, 0, 2, 0), "item_tag": (0, 1, 1, 4)}
    assert children(url, "item_tag", "tag") == [("a", "x"), ("a", "z"), ("c", "x"), ("c", "y"), ("c", "z")]


@pytest.mark.parametrize(("problems", "kept"), [({"page"}, []), ({"value"}, [("b", "z")]), ((), [("b", "z")])])
def test_a_partial_run_removes_only_the_children_that_it_knows_to_be_unlisted(url, problems, kept):
    load(url, TAGGED, [{"sku": "a", "tag": ["x", "y"]}, *({"sku": sku, "tag": ["z"]} for sku in "bcd")])
    records = [{"sku": "a", "tag": ["x"]}, {"sku": "b", "tag": []}, unsure({"sku": "c", "tag": ["w"]}, "tag")]
    report = load(url, TAGGED, records, complete=False, remove_gone=True, problems=problems)
    assert sorted(children(url, "item_tag", "tag")) == [("a", "x"), *kept, ("c", "w"), ("c", "z"), ("d", "z")]
    assert "no row was removed as gone, because the run was not complete" in str(report)


def test_a_child_without_its_key_removes_none_of_its_siblings(file_url):
    load(file_url, sized(("name",)), [sizes(("S", 1), ("M", 3))])
    assert load(file_url, sized(("name",)), [sizes(("S", 1), (None, 3))]).removed == 0


def test_a_null_in_a_list_keeps_the_positions_after_it(file_url):
    load(file_url, TAGGED, [{"sku": "a", "tag": ["x", None, "z"]}, {"sku": "b", "tag": ["y"]}])
    assert rows(file_url, "item_tag", "tag", "_position") == [("x", 1), ("y", 1), ("z", 3)]


@pytest.mark.parametrize("key", [("name",), ()])
def test_a_child_that_changed_in_a_partial_run_is_not_there_twice(url, key):
    load(url, sized(key), [sizes(("S", 1), ("M", 3))])
    load(url, sized(key), [sizes(("S", 1), ("M", 2))], complete=False)
    assert children(url, "item_size", "left") == [("a", 1), ("a", 2)]


def test_an_only_child_that_was_replaced_in_a_partial_run_is_not_there_twice(file_url):
    schema = item(Field("seller", count="one", fields=(Field("name"),), key=("name",)))
    for name in ("Oak", "Elm"):
        load(file_url, schema, [{"sku": "a", "seller": {"name": name}}], complete=False)
    assert children(file_url, "item_seller", "name") == [("a", "Elm")]


def test_unknown_fields_keep_what_is_stored(url):
    schema = item(Field("name"), Field("price", "money"), Field("note"), Field("tag", count="any"))
    load(
        url,
        schema,
        [{"sku": sku, "name": "Cup", "price": Money(Decimal(4), "EUR"), "note": "n", "tag": ["x"]} for sku in "ab"],
    )
    load(
        url, schema, [unsure({"sku": "a", "name": "Mug"}, "price", "tag"), {"sku": "b"}, unsure({"sku": "c"}, "price")]
    )
    assert rows(url, "item", "sku", "name", "price", "price_currency", "note") == [
        ("a", "Mug", 4, "EUR", None),
        ("b", None, None, None, None),
        ("c", None, None, None, None),
    ]
    assert children(url, "item_tag", "tag") == [("a", "x")]


@pytest.mark.parametrize("key", [("name",), ()])
def test_what_did_arrive_below_an_unknown_field_is_stored(url, key):
    load(url, sized(key), [sizes(("S", 1), ("M", 2), ("L", 3))])
    load(url, sized(key), [unsure(sizes(("S", None), ("XL", 4)), "size")], complete=False)
    assert rows(url, "item_size", "name", "left") == [("L", 3), ("M", 2), ("S", 1), ("XL", 4)]


def test_an_undeclared_field_is_a_table_once_any_record_has_a_list(url):
    schema, singles = item(Field("tag")), [{"sku": f"b{number}", "tag": "x"} for number in range(600)]
    assert counts(load(url, schema, [*singles, {"sku": "a", "tag": ["x", "y"]}]))["item_tag"] == (602, 0, 0, 0)
    assert counts(load(url, schema, [{"sku": "a", "tag": "x"}]))["item_tag"] == (0, 0, 1, 1)
    assert "tag" not in layout(url)["item"]


def test_a_list_does_not_fit_a_column_until_it_is_declared(url):
    load(url, item(Field("tag")), [{"sku": "a", "tag": "x"}])
    with pytest.raises(DatabaseError, match="declare @field tag: any to store them in a table item_tag"):
        load(url, item(Field("tag")), [{"sku": "a", "tag": ["x", "y"]}])
    load(url, TAGGED, [{"sku": "a", "tag": ["x", "y"]}])
    assert children(url, "item_tag", "tag") == [("a", "x"), ("a", "y")]


def test_a_column_that_never_held_a_value_does_not_refuse_a_list(file_url):
    load(file_url, item(Field("tag")), [{"sku": "a"}])
    assert load(file_url, item(Field("tag")), [{"sku": "a", "tag": ["x", "y"]}]).added == 2


def test_each_kind_of_record_has_a_table(file_url):
    schema = Schema(item(name="cup").kinds + item(name="jug").kinds)
    records = [{"_pattern": kind, "sku": "a"} for kind in ("cup", "jug")]
    assert counts(load(file_url, schema, records)) == {"cup": (1, 0, 0, 0), "jug": (1, 0, 0, 0)}
    assert list(load(file_url, schema, records, table="shop").tables) == ["shop_cup", "shop_jug"]


@pytest.mark.parametrize("key", [("sku",), ()])
def test_recursive_records_share_a_table_to_any_depth(url, key):
    schema = item(Field("reply", count="any", recurs="item"), key=key)
    load(url, item(key=key), [{"sku": "1"}, {"sku": "other"}])
    assert counts(load(url, schema, [chain(40)])) == {"item": (39, 1, 0, 0)}
    assert query(url, "SELECT p.sku, c._depth FROM item c JOIN item p ON c._reply_of = p._id WHERE c.sku = '9'") == [
        ("8", 8)
    ]
    assert counts(load(url, schema, [chain(20)])) == {"item": (0, 0, 20, 20)}
    assert counts(load(url, schema, [{"sku": "other"}], remove_gone=True)) == {"item": (0, 1, 0, 20)}


def test_recursion_through_another_object(url):
    schema = item(Field("part", count="any", fields=(Field("name"), Field("made", count="any", recurs="item"))))
    leaf = {"sku": "c", "part": [{"name": "screw"}]}
    record = {"sku": "a", "part": [{"name": "leg", "made": [{"sku": "b", "part": [{"name": "foot", "made": [leaf]}]}]}]}
    load(url, schema, [leaf])
    assert counts(load(url, schema, [record])) == {"item": (3, 0, 0, 0), "item_part": (3, 0, 0, 0)}
    assert counts(load(url, schema, [{"sku": "a"}])) == {"item": (0, 0, 1, 2), "item_part": (0, 0, 0, 3)}


def test_nesting_past_all_reason_is_refused(file_url):
    with pytest.raises(DatabaseError, match="nested too deeply"):
        load(file_url, THREAD, [chain(5000)])


WORDS = st.sampled_from(["a", "A", "b"])
SIZES = st.lists(st.fixed_dictionaries({"name": st.none() | WORDS, "tag": st.lists(WORDS, max_size=3)}), max_size=3)
RUNS = st.lists(st.fixed_dictionaries({"sku": WORDS, "size": SIZES}), unique_by=lambda record: record["sku"])


@settings(max_examples=40)
@given(runs=st.lists(RUNS, min_size=2, max_size=3), key=st.sampled_from([("sku",), ()]))
def test_after_complete_runs_the_tables_hold_just_the_last(tmp_path, runs, key):
    schema = item(Field("size", count="any", fields=(Field("name"), Field("tag", count="any"))), key=key)
    with fresh_database("sqlite", tmp_path) as url:
        for records in runs:
            load(url, schema, records, remove_gone=True)

        def below(table, column, parent):
            return query(url, f"SELECT _id, {column} FROM {table} WHERE _parent = '{parent}' ORDER BY _position")

        def size(one, name):
            return {"name": name, "tag": [tag for _, tag in below("item_size_tag", "tag", one)]}

        stored = {
            sku: [size(*row) for row in below("item_size", "name", one)] for one, sku in rows(url, "item", "_id", "sku")
        }
        assert stored == {record["sku"]: record["size"] for record in runs[-1]}
        assert len(rows(url, "item_size", "name")) == sum(map(len, stored.values()))
