"""How similar two sets, two values or two elements are, from 0 to 1."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import islice
from math import sqrt
from typing import NamedTuple, TypeVar

from pagelog.learning.signals.formats import is_no_address, looks_like_link
from pagelog.learning.signals.sampling import FULL_SAMPLE, MODELS, TRIES, WIDE_SAMPLE, spread
from pagelog.learning.signals.simple_selectors import compound_selectors
from pagelog.page import Element, Node
from pagelog.page.tree import Scope, lineage, tag_path

# Thresholds of similarity.
LOOSELY_ALIKE = 0.5
ALIKE = 0.6
SAME = 0.9

OTHER_MASK = 0.9  # the most that two values can share if their letters, digits and marks come in another order
OTHER_FORMAT = 0.65  # the same, where one has a strict format such as a date's
OTHER_SITE = 0.88  # two links with no word in common
LINK_AND_TEXT = 0.2
OTHER_DEPTH = 0.5  # the most that two positions can share if their ancestors' tags differ
CHARACTERS_READ = 300

# What each kind of similarity to an example adds to the belief that an element is a record.
POSITION_WEIGHT = 0.4
NAME_WEIGHT = 0.25
INNER_WEIGHT = 0.35
LEAST_SIMILARITY = 0.25  # by position and name; below it, the element's inside is not read

H = TypeVar("H", bound=Hashable)


def dice(a: Set[object], b: Set[object]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def jaccard(a: Set[object], b: Set[object]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if a or b else 1.0


def cosine(a: Mapping[H, float], b: Mapping[H, float]) -> float:
    size = sqrt(sum(share**2 for share in a.values()) * sum(share**2 for share in b.values()))
    return sum(share * b.get(key, 0.0) for key, share in a.items()) / size if size else float(a == b)


class _TextForm(NamedTuple):
    mask: str  # each run of words as "a", and each number as "9"
    length: int
    digits: float
    letters: float
    is_link: bool


@lru_cache(maxsize=4096)
def _form_of(text: str) -> _TextForm:
    start = text[:CHARACTERS_READ]
    mask = re.sub(r"\d+(?:[.,]\d+)*", "9", re.sub(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", "a", start))
    digits, letters = sum(map(str.isdigit, start)), sum(map(str.isalpha, start))
    size = max(1, len(start))
    return _TextForm(mask, max(1, len(text)), digits / size, letters / size, "/" in text and looks_like_link(text))


def value_similarity(text: str, model: str) -> float:
    """How likely a text is to be a value of the same field as the model, by their length and form."""
    a, b = _form_of(text), _form_of(model)
    if b.is_link:
        return _link_similarity(text, model)
    size = (min(a.length, b.length) + 2) / (max(a.length, b.length) + 2)
    if a.mask == b.mask:
        return float(size ** (0.1 if "9" in a.mask else 0.25))
    mix = 1 - max(abs(a.digits - b.digits), abs(a.letters - b.letters)) ** 1.5
    most = LINK_AND_TEXT if a.is_link else OTHER_FORMAT if b.digits > 0.25 else OTHER_MASK
    return float(most * mix * size**0.3)


def best_similarity(text: str, models: Iterable[str]) -> float:
    """The similarity to the nearest of several values, or 1 if there are none."""
    return max((value_similarity(text, model) for model in models), default=1.0)


def _link_similarity(text: str, model: str) -> float:
    if is_no_address(text) or not ("/" in text or looks_like_link(text)):
        return LINK_AND_TEXT
    parts = [frozenset(re.findall(r"[a-z]{2,}", link[:CHARACTERS_READ])) for link in (text, model)]
    return min(1.0, OTHER_SITE + dice(*parts) / 4)


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str | None, identifier: str | None = None) -> frozenset[str]:
    """Generated names are kept: they make poor selectors, but they do show what is alike. Numbers are masked."""
    named = [*(f".{name}" for name in (classes or "").split()), *([f"#{identifier}"] if identifier else [])]
    return frozenset([tag, *(re.sub(r"\d+", "0", name) for name in named)])


def tag_and_classes(element: Element) -> frozenset[str]:
    return _names(element.tag, element.attr("class"))


def own_markup(element: Element) -> frozenset[str]:
    """The element's tag, classes and id."""
    return _names(element.tag, element.attr("class"), element.attr("id"))


def inner_markup(scope: Scope) -> frozenset[str]:
    """The tags and classes inside a record."""
    members = scope if isinstance(scope, tuple) else (scope,)
    inner = (node for member in members for node in member.iter_elements(include_self=isinstance(scope, tuple)))
    return frozenset().union(*map(tag_and_classes, islice(inner, WIDE_SAMPLE)))


def local_markup(element: Element) -> frozenset[object]:
    """What tells a field's element from its neighbours: its own names, counted twice, and its parent's."""
    own, parent = tag_and_classes(element), element.parent
    outer = tag_and_classes(parent) if isinstance(parent, Element) else frozenset()
    return frozenset([*own, *((0, name) for name in own), *((1, name) for name in outer)])


def position_similarity(a: Node, b: Node) -> float:
    """How similar the ancestors of two nodes are, below the first that they share."""
    ours, theirs = lineage(a)[1:], lineage(b)[1:]
    while ours and theirs and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    if not ours and not theirs:
        return 1.0
    if [element.tag for element in ours] == [element.tag for element in theirs]:
        levels = [dice(own_markup(x), own_markup(y)) for x, y in zip(ours, theirs, strict=True)]
        return (sum(levels) / len(levels) + min(levels)) / 2
    nested = 0.7 ** len(ours + theirs) if not ours or not theirs else 0.0
    return max(nested, OTHER_DEPTH * dice(*(frozenset().union(*map(own_markup, side)) for side in (ours, theirs))))


def similar_elements(models: Sequence[Element], root: Node) -> dict[Element, float]:
    """The root's elements that resemble a model, in document order, each with its similarity."""
    selectors = {text for model in models for _, text in compound_selectors(model)[1:]}
    selectors |= {tag_path(lineage(model)[:FULL_SAMPLE]) for model in models}
    selectors |= {model.tag for model in models if model.tag in ("article", "tr")}  # these may stand at any depth
    by_form = {(own_markup(model), inner_markup(model), model.parent): model for model in models}
    few = spread(list(by_form.values()), MODELS)
    names, insides = {own_markup(model) for model in few}, {inner_markup(model) for model in few}
    positions: dict[Node | None, float] = {model.parent: 1.0 for model in models}
    found = {}
    for node in root.select(", ".join(sorted(selectors))):
        if node.parent not in positions:
            positions[node.parent] = max(position_similarity(node, model) for model in spread(few, TRIES))
        own = own_markup(node)
        similarity = POSITION_WEIGHT * positions[node.parent] + NAME_WEIGHT * max(dice(own, other) for other in names)
        if similarity >= LEAST_SIMILARITY:
            inside = inner_markup(node)
            found[node] = similarity + INNER_WEIGHT * max(dice(inside, other) for other in insides)
    return found | dict.fromkeys(set(models) & found.keys(), 1.0)
