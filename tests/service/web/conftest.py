import pytest
from django.core.cache import cache

from pagelog.practice import Shop, wrapper_text
from tests.service.web.people import person


@pytest.fixture(autouse=True)
def quick(settings, monkeypatch, request):
    """Slow work stays in this process, where the test's database and clock are, unless the test takes `environment`."""
    from pagelog.service.web import slow_requests

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.PAGELOG_BASE_URL = "http://testserver"
    cache.clear()
    if "environment" not in request.fixturenames:
        monkeypatch.setattr(slow_requests, "run_isolated", lambda function, *args, **kwargs: function(*args, **kwargs))


@pytest.fixture
def shop(monkeypatch):
    with Shop() as shop:
        shop.items = shop.items[:6]
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", shop.url)
        yield shop


@pytest.fixture
def admin(db):
    return person("admin", is_superuser=True)


@pytest.fixture
def ann(admin):
    return person("ann")


@pytest.fixture
def bob(admin):
    return person("bob")


@pytest.fixture
def watch(ann, shop, clock):
    """Ann's watch on the shop, after its first run."""
    return ann.watch(shop.url, wrapper=wrapper_text())
