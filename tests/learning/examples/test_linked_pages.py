"""Learning from examples whose values are on their records' own pages."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import pagelog
from pagelog.cli.main import main
from pagelog.learning.examples import NotOnPage
from tests.fetch.server import Reply, Server
from tests.learning.detail_sites import BASE, JOBS, TEAMS, crawl, fetcher, framed, greenhouse, woocommerce

SITE = greenhouse() | woocommerce()


def learn(path, *records, site=SITE):
    return pagelog.learn([(fetcher(site)(BASE + path), records)], fetch=fetcher(site))


@pytest.mark.parametrize("path", ["/jobs/", "/jobs.json"])
@pytest.mark.parametrize(
    "records",
    [
        [{"title": "Data Engineer", "phone": "0113 496 0100", "team": "Platform"}],
        [{"link": "/jobs/400", "phone": "0113 496 0100", "team": "Platform"}],
        [{"title": "Data Engineer", "team": "Platform"}, {"title": "Product Designer", "team": "Brand"}],
        [{"title": "Data Engineer", "team": "Platform"}],  # the list's filter shows the team too
    ],
)
def test_values_are_found_behind_the_records_link(path, records):
    found = crawl(learn(path, *records), SITE, path)
    assert [(one["link"], one["team"]) for one in found] == [
        (f"{BASE}/jobs/{400 + at}", TEAMS[at % 4]) for at in range(9)
    ]


def test_the_lists_own_values_stay_on_the_list():
    wrapper = learn(
        "/shop/", {"name": "Brass lamp", "price": "21", "code": "H-100", "material": "Brass", "made": "Wales"}
    )
    last = crawl(wrapper, woocommerce(sale=True), "/shop/")[-1]
    assert (last["name"], last["price"].amount, last["code"], last["made"]) == ("Slate board", 18, "H-800", "Wales")
    assert re.search(r"price\(S, X\) +<- item", wrapper.source)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        (
            SITE,
            f'"H-190" is neither in its record on {BASE}/shop/ nor on {BASE}/product/brass-lamp/. The nearest: "H-100"',
        ),
        ({"/shop/": SITE["/shop/"]}, f"own page, {BASE}/product/brass-lamp/, could not be read"),
    ],
)
def test_it_says_what_was_not_found_anywhere(site, message):
    with pytest.raises(NotOnPage, match=re.escape(message)):
        learn("/shop/", {"name": "Brass lamp", "code": "H-190"}, site=site)


@pytest.mark.parametrize(
    ("path", "record"),
    [("/shop/", {"name": "Brass lamp"}), ("/product/brass-lamp/", {"name": "Brass lamp", "code": "X-9"})],
)
def test_nothing_is_fetched_if_the_list_has_all_or_the_page_is_no_list(path, record):
    asked = []
    with suppress(NotOnPage):
        pagelog.learn([(fetcher(SITE)(BASE + path), [record])], fetch=asked.append)
    assert asked == []


def test_the_recipe_of_the_docs(tmp_path, monkeypatch):
    command = re.search(
        "^pagelog (learn .*)", (Path(__file__).parents[3] / "docs" / "details.md").read_text("utf-8"), re.M
    )
    monkeypatch.chdir(tmp_path)
    with Server({path: Reply(text) for path, text in SITE.items()}) as server:
        learned = CliRunner().invoke(main, shlex.split(command[1].replace(BASE, server.url(""))))
        assert (learned.exit_code, len(learned.stdout.splitlines()), len(server.paths)) == (0, 4, 5), learned.output
        whole = CliRunner().invoke(main, ["extract", "teams.elog", server.url("/jobs/")])
    found = [(one["title"], one["team"]) for one in map(json.loads, whole.stdout.splitlines())]
    assert found == [(name, TEAMS[at % 4]) for at, name in enumerate(JOBS)]


def test_a_value_that_the_lists_menu_shows_is_read_on_the_records_page():
    menu = "".join(f'<li><a href="/t/{team}">{team}</a>' for team in TEAMS)
    site = SITE | {
        "/jobs/": re.sub("<select>.*</select>", "", SITE["/jobs/"]).replace("</main>", f"</main><ul>{menu}</ul>")
    }
    found = crawl(learn("/jobs/", {"title": "Product Designer", "team": "Brand"}, site=site), site, "/jobs/")
    assert [one["team"] for one in found] == [TEAMS[at % 4] for at in range(9)]


@pytest.mark.parametrize("path", ["/", "/all.json"])
@pytest.mark.parametrize("more", [{}, {"weight": "9 kg"}])
@pytest.mark.parametrize(
    "row",
    ["<table><tr><th>Material<td>{}</table>", "<p>Material: {}</p>", "<p><b>Material</b> {}</p>"],
)
def test_a_whole_value_on_the_records_page_wins_over_a_part_of_its_title(row, more, path):
    goods = {"Oak stool": "Oak", "Desk lamp": "Brass", "Big red jug": "Clay", "Throw": "Wool", "Frying pan": "Iron"}
    links = {name: f"/p/{at}" for at, name in enumerate(goods)}
    cards = "".join(f'<li class="card"><h2><a href="{link}">{name}</a></h2></li>' for name, link in links.items())
    site = {
        "/": framed("Shop", f"<ul>{cards}</ul>"),
        "/all.json": json.dumps([{"title": name, "url": BASE + link} for name, link in links.items()]),
    }
    for name, link in links.items():
        site[link] = framed(name, f"<h1>{name}</h1><p>Weight: {len(name)} kg</p>{row.format(goods[name])}")
    found = crawl(learn(path, {"title": "Oak stool", "material": "Oak"} | more, site=site), site, path)
    assert {one["title"]: one["material"] for one in found} == goods
