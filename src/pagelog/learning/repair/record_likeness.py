"""Tell whether some part of a page is built like the good records. A block page has lists and texts too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from pagelog.learning.repair.extracted_records import RowSet
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.field_similarity import STRICT_TYPES, address_form
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.site_frame import SiteFrame
from pagelog.learning.signals.formats import is_no_address
from pagelog.learning.signals.sampling import FULL_SAMPLE, HALF, SOME, WIDE_SAMPLE, mostly, spread
from pagelog.page import Element, Node, text_of
from pagelog.records.readers import guess_type

LONG_LIST = 10  # records; as many are enough, however many a good page had
MOST_HELP = 20  # entries or links to the site; no block page offers more, apart from its languages
LONGEST_LANGUAGE = 20  # characters in the name of one

_LANGUAGE_FOLDER = re.compile(r"^/[a-z]{2}(?:[-_][a-z]{2,4})?(?=/|$)", re.IGNORECASE)


class Entry(NamedTuple):
    """What a would-be record shows."""

    texts: Sequence[str]
    links: Sequence[str]  # absolute

    @classmethod
    def of(cls, content: PageContent, nodes: Sequence[Node]) -> Entry:
        elements = [node for node in nodes if isinstance(node, Element)]
        inner = [each for element in elements for each in element.iter_elements(include_self=True)][:WIDE_SAMPLE]
        hrefs = (each.attr("href") or "" for each in inner if not each.attr("hreflang"))
        links = [content.page.absolute(href) for href in hrefs if href and not is_no_address(href)]
        return cls([" ".join(map(text_of, nodes)), *map(text_of, inner)], links)

    @classmethod
    def of_values(cls, content: PageContent, values: Iterable[object]) -> Entry:
        texts = [str(value) for value in values if value is not None]
        return cls([" ".join(texts), *texts], [content.page.absolute(text) for text in texts if "/" in text])


class RecordLikeness:
    """Compares entries of one page with the good records. No word counts, so it holds in any language."""

    def __init__(self, old: RowSet, frame: SiteFrame, content: PageContent) -> None:
        self._old, self._frame, self._content = old, frame, content
        profiles = (FieldProfile.of(old, field) for field in old.kind.fields if not field.is_incidental)
        self.usual = [profile for profile in profiles if profile.fill > HALF]
        self._links = [each for each in self.usual if each.is_link and each.roles.get("image", 0.0) <= HALF]
        own = [each for each in self.usual if not each.is_link and each.roles.get("outside", 0.0) <= HALF]
        self._types = {STRICT_TYPES.get(each.guessed_type) for each in own} - {None}
        self._forms = {form for each in self._links if (form := address_form(each.texts))}

    def is_like_list(self, entries: Sequence[Entry]) -> bool:
        """Whether the entries have what singles the records out, or else are as many and as full."""
        sample = spread(entries, FULL_SAMPLE)
        if not self.usual or mostly(map(self._has_address_form, sample), HALF):
            return True
        if len(entries) > MOST_HELP and median(len(entry.texts[0]) for entry in sample) > LONGEST_LANGUAGE:
            return True
        if not mostly(map(self._is_as_full, sample), HALF):
            return False
        if self._types and mostly(map(self._has_types, sample), HALF):
            return True
        if len(entries) < min(LONG_LIST, HALF * self._old.page_size):
            return False
        # A site that keeps its frame keeps the form of its addresses, prices and dates too.
        return not self.is_marked if self._frame.is_in(self._content) else self.is_full_page

    @property
    def is_marked(self) -> bool:
        """Whether the records have what other parts of a page seldom do: a kind of address, a price or a date."""
        return bool(self._forms or self._types)

    def has_marks(self, entry: Entry) -> bool:
        """Whether it has the records' kind of address, or their prices and dates."""
        return self._has_address_form(entry) or (bool(self._types) and self._has_types(entry))

    @cached_property
    def is_full_page(self) -> bool:
        """Whether the page has about as much as a good one. A block page has little text and few links."""
        good, content = self._old.contents[0], self._content
        links, known = (len(_site_links(each)) for each in (content, good))
        return len(content.stream.text) >= SOME * len(good.stream.text) and links >= SOME * known

    @property
    def has_new_frame(self) -> bool:
        """Whether the page leads all over the site, as a good one does, but from another frame."""
        links, known = (len(_site_links(each)) for each in (self._content, self._old.contents[0]))
        return links > max(MOST_HELP, HALF * known) and not self._frame.is_in(self._content)

    def _is_as_full(self, entry: Entry) -> bool:
        has_number = not self._types or any(map(str.isdigit, entry.texts[0]))
        has_link = not self._links or any(map(self._may_be_records, entry.links))
        return has_number and has_link and len(entry.texts[0]) >= SOME * self._length

    def _has_address_form(self, entry: Entry) -> bool:
        forms = (set(address_form([link])) for link in entry.links if self._may_be_records(link))
        return any(form.issuperset(own) for form in forms for own in self._forms)

    def _has_types(self, entry: Entry) -> bool:
        hints = self._content.runner.evaluation.hints
        texts = {text for text in entry.texts if any(map(str.isdigit, text))}
        return self._types <= {STRICT_TYPES.get(guess_type([text], hints)) for text in texts}

    def _may_be_records(self, link: str) -> bool:
        """A link that leaves the site, or offers this page in another language, is no record's unless theirs did so."""
        return _destination(self._content, link) in self._destinations

    @cached_property
    def _destinations(self) -> set[str]:
        return {"site", *(_destination(self._old.contents[0], link) for each in self._links for link in each.texts)}

    @cached_property
    def _length(self) -> float:
        return sum(median(map(len, each.texts)) for each in self.usual if not each.is_link)


def _destination(content: PageContent, link: str) -> str:
    """`page` for the page itself or the site's start, in any language; else `site` or `outside`."""
    try:
        here, there = (urlsplit(url) for url in (content.page.url or "", link))
    except ValueError:
        return "outside"
    own, path = (_LANGUAGE_FOLDER.sub("", url.path).strip("/") for url in (here, there))
    if path == own or not (path or there.query):
        return "page"
    hosts = [(url.hostname or "").removeprefix("www.") for url in (here, there)]
    return "site" if hosts[0] == hosts[1] or not all(hosts) else "outside"


def _site_links(content: PageContent) -> list[str]:
    addresses = (content.page.absolute(links[0].attr("href") or "") for links in content.links.values())
    return [address for address in addresses if _destination(content, address) == "site"]
