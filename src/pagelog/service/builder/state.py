"""All that a draft is at one moment. The text is the truth; the rest remembers clicks, and what is on the screen."""

from __future__ import annotations

from dataclasses import dataclass, field

BLANK = "page(S, X) <- getDocument(S = $1, X)\n"


@dataclass(frozen=True)
class Place:
    """A node, by its number in document order; or the siblings up to `last`; or an attribute, or a part of a text."""

    page: str
    node: int
    last: int | None = None
    attribute: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class Example:
    pattern: str
    place: Place
    wanted: bool = True


@dataclass(frozen=True)
class Work:
    text: str = BLANK
    examples: tuple[Example, ...] = ()
    learned: tuple[str, ...] = ()  # the rule bodies that clicks wrote, and so may rewrite
    lists: tuple[str, ...] = ()  # the patterns that take fields even while they have none


@dataclass(frozen=True)
class Sample:
    page: str
    document: str = ""  # the document pattern that reads it; by default the start rule's


@dataclass(frozen=True)
class Selection:
    place: Place
    origin: int  # the node under the click, to which narrowing leads back
    pattern: str = ""  # the one that it is a match of
    before: Work | None = None  # adjusting the selection starts again from here, so a wrong guess leaves nothing
    afresh: bool = False  # it was a match already, so adjusting it redefines the pattern


@dataclass
class State:
    version: int = 1
    work: Work = field(default_factory=Work)
    good: str = ""  # while the text has a mistake, the last one that had none
    samples: tuple[Sample, ...] = ()
    shown: int = 0
    selection: Selection | None = None
    opened: str = ""  # the pattern, or the ontology's document, whose editor is open
    aim: str = ""  # what a click does to the opened pattern: `correct` it, or give a condition of this kind

    @property
    def is_ontology(self) -> bool:
        return is_ontology(self.good or self.work.text)


def is_ontology(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("<")
