import pytest

import pagelog
from pagelog.errors import with_hint
from pagelog.fetch import Settings
from pagelog.fetch.app_shell import APP_SHELL, render_hint
from tests.crawling.sites import wrapper
from tests.fetch.server import Server

SCRIPT = "<script src=app.js></script>"
PROSE = "<p>" + "A page with something to say. " * 10


@pytest.mark.parametrize(
    ("html", "hinted"),
    [
        (f"<div id=root></div>{SCRIPT}", True),
        (f"<h1>Shop</h1><p>Loading…{SCRIPT}", True),
        (f"<nav>{PROSE}</nav><div class=x></div><footer>{PROSE}</footer>{SCRIPT}", True),
        (f"<div>{PROSE}</div><div id=app></div>{SCRIPT}", True),
        (PROSE + SCRIPT, False),
        ("<p>No scripts", False),
        ('<p>Data only<script type="application/ld+json">{}</script>', False),
    ],
)
def test_a_shell_gets_a_hint(html, hinted):
    assert ("--render" in with_hint(APP_SHELL, render_hint(pagelog.Page(html), Settings()))) == hinted
    assert not render_hint(pagelog.Page(html), Settings(scroll=True))


def test_a_crawl_with_no_record_gives_the_hint():
    with Server({"/": SCRIPT, "/prose": PROSE}) as server:
        for source, hinted in [(server.url(), True), (pagelog.Page(SCRIPT), True), (server.url("/prose"), False)]:
            problems = []
            assert not list(pagelog.crawl(wrapper(), source, on_problem=problems.append))
            assert ["--render" in str(problem) for problem in problems] == [hinted]
