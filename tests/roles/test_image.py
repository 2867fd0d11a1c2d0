import pytest

from tests.roles.products import json_ld, of_cards, of_page, product, product_page


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/tray.jpg">',
        '<img src="data:image/gif;base64,R0lG" data-src="/tray.jpg">',
        '<img src="/loading.gif" srcset="/tray.jpg 1x, /tray2.jpg 2x">',
        '<img src="/eco.png" class="badge"><img src="/star.png" width="16"><img src="/tray.jpg">',
        '<picture><source srcset="/tray.jpg"></picture>',
    ],
)
def test_a_cards_image(markup):
    assert of_cards("image", [f"<li>{markup}</li>"]) == ["https://shop.example/tray.jpg"]


def test_a_pages_image_is_the_declared_one_or_else_the_one_by_its_title():
    assert of_page("image", product_page()) == "https://shop.example/tray.jpg"
    declared = json_ld(product(image=[{"@type": "ImageObject", "url": "/large.jpg"}]))
    assert of_page("image", product_page(declared)) == "https://shop.example/large.jpg"
