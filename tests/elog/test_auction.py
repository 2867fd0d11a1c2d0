"""The constructs of Figure 6 of the Elog paper, in its notation, on a two-page auction site."""

import pagelog
from tests.fetch.server import Server

WRAPPER = r"""
auction(S, X) ← getDocument(S = $1, X)
auction(S, X) ← onward(-, S), getDocumentOfHref(S, X)
onward(S, X) ← auction(-, S), subelem(S, (⋆.content, [(href, .*),
    (elementtext, (more lots))]), X)
lot(S, X) ← auction(-, S), subelem(S, .table, X)
    before(S, X, (⋆.tr, [(elementtext, .*Highest.*)]), 0, 100, -, -)
    after(S, X, (⋆.img, [(src, .*rule.gif)]), 0, 100, -, -)
what(S, X) ← lot(-, S), subelem(S, (⋆.td.⋆.content, [(href, .*)]), X)
highest(S, X) ← lot(-, S), subelem(S, (⋆.td, [(elementtext, \var[Y].*)]), X),
    isCurrency(Y)
offers(S, X) ← lot(-, S), subelem(S, ⋆.td, X), before(S, X, .td, 0, 30, Y, -),
    highest(-, Y)
ends(S, X) ← lot(-, S), subelem(S, ⋆.td, X), notafter(S, X, .td, 100)
sign(S, X) ← highest(-, S), subtext(S, \var[Y], X), isCurrency(Y)
sum(S, X) ← highest(-, S), subtext(S, [0-9]+\.[0-9]+, X)
@hide onward
"""


def listing(lots, onward=""):
    row = "<table><tr><td><a href=/lot><b>{}</b></a><td>{}<td>{}<td>{}</table>"
    return (
        "<table><tr><td><a href=/>Home</a></table><table><tr><td>Lot<td>Highest bid<td>Bids<td>Ends</table>"
        + "".join(row.format(*lot) for lot in lots)
        + f"<img src=/rule.gif><table><tr><td>{onward}</table>"
    )


def test_the_papers_constructs():
    first = [("Brass sextant", "$120.00", "4", "Jul-13 15:55"), ("Tide clock", "EUR 8.50", "-", "Jul-14 09:00")]
    second = [("Ship's bell", "£64.25", "11", "Jul-15 18:30")]
    with Server({"/": listing(first, "<a href=/2>(more lots)</a>"), "/2": listing(second)}) as server:
        records = list(pagelog.crawl(pagelog.compile(WRAPPER), server.url("/")))
    assert records == [
        {"what": "Brass sextant", "highest": {"sign": "$", "sum": "120.00"}, "offers": "4", "ends": "Jul-13 15:55"},
        {"what": "Tide clock", "highest": {"sign": "EUR", "sum": "8.50"}, "offers": "-", "ends": "Jul-14 09:00"},
        {"what": "Ship's bell", "highest": {"sign": "£", "sum": "64.25"}, "offers": "11", "ends": "Jul-15 18:30"},
    ]
