"""Whole shops on a loopback server, with the addresses, sitemaps and markup of the usual engines."""

import gzip

from pagelog.errors import PagelogError
from pagelog.fetch import Settings
from pagelog.fetch.sync import SyncFetcher
from pagelog.learning.discovery import site_wrapper
from pagelog.records.wrapper import Request
from tests.fetch.server import Reply, Server

NAMES = "Oak stool,Linen apron,Copper pan,Slate board,Wool rug,Glass jug,Iron hook,Clay mug,Cork mat".split(",")  # noqa: SIM905
PER_PAGE = 4


def slug(name):
    return name.lower().replace(" ", "-")


def sitemap(root, entry, urls):
    image = "<image:image><image:loc>/picture.jpg</image:loc></image:image>" * (entry == "url")
    entries = "".join(f"<{entry}><loc><![CDATA[{url}]]></loc>{image}</{entry}>" for url in urls)
    return f"""<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet type="text/xsl" href="/map.xsl"?>
    <{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
      xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">{entries}</{root}>"""


class WholeShop(Server):
    """Change its attributes, and call `publish`. `instead` has replies that stand in for its own."""

    languages = ("",)
    card = '<li class="grid__item"><h3><a href="{link}">{name}</a></h3><span class="price">£{price}.00</span></li>'
    pager = '<nav class="pagination"><a href="{link}" aria-label="Next page">›</a></nav>'
    page_query = "?page={}"

    def __init__(self, has_sitemaps=True):
        super().__init__()
        self.has_sitemaps, self.instead = has_sitemaps, {}
        self.prices = {name: 10 + 3 * number for number, name in enumerate(NAMES)}
        self.categories = {"Kitchen": NAMES[:7], "Hall": NAMES[5:]}
        self.deleted = set()  # still listed, but their pages are 404
        self.publish()

    def publish(self):
        routes = {"/robots.txt": "User-agent: *\nDisallow: /cart\n"}
        for language in self.languages:
            routes[f"{language}/"] = self.framed("<h1>Welcome</h1><p>Things for the house.", language, "/")
            for name in self.prices.keys() - self.deleted:
                links = [self.product(name), *(self.in_category(name, each) for each in self.categories)]
                routes |= {language + link: self.product_page(name, language) for link in links}
        routes["/about"] = self.framed("<h1>About us</h1><p>Delivery is free over £50.")
        for category, names in self.categories.items():
            routes |= self.category_pages(category, [name for name in names if name in self.prices])
        self.routes = routes | (self.sitemaps() if self.has_sitemaps else {}) | self.instead

    def wrapper(self):
        with SyncFetcher(Settings(tries=1).allowing(self.url())) as fetcher:

            def fetch(url):
                try:
                    return fetcher.fetch(Request(url)).page()
                except PagelogError:
                    return None

            return site_wrapper(fetch(self.url()), fetch)

    def framed(self, main, language="", path=None):
        menu = "".join(f'<li><a href="{self.category(name)}">{name}</a>' for name in self.categories)
        head = f'<link rel="canonical" href="{self.url(language + path)}">' if path else ""
        for other in self.languages if path and len(self.languages) > 1 else ():
            head += f'<link rel="alternate" hreflang="{other[1:] or "en"}" href="{self.url(other + path)}">'
        return f"""<!doctype html><html lang="{language[1:3] or "en"}"><head><title>Hearth</title>{head}</head><body>
        <header><nav><ul><li><a href="/">Home</a>{menu}<li><a href="/about">About</a></ul></nav>
        <a href="/cart">Cart (0)</a></header><main>{main}</main><footer>© Hearth</footer></body></html>"""

    def product_page(self, name, language):
        main = f"""<div class="product"><h1>{name}{language}</h1><img src="/{slug(name)}.jpg" alt="{name}">
        <p class="price">£{self.prices[name]}.00</p><form action="/cart/add" method="post">
        <input name="quantity" value="1"><button name="add">Add to cart</button></form><p>Made to last.</div>"""
        return self.framed(main, language, self.product(name))

    def category_pages(self, category, names):
        pages = {}
        for number, start in enumerate(range(0, len(names) or 1, PER_PAGE), 1):
            cards = "".join(
                self.card.format(link=self.in_category(name, category), name=name, price=self.prices[name])
                for name in names[start : start + PER_PAGE]
            )
            following = self.category(category) + self.page_query.format(number + 1)
            pager = self.pager.format(link=following) if names[start + PER_PAGE :] else ""
            main = f'<h1>{category}</h1><p>{len(names)} products</p><ul class="products">{cards}</ul>{pager}'
            pages[self.category(category) + (self.page_query.format(number) if start else "")] = self.framed(main)
        return pages

    def in_category(self, name, category):
        return self.product(name)

    def urlset(self, paths):
        return sitemap("urlset", "url", map(self.url, paths))

    def indexed(self, path, parts, in_robots=True):
        robots = f"User-agent: *\r\nDisallow: /cart\r\nSitemap: {self.url(path)}\r\n"
        index = sitemap("sitemapindex", "sitemap", map(self.url, parts))
        return {path: index, **parts} | ({"/robots.txt": robots} if in_robots else {})


class Shopify(WholeShop):
    languages = ("", "/fr", "/en-ca")

    def product(self, name):
        return f"/products/{slug(name)}"

    def category(self, name):
        return f"/collections/{slug(name)}"

    def in_category(self, name, category):
        return f"{self.category(category)}{self.product(name)}?variant={len(name)}"

    def sitemaps(self):
        paths, parts = ["/", *map(self.product, self.prices)], {"/sitemap_pages_1.xml": self.urlset(["/about"])}
        for language in self.languages:
            for number, start in enumerate(range(0, len(paths), 5), 1):
                urls = [language + path for path in paths[start : start + 5]]
                parts[f"{language}/sitemap_products_{number}.xml?from=1&to=9"] = self.urlset(urls)
        return self.indexed("/sitemap.xml", parts)


class WooCommerce(WholeShop):
    card = """<li class="product type-product"><a href="{link}" class="woocommerce-LoopProduct-link">
      <h2 class="woocommerce-loop-product__title">{name}</h2><span class="price"><bdi>£{price}.00</bdi></span></a>
      <a href="?add-to-cart={price}" class="button">Add to basket</a></li>"""
    pager = '<nav class="woocommerce-pagination"><a class="next page-numbers" href="{link}">→</a></nav>'
    page_query = "page/{}/"

    def product(self, name):
        return f"/product/{slug(name)}/"

    def category(self, name):
        return f"/product-category/{slug(name)}/"

    def sitemaps(self):
        parts = {
            "/page-sitemap.xml": self.urlset(["/about", "/cart"]),
            "/product-sitemap.xml": self.urlset(map(self.product, self.prices)),
            "/product_cat-sitemap.xml": self.urlset(map(self.category, self.categories)),
        }
        return self.indexed("/sitemap_index.xml", parts, in_robots=False)


class Magento(WholeShop):
    card = """<li class="item product product-item"><div class="product-item-info"><strong class="product-item-name">
      <a class="product-item-link" href="{link}">{name}</a></strong><span class="price">£{price}.00</span></div></li>"""
    pager = '<ul class="pages-items"><li class="pages-item-next"><a class="action next" href="{link}">Next</a></ul>'
    page_query = "?p={}"

    def product(self, name):
        return f"/{slug(name)}.html"

    category = product

    def in_category(self, name, category):
        return f"/{slug(category)}{self.product(name)}"

    def sitemaps(self):
        twins = [self.in_category(name, "Hall") for name in self.prices]
        paths = [*map(self.category, self.categories), "/about", "/terms.pdf", *map(self.product, self.prices), *twins]
        packed = Reply(gzip.compress(self.urlset(paths).encode()), headers={"Content-Type": "application/gzip"})
        return self.indexed("/media/sitemap.xml", {"/media/sitemap-1-1.xml.gz": packed})


class PrestaShop(WholeShop):
    languages = ("", "/de")
    card = """<li><article class="product-miniature">
      <h2 class="product-title"><a href="{link}#/1-size-s">{name}</a></h2>
      <span class="price">£{price}.00</span></article></li>"""
    pager = '<nav class="pagination"><a rel="next" href="{link}" class="next js-search-link">Next</a></nav>'

    def product(self, name):
        return f"/goods/{len(name)}-{slug(name)}.html"

    def category(self, name):
        return f"/{len(name)}-{slug(name)}"

    def sitemaps(self):
        paths = ["/", *map(self.product, self.prices)]
        parts = {
            f"/1_{language[1:] or 'en'}_0_sitemap.xml": self.urlset(language + path for path in paths)
            for language in reversed(self.languages)
        }
        return self.indexed("/1_index_sitemap.xml", parts)


ENGINES = (Shopify, WooCommerce, Magento, PrestaShop)
