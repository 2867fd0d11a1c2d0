"""The forms: a pattern's settings, conditions and concepts, and the text itself."""

import pytest

from pagelog.errors import UsageError
from tests.service.builder.hands import Hands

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
def hands():
    return Hands(PAGE, TEXT)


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
def test_conditions(hands, form, parts):
    assert hands.open("part").do("add_condition", **form).column("part") == parts


def test_a_condition_on_a_piece_of_text():
    hands = Hands("<p>Was 9, now 4, later 7", f'{TEXT.splitlines()[0]}\nn(S, X) <- page(_, S), subtext(S, "\\d", X)')
    assert hands.open("n").do("add_condition", kind="right-after", text="now").column("n") == ["4"]


@pytest.mark.parametrize(
    ("where", "parts"), [({"on": "img"}, ["Leeds", "in Porto"]), ({"words": "Now"}, ["£4", "£25"])]
)
def test_a_landmark_is_picked_in_the_page(hands, where, parts):
    assert hands.open("part").do("aim", kind="right-after").click(**where).column("part") == parts


def test_conditions_are_said_in_words_and_can_be_dropped(hands):
    hands.open("name").do("add_condition", kind="contains", text="cup")
    assert "where it holds" in "".join(hands.panel["editor"]["rules"][0]["words"])
    assert hands.do("loosen", rule=0).text == TEXT


@pytest.mark.parametrize(("form", "definition"), [("words", "red\r\nblue"), ("words", "red, blue"), ("regex", "R.d")])
def test_a_concept_is_defined_used_and_removed(hands, form, definition):
    hands.do("define_concept", name="colour", form=form, definition=definition)
    assert hands.screen["note"] == "isColour finds 1 in this page: Red"
    hands.open("name").do("add_condition", kind="holds", concept="isColour")
    assert hands.column("name") == ["Red cup", None]
    with pytest.raises(UsageError, match="name has a condition"):
        hands.do("remove_concept", name="isColour")
    assert hands.do("loosen", rule=0).do("remove_concept", name="isColour").text == TEXT


def test_renaming_follows_every_mention(hands):
    assert hands.open("name").do("describe", name="title", key=True).text == TEXT.replace("name", "title").replace(
        "the title", "the name"
    )


def test_a_name_that_no_pattern_can_have_is_given_in_the_output(hands):
    assert hands.open("name").do("describe", name="Name (short)", key=True).column("Name (short)") == [
        "Red cup",
        "Oak jug",
    ]


def test_type_count_key_and_hidden(hands):
    hands.open("part").do("describe", name="part", type="money", count="any")
    assert hands.text.endswith("@field name: text\n@key item: name\n@field part: money any\n")
    hands.open("name").do("describe", name="name", key=True, hidden=True)
    assert "@key" not in hands.text and list(hands.records[0]) == ["part"]
    assert "@key item: name" in hands.do("describe", name="name").do("describe", name="name", key=True).text


def test_removing_takes_what_depends_on_the_pattern_and_leaves_comments(hands):
    assert hands.do("remove", pattern="name").text.split() == [
        *"\n".join(TEXT.splitlines()[:2]).split(),
        "%",
        "the",
        "name",
    ]
    assert len(hands.click("Oak").records) == 2


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        ("describe", {"name": "name"}, "called name already"),
        ("describe", {"name": " "}, "A name has"),
        ("add_condition", {"kind": "range", "first": 3, "last": 1}, "ends before it starts"),
        ("add_condition", {"kind": "after"}, "Fill in"),
        ("define_concept", {"name": "odd", "form": "regex", "definition": "("}, "would break"),
        ("define_concept", {"name": "money", "form": "words", "definition": "gold"}, "built in"),
    ],
)
def test_a_form_cannot_break_the_wrapper(hands, command, arguments, message):
    with pytest.raises(UsageError, match=message):
        hands.open("part").do(command, **arguments)


def test_a_mistake_is_kept_and_placed_while_the_last_good_text_is_shown(hands):
    broken = TEXT.replace("subelem(S, .b", "subelm(S, .b")
    hands.do("write_text", text=broken.replace("\n", "\r\n"))
    assert (hands.text, hands.screen["mistake"]["line"], hands.screen["mistake"]["column"]) == (broken, 3, 27)
    assert hands.ask("records")["count"] == len(hands.screen["marks"]["name"]["nodes"]) == 2
    with pytest.raises(UsageError, match="has a mistake"):
        hands.click("Now")
    assert hands.do("write_text", text=TEXT).screen["mistake"] is None


def test_a_wrapper_cannot_name_a_file(hands):
    assert (
        "List the words here"
        in hands.do("write_text", text=f'{TEXT}@concept isIt: file("a.txt")').screen["mistake"]["reason"]
    )
