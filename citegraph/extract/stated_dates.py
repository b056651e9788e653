"""Keeping only those of a model's dates that its quote has words for. A model will give a date where the text has none.

The words need only fit the date. Whether "last Friday" was counted right is left to verification.
"""

import tomllib
import unicodedata
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import regex

from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.spans import WORD_END, WORD_START

_NEAR_DAYS = 14
_MOST_UNCOUNTED_UNITS = 12
"""How many a unit may stand for without digits before it: "a few weeks ago", "six months"."""


def _any_of(words: str, before: str = "") -> regex.Pattern[str]:
    options = "|".join(words.split()).replace("_", r"(?:\s+)")
    return regex.compile(rf"(?V1){WORD_START}{before}(?:{options}){WORD_END}")


_WORDS = tomllib.loads(Path(__file__).with_name("time_words.toml").read_text("utf-8"))
_MONTHS = [_any_of(rf"{names} (?<!\d)0?{number}\s?[月월]") for number, names in enumerate(_WORDS["months"], 1)]
_UNITS = {int(days): _any_of(words, r"(?:(?P<count>\d{1,3})[-\s]*)?") for days, words in _WORDS["units"].items()}
_NEAR, _NO_TIME = _any_of(_WORDS["near"]), _any_of(_WORDS["no_time"])
_UNTIL, _SPAN, _ENDING = _any_of(_WORDS["until"]), _any_of(_WORDS["span"]), _any_of(_WORDS["ending"])
_YEAR = regex.compile(r"(?<!\d)\d{4}(?!\d|\s?(?:mg|mcg|ml|iu|units)\b)")
_FIGURES = regex.compile(r"\d+(?:[/.-]\d+){1,2}")
_ORDINAL = regex.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
_SENTENCE_END = regex.compile(r"[.!?](?!\S)|[。\n]")


def with_stated_dates(candidate: Candidate, episode: Passage, *, protected: bool) -> Candidate:
    """The candidate's quote must be placed in the episode."""
    words = _NO_TIME.sub(" ", _plain(candidate.quote))
    today = episode.occurred_at.date() if episode.occurred_at else None
    start, end = candidate.valid_at, candidate.invalid_at
    if start and not _fits(start.date(), words, today):
        candidate = replace(candidate, valid_at=None)
    if not end:
        return candidate
    # "Moved in March" and "a rash last week" have words of time, and end nothing.
    is_likely = _ENDING.search(words) or len(_years(words)) > 1 or (today and end.date() > today)
    is_an_end = _UNTIL.search(words) or _SPAN.search(words) or (is_likely and not protected)
    if is_an_end and any(_fits(end.date() - timedelta(back), words, today) for back in (0, 1)):
        return candidate
    # An end that the quote stops short of, or words in a way unknown here, is not invented. It can't just be dropped.
    return replace(candidate, invalid_at=None, unreadable_end=bool(_UNTIL.search(_sentence(candidate, episode))))


def _fits(day: date, words: str, today: date | None) -> bool:
    years = _years(words)
    months = {number for number, names in enumerate(_MONTHS, 1) if names.search(words)}
    if day.year in years:
        return not months or day.month in months or (day.month, day.day) in ((1, 1), (12, 31))
    figures = [{int(part) for part in regex.findall(r"\d+", found)} for found in _FIGURES.findall(words)]
    if any({day.month, day.year % 100} <= parts for parts in figures):
        return True
    if not today:
        return False
    away = abs((day - today).days)
    # A day or month without its year is the last or the next such one.
    is_named = day.month in months or any({day.month, day.day} <= parts for parts in figures)
    if (is_named and not years and away <= 366) or (str(day.day) in _ORDINAL.findall(words) and away <= 31):
        return True
    reaches = [
        days * (int(found["count"] or _MOST_UNCOUNTED_UNITS) + 1)
        for days, unit in _UNITS.items()
        for found in unit.finditer(regex.sub(r"\d{4}\s?\w*", " ", words))  # In "2019 года" and "2019年" it is no unit.
    ]
    return away <= max([*reaches, _NEAR_DAYS if _NEAR.search(words) else -1])


def _years(words: str) -> set[int]:
    return {year for year in map(int, _YEAR.findall(words)) if 1800 <= year < 2200}


def _sentence(candidate: Candidate, episode: Passage) -> str:
    start = candidate.quote_start or 0
    borders = [0, *(found.end() for found in _SENTENCE_END.finditer(episode.content)), len(episode.content)]
    first = max(border for border in borders if border <= start)
    return _plain(episode.content[first : min(border for border in borders if border >= candidate.quote_end)])


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
