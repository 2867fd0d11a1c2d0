"""Repair the rules for one kind of record: try each candidate, and take the best if it leaves no doubt."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.field_matching import FieldMatch, FieldMatcher
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.field_search import regexes_of
from pagelog.learning.repair.misread_records import ReadingComparison
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.repair.record_candidates import RecordCandidate, discovered, refined, relearned
from pagelog.learning.repair.record_conditions import RecordConditions
from pagelog.learning.repair.record_matching import pair_up
from pagelog.learning.repair.repair_scoring import Repair, has_fuller_rival, has_rival
from pagelog.learning.repair.rule_replacement import with_field, with_rules_replaced
from pagelog.learning.repair.site_frame import SiteFrame
from pagelog.learning.repair.wrapper_structure import RecordKind, WrapperField
from pagelog.learning.signals.sampling import MOST


class NewRules(NamedTuple):
    wrapper: ElogWrapper
    lost: tuple[str, ...] = ()  # the patterns that were not found again; they still have their old rules


class RecordRepairer:
    def __init__(self, kind: RecordKind, good: ElogPageSet, sample: ElogPageSet, losable: Set[str]) -> None:
        self._kind, self._good, self._sample, self._losable = kind, good, sample, losable
        self._old, self._contents = good.tables[kind], sample.tables[kind].contents

    def repaired(self) -> NewRules | None:
        best = self._best()
        return NewRules(best.wrapper, tuple(field.pattern for field in best.lost)) if best else None

    def _best(self) -> Repair | None:
        if not self._kind.is_list:
            repair = self._tried(RecordCandidate(()), self._sample.wrapper)
            return repair if repair and not repair.doubt else None
        if self._fails_only_conditions():
            return None
        repairs: list[Repair] = []
        for repair in self._repairs(repairs):
            repairs.append(repair)
            if (
                repair.is_confirmed
                and not repair.doubt
                and not (repair.lost and repair.candidate.record)  # other records may hold more of the fields
                and len(repair.pairs) == len(repair.table.rows) >= self._returned
            ):
                return repair
        fewest = max([MOST * self._returned - 1, *(len(repair.pairs) for repair in repairs if repair.missed)])
        sound = [repair for repair in repairs if not repair.doubt and len(repair.pairs) >= fewest]
        best = max(sound, key=lambda repair: repair.score, default=None)
        return best if best and self._is_sure(best, repairs) else None

    def _is_sure(self, best: Repair, repairs: list[Repair]) -> bool:
        may_lose_condition = best.candidate.record and self._is_selective
        if best.lost and not best.has_most_back and has_fuller_rival(best, repairs):
            return False
        return best.is_confirmed or not (may_lose_condition or has_rival(best, repairs))

    def _repairs(self, so_far: list[Repair]) -> Iterator[Repair]:
        yield from self._variants(RecordCandidate(()))
        if (self._returned or not self._old.names) and (candidate := relearned(self._old, self._contents)):
            yield from self._variants(candidate)
        for candidate in discovered(self._contents[0]):
            yield from self._variants(candidate)
        if best := max(so_far, key=lambda repair: repair.score, default=None):
            if best.missed and (candidate := relearned(best.old, self._contents, best.missed)):
                yield from self._variants(candidate)
            wanted = [row for row in best.complete if row not in best.once_excluded]
            if candidate := refined(wanted, best.once_excluded):
                yield from self._variants(replace(candidate, prominence=best.candidate.prominence))

    def _variants(self, candidate: RecordCandidate) -> Iterator[Repair]:
        """Try a candidate with the old conditions on the markup, if they chose among records, and without them."""
        for with_markup in (True, False) if candidate.record and self._is_selective else (False,):
            bodies = [self._conditions.applied(rule.atoms(), with_markup) for rule in candidate.record]
            wrapper = self._with_records(bodies) if bodies else self._sample.wrapper
            if wrapper and (repair := self._tried(candidate, wrapper)):
                yield repair

    def _fails_only_conditions(self) -> bool:
        """Whether only a condition fails, so that a class such as `in-stock` may be renamed or rightly absent."""
        if self._sample.tables[self._kind].filled or not self._bare:
            return False
        table = self._sample.table_by(self._bare, self._kind)
        return bool(table.filled) and not ReadingComparison(self._old, table, self._good.locale).symptoms()

    def _tried(self, candidate: RecordCandidate, wrapper: ElogWrapper) -> Repair | None:
        table = self._sample.table_by(wrapper, self._kind)
        if not table.rows:
            return None
        matcher = FieldMatcher(self._old, table, pair_up(self._old, table), candidate.columns, self._good.locale)
        matches: dict[WrapperField, FieldMatch] = {}
        lost: list[WrapperField] = []
        for field in self._fields:
            is_losable = field.pattern in self._losable
            match = matcher.match(field, regexes_of(self._sample.wrapper, field), is_losable)
            if match and (repaired := with_field(wrapper, self._kind, field, match.candidate.rules)):
                matches[field], wrapper = match, repaired
            elif is_losable:
                lost.append(field)
            else:
                return None
        old, table = self._old.without(lost), self._sample.table_by(wrapper, self._kind).without(lost)
        if not table.filled or not matches:
            return None
        return Repair(old, wrapper, table, candidate, matches, tuple(lost), self._chooses_records)

    @property
    def _chooses_records(self) -> bool:
        conditions = self._conditions if self._kind.is_list else None
        return bool(conditions and (conditions.of_content or conditions.ranges or self._is_selective))

    @cached_property
    def _fields(self) -> list[WrapperField]:
        """The order of matching: texts before links, which are known by their text, and short ones first."""
        profiles = {field: FieldProfile.of(self._old, field) for field in self._kind.fields if not field.is_incidental}
        return sorted(profiles, key=lambda s: (profiles[s].is_link, profiles[s].length if profiles[s].filled else 0))

    @cached_property
    def _returned(self) -> int:
        return SiteFrame(self._old).returned(self._contents)

    @cached_property
    def _conditions(self) -> RecordConditions:
        return RecordConditions.of(self._sample.wrapper, self._kind.pattern)

    @cached_property
    def _bare(self) -> ElogWrapper | None:
        """The wrapper without the records' conditions on the markup, if they have any."""
        return (
            self._with_records([self._conditions.applied(self._conditions.steps)])
            if self._conditions.of_markup
            else None
        )

    @cached_property
    def _is_selective(self) -> bool:
        """Whether those conditions left out whole records of the good pages."""
        usual = [field for field in self._kind.fields if FieldProfile.of(self._old, field).fill > 0.5]
        tables = [self._old, self._good.table_by(self._bare, self._kind) if self._bare else self._old]
        chosen, every = (sum(all(row[field] for field in usual) for row in table.filled) for table in tables)
        return every > chosen

    def _with_records(self, bodies: list[str]) -> ElogWrapper | None:
        return with_rules_replaced(self._sample.wrapper, self._kind.pattern, self._kind.parent or "", bodies)
