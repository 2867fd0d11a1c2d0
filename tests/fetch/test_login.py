import pytest
from click.testing import CliRunner

import pagelog
from pagelog.cli.main import main
from pagelog.crawling import Crawl
from pagelog.errors import UsageError
from pagelog.fetch import Settings
from pagelog.fetch.errors import LoginError
from tests.fetch.members import FORM, LOGIN, NAMES, PASSWORD, RULES, USER, WRAPPER, MembersShop
from tests.fetch.server import Reply, Server, redirect

DETAILS = """
detail(S, X) <- name(_, S), getDocument(url("/item/{S:-}"), X)
about(S, X)  <- detail(_, S), subelem(S, css("p"), X)
"""


def crawl(shop, text=WRAPPER, password=PASSWORD, **choices):
    given = {"params": {"user": USER}, "secrets": {"SHOP_PASSWORD": password}, "backoff": 0}
    return list(pagelog.crawl(pagelog.compile(text), shop.url("/list?from=0"), **given, **choices))


def names(records):
    return [record["name"] for record in records]


def add_details(shop):
    for name in NAMES:
        page = f"<a class=logout>Log out</a><p>About {name}"
        shop.routes[f"/item/{name.replace(' ', '-')}"] = shop.for_members(lambda page=page: page)


@pytest.mark.parametrize("text", [WRAPPER, RULES + LOGIN], ids=["proof", "no proof"])
def test_logs_in_once_through_the_right_form(text):
    with MembersShop() as shop:
        assert names(crawl(shop, text)) == NAMES
    assert len(shop.attempts) == 1
    assert shop.seen[2].headers["Referer"] == shop.url("/login")


@pytest.mark.parametrize(
    ("text", "stranger"),
    [
        (WRAPPER, redirect("/login?next=/")),
        (WRAPPER, Reply(status=401)),
        (WRAPPER, Reply(status=404)),
        (WRAPPER, "<ul><li><b>Public lamp</b> <i>$99</i></ul><p>Nothing about it"),
        (RULES + LOGIN, redirect("/login?next=/")),
        (RULES + LOGIN, FORM),
    ],
    ids=["redirect", "401", "404", "public page", "redirect, no proof", "form, no proof"],
)
@pytest.mark.parametrize("lifetime", [1, 7])
def test_a_login_that_ends_in_mid_crawl_is_renewed(text, stranger, lifetime):
    with MembersShop(lifetime, stranger) as shop:
        add_details(shop)
        records = crawl(shop, DETAILS + text, concurrency=4)
    assert [record["about"] for record in records] == [f"About {name}" for name in NAMES]
    assert 4 <= len(shop.attempts) <= (5 + len(NAMES)) // lifetime + 1


def test_a_page_that_is_odd_or_gone_costs_no_login():
    problems = []
    with MembersShop() as shop:
        add_details(shop)
        shop.routes["/item/Lamp-3"] = "<p>No way to log out"
        del shop.routes["/item/Lamp-9"]
        records = crawl(shop, DETAILS + WRAPPER, on_problem=problems.append)
    assert [record["name"] for record in records if not record["about"]] == ["Lamp 3", "Lamp 9"]
    assert "nothing that matches 'a.logout'" in str(problems[0]) and "404" in str(problems[1])
    assert len(shop.attempts) == 1


@pytest.mark.parametrize(
    ("answer", "words", "rejected"),
    [
        (None, "did not accept the user name or the password", True),
        (Reply(status=401), "did not accept", True),
        (redirect("/login"), "did not accept", True),
        ("<p>Sorry", "still has nothing that matches", True),
        (Reply(status=503), "HTTP 503", False),
    ],
)
def test_a_failed_login_is_one_error_and_one_try(answer, words, rejected):
    with MembersShop() as shop, pytest.raises(LoginError, match=words) as caught:
        shop.routes["/session"] = answer or shop.routes["/session"]
        crawl(shop, password="wr0ng")
    assert shop.paths.count("/session") == 1
    assert caught.value.rejected == rejected and "wr0ng" not in str(caught.value)


def test_a_password_that_changes_in_mid_crawl_is_tried_once():
    with MembersShop(lifetime=3) as shop, pytest.raises(LoginError):
        add_details(shop)
        first = shop.routes["/list?from=0"]
        shop.routes["/list?from=0"] = lambda seen: setattr(shop, "password", "new") or first(seen)
        crawl(shop, DETAILS + WRAPPER, concurrency=4)
    assert len(shop.attempts) == 2


@pytest.mark.parametrize("way", ["wrapper", "action", "moved form", "307", "get"])
def test_the_password_goes_nowhere_else(way):
    with MembersShop() as shop, Server({"/login": FORM}) as other, pytest.raises(LoginError) as caught:
        shop.routes |= {
            "action": {"/login": FORM.replace("/session", other.url("/session"))},
            "moved form": {"/login": redirect(other.url("/login"))},
            "307": {"/session": redirect(other.url("/session"), 307)},
            "get": {"/login": FORM.replace("method=post", "")},
        }.get(way, {})
        text = WRAPPER.replace('"/login"', f'"{other.url("/login")}"') if way == "wrapper" else WRAPPER
        crawl(shop, text, allowed=[other.url()])
    assert set(other.paths) <= {"/login"}
    assert "c0rrect" not in str(caught.value) + "".join(shop.paths)


def test_only_the_operators_calls_read_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    (path := tmp_path / "shop.elog").write_text(WRAPPER)
    with MembersShop() as shop:
        url = shop.url("/list?from=0")
        with pytest.raises(UsageError, match="SHOP_PASSWORD, which is not set"):
            Crawl(pagelog.compile(WRAPPER), url, params={"user": USER})
        assert names(pagelog.crawl(pagelog.load(path), url, params={"user": USER})) == NAMES
        result = CliRunner().invoke(main, ["extract", str(path), url, "--param", f"user={USER}"])
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, len(NAMES))


def test_a_saved_page_needs_no_password():
    page = pagelog.Page("<li><b>Lamp</b> <i>$4</i>")
    assert names(pagelog.crawl(pagelog.compile(WRAPPER), page, secrets={})) == ["Lamp"]


def test_the_cache_holds_members_pages_and_no_password(tmp_path):
    with MembersShop(lifetime=2) as shop:
        crawl(shop, cache=tmp_path)
        shop.seen.clear()
        assert names(crawl(shop, cache=tmp_path)) == NAMES
        assert not shop.seen
        with pytest.raises(LoginError):
            crawl(shop, password="another's", cache=tmp_path)
    kept = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"c0rrect" not in kept and b"<form" not in kept


def test_settings_do_not_show_the_password():
    login = pagelog.compile(WRAPPER).login
    settings = Settings().logging_in(login, ["https://shop.example/"], {"user": USER}, {"SHOP_PASSWORD": PASSWORD})
    assert PASSWORD not in repr(settings) + repr(settings.accounts)
