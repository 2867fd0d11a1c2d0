"""String definitions: regexes, in which `\\var[Y]` stands for what Y's concept finds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation
from pagelog.elog.items import Item, Span
from pagelog.elog.syntax import Parameter, String, Term
from pagelog.errors import PageError, PagelogError, WrapperError
from pagelog.records.concepts import Concept
from pagelog.records.regexes import UserRegex, compile_regex

_VARIABLE = re.compile(r"\\var\[\s*(\w+)\s*\]|\\.", re.DOTALL)
_FIRST_PLACEHOLDER = 0x10FF00  # private-use characters, each of which replaces one concept's match while the regex runs
_MAX_COMBINATIONS = 20_000


class StringMatch(NamedTuple):
    start: int
    end: int
    variables: Mapping[str, tuple[int, int]]


def variables_in(regex: str) -> list[str]:
    return [match[1] for match in _VARIABLE.finditer(regex) if match[1]]


class Definition:
    """A regex, or a parameter's value taken literally."""

    def __init__(self, term: Term, concepts: Mapping[str, Concept]) -> None:
        self._parameter = term.name if isinstance(term, Parameter) else None
        text = term.value if isinstance(term, String) else ""
        self.variables = variables_in(text)
        # An unquoted value also matches literally: the Elog paper writes (next page) and means the brackets too.
        self._literal = text if isinstance(term, String) and term.bare else None
        if len(set(self.variables)) < len(self.variables):
            raise ElogError("a variable may stand in a regex only once.", term.at)
        if lacking := [name for name in self.variables if name not in concepts]:
            raise ElogError(f"\\var[{lacking[0]}] needs a concept in its rule, as in isNumber({lacking[0]}).", term.at)
        self._concepts = [concepts[name] for name in self.variables]
        self._marks = [chr(_FIRST_PLACEHOLDER + number) for number in range(len(self.variables))]
        marks = iter(self._marks)
        spelt = _VARIABLE.sub(lambda match: next(marks) if match[1] else match[0], text)
        try:
            self._regex = compile_regex(spelt)
        except PagelogError as error:
            reason = error.reason if isinstance(error, WrapperError) else str(error)
            raise ElogError(reason, term.at) from None
        self.groups = self._regex.groups
        self._lone_variable = spelt in self._marks

    def _regex_in(self, evaluation: Evaluation) -> UserRegex:
        return compile_regex(re.escape(evaluation.parameter(self._parameter))) if self._parameter else self._regex

    def fits(self, evaluation: Evaluation, text: str) -> bool:
        """Whether it matches the whole text."""
        if self.variables:
            return any(self.whole_matches(text))
        return text == self._literal or self._regex_in(evaluation).fullmatch(text) is not None

    def whole_matches(self, text: str) -> Iterator[StringMatch]:
        for choice in self._choices(text):
            if self._regex.fullmatch(self._marked(text, choice)):
                yield StringMatch(0, len(text), dict(zip(self.variables, choice, strict=True)))

    def matches(self, evaluation: Evaluation, text: str, group: int = 0) -> list[StringMatch]:
        """The leftmost matches that do not overlap and are not empty."""
        if not self.variables:
            spans = (match.span(group) for match in self._regex_in(evaluation).finditer(text))
            return [StringMatch(start, end, {}) for start, end in spans if start < end]
        if self._lone_variable:
            return [StringMatch(*span, {self.variables[0]: span}) for span in self._concepts[0].find(text)]
        found, free_from = [], 0
        for choice in self._choices(text):
            if min(choice)[0] >= free_from and (around := self._around(text, choice, free_from, group)):
                free_from, (start, end) = around[0][1], around[1]
                if start < end:
                    found.append(StringMatch(start, end, dict(zip(self.variables, choice, strict=True))))
        return found

    def _around(
        self, text: str, choice: tuple[tuple[int, int], ...], free_from: int, group: int
    ) -> list[tuple[int, int]] | None:
        """Return the spans of the regex match that covers the chosen concept matches, and of its group."""
        marked = self._marked(text, choice)
        places = [marked.rindex(mark) for mark in self._marks]
        match = self._regex.search(marked, free_from)
        while match and match.end() <= min(places):  # an alternative that has no \var
            match = self._regex.search(marked, max(match.end(), match.start() + 1))
        if not match or not all(match.start() <= place < match.end() for place in places):
            return None

        def unmarked(at: int) -> int:
            return at + sum(end - start - 1 for place, (start, end) in zip(places, choice, strict=True) if place < at)

        return [(unmarked(match.start(number)), unmarked(match.end(number))) for number in (0, group)]

    def _choices(self, text: str) -> Iterator[tuple[tuple[int, int], ...]]:
        """Each way to give every variable one of its concept's matches."""
        found = [concept.find(text) for concept in self._concepts]
        if prod(map(len, found)) > _MAX_COMBINATIONS:
            raise PageError(
                f"\\var has more than {_MAX_COMBINATIONS:,} ways to match one text. Select a smaller element."
            )
        return (choice for choice in product(*found) if all(a[1] <= b[0] for a, b in pairwise(sorted(choice))))

    def _marked(self, text: str, choice: tuple[tuple[int, int], ...]) -> str:
        for (start, end), mark in sorted(zip(choice, self._marks, strict=True), reverse=True):
            text = text[:start] + mark + text[end:]
        return text


def as_span(evaluation: Evaluation, item: Item) -> Span:
    """An item's whole text."""
    if isinstance(item, Span):
        return item
    text = evaluation.text(item)
    return Span(text, 0, len(text), item)


def piece_of(whole: Span, start: int, end: int) -> Span:
    return Span(whole.base, whole.start + start, whole.start + end, whole.owner, whole.part)
