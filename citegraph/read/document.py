"""Text and Markdown, and the one episode that any document becomes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, Section
from citegraph.read import limits
from citegraph.read.conversation_signs import IN_DOCUMENT, is_conversation
from citegraph.read.file import File, storable
from citegraph.read.guard import counted
from citegraph.read.hyphenation import mark_broken_words
from citegraph.read.interface import Mended, Reading
from citegraph.read.omissions import as_meant, as_written, count_struck, struck

_LONGEST_HEADING = 120
# Only headings and struck text need finding. A full parse would take a hundred times the text's size in memory.
_VERBATIM = r"""\A---\n(?s:.*?)^---$                         # front matter
    | ^\ {0,3}(?P<fence>```|~~~)[^`\n]*\n(?s:.*?)(?:^\ {0,3}(?P=fence)|\Z)  # code
"""
_HEADING = re.compile(
    rf"{_VERBATIM} | ^\ {{0,3}}\#{{1,6}}[\ \t]+(?P<hashed>.+) | ^(?P<underlined>\w.*)\n(?:=+|-{{2,}})\ *$",
    re.MULTILINE | re.VERBOSE,
)
_STRUCK = re.compile(
    rf"""{_VERBATIM} | `[^`\n]+` | \\~
    | (?P<struck>(?<!~)~~(?![\s~])(?:(?!~~|\n\ *\n)(?s:.))++(?<!\s)~~(?!~)
        | <(?P<tag>del|s|strike)(?:\ [^<>]*)?>(?:(?!</?(?P=tag)\b)(?s:.))*+</(?P=tag)>)""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
_DATE_KEYS = ("date", "created", "published")
_DATE_IN_NAME = re.compile(r"(?<![^\W_])((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?![^\W_])")


def read_text(file: File) -> Iterator[Reading]:
    [text] = mark_broken_words([file.text()])
    yield from _document(text, [], _date(file))


def read_markdown(file: File) -> Iterator[Reading]:
    text = _STRUCK.sub(lambda found: struck(found[0]) if found["struck"] else found[0], file.text())
    sections = [
        Section(start=found.start(), label=heading(title.rstrip(" #")))
        for found in _HEADING.finditer(text)
        if (title := found["hashed"] or found["underlined"])
    ]
    yield from _document(text, sections, _date(file, found[2] if (found := _FRONT_MATTER.match(text)) else ""))


def _date(file: File, front: str = "") -> datetime | None:
    """From the front matter, else from a name such as 2026-03-01.md or 2026-03-01-standup.docx."""
    dates = [date for key in _DATE_KEYS for date in re.findall(rf"(?im)^{key} *[:=] *[\"']?([^\"'#\n]+)", front)]
    # Further on in a name, a date may be anything: a birthday, a deadline.
    if named := _DATE_IN_NAME.match(file.path.stem):
        dates.append(f"{named[1]}-{named[3]}-{named[4]}")
    for date in dates:
        with suppress(ValueError):
            return parse_time(date, file.settings.date_order)
    return None


def heading(title: str) -> str:
    return f'heading "{" ".join(as_meant(title).split())[:_LONGEST_HEADING]}"'


def read_blocks(blocks: Iterable[tuple[str | None, str]], file: File) -> Iterator[Reading]:
    """A document of blocks, with an empty line between them. A block that has a label starts a section."""
    texts, sections, start = [], [], 0
    for label, text in blocks:
        if not text.strip():
            continue
        if label:
            sections.append(Section(start=start, label=storable(label)))
        texts.append(text)
        start += len(text) + 2
        limits.refuse_over(start, limits.RECORD, "its text")
    yield from _document("\n\n".join(texts), sections, _date(file))


def _document(marked: str, sections: list[Section], date: datetime | None) -> Iterator[Reading]:
    """`marked` has the marks of `omissions`."""
    if not marked.strip():
        raise CitegraphError("holds no text")
    written, meant = (_rendered(storable(marked), sections, render) for render in (as_written, as_meant))
    if meant == written:
        yield Episode(**meant, occurred_at=date)
    elif meant["content"].strip():
        yield Mended(**meant, occurred_at=date, as_written=written)
    if is_conversation(meant["content"]):
        yield IN_DOCUMENT
    yield from counted(Counter({"passages of struck text": count_struck(marked)}))


def _rendered(marked: str, sections: list[Section], render: Callable[[str], str]) -> dict[str, Any]:
    """The content and the sections. A section goes if none of it is left."""
    starts = [*(section.start for section in sections), len(marked)]
    texts, kept = [render(marked[: starts[0]])], []
    start = len(texts[0])
    for section, end in zip(sections, starts[1:], strict=True):
        if (text := render(marked[section.start : end])).strip():
            kept.append(Section(start=start, label=section.label))
            texts.append(text)
            start += len(text)
    return {"content": "".join(texts), "sections": kept or None}
