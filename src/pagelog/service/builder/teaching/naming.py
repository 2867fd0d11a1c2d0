"""A first name for a clicked value."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from pagelog.learning.discovery import DiscoveredList
from pagelog.learning.examples import Mark
from pagelog.learning.model import ColumnPlan
from pagelog.learning.signals.headers import Headers
from pagelog.learning.synthesis.names import FieldSample, descriptive_name, role_names, snake_case, stated_names
from pagelog.page import Node
from pagelog.page.tables import Columns

LONGEST_NAME = 24

_NO_NAME = re.compile(r"^text|_\d+$")


def name_for(
    mark: Mark, column: ColumnPlan, record: Sequence[Node], taken: Container[str], lists: Iterable[DiscoveredList]
) -> str:
    """The best name that is free, or else the best."""
    names = [name for name in map(snake_case, _names(mark, column, record, lists)) if 1 < len(name) <= LONGEST_NAME]
    return next((name for name in names if name not in taken), names[0] if names else "text")


def _names(mark: Mark, column: ColumnPlan, record: Sequence[Node], lists: Iterable[DiscoveredList]) -> Iterator[str]:
    sample = FieldSample([mark.text or mark.whole_text()], [mark.node], record, column.rules[0], bool(mark.text))
    if mark.attribute:
        yield "link" if mark.attribute == "href" else "image" if column.type == "url" else mark.attribute
    yield from stated_names(sample, Headers(Columns()))
    yield from _discovered(mark, lists)
    yield from role_names(sample)
    yield descriptive_name(sample)


def _discovered(mark: Mark, lists: Iterable[DiscoveredList]) -> Iterator[str]:
    """What discovery, which has compared all of a record's values, calls this one."""
    text, around = mark.text or mark.whole_text(), {mark.node, *mark.node.ancestors}
    for found in lists:
        for nodes, row in zip(found.nodes, found.rows, strict=False):
            if not around.isdisjoint(nodes):
                yield from (name for name, value in row.items() if value == text and not _NO_NAME.search(name))
