import pytest

import pagelog
from pagelog import Page
from pagelog.learning.repair import with_next_page
from pagelog.records.wrapper import drive

URL = "https://jobs.example/open"
JOBS = ["Night baker", "Pastry cook", "Van driver", "Shop manager", "Flour buyer", "Oven fitter"]
WRAPPER = """% Open jobs.
list(S, X)  <- getDocument(S = $1, X)  % the first page
job(S, X)   <- list(_, S), subelem(S, css("li"), X)
title(S, X) <- job(_, S), subelem(S, css("h2"), X)
next(S, X)  <- job(_, S), subelem(S, css("p"), X)  % the next step
"""


def page(number, last=3):
    cards = "".join(
        f'<li class=job><h2><a href="/job/{number}{at}">{job}, site {number}</a></h2><p>Call room {at} today</p>'
        for at, job in enumerate(JOBS)
    )
    pager = f'<a href="?page={number + 1}">Next page</a>' * (number < last)
    return Page(f"<h1>Jobs</h1><ul>{cards}</ul>{pager}", URL + f"?page={number}" * (number > 1))


def test_the_wrapper_goes_on_to_the_last_page_and_keeps_its_text():
    wrapper = pagelog.compile(WRAPPER)
    paged = with_next_page(wrapper, page(1))
    found = drive(paged.start_on(page(1)), lambda request: page(int(request.url[-1])))
    assert [each.record for each in found] == [record for n in (1, 2, 3) for record in wrapper.extract(page(n))]
    assert paged.schema == wrapper.schema
    assert set(WRAPPER.splitlines()) < set(paged.source.splitlines())


def test_the_rules_are_those_that_discovery_writes():
    paged = with_next_page(pagelog.discover(page(1, last=1))[0], page(1))
    discovered = pagelog.discover(page(1))[0]
    assert paged.program.rules == discovered.program.rules
    assert set(paged.program.directives) == set(discovered.program.directives)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (WRAPPER, 1),
        (WRAPPER + "@field job: one", 3),
        ('page(S, X) <- getDocument(S = $1, X)\ntitle(S, X) <- page(_, S), subelem(S, css("h1"), X)', 3),
        (WRAPPER.replace("S = $1, X)", 'S = url("/open?page={N}"), X), counter(N, 1, 1)'), 3),
        (
            WRAPPER + "list(S, X) <- more(_, S), getDocumentOfHref(S, X)\n"
            'more(S, X) <- list(_, S), subelem(S, css(".more"), X)\n@hide more',
            3,
        ),
    ],
    ids=["no link", "one record", "no list", "a counter", "a pager"],
)
def test_there_may_be_nothing_to_add(text, last):
    assert with_next_page(pagelog.compile(text), page(1, last)) is None
