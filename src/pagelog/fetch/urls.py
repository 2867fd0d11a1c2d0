"""URL parsing for requests. Every policy and the connection use the same parsed parts, so they cannot disagree."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from pagelog.fetch.errors import FetchError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*\.?|[0-9a-f.]*:[0-9a-f:.]+")
_URL = re.compile(r"([^:/?#]*:(?://[^/?#]*)?)?([^#]*)")
# The characters that browsers do not escape. Escaping them would break signed links.
_KEPT = "%!$&'()*+,/:;=?@[]^|~"


class SiteAddress(NamedTuple):
    """The part of a URL before its path."""

    origin: str  # as a browser writes it, with no default port
    host: str
    port: int
    login: tuple[str, str] | None  # from `user:password@`

    @property
    def host_and_port(self) -> str:
        return f"{_bracketed(self.host)}:{self.port}"


class ParsedUrl(NamedTuple):
    site: SiteAddress
    url: str  # encoded, with no login or fragment


def parse_url(url: str) -> ParsedUrl:
    """Parse a URL. Raises a FetchError unless it is a valid `http` or `https` URL."""
    parts = _URL.match(url.strip())
    assert parts  # both groups may be empty
    try:
        site = _parse_site(parts[1] or "")
        target = quote(parts[2], _KEPT, errors="surrogateescape")
    except ValueError as error:
        raise FetchError(f"Not a usable URL: {error}.", url, "refused") from error
    return ParsedUrl(site, site.origin + (target if target.startswith("/") else f"/{target}"))


@lru_cache(maxsize=1024)
def _parse_site(start: str) -> SiteAddress:
    parts = urlsplit(start)
    if parts.scheme not in _DEFAULT_PORTS:
        raise ValueError("only http:// and https:// are followed")
    host = _ascii(parts.hostname or "")
    if not _HOST.fullmatch(host):
        raise ValueError("it has no valid host name")
    default = _DEFAULT_PORTS[parts.scheme]
    port = default if parts.port is None else parts.port
    origin = f"{parts.scheme}://{_bracketed(host)}" + ("" if port == default else f":{port}")
    login = None if parts.username is None else (unquote(parts.username), unquote(parts.password or ""))
    return SiteAddress(origin, host, port, login)


def _ascii(host: str) -> str:
    if host.isascii():
        return host
    from yarl import URL

    return URL.build(scheme="http", host=host).raw_host or ""


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
