"""Records that are extracted but not finished, and the cache of the detail pages that finish them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pagelog.elog.items import Link
from pagelog.records.schema import Field, Record

Bag = dict[str, list[Any]]  # a field's name -> its values, or its objects' bags
LINKS = ""  # the key of a bag's links to detail pages; no field has this name


@dataclass(slots=True)
class Draft:
    """A record whose counts are not yet checked, and whose detail pages may not be there yet."""

    kind: Field
    bag: Bag
    url: str | None
    row: Record | None = None  # the finished record, in place of the bag, where there is nothing to merge or report

    @property
    def has_value(self) -> bool:
        return any(value is not None for value in self.row.values()) if self.row else bool(self.bag)

    @property
    def mark(self) -> int:
        """A hash of the values, to recognize a repeated record."""
        return hash(tuple(self.row.values())) if self.row else mark_of(self.bag)


def links_in(bag: Bag) -> Iterator[Link]:
    for name, values in bag.items():
        if name == LINKS:
            yield from values
        elif type(values[0]) is dict:
            for inner in values:
                yield from links_in(inner)


def mark_of(bag: Bag) -> int:
    return hash(
        tuple((name, *(map(mark_of, values) if type(values[0]) is dict else values)) for name, values in bag.items())
    )
