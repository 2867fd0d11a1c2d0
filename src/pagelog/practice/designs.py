"""The shop's markup, before and after its redesign. The two share their words and URLs, and no class."""

from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

from pagelog.practice.catalogue import Item


@dataclass(frozen=True, slots=True)
class Design:
    """One design's markup, as templates for `str.format`."""

    stylesheet: str
    frame: str
    listing: str
    card: str
    price: str
    previous: str
    next: str
    detail: str


CLASSIC = Design(
    stylesheet="classic.css",
    frame="""<header class="masthead">
  <a class="brand" href="/">Larch &amp; Willow</a>
  <nav class="menu">{menu}</nav>
  <form class="search" action="/">{search}</form>
</header>
<main>
{content}
</main>
<footer class="footer"><p>{footer}</p></footer>""",
    listing="""<h1>{heading}</h1>
<p class="count">{count}</p>
<ul class="products">
{cards}</ul>
<nav class="pager">{previous} <span class="position">{position}</span> {next}</nav>""",
    card="""  <li class="product">
    <img src="{image}" alt="" width="200" height="150">
    <h2 class="name"><a href="{link}">{name}</a></h2>
    <span class="sku">{sku}</span>
    {price}
  </li>
""",
    price='<p class="price">{}</p>',
    previous='<a class="previous" href="{}">Previous</a>',
    next='<a class="next" href="{}">Next</a>',
    detail="""<article class="details">
  <img src="{image}" alt="" width="200" height="150">
  <div>
    <h1>{name}</h1>
    {price}
    <p class="description">{description}</p>
    <dl class="facts"><dt>Item number</dt><dd>{sku}</dd><dt>In stock</dt><dd class="stock">{stock}</dd></dl>
  </div>
</article>""",
)

REDESIGNED = Design(
    stylesheet="redesigned.css",
    frame="""<div class="top-bar">
  <strong class="logo"><a href="/">Larch &amp; Willow</a></strong>
  <div class="departments" role="navigation">{menu}</div>
  <form class="finder" action="/">{search}</form>
</div>
<div class="stage" role="main">
{content}
</div>
<div class="small-print" role="contentinfo"><small>{footer}</small></div>""",
    listing="""<div class="intro"><h1>{heading}</h1><small>{count}</small></div>
<section class="shelf">
{cards}</section>
<ol class="steps">{previous}<li>{position}</li>{next}</ol>""",
    card="""  <article class="tile">
    <figure class="tile-photo"><img src="{image}" alt="" width="200" height="150"></figure>
    <div class="tile-text">
      <small class="tile-code">{sku}</small>
      <h3><a class="tile-title" href="{link}">{name}</a></h3>
      {price}
    </div>
  </article>
""",
    price='<div class="cost"><strong>{}</strong></div>',
    previous='<li><a class="step-back" href="{}">‹ Previous page</a></li>',
    next='<li><a class="step-on" href="{}">Next page ›</a></li>',
    detail="""<section class="showcase">
  <div class="showcase-text">
    <h1>{name}</h1>
    <div class="story">{description}</div>
    <table class="specs"><tr><th>Item number</th><td>{sku}</td></tr><tr><th>In stock</th><td>{stock}</td></tr></table>
    {price}
  </div>
  <figure><img src="{image}" alt="" width="200" height="150"></figure>
</section>""",
)

_DOCUMENT = """<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Larch &amp; Willow</title>
<link rel="stylesheet" href="/styles/{stylesheet}">
</head>
<body>
{body}
</body>
</html>
"""
_MENU = " ".join(f'<a href="/?q={word}">{word.title()}s</a>' for word in ("lamp", "mug", "teapot", "chair", "clock"))
_SEARCH = '<input type="search" name="q" value="{}" aria-label="Search the shop"> <button>Search</button>'
_FOOTER = "A made-up shop for practising with Pagelog. Nothing here is for sale."


def list_page(design: Design, items: list[Item], query: str, total: int, number: int, last: int) -> str:
    def step(template: str, to: int) -> str:
        parameters = {"q": query, "page": to} if query else {"page": to}
        return template.format(escape(f"/?{urlencode(parameters)}")) if 1 <= to <= last else ""

    heading = f"Results for “{query}”" if query else "Everything for the home"
    content = design.listing.format(
        heading=escape(heading),
        count={0: "Nothing found", 1: "1 item"}.get(total, f"{total} items"),
        cards="".join(_render_item(design, design.card, item) for item in items),
        previous=step(design.previous, number - 1),
        position=f"Page {number} of {last}",
        next=step(design.next, number + 1),
    )
    return _render_page(design, heading, content, query)


def detail_page(design: Design, item: Item) -> str:
    return _render_page(design, item.name, _render_item(design, design.detail, item))


def missing_page(design: Design) -> str:
    return _render_page(design, "No such page", '<h1>No such page</h1><p><a href="/">Back to the shop</a></p>')


def _render_item(design: Design, template: str, item: Item) -> str:
    return template.format(
        sku=item.sku,
        name=escape(item.name),
        link=f"/item/{item.sku}",
        image=f"/images/{item.sku}.svg",
        price="" if item.price is None else design.price.format(f"£{item.price:,.2f}"),
        description=escape(item.description),
        stock=item.stock,
    )


def _render_page(design: Design, title: str, content: str, query: str = "") -> str:
    body = design.frame.format(menu=_MENU, search=_SEARCH.format(escape(query)), content=content, footer=_FOOTER)
    return _DOCUMENT.format(title=escape(title), stylesheet=design.stylesheet, body=body)
