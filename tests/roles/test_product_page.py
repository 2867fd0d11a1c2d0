import pytest

from pagelog import Page
from pagelog.roles.product_page import product_page_score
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
    assert product_page_score(Page(markup, url="https://shop.example/trays/")) < 0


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
    assert product_page_score(Page(markup, url="https://site.example/page")) < 0
