import pytest

from tests.elog.running import extract, problems, values

ROW = "<i>a</i><b>|</b><i>b</i><img><i>c</i><i>d</i>"
GRID = "<table><tr><th>Name<th>Price<tr><td>a<td>1<tr><td>b<td>2<tr><td>sum<td class=t>3</table>"


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ("before(S, X, .b)", "bcd"),
        ("before(S, X, .b, 0, 0, _, _)", "b"),
        ("before(S, X, .b, 0, 50, -, -)", "bc"),
        ("before(S, X, .b, 51, 100, _, _)", "d"),
        ("before(S, X, .b, 0, 100, _, D), D = 60", "d"),
        ("after(S, X, .img, 0, 100, _, _)", "ab"),
        ("after(S, X, .img, 0, 0, _, _)", "b"),
        ("notbefore(S, X, .b, 100)", "a"),
        ("notbefore(S, X, .b, 0)", "acd"),
        ("notafter(S, X, .i, 100)", "d"),
        ('before(S, X, .i, 0, 0, Y, _), Y = "c"', "d"),
        ("before(S, X, .i, 0, 100, Y, _), after(S, Y, .b, 0, 0, _, _)", "bcd"),
        ("not before(S, X, .img)", "ab"),
        ("hasProperty(X, elementtext, [ac])", "ac"),
        ('X != "a", <(X, "d")', "bc"),
        ('forall(before(S, X, .i, 0, 100, Y, _), Y < "b")', "ab"),
    ],
)
def test_context(conditions, expected):
    assert values(f"subelem(S, .*.i, X), {conditions}", ROW) == list(expected)


@pytest.mark.parametrize(
    ("body", "html", "expected"),
    [
        ("subelem(S, .*.td, X), below(S, X, (.th, [(elementtext, Price)]), _)", GRID, ["1", "2", "3"]),
        ("subelem(S, .*.td, X), above(S, X, (.td, [(class, t)]))", GRID, ["1", "2"]),
        ('subelem(S, .*.td, X), above(S, X, .td, Y), Y = "b"', GRID, ["a"]),
        ("subelem(S, .*.li, X), contains(X, .b)", "<li><i><b>a</b></i><li>b", ["a"]),
        ("subelem(S, .*.li, X), contains(X, .b, Y), Y > 5", "<li><b>10</b><li><b>4</b>", ["10"]),
        ('subelem(S, .*.li, X), contains(X, "am")', "<li>lamp<li>pot", ["lamp"]),
        ("subelem(S, .*.li, X), notcontains(X, .b)", "<li><b>a</b><li>b", ["b"]),
        ("subelem(S, .*.li, X), firstsubtree(X, .b)", "<li> <b>a</b>1<li>2<b>b</b><li><i><b>c</b></i>", ["a1", "c"]),
        ("subelem(S, .*.li, X), lastsubtree(X, .b)", "<li><b>a</b>1<li>2<b>b</b> ", ["2b"]),
        ('subtext(S, \\d+, X), before(S, X, "No\\. ", 0, 0, _, _)', "<p>3 of No. 12, 13", ["12"]),
        ("subtext(S, \\d+, X), after(S, X, \\s*kg, 0, 0, _, _)", "<p>3 kg, 4 m", ["3"]),
        ("subtext(S, \\d+, X), notafter(S, X, [;], 100)", "<p>1; 2; 3", ["3"]),
        ("subelem(S, .*.p, X), isEmail(X)", "<p>a@b.example<p>see a@b.example", ["a@b.example"]),
        ("subelem(S, .*.p, T), isDate(T, X)", "<p>3 May 2020<p>soon", ["2020-05-03"]),
        ('subelem(S, .*.p, X), isDate(X, D), D >= "2020-05-01"', "<p>3 May 2020<p>9 April 2020", ["3 May 2020"]),
        ("subelem(S, .*.p, X), X < 20", "<p>£9.50<p>£100<p>free text", ["£9.50"]),
        ("subelem(S, .*.p, X), X > 10", "<p>22 in stock<p>4.5 stars<p>£5 to £50", ["22 in stock"]),
        ('subelem(S, .*.p, X), X > "10"', "<p>22 in stock<p>9 in stock", ["22 in stock"]),
        ('subelem(S, .*.p, X), X < "5 days"', "<p>90 min<p>2 weeks<p>3 months", ["90 min"]),
        ('subline(S, _, X), after(S, X, "End")', "<p>a<br>b<br>End<br>c", ["a", "b"]),
        ("subelem(S, .a, X), samedomain(X, $1)", "<a href=/>a</a><a href=mailto:b@shop.example>b</a>", ["a"]),
        ('subelem(S, .*.p, X), X < "£20"', "<p>£9<p>€9<p>£100", ["£9"]),
        ("subelem(S, .*.p, X), subelem(S, .b, Y), X > Y", "<p>9<p>100</p><b>10</b>", ["100"]),
        (
            'subelem(S, .*.a, X), samedomain(X, "shop.example")',
            "<a href=/>a</a><a href=//evil-shop.example>b</a>",
            ["a"],
        ),
    ],
)
def test_conditions(body, html, expected):
    assert values(body, html) == expected


@pytest.mark.parametrize("condition", ['X > "2020-01-01"', 'isDate(X, D), D > "2020-01-01"'])
def test_a_condition_that_needs_a_locale_says_so(condition):
    rules, html = f"v(S, X) <- page(_, S), subelem(S, .p, X), {condition}\n", "<p>03/04/2026<p>3 May 2026<p>soon"
    [report] = problems(rules, html)
    assert "03/04/2026" in report and "@locale" in report
    assert extract(rules + "@locale en-GB", html) == [{"v": ["03/04/2026", "3 May 2026"]}]


@pytest.mark.parametrize(
    "body",
    [
        "subelem(S, .p, X), before(S, X, .h2, 0, 0)",
        'subelem(S, label("Price"), X)',
        'subelem(S, xpath("//div/text() | //p/text()"), X)',
    ],
)
def test_a_removed_region_is_as_if_it_were_not_there(body):
    assert values(body, "<h2>Price</h2><div>Buy!</div><p>4", "@remove .div") == ["4"]


def test_a_parameter_is_literal_text():
    rules = "v(S, X) <- page(_, S), subelem(S, (.*.p, [(elementtext, $word)]), X)"
    assert extract(rules, "<p>a.c<p>abc", params={"word": "a.c"}) == [{"v": "a.c"}]


def test_below_can_look_in_an_outer_ancestor():
    rules = """row(S, X) <- page(_, S), subelem(S, .*.tr, X), contains(X, .td)
        price(S, X) <- row(G, S), subelem(S, .td, X), below(G, X, (.th, [(elementtext, Price)]), _)"""
    assert extract(rules, GRID) == [{"price": "1"}, {"price": "2"}, {"price": "3"}]


def test_references_negation_and_specialization():
    rules = """cell(S, X) <- page(_, S), subelem(S, .*.td, X)
        number(S, X) <- cell(S, X), isNumber(X)
        word(S, X) <- not number(_, X), cell(S, X) [1, 2]
        second(S, X) <- page(_, S), subelem(S, .*.td, X), before(S, X, .td, 0, 0, Y, _), word(_, Y)
        @hide cell"""
    assert extract(rules, GRID) == [{"number": ["1", "2", "3"], "word": ["a", "b"], "second": ["1", "2"]}]


def test_recursion_through_a_reference_gives_the_least_fixpoint():
    more = "v(S, X) <- page(_, S), subelem(S, .*.i, X), before(S, X, .i, 0, 0, Y, _), v(_, Y)"
    html = "<i>a</i><i id=s>b</i><i>c</i><i>d</i><hr><i>e</i><i>f</i>"
    assert values('subelem(S, css("#s"), X)', html, more) == ["b", "c", "d"]
