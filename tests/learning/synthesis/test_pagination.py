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
