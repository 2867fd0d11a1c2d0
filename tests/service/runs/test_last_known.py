"""Alerts tell the difference between what a person last knew and what is true now."""

import json
import sqlite3
from contextlib import closing

import pytest
from django.contrib.auth.models import User

from pagelog.errors import PagelogError
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing, history
from tests.fetch.server import Reply
from tests.service.sites import WRAPPER, framed, stored, told, watching


@pytest.mark.parametrize(
    ("rule", "prices", "fired"),
    [
        ("price drops", [45, None, 25], [25]),
        ("price drops", [45, "Sold out", 45], []),
        ("price < 20", [25, 15, None, 15], [15]),
        ("price < 20", [25, "€18.00", 25], []),
        ("price < 20", [25, "€18.00", "€17.00", "€16.00"], ["€17.00"]),
        ("price < 20", [15, "€25.00", 15], []),
        ("price drops", [45, "€40.00", 45], []),
        ("price drops", [45, "€50.00", 25], [25]),
        ("price drops", [45, "€50.00", "€40.00", 36], ["€40.00"]),
        ("changed", [45, "£NaN", 45, 44], [44]),
    ],
)
def test_a_rule_compares_with_the_last_known_price(owner, site, clock, rule, prices, fired):
    site.items["s0"]["price"] = prices[0]
    watch, alerted = watching(owner, site, rules=[rule], keep_days=1), []
    for site.items["s0"]["price"] in prices[1:]:
        clock.advance(days=2)
        alerted += [site.items["s0"]["price"]] * len(told(watch))
        clock.advance(days=2)
        assert told(watch) == []
    assert alerted == fired


VARIANTS = """
page(S, X)     <- getDocument(S = $1, X)
item(S, X)     <- page(_, S), subjson(S, "products", X)
title(S, X)    <- item(_, S), subjson(S, "title", X)
variants(S, X) <- item(_, S), subjson(S, "variants", X)
code(S, X)     <- variants(_, S), subjson(S, "code", X)
price(S, X)    <- variants(_, S), subjson(S, "price", X)
@key item: title
@key variants: code
@field variants: many
@field price: number optional
"""


@pytest.mark.parametrize("rule", ["variants.price drops", "variants.price < 20"])
def test_a_rule_fires_for_each_variant(owner, site, rule):
    def show(**prices):
        variants = [{"code": code, "price": price} for code, price in prices.items()]
        site.instead["/"] = json.dumps({"products": [{"title": "Vase", "variants": variants}]})

    show(s=10, m=30, l=40)
    watch = watching(owner, site, wrapper=VARIANTS, rules=[rule])
    for prices, count in [({"l": 40, "m": 19, "s": 10}, 1), ({"m": 19, "s": 10}, 0), ({"s": 10, "m": 19, "l": 15}, 1)]:
        show(**prices)
        assert len(told(watch)) == count


def test_a_clock_is_no_change_but_its_latest_text_is_stored(owner, site, clock):
    site.items["s0"]["note"], site.items["s1"]["note"] = "vor 2 Stunden", "ends in 2 days"
    watch = watching(owner, site)
    clock.advance(hours=12)
    site.items["s0"]["note"], site.items["s1"]["note"] = "vor 14 Stunden", "ends in 30 days"
    assert (told(watch), stored(watch)["s0"]["note"]) == (["changed s1"], "vor 14 Stunden")


def test_what_changed_while_a_watch_was_broken_is_told_after_a_new_discovery(owner, site):
    watch = watching(owner, site, rules=["price drops", "new", "gone"], key=["link"])
    site.style, site.items["s2"]["price"] = "v2-", 3
    del site.items["s4"]
    site.add("fresh")
    editing.edit(watch, wrapper=WRAPPER.replace('css("li.', 'css("li.v2-').replace('css(".', 'css(".v2-'), trusted=True)
    assert [alert.replace(site.url("/item/"), "") for alert in told(watch)] == ["changed s2", "new fresh", "gone s4"]


def test_a_paused_search_that_another_account_shares_loses_no_alert(owner, site):
    watch = watching(owner, site, share="shop", rules=["price drops", "new", "gone"])
    other = editing.add(User.objects.create(username="other"), "same", site.url(), share="shop", trusted=True)
    editing.pause(watch)
    site.items["s0"]["price"], site.items["s1"]["price"] = 9, 9
    site.add("fresh"), site.add("brief")
    run_now(other)
    site.items["s0"]["price"], site.items["s1"]["price"] = 10, 24
    del site.items["s2"], site.items["brief"]
    run_now(other)
    editing.resume(watch)
    assert (told(watch), told(watch)) == (["changed s0", "gone s2", "new fresh"], [])
    assert [watch.alerts.get(key="s0").old["price"]["amount"], watch.alerts.count()] == [21, 3]
    site.add("brief")
    assert told(watch) == ["new brief"]


def test_a_newly_reached_page_limit_is_told_once(owner, site):
    site.per_page = 12
    watch = watching(owner, site, options={"max_pages": 1})
    site.add("fresh")
    assert (told(watch), told(watch)) == (["broken"], [])
    assert "goes on past" in watch.alerts.get().message


def test_a_lasting_failure_of_the_tables_is_told_and_deleted_ones_are_filled_again(owner, site, tmp_path):
    (folder := tmp_path / "tables").mkdir()
    watch = watching(owner, site, database_url=f"sqlite:///{folder}/shop.db")
    (folder / "shop.db").unlink(), folder.rmdir()
    assert [told(watch) for _ in range(4)] == [[], [], ["broken"], []]
    folder.mkdir()
    assert told(watch) == ["recovered"]
    (folder / "shop.db").unlink()
    assert (told(watch), history.runs(watch)[0].outcome) == ([], "unchanged")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        assert database.execute("SELECT count(*) FROM shop").fetchone() == (12,)


@pytest.mark.parametrize("reply", [Reply(status=404), framed("<p>There is no such department.</p>")])
def test_an_edited_address_is_tried_first(owner, site, reply):
    watch = watching(owner, site)
    site.instead["/typo"] = reply
    with pytest.raises(PagelogError, match=r"404|No records"):
        editing.edit(watch, url=site.url("/typo"), trusted=True)
    assert (told(watch), watch.source.url) == ([], site.url())


def test_the_variants_in_an_api_are_discovered_as_records(owner, site):
    def show(large):
        sizes = [{"id": 1, "title": "S", "price": "10.00"}, {"id": 2, "title": "L", "price": large}]
        site.instead["/"] = json.dumps({"products": [{"title": name, "variants": sizes} for name in ("Vase", "Jug")]})

    show("99.00")
    watch = watching(owner, site, wrapper=None, rules=["variants.price drops"])
    show("50.00")
    assert told(watch) == ["changed Vase", "changed Jug"]
