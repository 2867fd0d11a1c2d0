"""The error handling and rate limit of the views that the browser code calls."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from pagelog.errors import PagelogError, UsageError
from pagelog.service.builder import drafts
from pagelog.service.builder.models import Draft
from pagelog.service.web import quotas
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import TooManyRequests, error_text, status_of


def draft_endpoint(view: Callable[[AuthenticatedRequest, Draft], HttpResponse]) -> Callable[..., HttpResponse]:
    """Make a view a POST on one of the user's drafts, which reports its errors as JSON."""

    @require_POST
    @wraps(view)
    def answer(request: AuthenticatedRequest, work: int) -> HttpResponse:
        try:
            return view(request, drafts.owned_draft(request, work))
        except PagelogError as error:
            return JsonResponse({"error": error_text(error)}, status=status_of(error))

    return answer


def count_as_preview(request: AuthenticatedRequest) -> None:
    """Count a call that fetches pages against the quota. Refuse with 400, since the browser would retry a 429."""
    try:
        quotas.throttle(request, "preview")
    except TooManyRequests as error:
        raise UsageError(error.message) from None
