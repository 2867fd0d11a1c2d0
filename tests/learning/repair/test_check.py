import json

import pytest

import pagelog
from pagelog.errors import UsageError
from pagelog.page import Page
from pagelog.practice import Shop, wrapper_text
from tests.learning.repair.pages import (
    CARD,
    FIRST,
    OTHERS,
    PAGING,
    RULES,
    URL,
    WRAPPER,
    cards,
    changed,
    each,
    framed,
    tiles,
)

NO_PRICE = CARD.replace("<p class=price>{price}</p>", "")
MORE = '<nav><a class=more href="?page=2">Next</a></nav>'
ARTICLE = "<h1>Rain at last</h1>" + "<p>It rained all week in the hills, and the rivers rose by a metre.</p>"

VERDICTS = {
    "the same page": (cards(), "fits"),
    "other items": (cards(OTHERS), "fits"),
    "one item left": (cards(FIRST[:1]), "fits"),
    "one new item": (cards(OTHERS[:1]), "fits"),
    "one item, with no price": (cards(OTHERS[:1], NO_PRICE), "fits"),
    "every price changed": (cards(changed(FIRST, price="£1,299.00")), "fits"),
    "every price cut, the old one beside it": (
        cards(card=CARD.replace("<p class=price>{price}", "<del>{price}</del><p class=price>£9.99")),
        "fits",
    ),
    "two prices gone": (framed(each(NO_PRICE, FIRST[:2]) + each(CARD, FIRST[2:])), "fits"),
    "three prices crossed out": (
        framed(each(CARD.replace("<p class=price>{price}</p>", "<s>{price}</s>"), FIRST[:3]) + each(CARD, FIRST[3:])),
        "fits",
    ),
    "two prices unreadable": (cards(changed(FIRST[:2], price="Ask us") + FIRST[2:]), "fits"),
    "new markup that the rules still read": (cards(card=CARD.replace("<h2>", "<h2 class=big><i></i>")), "fits"),
    "no items": (cards([]), "empty"),
    "no items, and a notice": (framed("<p class=none>Nothing was found. Try other words.</p>"), "empty"),
    "a block page": (Page("<h1>Hold on</h1>", URL), "blocked"),
    "a blank page": (Page("", URL), "blocked"),
    "another site's article": (Page(ARTICLE, URL), "blocked"),
    "a challenge in the frame": (framed("<form>Type the letters: <input name=letters></form>"), "blocked"),
    "a JSON error": (Page('{"error": "slow down"}', URL), "blocked"),
    "new markup": (tiles(), "redesign"),
    "new markup and other items": (tiles(OTHERS), "redesign"),
    "new markup and one item": (tiles(FIRST[:1]), "redesign"),
    "new markup and one new item": (tiles(OTHERS[:1]), "redesign"),
    "half the items in new markup": (cards(FIRST[:6], after=each(CARD.replace("item", "deal"), FIRST[6:])), "redesign"),
    "the price's class renamed": (cards(card=CARD.replace("=price", "=cost")), "redesign"),
    "the same, in a short list": (cards(OTHERS[:2], CARD.replace("=price", "=cost")), "redesign"),
    "every price gone": (cards(card=NO_PRICE), "redesign"),
    "few of other items priced": (framed(each(CARD, OTHERS[:3]) + each(NO_PRICE, OTHERS[3:])), "fits"),
    "most prices in a new form": (
        framed(each(CARD, OTHERS[:3]) + each(NO_PRICE.replace("</li>", "<b class=cost>{n}</b></li>"), OTHERS[3:])),
        "redesign",
    ),
    "a required field gone": (cards(OTHERS, CARD.replace("h2", "h3")), "redesign"),
    "a second match": (cards(card=CARD.replace("</li>", "<p class=price>£1.00</p></li>")), "redesign"),
    "words for prices": (cards(changed(OTHERS, price="In stock")), "redesign"),
    "the crossed-out price": (
        cards(OTHERS, CARD.replace("<p class=price>{price}</p>", "<s class=price>{price}</s>")),
        "redesign",
    ),
    "one link for all": (cards(changed(OTHERS, link="/basket")), "redesign"),
    "the items only in a script": (framed(f"<script>var items = {json.dumps(FIRST)}</script>"), "redesign"),
}


@pytest.mark.parametrize(("page", "verdict"), VERDICTS.values(), ids=VERDICTS)
def test_verdicts(page, verdict):
    fit = pagelog.check(WRAPPER, cards(), page)
    assert (fit.verdict, fit.ok) == (verdict, verdict in ("fits", "empty"))
    assert bool(fit.reasons) == (verdict != "fits")


def test_a_reason_names_the_field():
    fit = pagelog.check(WRAPPER, cards(), cards(card=CARD.replace("=price", "=cost")))
    assert fit.reasons == ("`price` is still on the page in 12 of 12 known records, but is no longer read.",)


def test_a_field_that_few_had_may_go():
    good = framed(each(CARD, FIRST[:4]) + each(NO_PRICE, FIRST[4:]))
    assert pagelog.check(WRAPPER, good, cards(card=NO_PRICE)).ok


def test_records_that_a_condition_now_leaves_out_are_not_lost():
    wrapper = pagelog.compile(RULES.replace("li.item", "li.item:not(.sold)"))
    new = framed("<ul>" + each(CARD.replace("=item", "='item sold'"), FIRST[:8]) + each(CARD, FIRST[8:]))
    assert pagelog.check(wrapper, cards(), new).ok
    assert pagelog.check(wrapper, cards(), cards(card=CARD.replace("=item", "='item sold'"))).verdict == "empty"


@pytest.mark.parametrize(
    "rule",
    [
        'css("li.item"), X), contains(X, "lamp")',
        '(css("li.item"), [(elementtext, ".*lamp.*")]), X)',
        'css("li.item"), X), contains(X, css(".price"), P), P < 20',
    ],
)
@pytest.mark.parametrize("good", [FIRST, FIRST[2:]])
def test_a_list_in_which_no_record_meets_the_conditions_is_empty(rule, good):
    wrapper = pagelog.compile(RULES.replace('css("li.item"), X)', rule))
    assert pagelog.check(wrapper, cards(good), cards(OTHERS)).verdict == "empty"
    assert pagelog.check(wrapper, cards(good), tiles(OTHERS)).verdict == "redesign"


@pytest.mark.parametrize(
    ("new", "verdict"),
    [(cards([]), "empty"), (cards(), "fits"), (tiles(), "redesign"), (Page("<h1>Hold on"), "blocked")],
)
def test_a_good_page_with_no_records(new, verdict):
    assert pagelog.check(WRAPPER, cards([]), new).verdict == verdict


def test_columns_that_change_places():
    def page(items, order):
        cells = {"Name": "{name}", "Filed": "2024-03-1{n}", "Heard": "2023-01-2{n}"}
        head, row = "".join(f"<th>{name}" for name in order), "".join(f"<td>{cells[name]}" for name in order)
        return framed(f"<table><tr>{head}{each('<tr class=case>' + row, items)}</table>")

    wrapper = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
        case(S, X) <- page(_, S), subelem(S, css("tr.case"), X)
        name(S, X) <- case(_, S), subelem(S, css("td:nth-child(1)"), X)
        filed(S, X) <- case(_, S), subelem(S, css("td:nth-child(2)"), X)""")
    good, new = page(FIRST[:5], ["Name", "Filed", "Heard"]), page(FIRST[5:10], ["Name", "Heard", "Filed"])
    assert pagelog.check(wrapper, good, new).verdict == "redesign"
    assert pagelog.repair(wrapper, good, new).extract(new)[0] == {"name": "Felt basket", "filed": "2024-03-15"}


@pytest.mark.parametrize(
    ("before", "after", "ok"),
    [
        (MORE, MORE, True),
        (MORE, "", True),
        (MORE, MORE.replace("=2", "=2&from=top") + '<a rel=next href="?page=2&from=foot">Next page</a>', True),
        (MORE, MORE.replace("?page=2", "#") + '<a rel=next href="?page=2">Next page</a>', False),
        (MORE, '<nav><a class="on disabled" href="?page=2">Next</a></nav>', True),
        (MORE, MORE.replace("more", "on"), False),
        (MORE, '<a class=on href="?page=2">Carry on</a>', False),
        (MORE, '<a class=more href="/about">More about us</a>' + MORE.replace("more", "on"), False),
        ("", MORE.replace("more", "on"), False),
        (MORE.replace("more", "on"), MORE.replace("more", "on"), True),
    ],
)
def test_the_next_page_rule(before, after, ok):
    assert pagelog.check(pagelog.compile(RULES + PAGING), cards(after=before), cards(after=after)).ok == ok


def test_an_empty_list_may_keep_its_hidden_next_link():
    new = cards([], after='<link rel=next href="?page=2">')
    assert pagelog.check(pagelog.compile(RULES + PAGING), cards(after=MORE), new).verdict == "empty"


ONE = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
    name(S, X) <- page(_, S), subelem(S, css("h2"), X)
    price(S, X) <- page(_, S), subelem(S, css(".price"), X)
    @field price: money optional""")


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (framed("<h2>Amber lamp</h2><p class=price>£18.00</p>"), "fits"),
        (framed("<h2>Amber lamp</h2><p class=price>£18.00</p><p>Was £25.00</p>"), "fits"),
        (framed("<h2>Amber lamp</h2><p class=out>Sold out</p>"), "fits"),
        (framed("<h2>Amber lamp</h2><p class=price>Sold out</p>"), "fits"),
        (framed("<h2>Amber lamp</h2><p class=cost>£18.00</p>"), "redesign"),
        (Page("<h2>Hold on</h2>", URL), "blocked"),
    ],
)
def test_a_page_that_is_one_record(new, verdict):
    assert pagelog.check(ONE, framed("<h2>Amber lamp</h2><p class=price>£25.00</p>"), new).verdict == verdict


def shop_pages(shop, numbers=(0, 1, 2), with_urls=True):
    paths = ["/", "/?page=2", *(f"/item/{shop.items[number].sku}" for number in numbers)]
    return [Page(shop.html(path), "http://shop.example" + path if with_urls else None) for path in paths]


@pytest.mark.parametrize("with_urls", [True, False])
def test_other_list_pages_and_detail_pages(with_urls):
    wrapper, shop = pagelog.compile(wrapper_text()), Shop()
    good, same = shop_pages(shop, with_urls=with_urls), shop_pages(shop, (2, 20, 25), with_urls)
    shop.redesigned = True
    new = shop_pages(shop, (2, 20, 25), with_urls)
    blocks = [Page("<h1>Hold on</h1>", page.url) for page in same]
    assert pagelog.check(wrapper, good, same).verdict == "fits"
    assert pagelog.check(wrapper, good, same[:1] + new[1:2]).verdict == "redesign"
    assert "`stock`" in pagelog.check(wrapper, good, same[:2] + new[2:]).reasons[0]
    assert pagelog.check(wrapper, good, same[:4] + blocks[4:]).verdict == "fits"
    assert pagelog.check(wrapper, good, same[:2] + blocks[2:]).verdict == "blocked"


API = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
    item(S, X) <- page(_, S), subjson(S, "items[*]", X)
    name(S, X) <- item(_, S), subjson(S, "name", X)""")


@pytest.mark.parametrize(
    ("data", "verdict"),
    [
        ({"total": 12, "items": OTHERS}, "fits"),
        ({"total": 0, "items": []}, "empty"),
        ({"error": "slow down"}, "blocked"),
        ({"total": 12, "hits": OTHERS}, "redesign"),
        ({"total": 12, "items": [{"title": item["name"]} for item in FIRST]}, "redesign"),
    ],
)
def test_json(data, verdict):
    good = Page(json.dumps({"total": 12, "items": FIRST}))
    assert pagelog.check(API, good, Page(json.dumps(data))).verdict == verdict


ONTOLOGY = """<LEAF><ENTITY NAME="ITEM" ISLOOP="YES" ROOT="ROOT().DESCENDANT(ALL,LI)">
    <ATTRIBUTE NAME="NAME" SWITCH="NO">CHILD(1,H2)</ATTRIBUTE>
    <ATTRIBUTE NAME="PRICE" SWITCH="NO">CHILD(1,P)</ATTRIBUTE></ENTITY></LEAF>"""


@pytest.mark.parametrize(
    "case", ["other items", "one item left", "no items", "a block page", "new markup", "every price gone"]
)
def test_an_ontology(case):
    wrapper, (page, verdict) = pagelog.compile(ONTOLOGY), VERDICTS[case]
    fit = pagelog.check(wrapper, cards(), page)
    assert fit.verdict == verdict
    assert pagelog.repair(wrapper, cards(), page) is (wrapper if fit.ok else None)


def test_parameters_are_needed_only_by_conditions():
    linked = RULES + 'more(S, X) <- link(_, S), getDocument(url("/find?q={query}"), X)\n'
    assert pagelog.check(pagelog.compile(linked), cards(), cards(OTHERS)).verdict == "fits"
    chosen = pagelog.compile(RULES.replace('"li.item"), X)', '"li.item"), X), contains(X, $word)'))
    assert pagelog.check(chosen, cards(), cards(), {"word": "lamp"}).verdict == "fits"


@pytest.mark.parametrize("pages", [[], 7, None, [None]])
def test_what_is_no_page_is_refused(pages):
    with pytest.raises(UsageError, match="a Page"):
        pagelog.check(WRAPPER, cards(), pages)
