import pickle
import random
from datetime import UTC, datetime, timedelta

import pytest
from babel.dates import format_timedelta
from babel.localedata import locale_identifiers

from pagelog.records.diff import changed_fields
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.readers import reader
from pagelog.records.schema import Field, Schema
from pagelog.records.values import parse_json, restore, to_json

NOW = datetime(2026, 5, 4, 12, 20, tzinfo=UTC)
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
KIND = Field("item", fields=(Field("x"),))
LOCALES = "en de fr es pt it nl sv da fi cs pl hu ro el ru uk tr ar fa he hi bn ta th vi id ja ko zh zh_Hant sw ka my"


def changed(old, new, elapsed, now=None):
    return bool(changed_fields({"x": old}, {"x": new}, KIND, elapsed, now))


def typed_changed(type, old, new, elapsed, now=NOW):
    schema = Schema((Field("item", fields=(Field("x", type),)),))
    first = {"x": reader(type)(old, LocaleHints(now=now - elapsed))}
    second = pickle.loads(pickle.dumps({"x": reader(type)(new, LocaleHints(now=now))}))
    return bool(changed_fields(restore(parse_json(to_json(first)), schema), second, schema.kinds[0], elapsed, now))


def random_clock(chance):
    """An offset from the present, and a time after which it has the same sign."""
    length, elapsed = (timedelta(seconds=10 ** chance.uniform(1.5, most)) for most in (8, 6.5))
    return chance.choice([-length, length + elapsed]), elapsed


def render(offset, locale, width="long"):
    return format_timedelta(offset, add_direction=True, format=width, locale=locale)


@pytest.mark.parametrize("locale", LOCALES.split())
def test_true_clocks_are_no_change_and_moved_moments_are(locale):
    chance = random.Random(locale)
    for _ in range(150):
        (offset, elapsed), width = random_clock(chance), chance.choice(["long", "short", "narrow"])
        old, new = (f"Lot 7: {render(at, locale, width)} (Oslo)" for at in (offset, offset - elapsed))
        assert not changed(old, new, elapsed), (old, new, elapsed)
        assert changed(old, new.replace("Lot 7", "Lot 8"), elapsed)
        moved = offset * 5 + (4 * DAY + 5 * elapsed) * (offset / abs(offset))
        old, new = render(offset, locale), render(moved - elapsed, locale)
        assert changed(old, new, elapsed), (old, new, elapsed)


def test_clocks_tick_in_every_language():
    chance = random.Random(1)
    for locale in sorted(name for name in locale_identifiers() if "_" not in name):
        for _ in range(5):
            offset, elapsed = random_clock(chance)
            old, new = render(offset, locale), render(offset - elapsed, locale)
            assert not changed(old, new, elapsed), (locale, old, new, elapsed)


@pytest.mark.parametrize("locale", LOCALES.split())
def test_a_length_without_a_direction_is_a_clock_if_it_moved_as_time_did(locale):
    for days in range(1, 5):
        more, fewer = (format_timedelta(DAY * count, locale=locale) for count in (days + 1, days))
        assert not changed(more, fewer, DAY) and not changed(fewer, more, DAY), (more, fewer)
        assert changed(more, fewer, HOUR) and changed(more, fewer, 9 * DAY), (more, fewer)


@pytest.mark.parametrize("type", ["date", "datetime"])
def test_moments_read_from_true_clocks_stay_put(type):
    chance = random.Random(type)
    for _ in range(1000):
        (offset, elapsed), now = random_clock(chance), NOW + chance.random() * DAY
        old, new = render(offset, "en"), render(offset - elapsed, "en")
        assert not typed_changed(type, old, new, elapsed, now), (old, new, elapsed, now)


@pytest.mark.parametrize(
    ("old", "new", "elapsed"),
    [
        ("59 minutes ago", "2 hours ago", 70 * MINUTE),
        ("1 hour ago", "2 hours ago", MINUTE),
        ("Posted just now", "Posted 14 mins ago", 15 * MINUTE),
        ("a few seconds ago", "an hour ago", HOUR),
        ("less than a minute ago", "about 1 hour ago", HOUR),
        ("about 2 months ago", "3 months ago", DAY),
        ("about 1 year ago", "over 1 year ago", DAY),
        ("29 days ago", "30+ days ago", DAY),
        ("5 weeks ago", "last month", DAY),
        ("23 hrs ago", "yesterday", HOUR),
        ("Today 10:15", "Yesterday 10:15", HOUR),
        ("Ends tomorrow", "Ends today", HOUR),
        ("Ends in 2 days", "Ends tomorrow", HOUR),
        ("listed yesterday", "listed on 2 May", DAY),
        ("2 days 3 hours left", "1 day 3 hours left", DAY),
        ("2 years warranty, listed 4 min ago", "2 years warranty, listed 1 day ago", DAY),
        ("asked 2 days ago, edited 1 hour ago", "asked 3 days ago, edited 1 day ago", DAY),
        ("6d 11h", "6d 10h", 15 * MINUTE),
        ("1d 2h", "23h 10m", 3 * HOUR),
        ("11h 24m", "10h 24m", HOUR),
        ("2 d 11 h", "1 d 11 h", DAY),
        ("残り時間:3日", "残り時間:2日", DAY),
        ("45m", "1h", 15 * MINUTE),
        ("03:12:45", "02:12:41", HOUR),
        ("1 day, 00:12:45", "23:12:45", HOUR),
        ("Time left: 14:59", "Time left: 09:58", 5 * MINUTE),
        ("Noch 3 Tage", "Noch 2 Tage", HOUR),
        ("vor etwa einer Stunde", "vor 2 Std.", HOUR),
        ("3 päivää jäljellä", "1 päivä jäljellä", 2 * DAY),
        ("2 pv 4 t", "1 pv 4 t", DAY),
        ("Zbývají 2 dny", "Zbývá 1 den", HOUR),
        ("před 2 dny a 3 hodinami", "před 3 dny a 3 hodinami", DAY),
        ("Quedan 2 días", "Queda 1 día", DAY),
        ("σήμερα", "χθες", DAY),
        ("منذ ٣ ساعات", "منذ ٥ ساعات", 2 * HOUR),
        ("قبل ساعتين", "قبل ٣ ساعات", HOUR),
        ("לפני שעתיים", "לפני 3 שעות", HOUR),
        ("३ दिन पहले", "४ दिन पहले", HOUR),
        ("เหลืออีก 3 วัน", "เหลืออีก 2 วัน", HOUR),
        ("Còn 3 ngày", "Còn 2 ngày", HOUR),
        ("残り３日", "残り２日", HOUR),
        ("約3時間前に更新", "昨日に更新", DAY),
        ("Prices as of 4 May 2026 11:20", "Prices as of 4 May 2026 12:20", HOUR),
        ("Sun, 3 May 2026 12:19:58 GMT", "Mon, 4 May 2026 12:20:00 GMT", DAY),
        ("Oak. " * 90 + "4 min ago" + " Elm." * 90, "Oak. " * 90 + "1 hour ago" + " Elm." * 90, HOUR),
        (["1 day ago", "2 days ago"], ["2 days ago", "3 days ago"], DAY),
        (["a", "5 min ago", "5 min ago"], ["1 hour ago", "1 hour ago", "a"], HOUR),
    ],
)
def test_clocks(old, new, elapsed):
    assert not changed(old, new, elapsed)
    assert not changed(old, new, elapsed, NOW)


@pytest.mark.parametrize(
    ("old", "new", "elapsed"),
    [
        ("99 years remaining", "12 years remaining", DAY),
        ("ends in 2 days", "ends in 30 days", DAY),
        ("ends in 2 days", "ends in 3 days", DAY),
        ("ends in 9 days", "ends in 2 days", DAY),
        ("2 min left", "10 min left", MINUTE),
        ("5 days ago", "1 hour ago", DAY),
        ("50 min ago", "1 min ago", 5 * MINUTE),
        ("yesterday", "today", HOUR),
        ("yesterday", "1 hour ago", HOUR),
        ("1 hour ago", "2 hours ago", 3 * DAY),
        ("5 left", "4 left", DAY),
        ("2 years warranty", "1 year warranty", DAY),
        ("2 years warranty", "about 2 years warranty", DAY),
        ("Ships in 3 days", "Ships in 5 days", 2 * DAY),
        ("Ships in 3-5 days", "Ships in 3-4 days", DAY),
        ("Lieferzeit 2 Wochen", "Lieferzeit 3 Wochen", DAY),
        ("1h 45m", "1h 52m", HOUR),
        ("105 min", "112 min", DAY),
        ("Departs 10:15", "Departs 11:15", HOUR),
        ("2h", "3h", DAY),
        ("In stock: no", "In stock: today", HOUR),
        ("Available today", "Available now", HOUR),
        ("5 l", "4 l", DAY),
        ("500 g", "499 g", DAY),
        ("Starts in 2 days", "Ends in 1 day", DAY),
        ("Closes in 5 minutes", "Closed 55 minutes ago", HOUR),
        ("Available in 1 hour", "Available now", HOUR),
        ("Delivery tomorrow", "Delivery 9 May", HOUR),
        ("3 May 2026", "4 May 2026", DAY),
        ("4 May 2026 11:20", "4 May 2026 15:00", HOUR),
        ("Opens 4 May 2026 11:20", "Closes 4 May 2026 12:20", HOUR),
        ("03:12:45", "05:40:00", HOUR),
        ("3 päivää sitten", "1 tunti sitten", DAY),
        ("残り3日", "残り9日", DAY),
    ],
)
def test_changes(old, new, elapsed):
    assert changed(old, new, elapsed)
    assert changed(old, new, elapsed, NOW)


@pytest.mark.parametrize(
    ("old", "new", "elapsed", "expected"),
    [
        ("listed yesterday", "listed 20 April", DAY, True),
        ("ends tomorrow", "ends 3 May", 2 * DAY, False),
        ("ends 5 May", "ends tomorrow", HOUR, False),
        ("ends 19 May", "ends tomorrow", HOUR, True),
        ("23h", "May 3", HOUR, False),
        ("Starts 9 June 2026 20:00", "Starts 9 June 2026 21:00", HOUR, True),
    ],
)
def test_dates_are_checked_against_the_present(old, new, elapsed, expected):
    assert changed(old, new, elapsed, NOW) == expected


@pytest.mark.parametrize(
    ("type", "old", "new", "elapsed", "expected"),
    [
        ("datetime", "2 days ago", "2 days ago", 5 * DAY, False),
        ("datetime", "Today 10:15", "Yesterday 10:15", HOUR, False),
        ("datetime", "yesterday", "2 days ago", DAY, False),
        ("datetime", "2 days ago", "1 May 2026", DAY, False),
        ("datetime", "2 days ago", "27 April 2026", DAY, True),
        ("datetime", "5 days ago", "1 hour ago", DAY, True),
        ("datetime", "2 days ago", "1 day ago", HOUR, True),
        ("datetime", "in 2 days", "in 30 days", DAY, True),
        ("datetime", "4 May 2026 11:20", "4 May 2026 12:20", HOUR, False),
        ("datetime", "9 May 2026 11:20", "9 May 2026 12:20", HOUR, True),
        ("datetime", "3 May 2026", "4 May 2026", DAY, True),
        ("date", "1 month ago", "2 months ago", DAY, False),
        ("date", "5 days ago", "today", DAY, True),
        ("date", "3 May 2026", "4 May 2026", DAY, True),
        ("duration", "6d 11h", "5d 10h", 25 * HOUR, False),
        ("duration", "3 weeks left", "2 weeks left", HOUR, False),
        ("duration", "1 day left", "23 hours left", HOUR, False),
        ("duration", "2 days ago", "3 days ago", HOUR, False),
        ("duration", "03:12:45", "02:12:41", HOUR, False),
        ("duration", "2 days left", "3 days left", DAY, True),
        ("duration", "14 days left", "7 days left", HOUR, True),
        ("duration", "2 hours", "1 hour", DAY, True),
        ("duration", "2 hours", "1 hour 55 min", HOUR, True),
    ],
)
def test_typed_values_against_stored_records(type, old, new, elapsed, expected):
    assert typed_changed(type, old, new, elapsed) == expected


def test_clocks_tick_in_nested_records():
    kind = Field("item", fields=(Field("bids", count="any", fields=(Field("by"), Field("at"))),))
    old = {"bids": [{"by": "Ann", "at": "5 min ago"}, {"by": "Bo", "at": "2 days ago"}]}
    for at, expected in [("1 day ago", []), ("1 min ago", ["bids"])]:
        new = {"bids": [{"by": "Bo", "at": "3 days ago"}, {"by": "Ann", "at": at}]}
        assert changed_fields(old, new, kind, DAY) == expected
