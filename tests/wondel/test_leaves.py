import pytest

from pagelog.errors import PagelogError
from pagelog.page import Page
from pagelog.wondel import compile_ontology
from pagelog.wondel.xpointer.tree import Node
from tests.wondel.ontologies import SITE, Result, attribute, entity, leaf

ITEMS = "ROOT().DESCENDANT(ALL,LI)"


def test_names_and_addresses_are_cut_at_the_seams():
    page = """<ul><li><a href="~alder/">A. Alder<br>alder@uni.example<br>Room 4</a>
    <li><a href="/~birch/">B. Birch <i>birch@uni.example</i></a></ul>"""
    staff = entity(
        "STAFF",
        ITEMS,
        HOMEPAGE="\n CHILD(1,A).ATTR(HREF)\n",
        STAFFNAME='CHILD(1,A).CHILD(1,TEXTFLOW).STRING(1,"",-50)',
        EMAIL='CHILD(1,A).STRING(1,"",1,50).STRING(1,"",-50)',
        DEPARTMENTNAME="\n Applied Botany\n",
    )
    assert [list(record.values()) for record in compile_ontology(leaf(staff)).extract(Page(page, SITE))] == [
        [f"{SITE}~alder/", "A. Alder", "alder@uni.example", "Applied Botany"],
        [f"{SITE}~birch/", "B. Birch", "birch@uni.example", "Applied Botany"],
    ]


@pytest.mark.parametrize(
    ("content", "values", "reported"),
    [
        ("CHILD(1,B)", ["x", None], True),
        ("CHILD(ALL,I)", ["1 2", "3"], False),
        ("<SWITCH>CHILD(1,B)</SWITCH><SWITCH>Not given</SWITCH>", ["x", "Not given"], False),
        ("<SWITCH>CHILD(1,B)</SWITCH><SWITCH/>", ["x", None], False),
        ("<CONCAT>\n Dr. </CONCAT><CONCAT>CHILD (1 , I) .CHILD (1 , TEXTFLOW)</CONCAT>", ["Dr. 1", "Dr. 3"], False),
        ("<CONCAT>Dr.</CONCAT><CONCAT>CHILD(1,B)</CONCAT>", ["Dr. x", None], True),
        ('<CONCAT>a</CONCAT><CONCAT SEPARATOR="">b</CONCAT><CONCAT>c</CONCAT>', ["ab c"] * 2, False),
        (
            '<SWITCH SEPARATOR=", "><CONCAT>CHILD(1,B)</CONCAT><CONCAT>CHILD(1,I)</CONCAT></SWITCH><SWITCH>-</SWITCH>',
            ["x, 1", "-"],
            False,
        ),
        ("Child care <!-- a remark -->(evenings)", ["Child care (evenings)"] * 2, False),
    ],
)
def test_the_content_of_an_attribute(content, values, reported):
    ontology = compile_ontology(leaf(entity("ROW", ITEMS, attribute(" V", content), ALL="ORIGIN()")))
    result = Result(ontology, {"": "<li><b>x</b><i>1</i><i>2</i><li><i>3</i>"})
    assert [record["V"] for record in result.records] == values
    message = f"{SITE}: V has no value in 1 of 2 entities, first in number 2 (ontology.xml, line 2)."
    assert result.problems == [message] * reported


def test_nested_entities_start_at_the_enclosing_one_and_kinds_are_named():
    group = entity("GROUP", "DESCENDANT(ALL,UL)", entity("ITEM", "CHILD(ALL,LI)", N="ORIGIN()"), H="PSIBLING(1,H2)")
    ontology = compile_ontology(leaf(entity("PAGE", "DESCENDANT(ALL,H2)", loop=False, H="ORIGIN()"), group))
    assert ontology.extract(Page("<h2>A</h2><ul><li>1<li>2</ul><h2>B</h2><ul></ul>")) == [
        {"_pattern": "PAGE", "H": "A"},
        {"_pattern": "GROUP", "H": "A", "ITEM": [{"N": "1"}, {"N": "2"}]},
        {"_pattern": "GROUP", "H": "B", "ITEM": []},
    ]


STAFF = entity(
    "STAFF",
    "ROOT().DESCENDANT(ALL,STRONG)",
    STAFFNAME="DESCENDANT(1,NOELEMENT)",
    POSITION='FSIBLING(1,).STRING(1,":",0,-120)',
    EMAIL=r'FSIBLING(1,A).WEBPAGE(HREF).ATOM(1,"@").STRING(1,"\w+@(\w+\.)+\w+")',
)
LIST = """<p><strong>A. Alder,</strong> Assistant Professor: trees. / <a href="a#top">website</a>
<p><strong>B. Birch,</strong> Professor: bark. / <a href="gone">website</a>
<p><strong>C. Cedar,</strong> Lecturer: cones. / <a href="a">website</a>"""


def test_a_linked_page_is_fetched_once_and_a_dead_link_costs_one_value():
    result = Result(compile_ontology(leaf(STAFF)), {"": LIST, "a": "<h1>Lab</h1><p>Mail lab@uni.example today"})
    assert [list(record.values()) for record in result.records] == [
        ["A. Alder,", "Assistant Professor", "lab@uni.example"],
        ["B. Birch,", "Professor", None],
        ["C. Cedar,", "Lecturer", "lab@uni.example"],
    ]
    assert [found.unknown for found in result.found] == [set(), {"EMAIL"}, set()]
    assert sorted(result.fetched) == ["", "a", "gone"]
    assert result.problems == [f"{SITE}gone: HTTP 404"]


@pytest.mark.parametrize("url", [SITE, None])
def test_a_saved_page_is_read_by_itself(url):
    found, problems = compile_ontology(leaf(STAFF)).read(Page(LIST, url))
    assert ([one.record["EMAIL"] for one in found], problems) == ([None] * 3, [])


def test_a_later_alternative_fetches_nothing_in_vain():
    content = '<SWITCH>WEBPAGE("a").DESCENDANT(1,B)</SWITCH><SWITCH>WEBPAGE("b")</SWITCH>'
    result = Result(compile_ontology(leaf(entity("R", "ROOT()", V=content))), {"": "", "a": "<b>x</b>"})
    assert (result.records, result.fetched) == ([{"V": "x"}], ["", "a"])


def test_no_record_names_the_entity_that_matched_nothing():
    result = Result(compile_ontology(leaf(STAFF)), {"": "<h1>Hold on</h1>"})
    assert result.problems == [f"{SITE}: No record. The ROOT of STAFF selects nothing (ontology.xml, line 2)."]


def test_nested_loops_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr("pagelog.wondel.items.MAX_ELEMENTS", 5000)
    nested = entity("A", ITEMS, entity("B", ITEMS, entity("C", ITEMS, V="x")))
    with pytest.raises(PagelogError, match="limit of 5,000 elements"):
        compile_ontology(leaf(nested)).extract(Page("<li>" * 1000))


@pytest.mark.parametrize(
    "pointer",
    [
        "PSIBLING(1,H2)",
        "PSIBLING(-1)",
        "FSIBLING(-1)",
        "PRECEDING(1,#element,CLASS,head)",
        "ID(end)",
        "ANCESTOR(1).CHILD(-1,H3)",
    ],
)
def test_a_far_target_is_not_sought_again_from_each_entity(pointer, monkeypatch):
    looks = []
    for method in (Node.is_a, Node.attribute):
        monkeypatch.setattr(Node, method.__name__, lambda *given, real=method: looks.append(1) or real(*given))
    ontology = compile_ontology(leaf(entity("ROW", "DESCENDANT(ALL,P)", V=pointer)))
    page = Page("<h2 class=head>Far</h2>" + "<p>Row" * 300 + "<h3 id=end>Far</h3>")
    assert ontology.extract(page) == [{"V": "Far"}] * 300
    assert len(looks) < 30 * 300
