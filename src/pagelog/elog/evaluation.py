"""What the rules share while they run on one page."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any

from pagelog.elog.items import Item, Json, Link, Region, Span
from pagelog.errors import Hint, UsageError
from pagelog.page import Element, Node, Page, Text, lines_of, text_of
from pagelog.page.order import is_leaf
from pagelog.page.tables import Columns
from pagelog.page.text import BLOCKS, CELLS, text_of_all
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Unreadable
from pagelog.records.wrapper import Problem

Bindings = dict[str, Any]  # a variable's name -> its item
Finder = Callable[["Evaluation", Item], list[Any]]  # the items that a path or a rule gives in a parent

_MAX_EXPONENT = 100  # a JSON number with a larger exponent stays in scientific notation


@dataclass(slots=True)
class Facts:
    """A pattern's instances in a page, for the rules that refer to it."""

    by_parent: dict[Item, list[Item]] = field(default_factory=dict)
    parents: dict[Item, list[Item]] = field(default_factory=dict)


class Evaluation:
    def __init__(
        self, page: Page, params: Mapping[str, str] | None = None, locale: str | None = None, raw: bool = False
    ) -> None:
        self.page, self.params, self.raw = page, params or {}, raw
        self.hints = LocaleHints(page, locale)
        self.removed: frozenset[Node] = frozenset()  # the regions of @remove, and all that they hold
        self.facts: dict[str, Facts] = {}
        # Results that an atom computes once and reuses for many parents.
        self.cache: dict[tuple[object, object], Any] = {}
        self.role_readers: dict[object, Any] = {}  # by the nodes that they leave out
        self.problems: list[Problem] = []
        self.script_links: dict[str, str] = {}  # for a document pattern, a link to it that only a browser can follow
        self._reported: set[str] = set()

    def report(self, error: Unreadable) -> None:
        """Record, once, why a rule could not use a text. Otherwise its record would be dropped silently."""
        if (message := str(error)) not in self._reported:
            self._reported.add(message)
            self.problems.append(Problem("value", message, self.page.url))

    @cached_property
    def leaves_before(self) -> list[int]:
        """For each place in document order, how many non-blank runs of text and empty elements come before it."""
        return list(accumulate((is_leaf(n) and n not in self.removed for n in self.page.order.nodes), initial=0))

    @cached_property
    def columns(self) -> Columns:
        return Columns()

    def parameter(self, name: str) -> str:
        if name in self.params:
            return self.params[name]
        if name == "1":
            return self.page.url or ""
        raise UsageError(f"The wrapper needs a value for ${name}.", hint=Hint(f"Give it with --param {name}=VALUE."))

    def text(self, item: Item) -> str:
        """A tree's visible text, or a string as it stands."""
        if isinstance(item, Node):
            return text_of_all((item,), self.removed) if self.removed else text_of(item)
        if isinstance(item, Span):
            return item.base[item.start : item.end]
        if isinstance(item, Region):
            return text_of_all(item.nodes, self.skipped(item))[item.lead :].lstrip()
        if isinstance(item, Link):
            return item.request.url
        return _json_text(item)

    def lines(self, item: Item) -> list[str]:
        if isinstance(item, Node):
            return lines_of(item, skip=self.removed)
        if isinstance(item, Region) and not item.lead:
            return lines_of(*item.nodes, skip=self.skipped(item))
        return [line for line in map(str.strip, self.text(item).splitlines()) if line]

    def skipped(self, item: Item) -> frozenset[Node]:
        if not isinstance(item, Region) or not item.skip:
            return self.removed
        parts = (node for root in item.nodes for node in (root, *root.descendants))
        return item.skip | self.removed.intersection(parts) if self.removed else item.skip

    def attribute(self, item: Item, name: str) -> str | None:
        """An attribute, or one of the two that Elog adds: `elementtext` and `colno`."""
        if name == "elementtext":
            return self.text(item)
        if name == "colno":
            return str(covered[0]) if (covered := self.columns_of(item)) else None
        if isinstance(item, Region):
            first = next((node for node in item.nodes if isinstance(node, Element)), None)
            return element.attr(name) if (element := item.element or first) else None
        if isinstance(item, Text):
            for around in item.ancestors:
                if not isinstance(around, Element) or around.tag in BLOCKS or around.tag in CELLS:
                    break
                if (value := around.attr(name)) is not None:
                    return value
        return item.attr(name) if isinstance(item, Element) else None

    def columns_of(self, item: Item) -> range:
        """The columns of the cell that an item is, or is in."""
        node = item.nodes[0] if isinstance(item, Region) else item
        around = node.parent if isinstance(node, Text) else node
        cell = around.closest("td, th") if isinstance(around, Element) else None
        return self.columns.of(cell) if cell else range(0)

    def extent(self, item: Node | Region) -> tuple[int, int]:
        """Where a tree starts and ends in document order."""
        order = self.page.order
        if isinstance(item, Region):
            return order.start[item.nodes[0]], order.end[item.nodes[-1]]
        return order.start[item], order.end[item]


def _json_text(item: Json) -> str:
    if isinstance(item.value, bool | dict | list):
        return json.dumps(item.value, ensure_ascii=False, default=float)
    is_decimal = isinstance(item.value, Decimal) and abs(item.value.adjusted()) < _MAX_EXPONENT
    text = f"{item.value:f}" if is_decimal else str(item.value)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
