"""Detects changes in a record. Order, relative times, tracking parameters and ignored fields do not count."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from hashlib import blake2b

from pagelog.records.currencies import may_be_same
from pagelog.records.dates import find_dates, find_times
from pagelog.records.durations import (
    DAYS_FROM_NOW,
    TIME_PLACEHOLDER,
    is_relative_time,
    mask_relative_times,
    read_duration,
    relative_times,
)
from pagelog.records.keys import canonical, is_link
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.schema import PATTERN, Field, Record
from pagelog.records.tracking import without_tracking
from pagelog.records.values import Countdown, Money, RelativeDate, RelativeDatetime, Unreadable, to_json

_RELATIVE_TYPES = (RelativeDate, RelativeDatetime, Countdown)
_LINK_IN_TEXT = re.compile(r"""https?://[^\s"'<>]+""")
_COUNTDOWN = re.compile(r"\b\d+ ?[dhms](?: ?\d+ ?[hms])*\b|\b\d+:\d\d:\d\d\b")
_COUNTDOWN_NAME = re.compile(  # whole words only, so not "friends" or "trending"
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z])|(?i:(?<=time)))"
    r"(?i:left|remain(?:s|ing)|countdown|end(?:s|ing)|expir(?:es|y)|clos(?:es|ing))(?![a-z])"
)
_ROUNDING = timedelta(days=7)  # how far off "2 weeks ago" can be
_MAX_PAIRED = 1000  # if more members of a list differ, it has changed: pairing them is quadratic

Enclosing = Mapping[str, Field]  # the enclosing objects by name, for fields that recur


def changed_fields(old: Record, new: Record, kind: Field) -> list[str]:
    """Return the names of the fields that changed.

    `new` must come from the wrapper and not from JSON, which forgets that a date was "4 min ago".
    """
    return _changed(old, new, kind, {})


def record_checksum(record: Record, kind: Field) -> str:
    """Hash a record. Equal checksums mean no change; unequal ones must be checked with `changed_fields`."""
    return _digest(record.get(PATTERN, "") + _stable_text(record, kind, {}))


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _changed(old: Record, new: Record, shape: Field, enclosing: Enclosing) -> list[str]:
    enclosing = {**enclosing, shape.name: shape}
    watched = [field for field in shape.fields if not field.ignored]
    return [field.name for field in watched if not _same(old.get(field.name), new.get(field.name), field, enclosing)]


def _same(old: object, new: object, field: Field, enclosing: Enclosing) -> bool:
    if old == new or _stable_text(old, field, enclosing) == _stable_text(new, field, enclosing):
        return True
    if isinstance(old, list) and isinstance(new, list):
        return _same_members(old, new, field, enclosing)
    if isinstance(old, dict) and isinstance(new, dict):
        return not _changed(old, new, enclosing.get(field.recurs or "", field), enclosing)
    if isinstance(old, str) and isinstance(new, str):
        return _became_date(canonical(old), canonical(new)) or _counted_down(old, new, field)
    if isinstance(old, Money) and isinstance(new, Money):
        return old.amount == new.amount and may_be_same(old.currency, new.currency)
    if isinstance(old, timedelta) and isinstance(new, timedelta) and _COUNTDOWN_NAME.search(field.name):
        return new < old
    if isinstance(old, datetime) and isinstance(new, datetime) and old.tzinfo and not new.tzinfo:
        return abs(old.replace(tzinfo=None) - new) <= _ROUNDING  # "6 days ago" has become a date
    return old is not None and isinstance(new, _RELATIVE_TYPES)


def _same_members(old: list[object], new: list[object], field: Field, enclosing: Enclosing) -> bool:
    if len(old) != len(new):
        return False
    was, now = ({_stable_text(member, field, enclosing): member for member in members} for members in (old, new))
    unmatched = [member for text, member in was.items() if text not in now]
    fresh = [member for text, member in now.items() if text not in was]
    if not fresh or len(fresh) > _MAX_PAIRED:
        return False
    for member in fresh:
        place = next((place for place, other in enumerate(unmatched) if _same(other, member, field, enclosing)), None)
        if place is None:
            return False
        del unmatched[place]
    return True


def _stable_text(value: object, field: Field, enclosing: Enclosing) -> str:
    """Return a value's text without the parts that may differ although nothing changed."""
    if isinstance(value, str):
        text = canonical(value)
        if is_link(text):
            return text
        if "://" in text:
            text = _LINK_IN_TEXT.sub(lambda link: without_tracking(link[0].replace("&amp;", "&")), text)
        return mask_relative_times(text)
    if isinstance(value, list):
        members = sorted(_stable_text(member, field, enclosing) for member in value)
        return to_json(members) if len(members) > 1 else "".join(members)
    if isinstance(value, dict):
        shape = enclosing.get(field.recurs or "", field)
        enclosing = {**enclosing, shape.name: shape}
        parts = [
            (part.name, _stable_text(value.get(part.name), part, enclosing))
            for part in shape.fields
            if not part.ignored
        ]
        return to_json({name: text for name, text in sorted(parts) if text})
    return TIME_PLACEHOLDER if isinstance(value, _RELATIVE_TYPES) else canonical(value)


def _became_date(old: str, new: str) -> bool:
    """Whether a relative time was replaced by a date, as "yesterday" is by "3 May"."""
    before, clock, after = mask_relative_times(old).partition(TIME_PLACEHOLDER)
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
        return read_duration(now[0], LocaleHints()) < read_duration(was[0], LocaleHints())
    except Unreadable:
        return False
