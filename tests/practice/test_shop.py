from decimal import Decimal
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from lxml import etree

from pagelog.errors import UsageError
from pagelog.page import Page, text_of
from pagelog.practice import Shop


def get(url, **headers):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, headers=headers))
    except HTTPError as error:
        return error


def texts(shop, path, selector):
    return [text_of(node) for node in Page(shop.html(path)).document.select(selector)]


@pytest.mark.parametrize(("redesigned", "selector"), [(False, "h2.name"), (True, "a.tile-title")])
def test_both_designs_list_every_item_once(redesigned, selector):
    shop = Shop()
    shop.redesigned = redesigned
    listed = [name for number in (1, 2, 3, 4) for name in texts(shop, f"/?page={number}", selector)]
    assert listed == [item.name for item in shop.items]


@pytest.mark.parametrize("path", ["/?page=2", "/item/LW-101"])
def test_the_redesign_keeps_no_class(path):
    shop = Shop()
    classes = []
    for shop.redesigned in (False, True):
        classes.append({node.attr("class") for node in Page(shop.html(path)).document.select("[class]")})
    assert classes[0] and classes[0].isdisjoint(classes[1])


def test_edits_show_on_the_pages():
    shop = Shop()
    added = shop.add("<b>Odd</b> {lamp}", 5)
    shop.remove("LW-109")
    shop.set_price("LW-101", "1800.5")
    shop.set_price("LW-117", None)
    assert added.price == Decimal(5)
    assert texts(shop, "/?q=LAMP", "li") == [
        "<b>Odd</b> {lamp} LW-131 £5.00",
        "Brass desk lamp LW-101 £1,800.50",
        "Clip-on reading lamp LW-117",
        "Opal globe lamp LW-125 £56.50",
    ]
    with pytest.raises(UsageError, match="no item LW-109"):
        shop.remove("LW-109")


def test_a_query_stays_text():
    assert texts(Shop(), "/?q=%22><i>x", "h1, i") == ['Results for “"><i>x”']


def test_it_serves_pages_and_assets_with_etags():
    with Shop() as shop:
        etag = get(shop.url).headers["ETag"]
        assert get(shop.url, **{"If-None-Match": etag}).status == 304
        shop.set_price("LW-101", 1)
        assert get(shop.url, **{"If-None-Match": etag}).status == 200
        assert get(shop.url + "styles/classic.css").headers.get_content_type() == "text/css"
        assert etree.parse(get(shop.url + "images/LW-101.svg")).getroot().tag.endswith("svg")
        assert [get(shop.url + path).status for path in ("?page=5", "?page=x", "item/LW-1")] == [404] * 3
        assert list(shop.requests)[:2] == [("/", 200), ("/", 304)]
