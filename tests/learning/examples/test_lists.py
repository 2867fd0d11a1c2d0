import json
import os
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelog import Money, Page, learn
from tests.learning.examples.shops import CARD, NAMES, PRICES, cards, each, learned, page_of, rows

WANTED = [{"name": name, "price": price} for name, price in zip(NAMES, PRICES, strict=True)]
PRICE = "£{n}.50"
PAIR = "<div class=cell><b>{name}</b><i>£{n}.50</i></div>"

LAYOUTS = {
    "cards": each(CARD),
    "table": f"<table><tr><th>Item<th>Cost{each('<tr><td>{name}<td>£{n}.50')}</table>",
    "table with a plain header": f"<table><tr><td>Item<td>Cost{each('<tr><td>{name}<td>£{n}.50')}</table>",
    "striped rows": "<table>"
    + each(lambda n: f"<tr class={'odd' if n % 2 else 'even'}><td>{{name}}<td>{PRICE}")
    + "</table>",
    "grid in rows": each(lambda n: "<div class=row>" * (n % 3 == 1) + PAIR + "</div>" * (n % 3 == 0)),
    "grid in a table": "<table>" + each(lambda n: "<tr>" * (n % 3 == 1) + f"<td>{PAIR}") + "</table>",
    "sections": each(lambda n: "<section><h2>Aisle</h2>" * (n % 2) + CARD + "</section>" * (1 - n % 2)),
    "two rows each": f"<table>{each('<tr><td>{name}<tr><td>£{n}.50')}</table>",
    "definitions": f"<dl>{each('<dt>{name}<dd>£{n}.50')}</dl>",
    "headings": each("<h2>{name}</h2><p>Made with care.</p><p class=cost>£{n}.50</p>"),
    "lines": f"<p>{each('Item: {name}<br>Cost: £{n}.50<br><br>')}</p>",
    "one text": f"<ul>{each('<li>{name} - £{n}.50 each')}</ul>",
    "labels": each("<div class=item><b>Name:</b> {name}<br><b>Price:</b> £{n}.50</div>"),
    "attributes": each('<div class=tile data-name="{name}" data-price="£{n}.50"><img src=/i.png></div>'),
    "own text": f"<ul>{each('<li>{name} <span class=price>£{n}.50</span>')}</ul>",
    "hashed classes": each("<div class=css-1x9fk2><p class=sc-bdVaJa>{name}</p><p class=kXjdLw>£{n}.50</p></div>"),
    "an advert among them": each(lambda n: CARD + '<div class="card advert"><p>Try our app</p></div>' * (n == 3)),
    "empty placeholders": each(CARD) + "<div class=card></div>" * 9,
    "a side list": f"<aside><ul>{each('<li><a href=/p/{n}>{name}</a>', NAMES[:4])}</ul></aside>{each(CARD)}",
    "a script": f"<script>var shop = {json.dumps({'menu': [{'name': 'Home'}], 'items': WANTED})};</script>",
    "JSON-LD": '<script type="application/ld+json">'
    + json.dumps({"@type": "ItemList", "itemListElement": [{"@type": "Product", **row} for row in WANTED]})
    + "</script>",
}


@pytest.mark.parametrize("shown", [(0, 3), (1, 2), (4,), range(6)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_some_records_give_them_all(layout, shown):
    assert rows(page_of(LAYOUTS[layout]), *(WANTED[n] for n in shown)) == WANTED


def test_examples_that_are_alone_in_their_group_do_not_make_it_the_record():
    found = [{"name": "Amber lamp", "link": f"/p/{n}"} for n in range(7)]
    line = '<li class=hit><a href="{link}">{name}</a></li>'
    groups = ("".join(line.format(**hit) for hit in group) for group in (found[:1], found[1:6], found[6:]))
    page = page_of("".join(f"<div class=group><h2>Aisle</h2><ul>{group}</ul></div>" for group in groups))
    assert rows(page, *found) == found


def test_a_json_response():
    page = Page(json.dumps({"page": 1, "results": [{"product": row} for row in WANTED]}))
    assert rows(page, WANTED[0], WANTED[2]) == WANTED
    assert rows(Page(json.dumps(WANTED)), WANTED[0], WANTED[2]) == WANTED


@pytest.mark.parametrize("shown", [1, 2])
def test_records_of_two_bare_rows(shown):
    page = Page("<table><tr><td>Tent<tr><td>60 €<tr><td>Stove<tr><td>25 €</table>")
    examples = [{"name": "Tent", "price": "60 €"}, {"name": "Stove", "price": "25 €"}]
    assert learned(page, *examples[:shown]).extract(page) == [
        {"name": "Tent", "price": Money(Decimal(60), "EUR")},
        {"name": "Stove", "price": Money(Decimal(25), "EUR")},
    ]


@pytest.mark.parametrize(
    "image",
    [
        lambda n: '<img src="data:," data-src="/m/{n}.jpg">',
        lambda n: '<img src="/m/{n}.jpg">' if n < 3 else '<img src="data:," data-src="/m/{n}.jpg">',
        lambda n: '<img src="/m/{n}.jpg">' if n > 3 else '<img src="/blank.gif" data-src="/m/{n}.jpg">',
        lambda n: '<span style="background: url(/m/{n}.jpg)"></span>',
    ],
)
def test_images_that_load_late(image):
    page = cards(lambda n: f"<div class=card>{image(n)}<h3>{{name}}</h3></div>")
    wrapper = learned(page, {"name": NAMES[0], "image": "/m/1.jpg"}, {"name": NAMES[1], "image": "/m/2.jpg"})
    assert [row["image"] for row in wrapper.extract(page)] == [f"https://shop.example/m/{n}.jpg" for n in range(1, 7)]


@pytest.mark.parametrize("shown", [(0, 2), (0, 1), (1, 4)])
@pytest.mark.parametrize(
    ("plain", "reduced"),
    [
        ("<span class=price>NOW</span>", "<del>£99.00</del> <span class=price>NOW</span>"),
        ("<span class=price>NOW</span>", "<s class=price>£99.00</s> <span class=price>NOW</span>"),
        ("<span class=price>NOW</span>", "<del><span class=price>£99.00</span></del> <span class=price>NOW</span>"),
        ("<span class=price>NOW</span>", '<span class="price old">£99.00</span> <span class=price>NOW</span>'),
        ("<p class=price>NOW</p>", "<p class=price><del>£99.00</del> NOW</p>"),
        ("<p class=price>NOW</p>", "<p class=price><del>£99.00</del> <ins>NOW</ins></p>"),
        ("<span>NOW</span>", '<span style="text-decoration: line-through">£99.00</span> <span>NOW</span>'),
        ("<span class=price>NOW</span>", "<span class=was-price>£99.00</span> <span class=sale-price>NOW</span>"),
    ],
)
def test_the_price_is_never_the_struck_one(plain, reduced, shown):
    page = cards(
        lambda n: f"<div class=card><h3>{{name}}</h3>{reduced if n in (2, 5) else plain}</div>".replace("NOW", PRICE)
    )
    assert rows(page, *(WANTED[n] for n in shown)) == WANTED


def test_a_badge_that_no_example_has_is_left_out_of_the_title():
    page = cards(lambda n: CARD.replace("{name}", "<span class=badge>New</span>{name}") if n > 4 else CARD)
    assert rows(page, *WANTED[:2]) == WANTED


def test_an_absent_value_is_null_and_takes_no_neighbour():
    page = cards(lambda n: CARD.replace("<p class=price>£{n}.50</p>", "<p class=note>Sold out</p>") if n == 4 else CARD)
    assert [row["price"] for row in rows(page, *WANTED[:2])] == [*PRICES[:3], None, *PRICES[4:]]


def test_a_shortened_title_is_read_from_the_attribute():
    page = cards(lambda n: CARD.replace(">{name}", ' title="{name}">' + ("{name}" if n < 3 else "{name:.4}...")))
    assert rows(page, *WANTED[:2]) == WANTED


@pytest.mark.parametrize(
    "content",
    [
        each(lambda n: f"<h2>Aisle {'ABC'[(n - 1) // 2]}</h2>" * (n % 2) + CARD),
        each(lambda n: f"<div><h2>Aisle {'ABC'[(n - 1) // 2]}</h2>" * (n % 2) + CARD + "</div>" * (1 - n % 2)),
        "<table>"
        + each(lambda n: f"<tr><td colspan=2>Aisle {'ABC'[(n - 1) // 2]}" * (n % 2) + "<tr><td>{name}<td>x")
        + "</table>",
    ],
)
@pytest.mark.parametrize("shown", [(0, 2), (1, 4), (0, 1)])
def test_a_value_from_the_heading_before(content, shown):
    wanted = [{"name": name, "aisle": f"Aisle {'AABBCC'[n]}"} for n, name in enumerate(NAMES)]
    assert rows(page_of(content), *(wanted[n] for n in shown)) == wanted


@pytest.mark.parametrize(
    "form", ["<p class=tags><a>wood</a> <a>no{n}</a></p>", "<p class=tags>wood, no{n}</p>", "<p>wood<br>no{n}</p>"]
)
def test_a_list_of_values(form):
    page = cards(f"<div class=card><h3>{{name}}</h3>{form}</div>")
    wanted = [{"name": name, "tags": ["wood", f"no{n}"]} for n, name in enumerate(NAMES, 1)]
    assert rows(page, *wanted[:2]) == wanted


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("<p>Posted 3 days ago, {n}4 comments</p>", "{n}4"),
        ("<p>No. 24-00{n} (Published)</p>", "24-00{n}"),
        ('<a href="/dp/B0{n}X9RGM/ref=1">See</a>', "B0{n}X9RGM"),
        ('<p class="stars Level{n}"></p>', "Level{n}"),
        ("<p>by Ann {name} | London</p>", "Ann {name}"),
        ('<time datetime="2024-05-0{n}">a while ago</time>', "2024-05-0{n}"),
    ],
)
def test_a_part_of_a_text_or_an_attribute(form, value):
    page = cards(f"<div class=card><h3>{{name}}</h3>{form}</div>")
    wanted = [{"name": name, "part": value.format(n=n, name=name)} for n, name in enumerate(NAMES, 1)]
    wrapper = learned(page, *wanted[:2])
    assert wrapper.extract(page, raw=True) == wanted
    assert wanted[0]["part"] not in wrapper.source


@pytest.mark.parametrize(
    "example",
    [
        {"name": "  OAK\u00a0table ", "price": "£ 1.50", "link": "/p/1"},
        {"name": "oaktable", "price": "£1.5", "link": "https://shop.example/p/1"},
        {"name": "Oak table", "price": "£1,50", "link": "//shop.example/p/1"},
    ],
)
def test_values_may_be_spelt_otherwise(example):
    assert rows(cards(), example)[5] == {"name": NAMES[5], "price": PRICES[5], "link": "/p/6"}


@pytest.mark.parametrize(("day", "amount"), [(date(2024, 5, 1), 10), ("5/1/2024", "10,0"), ("01.05.24", Decimal(10))])
def test_values_as_a_spreadsheet_respells_them(day, amount):
    page = cards(lambda n: f"<div class=card><h3>{{name}}</h3><i>May {n}, 2024</i><b>{9 + n}.{n - 1}0</b></div>")
    last = learned(page, {"name": NAMES[0], "day": day, "amount": amount}).extract(page)[5]
    assert last == {"name": NAMES[5], "day": date(2024, 5, 6), "amount": Decimal("15.50")}


@pytest.mark.parametrize(
    "name", ["page", "item", "next", "subelem", "Price (£)", "1st", 'say "a"', "名前", "value", "X"]
)
def test_a_field_may_have_any_name(name):
    assert [row[name] for row in rows(cards(), {name: NAMES[0], "cost": PRICES[0]})] == NAMES


def test_two_fields_that_agree_in_the_examples_are_not_read_from_one_place():
    page = page_of(f"<table>{each(lambda n: f'<tr><td>{{name}}<td>{n}<td>{n if n < 3 else 9 - n}')}</table>")
    examples = [{"name": NAMES[n], "rank": n + 1, "before": n + 1} for n in (0, 1)]
    assert rows(page, *examples)[5] == {"name": NAMES[5], "rank": "6", "before": "3"}


def test_examples_on_several_pages():
    pages = [page_of(each(CARD, NAMES[:3])), page_of(each(CARD, NAMES[3:]))]
    wrapper = learn([(pages[0], [WANTED[0]]), (pages[1], [{"name": NAMES[3], "price": PRICES[0]}])])
    assert [row["name"] for page in pages for row in wrapper.extract(page)] == NAMES


def test_replies_inside_comments_are_records_too():
    comment = "<div class=comment><b class=who>{name}</b><p class=said>Remark {n}</p>"
    page = cards(lambda n: comment + "</div>" * (2 * (1 - n % 2)))
    wanted = [{"who": name, "said": f"Remark {n}"} for n, name in enumerate(NAMES, 1)]
    assert rows(page, wanted[0], wanted[3]) == wanted


def test_the_wrapper_is_short_and_declares_types_key_and_next_page():
    page = page_of(each(CARD.replace("=card", '="col-md-4 clearfix card"')) + '<a rel=next href="?page=2">Next</a>')
    source = learned(page, {"title": NAMES[0], "link": "/p/1", "price": PRICES[0]}).source
    lines = [" ".join(line.split()) for line in source.splitlines() if line and not line.startswith("next")]
    assert lines == [
        "page(S, X) <- getDocument(S = $1, X)",
        "page(S, X) <- next(_, S), getDocumentOfHref(S, X)",
        'item(S, X) <- page(_, S), subelem(S, css(".card"), X)',
        'title(S, X) <- item(_, S), subelem(S, css("h3 a"), X)',
        'link(S, X) <- item(_, S), subatt(S, css("h3 a"), href, X)',
        'price(S, X) <- item(_, S), subelem(S, role("price"), X)',
        "@hide next",
        "@key item: link",
        "@field item: many",
        "@field title: optional",
        "@field link: url one",
        "@field price: money optional",
    ]


def test_learning_does_not_depend_on_the_hash_seed():
    script = (
        "from tests.learning.examples.test_lists import *\n"
        "for content in list(LAYOUTS.values())[::2]: print(learned(page_of(content), *WANTED[:2]).source)"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in "12"
    )
    assert first.stdout == second.stdout


WORDS = st.text("abcé漢 \"'\\%[]().*+?:,", min_size=1, max_size=8).map(lambda text: " ".join(text.split()))


@settings(max_examples=25)
@given(marker=WORDS, classes=WORDS, tag=st.sampled_from(["p", "span", "x-price", "o:p", "em<in"]))
def test_odd_markup_and_text_still_give_a_wrapper_that_compiles(marker, classes, tag):
    attribute = classes.replace('"', "&quot;")
    price = f'<{tag} data-role="{attribute}">{marker} £{{n}}.50 {marker}</{tag}>'
    form = f'<div class="{attribute}"><h3>{{name}}</h3>{price}</div>'
    assert rows(cards(form), *WANTED[:2]) == WANTED
