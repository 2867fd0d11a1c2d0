"""What a page or an account holder must not be able to do. Every server here is the test's own."""

import html
import os
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.test import Client
from lxml import etree

from pagelog.errors import PagelogError
from pagelog.page import Page
from pagelog.practice import wrapper_text
from pagelog.service.models import Watch
from pagelog.service.web import slow_requests
from pagelog.service.web.alerts import digests
from tests.fetch.server import Server, redirect
from tests.service.web.people import body_of, run, said

MARKUP = '<img src=x onerror=alert(1)>"{{ 6*7 }}'
ROWS = """
page(S, X)  <- getDocument(S = $1, X)
item(S, X)  <- page(_, S), subelem(S, css("li"), X)
title(S, X) <- item(_, S), subelem(S, css("b"), X)
note(S, X)  <- item(_, S), subelem(S, css("i"), X)
link(S, X)  <- item(_, S), subatt(S, css("a"), href, X)
@key item: title
"""


def listing(note):
    row = f"<li><b>{html.escape(MARKUP)}</b><i>{html.escape(note)}</i><a href='javascript:alert(1)'>more</a>"
    return f"<title>{html.escape(MARKUP)}</title><ul>{row}<li><b>Plain</b><i>dull</i></ul>"


def assert_only_text(markup):
    document = Page(markup).document
    assert not document.select("[onerror], [href^=javascript]") and "{{ 6*7 }}" in document.text


def test_a_pages_text_and_a_watchs_name_stay_text_in_every_page_mail_and_feed(ann, smtp, clock, monkeypatch):
    with Server({"/": listing("first")}) as site:
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", site.url("/"))
        assert_only_text(ann.post("/watches/new", url=site.url("/"), wrapper=ROWS).content)
        watch = ann.watch(site.url("/"), f"{MARKUP}\r\nBcc: x@example.org", wrapper=ROWS, targets=[ann.user.email])
        for note in (f"{MARKUP}\x0b\x01", "third"):
            site.routes["/"] = listing(note)
            run(watch)
            ann.api("patch", "/account", {"pace": "hourly"})
    clock.advance(hours=1)
    digests.send_due()

    tails = ["", "/alerts", "/runs", "/wrapper", "/edit", f"/records/{watch.source.records.first().pk}"]
    for path in ["/", "/search", *(f"/watches/{watch.pk}{tail}" for tail in tails)]:
        page = ann.browser.get(path, {"value": MARKUP})
        assert_only_text(page.content)
        assert "script-src 'self';" in page["Content-Security-Policy"]
    assert len(smtp.messages) == 2 and "{{ 6*7 }}" in smtp.messages[0]["Subject"]
    for message in smtp.messages:
        assert_only_text(body_of(message, "html"))
        assert MARKUP in body_of(message) and message["Bcc"] is None
    feed = etree.fromstring(Client().get(ann.api("get", f"/watches/{watch.pk}/feed").json()["url"]).content)
    for entry in feed.iter("{*}entry"):
        assert entry.findtext("{*}title") == f"Changed: {MARKUP}" and entry.find("{*}title").get("type") is None
        assert_only_text(entry.findtext("{*}summary"))
        assert entry.find("{*}link").get("href").startswith("http")


@pytest.mark.parametrize("who", ["ann", "admin"])
def test_nothing_typed_into_the_app_reaches_a_non_public_address(request, who, shop, monkeypatch):
    person = request.getfixturevalue(who)
    with Server({"/": "<p>inside"}) as inside, Server({"/": redirect(inside.url("/"))}) as outside:
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", f"{shop.url} {outside.url('/')}")
        url, watch = inside.url("/"), person.watch(shop.url)
        answers = [
            person.post("/watches/new", url=url),
            person.post("/watches/new", url=outside.url("/")),
            person.post("/shops/new", url=f"{url}?q=a", example="a"),
            person.api("post", "/watches", {"name": "x", "url": url}),
            person.api("post", "/previews", {"url": "", "wrapper": ROWS.replace("$1", f'"{url}"')}),
            person.api("patch", f"/watches/{watch.pk}", {"url": url}),
        ]
        for target in (url, url.replace("http", "json")):
            person.api("post", f"/watches/{watch.pk}/targets", {"url": target})
        errors = [result["error"] for result in person.api("post", f"/watches/{watch.pk}/test").json()]
        refusals = [answer.text for answer in answers] + errors
        assert ["not a public address" in text for text in refusals] == [True] * 8
        assert not inside.seen


def test_no_file_is_read_and_no_database_is_written(ann, shop, tmp_path):
    (file := tmp_path / "private.html").write_text("<li><b>S3CRET</b>")
    attempts = [
        {"url": file.as_uri(), "wrapper": ROWS},
        {"url": str(file), "wrapper": ROWS},
        {"url": "", "wrapper": ROWS.replace("$1", f'"{file.as_uri()}"')},
        {"url": shop.url, "wrapper": f'{ROWS}@concept isSecret: file("{file}")'},
        {"url": shop.url, "database_url": f"sqlite:///{tmp_path}/made.db"},
        {"url": shop.url, "trusted": True},
        {"url": shop.url, "targets": [f"json://example.invalid/?template={file}"]},
    ]
    for attempt in attempts:
        answer = ann.api("post", "/watches", {"name": "x", **attempt})
        assert answer.status_code in (400, 422) and "S3CRET" not in answer.text, attempt
    assert not Watch.objects.exists() and list(tmp_path.iterdir()) == [file]


def test_quotas_for_watches_pages_and_frequency(admin, ann, shop):
    admin.api("patch", "/server", {"most_watches": 1, "most_pages": 3, "least_minutes": 60})
    watch = ann.watch(shop.url, wrapper=wrapper_text())
    assert watch.source.runs.get().pages == 3
    for change in ({"max_pages": 4}, {"schedule": "59m"}, {"schedule": "0,30 7 * * *"}):
        assert "at most" in ann.api("patch", f"/watches/{watch.pk}", change).json()["detail"]
    assert "1 watches at most" in ann.api("post", "/watches", {"name": "Two", "url": shop.url}).text
    assert {ann.api("post", f"/watches/{watch.pk}/run").status_code for _ in range(31)} == {202, 429}
    assert admin.watch(shop.url, schedule="1m", max_pages=500).source.options == {"max_pages": 500}


def test_slow_requests_are_refused_and_not_queued(ann, bob, shop):
    with ExitStack() as held:
        held.enter_context(slow_requests.slot(ann.user))
        assert "still being worked on" in said(ann.post("/watches/new", url=shop.url))
        for number in range(1, slow_requests.SLOTS):
            held.enter_context(slow_requests.slot(SimpleNamespace(pk=-number)))
        assert bob.api("post", "/previews", {"url": shop.url}).status_code == 429
    assert bob.api("post", "/previews", {"url": shop.url}).status_code == 200


def test_a_preview_that_never_ends_is_stopped(environment, ann, settings, monkeypatch):
    settings.PAGELOG_SLOW_SECONDS, over = 1, threading.Event()
    with Server({"/": lambda seen: over.wait() and "late"}) as site:
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", site.url("/"))
        words = said(ann.post("/watches/new", url=site.url("/")))
        over.set()
    assert "was stopped" in words


def test_a_process_that_dies_is_a_message(environment):
    with pytest.raises(PagelogError, match="failed"):
        slow_requests.run_isolated(os._exit, 3)
