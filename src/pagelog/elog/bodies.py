"""Evaluate one rule's body with no program around it, for those who try many rules on a page."""

from __future__ import annotations

from functools import lru_cache

from pagelog.elog import atoms
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.extractions import extraction
from pagelog.elog.items import Item
from pagelog.elog.paths import Paths
from pagelog.elog.predicates import EXTRACTIONS
from pagelog.elog.syntax import Atom
from pagelog.page import Page

_PATHS = Paths({}, removes=False)


@lru_cache(maxsize=8192)
def compile_step(atom: Atom) -> Finder:
    """An extraction from the last step's instances, or a condition on them as `X`. Equal atoms share one finder."""
    if atom.name in EXTRACTIONS:
        return extraction(atom, _PATHS)
    solve = atoms.solutions(atom, _PATHS, lambda find: find)
    return lambda evaluation, item: [item] if any(True for _ in solve(evaluation, {"X": item})) else []


class BodyEvaluation(Evaluation):
    """Remembers each step's results, since the rules that are tried often begin alike."""

    def __init__(self, page: Page) -> None:
        super().__init__(page, raw=True)
        self._found: dict[tuple[Finder, Item], list[Item]] = {}

    def matches(self, steps: tuple[Finder, ...], parent: Item) -> list[Item]:
        """What a chain of steps gives in a parent, before nested matches are dropped and ranges apply."""
        items = self._step(steps[0], parent)
        for step in steps[1:]:
            items = list(dict.fromkeys(found for item in items for found in self._step(step, item)))
        return items

    def _step(self, step: Finder, item: Item) -> list[Item]:
        if (found := self._found.get((step, item))) is None:
            found = self._found[step, item] = step(self, item)
        return found
