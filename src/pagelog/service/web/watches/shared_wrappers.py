"""A shop has one wrapper for all its searches, and only the person who defined it may change that."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pagelog.errors import UsageError
from pagelog.service.models import Source, Watch, WrapperVersion
from pagelog.service.runs.wrapper_versions import adopt
from pagelog.service.watches.sources import check_rules, mark_edited, replace_good_pages
from pagelog.service.web.errors import NotAllowed
from pagelog.service.web.models import SavedSearch, Shop
from pagelog.service.web.records.fields import key_fields


def can_edit_wrapper(watch: Watch) -> bool:
    return not watch.source.shared or SavedSearch.objects.filter(watch=watch, shop__owner=watch.owner_id).exists()


def require_can_edit_wrapper(watch: Watch) -> None:
    if not can_edit_wrapper(watch):
        raise NotAllowed("Only the person who defined this shop can change how it is read.")


def wrapper_for(shop: Shop) -> str:
    """The shop's wrapper, or the latest repair that one of its searches has made since the shop was edited."""
    current = WrapperVersion.objects.filter(source__in=_sources(shop), state=WrapperVersion.State.CURRENT)
    repaired = current.filter(origin="repaired", created_at__gt=shop.edited_at).order_by("pk").last()
    return repaired.text if repaired else shop.wrapper_text


def share_wrapper(watch: Watch) -> None:
    """Give a saved search's new wrapper to its shop, and to the shop's other searches."""
    if search := SavedSearch.objects.filter(watch=watch).first():
        shop, edited = search.shop, watch.source
        shop.wrapper_text, shop.edited_at = edited.wrapper_text, timezone.now()
        shop.key = key_fields(edited.key)
        shop.save()
        for pk in set(_sources(shop).values_list("pk", flat=True)):
            with suppress(UsageError):  # someone's rule needs a field that only the old wrapper has
                _replace_wrapper(pk, edited)


@transaction.atomic
def _replace_wrapper(pk: int, edited: Source) -> None:
    source = Source.objects.select_for_update().filter(pk=pk).first()
    if source and (source.wrapper_text, source.key) != (edited.wrapper_text, edited.key):
        adopt(source, edited.wrapper_text, edited.key, "edited")
        check_rules(source)
        replace_good_pages(source)
        mark_edited(source)
        source.revision += 1
        source.save()


def _sources(shop: Shop) -> QuerySet[Source]:
    return Source.objects.filter(watches__in=SavedSearch.objects.filter(shop=shop).values("watch"))
