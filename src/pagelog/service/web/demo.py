"""`pagelog serve --demo`: a watch on the practice shop, with a history and with prices that move."""

import random
import time
from datetime import timedelta
from decimal import Decimal

from django.db.models import F
from django.utils import timezone

from pagelog.practice import Item, Shop, wrapper_text
from pagelog.service.models import Alert, Run, StoredRecord, Version, Watch, WrapperVersion
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing
from pagelog.service.watches.owners import operator
from pagelog.service.web import models

DAYS_OF_HISTORY = 8
MOVES_A_DAY = 10
MOVE_SECONDS = 40
SCHEDULE = "30s"
LOWEST, HIGHEST = 75, 115  # percent of an item's first price
_TIMES = {
    Watch: ("created_at",),
    WrapperVersion: ("created_at",),
    Run: ("started_at", "finished_at"),
    StoredRecord: ("first_seen_at", "changed_at"),
    Version: ("created_at",),
    Alert: ("created_at",),
}


class Demo:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self._random = random.Random(3)
        self._first_prices = {item.sku: item.price for item in shop.items if item.price}

    def prepare(self) -> Watch:
        """Watch the shop through some days. The runs are real, and only their dates are set back."""
        rules = ["new", "gone", "price changes"]
        watch = editing.add(
            operator(), "Practice shop", self.shop.url, wrapper=wrapper_text(), schedule=SCHEDULE, rules=rules
        )
        for days_left in reversed(range(DAYS_OF_HISTORY)):
            run_now(watch)
            for model, fields in _TIMES.items():
                model._default_manager.update(**{field: F(field) - timedelta(days=1) for field in fields})
            for sku in self._random.sample(list(self._first_prices), MOVES_A_DAY if days_left else 0):
                self._move(sku)
        run_now(watch)
        reading = {"url": self.shop.url + "?q={query}", "wrapper_text": wrapper_text(), "edited_at": timezone.now()}
        models.Shop.objects.create(owner=operator(), name="Practice shop", **reading)
        return watch

    def keep_moving(self) -> None:
        while True:
            time.sleep(MOVE_SECONDS)
            self._move(self._random.choice(list(self._first_prices)))

    def cut_a_price(self) -> Item:
        """Reduce the price of one of the first items, which are in view."""
        item = self._random.choice([item for item in self.shop.items if item.price][:3])
        return self.shop.set_price(item.sku, _share(item.price or Decimal(), 80))

    def _move(self, sku: str) -> None:
        self.shop.set_price(sku, _share(self._first_prices[sku], self._random.randint(LOWEST, HIGHEST)))


def _share(price: Decimal, percent: int) -> Decimal:
    """Rounded to five pence."""
    return max(1, round(price * percent / 5)) * Decimal("0.05")
