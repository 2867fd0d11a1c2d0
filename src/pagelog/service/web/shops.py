"""Defining shops, and saving searches on them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urlsplit

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404
from django.utils import timezone

from pagelog.errors import UsageError
from pagelog.page.templates import placeholders
from pagelog.service.models import Watch
from pagelog.service.models.sources import compiled
from pagelog.service.watches.editing import LONGEST_NAME
from pagelog.service.watches.previews import preview
from pagelog.service.web import quotas, slow_requests
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.errors import NotAllowed
from pagelog.service.web.models import SavedSearch, Shop
from pagelog.service.web.records.fields import key_fields
from pagelog.service.web.records.price_chart import price_field
from pagelog.service.web.watches import operations as watches
from pagelog.service.web.watches.rule_form import condition
from pagelog.service.web.watches.shared_wrappers import wrapper_for

LONGEST_QUERY = 200


def visible(request: AuthenticatedRequest) -> QuerySet[Shop]:
    return Shop.objects.filter(Q(owner=request.user) | Q(public=True), removed=False).order_by(Lower("name"), "pk")


def one(request: AuthenticatedRequest, pk: int) -> Shop:
    return get_object_or_404(visible(request), pk=pk)


def template_of(url: str, example: str) -> str:
    """The address of a search for the example, with {query} in the example's place."""
    if not placeholders(url):
        words = [re.escape(quote(word, safe="")) for word in example.split()]
        pattern = r"(?<=[=/])" + r"(\+|%20|-|_)".join(words) + r"(?=$|[&#/?.])"
        if found := list(re.finditer(pattern, quote(url, safe="%/:=&?#+@,;[]"), re.IGNORECASE)):
            last = found[-1]
            place = f"{{query:{last[1]}}}" if last.lastindex and last[1] != "%20" else "{query}"
            url = last.string[: last.start()] + place + last.string[last.end() :]
    if set(placeholders(url)) != {"query"} or "{" in url.partition("://")[2].partition("/")[0].partition("?")[0]:
        raise UsageError("The address does not hold these keywords. Write {query} in it, where they belong.")
    return url


def define(request: AuthenticatedRequest, name: str, url: str, example: str, public: bool, **reading: Any) -> Shop:
    """Create a shop. `reading` may give the wrapper and the key, which are tried on a search for the example."""
    url = template_of(url, example)
    quotas.check_count(Shop.objects.filter(owner=request.user, removed=False).count(), "shops")
    quotas.throttle(request, "preview")
    with slow_requests.slot(request.user):
        text, key = slow_requests.run_isolated(_tried, url, example, **reading)
    shop = Shop(owner=request.user, name=name, url=url, wrapper_text=text, key=key, edited_at=timezone.now())
    return edit(request, shop, public=public)


def _tried(url: str, example: str, wrapper: str | None = None, key: Sequence[str] = ()) -> tuple[str, list[str]]:
    previewed = preview(url, wrapper, key=key, params={"query": example})
    return previewed.wrapper.source, key_fields(previewed.require_key())


def require_owner(request: AuthenticatedRequest, shop: Shop) -> None:
    """Allow only the shop's owner, and the administrator, who can rename or take down any public shop."""
    if shop.owner_id != request.user.pk and not request.user.is_superuser:
        raise NotAllowed("Only the person who defined this shop can change it.")


def edit(request: AuthenticatedRequest, shop: Shop, **changes: Any) -> Shop:
    """Change its name, or whether it is public or removed."""
    require_owner(request, shop)
    for name, value in changes.items():
        setattr(shop, name, value)
    if shop.public and urlsplit(shop.url).username:
        raise UsageError("An address that holds a login cannot be offered to everyone.")
    shop.save()
    return shop


def search(request: AuthenticatedRequest, shop: Shop, query: str, most: Decimal | None = None, **given: Any) -> Watch:
    """Watch the shop's results for some keywords, perhaps only up to a price. `given` is as for any watch."""
    query, text = " ".join(query.split()), wrapper_for(shop)
    if not 0 < len(query) <= LONGEST_QUERY or not query.isprintable():
        raise UsageError(f"Keywords are 1 to {LONGEST_QUERY} printable characters.")
    if most is not None:
        if not (price := price_field(compiled(text).schema)):
            raise UsageError("This shop's records have no price.")
        given["rules"] = [*given.get("rules", ()), condition(price, "<=", f"{most:f}")]
    given.setdefault("name", f"{query} at {shop.name}"[:LONGEST_NAME])
    shared = {"wrapper": text, "key": shop.key, "params": {"query": query}, "share": f"shop:{shop.pk}"}
    watch = watches.add(request, url=shop.url, **given, **shared)
    SavedSearch.objects.create(shop=shop, watch=watch, query=query)
    return watch


def own_searches(request: AuthenticatedRequest) -> QuerySet[SavedSearch]:
    return SavedSearch.objects.filter(watch__owner=request.user).select_related("watch__source").order_by("pk")
