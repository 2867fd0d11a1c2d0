"""An account holder's watch on a site that needs a login or a browser."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pagelog.service.models import Watch
from tests.chromium import chromium_path
from tests.fetch.members import PASSWORD, USER, WRAPPER, MembersShop
from tests.service.passes import once
from tests.service.web.people import run, texts

LOGIN = {"param-user": USER, "secret-SHOP_PASSWORD": PASSWORD}


@pytest.fixture
def shop(monkeypatch):
    with MembersShop() as shop:
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", shop.url())
        monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)  # the server's, which no account holder may use
        yield shop


@once
def test_the_form_asks_for_the_login_and_keeps_the_browser_switch(ann, shop):
    chromium_path()
    upload = SimpleUploadedFile("shop.elog", WRAPPER.encode())
    page = ann.submit(ann.get("/watches/new"), "Find the records", url=shop.url(), upload=upload, click="#more")
    assert "SHOP_PASSWORD" in texts(page, "label") and not shop.seen
    ann.submit(ann.submit(page, "Find the records", **LOGIN), "Save the watch")
    source = Watch.objects.get().source
    assert (source.options["click"], source.secrets) == ("#more", {"SHOP_PASSWORD": PASSWORD})
    shop.seen.clear()
    ann.submit(ann.get(f"/watches/{source.watches.get().pk}/edit"), "Save", name="Lamps")
    assert Watch.objects.get(name="Lamps").source.options == source.options and not shop.seen


def test_a_password_is_given_and_changed_but_never_shown(ann, shop, clock):
    given = {"wrapper": WRAPPER, "params": {"user": USER}}
    refused = ann.api("post", "/watches", {"name": "Shop", "url": shop.url("/list?from=0"), **given})
    assert refused.status_code == 400 and not shop.attempts
    watch = ann.watch(shop.url("/list?from=0"), secrets={"SHOP_PASSWORD": PASSWORD}, **given)
    page = ann.get(f"/watches/{watch.pk}/edit")
    assert b"c0rrect" not in page.content + ann.api("get", f"/watches/{watch.pk}").content
    shop.password = "new"
    ann.submit(page, "Save", **{"secret-SHOP_PASSWORD": "new"})
    run(watch)
    assert (watch.status, shop.attempts[-1]["password"]) == ("ok", "new")
    assert ann.api("patch", f"/watches/{watch.pk}", {"options": {"proxy": shop.url()}}).status_code == 422
