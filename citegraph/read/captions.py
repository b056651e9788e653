"""Voice transcripts in WebVTT and SRT: an episode for each speaker's turn, and a section for each cue."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from webvtt import WebVTT
from webvtt.errors import MalformedFileError

from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, Section
from citegraph.read import limits
from citegraph.read.file import File
from citegraph.read.interface import Problem, Reading
from citegraph.read.threads import if_unnamed, thread_of

# A long turn is cut at the first end of a sentence past the first length, or else at the second.
_LONG_TURN, _LONGEST_TURN = 1000, 3000
_TIME = re.compile(r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)([.,])(\d{1,3})\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s+([^<>]+)>")
_TAG = re.compile(r"</?[a-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_LABEL = re.compile(r"(?:>>|-)? ?(?:\[?([\w+][^:\[\]!?]{0,60})\]?:(?:\s|$)|\[(speaker[ _]?\w+)\])", re.IGNORECASE)
# Google Meet writes "(Name)", and "()" for someone unknown. Subtitles write sounds in the same way.
_BRACKETED = re.compile(r"[(\[](?!\w*\s?(?:music|applau|laugh|noise|inaudible|silence))([^()\[\]]{0,60})[)\]]", re.I)
_PHONE = re.compile(r"\+?\d[\d *()-]{6,}")
_SENTENCE_ENDS = (".", "?", "!", "。")
# How subtitles show that someone else has begun to speak.
_NEW_VOICE = (">>", "- ")


class Cue(NamedTuple):
    start: str
    speaker: str | None
    text: str


def read_captions(file: File) -> Iterator[Reading]:
    text, format = file.text().strip(), file.path.suffix[1:].lower()
    limits.refuse_lines(text.count("\n"))
    lines = [line.rstrip() for line in text.split("\n")]
    lines = [_TIME.sub(_padded, line) if "-->" in line else line for line in lines]
    try:
        captions = WebVTT.from_buffer(lines, format).captions
    except MalformedFileError:
        raise CitegraphError(f"not really a .{format} transcript: it does not start as one") from None
    cues = [cue for caption in captions for cue in _voices(caption.start[:8], caption.raw_text)]
    if not any(cue.speaker for cue in cues):
        cues = list(_labelled(cues, _labels(cues, len(captions))))
    yield from turns_of(cues)
    # The parser drops a cue whose times it cannot read.
    written = sum("-->" in line and bool(following) for line, following in pairwise(lines))
    if (lost := written - sum(bool(caption.lines) for caption in captions)) > 0:
        yield Problem(f"{lost} of {written} cues have times that cannot be read", "time codes")


def turns_of(cues: list[Cue]) -> Iterator[Episode]:
    thread = thread_of("\n".join(f"{cue.start} {cue.speaker} {cue.text}" for cue in cues))
    for turn in _turns(cues):
        speaker, starts = turn[0].speaker, accumulate((len(cue.text) + 1 for cue in turn), initial=0)
        yield Episode(
            content=" ".join(cue.text for cue in turn),
            speaker=speaker,
            speaker_id=if_unnamed(thread, speaker),
            thread=thread,
            place=turn[0].start,
            sections=[Section(start=start, label=cue.start) for start, cue in zip(starts, turn, strict=False)],
        )


def _padded(time: re.Match[str]) -> str:
    """Teams has written 0:0:3.27."""
    hours, minutes, seconds, mark, fraction = time.groups()
    return f"{hours or '':0>2}:{minutes:0>2}:{seconds:0>2}{mark}{fraction:0<3}"


def _voices(start: str, raw: str) -> Iterator[Cue]:
    pieces = _VOICE.split(raw)
    for speaker, text in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        for line in html.unescape(_TAG.sub("", text)).split("\n"):
            if line.strip():
                yield Cue(start, speaker and html.unescape(speaker).strip(), " ".join(line.split()))


def _labels(cues: list[Cue], captions: int) -> list[re.Match[str] | None]:
    """What names a speaker in each line. One "Name:" in a talk is more likely "Note:" or "Step one:"."""
    labels = [_LABEL.match(cue.text) for cue in cues]
    bracketed = [_BRACKETED.match(cue.text) for cue in cues]
    if 2 * sum(map(bool, bracketed)) >= captions and sum(map(bool, bracketed)) > sum(map(bool, labels)):
        return bracketed
    if captions > 1 and 4 * sum(map(bool, labels)) >= 3 * captions:  # As Zoom labels every cue, with any name at all.
        return labels
    befores = [".", *(cue.text for cue in cues)]
    labels = [
        label if label and _is_name(label, before) else None for label, before in zip(labels, befores, strict=False)
    ]
    counts = Counter(label[1] or label[2] for label in labels if label)
    return labels if any(labels[:1]) or sum(count > 1 for count in counts.values()) > 1 else []


def _is_name(label: re.Match[str], before: str) -> bool:
    name = label[1] or label[2]
    words = name.partition("(")[0].split()
    if not name[0].isalpha() or len(words) > 5:
        return bool(_PHONE.fullmatch(name))
    # A sentence would start with a capital.
    return len(words) == 1 or (before.endswith(_SENTENCE_ENDS) if words[0].islower() else not words[-1].islower())


def _labelled(cues: list[Cue], labels: list[re.Match[str] | None]) -> Iterator[Cue]:
    speaker = None
    for cue, label in zip_longest(cues, labels):
        text = cue.text
        if label:
            speaker, text = label[label.lastindex or 0].strip() or None, text[label.end() :].lstrip(": ")
        elif text.startswith(_NEW_VOICE):
            speaker = None
        if text:
            yield Cue(cue.start, speaker, text)


def _turns(cues: list[Cue]) -> Iterator[list[Cue]]:
    turn: list[Cue] = []
    length = 0
    for cue in cues:
        if turn:
            is_full = length > (_LONG_TURN if turn[-1].text.endswith(_SENTENCE_ENDS) else _LONGEST_TURN)
            if is_full or cue.speaker != turn[0].speaker or cue.text.startswith(_NEW_VOICE):
                yield turn
                turn, length = [], 0
        if turn and turn[-1].start == cue.start:
            turn[-1] = cue._replace(text=f"{turn[-1].text} {cue.text}")
        else:
            turn.append(cue)
        length += len(cue.text)
    if turn:
        yield turn
