"""The flags of every command that fetches."""

import re
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pagelog.fetch.settings import DELAY, MAX_PAGES, Settings

_DEFAULTS = Settings()
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmg])i?)?b?\s*", re.IGNORECASE)
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}

Pairs = tuple[tuple[str, str], ...]


def pairs(separator: str) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], Pairs]:
    """A callback for a repeated option, such as NAME=VALUE. Its error does not repeat a value, which may be secret."""

    def split(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Pairs:
        parts = [text.partition(separator) for text in given]
        if not all(name.strip() and found for name, found, _ in parts):
            raise click.BadParameter(f"write it as NAME{separator}VALUE")
        return tuple((name.strip(), value.strip()) for name, _, value in parts)

    return split


def _cookies(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Pairs:
    """Parse --cookie. It also takes a whole Cookie header, as copied from a browser."""
    return pairs("=")(context, option, tuple(part for text in given for part in text.split(";") if part.strip()))


def _auth(context: click.Context, option: click.Parameter, given: str | None) -> tuple[str, str] | None:
    if given is None:
        return None
    user, colon, password = given.partition(":")
    return user, password if colon else click.prompt(f"Password for {user}", hide_input=True, err=True)


def _size(context: click.Context, option: click.Parameter, given: str) -> int:
    if not (size := _SIZE.fullmatch(given)):
        raise click.BadParameter("write a number of bytes, or one such as 500K or 64M")
    return int(float(size[1]) * _UNITS[(size[2] or "").lower()])


def _set(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> frozenset[str]:
    return frozenset(given)


def _negated(context: click.Context, option: click.Parameter, given: bool) -> bool:
    return not given


def _limit(flag: str, kind: type, help: str) -> Callable[[Any], Any]:
    default = getattr(_DEFAULTS, flag[2:].replace("-", "_"))
    metavar = "N" if kind is int else "SECONDS"
    return click.option(flag, type=kind, default=default, show_default=True, metavar=metavar, help=help)


_OPTIONS = (
    _limit("--max-pages", int, f"Stop after this many pages.  [default: {MAX_PAGES} for each URL]"),
    _limit("--delay", float, f"Time between requests to a host.  [default: {DELAY}; 0 on loopback]"),
    _limit("--concurrency", int, "Requests at a time to a host."),
    _limit("--timeout", float, "Time for one try of a page."),
    _limit("--tries", int, "Tries for a page whose failure may pass."),
    _limit("--backoff", float, "The wait after a first failure. It doubles."),
    _limit("--max-wait", float, "The longest wait that a site may ask for."),
    _limit("--max-redirects", int, "Redirects for one page."),
    click.option(
        "--max-bytes",
        default=f"{_DEFAULTS.max_bytes >> 20}M",
        show_default=True,
        callback=_size,
        metavar="SIZE",
        help="A page's size after decompression.",
    ),
    click.option(
        "-H",
        "--header",
        "headers",
        multiple=True,
        callback=pairs(":"),
        metavar="NAME:VALUE",
        help="A header for the source's own origin.",
    ),
    click.option(
        "--cookie", "cookies", multiple=True, callback=_cookies, metavar="NAME=VALUE", help="A cookie, likewise."
    ),
    click.option("--auth", callback=_auth, metavar="USER[:PASSWORD]", help="Basic authentication, likewise."),
    click.option("--user-agent", metavar="TEXT", help="Name yourself to sites.  [default: Pagelog/VERSION]"),
    click.option("--proxy", metavar="URL", help="Fetch through this HTTP proxy."),
    click.option(
        "--cache",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="FOLDER",
        help="Keep pages here, and fetch none of them again.",
    ),
    click.option(
        "--allow-host", "allowed", multiple=True, callback=_set, metavar="HOST:PORT", help="Allow a non-public host."
    ),
    click.option("--ignore-robots", "robots", is_flag=True, callback=_negated, help="Do not read robots.txt."),
    click.option("--insecure", "verify_tls", is_flag=True, callback=_negated, help="Do not verify TLS certificates."),
    click.option("--render/--no-render", default=None, help="Load pages in Chromium, and run their scripts."),
    click.option("--wait-for", metavar="SELECTOR", help="Render, and wait until this is on the page."),
    click.option("--scroll/--no-scroll", help="Render, and scroll down until nothing new comes."),
    click.option("--click", metavar="SELECTOR", help="Render, and click this until nothing new comes."),
    _limit("--max-rounds", int, "Scrolls and clicks for one page."),
    click.option(
        "--ignore-request",
        "ignored_requests",
        multiple=True,
        metavar="TEXT",
        help="A rendered page's request may fail or hang if its URL holds this.",
    ),
)


def fetch_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which gets them as one argument, `settings`."""

    @wraps(command)
    def with_settings(*arguments: Any, **options: Any) -> Any:
        chosen = {field.name: options.pop(field.name) for field in fields(Settings) if field.name in options}
        return command(*arguments, settings=Settings(**chosen), **options)

    for option in reversed(_OPTIONS):
        option(with_settings)
    return with_settings
