import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watch_files.references import Resolver, UnsetVariable, joined, split
from pagelog.service.watch_files.yaml_values import Place

HERE = Place("file", 1)


@pytest.mark.parametrize(
    ("kind", "text", "shown"),
    [
        ("url", "https://ann:p@ss@a.example/x", "https://*@a.example/x"),
        ("url", "https://a.example/?q=lamp&api_key=abc&page=2", "https://a.example/?q=lamp&api_key=*&page=2"),
        (
            "url",
            "https://a.example/?accessToken=a&X-Amz-Signature=b",
            "https://a.example/?accessToken=*&X-Amz-Signature=*",
        ),
        ("url", "https://a.example/x;jsessionid=12#id_token=3", "https://a.example/x;jsessionid=*#id_token=*"),
        ("url", "https://a.example/private-" + "0af3" * 8 + "/basic.ics", "https://a.example/*/basic.ics"),
        ("url", "https://a.example/feed?u=Zk3PqL9xWm2Tb7RcV5nHy", "https://a.example/feed?u=*"),
        ("url", "https://a.example/?keyword=a&author=b&design=c&passenger=2", None),
        ("url", "https://a.example/Brass-Desk-Lamp-With-2-Bulbs/dp/B0C1234567", None),
        ("url", "https://a.example/?access_code=a&inviteCode=b", "https://a.example/?access_code=*&inviteCode=*"),
        ("url", "https://a.example/?AUTHCODE=a&api.code=b", "https://a.example/?AUTHCODE=*&api.code=*"),
        ("url", "https://a.example/?country_code=de&postcode=LS1&accessories=1", None),
        ("url", "https://a.example/?key={mine}", None),
        ("target", "mailto:ann@example.org", None),
        ("target", "tgram://123:abc/456", "tgram://*"),
        ("target", "mailto://ann:pw@example.org", "mailto://*"),
        ("target", "https://ann:pw@a.example:8/hook?x=1", "https://*@a.example:8/*"),
        ("target", "https://a.example?t=1", "https://a.example*"),
        ("database", "postgresql://ann:p@s/s#@db.example/shop", "postgresql://ann:*@db.example/shop"),
        ("database", "mysql://db.example/shop?user=ann&password=pw", "mysql://db.example/shop?user=ann&password=*"),
        ("database", "sqlite:////srv/shop.db", None),
        ("text", 'url("https://a.example/?token=abc&p={N}")', 'url("https://a.example/?token=*&p={N}")'),
        ("text", 'url("/api?apikey=abc")', 'url("/api?apikey=*")'),
        ("text", """xpath("//a[@data-key='x']/@href")""", None),
        ("text", '[(user, "ann"), (password, "pw")]', '[(user, "ann"), (password, "*")]'),
        ("text", '[(password, secret("SHOP_PASSWORD"))]', None),
        ("text", "https://a.example/?key=abc: HTTP 500", "https://a.example/?key=*: HTTP 500"),
    ],
)
def test_secrets_are_taken_out_and_can_be_put_back(kind, text, shown):
    redactor = Redactor("shop")
    redacted = getattr(redactor, kind)(text)
    assert re.sub(r"\$\{WATCH_SHOP_\w+\}", "*", redacted) == (shown or text)
    assert Resolver(redactor.values, {}).one(redacted, None, HERE) == text
    assert Resolver({}, {}).one(redacted, text, HERE) == text


def test_a_parameter_in_a_secrets_place_is_a_secret():
    redactor = Redactor("shop")
    redactor.url("https://a.example/?key={mine}&q={query}")
    assert (redactor.param("mine", "abc"), redactor.param("query", "lamp")) == ("${WATCH_SHOP_MINE}", "lamp")


def test_no_two_watches_share_a_variable():
    names = ["a-b", "a b", "a_b", "лампы", "столы", "x" * 50, "x" * 51]
    assert len({Redactor(name).whole("pw", "auth") for name in names}) == len(names)


@given(st.lists(st.text("${}A_ ", max_size=8), min_size=1, max_size=3))
def test_any_text_can_stand_between_references(literals):
    parts = [part for literal in literals for part in (literal, "NAME")][:-1]
    assert split(joined(parts)) == parts


def test_which_of_several_like_values_is_meant_is_never_guessed():
    with pytest.raises(UnsetVariable, match="MINE is not set"):
        Resolver({}, {}).many([("x://${MINE}", HERE)], ["x://1", "x://2"])
