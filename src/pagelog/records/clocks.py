"""Tells whether a value is a clock: an age, a countdown or the present time, which moved just as time did.

The phrases of all languages are CLDR's, written to time_phrases.json by tools/make_time_phrases.py.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from itertools import product
from os.path import commonprefix
from pathlib import Path

from pagelog.records import durations
from pagelog.records.dates import find_dates, find_times, read_date, read_datetime
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Countdown, RelativeDate, RelativeDatetime, Unreadable

PHRASES = Path(__file__).with_name("time_phrases.json")

_MINUTE, _HOUR, _DAY, _WEEK = 60, 3600, 86_400, 7 * 86_400
UNITS = {"year": 365 * _DAY, "month": 30 * _DAY, "week": _WEEK, "day": _DAY, "hour": _HOUR, "minute": 60, "second": 1}
_PAST, _FUTURE, _UNKNOWN = 1, -1, 0
_CACHE_SLACK = _HOUR  # how old a cached page may be
_ZONE_SLACK = 14 * _HOUR  # how far a site's time may be from UTC
_NEARLY = 0.75  # no page writes "1 hour" for less than this share of it
_REACH = 50  # no phrase is longer

# CLDR has no words for "left". Without them a countdown is still a clock, but must fit the elapsed time more closely.
_LEFT_WORDS = (
    r"left|remain\w*|to go|noch|übrig|verbleib\w*|encore|rest[aeoi]\w*|qued\w+|falt\w+|manca\w*|riman\w+|nog|kvar"
    r"|igjen|tilbage|jäljellä|jäänud|liko|atlik\w+|(?:po)?z[oů]st[aá]\w+|zbýv\w+|(?:pre)?ost[aá]\w+|még|hátra\w*"
    r"|rămas\w*|kaldı|kalan|απομέν\w+|ακόμ[αη]|оста\w+|залиш\w+|متبقي\w*|باقي|[تي]بقى|مانده|נותר\w*|נשאר\w*|शेष|बाकी|बचे|বাকি"
    r"|còn(?: lại)?|lagi|tersisa|sisa"
)
_LEFT_UNSPACED = "残り|あと|剩余|剩餘|剩下|还剩|還剩|还有|남음|남았|เหลือ(?:เวลา)?|อีก"
_LEFT = rf"\b(?:{_LEFT_WORDS})(?!\w)|{_LEFT_UNSPACED}"
_HEDGES = (
    "about|around|almost|nearly|less than|more than|over(?= .{1,5} (?:year|month|week|day|hour))|etwa|ca\\.|fast"
    "|weniger als|mehr als|environ|presque|moins de|plus de|cerca de|alrededor de|casi|menos de|más de|mais de|circa"
    "|ongeveer|ungefär|około|около|примерно|約|大约|약"
)
_INVISIBLE = str.maketrans("’−٫", "'-.", "\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u061c")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\ua000-\ua4cf\uac00-\ud7af]")
_NUMBER = re.compile(r"(?<!\d)(?<!\d[.,:])(?:(\d{1,4})((?:(?::| : )[0-5]\d){1,3})|(\d{1,9}(?:[.,]\d{1,3})?)\+?)(?!\d)")
_ABBREVIATION = re.compile(r"[a-z]|[b-df-hj-np-tv-z]{2}")  # it may as well stand for litres or pieces
_LETTERS = re.compile(r"[^\W\d]+")
_TIME_OF_DAY = re.compile(r"\d ?: ?\d|\d ?(?:[ap]\.?m|uhr)")
_JOINER = re.compile(r"[ .,:]*(?:\w{1,3} |و|ו-?)?")  # "and" is short in most languages


@dataclass(frozen=True, slots=True)
class _Reading:
    """One meaning of a time phrase, in seconds."""

    length: float
    unit: int  # the smallest that is shown
    direction: int = _UNKNOWN
    calendar: bool = False  # "yesterday" may be a minute ago, or nearly two days

    @property
    def age(self) -> float:
        return self.length * self.direction

    def bounds(self, rounding: float) -> tuple[float, float]:
        """The least and greatest true age, if the page adds `rounding` units before it drops the fraction."""
        if self.calendar:
            return self.age - self.unit, self.age + self.unit
        error = self.length / 50 if self.unit > _WEEK else 0  # months differ in length
        low = max(self.length - rounding * self.unit, min(self.length, _NEARLY * self.unit)) - error
        high = self.length + (1 - rounding) * self.unit + error
        return (low, high) if self.direction == _PAST else (-high, -low)


@dataclass(frozen=True, slots=True)
class _Phrase:
    start: int
    end: int
    readings: frozenset[_Reading]
    doubtful: bool = False  # "5 l" and "10:15" are times only beside another unit or a word such as "left"


_Test = Callable[[_Reading, _Reading, float], bool]  # whether one reading became the other in so many seconds


def is_clock(old: object, new: object, elapsed: timedelta, now: datetime | None = None) -> bool:
    """Whether `old` turned into `new` just because `elapsed` went by. `now` is when `new` was read, if known."""
    seconds = elapsed.total_seconds()
    if isinstance(old, str) and isinstance(new, str):
        return _text_ticked(old, new, seconds, now, _ticked)
    if isinstance(old, timedelta) and isinstance(new, timedelta):
        return _duration_ticked(old, new, seconds)
    if isinstance(old, date) and isinstance(new, RelativeDate | RelativeDatetime):
        return _stayed_put(old, new, seconds, now or datetime.now(UTC))
    if isinstance(old, datetime) and isinstance(new, datetime):
        if old.tzinfo and not new.tzinfo:  # "6 days ago" has become a date
            unit = _unit_of(_between(old, now or datetime.now(UTC)) - seconds, _CACHE_SLACK)
            return abs(_between(old, new)) <= max(unit, _DAY) + _ZONE_SLACK
        return _is_present(old, new, seconds, now)
    return False


def is_clock_in_prose(old: str, new: str, elapsed: timedelta, now: datetime | None) -> bool:
    """The same for a sentence of a long text, where "in 3 days" is more often a promise than a countdown."""
    return _text_ticked(
        old, new, elapsed.total_seconds(), now, _ticked if re.search(_LEFT, fold(new)) else _ticked_in_prose
    )


# Movement


def _ticked(old: _Reading, new: _Reading, elapsed: float) -> bool:
    if old.direction or new.direction:
        directions, slack = [old.direction or new.direction], float(_CACHE_SLACK)
    else:
        # Any two neighbouring numbers are within rounding of each other, so "2 years warranty" must have had the
        # time to become "1 year".
        unit = min(old.unit, new.unit)
        if elapsed < (unit / 2 if unit >= _DAY else unit / 12):
            return False
        directions, slack = [_PAST, _FUTURE], _narrow_slack(elapsed)
    return any(_aged(_directed(old, way), _directed(new, way), elapsed, slack) for way in directions)


def _ticked_in_prose(old: _Reading, new: _Reading, elapsed: float) -> bool:
    """An age is a clock. A time to come must fit the elapsed time closely, and a bare length must be a timer too."""
    if _PAST in (old.direction, new.direction) or new.calendar:
        return _ticked(old, new, elapsed)
    if not new.direction and (new.unit > _MINUTE or new.length <= _MINUTE * new.unit):
        return False
    is_forward = not new.direction or new.length < old.length
    return is_forward and _ticked(replace(old, direction=_UNKNOWN), replace(new, direction=_UNKNOWN), elapsed)


def _directed(reading: _Reading, direction: int) -> _Reading:
    return reading if reading.direction else replace(reading, direction=direction)


def _narrow_slack(elapsed: float) -> float:
    """The slack where only the movement speaks for a clock. A full hour would hide most changes from hourly runs."""
    return min(_CACHE_SLACK, elapsed / 4)


def _aged(old: _Reading, new: _Reading, elapsed: float, slack: float) -> bool:
    # Only a change of unit can look like a step back: "5 weeks ago" to "1 month ago", "in 1 day" to "in 30 hours".
    if new.age < old.age and not (new.unit > old.unit if old.age > 0 else new.unit < old.unit):
        return False
    if new.calendar and new.unit == 1 and (old.length or old.unit > 1):
        return False  # "available now" is what the countdown was for
    bounds = ((old.bounds(rounding), new.bounds(rounding)) for rounding in (0, 0.5, 1))
    return any(low - was_high - slack < elapsed < high - was_low + slack for (was_low, was_high), (low, high) in bounds)


def _is_present(old: datetime, new: datetime, elapsed: float, now: datetime | None) -> bool:
    """Whether two moments are the times at which the page was made."""
    if old.time() == new.time() == time():
        return False
    if now and abs(_between(new, now)) > _CACHE_SLACK + (0 if new.tzinfo else _ZONE_SLACK):
        return False
    moved = _between(old, new)
    return moved > 0 and abs(moved - elapsed) < _narrow_slack(elapsed) + _MINUTE


def _between(start: date, end: date) -> float:
    """Seconds from one moment to another. A moment without a zone counts as UTC."""
    first, last = (day if isinstance(day, datetime) else datetime.combine(day, time()) for day in (start, end))
    return (last.replace(tzinfo=last.tzinfo or UTC) - first.replace(tzinfo=first.tzinfo or UTC)).total_seconds()


# Typed values. A stored one has lost its text, so its unit is worked out from how round it is.


def _unit_of(seconds: float, tolerance: float = 0) -> int:
    """The largest unit that a length of time is a whole number of."""
    length = abs(seconds) + tolerance
    return next((unit for unit in UNITS.values() if length >= unit and length % unit <= 2 * tolerance), 1)


def _duration_ticked(old: timedelta, new: timedelta, elapsed: float) -> bool:
    before, after = old.total_seconds(), new.total_seconds()
    direction, unit = _UNKNOWN, min(_unit_of(after), _DAY)
    if isinstance(new, Countdown):
        direction, unit = _PAST if new.is_age else _FUTURE, new.unit
    old_unit = min(_unit_of(before), _WEEK if _WEEK in (unit, before) else _DAY)
    if after >= old_unit:  # a page keeps its smallest unit until the larger one runs out
        old_unit = min(old_unit, unit)
    return _ticked(_Reading(before, old_unit, direction), _Reading(after, unit, direction), elapsed)


def _stayed_put(old: date, new: date, elapsed: float, now: datetime) -> bool:
    """Whether a moment that was worked out from a text such as "3 weeks ago" is the same, within rounding."""
    drift = _between(old, new)
    by_day = _is_by_day(new)
    tolerance = _DAY if by_day else _CACHE_SLACK / 2
    if abs(drift - elapsed) < tolerance:
        return True  # the text is the same
    noon, least = (_DAY / 2, _DAY) if by_day else (0, _HOUR)
    ages = (_between(old, now) - elapsed - noon, _between(new, now) - noon)
    (near, near_unit), (far, far_unit) = sorted((abs(age), _unit_of(age, noon + _CACHE_SLACK)) for age in ages)
    if near_unit == far_unit and far > _DAY and drift > elapsed + tolerance:
        return False  # the age fell, or the countdown grew
    if near + max(near_unit, least) + elapsed + noon + _CACHE_SLACK < _NEARLY * far_unit:
        far_unit = _DAY  # "30 days" it may be, but not "1 month"
    rounding = max(near_unit, far_unit, _DAY if _is_by_day(old) else least)
    return abs(drift) <= rounding + (far / 50 if rounding > _WEEK else 0) + _CACHE_SLACK


def _is_by_day(moment: date) -> bool:
    """Whether a moment is good to a day only. "Today 10:15" is a day off whenever the site's date is not UTC's."""
    return not isinstance(moment, datetime) or not moment.tzinfo or moment.time() == time()


# Texts


def plain(text: str) -> str:
    """A text with ASCII digits, single spaces and no invisible marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
        text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    return " ".join(text.split())


def fold(text: str) -> str:
    """A text in lower case, of the same length."""
    return text.replace("İ", "i").lower()


def _text_ticked(old: str, new: str, elapsed: float, now: datetime | None, ticked: _Test) -> bool:
    old, new = _differing_parts(old, new)
    place = _shared(old, new)
    if not _may_be_time(old, place) and not _may_be_time(new, place):
        return False
    old, new = _with_plain_counts(old), _with_plain_counts(new)
    was, phrases = _find_phrases(old), _find_phrases(new)
    return (
        _phrases_ticked(old, was, new, phrases, elapsed, ticked)
        or any(_is_date_of(phrase, old, new, elapsed, now) for phrase in was)
        or (now is not None and any(_is_date_of(phrase, new, old, 0, now) for phrase in phrases))
        or _prints_present(old, new, elapsed, now)
    )


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """Two texts without what they share at both ends, but for enough to read a phrase."""
    start = max(0, _shared(old, new) - _REACH)
    tail = max(0, _shared(old[start:][::-1], new[start:][::-1]) - 2 * _REACH)
    return plain(old[start : len(old) - tail]), plain(new[start : len(new) - tail])


def _shared(one: str, other: str) -> int:
    """The length of the start that two texts share."""
    return len(commonprefix([one, other]))  # noqa: RUF071 (these are no paths)


def _may_be_time(text: str, place: int) -> bool:
    """Whether a time may stand near a place. Most texts have none, and this is quicker than reading them."""
    near, words = fold(text[max(0, place - _REACH) : place + _REACH]), _vocabulary()
    if _TIME_OF_DAY.search(near):
        return True
    if not _UNSPACED.search(near) and words.clues.isdisjoint(_LETTERS.findall(near)):
        return False
    return len(text) <= 4 * _REACH or bool(_find_phrases(_with_plain_counts(near)))


def _with_plain_counts(text: str) -> str:
    """Write "about an hour" as "1 hour"."""
    return _vocabulary().wordy_count.sub(lambda found: found[1] or "1 ", text)


def _phrases_ticked(
    old: str, was: list[_Phrase], new: str, phrases: list[_Phrase], elapsed: float, ticked: _Test
) -> bool:
    if not was or len(was) != len(phrases):
        return False
    if old == new:  # "about 1 year ago" and "over 1 year ago"
        return any(reading.direction for phrase in phrases for reading in phrase.readings)
    pairs = list(zip(was, phrases, strict=True))
    moved = [(one, other) for one, other in pairs if old[one.start : one.end] != new[other.start : other.end]]
    ticks = [
        [(a, b) for a, b in product(one.readings, other.readings) if ticked(a, b, elapsed)] for one, other in moved
    ]
    if not ticks or not all(ticks):
        return False
    rests = zip(_around(old, [one for one, _ in moved]), _around(new, [other for _, other in moved]), strict=True)
    # Across zero, another ending is another tense: "closes" and "closed".
    may_inflect = all(a.age * b.age >= 0 and not a.calendar and not b.calendar for tick in ticks for a, b in tick)
    return all(one == other or (may_inflect and _inflected(one, other)) for one, other in rests)


def _around(text: str, phrases: list[_Phrase]) -> list[str]:
    """The parts of a text before, between and after its phrases, with a mark where they touch one."""
    starts, ends = [0, *(phrase.end for phrase in phrases)], [*(phrase.start for phrase in phrases), len(text)]
    parts = [text[start:end].strip(" .") for start, end in zip(starts, ends, strict=True)]
    return [f"{'# ' * (place > 0)}{part}{' #' * (place < len(phrases))}" for place, part in enumerate(parts)]


def _inflected(old: str, new: str) -> bool:
    """Whether two texts differ only in the endings of words next to a phrase: "Quedan #" and "Queda #"."""
    was, words = old.split(), new.split()
    return len(was) == len(words) and all(
        one == other
        or (
            "#" in words[max(0, place - 1) : place + 2]
            and (one + other).isalpha()
            and _shared(one, other) >= max(4, len(one) - 3, len(other) - 3)
        )
        for place, (one, other) in enumerate(zip(was, words, strict=True))
    )


def _is_date_of(phrase: _Phrase, text: str, dated: str, elapsed: float, now: datetime | None) -> bool:
    """Whether `dated` is `text` with a date for the phrase, as "3 May" for "yesterday"."""
    before, after = text[: phrase.start], text[phrase.end :]
    if not (dated.startswith(before) and dated.endswith(after)):
        return False
    written = dated[len(before) : len(dated) - len(after)]
    if not re.fullmatch(r"(?:[\W\0]|\b[^\W\d]{1,3}\b)*", rest := _without_dates(written)) or "\0" not in rest:
        return False
    if now is None or not find_dates(written, any_language=True):
        # A time that is still to come, and becomes a date, was postponed.
        return any(reading.direction and reading.age + elapsed >= 0 for reading in phrase.readings)
    for hints, reading in product(_date_orders(now), phrase.readings):
        with suppress(Unreadable):
            age = _between(read_date(written, hints), now) - elapsed - _DAY / 2
            rounding = 0 if reading.calendar and reading.unit == _DAY else reading.unit
            margin = rounding + _DAY / 2 + _ZONE_SLACK
            if abs(age - _directed(reading, _PAST).age) <= margin:
                return True
    return False


def _prints_present(old: str, new: str, elapsed: float, now: datetime | None) -> bool:
    if not find_times(old) or not find_times(new):
        return False
    weekday = _vocabulary().weekday
    if weekday.sub("\0", _without_dates(old)) != weekday.sub("\0", _without_dates(new)):
        return False
    for hints in _date_orders(now):
        with suppress(Unreadable):
            if _is_present(read_datetime(old, hints), read_datetime(new, hints), elapsed, now):
                return True
    return False


def _date_orders(now: datetime | None) -> list[LocaleHints]:
    return [LocaleHints(locale=locale, now=now) for locale in ("en-GB", "en-US")]


def _without_dates(text: str) -> str:
    spans = [(found.start, found.end) for found in find_dates(text, any_language=True)]
    for start, end in sorted(spans + [found.span() for found in find_times(text)], reverse=True):
        text = f"{text[:start]}\0{text[end:]}"
    return text


# Finding phrases


class _Vocabulary:
    """Loaded at first use."""

    def __init__(self) -> None:
        self.counted: dict[str, dict[str, set[_Reading]]] = defaultdict(dict)  # by suffix, then by prefix
        self.words: dict[str, dict[str, set[_Reading]]] = defaultdict(dict)  # by the first two letters, and the phrase
        self.clues: set[str] = set()  # a word of each phrase
        for meaning, phrases in json.loads(PHRASES.read_bytes()).items():
            self._add(_reading_of(*meaning.split()), phrases)
        for word, unit in durations.UNIT_SECONDS.items():
            self._add(_Reading(unit, unit), [f"#{word}"])
        for symbol in "dhs":  # alone they are the international symbols, though "h" is also a day in Indonesian
            self.counted[symbol][""] = {_Reading(durations.UNIT_SECONDS[symbol], durations.UNIT_SECONDS[symbol])}
        for word, days in durations.DAYS_FROM_NOW.items():
            self._add(_reading_of("calendar", "day", str(days)), [word])
        self._add(_reading_of("calendar", "second", "0"), durations.JUST_NOW)
        units = "|".join(durations.UNIT_SECONDS)
        self.wordy_count = re.compile(
            rf"(?<![a-zà-ɏ])(?:(?:{_HEDGES}) ?(\d+ ?)|(?:(?:{_HEDGES}) )?"
            rf"(?:{durations.ONE}|eine[ns]?) (?=\w{{3}}|an\b))"
            rf"(?=(?:{units})(?![a-z]))",
            re.IGNORECASE,
        )
        # Each with its direction, and whether it is part of the phrase: "ago" goes when "yesterday" comes.
        self.before = [
            (re.compile(rf"\b(?:{durations.AGO_BEFORE}) $"), _PAST, True),
            (re.compile(r"\bin $"), _FUTURE, True),
            (re.compile(rf"(?:{_LEFT})[: ]*$"), _FUTURE, False),
        ]
        self.after = [
            (re.compile(rf"\.? ?(?:{durations.AGO_AFTER})(?![a-z])"), _PAST, True),
            (re.compile(r"\.? ?(?:from now|后|後|후)"), _FUTURE, True),
            (re.compile(rf"\.? ?(?:{_LEFT})"), _FUTURE, False),
        ]
        self.weekday = re.compile(r"\b(?:[^\W\d]+,|[^\W\d]{2,3}\.?|\w+day) \0")

    def _add(self, reading: _Reading, phrases: list[str]) -> None:
        for phrase in phrases:
            before, number, after = phrase.partition("#")
            entries = self.counted[after] if number else self.words[phrase[:2]]
            entries.setdefault(before, set()).add(reading)
            self.clues.add(max(_LETTERS.findall(after) or _LETTERS.findall(before), key=len, default=""))


_vocabulary = cache(_Vocabulary)


def _reading_of(kind: str, unit: str, count: str) -> _Reading:
    length = UNITS[unit] * (1 if count == "#" else int(count))
    if kind == "calendar":
        return _Reading(abs(length), UNITS[unit], _FUTURE if length > 0 else _PAST, calendar=True)
    return _Reading(length, UNITS[unit], {"past": _PAST, "future": _FUTURE, "length": _UNKNOWN}[kind])


@lru_cache(maxsize=4096)  # a list's members are each compared with many
def _find_phrases(text: str) -> list[_Phrase]:
    text = fold(text)
    parts: list[_Phrase] = []
    for part in sorted([*_counted_parts(text), *_worded_parts(text)], key=lambda part: (part.start, -part.end)):
        if not parts or part.start >= parts[-1].end:
            parts.append(part)
        elif part.end - part.start > parts[-1].end - parts[-1].start:
            parts[-1] = part
    phrases: list[_Phrase] = []
    for part in parts:
        if phrases and (joined := _joined(phrases[-1], part, text)):
            phrases[-1] = joined
        else:
            phrases.append(part)
    return [phrase for phrase in (_with_direction(phrase, text) for phrase in phrases) if not phrase.doubtful]


def _counted_parts(text: str) -> Iterator[_Phrase]:
    """Each number with one unit, such as "vor 3 Tagen", and each timer."""
    for number in _NUMBER.finditer(text):
        if number[2]:
            yield _timer(number)
        elif not durations.ends_range(text, number.start()) and (found := list(_matches(text, number))):
            start, end, _ = max(found, key=lambda match: match[1] - match[0])
            count = durations.read_count(number[3])
            readings = [reading for *span, meanings in found if span == [start, end] for reading in meanings]
            letters = (text[start : number.start()] + text[number.end() : end]).strip()
            brief = bool(_ABBREVIATION.fullmatch(letters)) and letters not in durations.UNIT_SECONDS
            doubtful = brief and not any(reading.direction for reading in readings)
            yield _Phrase(start, end, frozenset(replace(one, length=one.unit * count) for one in readings), doubtful)


def _matches(text: str, number: re.Match[str]) -> Iterator[tuple[int, int, set[_Reading]]]:
    counted = _vocabulary().counted
    left = number.start() - text.endswith(" ", 0, number.start())
    right = number.end() + text.startswith(" ", number.end())
    for end in range(right, min(len(text), right + _REACH) + 1):
        if (entries := counted.get(text[right:end])) and (end == right or _is_boundary(text, end)):
            for before, readings in entries.items():
                start = left - len(before) if before else number.start()
                if not before or (text.endswith(before, 0, left) and _may_begin(text, start, before)):
                    yield start, end if end > right else number.end(), readings


def _may_begin(text: str, start: int, word: str) -> bool:
    """Whether a word can belong to the number after it. In "6d 11h", the "d" has a number already."""
    taken = word in _vocabulary().counted and text[max(0, start - 2) : start].rstrip()[-1:].isdigit()
    return not taken and _is_boundary(text, start)


def _timer(number: re.Match[str]) -> _Phrase:
    """Read "2:03:12:45", "03:12:45" or "12:45", which may end in minutes or in seconds."""
    counts = [int(count) for count in reversed(number[0].split(":"))]
    scales = [(1, _MINUTE, _HOUR, _DAY)] + [(_MINUTE, _HOUR)] * (len(counts) == 2)
    readings = (_Reading(sum(n * unit for n, unit in zip(counts, units, strict=False)), units[0]) for units in scales)
    return _Phrase(*number.span(), frozenset(readings), doubtful=len(counts) == 2)


def _worded_parts(text: str) -> Iterator[_Phrase]:
    """The phrases without a number, such as "yesterday"."""
    words = _vocabulary().words
    for start in range(len(text)):
        if (entries := words.get(text[start : start + 2])) and _is_boundary(text, start):
            for phrase, readings in entries.items():
                if text.startswith(phrase, start) and _is_boundary(text, start + len(phrase)):
                    yield _Phrase(start, start + len(phrase), frozenset(readings))


def _is_boundary(text: str, place: int) -> bool:
    if place in (0, len(text)):
        return True
    pair = text[place - 1 : place + 1]
    return any(unicodedata.category(char)[0] not in "LM" for char in pair) or bool(_UNSPACED.search(pair))


def _joined(first: _Phrase, second: _Phrase, text: str) -> _Phrase | None:
    """Join "2 days" and "3 hours ago"."""
    if not _JOINER.fullmatch(text, first.end, second.start):
        return None
    readings = frozenset(
        _Reading(one.length + other.length, other.unit, one.direction or other.direction)
        for one, other in product(first.readings, second.readings)
        if other.unit < one.unit and other.length <= one.unit
        if not (one.calendar or other.calendar or (one.direction and other.direction))
    )
    return _Phrase(first.start, second.end, readings) if readings else None


def _with_direction(phrase: _Phrase, text: str) -> _Phrase:
    """Take a phrase's direction from the words around it, where CLDR's patterns do not have them: "4 mins ago"."""
    if any(reading.direction for reading in phrase.readings):
        return phrase
    words, reach = _vocabulary(), max(0, phrase.start - _REACH)
    found = [(regex.match(text, phrase.end), way, is_part) for regex, way, is_part in words.after]
    found += [(regex.search(text, reach, phrase.start), way, is_part) for regex, way, is_part in words.before]
    for word, direction, is_part in found:
        if word:
            start, end = word.span() if is_part else (phrase.start, phrase.end)
            readings = frozenset(_directed(reading, direction) for reading in phrase.readings)
            return _Phrase(min(start, phrase.start), max(end, phrase.end), readings)
    return phrase
