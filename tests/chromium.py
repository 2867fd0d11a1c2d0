"""The Chromium on PATH, through Playwright. Its pages reach only the loopback servers that a test names."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Routes see neither redirects nor preconnects. With this, no other name or address resolves at all.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000


def chromium_path():
    """Without a Chromium the test is skipped, but in CI it fails."""
    if path := shutil.which("chromium") or shutil.which("chromium-browser"):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")


@contextmanager
def chromium():
    """A browser. Playwright keeps an event loop on this thread, where Django's ORM then refuses to work."""
    from playwright.sync_api import expect, sync_playwright

    path = chromium_path()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


@contextmanager
def tab(browser, *servers, **options):
    """A page in a fresh context, with Playwright's options for one.

    `page.blocked` lists the requests to anything but the servers, and `page.errors` its uncaught errors and what the
    Content-Security-Policy refused.
    """
    origins = {urlsplit(url)[:2] for url in servers}
    assert all(place.startswith("127.0.0.1:") for _, place in origins)
    with browser.new_context(service_workers="block", **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.blocked, page.errors = [], []

        def block(route):
            page.blocked.append(route.request.url)
            route.abort()

        context.route(lambda url: urlsplit(url)[:2] not in origins, block)
        context.route_web_socket("**", lambda socket: page.blocked.append(socket.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and page.errors.append(line.text))
        yield page
