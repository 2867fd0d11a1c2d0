import json

import pytest

from pagelog.fetch.browser.exchanges import Exchange
from pagelog.fetch.browser.list_end import Loading, judge
from pagelog.fetch.http import HttpRequest, Response

PLAIN, SCROLL = Loading(), Loading(scrolled=True)
BUTTON, NO_BUTTON = Loading(clicked=True, button_found=True), Loading(clicked=True)
ERROR = {"fehler": "Bitte später"}


def items(start, stop, name="Lamp"):
    return [{"id": 7000 + n, "title": f"{name} no. {n}", "stock": "In stock"} for n in range(start, stop)]


def cards(start, stop):
    card = "<div class=card><a href=/p/{0}>Lamp no. {0}</a><p>In stock</p></div>"
    return "".join(card.format(n) for n in range(start, stop))


def batch(start, stop, **fields):
    return {"items": items(start, stop), **fields}


def ask(path, answer, round=0, body=None, **headers):
    """An answer is a status, a text, data for JSON, or None for no answer."""
    request = HttpRequest(
        f"https://shop.example{path}", 0, "POST" if body else "GET", body and json.dumps(body).encode()
    )
    status, text = (answer, "") if isinstance(answer, int) else (200, answer)
    text = text if isinstance(text, str) else json.dumps(text)
    return Exchange(request, None if answer is None else Response(request.url, status, headers, text.encode()), round)


def pages(*answers, first=1):
    return [ask(f"/api?page={n}", answer, n - 1) for n, answer in enumerate(answers, first)]


def verdict(exchanges, rows, loading=SCROLL, extra=""):
    suggestions = "".join(f"<li>{item['title']}" for item in items(0, 4, "Rug"))
    html = f"<nav><a href=/>Home</a></nav><main>{cards(0, rows)}</main><ul>{suggestions}</ul>{extra}"
    return judge(exchanges, Response("https://shop.example/", 200, {}, html.encode()), loading)


def outcome(exchanges, *more):
    found = verdict(exchanges, *more)
    unexcused = any(each.failed and each not in found.excused for each in exchanges)
    return "fails" if found.failure or unexcused else "doubt" if found.doubt else "whole"


A, B = batch(0, 10), batch(10, 20)
LISTS = {
    "error object": (pages(A, ERROR), 10, "fails"),
    "errors in an array": (pages(A, {"errors": [{"message": "No"}]}), 10, "fails"),
    "HTML for JSON": (pages(A, "<h1>Inventaire</h1>"), 10, "fails"),
    "cut body": (pages(A, json.dumps(B)[:90]), 10, "fails"),
    "no body": (pages(A, ""), 10, "fails"),
    "no answer": (pages(A, None), 10, "fails"),
    "500 after a short batch": (pages(A, batch(10, 13), 500), 13, "fails"),
    "gap": (pages(A, ERROR, batch(10, 13)), 13, "fails"),
    "404 after has_more": (pages(batch(0, 10, hasMore=True), 404), 10, "fails"),
    "404 after a cursor": (pages(batch(0, 10, meta={"next_cursor": "x"}), 404), 10, "fails"),
    "404 before the last page": (pages(batch(0, 10, page=1, total_pages=3), 404), 10, "fails"),
    "404 after a link header": ([ask("/a", items(0, 10), link="</a/2>; rel=next"), ask("/a/2", 404)], 10, "fails"),
    "stops below the total": (pages(batch(0, 10, total=26), batch(10, 20, total=26)), 20, "fails"),
    "empty below the total": (pages(batch(0, 10, count=26), batch(0, 0, count=0)), 10, "fails"),
    "rows that were not drawn": (pages(batch(0, 10, more=True), batch(10, 13, more=False), 404), 10, "fails"),
    "empty": (pages(A, batch(0, 0), 404), 10, "whole"),
    "null": (pages(A, {"items": None}), 10, "whole"),
    "204": (pages(A, 204), 10, "whole"),
    "empty after a cursor": (pages(batch(0, 10, next="x"), batch(0, 0, next=None)), 10, "whole"),
    "short": (pages(A, batch(10, 11), 404), 11, "whole"),
    "total": (pages(batch(0, 10, total=20), batch(10, 20, total=20), 404), 20, "whole"),
    "total, with rows in the document": (pages(batch(10, 20, total=20), 404, first=2), 20, "whole"),
    "has_more false": (pages(batch(0, 10, has_more=False), 404), 10, "whole"),
    "no next": (pages(batch(0, 10, links={"next": None}), ERROR), 10, "whole"),
    "asks no more": (pages(A, B), 20, "whole"),
    "retried": ([*pages(A, ERROR), ask("/api?page=2&_=17", B)], 20, "whole"),
    "another list's total": (pages(A, batch(10, 13, brands={"total": 90, "items": []})), 13, "whole"),
    "404 after a full batch": (pages(A, B, 404), 20, "doubt"),
    "a total of each batch": (pages(batch(0, 10, total=10), batch(10, 20, total=10), 404), 20, "doubt"),
    "empty with a new field": (pages(A, batch(0, 0, **ERROR)), 10, "doubt"),
    "ends below the total": (pages(batch(0, 10, total=26), batch(10, 20, total=26, more=False)), 20, "doubt"),
    "first request is an error": (pages(ERROR, first=2), 10, "doubt"),
    "first request is a 404": (pages(404, first=2), 10, "doubt"),
    "first request is empty": (pages(batch(0, 0), first=2), 10, "whole"),
    "markup, then blank": (pages(cards(0, 10), " "), 10, "whole"),
    "markup, then short": (pages(cards(0, 10), cards(10, 11), 404), 11, "whole"),
    "markup, then a notice": (pages(cards(0, 10), "<div class=note>Home</div>"), 10, "doubt"),
    "markup in JSON, then an error": (pages({"html": cards(0, 10)}, ERROR), 10, "fails"),
    "two endpoints": ([ask("/first", batch(0, 10, more=True)), ask("/rest", batch(10, 20, more=False))], 20, "whole"),
}


@pytest.mark.parametrize("loading", [PLAIN, SCROLL, BUTTON], ids=["plain", "scroll", "click"])
@pytest.mark.parametrize(("exchanges", "rows", "expected"), LISTS.values(), ids=LISTS)
def test_the_end_of_a_list(exchanges, rows, expected, loading):
    assert outcome(exchanges, rows, loading) == expected


@pytest.mark.parametrize(
    ("exchanges", "loading", "extra", "expected"),
    [
        ([], NO_BUTTON, "", "doubt"),
        (pages(A), NO_BUTTON, "", "doubt"),
        (pages(batch(0, 10, total=10)), NO_BUTTON, "", "whole"),
        (pages(batch(0, 10, has_more=True)), NO_BUTTON, "", "fails"),
        (pages(batch(0, 40, total=40)), NO_BUTTON, "", "doubt"),  # the page keeps 30 rows back
        (pages(batch(0, 10, total=26)), PLAIN, "", "whole"),
        (pages(batch(0, 10, total=26)), SCROLL, "", "fails"),
        (pages(batch(0, 10, total=26)), SCROLL, "<a href=?page=2>2</a>", "whole"),
        (pages(batch(0, 5), batch(5, 10), 404), Loading(True, True, True, button_gone_in=1), "", "whole"),
        (pages(batch(0, 5), batch(5, 10), 404), Loading(True, True, True, button_gone_in=2), "", "doubt"),
    ],
)
def test_what_was_done_to_load_more(exchanges, loading, extra, expected):
    assert outcome(exchanges, 10, loading, extra) == expected


RUGS = {"items": items(0, 4, "Rug"), "has_more": True}
OTHERS = {
    "cart": ([ask("/cart", 500)], "whole"),
    "cart on the list's path": ([ask("/api?action=cart", ERROR)], "whole"),
    "analytics": ([ask("/collect", 404, 2, body={"ids": [7001, 7002]})], "whole"),
    "polling": ([ask("/news?t=1", {"news": []}), ask("/news?t=2", ERROR), ask("/news?t=3", 503)], "whole"),
    "recommendations": ([ask("/like?page=1", RUGS), ask("/like?page=2", ERROR)], "whole"),
    "listed recommendations": ([ask("/like", batch(2, 6, has_more=True))], "whole"),
    "prices by page": (
        [ask("/prices?page=1", [{"id": 7000 + n} for n in range(10)]), ask("/prices?page=2", 500)],
        "fails",
    ),
    "the rows' prices": ([ask("/prices?ids=7001,7002", 500)], "fails"),
}


@pytest.mark.parametrize(("others", "expected"), OTHERS.values(), ids=OTHERS)
def test_other_requests_beside_a_whole_list(others, expected):
    assert outcome(pages(A, batch(10, 13)) + others, 13) == expected


def test_recommendations_are_not_the_list():
    assert outcome([ask("/like", RUGS)], 10) == "whole"
    assert outcome([ask("/like", RUGS | {"has_more": False}), ask("/api", 500)], 0) == "fails"


def test_queries_that_share_a_path():
    def query(name, answer, **variables):
        return ask("/graphql", answer, body={"operationName": name, "variables": variables})

    def products(start, stop, more):
        edges = [{"node": item} for item in items(start, stop)]
        return {"data": {"products": {"edges": edges, "pageInfo": {"hasNextPage": more, "endCursor": "abc"}}}}

    first, broken = query("List", products(0, 10, True), after=None), {"data": None, "errors": [ERROR]}
    assert outcome([first, query("List", broken, after="abc")], 10, PLAIN) == "fails"
    assert outcome([first, query("List", products(10, 20, False), after="abc"), query("Cart", broken)], 20) == "whole"


def test_a_doubt_names_its_place_and_no_token():
    def doubt(batches, token):
        answers = [*(batch(n * 10, n * 10 + 10) for n in range(batches)), 404]
        return verdict([ask(f"/{token}/api?page={n}", each) for n, each in enumerate(answers)], batches * 10).doubt

    assert doubt(2, "a1") == doubt(2, "b2") != doubt(3, "a1")
    assert "after 2 batches got HTTP 404" in doubt(2, "a1")
