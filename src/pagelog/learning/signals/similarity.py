"""How alike two values, two nodes or two places in a page are, from 0 to 1."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from pagelog.learning.signals.values import looks_like_link
from pagelog.learning.synthesis.selector_candidates import Scope
from pagelog.page import Element, Node

OTHER_MASK = 0.9  # the most that two values can share if their letters, digits and marks come in another order
OTHER_FORMAT = 0.65  # the same, where one has a strict format such as a date's
OTHER_SITE = 0.88  # two links with no word in common
LINK_AND_TEXT = 0.2
OTHER_DEPTH = 0.5  # the most that two places can share if their ancestors' tags differ
NODES_READ = 120
CHARACTERS_READ = 300


class _Shape(NamedTuple):
    mask: str
    length: int
    digits: float
    letters: float
    is_link: bool


@lru_cache(maxsize=4096)
def _shape(text: str) -> _Shape:
    start = text[:CHARACTERS_READ]
    mask = re.sub(r"\d+(?:[.,]\d+)*", "9", re.sub(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", "a", start))
    digits, letters = sum(map(str.isdigit, start)), sum(map(str.isalpha, start))
    size = max(1, len(start))
    return _Shape(mask, max(1, len(text)), digits / size, letters / size, "/" in text and looks_like_link(text))


def value_likeness(text: str, model: str) -> float:
    a, b = _shape(text), _shape(model)
    if b.is_link:
        return _link_likeness(text, model)
    size = (min(a.length, b.length) + 2) / (max(a.length, b.length) + 2)
    if a.mask == b.mask:
        return float(size ** (0.1 if "9" in a.mask else 0.25))
    mix = 1 - max(abs(a.digits - b.digits), abs(a.letters - b.letters)) ** 1.5
    most = LINK_AND_TEXT if a.is_link else OTHER_FORMAT if b.digits > 0.25 else OTHER_MASK
    return float(most * mix * size**0.3)


def _link_likeness(text: str, model: str) -> float:
    if text.startswith(("#", "javascript:", "data:")) or not ("/" in text or looks_like_link(text)):
        return LINK_AND_TEXT
    parts = [frozenset(re.findall(r"[a-z]{2,}", link[:CHARACTERS_READ])) for link in (text, model)]
    return min(1.0, OTHER_SITE + overlap(*parts) / 4)


def overlap(a: Set[object], b: Set[object]) -> float:
    shared = len(a & b)
    return 2 * shared / (len(a) + len(b)) if a or b else 1.0


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str | None, identifier: str | None = None) -> frozenset[str]:
    """Generated names are kept: they are no hook for a selector, but they do show what is alike."""
    named = re.sub(r"\d+", "0", f"{classes or ''} {'#' + identifier if identifier else ''}").split()
    return frozenset([f"<{tag}", *named])


def names_of(element: Element) -> frozenset[str]:
    return _names(element.tag, element.attr("class"), element.attr("id"))


def build_of(scope: Scope) -> frozenset[str]:
    """The tags and classes inside a record."""
    members = scope if isinstance(scope, tuple) else (scope,)
    inner = (node for member in members for node in member.iter_elements(include_self=isinstance(scope, tuple)))
    return frozenset().union(*(_names(node.tag, node.attr("class")) for node in islice(inner, NODES_READ)))


def lineage(node: Node) -> list[Element]:
    """An element and its ancestors, innermost first."""
    return [element for element in (node, *node.ancestors) if isinstance(element, Element)]


def place_likeness(a: Node, b: Node) -> float:
    """How alike the ancestors of two nodes are, below the first that they share."""
    ours, theirs = lineage(a)[1:], lineage(b)[1:]
    while ours and theirs and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    if not ours and not theirs:
        return 1.0
    if [element.tag for element in ours] == [element.tag for element in theirs]:
        levels = [overlap(names_of(x), names_of(y)) for x, y in zip(ours, theirs, strict=True)]
        return (sum(levels) / len(levels) + min(levels)) / 2
    nested = 0.7 ** len(ours + theirs) if not ours or not theirs else 0.0
    return max(nested, OTHER_DEPTH * overlap(_all_names(ours), _all_names(theirs)))


def _all_names(elements: Iterable[Element]) -> frozenset[str]:
    return frozenset().union(*map(names_of, elements))


def setting_of(element: Element) -> frozenset[object]:
    """What tells a field's element from its neighbours: its own names, counted twice, and its parent's."""
    own = _names(element.tag, element.attr("class"))
    parent = element.parent
    outer = _names(parent.tag, parent.attr("class")) if isinstance(parent, Element) else frozenset()
    return frozenset([*own, *((0, name) for name in own), *((1, name) for name in outer)])
