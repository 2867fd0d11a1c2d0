"""`pagelog load`."""

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from tests.export.tables.loading import layout, rows
from tests.servers import fresh_database, query


def dtd(models, leaves, **roles):
    """A DTD from "NAME model" lines, the names of its text elements, and the elements of each role."""
    lines = [f"<!ELEMENT {line.strip()}>" for line in models.strip().splitlines()]
    lines += [f"<!ELEMENT {name} (#PCDATA)>" for name in leaves.split()]
    lines += [
        f'<!ATTLIST {name} ROLE CDATA #FIXED "{role}">' for role, names in roles.items() for name in names.split()
    ]
    return "\n".join(lines)


CAMPUS = dtd(
    """
    UDB (UNIVERSITY | PROFESSOR)*
    UNIVERSITY (NAME, URL, COUNTRY, DEPARTMENT*)
    DEPARTMENT (NAME, URL?, WORKS_AT*)
    WORKS_AT (PROFNAME, STARTDATE)
    PROFESSOR (NAME, POSITION, UNIVNAME)
    """,
    "NAME URL COUNTRY PROFNAME STARTDATE POSITION UNIVNAME",
    STRONGENTITY="UNIVERSITY PROFESSOR",
    WEAKENTITY="DEPARTMENT",
    RELATION="WORKS_AT",
    PRIMARYKEY="NAME PROFNAME",
    FOREIGNKEY="UNIVNAME",
)
WORKS_AT = "<WORKS_AT><PROFNAME>\n   Professor A\n </PROFNAME><STARTDATE> 2011 </STARTDATE></WORKS_AT>"
OPTICS = f"<DEPARTMENT><NAME> Optics </NAME><URL>http://north.example/optics</URL>{WORKS_AT}</DEPARTMENT>"
PROFESSOR = "<PROFESSOR><NAME>Professor A</NAME><POSITION>Reader</POSITION><UNIVNAME>North</UNIVNAME></PROFESSOR>"


def university(name="North", inside=OPTICS, country="Norway"):
    return f"<UNIVERSITY><NAME> {name} </NAME><URL/><COUNTRY>{country}</COUNTRY>{inside}</UNIVERSITY>\n"


@pytest.fixture
def run(tmp_path):
    def load(url, body, *options, model=CAMPUS, status=0):
        (tmp_path / "model.dtd").write_text(model, encoding="utf-8")
        (tmp_path / "data.xml").write_text(f"<UDB>\n{body}</UDB>", encoding="utf-8")
        arguments = ["load", str(tmp_path / "data.xml"), "--dtd", str(tmp_path / "model.dtd"), "--db", url, *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr

    return load


def test_entities_and_a_relation_give_four_tables_and_a_second_load_writes_nothing(url, run):
    assert run(url, university() + PROFESSOR).count("1 added, 0 changed, 0 unchanged") == 4
    assert layout(url) == {
        "UNIVERSITY": {"NAME", "URL", "COUNTRY"},
        "DEPARTMENT": {"UNIVERSITY_NAME", "NAME", "URL"},
        "WORKS_AT": {"UNIVERSITY_NAME", "DEPARTMENT_NAME", "PROFNAME", "STARTDATE"},
        "PROFESSOR": {"NAME", "POSITION", "UNIVNAME"},
    }
    assert query(url, 'SELECT * FROM "WORKS_AT" JOIN "PROFESSOR" ON "PROFNAME" = "NAME"') == [
        ("North", "Optics", "Professor A", "2011", "Professor A", "Reader", "North")
    ]
    assert run(url, university() + PROFESSOR).count("0 added, 0 changed, 1 unchanged\n") == 4


def test_unlisted_children_go_and_top_level_rows_only_on_request(url, run):
    run(url, "".join(map(university, ["North", "north", "Nörth"])))
    assert "UNIVERSITY: 0 added, 1 changed, 0 unchanged\n" in run(url, university(inside="", country="NORWAY"))
    assert rows(url, "WORKS_AT", "UNIVERSITY_NAME") == [("Nörth",), ("north",)]
    run(url, university("north"), "--remove-gone")
    assert rows(url, "UNIVERSITY", "NAME") == rows(url, "WORKS_AT", "UNIVERSITY_NAME") == [("north",)]


def test_an_invalid_document_says_where_and_writes_nothing(file_url, run):
    message = run(file_url, university() * 600 + "<PROFESSOR><NAME>B</NAME></PROFESSOR>", status=1)
    assert "data.xml, line 1802" in message
    assert layout(file_url) == {}


def test_an_entity_may_come_again_with_other_children(file_url, run):
    run(file_url, university() + university(inside=OPTICS + "<DEPARTMENT><NAME>Law</NAME></DEPARTMENT>"))
    assert rows(file_url, "DEPARTMENT", "NAME") == [("Law",), ("Optics",)]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (university(country="Chile"), "line 5: two different records of UNIVERSITY have the key 'North'"),
        (university(""), "line 5: a record of UNIVERSITY has no NAME"),
    ],
)
def test_entities_with_a_taken_or_empty_key_are_reported(file_url, run, second, message):
    assert message in run(file_url, university() + second, status=3)
    assert rows(file_url, "UNIVERSITY", "COUNTRY") == [("Norway",)]
    assert len(rows(file_url, "WORKS_AT", "PROFNAME")) == 1


def test_a_nested_strong_entity_keeps_its_own_key_and_may_move(url, run):
    model = dtd(
        "UDB (TEAM*) \n TEAM (NAME, STAFF*) \n STAFF (EMAIL, SKILL*) \n SKILL (NAME)",
        "NAME EMAIL",
        STRONGENTITY="TEAM STAFF",
        WEAKENTITY="SKILL",
        PRIMARYKEY="NAME EMAIL",
    )
    staff = "<STAFF><EMAIL>a@north.example</EMAIL><SKILL><NAME>Lenses</NAME></SKILL></STAFF>"
    run(url, f"<TEAM><NAME>Red</NAME>{staff}</TEAM>", model=model)
    report = run(url, f"<TEAM><NAME>Blue</NAME>{staff}</TEAM>", "--remove-gone", model=model)
    assert "STAFF: 0 added, 1 changed, 0 unchanged\nSKILL: 0 added, 0 changed, 1 unchanged\n" in report
    assert layout(url)["SKILL"] == {"STAFF_EMAIL", "NAME"}
    assert rows(url, "STAFF", "TEAM_NAME") == [("Blue",)]


def test_a_strong_entity_in_two_parts_of_one_owner_inherits_its_key_once(url, run):
    model = dtd(
        "UDB (FIRM*) \n FIRM (NAME, STAFF*, LAB*, SHOP*) \n LAB (NAME, STAFF*) \n SHOP (NAME, STAFF*) \n STAFF (NAME)",
        "NAME",
        STRONGENTITY="FIRM STAFF",
        WEAKENTITY="LAB SHOP",
        PRIMARYKEY="NAME",
    )
    a, b = (f"<STAFF><NAME>{name}</NAME></STAFF>" for name in "ab")
    run(url, f"<FIRM><NAME>F</NAME>{a}<LAB><NAME>L</NAME>{b}</LAB></FIRM>", model=model)
    run(url, f"<FIRM><NAME>F</NAME><SHOP><NAME>S</NAME>{b}</SHOP></FIRM>", model=model)
    assert rows(url, "STAFF", "NAME", "FIRM_NAME", "LAB_NAME", "SHOP_NAME") == [("b", "F", None, "S")]


def test_lists_groups_attributes_and_entities_without_keys_lose_nothing(url, run):
    model = dtd(
        "UDB (SHOP | NOTE)* \n SHOP (NAME, PHONE*, PLACE?, SELLS*) \n PLACE (CITY) \n SELLS (WARE, PRICE)",
        "NAME PHONE CITY WARE PRICE NOTE",
        STRONGENTITY="SHOP",
        RELATION="SELLS",
        PRIMARYKEY="NAME",
        FOREIGNKEY="WARE",
    )
    model += '<!ATTLIST SHOP name CDATA #IMPLIED> <!ATTLIST PRICE unit CDATA "EUR">'
    shop = """<SHOP name="short"><NAME>Corner</NAME><PHONE>1</PHONE><PHONE>2</PHONE><PLACE><CITY>Bo</CITY></PLACE>
        <SELLS><WARE>Cup</WARE><PRICE>4<!-- or so -->.50</PRICE></SELLS></SHOP>"""
    for _ in range(2):
        run(url, shop * 2 + "<NOTE>Closed</NOTE>", model=model)
    assert rows(url, "SHOP", "NAME", "SHOP_name") == [("Corner", "short")]
    assert rows(url, "SHOP_PHONE", "SHOP_NAME", "PHONE") == [("Corner", "1"), ("Corner", "2")]
    assert rows(url, "PLACE", "SHOP_NAME", "CITY") == [("Corner", "Bo")]
    assert rows(url, "SELLS", "WARE", "PRICE", "PRICE_unit") == [("Cup", "4.50", "EUR")]
    assert rows(url, "NOTE", "value") == [("Closed",)]


def test_a_weak_entity_of_two_owners_has_two_tables_and_a_strong_one_may_hold_itself(url, run):
    model = dtd(
        "UDB (A | B)* \n A (NAME, PART*, A*) \n B (NAME, PART*) \n PART (NAME)",
        "NAME",
        STRONGENTITY="A B",
        WEAKENTITY="PART",
        PRIMARYKEY="NAME",
    )
    run(url, "<A><NAME>top</NAME><A><NAME>inner</NAME><PART><NAME>p</NAME></PART></A></A>", model=model)
    assert set(layout(url)) == {"A", "B", "A_PART", "B_PART"}
    assert rows(url, "A", "NAME", "A_NAME") == [("inner", "top"), ("top", None)]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ("UDB (A*) \n A (NAME+)", "A may hold several NAME"),
        ("UDB (A*) \n A (NAME, W*) \n W (NAME, W*)", "W holds itself"),
        ("UDB EMPTY", "describes no table"),
    ],
)
def test_models_that_give_no_tables(file_url, run, models, message):
    model = dtd(models, "NAME", PRIMARYKEY="NAME", WEAKENTITY="W")
    assert message in run(file_url, "", model=model, status=2)


def test_mariadb_refuses_a_key_that_it_cannot_index(tmp_path, run):
    with fresh_database("mariadb", tmp_path) as url:
        assert "which holds 253 characters" in run(url, university("x" * 254), status=1)
        run(url, university("😀" * 253))
