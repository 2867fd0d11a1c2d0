"""Lists with their records' own pages, in the markup of WooCommerce, Shopify, Greenhouse and WordPress."""

import html
import json

from pagelog import Page
from pagelog.records.wrapper import drive

BASE = "https://shop.example"
GOODS = [
    "Oak stool",
    "Brass lamp",
    "Wool throw",
    "Clay jug",
    "Linen apron",
    "Ash tray table",
    "Copper pan",
    "Reed basket",
    "Slate board",
]
JOBS = [
    "Data Engineer",
    "Product Designer",
    "Account Manager",
    "Site Reliability Lead",
    "Support Analyst",
    "Payroll Clerk",
    "Legal Counsel",
    "Field Technician",
    "Copy Editor",
]
TOWNS = ["Leeds", "York", "Bath"]
TEAMS = ["Platform", "Brand", "Revenue", "Operations"]
UNSAMPLED = 2  # of nine records, this one's page is not among the six that are sampled


def slug(name):
    return name.lower().replace(" ", "-")


def ld(data):
    return f'<script type="application/ld+json">{json.dumps({"@context": "https://schema.org", **data})}</script>'


def prose(name):
    return f"<p>{name} is what this page is about, and there is a good deal to say about it in whole sentences.</p>" * 2


def framed(title, main, head=""):
    return f"""<!doctype html><html lang="en-GB"><head><title>{title} | Harbour</title>{head}</head><body>
    <header class="site-header"><nav><ul><li><a href="/">Home</a><li><a href="/cart/">Cart</a></ul></nav></header>
    <main id="main" class="site-main">{main}</main>
    <div class="bottom"><p>Phone: 0113 496 0000</p><p>Open: Monday to Friday</p></div>
    <footer class="site-footer"><dl><dt>Weight</dt><dd>We ship up to 30 kg</dd></dl></footer></body></html>"""


def _price(amount):
    sign = '<span class="woocommerce-Price-currencySymbol">£</span>'
    return f'<span class="woocommerce-Price-amount amount"><bdi>{sign}{amount}.00</bdi></span>'


def woocommerce(sale=False):
    def card(at):
        return f"""<li class="product type-product instock"><a href="/product/{slug(GOODS[at])}/"
        class="woocommerce-LoopProduct-link"><img src="/{at}-300x300.jpg" alt="">
        <h2 class="woocommerce-loop-product__title">{GOODS[at]}</h2><span class="price">{price(at)}</span></a>
        <a href="?add-to-cart={at}" class="button add_to_cart_button">Add to basket</a></li>"""

    def price(at):
        return f"<del>{_price(20 + at)}</del> <ins>{_price(10 + at)}</ins>" if sale else _price(20 + at)

    def product(at, name):
        rows = {"Weight": f"{at + 1}.5 kg" if at != UNSAMPLED else "", "Material": name.split()[0], "Origin": "Wales"}
        sizes = [
            {
                "attributes": {"attribute_size": size},
                "sku": f"H-{at}-{size[0]}",
                "display_price": 20 + at,
                "is_in_stock": size == "Small",
                "variation_id": n,
            }
            for n, size in enumerate(["Small", "Large"], 1)
        ]
        variations = f'data-product_variations="{html.escape(json.dumps(sizes))}"' * (at == UNSAMPLED)
        table = "".join(f"<tr><th>{label}</th><td><p>{text}</p></td></tr>" for label, text in rows.items() if text)
        offer = {"@type": "Offer", "price": f"{20 + at}.00", "priceCurrency": "GBP"}
        return framed(
            name,
            f"""<div class="product type-product"><div class="woocommerce-product-gallery"><img src="/{at}.jpg"></div>
            <div class="summary entry-summary"><h1 class="product_title">{name}</h1><p class="price">{price(at)}</p>
            <form class="variations_form cart" {variations}><label for="q">Quantity:</label>
            <input id="q" name="quantity">
            <button class="single_add_to_cart_button">Add to basket</button></form>
            <div class="product_meta"><span class="sku_wrapper">SKU: <span class="sku">H-{at}00</span></span>
            <span class="posted_in">Category:
            <a href="/c/{at % 2}/">{["Kitchen", "Living"][at % 2]}</a></span></div></div>
            <div class="woocommerce-tabs"><div id="tab-description">{prose(name)}</div>
            <table class="woocommerce-product-attributes shop_attributes">{table}</table></div>
            <section class="related products"><h2>Related products</h2>
            <ul class="products">{card(at - 1)}</ul></section></div>""",
            ld({"@type": "Product", "name": name, "sku": f"H-{at}00", "offers": [offer]}),
        )

    listing = framed("Shop", f'<h1>Shop</h1><ul class="products">{"".join(map(card, range(len(GOODS))))}</ul>')
    return {"/shop/": listing} | {f"/product/{slug(name)}/": product(at, name) for at, name in enumerate(GOODS)}


def shopify():
    """The list is the shop's JSON, with a relative link."""

    def product(at, name):
        variants = [
            {"id": n, "title": size, "option1": size, "sku": f"S{at}{n}", "available": n == 1, "price": 2000 + 100 * at}
            for n, size in enumerate(["S", "M"], 1)
        ]
        return framed(
            name,
            f"""<div class="product__info-container"><div class="product__title"><h1>{name}</h1></div>
            <div class="price"><dl><dt>Regular price</dt>
            <dd class="price-item price-item--regular">£{20 + at}.00</dd></dl></div>
            <form action="/cart/add"><button name="add" class="product-form__submit">Add to cart</button></form>
            <div class="product__description rte">{prose(name)}
            <ul><li><strong>Height</strong>: {30 + at} cm</li>
            <li><strong>Care:</strong> Wipe clean</li></ul></div></div>
            <script type="application/json">
            {json.dumps({"title": name, "handle": slug(name), "variants": variants})}</script>""",
            '<meta property="og:type" content="product">',
        )

    listed = [{"id": 700 + at, "title": name, "url": f"/products/{slug(name)}"} for at, name in enumerate(GOODS)]
    pages = {f"/products/{slug(name)}": product(at, name) for at, name in enumerate(GOODS)}
    return {"/search.json": json.dumps({"products": listed})} | pages


def greenhouse():
    def job(at, name):
        pay = {"@type": "QuantitativeValue", "minValue": 40000.5 + at, "maxValue": 60000, "unitText": "YEAR"}
        posting = {
            "@type": "JobPosting",
            "title": name,
            "datePosted": f"2026-03-0{at + 1}",
            "employmentType": "FULL_TIME",
            "hiringOrganization": {"@type": "Organization", "name": "Harbour &amp; Co"},
            "jobLocation": {"@type": "Place", "address": {"@type": "PostalAddress", "addressLocality": TOWNS[at % 3]}},
        } | ({"baseSalary": {"@type": "MonetaryAmount", "currency": "GBP", "value": pay}} if at == UNSAMPLED else {})
        phone = f"<p><strong>Phone:</strong> 0113 496 01{at}0</p>" * (at not in (1, UNSAMPLED))
        return framed(
            name,
            f"""<div id="app_body"><div id="header"><h1 class="app-title">{name}</h1>
            <div class="location">{TOWNS[at % 3]}</div></div>
            <div id="content"><p><strong>Team:</strong> {TEAMS[at % 4]}</p>{phone}{prose(name)}
            {"<p>Note: we read every application.</p>" * (at == 0)}</div>
            <div class="similar-jobs"><a href="/jobs/{400 + (at + 1) % 9}">{JOBS[(at + 1) % 9]}</a>
            <p>Team: {TEAMS[(at + 1) % 4]}</p></div>
            <form id="application_form"><label for="n">First name:</label><input id="n"></form></div>""",
            ld(posting),
        )

    openings = "".join(
        f'<div class="opening"><a href="/jobs/{400 + at}">{name}</a><br>'
        f'<span class="location">{TOWNS[at % 3]}</span></div>'
        for at, name in enumerate(JOBS)
    )
    teams = f"<select>{''.join(f'<option>{team}</option>' for team in TEAMS)}</select>"
    api = [{"id": at, "title": name, "absolute_url": f"/jobs/{400 + at}"} for at, name in enumerate(JOBS)]
    listing = framed("Jobs", f'<h1>Openings</h1>{teams}<section class="level-0">{openings}</section>')
    pages = {f"/jobs/{400 + at}": job(at, name) for at, name in enumerate(JOBS)}
    return {"/jobs/": listing, "/jobs.json": json.dumps({"jobs": api})} | pages


def _wordpress(path, names, single):
    posts = "".join(
        f"""<article class="post hentry"><h2 class="entry-title"><a href="{path}{slug(name)}/">{name}</a></h2>
        <time class="entry-date" datetime="2026-05-1{at}T09:00:00+00:00">1{at} May 2026</time></article>"""
        for at, name in enumerate(names)
    )
    pages = {f"{path}{slug(name)}/": single(at, name) for at, name in enumerate(names)}
    return {path: framed("Archive", posts)} | pages


def events():
    def event(at, name):
        place = {"@type": "PostalAddress", "streetAddress": f"{at + 1} Quay Street", "addressLocality": TOWNS[at % 3]}
        return {
            "@type": "MusicEvent",
            "name": name,
            "startDate": f"2026-06-1{at}T19:30:00+01:00",
            "endDate": f"2026-06-1{at}T22:00:00+01:00",
            "eventStatus": f"https://schema.org/Event{'Cancelled' if at == UNSAMPLED else 'Scheduled'}",
            "location": {"@type": "Place", "name": f"{TOWNS[at % 3]} Hall", "address": place},
            "offers": {"@type": "Offer", "price": f"{10 + at}.50", "priceCurrency": "GBP"},
        }

    def single(at, name):
        main = f"""<h1 class="tribe-events-single-event-title">{name}</h1>{prose(name)}
        <div class="tribe-events-meta-group"><dl><dt>Cost:</dt><dd class="tribe-events-event-cost">£{10 + at}.50</dd>
        <dt>Doors:</dt><dd>Gate {at}</dd></dl></div>"""
        return framed(name, main, ld({"@graph": [event(0, "Another evening"), event(at, name)]}))

    return _wordpress("/events/", [f"{name} night" for name in GOODS], single)


def recipes():
    def single(at, name):
        return framed(
            name,
            f"""<article itemscope itemtype="http://schema.org/Recipe"><h1 itemprop="name">{name}</h1>{prose(name)}
            <p>Serves <span itemprop="recipeYield">{at + 2}</span> in
            <time itemprop="totalTime" datetime="PT1H{at}0M">over an hour</time></p>
            <ul><li itemprop="recipeIngredient">{at + 1} eggs<li itemprop="recipeIngredient">Salt</ul>
            <ol><li itemprop="recipeInstructions">Beat the eggs.
            <li itemprop="recipeInstructions">Bake.</ol></article>""",
        )

    return _wordpress("/recipes/", [f"{name.split()[0]} oven pie" for name in GOODS], single)


def blog():
    def single(at, name):
        article = {
            "@type": "BlogPosting",
            "headline": name,
            "author": {"@id": "/#/person/1"},
            "datePublished": f"2026-05-1{at}T09:00:00+00:00",
            "articleSection": [TEAMS[at % 4]],
            "description": "Just another blog",
        }
        person = {"@type": "Person", "@id": "/#/person/1", "name": ["Ada Vale", "Ben Roe"][at % 2]}
        main = f"""<article><h1 class="entry-title">{name}</h1><div class="entry-content">{prose(name)}</div></article>
        <div id="comments"><p>Rating: {at} stars</p></div>"""
        return framed(name, main, ld({"@graph": [article, person]}))

    return _wordpress("/blog/", [f"Caring for a {name.lower()}" for name in GOODS], single)


def fetcher(site):
    return lambda url: Page(site[path], url) if (path := url.removeprefix(BASE)) in site else None


def crawl(wrapper, site, path):
    """The records of a list, which must give no problem."""
    fetch, run = fetcher(site), wrapper.start(BASE + path)
    records = [found.record for found in drive(run, lambda request: fetch(request.url))]
    assert run.problems == []
    return records
