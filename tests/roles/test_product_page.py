import pytest

from pagelog import Page
from pagelog.roles.product_page import is_product_page, product_page_score
from tests.roles.products import json_ld, offer, product, product_page
from tests.roles.test_stock import BUY, PRICE, RELATED, THEMES, cards_of

MORE = RELATED.format("".join(cards_of(THEMES["class on the card"], "++++++")))


@pytest.mark.parametrize("after", ["", MORE])
@pytest.mark.parametrize(
    "summary",
    [
        PRICE + BUY,
        f"<del>29,90 €</del> {PRICE}{BUY}",
        f"{PRICE} – <span class=price>29,90 €</span>{BUY}",
        f"{PRICE}<p>In stock</p>",
        f"{PRICE}<button disabled>Ausverkauft</button>",
        "<p>Out of stock</p>",
        json_ld(product(offers=offer())),
    ],
)
def test_a_products_page(summary, after):
    assert product_page_score(product_page(summary, after)) > 0


@pytest.mark.parametrize("state", ["", "+", "-", "++", "--", "+-++++"])
@pytest.mark.parametrize("theme", THEMES)
def test_a_list_of_any_length(theme, state):
    markup = (
        f"<title>Trays – Hearth</title><main><h1>Trays</h1><ul>{''.join(cards_of(THEMES[theme], state))}</ul></main>"
    )
    assert not is_product_page(Page(markup, url="https://shop.example/trays/"))


@pytest.mark.parametrize(
    "markup",
    [
        "",
        "<h1>Bus fares rise</h1><p>A single ticket will cost £2.40 from May, the council said on Monday.</p>",
        "<h1>Fares rise</h1><img src=a.jpg><p>A ticket will cost <b>£2.40</b> from May, the council said.</p>",
        json_ld({"@type": "Recipe", "name": "Leek soup"}) + "<h1>Leek soup</h1><p>$1.20 a serving</p>",
        "<h1>Menu</h1><table><tr><td>Tea<td>£2.00<tr><td>Coffee<td>£2.80<tr><td>Cake<td>£3.50</table>",
        json_ld(product("Tray 0", url="/p/0", offers=offer())) + "<h1>Trays</h1>" + cards_of(THEMES["flag"], "+")[0],
    ],
)
def test_other_pages(markup):
    assert not is_product_page(Page(markup, url="https://site.example/page"))


@pytest.mark.parametrize(
    ("main", "is_product"),
    [
        ('<p class="price"></p><p class="stock out-of-stock">This tray is out of stock and unavailable.</p>', True),
        ('<div class="price-box"></div><div class="stock unavailable"><span>Ausverkauft</span></div>', True),
        ("<p>Our trays were sold out within a day.</p>", False),
        ('<p class="price"></p><p>Something went wrong.</p>', False),
        ('<ul><li><a href="/ash">Ash tray</a><p class="price"></p><p class="stock">Sold out</p></ul>', False),
    ],
)
def test_a_sold_out_product_needs_no_price(main, is_product):
    page = Page(f"<title>Tray – Hearth</title><main><h1>Tray</h1>{main}</main>", url="https://shop.example/tray/")
    assert is_product_page(page) == is_product
