"""The simulated shop's server: it draws the truth in a theme, and lets the active disturbances spoil that."""

import threading
from collections import Counter
from hashlib import blake2b
from urllib.parse import parse_qs, urlsplit

from tests.fetch.server import Reply, Server
from tests.simulation.themes import Card
from tests.simulation.truth import NUMBER

LIST = "/shop"
LINK_FORMS = ["/product/item-{}/", "/p/{}", "/shop/goods/{}.html", "/detail.php?article={}"]


def with_query(url, query):
    return f"{url}{'&' if '?' in url else '?'}{query}"


class Site(Server):
    def __init__(self, setup, truth):
        super().__init__()
        self.setup, self.truth, self.words = setup, truth, truth.language
        self.theme, self.link_form = setup.theme(self.words), setup.link_form
        self.routes, self.lock = self, threading.Lock()
        self.disturb([])

    def disturb(self, disturbances):
        """Begin a run. Its `moments` are the states of the truth during it."""
        self.disturbances, self.fetches, self.moments = disturbances, Counter(), [self.truth.offers()]
        self.hides_list, self.hidden = False, set()  # what the disturbances have really kept from view
        self.seen.clear()

    @property
    def last_page(self):
        return max(1, -(-len(self.truth.listed) // self.setup.page_size))

    def token(self, *parts):
        """Letters that differ at each fetch of a page, and are the same whenever the seed is run."""
        digest = blake2b(repr((self.setup.seed, self.truth.run, self.fetch, parts)).encode(), digest_size=12).digest()
        return "".join("abcdefghkmnpqrstuvwxyz4589"[byte % 26] for byte in digest)

    def get(self, path, default):
        with self.lock:
            url = urlsplit(path)
            self.fetches[path] += 1
            self.fetch = path, self.fetches[path]
            if url.path == LIST:
                reply = self._list(int(parse_qs(url.query).get("page", ["1"])[0]))
            elif (found := NUMBER.search(path)) and int(found[0]) in self.truth.products:
                reply = self._through("detail", self.theme.detail_page(self.card(int(found[0]))), int(found[0]))
            else:
                return default
            return Reply(reply, headers={"Content-Type": "text/html; charset=utf-8"}) if type(reply) is str else reply

    def _through(self, hook, value, *arguments):
        for disturbance in self.disturbances:
            value = getattr(disturbance, hook)(value, *arguments)
        return value

    def _list(self, page):
        for disturbance in self.disturbances:
            disturbance.before(page)
        if page > self.last_page and self.setup.ends_with_404:
            return Reply(self.theme.notice_page(self.words.error), 404)
        html = self.list_page(page)
        replies = (disturbance.instead(html, page) for disturbance in self.disturbances if page <= self.last_page)
        if (reply := next(filter(None, replies), None)) is None:
            return html
        self.hides_list = True
        return reply

    def list_page(self, page):
        order, start = self._through("order", self.truth.listed), (page - 1) * self.setup.page_size
        numbers = order[start : start + self.setup.page_size]
        if not numbers:
            return self.theme.notice_page(self.words.empty, self.words.no_results * (self.setup.counts and not order))
        cards = [self._through("card", self.card(number), page, start + n + 1) for n, number in enumerate(numbers)]
        drawn = [self._through("markup", self.theme.card(card), card) for card in cards]
        count = self.words.count.format(start + 1, start + len(numbers), len(order)) * self.setup.counts
        return self.theme.list_page(drawn, count, self._pager(page))

    def _pager(self, page):
        def link(number):
            there = 1 <= number <= self.last_page and number != page
            return self._through("pager_link", f"{LIST}?page={number}") if there else ""

        if self.setup.pager == "numbers":
            return self.theme.pager("", [(n, link(n)) for n in range(1, self.last_page + 1) if self.last_page > 1], "")
        return self.theme.pager(link(page - 1), [], link(page + 1))

    def card(self, number):
        (price, in_stock, title), words = self.truth.offer(number), self.words
        return Card(
            number,
            title,
            link=self.link_form.format(number),
            image=f"/media/{self.theme.name.lower()}/{number}.jpg",
            price=words.price((price.amount, price.currency)) if price else "",
            was=words.price((price.was, price.currency)) if price and price.was else "",
            in_stock=in_stock,
            stock=words.in_stock if in_stock else words.sold_out,
            sku=f"NW-{number}" * self.setup.skus,
            age="",
        )
