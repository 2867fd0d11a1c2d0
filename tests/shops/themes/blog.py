"""A blog's shop plug-in: del and ins, each price said again for screen readers, and JSON-LD in a graph."""

import json

from tests.shops.themes.base import Theme, decimal, each, english


def amount(cents):
    return f'<span class="amount"><bdi><span class="currency-symbol">&pound;</span>{english(cents)}</bdi></span>'


def spoken(text):
    return f'<span class="screen-reader-text">{text}</span>'


def price(product):
    now = f"&pound;{english(product.price)}"
    if product.old_price:
        return (
            f'<del aria-hidden="true">{amount(product.old_price)}</del> '
            + spoken(f"Price before the offer: &pound;{english(product.old_price)}.")
            + f'<ins aria-hidden="true">{amount(product.price)}</ins>'
            + spoken(f"Price today: {now}.")
        )
    if product.max_price:
        high = f"&pound;{english(product.max_price)}"
        return f"{amount(product.price)} &ndash; {amount(product.max_price)}" + spoken(f"Between {now} and {high}")
    return amount(product.price)


def classes(product):
    words = ["product", "type-product", f"post-{product.number}", "instock" if product.in_stock else "outofstock"]
    words += ["sale"] * bool(product.old_price) + [f"product-type-{'variable' if product.sizes else 'simple'}"]
    return " ".join(words)


def flash(product):
    return '<span class="onsale">Sale!</span>' if product.old_price else ""


class BlogTheme(Theme):
    currency, list_path, keeps_price = "GBP", "/product-category/outdoors/", True

    def path(self, product):
        return f"/product/{product.slug}/"

    def card(self, product):
        if not product.in_stock:
            button = f'<a href="{self.path(product)}" class="button">Read more</a>'
        elif product.sizes:
            button = f'<a href="{self.path(product)}" class="button">Select options</a>'
        else:
            button = f'<a href="?add-to-cart={product.number}" class="button ajax-add" rel="nofollow">Add to basket</a>'
        return f"""<li class="{classes(product)}">
<a href="{self.path(product)}" class="loop-product__link">{flash(product)}
<img width="300" height="300" src="/uploads/2026/03/{product.slug}-300x300.jpg" alt="" loading="lazy">
<h2 class="loop-product__title">{product.name}</h2>
<span class="price">{price(product)}</span></a>{button}</li>"""

    def list_page(self, products, origin):
        content = f"""<header class="products-header"><h1 class="page-title">Outdoors</h1></header>
<p class="result-count">Showing all {len(products)} results</p>
<form class="ordering"><select name="orderby"><option>Default sorting<option>Sort by price: low to high</select></form>
<ul class="products columns-4">{each(self.card, products)}</ul>"""
        return self.frame("Outdoors", "archive tax-product_cat", f"{origin}{self.list_path}", content)

    def product_page(self, product, related, origin):
        url = origin + self.path(product)
        options = each(lambda size: f"<option>{size[0]}</option>", product.sizes)
        sizes = (
            options and f'<label>Size <select name="size"><option>Choose an option</option>{options}</select></label>'
        )
        buy = f"""<p class="stock in-stock">14 in stock</p>
<form class="cart" method="post">{sizes}<input type="number" name="quantity" value="1" aria-label="Quantity">
<button name="add-to-cart" value="{product.number}" class="button alt">Add to basket</button></form>"""
        content = f"""<div id="product-{product.number}" class="{classes(product)}">{flash(product)}
<div class="product-gallery"><img src="/uploads/2026/03/{product.slug}.jpg" alt="{product.name}"></div>
<div class="summary entry-summary"><h1 class="product_title entry-title">{product.name}</h1>
<p class="price">{price(product)}</p>
<div class="short-description"><p>Tested on the fells in every weather. Repairs cost &pound;15.00 for life.</p></div>
{buy if product.in_stock else '<p class="stock out-of-stock">Out of stock</p>'}
<div class="product_meta"><span>SKU: <span class="sku">{product.sku}</span></span>
<span>Category: <a href="{self.list_path}" rel="tag">Outdoors</a></span></div></div>
<section class="related products"><h2>Related products</h2>
<ul class="products columns-4">{each(self.card, related)}</ul></section></div>
<script type="application/ld+json">{self.declared(product, url)}</script>"""
        return self.frame(product.name, "single single-product", url, content)

    def declared(self, product, url):
        offer = {"@type": "Offer", "price": decimal(product.price)}
        if product.max_price:
            offer = {"@type": "AggregateOffer", "lowPrice": offer["price"], "highPrice": decimal(product.max_price)}
        stock = "InStock" if product.in_stock else "OutOfStock"
        offer |= {"priceCurrency": "GBP", "availability": f"http://schema.org/{stock}", "url": url}
        crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"@type": "ListItem", "position": 1, "name": "Home"}]}
        item = {"@type": "Product", "name": product.name, "url": url, "sku": product.sku, "offers": [offer]}
        return json.dumps({"@context": "https://schema.org/", "@graph": [crumbs, item]})

    def frame(self, title, body_class, url, content):
        names = ("Home", "Shop", "Journal", "Repairs", "About", "Contact")
        menu = each(lambda name: f'<li class="menu-item"><a href="/{name.lower()}/">{name}</a></li>', names)
        return f"""<!DOCTYPE html><html lang="en-GB"><head><meta charset="UTF-8">
<title>{title} &#8211; Fell &amp; Tarn</title><link rel="canonical" href="{url}"></head>
<body class="{body_class}"><div id="page" class="site">
<header id="masthead" class="site-header"><p class="site-title"><a href="/">Fell &amp; Tarn</a></p>
<nav class="main-navigation"><ul class="menu">{menu}</ul></nav>
<a class="cart-contents" href="/basket/">{amount(0)} <span class="count">0 items</span></a></header>
<div id="content"><main id="main" class="site-main">
<nav class="breadcrumb"><a href="/">Home</a> / {title}</nav>{content}</main>
<div id="secondary" class="widget-area"><div class="widget"><h3>Postage</h3>
<p>Orders over {amount(5000)} travel free.</p></div></div></div>
<footer class="site-footer">&copy; Fell &amp; Tarn 2026</footer></div></body></html>"""
