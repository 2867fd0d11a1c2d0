import pickle

import pytest

from pagelog.errors import WrapperError
from pagelog.records import regexes
from pagelog.records.regexes import compile_regex


def test_matching_within_bounds():
    regex = pickle.loads(pickle.dumps(compile_regex(r"(\p{Lu}).")))
    assert (regex.groups, regex.pattern) == (1, r"(\p{Lu}).")
    assert regex.fullmatch("xÉ\ny", 1, 3)[1] == "É"
    assert regex.match("xAb") is None
    assert regex.search("xAb").span() == (1, 3)
    assert [found[0] for found in regex.finditer("AbCdEf", 1)] == ["Cd", "Ef"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("(a", "is wrong"),
        ("a{2,1}", "is wrong"),
        ("(?:a{1000}){1000}", "too large"),
        ("((a{100}[)]){100}){100}", "too large"),
        ("(?x) (a{1000}) # many\n {1000}", "too large"),
        ("a{99999999999999}", "too large"),
        ("(" * 2000 + ")" * 2000, "too deeply"),
    ],
)
def test_a_bad_regex_is_refused(text, reason):
    with pytest.raises(WrapperError, match=reason):
        compile_regex(text)


def test_large_upper_bounds_cost_nothing():
    assert compile_regex(r"(?:\w{1,1000} ){1,1000}").fullmatch("a b ")


@pytest.mark.parametrize("method", ["fullmatch", "match", "search", "finditer"])
def test_a_runaway_regex_is_named(method, monkeypatch):
    monkeypatch.setattr(regexes, "TIMEOUT", 0.02)
    with pytest.raises(WrapperError, match=r'"\(a\|aa\)\+\$" ran away'):
        getattr(compile_regex("(a|aa)+$"), method)("a" * 60 + "!")
