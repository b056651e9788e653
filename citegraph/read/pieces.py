"""A file as the records that it is made of, byte for byte, so that one can be taken out and the rest left as it was.

A piece is a line of JSON Lines, a row of CSV, Excel or Parquet, an item of a JSON list or bundle, or one mail.
Of a transcript it is a cue that can't be read, or a run of those that can: a turn may start and end within a cue.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.read import Problem, limits
from citegraph.read.decoding import decode, encoding_of
from citegraph.read.delimited import row_lengths
from citegraph.read.file import File
from citegraph.read.formats import CHAT_EXPORT, format_of
from citegraph.read.guard import as_errors, guarded
from citegraph.read.json_records import LINE_SUFFIXES, is_lines, wrapped_lists
from citegraph.read.mail import is_outlook, is_separator, mail_bytes
from citegraph.read.parquet import keep_rows, parquet_tables
from citegraph.read.raw_text import unescaped
from citegraph.read.table import Row
from citegraph.read.workbook import empty_rows, workbook_rows

READ_CUES = "read"
"""The key of all that was read of a transcript."""

_TIME_CODE = re.compile(r"\d\d:\d\d:\d\d")
_SIGNATURE = re.compile(r"[\s\xef\xbb\xbf\ufeff]*(?:WEBVTT)?")
_CUE = re.compile(r"(?s)\s*.+?(?=\r?\n[ \t\r]*\n|\Z)")
_OWNED_RESOURCE = re.compile(rb'"(?:subject|patient|beneficiary|for)"\s*:\s*\{')
_PLACE = re.compile(r'(?:sheet "(.*?)", )?.*?\b(?:line|row|record|entry|message|conversation) (\d+)')
_OWN_PLACE = re.compile(r'"place"\s*:')
_GAP = re.compile(r"[\s,\xef\xbb\xbf\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


class Piece(NamedTuple):
    key: str
    """As `key_of` gives it for its episodes. Empty for what lies between records, and "?" if it can't be told."""
    content: bytes
    encoding: str = "utf-8"
    is_sound: bool = True
    """False for the damaged end of a file, which may be many records."""

    @property
    def text(self) -> str:
        """For searching. One line may be in another encoding than the rest."""
        readings = (self.content.decode(encoding, "replace") for encoding in (self.encoding, "utf-8", "cp1252"))
        return unescaped("\n".join(dict.fromkeys(readings)))


def key_of(place: str | None) -> str | None:
    """The piece that a place such as "message 2, attachment" lies in."""
    if _TIME_CODE.match(place or ""):
        return READ_CUES
    found = _PLACE.match(place or "")
    return "/".join(filter(None, found.groups())) if found else None


def kind_of(path: Path) -> str | None:
    """lines, json, rows, workbook, parquet, cues, mail or mailbox. None if it can't be taken apart."""
    file, suffix = File(path, ReadingConfig()), path.suffix.lower()
    with suppress(CitegraphError), as_errors("a file"):
        if suffix not in (".json", *LINE_SUFFIXES):
            return format_of(file).pieces
        is_chat = suffix == ".json" and format_of(file).reader == CHAT_EXPORT
        if not is_chat or decode(file.head()).lstrip().startswith("["):  # One chat alone is no list of records.
            return "lines" if is_lines(file) else "json"
    return None


def pieces_of(path: Path) -> Iterator[Piece]:
    """Joined, they are the file, if it is text. Raises CitegraphError if it can't be taken apart."""
    file, kind = File(path, ReadingConfig()), kind_of(path)
    with as_errors("a file of records"):
        if kind is None:
            raise CitegraphError("not a list of records")
        if kind == "workbook":
            for sheet, number, cells in workbook_rows(file):
                yield Piece(f"{sheet}/{number}", "\t".join(cells).strip().encode())
        elif kind == "parquet":
            rows = (row for table in parquet_tables(file) for row in table.rows() if isinstance(row, Row))
            yield from (Piece(str(n), json.dumps(row.cells, default=str).encode()) for n, row in enumerate(rows, 1))
        elif kind == "mail" and is_outlook(file):
            yield Piece("1", mail_bytes(file))
        else:
            encoding, codec = _encodings(path)
            # Latin-1 gives each byte back as it was, whatever the file's real encoding.
            inner = "latin-1" if codec == "latin-1" else "utf-8"
            with path.open(encoding=codec, newline="") as lines:
                for key, text, is_sound in _SPLITTERS[kind](lines, file):
                    known = "?" if key and kind in ("lines", "json") and _OWN_PLACE.search(text) else key
                    yield Piece(known, text.encode(inner), encoding if codec == inner else inner, is_sound)


def personal_records(path: Path) -> Iterator[Piece]:
    """The pieces that could be someone's without giving an episode: no table's header, nor a FHIR Organization."""
    with suppress(CitegraphError):
        for piece in pieces_of(path) if kind_of(path) in ("lines", "json", "mailbox") else ():
            if piece.key and (b'"resourceType"' not in piece.content or _OWNED_RESOURCE.search(piece.content)):
                yield piece


def rewrite(path: Path, target: Path, change: Callable[[Piece], bytes | None]) -> int:
    """Write the file with each record as `change` gives it, or without it. Returns how many are left."""
    left, kind = 0, kind_of(path)
    if kind == "workbook":
        stays = {piece.key: change(piece) is not None for piece in pieces_of(path)}
        if gone := [key.rpartition("/") for key in stays if not stays[key]]:
            with as_errors("a workbook"):
                empty_rows(File(path, ReadingConfig()), target, [(sheet, int(number)) for sheet, _, number in gone])
        else:
            shutil.copyfile(path, target)
        return sum(stays.values())
    if kind == "parquet":
        kept = [change(piece) is not None for piece in pieces_of(path)]
        with as_errors("a Parquet file"):
            keep_rows(path, target, kept)
        return sum(kept)
    codec, gap = _encodings(path)[1], b""
    with target.open("w", encoding=codec, newline="") as written:
        for piece in pieces_of(path):
            if not piece.key and kind == "json" and piece.content.strip() == b",":
                gap = piece.content  # Only between two items that stay.
            elif (content := change(piece) if piece.key else piece.content) is not None:
                content = gap + content if piece.key and left else content
                written.write(content.decode("latin-1" if codec == "latin-1" else "utf-8"))
                left += bool(piece.key)
    return left


def _encodings(path: Path) -> tuple[str, str]:
    """The file's own, and one in which its lines can be found."""
    with path.open("rb") as stream:
        encoding = "utf-8" if is_outlook(File(path, ReadingConfig())) else encoding_of(stream)
    return encoding, encoding if encoding.lower().startswith("utf-16") else "latin-1"


Split = Iterator[tuple[str, str, bool]]


def _lines(lines: Iterator[str], _: File) -> Split:
    return ((str(number) if line.strip() else "", line, True) for number, line in enumerate(lines, 1))


def _rows(lines: Iterator[str], file: File) -> Split:
    for number, (length, is_sound) in enumerate(row_lengths(file), 1):
        # A quotation mark that is never closed takes in the rows after it.
        row = list(islice(lines, length))
        yield from ((str(number) if text.strip() else "", text, True) for text in (["".join(row)] if is_sound else row))


def _mail(lines: Iterator[str], file: File) -> Split:
    limits.refuse_over(file.size, limits.MESSAGE, "the mail")
    yield "1", "".join(lines), True


def _mailbox(lines: Iterator[str], _: File) -> Split:
    number, message = 0, list[str]()
    for line in lines:
        if is_separator(line.lstrip("\xef\xbb\xbf").encode(errors="replace")):
            yield str(number or ""), "".join(message), True
            number, message = number + 1, []
        message.append(line)
    yield str(number or ""), "".join(message), True


def _cues(lines: Iterator[str], file: File) -> Split:
    """Each cue has the blank line before it, so that the others stay apart when it goes."""
    limits.refuse_over(file.size, limits.RECORD, "the file")
    format = format_of(file)
    has_turns = any(isinstance(each, Episode) for each in guarded(format.read(file), format.name))
    text = "".join(lines)
    signature = found[0] if (found := _SIGNATURE.match(text)) else ""

    def is_read(cue: str) -> bool:
        alone = replace(file, attached=f"{'WEBVTT' * ('WEBVTT' in signature)}\n\n{cue.strip()}".encode())
        readings = list(guarded(format.read(alone), format.name)) if has_turns else []
        return bool(readings) and not any(isinstance(each, Problem) for each in readings)

    yield "", signature, True
    for are_read, cues in groupby(_CUE.findall(text, len(signature)), is_read):
        if are_read:
            yield READ_CUES, "".join(cues), False
        else:
            yield from (("unread" if cue.strip() else "", cue, True) for cue in cues)


def _items(lines: Iterator[str], file: File) -> Split:
    limits.refuse_over(file.size, limits.WHOLE_JSON, "the file")
    text, number = "".join(lines), 0
    at = _first_item(text)
    yield "", text[:at], True
    while (start := _after_gap(text, at)) < len(text) and text[start] != "]":
        yield "", text[at:start], True
        number += 1
        try:
            at = _DECODER.raw_decode(text, start)[1]
        except ValueError:
            yield str(number), text[start:], False
            return
        yield str(number), text[start:at], True
    yield "", text[at:], True


def _first_item(text: str) -> int:
    """Within the array, the bundle or the reply of an API. Otherwise the top-level values are the items."""
    start = _after_gap(text, 0)
    if text.startswith("[", start):
        return start + 1
    names = ["entry"] if re.search(r'"resourceType"\s*:\s*"Bundle"', text) else []
    with suppress(ValueError):  # A bundle that is cut short has its first entries.
        value, end = _DECODER.raw_decode(text, start)
        names = [] if text[end:].strip() else names if "resourceType" in value else list(wrapped_lists(value))
    opening = re.search(rf'"{re.escape(names[0])}"\s*:\s*\[', text) if len(names) == 1 else None
    return opening.end() if opening else start


def _after_gap(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at


_SPLITTERS = {"lines": _lines, "rows": _rows, "json": _items, "cues": _cues, "mail": _mail, "mailbox": _mailbox}
