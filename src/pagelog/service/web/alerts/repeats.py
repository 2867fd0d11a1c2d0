"""A listing that two of a person's watches match is mentioned once."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pagelog.records.tracking import without_tracking
from pagelog.service.alerts.wording import describe
from pagelog.service.models import Alert

Kind = Alert.Kind


def without_repeats(alerts: Sequence[Alert]) -> list[Alert]:
    """Drop each alert that says nothing which another watch has not said."""
    counts = Counter((alert.watch_id, alert.key) for alert in alerts)
    told: dict[str, list[Alert]] = defaultdict(list)
    kept = []
    # A change says more than `new` does, and the watch that saw the most steps tells the story best.
    for alert in sorted(alerts, key=lambda a: (a.kind != Kind.CHANGED, -counts[a.watch_id, a.key], a.pk)):
        about = told[without_tracking(alert.link) if alert.link else f"{alert.watch.source.host} {alert.key}"]
        if not alert.key or not _adds_nothing(alert, [other for other in about if _same_listing(alert, other)]):
            about.append(alert)
            kept.append(alert)
    return sorted(kept, key=lambda alert: alert.pk)


def _same_listing(alert: Alert, other: Alert) -> bool:
    """A link alone is not enough: many rows of a table may lead to one page."""
    same_title, same_key = alert.title == other.title, alert.key == other.key
    return alert.watch_id != other.watch_id and (same_title or (same_key and bool(alert.link)))


def _adds_nothing(alert: Alert, others: Sequence[Alert]) -> bool:
    if alert.kind != Kind.CHANGED:
        return any((other.kind == Kind.GONE) == (alert.kind == Kind.GONE) for other in others)
    said = {detail.new for other in others for detail in describe(other).details}
    return bool(others) and all(detail.new in said for detail in describe(alert).details)
