import pytest

from pagelog import Page
from pagelog.learning.signals.unread_cards import markup_of, unread_cards

NAMES = ["Oak stool", "Linen cloth", "Copper pan", "Glass carafe", "Slate board", "Wool throw", "Brass hook"]


def card(number, classes="card", more=""):
    link = f'<a href="/goods/{NAMES[number].lower().replace(" ", "-")}">{NAMES[number]}</a>'
    return f'<div class="{classes}" {more}><h3 class=name>{link}</h3><b class=cost>£{number + 11}.00</b></div>'


CARDS = [card(number) for number in range(6)]
FEATURED = '<article class=pick id=odd><a href="/goods/brass-hook">Our pick: Brass hook</a> <i>£17.00</i></article>'
GRIDS = {
    "plain": "".join,
    "cells": lambda cards: "".join(f'<div class="col-4">{each}</div>' for each in cards),
    "rows": lambda cards: "".join(f"<div class=row>{''.join(cards[at : at + 3])}</div>" for at in (0, 3, 6)),
    "table": lambda cards: "<table>{}</table>".format(
        "".join(f"<tr><td>{'<td>'.join(cards[at : at + 3])}" for at in (0, 3, 6))
    ),
}


def unread(cards, selector=".card", grid="plain"):
    page = Page(f'<nav><a href="/goods/all">All the goods we have</a></nav><main>{GRIDS[grid](cards)}</main>')
    return [each.attr("id") for each in unread_cards(page.document.select(selector))]


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("place", [0, 3, 6])
@pytest.mark.parametrize("odd", [FEATURED, card(6, "card-b", "id=odd")], ids=["featured", "renamed"])
def test_a_card_in_other_markup_is_found(odd, place, grid):
    assert unread([*CARDS[:place], odd, *CARDS[place:]], grid=grid) == ["odd"]


def test_most_of_the_cards_may_be_unread():
    assert unread([CARDS[0], *(card(n, "tile", f"id=t{n}") for n in (1, 2, 3))]) == ["t1", "t2", "t3"]


def test_one_renamed_class_of_several_is_other_markup():
    cards = [card(n, "box product") for n in range(4)] + [card(6, "box product-v2", "id=odd")]
    assert unread(cards, ".product") == ["odd"]


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(
    "other",
    [
        "<hr>",
        '<div class=tile><a href="/goods/gift-card">Give a gift card</a></div>',
        "<h2>More for the kitchen</h2>",
        '<div class=note><a href="/help/postage">Postage is free over £40</a></div>',
        '<div class=tile><a href="https://else.example/goods/tin-cup">Tin cup elsewhere £4</a></div>',
        '<div class=ad-slot><a href="/goods/tin-cup">Tin cup, only £4.00</a></div>',
        '<div class=tile hidden><a href="/goods/tin-cup">Tin cup, only £4.00</a></div>',
        '<div class=tile><a href="/goods/oak-stool">Oak stool £11.00</a></div>',
        '<div class=tile><a href="/goods/tin-cup"><img src="cup.jpg"></a></div>',
        '<div class=steps><a href="/goods/first">Page 1</a> <a href="/goods/last">Page 9</a></div>',
        f'<div class=story><a href="/goods/tin-cup">Tin cup £4</a>{"A long tale of tin. " * 9}</div>',
    ],
)
def test_what_is_no_record_is_not_found(other, grid):
    assert unread([*CARDS[:2], other, *CARDS[2:]], grid=grid) == []


@pytest.mark.parametrize(
    ("usual", "other", "selector"),
    [
        ("card", "card paid", ".card:not(.paid)"),
        ("card in-stock", "card sold-out", ".card.in-stock"),
        ("card remote", "card on-site", ".remote"),
        ("in-stock", "sold-out", ".in-stock"),
        ("card", "card", ".card:nth-child(-n+4)"),
        ("", "", "main > div:nth-child(-n+4)"),
    ],
)
def test_cards_that_are_left_out_on_purpose_are_not_found(usual, other, selector):
    assert unread([*(card(n, usual) for n in range(4)), card(6, other)], selector) == []


def test_a_card_needs_only_one_of_the_records_kinds_of_link():
    saved = [
        each.replace("</b>", f'</b><a href="/list/add?item={n}&from=grid">Save</a>') for n, each in enumerate(CARDS)
    ]
    assert unread([*saved, FEATURED]) == ["odd"]


def test_no_records_have_no_unread_cards():
    assert unread_cards([]) == []


def test_the_name_of_a_markup_outlasts_state_and_numbers():
    page = Page('<li class="pick col-4 post-4107 sold-out"><li class="pick first post-5230"><li class=tile><li>')
    assert [markup_of(each) for each in page.document.select("li")] == ["li.pick", "li.pick", "li.tile", "li"]
