"""The columns of a shop's list, and the record of a product's own page. Both read prices and stock by their roles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.discovery.alignment import Alignment
from pagelog.learning.discovery.column_candidates import CandidateColumn
from pagelog.learning.model import ColumnPlan, Plan, RuleBody, role
from pagelog.learning.signals.sampling import HALF, MODELS, MOST, NEARLY_ALL, mostly, spread
from pagelog.learning.synthesis.names import is_usual_name
from pagelog.learning.synthesis.role_rules import STATE_ROLES, is_sold_out, role_column, role_value
from pagelog.page import Element
from pagelog.page.folding import fold_text
from pagelog.page.tree import lineage
from pagelog.roles import ROLE_TYPES, VARIANTS

LEADING = ("title", "link", "price", "old_price", "in_stock", "max_price", "image")
VARIANT_ROLES = ("title", "sku", "price", "in_stock")

_DISCOUNT = re.compile(r"\d ?%|% ?\d")
_NO_MEANING = re.compile(r"(?:text|value|amount|other_date|time|code|source|heading|rank|reference|.*_\d+)")


def product_plan() -> Plan:
    """The plan for any product's page on any site."""
    names = dict.fromkeys([*LEADING, *ROLE_TYPES])
    columns = [replace(role_column(name), count="one" if name == "title" else "optional") for name in names]
    variants = ColumnPlan(VARIANTS, (RuleBody(role(VARIANTS)),), None, "any", tuple(map(role_column, VARIANT_ROLES)))
    return Plan((), (*columns, variants), key=("link",))


def is_shop(columns: Sequence[CandidateColumn], alignment: Alignment) -> bool:
    """Whether most records have a price or are sold out, and the page does not call their amounts something else."""
    if not any(role_value(case, "price") or is_sold_out(case) for case in spread(alignment.cases, MODELS)):
        return False
    if not mostly((role_value(case, "price") or is_sold_out(case) for case in alignment.cases), HALF):
        return False
    named = (column for column in columns if column.is_labelled and column.name != "price")
    return not any(_shows_role(column, "price", alignment) for column in named)


def shop_columns(columns: Sequence[CandidateColumn], alignment: Alignment) -> list[CandidateColumn | ColumnPlan]:
    """The product's fields, and then those of the other columns that a person would want."""
    named = {column.name: column for column in columns}
    leading: list[CandidateColumn | ColumnPlan] = []
    for name in LEADING:
        if name in STATE_ROLES or (name != "image" and _is_better_by_role(named.get(name), name, alignment)):
            leading.append(role_column(name))
        elif name in named:
            leading.append(named[name])
    return [*leading, *(column for column in columns if column.name not in LEADING and _is_wanted(column, alignment))]


def _is_better_by_role(column: CandidateColumn | None, name: str, alignment: Alignment) -> bool:
    """Whether the role gives what a column does not. Else the column's selector is the faster way."""
    by_role = {at: found.text for at, case in enumerate(alignment.cases) if (found := role_value(case, name))}
    if column is None or column.is_labelled or len(by_role) < NEARLY_ALL * len(column.values):
        return column is None and len(by_role) >= HALF * alignment.count
    spelt = alignment.runner.page.absolute if name == "link" else fold_text
    return not mostly((spelt(column.values.get(at, "")) == spelt(text) for at, text in by_role.items()), NEARLY_ALL)


def _is_wanted(column: CandidateColumn, alignment: Alignment) -> bool:
    """Whether a further column has a name that says what it is, and does not come and go with a sale or the stock."""
    if column.is_labelled:
        return True
    if column.kind != "text" or column.is_money or _NO_MEANING.fullmatch(column.name):
        return False
    if mostly(map(_DISCOUNT.search, column.values.values()), HALF):
        return False
    is_of_each = len(column.values) >= MOST * alignment.count and len(set(column.values.values())) > 2
    is_role = any(_shows_role(column, name, alignment) for name in (*STATE_ROLES, "title"))
    return (is_usual_name(column.name) or is_of_each) and not is_role


def _shows_role(column: CandidateColumn, name: str, alignment: Alignment) -> bool:
    """Whether a column is mostly read from the element that shows a role, or from one around it or in it."""

    def shows(at: int) -> bool:
        found, node = role_value(alignment.cases[at], name), column.boxes[at][0].node
        if found is None or not isinstance(node, Element) or found.element in (None, alignment.records[at].node):
            return False
        is_related = node in lineage(found.element or node) or found.element in lineage(node)
        ours, theirs = fold_text(column.values[at]), fold_text(found.text)
        return is_related and (ours in theirs or theirs in ours)

    return column.kind == "text" and mostly(map(shows, column.values), HALF)
