from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pagelog.errors import UsageError
from pagelog.service.schedules import Schedule


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("30m", 30),
        ("12h", 720),
        ("1h30m", 90),
        ("1.5 Hours", 90),
        ("2 days", 2880),
        ("daily", 1440),
        ("*/5 9 * * *", 5),
    ],
)
def test_the_shortest_gap(text, minutes):
    assert Schedule(text).shortest_gap() == timedelta(minutes=minutes)


@pytest.mark.parametrize("day", ["2027-03-28", "2027-10-31"])
@pytest.mark.parametrize("lag", [timedelta(seconds=5), timedelta(minutes=45)])
def test_a_daily_run_comes_once_on_the_days_when_the_clocks_change(day, lag):
    schedule, noon = Schedule("30 2 * * *", "Europe/Berlin"), datetime.fromisoformat(f"{day}T12:00Z")
    moment, days = noon - timedelta(days=2), []
    for _ in range(3):
        turn = schedule.after(moment)
        days.append((turn.astimezone(ZoneInfo("Europe/Berlin")).date() - noon.date()).days)
        moment = turn + lag
    assert days == [-1, 0, 1]


def test_a_cron_line_is_read_in_its_zone():
    friday = datetime(2027, 1, 8, 20, tzinfo=UTC)
    assert Schedule("30 7 * * mon-fri", "Asia/Tokyo").after(friday) == datetime(2027, 1, 10, 22, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "12", "0m", "-1h", "soon", "99999999w", "61 * * * *", "0 0 30 2 *", "* * * * * *"]
)
def test_other_schedules_are_refused(text):
    with pytest.raises(UsageError, match="is not a schedule"):
        Schedule(text)


@pytest.mark.parametrize("zone", ["Berlin", "", "../x", "Europe"])
def test_other_zones_are_refused(zone):
    with pytest.raises(UsageError, match="is not a time zone"):
        Schedule("1h", zone)
