"""Comparing alerts with the truth: a person is told the difference between what they last knew and what is true now.

Nobody knows how much a watch saw in a disturbed run, and a price that rose unseen decides whether the next one is a
drop. So the judge keeps, for each product, every belief that a faultless watch could hold after the alerts so far. An
alert is wrong if it follows from none of them, and one is missed if each of them called for it.
"""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tests.simulation.truth import NUMBER, Offer, Price

UNREAD = "unread"  # in place of a value that a disturbance kept from view
NO, MAY, MUST = range(3)  # whether an alert is called for
OFFER_FIELDS = {"price", "old_price", "in_stock"}


class Told(NamedTuple):
    """An alert on a record."""

    kind: str
    old: dict | None
    new: dict | None
    fields: tuple = ()

    def __str__(self):
        old, new = self.old or {}, self.new or {}
        if self.kind != "changed":
            record = new or old
            return (
                f"{self.kind} {record.get('title')!r}, {_text(record.get('price'))}, in_stock {record.get('in_stock')}"
            )
        return "changed " + ", ".join(f"{n}: {_text(old.get(n))} -> {_text(new.get(n))}" for n in self.fields)


class Belief(NamedTuple):
    """What a watch knows of a product. `home` and `abroad` are its last known prices in each currency."""

    state: str = "unknown"  # or listed, or gone
    price: Price | str | None = UNREAD
    in_stock: bool | str = UNREAD
    home: Price | None = None
    abroad: Price | None = None


@dataclass(frozen=True)
class Finding:
    kind: str  # missed, false, doubled or stored
    explanation: str


def number_of(record):
    """The product that a record is, by its link, else by any other text that holds a product's number."""
    texts = (value for value in (record.get("link"), *record.values()) if isinstance(value, str))
    return next((int(found[0]) for text in texts if (found := NUMBER.search(text))), None)


def is_price(value, price, was=False):
    """Whether a record's value is a true price, or with `was` its price before the sale."""
    amount = price and (price.was if was else price.amount)
    if not amount or not isinstance(value, dict):
        return not amount and value is None
    return (Decimal(value["amount"]), value["currency"]) == (amount, price.currency)


def shows(record, offer):
    """Whether a record has an offer's price and stock, and no wrong old price."""
    was = record.get("old_price")
    right = is_price(record.get("price"), offer.price) and record.get("in_stock") is offer.in_stock
    return right and _has_title(record, offer) and (was is None or is_price(was, offer.price, was=True))


class Judge:
    def __init__(self, rules, baseline):
        self.rules, self.last_told = rules, {}
        self.overdue = {}  # the beliefs from before a missed alert, which is not also false if it comes late
        self.beliefs = defaultdict(lambda: {Belief()})
        self.beliefs.update({number: {_after(Belief(), offer)} for number, offer in baseline.items()})

    def score(self, alerts, moments, hides_list=False, hidden=()):
        """The findings of one run. `moments` are the truth's states in it; `hidden` products could not be read."""
        findings, by_product = [], defaultdict(list)
        for alert in alerts:
            by_product[number_of(alert.new or alert.old)].append(alert)
        numbers = set(self.beliefs).union(*moments)
        for number in by_product.keys() - numbers:
            findings += [Finding("false", f"{a} is of no product: {a.new or a.old}") for a in by_product[number]]
        for number in sorted(numbers):
            offers = [moment.get(number) for moment in moments]
            views = _views(offers, hides_list or (number in hidden and any(offers)))
            for alert in by_product[number] or [None]:
                if finding := self._step(number, views, offers[-1], alert):
                    findings.append(finding)
        return findings

    def _step(self, number, views, offer, alert):
        before = self.beliefs[number] | (self.overdue.pop(number, set()) if alert else set())
        self.beliefs[number] = {b for belief in before for view in views for b in self._next(belief, view, alert)}
        finding = None
        if not self.beliefs[number]:
            finding = self._explain(number, before, offer, alert)
            # Go on from whatever the watch may now believe, so that one fault is counted once.
            self.beliefs[number] = {_after(belief, view) for belief in before for view in views} | before
            if not alert:
                self.overdue[number] = before
            elif alert.kind == "gone":
                self.beliefs[number] |= {belief._replace(state="gone") for belief in before}
        elif alert and (unchanged := _unchanged_fields(alert)):
            finding = Finding("false", f"{number}: {', '.join(unchanged)} did not change, yet told {alert}")
        if alert:
            self.last_told[number] = _gist(alert)
        return finding

    def _explain(self, number, beliefs, offer, alert):
        knew = " or ".join(sorted({_state(belief.state, belief) for belief in beliefs})[:3])
        facts = f"knew {knew}; now {_state('listed' if offer else 'gone', offer)}"
        if not alert:
            return Finding("missed", f"{number}: told nothing; {facts}")
        is_repeat = _gist(alert) == self.last_told.get(number) and not _unchanged_fields(alert)
        return Finding("doubled" if is_repeat else "false", f"{number}: told {alert}; {facts}")

    def _next(self, belief, view, alert):
        """The beliefs that follow if a watch saw `view` and raised `alert`: none if it should not have."""
        after = _after(belief, view)
        kind = _kind(belief, view)
        calls = {rule: _call(rule, kind, belief, view) for rule in self.rules}
        if not alert:
            return [after] if MUST not in calls.values() else []
        if not any(calls.values()) or alert.kind != kind or (view and not _is_true(alert, belief, view)):
            return []
        if view and isinstance(view.price, Price) and any(calls[rule] for rule in calls if rule.startswith("price")):
            # What was told in one currency is not to be told again in the other.
            return [after._replace(home=None) if view.price.foreign else after._replace(abroad=None)]
        return [after]


def check_stored(rows, offers):
    """The findings at the end. `rows` are the stored records' data, each with whether it is gone."""
    by_product = defaultdict(list)
    for data, gone in rows:
        by_product[number_of(data)].append((data, gone))
    wrong = [f"a row is of no product: {data}" for data, _ in by_product.pop(None, [])]
    for number in sorted({*by_product, *offers}):
        listed, offer = [data for data, gone in by_product[number] if not gone], offers.get(number)
        if len(by_product[number]) > 1:
            wrong.append(f"{number}: its history is in {len(by_product[number])} rows")
        elif bool(listed) != bool(offer) or (listed and not shows(listed[0], offer)):
            stored = f"{_text(listed[0].get('price'))}, in_stock {listed[0].get('in_stock')}" if listed else "gone"
            wrong.append(f"{number}: stored as {stored}; truly {_state('listed' if offer else 'gone', offer)}")
    return [Finding("stored", explanation) for explanation in wrong]


def _views(offers, hidden):
    """What a watch may have seen of a product: an offer, None if it was absent, or UNREAD if it could not tell."""
    views = set(offers)
    if hidden:
        for offer in filter(None, offers):
            views |= {offer._replace(price=UNREAD), offer._replace(in_stock=UNREAD), Offer(UNREAD, UNREAD, offer.title)}
        views.add(UNREAD)
    return views


def _kind(belief, view):
    """The kind that an alert would have, or None if there can be none."""
    if view == UNREAD:
        return None
    if view is None:
        return "gone" if belief.state == "listed" else None
    return {"unknown": "new", "gone": "back", "listed": "changed"}[belief.state]


def _after(belief, view):
    if not isinstance(view, Offer):
        return belief._replace(state="gone") if _kind(belief, view) else belief
    seen = {name: value for name in ("price", "in_stock") if (value := getattr(view, name)) != UNREAD}
    if isinstance(view.price, Price):
        seen["abroad" if view.price.foreign else "home"] = view.price
    return belief._replace(state="listed", **seen)


def _call(rule, kind, belief, view):
    """Whether a rule calls for an alert."""
    if rule in ("new", "gone", "back") or kind in (None, "gone"):
        return MUST if rule == kind else NO
    price = view.price if isinstance(view.price, Price) else None
    if rule.startswith("price <"):
        return _crossing(belief, price, Decimal(rule.split()[-1])) if price else NO
    if kind == "new":
        return NO
    if rule == "price drops":
        return _drop(belief, price) if price else NO
    stock = _difference(belief.in_stock, view.in_stock)
    if rule == "changed":
        return max(stock, _price_change(belief, view.price))
    return stock if view.in_stock is {"back in stock": True, "sold out": False}[rule] else NO


def _difference(known, seen):
    """A value that is read for the first time may be told, but has not changed."""
    return NO if seen in (UNREAD, known) else MAY if known == UNREAD else MUST


def _price_change(belief, price):
    known = belief.price
    if not (isinstance(known, Price) and isinstance(price, Price)) or known == price:
        return _difference(known, price)
    # A watch knows no rates, so a change that comes with the other currency is due when the shop's own returns.
    comparable = known.foreign == price.foreign or not price.foreign
    return MUST if comparable and known.worth != price.worth else MAY


def _drop(belief, price):
    same, other = (belief.abroad, belief.home) if price.foreign else (belief.home, belief.abroad)
    if same and price.worth < same.worth:
        return MUST
    just_switched = other and not (isinstance(belief.price, Price) and belief.price.foreign == price.foreign)
    return MAY if just_switched and price.worth < other.worth else NO


def _crossing(belief, price, limit):
    """The limit is meant in the shop's own currency, but a bare number is documented to compare in the record's."""
    if price.amount >= limit:
        return NO
    if price.foreign:
        if belief.abroad:
            return MAY if belief.abroad.amount >= limit else NO
        return MAY if not belief.home or price.worth < limit <= belief.home.worth else NO
    if belief.home:
        return MUST if belief.home.amount >= limit else NO
    return MAY if belief.abroad else MUST


def _is_true(alert, belief, view):
    """Whether an alert's new values are those seen, and its old ones are those known."""
    new, old, changed = alert.new, alert.old or {}, alert.fields if alert.kind == "changed" else ()
    if view.price == UNREAD:
        price = "price" not in changed and (new.get("price") is None or _was_known(new["price"], belief))
    else:
        price = is_price(new.get("price"), view.price)
        price &= new.get("old_price") is None or is_price(new["old_price"], view.price, was=True)
    if view.in_stock == UNREAD:
        stock = "in_stock" not in changed and new.get("in_stock") in (None, belief.in_stock)
    else:
        stock = new.get("in_stock") is view.in_stock
    if "price" in changed:
        price &= belief.price != view.price and _was_known(old.get("price"), belief)
    if "in_stock" in changed:
        stock &= belief.in_stock == UNREAD or old.get("in_stock") is belief.in_stock is not view.in_stock
    return price and stock and _has_title(new, view)


def _has_title(record, offer):
    """The owner may have renamed the field, and a repair may have lost it."""
    return record.get("title", record.get("name")) in (offer.title, None)


def _was_known(value, belief):
    if value is None:
        return not isinstance(belief.price, Price)
    return any(is_price(value, price) for price in (belief.home, belief.abroad) if price)


def _unchanged_fields(alert):
    """The fields that an alert calls changed, though no event touches them.

    A column of badges, stock labels or cart links does follow the offer: it comes, goes or holds a stock label.
    """
    if alert.kind != "changed":
        return []
    follows_offer = OFFER_FIELDS.intersection(alert.fields)
    return [
        name
        for name in alert.fields
        if name not in OFFER_FIELDS
        and not (follows_offer and name not in ("title", "link", "sku") and _may_follow_offer(alert, name))
    ]


def _may_follow_offer(alert, name):
    old, new = alert.old.get(name), alert.new.get(name)
    return not all(isinstance(value, str) and any(map(str.isdigit, value)) for value in (old, new))


def _gist(alert):
    record = alert.new or {}
    return alert.kind, record.get("price"), record.get("in_stock")


def _text(value):
    return f"{value['amount']} {value['currency']}" if isinstance(value, dict) and "amount" in value else str(value)


def _state(state, offer):
    if state != "listed":
        return state
    price = f"{offer.price.amount} {offer.price.currency}" if isinstance(offer.price, Price) else f"price {offer.price}"
    if isinstance(offer, Belief) and offer.home and offer.home != offer.price:
        price += f" after {offer.home.amount} {offer.home.currency}"
    return f"({price}, in_stock {offer.in_stock})"
