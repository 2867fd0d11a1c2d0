"""Pages that stand in for a site's own, built as challenge, denial and maintenance pages are."""

import json

import pytest

import pagelog
from pagelog.learning.repair import mend
from pagelog.page import Page
from tests.learning.repair.pages import FIRST, FRAME, OTHERS, URL, WRAPPER, cards, each, framed
from tests.learning.repair.test_check import API, ONE
from tests.learning.repair.test_lost_fields import listing
from tests.shops.themes import THEMES

LANGUAGES = {"de": "Deutsch", "fr": "Français", "es": "Español", "it": "Italiano", "nl": "Nederlands", "pl": "Polski"}
LANGUAGES |= {"pt": "Português", "sv": "Svenska", "tr": "Türkçe", "ja": "日本語", "ko": "한국어", "el": "Ελληνικά"}
REASONS = [
    "Ihr Browser hat in kurzer Zeit ungewöhnlich viele Seiten abgerufen.",
    "Eine Erweiterung verhindert, dass Skripte dieser Seite laufen.",
    "Sie teilen Ihren Anschluss mit einem automatischen Programm.",
    "Ihr Gerät nimmt keine Cookies an, oder löscht sie sofort wieder.",
    "Die Uhr Ihres Geräts weicht stark von der wirklichen Zeit ab.",
]
TOPICS = ["Pourquoi cette page", "Activer les scripts", "Autoriser les cookies", "Quitter un relais", "Nous écrire"]
TOPICS += ["Vérifier votre réseau", "Changer de navigateur", "Signaler une erreur"]


def repeated(template, things):
    return "".join(
        template.format(*(thing if isinstance(thing, tuple) else [thing]), n=n) for n, thing in enumerate(things)
    )


COLUMNS = repeated("<div class=column><h2>{}</h2><p>{}</p></div>", list(zip(TOPICS, REASONS[:3], strict=False)))
FORM = "<form method=post action=/verify><img src=/c.png><input name=answer><button>送信</button></form>"
BODIES = {
    "columns of help": f"<h1>Un instant</h1><div class=columns>{COLUMNS}</div><p>Ref. 8f3a61c09b2e · 203.0.113.9</p>",
    "reasons": f"<h1>Zugriff verweigert</h1><ul>{repeated('<li class=why><b>Grund {n}</b> <p>{}</p>', REASONS)}</ul>",
    "languages by query": f"<h2>確認</h2><ul>{repeated('<li><a href=?hl={}>{}</a>', LANGUAGES.items())}</ul>{FORM}",
    "languages by folder": f"<h2>Paus</h2><ul>{repeated('<li><a href=/{}/>{}</a>', LANGUAGES.items())}</ul>",
    "help elsewhere": "<h1>Accès refusé</h1><ul>"
    + repeated("<li><h3><a href=https://cdn.example/kb/{n}>{}</a></h3><p>Lisez ceci avant de réessayer.</p>", TOPICS),
    "help in the site": f"<h1>Doucement</h1><ul>{repeated('<li><a href=/aide/sujet-{n}>{}</a>', TOPICS[:4])}</ul>",
    "a form": f"<h2>Подтвердите запрос</h2>{FORM}",
    "a widget": "<h2>Bir dakika</h2><div data-sitekey=abc></div>",
    "details of the request": "<h1>429</h1><table>"
    + repeated("<tr><td>{}<td>{}", [("Id", "77c1-09"), ("IP", "203.0.113.9"), ("Nodo", "mad-04"), ("Espera", "60 s")]),
    "a long apology": "<h1>Wartung</h1><p>" + " ".join(REASONS * 3),
}
LOOSE = pagelog.compile("""page(S, X) <- getDocument(S = $1, X)
    item(S, X) <- page(_, S), subelem(S, css("li"), X)
    name(S, X) <- item(_, S), subelem(S, css("a"), X)
    link(S, X) <- item(_, S), subatt(S, css("a"), href, X)""")
POST = '<li><a href="/news{link}">{name} wins the spring prize</a></li>'
SITES = {
    "cards": (WRAPPER, cards()),
    "loose rules": (LOOSE, cards(card=POST)),
    "one record": (ONE, framed("<h2>Amber lamp</h2><p class=price>£25.00</p>")),
}
every_body = pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)


@every_body
@pytest.mark.parametrize(("wrapper", "good"), SITES.values(), ids=SITES)
@pytest.mark.parametrize("frame", ["{}", FRAME], ids=["alone", "in the frame"])
def test_a_block_page_is_no_redesign(wrapper, good, frame, body):
    page = Page(frame.format(body), URL)
    verdict = pagelog.check(wrapper, good, page).verdict
    assert verdict == "blocked" or (verdict, frame) == ("empty", FRAME)
    assert mend(wrapper, good, page, needed=()) in (None, mend(wrapper, good, good))


@pytest.mark.parametrize("name", THEMES)
def test_block_pages_in_a_shops_theme(name):
    good = listing(name)
    wrapper = pagelog.discover(good)[0]
    copy = listing(name)
    for record in list(wrapper.instances(copy).children):
        record.item.decompose()
    frame = copy.document.html
    for body in BODIES.values():
        assert pagelog.check(wrapper, good, Page(body, good.url)).verdict == "blocked", body
        in_frame = Page(frame.replace("</h1>", f"</h1>{body}", 1), good.url)
        assert pagelog.check(wrapper, good, in_frame).verdict in ("blocked", "empty"), body


@pytest.mark.parametrize("name", ["a form", "a widget", "a long apology", "reasons"])
def test_more_than_a_notice_in_the_frame_is_no_empty_list(name):
    assert pagelog.check(WRAPPER, cards(), framed(BODIES[name])).verdict == "blocked"


def test_an_empty_list_may_offer_a_search():
    page = framed("<p>Nothing was found.</p><form><input type=search name=q></form>")
    assert pagelog.check(WRAPPER, cards(), page).verdict == "empty"


@pytest.mark.parametrize(("menu", "count"), [(0, 24), (24, 4)], ids=["a long list", "a new frame"])
def test_no_block_page_has_so_much(menu, count):
    links = repeated("<a href=/aisle-{}>Aisle</a>", range(menu))
    lots = [{"name": f"Lot {n}"} for n in range(count)]
    entries = each("<div class=t><h3>{name}</h3><p>Sold in our shop as {name}</p></div>", lots)
    page = Page(f"<nav>{links}</nav><main>{entries}</main>", URL)
    assert pagelog.check(WRAPPER, cards(), page).verdict == "redesign"


def test_a_list_of_errors_in_json():
    errors = {"errors": [{"code": f"E{n}", "message": reason} for n, reason in enumerate(REASONS[:3])]}
    assert pagelog.check(API, Page(json.dumps({"items": FIRST})), Page(json.dumps(errors))).verdict == "blocked"


@pytest.mark.parametrize(
    ("site", "entry"),
    [
        ("cards", '<div class=t><a href="/shop/{n}-x.html">{name}</a><b>{price}</b></div>'),
        ("loose rules", '<div class=t><a href="/story-{n}">{name} is in the news again</a></div>'),
    ],
)
def test_a_new_frame_with_other_records_and_other_addresses_is_a_redesign(site, entry):
    page = Page(f"<nav><a href=/contact>Contact</a></nav><section>{each(entry, OTHERS)}</section>", URL)
    assert pagelog.check(*SITES[site], page).verdict == "redesign"
