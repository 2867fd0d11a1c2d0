"""Write the rules that find a list's records, and each drafted column within them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelog.elog import quote
from pagelog.learning.discovery.drafts import Draft
from pagelog.learning.discovery.groups import opening
from pagelog.learning.discovery.outline import TEXT, Box, Outline, Span
from pagelog.learning.discovery.slots import RUN, Alignment, nodes_of
from pagelog.learning.hooks import hooks
from pagelog.learning.plan import Way, call, css
from pagelog.learning.selectors import Scope, field_selector, record_selector, select, spread
from pagelog.page import Element, Page

RECORDS_TRIED = 10
NO_HOOK_COST = 2.0


def best_named(spans: Sequence[Span]) -> Sequence[Span]:
    """Of the nested elements that each hold exactly a record, those that the markup names best."""
    levels = [spans]
    while all(len(span) == 1 for span in levels[-1]):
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
    if any(name.startswith("data-") and name.endswith(("id", "asin", "sku")) for name in _element(box).attrs):
        return None
    filled = [child for child in box.children if child.start < child.end or child.tag == "a"]
    return filled[0] if len(filled) == 1 and filled[0].tag != TEXT else None


def _hook_cost(first: Box, last: Box) -> float:
    if first.tag == TEXT:
        return NO_HOOK_COST
    shared = set(hooks(_element(first))) & set(hooks(_element(last)))
    return round(min((hook.cost for hook in shared), default=NO_HOOK_COST), 1)


def record_way(page: Page, outline: Outline, spans: Sequence[Span]) -> Way:
    heads = [span[0] for span in spans]
    if all(len(span) == 1 and span[0].tag != TEXT for span in spans):
        return Way(css(record_selector(page.document, list(map(_element, heads)))))
    containers = list(dict.fromkeys(_element(head.parent) for head in heads if head.parent))
    container = css(record_selector(page.document, containers))
    if heads[0].tag == TEXT:
        first = f"(.content, [(elementtext, {quote(f'{opening(outline.texts[heads[0].start])}.*')})])"
    else:
        holder = max(containers, key=len)
        first = css(record_selector(holder, [_element(head) for head in heads if head.node.parent == holder]))
    return Way(container, run=(first, "_"))


def field_ways(draft: Draft, alignment: Alignment) -> tuple[Way, ...]:
    """The alternatives that read a column, in order. None, if no selector tells it from the rest of its record."""
    if draft.way.path:
        return (replace(draft.way, pick=1 if draft.way.regex or draft.way.path.startswith("label") else None),)
    if draft.variants:
        is_uniform = len({(variant.way, variant.without, variant.fallback) for variant in draft.variants}) == 1
        selector = _selector(draft, alignment, exact=True) if is_uniform else None
        if selector is None:
            return _of_one_kind(_ordered_variants(draft, alignment))
    elif (selector := _selector(draft, alignment)) is None:
        return ()
    return _of_one_kind(_ways(draft, selector, alignment))


def _of_one_kind(ways: tuple[Way, ...]) -> tuple[Way, ...]:
    """A pattern's rules all give trees, or all give strings."""
    trees = [way for way in ways if way.path and not (way.attribute or way.regex or way.line)]
    return ways if len(trees) == len(ways) else tuple(replace(way, regex=".+") if way in trees else way for way in ways)


def _ways(draft: Draft, selector: str, alignment: Alignment) -> tuple[Way, ...]:
    path = css(selector) if selector else ""
    if draft.without:
        path = f"without({path or call('xpath', '.')}, {css(draft.without)})"
    # A second price on a later page may be a struck-out one. It is better reported than picked by its place.
    several = selector and any(len(select(_scope(record), selector)) > 1 for record in alignment.records)
    takes_first = not draft.many and (several or draft.way.regex or (selector and not draft.is_money))
    ways = (draft.way, draft.fallback) if draft.fallback else (draft.way,)
    return tuple(replace(way, path=path, pick=1 if takes_first else None) for way in ways)


def _ordered_variants(draft: Draft, alignment: Alignment) -> tuple[Way, ...]:
    """The rarer variants come first, since the usual one's selector may match a wrong element in their records."""
    ways: list[Way] = []
    settled: set[int] = set()
    for variant in reversed(draft.variants):
        if (selector := _selector(variant, alignment, skip=settled)) is not None:
            ways += _ways(variant, selector, alignment)
            settled |= variant.values.keys()
    return tuple(dict.fromkeys(ways))


def _selector(
    draft: Draft, alignment: Alignment, exact: bool = False, skip: Sequence[int] | set[int] = ()
) -> str | None:
    """An empty selector stands for the record itself."""
    if all(draft.boxes[at][0] is alignment.records[at] for at in draft.values):
        return ""
    cases = {
        at: (_scope(record), [_element(box) for box in draft.boxes.get(at, ())])
        for at, record in enumerate(alignment.records)
        if at not in skip
    }
    filled, empty = [at for at in cases if at in draft.values], [at for at in cases if not cases[at][1]]
    tried = [*spread(filled, RECORDS_TRIED), *spread(empty, RECORDS_TRIED // 2)]
    selector = field_selector([cases[at] for at in tried])
    if selector and (wrong := _misread(selector, cases)) and not set(wrong) <= set(tried):
        selector = field_selector([cases[at] for at in dict.fromkeys([*tried, *wrong[:RECORDS_TRIED]])])
    return None if selector and exact and _misread(selector, cases) else selector


def _misread(selector: str, cases: dict[int, tuple[Scope, list[Element]]]) -> list[int]:
    return [at for at, (scope, nodes) in cases.items() if select(scope, selector)[: len(nodes) or None] != nodes]


def _scope(record: Box) -> Scope:
    return nodes_of(record) if record.tag == RUN else record.node


def _element(box: Box) -> Element:
    assert isinstance(box.node, Element)
    return box.node
