"""What is true of the shop, and the random events that change it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

NUMBER = re.compile(r"(?<!\d)73\d{4}(?!\d)")  # a product's, in its link, SKU and image
LOWEST, HIGHEST = 30, 300  # first prices, in the language's steps
FEWEST, MOST = 5, 45  # listed products
WEIGHTS = {"new": 3, "gone": 4, "back": 2, "reprice": 6, "sale": 2, "stock": 4, "hide_price": 1}


class Price(NamedTuple):
    amount: Decimal
    currency: str
    worth: Decimal  # in the shop's own currency
    was: Decimal | None = None  # before a sale
    foreign: bool = False


class Offer(NamedTuple):
    price: Price | None
    in_stock: bool
    title: str


@dataclass
class Product:
    number: int
    title: str
    steps: int
    in_stock: bool
    added: int  # the hour
    steps_before_sale: int | None = None
    price_returns: int = 0  # the run until which it shows no price


class Truth:
    def __init__(self, random, language, count, growing, late_twins):
        """Some products share a title. Without `late_twins`, only those that are listed from the start do."""
        self.random, self.language, self.late_twins = random, language, late_twins
        self.weights = WEIGHTS | ({"new": 6} if growing else {})
        self.products, self.listed, self.cleared = {}, [], []
        self.run = self.hour = self.events = self.refilled_at = 0
        self.foreign_runs = range(0)
        self.log = []  # this run's events
        for _ in range(count):
            self.new()
        for product in self.products.values():
            product.added -= random.randrange(100)

    def offer(self, number):
        product, foreign = self.products[number], self.run in self.foreign_runs
        if product.price_returns > self.run:
            return Offer(None, product.in_stock, product.title)
        money = self.language.money
        was = product.steps_before_sale and money(product.steps_before_sale, foreign)[0]
        price = Price(*money(product.steps, foreign), money(product.steps)[0], was, foreign)
        return Offer(price, product.in_stock, product.title)

    def offers(self):
        """The listed products as they are at this moment."""
        return {number: self.offer(number) for number in self.listed}

    def advance(self, hours, calm):
        """Go on to the next run. Some runs have no event before them, since a watch takes a shorter way then."""
        self.run, self.hour, self.log = self.run + 1, self.hour + hours, []
        if self.cleared and (calm or self.run >= self.refilled_at):
            self.happen("refill")
        if calm or self.cleared or self.random.random() < 0.1:
            return
        if self.random.random() < 0.015:
            self.happen("clear")
            return
        if not self.foreign_runs and self.random.random() < 0.015:
            self.happen("switch_currency")
        for name in self.random.choices(list(self.weights), list(self.weights.values()), k=self.random.randint(2, 9)):
            self.happen(name)

    def happen(self, name, *arguments):
        """An event gives what it touched, or nothing if it cannot happen now."""
        if touched := getattr(self, name)(*arguments):
            self.events += 1
            self.log.append(f"{name} {touched}")

    def new(self, place=None):
        if len(self.listed) >= MOST:
            return None
        random, language = self.random, self.language
        number = 730_000 + 23 * len(self.products) + random.randrange(23)
        title = f"{random.choice(language.things.split('|'))} {random.choice(language.makes.split('|'))}"
        if self.listed and (self.late_twins or not self.run) and random.random() < 0.1:
            title = random.choice(list(self.products.values())).title
        elif any(title == product.title for product in self.products.values()):
            title += f" {len(self.products)}"
        steps = random.randint(LOWEST, HIGHEST)
        self.products[number] = Product(number, title, steps, random.random() < 0.8, self.hour - 1)
        self.listed.insert(random.choice([0, len(self.listed)]) if place is None else place, number)
        return number

    def gone(self, number=None):
        if len(self.listed) <= FEWEST:
            return None
        number = number or self._any().number
        self.listed.remove(number)
        return number

    def back(self):
        absent = [number for number in self.products if number not in self.listed]
        if not absent or len(self.listed) >= MOST:
            return None
        number = self.random.choice(absent)
        self.listed.insert(self.random.randint(0, len(self.listed)), number)
        return number

    def reprice(self):
        product = self._any()
        move = self.random.choice([-1, 1]) * self.random.randint(1, 60)
        product.steps += move if product.steps + move > 10 else abs(move)
        product.steps_before_sale = None
        return product.number

    def sale(self):
        product = self._any()
        if product.steps_before_sale:
            product.steps, product.steps_before_sale = product.steps_before_sale, None
        else:
            product.steps, product.steps_before_sale = product.steps * self.random.randint(5, 9) // 10, product.steps
        return product.number

    def stock(self):
        product = self._any()
        product.in_stock = not product.in_stock
        return product.number

    def hide_price(self):
        product = self._any()
        product.price_returns = self.run + self.random.randint(1, 3)
        return product.number

    def switch_currency(self):
        self.foreign_runs = range(self.run, self.run + self.random.randint(1, 4))
        return self.language.foreign

    def clear(self):
        self.cleared, self.listed, self.refilled_at = self.listed, [], self.run + self.random.randint(1, 5)
        return "all"

    def refill(self):
        self.listed, self.cleared = self.cleared[: max(FEWEST, len(self.cleared) - 3)], []
        return len(self.listed)

    def _any(self):
        return self.products[self.random.choice(self.listed)]
