"""What is prose: not code, logs, tables of links, footers or signatures. Links read as their text."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from citegraph.extract.local.team.edited import Edit
from citegraph.extract.local.team.patterns import pattern

_LONGEST_SIGNATURE = 15
_LONGEST_JUDGED = 300
_FENCE = re.compile(r"\s*(```|~~~)[\w+{} -]*")
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")
_POSTSCRIPT = re.compile(r"\W*P\.? ?S\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b")
_LINK = re.compile(
    r"""`(?P<name>\w[\w.-]{0,40})` | !?\[\[(?:[^\[\]|\n]{1,200}\|)?(?P<page>[^\W\d][^\[\]|\n]{0,200})\]\]
    | (?<![\w\]])(?P<image>!)?\[(?P<text>[^\[\]]{0,200})\]
      (?:\((?=[^\s)]{0,500}[/.#:])(?:[^\s()]|\([^\s()]{0,100}\)){1,2000}(?:\ "[^"\n]{0,200}")?\) | \[[\w -]{0,40}\])""",
    re.VERBOSE,
)


def links(text: str) -> Iterator[Edit]:
    for link in _LINK.finditer(text):
        yield *link.span(), "" if link["image"] else link["name"] or link["page"] or link["text"]


def not_prose(text: str, *, may_be_signed: bool) -> Iterator[Edit]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    lines = [line[:_LONGEST_JUDGED].rstrip() for line in lines]
    left_out = {*_fenced(lines), *(_signature(lines) if may_be_signed else ())}
    for is_written, numbers in groupby(range(len(lines)), lambda number: bool(lines[number])):
        left_out.update(_within_paragraph(lines, list(numbers)) if is_written else ())
    for number in sorted(left_out):
        yield starts[number], starts[number + 1] - 1, ""


def _fenced(lines: list[str]) -> Iterator[int]:
    """A fence that is never closed hides nothing."""
    opened: tuple[int, str] | None = None
    for number, line in enumerate(lines):
        if opened and line.endswith(opened[1]):
            yield from range(opened[0], number + 1)
            opened = None
        elif not opened and (fence := _FENCE.fullmatch(line)):
            opened = number, fence[1]


def _within_paragraph(lines: list[str], numbers: list[int]) -> Iterator[int]:
    code = {number for number in numbers if pattern("code", "output").search(lines[number])}
    is_listing = 2 * len(code) > len(numbers)
    is_footer, is_mid_sentence = False, False
    for number in numbers:
        line = lines[number]
        is_footer = is_footer or bool(pattern("footer").match(line.lstrip()))
        # Without one of its lines, a wrapped sentence might say something else.
        is_code = (is_listing and not _BULLET.match(line)) or (number in code and not is_mid_sentence)
        if is_footer or is_code or pattern("output").search(line) or pattern("pointer").fullmatch(line):
            yield number
        else:
            is_mid_sentence = not line.endswith((".", ":", "!", "?"))


def _signature(lines: list[str]) -> Iterator[int]:
    """The last lines, below "--" or "Regards,". A postscript is no part of it."""
    written = [number for number, line in enumerate(lines) if line][1:]
    is_below = was_sign_off = False
    for number in written[-_LONGEST_SIGNATURE:]:
        line = lines[number].strip()
        is_sign_off = bool(pattern("sign_off").fullmatch(line.rstrip(",.!")))
        # After "Thanks," a sentence shows that the mail goes on.
        goes_on = _POSTSCRIPT.match(line) or _FIRST_PERSON.search(line) or (was_sign_off and line.count(" ") > 3)
        is_below, was_sign_off = is_sign_off or line == "--" or (is_below and not goes_on), is_sign_off
        if is_below:
            yield number
