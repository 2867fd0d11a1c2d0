"""The reasons to think that a crawl's pages do not hold the whole list."""

from dataclasses import dataclass
from typing import Literal

from pagelog.errors import Hint
from pagelog.records.wrapper import Problem

Kind = Literal[
    "cut",  # a page's source ends too early
    "footer",  # a page lacks what the site showed after its list
    "block",  # a page without the site's frame stands in for one of the list
    "notice",  # so does a page in the site's frame, or a copy of an earlier page
    "empty",  # the start page has no record, and does not show that the list is empty
    "count",  # a page states that there are more records
    "cards",  # a page has records in other markup
    "next",  # the list goes on past the pages that the wrapper reads
    "render",  # the browser could not tell that the list had ended
]
ASSUME_COMPLETE = Hint("If the list is whole all the same, pass --assume-complete.")


@dataclass(frozen=True, slots=True)
class Doubt:
    kind: Kind
    message: str
    url: str
    detail: str = ""  # tells it from other doubts of its kind

    @property
    def signature(self) -> str:
        """The same for the same cause on another day, so that an owner need accept it only once."""
        return f"{self.kind} {self.detail}".strip()

    @property
    def names(self) -> set[str]:
        """By these an owner accepts it. A notice's wording may vary, so its page stands for it in the next run."""
        return {self.signature, *([f"at {self.url}"] if self.kind in ("empty", "notice", "block") else [])}

    def problem(self) -> Problem:
        return Problem("doubt", self.message, self.url, hint=ASSUME_COMPLETE)
