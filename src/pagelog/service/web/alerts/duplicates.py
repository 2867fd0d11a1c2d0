"""Removing a digest's duplicates, when two of a person's watches match the same record."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pagelog.records.tracking import without_tracking
from pagelog.service.alerts.formatting import describe
from pagelog.service.models import Alert

Kind = Alert.Kind


def without_duplicates(alerts: Sequence[Alert]) -> list[Alert]:
    """Drop each alert that only repeats what another watch's alerts say."""
    counts = Counter((alert.watch_id, alert.key) for alert in alerts)
    told: dict[tuple[str, ...], list[Alert]] = defaultdict(list)
    kept = []
    # Prefer `changed` to `new`, and then the watch with the most alerts on the record, since they say more.
    for alert in sorted(alerts, key=lambda a: (a.kind != Kind.CHANGED, -counts[a.watch_id, a.key], a.pk)):
        names = _identities(alert)
        others = [other for name in names for other in told[name] if other.watch_id != alert.watch_id]
        if not _adds_nothing(alert, others):
            kept.append(alert)
            for name in names:
                told[name].append(alert)
    return sorted(kept, key=lambda alert: alert.pk)


def _identities(alert: Alert) -> list[tuple[str, ...]]:
    """Values by which two alerts are about the same record. A link alone is not enough: many may share one."""
    if link := without_tracking(alert.link):
        return [(link, alert.title), (link, alert.key)]
    return [(alert.watch.source.host, alert.key, alert.title)] if alert.key else []


def _adds_nothing(alert: Alert, others: Sequence[Alert]) -> bool:
    if alert.kind != Kind.CHANGED:
        return any((other.kind == Kind.GONE) == (alert.kind == Kind.GONE) for other in others)
    said = {detail.diff or detail.new for other in others for detail in describe(other).details}
    return bool(others) and all((detail.diff or detail.new) in said for detail in describe(alert).details)
