"""The form that the links of a list's records share, such as `/product/NAME.html`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagelog.learning.signals.sampling import HALF, shares

Outline = tuple[str, int, bool]  # a link's host, the number of steps in its path, and whether it names an HTML file

_DIGITS = re.compile(r"\d+")


class LinkForm(NamedTuple):
    outline: Outline
    parts: set[object]  # those that most records' links have

    @classmethod
    def of(cls, groups: Sequence[Sequence[str]]) -> LinkForm:
        """From each record's links of one outline. In a lone record, the last step is taken to be its own."""
        outline = outline_of(groups[0][0])
        held = shares(set().union(*map(_parts, hrefs)) for hrefs in groups)
        common = {part for part, share in held.items() if share > HALF}
        steps = {part for part in common if isinstance(part, tuple) and (groups[1:] or part[0] < outline[1] - 1)}
        # Where the path names the record, the query is mostly for tracking, and comes and goes.
        is_in_path = len({place for place, _ in steps}) < outline[1]
        return cls(outline, {*steps} if is_in_path else common)

    def covers(self, href: str) -> bool:
        """Half of the parts will do, since they may be those of two links, such as an item's and its seller's."""
        return outline_of(href) == self.outline and self.share_in(href) >= HALF

    def share_in(self, href: str) -> float:
        return len(self.parts & _parts(href)) / len(self.parts) if self.parts else 1.0


def outline_of(href: str) -> Outline:
    host, path, _ = _split(href)
    steps = path.strip("/")
    return host, steps.count("/") + bool(steps), steps.endswith((".html", ".htm"))


def by_outline(hrefs: Iterable[str]) -> dict[Outline, list[str]]:
    found: dict[Outline, list[str]] = {}
    for href in hrefs:
        found.setdefault(outline_of(href), []).append(href)
    return found


def _parts(href: str) -> set[object]:
    """Each step of the path with its place, and the names in the query. A number is no sign of a form."""
    _, path, query = _split(href)
    steps = enumerate(path.strip("/").split("/"))
    names = (pair.partition("=")[0] for pair in query.split("&") if pair)
    return {*((place, _DIGITS.sub("0", step)) for place, step in steps if not step.isdigit()), *names}


def _split(href: str) -> tuple[str, str, str]:
    """The host, the path and the query. This is several times faster than `urlsplit`."""
    path, _, query = href.strip().partition("?")
    _, has_host, rest = path.partition("//")
    host, _, path = rest.partition("/") if has_host else ("", "", path)
    return host, path, query
