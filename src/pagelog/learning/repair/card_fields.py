"""Match a field in a few cards: by its old values, or else by a sign that singles out one similar value.

Repair's scores compare whole columns. One card has no column, and its most similar text may well be "Our pick".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from pagelog.learning.model import RuleBody
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet
from pagelog.learning.repair.field_profiles import FieldProfile, usually
from pagelog.learning.repair.field_search import FieldCandidate, candidate_of, likely_rules, synthesized
from pagelog.learning.repair.field_similarity import (
    LIKELY_SAME,
    STRICT_TYPES,
    field_similarity,
    same_label,
    text_similarity,
)
from pagelog.learning.repair.record_matching import Pairs, agreement, pair_up, shows
from pagelog.learning.repair.value_context import OLD_PRICE
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.link_forms import LinkForm, by_outline
from pagelog.learning.signals.sampling import HALF, MOST, mostly
from pagelog.learning.signals.similarity import LOOSELY_ALIKE
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.learning.synthesis.regexes import code_regexes
from pagelog.page import Element
from pagelog.page.tree import lineage

_Sign = Callable[[FieldProfile], object]


class CardField:
    def __init__(self, field: WrapperField, old: RowSet, cards: RowSet, locale: str | None) -> None:
        self._field, self._table, self._rows, self._locale = field, old, cards.rows, locale
        self._old = FieldProfile.of(old, field)
        self._known = {row: own[field] for row, own in _pairs(old, cards).items() if own[field]}
        self._is_list = field.count in ("many", "any") or (field.count is None and self._old.is_list)

    def rules(self, regexes: Sequence[RuleBody]) -> tuple[RuleBody, ...] | None:
        """Empty if the field's own rules read the cards, and None if it is in doubt. `regexes` are those rules'."""
        kept = FieldCandidate((), FieldProfile({row: row[self._field] for row in self._rows}))
        if not self._old.filled:  # there is nothing to compare with, so only the field's own class can vouch
            return () if not kept.values.filled or self._has_name(kept.values) else None
        candidates = [each for each in (kept, *self._candidates(regexes)) if self._suits(each.values)]
        if confirmed := [each for each in candidates if self._gives_old_values(each.values)]:
            return _fullest(confirmed).rules
        alike = [each for each in candidates if field_similarity(self._old, each.values) >= LOOSELY_ALIKE]
        for sign in self._signs():
            if (marked := [each for each in alike if sign(each.values)]) and _agree(_fullest(marked), marked):
                return _fullest(marked).rules
        return None

    def _candidates(self, regexes: Sequence[RuleBody]) -> Iterator[FieldCandidate]:
        wanted = {
            row: [row.content.as_written(cell.address) or cell.text for cell in cells]
            for row, cells in self._known.items()
        }
        learned = [synthesized(self._field, self._is_list, wanted, self._rows)] if wanted else []
        likely = [(rule,) for rule in likely_rules(self._old, regexes, self._is_list, self._rows)]
        # Rules of the old kind come first, since a pattern's rules must all give elements or all give strings.
        gave_trees = isinstance(self._old.cells[self._old.filled[0]][0].item, Element)
        options = sorted(filter(None, [*learned, *likely]), key=lambda rules: rules[0].gives_trees != gave_trees)
        return (candidate_of(rules, self._field, self._rows) for rules in dict.fromkeys(options))

    def _suits(self, new: FieldProfile) -> bool:
        if not new.filled or (new.is_list and not self._is_list):
            return False
        is_struck = new.roles.get(OLD_PRICE, 0.0) - self._old.roles.get(OLD_PRICE, 0.0) > HALF
        type, locale = self._field.type, self._locale
        return not is_struck and new.readable(type, locale) >= MOST * self._old.readable(type, locale)

    def _gives_old_values(self, new: FieldProfile) -> bool:
        return mostly(agreement(cells, new.cells[row]) == 1 for row, cells in self._known.items())

    def _signs(self) -> list[_Sign]:
        """The surest first."""
        if self._old.is_link:
            is_image = self._old.roles.get("image", 0.0) > HALF
            return [self._has_same_place, self._is_only_image if is_image else self._has_link_form]
        by_markup: list[_Sign] = [lambda new: same_label(self._old, new), self._has_name, self._has_same_place]
        return [*by_markup, self._is_caption, self._has_strict_form]

    def _is_only_image(self, new: FieldProfile) -> bool:
        return all(isinstance(row.item, Element) and len(row.item.select("img")) == 1 for row in new.filled)

    def _has_link_form(self, new: FieldProfile) -> bool:
        form = _link_form(self._old)
        return all(form.covers(href) for href in new.texts)

    def _has_name(self, new: FieldProfile) -> bool:
        """Whether its class is the field's, or that with an affix, as `title` in `title-b`."""
        elements = [cell.element for _, cell in _firsts(self._old) if cell.element is not None]
        names = {self._field.name, *(name for element in elements[:1] for name in meaningful_classes(element))}
        return all(
            cell.element is not None
            and cell.element != row.item
            and any(f"-{name}-" in f"-{own}-" for name in names for own in meaningful_classes(cell.element))
            for row, cell in _firsts(new)
        )

    def _has_same_place(self, new: FieldProfile) -> bool:
        """Whether the card is built as a record is, with other names, and the value stands where it did."""
        places = {_place(row, cell) for row, cell in _firsts(self._old)}
        return all(_place(row, cell) in places for row, cell in _firsts(new))

    def _is_caption(self, new: FieldProfile) -> bool:
        """Whether it is the text of the record's own link, as the field was."""
        links = (FieldProfile.of(self._table, field) for field in self._table.names)
        forms = [_link_form(each) for each in links if each.is_link and not each.roles.get("image")][:1]

        def is_linked(row: Row, cell: Cell) -> bool:
            link = cell.element and (cell.element.closest("a[href]") or cell.element.select_one("a[href]"))
            href = row.content.page.absolute(link.attr("href") or "") if link else ""
            is_whole = link is not None and cell.element is not None and cell.element.text.strip() in link.text
            return is_whole and any(form.covers(href) for form in forms)

        was_title = self._field.name == "title" or usually(is_linked(*each) for each in _firsts(self._old))
        is_name = self._field in self._table.names and self._old.guessed_type == new.guessed_type == "text"
        return was_title and is_name and all(is_linked(*each) for each in _firsts(new))

    def _has_strict_form(self, new: FieldProfile) -> bool:
        """Whether it is a price, a date or a code such as the field's, and no other field has that form."""
        others = (FieldProfile.of(self._table, field) for field in self._table.kind.fields if field != self._field)
        is_strict = self._old.guessed_type in STRICT_TYPES or bool(code_regexes(self._old.texts))
        score = text_similarity(self._old, new)
        rivals = (text_similarity(other, new) for other in others if other.filled and not other.is_link)
        return is_strict and score >= LIKELY_SAME and all(rival < LIKELY_SAME for rival in rivals)


def _pairs(old: RowSet, cards: RowSet) -> Pairs:
    """The cards that were records before. A new one may share a title and a picture with an old one, but no key."""
    keys = [field for field in old.kind.fields if field.is_key]
    pairs = pair_up(old, cards).items()
    return {row: own for row, own in pairs if all(shows(row, cell) for field in keys for cell in own[field])}


def _firsts(profile: FieldProfile) -> list[tuple[Row, Cell]]:
    return [(row, profile.cells[row][0]) for row in profile.sample]


def _link_form(links: FieldProfile) -> LinkForm:
    return LinkForm.of([[href] for href in max(by_outline(links.texts).values(), key=len)])


def _place(row: Row, cell: Cell) -> object:
    """The way from a record to a value, with the tags that stand beside each step."""
    if not isinstance(row.item, Element) or cell.element is None or row.item not in (way := lineage(cell.element)):
        return row
    levels = ((step, outer.select(":scope > *")) for step, outer in pairwise(way[: way.index(row.item) + 1]))
    return cell.attribute, tuple((beside.index(step), *(each.tag for each in beside)) for step, beside in levels)


def _fullest(candidates: Sequence[FieldCandidate]) -> FieldCandidate:
    return max(candidates, key=lambda each: len(each.values.filled))


def _agree(best: FieldCandidate, candidates: Sequence[FieldCandidate]) -> bool:
    """Whether they all give the same values, wherever they give any."""
    cells = best.values.cells
    return all(agreement(cells[row], each.values.cells[row]) == 1 for each in candidates for row in each.values.filled)
