"""The form that the links of a list's records share, such as `/product/NAME.html`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagelog.learning.signals.sampling import HALF, shares

Outline = tuple[str, int, bool]  # a link's host, the number of steps in its path, and whether it names an HTML file
_Parts = frozenset[tuple[int, str]]

_QUERY = -1  # the place of a name in the query
_DIGITS = re.compile(r"\d+")


class LinkForm(NamedTuple):
    outline: Outline
    templates: list[_Parts]  # the fixed parts of each link that most records have, such as an item's and its seller's

    @classmethod
    def of(cls, groups: Sequence[Sequence[str]]) -> LinkForm:
        """From each record's links of one outline. In a lone record, the last step is taken to be its own."""
        outline, links = outline_of(groups[0][0]), [list(map(_parts, hrefs)) for hrefs in groups]
        fixed = {part for part, share in shares(frozenset().union(*own) for own in links).items() if share > HALF}
        fixed = {part for part in fixed if groups[1:] or part[0] not in (outline[1] - 1, _QUERY)}
        templates = shares((_template(parts & fixed, outline[1]) for parts in own) for own in links)
        return cls(outline, [template for template, share in templates.items() if share > HALF])

    def covers(self, href: str) -> bool:
        return outline_of(href) == self.outline and any(map(_parts(href).issuperset, self.templates))


def outline_of(href: str) -> Outline:
    host, path, _ = _split(href)
    steps = path.strip("/")
    return host, steps.count("/") + bool(steps), steps.endswith((".html", ".htm"))


def by_outline(hrefs: Iterable[str]) -> dict[Outline, list[str]]:
    found: dict[Outline, list[str]] = {}
    for href in hrefs:
        found.setdefault(outline_of(href), []).append(href)
    return found


def _template(fixed: _Parts, depth: int) -> _Parts:
    """Where the path names the record, the query is mostly for tracking, and comes and goes."""
    steps = frozenset(part for part in fixed if part[0] != _QUERY)
    return steps if len(steps) < depth else fixed


def _parts(href: str) -> _Parts:
    """Each step of the path with its place, and the names in the query. A bare number is no sign of a form."""
    _, path, query = _split(href)
    steps = ((place, step) for place, step in enumerate(path.strip("/").split("/")) if not step.isdigit())
    names = ((_QUERY, pair.partition("=")[0]) for pair in query.split("&") if pair)
    return frozenset([*((place, _DIGITS.sub("0", step)) for place, step in steps), *names])


def _split(href: str) -> tuple[str, str, str]:
    """The host, the path and the query. This is several times faster than `urlsplit`."""
    path, _, query = href.strip().partition("?")
    _, has_host, rest = path.partition("//")
    host, _, path = rest.partition("/") if has_host else ("", "", path)
    return host, path, query
