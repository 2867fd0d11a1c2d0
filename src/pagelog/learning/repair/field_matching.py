"""Choose a field's rules in the new records: those that give its old values, or else plainly the most like them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pagelog.learning.model import RuleBody
from pagelog.learning.repair.extracted_records import Row, Table
from pagelog.learning.repair.field_profiles import Profile, mostly
from pagelog.learning.repair.field_search import Offer, likely_ways, offer_of, taught
from pagelog.learning.repair.field_similarity import (
    name_likeness,
    relation_change,
    resemblance,
    same_label,
    value_resemblance,
)
from pagelog.learning.repair.record_matching import Pairs, agreement, shows
from pagelog.learning.repair.value_context import FORMER
from pagelog.learning.repair.wrapper_structure import Slot
from pagelog.learning.synthesis.selector_choice import spread

RECORDS_READ = 36
PAIRS_READ = 24
EXAMPLES = 6
READABLE = 0.8
# The share of known records in which a rule must give the old value.
CONFIRMED = 0.7
CONFIRMED_PAGES = 0.9
TIE_BREAK = 0.2  # the weight of resemblance among rules that are confirmed
KEPT = 0.03  # what the wrapper's own rule has over others
NEW_CUT = 0.02  # a regex, where the field was a whole text
AS_GOOD = 0.005
NAMED = 0.08  # the markup or a label says the field's own name
OTHER_RELATION = 0.15  # it holds another field's value, as the old one did not, or the reverse
LEAST_RESEMBLANCE = 0.62
PLAIN_RESEMBLANCE = 0.8  # what a column lacks of this, it must have in its lead over the next
LEAST_LIKE_CODE = 0.75  # values with many digits have a form, which a redesign leaves alone
MARGIN = 0.04  # over the best column with other values
NESTED_MARGIN = 0.015  # over one that is more or less of the same text
FULLER = 0.6  # a column that is filled this much more often is another field, as a price is to a sale price
FEWEST_FOR_FILL = 5
FEWEST_EXPECTED = 2  # values, for the want of any to mean that the field is lost


@dataclass(frozen=True)
class Match:
    offer: Offer
    sureness: float  # about 0 to 1
    is_confirmed: bool = False
    is_doubtful: bool = False


class Matcher:
    """Matches the fields of the old records, one after another, in one guess at the new records."""

    def __init__(
        self, old: Table, new: Table, pairs: Pairs, suggested: Sequence[tuple[RuleBody, ...]], locale: str | None
    ):
        self._old, self._suggested, self._locale = old, suggested, locale
        self._pairs = dict(spread(list(pairs.items()), PAIRS_READ))
        unknown = spread([row for row in new.rows if row not in pairs], RECORDS_READ)
        self.rows = [row for row in new.rows if row in self._pairs or row in unknown]
        self._settled: list[tuple[Profile, Profile]] = []

    def match(self, slot: Slot, cuts: Sequence[RuleBody]) -> Match | None:
        """None if nothing is like the field. `cuts` are the regexes of its old rules."""
        old = Profile.of(self._old, slot)
        kept = Offer((), Profile({row: row[slot] for row in self.rows}))
        if not old.filled:
            return Match(kept, PLAIN_RESEMBLANCE) if self._suits(slot, old, kept) else None
        had = [(row, own[slot][0]) for row, own in self._pairs.items() if own[slot]]
        match = self._by_old_values(slot, old, kept, cuts) if had else None
        is_unreachable = len(had) > 1 and old.guessed_type != "money" and mostly(shows(row, cell) for row, cell in had)
        match = match or (None if is_unreachable else self._by_resemblance(slot, old, kept, cuts))
        is_expected = had or slot.is_required or old.fill * (len(self.rows) - len(self._pairs)) >= FEWEST_EXPECTED
        if self._pairs and not is_expected and not kept.values.filled and (not match or match.is_doubtful):
            return Match(kept, PLAIN_RESEMBLANCE)  # these records may just not have it
        self._settled += [(old, match.offer.values)] if match else []
        return match

    def _by_old_values(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[RuleBody]) -> Match | None:
        known = {row: own[slot] for row, own in self._pairs.items()}

        def agreeing(offer: Offer) -> float:
            given = offer.values.cells
            return fmean(agreement(cells, given[row]) for row, cells in known.items() if cells or given[row])

        if agreeing(kept) == 1 and kept.values.fill >= old.fill - 0.1 and self._suits(slot, old, kept):
            return Match(kept, 1.0, is_confirmed=True)
        wanted = {row: [row.view.as_written(cell.address) or cell.text for cell in known[row]] for row in known}
        learned = offer_of(taught(slot, _is_list(slot, old), wanted, self.rows), slot, self.rows)
        offers = [kept, learned, *(self._offers(slot, old, cuts) if agreeing(learned) < 1 or len(known) < 3 else ())]
        least = CONFIRMED if self._old.part.is_list else CONFIRMED_PAGES
        scores = {
            offer: agreeing(offer) + TIE_BREAK * resemblance(old, offer.values) + AS_GOOD * (offer in (kept, learned))
            for offer in offers
            if agreeing(offer) >= least and self._suits(slot, old, offer)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or (len(known) == 1 and not self._is_no_chance(old, best, kept)):
            return None
        return Match(best, agreeing(best), is_confirmed=True)

    def _is_no_chance(self, old: Profile, best: Offer, kept: Offer) -> bool:
        """One record's old value may be anywhere in the page for other reasons, and the record may have changed."""
        is_contested = best is not kept and kept.values.filled
        return not is_contested and resemblance(old, best.values) >= PLAIN_RESEMBLANCE

    def _by_resemblance(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[RuleBody]) -> Match | None:
        scores = self._scores(slot, old, kept, cuts)
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < LEAST_RESEMBLANCE:
            return None
        shortfall = max(0.0, PLAIN_RESEMBLANCE - scores[best])
        leads = all(scores[best] - scores[other] >= _margin(best.values, other.values, shortfall) for other in scores)
        is_formless = old.is_link or old.is_prose or "" != old.label == best.values.label
        has_form = is_formless or value_resemblance(old, best.values) >= LEAST_LIKE_CODE
        is_as_full = len(self.rows) < FEWEST_FOR_FILL or best.values.fill - old.fill <= FULLER
        if not (leads and has_form and is_as_full and (self._old.part.is_list or self._suits_pages(slot, old, best))):
            return Match(best, scores[best], is_doubtful=True)
        return Match(best if best is kept else self._polished(slot, old, best), scores[best])

    def _suits_pages(self, slot: Slot, old: Profile, offer: Offer) -> bool:
        """A whole page has too much that is like any text, so something besides must single a value out."""
        is_told = same_label(old, offer.values) or (old.guessed_type == "money" and bool(self._pairs))
        return bool(is_told or (not offer.rules and self._pairs)) and not _is_list(slot, old)

    def _scores(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[RuleBody]) -> dict[Offer, float]:
        return {
            offer: score
            + KEPT * (offer is kept)
            - NEW_CUT * (not cuts and any(way.regex for way in offer.rules))
            + NAMED * name_likeness(slot.name, offer.values)
            - OTHER_RELATION * max((relation_change(old, offer.values, *both) for both in self._settled), default=0.0)
            for offer in (kept, *self._offers(slot, old, cuts))
            if self._suits(slot, old, offer) and (score := resemblance(old, offer.values))
        }

    def _offers(self, slot: Slot, old: Profile, cuts: Sequence[RuleBody]) -> Iterator[Offer]:
        """One for each different column of values."""
        likely = ((way,) for way in likely_ways(old, cuts, _is_list(slot, old), self.rows))
        seen = set()
        for rules in dict.fromkeys([*self._suggested, *likely]):
            offer = offer_of(rules, slot, self.rows)
            if offer.values.filled and (column := tuple(offer.values.cells.values())) not in seen:
                seen.add(column)
                yield offer

    def _polished(self, slot: Slot, old: Profile, offer: Offer) -> Offer:
        """The learner writes sturdier rules for the same values."""
        cells = offer.values.cells
        rows = sorted(offer.values.filled, key=lambda row: -old.likeness(row, cells[row][0]))
        wanted = {row: [cell.text for cell in cells[row]] for row in spread(rows[: 1 + len(rows) * 2 // 3], EXAMPLES)}
        other = offer_of(taught(slot, _is_list(slot, old), wanted, self.rows), slot, self.rows)
        is_same = all(
            other.values.cells[row][:1] and other.values.cells[row][0].key == cells[row][0].key for row in rows
        )
        is_same = is_same and len(other.values.filled) == len(rows)
        is_as_good = is_same or resemblance(old, other.values) >= resemblance(old, offer.values) - AS_GOOD
        return other if is_as_good and self._suits(slot, old, other) else offer

    def _suits(self, slot: Slot, old: Profile, offer: Offer) -> bool:
        """Whether the values are of the field's type and count."""
        values = offer.values
        if values.is_list and not _is_list(slot, old) and not old.is_list:
            return False
        if values.roles.get(FORMER, 0.0) - old.roles.get(FORMER, 0.0) > 0.5 and old.filled:
            return False
        if old.is_link and old.roles and not all(way.attribute or way.json is not None for way in offer.rules):
            return False
        if slot.type == "html" and any(way != RuleBody(way.path, pick=way.pick) or not way.path for way in offer.rules):
            return False
        return values.readable(slot.type, self._locale) >= READABLE * old.readable(slot.type, self._locale)


def _is_list(slot: Slot, old: Profile) -> bool:
    return slot.count in ("many", "any") or (slot.count is None and old.is_list)


def _margin(best: Profile, other: Profile, shortfall: float) -> float:
    """A column that gives the same values in most records is no rival."""
    rows: list[Row] = [row for row in best.filled if other.cells[row]]
    both = [(best.cells[row][0].key, other.cells[row][0].key) for row in rows]
    if both and sum(one == another for one, another in both) * 2 >= len(both):
        return 0.0
    return NESTED_MARGIN if mostly(one in another or another in one for one, another in both) else MARGIN + shortfall
