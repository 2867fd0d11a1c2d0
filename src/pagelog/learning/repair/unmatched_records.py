"""Why a page gives no records: its list is empty, it is not the site's page, or its records have moved."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.learning.discovery import Listing, find_lists
from pagelog.learning.repair.extracted_records import Table
from pagelog.learning.repair.field_profiles import Profile
from pagelog.learning.repair.page_content import View
from pagelog.learning.repair.site_frame import RECORDS_SOUGHT, Frame
from pagelog.learning.signals.similarity import value_likeness
from pagelog.page import text_of

RETURNED_SHARE = 0.3  # of the good records; a few may be in a list of those seen lately
NOVEL_SHARE = 0.5  # of a list's text, for it to be no part of the frame
LONGEST_NOTICE = 600  # characters that may say that nothing was found
LIKE_VALUE = 0.9


def sign_of_records(old: Table, frame: Frame, view: View, is_framed: bool) -> str | None:
    """What shows that a page has records which the wrapper does not find."""
    enough = max(1, RETURNED_SHARE * min(len(old.on(old.views[0]).filled), RECORDS_SOUGHT))
    if (returned := frame.returned([view])) >= enough:
        return f"the page still shows {returned} of the earlier records"
    if (returned := frame.returned_in_scripts(view)) >= enough:
        return f"{returned} of the earlier records are now in the page's scripts"
    novel = frame.novelties(view)
    if not novel and not view.page.document.select_one("script"):
        return None
    if rival := next((each for each in find_lists(view.page) if _is_novel(each, view, novel, old)), None):
        return f"the page has another list, of {len(rival.rows)} records"
    if is_framed and old.filled and _has_lone_record(old, view, novel):
        return "the page shows something like a record"
    if is_framed and sum(len(view.texts[at]) for at in novel) > LONGEST_NOTICE:
        return "the page has much new text"
    return None


def _is_novel(listing: Listing, view: View, novel: Sequence[int], old: Table) -> bool:
    if not listing.nodes:  # it is in JSON
        values = [value for row in listing.rows for value in row.values() if isinstance(value, str)]
        return bool(view.data) or sum(value not in old.views[0].page.source for value in values) > NOVEL_SHARE * len(
            values
        )
    leaves = {at for nodes in listing.nodes for node in nodes for at in view.extent(node)}
    size = sum(len(view.texts[at]) for at in leaves)
    return sum(len(view.texts[at]) for at in leaves.intersection(novel)) >= NOVEL_SHARE * size > 0


def _has_lone_record(old: Table, view: View, novel: Sequence[int]) -> bool:
    """Discovery needs two records. One shows as new values with the form of several fields, or of a known link."""
    texts = [view.texts[at] if view.data else text_of(view.leaf(at)) for at in novel]
    known = {address for each in old.views for address in each.links}
    links = [view.page.absolute(found[0].attr("href") or "") for at, found in view.links.items() if at not in known]
    profiles = [profile for slot in old.part.slots if (profile := Profile.of(old, slot)).fill > 0.5]
    alike = sum(
        any(
            value_likeness(text, model) >= LIKE_VALUE
            for text in (links if each.is_link else texts)
            for model in each.texts
        )
        for each in profiles
    )
    return alike >= max(2, len(profiles) / 2)
