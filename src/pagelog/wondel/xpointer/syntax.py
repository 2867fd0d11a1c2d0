"""The terms of a pointer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeVar

from pagelog.records.regexes import UserRegex

AXES = ("CHILD", "DESCENDANT", "ANCESTOR", "FOLLOWING", "PRECEDING", "PSIBLING", "FSIBLING", "SUBSET")
ELEMENT, RUN, ANY_NODE, ELEMENT_OR_RUN = "#element", "#text", "#all", ""

_Candidate = TypeVar("_Candidate")


@dataclass(frozen=True, slots=True)
class InstanceRange:
    """Which candidates a term takes, counted from 1, or from -1 at the end. ALL is 1 to -1."""

    first: int
    last: int

    @property
    def is_single(self) -> bool:
        return self.first == self.last

    @property
    def from_end(self) -> bool:
        return self.first < 0 and self.last < 0

    def pick(self, candidates: Iterable[_Candidate]) -> list[_Candidate]:
        if self.first > 0 and self.last > 0:
            return list(islice(candidates, self.first - 1, self.last))
        return list(candidates)[self.first - (self.first > 0) : self.last + (self.last < 0) or None]

    def mirrored(self) -> InstanceRange:
        """Return the range that takes the same candidates from the reversed list."""
        return InstanceRange(-self.last, -self.first)


@dataclass(frozen=True, slots=True)
class AttributeTest:
    name: str | None  # None is any attribute
    value: UserRegex | None  # None is any value
    absent: bool = False


@dataclass(frozen=True, slots=True)
class AbsoluteTerm:
    keyword: Literal["ROOT", "ORIGIN", "ID", "HTML"]
    name: str = ""


@dataclass(frozen=True, slots=True)
class RelativeTerm:
    axis: str
    instance: InstanceRange
    type: str
    tests: tuple[AttributeTest, ...]


@dataclass(frozen=True, slots=True)
class SpanTerm:
    start: tuple[Term, ...]
    end: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class AttrTerm:
    name: str


@dataclass(frozen=True, slots=True)
class StringTerm:
    instance: InstanceRange
    regex: UserRegex | None  # None matches the boundaries between text nodes
    position: int | Literal["END"]
    length: int | None


@dataclass(frozen=True, slots=True)
class AtomTerm:
    instance: InstanceRange
    regex: UserRegex


@dataclass(frozen=True, slots=True)
class WebPageTerm:
    target: str
    is_attribute: bool


@dataclass(frozen=True, slots=True)
class SearchTerm:
    breadth_first: bool


Term = AbsoluteTerm | RelativeTerm | SpanTerm | AttrTerm | StringTerm | AtomTerm | WebPageTerm | SearchTerm


@dataclass(frozen=True, slots=True)
class Pointer:
    text: str
    terms: tuple[Term, ...]

    @property
    def starts_at_origin(self) -> bool:
        return AbsoluteTerm("ORIGIN") in self.terms[:2]

    @property
    def is_single(self) -> bool:
        """Whether it asks for one thing, so that selecting nothing means a missing value."""
        return all(
            term.instance.is_single for term in self.terms if isinstance(term, RelativeTerm | StringTerm | AtomTerm)
        )

    @property
    def links(self) -> list[WebPageTerm]:
        return [term for term in _nested(self.terms) if isinstance(term, WebPageTerm)]


def _nested(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        yield from _nested(term.start + term.end) if isinstance(term, SpanTerm) else (term,)
