"""A watch's state as plain data for JSON, without its secrets."""

from typing import Any

from pagelog.service.alerts.formatting import describe
from pagelog.service.models import Watch
from pagelog.service.watch_files.export import entry_of
from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watches import history

_RUN_FIELDS = ("started_at", "finished_at", "outcome", "repaired", "pages", "count", "new", "changed", "gone", "back")


def summary(watch: Watch) -> dict[str, Any]:
    source, redactor = watch.source, Redactor(watch.name)
    return {
        "name": watch.name,
        "url": redactor.url(source.url) or None,
        "urls": [redactor.url(url) for url in source.urls],
        "status": watch.status,
        "reason": redactor.text(source.reason) or None,
        "records": source.count,
        "last_run_at": source.last_run_at,
        "next_run_at": None if watch.paused else watch.next_run_at,
        "undelivered": history.undelivered(watch).count(),
    }


def details(watch: Watch, recent: int) -> dict[str, Any]:
    """The summary, the settings as a watch file has them, the wrappers, and the latest runs and alerts."""
    redactor = Redactor(watch.name)
    settings = entry_of(watch, redactor)
    wrappers = watch.source.wrappers.order_by("number").values("number", "created_at", "origin", "state")
    runs = [
        {name: getattr(run, name) for name in _RUN_FIELDS}
        | {"message": redactor.text(run.message), "problems": [redactor.text(text) for text in run.problems]}
        for run in history.runs(watch)[:recent]
    ]
    alerts = [
        {"at": alert.created_at, "kind": alert.kind, "text": redactor.text(str(describe(alert)))}
        for alert in watch.alerts.order_by("-pk")[:recent]
    ]
    latest = {"wrappers": list(wrappers), "runs": runs[::-1], "alerts": alerts[::-1]}
    return summary(watch) | {"key": watch.source.key, "settings": settings} | latest
