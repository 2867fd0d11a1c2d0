"""What a JSON page of a list says about the list's length."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.page.paging import CURSOR, OFFSET, PAGE, JsonAnswer, Paging, plain_name, query_of, whole_number
from pagelog.records.wrapper import ListPage


@dataclass(frozen=True, slots=True)
class JsonPage:
    paging: Paging
    rows: int  # counting those that the wrapper's conditions leave out
    is_later: bool  # its address asks for a page after the first

    @classmethod
    def of(cls, seen: ListPage) -> JsonPage | None:
        if seen.json_list is None or not seen.is_list or not seen.page.is_json:
            return None
        answer = JsonAnswer(seen.page)
        rows = answer.paged_list(seen.json_list)
        paging = answer.paging(rows)
        asked = ((plain_name(name.rpartition("[")[2]), value) for name, value in query_of(seen.page).items())
        first = 0 if paging.page and paging.page.name == "number" else 1
        is_later = any(_is_past_start(name, value, first) for name, value in asked)
        return cls(paging, answer.row_count(rows) or seen.count, is_later)

    def says_more(self, first: JsonPage, is_short: bool) -> bool:
        """Whether it says that there is a next page. A short page's mere link to one is not believed."""
        paging = self.paging
        if paging.has_more is not None:
            return paging.has_more
        if first.paging.page and first.paging.page.value == 0 and paging.page and paging.pages:
            return bool(paging.page.value + 1 < paging.pages)
        if self is first and not self.is_later and paging.has_next is None and paging.total is None:
            return (paging.pages or 0) > 1
        return bool(paging.has_next) and not is_short


def _is_past_start(name: str, value: str, first_page: int) -> bool:
    if PAGE.fullmatch(name) or OFFSET.fullmatch(name):
        return (whole_number(value) or 0) > (first_page if PAGE.fullmatch(name) else 0)
    return bool(CURSOR.fullmatch(name))
