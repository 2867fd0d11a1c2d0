"""Random edits to a shop, failed fetches and crashes, against a plain model of the alerts that are due."""

from contextlib import ExitStack, suppress
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from pagelog.service.alerts import delivery, webhook
from pagelog.service.runs import store
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing, history
from pagelog.service.watches.owners import operator
from tests.fetch.server import Reply
from tests.service.sites import BLOCKED, Hook, Site, stored, watching

PER_PAGE = 3
EDITS = st.lists(
    st.tuples(st.sampled_from([f"s{n}" for n in range(9)]), st.sampled_from([None, 15, 18, 25, 30])), max_size=3
)
FAULTS = [None, None, None, "down", "blocked", "page 2 down", "crash while saving", "crash after sending", "hook down"]


class Crash(BaseException):
    """Like a kill, nothing catches it."""


def crashing_after(function):
    def crash(*arguments):
        function(*arguments)
        raise Crash

    return crash


class Model:
    """What a careful person with a notebook would report, for the rules `new`, `gone`, `back` and `price < 20`."""

    def __init__(self, prices):
        self.prices, self.listed = dict(prices), set(prices)
        self.failures, self.was_empty, self.versions, self.due = 0, False, len(prices), []

    def fail(self):
        self.failures, self.was_empty = self.failures + 1, False
        self.due += [("broken", None)] * (self.failures == 3)

    def see(self, prices, complete):
        if complete:
            self.due += [("recovered", None)] * (self.failures >= 3)
            self.failures = 0
        else:
            self.fail()
        for sku, price in prices.items():
            kind = "new" if sku not in self.prices else "back" if sku not in self.listed else "changed"
            self.due += [(kind, sku)] * (kind != "changed" or price < 20 <= self.prices[sku])
            self.versions += kind != "changed" or price != self.prices[sku]
        gone = self.listed - set(prices) if complete and (prices or self.was_empty) else set()
        self.due += [("gone", sku) for sku in gone]
        self.versions += len(gone)
        self.prices, self.listed, self.was_empty = self.prices | prices, (self.listed | set(prices)) - gone, not prices


class Shopping(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.site, self.hook = self.stack.enter_context(Site(5, PER_PAGE)), self.stack.enter_context(Hook())
        rules = ["new or gone or back", "price < 20"]
        self.watch = watching(operator(), self.site, rules=rules, targets=[self.hook.target])
        self.model = Model(self.prices())

    def prices(self):
        return {sku: item["price"] for sku, item in self.site.items.items()}

    @rule(edits=EDITS, shuffle=st.none() | st.randoms(use_true_random=True), fault=st.sampled_from(FAULTS))
    def edit_and_run(self, edits, shuffle, fault):
        for sku, price in edits:
            self.site.add(sku, price) if price else self.site.items.pop(sku, None)
        if shuffle:
            self.site.items = dict(shuffle.sample(list(self.site.items.items()), len(self.site.items)))
        self.run(fault)

    @rule(faults=st.lists(st.sampled_from(FAULTS), min_size=1, max_size=3))
    def sell_out_for_a_while(self, faults):
        items, self.site.items = self.site.items, {}
        for fault in faults:
            self.run(fault)
        self.site.items = items

    def run(self, fault):
        pages = {
            "down": {"*": Reply(status=500)},
            "blocked": {"*": BLOCKED},
            "page 2 down": {"/page/2": Reply(status=500)},
        }
        self.site.instead, self.hook.refusals = pages.get(fault, {}), [503] * (fault == "hook down")
        with ExitStack() as patches, suppress(Crash):
            if fault == "crash while saving":
                patches.enter_context(patch.object(store, "raise_alerts", crashing_after(store.raise_alerts)))
            if fault == "crash after sending":
                patches.enter_context(patch.object(webhook, "send_alerts", crashing_after(webhook.send_alerts)))
            run_now(self.watch)
            delivery.send_pending(self.watch)

        if fault in ("down", "blocked"):
            self.model.fail()
        elif fault == "page 2 down" and len(self.site.items) > PER_PAGE:
            self.model.see(dict(list(self.prices().items())[:PER_PAGE]), complete=False)
        elif fault != "crash while saving":
            self.model.see(self.prices(), complete=True)

    @invariant()
    def the_database_agrees(self):
        alerts = [(alert.kind, alert.key or None) for alert in self.watch.alerts.all()]
        assert sorted(alerts, key=str) == sorted(self.model.due, key=str)
        prices = {key: data["price"]["amount"] for key, data in stored(self.watch).items()}
        assert prices == {sku: self.model.prices[sku] for sku in self.model.listed}
        assert history.versions(self.watch).count() == self.model.versions

    def teardown(self):
        self.hook.refusals = []
        delivery.send_pending(self.watch)
        raised = [str(uid) for uid in self.watch.alerts.order_by("pk").values_list("uid", flat=True)]
        editing.remove(self.watch)
        self.stack.close()
        assert list(dict.fromkeys(alert["id"] for alert in self.hook.alerts)) == raised


def test_the_alerts_are_those_that_are_due(db):
    run_state_machine_as_test(Shopping, settings=settings(max_examples=8, stateful_step_count=12))
