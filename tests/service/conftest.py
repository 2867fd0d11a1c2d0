"""Django for the service's tests. PAGELOG_TEST_DATABASE picks the database: sqlite, postgresql or mariadb."""

import atexit
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from importlib import import_module
from urllib.parse import urlsplit

import django
import pytest
from django.conf import settings
from django.utils import timezone

from tests.service.mailbox import Mailbox


def configure():
    """A process has one set of settings, so all tests get the web app's, which extend the core's."""
    home = tempfile.mkdtemp(prefix="pagelog-home-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ["PAGELOG_HOME"] = home
    for name in ("DATABASE_URL", "EMAIL_URL", "BROKER_URL", "BASE_URL", "ALLOW_HOSTS"):
        os.environ.pop(f"PAGELOG_{name}", None)
    core = import_module("pagelog.service.settings")
    module = import_module("pagelog.service.web.settings")
    values = {name: value for name, value in vars(module).items() if name.isupper()}

    vendor = os.environ.get("PAGELOG_TEST_DATABASE", "sqlite")
    database = core.database(None if vendor == "sqlite" else os.environ[f"PAGELOG_TEST_{vendor.upper()}_URL"])
    # SQLite gets a file, so that threads and other processes can share it.
    name = f"{home}/test.sqlite3" if vendor == "sqlite" else f"pagelog_test_{os.getpid()}"
    database.setdefault("TEST", {})["NAME"] = name
    settings.configure(**values | {"DATABASES": {"default": database}})
    django.setup()


if not settings.configured:
    configure()


class Clock:
    def __init__(self):
        self.now = datetime(2027, 1, 4, 12, tzinfo=UTC)

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def owner(db):
    from pagelog.service.watches.owners import operator

    return operator()


@pytest.fixture
def smtp(settings):
    with Mailbox() as mailbox:
        settings.PAGELOG_EMAIL_URL = mailbox.url
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
        yield mailbox


@pytest.fixture
def environment(transactional_db, monkeypatch):
    """Points child processes at the test's database."""
    from django.db import connection

    name, vendor = connection.settings_dict["NAME"], os.environ.get("PAGELOG_TEST_DATABASE", "sqlite")
    if vendor == "sqlite":
        url = f"sqlite:///{name}"
    else:
        url = urlsplit(os.environ[f"PAGELOG_TEST_{vendor.upper()}_URL"])._replace(path=f"/{name}").geturl()
    monkeypatch.setenv("PAGELOG_DATABASE_URL", url)
    return os.environ


@pytest.fixture
def site():
    from tests.service.sites import Site

    with Site() as site:
        yield site


@pytest.fixture
def hook():
    from tests.service.sites import Hook

    with Hook() as hook:
        yield hook
