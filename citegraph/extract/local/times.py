"""Finds the times that a sentence names, and works out their dates from the day on which it was said."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from citegraph.extract.local.tokens import Sentence

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "ten": 10}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "the day before yesterday": -2, "tomorrow": 1}

_MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:1[89]|20)\d\d"
_UNIT = "(?:(?:minute|hour|day|night|week|weekend|fortnight|month|quarter|year|decade|yr|wk|mo|hr)s?|while|ages)"
_PERIOD = (
    f"(?:{_UNIT}|(?:spring|summer|autumn|fall|winter|morning|afternoon|evening|semester|term|season|time|visit)s?)"
)
_AMOUNT = (
    r"(?:(?:about|over|almost|nearly|around|the|past|last|a|an|few|couple|of|several|many|some|half|long|~"
    rf"|[\d.+-]+|nine|eleven|twelve|fifteen|twenty|thirty|{'|'.join(_COUNTS)}) ){{0,5}}"
)
DATE = (
    rf"{_YEAR}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-](?:\d\d){{1,2}}|\d\d?/{_YEAR}"
    rf"|(?:the )?{_DAY} (?:of )?{_MONTH}(?: ,)?(?: {_YEAR})?"
    rf"|{_MONTH} {_DAY}(?:(?: ,)? {_YEAR})?|{_MONTH} (?:of )?{_YEAR}"
)
_LEAD = (
    "(?:ever )?since|(?:up )?until|through|from|as of|as from|effective(?: from| on)?|starting(?: from| on| in)?"
    "|beginning|(?:back )?in|on|by|before|after|during|over|around|at"
)
_ANYWHERE = (
    f"{DATE}|(?:the day before )?yesterday(?: morning| afternoon| evening)?|today|tonight|tomorrow"
    f"|(?:earlier |later |early |late )?(?:the )?(?:last|next|this past|this|past|every|each|all) "
    f"(?:few |couple of |other )?(?:{_PERIOD}|{_WEEKDAY}|{_MONTH})|the other day|{_WEEKDAY}s?"
    rf"|{_AMOUNT}(?:{_UNIT}|time) (?:ago|back)|(?:for|x|over|in) {_AMOUNT}(?:{_UNIT}|long time)(?: now)?"
    rf"|[\d-]+(?:/(?:7|52|12)|[ -]?{_UNIT}) history(?! of)"
    rf"|x ?\d+ ?(?:{_UNIT}|d|w)|(?:as|when i was) a (?:kid|child|teenager|teen)"
)
# "May" and "2019" are times only after a preposition.
_AFTER_A_LEAD = (
    rf"(?:early |late |mid )?(?:{_MONTH}|{_YEAR})|(?:the )?(?:spring|summer|autumn|fall|winter|weekends?)"
    rf"|the (?:end|start|beginning) of (?:the |this |last |next )?(?:{_PERIOD}|{_MONTH})|q[1-4]|age \d+"
    "|childhood|birth|christmas|the past|immediately"
)
_TIME = re.compile(
    rf"(?<!\S)(?:(?:(?P<lead>{_LEAD}) )?(?P<when>{_ANYWHERE})|(?P<needed>{_LEAD}) (?P<bare>{_AFTER_A_LEAD}))(?!\S)"
)
_PRESENT_SPELL = re.compile(
    "today|tonight|tomorrow"
    "|(?:later )?(?:this|next|all) (?:morning|afternoon|evening|day|night|week|weekend|month|summer|winter)"
)
_SHORT_SPELL = re.compile(rf"{_WEEKDAY}|for .*\b(?:hour|day|night|week|weekend|fortnight|while)s?|for (?:a|the) month")
_RANGE_END = re.compile(rf"(?<!\S)(?:to|-) (?P<when>{DATE}|{_MONTH}|{_YEAR})(?!\S)")


@dataclass(frozen=True)
class Time:
    index: int
    lead: str
    """The preposition, if any."""
    when: str

    @property
    def is_end(self) -> bool:
        return self.lead.endswith(("until", "through"))

    @property
    def is_start(self) -> bool:
        return self.lead.startswith(("since", "ever", "from", "as ", "effective", "starting", "beginning"))

    @property
    def is_passing(self) -> bool:
        """ "This afternoon": what holds then need not hold after."""
        return not self.is_start and bool(_PRESENT_SPELL.fullmatch(self.when))

    @property
    def is_brief(self) -> bool:
        """ "On Friday", "for two weeks"."""
        return not self.is_start and bool(_SHORT_SPELL.fullmatch(self.when))

    @property
    def is_month(self) -> bool:
        """A month, or a day of one, with no year."""
        return bool(re.search(rf"\b{_MONTH}\b", self.when)) and not re.search(_YEAR, self.when)

    def date(self, said: datetime | None, past: bool) -> datetime | None:
        """Midnight UTC of its first day, or None if unclear. `past` picks the last June over the next."""
        if self.lead in ("by", "before", "after", "around", "over", "through"):
            return None
        today = said.date() if said else None
        with suppress(ValueError, OverflowError):  # No such day.
            day = _resolve(self.when, today, past or "since" in self.lead)
            # What starts today starts when it is said: midnight would put it before the morning's news.
            if day and (day != today or self.is_end):
                return datetime(day.year, day.month, day.day, tzinfo=UTC)
        return None


def mark_times(sentence: Sentence) -> list[Time]:
    """Sets the sentence's times aside, and returns them in order."""
    times = []
    starts = set()
    for start, end, match in sentence.find(_TIME):
        if match["bare"] and sentence[end].capital and sentence[end - 1].capital and sentence[end].open:
            continue  # "by June Park"
        sentence.set_aside(start, end)
        times.append(Time(start, match["lead"] or match["needed"] or "", match["when"] or match["bare"]))
        if times[-1].lead == "from":
            starts.add(end)
    for start, end, match in sentence.find(_RANGE_END) if starts else ():
        if start in starts:
            sentence.set_aside(start, end)
            times = [time for time in times if not start <= time.index < end] + [Time(start, "until", match["when"])]
    return sorted(times, key=lambda time: time.index)


def _resolve(when: str, today: date | None, past: bool) -> date | None:
    if re.fullmatch(rf"{_YEAR}-\d\d-\d\d", when):
        return date.fromisoformat(when)
    if numeric := re.fullmatch(rf"(\d\d?)[/.-](?:(\d\d?)[/.-])?({_YEAR})", when):
        first, second, year = int(numeric[1]), int(numeric[2] or 0), int(numeric[3])
        if not second:
            return date(year, first, 1)
        # 3/4 is March in one country and April in another.
        return (
            date(year, min(first, second), max(first, second)) if max(first, second) > 12 or first == second else None
        )
    if re.match("early|late|mid|every|each|all|the (?:end|start|beginning)", when):
        return None
    past = (past or "last" in when or "past" in when) and "next" not in when
    stated_year = re.search(rf"\b{_YEAR}\b", when)
    if month := re.search(rf"\b{_MONTH}\b", when):
        day = re.search(r"\b(\d\d?)(?:st|nd|rd|th)?\b", when)
        number, day_number = _MONTHS.index(month[0][:3]) + 1, int(day[1]) if day else 1
        if stated_year:
            return date(int(stated_year[0]), number, day_number)
        return _nearest(number, day_number, today, past, when) if today else None
    if re.fullmatch(_YEAR, when):
        return date(int(when), 1, 1)
    return _relative(when, today, past) if today else None


def _nearest(month: int, day: int, today: date, past: bool, when: str) -> date | None:
    this_year = date(today.year, month, day)
    if month == today.month and when.startswith(("last", "next")):
        return this_year.replace(year=today.year + (-1 if past else 1))
    if past:
        return this_year if this_year <= today else this_year.replace(year=today.year - 1)
    if this_year >= today:
        return this_year
    return None if month == today.month else this_year.replace(year=today.year + 1)


def _first_day(today: date, unit: str, away: int) -> date:
    """Of the week, month, quarter or year that is so many away from this one."""
    if unit == "week":
        return today + timedelta(7 * away - today.weekday())
    length = _MONTHS_IN[unit]
    year, month = divmod(((today.year * 12 + today.month - 1) // length + away) * length, 12)
    return date(year, month + 1, 1)


def _relative(when: str, today: date, past: bool) -> date | None:
    if away := _DAYS_AWAY.get(re.sub(" (morning|afternoon|evening)", "", when)):
        return today + timedelta(away)
    if near := re.fullmatch("(last|next) (week|month|quarter|year)", when):
        return _first_day(today, near[2], -1 if near[1] == "last" else 1)
    if ago := re.fullmatch(r"(\w+) (day|week|month|year)s? ago", when):
        count = int(ago[1]) if ago[1].isdecimal() else _COUNTS.get(ago[1])
        if count and ago[2] in _MONTHS_IN:
            return _first_day(today, ago[2], -count)
        return today - timedelta(count * (7 if ago[2] == "week" else 1)) if count else None
    if (weekday := when.rpartition(" ")[2]) in _WEEKDAYS:
        ahead = (_WEEKDAYS.index(weekday) - today.weekday()) % 7
        if not ahead and weekday == when:
            return None
        return today + timedelta(ahead - 7 if past else ahead or 7)
    return None
