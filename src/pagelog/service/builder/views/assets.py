"""The frame that shows a page, and the page's styles, images and fonts, which the server fetches through the guard."""

import mimetypes
import re
import secrets
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET

from pagelog.errors import PagelogError
from pagelog.fetch import Response
from pagelog.fetch.sync import send
from pagelog.service.builder import drafts
from pagelog.service.builder.local_drafts import local_drafts
from pagelog.service.builder.models import Draft
from pagelog.service.builder.view_models.page_copy import rewrite_css
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import TooManyRequests

SECONDS = 6
LARGEST = 8 * 2**20
AT_ONCE = 8  # together with the slots for slow requests, this leaves the server some free threads
AT_ONCE_FOR_ONE = 6  # as many as a browser asks for

FRAME_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src {0} data: 'unsafe-inline'; img-src {0} data:; "
    "font-src {0} data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
# An SVG image could run scripts if its URL were opened directly.
ASSET_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

_SHOWN = re.compile(r"text/css|(image|font)/[\w.+-]+", re.ASCII)
_OPAQUE = re.compile(r"(application|binary)/([\w.-]*(font|woff)[\w-]*|octet-stream)|", re.ASCII)
_loading: Counter[int] = Counter()
_lock = threading.Lock()


def prefix_of(draft: Draft) -> str:
    """The URL prefix of a draft's assets. Its token keeps other sites from making the server fetch for them."""
    return reverse("builder-asset", args=[draft.pk, draft.token])


@require_GET
def frame(request: AuthenticatedRequest, work: int) -> HttpResponse:
    """The empty document that the copy is built in, in quirks mode if the page is."""
    policy = FRAME_POLICY.format(request.get_host() + prefix_of(drafts.owned_draft(request, work)))
    doctype = "" if "quirks" in request.GET else "<!doctype html>"
    return HttpResponse(f"{doctype}<title>Page</title>", headers={"Content-Security-Policy": policy})


@require_GET
def asset(request: AuthenticatedRequest, work: int, key: str) -> HttpResponse:
    draft, url = drafts.owned_draft(request, work), request.GET.get("u", "")
    if not secrets.compare_digest(key.encode(), draft.token.encode()):
        raise Http404
    try:
        found = _fetched(draft, url) if "://" in url else _local_file(draft, url)
    except (PagelogError, OSError):
        found = None
    if found is None or not (_SHOWN.fullmatch(found.media_type) or _OPAQUE.fullmatch(found.media_type)):
        return HttpResponse(status=404)
    body, kind = found.body, found.media_type if _SHOWN.fullmatch(found.media_type) else "application/octet-stream"
    if kind == "text/css":
        body, kind = (
            rewrite_css(body.decode(errors="replace"), prefix_of(draft), found.url).encode(),
            f"{kind}; charset=utf-8",
        )
    headers = {"Content-Security-Policy": ASSET_POLICY, "Cache-Control": "private, max-age=86400"}
    return HttpResponse(body, kind, headers=headers)


def _fetched(draft: Draft, url: str) -> Response | None:
    if (access := drafts.access_of(draft)).offline:
        return None
    settings = replace(access.settings, timeout=SECONDS, max_bytes=LARGEST)
    with _fetch_slot(draft.owner.pk):
        return send(url, settings.trusting(access.source) if access.source else settings)


def _local_file(draft: Draft, address: str) -> Response | None:
    """An asset of the saved page that `pagelog build` opened. Only files in that page's folder are read."""
    local = local_drafts.get(draft.pk)
    if not local or not local.folder or not (name := unquote(address.partition("?")[0])).isprintable():
        return None
    path, kind = (local.folder / name).resolve(), mimetypes.guess_type(Path(name).name)[0] or ""
    if not (_SHOWN.fullmatch(kind) and path.is_relative_to(local.folder) and path.is_file()):
        return None
    return Response(address, 200, {"content-type": kind}, path.read_bytes())


@contextmanager
def _fetch_slot(person: int) -> Iterator[None]:
    with _lock:
        if _loading.total() >= AT_ONCE or _loading[person] >= AT_ONCE_FOR_ONE:
            raise TooManyRequests("Too many styles and images are being fetched.")
        _loading[person] += 1
    try:
        yield
    finally:
        with _lock:
            _loading[person] -= 1
