"""Mend one part of a wrapper: try each guess at its records, and take the best if it leaves no doubt."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.field_matching import Match, Matcher
from pagelog.learning.repair.field_profiles import Profile
from pagelog.learning.repair.misread_records import Examination
from pagelog.learning.repair.page_sets import ElogSample
from pagelog.learning.repair.record_candidates import Guess, discovered, refined, relearned
from pagelog.learning.repair.record_conditions import Filter
from pagelog.learning.repair.record_matching import pair_up
from pagelog.learning.repair.repair_scoring import Mend, has_rival
from pagelog.learning.repair.rewriting import cuts_of, rewritten, with_field
from pagelog.learning.repair.site_frame import Frame
from pagelog.learning.repair.wrapper_structure import Part, Slot

FOUND_AGAIN = 0.8  # of the old records that the new pages still show


class Mender:
    def __init__(self, part: Part, good: ElogSample, sample: ElogSample) -> None:
        self._part, self._good, self._sample = part, good, sample
        self._old, self._views = good.tables[part], sample.tables[part].views

    def mended(self) -> ElogWrapper | None:
        if not self._part.is_list:
            mend = self._tried(Guess(()), self._sample.wrapper)
            return mend.wrapper if mend and not mend.doubt else None
        if self._fails_only_conditions():
            return None
        mends: list[Mend] = []
        for mend in self._mends(mends):
            mends.append(mend)
            if mend.is_confirmed and not mend.doubt and len(mend.pairs) == len(mend.table.rows) >= self._returned:
                return mend.wrapper
        sound = [mend for mend in mends if not mend.doubt and len(mend.pairs) >= FOUND_AGAIN * self._returned - 1]
        best = max(sound, key=lambda mend: mend.score, default=None)
        return best.wrapper if best and self._is_sure(best, mends) else None

    def _is_sure(self, best: Mend, mends: list[Mend]) -> bool:
        may_lose_condition = best.guess.record and self._is_selective
        return best.is_confirmed or not (may_lose_condition or has_rival(best, mends))

    def _mends(self, so_far: list[Mend]) -> Iterator[Mend]:
        yield from self._variants(Guess(()))
        if (self._returned or not self._old.names) and (guess := relearned(self._old, self._views)):
            yield from self._variants(guess)
        for guess in discovered(self._views[0]):
            yield from self._variants(guess)
        if best := max(so_far, key=lambda mend: mend.score, default=None):
            wanted = [row for row in best.complete if row not in best.intruders]
            if guess := refined(wanted, best.intruders):
                yield from self._variants(replace(guess, prominence=best.guess.prominence))

    def _variants(self, guess: Guess) -> Iterator[Mend]:
        """With the old conditions on the markup, if those chose among records; and without, as they may be obsolete."""
        for with_markup in (True, False) if guess.record and self._is_selective else (False,):
            bodies = [self._filter.applied(way.body(), with_markup) for way in guess.record]
            wrapper = self._with_records(bodies) if bodies else self._sample.wrapper
            if wrapper and (mend := self._tried(guess, wrapper)):
                yield mend

    def _fails_only_conditions(self) -> bool:
        """A mark such as "in stock" that no record has any more may have been renamed, or may be rightly absent."""
        if self._sample.tables[self._part].filled or not self._bare:
            return False
        table = self._sample.table_by(self._bare, self._part)
        return bool(table.filled) and not Examination(self._old, table, self._good.locale).symptoms()

    def _tried(self, guess: Guess, wrapper: ElogWrapper) -> Mend | None:
        table = self._sample.table_by(wrapper, self._part)
        if not table.rows:
            return None
        matcher = Matcher(self._old, table, pair_up(self._old, table), guess.columns, self._good.locale)
        matches: dict[Slot, Match] = {}
        for slot in self._slots:
            match = matcher.match(slot, cuts_of(self._sample.wrapper, slot))
            if not match or not (mended := with_field(wrapper, self._part, slot, match.offer.rules)):
                return None
            matches[slot], wrapper = match, mended
        table = self._sample.table_by(wrapper, self._part)
        return Mend(self._old, wrapper, table, guess, matches) if table.filled else None

    @cached_property
    def _slots(self) -> list[Slot]:
        """Texts before links, which are known by their text, and short ones before those that might hold them."""
        profiles = {slot: Profile.of(self._old, slot) for slot in self._part.slots}
        return sorted(profiles, key=lambda s: (profiles[s].is_link, profiles[s].length if profiles[s].filled else 0))

    @cached_property
    def _returned(self) -> int:
        return Frame(self._old).returned(self._views)

    @cached_property
    def _filter(self) -> Filter:
        return Filter.of(self._sample.wrapper, self._part.pattern)

    @cached_property
    def _bare(self) -> ElogWrapper | None:
        """The wrapper without the records' conditions on the markup, if they have any."""
        return self._with_records([self._filter.applied(self._filter.bare)]) if self._filter.of_markup else None

    @cached_property
    def _is_selective(self) -> bool:
        """Whether those conditions left out whole records of the good pages."""
        usual = [slot for slot in self._part.slots if Profile.of(self._old, slot).fill > 0.5]
        tables = [self._old, self._good.table_by(self._bare, self._part) if self._bare else self._old]
        chosen, every = (sum(all(row[slot] for slot in usual) for row in table.filled) for table in tables)
        return every > chosen

    def _with_records(self, bodies: list[str]) -> ElogWrapper | None:
        return rewritten(self._sample.wrapper, self._part.pattern, self._part.parent or "", bodies)
