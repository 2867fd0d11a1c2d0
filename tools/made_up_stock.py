"""Made-up lists and product pages, in stock and sold out, and pages that only look like a product's.

The saved pages have few sold-out products, and no theme in both states. These give each way of showing stock in both.
"""

from __future__ import annotations

import json
from random import Random

# In stock, sold out, buy, and notify.
WORDS = [
    ("In stock", "Sold out", "Add to cart", "Notify me"),
    ("Only 3 left", "Out of stock", "Add to basket", "Email me when available"),
    ("Sofort lieferbar", "Ausverkauft", "In den Warenkorb", "Benachrichtigen"),
    ("En stock", "Rupture de stock", "Ajouter au panier", "Prévenez-moi"),
    ("Disponible", "Agotado", "Añadir al carrito", "Avísame"),
]
LABELLED = ["<p>Availability: {}</p>", "<p><b>Stock:</b> <span>{}</span></p>", "<dl><dt>Verfügbarkeit<dd>{}</dl>"]
UNKNOWN_WORDS = ("Til á lager núna", "Uppselt", "Setja í körfu", "Láta vita")
NAMES = ["Oak tray", "Linen apron", "Wool throw 130 x 170", "Copper pan", "Green tea 250 g", "Desk lamp", "Trail shoe"]
# How a theme tells that a product is sold out. It may use more than one.
SIGNS = ["badge", "named badge", "switched badge", "line", "sentence", "button", "disabled", "class", "notify", "data"]


class StockTheme:
    """One shop's way of showing stock."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.signs = set(random.sample(SIGNS, random.choice([1, 1, 2])))
        self.signs |= {"switched badge"} if self.chance(0.1) else set()
        is_unknown = bool(self.signs & {"class", "disabled"}) and self.chance(0.3)
        self.in_stock, self.sold_out, self.buy, self.notify = UNKNOWN_WORDS if is_unknown else random.choice(WORDS)
        self.has_button = bool(self.signs & {"button", "disabled", "notify"}) or self.chance(0.5)
        self.keeps_button = "line" in self.signs and self.chance(0.3)
        # A shop that states the stock under a label often leaves its button enabled, and its data stale.
        self.label = random.choice(LABELLED) if "line" in self.signs and self.chance(0.4) else ""
        self.keeps_button = self.keeps_button or (bool(self.label) and self.chance(0.7))
        self.has_sale_badge, self.says_in_stock = self.chance(0.85), "line" in self.signs or self.chance(0.15)
        self.names_badges, self.reduced_share = self.chance(0.85), random.choice([0, 0, 0.3, 1])
        self.declares, self.is_stale = self.chance(0.4), self.chance(0.5) and not self.signs <= {"sentence", "notify"}
        if self.signs == {"data"}:
            self.declares, self.is_stale, self.has_button, self.says_in_stock = True, False, False, False
        self.waits_for_script = self.signs == {"line"} and not self.label and self.chance(0.6)
        self.ships_notice = self.has_button and not self.keeps_button and self.chance(0.15)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def price(self, gone: bool) -> str:
        amount, is_reduced = self.random.randrange(5, 200), self.chance(self.reduced_share)
        prices = f"<del>€{2 * amount}.00</del> " * is_reduced + f"<span>€{amount}.95</span>"
        prices += f" – <span>€{amount + 9}.95</span>" * self.chance(0.1)
        if "switched badge" not in self.signs:
            return f'<div class="price">{prices}</div>'
        sale, sold_out = ("badge-sale", "badge-sold-out") if self.names_badges else ("b1", "b2")
        badges = f'<span class="{sale}">Sale</span>' * self.has_sale_badge
        badges += f'<span class="{sold_out}">{self.sold_out}</span>'
        return f'<div class="price{" price--sold-out" * gone}">{prices}{badges}</div>'

    def status(self, gone: bool) -> str:
        if not gone:
            return (self.label or "<p>{}</p>").format(self.in_stock) * self.says_in_stock
        texts = {
            "badge": f'<span class="flag">{self.sold_out}</span>',
            "named badge": f'<span class="flag flag-soldout">{self.sold_out}</span>',
            "line": f'<p class="{"stock out-of-stock" if self.has_sale_badge else "status"}">{self.sold_out}</p>',
            "sentence": f"<p>{self.sold_out} for the season</p>",
        }
        if self.label:
            texts["line"] = self.label.format(self.sold_out)
        return "".join(text for sign, text in texts.items() if sign in self.signs)

    def offer(self, gone: bool) -> str:
        price = self.price(gone)
        is_flagged = "<del>" in price and "switched badge" not in self.signs and self.has_sale_badge
        is_flagged = is_flagged and (not gone or self.chance(0.2))  # most themes show one flag or the other
        return price + '<span class="flag flag-sale">Sale</span>' * is_flagged + self.status(gone)

    def button(self, gone: bool, is_disabled: bool = False) -> str:
        if gone and "button" in self.signs:
            return f"<button disabled>{self.sold_out}</button>"
        if gone and "notify" in self.signs:
            return f"<button>{self.notify}</button>"
        if self.waits_for_script:
            return f'<form><button type="submit" class="tocart" disabled>{self.buy}</button></form>' * (not gone)
        is_disabled = is_disabled or (gone and "disabled" in self.signs)
        if not self.has_button or (gone and not is_disabled and not self.keeps_button):
            return ""
        return f'<button class="add-to-cart"{" disabled" * is_disabled}>{self.buy}</button>'

    def classes(self, gone: bool) -> str:
        return "product" + ((" outofstock" if gone else " instock") if "class" in self.signs else "")

    def declared(self, name: str, gone: bool, link: str, is_stale: bool = False) -> str:
        offer = {
            "@type": "Offer",
            "price": "9.95",
            "availability": "OutOfStock" if gone and not is_stale else "InStock",
        }
        data = {"@type": "Product", "name": name, "url": link, "offers": offer}
        return f'<script type="application/ld+json">{json.dumps(data)}</script>'

    def card(self, number: int, gone: bool, declares: bool = False) -> str:
        link, name = f"/goods/{number}", self.random.choice(NAMES)
        inner = f'<a href="{link}"><img src="{number}.jpg"></a><h3><a href="{link}">{name}</a></h3>'
        inner += self.offer(gone) + self.button(gone)
        inner += f"<p>{self.in_stock}</p>" * (
            gone and self.signs == {"badge"} and self.has_button and self.says_in_stock
        )
        inner += f"<div>{self.notify}</div><div>{self.sold_out} for a while</div>" * self.ships_notice
        return (
            f'<li class="{self.classes(gone)}">{inner}</li>' + self.declared(name, gone, link, self.is_stale) * declares
        )

    def list_page(self, states: list[bool]) -> str:
        declares = self.signs == {"data"} or (self.declares and self.chance(0.4))
        cards = "".join(self.card(number, gone, declares) for number, gone in enumerate(states))
        sorting = '<select name="sort_by"><option>Newest<option>Price</select>' * self.chance(0.4)
        # Some shops declare a category as a product, to get stars in search results.
        declared = self.declared("Kitchen", gone=False, link="") * (len(states) > 1 and self.chance(0.05))
        return _page("Kitchen", f"<h1>Kitchen</h1>{sorting}<ul>{cards}</ul>{declared}", self.random)

    def product_page(self, gone: bool) -> str:
        name, random = self.random.choice(NAMES), self.random
        self.has_button = self.has_button or (self.signs != {"data"} and self.chance(0.8))
        summary = f"<h1>{name}</h1>" + self.price(gone) * (
            not gone or "switched badge" in self.signs or self.chance(0.5)
        )
        declared = self.declared(name, gone, "/own", self.is_stale) * self.declares
        picker, status, button = "", self.status(gone), self.button(gone)
        if self.chance(0.3):
            sizes = (f"<option{' disabled' * (gone or size == 'S')}>{size}</option>" for size in "SML")
            picker = f'<select name="size">{"".join(sizes)}</select>'
            if not gone:  # the button waits for a choice, or speaks of the first size
                button = random.choice(
                    [button, self.button(False, is_disabled=True), self.button("button" in self.signs)]
                )
        elif self.chance(0.15):  # the markup is the same in both states, and a script shows the stock
            script = json.dumps({"title": name, "price": "9.95", "available": not gone})
            declared = (
                self.declared(name, gone, "/own") if self.declares else f"<script>var product = {script}</script>"
            )
            return _page(name, f"<h1>{name}</h1><p>€9.95</p>{declared}", random)
        elif not gone and self.has_button and self.chance(0.25):  # what a style sheet hides
            status += random.choice([f'<p class="msg-sold-out">{self.sold_out}</p>', f"<a>{self.notify}</a>"])
        elif not gone and self.chance(0.1) and (self.declares or self.says_in_stock):
            button = self.button(False, is_disabled=True)  # until a script has run
        elif gone and self.signs & {"button", "class"} and self.chance(0.25):  # what a script has yet to replace
            status += self.random.choice(
                [f"<span>{self.in_stock}</span>", f"<button>{self.buy}</button>" * self.declares]
            )
        if "<del>" in summary and "switched badge" not in self.signs:
            status += '<span class="flag flag-sale">Sale</span>' * self.has_sale_badge
        if not gone and self.declares and self.chance(0.1):  # a script draws the button, and hides the notice
            status, button = f"<p>{self.notify}</p><p>{self.sold_out} twice last year</p>", ""
        quantity = '<input name="quantity" value="1">' * (not gone and self.chance(0.5))
        summary += f"{status}<form>{picker}{quantity}{button}</form>"
        summary += f"<p>SKU: K-{random.randrange(999)}</p>" * self.chance(0.3) + "<p>Made in small batches.</p>"
        related = "".join(self.card(number, self.chance(0.3)) for number in range(random.choice([0, 0, 2, 4])))
        picture = f'<img src="own.jpg" alt="{name * self.chance(0.6)}">'
        main = f'<div class="{self.classes(gone)}">{picture}<div>{summary}</div></div><ul>{related}</ul>'
        return _page(name, main + declared, random)


def _page(title: str, main: str, random: Random) -> str:
    banner = "<p>Free delivery over €50</p>" * random.randrange(2)
    menu = "".join(f'<a href="/{n}">Menu {n}</a>' for n in range(random.choice([0, 3, 20])))
    return f"<title>{title} | Shop</title><header>{banner}<nav>{menu}</nav></header><main>{main}</main>"


def made_up_lists(count: int, seed: int = 0) -> list[tuple[str, list[bool]]]:
    """Each list's markup, and for each `li` whether it is sold out. Long lists and sales seldom sell out as a whole."""
    random, lists = Random(seed), []
    for _ in range(count):
        size = random.choice([1, 2, 3, 4, 6, 8, 12, 24, 36])
        theme = StockTheme(random)
        is_all_gone = random.random() < (0.2 if size <= 12 and theme.reduced_share < 1 else 0.01)
        share = 1.0 if is_all_gone else random.choice([0, 0.2, 0.5])
        states = [random.random() < share for _ in range(size)]
        lists.append((theme.list_page(states), states))
    return lists


def made_up_products(count: int, seed: int = 0) -> list[tuple[str, bool]]:
    """Each product page's markup, and whether it is sold out."""
    random = Random(seed)
    return [(StockTheme(random).product_page(gone), gone) for gone in (random.random() < 0.4 for _ in range(count))]


def made_up_others(count: int, seed: int = 0) -> list[str]:
    """Pages with prices that are about no one product: short lists without links, articles and notices."""
    random, pages = Random(seed), []
    for _ in range(count):
        theme, size = StockTheme(random), random.choice([0, 2, 3, 5, 9])
        row = random.choice([
            "<tr><td>{}<td>€{}.50<td>{}", "<li><b>{}</b> <span class=price>€{}.50</span> <i>{}</i>",
            "<div class=item><h2>{}</h2><p class=price>€{}.50</p>{}</div>",
            "<div><a href=/x>{}</a> <span>€{}</span> {}</div>",
            "<p>The council bought a {} last year and paid €{} for it, which some members called too much.</p>",
        ])  # fmt: skip
        extra = random.choice(["", theme.in_stock, theme.button(gone=False)])
        rows = "".join(row.format(random.choice(NAMES), random.randrange(3, 99), extra) for _ in range(size))
        pages.append(_page("Our prices", f"<h1>Our prices</h1>{'<table>' * row.startswith('<tr')}{rows}", random))
    return pages


def made_up_notices(count: int, seed: int = 0) -> list[tuple[str, str]]:
    """The markup and address of job offers, posts and reports, which have numbers and amounts as products do."""
    random, pages = Random(seed), []
    for _ in range(count):
        number = random.randrange(10**5, 10**7)
        facts = [
            f"<p>Reference: {number}</p>", "<p>£32,000 to £38,000 a year, with a pension</p>", "<time>3 May</time>",
            "<p>Subscribe for €1 a month</p>", "<a rel=author href=/ann>Ann Reed</a>", "<p>Reading time: 4 minutes</p>",
            "<p>A mooring will now cost <b>€450.00</b> a year, the council said.</p>",
        ]  # fmt: skip
        text = "".join(random.sample(facts, 3)) + "<p>We are looking into how the harbour is run.</p>" * 5
        main = f'<article data-id="{number}"><h1>Harbour master</h1>{text}</article>'
        pages.append((_page("Harbour master", main, random), f"https://site.example/{number}/harbour-master"))
    return pages


def made_up_codes(count: int, seed: int = 0) -> list[tuple[str, str, str | None]]:
    """Each product page's markup, address and SKU. Its other numbers are the shop system's own."""
    random, pages = Random(seed), []
    for _ in range(count):
        sku, row = (
            random.choice([f"TR-{random.randrange(9999)}", str(random.randrange(10**6))]),
            random.randrange(10**7),
        )
        data = {"@type": "Product", "name": "Oak tray", "sku": sku}
        places = [
            f'<script type="application/ld+json">{json.dumps(data)}</script>',
            f"<p>SKU: {sku}</p>",
            f"<script>var product = {json.dumps({'title': 'Oak tray', 'price': '9.95', 'sku': sku})}</script>",
            f'<button data-sku="{sku}">Buy</button>',
        ]
        given = random.sample(places, random.choice([0, 1, 1, 2]))
        others = f'<form data-product-id="{row}"></form>' * random.randrange(2) + "<p>Model: X200</p>" * (row % 4 == 0)
        address = f"https://shop.example/products/oak-tray{random.choice(['', '', '-1000ml', '-40x60cm'])}"
        pages.append(
            (_page("Oak tray", f"<h1>Oak tray</h1>{others}{''.join(given)}", random), address, sku if given else None)
        )
    return pages
