"""Mend one part of a wrapper: weigh the guesses at its records, and take the best if it leaves no doubt."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import log
from statistics import fmean

from pagelog.elog import ElogWrapper
from pagelog.elog.syntax import Number, String
from pagelog.learning.plan import Way
from pagelog.learning.redesign.anatomy import Slot
from pagelog.learning.redesign.frames import Frame
from pagelog.learning.redesign.guesses import Guess, discovered, relearned
from pagelog.learning.redesign.matching import Match, Matcher
from pagelog.learning.redesign.pairing import Pairs, pair_up
from pagelog.learning.redesign.rewriting import rewritten
from pagelog.learning.redesign.samples import ElogSample
from pagelog.learning.redesign.tables import Table, rows_in

FOUND_AGAIN = 0.8  # of the old records that the new pages still show
RIVAL_MARGIN = 0.05
SIZE_WEIGHT = 0.05  # for each e-fold of records
PROMINENCE_WEIGHT = 0.005
FEWEST_UNKNOWN = 2  # records, to go by their resemblance alone


@dataclass(frozen=True)
class Mend:
    wrapper: ElogWrapper
    table: Table
    guess: Guess
    matches: Mapping[Slot, Match]
    pairs: Pairs

    @property
    def is_confirmed(self) -> bool:
        return any(match.is_confirmed for match in self.matches.values())

    @property
    def score(self) -> float:
        size = SIZE_WEIGHT * log(len(self.table.filled))
        junk = 1 - len(self.table.filled) / len(self.table.rows)
        return (
            fmean(m.sureness for m in self.matches.values())
            + size
            - junk * 0.1
            + PROMINENCE_WEIGHT * min(self.guess.prominence, 8)
            + self.is_confirmed
        )


class Mender:
    def __init__(self, old: Table, sample: ElogSample) -> None:
        self._old, self._sample, self._part = old, sample, old.part
        self._views = sample.pages_of(old.part.document)
        self._frame = Frame(old)

    def mended(self) -> ElogWrapper | None:
        if not self._part.is_list:
            mend = self._tried(Guess(()))
            return mend and mend.wrapper
        returned = self._frame.returned(self._views)
        mends: list[Mend] = []
        for guess in self._guesses(returned):
            if (mend := self._tried(guess)) and len(mend.pairs) >= FOUND_AGAIN * returned - 1:
                mends.append(mend)
                if mend.is_confirmed and len(mend.pairs) == len(mend.table.rows) >= returned:
                    break
        best = max(mends, key=lambda mend: mend.score, default=None)
        if best is None or not (best.is_confirmed or self._stands_out(best, mends)):
            return None
        return best.wrapper

    def _guesses(self, returned: int) -> Iterator[Guess]:
        yield Guess(())
        if (returned or not self._old.names) and (guess := relearned(self._old, self._views)):
            yield guess
        yield from discovered(self._views[0])

    def _stands_out(self, best: Mend, mends: list[Mend]) -> bool:
        if len(best.table.filled) < FEWEST_UNKNOWN or best.guess.prominence < 0:
            return False
        ours = _leaves(best.table)
        rivals = [mend for mend in mends if len(_leaves(mend.table) & ours) * 2 < len(_leaves(mend.table))]
        return all(best.score - rival.score >= RIVAL_MARGIN for rival in rivals)

    def _tried(self, guess: Guess) -> Mend | None:
        wrapper: ElogWrapper | None = self._with_records(guess.record)
        if wrapper is None or not (table := self._read(wrapper)).rows:
            return None
        pairs = pair_up(self._old, table)
        matcher = Matcher(self._old, table, pairs, guess.columns, wrapper.checked.declared.locale)
        matches: dict[Slot, Match] = {}
        for slot in self._part.slots:
            if wrapper is None or not (match := matcher.match(slot, self._cuts(slot))):
                return None
            matches[slot] = match
            wrapper = self._with_field(wrapper, slot, match.offer.ways)
        if wrapper is None or not (table := self._read(wrapper)).filled or self._merges_fields(table):
            return None
        return Mend(wrapper, table, guess, matches, pair_up(self._old, table))

    def _merges_fields(self, table: Table) -> bool:
        """Whether two fields that differed now give the same values."""

        def same(table: Table, one: Slot, other: Slot) -> float:
            both = [row.keys(one) == row.keys(other) for row in table.rows if row[one] and row[other]]
            return fmean(both) if both else 0.0

        slots = self._part.slots
        return any(same(table, a, b) - same(self._old, a, b) > 0.5 for at, a in enumerate(slots) for b in slots[:at])

    def _with_records(self, ways: tuple[Way, ...]) -> ElogWrapper | None:
        wrapper, part = self._sample.wrapper, self._part
        return (
            rewritten(wrapper, part.pattern, part.parent, [way.body() for way in ways])
            if ways and part.parent
            else wrapper
        )

    def _with_field(self, wrapper: ElogWrapper, slot: Slot, ways: tuple[Way, ...]) -> ElogWrapper | None:
        if not ways:
            return wrapper
        as_given = rewritten(wrapper, slot.pattern, self._part.pattern, [way.body() for way in ways])
        if as_given or slot.type != "url":
            return as_given
        # getDocumentOfHref takes the link's element, and not its address.
        return rewritten(wrapper, slot.pattern, self._part.pattern, [replace(w, attribute=None).body() for w in ways])

    def _cuts(self, slot: Slot) -> list[Way]:
        """The regexes with which the old rules took a value from a longer text."""
        cuts = []
        for atom in (atom for each in self._sample.wrapper.checked.rules[slot.pattern] for atom in each.rule.body):
            match atom.name, atom.args:
                case "subtext", (_, String(regex), *rest) if "\\var" not in regex:
                    cuts.append(Way(regex=regex, group=int(rest[0].value) if isinstance(rest[0], Number) else None))
        return cuts

    def _read(self, wrapper: ElogWrapper) -> Table:
        roots = {view: wrapper.instances(view.page, self._part.document, self._sample.params) for view in self._views}
        return Table(self._part, self._views, [row for view in roots for row in rows_in(self._part, view, roots[view])])


def _leaves(table: Table) -> set[tuple[object, int]]:
    return {(row.view, at) for row in table.filled for at in row.view.extent(row.item)}
