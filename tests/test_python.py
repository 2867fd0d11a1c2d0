"""The examples of docs/python.md and of the folder examples."""

import doctest
import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import pagelog
from pagelog import Money
from pagelog.practice import Shop, wrapper_text
from tests.fetch.server import Server

ROOT = Path(__file__).parent.parent


def test_the_docs_examples():
    results = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_docs_name_every_public_call():
    text = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in pagelog.__all__ if name not in text and name != "Wrapper"] == []


@pytest.mark.parametrize("choice", ["details", "site"])
def test_discovery_of_linked_pages_needs_a_url(choice):
    with pytest.raises(pagelog.PagelogError, match="need the page's URL"):
        pagelog.discover("<h1>Welcome</h1>", **{choice: True})


def test_a_wrapper_inside_a_scrapy_spider(tmp_path):
    (tmp_path / "shop.elog").write_text(wrapper_text())
    with Shop() as shop:
        command = ["runspider", str(ROOT / "examples/scrapy_spider.py"), "-a", "wrapper=shop.elog"]
        quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0", "-L", "ERROR"]
        arguments = [sys.executable, "-m", "scrapy", *command, "-a", f"url={shop.url}", "-O", "shop.jsonl", *quiet]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    items = [json.loads(line) for line in (tmp_path / "shop.jsonl").read_text().splitlines()]
    assert sorted((item["sku"], item["stock"]) for item in items) == [(item.sku, item.stock) for item in shop.items]
    assert {"amount": "48.00", "currency": "GBP"} in [item["price"] for item in items]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True, **options).stdout


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Shop() as shop:
        Path("shop.elog").write_text(wrapper_text())
        Path("shop.html").write_text(shop.html("/"), "utf-8")
        yield shop


def test_records_in_a_frame(shop):
    expected = [(item.sku, item.price, item.stock) for item in shop.items]
    assert pagelog.frame("shop.elog", shop.url).select("sku", "price", "stock").rows() == expected
    frame = pagelog.frame("shop.elog", shop.url, library="pandas")
    assert frame["price"].sum() == sum(item.price or 0 for item in shop.items)
    assert str(frame.dtypes["stock"]) == "int64[pyarrow]"
    assert pagelog.frame("shop.elog", "shop.html", raw=True)["price"][0] == "£48.00"
    assert "shape: (30," in python(ROOT / "examples/polars_frame.py", "shop.elog", shop.url)


@pytest.mark.parametrize(("absent", "library"), [("polars", "polars"), ("pyarrow", "pandas")])
def test_a_missing_library_is_named_before_any_request(absent, library, monkeypatch):
    monkeypatch.setitem(sys.modules, absent, None)
    with Server() as server, pytest.raises(pagelog.PagelogError, match=rf"needs {absent}.*pagelog\[{library}]"):
        pagelog.frame(wrapper_text(), server.url(), library=library)
    assert server.seen == []


WATCH_FRAMES = """
import asyncio, pagelog

async def as_in_a_notebook():
    history = pagelog.watch_frame("shop", history=True)
    print(len(pagelog.watch_frame("shop", library="pandas")), len(pagelog.watch_frame("shop", gone=True)), len(history))
    print(history.tail(1).select("record.price", "record.price_currency").row(0), history.dtypes[0])

asyncio.run(as_in_a_notebook())
"""


def test_a_watch_in_a_frame(shop):
    own = {name: value for name, value in os.environ.items() if not name.startswith(("PAGELOG_", "DJANGO_"))}
    own["PAGELOG_HOME"] = "home"
    python("-m", "pagelog", "watch", "add", "shop", shop.url, "--wrapper", "shop.elog", env=own)
    python("-m", "pagelog", "watch", "run", "shop", env=own)
    shop.start_sale(shop.items[0].sku, "39")
    python("-m", "pagelog", "watch", "run", "shop", env=own)
    assert python("-c", WATCH_FRAMES, env=own).splitlines() == [
        "30 0 31",
        "(Decimal('39.00'), 'GBP') Datetime(time_unit='us', time_zone='UTC')",
    ]


def test_a_page_may_be_a_url_a_path_or_html(shop):
    html = shop.html("/")
    for page in (shop.url, "shop.html", Path("shop.html"), html, html.encode(), pagelog.Page(html)):
        learned = pagelog.learn([(page, [{"name": "Brass desk lamp", "price": "£48.00"}])])
        assert next(pagelog.crawl(learned.source, page)) == {"name": "Brass desk lamp", "price": Money(48, "GBP")}
        assert pagelog.check(learned, page, [page]).ok and pagelog.repair(learned, html, page) is learned
        assert len(learned.extract(pagelog.read_page(page))) == 8


CALLS = {
    "Money": lambda given, wrapper, page: Money(given),
    "Page": lambda given, wrapper, page: pagelog.Page(given),
    "Wrapper": lambda given, wrapper, page: pagelog.Wrapper(given),
    "extract": lambda given, wrapper, page: wrapper.extract(given),
    "compile": lambda given, wrapper, page: pagelog.compile(given),
    "load": lambda given, wrapper, page: pagelog.load(given),
    "read_page": lambda given, wrapper, page: pagelog.read_page(given),
    "crawl with": lambda given, wrapper, page: list(pagelog.crawl(given, page)),
    "crawl of": lambda given, wrapper, page: list(pagelog.crawl(wrapper, given, max_pages=1)),
    "acrawl": lambda given, wrapper, page: pagelog.acrawl(given, given),
    "frame": lambda given, wrapper, page: pagelog.frame(given, given),
    "learn": lambda given, wrapper, page: pagelog.learn(given),
    "learn on": lambda given, wrapper, page: pagelog.learn([(given, {"name": "Brass desk lamp"})]),
    "learn from": lambda given, wrapper, page: pagelog.learn([(page, given)]),
    "check with": lambda given, wrapper, page: pagelog.check(given, page, page),
    "check of": lambda given, wrapper, page: pagelog.check(wrapper, page, given),
    "repair with": lambda given, wrapper, page: pagelog.repair(given, page, page),
    "repair of": lambda given, wrapper, page: pagelog.repair(wrapper, given, page),
}


@pytest.mark.parametrize("call", CALLS)
def test_every_call_works_or_raises_an_error_of_ours(call, shop):
    wrapper, page = pagelog.load("shop.elog"), pagelog.read_page(shop.url)
    texts = [shop.url, "shop.html", "shop.elog", "lost.html", ".", "", page.source, "word " * 70, wrapper.source]
    errors = []
    for given in [*texts, Path("shop.html"), page.data, None, 7, {}, [], [None], page, wrapper, [wrapper], object()]:
        try:
            CALLS[call](given, wrapper, page)
        except pagelog.PagelogError as error:
            errors.append(str(error))
    assert errors and all(20 < len(error) < 600 for error in errors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pagelog.Page("https://shop.example/"), "use pagelog.read_page"),
        (lambda: pagelog.compile("shop.elog"), "For a file, use `load`"),
        (lambda: pagelog.compile("<html><p>Hello"), "this is a page"),
        (lambda: pagelog.load(wrapper_text()), "use `compile`"),
        (lambda: pagelog.crawl("https://shop.example/"), "must be a wrapper, its text or its file, not a URL"),
        (lambda: pagelog.crawl([], "<p>"), "Take one of the list"),
        (lambda: pagelog.crawl(wrapper_text(), "<p>", maxpages=1), "Did you mean max_pages"),
        (lambda: pagelog.learn("https://shop.example/", {"name": "Cup"}), "pairs of a page and its records"),
        (lambda: pagelog.frame(wrapper_text(), "<p>", library="arrow"), '"polars" or "pandas"'),
        (lambda: pagelog.watch_frame(None), "by its name, not by None"),
        (lambda: Money(1, "EUR") - Money(1, "GBP"), "Cannot subtract 1 EUR and 1 GBP: their currencies differ"),
        (lambda: Money(1, "EUR") >= Money(1), "only one has a currency"),
        (lambda: sum([Money(1, "EUR"), None]), "Leave out the missing prices"),
        (lambda: 5 + Money(1, "EUR"), "Use Money for both"),
        (lambda: Money(1, "EUR") < 5, "Use Money for both"),
    ],
)
def test_a_wrong_call_says_what_it_wants(call, message):
    with pytest.raises(pagelog.PagelogError, match=message):
        call()


def test_money_is_exact_and_ordered():
    low, high = Money(0.1, "EUR"), Money("0.20", "EUR")
    assert sum([low, high]) == Money(Decimal("0.3"), "EUR") and abs(low - high) == low == -(low - high)
    assert sorted([high, low]) == [low, high] and low <= low < high >= high > low != Money(0.1, "GBP")
