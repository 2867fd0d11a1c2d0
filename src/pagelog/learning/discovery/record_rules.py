"""Write the rule that finds a list's records."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from pagelog.elog import quote
from pagelog.learning.discovery.list_candidates import opening
from pagelog.learning.discovery.spans import Span, are_runs
from pagelog.learning.model import ColumnPlan, RuleBody, css
from pagelog.learning.signals.simple_selectors import hooks, is_identifier
from pagelog.learning.synthesis.selector_choice import record_selector, select
from pagelog.page import Element, Page
from pagelog.page.boxes import TEXT, Box, BoxTree
from pagelog.page.selectors import alternatives
from pagelog.page.tables import cells_of

NO_HOOK_COST = 2.0

# Sites give these classes to their adverts, answer boxes and related searches too.
_ANY_KIND = re.compile(r"(?:result|row|entry|box|module|block)s?$", re.I)


def best_named(spans: Sequence[Span]) -> Sequence[Span]:
    """Of the nested elements that each hold exactly a record, those that the markup names best."""
    levels = [spans]
    while not are_runs(levels[-1]):
        inner = [_only_child(span[0]) for span in levels[-1]]
        boxes = [box for box in inner if box]
        if (
            len(boxes) < len(inner)
            or len({box.tag for box in boxes}) > 1
            or boxes[0].tag in ("a", "td", "tbody", "img")
        ):
            break
        levels.append([(box,) for box in boxes])
    return min(levels, key=lambda level: _hook_cost(level[0][0], level[-1][0]))


def _only_child(box: Box) -> Box | None:
    if any(name.startswith("data-") and name.endswith(("id", "asin", "sku")) for name in box.element.attrs):
        return None
    filled = [child for child in box.children if child.start < child.end or child.tag == "a"]
    return filled[0] if len(filled) == 1 and filled[0].tag != TEXT else None


def _hook_cost(first: Box, last: Box) -> float:
    if first.tag in (TEXT, "tbody"):
        return math.inf
    shared = set(hooks(first.element)) & set(hooks(last.element))
    return round(min((hook.cost for hook in shared), default=NO_HOOK_COST), 1)


def record_way(page: Page, tree: BoxTree, spans: Sequence[Span], columns: Sequence[ColumnPlan]) -> RuleBody:
    heads = [span[0] for span in spans]
    if are_runs(spans):
        return _run_way(page, tree, heads)
    records = [head.element for head in heads]
    others = page.document.select(records[0].tag) if is_identifier(records[0].tag) else []
    if cell := _proof_cell(columns, records):
        path, harmless = cell, [row for row in others if _is_no_record(row)]
    elif proof := _proof(columns, records):
        path, harmless = css(proof), [other for other in others if not _holds(other, proof)]
    else:
        path, harmless = None, []
    # What lacks the proof may be matched, but the selector should still keep to the list's own part of the page.
    parents = {record.parent for record in records}
    harmless = [other for other in harmless if other.parent in parents or _is_in_head(other, records[0])]
    selector = record_selector(page.document, records, harmless)
    # A bare tag that is exact on this page will match a header or a notice on another.
    is_enough = re.search(r"[.\[][^ ]*$", selector) and len(select(page.document, selector)) <= len(records)
    is_needed = not is_enough or _ANY_KIND.search(selector) or _has_mixed_company(heads)
    return RuleBody(css(selector), conditions=(f"contains(X, {path})",) if path and is_needed else ())


def _has_mixed_company(records: Sequence[Box]) -> bool:
    """Where a list holds more than its records, the next page's extras may be marked up as records."""
    members = set(records)
    siblings = (box for parent in {record.parent for record in records} if parent for box in parent.children)
    return any(box not in members and box.tag == records[0].tag for box in siblings)


def _proof(columns: Sequence[ColumnPlan], records: Sequence[Element]) -> str | None:
    """A selector for the title or the link. Notices, spacers and placeholders are often marked up as records."""
    paths = {column.name: column.rules[0].path for column in columns if len(column.rules) == 1}
    if not paths.get("title", "").startswith("css(") or not paths.get("link", "css(").startswith("css("):
        return None
    title, link = (paths.get(name, paths["title"])[len('css("') : -len('")')] for name in ("title", "link"))
    proof = title if link.startswith(title) or title.startswith(link) else f"{title}, {link}"
    return proof if '"' not in proof and all(_holds(record, proof) for record in records) else None


def _holds(scope: Element, selectors: str) -> bool:
    return scope.select_one(", ".join(alternatives(selectors))) is not None


def _proof_cell(columns: Sequence[ColumnPlan], rows: Sequence[Element]) -> str | None:
    """The path of a cell that every row has. It is not the first, where a note across the table would begin."""
    paths = [column.rules[0].path for column in columns if column.rules[0].path.startswith("column(")]
    is_regular = len({len(cells_of(row)) for row in rows}) == 1 and len({row.closest("table") for row in rows}) == 1
    return paths[1] if len(paths) > 1 and is_regular else None


def _is_no_record(row: Element) -> bool:
    return len(cells_of(row)) < 2 or row.select_one(":scope > td") is None


def _is_in_head(row: Element, record: Element) -> bool:
    return row.tag == "tr" and row.closest("table") == record.closest("table")


def _run_way(page: Page, tree: BoxTree, heads: list[Box]) -> RuleBody:
    containers = list(dict.fromkeys(head.parent.element for head in heads if head.parent))
    container = css(record_selector(page.document, containers))
    if heads[0].tag == TEXT:
        first = f"(.content, [(elementtext, {quote(f'{opening(tree.texts[heads[0].start])}.*')})])"
    else:
        holder = max(containers, key=len)
        first = css(_head_selector(holder, [head.element for head in heads if head.node.parent == holder]))
    return RuleBody(container, run=(first, "_"))


def _head_selector(container: Element, heads: list[Element]) -> str:
    """Where no markup tells a run's first member from the others, their rhythm may."""
    selector = record_selector(container, heads)
    children = {child: place for place, child in enumerate(container.select(":scope > *"), 1)}
    steps = {children[after] - children[before] for before, after in pairwise(heads)}
    is_by_place = re.search(r"(?:^|, |> )\w+:(?:nth|first|last)-[^,]*(?:,|$)", selector) and ":has(" not in selector
    if len(steps) == 1 and (is_by_place or select(container, selector) != heads):
        return f"> {heads[0].tag * is_identifier(heads[0].tag)}:nth-child({steps.pop()}n+{children[heads[0]]})"
    return selector
