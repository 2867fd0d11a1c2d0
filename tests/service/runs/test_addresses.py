"""One watch on many addresses."""

import pytest

import pagelog
from pagelog.errors import UsageError
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing, history
from tests.fetch.server import Reply, Server
from tests.servers import query
from tests.service.sites import WRAPPER, Site, stored, told
from tests.shops.catalogue import PRODUCTS
from tests.shops.themes import THEMES

RULES = ["new", "gone", "back", "price drops"]
CAPTCHA = "<html><title>One moment</title><h1>One moment</h1><form><input name=answer></form></html>"


@pytest.fixture
def shops():
    """Three shops in three themes, each with three products."""
    with Server({}) as one, Server({}) as two, Server({}) as three:
        for server, theme in zip((one, two, three), THEMES.values(), strict=False):
            server.theme = theme
            server.routes.update({f"/p{n}": theme.product_page(PRODUCTS[n], [], server.url("")) for n in range(3)})
        yield one, two, three


def watching(owner, urls, **choices):
    watch = editing.add(owner, "many", urls=urls, trusted=True, options={"tries": 1}, rules=RULES, **choices)
    assert told(watch) == []
    return watch


def addresses(shops):
    return [shop.url(f"/p{n}") for shop in shops for n in range(3)]


def reduce(shop, number):
    shop.routes[f"/p{number}"] = shop.theme.product_page(PRODUCTS[number].reduced(20), [], shop.url(""))


def test_products_on_several_shops_make_one_table(owner, shops, tmp_path):
    database = f"sqlite:///{tmp_path}/many.db"
    watch = watching(owner, addresses(shops), database_url=database)
    assert (list(stored(watch)), run_now(watch).outcome) == (addresses(shops), "unchanged")
    reduce(shops[1], 2)
    assert told(watch) == [f"changed {shops[1].url('/p2')}"]
    assert query(database, "SELECT count(DISTINCT link) FROM many") == [(9,)]


@pytest.mark.parametrize("fault", [Reply(status=503), CAPTCHA])
def test_a_shop_that_fails_holds_up_only_its_own_records(owner, shops, fault):
    watch = watching(owner, addresses(shops))
    before, routes = stored(watch)[shops[0].url("/p0")], dict(shops[0].routes)
    shops[0].routes.update(dict.fromkeys(routes, fault))
    reduce(shops[2], 0)
    assert [told(watch) for _ in range(4)] == [[f"changed {shops[2].url('/p0')}"], [], ["broken"], []]
    assert stored(watch)[shops[0].url("/p0")] == before and shops[0].url("/p1") in watch.alerts.last().message
    shops[0].routes.update(routes)
    reduce(shops[0], 1)
    assert (told(watch), watch.status) == (["recovered", f"changed {shops[0].url('/p1')}"], "ok")


def test_a_block_page_is_no_first_record(owner, shops):
    page, shops[0].routes["/p0"] = shops[0].routes["/p0"], CAPTCHA
    watch = watching(owner, addresses(shops))
    assert len(stored(watch)) == 8
    shops[0].routes["/p0"] = page
    assert (told(watch), len(stored(watch))) == ([], 9)


def test_a_lasting_404_is_gone(owner, shops):
    watch, url = watching(owner, addresses(shops)), shops[1].url("/p1")
    page = shops[1].routes.pop("/p1")
    assert ([told(watch) for _ in range(4)], watch.status) == ([[], [], [f"gone {url}"], []], "ok")
    shops[1].routes["/p1"] = page
    assert told(watch) == [f"back {url}"]


def test_addresses_come_and_go_with_no_loss_of_history(owner, shops):
    first, *others = addresses(shops)
    watch = editing.add(owner, "many", first, trusted=True, rules=RULES)
    told(watch), reduce(shops[0], 0)
    editing.edit(watch, urls=[first, *others], trusted=True)
    assert (told(watch), len(stored(watch))) == ([f"changed {first}"], 9)
    editing.edit(watch, urls=others, trusted=True)
    assert (told(watch), list(stored(watch))) == ([], others)
    editing.edit(watch, urls=[first], trusted=True)
    assert (told(watch), list(stored(watch))) == ([], [first])
    assert [version.kind for version in history.versions(watch, first)] == ["back", "gone", "changed", "baseline"]


def test_lists_at_several_addresses(owner):
    with Site(6, per_page=4) as one, Site(0) as two:
        two.add("s0", 21), two.add("t1"), two.add("t2")
        watch = watching(
            owner, [one.url(), two.url()], wrapper=WRAPPER.replace("link(S, X) ", "% ").replace("@field link: url", "")
        )
        two.instead["*"] = Reply(status=500)
        del one.items["s0"], one.items["s5"], two.items["t1"]
        assert told(watch) == ["gone s5"]  # the other address may still list s0
        two.instead = {}
        assert (told(watch), "s0" in stored(watch)) == (["gone t1"], True)


def test_further_sites_do_not_get_a_watchs_cookies(owner, shops):
    watch = editing.add(owner, "many", shops[0].url("/p0"), trusted=True, options={"cookies": {"session": "s3cret"}})
    editing.edit(watch, urls=addresses(shops[:1]), trusted=True)
    with pytest.raises(UsageError, match="would get this watch's cookies"):
        editing.edit(watch, urls=addresses(shops), trusted=True)


def test_the_addresses_count_against_the_page_limit(owner, shops):
    with pytest.raises(pagelog.PagelogError, match="9 addresses"):
        editing.add(owner, "many", urls=addresses(shops), trusted=True, options={"max_pages": 8})


def test_a_watch_that_moves_to_another_host_leaves_its_cookies_behind(owner, shops):
    watch = editing.add(owner, "one", shops[0].url("/p0"), trusted=True, options={"cookies": {"session": "s3cret"}})
    editing.edit(watch, url=shops[1].url("/p0").replace("127.0.0.1", "localhost"), trusted=True)
    told(watch)
    assert shops[1].seen and not any(seen.headers["Cookie"] for seen in shops[1].seen)


def test_lists_that_one_wrapper_cannot_read_are_refused(owner):
    with Site() as one, Site() as two:
        two.style = "v2-"
        with pytest.raises(UsageError, match="watch of its own"):
            editing.add(owner, "many", urls=[one.url(), two.url().replace("127.0.0.1", "localhost")], trusted=True)
