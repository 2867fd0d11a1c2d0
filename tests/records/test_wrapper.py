import pytest

import pagelog
from pagelog.records.wrapper import LATER, Failure, Problem, Request, deliver, drive

SITE = "http://shop.example/"
WRAPPER = """
page(S, X) <- getDocument(S = $1, X)
page(S, X) <- next(_, S), getDocumentOfHref(S, X)
next(S, X) <- page(_, S), subelem(S, .a, X)
item(S, X) <- page(_, S), subelem(S, .li, X)
name(S, X) <- item(_, S), subelem(S, .b, X)
@hide next
"""
FIRST = pagelog.Page("<li><b>Cup</b></li><a href=2>next</a>", SITE)
SECOND = pagelog.Page("<li><b>Jug</b></li>", SITE + "2")


def names(records):
    return [found.record["name"] for found in records]


@pytest.mark.parametrize(
    ("second", "expected", "problems"),
    [
        (SECOND, ["Cup", "Jug"], []),
        (None, ["Cup"], []),
        (Failure("HTTP 500"), ["Cup"], [Problem("page", "HTTP 500", SITE + "2")]),
    ],
)
def test_a_request_is_answered_with_a_page_a_failure_or_nothing(second, expected, problems):
    run = pagelog.compile(WRAPPER).start(SITE)
    assert names(drive(run, lambda request: FIRST if request.url == SITE else second)) == expected
    assert run.problems == problems


def test_a_run_goes_on_once_a_deferred_answer_is_delivered():
    run = pagelog.compile(WRAPPER).start(SITE)
    assert names(drive(run, lambda request: FIRST if request.url == SITE else LATER)) == ["Cup"]
    deliver(run, Request(SITE + "2"), SECOND)
    assert names(drive(run, lambda _: LATER)) == ["Jug"]
