"""Durations and relative times: "1 hr 30 min", "4 min ago", "6d 11h"."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from functools import cache

from pagelog.records.locale_hints import LocaleHints
from pagelog.records.numbers import normalize_number_text, single_value
from pagelog.records.values import Countdown, Unreadable, duration_from_iso

TIME_PLACEHOLDER = "⏲"  # the placeholder for a relative time in a text

_DAY = 86_400
_MONTH, _YEAR = 30 * _DAY, 365 * _DAY
_UNIT_WORDS = {
    1: "s sec secs second seconds sek sekunde sekunden sekund sekundy sekunder seconde secondes seconden seg segundo "
    "segundos secondo secondi сек секунда секунду секунды секунд saniye detik 秒 秒钟 초",
    60: "m min mins minute minutes minuten minuut minuto minutos minuti minut minuty minutę minuter minutter mn мин "
    "минута минуту минуты минут хвилин хвилини dakika dk menit 分 分钟 分鐘 분",
    3600: "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur godz godzin godziny godzinę "
    "timme timmar timer ч час часа часов годин години saat jam 小时 小時 个小时 時間 시간",
    _DAY: "d day days t tag tage tagen j jour jours día días dia dias giorno giorni dag dagen dagar dage dager dzień "
    "dni д дн день дня дней дні днів gün hari 天 日 일",
    7 * _DAY: "w wk wks week weeks woche wochen semaine semaines semana semanas settimana settimane weken tydzień "
    "tygodnie tygodni vecka veckor uge uger uke uker неделя неделю недели недель hafta minggu 周 週 週間 주",
    _MONTH: "mo mos month months monat monate monaten mois mes mês meses mese mesi maand maanden miesiąc miesiące "
    "miesięcy månad månader måned måneder месяц месяца месяцев ay bulan 个月 個月 か月 ヶ月 개월 달",
    _YEAR: "y yr yrs year years jahr jahre jahren an ans año años ano anos anno anni jaar rok lata lat år год года "
    "лет yıl tahun 年 년",
}
UNIT_SECONDS = {word: seconds for seconds, words in _UNIT_WORDS.items() for word in words.split()}
_DAY_WORDS = {
    0: "today heute aujourd'hui aujourd’hui hoy hoje oggi vandaag dzisiaj dziś idag сегодня bugün 今天 今日 오늘",
    -1: "yesterday gestern hier ayer ontem ieri gisteren wczoraj igår вчера dün 昨天 昨日 어제",
    -2: "vorgestern avant-hier anteayer позавчера 前天 一昨日",
    1: "tomorrow demain domani jutro завтра yarın 明天 明日 내일",
}
DAYS_FROM_NOW = {word: days for days, words in _DAY_WORDS.items() for word in words.split()}

_LETTER = "a-zà-ɏа-ӿ"
ONE = "an?|one|a few|einer|einem|une?|un[ao]|uma?|een|en|ett"
AGO_BEFORE = "vor|il y a|hace|há"
AGO_AFTER = "ago|fa|geleden|temu|sedan|siden|назад|тому|önce|yang lalu|lalu|atrás|以?前|전"
_LEFT_BEFORE = (
    "noch|encore|quedan|faltam|осталось|剩余|残り|あと|(?:ends?|ending|closes|expires|starts|endet) in|time left:?"
)
_LEFT_AFTER = "left|remaining|to go|from now|übrig|verbleibend|restante?s?|后|後|후|남음"
_SOON_BEFORE = "in|dans|en|dentro de|em|tra|over|za|om|через"
JUST_NOW = ["just now", "moment ago", "moments ago", "gerade eben", "à l'instant", "à l’instant", "только что"]
JUST_NOW += ["刚刚", "たった今", "방금"]
_JUST_NOW = "|".join(JUST_NOW)
# A text with none of these has no relative time. Looking for them is much quicker than the full search.
_PREFILTER = (
    rf"\d ?[dhjtтдч天日]\.? ?\d|(?:{AGO_AFTER}|{_LEFT_AFTER}|{_JUST_NOW}|{'|'.join(DAYS_FROM_NOW)})(?![a-z])"
    rf"|(?:{AGO_BEFORE}|{_LEFT_BEFORE})[ \d]"
)
_RANGE = re.compile(r"\d\s?(?:[-–—~/]|to|bis|à|a|or)\s?$")


class _TimeRegexes:
    """Compiled at first use."""

    def __init__(self) -> None:
        unit = rf"(?:{'|'.join(sorted(UNIT_SECONDS, key=len, reverse=True))})(?![{_LETTER}])"
        count = rf"(?:(?<![\d.,])\d{{1,9}}(?:[.,]\d{{1,6}})?\+?\s?|\b(?:{ONE})\s(?=\w{{3}}|an\b))"
        part = rf"{count}{unit}"
        span = rf"{part}(?:\.?,?\s?(?:(?:and|und|et|y|e|en|и)\s)?{part}){{0,6}}"
        self.part = re.compile(rf"({count})({unit})", re.IGNORECASE)
        self.span = re.compile(
            rf"(?<![{_LETTER}]){span}(?:(?<=h)\s?(?P<minutes>[0-5]\d)\b(?!\s?[{_LETTER}%]))?", re.IGNORECASE
        )
        about = r"(?:\b(?:about|less than|over|almost|etwa|environ|cerca de|más de|plus de)\s)?"
        self.relative = re.compile(
            rf"(?P<past>\b(?:{AGO_BEFORE})\s{about}{span}"
            rf"|(?:\bf[öo]r\s)?{about}{span}\.?\s?(?:{AGO_AFTER})(?![a-z]))"
            rf"|(?P<left>(?<![a-z])(?:{_LEFT_BEFORE})\s?{span}|{span}\.?\s?(?:{_LEFT_AFTER})(?![a-z])"
            r"|\b\d+ ?[djtд天]\s?\d\d? ?(?:h|std|ч|小时)(?:\s?\d\d? ?m(?:in)?)?(?:\s?\d\d? ?s)?\b)"
            rf"|(?P<soon>\b(?:{_SOON_BEFORE})\s{about}{span})|(?P<now>{_JUST_NOW})"
            rf"|(?<![{_LETTER}-])(?P<day>{'|'.join(DAYS_FROM_NOW)})(?![{_LETTER}'’])",
            re.IGNORECASE,
        )
        self.clock_face = re.compile(
            r"(?<![\d:.])(\d{1,4}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?![\d:])(\s?(?i:h|std))?"
        )


_regexes = cache(_TimeRegexes)


def relative_times(text: str) -> list[re.Match[str]]:
    """Find the relative times in a text.

    A match's `lastgroup` is its kind: past, left (a countdown), soon ("in 3 days"), now or day ("yesterday").
    """
    if not re.search(rf"{_PREFILTER}|\b(?:{_SOON_BEFORE})\s", text.lower()):
        return []
    return [found for found in _regexes().relative.finditer(text) if not _means_here(found)]


def is_relative_time(text: str) -> bool:
    """Whether a text holds something that changes by itself as time passes."""
    return mask_relative_times(text) != text


def mask_relative_times(text: str) -> str:
    """Replace each relative time with a placeholder. "Ships in 3 days" stays, since it does not change with time."""
    if not re.search(_PREFILTER, text.lower()):
        return text
    return _regexes().relative.sub(
        lambda found: found[0] if found["soon"] or _means_here(found) else TIME_PLACEHOLDER, text
    )


def _means_here(found: re.Match[str]) -> bool:
    """Whether a match is the German or Dutch "hier" (here), and not the French one (yesterday)."""
    return found[0].lower() == "hier" and bool(found.string.lower().replace("hier", "").strip(" ,à:h0123456789"))


def ends_range(text: str, start: int) -> bool:
    """Whether the number at `start` is the second of a range, as in "3-5 days"."""
    return bool(_RANGE.search(text, max(0, start - 8), start))


def moment_of(found: re.Match[str], now: datetime) -> datetime:
    """Convert a relative time to a datetime. Months and years count as 30 and 365 days: such texts are rounded."""
    if found["day"]:
        day = now + timedelta(DAYS_FROM_NOW.get(found["day"].lower(), 0))
        return day.replace(hour=0, minute=0, second=0, microsecond=0)
    if ends_range(found.string, found.start()):
        raise Unreadable(found.string, "is a range of times; select one end of it")
    seconds = sum(count * unit for count, unit in _parts(found[0]))
    try:
        return (now + timedelta(seconds=-seconds if found["past"] else seconds)).replace(microsecond=0)
    except OverflowError:
        raise Unreadable(found.string, "is too far from now") from None


def read_duration(text: str, hints: LocaleHints) -> timedelta:
    try:
        span = _duration(text)
    except OverflowError:
        raise Unreadable(text, "is too long a duration") from None
    if not is_relative_time(text):
        return span
    countdown = Countdown(span.days, span.seconds, span.microseconds)
    countdown.is_age = any(found["past"] for found in relative_times(text))
    if not _regexes().clock_face.search(text):
        countdown.unit = min((unit for _, unit in _parts(text)), default=1)
    return countdown


def find_durations(text: str) -> list[re.Match[str]]:
    """Find the durations that name their units, such as "1 hr 30 min"."""
    return list(_regexes().span.finditer(text))


def _duration(text: str) -> timedelta:
    try:
        return duration_from_iso(text)
    except ValueError:
        written = re.sub(r"(?i)\bhalf an hour", "30 min", normalize_number_text(text))
    if re.search(r"(?i)\b(?:half|halbe|demie?|media|quarter)\b", written):
        raise Unreadable(text, "gives a fraction in words")
    faces = [_on_clock_face(face) for face in _regexes().clock_face.finditer(written)]
    spans = [_in_units(span, text) for span in find_durations(_regexes().clock_face.sub("|", written))]
    if len(faces) == len(spans) == 1 and spans[0].days and not spans[0].seconds:  # 2 days, 03:04:05
        return spans[0] + faces[0]
    return single_value(text, faces + spans, "duration")


def _on_clock_face(face: re.Match[str]) -> timedelta:
    first, second, third, fraction, in_hours = face.groups()
    parts = (first, second, third or 0) if third or in_hours else (0, first, second)
    seconds = int(parts[2]) + float((fraction or "0").replace(",", "."))
    return timedelta(hours=int(parts[0]), minutes=int(parts[1]), seconds=seconds)


def _in_units(span: re.Match[str], text: str) -> timedelta:
    parts = _parts(span[0])
    units = [unit for _, unit in parts]
    if ends_range(span.string, span.start()):
        raise Unreadable(text, "is a range of durations; select one end of it")
    if units != sorted(set(units), reverse=True):
        raise Unreadable(text, "holds more than one duration; select just one")
    if units[0] >= _MONTH:
        raise Unreadable(text, "counts months or years, which have no fixed length")
    return timedelta(seconds=sum(count * unit for count, unit in parts), minutes=int(span["minutes"] or 0))


def _parts(text: str) -> list[tuple[float, int]]:
    """Each count, and the seconds in its unit."""
    return [(read_count(count), _seconds(unit)) for count, unit in _regexes().part.findall(text)]


def read_count(written: str) -> float:
    """Read the number before a unit. A word, such as "an", is 1."""
    digits = written.strip().rstrip("+")
    if not digits[0].isdecimal():
        return 1
    return float(re.sub(r"(?<!^0),(?=\d{3}$)", "", digits).replace(",", "."))


def _seconds(unit: str) -> int:
    # Ignoring case, a regex also takes the Turkish İ and ı for an i, which lower() does not.
    return UNIT_SECONDS.get(unit.lower()) or next(
        s for word, s in UNIT_SECONDS.items() if re.fullmatch(word, unit, re.I)
    )
