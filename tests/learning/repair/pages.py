"""A small made-up shop in several designs."""

import pagelog
from pagelog.page import Page

URL = "https://shop.example/"
NAMES = """Amber lamp, Birch stool, Copper kettle, Delft bowl, Elm tray, Felt basket, Glass carafe, Hemp rug, Iron hook,
Jute mat, Kiln mug, Linen towel, Maple board, Nickel tap, Oak shelf, Pine crate, Quartz clock, Reed blind, Slate plate,
Teak spoon, Umber vase, Velvet cushion, Wool throw, Zinc bucket"""
ITEMS = [
    {"name": " ".join(name.split()), "link": f"/p/{1000 + 37 * n}", "price": f"£{12 + 7 * n}.50", "n": n}
    for n, name in enumerate(NAMES.split(","))
]
FIRST, OTHERS = ITEMS[:12], ITEMS[12:]

CARD = '<li class=item><h2><a href="{link}">{name}</a></h2><p class=price>{price}</p></li>'
TILE = '<div class=tile><a class=label href="{link}">{name}</a><b class=cost>{price}</b></div>'
FRAME = """<header><h1>Corner Shop</h1><a href="/about">About us</a> <a href="/help">Help</a></header>
<main>{}</main><footer>Open on weekdays</footer>"""

RULES = """% Our lamps.
page(S, X)  <- getDocument(S = $1, X)
item(S, X)  <- page(_, S), subelem(S, css("li.item"), X)
name(S, X)  <- item(_, S), subelem(S, css("h2"), X)  % as printed
link(S, X)  <- item(_, S), subatt(S, css("a"), href, X)
price(S, X) <- item(_, S), subelem(S, css(".price"), X)

@key item: link
@field name: text one
@field link: url one
@field price: money optional
"""
PAGING = """page(S, X) <- next(_, S), getDocumentOfHref(S, X)
next(S, X) <- page(_, S), subelem(S, css("a.more"), X)
@hide next
"""
WRAPPER = pagelog.compile(RULES)


def each(template, items=FIRST):
    return "".join(template.format(**item) for item in items)


def framed(content, path=""):
    return Page(FRAME.format(content), URL + path)


def cards(items=FIRST, card=CARD, after=""):
    return framed(f"<ul>{each(card, items)}</ul>{after}")


def tiles(items=FIRST, tile=TILE, after=""):
    return framed(f"<section>{each(tile, items)}</section>{after}")


def changed(items, **values):
    return [item | values for item in items]


def wanted(items):
    return [{"name": item["name"], "link": item["link"], "price": item["price"] or None} for item in items]
