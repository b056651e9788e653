"""Text and Markdown, and the one episode that any document becomes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from citegraph.core.dates import parse_time
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode, Section
from citegraph.read import limits
from citegraph.read.file import File, storable

_LONGEST_HEADING = 120
# The text is kept as it is, so only headings need finding. A full parse would take a hundred times its size in memory.
_MARKDOWN = re.compile(
    r"""\A---\n(?s:.*?)^---$                                # front matter, which holds no heading
    | ^\ {0,3}(?P<fence>```|~~~)[^`\n]*\n(?s:.*?)(?:^\ {0,3}(?P=fence)|\Z)  # nor does code
    | ^\ {0,3}\#{1,6}[\ \t]+(?P<hashed>.+)
    | ^(?P<underlined>\w.*)\n(?:=+|-{2,})\ *$""",
    re.MULTILINE | re.VERBOSE,
)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
_DATE_KEYS = ("date", "created", "published")
_DATE_IN_NAME = re.compile(r"(?<![^\W_])((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?![^\W_])")


def read_text(file: File) -> Iterator[Episode]:
    yield _document(file.text(), [])


def read_markdown(file: File) -> Iterator[Episode]:
    text = file.text()
    sections = [
        Section(start=found.start(), label=heading(title.rstrip(" #")))
        for found in _MARKDOWN.finditer(text)
        if (title := found["hashed"] or found["underlined"])
    ]
    yield _document(text, sections).model_copy(update={"occurred_at": _date(text, file)})


def _date(text: str, file: File) -> datetime | None:
    """From the front matter, else from a name such as 2026-03-01.md or 2026-03-01-standup.md."""
    front = found[2] if (found := _FRONT_MATTER.match(text)) else ""
    dates = [date for key in _DATE_KEYS for date in re.findall(rf"(?im)^{key} *[:=] *[\"']?([^\"'#\n]+)", front)]
    # Further on in a name, a date may be anything: a birthday, a deadline.
    if named := _DATE_IN_NAME.match(file.path.stem):
        dates.append(f"{named[1]}-{named[3]}-{named[4]}")
    for date in dates:
        with suppress(ValueError):
            return parse_time(date, file.settings.date_order)
    return None


def heading(title: str) -> str:
    return f'heading "{" ".join(title.split())[:_LONGEST_HEADING]}"'


def join_blocks(blocks: Iterable[tuple[str | None, str]]) -> Episode:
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
    return _document("\n\n".join(texts), sections)


def _document(text: str, sections: list[Section]) -> Episode:
    if not text.strip():
        raise CitegraphError("holds no text")
    return Episode(content=storable(text), sections=sections or None)
