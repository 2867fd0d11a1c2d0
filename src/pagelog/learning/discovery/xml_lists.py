"""Find the lists of an XML document that is no feed: the elements that repeat under one parent."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from typing import TYPE_CHECKING

from pagelog.learning.discovery.column_choice import MOST_COLUMNS
from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.model import ColumnPlan, Plan, RuleBody
from pagelog.learning.signals.sampling import FULL_SAMPLE, mostly, spread
from pagelog.learning.synthesis.names import snake_case
from pagelog.page import Page

if TYPE_CHECKING:
    from lxml.etree import _Element

DEEPEST_LIST, DEEPEST_FIELD = 6, 3
WHOLE_PAGE = 12.0  # log-odds; the deeper a list lies in the document, the less


def xml_lists(page: Page) -> list[DiscoveredList]:
    """The lists, with their columns untyped."""
    level, found = {f"/{_step(page.xml)}": [page.xml]}, []
    for depth in range(DEEPEST_LIST):
        below: dict[str, list[_Element]] = defaultdict(list)
        for path, parents in level.items():
            for child in (child for parent in parents for child in parent.iterchildren("{*}*")):
                below[f"{path}/{_step(child)}"].append(child)
        for path, elements in below.items():
            if len(elements) > len({each.getparent() for each in elements}) and (columns := _columns(elements)):
                score = WHOLE_PAGE - 2 * depth + log(min(len(elements), FULL_SAMPLE))
                found.append(DiscoveredList(Plan((RuleBody(xml=path),), columns), (), (), score))
        level = below
    return found


def _step(element: _Element) -> str:
    name = element.tag.rpartition("}")[2]
    return name if name == element.tag else f"{element.prefix}:{name}" if element.prefix else f"*[name()='{name}']"


def _values(element: _Element, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path and text of each attribute and each leaf."""
    yield from (((*path, f"@{name!s}"), str(text)) for name, text in element.attrib.items() if name[0] != "{")
    if (element.text or "").strip():
        yield path, (element.text or "").strip()
    elif len(path) < DEEPEST_FIELD:
        for child in element.iterchildren("{*}*"):
            yield from _values(child, (*path, _step(child)))


def _columns(elements: list[_Element]) -> tuple[ColumnPlan, ...]:
    records = [list(_values(element)) for element in spread(elements, FULL_SAMPLE)]
    repeated = {path for record in records for path, count in Counter(path for path, _ in record).items() if count > 1}
    columns: dict[str, ColumnPlan] = {}
    for path in dict.fromkeys(path for record in records for path, _ in record):
        is_url = mostly((text.startswith("http") for record in records for at, text in record if at == path), 1)
        name = snake_case(" ".join(step.replace("*[name()=", "").rpartition(":")[2] for step in path)) or "text"
        name += f"_{len(columns) + 1}" if name in columns else ""
        rule = RuleBody(xml="/".join(path) or ".")
        columns[name] = ColumnPlan(name, (rule,), "url" if is_url else None, "any" if path in repeated else "optional")
    return tuple(columns.values())[:MOST_COLUMNS]
