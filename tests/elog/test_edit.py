"""Edits of a program's text. Each case runs with every arrow and with both kinds of line end."""

from dataclasses import replace

import pytest

from pagelog.elog import compile_elog, edit, parse
from pagelog.page import Page

START = "page(S, X) <- getDocument(S = $1, X)\n"
ITEM = "item(S, X) <- page(_, S), subelem(S, .li, X)\n"
NAME = "name(S, X) <- item(_, S), subelem(S, .b, X)\n"
COST = "cost(S, X) <- item(_, S), subelem(S, .i, X)\n"
SHOP = START + ITEM + NAME + COST
BODY = "subelem(S, .u, X)"
NEW_NAME = f"name(S, X) <- item(_, S), {BODY}\n"
COMMENTED = "name(S, X) <- item(_, S),  % why\n    subelem(S, .b, X)  % how\n"


@pytest.fixture(params=[("<-", "\n"), ("<-", "\r\n"), ("←", "\n"), (":-", "\r\n")], ids=repr)
def spell(request):
    arrow, newline = request.param
    return lambda text: text.replace("<-", arrow).replace("\n", newline)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (START + ITEM, START + ITEM + NEW_NAME),
        (START + ITEM.rstrip(), START + ITEM + NEW_NAME.rstrip()),
        (START + NAME + COST, START + NAME + NEW_NAME + COST),
        (START + COMMENTED + COST, START + COMMENTED + NEW_NAME + COST),
        (f"{START}\n@hide page\n", f"{START}{NEW_NAME}\n@hide page\n"),
        (f"{START}{NAME.rstrip()}. {COST}", f"{START}{NAME.rstrip()}.\n{NEW_NAME} {COST}"),
        (START.replace(" <-", "    <-"), (START + NEW_NAME).replace(" <-", "    <-")),
        (START.replace(" <-", " % a <- b\n <-"), START.replace(" <-", " % a <- b\n <-") + NEW_NAME),
    ],
)
def test_with_rules_adds_after_the_patterns_rules_or_last(spell, text, expected):
    assert edit.with_rules(spell(text), "name", "item", [BODY]) == spell(expected)


@pytest.mark.parametrize(
    ("text", "bodies", "expected"),
    [
        (NAME + COST, [BODY], NEW_NAME + COST),
        (NAME + COST, [BODY, BODY], NEW_NAME * 2 + COST),
        (NAME + COST + NAME, [BODY], NEW_NAME + COST),
        (COMMENTED, [BODY], f"% why\n{NEW_NAME.rstrip()}  % how\n"),
        ('name(S, X) <- item(_, S), subtext(S, "5%",\n X)\n', [BODY], NEW_NAME),
    ],
)
def test_with_rules_replaces(spell, text, bodies, expected):
    text = spell(text)
    assert edit.with_rules(text, "name", "item", bodies, edit.rules_for(text, "name")) == spell(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NAME + COST, f"{NAME.rstrip()} [1, 2]\n{COST}"),
        ("name(A,B)   <- item(_,A),subelem(A,.b,B)\n", "name(A,B)   <- item(_, A), subelem(A, .b, B) [1, 2]\n"),
        (COMMENTED, f"% why\n{NAME.rstrip()} [1, 2]  % how\n"),
        (NAME.replace(" <-", " % a <- b\n <-"), NAME.replace(" <-", " % a <- b\n <-").rstrip() + " [1, 2]\n"),
    ],
)
def test_with_changed(spell, text, expected):
    text, ranges = spell(text), edit.rule_from(f"{BODY} [1, 2]").ranges
    changed = edit.with_changed(text, edit.rules_for(text, "name"), lambda rule: replace(rule, ranges=ranges))
    assert changed == spell(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ITEM + NAME + COST, ITEM + COST),
        (ITEM + NAME.rstrip(), ITEM),
        (f"% above\n{COMMENTED}{COST}", f"% above\n% why\n  % how\n{COST}"),
        (f"{COST.rstrip()}. {NAME}{ITEM}", f"{COST.rstrip()}. \n{ITEM}"),
    ],
)
def test_without(spell, text, expected):
    assert edit.without(spell(text), edit.rules_for(spell(text), "name")) == spell(expected)


@pytest.mark.parametrize(
    ("text", "patterns", "expected"),
    [
        (SHOP, set(), SHOP),
        (SHOP, {"name"}, START + ITEM + COST),
        (SHOP, {"item"}, START),
        (f"{SHOP.rstrip()}, not name(S, _)\n", {"name"}, START + ITEM),
        (f"{SHOP}@field name, cost: text\n@hide name\n", {"name"}, f"{START}{ITEM}{COST}@field cost: text\n"),
        (f"{SHOP}@key item: name, cost  % why\n", {"name"}, f"{START}{ITEM}{COST}@key item: cost  % why\n"),
        (f'{SHOP}@key item: name\n@rename name: "N"\n', {"name"}, START + ITEM + COST),
        (f"{SHOP}@key item: name,  % why\n  cost\n", set(), f"{SHOP}@key item: name,  % why\n  cost\n"),
    ],
)
def test_without_patterns(spell, text, patterns, expected):
    assert edit.without_patterns(spell(text), patterns) == spell(expected)


@pytest.mark.parametrize(
    ("directives", "name", "value", "expected"),
    [
        ("", "field", "money", "\n@field cost: money\n"),
        ("", "hide", "", "\n@hide cost\n"),
        ("", "hide", None, ""),
        ("@hide name\n\n", "field", "money", "@hide name\n@field cost: money\n"),
        ("@field cost: text  % why\n@hide name\n", "field", "money", "@field cost: money  % why\n@hide name\n"),
        ("@field name, cost: text\n", "field", "money", "@field name: text\n@field cost: money\n"),
        ("@hide cost\n@hide name\n", "hide", None, "@hide name\n"),
        ("@hide cost  % why\n", "hide", None, "  % why\n"),
        ("@hide name,  % why\n  cost\n", "hide", None, "% why\n@hide name\n"),
        ('@concept cost: ["a",  % why\n  "b"]\n', "concept", '["c"]', '% why\n@concept cost: ["c"]\n'),
    ],
)
def test_with_directive(spell, directives, name, value, expected):
    assert edit.with_directive(spell(SHOP + directives), name, "cost", value) == spell(SHOP + expected)


@pytest.mark.parametrize(
    ("directives", "name", "pattern", "expected"),
    [
        ("", "title", "title", ""),
        ("", "name", "name", ""),
        ("@key item: name\n@hide name, cost\n", "title", "title", "@key item: title\n@hide title, cost\n"),
        ("% name(S, X)\n", "title", "title", "% name(S, X)\n"),
        ("", "Full name", "Full_name", '\n@rename Full_name: "Full name"\n'),
        ("", "2nd", "the_2nd", '\n@rename the_2nd: "2nd"\n'),
        ("", "subelem", "the_subelem", '\n@rename the_subelem: "subelem"\n'),
        ("", "item", "item_2", '\n@rename item_2: "item"\n'),
        ('@concept isRed: "red"\n', "isRed", "isRed_2", '@concept isRed: "red"\n@rename isRed_2: "isRed"\n'),
        ('@rename name: "Old name"\n', "title", "title", ""),
        ('@rename name: "Old name"\n', "A b", "A_b", '@rename A_b: "A b"\n'),
    ],
)
def test_with_field_name(spell, directives, name, pattern, expected):
    renamed = SHOP.replace("name", pattern) + expected
    assert edit.with_field_name(spell(SHOP + directives), "name", name) == (spell(renamed), pattern)


def test_with_field_name_renames_uses_but_no_string_or_longer_name(spell):
    text = SHOP + 'surname(S, X) <- item(_, S), subtext(S, "name(s)", X), not name (S, _)\n'
    expected = text.replace("\nname(", "\ntitle(").replace("not name", "not title")
    assert edit.with_field_name(spell(text), "name", "title") == (spell(expected), "title")


@pytest.mark.parametrize(
    ("renames", "record"),
    [
        ([("name", "cost"), ("cost", "name")], {"cost": "Cup", "name": "4"}),
        ([("name", "a b"), ("cost", "a-b")], {"a b": "Cup", "a-b": "4"}),
        ([("name", 'the "best" \\ 5%')], {'the "best" \\ 5%': "Cup", "cost": "4"}),
    ],
)
def test_the_records_have_the_new_names(spell, renames, record):
    text = spell(SHOP)
    for pattern, name in renames:
        text, _ = edit.with_field_name(text, pattern, name)
    assert compile_elog(text).extract(Page("<li><b>Cup</b> <i>4</i>"), raw=True) == [record]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a(S, X) <- b(_, S)\nlong(S, X)<- a(_, S) % c\n", "a(S, X)    <- b(_, S)\nlong(S, X) <- a(_, S) % c\n"),
        ("a(S, X)     <- b(_, S)\n\n@hide a\n", "a(S, X) <- b(_, S)\n\n@hide a\n"),
        ("a(S, X)\n  <- b(_, S)\n", "a(S, X) <- b(_, S)\n"),
        ("a(S, X) % c\n  <- b(_, S)\nb(S, X)  <- c(_, S)\n", "a(S, X) % c\n  <- b(_, S)\nb(S, X) <- c(_, S)\n"),
        ("a(S, X) % c <- d\n  <- b(_, S)\n", "a(S, X) % c <- d\n  <- b(_, S)\n"),
    ],
)
def test_aligned(spell, text, expected):
    assert edit.aligned(spell(text)) == spell(expected)


def test_a_body_is_the_same_whatever_the_patterns_are_called():
    body = f"{BODY}, contains(X, .b) [1, 2]"
    assert edit.body_of(parse(f"a(S, X) ← b(_, S), {body}").rules[0]) == edit.body_of(edit.rule_from(body)) == body
