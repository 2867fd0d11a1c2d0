"""The products that a page declares, and which of them is the page's own or a card's."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote

from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_text
from pagelog.page.structured_data import json_ld, meta_tags, microdata, rdfa
from pagelog.roles.anchors import main_anchor
from pagelog.roles.offers import DeclaredProduct
from pagelog.roles.schema_org import SchemaGraph, open_graph_product
from pagelog.roles.scope import ProductScope
from pagelog.roles.script_products import script_products

Key = TypeVar("Key")

_LEAST_OF_HEADING = 0.5  # the share of a heading that a product's name must fill, or the reverse
_HEADINGS_READ = 5
_MAY_SAY_SOLD_OUT = re.compile("out.?of.?stock|sold.?out|discontinued|unavailable|not.?available|reserved").search


class DeclaredData:
    """What a page declares. Each part is read when it is first used; scripts cost far more than the rest."""

    def __init__(self, page: Page) -> None:
        self._page = page

    @cached_property
    def metas(self) -> dict[str, str]:
        return meta_tags(self._page)

    @cached_property
    def types(self) -> set[str]:
        """The schema.org types that describe the page, in lower case."""
        return {name for graph in self._graphs for name in graph.types()}

    @cached_property
    def products(self) -> list[DeclaredProduct]:
        """Every product in JSON-LD, microdata and RDFa."""
        return [product for graph in self._graphs for product in graph.products()]

    @cached_property
    def has_sold_out(self) -> bool:
        """Whether any product is declared sold out. If no such word is written, the products are not read."""
        written = self._page.document.select(
            "script[type*='ld+json' i], [itemprop=availability], [property$=availability]"
        )
        if not any(_MAY_SAY_SOLD_OUT((e.text if e.tag == "script" else e.html).lower()) for e in written):
            return False
        return any(product.in_stock is False for product in self.products)

    @cached_property
    def scripted(self) -> list[DeclaredProduct]:
        """Every product in the data of other scripts."""
        return script_products(self._page)

    @cached_property
    def own(self) -> list[DeclaredProduct]:
        """The declarations of the page's own product: JSON-LD first, then microdata, RDFa and meta tags."""
        unlisted = [product for product in self.products if not product.listed]
        own = self._best(self.products)
        if not own and len({fold_text(product.title) for product in unlisted if product.title}) <= 1:
            own = [product for product in unlisted if not self._leads_elsewhere(product)]
        else:
            own += [p for p in unlisted if p not in own and self._is_only_nameless(p, unlisted)]
        return [*own, *filter(None, [open_graph_product(self.metas)])]

    @cached_property
    def own_scripted(self) -> list[DeclaredProduct]:
        """The declarations of the page's own product in scripts."""
        codes = {code for p in self.own for one in (p, *p.variants) for code in (one.sku, one.product_id) if code}
        best = set(self._best(self.scripted))
        return [p for p in self.scripted if p in best or any(one.sku in codes for one in (p, *p.variants))]

    def of_card(self, card: ProductScope) -> list[DeclaredProduct]:
        """The products that are written on a card, or have its link, or else are alone in having one of its texts."""
        if not self.products:
            return []
        found = [product for node in card.roots for product in self._by_holder.get(node, ())]
        if self._by_address and (anchor := card.once(main_anchor)) is not None:
            found += self._by_address.get(address_key(self._page.absolute(anchor.attr("href") or "")), ())
        if not found and self._by_title:
            named = (self._by_title.get(fold_text(text), ()) for node in card.roots for text in node.stripped_strings)
            found += next((products for products in named if len(products) == 1), ())
        return list(dict.fromkeys(found))

    @cached_property
    def canonical(self) -> str | None:
        """The address that the page gives as its own."""
        tag = self._page.document.select_one("link[rel~=canonical i][href]")
        link = (tag.attr("href") if tag is not None else None) or self.metas.get("og:url")
        return self._page.absolute(link) if link else None

    @cached_property
    def _graphs(self) -> list[SchemaGraph]:
        page = self._page
        return [
            SchemaGraph(json_ld(page), "json-ld"),
            SchemaGraph([*microdata(page)], "microdata"),
            SchemaGraph([*rdfa(page)], "rdfa"),
        ]

    def _best(self, products: list[DeclaredProduct]) -> list[DeclaredProduct]:
        """From each source, the products that agree best with the page's address and headings."""
        scores = {product: self._agreement(product) for product in products}
        best: dict[str, int] = defaultdict(lambda: 1)
        for product, score in scores.items():
            best[product.source] = max(best[product.source], score)
        return [product for product, score in scores.items() if score == best[product.source]]

    def _agreement(self, product: DeclaredProduct) -> int:
        title = fold_text(product.title or "")
        named = max((2 if title == name else _is_most_of(title, name) for name in self._names), default=0)
        holds_heading = product.element is not None and product.element.select_one("h1") is not None
        elsewhere = self._leads_elsewhere(product)
        here = product.link is not None and not elsewhere and (named or not product.listed)
        return 2 * bool(here) + named + 2 * holds_heading - elsewhere - product.listed

    def _leads_elsewhere(self, product: DeclaredProduct) -> bool:
        if not product.link or not self.addresses:
            return False
        if "/" not in product.link and any(a.endswith(f"/{product.link.lower()}") for a in self.addresses):
            return False
        return address_key(self._page.absolute(product.link)) not in self.addresses

    def _is_only_nameless(self, product: DeclaredProduct, unlisted: list[DeclaredProduct]) -> bool:
        return not product.title and sum(other.source == product.source for other in unlisted) == 1

    @cached_property
    def addresses(self) -> set[str]:
        """The page's own addresses, as `address_key` gives them."""
        return {address_key(url) for url in (self._page.url, self.canonical) if url}

    @cached_property
    def _names(self) -> set[str]:
        headings = self._page.document.select("h1")[:_HEADINGS_READ] + self._page.document.select("head > title")
        return {fold_text(text) for text in (*(h.text for h in headings), self.metas.get("og:title", ""))} - {""}

    @cached_property
    def _by_holder(self) -> dict[Node, list[DeclaredProduct]]:
        """Each product by its element, and by each ancestor that holds no other product."""
        held = _grouped(
            (node, p)
            for p in self.products
            if isinstance(p.element, Element)
            for node in (p.element, *p.element.ancestors)
        )
        return {node: products for node, products in held.items() if len(products) == 1}

    @cached_property
    def _by_address(self) -> dict[str, list[DeclaredProduct]]:
        found = _grouped((address_key(self._page.absolute(p.link)), p) for p in self.products if p.link)
        return {link: products for link, products in found.items() if len({p.title for p in products}) == 1}

    @cached_property
    def _by_title(self) -> dict[str, list[DeclaredProduct]]:
        return _grouped((fold_text(p.title), p) for p in self.products if p.title and p.element is None and not p.link)


def declared_data(scope: ProductScope) -> DeclaredData:
    """What the scope's page declares, read once for all its cards."""
    return scope.whole.once(_read)


def declared_products(scope: ProductScope) -> list[DeclaredProduct]:
    """What JSON-LD, microdata, RDFa and meta tags declare of this page's or this card's product."""
    data = declared_data(scope)
    return data.own if scope.is_page else data.of_card(scope)


def _read(whole: ProductScope) -> DeclaredData:
    return DeclaredData(whole.page)


def _grouped(pairs: Iterable[tuple[Key, DeclaredProduct]]) -> dict[Key, list[DeclaredProduct]]:
    groups: dict[Key, list[DeclaredProduct]] = {}
    for key, product in pairs:
        groups.setdefault(key, []).append(product)
    return groups


def address_key(url: str) -> str:
    """What tells one product's address from another's: the path, and the query too where the path is a script."""
    path, _, query = unquote(url).lower().partition("#")[0].partition("?")
    path = "/" + path.partition("//")[2].partition("/")[2].rstrip("/") if "//" in path else path.rstrip("/")
    return f"{path}?{query}" if path.endswith((".php", ".asp", ".aspx", ".jsp", ".cgi", "/")) else path


def _is_most_of(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) >= _LEAST_OF_HEADING * len(long) and short in long
