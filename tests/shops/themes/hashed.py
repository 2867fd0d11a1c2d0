"""A React shop: hashed classes, cents in their own element, and its data in a script, in minor units.

Only an inline style sheet says that a price is struck out, and a sold-out product loses its price.
"""

import json

from tests.shops.themes.base import Theme, each

STYLES = ".css-9vd5ud{color:#767676;text-decoration:line-through}.css-k2h7ts{color:#c00}.css-b81xq0{font-size:.6em}"


def amount(cents, style):
    return (
        f'<span class="{style}"><span class="css-b81xq0">$</span><span class="css-1t0w3e">{cents // 100:,}</span>'
        f'<sup class="css-b81xq0">{cents % 100:02}</sup></span>'
    )


def price(product):
    if not product.in_stock:
        return '<div class="css-7ozmfy">Currently unavailable</div>'
    if product.old_price:
        prices = amount(product.price, "css-k2h7ts") + amount(product.old_price, "css-9vd5ud")
        return (
            f'<div class="css-1qj4pa">{prices}<span class="css-e5r2mm">{product.percent_off}<!-- -->% off</span></div>'
        )
    if product.max_price:
        low, high = amount(product.price, "css-x0l6wd"), amount(product.max_price, "css-x0l6wd")
        return f'<div class="css-3nfy8c">{low}<span> - </span>{high}</div>'
    return f'<div class="css-u4p24i">{amount(product.price, "css-x0l6wd")}</div>'


def data(product):
    def money(cents):
        return cents and {"centAmount": cents, "currencyCode": "AUD", "fractionDigits": 2}

    return {
        "id": str(product.number),
        "name": product.name,
        "slug": product.slug,
        "sku": product.sku,
        "price": money(product.price),
        "listPrice": money(product.old_price),
        "inStock": product.in_stock,
        "variants": [{"name": name, "price": money(cents), "inStock": True} for name, cents in product.sizes],
    }


class HashedTheme(Theme):
    currency, list_path, keeps_price = "AUD", "/c/hike-and-camp", False

    def path(self, product):
        return f"/p/{product.slug}/{product.number}"

    def card(self, product):
        return (
            f'<div class="css-1m8r5v e1xk0a3"><a class="css-zq71hb" href="{self.path(product)}">'
            f'<div class="css-f0n2ya"><img alt="" src="/_img?src=%2F{product.number}.png&amp;w=640"></div>'
            f'<div class="css-5hd9ow">{product.name}</div></a>'
            f'<div class="css-r6c1ja"><span>4.{product.number % 10}</span>'
            f"<span>({product.number % 90 + 3})</span></div>"
            f'{price(product)}<button class="css-w3k8le" aria-label="Save for later"><svg></svg></button></div>'
        )

    def list_page(self, products, origin):
        content = (
            f'<div class="css-p2d7sn"><h1 class="css-a94kfe">Hike &amp; Camp</h1>'
            f"<span>{len(products)} results</span></div>"
            f'<div class="css-10gvb6">{"".join(map(self.card, products))}</div>'
        )
        return self.frame("Hike &amp; Camp", content, {"results": [data(product) for product in products]})

    def product_page(self, product, related, origin):
        sizes = each(lambda size: f'<button class="css-h7y1dq" role="radio">{size[0]}</button>', product.sizes)
        content = (
            f'<div class="css-6ewq2z"><div class="css-n1b5ux"><img alt="{product.name}" '
            f'src="/_img?src=%2F{product.number}.png&amp;w=1200"></div><div class="css-c8t3gr">'
            f'<h1 class="css-a94kfe">{product.name}</h1><div class="css-2yj0vk">Style <!-- -->{product.sku}</div>'
            f'{price(product)}<div class="css-d4m9ip">{sizes}</div>'
            f'<button class="css-l5s6oe">{"Add to bag" if product.in_stock else "Email me when available"}</button>'
            '<div class="css-2yj0vk">Standard delivery <span>$9.95</span></div>'
            '<p class="css-g3v7cn">Built for the high country, and light enough to forget about.</p></div></div>'
            '<div class="css-y8a2rf"><h2 class="css-i0e4tb">Complete your kit</h2>'
            f'<div class="css-10gvb6">{"".join(map(self.card, related))}</div></div>'
        )
        props = {"recommendations": [data(other) for other in related], "product": data(product)}
        return self.frame(product.name, content, props)

    def frame(self, title, content, props):
        names = ("Womens", "Mens", "Kids", "Packs", "Outlet")
        menu = "".join(f'<a class="css-o9u1wz" href="/c/{name.lower()}">{name}</a>' for name in names)
        state = json.dumps({"props": {"pageProps": props | {"freeShippingFrom": 9900}}, "buildId": "k3Jd9"})
        return (
            f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title} | Gumtrack</title>'
            f'<style data-emotion="css">{STYLES}</style></head><body><div id="__next">'
            '<div class="css-4rk6xs">Spend $99 for free delivery</div>'
            f'<div class="css-v2f8hm"><a class="css-j6n3qa" href="/">Gumtrack</a><div>{menu}</div>'
            '<a class="css-j6n3qa" href="/bag" aria-label="Bag"><svg></svg></a></div>'
            f'<div class="css-8bz5yl">{content}</div>'
            '<div class="css-t1g9ek"><a href="/help">Help</a><a href="/stores">Stores</a><span>© Gumtrack</span></div>'
            f'</div><script id="__NEXT_DATA__" type="application/json">{state}</script></body></html>'
        )
