"""The extraction predicates that work inside a page. Each compiles to a finder."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, groupby

from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import LINES, SOURCE, Item, Region, Span
from pagelog.elog.jsonpath import json_finder
from pagelog.elog.paging import header_link_finder, next_offset_finder, next_page_finder, next_query_finder
from pagelog.elog.paths import Paths
from pagelog.elog.strings import Definition, as_span, piece_of
from pagelog.elog.syntax import Anonymous, Atom, Number, Steps, String, Term
from pagelog.elog.xml_paths import html_text, xml_finder
from pagelog.page import Document, Element, Node
from pagelog.page.order import is_text_run
from pagelog.page.tables import ROW_GROUPS


def extraction(atom: Atom, paths: Paths) -> Finder:
    match atom.name, atom.args[1:-1]:
        case "subelem", (path,):
            return paths.finder(path)
        case "subsq", (path,):
            return _adjacent(paths.finder(path))
        case "subsq", ends:
            containers, first, last = (None if isinstance(path, Anonymous) else paths.finder(path) for path in ends)
            assert first
            return _delimited(containers, first, last)
        case "subatt", (*path, name):
            return _attribute(paths.finder(path[0]) if path else None, attribute_name(name))
        case "subtext", _:
            return substrings(*definition_of(atom, paths))
        case "subline", (line,):
            return _lines(int(line.value) if isinstance(line, Number) else None)
        case "subjson", (String() as path,):
            return json_finder(path)
        case "getLinkHeader", (relation,):
            return header_link_finder(attribute_name(relation))
        case "getNextPageNumber", (String() as rows, name, Number(first)):
            return next_page_finder(json_finder(rows), attribute_name(name), int(first))
        case "getNextQuery", (String() as path,):
            return next_query_finder(json_finder(path))
        case "getNextOffset", (String() as rows, name):
            return next_offset_finder(json_finder(rows), attribute_name(name))
        case "subxml", (String() as path,):
            return xml_finder(path)
        case "subhtml", _:
            return html_text
        case _, delimiters:
            left, right = (mark.value if isinstance(mark, String) else "" for mark in delimiters)
            return _between(left, right)


def attribute_name(term: Term) -> str:
    assert isinstance(term, String | Steps)
    return term.value if isinstance(term, String) else ".".join(term.names)


def definition_of(atom: Atom, paths: Paths) -> tuple[Definition, int]:
    """The regex of a `subtext`, and the group that it gives."""
    definition, group = Definition(atom.args[1], paths.concepts), atom.args[2]
    if isinstance(group, Number) and group.value > definition.groups:
        raise ElogError(f"the regex has no group {group.value}.", group.at)
    return definition, int(group.value) if isinstance(group, Number) else 0


def substrings(definition: Definition, group: int = 0) -> Finder:
    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        whole = as_span(evaluation, scope)
        return [piece_of(whole, m.start, m.end) for m in definition.matches(evaluation, whole.text, group)]

    return find


def _attribute(holders: Finder | None, name: str) -> Finder:
    computed = name in ("elementtext", "colno")

    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        found = []
        for item in holders(evaluation, scope) if holders else (scope,):
            value = item.attr(name) if type(item) is Element and not computed else evaluation.attribute(item, name)
            if value and not value.isspace():
                found.append(Span(value, 0, len(value), item, name))
        return found

    return find


def _lines(wanted: int | None) -> Finder:
    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        lines = evaluation.lines(scope)
        text, ends = "\n".join(lines), accumulate(len(line) + 1 for line in lines)
        # They are pieces of one text, so that `before` and `after` see the other lines.
        found = [Span(text, end - len(line) - 1, end - 1, scope, LINES) for line, end in zip(lines, ends, strict=True)]
        if wanted is None:
            return found
        return [found[wanted - 1 if wanted > 0 else wanted]] if abs(wanted) <= len(found) else []

    return find


def _between(left: str, right: str) -> Finder:
    """Find the source between two delimiters.

    With no `left` it starts at the beginning. With no `right` it ends at the next `left`, or at the end.
    """

    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        whole = _source_of(evaluation, scope)
        text, found, at = whole.text, [], 0
        while (start := text.find(left, at)) >= 0:
            start += len(left)
            end = text.find(right or left, start) if right or left else -1
            if end < 0 and right:
                break
            end = len(text) if end < 0 else end
            found.append(piece_of(whole, start, end))
            if not left:
                break
            at = end + len(right)
        return found

    return find


def _source_of(evaluation: Evaluation, scope: Item) -> Span:
    if isinstance(scope, Document):
        text = evaluation.page.source
    elif isinstance(scope, Node | Region):
        text = "".join(node.html for node in (scope.nodes if isinstance(scope, Region) else (scope,)))
    else:
        return as_span(evaluation, scope)
    return Span(text, 0, len(text), scope, SOURCE)


def is_member(evaluation: Evaluation, node: Node) -> bool:
    """Whether a node counts in a run of siblings. Blank text and comments neither join a run nor break it."""
    return (isinstance(node, Element) or is_text_run(node)) and node not in evaluation.removed


def _adjacent(find: Finder) -> Finder:
    def runs(evaluation: Evaluation, scope: Item) -> list[Region]:
        found: list[list[Node]] = []
        ending_at: dict[Node | None, list[Node]] = {}
        for node in find(evaluation, scope):
            if isinstance(node, Node):
                previous = next((n for n in node.previous_siblings if is_member(evaluation, n)), None)
                if (run := ending_at.pop(previous, None)) is None:
                    found.append(run := [])
                else:  # the blanks between members keep their words apart
                    run += _siblings_between(run[-1], node)
                run.append(node)
                ending_at[node] = run
        return [Region(tuple(run)) for run in found]

    return runs


def _siblings_between(first: Node, last: Node) -> Iterator[Node]:
    for node in first.next_siblings:
        if node == last:
            return
        yield node


def _delimited(containers: Finder | None, first: Finder, last: Finder | None) -> Finder:
    def runs(evaluation: Evaluation, scope: Item) -> list[Region]:
        found: list[Region] = []
        for container in containers(evaluation, scope) if containers else (scope,):
            firsts = set(first(evaluation, container))
            lasts = set(last(evaluation, container)) if last else None
            for children in _rows_of_children(container):
                found += _split_runs(children, firsts, lasts)
        return sorted(found, key=evaluation.extent) if containers and len(found) > 1 else found

    return runs


def _rows_of_children(container: Item) -> list[tuple[Node, ...]]:
    if isinstance(container, Document):
        container = container.select_one("body") or container
    if isinstance(container, Element) and container.tag == "table":
        groups = (group for group in container if isinstance(group, Element) and group.tag in ROW_GROUPS)
        return [tuple(row for group in alike for row in group) for _, alike in groupby(groups, lambda g: g.tag)]
    return [
        container.nodes if isinstance(container, Region) else tuple(container) if isinstance(container, Node) else ()
    ]


def _split_runs(children: tuple[Node, ...], firsts: set[Node], lasts: set[Node] | None) -> Iterator[Region]:
    """Split siblings into runs that start at one of `firsts` and end at one of `lasts`.

    A run whose end is missing is dropped, so that it cannot swallow the next record. A text node does not restart an
    open run, since inline elements split one line into several text nodes.
    """
    start = None
    for number, child in enumerate(children):
        if start is not None and lasts is not None and child in lasts:
            yield Region(children[start : number + 1])
            start = None
        elif child in firsts and (start is None or lasts is None or isinstance(child, Element)):
            if start is not None and lasts is None:
                yield Region(children[start:number])
            start = number
    if start is not None and lasts is None:
        yield Region(children[start:])
