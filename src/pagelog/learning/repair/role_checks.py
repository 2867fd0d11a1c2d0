"""Check prices and products against the reader of roles, which knows a sale from a redesign."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from pagelog.elog.values import value_reader
from pagelog.learning.repair.extracted_records import Row, RowSet
from pagelog.learning.repair.field_profiles import FEWEST_TO_TELL
from pagelog.learning.repair.wrapper_structure import WrapperField
from pagelog.learning.signals.sampling import FULL_SAMPLE, HALF, NEARLY_ALL, WIDE_SAMPLE, mostly, spread
from pagelog.learning.signals.similarity import inner_markup, tag_and_classes
from pagelog.learning.synthesis.role_rules import amount_of, is_sold_out, role_value
from pagelog.page import Element
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import reader
from pagelog.records.values import Money, Unreadable
from pagelog.roles import PRICE_ROLES
from pagelog.roles.old_price import is_old_price

_read_money = value_reader("", "money", raw=False, has_roles=True)


class PriceCheck:
    """Compares a money field that a selector reads with the role whose values it gave on the good pages."""

    def __init__(self, old: RowSet, new: RowSet, field: WrapperField) -> None:
        self._old, self._field = old, field
        self._new = [row for row in new.records if row.item is not None and field in row.cells]

    @cached_property
    def role(self) -> str | None:
        return role_played(self._old, self._field)

    @cached_property
    def misread(self) -> list[Row]:
        """The records whose price it misses or takes for another, if the good pages had fewer such."""
        if self._field.type != "money" or self._field.role:
            return []
        before = spread(self._old.filled, WIDE_SAMPLE)
        known = frozenset().union(*map(_markup, before))
        suspect = [row for row in self._new if amount_in(row, self._field) is None or not _markup(row) <= known]
        if not suspect or not self.role or not (found := list(filter(self._is_misread, suspect))):
            return []
        return found if len(found) / len(self._new) > sum(map(self._is_misread, before)) / len(before) else []

    @property
    def is_confirmed(self) -> bool:
        """Whether the role has the same prices, and the same gaps, as the field. Then the site changed them."""
        if not (role := self.role):
            return False
        rows = spread(self._new, FULL_SAMPLE)
        elements = (cell.element for row in rows for cell in row[self._field] if cell.element)
        if role == "price" and any(map(is_old_price, elements)):
            return False
        return all(amount_in(row, self._field) == amount_of(row.case, role) for row in rows) and _has_prices(rows)

    def _is_misread(self, row: Row) -> bool:
        given, right = amount_in(row, self._field), amount_of(row.case, self.role or "price")
        shown = role_value(row.case, self.role or "price")
        if right in (None, given) or (self.role == "price" and shown and shown.element and is_old_price(shown.element)):
            return False
        return given in [amount_of(row.case, name) for name in PRICE_ROLES] if given else not is_sold_out(row.case)


def role_played(old: RowSet, field: WrapperField) -> str | None:
    """The price role whose values a money field gave on the good pages, if there is one."""
    rows = spread([row for row in old.filled if row[field] and row.item is not None], FULL_SAMPLE)
    if not rows:  # if all were sold out, there is only its name to go by
        were_sold_out = mostly(is_sold_out(row.case) for row in spread(old.filled, FULL_SAMPLE))
        return "price" if (field.name, field.type) == ("price", "money") and were_sold_out else None
    for name in PRICE_ROLES if field.type == "money" and field.count not in ("many", "any") else ():
        amounts = ((amount_in(row, field), amount_of(row.case, name)) for row in rows)
        if mostly((given is not None and given == right for given, right in amounts), NEARLY_ALL):
            return name
    return None


def needs_stock_role(old: RowSet, new: RowSet, field: WrapperField) -> bool:
    """Whether a field said what the role `in_stock` says, and has vanished where that role still finds it."""
    if any(row[field] for row in new.rows) or not _gives_stock(old, field):
        return False
    return bool(new.rows) and all(role_value(row.case, "in_stock") is not None for row in spread(new.rows, FULL_SAMPLE))


def role_in_both(old: RowSet, new: RowSet, field: WrapperField) -> str | None:
    """The role whose values a field gave on the good pages, and mostly gives on the new ones."""
    if field.role:
        return None
    if _gives_stock(old, field) and _gives_stock(new, field):
        return "in_stock"
    if not (name := role_played(old, field)):
        return None
    # The new selector may take a struck price in the records that are on sale.
    rows = spread([row for row in new.filled if row[field]], FULL_SAMPLE)
    return name if rows and mostly((amount_in(row, field) == amount_of(row.case, name) for row in rows), HALF) else None


def _gives_stock(table: RowSet, field: WrapperField) -> bool:
    def agrees(row: Row) -> bool:
        found = role_value(row.case, "in_stock")
        with suppress(Unreadable):
            return found is not None and found.typed == reader("bool")(row[field][0].text, LocaleHints())
        return False

    rows = spread([row for row in table.filled if row[field]], FULL_SAMPLE) if field.type == "bool" else []
    return bool(rows) and not field.role and all(map(agrees, rows))


def amount_in(row: Row, field: WrapperField) -> Decimal | None:
    """The amount that the wrapper gives, if it gives just one."""
    values = [_read_money(row.content.runner.evaluation, cell.item) for cell in row[field] if cell.item is not None]
    amounts = {value.amount if isinstance(value, Money) else None for value in values}
    return amounts.pop() if len(amounts) == 1 else None


def have_lost_prices(old: RowSet, new: RowSet) -> bool:
    """Whether a list whose records all had a price now has none, though they are not sold out."""
    before, after = (spread(rows.filled, FULL_SAMPLE) for rows in (old, new))
    if len(after) < FEWEST_TO_TELL or _has_prices(after):
        return False
    return mostly((amount_of(row.case) is not None for row in before), NEARLY_ALL)


def is_product_wrapper(old: RowSet) -> bool:
    """Whether the good pages are products' own, and are read by roles alone. No redesign breaks such a wrapper."""
    is_by_roles = not old.kind.is_list and all(field.role for field in old.kind.fields)
    return is_by_roles and any(content.runner.product_odds > 0 for content in old.contents)


def shows_product(row: Row, old: RowSet) -> bool:
    """Whether a page is a product's own. One that is sold out may keep little but its title."""
    titles = {found.text for each in old.rows if (found := role_value(each.case, "title"))}
    title = role_value(row.case, "title")
    return title is not None and (title.text in titles or row.content.runner.product_odds > 0)


def _has_prices(rows: Sequence[Row]) -> bool:
    """Whether any of the records has a price, or most are sold out."""
    return any(amount_of(row.case) is not None for row in rows) or mostly(is_sold_out(row.case) for row in rows)


def _markup(row: Row) -> frozenset[str]:
    if isinstance(row.item, Element):
        return inner_markup(row.item) | tag_and_classes(row.item)
    scope = row.case.scope
    return inner_markup(scope) if isinstance(scope, tuple) else frozenset(row.content.markup)
