import pytest

import pagelog
from pagelog.errors import WrapperError
from tests.elog.running import START, values

V = "v(S, X) <- page(_, S), "
P = V + "subelem(S, .p, X)"


# ‸ marks where the caret must point.
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (V + "‸subelm(S, .p, X)", "unknown name `subelm`. Did you mean `subelem`?"),
        ("v(S, X) <- ‸pgae(_, S), subelem(S, .p, X)", "Did you mean `page`?"),
        (V + "‸subelem(S, X)", "`subelem` takes 3 arguments, but has 2."),
        (V + "subelem(S, .p ‸X)", "expected `,` or `)`, but found `X`."),
        (V + "subelem(S, .p, X‸", "expected `,` or `)`, but the text ends."),
        ("v(S, X) ‸= page(_, S)", "expected `<-`, but found `=`."),
        (V + "subelem(S, css(‸“p”), X)", "found “ (U+201C LEFT DOUBLE QUOTATION MARK). Use straight double quotes"),
        (V + "subtext(S, ‸“a”, X)", "LEFT DOUBLE QUOTATION MARK"),
        (V + 'subtext(S, ‸"a”, X)', "RIGHT DOUBLE QUOTATION MARK) does not close it"),
        (V + "subelem(S, ‸\u200b.p, X)", "ZERO WIDTH SPACE"),
        (V + 'subelem(S, ‸"p", X)', "expected a path"),
        (V + 'subelem(S, ‸cs("p"), X)', "Did you mean `css`?"),
        (V + 'subelem(S, css(‸"p::text"), X)', "Select the element"),
        (V + 'subelem(S, xpath(‸"p["), X)', "invalid XPath"),
        (V + 'subjson(S, ‸"a[", X)', "this JSON path goes wrong at `[`"),
        (V + 'subtext(S, ‸"(", X)', "is wrong"),
        (V + 'subtext(S, ‸"(?:a{1000}){1000}", X)', "too large"),
        (V + 'subtext(S, "a", ‸1, X)', "the regex has no group 1"),
        (V + "subtext(S, ‸\\var[Y], X)", "\\var[Y] needs a concept"),
        (V + "subelem(‸T, .p, X)", "nothing binds `T`"),
        (P + ", isCity(‸Y)", "nothing binds `Y`"),
        ("v(S, ‸X) <- page(_, S), subelem(S, .p, Y)", "nothing in this rule gives `X`"),
        ("‸v(S, X) <- subelem(S, .p, X)", "this rule has no parent"),
        ("‸v(S) <- page(_, S)", "a rule's head has two different variables"),
        ("‸before(S, X) <- page(_, S), subelem(S, .p, X)", "`before` is built in"),
        (f"{P}\n‸{V}subtext(S, a, X)", "`v` mixes tree and string rules"),
        (V + "subtext(S, a, X)\nw(S, X) <- v(_, S), subelem(‸S, .p, X)", "needs a tree, but `S` is a string"),
        (P + "\nw(S, X) <- v(_, S), getDocument(‸S, X)", "Use getDocumentOfHref"),
        (P + ", smaller(‸X, 5)", "needs a document"),
        (P + ", ‸not v(_, X)", "`v` depends on its own negation"),
        (P + ", before(S, X, .p, 0, 0, Y, _), ‸v(_, Y) [1, 1]", "a range or @first cannot count `v`"),
        (P + "\n‸w(S, X) <- w(_, S), subelem(S, .p, X)", "no chain of parents leads from a start rule to `w`"),
        (
            P + "\nd(S, X) <- v(_, S), getDocumentOfHref(S, X)\nw(S, X) <- d(_, S), subelem(S, .p, X), ‸v(_, X)",
            "another page",
        ),
        (P + ", ‸counter(N, 1, 1)", "a document rule may have one counter"),
        (P + " ‸[0, 2]", "counted from 1"),
        (P + "\n‸@feild v: text", "Did you mean `@field`?"),
        (P + "\n@field v: ‸mony", "Did you mean `money`?"),
        (P + "\n@field ‸v: text money", "contradicts"),
        (P + "\n@hide ‸vv", "unknown pattern `vv`"),
        (P + "\n@key page: ‸w", "unknown field of `page`"),
        (P + "\n@limit ‸v: 3", "@limit caps a document pattern"),
        (P + "\n‸@limit page: 0", "@limit reads like this"),
        (P + "\n@locale ‸xx-YY", "xx-YY"),
        (P + '\n@concept isA: ‸file("/etc/hostname")', "only a wrapper that is loaded from a file"),
        (P + '\n‸@login "/in" [(password, "swordfish")]', "a password must not stand in a wrapper"),
        (V + "subelem(S, " + "(" * 20 + "‸.p" + ")" * 20 + ", X)", "deeper than the limit"),
    ],
)
def test_a_mistake_is_named_at_its_place(text, message):
    with pytest.raises(WrapperError) as caught:
        pagelog.compile(START + text.replace("‸", ""))
    assert message in caught.value.reason
    assert caught.value.offset == len(START) + text.index("‸")


def test_a_mistake_shows_its_file_line_column_and_a_caret(tmp_path):
    (path := tmp_path / "w.elog").write_text(START + V + "subelm(S, .p, X)\n")
    with pytest.raises(WrapperError) as caught:
        pagelog.load(path)
    assert str(caught.value).splitlines() == [
        f"{path}, line 2, column 24: unknown name `subelm`. Did you mean `subelem`?",
        "  v(S, X) <- page(_, S), subelm(S, .p, X)",
        "                         ^",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no start rule"),
        (START.encode(), "no visible pattern"),
        (START.encode("utf-16"), "not UTF-8"),
        (b"%" * 2**21, "longer than the limit"),
        ((START + '@concept isA: file("../w.elog")').encode(), "no file ../w.elog in the wrapper's folder"),
    ],
    ids=range(5),
)
def test_files_that_are_no_wrappers(tmp_path, content, message):
    (tmp_path / "w.elog").write_bytes(content)
    with pytest.raises(WrapperError, match=message):
        pagelog.load(tmp_path / "w.elog")


def test_a_runaway_regex_is_stopped(monkeypatch):
    monkeypatch.setattr("pagelog.records.regexes.TIMEOUT", 0.05)
    with pytest.raises(WrapperError, match="ran away"):
        values('subtext(S, "(a|aa)+$", X)', "a" * 80 + "b")
