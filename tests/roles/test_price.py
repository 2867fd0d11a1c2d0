import json
from decimal import Decimal
from random import Random

import pytest

from pagelog import Page
from pagelog.records.values import Money, Unreadable
from pagelog.roles import PRICE_ROLES
from pagelog.roles.price import decide, ranked
from pagelog.roles.price_features import PriceCandidate
from pagelog.roles.reader import RoleReader


def card_page(markup, head=""):
    name = '<a href="/p/1"><img src="1.jpg"></a><h3><a href="/p/1">Ash stool 45 cm</a></h3>'
    return Page(f"{head}<ul><li>{name}{markup}<button>+</button></li></ul>")


def amounts(page, scope):
    """The price, the old price and the high end, with a dash for none."""
    reader = RoleReader(page)
    found = [reader.read(role, scope) for role in PRICE_ROLES]
    return " ".join(str(one.value.amount) if one else "-" for one in found)


def in_card(markup, head=""):
    page = card_page(markup, head)
    return amounts(page, page.document.select_one("li"))


def woo(amount):
    sign = '<span class="woocommerce-Price-currencySymbol">€</span>'
    return f'<span class="woocommerce-Price-amount amount"><bdi>{amount}&nbsp;{sign}</bdi></span>'


def shopify(price, compared="", state=""):
    return f"""<div class="price {state}"><div class="price__container">
      <div class="price__regular"><span class="visually-hidden">Regular price</span>
        <span class="price-item price-item--regular">{price}</span></div>
      <div class="price__sale"><span class="visually-hidden">Regular price</span>
        <span><s class="price-item price-item--regular">{compared}</s></span>
        <span class="visually-hidden">Sale price</span><span class="price-item price-item--sale">{price}</span></div>
      </div><span class="badge">Sale</span><span class="badge">Sold out</span></div>"""


def bigcommerce(now, was="", rrp=""):
    def row(kind, label, amount):
        hidden = "" if amount else 'style="display: none;"'
        return f"""<div class="price-section price-section--withoutTax" {hidden}>
            <span>{label}</span><span class="price price--{kind}">{amount}</span></div>"""

    return row("rrp", "MSRP:", rrp) + row("non-sale", "Was:", was) + row("withoutTax", "Now:" * bool(was), now)


def magento(kind, label, amount):
    return f"""<span class="{kind}"><span class="price-container price-final_price tax weee">
        <span class="price-label">{label}</span><span class="price-wrapper"><span class="price">{amount}</span></span>
        </span></span>"""


CARDS = {
    "woo": (f'<span class="price">{woo("1.249,00")}</span>', "1249.00 - -"),
    "woo reduced": (
        f"""<span class="price"><del>{woo("30,00")}</del>
        <span class="screen-reader-text">Ursprünglicher Preis war: 30,00 €</span><ins>{woo("24,00")}</ins>
        <span class="screen-reader-text">Aktueller Preis ist: 24,00 €.</span></span>""",
        "24.00 30.00 -",
    ),
    "woo range": (
        f"""<span class="price">{woo("9,00")} <span>–</span> {woo("14,00")}
        <span class="screen-reader-text">Preisspanne: 9,00 € bis 14,00 €</span></span>""",
        "9.00 - 14.00",
    ),
    "woo reduced range": (
        f"<del>{woo('20,00')} – {woo('30,00')}</del> <ins>{woo('15,00')} – {woo('22,00')}</ins>",
        "15.00 20.00 22.00",
    ),
    "shopify": (shopify("$18.00"), "18.00 - -"),
    "shopify, compared with zero": (shopify("$18.00", "$0.00"), "18.00 - -"),
    "shopify, compared with itself": (shopify("$18.00", "$18.00", "price--sold-out"), "18.00 - -"),
    "shopify, compared with less": (shopify("$18.00", "$15.00"), "18.00 - -"),
    "shopify reduced": (shopify("From $12.00", "$18.00", "price--on-sale"), "12.00 18.00 -"),
    "bigcommerce": (bigcommerce("$40.00"), "40.00 - -"),
    "bigcommerce reduced": (bigcommerce("$35.00", "$40.00", "$49.00"), "35.00 40.00 -"),
    "magento reduced": (
        magento("special-price", "Prezzo speciale", "8,90 €") + magento("old-price", "Prezzo predefinito", "12,90 €"),
        "8.90 12.90 -",
    ),
    "magento bundle": (magento("price-from", "From", "$61.00") + magento("price-to", "To", "$77.00"), "61.00 - 77.00"),
    "prestashop": (
        """<div class="product-price-and-shipping"><span class="regular-price">28,68 €</span>
        <span class="discount-amount discount-product">-5,00 €</span><span class="price">23,68 €</span></div>""",
        "23.68 28.68 -",
    ),
    "shopware": (
        """<div class="product-price-info"><p class="product-price-unit"><span>Inhalt:</span><span>0.75 Liter</span>
        <span class="price-unit-reference">(10,60 €* / 1 Liter)</span></p>
        <span class="product-price with-list-price">7,95 €* <span class="list-price">
        <span class="list-price-price">9,95 €*</span><span>(20.1% gespart)</span></span></span></div>""",
        "7.95 9.95 -",
    ),
    "opencart": (
        """<p class="price"><span class="price-new">$98.00</span> <span class="price-old">$122.00</span>
        <span class="price-tax">Ex Tax: $80.00</span></p>""",
        "98.00 122.00 -",
    ),
    "hashed, old first": ('<div><span class="x1a">£80</span><span class="k9z">£56</span></div><i>Sale</i>', "56 80 -"),
    "hashed, no sign of a sale": ('<div><span class="x1a">£80</span><span class="k9z">£56</span></div>', "56 - -"),
    "hashed, a percentage": ("<div><b>£56</b> <i>£80</i> <span>30%</span></div>", "56 80 -"),
    "hashed, a saving": ("<div><b>£56</b> <i>£80</i> <span>-£24</span></div>", "56 80 -"),
    "hashed, in a sale's box": ('<div class="on-sale"><b>£56</b> <i>£80</i></div>', "56 80 -"),
    "two formats": ("<p>Paperback <span>$9.00</span></p><p>Hardback <span>$18.00</span></p>", "9.00 - -"),
    "a badge is of the struck amount": ("<p><b>$29</b> <i>$35</i></p><p>Sale</p><p>Was <s>$45</s></p>", "29 45 -"),
    "two currencies": ('<p class="price">20,00 € / 39,12 лв.</p><b>Sale</b>', "20.00 - -"),
    "two currencies, reduced": ("<p><s>30,00 € / 58,67 лв.</s></p><p>20,00 € / 39,12 лв.</p>", "20.00 30.00 -"),
    "gross in brackets": ('<p class="price">2,000円（税込2,200円）</p>', "2200 - -"),
    "net in brackets": ('<p class="price">2,200円（税抜2,000円）</p>', "2200 - -"),
    "gross after its label": ("<p>£10.00 (inc. VAT £12.00)</p>", "12.00 - -"),
    "gross after a colon": ("<p>£10.00 incl. VAT: £12.00</p>", "12.00 - -"),
    "gross before its label": ('<p class="price">£10.00 (£12.00 inc VAT)</p>', "12.00 - -"),
    "net alone": ('<p class="price">税抜 2,000円</p>', "2000 - -"),
    "tier, or more": ("<ul><li><h2>$20.00</h2></li><li>10 or more $18.00</li></ul>", "20.00 - -"),
    "tier, range as a heading": ("<div><h2>$20.00 - $30.00</h2><p>10 or more $18.00</p></div>", "20.00 - 30.00"),
    "tier, German": ("<p>20,00 €</p><p>ab 10 Stück 18,00 €</p>", "20.00 - -"),
    "tiers in a table": (
        "<table><tr><td>1+<td>$20.00<tr><td>10+<td>$18.00<tr><td>50+<td>$16.00</table>",
        "20.00 - -",
    ),
    "least order": ('<p class="price">ab 10 Stück 18,00 €</p>', "18.00 - -"),
    "an age, not a tier": ("<div><span>3+</span> <span>$18.00</span></div>", "18.00 - -"),
    "multibuy": ("<p>$4.00</p><p>Buy 3 for $10.00</p>", "4.00 - -"),
    "pix": ('<p class="preco">R$ 90,00</p><p><b>R$ 81,00</b> no Pix</p>', "90.00 - -"),
    "pix first": ("<p>R$ 81,00 à vista ou R$ 90,00</p>", "90.00 - -"),
    "pix alone": ('<p class="preco">R$ 81,00 no Pix</p>', "81.00 - -"),
    "add-on": ("<p>$30.00</p><p>Engraving: $8.00</p>", "30.00 - -"),
    "on request, add-on": ('<p class="price">Call for price</p><p>Gift wrap: $3.50</p>', "- - -"),
    "on request, other label": ('<p class="price">Preis auf Anfrage</p><p>Muster: 3,50 €</p>', "- - -"),
    "on request, in bulk": ("<p>Small: $9.00</p><p>Call for prices on larger orders</p>", "9.00 - -"),
    "hashed, old last": ('<div><p class="x1a">559 kr</p><p class="k9z">799 kr</p><p>-30%</p></div>', "559 799 -"),
    "utility classes": ('<p class="text-sm line-through">$30</p><p class="text-base font-bold">$21</p>', "21 30 -"),
    "one text": ("<p>Was £25.00 Now £19.00 Save £6.00</p>", "19.00 25.00 -"),
    "de por": ("<p>De R$ 199,90 por R$ 149,90</p><p>ou 10x de R$ 14,99 sem juros</p>", "149.90 199.90 -"),
    "react": ("<span>$<!-- -->1<!-- -->,<!-- -->299<!-- -->.<!-- -->50</span>", "1299.50 - -"),
    "groups apart": ('<div class="p"><span>12</span> <span>990</span> <span>₽</span></div>', "12990 - -"),
    "raised cents": ("<div><sup>$</sup><b>24</b><sup>99</sup></div><span>31</span>", "24.99 - -"),
    "sign as the point": ('<div class="prix"><span>19</span><sup>€90</sup></div>', "19.90 - -"),
    "cents, no sign": ('<span class="price">7 <sup>45</sup></span>', "7.45 - -"),
    "dash for cents": ('<span class="price">€ 70 <sup>-</sup></span>', "70 - -"),
    "two whole prices": ("<p><b>45</b>€ <b>39</b>€</p>", "39 - -"),
    "two signs apart": ("<p><i>€</i><i>45</i> <i>€</i><i>39</i></p>", "39 - -"),
    "two bare prices": ('<p class="price"><s>45</s> <b>39</b></p>', "39 45 -"),
    "unit in one text": ("<p>9,96 €/kg 2,49 €</p>", "2.49 - -"),
    "heading ends in a number": ("<div><h4>1984</h4><p>12 €</p></div>", "12 - -"),
    "name ends in a number": ("<div><b>Phone 15</b><i>399 €</i></div>", "399 - -"),
    "rating before": ("<div><span>4.5</span><span>$</span><span>12</span></div>", "12 - -"),
    "count after": ("<span>$19</span><span>12</span>", "19 - -"),
    "per kilo first": ("<p><span>14,95 €/kg</span> <span>2,99 €</span></p>", "2.99 - -"),
    "per 100 g after": ("<p>£3.00</p><p>£1.20 per 100g</p>", "3.00 - -"),
    "instalments": ("<p>$240.00</p><p>or 4 interest-free payments of $60.00</p>", "240.00 - -"),
    "monthly first": ("<p>$41.62/mo. for 24 mo.</p><p>$999.00</p>", "999.00 - -"),
    "saving first": ("<span>Save $70</span><div><b>$29</b> <s>$99</s></div>", "29 99 -"),
    "threshold": ("<p>Free delivery over £50</p><p>£12.50</p>", "12.50 - -"),
    "free delivery": ("<span>Free shipping</span> <span>$12.50</span>", "12.50 - -"),
    "delivery": ("<p>US $8.20</p><p>+$4.95 shipping</p>", "8.20 - -"),
    "members": ("<p><span>£2.00 Clubcard Price</span></p><p>£2.75</p>", "2.75 - -"),
    "net and gross": ("<p>£10.00 ex VAT</p><p>£12.00 inc VAT</p>", "12.00 - -"),
    "lowest of 30 days": (
        "<p>79,99 zł</p><p><s>119,99 zł</s></p><p>Najniższa cena z 30 dni przed obniżką: 69,99 zł</p>",
        "79.99 119.99 -",
    ),
    "sizes to choose": ("<p>$9.00</p><select><option>1 bag - $9.00<option>2 bags - $17.00</select>", "9.00 - -"),
    "icon link": ('<div><p>$9.00</p><a href="/sizes"><img src="i.png"> Size guide</a></div>', "9.00 - -"),
    "shared sign": ("<p>10 - 25 €</p>", "10 - 25"),
    "yen": ("<p>通常価格 3,980円</p><p>2,980円(税込)</p>", "2980 3980 -"),
    "list price alone": ('<span class="list-price">$15.00</span>', "15.00 - -"),
    "unit price alone": ('<span class="unit-price">$15.00</span>', "15.00 - -"),
    "hidden leftover": ('<span class="price" hidden>$9.00</span><span class="price">$15.00</span>', "15.00 - -"),
    "no price": ("<p>Sold out</p><p><span>4.75</span> (12)</p>", "- - -"),
    "zero": ('<span class="price">$0.00</span>', "- - -"),
    "only a threshold": ("<p>Price on request</p><p>Free shipping on orders over $75</p>", "- - -"),
    "only a saving": ("<p>See price in cart</p><p>$50 off</p>", "- - -"),
}


@pytest.mark.parametrize(("markup", "expected"), CARDS.values(), ids=CARDS)
def test_a_card(markup, expected):
    assert in_card(markup) == expected


def test_a_percentage_is_a_sign_of_a_reduction_only_if_it_fits():
    assert in_card("<p>13%</p><p><span>£6.00</span> <span>£22.00</span></p>") == "6.00 - -"


def test_the_style_sheet_tells_which_class_is_struck():
    markup = '<div><span class="a1">$20</span> <span class="b2">$25</span></div>'
    assert in_card(markup, "<style>p{margin:0}.c3,.b2{color:grey;text-decoration:line-through}</style>") == "20 25 -"


def test_the_text_is_the_pages_and_the_node_shows_it():
    page = card_page(f'<p>Ab <span class="price">{woo("5,00")}</span></p>')
    price = RoleReader(page).read("price", page.document.select_one("li"))
    assert (price.value, price.text, price.node.tag) == (Money(Decimal(5), "EUR"), "5,00 €", "bdi")


def test_a_run_of_siblings_is_a_card():
    page = Page("<dl><dt>Jug</dt><dd>£4</dd><dt>Mug</dt><dd><del>£3</del> £2</dd></dl>")
    nodes = page.document.select("dt, dd")
    assert [amounts(page, tuple(run)) for run in (nodes[:2], nodes[2:])] == ["4 - -", "2 3 -"]


def test_amounts_that_are_nearly_as_likely_are_a_doubt():
    ten, ninety = (PriceCandidate(Decimal(amount), set()) for amount in (10, 90))
    assert decide(ranked([(ten, 4), (ninety, 3)])) is ten
    assert decide(ranked([(ten, -1)])) is None
    with pytest.raises(Unreadable, match="'10' may be the price, but so may '90'"):
        decide(ranked([(ten, 4), (ninety, 3.9)]))
    with pytest.raises(Unreadable, match="'10' may not be this product's price"):
        decide(ranked([(ten, 0.1)]))


RELATED = "".join(
    f'<li class="tile"><a href="/p/{n}"><img src="{n}.jpg"><h3>No. {n}</h3></a><span class="price">${n}.00</span></li>'
    for n in (31, 32, 33)
)


def in_page(summary, offer=None, script="", related=RELATED):
    data = {"@type": "Product", "name": "Ash stool", "offers": offer}
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>' if offer else ""
    page = Page(
        f"""<title>Ash stool | Shop</title>{head}<script>{script}</script>
        <header><p>Free shipping over $60</p><a href="/cart">Cart $14.00</a></header>
        <main><div><img src="a.jpg"><div><h1>Ash stool</h1>{summary}
        <form action="/cart/add"><button>Add to cart</button></form></div></div>
        <section><h2>Goes well with</h2><ul>{related}</ul></section></main>"""
    )
    return amounts(page, page.document)


@pytest.mark.parametrize(("markup", "expected"), CARDS.values(), ids=CARDS)
def test_a_page(markup, expected):
    assert in_page(markup) == expected


@pytest.mark.parametrize(
    ("summary", "offer", "expected"),
    [
        ("", {"price": "45.500"}, "45.500 - -"),
        ("", {"@type": "AggregateOffer", "lowPrice": 40, "highPrice": 55}, "40 - 55"),
        ("", [{"price": 55}, {"price": 40}], "40 - 55"),
        ('<p class="price">From $40</p>', [{"price": 55}, {"price": 40}], "40 - 55"),
        ('<p class="price">$55</p>', [{"price": 40}, {"price": 55}], "55 - -"),
        ('<p class="price"><s>$45</s> $39</p>', {"price": 45}, "39 45 -"),
        ('<p><span class="a">$45</span> <span class="b">$39</span></p>', {"price": 45}, "39 45 -"),
        ('<p class="price">$49.00</p>', {"price": 45}, "49.00 - -"),
        ('<p class="price">$49.00</p><p>Members: $45.00</p>', {"price": 45}, "49.00 - -"),
    ],
)
def test_what_a_shopper_sees_wins_over_what_is_declared(summary, offer, expected):
    assert in_page(summary, offer) == expected


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_product_without_a_price_never_gets_a_related_one(count):
    related = "</li>".join(RELATED.split("</li>")[:count])
    assert in_page("<p>No longer available</p>", related=related) == "- - -"


def test_minor_units_in_a_script():
    known = 'var product = {"title": "Ash stool", "price": 14000, "compare_at_price": 16000};'
    assert in_page("", script=known) == "140.00 160.00 -"
    unknown = 'var product = {"title": "Ash stool", "price": 14000};'
    assert in_page("<b>$140</b>", script=unknown) == "140 - -"
    with pytest.raises(Unreadable, match="may count cents"):
        in_page("", script=unknown)


def test_a_card_that_shows_no_price_has_the_declared_one():
    offer = '<div itemprop="offers" itemscope><meta itemprop="price" content="8.25"></div>'
    page = Page(f'<ul><li itemscope itemtype="https://schema.org/Product"><b itemprop="name">Jug</b>{offer}</li></ul>')
    assert amounts(page, page.document.select_one("li")) == "8.25 - -"


def test_any_markup_gives_a_price_or_a_reason():
    random = Random(1)
    pieces = [*"$€,.-–/% ", "1", "25", "300", "٣", "²", "9" * 120, "kr", "USD", "<sup>", "</sup>", "<b>", "</b>", "<s>"]
    pieces += ["<!---->", '<i class="price">', "</i>", "<p>", "to", "Was", "<h1>"]
    for _ in range(400):
        page = card_page("".join(random.choices(pieces, k=random.randrange(14))))
        for scope in (page.document, page.document.select_one("li")):
            try:
                price, *higher = amounts(page, scope).split()
            except Unreadable:
                continue
            assert all(other == "-" or Decimal(other) > Decimal(price) > 0 for other in higher)
