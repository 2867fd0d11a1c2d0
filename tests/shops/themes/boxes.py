"""An enterprise shop: price boxes with data attributes, "As low as", microdata, and no price when sold out."""

import json

from tests.shops.themes.base import Theme, decimal, each, english


def container(product, cents, kind, label="", offer=False):
    scope = ' itemprop="offers" itemscope itemtype="http://schema.org/Offer"' * offer
    meta = f'<meta itemprop="price" content="{decimal(cents)}"><meta itemprop="priceCurrency" content="CAD">' * offer
    return f"""<span class="price-container tax"{scope}>{label and f'<span class="price-label">{label}</span>'}
<span id="{kind}-{product.number}" data-price-amount="{cents / 100:g}" data-price-type="{kind}" class="price-wrapper">
<span class="price">CA${english(cents)}</span></span>{meta}</span>"""


def price_box(product, offer=False):
    if not product.in_stock:
        return ""
    if product.old_price:
        special = container(product, product.price, "finalPrice", "Special Price", offer)
        regular = container(product, product.old_price, "oldPrice", "Regular Price")
        inside = f'<span class="special-price">{special}</span><span class="old-price">{regular}</span>'
    elif product.max_price:
        inside = (
            f'<span class="normal-price">{container(product, product.price, "finalPrice", "As low as", offer)}</span>'
        )
    else:
        inside = container(product, product.price, "finalPrice", offer=offer)
    return f'<div class="price-box price-final_price" data-product-id="{product.number}">{inside}</div>'


class BoxesTheme(Theme):
    currency, list_path, keeps_price = "CAD", "/equipment.html", False

    def path(self, product):
        return f"/{product.slug}.html"

    def card(self, product):
        action = '<div class="stock unavailable"><span>Out of stock</span></div>'
        if product.in_stock:
            action = f"""<form action="/checkout/cart/add/product/{product.number}/" method="post">
<button type="submit" title="Add to Cart" class="action tocart primary"><span>Add to Cart</span></button></form>"""
        reviews = f"""<div class="product-reviews-summary"><div class="rating-result" title="80%"><span>80%</span></div>
<a class="action view" href="{self.path(product)}#reviews">{product.number % 17 + 2} <span>Reviews</span></a></div>"""
        return f"""<li class="item product product-item"><div class="product-item-info">
<a href="{self.path(product)}" class="product photo product-item-photo" tabindex="-1"><span class="image-wrapper">
<img class="product-image-photo" src="/media/catalog/cache/7c4/{product.sku}.jpg" alt="{product.name}"></span></a>
<div class="product details product-item-details"><strong class="product name product-item-name">
<a class="product-item-link" href="{self.path(product)}">{product.name}</a></strong>
{reviews if product.number % 2 else ""}{price_box(product)}
<div class="product actions"><div class="actions-primary">{action}</div><div class="actions-secondary">
<a href="#" class="action towishlist"><span>Add to Wish List</span></a>
<a href="#" class="action tocompare"><span>Add to Compare</span></a></div></div></div></div></li>"""

    def list_page(self, products, origin):
        bands = each(
            lambda low: (
                f'<li class="item"><a href="?price={low}-{low + 50}"><span class="price">CA${low}.00</span> - '
                f'<span class="price">CA${low + 49}.99</span></a></li>'
            ),
            (0, 50, 100, 150, 200),
        )
        content = f"""<h1 class="page-title"><span class="base">Equipment</span></h1><div class="columns">
<div class="column main"><p class="toolbar-amount"><span>{len(products)}</span> Items</p>
<div class="products wrapper grid"><ol class="products list items">{each(self.card, products)}</ol></div></div>
<div class="sidebar sidebar-main"><div class="block filter"><strong>Shopping Options</strong>
<div class="filter-options-title">Price</div><ol class="items">{bands}</ol></div></div></div>"""
        return self.frame("Equipment", 'class="catalog-category-view"', content)

    def product_page(self, product, related, origin):
        prices = {name: {"finalPrice": {"amount": cents / 100}} for name, cents in product.sizes}
        script = json.dumps({"#product_form": {"configurable": {"optionPrices": prices}}})
        options = prices and f'<select name="size" required>{each("<option>{}</option>".format, prices)}</select>'
        state, words = ("available", "In stock") if product.in_stock else ("unavailable", "Out of stock")
        form = f"""<form id="product_form" method="post">{options or ""}<label>Qty <input name="qty" value="1"></label>
<button type="submit" class="action primary tocart"><span>Add to Cart</span></button></form>
<script type="text/x-init">{script}</script>"""
        alert = '<div class="product alert"><a href="/alert/">Notify me when this product is in stock</a></div>'
        content = f"""<div class="columns"><div class="column main"><div class="product-info-main">
<h1 class="page-title"><span class="base" itemprop="name">{product.name}</span></h1>
<div class="product-info-price">{price_box(product, offer=True)}<div class="product-info-stock-sku">
<div class="stock {state}" title="Availability"><span>{words}</span></div>
<div class="product attribute sku"><strong class="type">SKU</strong>
<div class="value" itemprop="sku">{product.sku}</div></div></div></div>{form if product.in_stock else alert}</div>
<div class="product media"><img src="/media/catalog/{product.sku}.jpg" alt="main product photo"></div>
<div class="product info detailed"><table class="data table"><tr><th>Activity</th><td>Hiking</td></tr>
<tr><th>Weight</th><td>0.45 kg</td></tr><tr><th>Warranty</th><td>2 years</td></tr></table></div>
<div class="block upsell"><strong role="heading" aria-level="2">Other products that might suit you</strong>
<ol class="products list items">{each(self.card, related)}</ol></div></div></div>"""
        body = 'itemscope itemtype="http://schema.org/Product" class="catalog-product-view"'
        return self.frame(product.name, body, content)

    def frame(self, title, body, content):
        names = ("New", "Women", "Men", "Equipment", "Training", "Clearance")
        menu = each(
            lambda name: f'<li class="level0"><a href="/{name.lower()}.html"><span>{name}</span></a></li>', names
        )
        return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>
<body {body}><div class="page-wrapper"><header class="page-header"><ul class="header links">
<li><a href="/customer/login/">Sign In</a></li><li><a href="/customer/create/">Create an Account</a></li></ul>
<a class="logo" href="/"><img src="/static/logo.svg" alt="Portage Outfitters"></a></header>
<nav class="navigation"><ul>{menu}</ul></nav>
<div class="breadcrumbs"><ul class="items"><li><a href="/">Home</a></li><li><strong>{title}</strong></li></ul></div>
<main id="maincontent" class="page-main">{content}</main>
<footer class="page-footer"><small>Copyright © 2026 Portage Outfitters</small></footer></div></body></html>"""
