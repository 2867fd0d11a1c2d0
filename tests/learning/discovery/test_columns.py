from datetime import date

import pytest

from pagelog import Page, discover
from pagelog.learning.discovery import find_lists
from tests.learning.discovery.pages import NAMES, column, each, page_of, rows_of

NUMBERS = range(1, 7)


def cards(extra, names=NAMES):
    extras = extra if callable(extra) else lambda n: extra
    return page_of(each(lambda n: f'<div class=card><h3><a href="/p/{{n}}">{{name}}</a></h3>{extras(n)}</div>', names))


def types_of(page):
    return {field.name: field.type for field in discover(page)[0].schema.kinds[0].fields}


def test_columns_are_named_and_typed_and_none_is_constant_or_twice():
    page = cards(
        '<a href="/p/{n}"><img src="/i/{n}.jpg" alt="{name}"></a><span class=a>£{n}.50</span>'
        '<time datetime="2026-03-0{n}">{n} March</time><span class=card__maker>Works {n}</span>'
        "<span>{n}1 reviews</span><button>Add to basket</button>"
    )
    assert types_of(page) == {
        "title": "text",
        "link": "url",
        "price": "money",
        "old_price": "money",
        "in_stock": "bool",
        "max_price": "money",
        "image": "url",
        "date": "date",
        "maker": "text",
        "reviews": "integer",
    }


@pytest.mark.parametrize(
    ("extra", "name", "values"),
    [
        ('<img src="data:," data-src="/m/{n}.jpg">', "image", [f"/m/{n}.jpg" for n in NUMBERS]),
        (
            lambda n: '<img src="/m/{n}.jpg">' if n < 3 else '<img src="/wait.gif" data-src="/m/{n}.jpg">',
            "image",
            [f"/m/{n}.jpg" for n in NUMBERS],
        ),
        ("<div style=\"background: url('/m/{n}.jpg')\"></div>", "image", [f"/m/{n}.jpg" for n in NUMBERS]),
        (
            lambda n: "<p class=maker>Works {n}</p>" * (n % 2),
            "maker",
            ["Works 1", None, "Works 3", None, "Works 5", None],
        ),
        (
            lambda n: "".join(f'<a class=tag href="/t/{t}">{t}</a>' for t in "abc"[: n % 4]),
            "tags",
            [["a"], ["a", "b"], ["a", "b", "c"], [], ["a"], ["a", "b"]],
        ),
        ("<p><b>Weight:</b> {n} kg<br><b>Colour:</b> shade {n}</p>", "colour", [f"shade {n}" for n in NUMBERS]),
        (
            lambda n: "<dl>" + "<dt>Size<dd>{n} m" * (n % 2) + "<dt>Wood<dd>kind {n}</dl>",
            "wood",
            [f"kind {n}" for n in NUMBERS],
        ),
        ("<p>Listed by seller {n} on 2026-03-0{n}</p>", "date", [f"2026-03-0{n}" for n in NUMBERS]),
        ("<p>Town {n} · £{n}.00 · Grade {n}</p>", "price", [f"£{n}.00" for n in NUMBERS]),
        (lambda n: f'<p class="stars stars-{n % 5}"></p>', "rating", list("123401")),
    ],
    ids="lazy half-lazy background missing repeated label terms date-in-text separators stars".split(),  # noqa: SIM905
)
def test_values(extra, name, values):
    assert column(cards(extra), name) == values


@pytest.mark.parametrize(
    ("usual", "reduced"),
    [
        ("<p><span>£{n}.50</span></p>", "<p><s>£9{n}.00</s> <span>£{n}.50</span></p>"),
        ("<p class=price>£{n}.50</p>", "<p class=price><del>£9{n}.00</del> £{n}.50</p>"),
        ("<b class=price>£{n}.50</b>", '<b class="price old">£9{n}.00</b><b class=price>£{n}.50</b>'),
        ("<b class=price>£{n}.50</b>", "<b class=was>£9{n}.00</b><b class=offer>£{n}.50</b>"),
        (
            "<p><span class=amount>£{n}.50</span></p>",
            "<p><del><span class=amount>£9{n}.00</span></del><ins><span class=amount>£{n}.50</span></ins></p>",
        ),
    ],
)
@pytest.mark.parametrize("on_sale", [(2, 5), (1, 2, 4, 6)])
def test_the_price_is_always_the_current_one(usual, reduced, on_sale):
    page = cards(lambda n: reduced if n in on_sale else usual)
    assert column(page, "price") == [f"£{n}.50" for n in NUMBERS]
    assert column(page, "old_price") == [f"£9{n}.00" if n in on_sale else None for n in NUMBERS]


@pytest.mark.parametrize("reduced", ["<s>£99.00</s> £{n}.50", "<del><b>£99.00</b></del> <b>£{n}.50</b>"])
def test_a_struck_price_on_a_later_page_is_never_the_price(reduced):
    wrapper = discover(cards("<p><b>£{n}.50</b></p>"))[0]
    assert all(not row["price"] or row["price"].amount < 99 for row in wrapper.extract(cards(f"<p>{reduced}</p>")))


def test_words_in_a_price_s_place_are_no_price():
    page = cards(lambda n: "<p class=price>Sold out</p>" if n == 2 else "<p class=price>Now £{n}.50</p>")
    found, problems = discover(page)[0].read(page)
    assert [str(each.record["price"]) for each in found[:3]] == ["1.50 GBP", "None", "3.50 GBP"]
    assert problems == []


def test_a_labelled_list_of_values_is_one_column():
    page = cards(lambda n: "<p>Topics: " + " ".join(f'<a href="/t/{t}">{t}</a>' for t in "abc"[: n % 3 + 1]) + "</p>")
    assert rows_of(page)[0] == {"title": NAMES[0], "link": "/p/1", "topics": ["a", "b"]}


def test_the_key_is_not_a_link_that_merely_happens_to_differ():
    card = '<div class=card><h3><a href="/p/%d">{name}</a></h3><a class=user href="/u/{n}">User {n}</a></div>'
    assert discover(page_of(each(lambda n: card % min(n, 5))))[0].schema.kinds[0].key == ("title",)


def test_a_price_in_pieces():
    prices = column(cards("<p class=cost><span>$</span><span>1{n}</span><sup>99</sup></p>"), "price", raw=False)
    assert [str(price.amount) for price in prices] == [f"1{n}.99" for n in NUMBERS]


def test_a_title_that_is_cut_short_is_read_whole():
    def card(n):
        return f'<li><h3><a href="/p/{n}" title="{{name}}">{NAMES[n - 1][:5] + " ..." if n % 2 else "{name}"}</a></h3>'

    assert rows_of(page_of(f"<ol>{each(card)}</ol>")) == [{"title": NAMES[n - 1], "link": f"/p/{n}"} for n in NUMBERS]


def test_stressed_words_stay_in_their_text():
    page = cards(lambda n: "<p>" + "A <b>fine</b> piece, " * (n % 3) + "number {n} of <b>fine</b> make</p>")
    assert list(rows_of(page)[0].values())[2:] == ["A fine piece, number 1 of fine make"]


@pytest.mark.parametrize("cell", ["th", "td"])
def test_a_table_keeps_its_headers_when_its_columns_move(cell):
    def table(*order):
        parts = {"Name": '<a href="/p/{n}">{name}</a>', "In stock": "{n}", "Added on": "1{n} March 2026"}
        head = "".join(f"<{cell}>{header}" for header in order)
        return page_of(f"<table><tr>{head}" + each("<tr>" + "".join(f"<td>{parts[h]}" for h in order)) + "</table>")

    wrapper = discover(table("Name", "In stock", "Added on"))[0]
    rows = wrapper.extract(table("Added on", "Name", "In stock"))
    assert len(rows) == 6
    assert rows[0] == {
        "name": NAMES[0],
        "link": "https://shop.example/p/1",
        "in_stock": 1,
        "added_on": date(2026, 3, 11),
    }


def test_records_get_the_heading_of_their_group():
    item = '<li><a href="/p/{n}">{name}</a> <span>Made in workshop {n}</span></li>'
    groups = each(lambda n: "<h2>Room {n}</h2><ul>" * (n % 3 == 1) + item + "</ul>" * (n % 3 == 0))
    assert column(page_of(groups), "section") == ["Room 1"] * 3 + ["Room 4"] * 3


def test_a_field_that_a_later_page_lacks_breaks_no_count():
    wrapper = discover(cards("<p class=price>£{n}.50</p><p class=maker>Works {n}</p>"))[0]
    found, problems = wrapper.read(cards(""))
    assert (len(found), problems) == (6, [])


@pytest.mark.parametrize(
    ("extra", "name", "values"),
    [
        ("<p>Filed Mar {n}, 2026</p>", "date", [f"Mar {n}, 2026" for n in NUMBERS]),
        ("<p>Mar {n}, 2026</p>", "date", [f"Mar {n}, 2026" for n in NUMBERS]),
        ("<p>by Maker {n}</p>", "author", [f"Maker {n}" for n in NUMBERS]),
        (lambda n: f'<img src="/m/{n}.jpg" width=70 height={20 * n}>', "image", [f"/m/{n}.jpg" for n in NUMBERS]),
    ],
    ids=["a word before a date", "a month is no such word", "by", "a flat first picture"],
)
def test_values_are_cut_exactly(extra, name, values):
    assert column(cards(extra), name) == values


@pytest.mark.parametrize(
    "heading",
    [
        lambda n: '<a href="/p/{n}">' + "<span class=flag>New listing</span>" * (n in (2, 5)) + "{name}</a>",
        lambda n: '<a href="/p/{n}">{name}</a> <span class=length>{n}:30</span>',
        lambda n: '<a href="/p/{n}">{name}, 2026 WS {n}</a>',
    ],
    ids=["a badge", "a note", "a reference"],
)
def test_a_title_is_given_without_what_stands_beside_it(heading):
    page = page_of(each(lambda n: f"<div class=card><h3>{heading(n)}</h3><p>Made in workshop {{n}}</p></div>"))
    assert column(page, "title") == NAMES
    assert column(page, "link") == [f"/p/{n}" for n in NUMBERS]


def test_a_title_keeps_the_word_that_a_search_marks():
    form = '<div class=card><h3><a href="/p/{n}"><kw>Fine</kw> {name}</a></h3><p>Made in workshop {n}</p></div>'
    assert column(page_of(each(form)), "title") == [f"Fine {name}" for name in NAMES]


def test_results_may_all_have_the_name_that_was_sought():
    page = page_of("<ul>" + each('<li><a href="/p/{n}">Shop</a> <small>{name}</small>') + "</ul>")
    assert column(page, "title") == ["Shop"] * 6


def test_a_cell_is_read_without_its_buttons():
    rows = each('<tr><td><span class=case>S10{n}</span> [<a href="/f/{n}.pdf">PDF</a>]<td>{name}')
    assert column(page_of(f"<table><tr><th>Docket<th>Matter{rows}</table>"), "docket") == [f"S10{n}" for n in NUMBERS]


def test_an_identifier_is_read_from_the_middle_of_a_link():
    page = page_of(each('<div class=card><a href="/goods/B00{n}XYZ/from=list?visit=77">{name}</a> <b>£{n}</b></div>'))
    assert column(page, "id") == [f"B00{n}XYZ" for n in NUMBERS]


def test_prices_are_money_where_they_are_ranges():
    types = types_of(cards("<del>£{n}9.00</del> <span class=price>£{n}.00 - £{n}5.00</span>"))
    assert (types["price"], types["old_price"]) == ("money", "money")


def test_an_icon_is_not_the_image():
    page = cards('<img src="/seller/{n}.png" width=16 height=16><img src="/photo/{n}.jpg" width=300>')
    assert column(page, "image") == [f"/photo/{n}.jpg" for n in NUMBERS]


def test_a_description_is_kept_though_few_records_have_one():
    text = (
        "<p class=about>Number {n} is made by hand in our own workshop, "
        + "from timber that was felled nearby, " * 3
        + "</p>"
    )
    page = cards(lambda n: text * (n < 3), [f"{name} {size}" for name in NAMES for size in "SL"])
    assert sum(map(bool, column(page, "about"))) == 2


def test_a_column_with_a_header_is_kept_though_it_is_constant():
    rows = each("<tr><td>{name}<td>L-10{n}<td>Active")
    page = page_of(f"<table><tr><th>Holder<th>Licence<th>Status{rows}</table>")
    assert column(page, "status") == ["Active"] * len(NUMBERS)


def test_a_count_of_results_is_no_side_list():
    page = Page("<h1>Results</h1><p>Showing <b>1</b> to <b>20</b> of <b>900</b></p>")
    assert "900" not in str([found.rows for found in find_lists(page, minor=True)])
