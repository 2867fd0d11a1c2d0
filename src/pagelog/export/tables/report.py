"""The result of a load: its counts and problems, or its error."""

from __future__ import annotations

from dataclasses import dataclass, field

from pagelog.errors import PagelogError
from pagelog.records.wrapper import Problem


class DatabaseError(PagelogError):
    """A load that was refused or failed. Nothing of it is stored."""


@dataclass(slots=True)
class Counts:
    """What became of one table's rows."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0

    def __str__(self) -> str:
        removed = f", {self.removed} removed" if self.removed else ""
        return f"{self.added} added, {self.changed} changed, {self.unchanged} unchanged{removed}"


@dataclass(slots=True)
class Report:
    """The counts of each table, and the records that were left out."""

    tables: dict[str, Counts]
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def added(self) -> int:
        return sum(counts.added for counts in self.tables.values())

    @property
    def changed(self) -> int:
        return sum(counts.changed for counts in self.tables.values())

    @property
    def unchanged(self) -> int:
        return sum(counts.unchanged for counts in self.tables.values())

    @property
    def removed(self) -> int:
        return sum(counts.removed for counts in self.tables.values())

    def __str__(self) -> str:
        return "\n".join([*(f"{name}: {counts}" for name, counts in self.tables.items()), *self.notes])
