"""`/metrics`, for Prometheus with an API token, or for a person who is signed in."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse

from pagelog.service.metrics import CONTENT_TYPE, metrics_for
from pagelog.service.web.accounts import tokens
from pagelog.service.web.authenticated_request import AuthenticatedRequest

WRONG_TOKEN = "Send a token from the app's settings, as `Authorization: Bearer TOKEN`.\n"


@login_not_required
def metrics(request: AuthenticatedRequest) -> HttpResponse:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    user = tokens.user_of(token.strip()) if scheme.lower() == "bearer" else request.user
    if user is None:
        return HttpResponse(WRONG_TOKEN, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    if not user.is_authenticated:
        return redirect_to_login(request.path)
    return HttpResponse(metrics_for(user), CONTENT_TYPE)
