import json

import pytest

import pagelog
from pagelog.page import Page
from pagelog.practice import Shop, wrapper_text
from tests.learning.repair.pages import (
    CARD,
    FIRST,
    OTHERS,
    PAGING,
    RULES,
    TILE,
    URL,
    WRAPPER,
    cards,
    changed,
    each,
    framed,
    tiles,
    wanted,
)

ROW = '<tr><td>{price}<td><a href="{link}">{name}</a>'
RUN = '<dt><a href="{link}">{name}</a><dd>{price}'
DEAL = '<li class=deal><h4><a href="{link}">{name}</a></h4><i>{price}</i>'
SALE = TILE.replace("<b class=cost>", "<del>£999.00</del><b class=cost>")
CUT = [item | {"price": f"£{3 + item['n']}.25"} for item in FIRST]

REDESIGNS = {
    "the same items": (tiles(), FIRST),
    "other items": (tiles(OTHERS), OTHERS),
    "some of each, in another order": (tiles(OTHERS[:4] + FIRST[::-2]), OTHERS[:4] + FIRST[::-2]),
    "every price changed too": (tiles(CUT), CUT),
    "one class renamed": (cards(card=CARD.replace("=price", "=cost")), FIRST),
    "a table": (framed(f"<table><tr><th>Price<th>Item{each(ROW, OTHERS)}</table>"), OTHERS),
    "runs of siblings": (framed(f"<dl>{each(RUN)}</dl>"), FIRST),
    "a crossed-out price beside the real one": (tiles(OTHERS, SALE), OTHERS),
    "a second list of other things": (tiles(after=each(TILE.replace("=tile", "=advert"), OTHERS)), FIRST),
}


@pytest.mark.parametrize(("page", "items"), REDESIGNS.values(), ids=REDESIGNS)
def test_redesigns(page, items):
    mended = pagelog.repair(WRAPPER, cards(), page)
    assert mended.extract(page, raw=True) == wanted(items)
    assert mended.schema == WRAPPER.schema


DOUBTS = {
    "a block page": Page("<h1>Hold on</h1>", URL),
    "the prices dropped": tiles(tile=TILE.replace("{price}", "")),
    "two like lists of other items": tiles(OTHERS[:6], after=f"<hr><ol>{each(DEAL, OTHERS[6:])}</ol>"),
    "two prices, and nothing to tell them apart": tiles(
        OTHERS,
        TILE.replace("</div>", "<b class=other>£1{n}.75</b></div>").replace("<b class=cost>", "<i>·</i><b class=cost>"),
    ),
    "a list of something else": framed(
        each('<p class=post><a href="/blog/{n}">What we did in week {n}</a> <i>{n} May</i>')
    ),
    "one unknown item": tiles(OTHERS[:1]),
}


@pytest.mark.parametrize("page", DOUBTS.values(), ids=DOUBTS)
def test_it_stops_when_in_doubt(page):
    assert pagelog.repair(WRAPPER, cards(), page) is None


def test_a_row_that_says_the_list_is_empty_is_ruled_out():
    empty = framed("<ul><li class=item>Nothing was found.</li></ul>")
    fit = pagelog.check(WRAPPER, cards(), empty)
    assert (fit.verdict, fit.gives_blanks, fit.ok) == ("empty", True, False)
    mended = pagelog.repair(WRAPPER, cards(), empty)
    assert (mended.extract(empty), mended.extract(cards())) == ([], WRAPPER.extract(cards()))
    assert pagelog.check(mended, cards(), empty).verdict == "empty"


def test_a_pager_is_found_in_the_last_run_of_a_flat_list():
    flat = '<h3><a href="{link}">{name}</a></h3><p>{price}</p>'
    new = framed(each(flat) + '<div><a href="?page=2">Next</a></div>')
    good = cards(after='<a class=more href="?page=2">Next</a>')
    mended = pagelog.repair(pagelog.compile(RULES + PAGING), good, new)
    assert (mended.extract(new), '"Next"' in mended.source) == (WRAPPER.extract(cards()), True)


def test_a_stray_match_does_not_pass_for_the_list():
    stray = f"<aside><div><ol>{each(CARD, OTHERS[:1])}</ol></div></aside>"
    good, new = cards(after=stray), cards([], after=stray)
    assert not pagelog.check(WRAPPER, good, new).ok
    assert pagelog.repair(WRAPPER, good, new) is None


def test_a_second_list_that_the_rule_now_matches_is_ruled_out():
    ranges = each("<li class=item><p class=price>£{n}0.00</p>", FIRST[1:5])
    new = cards(after=f"<aside><ol>{ranges}</ol></aside>")
    assert pagelog.repair(WRAPPER, cards(), new).extract(new, raw=True) == wanted(FIRST)


def test_a_text_that_few_records_had_is_not_guessed_at():
    def page(card, extra, items):
        return framed(each(card.replace("</a>", "</a>" + extra), items[:4]) + each(card, items[4:]))

    wrapper = pagelog.compile(RULES + 'note(S, X) <- item(_, S), subelem(S, css(".care-note"), X)')
    card = '<li class=item><a href="{link}"><h2>{name}</h2></a><p class=price>{price}</p></li>'
    good = page(card, "<i class=care-note>Wipe the {name} dry</i>", FIRST)
    assert pagelog.repair(wrapper, good, page(TILE, "<u class=x>Rate the {name} now</u>", OTHERS)) is None
    new = page(TILE, "<u class=tile-note>Keep the {name} dry</u>", OTHERS)
    assert pagelog.repair(wrapper, good, new).extract(new)[0]["note"] == "Keep the Maple board dry"


def test_no_known_record_is_left_out():
    items = [
        item | {"name": f"{item['name']} {size}", "link": item["link"] + size} for size in "SMLX" for item in FIRST
    ]
    odd = '<div class=lead><span><a href="{link}">{name}</a></span><b class=cost>{price}</b></div>'
    new = framed(f"<section>{each(TILE, items[:2])}{each(odd, items[2:3])}{each(TILE, items[3:])}</section>")
    assert pagelog.repair(WRAPPER, cards(items), new).extract(new, raw=True) == wanted(items)


def test_it_stops_if_the_wrapper_never_fitted():
    assert pagelog.repair(WRAPPER, tiles(), tiles(OTHERS)) is None


@pytest.mark.parametrize("page", [cards(OTHERS), cards([])])
def test_a_wrapper_that_fits_is_given_back(page):
    assert pagelog.repair(WRAPPER, cards(), page) is WRAPPER


def test_every_class_is_renamed_and_two_items_have_no_price():
    items = changed(FIRST[:2], price="") + FIRST[2:]
    good = Page(cards(items).source.replace("<p class=price></p>", ""), URL)
    new = Page(good.source.replace("class=", "class=v2-"), URL)
    assert pagelog.repair(WRAPPER, good, new).extract(new) == WRAPPER.extract(good)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_broken_rules_change(newline):
    extras = (
        '@ignore price\n@locale en-GB\n@rename name: "Name"\n@login "/in" [(user, "me"), (password, secret("SHOP"))]\n'
    )
    text = (RULES + PAGING + extras).replace("\n", newline)
    mended = pagelog.repair(pagelog.compile(text), cards(), cards(card=CARD.replace("h2", "h3")))
    assert mended.source == text.replace('css("h2")', 'css("h3")')


@pytest.mark.parametrize(
    ("condition", "items"),
    [
        (', hasProperty(X, elementtext, "[A-CM-O].*")', FIRST),
        (', hasProperty(X, elementtext, "[A-CM-O].*")', OTHERS),
        (" [1, 3]", FIRST),
        (" [1, 3]", OTHERS),
    ],
)
def test_a_rule_keeps_its_conditions(condition, items):
    wrapper = pagelog.compile(RULES.replace('"li.item"), X)', '"li.item"), X)' + condition))
    assert pagelog.repair(wrapper, cards(), tiles(items)).extract(tiles(items), raw=True) == wanted(items[:3])


def test_a_mark_that_no_record_has_any_more_is_not_dropped():
    wrapper = pagelog.compile(RULES.replace('"li.item"), X)', '"li.item"), X), contains(X, css(".in-stock"))'))
    assert pagelog.repair(wrapper, cards(card=CARD.replace("</li>", "<i class=in-stock></i></li>")), cards()) is None


def test_records_that_the_markup_marked_stay_left_out():
    def page(card, mark, items):
        return framed(each(card.replace("</a>", f"</a><i class={mark}>Ad</i>"), items[:3]) + each(card, items[3:]))

    wrapper = pagelog.compile(RULES.replace('"li.item"), X)', '"li.item"), X), notcontains(X, css(".ad"))'))
    good, same, other = page(CARD, "ad", FIRST), page(TILE, "paid", FIRST), page(TILE, "paid", OTHERS)
    assert pagelog.repair(wrapper, good, same).extract(same, raw=True) == wanted(FIRST[3:])
    assert pagelog.repair(wrapper, good, other) is None


@pytest.mark.parametrize(
    "paging",
    [PAGING, PAGING.replace("OfHref", "").replace('subelem(S, css("a.more")', 'subatt(S, css("a.more"), href')],
)
@pytest.mark.parametrize("link", ['<a class=on href="?page=2">Next</a>', '<a class=on href="?page=2">Carry on</a>'])
def test_the_next_page_rule(paging, link):
    new = tiles(after=link)
    mended = pagelog.repair(pagelog.compile(RULES + paging), cards(after='<a class=more href="?page=2">More</a>'), new)
    assert [request.url for request in mended.start_on(new).wanted()] == [URL + "?page=2"]


def test_a_hidden_link_to_a_detail_page():
    wrapper = pagelog.compile(
        RULES + 'way(S, X) <- item(_, S), subelem(S, css("h2 a"), X)\n'
        "detail(S, X) <- way(_, S), getDocumentOfHref(S, X)\n"
        'blurb(S, X) <- detail(_, S), subelem(S, css("p"), X)\n@hide way'
    )
    requests = pagelog.repair(wrapper, cards(), tiles()).start_on(tiles()).wanted()
    assert [request.url for request in requests] == [URL + item["link"][1:] for item in FIRST]


def test_records_inside_records():
    def page(template, size):
        sizes = "".join(size.format(f"Size {{n}}{word}", f"£{{n}}.{n}5") for n, word in enumerate(("-small", "-large")))
        return framed(each(template.replace("{price}", sizes)))

    wrapper = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
        item(S, X) <- page(_, S), subelem(S, css("li.item"), X)
        name(S, X) <- item(_, S), subelem(S, css("h2"), X)
        offer(S, X) <- item(_, S), subelem(S, css(".offer"), X)
        size(S, X) <- offer(_, S), subelem(S, css("i"), X)
        price(S, X) <- offer(_, S), subelem(S, css("u"), X)""")
    good = page(CARD, "<span class=offer><i>{}</i><u>{}</u></span>")
    new = page(TILE, "<span class=kind><em>{}</em><small>{}</small></span>")
    assert pagelog.repair(wrapper, good, new).extract(new) == wrapper.extract(good)


def test_a_value_from_the_heading_above():
    def page(heading, template, items, year):
        parts = (f"<{heading}>{n + 1} May {year}</{heading}>" + each(template, items[n::3]) for n in range(3))
        return framed("".join(parts))

    wrapper = pagelog.compile(RULES + 'day(S, X) <- item(_, S), subelem(S, nearest(css("h3")), X)')
    new = page("h4", TILE, OTHERS, 2025)
    days = [record["day"] for record in pagelog.repair(wrapper, page("h3", CARD, FIRST, 2024), new).extract(new)]
    assert days == [f"{n} May 2025" for n in (1, 2, 3) for _ in range(4)]


def test_json():
    wrapper = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
        item(S, X) <- page(_, S), subjson(S, "items[*]", X)
        name(S, X) <- item(_, S), subjson(S, "name", X)""")
    good = Page(json.dumps({"items": FIRST}))
    new = Page(json.dumps({"hits": [{"id": item["n"], "title": item["name"]} for item in FIRST]}))
    assert pagelog.repair(wrapper, good, new).extract(new) == wrapper.extract(good)


ONE = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
    name(S, X) <- page(_, S), subelem(S, css("h2"), X)
    price(S, X) <- page(_, S), subelem(S, css(".price"), X)
    @field price: money one""")


@pytest.mark.parametrize(
    ("content", "path", "price"),
    [
        ("<h3>Amber lamp</h3><b>£25.00</b><p>Delivery: <i>£4.00</i>", "", "£25.00"),
        ("<h3>Amber lamp</h3><b>£18.00</b>", "", "£18.00"),
        ("<h3>Amber lamp</h3><del>£25.00</del><b>£18.00</b>", "", "£18.00"),
        ("<h3>Amber lamp</h3><b>£18.00</b> Was: <i>£25.00</i>", "", "£18.00"),
        ("<h3>Birch stool</h3><b>£18.00</b>", "stool", None),
    ],
)
def test_a_page_that_is_one_record(content, path, price):
    new = framed(content, path)
    mended = pagelog.repair(ONE, framed("<h2>Amber lamp</h2><p class=price>£25.00</p>"), new)
    assert (mended and mended.extract(new, raw=True)) == (price and [{"name": "Amber lamp", "price": price}])


@pytest.mark.parametrize("back", [False, True])
def test_the_practice_shop_is_mended_whole(back):
    def sample(*numbers):
        paths = ["", "?page=2", *(f"item/{shop.items[number].sku}" for number in numbers)]
        return [Page(shop.html("/" + path), shop.url + path) for path in paths]

    with Shop() as shop:
        wrapper, good = pagelog.compile(wrapper_text()), sample(0, 1, 2)
        records = list(pagelog.crawl(wrapper, shop.url))
        shop.redesigned = True
        assert 'css(".stock")' in pagelog.repair(wrapper, good, sample()[:1]).source
        mended = pagelog.repair(wrapper, good, sample(1, 2, 3))
        if back:
            good, shop.redesigned = sample(0, 1, 2), False
            mended = pagelog.repair(mended, good, sample(0, 1, 2))
        assert list(pagelog.crawl(mended, shop.url)) == records
