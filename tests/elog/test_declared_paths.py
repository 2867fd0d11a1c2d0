"""The `declared` path."""

import json
from decimal import Decimal

import pytest

import pagelog
from pagelog.errors import WrapperError


def read(path, markup, field="any"):
    rules = f'page(S, X) <- getDocument(S = $1, X)\nv(S, X) <- page(_, S), subelem(S, declared("{path}"), X)'
    records = pagelog.compile(f"{rules}\n@field v: {field}").extract(pagelog.Page(markup, "https://x.example/e/1"))
    return records[0]["v"] if records else []


def ld(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def event(**properties):
    return {"@type": "Event", **properties}


STEPS = [
    {"@type": "HowToSection", "name": "Dough", "itemListElement": [{"text": "Mix <b>well</b>."}, "Rest."]},
    "Mix well.",
]
PAY = """<div itemscope itemtype="https://schema.org/JobPosting"><meta itemprop="salaryCurrency" content="EUR">
<span itemprop="baseSalary">3200</span></div>"""


@pytest.mark.parametrize(
    ("path", "markup", "values"),
    [
        (
            "Recipe.recipeInstructions",
            ld({"@type": ["Recipe"], "recipeInstructions": STEPS}),
            ["Mix well.", "Rest.", "Mix well."],
        ),
        ("JobPosting.baseSalary", PAY, ["3200 EUR"]),
        ("Event.image", ld(event(image={"@type": "ImageObject", "name": "Hall", "url": "/a.jpg"})), ["/a.jpg"]),
        ("Event.name", ld({"@type": "WebPage", "mainEntity": event(name="Gig")}), ["Gig"]),
        ("Event.name", ld(event(name="Gig", url="/e/1"), event(name="Fair", url="/e/2")), ["Gig"]),
        ("Event.name", ld(event(name="Gig"), event(name="Fair")), []),
        ("Event.name", ld({"@type": "ItemList", "itemListElement": [event(name="Gig")]}), []),
        ("Event.name", '<p typeof="schema:Festival"><b property="name">Gig</b>', ["Gig"]),
        ("Event.location", ld(event(location={"@id": "a"}), {"@id": "a", "name": {"@id": "a"}}), []),
        ("Event.location.name", ld(event(location=[None, 3, [], "Hall"]), 7, {"@type": {}, "@id": []}), []),
        (
            "Event.eventStatus",
            '<p itemscope itemtype="//schema.org/Event">'
            '<link itemprop="eventStatus" href="https://schema.org/EventPostponed">',
            ["EventPostponed"],
        ),
    ],
)
def test_values(path, markup, values):
    assert read(path, markup) == values


def test_an_amount_follows_no_locale():
    markup = '<html lang="de">' + ld(event(offers={"price": "12.500", "priceCurrency": "EUR"}))
    assert read("Event.offers.price", markup, "money optional") == pagelog.Money(Decimal("12.5"), "EUR")


def test_a_path_needs_a_type_and_a_property():
    with pytest.raises(WrapperError, match="expected a type and a property"):
        read("Event", "")
