"""How a draft ends: as a wrapper's file, as records, or as a watch."""

from dataclasses import fields
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from pagelog.errors import UsageError
from pagelog.export import MEDIA_TYPES
from pagelog.fetch import Settings
from pagelog.fetch.login.account import secret_names
from pagelog.service.builder import drafts
from pagelog.service.builder.desk import desks
from pagelog.service.builder.models import Draft
from pagelog.service.builder.views.answers import called, count_as_preview
from pagelog.service.builder.views.screen import FORMATS
from pagelog.service.runs.limits import OPTIONS
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.watches import drafts as previews

LONGEST_STEM = 40


@called
def download(request: AuthenticatedRequest, draft: Draft) -> HttpResponse:
    """Also a text with a mistake, since it may hold much work."""
    state, desk = drafts.state_of(draft), desks.get(draft.pk)
    name = desk.path.name if desk else f"{_stem(draft)}.{'xml' if state.is_ontology else 'elog'}"
    return _file(state.work.text.encode(), name, "text/plain; charset=utf-8")


@called
def export(request: AuthenticatedRequest, draft: Draft) -> HttpResponse:
    if (format := request.POST.get("format", "")) not in FORMATS:
        raise UsageError(f"Choose a format from {', '.join(FORMATS)}.")
    count_as_preview(request)
    done = drafts.ask(draft, "export", format=format)
    note = f"{done['count']:,} record{'s' * (done['count'] != 1)} exported"
    note += f", but the file is partial. {done['lacks']}" if done["lacks"] else "."
    return _file(done["data"], f"{_stem(draft)}{'.partial' * bool(done['lacks'])}.{format}", MEDIA_TYPES[format], note)


@called
def save(request: AuthenticatedRequest, draft: Draft) -> HttpResponse:
    if not (desk := desks.get(draft.pk)):
        raise UsageError("Only `pagelog build` saves to a file. Download the wrapper instead.")
    drafts.ask(draft, "check_finished")
    desk.save(drafts.state_of(draft).work.text)
    return JsonResponse({"note": f"Saved to {desk.path}"})


@called
def watch(request: AuthenticatedRequest, draft: Draft) -> HttpResponse:
    login, access = drafts.ask(draft, "check_finished")["login"], drafts.access_of(draft)
    if access.offline or not (access.source or drafts.state_of(draft).is_ontology):
        raise UsageError("A watch needs an address to fetch, and this page came as a file.")
    is_operators = draft.pk in desks
    preview = previews.start(
        request,
        access.source,
        drafts.state_of(draft).work.text,
        trusted=is_operators,
        options=_options(access.settings) if is_operators else {"render": True} if draft.render else None,
        params=dict(access.params),
        secrets={name: access.secrets[name] for name in secret_names(login) if name in access.secrets},
    )
    return JsonResponse({"go": preview.get_absolute_url()})


def _options(settings: Settings) -> dict[str, Any]:
    usual = Settings()
    names = [field.name for field in fields(settings) if field.name in OPTIONS]
    return {name: getattr(settings, name) for name in names if getattr(settings, name) != getattr(usual, name)}


def _stem(draft: Draft) -> str:
    return slugify(draft.title, allow_unicode=True)[:LONGEST_STEM].strip("-") or "records"


def _file(data: bytes, name: str, kind: str, note: str = "") -> HttpResponse:
    disposition = content_disposition_header(True, name) or ""
    return HttpResponse(
        data, kind, headers={"Content-Disposition": disposition, "X-Name": quote(name), "X-Note": quote(note)}
    )
