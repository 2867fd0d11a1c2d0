"""Finding, pausing, confirming and removing a watch. None of this loads the crawler."""

from difflib import get_close_matches
from typing import Any

from django.db import transaction
from django.utils import timezone

from pagelog.errors import UsageError
from pagelog.service.models import Source, Watch


def find(owner: Any, name: str) -> Watch:
    names = Watch.objects.filter(owner=owner).values_list("name", "pk")
    pks = {known.casefold(): pk for known, pk in names}
    if (pk := pks.get(" ".join(name.casefold().split()))) is None:
        close = get_close_matches(name, [known for known, _ in names], 1)
        raise UsageError(f"There is no watch called {name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
    return Watch.objects.select_related("source").get(pk=pk)


def pause(watch: Watch) -> None:
    watch.paused = True
    watch.save(update_fields=["paused"])


def resume(watch: Watch) -> None:
    watch.paused = False
    watch.save(update_fields=["paused"])


def request_run(watch: Watch) -> None:
    """Make a watch due, for a worker to run."""
    if watch.paused:
        raise UsageError("The watch is paused. Resume it first.")
    watch.next_run_at = timezone.now()
    watch.save(update_fields=["next_run_at"])


@transaction.atomic
def confirm(watch: Watch) -> None:
    """Overrule the last run's doubts that the list is whole. The next run, due at once, believes the same pages."""
    source = Source.objects.select_for_update().get(pk=watch.source_id)
    if not source.doubts:
        raise UsageError("The watch has no doubt about its list, so there is nothing to confirm.")
    source.precedent["accepted"] = sorted({*source.precedent.get("accepted", ()), *source.doubts})
    source.doubts, source.checksum, source.seen_empty, source.revision = [], "", True, source.revision + 1
    source.reason = "The list was confirmed as whole. The next run will believe it."
    source.save(update_fields=["reason", "precedent", "doubts", "checksum", "seen_empty", "revision"])
    source.watches.update(next_run_at=timezone.now())
    watch.refresh_from_db()


@transaction.atomic
def remove(watch: Watch) -> None:
    """Its alerts go with it, and so do its records unless someone else watches them."""
    Source.objects.select_for_update().filter(pk=watch.source_id).first()  # a run that is saving takes it first too
    watch.delete()
