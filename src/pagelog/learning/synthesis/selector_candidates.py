"""The CSS selectors that could stand for one node, each with a cost: the lower, the more stable and readable."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from pagelog.learning.signals.sampling import FULL_SAMPLE, TRIES
from pagelog.learning.signals.simple_selectors import (
    GENERIC_TAGS,
    SELECTORS_TRIED,
    SPELLING_COST,
    TAG_COST,
    TIE_COST,
    Costed,
    compound_selectors,
    simple_selectors,
)
from pagelog.page import Element
from pagelog.page.tree import Scope, tag_selector

STEP_COST = 0.3
SIBLING_COST = 0.6
COLUMN_COST = 1.0  # a cell's place in its row is the steadiest of positions
EDGE_COST = 1.4  # first or last
POSITION_COST = 1.6
FILTER_COST = 0.45  # :has() or :not()
EMPHASIS_COST = 2.0  # whether a record has a bold word or a picture is chance
# A selector with no class, id or attribute may match something else on the next page.
VAGUE_COST = 1.5
SEMANTIC_TAG_COST = 0.45

LEVELS_TRIED = 12

_EMPHASIS = frozenset({"b", "br", "em", "font", "i", "img", "span", "mark", "strong", "sub", "sup", "u"})
_SEMANTIC_TAG = re.compile(
    r"h[1-6]|article|main|time|img|address|cite|blockquote|figcaption|d[dlt]|title|ins|\w+-[\w-]+"
)


def selectors_for(node: Element, scope: Scope) -> list[Costed]:
    """Selectors that match the node below the scope, and maybe others. The cheapest comes first."""
    chain = _chain(node, scope)
    in_run = isinstance(scope, tuple)
    costs: dict[str, float] = {}
    for cost, selector in _combinations(chain, in_run):
        cost += _vagueness(selector)
        costs[selector] = min(cost, costs.get(selector, cost))
    return sorted((round(cost, 3), selector) for selector, cost in costs.items())


def filters_for(wanted: Sequence[Element], unwanted: Sequence[Element]) -> list[Costed]:
    """Filters to append to a selector, which keep all the wanted nodes and drop some of the unwanted."""
    options = [(cost, f":not({text})") for cost, text in _distinctions(unwanted)]
    options += [(cost, f":has({text})") for cost, text in _contents(wanted[0])]
    options += [(cost + TAG_COST, f":not(:has({text}))") for node in unwanted for cost, text in _contents(node)]
    options += [(cost - FILTER_COST + STEP_COST, text) for cost, text in simple_selectors(wanted[0])]
    options += [(EDGE_COST, ":not(:first-child)"), (EDGE_COST, ":not(:last-child)")]
    costs = {text: cost for cost, text in sorted(options, reverse=True)}
    filters = sorted(
        (round(cost + FILTER_COST, 3), text)
        for text, cost in costs.items()
        if not all(node.matches("*" + text) for node in unwanted) and all(node.matches("*" + text) for node in wanted)
    )
    return list(dict.fromkeys([*_joined(filters, unwanted), *filters]))


def is_positional(selector: str) -> bool:
    """Whether a selector counts places among siblings."""
    return bool(re.search(r":(?:nth|first|last)-", selector))


def _joined(filters: list[Costed], unwanted: Sequence[Element]) -> list[Costed]:
    """One filter, joined from a few, that drops every unwanted node."""
    taken: list[Costed] = []
    while unwanted and len(taken) < TRIES and filters:
        left = {option: [node for node in unwanted if node.matches("*" + option[1])] for option in filters}
        taken.append(min(filters, key=lambda option: option[0] / (len(unwanted) - len(left[option]) + 0.01)))
        unwanted = left[taken[-1]]
    return [] if unwanted or not taken else [(sum(cost for cost, _ in taken), "".join(text for _, text in taken))]


def _chain(node: Element, scope: Scope) -> list[Element]:
    """The node and its ancestors below the scope, innermost first."""
    top = scope[0].parent if isinstance(scope, tuple) else scope
    chain = [node]
    while isinstance(parent := chain[-1].parent, Element) and parent != top:
        chain.append(parent)
    return chain


def _positions(element: Element) -> list[Costed]:
    tag = tag_selector(element)
    before = [node.tag for node in element.previous_siblings if isinstance(node, Element)]
    if tag in ("td", "th"):
        return [(COLUMN_COST, f"{tag}:nth-child({len(before) + 1})")]
    place = before.count(element.tag) + 1
    found = [(EDGE_COST, f"{tag}:first-of-type") if place == 1 else (POSITION_COST, f"{tag}:nth-of-type({place})")]
    if not any(isinstance(node, Element) and node.tag == element.tag for node in element.next_siblings):
        found.append((EDGE_COST + SPELLING_COST, f"{tag}:last-of-type"))
    return found


def _neighbours(element: Element) -> list[Costed]:
    """Selectors for the element as the sibling that follows another."""
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if before is None:
        return []
    extra = TAG_COST + (SIBLING_COST if before.tag != element.tag else POSITION_COST)
    return [
        (cost + extra, f"{text} + {tag_selector(element)}")
        for cost, text in _cheapest_spellings(compound_selectors(before))
    ]


def _cheapest_spellings(options: list[Costed]) -> list[Costed]:
    """Of each selector with and without its tag, the cheaper one."""
    return sorted({_without_tag(option[1]): option for option in sorted(options, reverse=True)}.values())


@lru_cache(maxsize=8192)
def _without_tag(selector: str) -> str:
    return re.sub(r"^[\w-]+(?=[.\[])", "", selector)


def _combinations(chain: list[Element], in_run: bool) -> Iterator[Costed]:
    # A run's members stand at another place in their parent for each record.
    places = [[] if in_run and element == chain[-1] else _positions(element) for element in chain[: LEVELS_TRIED + 1]]
    own = compound_selectors(chain[0]) + _neighbours(chain[0])
    yield from own + places[0]
    targets = _cheapest_spellings(own)[:SELECTORS_TRIED] + places[0]
    route = ""  # the tags between the context and the node
    for level, ancestor in enumerate(chain[1 : LEVELS_TRIED + 1], 1):
        contexts = [
            step
            for step in _cheapest_spellings(compound_selectors(ancestor))
            if level == 1 or step[1] not in GENERIC_TAGS
        ]
        if level < 4 or ancestor.tag in ("td", "tr", "dd", "table") or ancestor == chain[-1]:
            contexts += places[level] + _neighbours(ancestor)
        for context_cost, context in contexts:
            for target_cost, target in targets:
                cost = context_cost + target_cost + STEP_COST + TIE_COST * level
                if not (context in GENERIC_TAGS or context in ("html", "body", "tbody")):
                    yield cost, f"{context} {target}"
                if level < 5:
                    yield cost + SPELLING_COST + STEP_COST * (level - 1), f"{context} > {route}{target}"
        route = f"{tag_selector(ancestor)} > {route}"
    if not in_run and len(chain) <= LEVELS_TRIED:
        yield from _from_scope(chain, targets, places)
    for last_step in [own[0], *places[0][:1]]:
        yield from _exact_paths(chain[:FULL_SAMPLE], last_step, in_run or len(chain) > FULL_SAMPLE)


def _from_scope(chain: list[Element], targets: list[Costed], places: list[list[Costed]]) -> Iterator[Costed]:
    """Child steps all the way from the scope, with at most one position on the way."""
    tags = [tag_selector(element) for element in chain]
    for target_cost, target in targets:
        cost = target_cost + STEP_COST * (len(chain) - 1) + SPELLING_COST
        yield cost, " ".join(f"> {step}" for step in reversed([target, *tags[1:]]))
        for level in range(1, len(chain)):
            for place_cost, place in places[level]:
                route = [target, *tags[1:level], place, *tags[level + 1 :]]
                yield cost + place_cost, " ".join(f"> {step}" for step in reversed(route))
                if level == len(chain) - 1:
                    yield target_cost + place_cost + STEP_COST + 2 * SPELLING_COST, f"> {place} {target}"


def _exact_paths(chain: list[Element], target: Costed, in_run: bool) -> Iterator[Costed]:
    """The last resort: every step from a named ancestor or the scope, with a position wherever one is needed."""
    cost, route = target
    for element in chain[1:]:
        for name_cost, text in _cheapest_spellings(compound_selectors(element)[1:])[:2]:
            yield cost + name_cost + STEP_COST + SPELLING_COST, f"{text} > {route}"
        places = _positions(element)
        is_alone = len(places) == 2 and "first" in places[0][1]
        step_cost, step = (0.0, tag_selector(element)) if is_alone or (in_run and element == chain[-1]) else places[0]
        cost, route = cost + step_cost + STEP_COST, f"{step} > {route}"
    yield cost + SPELLING_COST, route if in_run or chain[-1].tag == "html" else f"> {route}"


@lru_cache(maxsize=8192)
def _vagueness(selector: str) -> float:
    target = selector.rpartition(" ")[2]
    cost = STEP_COST if target in GENERIC_TAGS else 0.0
    if re.search(r"[.#\[]|t[dh]:nth", selector):
        return cost
    is_semantic = any(_SEMANTIC_TAG.fullmatch(tag) for tag in re.findall(r"(?:^| )([\w-]+)", selector))
    if is_semantic:
        return cost + SEMANTIC_TAG_COST
    return cost + (SEMANTIC_TAG_COST + STEP_COST if selector[0] == ">" or ":" in selector else VAGUE_COST)


def _distinctions(nodes: Sequence[Element]) -> Iterator[Costed]:
    """Selectors for what may set these nodes apart: their own names, or an ancestor's."""
    yield from (selector for node in nodes for selector in simple_selectors(node))
    for ancestor in {outer for node in nodes for outer in islice(node.ancestors, LEVELS_TRIED)}:
        if isinstance(ancestor, Element):
            for cost, text in _cheapest_spellings(compound_selectors(ancestor))[:3]:
                yield cost + STEP_COST + _vagueness(text) / 2, f"{text} *"


def _contents(node: Element) -> Iterator[Costed]:
    """Selectors for what a node holds."""
    for inner in islice(node.iter_elements(), 30):
        for cost, text in _cheapest_spellings(compound_selectors(inner))[:2]:
            cost += EMPHASIS_COST * (text in _EMPHASIS)
            yield cost + _vagueness(text) / 2, text
            if inner.parent == node:
                yield cost + _vagueness(text) / 2 + SPELLING_COST, f"> {text}"
    for inner in islice(node.iter_elements("td"), 12):
        if inner.parent == node:
            yield COLUMN_COST, f"> {_positions(inner)[0][1]}"
