"""Watches on a feed and on a whole shop."""

import pytest

import pagelog
from pagelog.service.watches import states
from tests.fetch.server import Reply, Server, redirect
from tests.learning.discovery.feeds import post, rss
from tests.learning.discovery.whole_shops import ENGINES, NAMES, Magento, Shopify, WooCommerce
from tests.service.passes import once
from tests.service.sites import BLOCKED, stored, told, watching

pytestmark = once

CHALLENGE = "<html><body><h1>One moment</h1><script src=/check.js></script></body></html>"


@pytest.mark.parametrize("first", [rss(), rss(post(1))])
def test_a_feed_is_a_window(owner, first):
    with Server({"/": first}) as site:
        watch = watching(owner, site, wrapper=pagelog.discover(pagelog.Page(first))[0].source)
        for feed, alerts, status in [
            (rss(post(2)), ["new https://kiln.example/?p=2"], "ok"),
            (rss(), [], "ok"),
            (rss(), [], "ok"),
            (rss(post(3), post(2))[:-200], [], "failing"),
            (BLOCKED, [], "failing"),
            (rss(post(2, "Firing two")), ["changed https://kiln.example/?p=2"], "ok"),
        ]:
            site.routes["/"] = feed
            assert (told(watch), watch.status) == (alerts, status)


def after(shop, watch):
    shop.publish()
    return sorted(alert.replace(shop.url(""), "") for alert in told(watch))


@pytest.mark.parametrize("has_sitemaps", [True, False])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_shop_tells_new_changed_and_gone(owner, engine, has_sitemaps):
    with engine(has_sitemaps) as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        assert (after(shop, watch), len(stored(watch))) == ([], len(NAMES))
        shop.prices |= {"Ash bench": 90, "Wool rug": 5}
        shop.categories["Garden"] = ["Ash bench"]
        del shop.prices["Clay mug"]
        shop.deleted.add("Oak stool")
        changes = [("changed", "Wool rug"), ("gone", "Clay mug"), ("gone", "Oak stool"), ("new", "Ash bench")]
        assert after(shop, watch) == sorted(f"{kind} {shop.product(name)}" for kind, name in changes)
        assert (after(shop, watch), watch.status) == ([], "ok")


@pytest.mark.parametrize("fault", ["503", "404", "challenge", "cut", "emptied"])
@pytest.mark.parametrize(
    "path", ["/sitemap_products_2.xml?from=1&to=9", "/collections/hall", "/collections/kitchen?page=2"]
)
def test_while_one_sitemap_or_category_fails_nothing_is_gone(owner, path, fault):
    with Shopify(has_sitemaps="sitemap" in path) as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.instead[path] = {
            "challenge": CHALLENGE,
            "cut": shop.routes[path][:-160],
            "emptied": shop.urlset([]) if shop.has_sitemaps else shop.framed("<p>Please try again later."),
        }.get(fault) or Reply(status=int(fault))
        shop.prices["Oak stool"] = 5
        del shop.prices["Copper pan"]
        assert (after(shop, watch), after(shop, watch)) == (["changed /products/oak-stool"], [])
        assert watch.status != "ok"
        shop.instead = {}
        assert after(shop, watch) == ["gone /products/copper-pan"]


def test_a_category_that_states_its_emptiness_is_believed(owner):
    with Shopify(has_sitemaps=False) as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.categories["Hall"] = []
        assert after(shop, watch) == ["gone /products/clay-mug", "gone /products/cork-mat"]


@pytest.mark.parametrize(
    ("reply", "is_gone"),
    [(redirect("/"), True), (redirect("/products/clay-mug"), True), (CHALLENGE, False), (Reply(status=503), False)],
)
def test_what_stands_in_for_a_product(owner, reply, is_gone):
    with Shopify() as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.instead["/products/wool-rug"] = reply
        assert after(shop, watch) == ["gone /products/wool-rug"] * is_gone


@pytest.mark.parametrize("reply", [CHALLENGE, Reply(status=404)])
@pytest.mark.parametrize("part", ["/products/", "/robots.txt", "/"])
def test_a_shop_that_is_down_fails_and_is_not_repaired(owner, part, reply):
    with Shopify() as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.instead = {path: reply for path in shop.routes if part in path}
        assert (after(shop, watch), after(shop, watch), watch.status) == ([], [], "failing")
        shop.instead = {}
        assert (after(shop, watch), watch.status) == ([], "ok")


@pytest.mark.parametrize("has_sitemaps", [True, False])
@pytest.mark.parametrize("engine", [WooCommerce, Magento])
def test_an_error_in_the_shops_frame_is_no_evidence(owner, engine, has_sitemaps):
    with engine(has_sitemaps) as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        error = shop.framed(f'<h1>Hoppla</h1><p>Wie wäre es mit <a href="{shop.product("Clay mug")}">diesem</a>?')
        shop.instead = {path: error for path in shop.routes if "wool-rug" in path}
        assert (after(shop, watch), after(shop, watch)) == ([], [])
        assert watch.status != "ok"
        shop.instead = {}
        assert (after(shop, watch), watch.status) == ([], "ok")


def test_the_owner_can_confirm_that_a_product_is_gone(owner):
    with Shopify() as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.instead["/products/wool-rug"] = shop.framed("<h1>No longer sold</h1>")
        assert after(shop, watch) == []
        states.confirm(watch)
        assert (after(shop, watch), after(shop, watch), watch.status) == (["gone /products/wool-rug"], [], "ok")


def test_a_product_that_came_during_a_fault_is_known_too(owner):
    with Magento() as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.prices["Ash bench"], shop.instead = 90, {"/about": Reply(status=503)}
        assert after(shop, watch) == ["new /ash-bench.html"]
        shop.instead = {
            path: shop.framed(f'<a href="/oak-stool.html">{path}</a>') for path in shop.routes if "ash-" in path
        }
        assert after(shop, watch) == []


def test_a_sold_out_product_with_no_price_stays(owner):
    with WooCommerce() as shop:
        watch, path = watching(owner, shop, wrapper=shop.wrapper().source), shop.product("Wool rug")
        main = '<h1>Wool rug</h1><p class="price"></p><p class="stock out-of-stock">It is out of stock and unavailable.'
        shop.instead[path] = shop.framed(main, path=path)
        assert (after(shop, watch), watch.status) == ([f"changed {path}"], "ok")
        assert stored(watch)[shop.url(path)]["in_stock"] is False


@pytest.mark.parametrize("engine", [Shopify, Magento])
def test_a_dead_link_in_a_menu_counts_once_it_has_listed_products(owner, engine):
    with engine(has_sitemaps=False) as shop:
        dead = {shop.category("Garden"): Reply(status=404)}
        shop.categories["Garden"], shop.instead = ["Ash bench"], dead
        shop.publish()
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        del shop.prices["Clay mug"]
        assert (after(shop, watch), watch.status) == ([f"gone {shop.product('Clay mug')}"], "ok")
        shop.prices["Ash bench"], shop.instead = 90, {}
        assert after(shop, watch) == [f"new {shop.product('Ash bench')}"]
        shop.instead = dead
        assert (after(shop, watch), after(shop, watch)) == ([], [])


def test_a_new_next_page_that_is_missing_may_hold_known_products(owner):
    with Shopify(has_sitemaps=False) as shop:
        watch = watching(owner, shop, wrapper=shop.wrapper().source)
        shop.categories["Hall"] = ["Oak stool", *shop.categories["Hall"]]
        shop.instead["/collections/hall?page=2"] = Reply(status=404)
        assert after(shop, watch) == []


def test_without_its_directive_a_feed_is_a_whole_list(owner):
    with Server({"/": rss(*map(post, range(1, 6)))}) as site:
        text = pagelog.discover(pagelog.Page(rss()))[0].source.replace("@feed page\n", "")
        watch = watching(owner, site, wrapper=text)
        site.routes["/"] = rss(*map(post, range(1, 6)))[:-900]
        assert told(watch) == []
        site.routes["/"] = rss(*map(post, range(2, 7)))
        assert sorted(told(watch)) == ["gone https://kiln.example/?p=1", "new https://kiln.example/?p=6"]
