"""The docs' recipes for --text, --site, --details and --urls, typed as they are written."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest

import pagelog as library
from pagelog.service.models import Watch
from tests.documents import CLAUSES, terms
from tests.fetch.server import Server
from tests.learning.discovery.test_details import SITE
from tests.learning.discovery.whole_shops import NAMES, Shopify, WooCommerce
from tests.service.commands.test_commands import pagelog
from tests.service.runs.test_texts import DEARER, as_pdf
from tests.service.sites import stored

DOCS = Path(__file__).parents[3] / "docs"
TEXT, SHOPS, DETAILS, WATCHES = (
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("text", "shops", "details", "watches")
)


@pytest.fixture(autouse=True)
def in_a_folder(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def kiln():
    with Server({"/terms": terms(), "/tariff.pdf": as_pdf()}) as server:
        yield server


def commands(doc):
    return re.findall(r"^\$ pagelog (.*)", doc, re.MULTILINE)


def typed(command, **servers):
    """Run a command, with each of the docs' hosts replaced by its server."""
    return pagelog(*shlex.split(re.sub(r"https://(\w+)\.example", lambda host: servers[host[1]].url(""), command)))


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_texts(kiln):
    add_terms, run_terms, *others = commands(TEXT)
    for command in (add_terms, *others):
        typed(command, kiln=kiln)
    assert pagelog("watch", "run").stdout.count("baseline") == 3
    kiln.routes = {"/terms": terms(DEARER), "/tariff.pdf": as_pdf(DEARER)}
    assert re.search(r"^Changed: .*\n.*", TEXT, re.MULTILINE)[0] in typed(run_terms).stdout
    for command in [("run", "fees"), ("run", "tariff"), ("history", "terms"), ("history", "tariff")]:
        assert "£[-12.00-]{+15.00+} a month" in pagelog("watch", *command).stdout
    [fees] = stored(Watch.objects.get(name="fees")).values()
    assert fees["text"].splitlines() == list(DEARER.values())


@pytest.mark.parametrize("path", ["/terms", "/tariff.pdf"])
def test_a_text_is_found_with_the_flag_on_either_side_and_from_python(kiln, path):
    url = kiln.url(path)
    [record] = records(pagelog("discover", url, "--text"))
    assert CLAUSES["Fees"] in " ".join(record["text"].split())
    assert records(pagelog("discover", "--text", url)) == [record]
    assert list(library.crawl(library.discover(url, text=True)[0], url)) == [record]
    pagelog("watch", "add", "before", "--text", url)
    assert "its text is watched" in pagelog("watch", "add", "default", url).stdout
    pagelog("watch", "run")
    assert [list(stored(watch).values()) for watch in Watch.objects.all()] == [[record]] * 2


def test_a_whole_shop():
    with Shopify() as shop:
        discovered, *_ = [typed(command, shop=shop) for command in commands(SHOPS)]
        assert sorted(record["title"] for record in records(discovered)) == sorted(NAMES)
        rows = csv.DictReader(Path("products.csv").read_text("utf-8-sig").splitlines())
        assert sorted(row["title"] for row in rows) == sorted(NAMES)
        assert library.discover(shop.url(), site=True)[0].source == Path("shop.elog").read_text("utf-8")
        assert f"baseline, {len(NAMES)} records" in pagelog("watch", "run").stdout
        shop.prices |= {"Wool rug": 5, "Cork mat": 99}
        shop.publish()
        assert re.findall("Changed: (.*)", pagelog("watch", "run", "shop").stdout) == ["Wool rug"]


@pytest.mark.parametrize(("command", "names"), re.findall(r"pagelog (discover .*)\n# adds: (.*)", DETAILS))
def test_detail_pages(command, names):
    _, url, *_, saved = command.split()
    with Server(SITE) as shop:
        found = records(typed(command, shop=shop))
        assert records(typed(f"extract {saved} {url}", shop=shop)) == found
        typed(f"watch add list {url} --details", shop=shop)
    assert len(found) == 9
    assert [name for name in names.split(", ") if not any(record.get(name) for record in found)] == []
    assert Watch.objects.get().source.wrapper_text == Path(saved).read_text("utf-8")


def test_many_addresses():
    add, edit = commands(WATCHES.partition("## Many addresses")[2].partition("\n## ")[0])
    with Shopify() as shop, WooCommerce() as other:
        shop.routes["/lamp"] = shop.product_page("Oak stool", "")
        other.routes["/kettle"] = other.product_page("Copper pan", "")
        rug, lamp, kettle = shop.url(shop.product("Wool rug")), shop.url("/lamp"), other.url("/kettle")
        Path("products.csv").write_text(f"name,address\nRug,{rug}\nLamp,{lamp}\n")
        typed(add)
        assert "baseline, 2 records" in pagelog("watch", "run").stdout
        typed(edit, shop=shop, other=other)
        pagelog("watch", "run", "wishes")
        watch = Watch.objects.get()
        assert (set(stored(watch)), watch.alerts.count()) == ({rug, kettle}, 0)
        other.prices["Copper pan"] = 9
        other.routes["/kettle"] = other.product_page("Copper pan", "")
        assert "price: 16.00 GBP → 9.00 GBP" in pagelog("watch", "run", "wishes").stdout
        pagelog("watch", "edit", "wishes", "--urls", "products.csv")
        assert re.findall(r"URL\W+(\S+)", pagelog("watch", "show", "wishes").stdout) == [rug, lamp]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("discover --text", 2, "Missing argument"),
        ("discover URL --text --site", 2, "Choose just one"),
        ("discover URL --site --list 2", 2, "does not go with"),
        ("discover URL --text p[", 2, "p["),
        ("discover URL --site", 1, "No products were found"),
        ("discover saved.html --site", 2, "links are not followed"),
        ("watch add a URL --text .absent", 1, "matches no text"),
        ("watch add a URL --details", 1, "no details to add"),
        ("watch add a --text", 2, "needs the URL"),
    ],
)
def test_a_wrong_call_is_explained_and_saves_nothing(kiln, command, status, message):
    Path("saved.html").write_text(terms(), "utf-8")
    saving = ["--save", "kept.elog"] * command.startswith("discover")
    assert message in pagelog(*command.replace("URL", kiln.url("/terms")).split(), *saving, status=status).output
    assert not Watch.objects.exists() and not Path("kept.elog").exists()
