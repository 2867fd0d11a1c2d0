import pytest

from tests.elog.running import extract, values

TABLE = (
    "<table><thead><tr><th>Name<th colspan=2>Price<tbody><tr><td rowspan=2>Oak<td>4<td>net<tr><td>5<td>gross</table>"
)
NESTED = "<div>a<div>b</div></div><div>c</div>"


@pytest.mark.parametrize(
    ("path", "html", "expected"),
    [
        (".p", "<p>a</p><div><p>b</p></div>", ["a"]),
        ("p", "<p>a", ["a"]),
        (".body.p", "<p>a", ["a"]),
        (".html.body.P", "<p>a", ["a"]),
        (".head.title", "<title> A  shop </title>", ["A shop"]),
        (".*.p", "<p>a</p><div><p>b</p></div>", ["a", "b"]),
        ("⋆.p", "<div><p>b</p></div>", ["b"]),
        (". * .div . * . b", "<div><b>a</b><i><b>b</b></i></div><b>c</b>", ["a", "b"]),
        (".table.tr.td", TABLE, ["Oak", "4", "net", "5", "gross"]),
        (".table.tbody.tr", TABLE, ["Oak 4 net", "5 gross"]),
        (".p.content", "<p>a<b>b</b> <i>c</i>d", ["a", "d"]),
        (".*.content", "<p>a<script>x</script><b>b</b>", ["a", "b"]),
        ("(.*.content, [(href, .*)])", "<a href=x><b>a</b></a>b<a href=y><p>c</p></a>", ["a"]),
        ('(.*.p, [(id, "a")])', "<p id=' a '>1<p id=ab>2<p>3", ["1"]),
        ("(.*.p, [(class, sale)])", "<p class='big sale'>1<p class=sales>2", ["1"]),
        ("(.*.p, [(id, sale)])", "<p id='big sale'>1", []),
        ("(.*.p, [(title, a.b), (id, [0-9]{1,2})])", "<p title='a\nb' id=12>1<p title=a-b id=123>2", ["1"]),
        (
            "(.*.a, [(elementtext, (next page))])",
            "<a>(next page)</a><a>next page</a><a>x</a>",
            ["(next page)", "next page"],
        ),
        ('(.*.p, [(elementtext, "say \\"hi\\"")])', '<p>say "hi"', ['say "hi"']),
        ("(.*.td, [(colno, 2)])", TABLE, ["4", "5"]),
        (".*.script", "<script>x = 1</script>", ["x = 1"]),
        (".*.p", "<template><p>a</p></template><p>b", ["b"]),
        (".*.div", NESTED, ["b", "c"]),
        ('css("ul > li.a, p")', "<ul><li class=a>1<li>2</ul><p>3", ["1", "3"]),
        ('(css("p"), [(elementtext, "b.*")])', "<p>ab<p>ba", ["ba"]),
        ('xpath("//p[2]")', "<p>a<p>b", ["b"]),
        ('xpath("//p/text()[2]")', "<p>a<br>b", ["b"]),
        ('xpath("count(//p)")', "<p>a<p>b", ["2"]),
        ('without(css("h3"), css("small"))', "<h3>Oak <small>new</small> table</h3>", ["Oak table"]),
        ('column("Price")', TABLE, ["4", "net", "5", "gross"]),
        ('column("B")', "<table><tr><td>A<td>B<tr><td>1<td>2<tr><td colspan=2>note</table>", ["2"]),
    ],
)
def test_paths(path, html, expected):
    assert values(f"subelem(S, {path}, X)", html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dl><dt>Size<dd>L<dt>Price<dd>4<dd>5<dt>Tax<dd>1</dl>", ["4", "5"]),
        ("<table><tr><th>Price:<td>4<tr><th>Tax<td>1</table>", ["4"]),
        ("<table><tr><td><b>PRICE</b><td>4</table>", ["4"]),
        ("<table><tr><th>Size<th>Price<th>Tax<tr><td>L<td>4<td>1</table>", ["4"]),
        ("<p><b>Price:</b> 4 <i>net</i><br><b>Tax:</b> 1", ["4 net"]),
        ("<p><b>Price</b>: 4 <b>Tax</b>: 1", ["4"]),
        ("<li>Price: 4<li>Tax: 1", ["4"]),
        ("<h4>Price</h4><p>4</p>", ["4"]),
        ("<p><b>Price:</b><br>4<br>net", ["4"]),
        ("<p>Price list<p>4", []),
        ("<dl><dt>Price<dt>Tax<dd>1</dl>", []),
        ("<table><tr><th>Price<td><tr><th>Tax<td>1</table>", []),
        ("<li><b>Price:</b><li><b>Tax:</b> 1", []),
        ("<li><b>Price</b><li><b>Tax</b> 1", []),
        ("<p><b>Price:</b><br><b>Tax:</b> 1", []),
        ("<p>Price:<br>Tax: 1", []),
        ("<p>Price: <b>4</b>, Tax: <b>1</b>", ["4"]),
        ("<table><thead><tr><td>Price<td>Tax<tbody><tr><td>4<td>1</table>", ["4"]),
        ("<u class=k>Price</u><u class=v>4</u><u class=k>Tax</u><u class=v>1</u>", ["4"]),
        ("<u class=k>Price</u><u class=k>Tax</u><u class=v>1</u>", []),
        ("<select><option>Price<option>Name</select><a>Price</a> <a>Name</a>", []),
        ("<ul><li>Price<li>Name<li>Date</ul><ul><li>Price<li>4</ul>", ["4"]),
        ("<p hidden>Price: 0<p>Price: 4", ["4"]),
        ("<p hidden>Price: 4", ["4"]),
    ],
)
def test_a_label_gives_its_own_value_and_never_the_next(html, expected):
    assert values('subelem(S, label("Price"), X)', html) == expected


@pytest.mark.parametrize(
    ("body", "html", "expected"),
    [
        ("subsq(S, .*.p, X)", "<p>a</p> <!-- --> <p>b</p><hr><p>c</p>text<p>d</p>", ["a b", "c", "d"]),
        ("subsq(S, .*.b, X)", "<b>a</b> <b>b</b>", ["a b"]),
        ("subsq(S, .dl, .dt, _, X)", "<dl><dt>a<dd>1<dd>2<dt>b<dd>3</dl>", ["a 1 2", "b 3"]),
        ("subsq(S, _, .h2, .hr, X)", "<h2>a</h2>1<hr>x<h2>b</h2><h2>c</h2>3<hr>", ["a 1", "c 3"]),
        ("subsq(S, .table, .tr, .tr, X)", "<table><tr><td>a<tr><td>1<tr><td>b<tr><td>2</table>", ["a 1", "b 2"]),
        ('subsq(S, .table, css(".h"), _, X)', "<table><tr class=h><td>a<tbody><tr><td>1<tfoot><tr><td>z", ["a 1"]),
        ("subsq(S, .table, .tr, .tr, R), subelem(R, .*.td, X)", "<table><tr><td>a<tbody><tr><td>1", ["a", "1"]),
        (
            'subsq(S, .p, .a, _, R), subelem(R, without(xpath("."), .a), X)',
            "<p><a>a</a>1 <i>2</i><a>b</a>3",
            ["1 2", "3"],
        ),
        ("subsq(S, .p, .content, .br, X)", "<p>a <i>1</i> x<br>b<br>", ["a 1 x", "b"]),
        ('subsq(S, .p, .a, _, R), subelem(R, label("No"), X)', "<p><a>a</a><i>No:</i> 1 <a>b</a><i>No:</i><a>c", ["1"]),
        ('subelem(S, label("Area (m2)"), X)', "<p><b>Area (m<sup>2</sup>):</b> 4", ["4"]),
        ("subelem(S, without(.p, .i), P), subelem(P, .b, X)", "<p><b>1<i>x</i></b>", ["1"]),
        ('subelem(S, xpath("//a/@href"), X)', "<a href=p>", ["http://shop.example/p"]),
        ('subtext(S, "none|\\var[N] kg", X), isNumber(N)', "<p>none, 3 kg", ["3 kg"]),
        ("subsq(S, .dl, .dt, _, R), subelem(R, .dd, X)", "<dl><dt>a<dd>1<dt>b<dd>2</dl>", ["1", "2"]),
        ('subsq(S, .dl, .dt, _, R), subelem(R, css("> dt b"), X)', "<dl><dt><b>a</b><dd><b>1</b></dl>", ["a"]),
        ("subtext(S, [0-9]+\\.[0-9]+, X)", "<p>1.5 and 22.75", ["1.5", "22.75"]),
        ('subtext(S, "aa", X)', "<p>aaaaa", ["aa", "aa"]),
        ('subtext(S, "No\\. (\\d+)", 1, X)', "<p>No. 12, 13", ["12"]),
        ("subtext(S, \\var[Y], X), isCurrency(Y)", "<p>$5, 6 EUR, 7 kr, Lamp L", ["$", "EUR", "kr"]),
        (
            'subtext(S, "\\var[N] of \\d+", X), isNumber(N)',
            "<p>1,200 of 3000; 5 to 6; 7 of 8",
            ["1,200 of 3000", "7 of 8"],
        ),
        ('subtext(S, "from (\\var[C]) to", 1, X), isCity(C)', "<p>to Rome from New York to Paris", ["New York"]),
        ('subtext(S, "\\var[A]-\\var[X]", _), isNumber(A), isNumber(X)', "<p>3 and 10-20", ["20"]),
        ('subtext(S, "\\var[N]", X), isNumber(N), N > 9', "<p>3 10 2", ["10"]),
        ("subelem(S, (.*.p, [(elementtext, \\var[Y].*)]), X), isCurrency(Y)", "<p>$5<p>5$<p>Lamp", ["$5"]),
        (
            "subelem(S, (.*.p, [(title, from \\var[X].*)]), _), isCountry(X)",
            "<p title='from New Zealand, by sea'>",
            ["New Zealand"],
        ),
        ("subelem(S, .p, P), subatt(P, title, X)", "<p title=' a  b '>1<p title=''>2<p>3", ["a b"]),
        ("subatt(S, .*.a, href, X)", "<base href=/shop/><a href=' p/7 '>", ["http://shop.example/shop/p/7"]),
        ('subatt(S, .*.a, "data-x.y", X)', "<a data-x.y=1>", ["1"]),
        ("subline(S, 2, X)", "<p>a<br>b<p>c", ["b"]),
        ("subline(S, -1, X)", "<pre>a\nb\n</pre>", ["b"]),
        ("subline(S, -3, X)", "<p>a<br>b", []),
        ("subline(S, _, X)", "<p>a\nb<br><br>a b", ["a b", "a b"]),
        ('between(S, "add(", ")", X)', "<script>add(1); add('a &amp; b'); add(</script>", ["1", "'a & b'"]),
        ('between(S, "<TD x>", "</TD>", X)', "<TD x>a</TD>", ["a"]),
        ('between(S, "#", _, R), between(R, _, ",", X)', "#a,1#b,2", ["a", "b"]),
    ],
)
def test_extractions(body, html, expected):
    assert values(body, html) == expected


LD = '<script type=application/ld+json>{"@graph": [{"@type": "Shop", "name": "S"}, {"@type": ["Product"], "name": "Cup", "offers": {"@type": "Offer", "price": 1.50}}]}</script>'  # noqa: E501


@pytest.mark.parametrize(
    ("path", "html", "expected"),
    [
        ("items[*].n", '{"items": [{"n": 1}, {"n": null}, {"n": "<b>"}]}', ["1", "<b>"]),
        ("$.items[-1]", '{"items": [1, true]}', ["true"]),
        ("n", '[{"n": 1}, {"n": 1}]', ["1", "1"]),
        ("['a b']", '{"a b": [1, 2]}', ["1", "2"]),
        ("a", '<script type=application/ld+json>{"a": "&quot;it&#039;s&quot; &copy=1"}</script>', ['"it\'s" &copy=1']),
        ("..name", LD, ["S", "Cup"]),
        ("..[@type=Product].offers[*].price", LD, ["1.50"]),
        (
            "goods.name",
            "<script>var goods = [{name: 'It\\'s', on: !0,}, /* x */ {name: \"B\"}];</script>",
            ["It's", "B"],
        ),
        ("__STATE__.a", '<script>window.__STATE__ = JSON.parse("{\\"a\\": 1}")</script>', ["1"]),
        ("d.a", "<script>d = {n: f(1, '}'), t: 'a' + b, r: /x/, a: [1, g, `${x}`, 2]}</script>", ["1", "2"]),
        ("..a", "<script>d = {a: 1, f: function () { var e = {a: 3}; }, g: {a: 2}}</script>", ["1", "2", "3"]),
        ("d.a", "<script>d = {b: 1e99999999999999999999, a: 1}</script>", ["1"]),
        ("done.a", 'done({"a": 1});', ["1"]),
        ("a", ')]}\',\n{"a": 1}', ["1"]),
        ("start.data.a", "<script>start({run: function () {}, data: {a: 1}})</script>", ["1"]),
    ],
)
def test_json(path, html, expected):
    assert values(f'subjson(S, "{path}", X)', html) == expected


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("", ["b", "c"]),
        ("[1, 1]", ["b"]),
        ("\n@keep v: outermost", ["a b", "c"]),
        ("\n@keep v: all", ["a b", "b", "c"]),
        ("[-1, -1], [1, 1]\n@keep v: all", ["a b", "c"]),
        ("[2, 9]\n@keep v: all", ["b", "c"]),
        ("[-9, -5]", []),
        ("\nv(S, X) <- page(_, S), subelem(S, .body, X)", ["b", "c"]),
    ],
)
def test_minimal_instances_and_then_ranges(ending, expected):
    assert values(f"subelem(S, .*.div, X) {ending}", NESTED) == expected


def test_rules_are_a_union_in_document_order_unless_they_are_alternatives():
    second = "v(S, X) <- page(_, S), subelem(S, .*.i, X)\n"
    assert values("subelem(S, .*.b, X)", "<i>1</i><b>2</b><i>3</i>", second) == ["1", "2", "3"]
    assert values("subelem(S, .*.b, X)", "<i>1</i><b>2</b>", second + "@first v") == ["2"]
    assert values("subelem(S, .*.b, X)", "<i>1</i><b> </b>", second + "@first v") == ["1"]


def test_removed_regions_give_no_match_and_no_text():
    html = "<li>a<span class=ad>buy</span><li class=ad>b</li><ul class=ad><li>c</ul>"
    assert values("subelem(S, .*.li, X)", html, '@remove css(".ad")') == ["a"]
    assert values("subelem(S, .*.li, X)", html, '@remove css(".ad")\n@field v: html') == ["<li>a</li>"]


def test_records_take_the_nearest_heading_before_them():
    rules = """item(S, X) <- page(_, S), subelem(S, .*.li, X)
        name(S, X) <- item(_, S), subtext(S, ".+", X)
        shelf(S, X) <- item(_, S), subelem(S, nearest(.h2), X)"""
    records = extract(rules, "<li>a</li><h2>Pots</h2><ul><li>b<li>c</ul><h2>Pans</h2><li>d")
    assert [record["shelf"] for record in records] == [None, "Pots", "Pots", "Pans"]


def test_users_own_concepts():
    more = '@concept isSize: "X*[SL]|M"\n@concept isWood: ["oak", "oak veneer"]'
    assert values("subtext(S, \\var[Y], X), isSize(Y)", "<p>XL or Small, M", more) == ["XL", "M"]
    assert values("subtext(S, \\var[Y], X), isWood(Y)", "<p>cloak, oak veneer", more) == ["oak veneer"]
