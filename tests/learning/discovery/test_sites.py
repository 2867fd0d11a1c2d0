"""The wrapper for a whole shop."""

import gzip

import pytest

from pagelog import Page
from pagelog.crawling import Crawl
from pagelog.fetch import Settings
from pagelog.learning.discovery import site_wrapper
from tests.fetch.server import Reply, redirect
from tests.learning.discovery.whole_shops import ENGINES, NAMES, Magento, Shopify, WooCommerce, sitemap


def crawled(shop, wrapper, **settings):
    shop.publish()
    crawl = Crawl(wrapper, shop.url(), Settings(tries=1, **settings).allowing(shop.url()))
    return sorted((each.record["title"], each.record["link"], each.record["price"].amount) for each in crawl), crawl


def catalogue(shop):
    return sorted((name, shop.url(shop.product(name)), price) for name, price in shop.prices.items())


@pytest.mark.parametrize("has_sitemaps", [True, False])
@pytest.mark.parametrize("engine", ENGINES)
def test_each_product_comes_once_and_so_do_later_ones(engine, has_sitemaps):
    with engine(has_sitemaps) as shop:
        wrapper = shop.wrapper()
        assert ("sitemap" in wrapper.source) == has_sitemaps
        assert "each record once" in wrapper.explain()
        found, crawl = crawled(shop, wrapper)
        assert (found, crawl.problems, crawl.is_whole) == (catalogue(shop), [], True)
        added = {f"{wood} bench": 90 for wood in ("Ash", "Elm", "Fir", "Yew", "Teak")}
        shop.prices |= added
        shop.categories |= {"Garden": list(added), "Outlet": []}
        shop.languages = (*shop.languages, "/it")
        found, crawl = crawled(shop, wrapper)
        assert (found, crawl.problems, crawl.is_whole) == (catalogue(shop), [], True)


@pytest.mark.parametrize("has_sitemaps", [True, False])
def test_a_product_is_fetched_under_one_address(has_sitemaps):
    with Shopify(has_sitemaps) as shop:
        wrapper = shop.wrapper()
        shop.seen.clear()
        crawled(shop, wrapper)
        assert sorted(path for path in shop.paths if "/products/" in path) == sorted(map(shop.product, NAMES))
        assert "/sitemap_pages_1.xml" not in shop.paths


def test_a_dead_sitemap_or_one_with_no_products_is_passed_over():
    with WooCommerce(has_sitemaps=False) as shop:
        robots = f"Sitemap: {shop.url('/old.xml')}\nSitemap: {shop.url('/map.xml')}"
        for paths in (["/about"], map(shop.product, NAMES)):
            shop.instead = {"/robots.txt": robots, "/map.xml": shop.urlset(paths)}
            shop.publish()
            found, crawl = crawled(shop, shop.wrapper())
            assert (found, crawl.problems) == (catalogue(shop), [])


def test_a_canonical_link_that_all_pages_share_is_no_key():
    class Careless(WooCommerce):
        def framed(self, main, language="", path=None):
            return super().framed(main, language, "/shop/")

    with Careless() as shop:
        assert crawled(shop, shop.wrapper())[0] == catalogue(shop)


def doubted(shop, wrapper):
    _, crawl = crawled(shop, wrapper)
    assert crawl.is_whole == (not crawl.problems)
    return {problem.url.replace(shop.url(""), "") for problem in crawl.problems}


@pytest.mark.parametrize("has_sitemaps", [True, False])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_products_page_that_gives_no_record_is_in_doubt(engine, has_sitemaps):
    with engine(has_sitemaps) as shop:
        wrapper = shop.wrapper()
        for names in (["wool-rug"], ["oak-", "linen-", "copper-", "slate-", "wool-", "glass-"]):
            paths = [path for path in shop.routes if any(name in path for name in names)]
            shop.instead = {path: shop.framed(f"<h1>Jokin meni vikaan</h1><p>{hash(path)}") for path in paths}
            urls = doubted(shop, wrapper)
            assert urls <= set(paths)
            assert all(any(name in url for url in urls) for name in names)


class TopLevel(Magento):
    """Its sitemap has products and other pages side by side, and no categories."""

    name = "/sitemap.xml"

    def sitemaps(self):
        posts = {f"/{word}.html": self.framed(f"<h1>On {word}</h1><p>From £5.") for word in ("oil", "wax", "soap")}
        posts["/gifts.html"] = self.framed('<p>Our <a href="/clay-mug.html">mug</a> is £9. <a href="/wax.html">Wax</a>')
        posts |= {f"/blog/{word}": self.framed(f"<h1>Notes on {word}</h1>") for word in ("ash", "elm")}
        posts["/blog/offer"] = self.product_page("Clay mug", "")
        paths = ["/", "/about", *map(self.product, self.prices), *([] if "product" in self.name else posts)]
        return posts | {self.name: self.urlset(paths), "/robots.txt": f"Sitemap: {self.url(self.name)}"}


@pytest.mark.parametrize(("name", "count"), [("/sitemap.xml", 0), ("/sitemap.xml", 3), ("/products.xml", 1)])
def test_at_the_top_level_only_products_are_in_doubt(name, count):
    with type("Shop", (TopLevel,), {"name": name})() as shop:
        wrapper = shop.wrapper()
        shop.instead = {shop.product(each): shop.framed("<h1>Erreur</h1>") for each in NAMES[:count]}
        assert doubted(shop, wrapper) == set(shop.instead)


@pytest.mark.parametrize(("target", "is_doubted"), [("/product-category/hall/", False), ("/oops", True)])
def test_a_redirect_is_evidence_only_if_it_leads_to_the_shops_lists_or_menus(target, is_doubted):
    with WooCommerce() as shop:
        wrapper = shop.wrapper()
        shop.instead = {"/product/oak-stool/": redirect(target), "/oops": shop.framed("<h1>Erreur</h1>")}
        assert bool(doubted(shop, wrapper)) == is_doubted


def test_a_crawl_with_no_history_doubts_a_missing_category():
    with Shopify(has_sitemaps=False) as shop:
        wrapper = shop.wrapper()
        shop.instead["/collections/hall"] = Reply(status=404)
        assert doubted(shop, wrapper) == {"/collections/hall"}


def test_the_size_limit_holds_after_decompression():
    with Magento() as shop:
        wrapper = shop.wrapper()
        shop.instead["/media/sitemap-1-1.xml.gz"] = Reply(gzip.compress(shop.urlset([]).encode() + b" " * 2**21))
        found, crawl = crawled(shop, wrapper, max_bytes=2**20)
        assert (found, crawl.is_whole) == ([], False)
        assert "larger" in crawl.problems[0].message


def test_a_site_with_no_products_has_no_wrapper_and_its_sample_is_bounded():
    asked = []

    def fetch(url):
        asked.append(url)
        if url.endswith(".xml"):
            root, entry, end = ("urlset", "url", "") if "part" in url else ("sitemapindex", "sitemap", "part.xml")
            return Page(sitemap(root, entry, [f"{url}/{number}{end}" for number in range(99)]), url)
        return Page("".join(f'<p><a href="/{len(asked)}/{number}">A story</a>' for number in range(99)), url)

    assert site_wrapper(fetch("https://blog.example/"), fetch) is None
    assert len(asked) <= 100


def test_a_link_in_a_menu_that_robots_txt_forbids_is_left_out():
    with Magento(has_sitemaps=False) as shop:
        shop.instead["/robots.txt"] = "User-agent: *\nDisallow: /about"
        shop.publish()
        found, crawl = crawled(shop, shop.wrapper())
        assert (found, crawl.problems) == (catalogue(shop), [])
