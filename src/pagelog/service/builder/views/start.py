"""The views that start, list and remove drafts."""

from __future__ import annotations

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pagelog.errors import PagelogError
from pagelog.fetch.errors import without_userinfo
from pagelog.service.builder import drafts
from pagelog.service.builder.commands.samples import with_scheme
from pagelog.service.builder.models import Draft
from pagelog.service.builder.page_cache import CachedPage
from pagelog.service.watches.addresses import LONGEST_URL
from pagelog.service.web import quotas
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import error_text, status_of


class StartForm(forms.Form):
    url = forms.CharField(
        label="Address of the page",
        required=False,
        max_length=LONGEST_URL,
        widget=forms.TextInput({"placeholder": "https://shop.example/lamps", "inputmode": "url", "autofocus": True}),
    )
    scripts = forms.BooleanField(label="Let the page’s scripts fill it first (slower)", required=False)
    file = forms.FileField(label="A saved page", required=False)
    html = forms.CharField(label="Or its HTML", required=False, strip=False, widget=forms.Textarea({"rows": 5}))


def start(request: AuthenticatedRequest) -> HttpResponse:
    form, status = StartForm(initial={"url": request.GET.get("url", "")}, label_suffix=""), 200
    if request.method == "POST" and (form := StartForm(request.POST, request.FILES, label_suffix="")).is_valid():
        try:
            return redirect(_begin(request, form.cleaned_data, request.FILES.getlist("wrapper")))
        except PagelogError as error:
            form.add_error(None, error_text(error))
            status = status_of(error)
    return render(request, "builder/start.html", {"form": form, "drafts": drafts.recent(request.user)}, status=status)


def _begin(request: AuthenticatedRequest, given: dict[str, Any], uploads: list[UploadedFile[bytes]]) -> Draft:
    if not request.user.is_superuser:
        quotas.check_count(drafts.recent(request.user).count(), "drafts")
    quotas.throttle(request, "preview")
    url, page, saved = with_scheme(given["url"]), given["file"], None
    if page or given["html"].strip():
        data, charset = (page.read(), None) if page else (given["html"].encode(), "utf-8")
        saved = CachedPage(data, without_userinfo(url) or None, charset)
    title = next((upload.name for upload in (page, *uploads) if upload), "")
    draft = Draft(owner=request.user, url=url, render=given["scripts"], title=title)
    files = {upload.name or "": upload.read() for upload in uploads}
    return drafts.create(draft, drafts.access_of(draft), saved, files=files)


@require_POST
def remove(request: AuthenticatedRequest, work: int) -> HttpResponse:
    drafts.owned_draft(request, work).delete()
    return redirect("builder")
