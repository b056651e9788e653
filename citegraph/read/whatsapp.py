"""WhatsApp's export: a text file whose dates and notices are in the phone's language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise

from citegraph.core.dates import AmbiguousDateError, DateOrder, order_shown_by, parse_time
from citegraph.core.errors import CitegraphError
from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.interface import Caution, Problem, Reading
from citegraph.read.turns import NOTICES, Turn, episodes_of

_DATE = r"(?P<a>\d{1,4})(?P<mark>[./년年-]) ?(?P<b>\d\d?)(?:(?P=mark)|[월月]) ?(?P<c>\d{1,4})(?!\d)[일日]?+"
_CLOCK = r"(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_WORDS = r"[^\d\[\]:-]{0,18}?"
_STAMPS = (
    rf"{_DATE}(?P<before>{_WORDS}){_CLOCK}(?P<after>{_WORDS})",
    rf"(?P<before>{_WORDS}){_CLOCK}(?P<after>{_WORDS}){_DATE}",
)
_LAYOUTS = [
    re.compile(layout.replace("STAMP", stamp) + "(?P<rest>.*)")
    for layout in ("STAMP [-–] ", r"\[STAMP\] ", "STAMP: ")  # Android, iOS, and iOS until 2017.
    for stamp in _STAMPS
]
_INVISIBLE = dict.fromkeys(map(ord, "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"))
_PLAIN = _INVISIBLE | dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " ")
# A notice may quote a group's name, and that may hold a colon.
_SPOKEN = re.compile(r"""(?:~ ?)?((?:[^:"“”„«]|["“„«][^:"“”„«»]*["“”»]){1,60}?) ?:(?: |$)""")
_LOG_LEVEL = re.compile(r"(?i).*\b(?:trace|debug|info|warn(?:ing)?|error|fatal|critical)\b")
_PHONE = re.compile(r"\+[\d ()‑-]{7,}")
# What stands for a file or a deleted message, or marks an edit. iOS starts each with U+200E, in any language.
_STAND_IN = re.compile(
    r"""\A(?:<[^<>\n]+> | null | (?:This\ message\ was\ deleted|You\ deleted\ this\ message|Missed\ \w+\ call)\.?
        | (?:image|video|audio|sticker|GIF)\ omitted | Messages\ .{,30}end-to-end\ encrypt.*
        | .*\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|aac|pdf|vcf|docx?|xlsx?|pptx?|zip)\ \([^()\n]+\))$
    | \nOP\w+\ ?:\ .*\ \(\d+\ (?:vot|Stimm|stem)\w*\)$  # A poll's option, which its sender does not assert.
    | <[^<>\n]*(?:edit|bearbeitet|modifi|bewerkt|измен)[^<>\n]*>\Z""",
    re.VERBOSE | re.MULTILINE,
)
_IOS_STAND_IN = re.compile(r"\u200e<[^<>\n]+>")
# The parts of the day, from Unicode's CLDR, without their dots and spaces.
_AM = re.compile(
    r"am|ap|de|dop|fm|pg|pd|sa|vm|öö|πμ|дп|ص|قظ|上午|早上|清晨|凌晨|午前|오전|vorm|morgens|pagi|सुबह|पूर्वाह्न"
    r"|.*(ma[ñn]|madrug|morning).*"
)
_PM = re.compile(
    r"pm|ch|du|em|ip|md|nm|odp|pop|ptg|ös|μμ|пп|م|بظ|下午|中午|傍晚|午後|오후|nachm|mittags|abends|दोपहर|शाम|अपराह्न"
    r"|sore|.*(tarde|mediod|noon|evening).*"
)
_NIGHT = re.compile(r"nachts|malam|晚上|午夜|रात|.*(noche|noite|night)")
_BUDDHIST_ERA = 543
_YEAR_FIRST = Caution("its dates were read with the year first. If that is wrong, erase the file and set date_order")
_UNKNOWN_HOURS = Caution("its words for a.m. and p.m. are not all known, so times may be 12 hours out")


def is_whatsapp(lines: list[str], name: str) -> bool:
    """By its first lines. A diary or a program's log may have the same layout."""
    if not (layout := _layout(lines)):
        return False
    heads = [head for line in lines if (head := layout.match(line.translate(_PLAIN)))]
    speakers = [spoken[1] for head in heads if (spoken := _SPOKEN.match(head["rest"]))]
    is_signed = bool(re.search("^_chat|WhatsApp|end-to-end|\u200e", f"{name} {lines[0]}"))
    return is_signed or (3 * len(speakers) >= 2 * len(heads) and not any(map(_LOG_LEVEL.match, speakers)))


def read_whatsapp(file: File) -> Iterator[Reading]:
    lines = file.text().strip().split("\n")
    limits.refuse_lines(len(lines))
    layout, messages = _layout(lines), list[tuple[re.Match[str], list[str]]]()
    for line in lines:
        if layout and (head := layout.match(line.translate(_PLAIN))):
            messages.append((head, []))
        messages[-1][1].append(line)
    heads = [head for head, _ in messages]
    if is_year_first := not file.settings.date_order and _is_short_year_first(heads):
        yield _YEAR_FIRST
    # A word that never changes, as in "klo 9.05", tells no part of the day.
    words = {"".join(_day_words(head)) for head in heads}
    unknown = [word for word in words if not any(part.fullmatch(word) for part in (_AM, _PM, _NIGHT))]
    if len(words) > 1 and unknown and all(int(head["hour"]) <= 12 for head in heads):
        yield _UNKNOWN_HOURS
    orders = {order_shown_by(_date(head, is_year_first)) for head in heads} - {None}
    order = file.settings.date_order or (orders.pop() if len(orders) == 1 else None)
    turns = []
    for number, (head, written) in enumerate(messages, 1):
        if not (spoken := _SPOKEN.match(head["rest"])):
            file.left_out[NOTICES] += 1
            continue
        place, speaker = f"message {number}", spoken[1].strip()
        ids = {"has_phone": re.sub(r"[^+\d]", "", speaker)} if _PHONE.fullmatch(speaker) else None
        try:
            turns.append(Turn(place, _words(head, written), _time(head, order, is_year_first), speaker, ids))
        except AmbiguousDateError as error:
            raise CitegraphError(f"its dates: {error}") from None
        except ValueError as error:
            yield Problem(f"its time: {error}", place)
    # Only its name shows that a chat is no group: "WhatsApp Chat with Ann.txt", "WhatsApp Chat - Ann.zip/_chat.txt".
    title = (file.path.parent if file.path.stem == "_chat" else file.path).name.translate(_PLAIN)
    title = re.sub(r"(?i)( \(\d+\))?(\.txt|\.zip)?$", "", title)
    speakers = {turn.speaker for turn in turns if turn.text}
    is_direct = "WhatsApp" in title and len(speakers) == 2 and any(title.endswith(f" {one}") for one in speakers)
    yield from episodes_of(turns, file.left_out, members=() if is_direct else None)


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    """That of the first line. A line in another layout was pasted into a message."""
    return next((layout for layout in _LAYOUTS if layout.match(lines[0].translate(_PLAIN))), None)


def _words(head: re.Match[str], written: list[str]) -> str:
    """From the lines as they were written, since their invisible marks tell what the app put there."""
    colons = head.string[: head.start("rest")].count(":") + 1
    text = "\n".join(written).split(":", colons)[-1].strip()
    if head.string.startswith("["):
        text, count = _IOS_STAND_IN.subn("", text)
        if not count and "\u200e" in (written[0][0], text[:1]):
            text = re.sub(r"\u200e.*\Z", "", text)
    return _STAND_IN.sub("", text.translate(_INVISIBLE).strip())


def _is_short_year_first(heads: list[re.Match[str]]) -> bool:
    """Whether 26/03/14 is in 2026: it is if that brings the messages closest together."""
    if not all(len(head["a"]) == 2 >= len(head["c"]) for head in heads):
        return False
    if re.search("[년年]|오[전후]", heads[0]["mark"] + heads[0]["before"]):  # These never put the year last.
        return True
    days_by_order = {}
    for order in ("cba", "cab", "abc"):  # The first wins a tie.
        with suppress(ValueError):
            days = [date(2000 + int(head[order[0]]), int(head[order[1]]), int(head[order[2]])) for head in heads]
            days_by_order[order] = sum(abs(later - day).days for day, later in pairwise(days))
    return min(days_by_order, key=days_by_order.__getitem__, default=None) == "abc"


def _date(head: re.Match[str], is_year_first: bool) -> str:
    """With a year of four Western digits. WhatsApp dates from 2009, so the century is known."""
    a, b, c = (int(head[part]) for part in "abc")
    if 1300 < max(a, c) < 1500:
        raise CitegraphError("its dates are not in the Gregorian calendar; export it with the phone set to English")
    if is_year_first:
        a += 2000
    if a > 31:
        return f"{a}-{b:02}-{c:02}"
    year = c + 2000 if c < 50 else c + 2500 if c < 100 else c
    return f"{a}/{b}/{year - _BUDDHIST_ERA if year > 2500 else year}"


def _day_words(head: re.Match[str]) -> list[str]:
    return [re.sub(r"[ .,،]", "", head[side].lower()) for side in ("before", "after")]


def _time(head: re.Match[str], order: DateOrder | None, is_year_first: bool) -> datetime:
    hour = int(head["hour"])
    for word in _day_words(head) if hour <= 12 else ():
        if _PM.fullmatch(word) or (_NIGHT.fullmatch(word) and 6 <= hour < 12):
            hour = hour % 12 + 12
        elif _AM.fullmatch(word) or _NIGHT.fullmatch(word):
            hour %= 12
    clock = timedelta(hours=hour, minutes=int(head["minute"]), seconds=int(head["second"] or 0))
    return parse_time(_date(head, is_year_first), order) + clock
