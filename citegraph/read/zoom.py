"""The chat and the captions that Zoom saves as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from citegraph.core.dates import parse_time
from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.interface import Reading
from citegraph.read.turns import Turn, episodes_of

_STAMP = r"(?:(?P<date>\d{4}-\d\d-\d\d) )?(?P<clock>\d\d:\d\d:\d\d)"
_FROM, _TO = "(?:From|Von|De|Da|Van|От)", "(?:to|To|an|à|para|a|aan|кому)"
_CAPTION = re.compile(rf"\[(?P<speaker>[^\]]+)\] {_STAMP}(?P<text>)\s*$")
_LAYOUTS = (
    _CAPTION,
    re.compile(rf"{_STAMP}\s+{_FROM} +(?P<speaker>[^:]+?)(?: +{_TO} +(?P<to>[^:]+?))? ?:(?P<text>.*)"),
    re.compile(rf"{_STAMP} *\t(?P<speaker>[^\t]+): *\t(?P<text>.*)"),  # A cloud recording's.
)
_PRONOUNS = re.compile(r" *\(\w+(?: ?/ ?\w+)+\)")
_IN_PRIVATE = re.compile(r"(?i)(.+?) ?\([^()]*(?:priv|dire[ck]t|личн)[^()]*\)")
# These repeat the start of someone else's message.
_ECHO = re.compile(r'(?s)\A(?:Replying to ["“].*?["”](?:\n|\Z)|(?:Reacted to|Removed an? \S+ reaction from) ["“].*)')
# The folder "2026-03-02 09.00.00 Rota", or the file "GMT20260302-090000_Recording.txt".
_START = re.compile(r"(GMT)?(20\d\d)-?(\d\d)-?(\d\d)(?:[ -](\d\d)\.?(\d\d)\.?(\d\d))?(?!\d)")


def is_zoom(lines: list[str]) -> bool:
    return any(layout.match(lines[0]) for layout in _LAYOUTS)


def read_zoom(file: File) -> Iterator[Reading]:
    text = file.text().strip()
    limits.refuse_lines(len(lines := text.split("\n")))
    layout = next(layout for layout in _LAYOUTS if layout.match(lines[0]))
    messages = list[tuple[dict[str, str], list[str]]]()
    for line in lines:
        if found := layout.match(line):
            messages.append((found.groupdict(""), []))
        messages[-1][1].append((found["text"] if found else line).strip())
    turns, time_at = list[Turn](), _calendar(file)
    for head, written in messages:
        speaker, said = " ".join(_PRONOUNS.sub("", head["speaker"]).split()), _ECHO.sub("", "\n".join(written).strip())
        if (
            layout is _CAPTION
            and turns
            and turns[-1].speaker == speaker
            and not turns[-1].text.endswith(tuple(".?!。"))
        ):
            turns[-1].text += f" {said}"
            continue
        time = parse_time(f"{head['date']} {head['clock']}") if head["date"] else time_at(head["clock"])
        private = _IN_PRIVATE.fullmatch(_PRONOUNS.sub("", head.get("to", "")))
        turns.append(Turn(head["clock"], said, time, speaker, to=private[1] if private else None))
    return episodes_of(turns, file.left_out)


def _calendar(file: File) -> Callable[[str], datetime | None]:
    """A recording counts from its start. What a participant saves has the time of day."""
    found = _START.match(file.path.name) or _START.match(file.path.absolute().parent.name)

    def time_at(clock: str) -> datetime | None:
        if not found:
            return None
        with suppress(ValueError):
            day, start = "-".join(found.group(2, 3, 4)), ":".join(part or "00" for part in found.group(5, 6, 7))
            midnight, began, time = (parse_time(f"{day} {each}") for each in ("00:00", start, clock))
            return began + (time - midnight) if found[1] else time + timedelta(days=began - time > timedelta(hours=12))
        return None

    return time_at
