from dataclasses import fields

import pytest

import pagelog
from pagelog.errors import UsageError
from pagelog.fetch import Settings

WRAPPER = 'page(S, X) <- getDocument(S = $1, X)\nname(S, X) <- page(_, S), subelem(S, css("p"), X)\n'
OWN = ["params", "raw", "url", "jobs", "on_problem", "secrets", "assume_complete"]


@pytest.mark.parametrize("value", [object(), [3], b"3"], ids=["object", "list", "bytes"])
@pytest.mark.parametrize("name", [field.name for field in fields(Settings)] + OWN)
def test_every_keyword_says_what_it_takes(name, value):
    with pytest.raises(UsageError, match=f"`{name}` takes "):
        pagelog.crawl(WRAPPER, "<p>Lamp", **{name: value})


@pytest.mark.parametrize(
    "wrong",
    [
        {"headers": "a: b"},
        {"headers": {"a": 1}},
        {"max_pages": "3"},
        {"auth": "a:b"},
        {"robots": "no"},
        {"tries": None},
    ],
)
def test_likely_mistakes(wrong):
    with pytest.raises(UsageError, match="` takes "):
        pagelog.read_page("<p>Lamp", **wrong)


def test_the_usual_forms_pass(tmp_path):
    right = {"headers": [("a", "b")], "cookies": None, "auth": ["a", "b"], "delay": 0, "cache": str(tmp_path)}
    assert len(list(pagelog.crawl(WRAPPER, "<p>Lamp", max_pages=None, **right))) == 1
