import pytest

from pagelog.errors import PagelogError, UsageError
from pagelog.page import Page
from tests.wondel.ontologies import SITE, Result, call_leaf, each, entity, leaf, node, save

FACULTY = leaf(entity("FACULTY", "DESCENDANT(ALL,A)", NAME="ORIGIN()", URL="ATTR(HREF)"))
DEPTS = leaf(entity("DEPTS", "DESCENDANT(1,UL)", entity("DEPARTMENT", "CHILD(ALL,LI)", NAME="ORIGIN()"), loop=False))
PAGES = {
    "": '<a href="arts">Arts</a> <a href="law">Law</a>',
    "arts": "<ul><li>Music<li>Drama</ul>",
    "law": "<ul><li>Tax</ul>",
}
ARTS = {"NAME": "Arts", "URL": f"{SITE}arts", "DEPARTMENT": [{"NAME": "Music"}, {"NAME": "Drama"}]}
LAW = {"NAME": "Law", "URL": f"{SITE}law", "DEPARTMENT": [{"NAME": "Tax"}]}
MANY = '<ELEMENT FILE="DepartmentGen" MANY="YES">ROOT().DESCENDANT(ALL,DEPTS)</ELEMENT>'


def university(folder, collect, pages=("FacultyGen#ROOT().DESCENDANT(ALL, URL)",), start=SITE):
    calls = call_leaf("Faculty", "FacultyGen", start) + '<CALLNODE MODEL="Department" GENERATED="DepartmentGen"/>'
    department = node(call_leaf("Depts", "DeptsGen", *pages), each("DEPTS", "DeptsGen"))
    return save(folder, Root=node(calls, collect), Faculty=FACULTY, Department=department, Depts=DEPTS)


def test_one_element_with_a_loop_inside(tmp_path):
    collect = """<COLLECT NAME="FACULTY" ISLOOP="NO">
      <ELEMENT FILE="FacultyGen"> ROOT().CHILD(1,FACULTY) </ELEMENT>
      <COLLECT NAME="DEPARTMENT" ISLOOP="YES" FOREACH="DepartmentGen#ROOT().CHILD(1,DEPTS).CHILD(ALL,DEPARTMENT)">
        <ELEMENT FILE="DepartmentGen"> $FOREACH; </ELEMENT>
      </COLLECT></COLLECT >"""
    result = Result(university(tmp_path, collect), PAGES, source=None)
    assert (result.records, result.problems) == ([ARTS], [])


@pytest.mark.parametrize(
    "pages", [("FacultyGen.xml#DESCENDANT(ALL,URL)",), ("arts", "law"), ("$1#DESCENDANT(ALL,A).ATTR(HREF)",)]
)
def test_many_pairs_by_position(tmp_path, pages):
    result = Result(university(tmp_path, each("FACULTY", "FacultyGen", MANY), pages), PAGES)
    assert (result.records, result.problems) == ([ARTS, LAW], [])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"arts": "<p>Closed"}, "DEPTS has no value"),
        ({"": '<a href="gone">Arts</a> <a href="law">Law</a>'}, "HTTP 404"),
        ({"": '<a>Arts</a> <a href="law">Law</a>'}, "URL has no value"),
    ],
)
def test_what_is_missing_keeps_its_place_in_the_pairing(tmp_path, change, problem):
    result = Result(university(tmp_path, each("FACULTY", "FacultyGen", MANY)), PAGES | change)
    assert [record["DEPARTMENT"] for record in result.records] == [[], LAW["DEPARTMENT"]]
    assert [problem in one for one in result.problems] == [True]
    assert [found.unknown for found in result.found] == [{"DEPARTMENT"} if problem == "HTTP 404" else set(), set()]


def test_unequal_counts_pair_nothing(tmp_path):
    result = Result(university(tmp_path, each("FACULTY", "FacultyGen", MANY), ["law"]), PAGES)
    assert [record["DEPARTMENT"] for record in result.records] == [[], []]
    [problem] = result.problems
    assert "MANY pairs nothing in FACULTY: its FOREACH selects 2" in problem and "Root.xml, line 3" in problem


@pytest.mark.parametrize(
    ("content", "record"),
    [
        ('<ELEMENT FILE="x">As is</ELEMENT>', {"value": "As is"}),
        ('<ELEMENT FILE="FacultyGen">DESCENDANT(ALL,NAME)</ELEMENT>', {"value": "Arts Law"}),
        (
            '<ELEMENT FILE="FacultyGen">CHILD(ALL)</ELEMENT>',
            {"NAME": ["Arts", "Law"], "URL": [ARTS["URL"], LAW["URL"]]},
        ),
        (
            '<ELEMENT FILE="FacultyGen">ATOM(1,"Law").ANCESTOR(1,FACULTY)</ELEMENT><ELEMENT FILE="x">!</ELEMENT>',
            {"value": "!", "NAME": "Law", "URL": LAW["URL"]},
        ),
        (
            '<COLLECT NAME="N" ISLOOP="YES" FOREACH="FacultyGen#CHILD(ALL,FACULTY)">'
            '<ELEMENT FILE="FacultyGen">$FOREACH;.CHILD(1,NAME).STRING(1,"..")</ELEMENT></COLLECT>',
            {"N": ["Ar", "La"]},
        ),
        (
            '<COLLECT NAME="G" ISLOOP="YES" FOREACH="DepartmentGen#CHILD(ALL)">'
            '<COLLECT NAME="N" ISLOOP="YES" FOREACH="DepartmentGen#ORIGIN().DESCENDANT(ALL,NAME)">'
            '<ELEMENT FILE="DepartmentGen">$FOREACH;</ELEMENT></COLLECT></COLLECT>',
            {"G": [{"N": ["Music", "Drama"]}, {"N": ["Tax"]}]},
        ),
    ],
)
def test_what_an_element_inserts(tmp_path, content, record):
    ontology = university(tmp_path, f'<COLLECT NAME="ALL" ISLOOP="NO">{content}</COLLECT>')
    assert Result(ontology, PAGES).records == [record]


def test_a_relative_page_needs_a_source_and_takes_parameters(tmp_path):
    ontology = university(tmp_path, each("FACULTY", "FacultyGen"), start="?q={word}")
    assert len(Result(ontology, {"?q=a%20b": PAGES[""]}, params={"word": "a b"}).records) == 2
    with pytest.raises(UsageError, match="Give a SOURCE"):
        ontology.start(None)


def test_a_saved_page_stands_for_the_first_page(tmp_path):
    ontology = university(tmp_path, each("FACULTY", "FacultyGen", MANY))
    assert ontology.extract(Page("<a href=x>Arts</a>")) == [{"NAME": "Arts", "URL": "x", "DEPARTMENT": []}]


LISTING = leaf(
    entity("ITEM", "DESCENDANT(ALL,LI)", N="ORIGIN()"), entity("LINK", "DESCENDANT(ALL,A)", URL="ATTR(HREF)")
)
LINKS = "PageGen#ROOT().DESCENDANT(ALL,URL)"
FIRST, NEXT = call_leaf("Listing", "PageGen", "1"), call_leaf("Listing", "PageGen", LINKS)
PLAIN = '<CALLNODE MODEL="More" GENERATED="MoreGen"/>'
AGAIN = f'<CALLNODE MODEL="More" GENERATED="MoreGen" RECURSIVECONDITION="{LINKS}" PREVIOUSGENERATED="Before" LIMIT/>'
HERE, LATER, BEFORE = (each("ITEM", file) for file in ("PageGen", "MoreGen", "Before"))
RECURSIONS = {
    "a node calls itself": (node(FIRST, HERE, PLAIN, LATER), node(NEXT, AGAIN, HERE, LATER), 2),
    "and collects the backup": (node(FIRST, HERE, PLAIN, LATER), node(NEXT, AGAIN, HERE, BEFORE), 2),
    "with its first page inline": (
        node(PLAIN, LATER),
        node(call_leaf("Listing", "PageGen", "1", LINKS), AGAIN, HERE, LATER),
        1,
    ),
    "a caller repeats a node": (node(FIRST, HERE, AGAIN, LATER), node(NEXT, HERE), 1),
    "that carries its rounds along": (node(FIRST, HERE, AGAIN, LATER), node(NEXT, BEFORE, HERE), 1),
    "or the caller collects them": (node(FIRST, HERE, AGAIN, BEFORE, LATER), node(NEXT, HERE), 1),
}


def paged(folder, layout, limit="", pages=5):
    """Each page links back, to itself and onwards, and the last one leads to the first."""
    root, more, _ = RECURSIONS[layout]
    ontology = save(folder, Root=root.replace("LIMIT", limit), More=more.replace("LIMIT", limit), Listing=LISTING)
    links = {
        n: f"<a href={max(n - 1, 1)}></a><a href={n}></a><a href={n % pages + 1}></a>" for n in range(1, pages + 1)
    }
    result = Result(ontology, {str(n): f"{links[n]}<li>{n}" for n in links})
    assert result.problems == []
    return [int(record["N"]) for record in result.records]


@pytest.mark.parametrize("layout", RECURSIONS)
def test_recursion_gives_each_page_once(tmp_path, layout):
    assert paged(tmp_path, layout) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("layout", RECURSIONS)
def test_the_depth_limit_counts_the_rounds_of_the_recursive_call(tmp_path, layout):
    assert len(paged(tmp_path, layout, 'MAXIMUMRECURSIVEDEPTH="2"')) == RECURSIONS[layout][2] + 2


def test_recursion_goes_deeper_than_the_stack(tmp_path):
    assert paged(tmp_path, "a node calls itself", pages=400) == list(range(1, 401))


def test_recursion_can_nest_its_output(tmp_path):
    level = """<COLLECT NAME="LEVEL" ISLOOP="NO"><ELEMENT FILE="PageGen">CHILD(1,ITEM)</ELEMENT>
    <ELEMENT FILE="MoreGen">ROOT()</ELEMENT></COLLECT>"""
    more = node(NEXT, AGAIN.replace("LIMIT", ""), level)
    ontology = save(tmp_path, Root=node(FIRST, PLAIN, each("LEVEL", "MoreGen")), More=more, Listing=LISTING)
    pages = {"1": "<a href=2></a>", "2": "<li>b<a href=3></a>", "3": "<li>c<a href=4></a>", "4": "<li>d"}
    assert Result(ontology, pages).records == [{"N": "b", "LEVEL": [{"N": "c", "LEVEL": [{"N": "d", "LEVEL": []}]}]}]


def test_output_that_doubles_again_and_again_is_stopped(tmp_path):
    twice = '<COLLECT NAME="X" ISLOOP="NO">' + '<ELEMENT FILE="G">ROOT()</ELEMENT>' * 2 + "</COLLECT>"
    calls = '<CALLNODE MODEL="Seed" GENERATED="G"/>' + '<CALLNODE MODEL="Twice" GENERATED="G"/>' * 40
    seed = node(f'<COLLECT NAME="X" ISLOOP="NO"><ELEMENT FILE="G">{"x" * 100_000}</ELEMENT></COLLECT>')
    with pytest.raises(PagelogError, match="grew past the limit"):
        Result(save(tmp_path, Root=node(calls, each("X", "G")), Seed=seed, Twice=node(twice)), {})
