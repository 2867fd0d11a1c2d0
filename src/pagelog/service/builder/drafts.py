"""Drafts in the database: creating one, running commands on it, undo and redo."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from pagelog.errors import PagelogError
from pagelog.fetch import Settings
from pagelog.fetch.errors import without_userinfo
from pagelog.service.builder.local_drafts import local_drafts
from pagelog.service.builder.models import Draft, KeptPage, Step
from pagelog.service.builder.page_cache import CachedPage, DraftAccess
from pagelog.service.builder.process import process_of
from pagelog.service.builder.state import DraftState
from pagelog.service.stored_records import storable
from pagelog.service.web import quotas
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.slow_requests import slot

STEPS_KEPT = 200
HISTORY_SIZE = 32 * 2**20  # a very long text gets fewer steps
LONGEST_TITLE = 200


def owned_draft(request: AuthenticatedRequest, pk: int) -> Draft:
    return get_object_or_404(Draft, pk=pk, owner=request.user)


def access_of(draft: Draft) -> DraftAccess:
    """What a draft may fetch. Except in `pagelog build`, that is only public addresses, with no secrets."""
    if local := local_drafts.get(draft.pk):
        return local.access
    chosen = Settings(render=draft.render, max_pages=quotas.pages_for(draft.owner))
    return DraftAccess(chosen, settings.PAGELOG_SLOW_SECONDS, draft.url, offline=draft.offline)


def create(
    draft: Draft,
    access: DraftAccess,
    saved: CachedPage | None,
    text: str = "",
    files: Mapping[str, bytes] | None = None,
) -> Draft:
    """Save a new draft. If its first page cannot be read, raise that error and save nothing."""
    with slot(draft.owner):
        outcome, unstored = process_of(draft.owner.pk).call(draft.token, access, {}, "begin", saved, text, files)
    if isinstance(outcome, PagelogError):
        raise outcome
    state, found = outcome
    title = " ".join(found.get("title", "").split()) or draft.title or without_userinfo(draft.url) or "A pasted page"
    draft.title, draft.edited_at = storable(title[:LONGEST_TITLE]), timezone.now()
    with transaction.atomic():
        draft.save()
        _store_pages(draft, unstored)
        Step.objects.create(draft=draft, number=0, state=state.to_json())
    return draft


def state_of(draft: Draft) -> DraftState:
    return DraftState.from_json(_steps(draft).get(number=F("draft__step")).state)


def ask(draft: Draft, query: str, **arguments: Any) -> dict[str, Any]:
    with slot(draft.owner):
        return _call(draft, "ask", state_of(draft), query, arguments)[1]


def perform(draft: Draft, command: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Run a command, store the new state, and return the screen."""
    with slot(draft.owner):
        draft.refresh_from_db(fields=["step"])
        if command in ("undo", "redo"):
            _go_to(draft, draft.step + (1 if command == "redo" else -1))
            command, arguments = "refresh", {}
        before = state_of(draft)
        after, screen = _call(draft, "perform", before, command, arguments)
        if after != before:
            _store_state(draft, before, after)
    numbers = set(_steps(draft).filter(number__in=[draft.step - 1, draft.step + 1]).values_list("number", flat=True))
    local = local_drafts.get(draft.pk)
    return screen | {
        "can_undo": draft.step - 1 in numbers,
        "can_redo": draft.step + 1 in numbers,
        "is_saved": bool(local and local.saved == after.content.text and local.path.exists()),
    }


def _call(
    draft: Draft, function: str, state: DraftState, name: str, arguments: Mapping[str, Any]
) -> tuple[DraftState, dict[str, Any]]:
    process, rows = process_of(draft.owner.pk), KeptPage.objects.filter(draft=draft)
    known = process.pages_of(draft.token)
    lacking = [pk for pk, key in rows.values_list("pk", "key").order_by("pk") if key not in known]
    pages = {
        row.key: CachedPage(zlib.decompress(row.body), row.url or None, row.charset or None)
        for row in rows.filter(pk__in=lacking).order_by("pk")
    }
    outcome, unstored = process.call(draft.token, access_of(draft), pages, function, state, name, arguments)
    _store_pages(draft, unstored)
    if isinstance(outcome, PagelogError):
        raise outcome
    return outcome[0], outcome[1]


def _store_pages(draft: Draft, pages: Mapping[str, CachedPage]) -> None:
    for key, page in pages.items():
        body = zlib.compress(page.body)
        KeptPage.objects.create(draft=draft, key=key, url=page.url or "", charset=page.charset or "", body=body)


def _steps(draft: Draft) -> QuerySet[Step]:
    return Step.objects.filter(draft=draft)


def _go_to(draft: Draft, number: int) -> None:
    if _steps(draft).filter(number=number).exists():
        draft.step = number
        draft.save(update_fields=["step"])


@transaction.atomic
def _store_state(draft: Draft, before: DraftState, after: DraftState) -> None:
    """Store a state. Changing the text or the samples adds an undo step, except from one faulty text to another."""
    stored = after.to_json()
    if (after.content.text, after.samples) != (before.content.text, before.samples):
        _steps(draft).filter(number__gt=draft.step).delete()
        draft.step += not (before.last_valid_text and after.last_valid_text and draft.step)
        draft.edited_at = timezone.now()
        draft.save(update_fields=["step", "edited_at"])
        _steps(draft).filter(number__lt=draft.step - min(STEPS_KEPT, 1 + HISTORY_SIZE // len(stored))).delete()
    Step.objects.update_or_create(draft=draft, number=draft.step, defaults={"state": stored})


def recent(owner: User) -> QuerySet[Draft]:
    return Draft.objects.filter(owner=owner).order_by("-edited_at")
