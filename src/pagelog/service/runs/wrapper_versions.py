"""A source's wrappers: the current one, those before it, and a repair that waits for a person."""

from collections.abc import Sequence

from django.db.models import Max
from django.utils import timezone

from pagelog.records.schema import Record
from pagelog.records.wrapper import Wrapper
from pagelog.service.models import SavedPage, Source, WrapperVersion
from pagelog.service.models.sources import compiled
from pagelog.service.stored_records import storable

State = WrapperVersion.State
SAMPLE = 50


def adopt(source: Source, text: str, key: dict[str, list[str]], origin: str, note: str = "") -> None:
    """Make a wrapper the current one. The caller saves the source."""
    withdraw_proposal(source)
    source.wrappers.filter(state=State.CURRENT).update(state=State.EARLIER)
    source.wrapper_text, source.key = text, key
    _add(source, text=text, key=key, origin=origin, state=State.CURRENT, note=note)


def propose(source: Source, text: str, records: Sequence[Record], doubt: str) -> None:
    shown = {"note": doubt, "sample": storable(list(records[:SAMPLE]))}
    proposal = source.wrappers.filter(state=State.PROPOSED).first()
    if proposal and proposal.text == text:
        source.wrappers.filter(pk=proposal.pk).update(**shown)
    else:
        withdraw_proposal(source)
        _add(source, text=text, key=source.key, origin="repaired", state=State.PROPOSED, **shown)


def previous_wrapper(source: Source) -> Wrapper | None:
    """The wrapper before the current one."""
    text = source.wrappers.filter(state=State.EARLIER).order_by("number").values_list("text", flat=True).last()
    return compiled(text) if text else None


def withdraw_proposal(source: Source) -> None:
    source.wrappers.filter(state=State.PROPOSED).delete()
    source.pages.filter(layout=SavedPage.Layout.PROPOSED).delete()


def _add(source: Source, **values: object) -> None:
    last = source.wrappers.aggregate(last=Max("number"))["last"] or 0
    source.wrappers.create(number=last + 1, created_at=timezone.now(), **values)
