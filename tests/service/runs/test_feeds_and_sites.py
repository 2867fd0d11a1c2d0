"""Watches on a feed and on a whole shop."""

import pytest

import pagelog
from tests.fetch.server import Reply, Server, redirect
from tests.learning.discovery.feeds import post, rss
from tests.learning.discovery.whole_shops import ENGINES, NAMES, Shopify
from tests.service.sites import BLOCKED, stored, told, watching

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


def test_without_its_directive_a_feed_is_a_whole_list(owner):
    with Server({"/": rss(*map(post, range(1, 6)))}) as site:
        text = pagelog.discover(pagelog.Page(rss()))[0].source.replace("@feed page\n", "")
        watch = watching(owner, site, wrapper=text)
        site.routes["/"] = rss(*map(post, range(1, 6)))[:-900]
        assert told(watch) == []
        site.routes["/"] = rss(*map(post, range(2, 7)))
        assert sorted(told(watch)) == ["gone https://kiln.example/?p=1", "new https://kiln.example/?p=6"]
