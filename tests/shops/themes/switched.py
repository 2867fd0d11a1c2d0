"""A hosted shop. Every card holds its Sale and Sold out badges and its prices twice, and a class shows some of them."""

import json

from tests.shops.themes.base import Theme, decimal, each, english


def money(cents):
    return f"${english(cents)}" if cents else ""


def price(product, large=False):
    state = " price--on-sale" * bool(product.old_price) + " price--sold-out" * (not product.in_stock)
    now = ("From " if product.max_price and not large else "") + money(product.price)
    return f"""<div class="price{" price--large" * large}{state}"><div class="price__container">
<div class="price__regular"><span class="visually-hidden">Regular price</span>
<span class="price-item price-item--regular">{now}</span></div>
<div class="price__sale"><span class="visually-hidden">Regular price</span>
<span><s class="price-item price-item--regular">{money(product.old_price)}</s></span>
<span class="visually-hidden">Sale price</span><span class="price-item price-item--sale">{now}</span></div>
<small class="unit-price hidden"><span class="visually-hidden">Unit price</span><span></span>
<span aria-hidden="true">/</span><span class="visually-hidden">per</span></small></div>
<span class="badge price__badge-sale">Sale</span><span class="badge price__badge-sold-out">Sold out</span></div>"""


class SwitchedTheme(Theme):
    """What hides the unused markup is in a style sheet that the pages only link to."""

    currency, list_path, keeps_price = "USD", "/collections/gear", True

    def path(self, product):
        return f"/products/{product.slug}"

    def card(self, product):
        link = f'<a href="{self.path(product)}" class="full-unstyled-link">{product.name}</a>'
        return f"""<li class="grid__item"><div class="card-wrapper"><div class="card card--standard">
<div class="card__inner"><div class="card__media">
<img src="/cdn/shop/files/{product.slug}.jpg?v=17{product.number}&amp;width=533" alt="{product.name}"></div>
<div class="card__content"><h3 class="card__heading">{link}</h3></div></div>
<div class="card__content"><div class="card__information"><h3 class="card__heading h5">{link}</h3>
<div class="card-information"><span class="visually-hidden">Vendor:</span><div class="caption">Switchback</div>
{price(product)}</div></div></div></div></div></li>"""

    def list_page(self, products, origin):
        available = sum(product.in_stock for product in products)
        content = f"""<h1 class="collection-hero__title"><span class="visually-hidden">Collection: </span>Gear</h1>
<form class="facets"><details><summary>Availability</summary><ul>
<li><label><input type="checkbox" name="available" value="1"> In stock ({available})</label></li>
<li><label><input type="checkbox" name="available" value="0"> Out of stock ({len(products) - available})</label></li>
</ul></details><details><summary>Price</summary>
<span>The highest price is {money(max(product.price for product in products))}</span></details></form>
<ul id="product-grid" class="grid product-grid">{each(self.card, products)}</ul>"""
        return self.frame("Gear", origin + self.list_path, '<meta property="og:type" content="website">', content)

    def product_page(self, product, related, origin):
        variants = [
            {
                "id": product.number * 1000 + place,
                "title": name,
                "sku": f"{product.sku}-{place}" if product.sizes else product.sku,
                "available": product.in_stock,
                "price": cents,
                "compare_at_price": product.old_price,
            }
            for place, (name, cents) in enumerate(product.sizes or [("Default Title", product.price)])
        ]
        data = {"id": product.number, "title": product.name, "handle": product.slug, "variants": variants}
        sizes = each(
            lambda size: (
                f'<label><input type="radio" name="Size" value="{size[0]}">{size[0]}'
                '<span class="visually-hidden">Variant sold out or unavailable</span></label>'
            ),
            product.sizes,
        )
        head = f"""<meta property="og:type" content="product"><meta property="og:title" content="{product.name}">
<meta property="og:price:amount" content="{decimal(product.price)}"><meta property="og:price:currency" content="USD">"""
        content = f"""<section class="product grid"><div class="product__media-wrapper">
<img src="/cdn/shop/files/{product.slug}.jpg?width=1445" alt="{product.name}"></div>
<product-info class="product__info-container"><p class="product__text">Switchback</p>
<div class="product__title"><h1>{product.name}</h1></div><div role="status">{price(product, large=True)}</div>
<div class="installments">Or 4 interest-free payments of {money(product.price // 4)}</div>
<fieldset class="product-form__input">{sizes}</fieldset>
<form action="/cart/add" method="post"><input type="hidden" name="id" value="{variants[0]["id"]}">
<button name="add" class="product-form__submit button"{"" if product.in_stock else " disabled"}>
<span>{"Add to cart" if product.in_stock else "Sold out"}</span></button></form>
<div class="product__description rte"><p>Cut and sewn in small runs, for long days above the tree line.</p></div>
<script type="application/json" data-product>{json.dumps(data)}</script></product-info></section>
<section class="related-products"><h2>You may also like</h2>
<ul class="grid product-grid">{each(self.card, related)}</ul></section>"""
        return self.frame(product.name, origin + self.path(product), head, content)

    def frame(self, title, url, head, content):
        names = ("Gear", "Clothing", "Footwear", "Sale", "Gifts")
        menu = each(lambda name: f'<li><a href="/collections/{name.lower()}"><span>{name}</span></a></li>', names)
        return f"""<!doctype html><html class="js" lang="en"><head><meta charset="utf-8">
<title>{title} &ndash; Switchback Supply</title><link rel="canonical" href="{url}">{head}
<link href="/cdn/shop/assets/price.css" rel="stylesheet">
<script>var Store = Store || {{}}; Store.currency = {{"active":"USD","rate":"1.0"}};
window.strings = {{addToCart: "Add to cart", soldOut: "Sold out", unavailable: "Unavailable"}};</script></head>
<body class="gradient"><a class="visually-hidden" href="#MainContent">Skip to content</a>
<div class="announcement-bar" role="region"><p>Free shipping on orders over $75</p></div>
<header class="header"><a href="/" class="header__heading-link">Switchback Supply</a>
<nav><ul class="list-menu">{menu}</ul></nav></header>
<cart-drawer class="drawer is-empty"><h2>Your cart is empty</h2><p class="totals__value">$0.00 USD</p></cart-drawer>
<main id="MainContent" role="main">{content}</main>
<footer class="footer"><h2>Subscribe, and get $10 off</h2><small>&copy; 2026, Switchback Supply</small></footer>
</body></html>"""
