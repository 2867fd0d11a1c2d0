import json

import pytest

from pagelog import Page, discover
from pagelog.learning.discovery import find_lists
from pagelog.learning.discovery.list_candidates import candidate_lists
from pagelog.learning.discovery.page_regions import PageRegions
from pagelog.learning.grid import Grid
from tests.learning.discovery.pages import NAMES, PROSE, column, each, page_of, rows_of

TITLE, NOTE = '<a href="/p/{n}">{name}</a>', "Made by hand in workshop {n}"
CARD = f"<div class=card><h3>{TITLE}</h3><p class=note>{NOTE}</p></div>"
AD = "<div class=promo><b>Free delivery this week</b></div>"
LAYOUTS = {
    "cards": each(CARD),
    "cards with an advert between": each(lambda n: CARD + AD * (n == 3)),
    "a grid split into rows": each(lambda n: "<div class=row>" * (n % 4 == 1) + CARD + "</div>" * (n in (4, 6))),
    "a grid of table cells": "<table>" + each(lambda n: "<tr>" * (n % 3 == 1) + f"<td>{CARD}") + "</table>",
    "no classes": "<ul>" + each(f"<li>{TITLE}<p>{NOTE}</p>") + "</ul>",
    "terms and definitions": "<dl>" + each(f"<dt>{TITLE}<dd>{NOTE}") + "</dl>",
    "headings and paragraphs": "<div>" + each(f"<h3>{TITLE}</h3><p>{NOTE}</p>") + "</div>",
    "two rows a record": "<table>" + each(f"<tr><td>{{n}}.<td>{TITLE}<tr><td><td><small>{NOTE}</small>") + "</table>",
    "lines between breaks": "<div>" + each(f"{TITLE}<br>{NOTE}<br><br>") + "</div>",
    "text beside a link": "<div>" + each(f"{TITLE} {NOTE}<br>") + "</div>",
    "lines that begin with text": "<div>" + each(f"Item no. {{n}}<br>{TITLE}<br>{NOTE}<br><br>") + "</div>",
    "a page that a script reveals": '<div style="display: none">' + each(CARD) + "<br>" * 150 + "</div>",
    "placeholders after the cards": each(CARD) + "<div class=card>Loading</div>" * 2,
    "whole records as links": each(f'<a class=tile href="/p/{{n}}"><h3>{{name}}</h3><p>{NOTE}</p></a>'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_record_gets_its_own_values(layout):
    rows = rows_of(page_of(LAYOUTS[layout]))
    assert [(row["title"], row["link"]) for row in rows] == [(name, f"/p/{n}") for n, name in enumerate(NAMES, 1)]
    assert all(NOTE.format(n=n) in row.values() for n, row in enumerate(rows, 1))


def test_a_table_of_two_unclosed_rows():
    rows = rows_of(Page("<table><tr><td>Tent<tr><td>60 €<tr><td>Stove<tr><td>25 €"), raw=False)
    assert [(row["title"], row["price"].amount) for row in rows] == [("Tent", 60), ("Stove", 25)]


def test_a_folder_listing():
    rows = rows_of(Page("<h1>Files</h1><ul>" + each('<li><a href="notes-{n}.txt">notes-{n}.txt</a>') + "</ul>"))
    assert rows[0] == {"title": "notes-1.txt", "link": "notes-1.txt"}


def test_the_main_list_comes_before_a_side_list():
    side = "<aside><ul>" + each('<li><a href="/n/{n}">News of the day {n}</a> <i>{n} May</i>') + "</ul></aside>"
    main, *others = find_lists(page_of(side + each(CARD)))
    assert [nodes[0].attr("class") for nodes in main.nodes] == ["card"] * 6
    assert [row["title"] for row in main.rows] == NAMES
    assert any(other.rows[0].get("title") == "News of the day 1" and other.score < main.score for other in others)


SUGGESTIONS = "<div class=related>" + each(f"<div><h4>{TITLE}</h4><b>£3.00</b></div>", NAMES[:4]) + "</div>"


@pytest.mark.parametrize(
    "page",
    [
        Page(""),
        Page("<h1>Hold on</h1>"),
        page_of("<p>Nothing was found.</p>"),
        page_of(f"<article>{each(PROSE)}</article>"),
        page_of(f"<article>{each(PROSE)}</article>{SUGGESTIONS}", "<meta property=og:type content=article>"),
        page_of(f"<p class=price>£40.00</p>{PROSE}{SUGGESTIONS}"),
    ],
    ids=["empty", "a notice", "only a menu", "an article", "an article with teasers", "a product with suggestions"],
)
def test_a_page_with_no_list(page):
    assert discover(page) == []


def test_side_lists_can_be_asked_for():
    page = page_of(f"<p class=price>£40.00</p>{PROSE}{SUGGESTIONS}")
    assert any(len(listing.rows) == 4 and listing.score < 0 for listing in find_lists(page, minor=True))


PRODUCTS = [{"name": name, "url": f"/p/{n}", "price": n + 0.5, "kind": "good"} for n, name in enumerate(NAMES, 1)]
LINKED = [{"@type": "Product", "name": p["name"], "url": p["url"], "offers": {"price": p["price"]}} for p in PRODUCTS]
ITEM_LIST = {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": each} for each in LINKED]}


@pytest.mark.parametrize(
    "page",
    [
        page_of(f"<script type=application/ld+json>{json.dumps(ITEM_LIST)}</script>"),
        page_of("".join(f"<script type=application/ld+json>{json.dumps(each)}</script>" for each in LINKED)),
        page_of(f"<div id=app></div><script>window.state = {{shop: {{found: {json.dumps(PRODUCTS)}}}}};</script>"),
        Page(json.dumps({"total": 6, "results": PRODUCTS})),
        Page(json.dumps(PRODUCTS)),
    ],
    ids=["an ItemList", "a script for each", "a literal", "a response", "a bare array"],
)
def test_lists_that_exist_only_as_data(page):
    rows = [{name: value for name, value in row.items() if value} for row in rows_of(page)]
    assert rows == [{"title": p["name"], "link": p["url"], "price": str(p["price"])} for p in PRODUCTS]


def test_the_wrapper_is_short_and_holds_none_of_the_values():
    [wrapper, *_] = discover(page_of(each(CARD) + '<a rel=next href="?page=2">2</a>'))
    assert wrapper.source == discover(page_of(each(CARD, NAMES[::-1]) + '<a rel=next href="?page=3">3</a>'))[0].source
    assert len(wrapper.source.splitlines()) <= 14
    assert 'css(".card")' in wrapper.source
    assert "@key item: link" in wrapper.source


def test_deep_nesting_is_no_trouble():
    assert column(page_of("<div>" * 450 + each(CARD)), "title") == NAMES


def test_a_large_menu_does_not_hide_a_short_table():
    entries = "".join(f'<li><a href="/m/{n}">Office of the registrar, desk {n}</a>' for n in range(12))
    menus = "".join(f"<ul class=m{n}>{entries}</ul>" for n in range(60))
    rows = each(f"<tr><td>{TITLE}<td>2026-03-0{{n}}", NAMES[:3])
    page = Page(f"<nav>{menus}</nav><h1>Rulings</h1><table><tr><td>Title<td>Date{rows}</table>")
    assert column(page, "title") == NAMES[:3]


def test_rows_of_several_tables_get_their_heading_and_not_a_constant_caption():
    def table(day, names):
        rows = each(f'<tr><td><a href="/{day}/{{n}}">{{name}}</a><td>Room {day}{{n}}', names)
        head = "<caption>Lots</caption><tr><th>Title<th>Place"
        return f"<div><div class=group-header>Sale {day}</div><table>{head}{rows}</table></div>"

    rows = rows_of(page_of(table(1, NAMES[:4]) + table(2, NAMES[4:]) + table(3, NAMES[:3])))
    assert [row["section"] for row in rows] == ["Sale 1"] * 4 + ["Sale 2"] * 2 + ["Sale 3"] * 3


RESULT = f"<div class=result><h3>{TITLE}</h3><p class=note>{NOTE}</p></div>"


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (each(RESULT), each(RESULT) + '<div class=result><a href="/q">Related searches</a></div>'),
        (each(CARD) + AD, each(CARD) + "<div class=card>Free delivery</div>"),
        (each(CARD.replace("<a ", "<a itemprop=name ")), each(CARD)),
    ],
    ids=["a box among results", "an advert as a card", "the link loses its hook"],
)
def test_the_wrapper_reads_a_later_page_with_no_problem(first, later):
    found, problems = discover(page_of(first))[0].read(page_of(later), False, None)
    assert ([each.record["title"] for each in found], problems) == (NAMES, [])


def test_no_candidate_pairs_a_record_with_the_start_of_the_next():
    order = "<br>Full court<br><b>CASE-{n}</b><br><ul><b>{name}</b> " + NOTE + "</ul><br><hr>"
    page = Page("<h1>Orders</h1><p>" + each(order))
    tree = page.index.boxes
    firsts = [spans[0] for spans in candidate_lists(tree, Grid.of(page), PageRegions(tree))]
    runs = [[box.tag for box in span if box.tag in ("b", "ul")] for span in firsts]
    assert ["b", "ul"] in runs and ["ul", "b"] not in runs
