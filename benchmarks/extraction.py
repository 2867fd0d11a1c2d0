"""Parsing and extraction beside parsel and Scrapling, and how the time grows with the records."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urljoin

import parsel
import scrapling

import pagelog
from benchmarks.measure import corpus, cpu_seconds, report

START = "page(S, X) <- getDocument(S = $1, X)\n"
BOOKS = f"""{START}
book(S, X)  <- page(_, S), subelem(S, css("article.product_pod"), X)
title(S, X) <- book(_, S), subatt(S, css("h3 a"), title, X)
link(S, X)  <- book(_, S), subatt(S, css("h3 a"), href, X)
image(S, X) <- book(_, S), subatt(S, css("img"), src, X)
price(S, X) <- book(_, S), subelem(S, css("p.price_color"), X)
stock(S, X) <- book(_, S), subelem(S, css("p.availability"), X)
"""
TYPED = BOOKS + "@field link, image: url one\n@field price: money one\n"
PLAIN = f"""{START}
row(S, X)   <- page(_, S), subelem(S, .table.tr, X)
name(S, X)  <- row(_, S), subelem(S, .th, X)
price(S, X) <- row(_, S), subelem(S, .td, X) [1, 1]
"""
WITH_CONTEXT = f"""{START}
row(S, X)   <- page(_, S), subelem(S, .table.tr, X), before(S, X, .tr, 0, 100, Y, _), contains(Y, .em),
               after(S, X, .hr, 0, 100, _, _), notbefore(S, X, .hr, 100)
name(S, X)  <- row(_, S), subelem(S, .th, X)
price(S, X) <- row(_, S), subelem(S, .td, X), before(S, X, .th, 0, 0, Y, _), name(_, Y)
"""
URL = "http://shop.example/catalogue/page.html"


def with_pagelog(wrapper: pagelog.Wrapper, pages: list[bytes], raw: bool) -> list[dict[str, object]]:
    return [record for data in pages for record in wrapper.extract(pagelog.Page(data, URL), raw=raw)]


def with_peer(parse: Callable[[bytes], Any], pages: list[bytes]) -> list[dict[str, object]]:
    return [
        {
            "title": " ".join(book.css("h3 a::attr(title)").get("").split()),
            "link": book.css("h3 a::attr(href)").get(),
            "image": book.css("img::attr(src)").get(),
            "price": book.css("p.price_color::text").get(),
            "stock": " ".join("".join(book.css("p.availability::text").getall()).split()),
        }
        for data in pages
        for book in parse(data).css("article.product_pod")
    ]


def shop() -> None:
    folder = corpus() / "sites" / "books.toscrape.com"
    pages = [path.read_bytes() for path in (folder / "index.html", *sorted(folder.glob("catalogue/page-*.html")))]
    raw = partial(with_pagelog, pagelog.compile(BOOKS), pages, True)
    typed = partial(with_pagelog, pagelog.compile(TYPED), pages, False)
    with_parsel = partial(with_peer, lambda data: parsel.Selector(body=data, encoding="utf-8"), pages)
    with_scrapling = partial(with_peer, scrapling.Selector, pages)
    expected = with_parsel()
    assert raw() == expected == with_scrapling()
    assert [record["link"] for record in typed()] == [urljoin(URL, str(record["link"])) for record in expected]
    ours, ours_typed, parse, parsels, scraplings = cpu_seconds(
        raw,
        typed,
        lambda: all(pagelog.Page(data) for data in pages),
        with_parsel,
        with_scrapling,
        rounds=9,
    )
    report("Parse and five fields a record: times parsel's speed", parsels / ours, at_least=5)
    report("  times Scrapling's speed", scraplings / ours)
    report("  with money and absolute URLs, which parsel leaves undone: times its speed", parsels / ours_typed)
    report("  parsing alone: times parsel's speed", parsels / parse)


def growth(what: str, text: str, records: int = 1000) -> None:
    def table(rows: int) -> list[bytes]:
        cells = "".join(f"<tr><th>Item {n}<td>{n}.50<td>new" for n in range(rows))
        return [f"<table><tr><th><em>Name</em><td>Price{cells}</table><hr>".encode()]

    few, many = (partial(with_pagelog, pagelog.compile(text), table(n), True) for n in (records, 10 * records))
    assert len(many()) - len(few()) == 9 * records
    small, large = cpu_seconds(few, many, rounds=7)
    report(f"Ten times the records, {what}: times the CPU", large / small, at_most=12)


if __name__ == "__main__":
    growth("plain rules", PLAIN)
    growth("with before and after", WITH_CONTEXT)
    shop()
