"""The forms: a pattern's settings, conditions and concepts, and the text itself."""

import pytest

from pagelog.errors import UsageError
from tests.service.builder.driver import Driver

PAGE = """<ul>
<li><b>Red cup</b> <i>Was</i> <u>£9</u> <i>Now</i> <u>£4</u> <img class="new"> <u>Leeds</u>
<li><b>Oak jug</b> <i>Was</i> <u>£30</u> <i>Now</i> <u>£25</u> <img class="new"> <u>in Porto</u>
</ul>"""
TEXT = """page(S, X) <- getDocument(S = $1, X)
item(S, X) <- page(_, S), subelem(S, .ul.li, X)
name(S, X) <- item(_, S), subelem(S, .b, X)  % the name
part(A, B) <- item(_, A), subelem(A, .u, B), name(A, _)

@field name, part: text
@key item: name
"""


@pytest.fixture
def driver():
    return Driver(PAGE, TEXT)


@pytest.mark.parametrize(
    ("form", "parts"),
    [
        ({"kind": "contains", "text": "£"}, [["£9", "£4"], ["£30", "£25"]]),
        ({"kind": "lacks", "text": "£"}, ["Leeds", "in Porto"]),
        ({"kind": "after", "text": "now"}, [["£4", "Leeds"], ["£25", "in Porto"]]),
        ({"kind": "right-after", "text": "Now"}, ["£4", "£25"]),
        ({"kind": "not-after", "text": "Now"}, ["£9", "£30"]),
        ({"kind": "before", "text": "Now"}, ["£9", "£30"]),
        ({"kind": "right-before", "text": "Now"}, ["£9", "£30"]),
        ({"kind": "not-before", "text": "Now"}, [["£4", "Leeds"], ["£25", "in Porto"]]),
        ({"kind": "contains", "text": '"{x}" (\\'}, [None, None]),
        ({"kind": "range", "first": "-1", "last": "-1"}, ["Leeds", "in Porto"]),
        ({"kind": "is", "concept": "isMoney"}, [["£9", "£4"], ["£30", "£25"]]),
        ({"kind": "is-not", "concept": "isMoney"}, ["Leeds", "in Porto"]),
        ({"kind": "holds", "concept": "isCity"}, ["Leeds", "in Porto"]),
        ({"kind": "below", "amount": "5"}, ["£4", None]),
        ({"kind": "above", "amount": "26.5"}, [None, "£30"]),
    ],
)
def test_conditions(driver, form, parts):
    assert driver.open("part").do("add_condition", **form).column("part") == parts


def test_a_condition_on_a_piece_of_text():
    driver = Driver("<p>Was 9, now 4, later 7", f'{TEXT.splitlines()[0]}\nn(S, X) <- page(_, S), subtext(S, "\\d", X)')
    assert driver.open("n").do("add_condition", kind="right-after", text="now").column("n") == ["4"]


@pytest.mark.parametrize(
    ("where", "parts"), [({"on": "img"}, ["Leeds", "in Porto"]), ({"words": "Now"}, ["£4", "£25"])]
)
def test_a_landmark_is_picked_in_the_page(driver, where, parts):
    assert driver.open("part").do("set_click_mode", kind="right-after").click(**where).column("part") == parts


def test_conditions_are_said_in_words_and_can_be_dropped(driver):
    driver.open("name").do("add_condition", kind="contains", text="cup")
    assert "where it holds" in "".join(driver.panel["editor"]["rules"][0]["words"])
    assert driver.do("remove_conditions", rule=0).text == TEXT


@pytest.mark.parametrize(("form", "definition"), [("words", "red\r\nblue"), ("words", "red, blue"), ("regex", "R.d")])
def test_a_concept_is_defined_used_and_removed(driver, form, definition):
    driver.do("define_concept", name="colour", form=form, definition=definition)
    assert driver.screen["note"] == "isColour finds 1 in this page: Red"
    driver.open("name").do("add_condition", kind="holds", concept="isColour")
    assert driver.column("name") == ["Red cup", None]
    with pytest.raises(UsageError, match="name has a condition"):
        driver.do("remove_concept", name="isColour")
    assert driver.do("remove_conditions", rule=0).do("remove_concept", name="isColour").text == TEXT


def test_renaming_follows_every_mention(driver):
    assert driver.open("name").do("update_pattern", name="title", key=True).text == TEXT.replace(
        "name", "title"
    ).replace("the title", "the name")


def test_a_name_that_no_pattern_can_have_is_given_in_the_output(driver):
    assert driver.open("name").do("update_pattern", name="Name (short)", key=True).column("Name (short)") == [
        "Red cup",
        "Oak jug",
    ]


def test_type_count_key_and_hidden(driver):
    driver.open("part").do("update_pattern", name="part", type="money", count="any")
    assert driver.text.endswith("@field name: text\n@key item: name\n@field part: money any\n")
    driver.open("name").do("update_pattern", name="name", key=True, hidden=True)
    assert "@key" not in driver.text and list(driver.records[0]) == ["part"]
    assert (
        "@key item: name" in driver.do("update_pattern", name="name").do("update_pattern", name="name", key=True).text
    )


def test_removing_takes_what_depends_on_the_pattern_and_leaves_comments(driver):
    assert driver.do("remove", pattern="name").text.split() == [
        *"\n".join(TEXT.splitlines()[:2]).split(),
        "%",
        "the",
        "name",
    ]
    assert len(driver.click("Oak").records) == 2


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        ("update_pattern", {"name": "name"}, "called name already"),
        ("update_pattern", {"name": " "}, "A name has"),
        ("add_condition", {"kind": "range", "first": 3, "last": 1}, "ends before it starts"),
        ("add_condition", {"kind": "after"}, "Fill in"),
        ("define_concept", {"name": "odd", "form": "regex", "definition": "("}, "would break"),
        ("define_concept", {"name": "money", "form": "words", "definition": "gold"}, "built in"),
    ],
)
def test_a_form_cannot_break_the_wrapper(driver, command, arguments, message):
    with pytest.raises(UsageError, match=message):
        driver.open("part").do(command, **arguments)


def test_a_mistake_is_kept_and_placed_while_the_last_good_text_is_shown(driver):
    broken = TEXT.replace("subelem(S, .b", "subelm(S, .b")
    driver.do("write_text", text=broken.replace("\n", "\r\n"))
    assert (driver.text, driver.screen["mistake"]["line"], driver.screen["mistake"]["column"]) == (broken, 3, 27)
    assert driver.ask("records")["count"] == len(driver.screen["highlights"]["name"]["nodes"]) == 2
    with pytest.raises(UsageError, match="has a mistake"):
        driver.click("Now")
    assert driver.do("write_text", text=TEXT).screen["mistake"] is None


def test_a_wrapper_cannot_name_a_file(driver):
    assert (
        "List the words here"
        in driver.do("write_text", text=f'{TEXT}@concept isIt: file("a.txt")').screen["mistake"]["reason"]
    )
