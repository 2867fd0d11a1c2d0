"""Lists of addresses, Ctrl-C, kills and --resume, with `pagelog extract` as a process where signals matter."""

import json
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import brotli
import openpyxl
import polars
import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from pagelog.crawling import backlog, downloader, page_limit, scheduler
from pagelog.export import FORMATS
from pagelog.export.atomic_file import AtomicFile
from tests.crawling.sites import WRAPPER, listing, names
from tests.fetch.server import PATIENCE, Reply, Server, in_turn, slow
from tests.servers import DATABASES, fresh_database, query

DOC = Path(__file__).parents[2] / "docs" / "long-crawls.md"
PAGES = {"/": listing("a>/a", "b", next="/2"), "/a": "<p>A", "/2": listing("c", next="/3"), "/3": listing("d>/d")}
PAGES["/d"] = "<p>D"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PAGELOG_HOME", str(tmp_path / "home"))
    Path("w.elog").write_text(WRAPPER)


def pagelog(*arguments, input=None):
    return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)


def extract(*arguments, input=None):
    return pagelog("extract", "w.elog", *arguments, "--tries", "1", input=input)


def read(name):
    return names(map(json.loads, Path(name).read_text().splitlines()))


def journals():
    return list(Path("home/resume").glob("*"))


def signalled(server, path, number, *arguments, meanwhile=lambda: None):
    """Run pagelog, and send it a signal while it waits for a page. Gives its status and what it said."""
    asked, page = threading.Event(), server.routes[path]
    server.routes[path] = lambda seen: asked.set() or slow()
    process = subprocess.Popen(
        [sys.executable, "-m", "pagelog", *arguments, "--concurrency", "1"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    )
    try:
        assert asked.wait(PATIENCE)
        meanwhile()
    finally:
        process.send_signal(number)
        said = process.communicate()[1]
    server.routes[path] = page
    return process.returncode, said


def content(path):
    if path.suffix == ".xlsx":
        return list(openpyxl.load_workbook(path).active.values)
    return polars.read_parquet(path).rows() if path.suffix == ".parquet" else path.read_text()


@pytest.mark.parametrize("format", FORMATS)
def test_ctrl_c_keeps_the_whole_records_and_resume_gives_what_an_unbroken_run_does(format):
    out, partial, whole, short = (Path(f"{name}.{format}") for name in ("out", "out.partial", "whole", "short"))
    with Server(PAGES) as server:
        arguments = server.url(), "-f", format, "-o"
        status, said = signalled(server, "/d", signal.SIGINT, "extract", "w.elog", *arguments, out.name)
        assert (status, out.exists(), "--resume" in said) == (130, False, True)
        kept, server.seen[:] = content(partial), []
        assert (extract(*arguments, out.name, "--resume").exit_code, server.paths) == (0, ["/d"])
        extract(*arguments, whole.name)
        server.routes["/2"] = listing("c")
        extract(*arguments, short.name)
    assert (kept, content(out)) == (content(short), content(whole))
    assert (partial.exists(), journals()) == (False, [])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_is_resumed_and_leaves_nothing_behind(number):
    with Server(PAGES) as server:
        arguments = server.url(), "-o", "out.jsonl", "--db", "sqlite:///shop.db"
        signalled(server, "/d", number, "extract", "w.elog", *arguments)
        assert not Path("shop.db").exists() or not query("sqlite:///shop.db", "SELECT * FROM sqlite_master")
        assert {file.stat().st_mode & 0o077 for file in [Path("home/resume"), *journals()]} == {0}
        server.seen.clear()
        assert (extract(*arguments, "--resume").exit_code, server.paths) == (0, ["/d"])
    stored = query("sqlite:///shop.db", "SELECT name, about FROM item ORDER BY 1")
    assert (read("out.jsonl"), stored) == ("abcd", [("a", "A"), ("b", None), ("c", None), ("d", "D")])
    assert (list(Path().glob(".pagelog-*")), journals()) == ([], [])


def test_a_live_run_keeps_its_files():
    def meanwhile():
        files = [*Path().glob(".pagelog-*"), *journals()]
        assert "still running" in extract(server.url(), "-o", "out.jsonl", "--resume").stderr
        server.routes["/d"] = "<p>D"
        assert extract(server.url(), "-o", "out.jsonl").exit_code == 0
        assert len(files) >= 2 and all(file.exists() for file in files)

    with Server(PAGES) as server:
        signalled(
            server, "/d", signal.SIGKILL, "extract", "w.elog", server.url(), "-o", "out.jsonl", meanwhile=meanwhile
        )


def test_only_stale_temporary_files_are_removed():
    for name in (".pagelog-0123456789ab.tmp", ".pagelog-mine.tmp"):
        Path(name).touch()
    with closing(AtomicFile("a.txt")) as first, closing(AtomicFile("b.txt")):
        first.complete()
    assert {path.name for path in Path().iterdir()} == {".pagelog-mine.tmp", "a.txt", "w.elog"}


@pytest.mark.parametrize("bad", [Reply(status=503), "<h1>Hold on</h1>"])
@pytest.mark.parametrize(("path", "fetched"), [("/a", ["/a"]), ("/3", ["/3", "/d"])])
def test_failed_pages_and_error_pages_are_fetched_again(bad, path, fetched):
    with Server(PAGES | {path: in_turn(bad, PAGES[path])}) as server:
        assert extract(server.url(), "-o", "out.jsonl").exit_code == 3
        server.seen.clear()
        assert (extract(server.url(), "-o", "out.jsonl", "--resume").exit_code, server.paths) == (0, fetched)
    assert read("out.jsonl") == "abcd"


def test_another_crawl_is_refused_and_a_plain_run_starts_anew():
    with Server(PAGES) as server:
        extract(server.url(), "-o", "out.jsonl", "--max-pages", "2")
        for more in ([server.url("/2")], ["--param", "q=x"]):
            refused = extract(server.url(), *more, "-o", "out.jsonl", "--resume")
            assert (refused.exit_code, "differs in its sources or parameters" in refused.stderr) == (2, True)
        Path("w.elog").write_text(WRAPPER.replace("text one", "text optional"))
        assert "differs in its wrapper." in extract(server.url(), "-o", "out.jsonl", "--resume").stderr
        assert "needs the -o or the --db" in extract(server.url(), "--resume").stderr
        server.seen.clear()
        assert (extract(server.url(), "-o", "out.jsonl").exit_code, len(server.paths), journals()) == (0, 5, [])
        assert "nothing to resume" in extract(server.url(), "-o", "out.jsonl", "--resume").stderr


def test_no_password_is_kept(monkeypatch):
    monkeypatch.setattr(brotli, "compress", lambda body, quality: body)
    pages = PAGES | {"/a": "<p>Yours is hunter2", "/2": Reply(PAGES["/2"], headers={"Set-Cookie": "id=c00kie"})}
    with Server(pages) as server:
        extract(server.url().replace("//", "//kim:hunter2@"), "-o", "out.jsonl", "--max-pages", "3")
    [file] = journals()
    assert file.read_bytes().count(b"<ul>") == 2 and not re.search(b"hunter2|c00kie", file.read_bytes())


def test_a_journal_is_used_as_far_as_it_is_whole_and_an_old_one_is_removed():
    with Server(PAGES) as server:
        extract(server.url("/2"), "-o", "old.jsonl", "--max-pages", "1")
        os.utime(journals()[0], (0, 0))
        extract(server.url("/2"), "-o", "out.jsonl", "--max-pages", "2")
        [file] = journals()
        file.write_bytes(file.read_bytes()[:-5])
        server.seen.clear()
        extract(server.url("/2"), "-o", "out.jsonl", "--max-pages", "2", "--resume")
        assert extract(server.url("/2"), "-o", "out.jsonl", "--resume").exit_code == 0
    assert (server.paths, read("out.jsonl")) == (["/3", "/d"], "cd")


def test_a_journal_that_cannot_be_written_stops_no_crawl():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    with Server(PAGES | {"/a": f"<p>A<!-- {os.urandom(9000).hex()} -->"}) as server:
        command = [sys.executable, "-B", "-m", "pagelog", "extract", "w.elog", server.url(), "-o", "out.jsonl"]
        subprocess.run(command, preexec_fn=limit_files, check=True)
        assert (read("out.jsonl"), journals()) == ("abcd", [])
        assert CliRunner(env={"PAGELOG_HOME": "w.elog"}).invoke(main, command[4:]).exit_code == 0


def test_the_default_limit_is_for_each_address(monkeypatch):
    monkeypatch.setattr(page_limit, "MAX_PAGES", 2)
    with Server(PAGES | {f"/{n}": listing(f"{n}>/{n}{n}") for n in "xyz"} | {f"/{n}{n}": "<p>P" for n in "xyz"}) as one:
        listed = "\n".join(one.url(f"/{n}") for n in "xyz")
        assert (extract("--urls", "-", "-o", "out.jsonl", input=listed).exit_code, read("out.jsonl")) == (0, "xyz")
        assert "limit of 2 pages" in extract(one.url("/2"), "--urls", "-", "-o", "out.jsonl", input=listed).stderr
        assert read("out.partial.jsonl") == "cdxyz"
        one.seen.clear()
        assert (extract("--urls", "-", input=f"{listed}\nsoon").exit_code, one.seen) == (2, [])


def test_a_slow_shop_keeps_no_other_waiting(monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_RUNS", 10)
    monkeypatch.setattr(backlog, "MAX_IN_MEMORY", 3)
    others_are_read = threading.Event()
    with Server() as late, Server() as quick:
        late.routes = {f"/{n}": slow(listing(f"L{n}"), until=others_are_read) for n in range(20)}
        quick.routes = {f"/{n}": listing(f"Q{n}") for n in range(50)}
        quick.routes["/50"] = lambda seen: others_are_read.set() or listing("Q50")
        urls = [shop.url(path) for shop in (late, quick) for path in shop.routes]
        assert extract(*urls, "-o", "out.jsonl", "--timeout", "10").exit_code == 0
    assert read("out.jsonl") == "".join([*(f"L{n}" for n in range(20)), *(f"Q{n}" for n in range(51))])


def test_ctrl_c_keeps_the_records_that_waited_for_a_slow_shop():
    with Server({"/": listing("z")}) as late, Server(PAGES) as quick:
        late.routes["/"] = slow()
        signalled(quick, "/d", signal.SIGINT, "extract", "w.elog", late.url(), quick.url(), "-o", "out.jsonl")
    assert read("out.partial.jsonl") == "abc"


def test_a_shop_that_has_stopped_answering_is_given_up(monkeypatch):
    monkeypatch.setattr(downloader, "MAX_TIMEOUTS", 1)
    with Server({f"/{n}": slow() for n in range(30)}) as dead:
        result = extract(*map(dead.url, dead.routes), "--timeout", "0.02", "--ignore-robots")
    assert len(dead.paths) <= scheduler.RUNS_PER_SITE and "It was not tried" in result.stderr


@pytest.mark.parametrize("system", DATABASES)
def test_a_shop_that_fails_keeps_only_its_own_rows_from_being_removed(system, tmp_path):
    def load():
        result = extract(good.url(), bad.url(), "--db", url, "--remove-gone")
        return result.exit_code, "".join(name for (name,) in query(url, "SELECT name FROM item ORDER BY 1"))

    with fresh_database(system, tmp_path) as url, Server(PAGES) as good, Server({"/": listing("x", "y")}) as bad:
        assert load() == (0, "abcdxy")
        good.routes["/"], bad.routes["/"] = listing("a>/a", next="/2"), Reply(status=503)
        good.routes["/2"] = in_turn(listing("e", next="/3"), listing("c", "e", next="/3"))  # c moves between pages
        assert load() == (3, "acdexy")
        bad.routes["/"] = listing("x")
        assert load() == (0, "acdex")


def product_page(shop, number):
    """As WooCommerce or as Shopify's Dawn theme writes it."""
    name, price = f"Kettle {shop}-{number}", f"{20 + shop}.{number}5"
    offer = {"@type": "Offer", "price": price, "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
    data = json.dumps({"@context": "https://schema.org/", "@type": "Product", "name": name, "offers": [offer]})
    body = (
        f'<div class="product type-product instock"><div class="summary entry-summary"><h1 class="product_title">{name}'
        '</h1><p class="price"><span class="woocommerce-Price-amount amount"><bdi><span class="woocommerce-Price-'
        f'currencySymbol">&pound;</span>{price}</bdi></span></p><form class="cart"><button name="add-to-cart">'
        "Add to basket</button></form></div></div>"
        if shop % 2
        else f'<div class="product__info"><div class="product__title"><h1>{name}</h1></div><div class="price">'
        f'<span class="price-item price-item--regular">£{price} GBP</span></div><form action="/cart/add">'
        '<button name="add" class="product-form__submit">Add to cart</button></form></div>'
    )
    head = f'<title>{name}</title><script type="application/ld+json">{data}</script>'
    return f'<!doctype html><html lang="en-GB"><head>{head}</head><body><main>{body}</main></body></html>'


def test_the_recipes():
    discover, run, resume = (shlex.split(line)[1:] for line in re.findall(r"^pagelog .*", DOC.read_text(), re.M))
    with ExitStack() as stack:
        routes = [{f"/products/{n}": product_page(shop, n) for n in range(4)} for shop in range(10)]
        shops = [stack.enter_context(Server(each)) for each in routes]
        urls = [shop.url(path) for shop in shops for path in shop.routes]
        Path("products.csv").write_text("Note;Link\n" + "".join(f"new;{url}\n" for url in urls), "utf-8-sig")
        assert pagelog(*(urls[0] if "://" in word else word for word in discover)).exit_code == 0
        shops[3].routes["/products/1"] = in_turn(Reply(status=403), product_page(3, 1))
        assert (pagelog(*run).exit_code, len(polars.read_csv("prices.partial.csv"))) == (3, 39)
        assert pagelog(*resume).exit_code == 0
    table = polars.read_csv("prices.csv")
    assert table["link"].to_list() == urls
    assert table["price"].to_list() == [float(f"{20 + shop}.{n}5") for shop in range(10) for n in range(4)]
    assert Counter(len(shop.paths) for shop in shops) == {4: 8, 5: 2}
