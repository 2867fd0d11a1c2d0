"""Hand a discovered list's records and columns to synthesis as examples, and get their rules back."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence

from pagelog.elog.syntax import Term
from pagelog.learning.discovery.alignment import RUN, Alignment, nodes_between
from pagelog.learning.discovery.column_candidates import CandidateColumn
from pagelog.learning.discovery.spans import BoxSpan, are_runs
from pagelog.learning.model import ColumnPlan, RuleBody, css, without
from pagelog.learning.signals.marks import ExampleValue, Mark
from pagelog.learning.signals.sampling import QUICK_SAMPLE, spread
from pagelog.learning.signals.simple_selectors import naming_cost
from pagelog.learning.synthesis.field_rules import best_rule
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.record_rules import RecordRule, synthesize_records
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.learning.synthesis.sibling_runs import synthesize_runs
from pagelog.page import Element
from pagelog.page.boxes import TEXT, Box
from pagelog.page.tables import cells_of, rows_of


def best_named(spans: Sequence[BoxSpan]) -> Sequence[BoxSpan]:
    """Of the nested elements that each hold exactly a record, those that the markup names best."""
    levels = [spans]
    while not are_runs(levels[-1]):
        inner = [child for span in levels[-1] if (child := _only_child(span[0]))]
        tags = {box.tag for box in inner}
        if len(inner) < len(spans) or len(tags) > 1 or tags & {"a", "td", "tbody", "img"}:
            break
        levels.append([(box,) for box in inner])
    return min(levels, key=lambda level: _name_cost(level[0][0], level[-1][0]))


def record_rule(runner: RuleRunner, spans: Sequence[BoxSpan], columns: Mapping[str, ColumnPlan]) -> RecordRule | None:
    document = runner.page.document
    if are_runs(spans):
        rule = synthesize_runs(runner, list(map(nodes_between, spans)), document, are_all=True)
        return RecordRule(rule, 0.0, {}) if rule else None
    records = [span[0].element for span in spans]
    scores = dict.fromkeys(_look_alikes(records), -1.0) | dict.fromkeys(records, 1.0)
    cases = {Case(runner, element): score for element, score in scores.items()}
    return synthesize_records(
        {Case(runner, document): records}, cases, _guards(columns, records), has_essential_guard=True
    )


def column_rules(column: CandidateColumn, alignment: Alignment, title: ColumnPlan | None) -> tuple[RuleBody, ...]:
    """The alternatives that read a column, in order. None if no selector tells it from the rest of its record."""
    template = column.template
    if template.path:
        is_single = template.function != "label" and alignment.records[0].tag != RUN and not template.regex
        return (template._replace(pick=None if is_single else 1),)
    title_path = title.rules[0].path if title and column.name == "link" and len(title.rules) == 1 else None
    if not column.variants:
        return _rules(column, alignment, title_path)
    is_uniform = len({(variant.template, variant.without, variant.fallback) for variant in column.variants}) == 1
    if is_uniform and (rules := _rules(column, alignment, title_path, is_exact=True)):
        return rules
    # The rarer variants come first, since the usual one's selector may match a wrong element in their records.
    found: list[RuleBody] = []
    settled: set[int] = set()
    for variant in reversed(column.variants):
        if rules := _rules(variant, alignment, None, skipped=settled):
            found += rules
            settled |= variant.values.keys()
    return tuple(dict.fromkeys(found))


def _rules(
    column: CandidateColumn,
    alignment: Alignment,
    title_path: Term | None,
    is_exact: bool = False,
    skipped: Container[int] = (),
) -> tuple[RuleBody, ...]:
    """The column's template, and its fallback, on the best selector. It is chosen on a sample, and checked on all."""
    if all(column.boxes[at][0] is alignment.records[at] for at in column.values):
        return _on_selector(column, RuleBody())
    spec = FieldSpec(is_list=column.is_list, title_path=title_path, selects_elements=True)
    cases = [_example(column, at, alignment) for at in range(alignment.count) if at not in skipped]
    filled, empty = [case for case in cases if case.expected], [case for case in cases if not case.expected]
    tried = [*spread(filled, QUICK_SAMPLE), *spread(empty, QUICK_SAMPLE // 2)]
    field = best_rule(tried, spec)
    if field and (wrong := [case for case in field.missed(cases) if case not in tried]):
        field = best_rule([*tried, *wrong[:QUICK_SAMPLE]], spec)
    if not field or len(field.missed(cases)) > (0 if is_exact else len(filled) / 2):
        return ()
    rule = field.rules[0]
    is_ambiguous = not column.is_list and any(len(case.items(rule)) > 1 for case in alignment.cases)
    return _on_selector(column, rule._replace(pick=rule.pick or (1 if is_ambiguous else None)))


def _example(column: CandidateColumn, at: int, alignment: Alignment) -> Case:
    return alignment.cases[at].expecting(
        [ExampleValue("", "", mark=Mark(box.node)) for box in column.boxes.get(at, ())]
    )


def _on_selector(column: CandidateColumn, selected: RuleBody) -> tuple[RuleBody, ...]:
    """The column's template and its fallback, applied to what a rule selects."""
    path = without(selected.path, css(column.without)) if column.without else selected.path
    if selected.pick not in (None, 1) and (column.template.regex or column.fallback):
        return ()  # the range would count the template's matches, and not the elements
    # A second price on a later page may be an old one. It is better reported than picked by its place.
    takes_first = not column.is_list and (column.template.regex or (selected.path and not column.is_money))
    pick = selected.pick or (1 if takes_first else None)
    return tuple(each._replace(path=path, pick=pick) for each in (column.template, column.fallback) if each is not None)


def _look_alikes(records: Sequence[Element]) -> list[Element]:
    """What a selector for the list's part of the page may match too: the records' siblings, or their table's rows."""
    table = records[0].closest("table") if records[0].tag == "tr" else None
    siblings = (node for parent in {record.parent for record in records} for node in parent or ())
    alike = [node for node in siblings if isinstance(node, Element) and node.tag == records[0].tag]
    return alike + (rows_of(table) if table is not None else [])


def _guards(columns: Mapping[str, ColumnPlan], records: Sequence[Element]) -> list[Term]:
    """Paths that only true records have, since notices, spacers and placeholders are often marked up as records."""
    cells = [column.rules[0] for column in columns.values() if column.rules[0].function == "column"]
    is_regular = cells and len({(len(cells_of(row)), row.closest("table")) for row in records}) == 1
    # Not the first cell, where a note across the table would begin.
    guards = [rule.path for rule in cells[1:2] if is_regular and rule.path]
    selectors = {name: column.rules[0].selector for name, column in columns.items() if len(column.rules) == 1}
    if (title := selectors.get("title")) and (link := selectors.get("link", title)):
        guards.append(css(title if link.startswith(title) or title.startswith(link) else f"{title}, {link}"))
    return guards[:1]


def _only_child(box: Box) -> Box | None:
    if any(name.startswith("data-") and name.endswith(("id", "asin", "sku")) for name in box.element.attrs):
        return None
    filled = [child for child in box.children if child.start < child.end or child.tag == "a"]
    return filled[0] if len(filled) == 1 and filled[0].tag != TEXT else None


def _name_cost(first: Box, last: Box) -> float:
    return math.inf if first.tag in (TEXT, "tbody") else round(naming_cost(first.element, last.element), 1)
