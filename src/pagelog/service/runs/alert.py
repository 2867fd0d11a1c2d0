"""Turning a run's changes and its health into alerts, queued in the run's own transaction."""

from collections.abc import Sequence

from pagelog.records.schema import PATTERN
from pagelog.service.models import Alert, Delivery, Run, Source, Watch
from pagelog.service.rules import Change, parse_rules
from pagelog.service.rules.conditions import Rule
from pagelog.service.stored_records import link_of, title_of

Health = Source.Health

FAILURES_TOLD = 3  # in a row, and as many partial runs
TROUBLES = ("", Health.PARTIAL, Health.FAILING, Health.BROKEN)  # each worse than the last
BATCH = 500


def raise_alerts(watch: Watch, source: Source, run: Run, changes: Sequence[Change]) -> None:
    """`source` is as the run leaves it. The caller saves `watch.warned`."""
    alerts = _about_health(watch, source, run)
    if changes:
        rule = parse_rules(watch.rules, source.schema)
        alerts += [_about_record(news) for change in changes if (news := _news(rule, change))]
    if not alerts:
        return
    for alert in alerts:
        alert.watch, alert.run, alert.created_at = watch, run, run.finished_at
    Alert.objects.bulk_create(alerts, BATCH)
    for target in watch.targets.select_for_update().filter(confirmed=True):
        state = Delivery.State.HELD if target.digest else Delivery.State.PENDING
        target.deliveries.create(run=run, state=state, created_at=run.finished_at, next_attempt_at=run.finished_at)


def _news(rule: Rule, change: Change) -> Change | None:
    """A rule such as `new and stock > 0` gets its turn when the new record's fields could at last be read."""
    if rule.fires(change):
        return change
    if not change.completes_new:
        return None
    half, whole = Change("new", change.key, None, change.old), Change("new", change.key, None, change.new)
    return whole if rule.fires(whole) and not rule.fires(half) else None


def _about_health(watch: Watch, source: Source, run: Run) -> list[Alert]:
    """Each turn for the worse is told once, and so is its end."""
    before = watch.warned
    watch.warned = _trouble(source, before)
    alerts = [Alert(kind=Alert.Kind.REPAIRED, message=run.message)] if run.repaired else []
    if watch.warned == before:
        return alerts
    if TROUBLES.index(watch.warned) < TROUBLES.index(before):
        message = f"The watch reads its records again. {source.reason}".strip()
        return alerts or [Alert(kind=Alert.Kind.RECOVERED, message=message)]
    streaks: dict[str, str] = {
        Health.FAILING: f"The last {source.failures} runs failed. ",
        Health.PARTIAL: f"{source.partial_runs} runs in a row were partial. The watch goes on with what it can read, "
        "but says of no record that it is gone. ",
    }
    return [*alerts, Alert(kind=Alert.Kind.BROKEN, message=streaks.get(watch.warned, "") + source.reason)]


def _trouble(source: Source, told: str) -> str:
    """The ill health that has lasted long enough to be told."""
    if source.health == Health.FAILING:
        return max(told, source.health, key=TROUBLES.index) if source.failures >= FAILURES_TOLD else told
    if source.health == Health.PARTIAL:
        return source.health if source.partial_runs >= FAILURES_TOLD else ""
    return source.health if source.health == Health.BROKEN else ""


def _about_record(change: Change) -> Alert:
    record = change.record
    if change.old is None or change.new is None:
        fields = [name for name, value in record.items() if value not in (None, []) and name != PATTERN]
    else:
        first_read = [name for name in change.new if change.old.get(name) is None and record[name] is not None]
        fields = list(change.fields) or first_read
    return Alert(
        kind=change.kind,
        key=change.key,
        title=title_of(record, change.key),
        link=link_of(record),
        old=change.old,
        new=change.new,
        fields=fields,
    )
