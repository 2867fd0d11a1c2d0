"""Watches whose page is their one record."""

import pytest

from pagelog.service.alerts.formatting import describe, subject
from pagelog.service.models.sources import compiled
from pagelog.service.runs import keys, single_record
from pagelog.service.runs.runner import run_now
from pagelog.service.stored_records import is_single_record
from pagelog.service.watches import editing, history
from tests.servers import query
from tests.service.sites import PRODUCT, WRAPPER, product_page, told, watching

PAGE = "page(S, X) <- getDocument(S = $1, X)\n"
TITLE = 'title(S, X) <- page(_, S), subelem(S, css("h1"), X)\n'
ITEM = 'item(S, X) <- page(_, S), subelem(S, css("li"), X)\ntitle(S, X) <- item(_, S), subelem(S, css("b"), X)\n'
NEXT = 'next(S, X) <- page(_, S), subelem(S, css("a"), X)\npage(S, X) <- next(_, S), getDocumentOfHref(S, X)\n'
UNTITLED = (
    PAGE
    + """
price(S, X) <- page(_, S), subelem(S, css("article > .price"), X)
stock(S, X) <- page(_, S), subelem(S, css("article > .stock"), X)
"""
)


def show(site, *state, **others):
    site.instead["/"] = product_page(*state, **others)


def kinds(watch):
    return [(version.kind, version.fields) for version in history.versions(watch).reverse()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAGE + TITLE, True),
        (PRODUCT, True),
        (PAGE + ITEM + "@field item: one", True),
        (PAGE + ITEM, False),
        (PAGE + TITLE + ITEM.replace("title", "name"), False),
        (PAGE + TITLE + NEXT + "@hide next", False),
        (PAGE + ITEM + NEXT + "@hide next\n@field item: one", False),
        ('page(S, X) <- counter(N, 1, 1), getDocument(S = "https://a.example/{N}", X)\n' + TITLE, False),
    ],
)
def test_which_wrappers_give_one_record(text, expected):
    assert is_single_record(compiled(text)) == expected


@pytest.mark.parametrize("wrapper", [UNTITLED, UNTITLED + "@key page: price", PRODUCT], ids=["none", "price", "link"])
def test_it_stays_one_record_whatever_its_values_do(owner, site, wrapper, tmp_path):
    show(site, 48)
    database = f"sqlite:///{tmp_path}/shop.db"
    watch = watching(owner, site, wrapper=wrapper, database_url=database)
    row = query(database, "SELECT _id FROM shop")
    for state in [(39,), (39, False), (None, False), (48,)]:
        show(site, *state)
        assert told(watch) == [f"changed {site.url()}"]
        assert query(database, "SELECT _id FROM shop") == row
        assert watch.source.runs.last().problems == []
    assert query(database, "SELECT price FROM shop") in ([("£48.00",)], [(48,)])
    assert [kind for kind, _ in kinds(watch)] == ["baseline", *["changed"] * 4]
    assert watch.source.records.count() == 1


def test_the_rules_of_a_shopper(owner, site):
    show(site, 48)
    rules = ["price drops", "price < 30", "back in stock", "sold out"]
    watches = [watching(owner, site, rule, wrapper=PRODUCT, rules=[rule]) for rule in rules]
    for state, fired in [
        ((39,), ["price drops"]),
        ((48,), []),
        ((None, False), ["sold out"]),
        ((48,), ["back in stock"]),
        ((None, False), ["sold out"]),
        ((None, None), []),
        ((None, False), []),
        ((None, None), []),
        ((25,), ["price drops", "price < 30", "back in stock"]),
    ]:
        show(site, *state)
        assert [watch.name for watch in watches if told(watch)] == fired, state
    assert "price: 48.00 GBP → 25.00 GBP" in str(describe(watches[0].alerts.latest("pk")))


def test_its_alerts_read_well(owner, site):
    show(site, 48, sizes={"Small": 48, "Large": 60, "Huge": 70})
    watch, untitled = watching(owner, site, wrapper=PRODUCT), watching(owner, site, "My lamp", wrapper=UNTITLED)
    show(site, None, False, sizes={"Large": 55, "Small": 48, "Tiny": 30})
    run_now(watch)
    assert str(describe(watch.alerts.get())).splitlines() == [
        "Changed: Brass lamp",
        "  price: 48.00 GBP → (none)",
        "  in_stock: in stock → sold out",
        "  variants, Large, price: 60.00 GBP → 55.00 GBP",
        "  variants, Tiny: (none) → listed",
        "  variants, Huge: listed → (none)",
        f"  {site.url('/lamp')}",
    ]
    assert subject("shop", [watch.alerts.get()]) == "[shop] Brass lamp, in_stock: in stock → sold out"
    run_now(untitled)
    assert (untitled.alerts.get().title, untitled.alerts.get().link) == ("My lamp", site.url())


@pytest.mark.parametrize("changes_at_once", [False, True])
def test_a_history_that_was_keyed_by_the_price_is_joined(owner, site, clock, monkeypatch, changes_at_once):
    with monkeypatch.context() as released:
        for module in (keys, single_record):
            released.setattr(module, "is_single_record", lambda _: False)
        show(site, 48)
        watch = watching(owner, site, wrapper=UNTITLED, key=["price"])
        for price in (39, 48, 45):
            clock.advance(days=1)
            show(site, price)
            assert len(told(watch)) == 2
    if not changes_at_once:
        assert told(watch) == []
    show(site, 39)
    assert told(watch) == [f"changed {site.url()}"]
    assert kinds(watch) == [("baseline", []), *[("changed", ["price"])] * 4]
    assert (watch.source.records.get().first_seen_at, watch.source.count) == (watch.created_at, 1)


def test_a_rule_for_new_records_alone_fires_when_the_key_changes(owner, site):
    show(site, 48)
    watch = watching(owner, site, wrapper=UNTITLED, key=["price"], rules=["new"])
    show(site, 48, False)
    assert told(watch) == []
    show(site, 39, False)
    assert told(watch) == [f"changed {site.url()}"]


def test_a_new_address_keeps_the_history(owner, site):
    site.instead = {"/": product_page(48), "/moved": product_page(48)}
    watch = watching(owner, site, wrapper=PRODUCT)
    editing.edit(watch, trusted=True, url=site.url("/moved"))
    assert told(watch) == []
    assert (watch.source.records.get().key, kinds(watch)) == (site.url("/moved"), [("baseline", [])])


def test_the_records_of_an_earlier_list_stay_apart(owner, site):
    watch = watching(owner, site)
    editing.edit(watch, trusted=True, wrapper=PAGE + TITLE)
    assert told(watch) == told(watch) == []
    assert (watch.source.count, watch.source.records.count()) == (1, 13)
    editing.edit(watch, trusted=True, wrapper=WRAPPER)
    assert (told(watch), watch.source.count) == ([], 12)
