import pytest

from pagelog import Page
from tests.roles.products import json_ld, of_cards, of_page, product


@pytest.mark.parametrize(
    "card",
    [
        '<a href="/p/1"><span class="onsale">Sale!</span><img src=a.jpg><h2>Oak serving tray</h2><b>£9.00</b></a>',
        '<a href="/p/1"><img src=a.jpg></a><h4 class="vendor">Birk</h4><h4><a href="/p/1">Oak serving tray</a></h4>',
        '<h3><a href="/p/1"><span class="badge">Eco</span> Oak serving tray <span>New</span></a></h3><p>£9.00</p>',
        '<h3><a href="/p/1">Oak <mark>serving</mark> tray</a></h3><p>Carved from one piece of oak.</p>',
        '<div class="c1">-20%</div><a class="c2" href="/p/1"><p class="c3">Oak serving tray</p><p>£9.00</p></a>',
        '<a href="/p/1"><img src=a.jpg alt="Oak serving tray"></a><h3><a href="/p/1">Oak serv...</a></h3>',
        '<h3><a href="/p/1" title="Oak serving tray">Oak…</a></h3><button>Quick view</button>',
        '<a href="/p/1"><img src=a.jpg alt="Oak serving tray"></a><span class="price">£9.00</span>',
        '<b>Oak serving tray</b> <span>£9.00</span> <a href="/p/1">Buy now</a>',
    ],
)
def test_a_cards_title(card):
    assert of_cards("title", [f"<li>{card}</li>"]) == ["Oak serving tray"]


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Oak tray</h1>",
        "<title>Oak tray | Hearth</title><h1 class=logo><a href=/>Hearth</a></h1><h2>Oak tray</h2><h2>Reviews</h2>",
        "<title>Buy Oak tray</title><h1>Your basket is empty</h1><h1>Oak tray <span class=badge>New</span></h1>",
        "<title>Oak tray | Hearth</title><div class=productName>Oak tray</div>",
        "<title>Oak tray | Hearth</title><div id=app></div>",
        json_ld(product()) + "<title>Hearth</title>",
    ],
)
def test_a_pages_title(markup):
    assert of_page("title", Page(markup)) == "Oak tray"
