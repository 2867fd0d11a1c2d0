"""Match a field in the new records: by a rule that gives its old values, or else by clearly the most similar column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagelog.learning.model import RuleBody
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet
from pagelog.learning.repair.field_profiles import FEWEST_TO_TELL, FieldProfile, usually
from pagelog.learning.repair.field_search import FieldCandidate, candidate_of, likely_rules, synthesized
from pagelog.learning.repair.field_similarity import (
    LIKELY_SAME,
    field_similarity,
    has_name,
    is_named_alike,
    relation_change,
    same_label,
    text_similarity,
)
from pagelog.learning.repair.record_matching import Pairs, agreement, shows, still_shows
from pagelog.learning.repair.value_context import OLD_PRICE
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.sampling import (
    FULL_SAMPLE,
    HALF,
    MODELS,
    MOST,
    NEARLY_ALL,
    USUAL,
    WIDE_SAMPLE,
    mean,
    mostly,
    spread,
)
from pagelog.learning.signals.similarity import inner_markup
from pagelog.learning.synthesis.role_rules import is_sold_out
from pagelog.page import Element

# The share of known records in which a rule must give the old value.
CONFIRMED = 0.7
KEPT = 0.03  # what the wrapper's own rule has over others
NEW_REGEX = 0.02  # a regex, where the field was a whole text
TIE_BREAK = 0.2  # the weight of similarity among rules that are confirmed
AS_GOOD = 0.005
NAMED = 0.08  # the markup or a label says the field's own name
OTHER_RELATION = 0.15  # it holds another field's value, as the old one did not, or the reverse
LEAST_SIMILARITY = 0.62
PLAIN_SIMILARITY = 0.8  # a column below this needs a larger lead over the next
MARGIN = 0.04  # over the best column with other values
NESTED_MARGIN = 0.015  # over one that is more or less of the same text
FEWEST_EXPECTED = 2  # a field is lost only if it gives nothing where this many values were to be expected


@dataclass(frozen=True)
class FieldMatch:
    candidate: FieldCandidate
    confidence: float  # about 0 to 1
    is_confirmed: bool = False
    is_doubtful: bool = False


class FieldMatcher:
    """Matches the fields of the old records, one after another, in one candidate for the new records."""

    def __init__(
        self,
        old: RowSet,
        new: RowSet,
        pairs: Pairs,
        suggested: Sequence[tuple[RuleBody, ...]],
        locale: str | None,
    ):
        self._old, self._suggested, self._locale = old, suggested, locale
        self._pairs = {row: pairs[row] for row in _varied(list(pairs))}
        unknown = spread([row for row in new.rows if row not in pairs], FULL_SAMPLE)
        self.rows = [row for row in new.rows if row in self._pairs or row in unknown]
        self._settled: list[tuple[FieldProfile, FieldProfile]] = []

    def match(self, field: WrapperField, regexes: Sequence[RuleBody], is_losable: bool) -> FieldMatch | None:
        """None if nothing is like the field, or if it may be lost and is in doubt. `regexes` are its old rules'."""
        old = FieldProfile.of(self._old, field)
        kept = FieldCandidate((), FieldProfile({row: row[field] for row in self.rows}))
        if not old.filled:
            return FieldMatch(kept, PLAIN_SIMILARITY) if self._suits(field, old, kept) else None
        had = [(row, own[field][0]) for row, own in self._pairs.items() if own[field]]
        if field.role and self._role_holds(field, old, kept, had):
            return FieldMatch(kept, max(LIKELY_SAME, field_similarity(old, kept.values)))
        match = self._by_old_values(field, old, kept, regexes) if had else None
        is_unreachable = len(had) > 1 and old.guessed_type != "money" and usually(shows(row, cell) for row, cell in had)
        match = match or (None if is_unreachable else self._by_similarity(field, old, kept, regexes))
        is_expected = had or field.is_required or old.fill * (len(self.rows) - len(self._pairs)) >= FEWEST_EXPECTED
        if self._pairs and not is_expected and not kept.values.filled and (not match or match.is_doubtful):
            return FieldMatch(kept, PLAIN_SIMILARITY)  # these records may just not have it
        if match and is_losable and not self._is_sure(old, match, had):
            return None
        self._settled += [(old, match.candidate.values)] if match else []
        return match

    def _is_sure(self, old: FieldProfile, match: FieldMatch, had: Sequence[tuple[Row, Cell]]) -> bool:
        """Whether a match is safer than null. If a site drops a field, some column is still the most similar."""
        new = match.candidate.values
        if match.is_confirmed or match.is_doubtful:
            return match.is_confirmed
        if new.fill < MOST * old.fill or any(
            new.repeats(other) for before, other in self._settled if not old.repeats(before)
        ):
            return False
        if same_label(old, new) or old.is_link or old.guessed_type == "money" or (old.is_title and new.is_title):
            return True
        is_constant = len(old.filled) > 1 and old.variety < HALF
        return (old.keys & new.keys != set()) if is_constant else not had and match.confidence >= PLAIN_SIMILARITY

    def _role_holds(
        self, field: WrapperField, old: FieldProfile, kept: FieldCandidate, had: Sequence[tuple[Row, Cell]]
    ) -> bool:
        """A role needs no repair, unless it misses what the new records show."""
        if not had:
            return kept.values.fill >= MOST * old.fill
        if not kept.values.filled and not mostly(is_sold_out(row.case) for row in self.rows):
            return False
        return not any(not row[field] and still_shows(row, cell) for row, cell in had)

    def _by_old_values(
        self, field: WrapperField, old: FieldProfile, kept: FieldCandidate, regexes: Sequence[RuleBody]
    ) -> FieldMatch | None:
        known = {row: own[field] for row, own in self._pairs.items()}

        def agreeing(candidate: FieldCandidate) -> float:
            given = candidate.values.cells
            return mean(agreement(cells, given[row]) for row, cells in known.items() if cells or given[row])

        if agreeing(kept) == 1 and kept.values.fill >= old.fill - 0.1 and self._suits(field, old, kept):
            return FieldMatch(kept, 1.0, is_confirmed=True)
        wanted = {row: [row.content.as_written(cell.address) or cell.text for cell in known[row]] for row in known}
        learned = candidate_of(synthesized(field, _is_list(field, old), wanted, self.rows), field, self.rows)
        candidates = [
            kept,
            learned,
            *(self._candidates(field, old, regexes) if agreeing(learned) < 1 or len(known) < 3 else ()),
        ]
        least = CONFIRMED if self._old.kind.is_list else NEARLY_ALL
        scores = {
            candidate: agreeing(candidate)
            + TIE_BREAK * field_similarity(old, candidate.values)
            + AS_GOOD * (candidate in (kept, learned))
            for candidate in candidates
            if agreeing(candidate) >= least and self._suits(field, old, candidate)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or (len(known) == 1 and not self._is_no_chance(old, best, kept)):
            return None
        return FieldMatch(best, agreeing(best), is_confirmed=True)

    def _is_no_chance(self, old: FieldProfile, best: FieldCandidate, kept: FieldCandidate) -> bool:
        """Whether one known record is evidence enough. Its old value may be in the page for other reasons."""
        is_contested = best is not kept and kept.values.filled
        return not is_contested and field_similarity(old, best.values) >= PLAIN_SIMILARITY

    def _by_similarity(
        self, field: WrapperField, old: FieldProfile, kept: FieldCandidate, regexes: Sequence[RuleBody]
    ) -> FieldMatch | None:
        scores = self._scores(field, old, kept, regexes)
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < LEAST_SIMILARITY:
            return None
        shortfall = max(0.0, PLAIN_SIMILARITY - scores[best])
        leads = all(scores[best] - scores[other] >= _margin(best.values, other.values, shortfall) for other in scores)
        is_formless = old.is_link or old.is_prose or "" != old.label == best.values.label
        has_form = is_formless or text_similarity(old, best.values) >= LIKELY_SAME
        is_as_full = len(self.rows) < FEWEST_TO_TELL or best.values.fill - old.fill <= USUAL
        # Any optional text is like a text that few records had, so only its old rule or its name can single it out.
        is_vague = old.is_prose and old.fill < HALF and best is not kept and not is_named_alike(old, best.values)
        is_singled_out = not is_vague if self._old.kind.is_list else self._suits_pages(field, old, best)
        if not (leads and has_form and is_as_full and is_singled_out):
            return FieldMatch(best, scores[best], is_doubtful=True)
        return FieldMatch(best if best is kept else self._resynthesized(field, old, best), scores[best])

    def _suits_pages(self, field: WrapperField, old: FieldProfile, candidate: FieldCandidate) -> bool:
        """Whether more than similarity singles the value out, since a whole page has something like any text."""
        is_told = same_label(old, candidate.values) or (old.guessed_type == "money" and bool(self._pairs))
        return bool(is_told or (not candidate.rules and self._pairs)) and not _is_list(field, old)

    def _scores(
        self, field: WrapperField, old: FieldProfile, kept: FieldCandidate, regexes: Sequence[RuleBody]
    ) -> dict[FieldCandidate, float]:
        return {
            candidate: score
            + KEPT * (candidate is kept)
            - NEW_REGEX * (not regexes and any(rule.regex for rule in candidate.rules))
            + NAMED * has_name(field.name, candidate.values)
            - OTHER_RELATION
            * max((relation_change(old, candidate.values, *both) for both in self._settled), default=0.0)
            for candidate in (kept, *self._candidates(field, old, regexes))
            if self._suits(field, old, candidate) and (score := field_similarity(old, candidate.values))
        }

    def _candidates(
        self, field: WrapperField, old: FieldProfile, regexes: Sequence[RuleBody]
    ) -> Iterator[FieldCandidate]:
        """One candidate for each different column of values."""
        likely = ((rule,) for rule in likely_rules(old, regexes, _is_list(field, old), self.rows))
        seen = set()
        for rules in dict.fromkeys([*self._suggested, *likely]):
            candidate = candidate_of(rules, field, self.rows)
            if candidate.values.filled and (column := tuple(candidate.values.cells.values())) not in seen:
                seen.add(column)
                yield candidate

    def _resynthesized(self, field: WrapperField, old: FieldProfile, candidate: FieldCandidate) -> FieldCandidate:
        """The candidate with rules synthesised from its best values, which are sturdier than those of one place."""
        cells = candidate.values.cells
        rows = sorted(candidate.values.filled, key=lambda row: -old.similarity(row, cells[row][0]))
        wanted = {row: [cell.text for cell in cells[row]] for row in spread(rows[: 1 + len(rows) * 2 // 3], MODELS)}
        other = candidate_of(synthesized(field, _is_list(field, old), wanted, self.rows), field, self.rows)
        is_same = all(
            other.values.cells[row][:1] and other.values.cells[row][0].key == cells[row][0].key for row in rows
        )
        is_same = is_same and len(other.values.filled) == len(rows)
        is_as_good = is_same or field_similarity(old, other.values) >= field_similarity(old, candidate.values) - AS_GOOD
        return other if is_as_good and self._suits(field, old, other) else candidate

    def _suits(self, field: WrapperField, old: FieldProfile, candidate: FieldCandidate) -> bool:
        """Whether the values are of the field's type and count."""
        values = candidate.values
        if values.is_list and not _is_list(field, old) and not old.is_list:
            return False
        if values.roles.get(OLD_PRICE, 0.0) - old.roles.get(OLD_PRICE, 0.0) > 0.5 and old.filled:
            return False
        if old.is_link and old.roles and not all(rule.attribute or rule.json is not None for rule in candidate.rules):
            return False
        if field.type == "html" and any(not rule.gives_trees for rule in candidate.rules):
            return False
        return values.readable(field.type, self._locale) >= MOST * old.readable(field.type, self._locale)


def _varied(rows: Sequence[Row]) -> list[Row]:
    """A sample of the records, and one for each markup that it lacks."""
    sample = spread(rows, FULL_SAMPLE)
    markups = {row: inner_markup(row.item) for row in spread(rows, WIDE_SAMPLE) if isinstance(row.item, Element)}
    seen = frozenset().union(*(markups.get(row, ()) for row in sample))
    return [*sample, *spread(list({own - seen: row for row, own in markups.items() if own - seen}.values()), MODELS)]


def _is_list(field: WrapperField, old: FieldProfile) -> bool:
    return field.count in ("many", "any") or (field.count is None and old.is_list)


def _margin(best: FieldProfile, other: FieldProfile, shortfall: float) -> float:
    """How far the best column must lead another. One that gives the same values in most records is no rival."""
    rows: list[Row] = [row for row in best.filled if other.cells[row]]
    both = [(best.cells[row][0].key, other.cells[row][0].key) for row in rows]
    if both and sum(one == another for one, another in both) * 2 >= len(both):
        return 0.0
    return NESTED_MARGIN if usually(one in another or another in one for one, another in both) else MARGIN + shortfall
