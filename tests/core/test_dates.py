from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings, strategies

from citegraph.core.dates import AmbiguousDateError, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-25",
        " 2026/3/25 ",
        "20260325",
        "25/03/2026",
        "3/25/2026",
        "25.03.2026",
        "25-Mar-2026",
        "March 25th, 2026",
        "Wed, 25 Mar 2026 00:00:00 +0000",
        "3/25/2026 12:00 AM",
        "1774396800",
        "1774396800000",
    ],
)
def test_spellings_of_one_day(text):
    assert parse_time(text) == datetime(2026, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "hours"),
    [("2026-03-25T09:00+09:00", 9), ("25 March 2026 09:00 EST", -5), ("25 Mar 2026 09:00 GMT+2", 2)],
)
def test_the_offset_is_kept(text, hours):
    time = parse_time(text)
    assert (time.hour, time.utcoffset()) == (9, timedelta(hours=hours))


def test_a_year_or_month_means_its_first_day():
    assert parse_time("1998").date() == date(1998, 1, 1)
    assert parse_time("1998-07").date() == date(1998, 7, 1)


def test_an_ambiguous_date_names_the_setting():
    with pytest.raises(AmbiguousDateError, match="date_order"):
        parse_time("03/04/2026")
    assert parse_time("03/04/2026", "day-first").month == 4
    assert parse_time("03/04/2026", "month-first").month == 3
    assert parse_time("04/04/2026").month == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("yesterday", "not a date"),
        ("25 March", "not a date"),
        ("09:30", "not a date"),
        ("2026-02-30", "not a date"),
        ("2026-25-03", "not a date"),
        ("31/31/2026", "not a date"),
        ("25-Mar-48", "four digits"),
        ("46106", "spreadsheet"),
        ("25 March 2026 09:00 IST", "time zone"),
        ("3/25/2026", "date_order is day-first"),
    ],
)
def test_what_would_be_a_guess_is_refused_without_being_quoted(text, cause):
    with pytest.raises(ValueError, match=cause) as error:
        parse_time(text, "day-first")
    assert text not in str(error.value)


@settings(derandomize=True, deadline=None, database=None)
@given(strategies.dates(date(1900, 1, 1), date(2100, 1, 1)), strategies.sampled_from("/.-"))
def test_any_day_survives_either_order(day, mark):
    assert parse_time(f"{day.day}{mark}{day.month}{mark}{day.year}", "day-first").date() == day
    assert parse_time(f"{day.month:02}{mark}{day.day:02}{mark}{day.year}", "month-first").date() == day
