import asyncio
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from pagelog.errors import UsageError
from pagelog.fetch import FetchError, Settings, Validators
from pagelog.fetch.client import Fetcher
from pagelog.fetch.failures import retry_after
from pagelog.fetch.politeness import Politeness
from pagelog.fetch.sync import SyncFetcher, fetch
from pagelog.page import text_of
from pagelog.records.wrapper import Request
from tests.fetch.server import Reply, Server, bomb, cut_short, endless, in_turn, redirect, slow


@contextmanager
def site(routes, **settings):
    """A server, and a function that fetches its paths through one fetcher."""
    with Server(routes) as server:
        chosen = Settings(**{"backoff": 0} | settings).allowing(server.url()).trusting(server.url())
        with SyncFetcher(chosen) as fetcher:
            server.fetcher = fetcher
            yield server, lambda path="/", form=None, **more: fetcher.fetch(Request(server.url(path), form), **more)


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
@pytest.mark.parametrize("content_type", ["text/html", "text/html; charset=bogus", 'text/html; Charset="{}"'])
def test_text_is_decoded(encoding, content_type):
    reply = Reply("<p>Crème</p>".encode(encoding), headers={"Content-Type": content_type.format(encoding)})
    with site({"/": reply}) as (_, get):
        assert text_of(get().page().document) == "Crème"


def test_the_headers_charset_wins():
    reply = Reply("<meta charset=utf-8><p>Да".encode("koi8-r"), headers={"Content-Type": "text/html;charset=koi8-r"})
    with site({"/": reply}) as (_, get):
        assert text_of(get().page().document) == "Да"


@pytest.mark.parametrize(
    ("route", "kind", "words", "requests"),
    [
        (Reply(status=404), "status", "HTTP 404 Not Found", 1),
        (Reply(status=401), "status", "--auth", 1),
        (Reply(status=500), "status", "HTTP 500", 3),
        (Reply(status=429), "status", "--delay", 3),
        (Reply(status=304), "status", "HTTP 304", 1),
        (Reply(status=302), "status", "HTTP 302", 1),
        (Reply(status=503, headers={"Retry-After": "3600"}), "status", "3,600 s", 1),
        (cut_short(), "network", "cut short", 3),
        (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "network", "damaged", 3),
        (endless(), "size", "limit of 1 MiB", 1),
        (Reply(b" " * (2**20 + 1)), "size", "--max-bytes", 1),
        (bomb(2**23), "size", "--max-bytes", 1),
        (bomb(2**23, "br"), "size", "--max-bytes", 1),
        (redirect("/"), "redirects", "more than 10 times", 11),
        (redirect("file:///a"), "refused", "only http", 1),
    ],
)
def test_misbehaviour(route, kind, words, requests):
    with site({"/": route}, max_bytes=2**20) as (server, get), pytest.raises(FetchError, match=words) as raised:
        get()
    assert (raised.value.kind, len(server.paths)) == (kind, requests)


def test_a_slow_page_times_out():
    with site({"/": slow()}, timeout=0.05, robots=False) as (_, get), pytest.raises(FetchError, match="--timeout"):
        get()


def test_a_closed_port_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://me:secret@127.0.0.1:{unused.getsockname()[1]}/"
        with pytest.raises(FetchError, match=r"Could not connect to 127.0.0.1:\d+ \(Connection refused") as raised:
            fetch(url, Settings(backoff=0).allowing(url))
    assert "secret" not in str(raised.value) + repr(raised.value)


def test_a_passing_failure_is_tried_again():
    with site({"/": in_turn(Reply(status=500), cut_short(), "ok")}) as (_, get):
        assert get().body == b"ok"


def test_retry_after_pauses_the_whole_host():
    class Recording(Politeness):
        async def pause(self, host, seconds):
            pauses.append((host, seconds))

    async def get(url):
        async with Fetcher(Settings(backoff=0).allowing(url), Recording(2)) as fetcher:
            return await fetcher.fetch(Request(url))

    pauses = []
    with Server({"/": in_turn(Reply(status=429, headers={"Retry-After": "7"}), "ok")}) as server:
        assert asyncio.run(get(server.url())).body == b"ok"
    assert pauses == [(f"127.0.0.1:{server.server_port}", 7)]


def test_a_host_that_asks_for_a_long_wait_is_left_alone():
    with site({"/": Reply(status=429, headers={"Retry-After": "600"}), "/b": "ok"}) as (server, get):
        for path in ("/", "/b"):
            with pytest.raises(FetchError, match="--max-wait"):
                get(path)
    assert server.paths == ["/"]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("5", 5),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("soon", None),
        ("²", None),
    ],
)
def test_retry_after(header, seconds):
    assert retry_after(header, now=100) == seconds


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        ("User-agent: *\nDisallow: /a", False),
        ("\ufeffUser-agent: pagelog\r\nDisallow: /", False),
        ("User-agent: other\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nAllow: /a$", True),
        (Reply(status=403), True),
        (Reply(status=500), False),
        (redirect("/robots.txt"), True),
    ],
)
def test_robots(robots, allowed):
    with site({"/robots.txt": robots, "/a": "ok"}) as (server, get):
        try:
            get("/a")
        except FetchError as error:
            assert error.kind == "robots"
    assert server.paths == ["/a"] * allowed


def test_robots_is_read_once_and_holds_after_a_redirect():
    routes = {"/robots.txt": "User-agent: *\nDisallow: /private", "/": "ok", "/go": redirect("/private")}
    with site(routes) as (server, get), pytest.raises(FetchError, match="--ignore-robots"):
        get(), get("/go")
    assert [seen.path for seen in server.seen] == ["/robots.txt", "/", "/go"]
    assert server.seen[0].headers["User-Agent"].startswith("Pagelog/")


def test_credentials_stay_with_their_origin():
    given = {"headers": (("x-key", "k"),), "cookies": (("id", "7"),), "auth": ("me", "pw")}
    with Server({"/": "ok"}) as other:
        routes = {"/": redirect(other.url())}
        with site(routes, allowed=frozenset({other.url()}), **given) as (server, get):
            get()
            server.fetcher.fetch(Request(other.url()))
    names = ("X-Key", "Cookie", "Authorization")
    assert [server.seen[-1].headers[name] for name in names] == ["k", "id=7", "Basic bWU6cHc="]
    assert {seen.headers[name] for seen in other.seen for name in names} == {None}


def test_cookies_last_and_the_servers_replace_the_given():
    routes = {"/": redirect("/in", **{"Set-Cookie": "id=a/b=="}), "/in": "ok"}
    with site(routes, cookies=(("id", "old"), ("keep", "x/y"))) as (server, get):
        assert get().url == server.url("/in")
    assert sorted(server.seen[-1].headers["Cookie"].split("; ")) == ["id=a/b==", "keep=x/y"]


@pytest.mark.parametrize(
    ("status", "then"), [(303, ("GET", b"")), (302, ("GET", b"")), (307, ("POST", b"q=cr%C3%A8me"))]
)
def test_a_form_is_posted(status, then):
    with site({"/": redirect("/found", status), "/found": "ok"}, robots=False) as (server, get):
        get(form=(("q", "crème"),))
    assert [(seen.method, seen.body) for seen in server.seen] == [("POST", b"q=cr%C3%A8me"), then]
    assert server.seen[0].headers["Content-Type"] == "application/x-www-form-urlencoded"


def test_a_form_is_never_posted_on_to_another_origin():
    with Server() as other, site({"/": redirect(other.url(), 307)}, allowed=frozenset({other.url()})) as (_, get):
        with pytest.raises(FetchError, match="HTTP 307"):
            get(form=(("password", "x"),))
        assert other.seen == []


def test_validators_give_304_only_for_the_page_that_they_came_from():
    def page(seen):
        return Reply(status=304) if seen.headers["If-None-Match"] == '"1"' else Reply("ok", headers={"ETag": '"1"'})

    with site({"/": in_turn(redirect("/a"), redirect("/a"), redirect("/b")), "/a": page, "/b": page}) as (_, get):
        validators = get().validators
        assert [get(validators=validators).status for _ in range(2)] == [304, 200]
        assert get("/a", validators=Validators('"1"')).status == 304


def test_send_is_one_plain_try():
    routes = {"/robots.txt": "User-agent: *\nDisallow: /", "/": Reply(status=204), "/moved": redirect("/")}
    with site(routes | {"/down": Reply(status=500)}) as (server, _):
        server.fetcher.send(server.url(), "POST", b"{}", {"Content-Type": "application/json"})
        for path in ("/moved", "/down"):
            with pytest.raises(FetchError):
                server.fetcher.send(server.url(path), "POST", b"{}")
        server.fetcher.send(server.url("/moved"))
    assert [seen.path for seen in server.seen] == ["/", "/moved", "/down", "/moved", "/"]
    assert (server.seen[0].body, server.seen[0].headers["Content-Type"]) == (b"{}", "application/json")


def test_the_cache_works_offline(tmp_path):
    routes = {"/": redirect("/a"), "/a": Reply("é\n", headers={"Set-Cookie": "id=secret"}), "/down": Reply(status=500)}
    with site(routes, cache=tmp_path, tries=1) as (server, get):
        first = get()
        for path in ("/gone", "/down"):
            with pytest.raises(FetchError):
                get(path)
    offline = Settings(cache=tmp_path)  # the guard would refuse any request
    again = fetch(server.url(), offline)
    assert (again.url, again.body, again.media_type) == (first.url, first.body, "text/html")
    for path, words in (("/gone", "404"), ("/down", "Refused")):
        with pytest.raises(FetchError, match=words):
            fetch(server.url(path), offline)
    assert all(b"secret" not in file.read_bytes() and file.stat().st_mode & 0o077 == 0 for file in tmp_path.iterdir())


def test_the_cache_tells_forms_apart_and_refetches_a_damaged_file(tmp_path):
    with site({"/": lambda seen: seen.body}, cache=tmp_path) as (server, get):
        assert [get(form=(("q", word),)).body for word in "aba"] == [b"q=a", b"q=b", b"q=a"]
        for file in tmp_path.iterdir():
            file.write_bytes(file.read_bytes()[:-1])
        assert get(form=(("q", "a"),)).body == b"q=a"
    assert len(server.paths) == 3


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the test's certificate")
def test_tls_is_verified(tmp_path):
    pem = tmp_path / "site.pem"
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with Server({"/": "ok"}, tls=context) as server:
        with pytest.raises(FetchError, match=r"certificate is not trusted \(self.signed"):
            fetch(server.url(), Settings().allowing(server.url()))
        assert fetch(server.url(), Settings(verify_tls=False).allowing(server.url())).body == b"ok"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"concurrency": 0}, "--concurrency must be at least 1"),
        ({"delay": float("nan")}, "--delay"),
        ({"headers": (("X", "a\r\nHost: b"),)}, "line break"),
        ({"cookies": (("a b", "c"),)}, "cannot be the name"),
        ({"proxy": "socks5://me:secret@proxy.example"}, "^socks5://proxy.example: .* only http"),
    ],
)
def test_wrong_settings(settings, words):
    with pytest.raises(UsageError, match=words):
        Settings(**settings)
