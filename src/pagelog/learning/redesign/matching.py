"""Choose a field's rules in the new records: those that give its old values, or else plainly the most like them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pagelog.learning.examples.likeness import value_likeness
from pagelog.learning.plan import Way
from pagelog.learning.redesign.anatomy import Slot
from pagelog.learning.redesign.offers import Offer, likely_ways, offer_of, taught
from pagelog.learning.redesign.pairing import Pairs, agreement, shows
from pagelog.learning.redesign.profiles import Profile, mostly
from pagelog.learning.redesign.resemblance import resemblance, same_label, value_resemblance
from pagelog.learning.redesign.tables import Row, Table
from pagelog.learning.selectors import spread

RECORDS_READ = 36
PAIRS_READ = 24
EXAMPLES = 6
CONFIRMED = 0.7  # the share of known records in which a rule gives the old value
CONFIRMED_PAGES = 0.9
AS_GOOD = 0.02
READABLE = 0.8
LEAST_RESEMBLANCE = 0.68
LEAST_VALUE_RESEMBLANCE = 0.55
MARGIN = 0.04  # over the best column with other values
NESTED_MARGIN = 0.01  # over one that is more or less of the same text
FEWEST_EXPECTED = 2  # values, for the want of any to mean that the field is lost


@dataclass(frozen=True)
class Match:
    offer: Offer
    sureness: float  # about 0 to 1
    is_confirmed: bool = False


class Matcher:
    """Matches the fields of the old records in one guess at the new ones."""

    def __init__(self, old: Table, new: Table, pairs: Pairs, suggested: Sequence[tuple[Way, ...]], locale: str | None):
        self._old, self._suggested, self._locale = old, suggested, locale
        self._pairs = dict(spread(list(pairs.items()), PAIRS_READ))
        unknown = spread([row for row in new.rows if row not in pairs], RECORDS_READ)
        self.rows = [row for row in new.rows if row in self._pairs or row in unknown]

    def match(self, slot: Slot, cuts: Sequence[Way]) -> Match | None:
        old = Profile.of(self._old, slot)
        kept = Offer((), Profile({row: row[slot] for row in self.rows}))
        if not old.filled:
            return Match(kept, 1.0) if self._suits(slot, old, kept) else None
        if match := self._by_old_values(slot, old, kept):
            return match
        had = [(row, own[slot][0]) for row, own in self._pairs.items() if own[slot]]
        if mostly(len(cell.key) > 3 and shows(row, cell) for row, cell in had) and len(had) > 1:
            return None  # they are there, and no rule gives them
        if match := self._by_resemblance(slot, old, kept, cuts):
            return match
        is_expected = had or slot.is_required or old.fill * (len(self.rows) - len(self._pairs)) >= FEWEST_EXPECTED
        return None if is_expected or kept.values.filled or not self._pairs else Match(kept, LEAST_RESEMBLANCE)

    def _by_old_values(self, slot: Slot, old: Profile, kept: Offer) -> Match | None:
        known = {row: own[slot] for row, own in self._pairs.items()}
        if not any(known.values()):
            return None

        def agreeing(offer: Offer) -> float:
            given = offer.values.cells
            return fmean(agreement(cells, given[row]) for row, cells in known.items() if cells or given[row])

        offers = [kept]
        if agreeing(kept) < 1 or kept.values.fill < old.fill - 0.1 or not self._suits(slot, old, kept):
            wanted = {row: [_as_written(row, cell) for cell in cells] for row, cells in known.items()}
            ways = taught(slot, _is_list(slot, old), wanted, self.rows)
            offers += [offer_of(each, slot, self.rows) for each in (ways, *self._suggested) if each]
        least = CONFIRMED if self._old.part.is_list else CONFIRMED_PAGES
        offers = [offer for offer in offers if agreeing(offer) >= least and self._suits(slot, old, offer)]
        if not offers:
            return None
        best = max(
            offers,
            key=lambda offer: (
                agreeing(offer) + 0.2 * resemblance(old, offer.values) - AS_GOOD * offers.index(offer) ** 0.5 / 4
            ),
        )
        return Match(best, agreeing(best), is_confirmed=True)

    def _by_resemblance(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[Way]) -> Match | None:
        scores = self._scores(slot, old, kept, cuts)
        ranked = sorted(scores, key=lambda offer: -scores[offer])
        if not ranked or scores[best := ranked[0]] < LEAST_RESEMBLANCE:
            return None
        if value_resemblance(old, best.values) < LEAST_VALUE_RESEMBLANCE and not same_label(old, best.values):
            return None
        if any(scores[best] - scores[other] < _margin(best, other) for other in ranked[1:]):
            return None
        if not self._old.part.is_list and not self._pairs and not (same_label(old, best.values) and self.rows[1:]):
            return None
        return Match(best if best is kept else self._polished(slot, old, best), scores[best])

    def _scores(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[Way]) -> dict[Offer, float]:
        offers = [offer for offer in self._offers(slot, old, kept, cuts) if self._suits(slot, old, offer)]
        return {offer: resemblance(old, offer.values) + AS_GOOD * (offer is kept) for offer in offers}

    def _offers(self, slot: Slot, old: Profile, kept: Offer, cuts: Sequence[Way]) -> Iterator[Offer]:
        """One for each different column of values."""
        likely = ((way,) for way in likely_ways(old, cuts, _is_list(slot, old), self.rows))
        seen = set()
        for ways in dict.fromkeys([(), *self._suggested, *likely]):
            offer = offer_of(ways, slot, self.rows) if ways else kept
            if offer.values.filled and (column := tuple(offer.values.cells.values())) not in seen:
                seen.add(column)
                yield offer

    def _polished(self, slot: Slot, old: Profile, offer: Offer) -> Offer:
        """The learner writes sturdier rules for the same values."""
        cells = offer.values.cells
        rows = sorted(
            offer.values.filled, key=lambda row: -max(value_likeness(cells[row][0].text, t) for t in old.texts)
        )
        wanted = {row: [cell.text for cell in cells[row]] for row in spread(rows[: 1 + len(rows) * 2 // 3], EXAMPLES)}
        other = offer_of(taught(slot, _is_list(slot, old), wanted, self.rows), slot, self.rows)
        is_as_good = resemblance(old, other.values) >= resemblance(old, offer.values) - AS_GOOD / 4
        return other if is_as_good and self._suits(slot, old, other) else offer

    def _suits(self, slot: Slot, old: Profile, offer: Offer) -> bool:
        """Whether the values are of the field's type and count."""
        values = offer.values
        if values.is_list and not _is_list(slot, old) and not old.is_list:
            return False
        if slot.type == "url" and any(not way.attribute and way.json is None and not way.regex for way in offer.ways):
            return False
        return values.readable(slot.type, self._locale) >= READABLE * old.readable(slot.type, self._locale)


def _as_written(row: Row, cell) -> str:
    """A link may have gained or lost its host, or tracking parameters."""
    links = row.view.links.get(cell.address or "", ())
    return next((link.attr("href") for link in links), None) or cell.text


def _is_list(slot: Slot, old: Profile) -> bool:
    return slot.count in ("many", "any") or (slot.count is None and old.is_list)


def _margin(best: Offer, other: Offer) -> float:
    """A column that gives the same values in most records is no rival."""
    ours, theirs = best.values.cells, other.values.cells
    both = [(ours[row][0].key, theirs[row][0].key) for row in best.values.filled if theirs[row]]
    if both and sum(one == another for one, another in both) * 2 >= len(both):
        return 0.0
    return NESTED_MARGIN if mostly(one in another or another in one for one, another in both) else MARGIN
