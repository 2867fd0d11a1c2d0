"""Making a watch in two steps: give an address, and then choose a list and its columns."""

import re
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pagelog.errors import UsageError
from pagelog.service.models.sources import compiled
from pagelog.service.runs.limits import OPEN_OPTIONS
from pagelog.service.stored_records import is_single_record, typed_record
from pagelog.service.web import quotas
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.forms import errors_in_form, post_data
from pagelog.service.web.models import Draft, Profile
from pagelog.service.web.records.fields import field_names, key_fields
from pagelog.service.web.records.tables import HtmlTable
from pagelog.service.web.templatetags.pagelog import host
from pagelog.service.web.watches import drafts, operations, shared_wrappers
from pagelog.service.web.watches.access_forms import LoginForm, RenderForm
from pagelog.service.web.watches.forms import AddressForm, ColumnsForm, ReadingForm, WatchForm
from pagelog.service.web.watches.list_preview import is_discovered

LONGEST_SUGGESTION = 60


def address(request: AuthenticatedRequest) -> HttpResponse:
    form = AddressForm(post_data(request), request.FILES or None, initial={"url": request.GET.get("url")})
    render_form, login_form = RenderForm(post_data(request), {}), None
    if form.is_valid() and render_form.is_valid():
        with errors_in_form(form):
            quotas.check_room(request.user)
            login_form = LoginForm(post_data(request), text := form.wrapper_text())
            if login_form.is_valid():
                given: dict[str, Any] = login_form.given() | {"options": render_form.options()}
                given |= {"urls": form.addresses(), "reading": form.reading()}
                return redirect(drafts.start(request, wrapper=text, **given))
    context = {"form": form, "render_form": render_form, "login_form": login_form}
    return render(request, "web/watches/address.html", context)


class ListChoice:
    """One of a draft's lists, and the form that chooses its columns."""

    def __init__(self, request: AuthenticatedRequest, pk: int) -> None:
        self.draft = drafts.own(request, pk)
        numbers = {str(number): number for number in range(1, len(self.draft.lists) + 1)}
        self.number = numbers.get(request.GET.get("list", ""), 1)
        self.found = drafts.listed(self.draft, self.number)
        wrapper = compiled(self.found["wrapper"])
        self.schema = schema = wrapper.schema
        self.names = field_names(schema)
        self.table = HtmlTable.of(schema, [typed_record(data, schema) for data in self.found["records"]])
        self.form = ColumnsForm(
            post_data(request),
            self.table.names,
            self.found["key"],
            is_discovered(self.found),
            is_single_record(wrapper),
        )

    def chosen(self) -> tuple[dict[str, str], dict[str, Any]]:
        """The columns' new names, and the wrapper and key."""
        names, key = self.form.chosen()
        return names, {"wrapper": drafts.reshaped(self.found, names, key), "key": key}


def choose(request: AuthenticatedRequest, draft: int) -> HttpResponse:
    choice = ListChoice(request, draft)
    stored_draft = choice.draft
    initial = {"name": suggested_name(stored_draft), "zone": Profile.of(request.user).zone}
    form = WatchForm(post_data(request), choice.schema, initial)
    if form.is_valid() and choice.form.is_valid():
        with errors_in_form(form):
            names, reading = choice.chosen()
            fetching = {
                "urls": stored_draft.urls,
                "params": stored_draft.params,
                "options": stored_draft.options,
                "secrets": stored_draft.secrets,
                "trusted": stored_draft.trusted,
            }
            watch = operations.add(
                request, url=stored_draft.url, targets=mail_me(request), **form.chosen(names), **reading, **fetching
            )
            stored_draft.delete()
            messages.success(request, "Saved. The first run notes what is there now, and sends no alerts.")
            return redirect("watch", watch.pk)
    return render(request, "web/watches/choose.html", {"choice": choice, "form": form})


@require_POST
def rediscover(request: AuthenticatedRequest, watch: int) -> HttpResponse:
    """Discover a watch's lists anew, for one that cannot be repaired and whose owner writes no wrappers."""
    own = operations.own(request, watch)
    shared_wrappers.require_can_edit_wrapper(own)
    form = ReadingForm(request.POST)
    if not form.is_valid():
        raise UsageError(form.errors.as_text())
    fetching = {name: getattr(own.source, name) for name in ("url", "urls", "params", "secrets")}
    options = {name: value for name, value in own.source.options.items() if name in OPEN_OPTIONS}
    return redirect("afresh", watch, drafts.start(request, reading=form.reading(), options=options, **fetching).pk)


def choose_new_wrapper(request: AuthenticatedRequest, watch: int, draft: int) -> HttpResponse:
    own, choice = operations.own(request, watch), ListChoice(request, draft)
    if set(key := key_fields(own.source.key)) <= set(choice.names):
        choice.form.initial["key"] = key
    if choice.form.is_valid():
        with errors_in_form(choice.form):
            operations.edit(request, own, **choice.chosen()[1])
            messages.success(request, "Saved. What this wrapper reads differently raises no alerts.")
            return redirect("watch", watch)
    before = {"names": field_names(own.source.schema), "key": key}
    return render(request, "web/watches/afresh.html", {"watch": own, "choice": choice} | before)


def mail_me(request: AuthenticatedRequest) -> list[str]:
    return (
        [request.user.email] if request.POST.get("mail") and request.user.email and settings.PAGELOG_EMAIL_URL else []
    )


def suggested_name(draft: Draft) -> str:
    words = "".join(filter(str.isprintable, draft.title))
    parts = re.split(r" [|·•–—-] ", words)
    name = words if len(words) <= LONGEST_SUGGESTION else parts[0][:LONGEST_SUGGESTION]
    return (name.strip() or host(draft.url)) + (f" and {len(draft.urls):,} more" if draft.urls else "")
