"""Try a way in one record, as the engine would run it, without compiling a wrapper for each try."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from pagelog.elog.evaluation import Evaluation
from pagelog.elog.evaluation import Finder as PathFinder
from pagelog.elog.items import Item, Json, Region, Span, node_of
from pagelog.elog.jsonpath import json_finder
from pagelog.elog.minimal import kept
from pagelog.elog.parser import parse_path
from pagelog.elog.paths import Paths
from pagelog.elog.syntax import String
from pagelog.learning.model import RuleBody
from pagelog.learning.signals.occurrences import SCRIPT_COST, Finder, Sighting
from pagelog.learning.signals.values import Mark, Value
from pagelog.learning.synthesis.regexes import suits
from pagelog.learning.synthesis.selector_candidates import Scope
from pagelog.learning.synthesis.selector_choice import select
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_value

INHERITED_SLACK = 1.3  # a value that is cut from a heading is as good as a whole one further away

_JOIN = re.compile(r".[A-Za-z0-9]{2}|[A-Za-z0-9][-.,/][A-Za-z0-9]")


class Hit(NamedTuple):
    text: str
    element: Element | None  # where the text is from
    is_torn: bool = False  # a regex cut it out of a longer word or number


class Refusals:
    """The places that a field must not be read from."""

    def __init__(self, places: Iterable[Node | Mark] = ()) -> None:
        self._refused: set[tuple[Node, str]] = set()
        for mark in map(Mark.of, places):
            text = fold_value(mark.text or mark.whole_text())
            # The same text is as wrong if it is read from an element around it, or inside it.
            near = (mark.node, *islice(mark.node.ancestors, 3), *mark.node.iter_elements())
            self._refused |= {(node, text) for node in near}
            if not mark.text:
                self._refused.add((mark.node, ""))

    def __bool__(self) -> bool:
        return bool(self._refused)

    def cover(self, hits: Iterable[Hit]) -> bool:
        return bool(self) and any(
            (hit.element, text) in self._refused for hit in hits for text in ("", fold_value(hit.text))
        )


class Reader:
    """What is known of one page, kept between tries."""

    def __init__(self, page: Page) -> None:
        self.page, self.finder, self.evaluation = page, Finder(page), Evaluation(page, raw=True)
        self._hits: dict[tuple[object, ...], list[Hit]] = {}
        self._items: dict[tuple[str, Item], list[Item]] = {}
        self._texts: dict[Item, str] = {}

    def hits(self, way: RuleBody, parent: Item) -> list[Hit]:
        """The way's matches before its range applies, blank ones too."""
        key = (parent, way.path, way.attribute, way.json, way.line, way.regex, way.group)
        if (found := self._hits.get(key)) is None:
            found = self._hits[key] = self._read(way, parent)
        return found

    def items(self, way: RuleBody, parent: Item) -> list[Item]:
        """The nodes or JSON values that a way reaches."""
        found = self._items.get((way.path, parent)) if way.path else [parent]
        if found is None:
            found = self._items[way.path, parent] = self._find(way.path, parent)
        if way.json is None:
            return found
        return [value for item in found for value in _json_finder(way.json)(self.evaluation, item)]

    def _find(self, path: str, parent: Item) -> list[Any]:
        selector = selector_of(path)
        if selector and isinstance(parent, Element) and "," not in selector:
            return select(parent, selector)
        return _path_finder(path)(self.evaluation, parent)

    def _read(self, way: RuleBody, parent: Item) -> list[Hit]:
        items = self.items(way, parent)
        if way.attribute:
            texts = [(self.evaluation.attribute(item, way.attribute) or "", item) for item in items]
            texts = [(text, item) for text, item in texts if text.strip()]
        elif way.line is not None:
            texts = [(line, item) for item in items for line in _lines(self.evaluation.lines(item), way.line)]
        else:
            is_plain = way.regex is None and way.json is None
            texts = [
                (self._text(item), item) for item in (kept(self.evaluation, items, "innermost") if is_plain else items)
            ]
            if is_plain:
                return [Hit(" ".join(text.split()), _element_of(item)) for text, item in texts]
        if way.regex:
            matches, group = _compiled(way.regex).finditer, way.group or 0
            return [
                Hit(" ".join(found[group].split()), _element_of(item), is_torn(text, *found.span(group)))
                for text, item in texts
                if suits(way.regex, text)
                for found in matches(text)
                if found[group]
            ]
        return [Hit(" ".join(text.split()), _element_of(item)) for text, item in texts]

    def _text(self, item: Item) -> str:
        if (text := self._texts.get(item)) is None:
            text = self._texts[item] = self.evaluation.text(item)
        return text


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One record, and what a field should give in it: None if that is unknown."""

    reader: Reader
    item: Item
    wanted: Sequence[Value] | None = None

    @property
    def page(self) -> Page:
        return self.reader.page

    @property
    def scope(self) -> Scope:
        """Its nodes. JSON values and strings have none, so they stand for the whole page."""
        if isinstance(self.item, Region):
            return self.item.element or self.item.nodes
        return self.item if isinstance(self.item, Element) else self.page.document

    def matches(self, way: RuleBody) -> list[Hit]:
        return self.reader.hits(way, self.item)

    def read(self, way: RuleBody) -> list[Hit]:
        """The values that a way gives."""
        hits = self.reader.hits(way, self.item)
        if way.pick:
            hits = hits[way.pick - 1 : way.pick] if way.pick > 0 else hits[way.pick :][:1]
        return [hit for hit in hits if hit.text]

    def gives(self, hit: Hit, value: Value) -> bool:
        return value.is_read_as(hit.text, self.page)

    def sightings(self, value: Value) -> list[Sighting]:
        return [] if isinstance(self.item, Json | Span) else self.reader.finder.sightings(value, self.scope)

    def sighting_before(self, value: Value) -> Sighting | None:
        """The value's last sighting before the record."""
        if isinstance(self.item, Json | Span):
            return None
        start = self.reader.finder.extent(self.scope).start
        before = [
            sighting
            for sighting in self.reader.finder.sightings(value)
            if sighting.number < start and sighting.cost < SCRIPT_COST
        ]
        likely = (sighting for sighting in before if sighting.cost <= before[0].cost + INHERITED_SLACK)
        return max(likely, key=lambda sighting: sighting.number, default=None)


def item_of(scope: Scope) -> Item:
    return Region(scope) if isinstance(scope, tuple) else scope


def selector_of(path: str) -> str | None:
    """The selector of a plain css path."""
    return path[5:-2].replace('\\"', '"') if path.startswith('css("') else None


def _element_of(item: Item) -> Element | None:
    node = node_of(item)
    holder = node if isinstance(node, Element) or node is None else node.parent
    return holder if isinstance(holder, Element) else None


def is_torn(text: str, start: int, end: int) -> bool:
    """Whether a stretch of a text starts or ends within a word or a number."""
    joins = (text[max(0, start - 2) : start + 1], text[end - 1 : end + 2][::-1])
    return any(len(join) == 3 and _JOIN.fullmatch(join) for join in joins)


def _lines(lines: list[str], number: int) -> list[str]:
    if abs(number) > len(lines):
        return []
    return [lines[number - (number > 0)]] if number else lines


@lru_cache(maxsize=2048)
def _path_finder(path: str) -> PathFinder:
    return Paths({}, removes=False).finder(parse_path(path))


@lru_cache(maxsize=256)
def _json_finder(path: str) -> PathFinder:
    return json_finder(String(path))


@lru_cache(maxsize=2048)
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.DOTALL)
