"""Make a candidate list's plan. Then run it, and infer its types, counts and key from what it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pagelog.learning.discovery.alignment import Alignment, nodes_between
from pagelog.learning.discovery.column_choice import choose_columns
from pagelog.learning.discovery.labelled_columns import section_columns, without_header
from pagelog.learning.discovery.list_ranking import ListCandidate
from pagelog.learning.discovery.list_rules import best_named, column_rules, record_rule
from pagelog.learning.discovery.products import is_shop, shop_columns
from pagelog.learning.discovery.spans import are_runs
from pagelog.learning.model import ColumnPlan, Plan, has_text
from pagelog.learning.signals.formats import has_digit
from pagelog.learning.signals.sampling import FULL_SAMPLE, spread
from pagelog.learning.synthesis.declarations import infer_type, key_among, with_required
from pagelog.learning.synthesis.names import PRICES, is_code_name
from pagelog.learning.synthesis.role_rules import STATE_ROLES
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.page import Node
from pagelog.records.schema import Record, Type

MISSED_RECORDS = 5.0  # what a list loses of its score if no rule gives the records that were meant


@dataclass(frozen=True, slots=True)
class DiscoveredList:
    plan: Plan
    nodes: tuple[tuple[Node, ...], ...]  # each record's element or run of siblings; none for a list in JSON
    rows: tuple[Record, ...]  # as the page has them, with no typing
    score: float  # the log-odds that this is the page's main list


def planned(runner: RuleRunner, candidate: ListCandidate) -> DiscoveredList | None:
    """The list with its rules, and as yet no rows. None if it has no column, or no rule gives its records."""
    spans = without_header(best_named(candidate.spans))
    alignment = Alignment(runner, spread(spans, FULL_SAMPLE), are_runs(spans))
    columns: dict[str, ColumnPlan] = {}
    chosen = choose_columns(alignment, list(section_columns(runner.page, alignment, spans)))
    for column in shop_columns(chosen, alignment) if is_shop(chosen, alignment) else chosen:
        if isinstance(column, ColumnPlan):
            columns[column.name] = column
        elif rules := column_rules(column, alignment, columns.get("title")):
            type: Type | None = None if column.kind == "text" else "url"
            columns[column.name] = ColumnPlan(column.name, rules, type, "any" if column.is_list else "optional")
    if not columns or not (records := record_rule(runner, spans, columns)):
        return None
    plan = Plan((records.rule,), tuple(columns.values()), keep=records.keep)
    return DiscoveredList(plan, tuple(map(nodes_between, spans)), (), candidate.score)


def completed(runner: RuleRunner, found: DiscoveredList) -> DiscoveredList | None:
    """The list with its rows, types and key. None if its plan gives fewer than two records."""
    rows = found.plan.wrapper().extract(runner.page, raw=True)
    filled = [row for row in rows if any(value for name, value in row.items() if name != "in_stock")]
    if len(filled) < 2:
        return None
    # A role's column stays even if it is empty today, and says nothing of which record is which.
    columns = _typed(
        [one for one in found.plan.columns if one.rules[0].role or _texts(filled, one.name)], filled, runner
    )
    key = _key([column for column in columns if column.rules[0].role not in STATE_ROLES], filled)
    is_required = len(key) == 1 and _identifies(key[0]) and len(filled) == len(rows)
    plan = replace(found.plan, columns=with_required(columns, key if is_required else ()), key=key)
    rows = [{column.name: row[column.name] for column in columns} for row in rows]
    meant = len(found.nodes) or len(rows)
    fullest = max(sum(bool(row[column.name]) for row in filled) for column in columns)
    score = found.score - MISSED_RECORDS * (1 - min(meant, fullest) / max(meant, len(rows)))
    return replace(found, plan=plan, rows=tuple(rows), score=score)


def _typed(columns: list[ColumnPlan], rows: Sequence[Record], runner: RuleRunner) -> list[ColumnPlan]:
    columns = [_only_amounts(one, rows) if one.name in PRICES else one for one in columns]
    columns = [_with_type(one, rows, runner) for one in columns]
    if any(one.name == "price" and one.type == "text" for one in columns):
        # Where some prices are ranges, some old prices will be.
        return [replace(one, type="text") if one.name in PRICES else one for one in columns]
    return columns


def _with_type(column: ColumnPlan, rows: Sequence[Record], runner: RuleRunner) -> ColumnPlan:
    if column.columns:
        members = [member for row in rows for member in row[column.name] or ()]
        return replace(column, columns=tuple(_with_type(inner, members, runner) for inner in column.columns))
    texts = _texts(rows, column.name)
    return replace(column, type=column.type or infer_type(column.name, column.rules, texts, runner.evaluation.hints))


def _only_amounts(column: ColumnPlan, rows: Sequence[Record]) -> ColumnPlan:
    """Where a price reads "Sold out" or "On request", the record has none. The rows are changed to match."""
    wordy = [row for row in rows if isinstance(row[column.name], str) and not has_digit(row[column.name])]
    if not wordy or not all(rule.gives_trees for rule in column.rules):
        return column
    for row in wordy:
        row[column.name] = None
    return replace(column, rules=tuple(rule._replace(conditions=(has_text(r".*\d.*"),)) for rule in column.rules))


def _key(columns: Sequence[ColumnPlan], rows: Sequence[Record]) -> tuple[str, ...]:
    """A column that merely happens to differ in all of this page's records, as their authors' links may, comes last."""
    names = [column for column in columns if _identifies(column.name)]
    own = [column for column in columns if column in names or (column.type != "url" and column.name != "description")]
    return next(filter(None, (key_among(some, rows) for some in (names, own, columns))), ())


def _texts(rows: Sequence[Record], name: str) -> list[str]:
    values = (row[name] for row in rows if row.get(name))
    return [text for value in values for text in (value if isinstance(value, list) else [value])]


def _identifies(name: str) -> bool:
    return name in ("link", "title") or is_code_name(name)
