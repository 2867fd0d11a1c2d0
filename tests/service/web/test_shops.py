import pytest

from pagelog.errors import UsageError
from pagelog.practice import wrapper_text
from pagelog.service import jobs
from pagelog.service.models import Source, Watch
from pagelog.service.web.models import Shop
from pagelog.service.web.shops import template_of
from tests.service.web.people import PASSWORD, run, said, texts


@pytest.fixture
def searches(ann, shop, clock):
    """The path at which searches are saved on Ann's public shop."""
    shop.add("Paper lamp", 20)
    new = {
        "name": "Larch",
        "url": shop.url + "?q={query}",
        "example": "lamp",
        "wrapper": wrapper_text(),
        "public": True,
    }
    return f"/shops/{ann.api('post', '/shops', new).json()['id']}/searches"


def search(person, path, query):
    return Watch.objects.get(pk=person.api("post", path, {"query": query}).json()["id"])


@pytest.mark.parametrize(
    ("url", "example", "template"),
    [
        ("https://s.example/?q=lamp&page=1", "Lamp", "https://s.example/?q={query}&page=1"),
        ("https://s.example/?q=desk+lamp", "desk  lamp", "https://s.example/?q={query:+}"),
        ("https://s.example/s/desk-lamp/k0", "desk lamp", "https://s.example/s/{query:-}/k0"),
        ("https://s.example/?q=cr%C3%A8me%20pot", "crème pot", "https://s.example/?q={query}"),
        ("https://s.example/?q=crème", "crème", "https://s.example/?q={query}"),
        ("https://lamp.example/?q=lamp", "lamp", "https://lamp.example/?q={query}"),
        ("https://s.example/?q=lamps", "lamp", None),
        ("https://{query}.example/", "lamp", None),
        ("https://s.example/?q={query}&in={place}", "lamp", None),
    ],
)
def test_the_keywords_place_is_found_in_an_address(url, example, template):
    if template:
        assert template_of(url, example) == template
    else:
        with pytest.raises(UsageError):
            template_of(url, example)


def test_a_shop_is_defined_once_and_others_type_keywords(ann, bob, shop):
    for name in ("Paper lamp", "Globe lamp", "Clip lamp"):
        shop.add(name, 20)
    ann.submit(ann.post("/shops/new", url=shop.url + "?q=lamp", example="lamp"), "Save the shop", name="Larch")
    page = bob.submit(bob.get("/shops"), "Watch", query="teapot", most="30")
    jobs.tick()
    watch = page.context["watch"]
    assert (watch.name, watch.rules) == ("teapot at Larch", ["price <= 30"])
    assert texts(bob.get(f"/watches/{watch.pk}"), "a.main") == ["Cast iron teapot"]


def test_a_search_with_no_results_yet_can_be_saved(bob, shop, searches):
    run(watch := search(bob, searches, "apron"))
    shop.add("Linen apron", 20)
    run(watch)
    assert [alert.kind for alert in watch.alerts.all()] == ["new"]


def test_equal_searches_are_fetched_once_and_nobody_sees_the_other(ann, bob, shop, searches, clock):
    first = search(ann, searches, "Lamp")
    jobs.tick()
    shop.set_price("LW-101", "41.00")
    run(first)
    clock.advance(hours=1)
    shop.requests.clear()
    second = search(bob, searches, " lamp ")
    assert not shop.requests and Source.objects.count() == 1
    record = second.source.records.get(key__contains="LW-101").pk
    for tail in ("", "/runs", "/alerts", "/wrapper", "/edit", f"/records/{record}"):
        words = said(bob.get(f"/watches/{second.pk}{tail}"))
        assert not any(hint in words for hint in ("ann@", "48.00", "12:00", "hour ago")), tail
    clock.advance(hours=13)
    shop.set_price("LW-101", "39.00")
    jobs.tick()
    assert [path for path, _ in shop.requests].count("/?q=lamp") == 1
    assert (first.alerts.count(), second.alerts.count()) == (2, 1)


def test_only_the_definer_changes_how_a_shop_is_read_and_all_its_searches_follow(ann, bob, searches):
    own, other = search(ann, searches, "lamp"), search(bob, searches, "mug")
    edited = wrapper_text() + "% edited\n"
    for change in ({"wrapper": edited}, {"key": ["link"]}, {"keep_days": 1}, {"max_pages": 1}):
        assert bob.api("patch", f"/watches/{other.pk}", change).status_code == 403
    for action in ("accept", "refuse", "wrappers/1/restore"):
        assert bob.api("post", f"/watches/{other.pk}/{action}").status_code == 403
    assert bob.api("delete", searches.removesuffix("/searches")).status_code == 403
    ann.api("patch", f"/watches/{own.pk}", {"wrapper": edited})
    search(bob, searches, "vase")
    assert [source.wrapper_text for source in Source.objects.all()] == [edited] * 3


def test_after_a_redesign_a_new_search_starts_from_the_repaired_wrapper(ann, bob, shop, searches, clock):
    run(first := search(ann, searches, "a"))
    clock.advance(days=1)
    shop.redesigned = True
    run(first)
    run(second := search(bob, searches, "mug"))
    assert second.source.count == 1


def test_searches_outlive_their_shop_and_its_definer(admin, ann, bob, searches):
    watch = search(bob, searches, "lamp")
    ann.submit(ann.get(searches.replace("searches", "edit")), "Remove the shop")
    assert bob.api("post", searches, {"query": "mug"}).status_code == 404
    ann.post("/accounts/delete/", password=PASSWORD)
    run(watch)
    assert (watch.source.count, Shop.objects.get().owner) == (2, admin.user)
