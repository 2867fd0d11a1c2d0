"""Score a candidate repair, and find what speaks against it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log
from statistics import median

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet
from pagelog.learning.repair.field_matching import FieldMatch
from pagelog.learning.repair.field_profiles import FieldProfile
from pagelog.learning.repair.field_similarity import LIKELY_SAME, has_distinct_form
from pagelog.learning.repair.page_content import nodes_of
from pagelog.learning.repair.record_candidates import RecordCandidate
from pagelog.learning.repair.record_matching import Pairs, are_strays, pair_up, shows
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.sampling import FEW, HALF, NEARLY_ALL, SOME, WIDE_SAMPLE, mean, spread
from pagelog.page import Element

FOUND_WEIGHT = 0.3  # for each e-fold of old records found again
SIZE_SLACK = 2.5  # how many times longer or shorter than a usual record's the text of one that is left out may be
SIZE_WEIGHT = 0.05  # for each e-fold of complete records
JUNK_WEIGHT = 0.5
LOSS_WEIGHT = 0.5  # for the share of the fields that are lost

# Where no old value confirms it:
RIVAL_MARGIN = 0.08
PLAIN_CONFIDENCE = 0.95  # only labels or strict forms reach this; any list of titles is like any other
NEAR_PROMINENCE = 1.0


@dataclass(frozen=True, eq=False)
class Repair:
    old: RowSet
    wrapper: ElogWrapper
    table: RowSet  # what the wrapper now reads
    candidate: RecordCandidate
    matches: Mapping[WrapperField, FieldMatch]
    lost: tuple[WrapperField, ...] = ()  # `old` and `table` are without them
    is_selective: bool = False  # the rule's conditions may rightly leave out a record that it gave before

    @cached_property
    def pairs(self) -> Pairs:
        return pair_up(self.old, self.table)

    @property
    def is_confirmed(self) -> bool:
        return any(match.is_confirmed for match in self.matches.values())

    @property
    def confidence(self) -> float:
        return mean([match.confidence for match in self.matches.values()] or [0.0])

    @property
    def score(self) -> float:
        return self.merit - LOSS_WEIGHT * len(self.lost) / len([*self.lost, *self.matches])

    @property
    def merit(self) -> float:
        """The score of the fields that it has."""
        junk = 1 - (len(self.complete) - len(self.once_excluded)) / len(self.table.rows)
        found = 1 + FOUND_WEIGHT * log(max(1, len(self.pairs))) if self.is_confirmed else 0.0
        return self.confidence + found + SIZE_WEIGHT * log(1 + len(self.complete)) - JUNK_WEIGHT * junk

    @property
    def has_most_back(self) -> bool:
        """Whether it finds most of a good page's records again."""
        return self.is_confirmed and len(self.pairs) > HALF * self.old.page_size

    @cached_property
    def complete(self) -> list[Row]:
        """The records that have the essential fields: the required ones, and those that identify a record."""
        always = {
            field: each
            for field in self.old.kind.fields
            if (each := FieldProfile.of(self.old, field)).fill >= NEARLY_ALL and not field.is_incidental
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
    def missed(self) -> list[Row]:
        """The good records that still stand among its own, and that it does not find. They would pass for gone."""
        skipped = _skipped(self.table) if self.pairs and not self.is_selective else []
        found = set(self.pairs.values())
        pairs = pair_up(self.old, RowSet(self.old.kind, self.table.contents, skipped)) if skipped else {}
        return [own for own in pairs.values() if own not in found]

    @cached_property
    def doubt(self) -> str:
        """Why it cannot be taken. Blank if nothing speaks against it."""
        old, new = self.old, self.table
        if any(_sameness(new, *two) - _sameness(old, *two) > 0.5 for two in combinations(self.matches, 2)):
            return "two fields give the same values"
        if any(match.is_doubtful for match in self.matches.values()):
            return "a field may be in another place"
        if self.lost and not self.has_most_back and not self._stands_without_lost():
            return "what is left does not tell these records from others"
        if not old.kind.is_list:
            return ""
        if are_strays(old, self.pairs):
            return "it finds only what stood outside the list"
        if self.missed:
            return "it leaves out known records"
        if old.fill - new.fill > FEW:
            return "records are blank"
        if len(self.once_excluded) > FEW * len(new.filled) and self.once_excluded[1:]:
            return "it takes what the wrapper left out"
        if len(self.complete) < (1 - FEW) * len(new.filled):
            return "records lack a field"
        fills = [[FieldProfile.of(table, field).fill for table in (old, new)] for field in self.matches]
        if len(self.pairs) * 2 < len(new.filled) and any(was >= NEARLY_ALL and was - now > SOME for was, now in fills):
            return "many records lack a field"
        return "" if self.is_confirmed else self._doubt_of_similarity()

    def _stands_without_lost(self) -> bool:
        """Any menu or sidebar has titles and links, so the list's size and a field of a distinct form must agree."""
        is_as_long = not self.candidate.record or len(self.table.filled) > HALF * self.old.page_size
        profiles = [[FieldProfile.of(table, field) for table in (self.old, self.table)] for field in self.matches]
        return is_as_long and any(has_distinct_form(old, new) for old, new in profiles)

    def _doubt_of_similarity(self) -> str:
        if len(self.table.filled) == 1 and self.candidate.record:
            return "one record shows too little"
        if self.candidate.prominence < 0:
            return "it is not a main list"
        if self.confidence < LIKELY_SAME:
            return "its values are unlike the old ones"
        if skipped_share(self.table) - skipped_share(self.old) > SOME:
            return "it leaves out records"
        return ""


def has_rival(best: Repair, repairs: Sequence[Repair]) -> bool:
    """Whether another list is about as likely, or the best one may be two lists taken for one."""
    is_plain = best.confidence >= PLAIN_CONFIDENCE
    near = [
        repair for repair in repairs if _lead(best, repair) < RIVAL_MARGIN or (not is_plain and _competes(repair, best))
    ]
    if any(len(repair.beyond(best)) > FEW * len(best.complete) for repair in near):
        return True
    found = [repair for repair in near if repair.complete]
    return not is_plain and any(len(one.beyond(other)) == len(one.complete) for one, other in combinations(found, 2))


def has_fuller_rival(best: Repair, repairs: Sequence[Repair]) -> bool:
    """Whether another list has a field that the best one has lost, and lacks no more than it does."""
    return any(
        len(repair.lost) <= len(best.lost)
        and repair.lost != best.lost
        and len(repair.beyond(best)) > FEW * len(best.complete)
        for repair in repairs
    )


def _lead(best: Repair, repair: Repair) -> float:
    """A main list stays a rival though it has lost a field, which may only have been in doubt."""
    return best.merit - repair.merit if repair.candidate.prominence > 0 else best.score - repair.score


def _competes(repair: Repair, best: Repair) -> bool:
    is_as_prominent = (
        bool(repair.candidate.record) and best.candidate.prominence - repair.candidate.prominence < NEAR_PROMINENCE
    )
    return is_as_prominent and bool(best.candidate.record) and best.confidence - repair.confidence < RIVAL_MARGIN


def _sameness(table: RowSet, one: WrapperField, other: WrapperField) -> float:
    both = [row.keys(one) == row.keys(other) for row in table.rows if row[one] and row[other]]
    return mean(both) if both else 0.0


def skipped_share(table: RowSet) -> float:
    skipped = len(_skipped(table))
    return skipped / max(1, skipped + len(table.filled))


def _skipped(table: RowSet) -> list[Row]:
    """The records' siblings with their tag and about their size that are no records."""
    rows = [(row.content, row.item) for row in table.filled if isinstance(row.item, Element)]
    if not rows:
        return []
    taken = {node for row in table.filled for node in nodes_of(row.item)}
    size = median(len(content.text_in(record)) for content, record in rows)
    is_linked = all(record.select_one("a[href]") is not None for _, record in rows)
    families = dict.fromkeys((content, record.parent, record.tag) for content, record in rows)
    return [
        Row(content, sibling, {})
        for content, parent, tag in families
        for sibling in parent or ()
        if isinstance(sibling, Element) and sibling.tag == tag and sibling not in taken
        if size / SIZE_SLACK <= len(content.text_in(sibling)) <= size * SIZE_SLACK
        and (not is_linked or sibling.select_one("a[href]") is not None)
    ]
