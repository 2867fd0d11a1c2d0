"""Summarise a column of values: their form, words, label and place, for comparing it with another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

from pagelog.learning.repair.extracted_records import Cell, Cells, Row, RowSet
from pagelog.learning.repair.value_context import SIDE_LINK, ValueContext, context_of
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.formats import LONGEST_LABEL
from pagelog.learning.signals.sampling import FEW, QUICK_SAMPLE, SOME, USUAL, mean, mostly, shares, spread
from pagelog.learning.signals.similarity import CHARACTERS_READ, best_similarity, value_similarity
from pagelog.learning.synthesis.declarations import is_readable
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import guess_type
from pagelog.records.schema import Type

FEWEST_TO_TELL = 5  # records, for a change in all of them to be no chance


@dataclass(frozen=True)
class FieldProfile:
    """One column: each record, and its values."""

    cells: Mapping[Row, Cells]

    @classmethod
    def of(cls, table: RowSet, field: WrapperField) -> FieldProfile:
        return cls({row: row[field] for row in table.records if field in row.cells})

    @cached_property
    def filled(self) -> list[Row]:
        return [row for row, cells in self.cells.items() if cells]

    @property
    def fill(self) -> float:
        return len(self.filled) / max(1, len(self.cells))

    @cached_property
    def sample(self) -> list[Row]:
        return spread(self.filled, QUICK_SAMPLE)

    @cached_property
    def texts(self) -> list[str]:
        """A sample of the values. Links are made absolute, since a design may write them either way."""
        cells = [(row, cell) for row in self.sample for cell in spread(self.cells[row], QUICK_SAMPLE)]
        return [row.content.page.absolute(c.text) if c.address else c.text for row, c in spread(cells, QUICK_SAMPLE)]

    @cached_property
    def contexts(self) -> list[ValueContext]:
        return [context_of(row, self.cells[row][0]) for row in self.sample]

    @cached_property
    def is_link(self) -> bool:
        return usually(self.cells[row][0].address for row in self.sample)

    @cached_property
    def is_list(self) -> bool:
        return any(len({cell.key for cell in cells}) > 1 for cells in self.cells.values())

    @cached_property
    def keys(self) -> set[str]:
        return {self.cells[row][0].key for row in self.filled}

    @property
    def variety(self) -> float:
        return len(self.keys) / max(1, len(self.filled))

    @cached_property
    def length(self) -> float:
        """The mean logarithm of the values' lengths."""
        return mean(log(len(text) + 2) for text in self.texts)

    @cached_property
    def characters(self) -> dict[str, float]:
        kinds = Counter(map(_kind_of, "".join(text[:CHARACTERS_READ] for text in self.texts)))
        return {kind: count / kinds.total() for kind, count in kinds.items()}

    @cached_property
    def words(self) -> dict[str, float]:
        """The words, marks and lengths of numbers that many of the values have."""
        found = shares(_words(text[:CHARACTERS_READ]) for text in self.texts)
        return {word: share for word, share in found.items() if share >= SOME}

    @property
    def is_prose(self) -> bool:
        return not self.is_link and self.characters.get("9", 0.0) < FEW

    @property
    def is_title(self) -> bool:
        """Whether its texts are the records' headings, or those of their main links."""
        linked = self.roles.get("linked", 0.0) - self.roles.get(SIDE_LINK, 0.0)
        return not self.is_link and self.variety > USUAL and max(linked, self.roles.get("heading", 0.0)) > USUAL

    @cached_property
    def label(self) -> str:
        """The words that say what the values are: their column's header, or a fixed text before each."""
        befores = [re.sub(r"^.*[\d|·•]|\W+", "", context.before) for context in self.contexts]
        label = usual([re.sub(r"\W+", "", context.header) for context in self.contexts]) or usual(befores)
        is_fixed = len(self.contexts) > 1 or any(s.header or s.before.endswith(":") for s in self.contexts)
        return label if is_fixed and (label[1:] or not label.isascii()) and len(label) <= LONGEST_LABEL else ""

    @cached_property
    def roles(self) -> dict[str, float]:
        return shares(context.roles for context in self.contexts)

    @cached_property
    def names(self) -> frozenset[str]:
        """The tags and classes that most of its values stand in."""
        return frozenset(name for name, share in shares(s.names for s in self.contexts).items() if share >= USUAL)

    @cached_property
    def guessed_type(self) -> Type:
        hints = self._hints(self.sample[0], None)
        return usual([guess_type([text], hints) for text in spread(self.texts, 5)]) or "text"  # type: ignore[return-value]

    def similarity(self, row: Row, cell: Cell) -> float:
        """The similarity of another value to the nearest of its own."""
        text = row.content.page.absolute(cell.text) if cell.address else cell.text
        return best_similarity(text, self.texts)

    def repeats(self, other: FieldProfile) -> bool:
        """Whether it usually has the same value as another column of the same records."""
        return usually(self.cells[row][0].key == other.cells[row][0].key for row in self.filled if other.cells.get(row))

    def readable(self, type: Type | None, locale: str | None) -> float:
        """The share of values that a type reads."""
        if type in (None, "text", "url", "html") or not self.sample:
            return 1.0
        hints = {row.content: self._hints(row, locale) for row in self.sample}
        return mean(is_readable(self.cells[row][0].text, type, hints[row.content]) for row in self.sample)

    def _hints(self, row: Row, locale: str | None) -> LocaleHints:
        hints = LocaleHints(row.content.page, locale) if locale else row.content.runner.evaluation.hints
        cell = self.cells[row][0]
        return hints.machine if cell.element is None or cell.attribute in ("content", "datetime") else hints


def form_similarity(new: Sequence[str], old: Sequence[str]) -> float:
    """The mean similarity of each text to the nearest on the other side, both ways round."""
    grid = [[value_similarity(text, model) for model in dict.fromkeys(old)] for text in new]
    return (2 * mean(map(max, grid)) + mean(map(max, zip(*grid, strict=True)))) / 3


def usually(answers: Iterable[object]) -> bool:
    return mostly(answers, USUAL)


def usual(texts: Sequence[str]) -> str:
    return next((text for text, count in Counter(texts).most_common(1) if count >= USUAL * len(texts)), "")


def _kind_of(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a" if character.islower() else "caseless"
    return "9" if character.isdigit() else character if character in " /" else "."


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|9+|[^\w\s]", re.sub(r"\d", "9", re.sub("[‐–—]", "-", text.casefold())))
