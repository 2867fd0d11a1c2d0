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
class Instance:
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

    def mirrored(self) -> Instance:
        """Return the range that takes the same candidates from the reversed list."""
        return Instance(-self.last, -self.first)


@dataclass(frozen=True, slots=True)
class AttributeTest:
    name: str | None  # None is any attribute
    value: UserRegex | None  # None is any value
    absent: bool = False


@dataclass(frozen=True, slots=True)
class Start:
    keyword: Literal["ROOT", "ORIGIN", "ID", "HTML"]
    name: str = ""


@dataclass(frozen=True, slots=True)
class Step:
    axis: str
    instance: Instance
    type: str
    tests: tuple[AttributeTest, ...]


@dataclass(frozen=True, slots=True)
class Span:
    start: tuple[Term, ...]
    end: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Attr:
    name: str


@dataclass(frozen=True, slots=True)
class String:
    instance: Instance
    regex: UserRegex | None  # None matches the boundaries between text nodes
    position: int | Literal["END"]
    length: int | None


@dataclass(frozen=True, slots=True)
class Atom:
    instance: Instance
    regex: UserRegex


@dataclass(frozen=True, slots=True)
class WebPage:
    target: str
    is_attribute: bool


@dataclass(frozen=True, slots=True)
class Search:
    breadth_first: bool


Term = Start | Step | Span | Attr | String | Atom | WebPage | Search


@dataclass(frozen=True, slots=True)
class Pointer:
    text: str
    terms: tuple[Term, ...]

    @property
    def starts_at_origin(self) -> bool:
        return Start("ORIGIN") in self.terms[:2]

    @property
    def is_single(self) -> bool:
        """Whether it asks for one thing, so that selecting nothing means a missing value."""
        return all(term.instance.is_single for term in self.terms if isinstance(term, Step | String | Atom))

    @property
    def links(self) -> list[WebPage]:
        return [term for term in _nested(self.terms) if isinstance(term, WebPage)]


def _nested(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        yield from _nested(term.start + term.end) if isinstance(term, Span) else (term,)
