"""Times as people write them. A date means its midnight, and a time with no offset is in UTC."""

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Literal

DateOrder = Literal["day-first", "month-first"]

_NOT_A_DATE = "not a date; write it as 2026-03-01 or 2026-03-01T09:00:00Z"
_LONGEST = 80
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_YEAR_OR_MONTH = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_FULL_YEAR = re.compile(r"(?<![\d:+])[12]\d{3}(?!\d)|9999")
# Seconds or milliseconds from 2001 to 2033. A leading 2 would be a year, as in 2026030109.
_EPOCH = re.compile(r"(1\d{9})(?:\.(\d+)|(\d{3}))?")
# The abbreviations of RFC 5322, and of Central Europe. Others, such as IST and BST, name several zones.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2}


class AmbiguousDateError(ValueError):
    """A date such as 03/04/2026, when nothing says which number is the day."""


def utc_now() -> datetime:
    return datetime.now(UTC)


@lru_cache(maxsize=4096)
def parse_time(text: str, order: DateOrder | None = None) -> datetime:
    """An aware time that keeps its offset. Raises ValueError, saying why, if the text is no time or is ambiguous.

    The result never depends on today's date or the machine's zone, and the error never quotes the text.
    """
    text = text.strip()
    if len(text) > 9 and text[4] != "-" and (epoch := _EPOCH.fullmatch(text)):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2] or epoch[3] or 0}"), UTC)
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = _parse_spelling(text, order)
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    if not _EARLIEST <= time <= _LATEST:
        raise ValueError("in UTC, it lies outside the years 1 to 9999")
    return time


def order_shown_by(text: str) -> DateOrder | None:
    """The order that a date proves by itself, as 25/03/2026 does."""
    if not (date := _YEAR_LAST.search(text)):
        return None
    first, second = int(date[1]), int(date[3])
    if first > 12 >= second:
        return "day-first"
    return "month-first" if second > 12 >= first else None


def _parse_spelling(text: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    if len(text) > _LONGEST:
        raise ValueError(_NOT_A_DATE)
    if _DAY_NUMBER.fullmatch(text):
        raise ValueError("a bare number, perhaps a spreadsheet's count of days; format the column as dates")
    if partial := _YEAR_OR_MONTH.fullmatch(text):
        return datetime(int(partial[1]), int(partial[2] or 1), 1, tzinfo=UTC)
    text = _with_iso_date(text, order)
    # dateutil reads "GMT+2" as POSIX does, two hours west.
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", text)
    try:
        # dateutil takes what is missing from its default, so two defaults show whether anything is.
        one, other = (
            parser.parse(text, default=datetime(*default), tzinfos=_zone)  # noqa: DTZ001
            for default in ((2000, 1, 1), (2004, 3, 1))
        )
    except (parser.ParserError, ArithmeticError):
        raise ValueError(_NOT_A_DATE) from None
    if one != other:
        raise ValueError(_NOT_A_DATE)
    if not _FULL_YEAR.search(text) or f"{one.year}" not in text:
        raise ValueError("the year needs four digits; for a table, set date_format under [sources.NAME]")
    if re.match(r"\d{4}[/.-]\d", text) and int(re.split(r"\D", text)[1]) != one.month:
        raise ValueError(_NOT_A_DATE)
    one.utcoffset()  # Raises ValueError for an offset of a day or more.
    return one


def _with_iso_date(text: str, order: DateOrder | None) -> str:
    """Settle day and month here: dateutil would swap them silently whenever the stated order is impossible."""
    date = _YEAR_LAST.search(text)
    if not date or len(date[4]) < 4:
        return text
    first, second = int(date[1]), int(date[3])
    shown = order_shown_by(text)
    if order and shown and shown != order:
        raise ValueError(f"the date is {shown}, but date_order is {order}")
    if not (order or shown or first == second or first > 12):
        raise AmbiguousDateError(
            'the day and the month could be either way round; set date_order = "day-first" or "month-first" '
            "under [sources.NAME]"
        )
    day, month = (second, first) if (order or shown) == "month-first" else (first, second)
    return f"{text[: date.start()]}{date[4]}-{month:02}-{day:02}{text[date.end() :]}"


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONE_HOURS:
        raise ValueError("the time zone is not known; write it as an offset, such as +05:30")
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
