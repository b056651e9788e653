"""What a passage's surroundings say of it: the turns around it, who spoke, and when.

An answer seldom repeats the words of its question. Those are in the turn before, the speaker's name or the date.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import numpy as np

from citegraph.query.search.loaded import Numbers, Passages, Scores
from citegraph.query.search.routes import Matches, best_of, scaled

# The share of a match that is lent to the passage so many places on, and to the one after a question.
_SHARES = {-2: 0.3, -1: 0.5, 1: 0.5, 2: 0.5}
_SHARE_OF_AN_ANSWER = 0.9
# People tell of a thing for some days after it, and of a plan shortly before.
_HALVING_DAYS_BEFORE, _HALVING_DAYS_AFTER, _MOST_HALVINGS = 2, 7, 5

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)\w{0,5}"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>[12]\d{3})\b"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_YEAR}-(?P<month>\d\d)\b(?:-{_DAY})?",
        rf"\b(?P<month>{_MONTH})\.? {_DAY},? ?{_YEAR}",
        rf"\b(?:{_DAY} (?:of )?)?(?P<month>{_MONTH})\.?,? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|spring|summer|autumn|fall|winter|early|late) {_YEAR}",
    )
]
ASKS_WHEN = re.compile(r"\W*(?:when|how long|(?:in |on )?(?:what|which) (?:year|month|day|date))\b", re.IGNORECASE)
TIME_WORDS = """yesterday today tonight tomorrow ago last next recently since week weekend month year
    monday tuesday wednesday thursday friday saturday sunday"""


def lend(matches: Iterable[Matches], passages: Passages) -> tuple[Scores, Scores]:
    """Sums over terms: of the best that each passage has or is lent, and of the best in its whole thread."""
    size, thread = len(passages.thread), passages.thread
    near, threads = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for numbers, scores in matches:
        best = np.zeros(size, np.float32)
        best[numbers] = scores
        threads += best_of(size, thread[numbers], scores)
        lends = ~passages.alone[numbers]
        numbers, scores = numbers[lends], scores[lends]
        for places, share in _SHARES.items():
            others = (numbers + places).clip(0, size - 1)
            lent = scores * (np.where(passages.asks[numbers], _SHARE_OF_AN_ANSWER, share) if places == 1 else share)
            within = (thread[others] == thread[numbers]) & (others == numbers + places)
            best[others[within]] = np.maximum(best[others[within]], lent[within])
        near += best
    return near, threads[thread]


def people_named(occurrences: Sequence[Numbers], size: int) -> Scores:
    """The passages by, or about, someone whom the query names. The first named is mostly its subject."""
    scores = np.zeros(size, np.float32)
    for place, numbers in enumerate(occurrences):
        scores[numbers] += 0.5 if place else 1
    return scaled(scores)


def near_period(query: str, days: Scores) -> Scores:
    """1 within the day, month or year that the query names, and less with each day outside it."""
    if not (period := named_period(query)):
        return np.zeros(len(days), np.float32)
    start, end = ((day - date(1970, 1, 1)).days for day in period)
    halvings = np.maximum((start - days) / _HALVING_DAYS_BEFORE, (days - end) / _HALVING_DAYS_AFTER).clip(0)
    return np.where(halvings < _MOST_HALVINGS, 0.5**halvings, 0)


def named_period(query: str) -> tuple[date, date] | None:
    """Its first day, and the day after its last."""
    if not (found := next(filter(None, (pattern.search(query) for pattern in _DATES)), None)):
        return None
    month, day = found.groupdict().get("month"), found.groupdict().get("day")
    if not month:
        return date(int(found["year"]), 1, 1), date(int(found["year"]) + 1, 1, 1)
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        start = date(int(found["year"]), number, int(day or 1))
    except ValueError:
        return None
    return start, start + timedelta(1) if day else (start + timedelta(31)).replace(day=1)
