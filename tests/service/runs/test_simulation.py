"""A few episodes of the simulation, and proof that its scoring catches what it is meant to."""

from decimal import Decimal

import pytest

from tests.service.passes import once
from tests.simulation.disturbances import DISTURBANCES
from tests.simulation.episode import run_episode
from tests.simulation.scoring import Judge, Told, check_stored
from tests.simulation.truth import Offer, Price

pytestmark = once

LAMP = 730001
ALL = ["new", "changed", "gone", "back"]


@pytest.mark.parametrize("seed", [3, 19, 21, 28, 37])
def test_a_watch_tells_the_truth(db, seed):
    """For a trace of each run: python benchmarks/alerts.py --seed SEED --runs 20"""
    result = run_episode(seed, DISTURBANCES, runs=20)
    assert not result.faults, "\n".join(map(str, result.faults))
    assert result.events > 50 and result.alerts


def offer(pounds, in_stock=True, euros=None):
    amount, currency = (euros, "EUR") if euros else (pounds, "GBP")
    price = pounds and Price(Decimal(amount), currency, Decimal(pounds), foreign=bool(euros))
    return Offer(price, in_stock, "Lamp")


def record(offer, link=f"/p/{LAMP}"):
    price = offer.price and {"amount": offer.price.amount, "currency": offer.price.currency}
    return {"title": offer.title, "link": link, "price": price, "in_stock": offer.in_stock}


def changed(old, new, *fields):
    return Told("changed", record(old), record(new), fields or ("price",))


def run(truth, *alerts, hidden=False):
    return alerts, [{LAMP: truth} if truth else {}], hidden


P45, P60, P50, P25, P15, NONE, OUT = *map(offer, (45, 60, 50, 25, 15, None)), offer(45, in_stock=False)
E45, E25 = offer(45, euros=39), offer(25, euros=22)
DROP, GONE = changed(P45, P25), Told("gone", record(P45), None)
NEW, BACK = Told("new", None, record(P45)), Told("back", record(P45), record(P45))
RELINKED = Told("changed", record(P45), record(P25, f"/p/{LAMP}?sid=a"), ("price", "link"))

# The rules, the runs after a baseline at £45, and the findings.
CASES = {
    "told once": (ALL, [run(P25, DROP), run(P25)], []),
    "gone and back": (ALL, [run(None, GONE), run(P45, BACK)], []),
    "delayed": (ALL, [run(P25, hidden=True), run(P25, DROP)], []),
    "came and went unseen": (ALL, [run(None, hidden=True), run(P45)], []),
    "not asked for": (["price drops"], [run(P60), run(None)], []),
    "a rise that may have been seen": (["price drops"], [run(P60, hidden=True), run(P50, changed(P60, P50))], []),
    "or not": (["price drops"], [run(P60, hidden=True), run(P50)], []),
    "a drop told in euros": (["price drops"], [run(E45), run(E25, changed(E45, E25)), run(P25)], []),
    "missed": (ALL, [run(P25), run(P25)], ["missed"]),
    "late": (ALL, [run(None), run(None), run(None, GONE)], ["missed"]),
    "missed gone": (ALL, [run(None)], ["missed"]),
    "cancelled by an outage": (ALL, [run(P25, hidden=True), run(P25)], ["missed"]),
    "missed after a rise": (["price drops"], [run(P60), run(P50)], ["missed"]),
    "missed across no price": (["price drops"], [run(NONE), run(P25)], ["missed"]),
    "missed across a currency": (["price drops"], [run(E25), run(P25)], ["missed"]),
    "missed crossing": (["price < 20"], [run(P15)], ["missed"]),
    "missed stock": (["sold out", "back in stock"], [run(OUT, changed(P45, OUT, "in_stock")), run(P45)], ["missed"]),
    "listed but gone": (ALL, [run(P45, GONE, hidden=True)], ["false"]),
    "known but new": (ALL, [run(P45, NEW)], ["false"]),
    "wrong new value": (ALL, [run(P15, DROP)], ["false"]),
    "wrong old value": (ALL, [run(P25, changed(P60, P25))], ["false"]),
    "stale value": (ALL, [run(P25, hidden=True), run(P15, DROP, hidden=True)], ["false"]),
    "unread is no change": (ALL, [run(P45, changed(P45, NONE), hidden=True)], ["false"]),
    "a link is no change": (ALL, [run(P25, RELINKED)], ["false"]),
    "no crossing": (["price < 20"], [run(P25, DROP)], ["false"]),
    "a currency is no drop": (["price drops"], [run(E45, changed(P45, E45))], ["false"]),
    "a currency is no crossing": (["price < 40"], [run(E45, changed(P45, E45))], ["false"]),
    "no such product": (ALL, [run(P45, Told("new", None, record(P45, "/help")))], ["false"]),
    "twice in a run": (ALL, [run(P25, DROP, DROP)], ["doubled"]),
    "again later": (ALL, [run(None, GONE), run(None, GONE)], ["doubled"]),
    "crossing again": (
        ["price < 20"],
        [run(P15, changed(P45, P15)), run(NONE), run(P15, changed(NONE, P15))],
        ["doubled"],
    ),
}


@pytest.mark.parametrize(("rules", "runs", "expected"), CASES.values(), ids=CASES)
def test_scoring(rules, runs, expected):
    judge = Judge(rules, {LAMP: P45})
    assert [finding.kind for each in runs for finding in judge.score(*each)] == expected


def test_a_hidden_product_does_not_excuse_a_removal():
    judge = Judge(ALL, {LAMP: P45, LAMP + 1: P45})
    [finding] = judge.score([], [{LAMP: P25}], hidden={LAMP})
    assert (finding.kind, finding.explanation.partition(":")[0]) == ("missed", str(LAMP + 1))


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        ([(record(P45), False)], 0),
        ([], 1),
        ([(record(P45), True)], 1),
        ([(record(P25), False)], 1),
        ([(record(P45), False), (record(P45, f"/old/{LAMP}"), True)], 1),
    ],
)
def test_stored_records_must_equal_the_truth(rows, findings):
    assert len(check_stored(rows, {LAMP: P45})) == findings
