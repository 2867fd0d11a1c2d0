"""The recipes of docs/paging.md, and watches on such lists."""

import os
import re
import shlex

import pytest

from tests.crawling.paged_sites import Api, WebForm, parts, serving
from tests.test_tours import ROOT, run


@pytest.fixture
def pagelog(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGELOG_")}
    return lambda line: run("-m", *shlex.split(line), cwd=tmp_path, env=environment | {"PAGELOG_HOME": "home"})


def test_the_recipes(pagelog, tmp_path):
    engines = {"/api/parts": (Api(), "django"), "/graphql": (Api(), "graphql"), "/Stock.aspx": (WebForm(), "grid_view")}
    with serving(engines) as server:
        text = (ROOT / "docs" / "paging.md").read_text("utf-8").replace("https://shop.example/", server.url())
        (tmp_path / "graphql.elog").write_text(re.search(r"```elog\n(.*?)```", text, re.DOTALL)[1])
        for command in re.findall(r"^\$ (.*)", text, re.MULTILINE):
            pagelog(command)
        assert "45 records" in pagelog("pagelog watch run parts")
        assert "125 records" in pagelog("pagelog watch run stock")
    tables = ((tmp_path / f"{name}.csv").read_text() for name in ("parts", "nodes", "stock"))
    assert [table.count("peg") for table in tables] == [45, 45, 125]


@pytest.mark.parametrize(
    ("site", "engine", "count"), [(WebForm, "grid_view", 120), (Api, "github", 20), (Api, "stripe", 10)]
)
def test_a_watch_sees_its_last_page_come_and_go(pagelog, site, engine, count):
    with serving({"/Stock.aspx": (listed := site(count), engine)}) as server:
        pagelog(f"pagelog watch add stock {server.url('/Stock.aspx')}")
        assert f"{count} records" in pagelog("pagelog watch run stock")
        assert "unchanged" in pagelog("pagelog watch run stock")
        listed.rows = parts(count + 1)
        assert "1 new" in pagelog("pagelog watch run stock")
        assert "unchanged" in pagelog("pagelog watch run stock")
        listed.rows = parts(count)
        assert "1 gone" in pagelog("pagelog watch run stock") + pagelog("pagelog watch run stock")
