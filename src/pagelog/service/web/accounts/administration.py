"""Deleting accounts, and what only the administrator may do."""

from typing import Any

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404

from pagelog.errors import UsageError
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import NotAllowed, TooManyRequests
from pagelog.service.web.models import SavedSearch, Shop, Site


def require_administrator(request: AuthenticatedRequest) -> None:
    if not request.user.is_superuser:
        raise NotAllowed("Only the administrator can do this.")


def everyone(request: AuthenticatedRequest) -> QuerySet[Any]:
    require_administrator(request)
    return User.objects.annotate(watch_count=Count("watches")).order_by("pk")


def configure(request: AuthenticatedRequest, **choices: Any) -> Site:
    require_administrator(request)
    if choices.get("signup_open") and not settings.PAGELOG_EMAIL_URL:
        raise UsageError("Others must confirm their address by mail, so sign-up needs PAGELOG_EMAIL_URL.")
    return Site.objects.update_or_create(pk=1, defaults=choices)[0]


def remove_other(request: AuthenticatedRequest, pk: int) -> None:
    require_administrator(request)
    _delete(get_object_or_404(User, pk=pk, is_superuser=False))


def remove_self(request: AuthenticatedRequest, password: str) -> None:
    try:
        if not get_adapter(request).reauthenticate(request.user, password):
            raise UsageError("That is not your password.")
    except ValidationError as error:
        raise TooManyRequests(error.messages[0]) from None
    if request.user.is_superuser and User.objects.exclude(pk=request.user.pk).exists():
        raise UsageError("The administrator's account can be deleted only when it is the last.")
    _delete(request.user)


@transaction.atomic
def _delete(user: User) -> None:
    """Delete an account. A shop that others search on passes to the administrator, so someone can still repair it."""
    if not user.is_superuser:
        in_use = SavedSearch.objects.exclude(watch__owner=user).values("shop")
        Shop.objects.filter(owner=user, pk__in=in_use).update(owner=User.objects.filter(is_superuser=True).first())
    user.delete()
