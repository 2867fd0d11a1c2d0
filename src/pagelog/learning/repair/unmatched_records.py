"""Find the signs that a page which gave no records does have some, in new markup."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.learning.discovery import DiscoveredList, find_lists
from pagelog.learning.repair.extracted_records import RowSet
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.site_frame import RECORDS_SOUGHT, SiteFrame
from pagelog.learning.signals.sampling import HALF, SOME
from pagelog.learning.signals.similarity import value_similarity
from pagelog.page import text_of

LONGEST_NOTICE = 600  # characters that may say that nothing was found
LIKE_VALUE = 0.9


def sign_of_records(old: RowSet, frame: SiteFrame, content: PageContent, is_framed: bool) -> str | None:
    """What shows that a page has records which the wrapper does not find."""
    enough = max(1, SOME * min(len(old.on(old.contents[0]).filled), RECORDS_SOUGHT))
    if (returned := frame.returned([content])) >= enough:
        return f"the page still shows {returned} of the earlier records"
    if (returned := frame.returned_in_scripts(content)) >= enough:
        return f"{returned} of the earlier records are now in the page's scripts"
    novel = frame.new_texts(content)
    if not novel and not content.page.document.select_one("script"):
        return None
    lists = (each for each in find_lists(content.page) if each.score > 0)
    if rival := next((each for each in lists if _is_novel(each, content, novel, old)), None):
        return f"the page has another list, of {len(rival.rows)} records"
    if is_framed and old.filled and _has_lone_record(old, content, novel):
        return "the page shows something like a record"
    if is_framed and sum(len(content.texts[at]) for at in novel) > LONGEST_NOTICE:
        return "the page has much new text"
    return None


def _is_novel(listing: DiscoveredList, content: PageContent, novel: Sequence[int], old: RowSet) -> bool:
    if not listing.nodes:  # it is in JSON
        values = [value for row in listing.rows for value in row.values() if isinstance(value, str)]
        return bool(content.data) or sum(value not in old.contents[0].page.source for value in values) > HALF * len(
            values
        )
    leaves = {at for nodes in listing.nodes for node in nodes for at in content.extent(node)}
    size = sum(len(content.texts[at]) for at in leaves)
    return sum(len(content.texts[at]) for at in leaves.intersection(novel)) >= HALF * size > 0


def _has_lone_record(old: RowSet, content: PageContent, novel: Sequence[int]) -> bool:
    """Whether new texts and links have the forms of several fields. Discovery cannot find a single record."""
    texts = [content.texts[at] if content.data else text_of(content.leaf(at)) for at in novel]
    known = {address for each in old.contents for address in each.links}
    links = [
        content.page.absolute(found[0].attr("href") or "") for at, found in content.links.items() if at not in known
    ]
    profiles = [profile for field in old.kind.fields if (profile := FieldProfile.of(old, field)).fill > 0.5]
    alike = sum(
        any(
            value_similarity(text, model) >= LIKE_VALUE
            for text in (links if each.is_link else texts)
            for model in each.texts
        )
        for each in profiles
    )
    return alike >= max(2, len(profiles) / 2)
