"""Write the wrapper for a whole shop. It finds the products by the shop's sitemaps, or else by its categories."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from pagelog.elog import ElogWrapper, compile_elog, quote
from pagelog.errors import PageError
from pagelog.learning.discovery.products import product_plan
from pagelog.learning.discovery.site_categories import category_route
from pagelog.learning.discovery.site_sample import Route, SiteSample, links_of
from pagelog.learning.model import WHOLE_TEXT, RuleBody, css, role
from pagelog.learning.signals.sampling import spread
from pagelog.page import Page
from pagelog.page.urls import host_of

SITEMAPS_TRIED, PRODUCTS_TRIED = 6, 8  # the second in each sitemap
USUAL_SITEMAPS = ("sitemap.xml", "sitemap_index.xml", "wp-sitemap.xml", "1_index_sitemap.xml")

_SITEMAP_LINE = r"(?im)^[ \t]*sitemap:[ \t]*(\S+)"
PRODUCT_SITEMAP = r"(?i)produ[ck]t(?!s?[-_](?:cat|tag|brand|shipping|attr))[^/]*$"
_FILES = r"(?i)\.(?:pdf|jpe?g|png|gif|webp|svg|zip|kml|mp4)$"
_CANONICAL = "link[rel~=canonical]"


def site_wrapper(home: Page, fetch: Callable[[str], Page | None]) -> ElogWrapper | None:
    """A wrapper for every product of the shop, or None if none is found. `fetch` gives None for a page that fails."""
    if not home.url or not host_of(home.url):
        return None
    sample = SiteSample(home, fetch)
    route = next(_sitemap_routes(sample), None) or category_route(sample)
    return compile_elog(_text(route, home)) if route else None


def _sitemap_routes(sample: SiteSample) -> Iterator[Route]:
    """Each way into the sitemaps that leads to products."""
    home = sample.home
    skipped = "|".join([_FILES, *map(_starting_with, _translations(home))])
    for start, urls in _sitemap_starts(sample):
        route = Route(
            "its sitemaps. Of an index, only the product sitemaps are read, if it names any",
            [
                *start,
                ("sitemap", "part(_, S), getDocument(S, X)"),
                (
                    "part",
                    f'sitemap(_, S), subxml(S, "/sitemapindex/sitemap/loc", X), contains(X, {quote(PRODUCT_SITEMAP)})',
                ),
                ("part", 'sitemap(_, S), subxml(S, "/sitemapindex/sitemap/loc", X)'),
                ("address", f'sitemap(_, S), subxml(S, "/urlset/url/loc", X), notcontains(X, {quote(skipped)})'),
            ],
            ["@first part", "@hide part, address"],
        )
        if products := _products_in(urls, compile_elog(_text(route, home)), sample):
            yield replace(route, products=products)


def _sitemap_starts(sample: SiteSample) -> Iterator[tuple[list[tuple[str, str]], list[str]]]:
    """The rules that lead to the first sitemaps, and those sitemaps' addresses."""
    home = sample.home
    named = [home.absolute(url) for url in re.findall(_SITEMAP_LINE, sample.robots)]
    named.sort(key=lambda url: not re.search(PRODUCT_SITEMAP, url))
    dead = [
        url
        for url in named[:SITEMAPS_TRIED]
        if not re.search(PRODUCT_SITEMAP, url) and not _is_sitemap(sample.page(url))
    ]
    if alive := [url for url in named if url not in dead]:
        # A stale line must not fail every run. A product sitemap is kept, since its loss has to be reported.
        unless = "".join(f", notcontains(U, {quote(re.escape(urlsplit(url).path) + '$')})" for url in dead)
        line = f"between(S, _, _, T), subtext(T, {quote(_SITEMAP_LINE)}, 1, U){unless}"
        start = ("robots", 'getDocument(S = url("/robots.txt"), X)')
        yield [start, ("sitemap", f"robots(_, S), {line}, getDocument(U, X)")], alive
    for url in dict.fromkeys(home.absolute(folder + name) for name in USUAL_SITEMAPS for folder in ("", "/")):
        if url not in named and _is_sitemap(sample.page(url)):
            yield [("sitemap", f"getDocument(S = url({quote(urlsplit(url).path)}), X)")], [url]


def _is_sitemap(page: Page | None) -> bool:
    return page is not None and page.root_name in ("urlset", "sitemapindex")


def _products_in(urls: Sequence[str], wrapper: ElogWrapper, sample: SiteSample) -> list[Page]:
    """Some products of the first sitemap that has any."""
    waiting = list(urls)
    for _ in range(SITEMAPS_TRIED):
        if not waiting or not (page := sample.page(waiting.pop(0))):
            continue
        try:
            waiting[:0] = spread(links_of(wrapper, page, "sitemap", "sitemap"), SITEMAPS_TRIED - 1)
            candidates = links_of(wrapper, page, "sitemap", "product")
        except PageError:
            continue
        if products := sample.products(spread(candidates, PRODUCTS_TRIED)):
            return products
    return []


def _translations(home: Page) -> list[str]:
    """The addresses of the home pages in other languages, where those are folders or hosts of their own."""
    others = (home.absolute(link.attr("href") or "") for link in home.document.select("link[hreflang][href]"))
    own = (home.url or "").partition("?")[0].rstrip("/") + "/"
    folders = (url.rstrip("/") + "/" for url in others if "?" not in url)
    return sorted({url for url in folders if not _place(own).startswith(_place(url))})


def _place(url: str) -> str:
    return url.partition("//")[2].removeprefix("www.")


def _starting_with(url: str) -> str:
    return "[/.]" + re.escape(_place(url)).replace("\\-", "-")


def _language_conditions(home: Page, products: Sequence[Page]) -> Iterator[str]:
    """Conditions that leave out a product's translations, also in languages that are added later."""
    code = next(
        (
            link.attr("hreflang")
            for link in home.document.select("link[hreflang]")
            if _is_own(home, link.attr("href"), link.attr("hreflang"))
        ),
        None,
    )
    tests = []
    if code and re.fullmatch(r"[\w-]+", code):
        tests.append(f"//link[@hreflang='{code}'][@href != //link[@rel='canonical']/@href]")
    if language := re.match("[a-z]{2,3}", (home.lang or "").lower()):
        tests.append(f"/html[@lang != ''][not(starts-with(@lang, '{(home.lang or '')[: language.end()]}'))]")
    for test in tests:
        # On a site that marks its languages wrongly, it would leave out every product.
        if not all(page.document.xpath(test) for page in products):
            yield f"notcontains(X, xpath({quote(test)}))"


def _is_own(home: Page, href: str | None, code: str | None) -> bool:
    return code != "x-default" and home.absolute(href or "").rstrip("/") == (home.url or "").rstrip("/")


def _has_canonical_links(products: Sequence[Page]) -> bool:
    """Whether each product's canonical link names it alone. Some shops give all pages the same one."""
    wrapper = product_plan().wrapper()
    titles: dict[str, set[object]] = {}
    for page in products:
        if link := page.document.select_one(_CANONICAL):
            url = page.absolute(link.attr("href") or "")
            titles.setdefault(url, set()).update(record["title"] for record in wrapper.extract(page, raw=True))
    return bool(titles) and all(len(names) == 1 and urlsplit(url)[2:4] != ("/", "") for url, names in titles.items())


def _text(route: Route, home: Page) -> str:
    conditions = [
        f"samedomain(S, {quote(host_of(home.url or ''))})",
        "getDocument(S, X)",
        'contains(X, role("product"))',
        *_language_conditions(home, route.products),
    ]
    fields, directives = _product_rules(_has_canonical_links(route.products))
    rules = [*route.rules, ("product", f"address(_, S), {', '.join(conditions)}")]
    width = max(len(pattern) for pattern, _ in (*rules, *fields)) + len("(S, X)")
    blocks = ([f"{pattern + '(S, X)':<{width}} <- {body}" for pattern, body in each] for each in (rules, fields))
    body = "\n\n".join(map("\n".join, (*blocks, [*route.directives, "@site product", *directives])))
    return f"% Every product of {host_of(home.url or '')}, found by {route.description}.\n{body}\n"


def _product_rules(by_canonical: bool) -> tuple[list[tuple[str, str]], list[str]]:
    """The product wrapper's fields and directives, under the pattern `product`."""
    plan = product_plan()
    links = (RuleBody(css(_CANONICAL), attribute="href", pick=1), RuleBody(role("link"), regex=WHOLE_TEXT))
    columns = (
        replace(column, rules=links, type="url") if by_canonical and column.name == "link" else column
        for column in plan.columns
    )
    lines = re.sub(r"\bpage\b", "product", replace(plan, columns=tuple(columns)).text()).splitlines()
    rules = [(line.partition("(")[0], line.partition(" <- ")[2]) for line in lines if " <- " in line]
    return rules[1:], [line for line in lines if line.startswith("@")]
