"""A candidate column: its values in a sample of the records, and where they were read."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low
from typing import Literal

from pagelog.learning.model import RuleBody
from pagelog.learning.signals.formats import are_prices, is_date
from pagelog.learning.signals.sampling import mostly
from pagelog.page import Element
from pagelog.page.boxes import Box
from pagelog.roles.old_price import is_old_price

ITS_TEXT = RuleBody()


@dataclass(eq=False)
class CandidateColumn:
    values: dict[int, str]  # by the record's place in the sample
    boxes: dict[int, list[Box]]  # the elements that are read
    template: RuleBody = ITS_TEXT  # how the boxes are read; with no path, their selector is yet to be chosen
    kind: Literal["text", "link", "image"] = "text"
    name: str = ""
    is_labelled: bool = False  # the page gives the name, as a header or a label
    is_list: bool = False
    without: str = ""  # a selector for the parts of the boxes that are other columns
    fallback: RuleBody | None = None  # another way to read the same boxes, where the first gives nothing
    variants: list[CandidateColumn] = field(
        default_factory=list
    )  # the same field in records that mark it up differently

    @property
    def first(self) -> Box:
        return self.boxes[next(iter(self.values))][0]

    @cached_property
    def variety(self) -> float:
        """The share of its values that differ."""
        return len(set(self.values.values())) / len(self.values)

    @cached_property
    def length(self) -> int:
        """The median length of its values, in bytes."""
        return median_low(len(value.encode(errors="replace")) for value in self.values.values())

    @cached_property
    def is_money(self) -> bool:
        return self.kind == "text" and not self.is_list and are_prices(self.values.values())

    @cached_property
    def is_old_price(self) -> bool:
        nodes = (self.boxes[at][0].node for at in self.values)
        return mostly((isinstance(node, Element) and is_old_price(node) for node in nodes), 0.5)

    @property
    def is_shown_text(self) -> bool:
        return self.kind == "text" and bool(self.fallback or not self.template.attribute)

    @cached_property
    def is_date(self) -> bool:
        return self.kind == "text" and not self.is_list and mostly(map(is_date, self.values.values()))


def is_inside(inner: CandidateColumn, outer: CandidateColumn) -> bool:
    at = next(iter(inner.values))
    return at in outer.values and any(box is outer.boxes[at][0] for box in inner.boxes[at][0].ancestors())
