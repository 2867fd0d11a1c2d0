import pytest

from pagelog.fetch import FetchError, Settings
from pagelog.fetch.sync import fetch
from tests.fetch.server import Server


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        (refresh("0; url=/new"), ["/", "/new"]),
        ("<META CONTENT=\"0;URL='new#top'\" HTTP-EQUIV = Refresh>", ["/", "/new"]),
        ('<base href="/in/">' + refresh("0; url=new"), ["/", "/in/new"]),
        (refresh("5; url=/new"), ["/"]),
        (refresh("0"), ["/"]),
        (refresh("0; url=/#top"), ["/"]),
        (refresh("0; url=shopapp://open"), ["/"]),
        (f"<noscript>{refresh('0; url=/new')}</noscript>", ["/"]),
        (f"<p>Text</p><noscript>{refresh('0; url=/new')}</noscript>", ["/"]),
        (f"<!-- {refresh('0; url=/new')} -->", ["/"]),
    ],
)
def test_only_an_immediate_refresh_to_another_page_is_followed(html, paths):
    with Server({"/": html, "/new": "New", "/in/new": "New"}) as server:
        response = fetch(server.url(), Settings().allowing(server.url()))
    assert (server.paths, response.url) == (paths, server.url(paths[-1]))


@pytest.mark.parametrize(
    ("target", "words"), [("/back", "redirects"), ("/private", "robots.txt"), ("{other}", "not a public address")]
)
def test_a_refresh_keeps_the_rules_of_a_redirect(target, words):
    routes = {"/back": refresh("0; url=/"), "/robots.txt": "User-agent: *\nDisallow: /private"}
    with Server({"/": "secret"}) as other, Server(routes) as server:
        server.routes["/"] = refresh(f"0; url={target.format(other=other.url())}")
        with pytest.raises(FetchError, match=words):
            fetch(server.url(), Settings().allowing(server.url()))
    assert (other.seen, "/private" in server.paths) == ([], False)
