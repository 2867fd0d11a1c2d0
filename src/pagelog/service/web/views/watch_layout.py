"""The layout that a watch's pages share: its health, its times and its tabs."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from pagelog.service.jobs import worker_alive
from pagelog.service.models import Watch
from pagelog.service.watches import history, repairs
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.watches import shared_wrappers
from pagelog.service.web.watches.operations import is_running, unsent

NEWS_FOR = timedelta(days=1)
TABS = {"watch": "Records", "alerts": "Alerts", "runs": "Runs", "wrapper": "Wrapper", "edit": "Settings"}


def state_of(watch: Watch) -> str:
    """A text that changes when a polling page must be redrawn. It holds the minute, to keep relative times right."""
    last_run = history.runs(watch).values_list("pk", flat=True).first()
    return f"{last_run} {watch.status} {is_running(watch)} {timezone.now():%H:%M}"


def render_tab(
    request: AuthenticatedRequest, watch: Watch, tab: str, context: dict[str, Any], template: str = ""
) -> HttpResponse:
    frame = {
        "watch": watch,
        "tabs": TABS,
        "tab": tab,
        "state": state_of(watch),
        "running": is_running(watch),
        "worker_alive": worker_alive,
        "proposal": repairs.proposal(watch),
        "repair": history.runs(watch).filter(repaired=True, finished_at__gte=timezone.now() - NEWS_FOR).first(),
        "has_unsent": unsent(watch).exists,
        "can_edit_wrapper": shared_wrappers.can_edit_wrapper(watch),
    }
    return render(request, f"web/watches/{template or tab}.html", frame | context)
