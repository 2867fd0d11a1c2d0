"""An alert rule as a tree of conditions, and when it fires.

A condition *holds* if it is true of a change. It *fires* if an event happened, or a comparison has just become true. So
rules need no state but the last stored version of a record.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pagelog.records.schema import Record

Path = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """What happened to one record. `changed` with no fields means that fields were read for the first time."""

    kind: str  # new, changed, gone or back
    key: str
    old: Record | None
    new: Record | None
    fields: Sequence[str] = ()
    completes_new: bool = False  # it was new in an earlier run, in which a page of its fields failed

    @property
    def record(self) -> Record:
        return self.new or self.old or {}


def values_at(record: Any, path: Path) -> list[Any]:
    """The values at a path, through lists, without nulls."""
    if isinstance(record, list):
        return [value for member in record for value in values_at(member, path)]
    if not path:
        return [] if record is None else [record]
    return values_at(record.get(path[0]), path[1:]) if isinstance(record, dict) else []


class AlertRule(ABC):
    @abstractmethod
    def holds(self, change: Change) -> bool: ...

    def fires(self, change: Change) -> bool:
        return self.holds(change)

    def negated(self) -> AlertRule:
        return Not(self)

    @property
    def only_narrows(self) -> bool:
        """Whether it only filters the conditions beside it and never fires them, as `not new` does."""
        return False

    def is_met_by(self, record: Record) -> bool:
        """Whether a comparison is true of a record to which nothing has happened."""
        return not self.only_narrows and self.holds(Change("", "", record, record))


@dataclass(frozen=True, slots=True)
class Event(AlertRule):
    kind: str

    def holds(self, change: Change) -> bool:
        return change.kind == self.kind


@dataclass(frozen=True, slots=True)
class Changed(AlertRule):
    path: Path = ()

    def holds(self, change: Change) -> bool:
        if not self.path:
            return bool(change.fields)
        return self.path[0] in change.fields and values_at(change.old, self.path) != values_at(change.new, self.path)


@dataclass(frozen=True, slots=True)
class Moved(AlertRule):
    """A rise or fall since the version before, such as `price drops 10%`."""

    path: Path
    test: Callable[[Any, Any], bool]

    def holds(self, change: Change) -> bool:
        old, new = values_at(change.old, self.path), values_at(change.new, self.path)
        return self.path[0] in change.fields and len(old) == len(new) == 1 and self.test(old[0], new[0])


@dataclass(frozen=True, slots=True)
class FieldComparison(AlertRule):
    path: Path
    test: Callable[[Any], bool]
    wanted: bool = True

    def holds(self, change: Change) -> bool:
        return self._true_of(change.record)

    def fires(self, change: Change) -> bool:
        return self.holds(change) and (change.old is None or not self._true_of(change.old))

    def negated(self) -> AlertRule:
        return FieldComparison(self.path, self.test, not self.wanted)

    def _true_of(self, record: Record) -> bool:
        return any(map(self.test, values_at(record, self.path))) == self.wanted


@dataclass(frozen=True, slots=True)
class Not(AlertRule):
    event: AlertRule

    def holds(self, change: Change) -> bool:
        return not self.event.holds(change)

    def negated(self) -> AlertRule:
        return self.event

    @property
    def only_narrows(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class All(AlertRule):
    parts: tuple[AlertRule, ...]

    def holds(self, change: Change) -> bool:
        return all(part.holds(change) for part in self.parts)

    def fires(self, change: Change) -> bool:
        news = [part for part in self.parts if not part.only_narrows] or self.parts
        return self.holds(change) and any(part.fires(change) for part in news)

    def negated(self) -> AlertRule:
        return Either(tuple(part.negated() for part in self.parts))

    @property
    def only_narrows(self) -> bool:
        return all(part.only_narrows for part in self.parts)


@dataclass(frozen=True, slots=True)
class Either(AlertRule):
    parts: tuple[AlertRule, ...]

    def holds(self, change: Change) -> bool:
        return any(part.holds(change) for part in self.parts)

    def fires(self, change: Change) -> bool:
        return any(part.fires(change) for part in self.parts)

    def negated(self) -> AlertRule:
        return All(tuple(part.negated() for part in self.parts))

    @property
    def only_narrows(self) -> bool:
        return all(part.only_narrows for part in self.parts)

    def is_met_by(self, record: Record) -> bool:
        return any(part.is_met_by(record) for part in self.parts)
