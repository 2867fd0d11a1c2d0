"""Links that sign the operator in with no password. Only the demo and `pagelog build` make one."""

import secrets

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from pagelog.service.watches.owners import operator

_destinations: dict[str, str] = {}  # in memory, so a link ends with its process


def login_path(destination: str) -> str:
    token = secrets.token_urlsafe(18)
    _destinations[token] = destination
    return reverse("enter", args=[token])


@login_not_required
def enter(request: HttpRequest, key: str) -> HttpResponse:
    if key not in _destinations:
        raise Http404
    login(request, operator())
    return redirect(_destinations[key])
