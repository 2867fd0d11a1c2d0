"""Paths that find a value by what a reader would look for: its label, its column's header, the heading before it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Region, node_of
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.order import is_text_run
from pagelog.page.tables import cells_of, rows_of
from pagelog.page.text import BLOCKS, CELLS, is_hidden

_COLONS = ":："
_STARTS_WITH_LABEL = re.compile(rf"[^\W\d][^\d{_COLONS}]{{0,30}}[{_COLONS}](?:\s|$)").match
_HEADER_ROWS = 3  # how far down a table a header may stand in plain cells


def _plain(label: str) -> str:
    return " ".join(label.split()).rstrip(_COLONS + " ").casefold()


def after_label(label: str) -> Callable[[Evaluation, Node], list[Item]]:
    wanted = _plain(label)
    words = r"\s+".join(map(re.escape, label.strip().rstrip(_COLONS).split()))
    leading = re.compile(rf"\s*{words}\s*(?:[{_COLONS}]\s*|$)", re.IGNORECASE).match
    hook = max(re.findall("[a-z0-9]+", wanted if wanted.isascii() else "") or [""], key=len)

    def find(evaluation: Evaluation, scope: Node) -> list[Item]:
        values: list[Item] = []
        holders = scope.xpath_iter(".//text()[contains(lower-case(.), $hook)]/..", hook=hook)
        for node in (child for holder in holders if isinstance(holder, Node) for child in holder):
            if isinstance(node, Text) and (match := leading(node.data)) and is_text_run(node):
                if match.end() < len(node.data):
                    values.append(Region((node, *_rest_of_line(node, node)), lead=len(" ".join(match[0].split()))))
                else:
                    values += _beside(evaluation, node, wanted, scope)
        return values

    return find


def _beside(evaluation: Evaluation, label: Node, wanted: str, scope: Node) -> list[Item]:
    """The value of a label that stands by itself. A label with no value must not get the next label's."""
    while (following := next(_shown_after(label), None)) is None:
        if label.parent is None or label.parent == scope or _plain(text_of(label.parent)) != wanted:
            return []
        label = label.parent
        if _tag(label) == "th" and (below := _below_header(evaluation, label)) is not None:
            return below
    if _tag(label) == "dt":
        return list(_while_tag("dd", _shown_after(label))) or ([] if _tag(following) == "dt" else [following])
    if _tag(following) in CELLS:
        return [] if text_of(following).endswith(tuple(_COLONS)) else [following]
    if _is_next_label(following, label):
        return []
    if _tag(following) in BLOCKS:
        return [following]
    run = [following, *_rest_of_line(following, label)]
    lead = isinstance(following, Text) and following.data.lstrip()[:1] in _COLONS
    return [Region(tuple(run), lead=int(lead)) if lead or len(run) > 1 else following]


def _below_header(evaluation: Evaluation, cell: Node) -> list[Item] | None:
    """In a row of nothing but headers, the value is the cell below. None for any other row."""
    row = cell.parent
    table = row.closest("table") if row is not None else None
    if not isinstance(row, Element) or table is None or not isinstance(cell, Element) or row.select_one(":scope > td"):
        return None
    rows = rows_of(table)
    later = rows[rows.index(row) + 1 :] if row in rows else []
    value = evaluation.columns.in_row(later[0]).get(evaluation.columns.of(cell)[0]) if later else None
    return [value] if value and value.tag == "td" else None if len(cells_of(row)) == 2 else []


def _shown_after(node: Node) -> Iterator[Node]:
    for sibling in node.next_siblings:
        if isinstance(sibling, Element) and sibling.tag != "br" and not is_hidden(sibling):
            is_icon = sibling.tag in ("i", "svg") and not text_of(sibling)
            if not is_icon and text_of(sibling) not in tuple(_COLONS):
                yield sibling
        elif isinstance(sibling, Text) and sibling.data.strip().strip(_COLONS):
            yield sibling


def _rest_of_line(start: Node, label: Node) -> list[Node]:
    line: list[Node] = []
    for node in start.next_siblings:
        if _tag(node) in BLOCKS or (isinstance(node, Element) and _is_next_label(node, label)):
            break
        line.append(node)
    while line and not isinstance(line[-1], Element) and not is_text_run(line[-1]):
        line.pop()
    return line


def _is_next_label(node: Node, label: Node) -> bool:
    text = text_of(node)
    if isinstance(node, Element) and text.endswith(tuple(_COLONS)):
        return True
    if isinstance(node, Element) and isinstance(label, Element) and _form(node) == _form(label):
        if node.tag in ("b", "strong", "label", "h2", "h3", "h4", "h5", "h6"):
            return True
        inner, own = node.select_one("*"), label.select_one("*")
        if inner and own and _form(inner) == _form(own) and text_of(inner) != text:
            return True
    on_own_line = _tag(node) in BLOCKS or _tag(node.previous_sibling) == "br"
    return on_own_line and text_of(label).endswith(tuple(_COLONS)) and bool(_STARTS_WITH_LABEL(text))


def _form(element: Element) -> tuple[str, str | None]:
    return element.tag, element.attr("class")


def _tag(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def _while_tag(tag: str, nodes: Iterator[Node]) -> Iterator[Node]:
    while (node := next(nodes, None)) is not None and _tag(node) == tag:
        yield node


def under_header(header: str) -> Finder:
    wanted = _plain(header)

    def header_in(evaluation: Evaluation, table: Element) -> Element | None:
        if (find, table) not in evaluation.cache:
            cells = (
                cell
                for number, row in enumerate(rows_of(table))
                for cell in (cells_of(row) if number < _HEADER_ROWS else row.select(":scope > th"))
            )
            evaluation.cache[find, table] = next((cell for cell in cells if _plain(text_of(cell)) == wanted), None)
        found: Element | None = evaluation.cache[find, table]
        return found

    def find(evaluation: Evaluation, scope: Item) -> list[Item]:
        cells: list[Item] = []
        for row in _rows_in(scope):
            head = (table := row.closest("table")) and header_in(evaluation, table)
            if head and head.parent != row:
                columns, in_row = evaluation.columns.of(head), evaluation.columns.in_row(row)
                under = dict.fromkeys(in_row[column] for column in columns if column in in_row)
                # A cell that reaches beyond the header, as a note across the table does, is not its value.
                cells += [c for c in under if c != head and evaluation.columns.of(c)[0] in columns and _is_value(c)]
        return cells

    def _is_value(cell: Element) -> bool:
        return cell.tag == "td" or _plain(text_of(cell)) != wanted

    return find


def _rows_in(scope: Item) -> list[Element]:
    nodes = ((scope.element,) if scope.element else scope.nodes) if isinstance(scope, Region) else (scope,)
    rows: list[Element] = []
    for node in nodes:
        if isinstance(node, Node):
            rows += [node] if isinstance(node, Element) and node.tag == "tr" else node.select("tr")
    return rows


def nearest(find: Finder) -> Finder:
    def found(evaluation: Evaluation, scope: Item) -> list[Item]:
        if (known := evaluation.cache.get((found, None))) is None:
            trees = [item for item in find(evaluation, evaluation.page.document) if isinstance(item, Node | Region)]
            trees.sort(key=lambda item: evaluation.extent(item)[1])
            known = evaluation.cache[found, None] = trees, [evaluation.extent(item)[1] for item in trees]
        node = node_of(scope)
        count = bisect_right(known[1], evaluation.page.order.start[node]) if node is not None else 0
        return [known[0][count - 1]] if count else []

    return found
