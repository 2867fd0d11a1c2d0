import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from lxml import etree

from pagelog.cli.main import main
from pagelog.cli.progress import ProgressReporter
from pagelog.cli.sources import read_page
from pagelog.errors import PageError, UsageError
from pagelog.fetch import Settings
from pagelog.practice import Shop, wrapper_text
from tests.crawling.sites import WRAPPER, listing, names
from tests.fetch.server import Reply, Server


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("w.elog").write_text(WRAPPER)
    Path("shop.elog").write_text(wrapper_text())
    Path("a.html").write_text(listing("a", "b"))


def extract(*arguments, input=None):
    return CliRunner().invoke(main, ["extract", *arguments], input=input, catch_exceptions=False)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def rows(query):
    with closing(sqlite3.connect("shop.db")) as database:
        return database.execute(query).fetchall()


def test_records_go_to_a_pipe_as_json_lines_and_nothing_else_is_said():
    with Shop() as shop:
        typed = extract("shop.elog", shop.url + "?q={query}", "--param", "query=lamp")
        raw = extract("shop.elog", shop.url, "--raw")
    assert (typed.exit_code, typed.stderr, len(records(typed))) == (0, "", 4)
    assert records(typed)[0]["price"] == {"amount": 48, "currency": "GBP"}
    assert records(raw)[0]["price"] == "£48.00"


def test_standard_input():
    result = extract("w.elog", "-", "--url", "https://shop.example/a/", input=listing("a>7"))
    assert records(result)[0]["link"] == "https://shop.example/a/7"


@pytest.mark.parametrize(
    ("routes", "status", "said", "files"),
    [
        ({"/": listing("a")}, 0, "", {"out.csv": "a"}),
        ({"/": listing("a", next="/2")}, 3, "/2: HTTP 404", {"out.csv": "old", "out.partial.csv": "a"}),
        ({"/": listing("a") + "<li><a href=/>Nameless</a>"}, 3, "name", {"out.csv": "old", "out.partial.csv": "a"}),
        ({"/": Reply(status=403)}, 1, "HTTP 403", {"out.csv": "old"}),
        ({"/": "<h1>Hold on</h1>"}, 1, "item", {"out.csv": "old"}),
    ],
)
def test_only_a_complete_run_replaces_a_file(routes, status, said, files):
    Path("out.csv").write_text("name\nold\n")
    with Server(routes) as server:
        result = extract("w.elog", server.url(), "-o", "out.csv")
    assert (result.exit_code, result.stdout) == (status, "")
    assert said in result.stderr
    left = {path.name for path in Path().iterdir()} - {"w.elog", "shop.elog", "a.html"}
    assert {name: Path(name).read_text().splitlines()[1].split(",")[0] for name in left} == files


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("lost.elog a.html", "lost.elog"),
        ("a.html a.html", "a.html"),
        ("w.elog", "Give a source"),
        ("w.elog lost.html", "no file or folder"),
        ("w.elog a.html --url shop.example", "whole URL"),
        ("w.elog a.html -o out.doc", "does not tell the format"),
        ("w.elog a.html -f json -o a.html", "would be lost"),
        ("w.elog a.html --dtd w.elog", "would be lost"),
        ("w.elog a.html --jobs 0", "at least 1"),
        ("w.elog a.html --delay -1", "at least 0"),
        ("w.elog a.html --max-bytes big", "500K"),
        ("w.elog a.html --param query", "NAME=VALUE"),
        ("w.elog a.html --remove-gone", "needs --db"),
        ("w.elog a.html --generated out", "for WONDEL"),
    ],
)
def test_a_wrong_call(arguments, words):
    result = extract(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_the_fetch_flags_reach_the_request():
    flags = ["-H", "X-Key: a:b", "--cookie", "a=1; b=2", "--auth", "me", "--user-agent", "Mine/1", "--ignore-robots"]
    with Server({"/": listing("a")}) as server:
        assert extract("w.elog", server.url(), *flags, "--cache", "kept", input="pw\n").exit_code == 0
        assert "limit of 10 bytes" in extract("w.elog", server.url(), "--max-bytes", "0.01k").stderr
    sent = [server.seen[0].headers[name] for name in ("X-Key", "Cookie", "Authorization", "User-Agent")]
    assert (server.seen[0].path, sent) == ("/", ["a:b", "a=1; b=2", "Basic bWU6cHc=", "Mine/1"])
    assert names(records(extract("w.elog", server.url(), *flags, "--auth", "me:pw", "--cache", "kept"))) == "a"


def test_a_rule_that_breaks_everywhere_is_counted_and_not_repeated():
    Path("w.elog").write_text(WRAPPER.replace("name: text one", "name: integer optional"))
    Path("a.html").write_text(listing("1", *(f"\x1bc{letter}" for letter in "abcdefgh")))
    result = extract("w.elog", "a.html")
    assert result.exit_code == 3
    assert result.stderr.splitlines()[5:] == ["And 3 more unreadable values in name."]
    assert "\x1b" not in result.stderr


def test_xml_is_valid_against_its_dtd():
    assert extract("w.elog", "a.html", "-o", "out.xml", "--dtd", "out.dtd").exit_code == 0
    assert etree.DTD("out.dtd").validate(etree.parse("out.xml"))


def test_an_ontologys_dtd_is_read_and_validates():
    Path("leaf.xml").write_text(
        '<LEAF><ENTITY NAME="ITEM" ISLOOP="YES" ROOT="ROOT().DESCENDANT(ALL,LI)">'
        '<ATTRIBUTE NAME="NAME" SWITCH="NO">CHILD(1,B)</ATTRIBUTE></ENTITY></LEAF>'
    )
    dtd = "<!ELEMENT SHOP (ITEM{})> <!ELEMENT ITEM (NAME)> <!ELEMENT NAME (#PCDATA)>"
    for count, status in (("", 1), ("*", 0)):
        Path("shop.dtd").write_text(dtd.format(count))
        assert extract("leaf.xml", "a.html", "--dtd", "shop.dtd", "-o", "out.xml").exit_code == status
        assert (Path("out.xml").exists(), Path("shop.dtd").read_text()) == (status == 0, dtd.format(count))
    assert etree.parse("out.xml").xpath("/SHOP/ITEM/NAME/text()") == ["a", "b"]


def test_a_database_loses_rows_only_after_a_complete_run():
    store = ["--db", "sqlite:///shop.db", "--table", "goods", "--remove-gone"]
    Path("c.html").write_text(listing("c"))
    Path("bad.html").write_bytes(b"%PDF-")
    Path("site").mkdir()
    Path("site/1.html").write_text(listing("c"))
    Path("site/2.html").write_text("<h1>Hold on</h1>")
    steps = [
        (["a.html"], 0, "ab"),
        (["bad.html"], 1, "ab"),
        (["c.html", "bad.html"], 3, "abc"),
        (["site"], 0, "abc"),
        (["c.html"], 0, "c"),
    ]
    for sources, status, stored in steps:
        result = extract("w.elog", *sources, *store)
        assert (result.exit_code, result.stdout) == (status, "")
        assert rows("SELECT name FROM goods ORDER BY name") == [(name,) for name in stored]


def test_a_saved_page_loads_nothing_heavy():
    script = (
        "import sys; from pagelog.cli.main import main;"
        "main(['extract', 'w.elog', 'a.html'], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {"aiohttp", "asyncio", "babel", "django", "lxml", "multiprocessing", "rich", "sqlalchemy", "warcio"}
    assert len(result.stdout.splitlines()) == 2
    assert heavy.isdisjoint(result.stderr.split())


def test_progress_keeps_to_one_line_of_a_terminal(capsys):
    now = [0]
    progress = ProgressReporter(lambda: now[0])
    progress.live = True
    for now[0], text in [(0.01, "too soon"), (1, "1 page"), (1.01, "too soon"), (2, "2 pages")]:
        progress.show(text.strip)
    progress.say("Done")
    assert capsys.readouterr().err == "\r1 page\r2 pages\r       \rDone\n"


def test_reading_one_page():
    Path("bad.html").write_bytes(b"%PDF-")
    with Server({"/": listing("a")}) as server:
        assert read_page(server.url(), Settings()).url == server.url()
    assert read_page("a.html", Settings(), "https://shop.example/").url == "https://shop.example/"
    with pytest.raises(PageError, match=r"bad\.html: .* PDF"):
        read_page("bad.html", Settings())
    Path("bad.html").write_text("<p>")
    with pytest.raises(UsageError, match="several pages"):
        read_page(".", Settings())
