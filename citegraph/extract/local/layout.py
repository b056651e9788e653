"""Cuts an episode into sentences, fields, bullets and headings, and joins lines that were wrapped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citegraph.extract.local.lexicon import CLOSED, data, listed
from citegraph.extract.local.roles import role_of

# What a sentence costs grows faster than its length, so a longer one is cut.
_LONGEST_SENTENCE = 1_500
_WRAPPED_WIDTH = 55

# Quoted mail, and a box that is not ticked.
_SKIPPED = re.compile(r">|\[ ?\]|\( \)|[☐□]")
_NEVER_LAST = CLOSED - listed("pronouns", "interjections")
_LINE = re.compile(r"[^\r\n\f\u2028\u2029]*(?:\r\n|[\r\n\f\u2028\u2029]|$)")
_MARKER = re.compile(
    r"\s*(?:(?P<heading>#{1,6}\s)|(?P<bullet>(?:[-*+•●▪◦·–]|\d{1,3}[.)])\s+(?:\[[xX]\]\s+)?|[•●▪◦])|(?P<row>\|))?\s*"
    r"(?:[\[(]\d\d?:\d\d(?::\d\d)?[\])]\s*)?"
)
_LABELLED = re.compile(r"[*_]{0,2}([^\W\d_][\w'’/&#. -]{0,40}?)[*_]{0,2} {0,3}:(?!//|\d\d\b)[*_]{0,2}")
_KNOWN_LABEL = "|".join([*data("grammar")["fields"].values(), *data("grammar")["labels"].values()])
_IS_LABEL = re.compile(rf"[*_]{{0,2}}({_KNOWN_LABEL})[*_]{{0,2}}", re.IGNORECASE)
_SECTIONS = [*data("grammar")["fields"].values(), *(data("grammar")["labels"][key] for key in ("elsewhere", "other"))]
_DASHED = re.compile(rf"({'|'.join(_SECTIONS)}) ?[-–—=;] ", re.IGNORECASE)
_BRACKETED = re.compile(r"\[(\w{2,20})\]:?")
_BREAK = re.compile(
    rf"""(?P<stop>[.!?…。]["'”’)\]*]{{0,3}})(?=\s)|\[image:[^\]]{{0,500}}\]"""
    rf"|(?:[,;|\t]|\s\s)(?=\s?\*{{0,2}}(?:{_KNOWN_LABEL})\*{{0,2}}:)",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?<![\w'’/.])[\w.]+$")
_NEXT_CHARACTER = re.compile(r"\s{0,80}(\S)")


@dataclass(frozen=True)
class Segment:
    start: int
    end: int
    form: str = "text"
    """text, heading, bullet or row."""
    opens_line: bool = True
    opens_paragraph: bool = False
    label: str | None = None
    value_start: int = 0
    """Past the label."""


def segments(content: str) -> Iterator[Segment]:
    for line in _unwrapped(content):
        for start, end in _sentences(content, line.start, line.end):
            is_first = start == line.start
            segment = replace(line, start=start, end=end, value_start=start)
            yield _with_label(
                content, segment if is_first else replace(segment, opens_line=False, opens_paragraph=False)
            )


def _with_label(content: str, segment: Segment) -> Segment:
    start, end = segment.start, segment.end
    if labelled := _LABELLED.match(content, start, end):
        return replace(segment, label=labelled[1].strip(), value_start=labelled.end())
    if (bracketed := _BRACKETED.match(content, start, end)) and role_of(bracketed[1]):
        return replace(segment, label=bracketed[1], value_start=bracketed.end())
    if (dashed := _DASHED.match(content, start, end)) and segment.form != "bullet":
        return replace(segment, label=dashed[1], value_start=dashed.end())
    if segment.form == "row":
        cells = content[start:end].rstrip("| ").split("|")
        if len(cells) == 2 and (label := _IS_LABEL.fullmatch(cells[0].strip())):
            is_header = _IS_LABEL.fullmatch(cells[1].strip())
            return segment if is_header else replace(segment, label=label[1], value_start=start + len(cells[0]) + 1)
    elif segment.opens_line and segment.form != "bullet" and (label := _IS_LABEL.fullmatch(content, start, end)):
        return replace(segment, label=label[1], value_start=end)
    return segment


def _unwrapped(content: str) -> Iterator[Segment]:
    pending: Segment | None = None
    last_line, after_gap = "", True
    for match in _LINE.finditer(content):
        line = match[0].rstrip()
        marker = _MARKER.match(line)
        text = line[marker.end() :] if marker else line
        if not marker or not any(character.isalnum() for character in text) or _SKIPPED.match(text):
            after_gap = after_gap or "|" not in line
            last_line = ""
            continue
        start, end = match.start() + marker.end(), match.start() + len(line)
        may_run_on = last_line and not marker.lastgroup
        if pending and pending.form in ("text", "bullet") and may_run_on and _runs_on(last_line, text):
            pending = replace(pending, end=end)
        else:
            if pending:
                yield pending
            pending = Segment(start, end, marker.lastgroup or "text", opens_paragraph=after_gap)
        last_line, after_gap = text, False
    if pending:
        yield pending


def _runs_on(line: str, following: str) -> bool:
    labelled = _LABELLED.match(following) or _BRACKETED.match(following)
    if (labelled and role_of(labelled[1])) or _DASHED.match(following):
        return False
    if (labelled and (following[0].isupper() or _IS_LABEL.fullmatch(labelled[1]))) or line.endswith(":"):
        return False
    if labelled and line[0].islower() and _LABELLED.match(line):  # The cells of a row.
        return False
    last_word = line[-30:].rpartition(" ")[2].lower()
    if (
        (line.endswith(",") and " " in line)
        or last_word in _NEVER_LAST
        or following.startswith(("and ", "or "))
        or last_word.rstrip(".") in listed("titles")
    ):
        return True
    if _IS_LABEL.fullmatch(following) or (following.isupper() != line.isupper() and " " not in following):
        return False
    if following[0].islower():
        return len(line) >= _WRAPPED_WIDTH // 2 or (
            line[0].isupper() and line.count(" ") > 1 and following.endswith(".")
        )
    return len(line) >= _WRAPPED_WIDTH and not _LABELLED.match(line)


def _sentences(content: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _BREAK.finditer(content, start, end):
        if match["stop"] and not _ends_sentence(content, match.start(), match.end()):
            continue
        yield from _bounded(content, start, match.end() if match["stop"] else match.start())
        start = match.end()
    yield from _bounded(content, start, end)


def _ends_sentence(content: str, stop: int, after: int) -> bool:
    if content[stop - 1 : after] == "(?)":
        return False
    word = _LAST_WORD.search(content[max(stop - 12, 0) : stop])
    if content[stop] != "." or not word:
        return True
    following = _NEXT_CHARACTER.match(content, after)
    goes_on = following is not None and not following[1].isupper()
    if word[0].lower() in listed("final_abbreviations") or "." in word[0].strip("."):
        return (
            not goes_on
            and word[0].lower() not in ("e.g", "i.e")
            and not (len(word[0]) == 3 and word[0].isupper() and word[0] not in ("U.S", "U.K"))
        )
    if len(word[0]) == 1 and word[0].isupper():
        # An initial, unless it ends "vitamin D."
        return (
            content[max(stop - 12, 0) : stop - 1].lower().endswith(("vitamin ", "hepatitis ", "type ", "plan ", "hep "))
        )
    return word[0].lower() not in listed("abbreviations") or word[0] == "MS"


def _bounded(content: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > _LONGEST_SENTENCE:
            middle, limit = start + _LONGEST_SENTENCE // 2, start + _LONGEST_SENTENCE
            stop = next((at for mark in "\n; " if (at := content.rfind(mark, middle, limit)) > 0), limit)
        text = content[start:stop]
        if text.strip():
            yield start + len(text) - len(text.lstrip()), start + len(text.rstrip())
        start = stop
