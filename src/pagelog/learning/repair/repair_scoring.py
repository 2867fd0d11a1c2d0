"""Score a candidate repair, and find what speaks against it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log
from statistics import fmean, median

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet
from pagelog.learning.repair.field_matching import FieldMatch
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.page_content import nodes_of
from pagelog.learning.repair.record_candidates import RecordCandidate
from pagelog.learning.repair.record_matching import Pairs, are_strays, pair_up, shows
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.sampling import NEARLY_ALL, WIDE_SAMPLE, spread
from pagelog.page import Element

CONFIRMED = 1.0  # what it is worth that old values came back
FOUND_WEIGHT = 0.3  # for each e-fold of old records found again
SIZE_WEIGHT = 0.05  # for each e-fold of complete records
JUNK_WEIGHT = 0.5
PROMINENCE_WEIGHT = 0.005
MOST_PROMINENCE = 8.0

# How much more of each fault a repair may have than the good pages had, as a share of its records.
BLANK = 0.1
ONCE_EXCLUDED = 0.1
LACKING = 0.1  # a field that makes a record
LACKING_OTHER = 0.3  # any other that the good records all had
SKIPPED = 0.2
SIZE_SLACK = 2.5  # how many times longer or shorter than a usual record's the text of one that is left out may be
# Where no old value confirms it:
LEAST_CONFIDENCE = 0.76
FEWEST_RECORDS = 2
RIVAL_MARGIN = 0.08
FURTHER_RECORDS = 0.15  # the share of records that a lesser candidate may have beyond the best one's
PLAIN_CONFIDENCE = 0.95  # only labels or strict forms reach this; any list of titles is like any other
NEAR_PROMINENCE = 1.0
NEAR_CONFIDENCE = 0.1


@dataclass(frozen=True, eq=False)
class Repair:
    old: RowSet
    wrapper: ElogWrapper
    table: RowSet  # what the wrapper now reads
    candidate: RecordCandidate
    matches: Mapping[WrapperField, FieldMatch]

    @cached_property
    def pairs(self) -> Pairs:
        return pair_up(self.old, self.table)

    @property
    def is_confirmed(self) -> bool:
        return any(match.is_confirmed for match in self.matches.values())

    @property
    def confidence(self) -> float:
        return fmean(match.confidence for match in self.matches.values())

    @property
    def score(self) -> float:
        junk = 1 - (len(self.complete) - len(self.once_excluded)) / len(self.table.rows)
        found = CONFIRMED + FOUND_WEIGHT * log(max(1, len(self.pairs))) if self.is_confirmed else 0.0
        prominence = PROMINENCE_WEIGHT * min(self.candidate.prominence, MOST_PROMINENCE)
        return self.confidence + found + SIZE_WEIGHT * log(1 + len(self.complete)) - JUNK_WEIGHT * junk + prominence

    @cached_property
    def complete(self) -> list[Row]:
        """The records that have the essential fields: the required ones, and those that identify a record."""
        always = {
            field: each
            for field in self.old.kind.fields
            if (each := FieldProfile.of(self.old, field)).fill >= NEARLY_ALL
        }
        names = [field for field in self.old.names if field in always]
        titles = sorted((field for field in names if not always[field].is_link), key=lambda field: always[field].length)
        core = [*names[:1], *titles[:1], *(field for field in always if field.is_required)] or list(always)
        return [row for row in self.table.filled if row in self.pairs or all(row[field] for field in core)]

    def beyond(self, other: Repair) -> list[Row]:
        """Its complete records that have no text in common with another's."""
        taken = {(row.content, at) for row in other.table.filled for at in row.content.extent(row.item)}
        extents = {row: row.content.extent(row.item) for row in self.complete}
        return [
            row for row, extent in extents.items() if extent and all((row.content, at) not in taken for at in extent)
        ]

    @cached_property
    def once_excluded(self) -> list[Row]:
        """The records that the good pages had too, where the wrapper left them out."""
        if not self.old.kind.is_list or not self.old.names:
            return []
        pages = [Row(content, content.page.document, {}) for content in self.old.contents]
        taken = "\0".join(own.content.text_in(own.item) for own in self.old.filled)
        read = {key for own in self.old.filled for field in self.old.names for key in own.keys(field)}

        def was_left_out(cell: Cell) -> bool:
            return cell.key not in read and any(shows(page, cell) for page in pages) and cell.key not in taken

        unknown = spread([row for row in self.table.filled if row not in self.pairs], WIDE_SAMPLE)
        named = {row: [row[field][0] for field in self.old.names if row[field]] for row in unknown}
        return [row for row, cells in named.items() if cells and all(map(was_left_out, cells))]

    @cached_property
    def doubt(self) -> str:
        """Why it cannot be taken. Blank if nothing speaks against it."""
        old, new = self.old, self.table
        if any(_sameness(new, *two) - _sameness(old, *two) > 0.5 for two in combinations(old.kind.fields, 2)):
            return "two fields give the same values"
        if any(match.is_doubtful for match in self.matches.values()):
            return "a field may be in another place"
        if not old.kind.is_list:
            return ""
        if are_strays(old, self.pairs):
            return "it finds only what stood outside the list"
        if old.fill - new.fill > BLANK:
            return "records are blank"
        if len(self.once_excluded) > ONCE_EXCLUDED * len(new.filled) and self.once_excluded[1:]:
            return "it takes what the wrapper left out"
        if len(self.complete) < (1 - LACKING) * len(new.filled):
            return "records lack a field"
        fills = [[FieldProfile.of(table, field).fill for table in (old, new)] for field in old.kind.fields]
        if len(self.pairs) * 2 < len(new.filled) and any(
            was >= NEARLY_ALL and was - now > LACKING_OTHER for was, now in fills
        ):
            return "many records lack a field"
        return "" if self.is_confirmed else self._doubt_of_similarity()

    def _doubt_of_similarity(self) -> str:
        if len(self.table.filled) < FEWEST_RECORDS and self.candidate.record:
            return "one record shows too little"
        if self.candidate.prominence < 0:
            return "it is not a main list"
        if self.confidence < LEAST_CONFIDENCE:
            return "its values are unlike the old ones"
        if skipped_share(self.table) - skipped_share(self.old) > SKIPPED:
            return "it leaves out records"
        return ""


def has_rival(best: Repair, repairs: Sequence[Repair]) -> bool:
    """Whether another list is about as likely, or the best one may be two lists taken for one."""
    is_plain = best.confidence >= PLAIN_CONFIDENCE
    near = [
        repair
        for repair in repairs
        if best.score - repair.score < RIVAL_MARGIN or (not is_plain and _competes(repair, best))
    ]
    if any(len(repair.beyond(best)) > FURTHER_RECORDS * len(best.complete) for repair in near):
        return True
    found = [repair for repair in near if repair.complete]
    return not is_plain and any(len(one.beyond(other)) == len(one.complete) for one, other in combinations(found, 2))


def _competes(repair: Repair, best: Repair) -> bool:
    is_as_prominent = (
        bool(repair.candidate.record) and best.candidate.prominence - repair.candidate.prominence < NEAR_PROMINENCE
    )
    return is_as_prominent and bool(best.candidate.record) and best.confidence - repair.confidence < NEAR_CONFIDENCE


def _sameness(table: RowSet, one: WrapperField, other: WrapperField) -> float:
    both = [row.keys(one) == row.keys(other) for row in table.rows if row[one] and row[other]]
    return fmean(both) if both else 0.0


def skipped_share(table: RowSet) -> float:
    """Of the records' siblings with their tag and about their size, the share that are no records."""
    rows = [(row.content, row.item) for row in table.filled if isinstance(row.item, Element)]
    if not rows:
        return 0.0
    taken = {node for row in table.filled for node in nodes_of(row.item)}
    size = median(len(content.text_in(record)) for content, record in rows)
    is_linked = all(record.select_one("a[href]") is not None for _, record in rows)
    families = {(content, record.parent, record.tag) for content, record in rows}
    skipped = [
        sibling
        for content, parent, tag in families
        for sibling in parent or ()
        if isinstance(sibling, Element) and sibling.tag == tag and sibling not in taken
        if size / SIZE_SLACK <= len(content.text_in(sibling)) <= size * SIZE_SLACK
        and (not is_linked or sibling.select_one("a[href]") is not None)
    ]
    return len(skipped) / (len(skipped) + len(rows))
