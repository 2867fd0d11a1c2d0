"""The markup of the simulated shops, each in the manner of another kind of shop engine."""

from dataclasses import dataclass


@dataclass
class Card:
    """A product's texts. Those that are not shown are blank."""

    number: int
    title: str
    link: str
    image: str
    price: str
    was: str
    in_stock: bool
    stock: str
    sku: str
    age: str


def shown(template, *values):
    """The template, filled in, if its first value is there."""
    return template.format(*values) if values[0] else ""


class Theme:
    """`selectors` are those that a person would write in a wrapper: item, title, price, stock, sku, age and next."""

    item = '<a href="{1}">{0}</a>'  # of a menu

    def __init__(self, language):
        self.words = language

    @property
    def name(self):
        return type(self).__name__

    def page(self, content, title=None):
        links = [self.item.format(name, f"/info/{n}") for n, name in enumerate(self.words.menu.split("|"))]
        body = self.frame.format("".join(links[:4]), content, "".join(links[4:]), self.words.small_print)
        return f"""<!DOCTYPE html>\n<html lang="{self.words.tag}"><head><meta charset="utf-8">
<title>{title or self.words.heading} | Norrow</title><link rel="stylesheet" href="/static/{self.name.lower()}.css">
</head>\n{body}\n</html>\n"""

    def list_page(self, cards, count, pager):
        return self.page(self.listing.format(self.words.heading, shown(self.count, count), "\n".join(cards), pager))

    def notice_page(self, text, count=""):
        return self.page(f"<h1>{self.words.heading}</h1>{shown(self.count, count)}{self.notice.format(text)}")

    def pager(self, previous, numbers, following):
        """`numbers` holds each page's number with its link, which is blank for the page itself."""
        parts = [shown(self.number, previous, self.words.previous)]
        parts += [self.number.format(link, n) if link else self.current.format(n) for n, link in numbers]
        return shown(self.pages, "".join([*parts, shown(self.next, following, self.words.next)]))

    def featured_card(self, card):
        """A card as a plug-in for promotions draws it, with none of the theme's classes."""
        return f"""<{self.card_tag} class="spotlight"><em>{self.words.featured}</em>
<a class="spotlight-go" href="{card.link}"><img src="{card.image}" alt=""><strong>{card.title}</strong></a>
{shown("<s>{}</s>", card.was)} <b>{card.price}</b> <i>{card.stock}</i> {shown("<u>{}</u>", card.sku)}
</{self.card_tag}>"""

    def detail_page(self, card):
        return self.page(self.detail.format(c=card, price=self.price(card)), card.title)


class Blog(Theme):
    """A shop plug-in of a blog: states in classes, `del` and `ins`, and a link that adds to the cart."""

    selectors = ("li.product", "h2", ".price > .amount, .price ins", ".stock", ".sku", ".posted", "a.next")
    detail_stock, card_tag, item = ".summary .stock", "li", '<li class="menu-item"><a href="{1}">{0}</a></li>'
    frame = """<body class="archive shop"><div id="page"><header id="masthead"><p class="site-title">
<a href="/">Norrow</a></p><nav><ul class="menu">{}</ul></nav></header><main id="main">{}</main>
<footer id="colophon"><ul class="menu">{}</ul><div class="site-info">{}</div></footer></div></body>"""
    listing = '<h1 class="page-title">{}</h1>{}<ul class="products columns-4">{}</ul>{}'
    count, notice = '<p class="result-count">{}</p>', '<div class="shop-info">{}</div>'
    pages = '<nav class="shop-pagination"><ul>{}</ul></nav>'
    number = '<li><a class="page-numbers" href="{}">{}</a></li>'
    current = '<li><span class="page-numbers current">{}</span></li>'
    next = '<li><a class="next page-numbers" href="{}">{}</a></li>'
    detail = """<div class="single"><img src="{c.image}" alt=""><div class="summary"><h1>{c.title}</h1>{price}
<p class="stock">{c.stock}</p></div></div>"""

    def price(self, card):
        amount = '<span class="amount"><bdi>{}</bdi></span>'.format
        inner = f"<del>{amount(card.was)}</del> <ins>{amount(card.price)}</ins>" if card.was else amount(card.price)
        return card.price and f'<span class="price">{inner}</span>'

    def card(self, card):
        state = "instock" if card.in_stock else "outofstock"
        buy = f'<a href="/cart?add={card.number}" rel="nofollow" class="button">{self.words.buy}</a>'
        return f"""<li class="product post-{card.number} {state}"><a href="{card.link}" class="loop-link">
{card.was and f'<span class="onsale">{self.words.sale}</span>'}<img src="{card.image}" width="300" alt="">
<h2 class="loop-title">{card.title}</h2>{self.price(card)}</a>{shown('<span class="sku">{}</span>', card.sku)}
<p class="stock">{card.stock}</p>{shown('<span class="posted">{}</span>', card.age)}{buy * card.in_stock}</li>"""


class Hosted(Theme):
    """A hosted shop: deep blocks with long class names, and custom elements."""

    selectors = (
        "li.grid__cell", ".tile__heading", ".cost__now", ".tile__inventory", ".tile__code", ".tile__age", "a[rel=next]"
    )  # fmt: skip
    detail_stock, card_tag = ".pdp__inventory", "li"
    item = '<li><a class="link link--menu" href="{1}"><span>{0}</span></a></li>'
    frame = """<body class="gradient"><sticky-bar><header class="masthead"><a href="/" class="masthead__logo">Norrow</a>
<nav><ul role="list">{}</ul></nav></header></sticky-bar><main id="Content" role="main"><section class="section">{}
</section></main><footer class="base"><ul role="list">{}</ul><small>{}</small></footer>
<script>window.shop = {{"theme": "daybreak"}};</script></body>"""
    listing = """<h1 class="hero__title">{}</h1><div class="facets">{}</div>
<div class="collection"><ul id="grid" class="grid grid--4">{}</ul>{}</div>"""
    count, notice = '<span id="Count" role="status">{}</span>', '<div class="collection--blank"><h2>{}</h2></div>'
    pages = '<nav class="paging" role="navigation"><ul class="paging__list">{}</ul></nav>'
    number = '<li><a href="{}" class="paging__item link">{}</a></li>'
    current = '<li><a class="paging__item" aria-current="page">{}</a></li>'
    next = '<li><a href="{}" rel="next" class="paging__item paging__arrow" aria-label="{}"><svg></svg></a></li>'
    detail = """<product-view class="pdp"><img src="{c.image}" alt=""><h1 class="pdp__title">{c.title}</h1>{price}
<p class="pdp__inventory" role="status">{c.stock}</p></product-view>"""

    def price(self, card):
        was = shown('<s class="cost__compare">{}</s>', card.was)
        state = card.was and " cost--on-sale"
        return card.price and f'<div class="cost{state}">{was}<span class="cost__now">{card.price}</span></div>'

    def card(self, card):
        return f"""<li class="grid__cell"><div class="tile-wrapper"><div class="tile tile--media">
<div class="tile__media"><img src="{card.image}" alt="{card.title}" loading="lazy"></div><div class="tile__content">
<h3 class="tile__heading"><a href="{card.link}" id="Tile-{card.number}">{card.title}</a></h3>
{shown('<div class="tile__code">{}</div>', card.sku)}{self.price(card)}<div class="tile__inventory">{card.stock}</div>
{shown('<div class="tile__age">{}</div>', card.age)}</div></div></div></li>"""


class Catalogue(Theme):
    """A large shop engine on a grid framework: microdata, forms, and a pager above and below."""

    selectors = (".article-box", ".article-name", ".price-final", ".availability", ".ordernumber", ".since", "a.fwd")
    detail_stock, card_tag, item = ".buybox .availability", "div", '<a class="nav-link" href="{1}">{0}</a>'
    frame = """<body class="is-listing"><header class="navbar"><a class="navbar-brand" href="/">Norrow</a>
<form action="/search"><input name="q"></form><nav class="nav">{}</nav></header><div class="container"><div class="row">
<div class="col-12" id="content">{}</div></div></div><footer class="bg-dark"><div class="nav">{}</div><p>{}</p></footer>
</body>"""
    listing = '<h1>{0}</h1><div class="toolbar">{1}{3}</div><div class="row listing">{2}</div>{3}'
    count, notice = '<div class="toolbar-amount">{}</div>', '<div class="alert alert-info" role="alert">{}</div>'
    pages = '<ul class="pagination">{}</ul>'
    number = '<li class="page-item"><a class="page-link" href="{}">{}</a></li>'
    current = '<li class="page-item active"><span class="page-link">{}</span></li>'
    next = '<li class="page-item"><a class="page-link fwd" href="{}" title="{}">›</a></li>'
    detail = """<div class="row"><div class="col-6"><img src="{c.image}" alt=""></div><div class="col-6 buybox">
<h1>{c.title}</h1>{price}<div class="availability">{c.stock}</div></div></div>"""

    def price(self, card):
        was = shown('<span class="old-price">{}</span>', card.was)
        return card.price and f'<div class="price-box"><span class="price-final">{card.price}</span> {was}</div>'

    def card(self, card):
        button = f'<button class="btn btn-primary"{" disabled" * (not card.in_stock)}>{self.words.buy}</button>'
        return f"""<div class="col-md-4"><div class="card article-box" itemscope itemtype="https://schema.org/Product">
<a href="{card.link}"><img class="card-img-top" itemprop="image" src="{card.image}" alt=""></a><div class="card-body">
<a class="article-name" itemprop="name" href="{card.link}">{card.title}</a>
{shown('<div class="ordernumber" itemprop="sku">{}</div>', card.sku)}{self.price(card)}
<div class="availability text-{"success" if card.in_stock else "danger"}">{card.stock}</div>
{shown('<div class="since">{}</div>', card.age)}<form method="post" action="/cart">
<input type="hidden" name="id" value="{card.number}">{button}</form></div></div></div>"""


class Bundled(Theme):
    """A front end that a bundler built: generated class names, few landmarks, and a card that is one link."""

    selectors = ("article.x9fk2", ".q1m7d", ".v4tz8", ".h6wn3", ".c2ry5", ".e8pb1", "a.n5gu7")
    detail_stock, card_tag, item = ".u3dk9", "div", '<a class="m2ax6" href="{1}">{0}</a>'
    frame = """<body><div id="root"><div class="t7ce4"><a href="/" class="l0go1">Norrow</a><div class="r5hj2">{}</div>
</div><div class="w8sl3">{}</div><div class="f1oo9"><div class="r5hj2">{}</div><span>{}</span></div></div>
<script src="/static/main.js" defer></script></body>"""
    listing = '<div class="k3vb7"><h1>{}</h1>{}</div><div class="g6id0">{}</div>{}'
    count, notice = '<span class="z2nt4">{}</span>', '<div class="b9yq5"><span>{}</span></div>'
    pages, number = '<div class="p4ge8">{}</div>', '<a class="d7ix3" href="{}">{}</a>'
    current, next = '<span class="d7ix3 a1ct6">{}</span>', '<a class="d7ix3 n5gu7" href="{}">{}</a>'
    detail = """<div class="j5pd2"><img src="{c.image}" alt=""><h1>{c.title}</h1>{price}
<span class="u3dk9">{c.stock}</span></div>"""

    def price(self, card):
        was = shown('<span class="o0ld4" style="text-decoration:line-through">{}</span>', card.was)
        return card.price and f'<div class="y7rc1"><span class="v4tz8">{card.price}</span>{was}</div>'

    def card(self, card):
        return f"""<article class="x9fk2"><a href="{card.link}" class="s3lk8"><div class="i6mg5">
<img src="{card.image}" alt=""></div><div class="q1m7d">{card.title}</div>{self.price(card)}
<div class="h6wn3">{card.stock}</div>{shown('<div class="c2ry5">{}</div>', card.sku)}
{shown('<div class="e8pb1">{}</div>', card.age)}</a></article>"""


class Tables(Theme):
    """An old engine that lays everything out in tables, with a row for each product."""

    selectors = ("tr.row0, tr.row1", "td.nm a", "td.pr b", "td.av", "td.no", "td.dt", "a.onward")
    detail_stock, card_tag, item = "td.stk", "tr", '<a href="{1}" class="hdr">{0}</a> | '
    frame = """<body bgcolor="#ffffff"><table width="100%" class="top"><tr><td><a href="/"><b>Norrow</b></a></td>
<td align="right">{}</td></tr></table><table width="100%"><tr><td valign="top" class="main">{}</td></tr></table>
<table width="100%" class="bottom"><tr><td>{}</td></tr><tr><td><font size="1">{}</font></td></tr></table></body>"""
    listing = '<h1>{0}</h1><table class="listing" cellpadding="2">{2}</table><div class="below">{1}{3}</div>'
    count, notice = '<span class="small">{}</span>', '<table class="box"><tr><td>{}</td></tr></table>'
    pages, number = '<div align="right" class="split">{}</div>', '&nbsp;<a href="{}"><u>{}</u></a>&nbsp;'
    current, next = "&nbsp;<b>{}</b>&nbsp;", '&nbsp;<a class="onward" href="{}">[{}&nbsp;&gt;&gt;]</a>'
    detail = """<h1>{c.title}</h1><table class="info"><tr><td><img src="{c.image}" alt=""></td><td>{price}</td>
<td class="stk">{c.stock}</td></tr></table>"""

    def price(self, card):
        return card.price and f"{shown('<strike>{}</strike><br>', card.was)}<b>{card.price}</b>"

    def card(self, card):
        return f"""<tr class="row{card.number % 2}"><td><a href="{card.link}"><img src="{card.image}" alt=""></a></td>
{shown('<td class="no">{}</td>', card.sku)}<td class="nm"><a href="{card.link}">{card.title}</a></td>
<td class="pr" align="right">{self.price(card)}</td><td class="av">{card.stock}</td>
{shown('<td class="dt">{}</td>', card.age)}</tr>"""

    def featured_card(self, card):
        return super().featured_card(card).replace("<em>", '<td colspan="4"><em>').replace("</tr>", "</td></tr>")


THEMES = [Blog, Hosted, Catalogue, Bundled, Tables]
