"""The keys `urls`, `details`, `site` and `text`."""

import pytest
import yaml

from pagelog.service.models import Watch
from tests.documents import CLAUSES, terms
from tests.fetch.server import Server
from tests.learning.discovery.test_details import SITE
from tests.learning.discovery.whole_shops import NAMES, Shopify
from tests.service.commands.test_commands import pagelog
from tests.service.sites import stored
from tests.service.watch_files.test_apply import everything, export


def test_each_is_applied_once_and_survives_an_export(given):
    with Shopify() as shop, Server(SITE | {"/terms": terms()}) as other:
        watches = [
            {"name": "many", "urls": [shop.url(shop.product(name)) for name in NAMES[:3]]},
            {"name": "jobs", "url": other.url("/jobs/"), "details": True},
            {"name": "shop", "url": shop.url(), "site": True},
            {"name": "terms", "url": other.url("/terms"), "text": True},
            {"name": "fees", "url": other.url("/terms"), "text": "article p"},
        ]
        given("apply", yaml.safe_dump(watches))
        pagelog("watch", "run")
        read = {watch.name: list(stored(watch).values()) for watch in Watch.objects.all()}
        assert [len(read[watch["name"]]) for watch in watches] == [3, 9, len(NAMES), 1, 1]
        assert read["jobs"][0]["team"] and read["fees"][0]["text"].splitlines() == list(CLAUSES.values())

        before, exported, requests = everything(), export(), len(shop.seen + other.seen)
        for text in (yaml.safe_dump(watches), exported):
            given("apply", text)
            assert (everything(), len(shop.seen + other.seen)) == (before, requests)

        for watch in watches:
            pagelog("watch", "remove", watch["name"], "--yes")
        given("apply", exported)
        assert export() == exported


def test_a_watch_goes_from_one_address_to_many_and_back(given):
    with Shopify() as shop:
        urls = [shop.url(shop.product(name)) for name in NAMES[:3]]
        for where in ({"url": urls[0]}, {"urls": urls}, {"urls": urls[1:]}, {"url": urls[2]}):
            given("apply", yaml.safe_dump([{"name": "wishes", **where}]))
            pagelog("watch", "run", "wishes")
            watch = Watch.objects.get()
            assert (set(stored(watch)), watch.alerts.count()) == (set(where.get("urls") or [where["url"]]), 0)


@pytest.mark.parametrize("keys", ["text: true, site: true", "details: true, site: true", "details: true, text: p"])
def test_two_things_to_read_are_a_mistake_in_the_file(given, site, keys):
    said = given("apply", f"- {{name: a, url: '{site.url()}', {keys}}}", status=2)
    assert "not both" in said and "line 1" in said and not site.seen
