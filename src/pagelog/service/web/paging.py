"""One page of a long list. Nothing is counted, since that would read every row."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

SIZE = 50
LAST_PAGE = 1_000_000


@dataclass(frozen=True, slots=True)
class Paged:
    items: list[Any]
    number: int
    more: bool


def page_number(request: HttpRequest) -> int:
    text = request.GET.get("page", "")
    return min(max(int(text[:9]), 1), LAST_PAGE) if text.isdecimal() else 1


def paged(rows: QuerySet[Any], number: int, size: int = SIZE) -> Paged:
    items = list(rows[(number - 1) * size : number * size + 1])
    return Paged(items[:size], number, len(items) > size)
