"""Write the rules that read a drafted column in each record."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.discovery.alignment import RUN, Alignment, nodes_of
from pagelog.learning.discovery.column_candidates import Draft
from pagelog.learning.model import ColumnPlan, RuleBody, call, css
from pagelog.learning.signals.simple_selectors import is_identifier
from pagelog.learning.synthesis.selector_choice import Scope, field_selector, select, spread
from pagelog.page import Element
from pagelog.page.boxes import Box

RECORDS_TRIED = 10
ITSELF = call("xpath", ".")


def field_ways(draft: Draft, alignment: Alignment) -> tuple[RuleBody, ...]:
    """The alternatives that read a column, in order. None, if no selector tells it from the rest of its record."""
    if draft.way.path:
        is_single = draft.way.path.startswith(("column", "nearest")) and alignment.records[0].tag != RUN
        return (replace(draft.way, pick=None if is_single and not draft.way.regex else 1),)
    if draft.variants:
        is_uniform = len({(variant.way, variant.without, variant.fallback) for variant in draft.variants}) == 1
        selector = _selector(draft, alignment, exact=True) if is_uniform else None
        if selector is None:
            return _ordered_variants(draft, alignment)
    elif (selector := _selector(draft, alignment)) is None:
        return _by_place(draft, alignment)
    return _ways(draft, selector, alignment)


def link_in_title(draft: Draft, title: ColumnPlan | None, alignment: Alignment) -> tuple[RuleBody, ...]:
    """The link, read by the title's own selector: then a page that has the one has the other."""
    if draft.name != "link" or title is None or len(title.rules) > 1:
        return ()
    if not (found := re.fullmatch(r'css\("([^",]+)"\)', title.rules[0].path)):
        return ()
    for selector in (found[1], f"{found[1]} a"):
        firsts = enumerate(select(_scope(record), selector)[:1] for record in alignment.records)
        if {at: nodes[0].attr("href") for at, nodes in firsts if nodes} == draft.values:
            return (RuleBody(css(selector), "href", pick=1),)
    return ()


def _by_place(draft: Draft, alignment: Alignment) -> tuple[RuleBody, ...]:
    """The last resort, for runs of siblings that are all alike: the same element of its tag in each."""
    tag, places = draft.first.tag, set()
    for at in draft.values if is_identifier(tag) else ():
        found, node = select(_scope(alignment.records[at]), tag), draft.boxes[at][0].element
        places.add(found.index(node) + 1 if node in found else None)
    is_steady = len(places) == 1 and None not in places and len(draft.values) == alignment.count
    if not is_steady or draft.many or draft.without or draft.way.regex:
        return ()
    return (replace(draft.way, path=css(tag), pick=places.pop()),)


def _ways(draft: Draft, selector: str, alignment: Alignment) -> tuple[RuleBody, ...]:
    path = css(selector) if selector else ""
    if draft.without:
        path = f"without({path or ITSELF}, {css(draft.without)})"
    # A second price on a later page may be a struck-out one. It is better reported than picked by its place.
    several = selector and any(len(select(_scope(record), selector)) > 1 for record in alignment.records)
    takes_first = not draft.many and (several or draft.way.regex or (selector and not draft.is_money))
    rules = (draft.way, draft.fallback) if draft.fallback else (draft.way,)
    return tuple(replace(way, path=path, pick=1 if takes_first else None) for way in rules)


def _ordered_variants(draft: Draft, alignment: Alignment) -> tuple[RuleBody, ...]:
    """The rarer variants come first, since the usual one's selector may match a wrong element in their records."""
    rules: list[RuleBody] = []
    settled: set[int] = set()
    for variant in reversed(draft.variants):
        if (selector := _selector(variant, alignment, skip=settled)) is not None:
            rules += _ways(variant, selector, alignment)
            settled |= variant.values.keys()
    return tuple(dict.fromkeys(rules))


def _selector(
    draft: Draft, alignment: Alignment, exact: bool = False, skip: Sequence[int] | set[int] = ()
) -> str | None:
    """An empty selector stands for the record itself."""
    if all(draft.boxes[at][0] is alignment.records[at] for at in draft.values):
        return ""
    cases = {
        at: (_scope(record), [box.element for box in draft.boxes.get(at, ())])
        for at, record in enumerate(alignment.records)
        if at not in skip
    }
    filled, empty = [at for at in cases if at in draft.values], [at for at in cases if not cases[at][1]]
    tried = [*spread(filled, RECORDS_TRIED), *spread(empty, RECORDS_TRIED // 2)]
    selector = field_selector([cases[at] for at in tried])
    if selector and (wrong := _misread(selector, cases)) and not set(wrong) <= set(tried):
        selector = field_selector([cases[at] for at in dict.fromkeys([*tried, *wrong[:RECORDS_TRIED]])])
    # A heading is hook enough, wherever in the record it stands.
    if selector and not _misread(plain := re.sub(r"^> (h[1-6]) > ", r"\1 ", selector), cases):
        return plain
    return None if selector and exact and _misread(selector, cases) else selector


def _misread(selector: str, cases: dict[int, tuple[Scope, list[Element]]]) -> list[int]:
    return [at for at, (scope, nodes) in cases.items() if select(scope, selector)[: len(nodes) or None] != nodes]


def _scope(record: Box) -> Scope:
    return nodes_of(record) if record.tag == RUN else record.node
