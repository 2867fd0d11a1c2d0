"""Every route. Each needs a login unless its view says otherwise."""

from django.urls import include, path

from pagelog.service.web import errors, health
from pagelog.service.web.accounts import entering

urlpatterns = [
    path("healthz", health.healthz),
    path("accounts/enter/<token>", entering.enter, name="enter"),
    path("accounts/", include("allauth.account.urls")),
]
handler404 = errors.missing
