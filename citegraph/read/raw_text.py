"""Every way of reading a file as text. A search of raw bytes misses what is compressed, escaped or encoded."""

import bz2
import codecs
import gzip
import html
import json
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from email import message_from_bytes
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO, Any

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.errors import CitegraphError
from citegraph.core.records import Episode
from citegraph.read import Problem, is_document, mime, read_file
from citegraph.read.archives import is_encrypted, most_unpacked
from citegraph.read.guard import as_errors, silence
from citegraph.read.office import COMPOUND_FILE
from citegraph.read.omissions import as_written

MAIL_SUFFIXES = (".eml", ".msg", ".mbox", ".mbx")
STATED_NAMESPACE = re.compile(r'"namespace"\s*:\s*"([^"]+)"')
_CHUNK_BYTES = 8_000_000
_OVERLAP_BYTES = 40_000
_MEMBER_BYTES = 64_000_000
_MOST_NESTED = 4
_HEAD_BYTES = 65_536
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
_BINARY = re.compile(rb"[\x00-\x08]")
_SEALED = re.compile(rb"\A%PDF|-----BEGIN (PGP MESSAGE|AGE ENCRYPTED)")
_MARKUP_SUFFIXES = (".xml", ".html", ".htm", ".xhtml")
_TAG = re.compile(r"<[^<>]*+>")
_SPACING_TAG = re.compile(
    r"</?(?:\w+:)?(?:p|h\d?|br|line-break|tab|td|li|div|si|c|creator)\b[^<>]*+>|<text:s\b[^<>]*+>"
)
_ENCODINGS = ("utf-8", "cp1252", "utf-16-le", "utf-16-be")
_ESCAPE = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt\"]")
_QUOTE_MARKS = re.compile(r"^[> ]+", re.MULTILINE)
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, ValueError)


def texts_of(path: Path) -> Iterator[str]:
    yield from unpacked_texts(path)
    if path.suffix.lower() not in (".jsonl", ".txt", ".md"):
        for reading in read_file(path, ReadingConfig()):
            if isinstance(reading, Episode):
                yield unescaped(reading.model_dump_json(exclude_none=True, exclude={"place"}))


def unpacked_texts(path: Path) -> Iterator[str]:
    """Enough for a file whose episodes have been searched already: it finds what the readers leave out."""
    with path.open("rb") as file:
        yield from _unpacked(file, path.name, _MOST_NESTED)


def texts_in(content: bytes, name: str) -> Iterator[str]:
    return _unpacked(BytesIO(content), name, _MOST_NESTED)


def is_searchable(path: Path) -> bool:
    """False if it is or holds a picture, a recording, something encrypted or an archive of an unknown kind."""
    if is_document(path) or path.suffix.lower() in _WORKBOOK_SUFFIXES:
        faults = (each for each in read_file(path, ReadingConfig()) if isinstance(each, Problem) and not each.place)
        if not any(faults):
            return True
    with path.open("rb") as file:
        return _is_searchable(file, path.name, _MOST_NESTED)


def _is_searchable(file: IO[bytes], name: str, depth: int) -> bool:
    head, has_members = file.read(_HEAD_BYTES), False
    try:
        for inner_name, content in _members(file, name):
            has_members = True
            is_cut_short = not depth or len(content) >= _MEMBER_BYTES
            if is_cut_short or not _is_searchable(BytesIO(content), inner_name, depth - 1):
                return False
    except _DAMAGE:
        return False
    return not _SEALED.search(head) and (has_members or not _starts_binary(head))


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return _starts_binary(file.read(_HEAD_BYTES))


def _starts_binary(head: bytes) -> bool:
    return bool(_BINARY.search(head)) and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def raw_texts(file: IO[bytes]) -> Iterator[str]:
    for chunk in chunks(file):
        for encoding in _ENCODINGS[: 4 if b"\0" in chunk else 1 if chunk.isascii() else 2]:
            yield unescaped(chunk.decode(encoding, errors="replace"))


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    tail = b""
    for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
        yield tail + chunk
        tail = chunk[-_OVERLAP_BYTES:]


def unescaped(text: str) -> str:
    """JSON may spell a name as `Zo\\u00eb`. The text need not be valid JSON: a rejected line isn't."""

    def decode(escape: re.Match[str]) -> str:
        digits = "".join(re.findall(r"u([0-9a-fA-F]{4})", escape[0]))
        return bytes.fromhex(digits).decode("utf-16-be", "replace") if digits else '"' if '"' in escape[0] else " "

    return _ESCAPE.sub(decode, text) if "\\" in text else text


def _unpacked(file: IO[bytes], name: str, depth: int) -> Iterator[str]:
    yield from raw_texts(file)
    with suppress(CitegraphError), as_errors("a document"):
        yield from _document_texts(file, name)
    # A damaged container has had its bytes searched, which is all that can be done.
    with suppress(*_DAMAGE):
        for inner_name, content in _members(file, name) if depth else ():
            yield inner_name
            yield from _unpacked(BytesIO(content), inner_name, depth - 1)


def _document_texts(file: IO[bytes], name: str) -> Iterator[str]:
    """With what no episode holds, such as struck text, though markup or compression breaks up its words."""
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    if name.lower().endswith(_MARKUP_SUFFIXES):
        for text in raw_texts(file):
            yield html.unescape(_TAG.sub("", _SPACING_TAG.sub(" ", text)))
    elif head.startswith(rb"{\rtf"):
        from citegraph.read.richtext import all_text

        yield all_text(file.read())
    elif head.startswith(b"%PDF"):
        from pypdf import PdfReader

        silence("pypdf")
        for page in PdfReader(file).pages:
            yield (text := page.extract_text())
            yield text.replace("-\n", "")


def _members(file: IO[bytes], name: str) -> Iterator[tuple[str, bytes]]:
    """The name, if any, and the bytes of each thing that a file contains."""
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    if head.startswith(b"PK"):
        yield from _zip_members(file)
    elif opener := next((opener for mark, opener in _COMPRESSED.items() if head.startswith(mark)), None):
        with opener(file) as inner:
            yield PurePath(name).stem, inner.read(_MEMBER_BYTES)
    elif head.startswith(b"PAR1"):
        from pyarrow.parquet import ParquetFile

        for batch in ParquetFile(file).iter_batches():
            yield "", json.dumps(batch.to_pylist(), default=str).encode()
    elif head.startswith(COMPOUND_FILE) and name.lower().endswith(MAIL_SUFFIXES):
        from citegraph.read.outlook import as_mime

        with suppress(CitegraphError), as_errors("mail"):
            yield from _mail_parts(as_mime(file.read()))
    elif name.lower().endswith(MAIL_SUFFIXES) or head.startswith(b"From "):
        for message in re.split(rb"\n(?=From .*\d\d:\d\d)", file.read()):
            yield from _mail_parts(message.removeprefix(b"\xef\xbb\xbf").lstrip())


def _zip_members(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """What may stop the search comes last: a member that is encrypted, or takes it past the limit."""
    left = most_unpacked(file.seek(0, os.SEEK_END))
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda each: (is_encrypted(each), each.file_size)):
            if left <= 0:
                raise ValueError("past the limit")
            left -= member.file_size
            with archive.open(member) as inner:
                yield member.filename, inner.read(_MEMBER_BYTES)


def _mail_parts(message: bytes) -> Iterator[tuple[str, bytes]]:
    """Also what no episode holds: the recipients, the history that a reply quotes, attachments of any type."""
    for part in message_from_bytes(message).walk():
        yield "", "\n".join(mime.words(str(value)) for value in part.values()).encode(errors="replace")
        if part.is_multipart():
            continue
        if mime.is_body(part):
            with suppress(CitegraphError):  # Encrypted.
                yield "", _QUOTE_MARKS.sub("", mime.body_text(part, as_written)).encode(errors="replace")
        else:
            yield part.get_filename(""), mime.payload(part)
