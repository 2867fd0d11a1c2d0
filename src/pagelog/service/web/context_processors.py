"""What every template may ask about this installation."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from pagelog.service.web.accounts.adapter import signup_is_open
from pagelog.service.web.accounts.first_account import is_claimed


def installation(request: HttpRequest) -> dict[str, Any]:
    """The functions are called only by a template that uses them."""
    return {
        "has_mail": bool(settings.PAGELOG_EMAIL_URL),
        "demo": settings.PAGELOG_DEMO,
        "is_claimed": is_claimed,
        "signup_is_open": signup_is_open,
    }
