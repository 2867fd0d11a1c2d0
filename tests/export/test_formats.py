import csv
import io
import json
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from rich.cells import cell_len

from pagelog.errors import PagelogError
from pagelog.export import FORMATS, dtd_of, write
from pagelog.records.schema import Field, Schema
from pagelog.records.values import Money


def schema_of(*fields):
    return Schema((Field("item", fields=fields),))


SHOP = schema_of(
    Field("title", count="one"),
    Field("price", "money", "optional"),
    Field("tag"),
    Field("seller", count="optional", fields=(Field("name"), Field("since", "date", "optional"))),
    Field("offer", count="any", fields=(Field("cost", "money", "one"),)),
)
ITEMS = [
    {
        "title": "=2+3",
        "price": Money(Decimal("-5.00"), "GBP"),
        "tag": "a",
        "seller": {"name": "Ünal & Co", "since": date(2020, 5, 3)},
        "offer": [{"cost": Money(Decimal("0.125"), "BTC")}],
    },
    {"title": "Jug", "price": None, "tag": ["a", "b"], "seller": None, "offer": []},
]
KINDS = Schema(
    (
        Field("book", fields=(Field("name"), Field("size", "integer"))),
        Field("post", fields=(Field("name"), Field("size"), Field("reply", count="any", recurs="post"))),
    )
)
MIXED = [
    {"_pattern": "book", "name": "A", "size": 3},
    {"_pattern": "post", "name": "B", "size": "big", "reply": [{"name": "C", "size": None, "reply": []}]},
]


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def written(format, records=ITEMS, schema=SHOP, stream=io.BytesIO, raw=False):
    write(records, schema, format, out := stream(), raw)
    return out.getvalue()


def csv_rows(*arguments, **options):
    return list(csv.reader(io.StringIO(written("csv", *arguments, **options).decode(), newline="")))


def workbook(*arguments):
    return openpyxl.load_workbook(io.BytesIO(written("xlsx", *arguments)))


def parquet(*arguments):
    return pq.read_table(io.BytesIO(written("parquet", *arguments)), use_threads=False)


def valid_xml(records, schema):
    data = written("xml", records, schema)
    etree.DTD(io.BytesIO(dtd_of(schema).encode())).assertValid(etree.fromstring(data))
    return ElementTree.fromstring(data)


def test_json_and_json_lines_agree():
    records = json.loads(written("json"))
    assert records == [json.loads(line) for line in written("jsonl").splitlines()]
    assert records[0]["price"] == {"amount": -5, "currency": "GBP"}


def test_no_records_still_give_a_whole_file():
    assert json.loads(written("json", [])) == []
    assert written("jsonl", []) == written("table", []) == b""
    assert len(csv_rows([])) == workbook([]).active.max_row == 1
    assert len(valid_xml([], SHOP)) == parquet([]).num_rows == 0


def test_csv():
    assert csv_rows() == [
        ["title", "price", "price_currency", "tag", "seller.name", "seller.since", "offer"],
        [
            "'=2+3",
            "-5.00",
            "GBP",
            '["a"]',
            "Ünal & Co",
            "2020-05-03",
            '[{"cost": {"amount": 0.125, "currency": "BTC"}}]',
        ],
        ["Jug", "", "", '["a", "b"]', "", "", "[]"],
    ]


@pytest.mark.parametrize(
    ("text", "inert"), [("+A1", True), ("-2+3", True), ("@x", True), (" =1", True), ("\t1", True), ("-5", False)]
)
def test_csv_text_is_no_formula(text, inert):
    assert csv_rows([{text: text}], schema_of(Field(text))) == [["'" * inert + text]] * 2


def test_csv_of_several_kinds():
    assert [row[:4] for row in csv_rows(MIXED, KINDS)] == [
        ["_pattern", "name", "book.size", "post.size"],
        ["book", "A", "3", ""],
        ["post", "B", "", "big"],
    ]


def test_a_field_keeps_a_name_that_money_wants():
    schema = schema_of(Field("price", "money"), Field("price_currency"))
    assert csv_rows([{"price": Money(Decimal(1), "EUR"), "price_currency": "€"}], schema) == [
        ["price", "price_currency_2", "price_currency"],
        ["1", "EUR", "€"],
    ]


def test_raw_money_is_one_column():
    assert csv_rows([{"price": "£5"}], schema_of(Field("price", "money")), raw=True) == [["price"], ["£5"]]


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xml"])
def test_records_are_written_as_they_come(format):
    def records():
        yield {"title": "first"}
        assert b"first" in stream.getvalue()

    write(records(), schema_of(Field("title", count="one")), format, stream := io.BytesIO())


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *[(same, same) for same in ("=2+3", "{=1}", "007", "<r><t>x</t></r>", -5, True, timedelta(hours=30))],
        (Decimal("1.5"), 1.5),
        (12345678901234567890, "12345678901234567890"),
        (datetime(2020, 5, 3, 15, 55, tzinfo=UTC), datetime(2020, 5, 3, 15, 55)),
        (date(1850, 1, 1), "1850-01-01"),
    ],
)
def test_xlsx_cells(value, cell):
    found = workbook([{"x": value}], schema_of(Field("x"))).active["A2"]
    assert found.value == cell
    assert found.data_type != "f"


def test_xlsx_has_a_sheet_for_each_kind_and_for_rows_past_the_limit(monkeypatch):
    monkeypatch.setattr("pagelog.export.xlsx.MAX_ROWS", 2)
    sheets = {sheet.title: sheet.max_row for sheet in workbook(MIXED + MIXED[:1] * 2, KINDS)}
    assert sheets == {"book": 3, "book_2": 2, "post": 2}


def test_xlsx_does_not_cut_a_long_text():
    with pytest.raises(PagelogError, match="'x' of record 1 is longer"):
        workbook([{"x": "a" * 40_000}], schema_of(Field("x")))


def test_parquet():
    assert parquet().to_pylist()[0] == {
        "title": "=2+3",
        "price": Decimal(-5),
        "price_currency": "GBP",
        "tag": ["a"],
        "seller.name": "Ünal & Co",
        "seller.since": date(2020, 5, 3),
        "offer": [{"cost": Decimal("0.125"), "cost_currency": "BTC"}],
    }
    assert json.loads(parquet(MIXED, KINDS)["reply"][1][0].as_py())["name"] == "C"


@pytest.mark.parametrize(
    ("type", "values", "arrow"),
    [
        ("integer", [1, None], "int64"),
        ("integer", [2**70], "string"),
        ("number", [Decimal("0.12345")], "decimal128(38, 5)"),
        ("datetime", [datetime(2020, 5, 3, tzinfo=UTC)], "timestamp[us, tz=UTC]"),
        ("datetime", [datetime(2020, 5, 3, tzinfo=UTC), datetime(2020, 5, 3)], "string"),
        ("duration", [timedelta(1)], "duration[us]"),
    ],
)
def test_parquet_types_hold_every_value(type, values, arrow):
    assert str(parquet([{"x": value} for value in values], schema_of(Field("x", type)))["x"].type) == arrow


def test_xml_and_its_dtd():
    first = valid_xml(ITEMS, SHOP)[0]
    assert (first.find("price").text, first.find("price").attrib) == ("-5.00", {"currency": "GBP"})
    assert first.findtext("seller/name") == "Ünal & Co"
    assert "<!ELEMENT item (title, price?, tag*, seller?, offer*)>" in dtd_of(SHOP)
    assert valid_xml(MIXED, KINDS).findtext("post/reply/name") == "C"


def test_xml_with_own_text_an_empty_element_and_a_root():
    fields = (Field("value", xml="text"), Field("MAIL", count="optional", xml="always"))
    root = valid_xml([{"value": "x", "MAIL": None}], Schema((Field("P", fields=fields),), root="UDB"))
    assert (root.tag, root[0].text, root[0][0].tag) == ("UDB", "x", "MAIL")


NAMES = st.sampled_from(["item", "records", "a b", "a_b", "1", "xmlns", "a:b", "", "价格"]) | st.text(max_size=3)
COUNTS = st.sampled_from([None, "one", "optional", "many", "any"])
FIELDS = st.recursive(
    st.builds(Field, NAMES, st.none(), COUNTS),
    lambda inner: st.builds(
        Field, NAMES, st.none(), COUNTS, st.lists(inner, min_size=1, max_size=3, unique_by=lambda f: f.name).map(tuple)
    ),
    max_leaves=6,
)


def values_of(field):
    one = st.fixed_dictionaries({f.name: values_of(f) for f in field.fields}) if field.fields else st.text(max_size=4)
    several = st.lists(one, max_size=2)
    return several if field.is_list else st.none() | one if field.count else st.none() | one | several


@given(st.data(), FIELDS)
def test_any_names_and_texts_give_valid_xml_and_whole_tables(data, field):
    records, schema = (
        data.draw(st.lists(st.fixed_dictionaries({field.name: values_of(field)}), max_size=3)),
        schema_of(field),
    )
    assert len(valid_xml(records, schema)) == len(csv_rows(records, schema)) - 1 == len(records)
    assert parquet(records, schema).num_rows == len(records)


LINKS = schema_of(Field("title"), Field("link", "url"), Field("price", "money"))
BOOKS = [
    {"title": title, "link": f"https://shop.example/catalogue/{slug}/index.html", "price": Money(Decimal(cost), "GBP")}
    for title, slug, cost in [("A very long title that goes on and on", "long_1", "5.00"), ("茶碗", "bowl_2", "51.77")]
]


def table(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("NO_COLOR", "1")
    return written("table", BOOKS, LINKS, Terminal).decode().splitlines()


def test_a_table_is_cut_to_fit_a_terminal(monkeypatch):
    lines = table(monkeypatch, 60)
    assert max(map(cell_len, lines)) <= 60
    assert lines[3].split()[:2] == ["茶碗", "…/bowl_2/index.h…"]
    assert lines[2].endswith("  5.00 GBP")
    assert cell_len(lines[2]) == cell_len(lines[3])
    assert lines[-1].startswith("Cut to fit")


def test_records_too_wide_for_a_table_are_blocks(monkeypatch):
    assert table(monkeypatch, 30)[4:] == ["title  茶碗", f"link   {BOOKS[1]['link']}", "price  51.77 GBP"]


def test_a_table_in_a_pipe_is_whole():
    assert BOOKS[0]["link"] in written("table", BOOKS, LINKS).decode()


@pytest.mark.parametrize("format", FORMATS[:5])
def test_pages_cannot_drive_the_terminal(format, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    text = "a\x1b[2J\x9b\x07\x08"
    assert not set(written(format, [{text: text}], schema_of(Field(text)), Terminal).decode()) & set("\x1b\x9b\x07\x08")


@pytest.mark.parametrize(("format", "library"), [("xlsx", "xlsxwriter"), ("parquet", "pyarrow")])
def test_a_missing_extra_says_what_to_install(format, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"pagelog.export.{format}", raising=False)
    with pytest.raises(PagelogError, match=rf"pip install 'pagelog\[{format}\]'"):
        written(format)
