"""One way to mend a part of a wrapper, and what speaks for and against it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log
from statistics import fmean

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.extracted_records import Cell, Row, Table
from pagelog.learning.repair.field_matching import Match
from pagelog.learning.repair.field_profiles import Profile
from pagelog.learning.repair.neighbours import are_strays, neglected_share
from pagelog.learning.repair.record_candidates import Guess
from pagelog.learning.repair.record_matching import Pairs, pair_up, shows
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.synthesis.selector_choice import spread

RECORDS_READ = 500
CONFIRMED = 1.0  # what it is worth that old values came back
FOUND_WEIGHT = 0.3  # for each e-fold of old records found again
SIZE_WEIGHT = 0.05  # for each e-fold of complete records
JUNK_WEIGHT = 0.5
PROMINENCE_WEIGHT = 0.005
MOST_PROMINENCE = 8.0

# What a mend may have more of than the good pages had, as a share of its records.
BLANK = 0.1
INTRUDING = 0.1
LACKING = 0.1  # a field that makes a record
LACKING_OTHER = 0.3  # any other that the good records all had
NEGLECTED = 0.2
ALWAYS = 0.9
# Where no old value confirms it:
LEAST_SURENESS = 0.76
FEWEST_RECORDS = 2
RIVAL_MARGIN = 0.08
FURTHER_RECORDS = 0.15  # the share of records that a lesser guess may have beyond the best one's
PLAIN_SURENESS = 0.95  # it takes labels or strict forms; any list of titles is like any other
NEAR_PROMINENCE = 1.0
NEAR_SURENESS = 0.1


@dataclass(frozen=True, eq=False)
class Mend:
    old: Table
    wrapper: ElogWrapper
    table: Table  # what the wrapper now reads
    guess: Guess
    matches: Mapping[Slot, Match]

    @cached_property
    def pairs(self) -> Pairs:
        return pair_up(self.old, self.table)

    @property
    def is_confirmed(self) -> bool:
        return any(match.is_confirmed for match in self.matches.values())

    @property
    def sureness(self) -> float:
        return fmean(match.sureness for match in self.matches.values())

    @property
    def score(self) -> float:
        junk = 1 - (len(self.complete) - len(self.intruders)) / len(self.table.rows)
        found = CONFIRMED + FOUND_WEIGHT * log(max(1, len(self.pairs))) if self.is_confirmed else 0.0
        prominence = PROMINENCE_WEIGHT * min(self.guess.prominence, MOST_PROMINENCE)
        return self.sureness + found + SIZE_WEIGHT * log(1 + len(self.complete)) - JUNK_WEIGHT * junk + prominence

    @cached_property
    def complete(self) -> list[Row]:
        """The records with the fields that make one: the required ones, and those that name it."""
        always = {slot: each for slot in self.old.part.slots if (each := Profile.of(self.old, slot)).fill >= ALWAYS}
        names = [slot for slot in self.old.names if slot in always]
        titles = sorted((slot for slot in names if not always[slot].is_link), key=lambda slot: always[slot].length)
        core = [*names[:1], *titles[:1], *(slot for slot in always if slot.is_required)] or list(always)
        return [row for row in self.table.filled if row in self.pairs or all(row[slot] for slot in core)]

    def beyond(self, other: Mend) -> list[Row]:
        """Its complete records that have no text in common with another's."""
        taken = {(row.view, at) for row in other.table.filled for at in row.view.extent(row.item)}
        extents = {row: row.view.extent(row.item) for row in self.complete}
        return [row for row, extent in extents.items() if extent and all((row.view, at) not in taken for at in extent)]

    @cached_property
    def intruders(self) -> list[Row]:
        """The records that the good pages had too, where the wrapper left them out."""
        if not self.old.part.is_list or not self.old.names:
            return []
        pages = [Row(view, view.page.document, {}) for view in self.old.views]
        taken = "\0".join(own.view.text_in(own.item) for own in self.old.filled)
        read = {key for own in self.old.filled for slot in self.old.names for key in own.keys(slot)}

        def was_left_out(cell: Cell) -> bool:
            return cell.key not in read and any(shows(page, cell) for page in pages) and cell.key not in taken

        unknown = spread([row for row in self.table.filled if row not in self.pairs], RECORDS_READ)
        named = {row: [row[slot][0] for slot in self.old.names if row[slot]] for row in unknown}
        return [row for row, cells in named.items() if cells and all(map(was_left_out, cells))]

    @cached_property
    def doubt(self) -> str:
        """Why it cannot be taken. Blank if nothing speaks against it."""
        old, new = self.old, self.table
        if any(_sameness(new, *two) - _sameness(old, *two) > 0.5 for two in combinations(old.part.slots, 2)):
            return "two fields give the same values"
        if any(match.is_doubtful for match in self.matches.values()):
            return "a field may be in another place"
        if not old.part.is_list:
            return ""
        if are_strays(old, self.pairs):
            return "it finds only what stood outside the list"
        if old.fill - new.fill > BLANK:
            return "records are blank"
        if len(self.intruders) > INTRUDING * len(new.filled) and self.intruders[1:]:
            return "it takes what the wrapper left out"
        if len(self.complete) < (1 - LACKING) * len(new.filled):
            return "records lack a field"
        fills = [[Profile.of(table, slot).fill for table in (old, new)] for slot in old.part.slots]
        if len(self.pairs) * 2 < len(new.filled) and any(
            was >= ALWAYS and was - now > LACKING_OTHER for was, now in fills
        ):
            return "many records lack a field"
        return "" if self.is_confirmed else self._doubt_of_resemblance()

    def _doubt_of_resemblance(self) -> str:
        if len(self.table.filled) < FEWEST_RECORDS and self.guess.record:
            return "one record shows too little"
        if self.guess.prominence < 0:
            return "it is not a main list"
        if self.sureness < LEAST_SURENESS:
            return "its values are unlike the old ones"
        if neglected_share(self.table) - neglected_share(self.old) > NEGLECTED:
            return "it leaves out records"
        return ""


def has_rival(best: Mend, mends: Sequence[Mend]) -> bool:
    """Whether another list is about as likely, or the best one may be two lists taken for one."""
    is_plain = best.sureness >= PLAIN_SURENESS
    near = [mend for mend in mends if best.score - mend.score < RIVAL_MARGIN or (not is_plain and _vies(mend, best))]
    if any(len(mend.beyond(best)) > FURTHER_RECORDS * len(best.complete) for mend in near):
        return True
    found = [mend for mend in near if mend.complete]
    return not is_plain and any(len(one.beyond(other)) == len(one.complete) for one, other in combinations(found, 2))


def _vies(mend: Mend, best: Mend) -> bool:
    is_as_prominent = bool(mend.guess.record) and best.guess.prominence - mend.guess.prominence < NEAR_PROMINENCE
    return is_as_prominent and bool(best.guess.record) and best.sureness - mend.sureness < NEAR_SURENESS


def _sameness(table: Table, one: Slot, other: Slot) -> float:
    both = [row.keys(one) == row.keys(other) for row in table.rows if row[one] and row[other]]
    return fmean(both) if both else 0.0
