"""What the views that the browser code calls have in common."""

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


def called(view: Callable[[AuthenticatedRequest, Draft], HttpResponse]) -> Callable[..., HttpResponse]:
    """A POST on one of the person's drafts, whose refusal is JSON."""

    @require_POST
    @wraps(view)
    def answer(request: AuthenticatedRequest, work: int) -> HttpResponse:
        try:
            return view(request, drafts.own(request, work))
        except PagelogError as error:
            return JsonResponse({"error": error_text(error)}, status=status_of(error))

    return answer


def count_as_preview(request: AuthenticatedRequest) -> None:
    """For what fetches pages. The browser repeats a call that gets 429, which here would not help."""
    try:
        quotas.throttle(request, "preview")
    except TooManyRequests as error:
        raise UsageError(str(error)) from None
