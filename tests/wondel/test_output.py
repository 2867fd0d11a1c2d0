"""An ontology's output against a DTD, as XML and in tables."""

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from tests.export.tables.loading import rows
from tests.export.tables.test_documents import dtd
from tests.fetch.server import Server
from tests.wondel.ontologies import call_leaf, each, entity, leaf, node, save

TERMS = leaf(entity("PAIR", "DESCENDANT(ALL,DT)", A="ORIGIN()", B="<SWITCH>ATTR(TITLE)</SWITCH><SWITCH/>"))
GLOSSARY = '<COLLECT NAME="LIST" ISLOOP="NO"><ELEMENT FILE="G">ROOT().CHILD(ALL,PAIR)</ELEMENT></COLLECT>'
LINKS = leaf(entity("DEPT", "DESCENDANT(ALL,A)", NAME="ORIGIN()", URL="ATTR(HREF)"))
PEOPLE = leaf(entity("ALL", "ROOT()", entity("STAFF", "DESCENDANT(ALL,LI)", NAME="ORIGIN()"), loop=False))
PAGES = {"/": "<a href=arts>Arts</a><a href=law>Law</a>", "/arts": "<li>Ash<li>Elm", "/law": "<li>Oak<li>Yew"}


@pytest.fixture
def extract(tmp_path):
    def run(server, model, *options, status=0):
        (tmp_path / "model.dtd").write_text(model)
        arguments = [str(tmp_path / "Root.xml"), server.url(), "--dtd", str(tmp_path / "model.dtd"), *options]
        result = CliRunner().invoke(main, ["extract", *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'tables.db'}"


@pytest.fixture
def departments(tmp_path):
    calls = call_leaf("Links", "G", "$1") + call_leaf("People", "P", "G#DESCENDANT(ALL,URL)")
    staff = '<ELEMENT FILE="P" MANY="YES">ROOT().CHILD(ALL,ALL)</ELEMENT>'
    save(tmp_path, Root=node(calls, each("DEPT", "G", staff)), Links=LINKS, People=PEOPLE)
    models = "UDB (DEPT+)\nDEPT (NAME, URL, STAFF+)\nSTAFF (NAME)"
    return dtd(models, "NAME URL", WEAKENTITY="STAFF", PRIMARYKEY="NAME")


@pytest.mark.parametrize(
    ("page", "xml", "record"),
    [
        ("<dt>a<dt title=y>b", "<A>a</A><B/><A>b</A><B>y</B>", '{"A": ["a", "b"], "B": [null, "y"]}'),
        ("<dt>a", "<A>a</A><B/>", '{"A": ["a"], "B": []}'),
    ],
)
def test_elements_keep_their_order(extract, tmp_path, url, page, xml, record):
    save(tmp_path, Root=node(call_leaf("Terms", "G", "$1"), GLOSSARY), Terms=TERMS)
    model = dtd("UDB (LIST)\nLIST (A, B)*", "A B")
    with Server({"/": page}) as server:
        assert f"<LIST>{xml}</LIST>" in "".join(extract(server, model, "-f", "xml").stdout.split())
        assert extract(server, model, "-f", "jsonl", "--db", url).stdout.strip() == record
        for format in ("csv", "parquet", "xlsx"):
            extract(server, model, "-o", str(tmp_path / f"out.{format}"))
    assert rows(url, "LIST_B", "B", "_position") == ([("y", 2)] if "y" in page else [])


def test_a_dead_link_costs_only_its_values_also_where_the_dtd_requires_them(extract, departments, url):
    with Server(PAGES) as server:
        extract(server, departments, "--db", url)
        server.routes |= {"/law": "<li>Oak<li>Yew<li>Fir"}
        del server.routes["/arts"]
        assert "at /UDB/DEPT[1]" in extract(server, departments, "--db", url, status=3).stderr
        assert "does not follow" in extract(server, departments.replace("STAFF+", "STAFF"), status=1).stderr
    assert [name for (name,) in rows(url, "STAFF", "NAME")] == ["Ash", "Elm", "Fir", "Oak", "Yew"]


def test_a_missing_value_does_not_keep_those_who_left(extract, departments, url):
    with Server(PAGES) as server:
        extract(server, departments, "--db", url)
        server.routes |= {"/law": "<li>Oak", "/arts": "<li>Ash<li>Elm<li>"}
        extract(server, departments, "--db", url, status=3)
    assert [name for (name,) in rows(url, "STAFF", "NAME")] == ["Ash", "Elm", "Oak"]


def test_a_listed_page_with_no_entity_removes_nothing_as_gone(extract, tmp_path, url):
    calls = call_leaf("Links", "G", "$1") + call_leaf("People", "P", "G#DESCENDANT(ALL,URL)")
    people = leaf(entity("STAFF", "DESCENDANT(ALL,LI)", NAME="ORIGIN()"))
    save(tmp_path, Root=node(calls, each("STAFF", "P")), Links=LINKS, People=people)
    model = dtd("UDB (STAFF*)\nSTAFF (NAME)", "NAME", PRIMARYKEY="NAME")
    with Server(PAGES) as server:
        extract(server, model, "--db", url)
        server.routes["/law"] = "<h1>Hold on</h1>"
        assert "may be an error page" in extract(server, model, "--db", url, "--remove-gone").stderr
    assert len(rows(url, "STAFF", "NAME")) == 4
