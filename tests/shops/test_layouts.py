import re
from itertools import permutations

import pytest

import pagelog
from pagelog import Page
from pagelog.learning.repair import with_both_layouts, with_unread_cards
from pagelog.records.wrapper import drive
from tests.service.sites import WITH_DETAILS, WRAPPER, Site
from tests.shops.catalogue import PRODUCTS, STATES
from tests.shops.themes import THEMES

ORIGIN = "https://shop.example"
JOBS = [
    ("Night baker", "Leeds", "Warm Crust Ltd", "2026-03-02"),
    ("Pastry cook for weddings", "York", "Sugar and Flour", "2026-03-04"),
    ("Van driver", "Hull", "Quick Loaves", "2026-03-09"),
    ("Shop manager", "Ripon", "Daily Bread Ltd", "2026-03-11"),
    ("Senior flour buyer", "Selby", "Mill House Foods", "2026-03-15"),
    ("Oven fitter", "Whitby", "Hot Iron Works", "2026-03-18"),
    ("Trainee cake decorator", "Otley", "Icing Brothers", "2026-03-21"),
]
JOB_WRAPPER = """% Open jobs.
page(S, X)  <- getDocument(S = $1, X)
job(S, X)   <- page(_, S), subelem(S, css("{}"), X)
title(S, X) <- job(_, S), subelem(S, css("{}"), X)  % as the firm words it
link(S, X)  <- job(_, S), subatt(S, css("{}"), href, X) [1, 1]
town(S, X)  <- job(_, S), subelem(S, css("{}"), X)
day(S, X)   <- job(_, S), subelem(S, css("{}"), X)
@key job: link
@field link: url one
@field day: date optional
"""
LINK = '<a href="/job/{n}">{0}</a>'
# The page, a card, and the selectors of JOB_WRAPPER.
JOB_LAYOUTS = {
    "list": (
        "<ul class=jobs>{}</ul>",
        f"<li class=job><h2>{LINK}</h2><p>{{1}}</p> <span>{{2}}</span> <time>{{3}}</time>",
        ("li.job", "h2", "a", "p", "time"),
    ),
    "tiles": (
        "<div class=tiles>{}</div>",
        f'<div class=tile><h2><a href="/firm/{{n}}">{{2}}</a></h2><p>{LINK}</p><i>{{1}}</i> <b>{{3}}</b></div>',
        (".tile", "p", "p a", "i", "b"),
    ),
    "same name": (
        "<ul class=jobs>{}</ul>",
        f'<li class=job><a href="/save/{{n}}">Save</a><h2>{{1}}</h2><p class=role>{LINK}</p><em>{{3}}</em>',
        ("li.job", ".role", ".role a", "h2", "em"),
    ),
    "table": (
        "<table><thead><tr><th>Job<th>Town<th>Day<tbody>{}</table>",
        f"<tr><td>{LINK}<td>{{1}}<td>{{3}}",
        ("tbody tr", "td:nth-child(1)", "a", "td:nth-child(2)", "td:nth-child(3)"),
    ),
    "moved columns": (
        "<table><thead><tr><th>Day<th>Job<th>Town<tbody>{}</table>",
        f"<tr><td>{{3}}<td>{LINK}<td>{{1}}",
        ("tbody tr", "td:nth-child(2)", "a", "td:nth-child(3)", "td:nth-child(1)"),
    ),
}


def jobs(layout, numbers=range(5), odd=None):
    frame, card, _ = JOB_LAYOUTS[layout]
    cards = "".join((odd or {}).get(n, card).format(*JOBS[n], n=n + 101) for n in numbers)
    menu = '<header><a href="/">Bakery jobs</a> <a href="/about">About this board</a></header>'
    return Page(f"{menu}<main>{frame.format(cards)}</main><footer>Posted by the firms</footer>", ORIGIN + "/jobs")


def job_wrapper(layout):
    return pagelog.compile(JOB_WRAPPER.format(*JOB_LAYOUTS[layout][2]))


def listing(theme, products=PRODUCTS, odd=None):
    html = theme.list_page(products, ORIGIN)
    for product, card in (odd or {}).items():
        html = html.replace(theme.card(product), card)
    return Page(html, ORIGIN + theme.list_path)


def discovered(theme):
    """With only the fields that every theme has."""
    lines = pagelog.discover(listing(theme))[0].source.splitlines()
    return pagelog.compile("\n".join(line for line in lines if "vendor" not in line))


@pytest.fixture
def site():
    site = Site(count=12, per_page=8)
    site.server_close()  # only its markup is used
    return site


def pages_of(site, *paths):
    return [Page(site.html(path), ORIGIN + path) for path in paths]


def crawl(wrapper, page_at):
    found = drive(wrapper.start_on(page_at("/")), lambda request: page_at(request.url.removeprefix(ORIGIN)))
    return [each.record for each in found]


@pytest.mark.parametrize("names", list(permutations(THEMES, 2)), ids="-".join)
def test_two_themes_are_read_in_states_that_were_not_seen(names):
    themes = [THEMES[name] for name in names]
    one, other = map(discovered, themes)
    both = with_both_layouts(one, [listing(themes[0])], other, [listing(themes[1])])
    for theme, wrapper in zip(themes, (one, other), strict=True):
        for products in STATES.values():
            page = listing(theme, products)
            assert both.extract(page) == wrapper.extract(page)
        assert pagelog.check(both, listing(theme), listing(theme, STATES["one sale"])).ok


@pytest.mark.parametrize("names", list(permutations(JOB_LAYOUTS, 2)), ids="-".join)
def test_selectors_that_match_other_things_in_the_other_layout_are_guarded(names):
    one, other = names
    both = with_both_layouts(job_wrapper(one), [jobs(one)], job_wrapper(other), [jobs(other)])
    for name in names:
        assert both.extract(jobs(name, range(2, 7))) == job_wrapper(one).extract(jobs(one, range(2, 7)))
        assert pagelog.check(both, jobs(one), jobs(name, range(2, 7))).ok
    assert re.findall("%.*", both.source) == re.findall("%.*", JOB_WRAPPER)


def test_a_third_layout_is_noticed_repaired_and_added():
    both = with_both_layouts(job_wrapper("list"), [jobs("list")], job_wrapper("tiles"), [jobs("tiles")])
    assert pagelog.check(both, jobs("tiles"), jobs("table")).verdict == "redesign"
    repaired = pagelog.repair(both, jobs("tiles"), jobs("table"))
    three = with_both_layouts(both, [jobs("tiles"), jobs("list")], repaired, [jobs("table")])
    assert [three.extract(jobs(name)) for name in ("list", "tiles", "table")] == [both.extract(jobs("list"))] * 3


def test_pagers_and_detail_pages_may_flip_from_page_to_page(site):
    wrapper, paths = pagelog.compile(WITH_DETAILS), ("/", "/page/2", "/item/s1", "/item/s2")
    before, wanted = pages_of(site, *paths), crawl(wrapper, lambda path: pages_of(site, path)[0])
    site.style = "new-"
    after = pages_of(site, *paths)
    both = with_both_layouts(wrapper, before, pagelog.repair(wrapper, before, after), after)

    def flipping(path):
        site.style = "" if site.style else "new-"
        return pages_of(site, path)[0]

    assert crawl(both, flipping) == crawl(both, flipping) == wanted
    assert len(wanted) == 12


@pytest.mark.parametrize("name", ["list", "same name"])
def test_an_emptied_list_is_still_told_from_a_redesign(name):
    both = with_both_layouts(job_wrapper("list"), [jobs("list")], job_wrapper("same name"), [jobs("same name")])
    assert pagelog.check(both, jobs(name), jobs(name, [])).verdict == "empty"
    assert pagelog.check(both, jobs(name), jobs("tiles")).verdict == "redesign"


def test_a_field_that_one_layout_lacks_is_null_there_and_no_longer_required():
    one = pagelog.compile(job_wrapper("list").source + "@field town: one")
    other = pagelog.compile(job_wrapper("tiles").source.replace('css("i"), X)', 'css("p"), X), 0 = 1'))
    both = with_both_layouts(one, [jobs("list")], other, [jobs("tiles")])
    assert [both.extract(jobs(name))[0]["town"] for name in ("list", "tiles")] == ["Leeds", None]
    assert both.schema == other.schema


def test_only_a_rule_that_would_misread_is_guarded():
    both = with_both_layouts(job_wrapper("list"), [jobs("list")], job_wrapper("table"), [jobs("table")])
    assert {rule for name in ("list", "table") for rule in job_wrapper(name).program.rules} == set(both.program.rules)


def test_an_element_and_a_part_of_a_text_may_give_the_same_field():
    one = job_wrapper("list")
    other = pagelog.compile(one.source.replace('css("p"), X)', 'css("u"), U), subtext(U, "in (\\w+)", 1, X)'))
    page = jobs("list", odd=dict.fromkeys(range(5), f"<li class=job><h2>{LINK}</h2><u>in {{1}}</u><time>{{3}}</time>"))
    both = with_both_layouts(one, [jobs("list")], other, [page])
    assert both.extract(page) == both.extract(jobs("list")) == one.extract(jobs("list"))


def test_layouts_that_nothing_tells_apart_give_no_wrapper():
    one = job_wrapper("list")
    other = pagelog.compile(one.source.replace('css("p")', 'css("span")'))
    assert with_both_layouts(one, [jobs("list")], other, [jobs("list")]) is None
    assert with_both_layouts(one, [jobs("list")], pagelog.compile(WRAPPER), [jobs("list")]) is None


def featured(theme, product):
    price = f"{product.price // 100},{product.price % 100:02} €"
    price = price if theme.currency == "EUR" else f"{theme.currency} {product.price / 100:.2f}"
    return (
        f'<article class=spotlight><h2>Our pick</h2><img src="/pictures/{product.slug}.jpg" alt="">'
        f'<p><a href="{theme.path(product)}">{theme.title(product)}</a></p><b class=cost>{price}</b></article>'
    )


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("places", [(0,), (3,), (2, 5, 7)], ids=str)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_featured_cards_are_read_in_every_theme(theme, places, is_known):
    wrapper, odd = discovered(theme), {PRODUCTS[at]: featured(theme, PRODUCTS[at]) for at in places}
    good = listing(theme, [product for product in PRODUCTS if is_known or product not in odd])
    wider = with_unread_cards(wrapper, [good], listing(theme, odd=odd))

    def main(records):
        return [(each["title"], each["link"], each["price"].amount) for each in records]

    assert main(wider.extract(listing(theme, odd=odd))) == main(wrapper.extract(listing(theme)))
    later = listing(theme, odd={PRODUCTS[6]: featured(theme, PRODUCTS[6])})
    assert main(wider.extract(later)) == main(wrapper.extract(listing(theme)))
    for products in STATES.values():
        assert wider.extract(listing(theme, products)) == wrapper.extract(listing(theme, products))
    assert pagelog.check(wider, good, later).ok


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("skus", [("s0",), ("s1", "s4", "s7")], ids=str)
def test_renamed_cards_are_read_by_a_hand_written_wrapper(site, skus, is_known):
    wrapper, [whole] = pagelog.compile(WRAPPER), pages_of(site, "/")
    html = site.html("/")
    for sku in skus:
        html = html.replace(site._card(sku), site._card(sku).replace('class="', 'class="b-'))
    site.items = {sku: item for sku, item in site.items.items() if is_known or sku not in skus}
    page = Page(html, whole.url)
    assert with_unread_cards(wrapper, pages_of(site, "/"), page).extract(page) == wrapper.extract(whole)


URGENT = f"<li class=urgent><h2>Urgent</h2><p>{LINK}</p><b>{{3}}</b> <i>{{1}}</i>"
STARRED = f"<li class=starred><time>{{3}}</time><h3>{LINK}</h3>"


@pytest.mark.parametrize("good", [range(7), range(4)], ids=["known", "new"])
def test_a_field_that_is_not_surely_found_is_null_and_never_wrong(good):
    wrapper, page = job_wrapper("list"), jobs("list", range(7), {4: URGENT, 6: STARRED})
    found = with_unread_cards(wrapper, [jobs("list", good)], page).extract(page)
    wanted = wrapper.extract(jobs("list", range(7)))
    assert found[4]["town"] in ("Selby", None if 4 not in good else "Selby")
    assert [each | {"town": None} for each in found] == [each | {"town": None} for each in wanted]
    assert found[6]["town"] is None


def test_a_row_in_other_markup_is_read():
    row = f"<tr class=new><th>{LINK}<td colspan=2><b>{{1}}</b> <i>{{3}}</i>"
    wrapper = pagelog.compile(job_wrapper("table").source.replace("tbody tr", "tbody tr:has(td a)"))
    page = jobs("table", odd={2: row})
    assert with_unread_cards(wrapper, [jobs("table")], page).extract(page) == wrapper.extract(jobs("table"))


def test_the_wrappers_conditions_on_content_hold_for_the_cards_too():
    wrapper = pagelog.compile(
        job_wrapper("list").source.replace('"li.job"), X)', '"li.job"), X), notcontains(X, "Hull")')
    )
    page = jobs("list", range(7), {2: URGENT, 4: URGENT})
    found = with_unread_cards(wrapper, [jobs("list", range(7))], page).extract(page)
    assert found == wrapper.extract(jobs("list", range(7)))


def test_a_card_without_its_key_gives_no_wrapper(site):
    card = '<li class=pick><h3><a href="/item/s99">Walnut footstool</a></h3><b>£30.00</b>'
    page = Page(site.html("/").replace(site._card("s3"), card), ORIGIN + "/")
    assert with_unread_cards(pagelog.compile(WRAPPER), pages_of(site, "/"), page) is None


def test_a_page_with_no_unread_cards_gives_no_wrapper():
    assert with_unread_cards(job_wrapper("list"), [jobs("list")], jobs("list")) is None
