"""Tells a record's own page from an error page that has status 200."""

import re
from collections.abc import Mapping

from pagelog.page import Page
from pagelog.page.folding import fold_text
from pagelog.records.keys import is_link
from pagelog.records.wrapper import DetailPage

NOT_ITS_PAGE = "It does not show its record, and may be an error page."
_WORDS_SOUGHT = 12


class DetailJudge:
    """A page is in order if it names its record, or else gives the fields."""

    def __init__(self, names_records: bool) -> None:
        self._lead = int(names_records)  # of the pages that named their record, over those that did not

    @property
    def names_records(self) -> bool:
        return self._lead > 0

    def fault_of(self, seen: DetailPage) -> str:
        name = _name_in(seen.known)
        if not seen.fields or (name and _shows(seen.page, name)):
            self._lead += 1
            return ""
        # An error page has a heading or a paragraph too, so one field proves little.
        is_thin = seen.filled < max(2, seen.fields)
        if not seen.filled or (name and self.names_records and is_thin):
            return NOT_ITS_PAGE
        self._lead -= 1
        return ""


def _name_in(values: Mapping[str, object]) -> str:
    texts = {field.lower(): text for field, text in values.items() if isinstance(text, str) and not is_link(text)}
    return texts.get("title") or texts.get("name") or max(texts.values(), key=len, default="")


def _shows(page: Page, name: str) -> bool:
    """Whether the page shows most of the name's words. A list may shorten a name, or add to it."""
    text = page.document.text
    if name in text:
        return True
    words, folded = re.findall(r"\w+", name)[:_WORDS_SOUGHT], fold_text(text)
    return 3 * sum(len(word) for word in words if fold_text(word) in folded) > 2 * sum(map(len, words))
