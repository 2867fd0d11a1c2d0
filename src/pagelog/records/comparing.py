"""Detects changes in a record. Order, relative times, tracking parameters and ignored fields do not count."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b

from pagelog.records.clocks import CLOCK, DAYS_FROM_NOW, is_relative_time, read_duration, relative_times, without_clocks
from pagelog.records.dates import find_dates, find_times
from pagelog.records.hints import Hints
from pagelog.records.keys import canonical, is_link
from pagelog.records.schema import PATTERN, Field, Record, Schema
from pagelog.records.tracking import without_tracking
from pagelog.records.values import Countdown, RelativeDate, RelativeDatetime, Unreadable, to_json

_TICKING = (RelativeDate, RelativeDatetime, Countdown)
_LINK_IN_TEXT = re.compile(r"""https?://[^\s"'<>]+""")
_COUNTDOWN = re.compile(r"\b\d+ ?[dhms](?: ?\d+ ?[hms])*\b|\b\d+:\d\d:\d\d\b")
_COUNTDOWN_NAME = re.compile(  # whole words only, so not "friends" or "trending"
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z])|(?i:(?<=time)))"
    r"(?i:left|remain(?:s|ing)|countdown|end(?:s|ing)|expir(?:es|y)|clos(?:es|ing))(?![a-z])"
)
_ROUNDING = timedelta(days=7)  # how far off "2 weeks ago" can be
_MOST_PAIRED = 1000  # if more members of a list differ, it has changed: pairing them is quadratic

Shapes = Mapping[str, Field]  # the enclosing objects by name, for fields that recur


@dataclass(frozen=True, slots=True)
class Comparison:
    """Keys, in the order of their records."""

    new: list[str]
    changed: dict[str, list[str]]  # with the names of the fields that changed
    gone: list[str]


def compare(old: Mapping[str, Record], new: Mapping[str, Record], schema: Schema) -> Comparison:
    changes = {key: changed_fields(old[key], new[key], schema.kind_of(new[key])) for key in new if key in old}
    return Comparison(
        new=[key for key in new if key not in old],
        changed={key: fields for key, fields in changes.items() if fields},
        gone=[key for key in old if key not in new],
    )


def changed_fields(old: Record, new: Record, kind: Field) -> list[str]:
    """Return the names of the fields that changed.

    `new` must come from the wrapper and not from JSON, which forgets that a date was "4 min ago".
    """
    return _changed(old, new, kind, {})


def record_checksum(record: Record, kind: Field) -> str:
    """Hash a record. Equal checksums mean no change; unequal ones must be checked with `changed_fields`."""
    return _digest(record.get(PATTERN, "") + _steady(record, kind, {}))


def checksum(records: Iterable[Record], schema: Schema) -> str:
    return _digest("".join(sorted({record_checksum(record, schema.kind_of(record)) for record in records})))


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _changed(old: Record, new: Record, shape: Field, shapes: Shapes) -> list[str]:
    shapes = {**shapes, shape.name: shape}
    watched = [field for field in shape.fields if not field.ignored]
    return [field.name for field in watched if not _same(old.get(field.name), new.get(field.name), field, shapes)]


def _same(old: object, new: object, field: Field, shapes: Shapes) -> bool:
    if old == new or _steady(old, field, shapes) == _steady(new, field, shapes):
        return True
    if isinstance(old, list) and isinstance(new, list):
        return _same_members(old, new, field, shapes)
    if isinstance(old, dict) and isinstance(new, dict):
        return not _changed(old, new, shapes.get(field.recurs or "", field), shapes)
    if isinstance(old, str) and isinstance(new, str):
        return _aged(canonical(old), canonical(new)) or _counted_down(old, new, field)
    if isinstance(old, timedelta) and isinstance(new, timedelta) and _COUNTDOWN_NAME.search(field.name):
        return new < old
    if isinstance(old, datetime) and isinstance(new, datetime) and old.tzinfo and not new.tzinfo:
        return abs(old.replace(tzinfo=None) - new) <= _ROUNDING  # "6 days ago" has become a date
    return old is not None and isinstance(new, _TICKING)


def _same_members(old: list[object], new: list[object], field: Field, shapes: Shapes) -> bool:
    if len(old) != len(new):
        return False
    was, now = ({_steady(member, field, shapes): member for member in members} for members in (old, new))
    unmatched = [member for text, member in was.items() if text not in now]
    fresh = [member for text, member in now.items() if text not in was]
    if not fresh or len(fresh) > _MOST_PAIRED:
        return False
    for member in fresh:
        place = next((place for place, other in enumerate(unmatched) if _same(other, member, field, shapes)), None)
        if place is None:
            return False
        del unmatched[place]
    return True


def _steady(value: object, field: Field, shapes: Shapes) -> str:
    """Return a value's text without the parts that may differ although nothing changed."""
    if isinstance(value, str):
        text = canonical(value)
        if is_link(text):
            return text
        if "://" in text:
            text = _LINK_IN_TEXT.sub(lambda link: without_tracking(link[0].replace("&amp;", "&")), text)
        return without_clocks(text)
    if isinstance(value, list):
        members = sorted(_steady(member, field, shapes) for member in value)
        return to_json(members) if len(members) > 1 else "".join(members)
    if isinstance(value, dict):
        shape = shapes.get(field.recurs or "", field)
        shapes = {**shapes, shape.name: shape}
        parts = [(part.name, _steady(value.get(part.name), part, shapes)) for part in shape.fields if not part.ignored]
        return to_json({name: text for name, text in sorted(parts) if text})
    return CLOCK if isinstance(value, _TICKING) else canonical(value)


def _aged(old: str, new: str) -> bool:
    """Whether a relative time was replaced by a date, as "yesterday" is by "3 May"."""
    before, clock, after = without_clocks(old).partition(CLOCK)
    if not clock or not (new.startswith(before) and new.endswith(after)):
        return False
    if any(found["left"] or DAYS_FROM_NOW.get(found[0].lower(), 0) > 0 for found in relative_times(old)):
        return False  # a future time that becomes a date was postponed, which is a change
    middle = new[len(before) : len(new) - len(after)]
    for start, end in [(m.start, m.end) for m in find_dates(middle)] + [found.span() for found in find_times(middle)]:
        middle = middle[:start] + "\0" * (end - start) + middle[end:]
    return "\0" in middle and middle.replace("\0", "").strip(" ,.") in ("", "on", "at", "am", "le")


def _counted_down(old: str, new: str, field: Field) -> bool:
    """Whether the texts differ only in a countdown that has decreased.

    On its last day a countdown reads "11h 24m", as a film's length does, so the field's name decides.
    """
    was, now = _COUNTDOWN.search(old), _COUNTDOWN.search(new)
    if not was or not now or _COUNTDOWN.sub("", old) != _COUNTDOWN.sub("", new):
        return False
    if not (is_relative_time(old) or _COUNTDOWN_NAME.search(field.name)):
        return False
    try:
        return read_duration(now[0], Hints()) < read_duration(was[0], Hints())
    except Unreadable:
        return False
