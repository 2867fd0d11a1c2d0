"""Weigh the evidence for a reading: a sum of named features, each times its fitted weight."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from pagelog.page import Element

T = TypeVar("T")
Features = dict[str, float]

_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-selenium")


def weigh(evidence: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in evidence.items() if value)


def best_candidate(candidates: Iterable[tuple[T, Features]], weights: Mapping[str, float]) -> T | None:
    """The first candidate with the highest score, if that beats giving no answer, which scores zero."""
    best, highest = None, 0.0
    for candidate, evidence in candidates:
        if (score := weigh(evidence, weights)) > highest:
            best, highest = candidate, score
    return best


def names_of(element: Element) -> str:
    """The words of an element's classes and ids, in lower case: "sold out , badge" for `class="soldOut badge"`."""
    return name_words(" ".join(filter(None, map(element.attr, _NAMING_ATTRIBUTES))))


@lru_cache(maxsize=8192)
def name_words(names: str) -> str:
    return " , ".join(" ".join(_NAME_WORD.findall(name)) for name in names.split()).lower()
