"""Dates and times as pages write them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache

from pagelog.records.durations import moment_of, relative_times
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.months import month_number
from pagelog.records.numbers import single_value
from pagelog.records.values import Ambiguous, RelativeDate, RelativeDatetime, Unreadable

_YEARS_AHEAD = 20  # a two-digit year further ahead than this is in the last century
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?(?:[-+]\d\d:?\d\d)?)?Z?)?|(?:19|20)\d{6}")
_TIMESTAMP = re.compile(r"(1\d{9})(\d{3})?")
# CST, IST and BST each name several zones, so a time in them stays without one.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10}

_TIME = (
    r"(?:(?P<half>上午|下午|晚上|午前|午後|오전|오후)\s?)?(?:(?<=\d)T|(?<![\d:.]))(?P<hour>[012]?\d)"
    r"(?:(?:[:h時时点]|시\s?|\.(?=\d\d\s?(?i:uhr|[ap]\.?m\b)))(?P<minute>[0-5]\d)[分분]?"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?(?!\d)|(?=\s?(?i:[ap]\.?m\b|uhr\b)))"
    r"(?:\s?(?P<meridiem>(?i:[ap]))\.?\s?[mM]\b\.?|\s?Uhr)?"
    rf"(?:\s?\(?(?P<zone>{'|'.join(_ZONES)})\b\)?)?"
    r"(?:\s?(?P<offset>(?:\+|(?(zone)-|(?(second)-|(?:(?<=T\d\d:\d\d)-|-(?=\d{4})))))[01]?\d(?::?[0-5]\d)?)(?![\d:]))?"
)
_DAY = r"(?P<day>[0-3]?\d)(?!\d)(?:st|nd|rd|th|er|[º°.])?"
_MONTH = r"(?P<name>[^\W\d_]{3,12})\b\.?"
_YEAR = r"(?P<year>[12]\d{3}|(?<=['’/-])\d\d|\d\d(?=\s*\|*$))(?!\d)"
_BEFORE_YEAR = r"(?:,?\s(?:del?\s|\|+\s)?['’]?|[-/,]|)"
_FORMS = (
    r"(?<![\d.])(?P<year>[12]\d{3})(?P<mark>[-/.])\s?(?P<month>\d\d?)(?P=mark)\s?(?P<day>\d\d?)(?!\d)",
    r"(?:(?P<year>\d{4})\s?[年년]\s?)?(?<!\d)(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?)\s?[日일号]",
    r"(?<!\d)(?<!\d[./-])(?P<day>\d\d?)(?P<mark>[-/.])\s?(?P<other>\d\d?)(?P=mark)\s?(?P<year>[12]\d{3}|\d\d)(?!\d|[./]\d)",
    rf"\b{_DAY}[\s/-]?(?:(?:of|de)\s)?{_MONTH}{_BEFORE_YEAR}{_YEAR}",
    rf"\b{_MONTH}[\s/-]?{_DAY}{_BEFORE_YEAR}{_YEAR}",
    rf"\b(?P<year>[12]\d{{3}})\.?[\s/-]{_MONTH}[\s/-]{_DAY}",
    rf"\b{_DAY}[\s/-]?(?:(?:of|de)\s)?{_MONTH}",
    rf"\b{_MONTH}[\s/-]?{_DAY}",
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})(?:s|rs?|(?:s|nes|rs|ur)?day)?\.?,? $", re.IGNORECASE)
_TO = r"\s?(?:[-–—&/]|to|and|bis|und|au|al)\s?"
_RANGE_BEFORE = re.compile(rf"(?<![\d:])\d\d?(?:st|nd|rd|th|\.)?{_TO}$")
_RANGE_AFTER = re.compile(rf"{_TO}\d\d?(?:st|nd|rd|th)?(?:,|$| \d{{4}})")


@dataclass(frozen=True, slots=True)
class DateMatch:
    """A date found in a text. `unordered` is set if its day and month are numbers that may be swapped."""

    start: int
    end: int
    year: str | None
    month: int
    day: int
    unordered: bool


@cache
def _compiled() -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    return re.compile(_TIME), [re.compile(form, re.IGNORECASE) for form in _FORMS]


def find_times(text: str) -> list[re.Match[str]]:
    return list(_compiled()[0].finditer(text))


def find_dates(text: str, language: str = "", any_language: bool = False) -> list[DateMatch]:
    """The dates in a text, in order. Month names of any language count beside a full year, or if asked for."""
    times, forms = _compiled()
    mentions: list[DateMatch] = []

    def take(found: re.Match[str]) -> str:
        mention = _mention(found, language, any_language)
        mentions.extend([mention] if mention else [])
        return "#" * len(found[0]) if mention else found[0]

    text = times.sub(lambda found: "|" * len(found[0]), text)
    for form in forms:
        text = form.sub(take, text)
    return sorted(mentions, key=lambda mention: mention.start)


def _mention(found: re.Match[str], language: str, any_language: bool) -> DateMatch | None:
    parts = found.groupdict()
    year, day = parts.get("year"), int(parts["day"])
    if name := parts.get("name"):
        if name in ("may", "march") and not year and re.match(r" [a-z]", found.string[found.end() :][:2]):
            return None  # the verb
        month = month_number(name, language, any_language or len(year or "") == 4)
    else:
        month = int(parts.get("month") or parts["other"])
    if not month or not day or max(day, month) > 31 or (month > 12 and (day > 12 or "other" not in parts)):
        return None
    return DateMatch(found.start(), found.start() + len(found[0].rstrip(".")), year, month, day, "other" in parts)


def read_date(text: str, hints: LocaleHints) -> date:
    moment = _exact(text) or _day(text, hints)
    return (RelativeDate if isinstance(moment, RelativeDatetime) else date)(moment.year, moment.month, moment.day)


def read_datetime(text: str, hints: LocaleHints) -> datetime:
    if moment := _exact(text):
        return moment
    moment, times = _day(text, hints), find_times(text)
    if not times or (isinstance(moment, RelativeDatetime) and moment.time() != time()):
        return moment
    return type(moment).combine(moment, single_value(text, [_time(found) for found in times], "time"))


def _exact(text: str) -> datetime | None:
    """Parse a machine-readable time: ISO 8601 or a Unix timestamp."""
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    elif stamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(stamp[1]), UTC) + timedelta(milliseconds=int(stamp[2] or 0))
    return None


def _day(text: str, hints: LocaleHints) -> datetime:
    """Return the start of the day that a text names, or the exact moment if it is a relative time."""
    mentions, relative = find_dates(text, hints.language), relative_times(text)
    if not mentions and not relative:
        mentions = find_dates(text, hints.language, any_language=True)
    days = [datetime.combine(_date(mention, text, hints), time()) for mention in mentions]
    if days:  # "Today, 3 May" and "3 May (2 days ago)" say the same thing twice
        relative = [found for found in relative if found["past"] and not re.search(r"\([^)]*$", text[: found.start()])]
    moments = [moment_of(found, hints.now) for found in relative]
    return single_value(text, days + [RelativeDatetime.combine(moment, moment.timetz()) for moment in moments], "date")


def _date(mention: DateMatch, text: str, hints: LocaleHints) -> date:
    if _RANGE_BEFORE.search(text, max(0, mention.start - 12), mention.start) or (
        not mention.year and _RANGE_AFTER.match(text, mention.end)
    ):
        raise Unreadable(text, "is a range of dates; select one end of it")
    year, month, day = (
        _ordered(mention, text, hints) if mention.unordered else (mention.year, mention.month, mention.day)
    )
    today = hints.now.date()
    if year is None:
        years = list(range(today.year - 4, today.year + 5))
    elif len(year) == 2:
        latest = today.year + _YEARS_AHEAD
        years = [latest - (latest - int(year)) % 100]
    else:
        years = [int(year)]
    days = []
    for candidate in years:
        with suppress(ValueError):
            days.append(date(candidate, month, day))
    if not days:
        raise Unreadable(text, "names a day that does not exist")
    if weekday := _WEEKDAY.search(text, max(0, mention.start - 12), mention.start):  # it narrows down the year
        days = [day for day in days if _WEEKDAYS[day.weekday()] == weekday[1].lower()] or days
    return min(days, key=lambda candidate: abs(candidate - today))


def _ordered(mention: DateMatch, text: str, hints: LocaleHints) -> tuple[str | None, int, int]:
    year, first, second = mention.year or "", mention.day, mention.month
    if len(year) == 2 and second <= 12 and hints.date_order == "YMD":
        return f"{first:02}", second, int(year)
    if first > 12 or first == second:
        return year, second, first
    if second > 12 or hints.date_order == "MDY":
        return year, first, second
    if hints.date_order == "DMY":
        return year, second, first
    raise Ambiguous(text, "may have the day or the month first; add @locale, such as @locale en-GB or @locale en-US")


def _time(found: re.Match[str]) -> time:
    hour, half = int(found["hour"]), (found["meridiem"] or found["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "下午", "晚上", "午後", "오후") else 0)
    microseconds = int((found["fraction"] or "")[:6].ljust(6, "0"))
    try:
        return time(hour, int(found["minute"] or 0), int(found["second"] or 0), microseconds, _zone(found))
    except ValueError:
        raise Unreadable(found.string, "names a time that does not exist") from None


def _zone(found: re.Match[str]) -> timezone | None:
    if offset := found["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if offset[0] == "-" else 1))
    return timezone(timedelta(hours=_ZONES[found["zone"]])) if found["zone"] else None
