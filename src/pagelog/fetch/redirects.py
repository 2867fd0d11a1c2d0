"""Builds the request that follows a redirect."""

from dataclasses import replace

from pagelog.fetch.http import HttpRequest, Response
from pagelog.fetch.urls import parse_url
from pagelog.page.urls import resolve

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_KEEP_METHOD = frozenset({307, 308})


def redirected(message: HttpRequest, response: Response) -> HttpRequest | None:
    """The next request, or None if this is no redirect."""
    if response.status not in _REDIRECTS or "location" not in response.headers:
        return None
    target = parse_url(resolve(message.url, response.headers["location"]))
    same_origin = target.site.origin == parse_url(message.url).site.origin
    if message.body is None:
        return replace(message, url=target.url, headers=message.headers if same_origin else {})
    if response.status in _KEEP_METHOD and (same_origin or _is_upgrade(message.url, target.url)):
        return replace(message, url=target.url)
    # A form may hold a password, so its body never goes to another site.
    return None if response.status in _KEEP_METHOD else HttpRequest(target.url, message.max_bytes)


def _is_upgrade(url: str, target: str) -> bool:
    return parse_url(target).site.origin == parse_url(url).site.origin.replace("http:", "https:", 1)
