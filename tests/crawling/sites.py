"""A small wrapper, and the pages that it reads."""

import pagelog

WRAPPER = """
page(S, X)   <- getDocument(S = $1, X)
page(S, X)   <- next(_, S), getDocumentOfHref(S, X)
next(S, X)   <- page(_, S), subelem(S, css("a.next"), X)
item(S, X)   <- page(_, S), subelem(S, css("li"), X)
name(S, X)   <- item(_, S), subelem(S, css("b"), X)
link(S, X)   <- item(_, S), subatt(S, css("a"), href, X)
detail(S, X) <- link(_, S), getDocument(S, X)
about(S, X)  <- detail(_, S), subelem(S, css("p"), X)
@hide next
@key item: name
@field name: text one
@field link: url optional
@field about: text optional
"""


def wrapper():
    return pagelog.compile(WRAPPER)


def listing(*items, next=None):
    """An item is a name, or `name>link`."""
    parts = [item.partition(">") for item in items]
    rows = "".join(f"<li><b>{name}</b>{f'<a href={link}>More</a>' if link else ''}" for name, _, link in parts)
    return f"<ul>{rows}</ul>" + (f'<a class=next href="{next}">Next</a>' if next else "")


def names(records):
    return "".join(record["name"] for record in records)
