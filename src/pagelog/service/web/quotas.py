"""How much one account may ask for. The administrator sets the quotas, and is not bound by them."""

from datetime import timedelta

from allauth.core import ratelimit
from django.contrib.auth.models import User

from pagelog.errors import UsageError
from pagelog.service.models import Watch
from pagelog.service.schedules import Schedule
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import TooManyRequests
from pagelog.service.web.models import Site

MAX_QUOTA = 1_000_000
MOST_OF_A_KIND = 50  # shops or tokens


def check_room(user: User) -> None:
    most = Site.get().most_watches
    if not user.is_superuser and Watch.objects.filter(owner=user).count() >= most:
        raise UsageError(f"An account may have {most} watches at most. Remove one first.")


def check_schedule(user: User, schedule: str, zone: str) -> None:
    least = Site.get().least_minutes
    if Schedule(schedule, zone).shortest_gap() < timedelta(minutes=least) and not user.is_superuser:
        raise UsageError(f"A watch may run every {least} minutes at most.")


def pages_for(user: User, wanted: int | None = None) -> int:
    most = Site.get().most_pages
    if wanted and wanted > most and not user.is_superuser:
        raise UsageError(f"A run may read {most} pages at most.")
    return wanted or most


def check_count(count: int, what: str) -> None:
    if count >= MOST_OF_A_KIND:
        raise UsageError(f"An account may have {MOST_OF_A_KIND} {what} at most. Remove one first.")


def throttle(request: AuthenticatedRequest, action: str, key: str | None = None) -> None:
    """The actions and their rates are in the setting ACCOUNT_RATE_LIMITS."""
    if not request.user.is_superuser and not ratelimit.consume(request, action=action, key=key, user=request.user):
        raise TooManyRequests("You have asked for this too often. Try again later.")
