import pytest

from tests.roles.products import URL, of_cards, of_page, product_page

SWATCHES = '<a href="/p/1?colour=red"><img src=a.jpg></a><a href="/p/1?colour=red"><img src=b.jpg></a>'


@pytest.mark.parametrize(
    "card",
    [
        f'{SWATCHES}<a class="name" href="/p/1">Oak serving tray</a>',
        '<a href="/birk">Birk</a><a href="/p/1"><img src=a.jpg></a><h3>Oak serving tray</h3>',
        '<a href="?add-to-cart=1">Add</a><a href="#">Compare</a><h3>Oak serving tray</h3><a href="../p/1">More</a>',
    ],
)
def test_a_cards_link(card):
    assert of_cards("link", [f"<li>{card}</li>"]) == ["https://shop.example/p/1"]


@pytest.mark.parametrize(
    ("url", "link"),
    [
        (f"{URL}?utm_source=mail&srsltid=Af1#reviews", URL),
        (f"{URL};jsessionid=A81F", URL),
        (f"{URL}?variant=7", f"{URL}?variant=7"),
        ("https://shop.example/#/goods/7", "https://shop.example/#/goods/7"),
        (None, "https://shop.example/canonical"),
    ],
)
def test_a_pages_link_is_its_address_without_tracking(url, link):
    head = '<link rel="canonical" href="https://shop.example/canonical">'
    assert of_page("link", product_page(head=head, url=url)) == link
