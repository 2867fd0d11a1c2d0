import json
import pickle
import subprocess
import sys
from decimal import Decimal

import pytest

import pagelog
from pagelog import Page
from pagelog.errors import WrapperError
from pagelog.records.values import Money

START = "page(S, X) <- getDocument(S = $1, X)\n"
ITEM = START + 'item(S, X) <- page(_, S), subelem(S, css("li"), X)\n'
LIST = Page(
    """<ul><li><h2><a href="/jug">Jug</a></h2><p><del>£9.00</del> <ins>£7.00</ins></p></li>
    <li><h2><a href="/mug">Mug</a></h2><p class="offer">£4.50</p></li>
    <li><h2><a href="/pot">Pot</a></h2><p>Sold out</p></li></ul>""",
    "https://shop.example/",
)
OFFERS = [{"name": size, "sku": f"J-{size}", "price": price} for size, price in (("S", "7.00"), ("L", "9.00"))]
PRODUCT = Page(
    f"""<title>Jug</title><script type="application/ld+json">
    {json.dumps({"@type": "Product", "name": "Jug", "offers": [one | {"priceCurrency": "GBP"} for one in OFFERS]})}
    </script><h1>Jug</h1><p class="price">£7.00</p>""",
    "https://shop.example/jug",
)


def roles(parent, *names):
    return "".join(f'{name}(S, X) <- {parent}(_, S), subelem(S, role("{name}"), X)\n' for name in names)


def pounds(amount):
    return Money(Decimal(amount), "GBP")


def column(source, name, page=LIST, **options):
    return [record[name] for record in pagelog.compile(source).extract(page, **options)]


def test_a_role_has_its_own_type():
    wrapper = pagelog.compile(ITEM + roles("item", "link", "price", "old_price"))
    assert [field.type for field in wrapper.schema.kinds[0].fields] == ["url", "money", "money"]
    assert pickle.loads(pickle.dumps(wrapper)).extract(LIST) == [
        {"link": "https://shop.example/jug", "price": pounds(7), "old_price": pounds(9)},
        {"link": "https://shop.example/mug", "price": pounds("4.5"), "old_price": None},
        {"link": "https://shop.example/pot", "price": None, "old_price": None},
    ]


def test_raw_values_are_the_pages_texts():
    source = ITEM + roles("item", "title", "price")
    assert pagelog.compile(source).extract(LIST, raw=True)[0] == {"title": "Jug", "price": "£7.00"}


@pytest.mark.parametrize(("type_", "expected"), [("number", Decimal(7)), ("integer", 7), ("text", "£7.00")])
def test_a_declared_type_wins(type_, expected):
    assert column(ITEM + roles("item", "price") + f"@field price: {type_}", "price")[0] == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('contains(X, role("price"))', ["Jug", "Mug"]),
        ('notcontains(X, role("old_price"))', ["Mug", "Pot"]),
        ('subelem(X, role("price"), P), P < 5', ["Mug"]),
        ('subelem(X, role("in_stock"), A), A = "false"', ["Pot"]),
    ],
)
def test_a_role_in_a_condition(condition, expected):
    item = f'item(S, X) <- page(_, S), subelem(S, css("li"), X), {condition}\n'
    assert column(START + item + roles("item", "title"), "title") == expected


def test_removed_elements_are_not_read():
    source = ITEM + roles("item", "title", "price") + '@remove css(".offer")'
    assert column(source, "price") == [pounds(7), None, None]
    without = ITEM.replace('css("li")', 'without(css("li"), css(".offer"))') + roles("item", "title", "price")
    assert column(without, "price") == [pounds(7), None, None]


@pytest.mark.parametrize("raw", [False, True])
def test_doubt_is_null_and_a_problem(raw):
    page = Page('<title>Jug</title><script>p = {"title": "Jug", "price": 14000}</script><h1>Jug</h1>')
    run = pagelog.compile(START + roles("page", "title", "price")).start_on(page, raw=raw)
    assert [found.record for found in run.records()] == [{"title": "Jug", "price": None}]
    assert [(problem.kind, problem.field) for problem in run.problems] == [("value", "price")]
    assert "'14000' is a script's price that may count cents" in run.problems[0].message


def test_variants_nest_in_the_pages_record():
    variants = roles("page", "price", "variants") + roles("variants", "sku")
    cost = 'cost(S, X) <- variants(_, S), subelem(S, role("price"), X)'
    assert pagelog.compile(START + variants + cost).extract(PRODUCT) == [
        {"price": pounds(7), "variants": [{"sku": "J-S", "cost": pounds(7)}, {"sku": "J-L", "cost": pounds(9)}]}
    ]


def test_one_pattern_serves_a_product_and_its_variants():
    source = START + roles("page", "title", "price", "variants") + roles("variants", "title", "price")
    (record,) = pagelog.compile(source).extract(PRODUCT)
    assert record["variants"] == [{"title": "S", "price": pounds(7)}, {"title": "L", "price": pounds(9)}]
    assert column(source, "variants", Page("<h1>Jug</h1><p>£7.00</p>")) == [[]]


def test_an_unknown_role_is_refused():
    with pytest.raises(WrapperError, match=r"unknown role `prise`\. Did you mean `price`\?"):
        pagelog.compile(START + roles("page", "prise"))


def test_explain_words_a_role():
    words = pagelog.compile(ITEM + roles("item", "price")).explain()
    assert "price (money)\n  The price that a buyer pays now in the item, whatever its markup." in words


def test_a_wrapper_without_roles_does_not_load_their_reader():
    source = START + 'name(S, X) <- page(_, S), subelem(S, css("h1"), X)'
    script = f"import sys, pagelog; pagelog.compile({source!r}).extract(pagelog.Page('<h1>a')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "pagelog.elog.role_paths" in loaded
    assert "pagelog.roles.reader" not in loaded
