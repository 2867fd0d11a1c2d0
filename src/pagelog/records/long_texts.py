"""Tells a long text's real edits from the clocks and tokens in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from pagelog.records.clocks import is_clock_in_prose
from pagelog.records.text_diff import Edit, edits
from pagelog.records.tokens import without_tokens

LONG_TEXT = 200  # characters
MOST_PASSAGES = 500  # that are read for clocks. A text that differs in more has changed.
_REACH = 60  # characters around an edit, which hold its phrase or its label
_LAG = 120  # seconds from the making of a page to its reading
_UNIX_TIME = re.compile(r"\b(\d{10})(?:\d{3}|\.\d+)?\b")
_BREAK = re.compile(r"\n|[!?。|]\s*|(?<=[^\W\d]{4})\. |(?<=\d)\. (?=[A-Z][a-z]+ [a-zA-Z])| [·•] ")


def is_long(value: object) -> bool:
    return isinstance(value, str) and (len(value) > LONG_TEXT or "\n" in value)


def is_same_text(old: str, new: str, elapsed: timedelta, now: datetime | None) -> bool:
    """Whether two texts differ only in clocks and tokens. Each passage that differs is judged by itself."""
    old, new = without_tokens(old), without_tokens(new)
    if now:
        old, new = _without_unix_time(old, now - elapsed), _without_unix_time(new, now)
    passages = list(_passages(old, new))
    return len(passages) <= MOST_PASSAGES and all(
        is_clock_in_prose(old[a:b].strip(), new[c:d].strip(), elapsed, now) for a, b, c, d in passages
    )


def _without_unix_time(text: str, moment: datetime) -> str:
    """The text with a mark for each Unix time, in seconds or milliseconds, that is the moment of its reading."""
    return _UNIX_TIME.sub(lambda found: "#" if abs(int(found[1]) - moment.timestamp()) < _LAG else found[0], text)


def _passages(old: str, new: str) -> Iterator[Edit]:
    """The edits, each widened to its sentence, and joined where those meet."""
    found, held = edits(old, new), None
    for edit, following in zip(found, [*(each.start for each in found[1:]), None], strict=False):
        if held is None:
            low = max(0, edit.start - min(_REACH, edit.old_start))
            start = max((mark.end() for mark in _BREAK.finditer(new, low, edit.start)), default=low)
            held = edit._replace(old_start=edit.old_start - (edit.start - start), start=start)
        high = min(edit.end + _REACH, len(new) if following is None else following)
        mark = _BREAK.search(new, max(edit.start, edit.end - 1), high)
        if mark or high != following:
            after = max(0, (mark.start() if mark else high) - edit.end)
            yield held._replace(old_end=edit.old_end + after, end=edit.end + after)
            held = None
