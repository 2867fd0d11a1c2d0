import json

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from tests.fetch.server import Reply, Server, redirect

PAGES = {
    "/": '<title>Home</title><a href="a#x"></a><a href="b"></a><a href="old"></a><a href="mailto:a@b.example"></a>',
    "/a": '<title>A</title><a href="/deep"></a><a href="/index.html"></a><a href="moss.pdf"></a><a href="//["></a>',
    "/b": '<title>B</title><iframe src="/M%C3%96SS?utm_source=x"></iframe>',
    "/old": redirect("/b"),
    "/deep": '<title>All about\nMoss</title><a href="/b"></a><a href="/M%C3%96SS"></a>',
    "/M%C3%96SS?utm_source=x": "<p>No title",
}


def run(server, *arguments):
    result = CliRunner().invoke(main, ["map", server.url("/"), *arguments], catch_exceptions=False)
    return result, result.stdout.replace(server.url(""), "")


def test_the_shortest_paths_are_drawn_and_other_sites_are_left_alone():
    with Server({}) as other, Server({**PAGES, "/b": PAGES["/b"] + f'<a href="{other.url("/moss")}"></a>'}) as server:
        result, text = run(server, "about moss", "möss", "127")
    assert text.splitlines() == [
        "Home  /",
        "├── A  /a",
        "│   └── All about Moss  /deep  [about moss]",
        "└── B  /b",
        "    └── /M%C3%96SS?utm_source=x  [möss]",
    ]
    assert (result.exit_code, result.stderr, other.seen) == (0, "2 of 5 pages matched.\n", [])


def test_matches_as_records():
    with Server(PAGES) as server:
        record = json.loads(run(server, "moss", "-f", "jsonl")[1])
    assert record == {"url": "/deep", "title": "All about Moss", "keywords": ["moss"], "path": ["/", "/a", "/deep"]}


@pytest.mark.parametrize(("flags", "status", "pages"), [(["--depth", "0"], 0, 1), (["--max-pages", "2"], 3, 2)])
def test_limits(flags, status, pages):
    with Server(PAGES) as server:
        result, text = run(server, "home", *flags)
    assert (result.exit_code, len(server.paths), text) == (status, pages, "Home  /  [home]\n")


def test_a_dead_link_is_reported():
    with Server({"/": '<a href="gone"></a>'}) as server:
        result, _ = run(server, "moss")
    assert (result.exit_code, "/gone: " in result.stderr) == (3, True)


def test_a_saved_page_is_refused():
    result = CliRunner().invoke(main, ["map", "-", "moss"], input="<p>")
    assert (result.exit_code, "needs the site's URL" in result.stderr) == (2, True)


def test_a_link_that_robots_txt_refuses_or_a_download_is_no_failure():
    routes = {
        "/robots.txt": "User-agent: *\nDisallow: /cart",
        "/": '<a href="cart"></a><a href="get?id=1"></a>',
        "/get?id=1": Reply(bytes(range(256)), headers={"Content-Type": "application/octet-stream"}),
    }
    with Server(routes) as server:
        result, _ = run(server, "moss")
        assert (result.exit_code, result.stderr) == (0, "0 of 1 page matched. robots.txt disallows 1 link.\n")
        server.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
        result, _ = run(server, "moss")
        assert (result.exit_code, "--ignore-robots" in result.stderr) == (1, True)
