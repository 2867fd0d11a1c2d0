import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelog.page import Page, text_of
from pagelog.wondel.pointer_wrapper import PointerWrapper

PAGE = """<title>Staff</title><body><!-- note -->
<h1 id=top>People</h1>
<ul id=outer>
  <li id=a>Arts<ul id=ua><li id=a1>Music<ul id=um><li id=m>Piano</ul><li id=a2>Drama</ul>
  <li id=b class="wide new">Science<ul id=ub><li id=b1><a id=link href=" bio/ " lang=EN>Biology</a></ul>
</ul>
<table id=t><thead><tr id=r1><th>N<tbody><tr id=r2><td id=c>1<tr id=r3><td>2</table>
<p id=p><a name=end id=anchor></a>Call <b id=bold>Ann</b>e at 555-0101<br>or 555-0102.<script>var x</script>"""


def selected(pointer, page=PAGE):
    """An element's id, or else the text."""
    records = PointerWrapper(pointer).extract(Page(page, "https://uni.example/x/"))
    return [r["node"].split(' id="')[1].split('"')[0] if ' id="' in r["node"] else r["text"] for r in records]


@pytest.mark.parametrize(
    ("pointer", "expected"),
    [
        ("ROOT().CHILD(1,BODY).CHILD(1,H1)", ["top"]),
        (" root ( ) . child ( - 1 , body ) . ( 1 , h1 ) ", ["top"]),
        ("CHILD(2).CHILD(1,#element)", ["top"]),
        ("ORIGIN().DESCENDANT(1,TITLE)", ["Staff"]),
        ("ID(b1)", ["b1"]),
        ('HTML("end")', ["anchor"]),
        ('HTML("top")', []),
        ("ID(nowhere).CHILD(1)", []),
        ("DESCENDANT(ALL,LI)", ["a", "a1", "m", "a2", "b", "b1"]),
        ("DESCENDANT(2-4,LI)", ["a1", "m", "a2"]),
        ("DESCENDANT(5--1,LI)", ["b", "b1"]),
        ("DESCENDANT(-2-5,LI)", ["b"]),
        ("DESCENDANT(5-99,LI)", ["b", "b1"]),
        ("DESCENDANT(7,LI)", []),
        ("DESCENDANT(-7,LI)", []),
        ("DESCENDANT(-1,LI)", ["b"]),
        ("DESCENDANT(-3--2,LI)", ["a", "b1"]),
        ("DESCENDANT(ALL,UL).CHILD(1,LI)", ["a", "a1", "m", "b1"]),
        ("DESCENDANT(ALL,UL).DESCENDANT(ALL,A)", ["link"]),
        ("ID(t).CHILD(2--1,TR)", ["r2", "r3"]),
        ("ID(t).CHILD(1,TBODY).CHILD(1,TR)", ["r2"]),
        ("ID(m).ANCESTOR(1,LI)", ["a1"]),
        ("ID(m).ANCESTOR(-1,UL)", ["outer"]),
        ("ID(a1).FOLLOWING(1-3,LI)", ["m", "a2", "b"]),
        ("ID(top).FOLLOWING(-2,TR)", ["r2"]),
        ("ID(m).FOLLOWING(-1,UL)", ["ub"]),
        ("ID(b).PRECEDING(1,LI)", ["a"]),
        ("ID(a2).PRECEDING(ALL,LI)", ["a", "a1", "m"]),
        ("ID(m).PRECEDING(1,LI)", ["a1"]),
        ("ID(c).PRECEDING(-1,LI)", ["a"]),
        ("ID(p).PSIBLING(1,)", ["t"]),
        ("ID(p).PSIBLING(-1,#element)", ["top"]),
        ("ID(top).FSIBLING(2)", ["t"]),
        ("ID(bold).FSIBLING(1,)", ["e at 555-0101"]),
        ("ID(p).CHILD(ALL,TEXTFLOW)", ["Call", "e at 555-0101", "or 555-0102."]),
        ("ID(p).DESCENDANT(-1,NOELEMENT)", ["or 555-0102."]),
        ("ID(p).CHILD(1,SCRIPT).CHILD(1,#text)", ["var x"]),
        ("DESCENDANT(1,#comment)", ["note"]),
        ("CHILD(1,BODY).CHILD(1-2,#all)", ["note", "top"]),
        ('DESCENDANT(1,LI,ID,"b.")', ["b1"]),
        ("DESCENDANT(ALL,LI,CLASS,new)", ["b"]),
        ('DESCENDANT(ALL,LI,CLASS,"ne")', []),
        ("DESCENDANT(ALL,A,LANG,en)", ["link"]),
        ('DESCENDANT(ALL,A,LANG,"en")', []),
        ("DESCENDANT(ALL,A,HREF,#IMPLIED)", ["anchor"]),
        ("DESCENDANT(ALL,A,HREF,*,LANG,*)", ["link"]),
        ('DESCENDANT(ALL,,*,"end")', ["anchor"]),
        ('DESCENDANT(ALL,A,HREF,"https://uni.*")', ["link"]),
        ("ID(link).ATTR(HREF)", ["https://uni.example/x/bio/"]),
        ("ID(link).ATTR(title)", []),
        ("SPAN(ID(r3),ID(bold))", ["r3", "2", "p", "anchor", "bold"]),
        ("SPAN(ID(b),ID(a))", []),
        ("SPAN(DESCENDANT(4,LI),DESCENDANT(-1,LI)).SUBSET(ALL,A)", ["link"]),
        ("SPAN(ID(a1),ID(b1)).SUBSET(-2--1,LI)", ["b", "b1"]),
        ('SPAN(ID(a2),ID(b)).STRING(1,".+")', ["Drama Science Biology"]),
        ('ID(p).SPAN(STRING(1,"Ann"),STRING(1,"555"))', ["Anne at 555"]),
        ("BFS().DESCENDANT(ALL,LI)", ["a", "b", "a1", "a2", "b1", "m"]),
        ("BFS().DFS().DESCENDANT(2,LI)", ["a1"]),
        ("ID(a2).BFS().FOLLOWING(1,LI)", ["b1"]),
        ("ID(b1).BFS().PRECEDING(1,LI)", ["a2"]),
        ("BFS().SPAN(DESCENDANT(3,LI),DESCENDANT(5,LI)).DFS().SUBSET(ALL,LI)", ["a1", "a2", "b1"]),
        ('ATOM(1,"Bio")', ["link"]),
        ('ATOM(2,"555")', ["or 555-0102."]),
        ('ATOM(1,"Anne")', ["p"]),
        ('ATOM(1,"Piano|Science")', ["m"]),
        ('BFS().ATOM(1,"Piano|Science")', ["Science"]),
        ('ATOM(1,"var x")', []),
        ('ID(p).STRING(ALL,"\\d+-\\d+")', ["555-0101", "555-0102"]),
        ("ID(p).STRING(-1,'\\d+')", ["0102"]),
        ("ID(p).STRING(1,“Anne”,2)", ["nne"]),
        ('ID(p).STRING(1,"Anne",2,2)', ["nn"]),
        ('ID(p).STRING(1,"Anne",-1)', ["e"]),
        ('ID(p).STRING(1,"Anne",END,3)', ["at"]),
        ('ID(p).STRING(1,"Anne",0,-999)', ["Call"]),
        ('ID(p).STRING(1,"or ",END,999)', ["555-0102."]),
        ('ID(p).STRING(1,"",-3)', ["all"]),
        ('ID(p).STRING(1,"",1,3)', ["Ann"]),
        ('ID(p).STRING(2,"",1,50).STRING(1,"",-50)', ["e at 555-0101"]),
        ('ID(bold).STRING(1,"",-50)', ["Ann"]),
        ('ID(bold).STRING(2,"")', []),
        ('ID(link).ATTR(HREF).STRING(1,"\\w+(?=/$)")', ["bio"]),
    ],
)
def test_pointers(pointer, expected):
    assert selected(pointer) == expected


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0"?>'])
def test_an_xml_document_keeps_its_names_and_its_shape(declaration):
    document = declaration + '<Books><TITLE n="1"><B>x</B><B>y</B></TITLE><title>z</title></Books>'
    assert selected("CHILD(ALL,TITLE)", document) == ["x y"]
    assert selected("CHILD(1).ATTR(n)", document) == ["1"]


def test_a_page_deeper_than_the_stack():
    assert selected('ATOM(1,"x").ANCESTOR(-1,DIV)', "<div id=top>" + "<div>" * 3000 + "x") == ["top"]


PIECES = ["<p>", "</p>", "<b>", "</b>", "<br>", " ", "a", "b c ", "<i hidden>", "</i>", "<!--x-->", "<style>s</style>"]


@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_an_elements_text_is_the_visible_text(pieces):
    html = "<body>" + "".join(pieces)
    assert selected("CHILD(1,BODY)", html) == [text_of(Page(html).document.select_one("body")) or None]
