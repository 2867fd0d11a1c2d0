"""The lists at an address, as data that a draft can keep."""

from collections.abc import Mapping
from typing import Any

from pagelog.learning.discovery import DiscoveredList, find_records
from pagelog.page import Page, text_of
from pagelog.records.schema import Record
from pagelog.service.stored_records import storable
from pagelog.service.watches.previews import DETAILS, preview
from pagelog.service.web.records.fields import key_fields

RECORDS_KEPT = 8
PROBLEMS_KEPT = 3


def preview_lists(url: str, wrapper: str | None, **given: Any) -> tuple[str, list[dict[str, Any]]]:
    """The page's title, and what the wrapper or the chosen reading gives, or else every list that is discovered."""
    previewed = preview(url, wrapper, **given)
    title = " ".join(" ".join(element.text for element in previewed.page.document.select("head > title")[:1]).split())
    title = title or " ".join(map(text_of, previewed.page.document.select("h1")[:1]))
    is_chosen = given.get("details") or given.get("site") or given.get("text") is not None
    if wrapper is None and not is_chosen and not previewed.is_text_by_default:
        return storable(title), [_discovered(listing, previewed.page) for listing in find_records(previewed.page)]
    key = key_fields(previewed.key)
    problems = [problem.message for problem in previewed.problems[:PROBLEMS_KEPT]]
    notes = {
        "problems": storable(problems),
        "is_text": previewed.is_text_by_default or given.get("text") is not None,
        "is_text_by_default": previewed.is_text_by_default,
        "is_sample": bool(given.get("site") or (given.get("details") and len(previewed.records) > DETAILS)),
    }
    return storable(title), [_list_data(previewed.wrapper.source, previewed.records, key) | notes]


def is_discovered(found: Mapping[str, Any]) -> bool:
    """Whether a previewed list was discovered. Only the preview of a given wrapper lists problems."""
    return "problems" not in found


def _discovered(listing: DiscoveredList, page: Page) -> dict[str, Any]:
    wrapper = listing.plan.wrapper()
    return _list_data(wrapper.source, wrapper.extract(page), list(listing.plan.key))


def _list_data(text: str, records: list[Record], key: list[str]) -> dict[str, Any]:
    return {"wrapper": text, "records": storable(records[:RECORDS_KEPT]), "count": len(records), "key": key}
