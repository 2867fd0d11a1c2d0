import pickle
from datetime import date
from decimal import Decimal

import pytest

from pagelog.records.concepts import BUILT_IN, regex_concept, word_concept
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Money

CONCEPTS = BUILT_IN | {
    "isSize": regex_concept("(?i)S|M|X|XL|X L"),
    "isWood": word_concept(["Oak", "red oak", "C++", ""]),
}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("isCurrency", "$5, US$6, 7 EUR, 8 kr, DM 9 or €", ["$", "US$", "EUR", "kr", "DM", "€"]),
        ("isCurrency", "ALL sizes, L too, in Ukraine; 5 VAT", []),
        ("isNumber", "1,234.5 and -3, but not A4, 4x4 or 1.2.3", ["1,234.5", "-3"]),
        ("isNumber", "10-20", ["10", "20"]),
        ("isMoney", "2 for £5, or 3,50 € each", ["£5", "3,50 €"]),
        ("isDate", "From 3 May 2020 to 2020-06-01.", ["3 May 2020", "2020-06-01"]),
        ("isDate", "Ends Jul-13 15:55, with 3 bids", ["Jul-13 15:55"]),
        ("isDate", "Mayor 5, 31 February 2020, 45/45/2020, 3 may be enough", []),
        ("isEmail", "Write to a.b+c@mail.example.org.", ["a.b+c@mail.example.org"]),
        (
            "isURL",
            "(see https://example.org/a_(b)), www.example.org.",
            ["https://example.org/a_(b)", "www.example.org"],
        ),
        ("isPhone", "Call +44 20 7946 0958 or (202) 555-0143.", ["+44 20 7946 0958", "(202) 555-0143"]),
        ("isPhone", "On 03.04.2026, order 12345678 cost 1 234 567", []),
        ("isCountry", "Papua New Guinea, Österreich, the USA", ["Papua New Guinea", "Österreich", "USA"]),
        ("isCountry", "Tell us of an Indian turkey", []),
        ("isCity", "from New York City to Wien, a nice Parisian trip", ["New York City", "Wien"]),
        ("isSize", "Small, xl or X L", ["xl", "X L"]),
        ("isWood", "RED  OAK, oaken, oak, C++", ["RED  OAK", "oak", "C++"]),
    ],
)
def test_finding(name, text, expected):
    assert [text[start:end] for start, end in CONCEPTS[name].find(text)] == expected


@pytest.mark.parametrize(
    ("name", "text", "normal"),
    [
        ("isCurrency", "kr", "kr"),
        ("isCurrency", " $ ", "$"),
        ("isCurrency", "€", "EUR"),
        ("isCurrency", "$5", None),
        ("isNumber", "1,234.5", Decimal("1234.5")),
        ("isNumber", "5 bids", None),
        ("isMoney", "£5", Money(Decimal(5), "GBP")),
        ("isDate", "03/04/2026", date(2026, 4, 3)),
        ("isEmail", "Me@Example.ORG", "Me@example.org"),
        ("isPhone", "020 7946 0958", "+442079460958"),
        ("isCountry", "germany", "DE"),
        ("isCity", "München", "Munich"),
        ("isCity", "Lamp", None),
        ("isSize", "XL", "XL"),
        ("isWood", "OAK", "Oak"),
    ],
)
def test_holding_and_the_normal_form(name, text, normal):
    assert CONCEPTS[name].holds(text) == (normal is not None)
    assert CONCEPTS[name].normal(text, LocaleHints(locale="en-GB")) == normal


def test_concepts_can_be_pickled_without_their_data():
    assert CONCEPTS["isCountry"].holds("Peru")
    pickled = pickle.dumps(CONCEPTS)
    assert len(pickled) < 5000
    assert pickle.loads(pickled)["isSize"].holds("M")
