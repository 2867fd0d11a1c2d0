import csv
import json

import pytest

from pagelog.export import FORMATS
from tests.service.commands.test_commands import pagelog
from tests.service.sites import WRAPPER, told, watching


@pytest.fixture
def changed(owner, site):
    watch = watching(owner, site)
    site.items["s0"]["price"] = 5
    told(watch)


def test_the_versions_are_typed_rows_with_the_oldest_first(changed):
    rows = list(csv.DictReader(pagelog("watch", "history", "shop", "s0", "-f", "csv").stdout.splitlines()))
    assert [(row["kind"], row["key"], row["record.price"], row["record.price_currency"]) for row in rows] == [
        ("baseline", "s0", "21.00", "GBP"),
        ("changed", "s0", "5.00", "GBP"),
    ]
    latest = json.loads(pagelog("watch", "history", "shop", "-f", "json", "--limit", 2).stdout)
    assert [(each["key"], each["fields"]) for each in latest] == [("s11", []), ("s0", ["price"])]


def content_of(path, format):
    if format == "parquet":
        return str(pytest.importorskip("pyarrow.parquet").read_table(path).to_pydict())
    if format == "xlsx":
        return str(list(pytest.importorskip("openpyxl").load_workbook(path).active.values))
    return path.read_text("utf-8")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format(changed, tmp_path, format):
    pagelog("watch", "history", "shop", "-f", format, "-o", tmp_path / f"out.{format}")
    written = content_of(tmp_path / f"out.{format}", format)
    assert (written.count("baseline"), written.count("changed")) == (12, 1)


@pytest.mark.parametrize("format", ["csv", "xml", "jsonl"])
def test_several_kinds_of_record(owner, site, format):
    menu = 'menu(S, X) <- page(_, S), subelem(S, css("nav"), X)\n'
    menu += 'kind(S, X) <- menu(_, S), subelem(S, css("a:first-child"), X)\n'
    watching(owner, site, wrapper=WRAPPER + menu + "@key menu: kind\n")
    written = pagelog("watch", "history", "shop", "-f", format).stdout
    assert written.count("baseline") == 13 and "About us" in written
