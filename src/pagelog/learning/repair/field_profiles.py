"""What a field's values are like, and how like them another column of values is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from statistics import fmean
from typing import TypeVar

from pagelog.learning.repair.extracted_records import Cell, Cells, Row, Table
from pagelog.learning.repair.value_context import Setting, setting_of
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.signals.similarity import value_likeness
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.records.hints import Hints
from pagelog.records.reading import Unreadable, guess_type, reader
from pagelog.records.schema import Type

VALUES_READ = 16
CHARACTERS_READ = 300
USUAL = 0.6  # the share of values that must have a trait for the field to have it
PROSE_DIGITS = 0.15
COMMON_WORD = 0.25
LONGEST_LABEL = 30

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Profile:
    """One column: each record, and its values."""

    cells: Mapping[Row, Cells]

    @classmethod
    def of(cls, table: Table, slot: Slot) -> Profile:
        return cls({row: row[slot] for row in table.records if slot in row.cells})

    @cached_property
    def filled(self) -> list[Row]:
        return [row for row, cells in self.cells.items() if cells]

    @property
    def fill(self) -> float:
        return len(self.filled) / max(1, len(self.cells))

    @cached_property
    def sample(self) -> list[Row]:
        return spread(self.filled, VALUES_READ)

    @cached_property
    def texts(self) -> list[str]:
        """Links are made absolute, since a design may write them either way."""
        cells = [(row, cell) for row in self.sample for cell in spread(self.cells[row], VALUES_READ)]
        return [row.view.page.absolute(c.text) if c.address else c.text for row, c in spread(cells, VALUES_READ)]

    @cached_property
    def settings(self) -> list[Setting]:
        return [setting_of(row, self.cells[row][0]) for row in self.sample]

    @cached_property
    def is_link(self) -> bool:
        return mostly(self.cells[row][0].address for row in self.sample)

    @cached_property
    def is_list(self) -> bool:
        return any(len({cell.key for cell in cells}) > 1 for cells in self.cells.values())

    @cached_property
    def variety(self) -> float:
        return len({self.cells[row][0].key for row in self.filled}) / max(1, len(self.filled))

    @cached_property
    def length(self) -> float:
        """The mean logarithm."""
        return fmean(log(len(text) + 2) for text in self.texts)

    @cached_property
    def characters(self) -> dict[str, float]:
        kinds = Counter(map(_kind_of, "".join(text[:CHARACTERS_READ] for text in self.texts)))
        return {kind: count / kinds.total() for kind, count in kinds.items()}

    @cached_property
    def words(self) -> dict[str, float]:
        """The words, marks and lengths of numbers that many of the values have."""
        found = shares(_words(text[:CHARACTERS_READ]) for text in self.texts)
        return {word: share for word, share in found.items() if share >= COMMON_WORD}

    @property
    def is_prose(self) -> bool:
        return not self.is_link and self.characters.get("9", 0.0) < PROSE_DIGITS

    @cached_property
    def label(self) -> str:
        """The words that say what the values are: their column's header, or a fixed text before each."""
        befores = [re.sub(r"^.*[\d|·•]|\W+", "", setting.before) for setting in self.settings]
        label = usual([re.sub(r"\W+", "", setting.header) for setting in self.settings]) or usual(befores)
        is_fixed = len(self.settings) > 1 or any(s.header or s.before.endswith(":") for s in self.settings)
        return label if is_fixed and (label[1:] or not label.isascii()) and len(label) <= LONGEST_LABEL else ""

    @cached_property
    def roles(self) -> dict[str, float]:
        return shares(setting.roles for setting in self.settings)

    @cached_property
    def names(self) -> frozenset[str]:
        """The tags and classes that most of its values stand in."""
        return frozenset(name for name, share in shares(s.names for s in self.settings).items() if share >= USUAL)

    @cached_property
    def guessed_type(self) -> Type:
        hints = self._hints(self.sample[0], None)
        return usual([guess_type([text], hints) for text in spread(self.texts, 5)]) or "text"  # type: ignore[return-value]

    def likeness(self, row: Row, cell: Cell) -> float:
        """How like the nearest of its values another is."""
        text = row.view.page.absolute(cell.text) if cell.address else cell.text
        return max(value_likeness(text, model) for model in self.texts)

    def readable(self, type: Type | None, locale: str | None) -> float:
        """The share of values that a type reads."""
        if type in (None, "text", "url", "html") or not self.sample:
            return 1.0
        hints = {row.view: self._hints(row, locale) for row in self.sample}
        return fmean(_is_read(self.cells[row][0].text, type, hints[row.view]) for row in self.sample)

    def _hints(self, row: Row, locale: str | None) -> Hints:
        hints = Hints(row.view.page, locale) if locale else row.view.reader.evaluation.hints
        cell = self.cells[row][0]
        return hints.machine if cell.element is None or cell.attribute in ("content", "datetime") else hints


def shape_likeness(new: Sequence[str], old: Sequence[str]) -> float:
    """How near each text comes to the nearest of the others, both ways round."""
    grid = [[value_likeness(text, model) for model in dict.fromkeys(old)] for text in new]
    return (2 * fmean(map(max, grid)) + fmean(map(max, zip(*grid, strict=True)))) / 3


def cosine(one: Mapping[T, float], other: Mapping[T, float]) -> float:
    size = sqrt(sum(share**2 for share in one.values()) * sum(share**2 for share in other.values()))
    return sum(share * other.get(key, 0.0) for key, share in one.items()) / size if size else float(one == other)


def shares(groups: Iterable[Iterable[T]]) -> dict[T, float]:
    """For each member, the share of the groups that have it."""
    sets = [dict.fromkeys(group) for group in groups]
    return {key: count / len(sets) for key, count in Counter(key for each in sets for key in each).items()}


def usual(texts: Sequence[str]) -> str:
    return next((text for text, count in Counter(texts).most_common(1) if count >= USUAL * len(texts)), "")


def mostly(tests: Iterable[object]) -> bool:
    results = [bool(test) for test in tests]
    return bool(results) and sum(results) >= USUAL * len(results)


def _kind_of(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a" if character.islower() else "caseless"
    return "9" if character.isdigit() else character if character in " /" else "."


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|9+|[^\w\s]", re.sub(r"\d", "9", re.sub("[‐–—]", "-", text.casefold())))


def _is_read(text: str, type: Type, hints: Hints) -> bool:
    try:
        reader(type)(text, hints)
    except Unreadable:
        return False
    return True
