"""Middleware: checks and headers for every request, and each person's time zone."""

from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from pagelog.errors import PagelogError
from pagelog.service.web import errors
from pagelog.service.web.models import Profile

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
OTHER_NAME = "Pagelog does not answer to this host name. To use it, set PAGELOG_BASE_URL to the address in the browser."


def request_guard(handle: Handler) -> Handler:
    """Refuse a wrong host name or a null character, and add the default policy and caching headers."""

    def guard(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponse(OTHER_NAME, "text/plain", status=400)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):  # PostgreSQL cannot compare it
            return HttpResponse("An address cannot hold a null character.", "text/plain", status=400)
        response = handle(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return guard


class UserMiddleware:
    """Shows times in the person's zone, and a PagelogError as a page."""

    def __init__(self, handle: Handler) -> None:
        self.handle = handle

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zones = Profile.objects.filter(user=request.user.pk).values_list("zone", flat=True)
        with timezone.override(zones.first() if request.user.is_authenticated else None):
            return self.handle(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return errors.error_page(request, error) if isinstance(error, PagelogError) else None
