"""The rules that find a shop's products by its categories and their pagers.

Links are told apart by the form of their addresses where that is possible, since it outlasts a redesign.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from urllib.parse import urlsplit

from protego import Protego

from pagelog.elog import quote
from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.discovery.lists import find_lists
from pagelog.learning.discovery.site_sample import Route, SiteSample
from pagelog.learning.model import RuleBody
from pagelog.learning.signals.sampling import spread
from pagelog.page import Page
from pagelog.page.urls import host_of, without_fragment

LINKS_TRIED, CATEGORIES_WANTED, CARDS_TRIED = 16, 4, 2

_MENUS = ":is(nav, header, aside, [class*=menu i], [class*=categor i], [class*=filter i]):not(html, body) a"
_NEXT = "link[rel~=next], a[rel~=next], a.next, .next > a"  # for the categories that have one page today
# Links that act, that need an account, or that lead to a file.
_NO_CATEGORY = (
    r"(?i)[/=](?:cart|basket|checkout|(?:my-)?account|customer|log-?(?:in|out)|wishlist|compare|search|feed|cdn-cgi)"
    r"(?:[/?.&]|$)|add[-_]to|\.(?:pdf|jpe?g|png|webp|zip|atom|rss|xml)$"
)
_SORTED = "[?&](?:sort|order|limit|dir)="
_NUMBERED = r"/\d+-[^/?#.]+$"
_CATEGORY_WORD = re.compile(r"[ck]ategor|collection|catalog|/shop|/c/", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Category:
    page: Page
    listing: DiscoveredList
    products: dict[str, Page]  # some, by the addresses in their cards


def category_route(sample: SiteSample) -> Route | None:
    if not (categories := list(islice(_categories(sample), CATEGORIES_WANTED))):
        return None
    products = {url: page for category in categories for url, page in category.products.items()}
    urls = [category.page.url or "" for category in categories if category.page is not sample.home]
    pagers = dict.fromkeys(rule.text() for category in categories for rule in category.listing.plan.next_page)
    addresses = _address_rules(categories, products, urls, sample)
    rules = [
        ("category", "getDocument(S = $1, X)"),
        ("category", f"section(_, S), samedomain(S, {quote(host_of(sample.home.url or ''))}), getDocument(S, X)"),
        ("category", "next(_, S), getDocumentOfHref(S, X)"),
        ("section", f"category(_, S), {_section_rule(urls, list(products), categories, sample.robots)}"),
        *(("next", f"category(_, S), {body}") for body in [*pagers, f"subelem(S, css({quote(_NEXT)}), X) [1, 1]"]),
        *(("address", f"category(_, S), {body}") for body in addresses),
    ]
    directives = ["@first next", "@hide section, next, address"]
    return Route("its categories and their pagers", rules, directives, list(products.values()))


def _categories(sample: SiteSample) -> Iterator[_Category]:
    """The lists of products among the home page's links, or else the home page's own."""
    pages = filter(None, map(sample.page, _links_to_try(sample.home)[:LINKS_TRIED]))
    for page in (each for group in (pages, [sample.home]) for each in group):
        for listing in [] if sample.is_product(page) else find_lists(page, limit=2, minor=True):
            links = [page.absolute(link) for row in listing.rows if isinstance(link := row.get("link"), str)]
            has_prices = any(row.get("price") for row in listing.rows)
            found = {url: each for url in spread(links, CARDS_TRIED) if has_prices for each in sample.products([url])}
            if found:
                yield _Category(page, listing, found)
                break


def _links_to_try(home: Page) -> list[str]:
    """The home page's links, the menus' first. Those of each form take turns, so that one form cannot crowd out all."""
    anchors = [*home.document.select(_MENUS), *home.document.select("a")]
    urls = dict.fromkeys(without_fragment(home.absolute(anchor.attr("href") or "")) for anchor in anchors)
    forms: dict[str, list[str]] = {}
    for url in sorted(urls, key=lambda url: not _CATEGORY_WORD.search(url)):
        if host_of(url) == host_of(home.url or "") and url != home.url and not re.search(_NO_CATEGORY, url):
            forms.setdefault(next(iter(_folders(url)), ""), []).append(url)
    return [url for turn in zip_longest(*forms.values()) for url in turn if url]


def _folders(url: str) -> list[str]:
    return urlsplit(url).path.strip("/").split("/")[:-1]


def _own_folder(urls: Sequence[str], others: Sequence[str]) -> str | None:
    """The last folder that all the addresses have and none of the others has, such as `products`."""
    shared = Counter(folder for url in urls for folder in dict.fromkeys(_folders(url)))
    foreign = {step for url in others for step in urlsplit(url).path.split("/")}
    own = [folder for folder, count in shared.items() if count == len(urls) and folder not in foreign]
    return own[-1] if own else None


def _section_rule(urls: Sequence[str], products: Sequence[str], categories: Sequence[_Category], robots: str) -> str:
    """The rule for the links to categories: by the form that they share, or else by their place in a menu."""
    if urls and all(re.search(_NUMBERED, url) for url in urls):
        return f"subatt(S, .*.a, href, X), contains(X, {quote(_NUMBERED)})"
    folder = _product_folder(products, urls)
    kinds = [[name for name in _folders(url)[:2] if _is_kind(name)] for url in urls]
    links = [f"a[href*='/{name}/']" for name in dict.fromkeys(name for names in kinds for name in names)]
    skipped = [_NO_CATEGORY, _SORTED if urls and all("?" in url for url in urls) else r"\?"]
    skipped += [f"/{folder}/."] if folder else []
    if not urls or not all(kinds):
        cards = {} if folder else {rule.selector: None for each in categories for rule in each.listing.plan.record}
        links.append(_MENUS + "".join(f":not(:is({card}) *)" for card in cards if card and not card.startswith(">")))
    selector = ", ".join(links)
    skipped += _disallowed(robots, [category.page for category in categories], selector, "|".join(skipped))
    return f"subatt(S, css({quote(selector)}), href, X), notcontains(X, {quote('|'.join(skipped))})"


def _disallowed(robots: str, pages: Sequence[Page], selector: str, skipped: str) -> list[str]:
    """Regexes for the links that robots.txt forbids. Each would be a failed page in every run."""
    rules = Protego.parse(robots)
    urls = {page.absolute(link.attr("href") or "") for page in pages for link in page.document.select(selector)}
    own = (url for url in urls if host_of(url) == host_of(pages[0].url or "") and not re.search(skipped, url))
    return sorted({f"{re.escape(urlsplit(url).path)}$" for url in own if not rules.can_fetch(url, "*")})


def _is_kind(folder: str) -> bool:
    """Whether a folder's name says what is in it, as `collections` does, and is no category's own name."""
    return bool(re.fullmatch(r"[\w-]+", folder) and _CATEGORY_WORD.search(f"/{folder}/"))


def _product_folder(products: Sequence[str], categories: Sequence[str]) -> str | None:
    folder = _own_folder(products, categories)
    return folder if folder and re.fullmatch(r"produ[a-z]+|prodott[oi]|items?|artikel|p|dp", folder) else None


def _address_rules(
    categories: Sequence[_Category], products: dict[str, Page], urls: Sequence[str], sample: SiteSample
) -> list[str]:
    """The rules for the products' addresses: by their folder, or else by the cards of the categories' lists."""
    folder = _product_folder(list(products), urls)
    forms = [rf"/{folder}/[^?#]+", r"^[^?#]+"] if folder else [r"^[^?#]+"]
    # A card's link may name its category or a variant. The shortest address of the same product saves requests.
    form = next((form for form in forms if _keeps_products(form, products, sample)), "^[^#]+")
    if folder:
        links = f"a[href*='/{folder}/']:not([href*='?'][href*='=http'], [href*='add-to-cart'])"
        return [f"subatt(S, css({quote(links)}), href, U), samedomain(U, S), subtext(U, {quote(form)}, X)"]
    return list(dict.fromkeys(body for category in categories for body in _card_rules(category.listing, form)))


def _card_rules(listing: DiscoveredList, form: str) -> Iterator[str]:
    link = next(column for column in listing.plan.columns if column.name == "link")
    for card in listing.plan.record:
        for rule in link.rules:
            inner = rule._replace(attribute="href") if rule.gives_trees else rule
            steps = [_renamed(card, "S", "C"), _renamed(inner, "C", "U"), f"subtext(U, {quote(form)}, X)"]
            yield ", ".join(steps)


def _renamed(rule: RuleBody, start: str, end: str) -> str:
    """A rule's text as one step of a longer body, with other variables. Quoted texts stay as they are."""
    names = {"S": start, "X": end, "P": f"{end}1", "Q": f"{end}2", "R": f"{end}3"}
    text = rule._replace(pick=None).text()
    return re.sub(r'"(?:\\.|[^"\\])*"|\b[SXPQR]\b', lambda found: names.get(found[0], found[0]), text)


def _keeps_products(form: str, products: dict[str, Page], sample: SiteSample) -> bool:
    """Whether the part of each address that a regex matches leads to a product as well."""
    parts = {url: found[0] if (found := re.search(form, url)) else url for url in products}
    shortened = [products[url].absolute(part) for url, part in parts.items()]
    is_distinct = len(set(shortened)) > 1 or len(products) == 1
    return is_distinct and len(sample.products(shortened)) == len(shortened)
