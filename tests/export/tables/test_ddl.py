import re

import pytest

from pagelog.errors import UsageError
from pagelog.export.tables import DatabaseError, Load, ddl
from pagelog.records.schema import Field
from tests.export.tables.loading import item, layout, load, rows
from tests.servers import query


def test_a_new_field_adds_a_column_and_an_old_one_stays(url):
    load(url, item(Field("name")), [{"sku": "a", "name": "Cup"}])
    assert load(url, item(Field("stock", "integer")), [{"sku": "a", "stock": 3}]).changed == 1
    assert rows(url, "item", "name", "stock") == [("Cup", 3)]


def test_a_column_is_never_retyped(url):
    load(url, item(Field("stock", "integer")), [{"sku": "a", "stock": 3}])
    before = layout(url)
    mend = 'to keep it, declare @field stock: integer; for a new column, add @rename stock: "stock_text"'
    with pytest.raises(DatabaseError, match=re.escape(mend)):
        load(url, item(Field("name"), Field("stock")), [{"sku": "a", "stock": "many"}])
    assert (layout(url), rows(url, "item", "stock")) == (before, [(3,)])


def test_the_mend_for_an_objects_own_value_names_the_object(file_url):
    def weighed(type):
        return item(Field("weight", fields=(Field("value", type, "optional"), Field("unit"))))

    load(file_url, weighed("integer"), [])
    with pytest.raises(DatabaseError, match="@field weight: integer"):
        load(file_url, weighed("text"), [])


def test_integers_fit_a_column_of_decimals(url):
    load(url, item(Field("size", "number")), [{"sku": "a"}])
    load(url, item(Field("size", "integer")), [{"sku": "a", "size": 2**70}])
    assert int(rows(url, "item", "size")[0][0]) == 2**70


def test_a_refused_load_adds_no_column(url):
    load(url, item(), [{"sku": "a"}])
    before = layout(url)
    schema = item(Field("stock", "integer"), Field("tag", count="any"), Field("reply", recurs="item"))
    with pytest.raises(DatabaseError, match="does not fit"):
        load(url, schema, [{"sku": "a", "stock": 2**64}])
    assert layout(url) == before


def test_a_table_that_pagelog_did_not_make_is_left_alone(url):
    load(url, item(), [{"sku": "a"}])
    query(url, "DROP TABLE item")
    query(url, "CREATE TABLE item (_id CHAR(32), sku TEXT)")
    with pytest.raises(DatabaseError, match=r"item is a table that Pagelog did not make.* --table NAME"):
        load(url, item(Field("tag", count="any")), [{"sku": "a"}])
    assert (layout(url), rows(url, "item", "sku")) == ({"item": {"_id", "sku"}}, [])
    assert load(url, item(), [{"sku": "a"}], table="shop").added == 1


def test_a_column_that_the_user_added_keeps_its_values(url):
    load(url, item(Field("name")), [{"sku": "a"}])
    query(url, "ALTER TABLE item ADD COLUMN note TEXT")
    query(url, "UPDATE item SET note = 'mine'")
    load(url, item(Field("name")), [{"sku": "a", "name": "Cup"}])
    assert rows(url, "item", "name", "note") == [("Cup", "mine")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(("sku",), ("name",), "declare @key item: sku"), (("sku",), (), "have no key"), ((), ("sku",), "remove the key")],
)
def test_another_key_is_refused(file_url, old, new, message):
    load(file_url, item(Field("name"), key=old), [{"sku": "a"}])
    with pytest.raises(DatabaseError, match=message):
        load(file_url, item(Field("name"), key=new), [{"sku": "a"}])


def test_a_child_table_is_not_taken_for_a_top_level_one(file_url):
    load(file_url, item(Field("tag", count="any")), [])
    with pytest.raises(DatabaseError, match="item_tag was made for records of another shape"):
        load(file_url, item(key=(), name="item_tag"), [])


def test_a_table_of_a_newer_format_is_refused(file_url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ddl, "FORMAT", 2)
        load(file_url, item(), [])
    with pytest.raises(DatabaseError, match="upgrade Pagelog"):
        load(file_url, item(), [])


def test_odd_names_work(url):
    names = [
        "order",
        "größe",
        "grosse",
        "größe_",
        "Unit price",
        "100% ?",
        "%s",
        "a\"b'c`d\\",
        "x*/y",
        "名前",
        "t",
        "VALUES (1)",
    ]
    too_much = ["é" * 70 + "a", "é" * 70 + "b", "ends ", "😀", "xmin"]
    fields = [Field(name) for name in names + too_much]
    schema = item(
        *fields, *(Field(f"{name}s", count="any") for name in names[5:9] + too_much), key=tuple(names), name="s"
    )
    record = {field.name: field.name for field in schema.kinds[0].fields}
    assert load(url, schema, [record]).added == 10
    assert load(url, schema, [record | {"sku": "b", "%ss": []}], remove_gone=True).removed == 1
    assert rows(url, "s", "sku", *names) == [("b", *names)]


def test_a_field_whose_name_changed_in_case_keeps_its_column(url):
    load(url, item(Field("name")), [{"sku": "a", "name": "Cup"}])
    assert load(url, item(Field("Name")), [{"sku": "a", "Name": "Cup"}]).unchanged == 1


@pytest.mark.parametrize("fields", [[Field("SKU")], [Field("_id")], [Field("price", "money"), Field("price_currency")]])
def test_names_that_clash_are_refused_before_the_run(file_url, fields):
    with pytest.raises(UsageError, match=r"two columns of the table item would be named .* @rename"):
        Load(file_url, item(*fields))
