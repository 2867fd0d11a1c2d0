"""Run a candidate rule in one record through the engine, and keep what it gives for the next try."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from pagelog.elog.bodies import BodyEvaluation, compile_step
from pagelog.elog.evaluation import Finder
from pagelog.elog.items import Item, Json, Region, Span, element_of, is_role
from pagelog.elog.match_filters import apply_keep, in_ranges
from pagelog.elog.values import value_reader
from pagelog.errors import WrapperError
from pagelog.learning.model import RuleBody
from pagelog.learning.signals.headers import Headers
from pagelog.learning.signals.marks import ExampleValue, Mark
from pagelog.learning.signals.occurrences import Occurrence, ValueSearch
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_value
from pagelog.page.tree import Scope
from pagelog.records.values import Money

_INSIDE_WORD = re.compile(r".[A-Za-z0-9]{2}|[A-Za-z0-9][-.,/][A-Za-z0-9]")
_read_text = value_reader("", "text", raw=True)


class FieldValue(NamedTuple):
    text: str
    element: Element | None  # where the text is from
    splits_word: bool = False  # a regex cut it out of a longer word or number
    typed: Money | bool | str | None = None  # the value of a role


class Exclusions:
    """The places that a field must not be read from."""

    def __init__(self, places: Iterable[Node | Mark] = ()) -> None:
        self._places: set[tuple[Node, str]] = set()
        for mark in map(Mark.of, places):
            text = fold_value(mark.text or mark.whole_text())
            # The same text is as wrong if it is read from an element around it, or inside it.
            near = (mark.node, *islice(mark.node.ancestors, 3), *mark.node.iter_elements())
            self._places |= {(node, text) for node in near}
            if not mark.text:
                self._places.add((mark.node, ""))

    def __bool__(self) -> bool:
        return bool(self._places)

    def cover(self, values: Iterable[FieldValue]) -> bool:
        places = self._places
        return bool(places) and any(
            (one.element, text) in places for one in values for text in ("", fold_value(one.text))
        )


class RuleRunner:
    """Runs rules on one page. It also holds the page's value search and table headers."""

    def __init__(self, page: Page) -> None:
        page.refuse_pdf()
        self.page, self.search, self.evaluation = page, ValueSearch(page), BodyEvaluation(page)
        self.headers = Headers(self.evaluation.columns)
        self._matches: dict[tuple[tuple[Finder, ...], Item], list[FieldValue]] = {}
        self._values: dict[Item, FieldValue] = {}
        self._places: dict[tuple[RuleBody, Item, bool], dict[str, int]] = {}

    @cached_property
    def product_odds(self) -> float:
        """The log-odds that the page is about one product."""
        from pagelog.roles.product_page import NO_PRODUCT, product_page_score  # the models load only when needed

        return NO_PRODUCT if self.page.is_json else product_page_score(self.page)

    def items(self, rule: RuleBody, parent: Item) -> list[Item]:
        """The rule's instances in a parent, nested ones too, before its range applies."""
        return self._run(_steps_of(rule), parent)

    def matches(self, rule: RuleBody, parent: Item) -> list[FieldValue]:
        """The rule's values in a parent, blank ones too, before its range applies."""
        if (found := self._matches.get(key := (_steps_of(rule), parent))) is None:
            items = apply_keep(self.evaluation, self._run(key[0], parent), "innermost")
            found = self._matches[key] = [self._values.get(item) or self._value_of(item) for item in items]
        return found

    def places(self, rule: RuleBody, parent: Item, as_links: bool) -> dict[str, int]:
        """Each folded text or address among the rule's matches, with the number of the first that has it."""
        if (found := self._places.get(key := (rule, parent, as_links))) is None:
            texts = [value.text for value in self.matches(rule, parent)][::-1]
            folded = map(fold_value, map(self.page.absolute, texts) if as_links else texts)
            found = self._places[key] = dict(zip(folded, range(len(texts), 0, -1), strict=True))
        return found

    def _run(self, steps: tuple[Finder, ...], parent: Item) -> list[Item]:
        try:
            return self.evaluation.matches(steps, parent)
        except WrapperError:  # a regex that runs out of time is no use
            return []

    def _value_of(self, item: Item) -> FieldValue:
        if isinstance(item, Span) and is_role(item):  # a doubtful value is none
            typed = item.value if isinstance(item.value, Money | bool | str) else None
            return FieldValue("" if typed is None else item.text, element_of(item), typed=typed)
        is_split = isinstance(item, Span) and splits_word(item.base, item.start, item.end)
        value = FieldValue(str(_read_text(self.evaluation, item) or ""), element_of(item), is_split)
        return self._values.setdefault(item, value)


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One record, and the values that a field should have in it: None if they are unknown."""

    runner: RuleRunner
    item: Item
    expected: Sequence[ExampleValue] | None = None

    @classmethod
    def of(cls, runner: RuleRunner, scope: Scope) -> Case:
        return cls(runner, Region(scope) if isinstance(scope, tuple) else scope)

    def expecting(self, values: Sequence[ExampleValue] | None) -> Case:
        return Case(self.runner, self.item, values)

    @property
    def page(self) -> Page:
        return self.runner.page

    @property
    def scope(self) -> Scope:
        """Its nodes. JSON values and strings have none, so they stand for the whole page."""
        if isinstance(self.item, Region):
            return self.item.element or self.item.nodes
        return self.item if isinstance(self.item, Element) else self.page.document

    def items(self, rule: RuleBody) -> list[Item]:
        return self.runner.items(rule, self.item)

    def matches(self, rule: RuleBody) -> list[FieldValue]:
        return self.runner.matches(rule, self.item)

    def read(self, rule: RuleBody) -> list[FieldValue]:
        """The values that a wrapper with this rule would give."""
        return [value for value in picked(self.runner.matches(rule, self.item), rule) if value.text]

    def place_of(self, rule: RuleBody, value: ExampleValue) -> int | None:
        """The number of the rule's first match that is read as this value."""
        as_link = self.runner.places(rule, self.item, True).get(value.link) if value.link else None
        return min(filter(None, (self.runner.places(rule, self.item, False).get(value.folded), as_link)), default=None)

    def elements(self, rule: RuleBody) -> list[FieldValue]:
        """The elements that a plain path matches, with no text read."""
        return [FieldValue("", item) for item in self.runner.items(rule, self.item) if type(item) is Element]

    def occurrences(self, value: ExampleValue) -> list[Occurrence]:
        return [] if isinstance(self.item, Json | Span) else self.runner.search.occurrences(value, self.scope)


def picked(values: list[FieldValue], rule: RuleBody) -> list[FieldValue]:
    """Those of a rule's matches that its range keeps."""
    return in_ranges(values, ((rule.pick, rule.pick),)) if rule.pick and values else values


def splits_word(text: str, start: int, end: int) -> bool:
    """Whether a stretch of a text starts or ends inside a word or a number."""
    edges = (text[max(0, start - 2) : start + 1], text[end - 1 : end + 2][::-1])
    return any(map(_INSIDE_WORD.fullmatch, edges))


@lru_cache(maxsize=8192)
def _steps_of(rule: RuleBody) -> tuple[Finder, ...]:
    return tuple(map(compile_step, rule.atoms()))
