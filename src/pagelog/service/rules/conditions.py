"""An alert rule as a tree of conditions, and when it fires.

A condition *holds* if it is true of a change. It *fires* if an event happened, or a comparison has just become true. So
rules need no state but a record's stored versions.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pagelog.records.schema import Record
from pagelog.service.stored_records import paired_members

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
    last_known: Record = field(default_factory=dict)  # earlier values of fields that are null in `old`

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


def value_pairs(old: Any, new: Any, path: Path) -> list[tuple[Any, Any]]:
    """Each old value at a path with its new one. Nested records are paired by name, and nulls are left out."""
    if path and isinstance(new, list) and (members := paired_members(old, new)):
        return [pair for _, was, now in members for pair in value_pairs(was, now, path)]
    if path and isinstance(old, dict) and isinstance(new, dict):
        return value_pairs(old.get(path[0]), new.get(path[0]), path[1:])
    before, after = values_at(old, path), values_at(new, path)
    return [(before[0], after[0])] if len(before) == len(after) == 1 else []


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

    @property
    def fires_on_changed(self) -> bool:
        """Whether a record that stays listed can fire it. `new` is a rule that none can."""
        return True

    @property
    def remembered(self) -> set[str]:
        """The fields that it compares with their last known value."""
        return set()

    def is_met_by(self, record: Record) -> bool:
        """Whether a comparison is true of a record to which nothing has happened."""
        return not self.only_narrows and self.holds(Change("", "", record, record))


@dataclass(frozen=True, slots=True)
class Event(AlertRule):
    kind: str

    def holds(self, change: Change) -> bool:
        return change.kind == self.kind

    @property
    def fires_on_changed(self) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class Changed(AlertRule):
    path: Path = ()

    def holds(self, change: Change) -> bool:
        if not self.path:
            return bool(change.fields)
        return self.path[0] in change.fields and values_at(change.old, self.path) != values_at(change.new, self.path)


@dataclass(frozen=True, slots=True)
class Moved(AlertRule):
    """A move from a field's last known value, such as `price drops 10%` or `back in stock`."""

    path: Path
    test: Callable[[Any, Any], bool]

    def holds(self, change: Change) -> bool:
        pairs = value_pairs((change.old or {}) | change.last_known, change.new, self.path)
        return self.path[0] in change.fields and any(self.test(old, new) for old, new in pairs)

    @property
    def remembered(self) -> set[str]:
        return {self.path[0]}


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
class SoldOut(AlertRule):
    """`sold out`. It holds while a record is sold out, and fires when one that was not known to be so sells out."""

    name: str  # of the field that says whether it is in stock

    def holds(self, change: Change) -> bool:
        return change.record.get(self.name) is False

    def fires(self, change: Change) -> bool:
        return self.holds(change) and self.name in change.fields and change.last_known.get(self.name) is not False

    @property
    def remembered(self) -> set[str]:
        return {self.name}


@dataclass(frozen=True, slots=True)
class Not(AlertRule):
    event: AlertRule

    def holds(self, change: Change) -> bool:
        return not self.event.holds(change)

    def negated(self) -> AlertRule:
        return self.event

    @property
    def remembered(self) -> set[str]:
        return self.event.remembered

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
    def fires_on_changed(self) -> bool:
        return all(part.fires_on_changed for part in self.parts)

    @property
    def remembered(self) -> set[str]:
        return {name for part in self.parts for name in part.remembered}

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
    def fires_on_changed(self) -> bool:
        return any(part.fires_on_changed for part in self.parts)

    @property
    def remembered(self) -> set[str]:
        return {name for part in self.parts for name in part.remembered}

    @property
    def only_narrows(self) -> bool:
        return all(part.only_narrows for part in self.parts)

    def is_met_by(self, record: Record) -> bool:
        return any(part.is_met_by(record) for part in self.parts)
