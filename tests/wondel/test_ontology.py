import pickle
import shutil

import pytest

from pagelog.errors import WrapperError
from pagelog.page import Page
from pagelog.wondel import compile_ontology, load_ontology
from pagelog.wondel.dtd import read_dtd
from pagelog.wondel.validation import DocumentError
from tests.wondel.ontologies import Result, call_leaf, each, entity, leaf, node, save

ROW = entity("ROW", "DESCENDANT(ALL,LI)", N="ORIGIN()")
ROWS = call_leaf("Rows", "RowsGen", "$1")


def collect(content, loop='ISLOOP="NO"'):
    return f'<COLLECT NAME="A" {loop}>{content}</COLLECT>'


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("^<html></html>", "holds LEAF or NODE, not html"),
        ("^<LEAF/>", "needs at least one ENTITY"),
        (leaf("^<ENTITI/>"), "did you mean ENTITY?"),
        (leaf('<!-- <X> -->^<ENTITY NAME="A"\n ROOT="ROOT()"/>'), "needs the attribute ISLOOP"),
        (leaf(ROW.replace('ISLOOP="', 'LOOP="^')), "did you mean ISLOOP?"),
        (leaf(ROW.replace("YES", "^often")), "ISLOOP must be NO or YES"),
        (leaf(ROW.replace("ROW", "^First name")), "cannot name an XML element"),
        (leaf(ROW.replace("ALL,LI", "ALL,\nLI,A,&quot;&lt;&quot;,^5")), "expected an attribute's name"),
        (leaf(entity("A", "ROOT()", B="\n\n  CHILD(1,A).^ATR(HREF)")), "did you mean ATTR?"),
        (leaf(ROW.replace('SWITCH="NO', 'SWITCH="^YES')), "holds no SWITCH"),
        (leaf(entity("A", "ROOT()", B="x<CONCAT/>").replace("<ATT", "^<ATT")), "cannot hold text beside elements"),
        (leaf(ROW.replace('"ROW"', "^“ROW”")), "straight quotes"),
        (node(call_leaf("^Nowhere", "G", "$1")), "has no file Nowhere.xml"),
        (node(call_leaf("^../Outside", "G", "$1")), "has no file ../Outside.xml"),
        (node(call_leaf("^Link", "G", "$1")), "has no file Link.xml"),
        (node(call_leaf("Rows", "G", "../Outside.xml", type="FILE").replace("<WEB", "^<WEB")), "has no file"),
        (node(call_leaf("Rows", "^../G", "$1")), "must be a plain name"),
        (node('<CALLNODE MODEL="^Rows" GENERATED="G"/>'), "call it with CALLLEAF"),
        (node('<CALLNODE MODEL="^Root" GENERATED="G"/>'), "add a RECURSIVECONDITION"),
        (node('<CALLNODE MODEL="Root" GENERATED="G" MAXIMUMRECURSIVEDEPTH="^3"/>'), "needs a RECURSIVECONDITION"),
        ("^" + node(ROWS), "add a COLLECT"),
        (node(ROWS, collect('<ELEMENT FILE="^RowGen">ROOT()</ELEMENT>')), "did you mean RowsGen?"),
        (node(collect('<ELEMENT FILE="^RowsGen">ROOT()</ELEMENT>'), ROWS), "is read before the call"),
        (node(ROWS, collect('^<ELEMENT FILE="RowsGen">$FOREACH;</ELEMENT>')), "needs a COLLECT with a FOREACH"),
        (node(ROWS, collect('<ELEMENT FILE="G"/>', 'ISLOOP="^YES"')), "needs a FOREACH"),
        (node(ROWS, collect('<ELEMENT FILE="G"/>', 'ISLOOP="YES" FOREACH="^ROOT()"')), "expected FILE#POINTER"),
    ],
)
def test_a_mistake_names_its_file_line_and_column(tmp_path, marked, reason):
    (folder := tmp_path / "ontology").mkdir()
    (tmp_path / "Outside.xml").write_text(leaf(ROW))
    (folder / "Link.xml").symlink_to(tmp_path / "Outside.xml")
    with pytest.raises(WrapperError) as caught:
        save(folder, Root=marked.replace("^", ""), Rows=leaf(ROW))
    assert reason in caught.value.reason
    assert (caught.value.name, caught.value.offset) == ("Root.xml", marked.index("^"))


def test_a_mistake_in_a_called_document_names_that_file(tmp_path):
    with pytest.raises(WrapperError, match=r"^Rows.xml, line 2, column \d+: expected '\)'"):
        save(tmp_path, Root=node(ROWS, each("ROW", "RowsGen")), Rows=leaf(ROW.replace("LI)", "LI")))


@pytest.mark.parametrize(
    ("prolog", "encoding"),
    [
        ("", "utf-8-sig"),
        ("", "utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>\n', "latin-1"),
        ('\n<?XML VERSION="1.0"?>', "utf-8"),
    ],
)
def test_a_leaf_as_people_save_it(tmp_path, prolog, encoding):
    text = prolog + leaf(entity("ROW", "ROOT()", Größe="très grand").replace("YES", " Yes "))
    (path := tmp_path / "a.xml").write_text(text, encoding, newline="\r\n")
    assert compile_ontology(load_ontology(path).source).extract(Page("")) == [{"Größe": "très grand"}]


def test_the_source_holds_every_document_and_local_page(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/list.html").write_text('<li><a href="one%20page.html#x">A</a><li><a href="../../out.html">B</a>')
    (tmp_path / "pages/one page.html").write_bytes(b"<meta charset=latin1><h1>Cr\xe8me</h1>")
    (tmp_path / "notes.html").write_text("private")
    rows = leaf(entity("ROW", "DESCENDANT(ALL,A)", N="ORIGIN()", H="WEBPAGE(HREF).DESCENDANT(1,H1)", E="]]&gt;"))
    root = node(
        "<!-- ]]> -->",
        call_leaf("Rows", "RowsGen", "pages\\list.html", type="FILE"),
        each("ROW", "RowsGen", '<ELEMENT FILE="Facts">ROOT()</ELEMENT>'),
    )
    loaded = save(tmp_path, Root=root, Rows=rows, Facts="<UDB><YEAR>1999</YEAR></UDB>")
    shutil.rmtree(tmp_path)
    assert "notes.html" not in loaded.source
    for ontology in (loaded, compile_ontology(loaded.source), pickle.loads(pickle.dumps(loaded))):
        result = Result(ontology, {}, source=None)
        assert [list(record.values()) for record in result.records] == [
            ["A", "Crème", "]]>", "1999"],
            ["B", None, "]]>", "1999"],
        ]
        assert (len(result.problems), result.fetched, ontology.source) == (1, [], loaded.source)


def test_an_offline_call_on_local_pages(tmp_path):
    (tmp_path / "a.html").write_text("<li>1")
    root = node(call_leaf("Rows", "RowsGen", "Names#CHILD(ALL)", type="FILE"), each("ROW", "RowsGen"))
    result = Result(save(tmp_path, Root=root, Rows=leaf(ROW), Names="<L><F>a.html</F><F>b.html</F></L>"), {})
    assert result.records == [{"N": "1"}]
    assert result.problems == ['"b.html" is not a page in the ontology\'s folder (Root.xml, line 2).']


def test_compiled_text_reads_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, Rows=leaf(ROW))
    with pytest.raises(WrapperError, match=r"has no file Rows\.xml"):
        compile_ontology(node(ROWS, each("ROW", "RowsGen")))
    with pytest.raises(WrapperError, match="not defined"):
        compile_ontology('<!DOCTYPE LEAF [<!ENTITY e SYSTEM "Rows.xml">]>' + leaf(entity("A", "ROOT()", B="&e;")))


def test_a_bundle_of_a_later_release_is_refused():
    with pytest.raises(WrapperError, match="needs a newer release"):
        compile_ontology('<ONTOLOGY VERSION="2"/>')


def test_a_dtd_names_the_root_gives_the_keys_and_validates():
    text = '<!ELEMENT LIST (ROW, ROW)><!ELEMENT ROW (N)><!ELEMENT N (#PCDATA)><!ATTLIST N ROLE CDATA "PRIMARYKEY">'
    ontology = compile_ontology(compile_ontology(leaf(ROW)).with_dtd(read_dtd(text, "list.dtd")).source)
    assert (ontology.schema.root, ontology.schema.kinds[0].key) == ("LIST", ("N",))
    assert len(ontology.extract(Page("<li>1<li>2"))) == 2
    with pytest.raises(
        DocumentError, match=r"does not follow list.dtd, at /LIST: .*expecting \(ROW, ROW\), got \(ROW\)"
    ):
        ontology.extract(Page("<li>1"))


def test_a_document_is_edited_and_run_alone(tmp_path):
    inner = '<CALLNODE MODEL="Inner" GENERATED="InnerGen"/>'
    ontology = save(
        tmp_path, Root=node(ROWS, inner, each("ROW", "InnerGen")), Rows=leaf(ROW), Inner=node(each("ROW", "RowsGen"))
    )
    assert [(child.name, child.kind) for child in ontology.outline().children] == [
        ("Rows.xml", "leaf"),
        ("Inner.xml", "node"),
    ]
    Result(ontology.keeping(store := {}), {"": "<li>1"})
    assert "".join(store["RowsGen"].split()) == "<UDB><ROW><N>1</N></ROW></UDB>"
    for part in (ontology.part("Inner.xml", store), ontology.part("Root.xml", store, skip_leaves=True)):
        result = Result(compile_ontology(part.source), {})
        assert (result.records, result.fetched) == ([{"N": "1"}], [])
    edited = ontology.edited("Rows.xml", leaf(ROW.replace('"N"', '"M"')))
    assert edited.part("Rows.xml").extract(Page("<li>2")) == edited.extract(Page("<li>2")) == [{"M": "2"}]


def test_explain(tmp_path):
    rows = leaf(entity("ROW", "DESCENDANT(ALL,LI)", N="<SWITCH>CHILD(1)</SWITCH><SWITCH>none</SWITCH>"))
    assert save(tmp_path, Root=node(ROWS, each("ROW", "RowsGen")), Rows=rows).explain().splitlines() == [
        "Root.xml is a node. In this order:",
        "  Apply Rows.xml to the source, and call the result RowsGen.",
        "  Make one ROW for each match of RowsGen#ROOT().CHILD(ALL,ROW), with:",
        "    the content of that match",
        "",
        "Rows.xml is a leaf. From a page it gives:",
        "  one ROW for each match of DESCENDANT(ALL,LI), with:",
        '    N: the text of CHILD(1), or else "none"',
    ]


def test_a_missing_file(tmp_path):
    with pytest.raises(WrapperError, match="cannot read it"):
        load_ontology(tmp_path / "Nowhere.xml")
