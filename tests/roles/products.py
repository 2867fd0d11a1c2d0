"""Reading roles from small pages."""

import json

from pagelog import Page
from pagelog.roles.reader import RoleReader

URL = "https://shop.example/goods/oak-tray"


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def product(name="Oak tray", **properties):
    return {"@context": "https://schema.org", "@type": "Product", "name": name, **properties}


def offer(price="24.00", availability="InStock", **properties):
    stock = f"https://schema.org/{availability}"
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": stock, **properties}


def product_page(summary="", after="", head="", url=URL):
    return Page(
        f"<title>Oak tray – Hearth</title>{head}<header><a href=/>Hearth</a></header><main><section>"
        f"<img src=/tray.jpg alt='Oak tray'><div><h1>Oak tray</h1>{summary}</div></section>{after}</main>",
        url=url,
    )


def of_page(role, page):
    found = RoleReader(page).read(role, page.document)
    return found and found.value


def of_cards(role, cards, head="", selector="main > ul > li"):
    page = Page(f"{head}<main><h1>Trays</h1><ul>{''.join(cards)}</ul></main>", url="https://shop.example/trays/")
    reader = RoleReader(page)
    return [found and found.value for found in (reader.read(role, card) for card in page.document.select(selector))]
