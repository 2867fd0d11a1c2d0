import re
from itertools import permutations

import pytest

import pagelog
from pagelog.learning.repair import Mended, mend
from pagelog.page import Page
from pagelog.practice import Shop, wrapper_text
from tests.learning.repair.pages import CARD, FIRST, OTHERS, RULES, TILE, WRAPPER, cards, each, framed, tiles, wanted
from tests.learning.repair.test_check import ONTOLOGY, shop_pages
from tests.shops.catalogue import PRODUCTS, STATES
from tests.shops.themes import THEMES

ORIGIN = "https://shop.example"
MAKER_RULE = 'maker(S, X) <- item(_, S), subelem(S, css("small"), X)\n'
WITH_MAKER = pagelog.compile(RULES + MAKER_RULE)
GOOD = cards(card=CARD.replace("</li>", "<small>Works no. {n}</small></li>"))
NO_PRICE = TILE.replace("<b class=cost>{price}</b>", "")


def listing(name, products=PRODUCTS):
    return Page(THEMES[name].list_page(products, ORIGIN), ORIGIN + THEMES[name].list_path)


def with_makers(items, maker=None):
    return [row | {"maker": maker and maker.format(**item)} for row, item in zip(wanted(items), items, strict=True)]


@pytest.mark.parametrize(("before", "after"), list(permutations(THEMES, 2)))
def test_a_shop_changes_its_theme(before, after):
    wrapper, new = pagelog.discover(listing(before))[0], listing(after, STATES["one sale"])
    mended = mend(wrapper, listing(before), new, needed={"link", "price"})
    right = pagelog.discover(new)[0].extract(new)
    assert mended.lost == (("vendor",) if before == "switched" else ())
    assert mended.wrapper.schema == wrapper.schema
    for record, expected in zip(mended.wrapper.extract(new), right, strict=True):
        assert record == {name: expected.get(name) for name in record}


@pytest.mark.parametrize("items", [FIRST, OTHERS], ids=["the same items", "other items"])
@pytest.mark.parametrize("extra", ["", "<u>Ships in {n} days</u>", "<small>Add to basket</small>"])
def test_a_dropped_field_is_null_whatever_stands_in_its_place(items, extra):
    new = tiles(items, TILE.replace("</div>", extra + "</div>"))
    mended = mend(WITH_MAKER, GOOD, new, needed=["price"])
    assert (mended.lost, mended.wrapper.extract(new, raw=True)) == (("maker",), with_makers(items))
    assert (MAKER_RULE in mended.wrapper.source) == ("small" not in extra)


def test_a_field_that_only_moved_is_not_lost():
    new = tiles(tile=TILE.replace("</div>", "<u>Works no. {n}</u></div>"))
    mended = mend(WITH_MAKER, GOOD, new, needed=())
    assert (mended.lost, mended.wrapper.extract(new, raw=True)) == ((), with_makers(FIRST, "Works no. {n}"))


@pytest.mark.parametrize("items", [FIRST, OTHERS, OTHERS[:5]])
def test_a_field_that_only_vanished_leaves_the_wrapper_as_it_is(items):
    assert mend(WITH_MAKER, GOOD, cards(items), needed=()) == Mended(WITH_MAKER, ("maker",))


@pytest.mark.parametrize("needed", [None, ["maker"]])
def test_a_needed_field_is_never_lost(needed):
    assert mend(WITH_MAKER, GOOD, tiles(), needed=needed) is None
    assert pagelog.repair(WITH_MAKER, GOOD, tiles(), needed=needed) is None


def test_the_key_is_always_needed():
    assert mend(WRAPPER, cards(), tiles(tile=TILE.replace(' href="{link}"', "")), needed=()) is None


def test_a_field_that_another_rule_uses_is_needed():
    wrapper = pagelog.compile(RULES.replace('css(".price"), X)', 'css(".price"), X), maker(S, _)') + MAKER_RULE)
    assert mend(wrapper, GOOD, tiles(), needed=["price"]) is None


def test_a_lost_field_is_no_longer_required():
    wrapper = pagelog.compile(RULES + MAKER_RULE + '@field maker: text one\n@rename maker: "Made by"')
    mended = mend(wrapper, GOOD, tiles(), needed=())
    found, problems = mended.wrapper.read(tiles())
    assert (mended.lost, len(found), problems) == (("Made by",), 12, [])


WRONG_LISTS = {
    "posts": framed(each('<p class=post><a href="/blog/{n}">{name} in the making</a>', OTHERS)),
    "a few items seen lately": framed(f"<p>Closed today.</p><aside>{each(NO_PRICE, FIRST[:4])}</aside>"),
    "those beside a list of others": tiles(
        OTHERS, after=f"<ol>{each('<li><a href={link}>{name}</a>', FIRST[:4])}</ol>"
    ),
}


@pytest.mark.parametrize("page", WRONG_LISTS.values(), ids=WRONG_LISTS)
def test_losses_let_no_wrong_list_pass(page):
    assert mend(WITH_MAKER, GOOD, page, needed=()) is None


def test_a_list_that_lacks_an_unneeded_field_is_still_a_rival():
    rival = each('<li class=deal><h4><a href="{link}">{name}</a></h4><i>{price}</i>', OTHERS[6:])
    new = tiles(OTHERS[:6], TILE.replace("</div>", "<small>Works no. {n}</small></div>"), f"<hr><ol>{rival}</ol>")
    assert mend(WITH_MAKER, GOOD, new, needed=()) is None


def test_the_list_with_more_of_the_fields_is_taken():
    new = tiles(after=f"<ol>{each('<li><a href={link}>{name}</a>')}</ol>")
    assert pagelog.repair(WITH_MAKER, GOOD, new, needed=()).extract(new, raw=True) == with_makers(FIRST)


@pytest.mark.parametrize(
    ("new", "ignored", "verdict"),
    [
        (cards(), [], "redesign"),
        (cards(), ["maker"], "fits"),
        (cards(), ["price"], "redesign"),
        (cards(OTHERS, CARD.replace("</li>", "<small>A</small></li>")), ["maker"], "redesign"),
        (tiles(), ["maker"], "redesign"),
        (cards([]), ["maker", "name", "link", "price"], "empty"),
    ],
)
def test_an_ignored_field_may_be_absent_but_not_wrong(new, ignored, verdict):
    assert pagelog.check(WITH_MAKER, GOOD, new, ignored=ignored).verdict == verdict


def test_a_nested_record_is_lost_whole():
    offers = """offer(S, X) <- item(_, S), subelem(S, css("p.offer"), X)
        size(S, X) <- offer(_, S), subelem(S, css("i"), X)\n"""
    wrapper = pagelog.compile(RULES + offers)
    good = cards(card=CARD.replace("</li>", "<p class=offer><i>Size {n} wide</i></p></li>"))
    assert mend(wrapper, good, tiles(), needed=["price"]).lost == ("offer",)
    assert mend(wrapper, good, tiles(), needed=["offer"]) is None
    assert pagelog.check(wrapper, good, cards(), ignored=["offer"]).verdict == "fits"


def test_a_field_of_a_detail_page():
    wrapper, good = pagelog.compile(wrapper_text()), shop_pages(Shop(), range(6))
    new = [Page(re.sub("<dt>In stock.*?</dd>", "", page.source), page.url) for page in good]
    assert mend(wrapper, good, new, needed=["description"]).lost == ("stock",)
    assert pagelog.check(wrapper, good, new, ignored=["stock"]).ok


def test_an_ontology_may_lose_a_field_that_vanished():
    wrapper, new = pagelog.compile(ONTOLOGY), cards(card=CARD.replace("<p class=price>{price}</p>", ""))
    assert mend(wrapper, cards(), new, needed=["NAME"]) == Mended(wrapper, ("PRICE",))
    assert mend(wrapper, cards(), new) is None
