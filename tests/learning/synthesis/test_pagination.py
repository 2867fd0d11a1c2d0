from urllib.parse import urljoin

import pytest

from pagelog.learning.model import ColumnPlan, Plan, RuleBody, css
from pagelog.learning.synthesis.pagination import next_link, next_page
from pagelog.page import Page

LAST = 4


def numbers(current, link, mark, separator=" "):
    return separator.join((mark if n == current else link).format(n=n) for n in range(1, LAST + 1))


def worded(form):
    back = '<a href="?p={}">« Previous</a>'
    return lambda n: back.format(n - 1) * (n > 1) + form.format(n=n + 1) * (n < LAST)


A, LI = '<a href="?p={n}">{n}</a>', '<li><a href="?p={n}">{n}</a></li>'
PAGERS = {
    "rel": worded('<a rel="nofollow next" href="?p={n}">more</a>'),
    "rel in the head": worded('<link rel=next href="?p={n}">'),
    **{
        word: worded(f'<a href="?p={{n}}">{word}</a>')
        for word in (
            "Next",
            "next page »",
            "Next 20 results",
            "Nächste Seite",
            "Page suivante",
            "Siguiente ›",
            "下一页",
        )
    },
    **{word: worded(f'<a href="?p={{n}}">{word}</a>') for word in ("次へ", "Следующая", "다음", "← Older posts")},
    "a class on the parent": worded('<li class=next><a href="?p={n}"><svg></svg></a></li>'),
    "a label with the number": worded('<a aria-label="Go to next page, page {n}" href="?p={n}"></a>'),
    "an image": worded('<a href="?p={n}"><img alt="Next" src="n.gif"></a>'),
    "an arrow beside the last page's": worded('<div class=pager><a href="?p={n}">›</a><a href="?p=4">»</a></div>'),
    "numbers, the current one bold": lambda n: numbers(n, A, "<b>{n}</b>"),
    "numbers, the current one plain": lambda n: numbers(n, A, "{n}", " | "),
    "numbers, the current one a link": lambda n: numbers(n, LI, '<li class=active><a href="?p={n}">{n}</a></li>'),
    "numbers, and an arrow to the end": lambda n: numbers(n, A, "<span>{n}</span>") + '<a href="?p=4">»</a>',
}


def page_of(pager, number=1):
    return Page(f"<h2>Item {number}</h2><div>{pager}</div>", url=f"https://shop.example/list?p={number}")


@pytest.mark.parametrize("start", [1, 2])
@pytest.mark.parametrize("name", PAGERS)
def test_the_rule_leads_through_every_page_and_ends(name, start):
    rule = next_page(page_of(PAGERS[name](start), start))
    wrapper = Plan((RuleBody(css("h2")),), (ColumnPlan("title", (RuleBody(),)),), next_page=rule).wrapper()
    wanted = [wrapper.start_on(page_of(PAGERS[name](n), n)).wanted() for n in range(1, LAST + 1)]
    assert [[request.url[-3:] for request in each] for each in wanted] == [["p=2"], ["p=3"], ["p=4"], []]


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="#">Next</a>',
        '<a href="javascript:go(2)">Next</a>',
        '<a href="?p=1">Next</a>',
        '<a href="https://elsewhere.example/">Next</a>',
        '<a href="/films/7">Next of kin</a>',
        '<div class=carousel><a class=next href="/slide/2">›</a></div>',
        '<a href="/about">»</a>',
        '<a href="/size/2">2</a> <a href="/size/3">3</a>',
    ],
)
def test_other_links_are_not_followed(markup):
    assert next_page(page_of(markup)) == ()


def test_a_record_that_is_called_next_is_not_the_next_page():
    page = page_of('<p><a href="/brand/next">Next</a></p>')
    assert next_link(page).attr("href") == "/brand/next"
    assert next_link(page, page.document.select("p")) is None


def icons(form, back="<svg></svg>", on="<svg></svg>", absent="", address="?p={}".format):
    def pager(n):
        links = [
            f'<a class=k3x href="{address(to)}">{icon}</a>' if 1 <= to <= LAST else absent
            for to, icon in ((n - 1, back), (n + 1, on))
        ]
        ends = [f'<a class=k3x href="{address(to)}"><svg></svg></a>' for to in (1, LAST)]
        markup = form.format(*links, *ends, n=n, span=f"{2 * n - 1}–{2 * n}")
        url = "https://shop.example/list/"
        return Page(f"<h2>Cup {n}</h2><h2>Jug {n}</h2>{markup}", url=urljoin(url, address(n)) if n > 1 else url)

    return pager


ICON_PAGERS = {
    "around a counter": icons("<nav>{0}<span>Page {n} of 4</span>{1}</nav>"),
    "after a counter": icons("<div class=zz9><b>{n} / 4</b>{0}{1}</div>"),
    "before a counter": icons("<div>{0}{1}<i>Seite {n} von 4</i></div>"),
    "with first and last": icons("<nav>{2}{0} {n} of 4 {1}{3}</nav>"),
    "in a list": icons("<ul><li>{0}<li>{n} sur 4<li>{1}</ul>"),
    "an offset": icons("<p>{span} of 8 {0}{1}</p>", address=lambda n: f"?start={2 * n - 2}"),
    "a range, and numbered pages": icons("<p>{span} of 8 {0}{1}</p>", address="?page={}".format),
    "a number in the path": icons("<nav>{0}{1}</nav>", absent="<span></span>", address="/list/page/{}/".format),
    "a bare number in the path": icons("<nav>{0} {n}/4 {1}</nav>", address="/list/{}".format),
    "two drawings": icons("<nav>{0}{1}</nav>", '<i class="i i-l"></i>', '<i class="i i-r"></i>'),
    "two sprites": icons("<nav>{0}{1}</nav>", '<svg><use href="#a"/></svg>', '<svg><use href="#b"/></svg>'),
}


@pytest.mark.parametrize("start", [1, 2, 3])
@pytest.mark.parametrize("name", ICON_PAGERS)
def test_unlabelled_icons_are_told_apart_by_their_addresses(name, start):
    pages = [ICON_PAGERS[name](n) for n in range(1, LAST + 1)]
    rule = next_page(pages[start - 1], pages[start - 1].document.select("h2"))
    wrapper = Plan((RuleBody(css("h2")),), (ColumnPlan("title", (RuleBody(),)),), next_page=rule).wrapper()
    following = [[page.url] for page in pages[1:]] + [[]]
    assert [[request.url for request in wrapper.start_on(page).wanted()] for page in pages] == following
    links = [(page, next_link(page, page.document.select("h2"))) for page in pages]
    assert [[page.absolute(link.attr("href"))] if link else [] for page, link in links] == following


def test_a_lone_icon_does_not_lead_back_to_the_first_page():
    first, last = (
        Page(f'<h2>Cup</h2><nav><a href="?page={to}"><svg></svg></a></nav>', url=f"https://shop.example/{query}")
        for to, query in ((2, ""), (1, "?page=2"))
    )
    wrapper = Plan((RuleBody(css("h2")),), (ColumnPlan("title", (RuleBody(),)),), next_page=next_page(first)).wrapper()
    assert [len(wrapper.start_on(page).wanted()) for page in (first, last)] == [1, 0]


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/list?page=3", '<li class="next disabled"><a href="?page=4">Next</a></li>'),
        ("/list?page=3", '<a rel=next aria-disabled=true href="?page=4">›</a>'),
        ("/list?page=3", '<div class="pager prev-next"><a href="?page=2"><svg></svg></a></div>'),
        ("/list/page/2", '<div class=pager><a class=next href="/list">›</a></div>'),
        ("/list", '<a href="?view=2"><svg></svg></a>'),
        ("/list", '<div class=carousel><a href="?page=2"><svg></svg></a></div>'),
        ("/p/12", '<a href="/p/11"><svg></svg></a><a href="/p/13"><svg></svg></a>'),
        ("/?p=12", '<a href="/?p=13"><svg></svg></a>'),
        ("/product/12", '<a href="/product/13">Next</a>'),
        ("/cup", '<a class=next-product href="/jug">›</a>'),
        ("/cup", '<a rel=next href="/jug">Next article: Jugs</a>'),
        ("/2026/03/oak-and-ash/", '<link rel=next href="/2026/04/on-glazes/">'),
        ("/notes/oak-and-ash", '<a href="/notes/on-glazes">Next »</a>'),
        ("/events/2026/03", '<a class=next href="/events/2026/04">›</a>'),
        ("/events?month=3", '<a href="?month=4">Next</a>'),
        ("/events", '<a class=next title="Next month" href="?m=4">›</a>'),
    ],
)
def test_a_page_with_no_way_on_has_no_next_link(path, markup):
    assert next_link(Page(markup, url="https://shop.example" + path)) is None


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/list", '<a class="btn disabled:opacity-50" href="?page=2">Next</a>'),
        ("/list", '<li class=next-item><a href="?page=2">›</a></li>'),
        ("/list/page/90", '<a href="/list/page/89">Older posts</a>'),
        ("/shop/oak-bowls.html", '<a href="/shop/oak-bowls-p2.html">Next</a>'),
        ("/shop/index.html", '<a href="/shop/page-2.html">Next</a>'),
        ("/events/2026/03", '<a href="/events/2026/03/page/2">Next</a>'),
    ],
)
def test_a_next_link_is_found_in_spite_of_its_looks(path, markup):
    page = Page(markup, url="https://shop.example" + path)
    assert next_link(page) == page.document.select_one("a")
