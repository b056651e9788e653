"""Looking for text in every file of a data folder. A search of raw bytes proves nothing, so each file is decoded."""

import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import duckdb

from citegraph import database
from citegraph.config.mapping import ReadingConfig
from citegraph.database import literal
from citegraph.erase.names import unaccented
from citegraph.errors import CitegraphError
from citegraph.read import read_file
from citegraph.records import Episode
from citegraph.store import DataFolder

_CHUNK_BYTES = 8_000_000
_OVERLAP_BYTES = 40_000
_ENCODINGS = ("utf-8", "cp1252", "utf-16-le", "utf-16-be")
_ESCAPE = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt\"]")
_LONGEST_TEXT = 5_000


def find_text(folder: DataFolder, text: str) -> list[str]:
    """The files whose name or content holds the text, whatever its case, accents or line breaks."""
    if not (wanted := _folded(text).strip()) or len(text) > _LONGEST_TEXT:
        raise CitegraphError(f"The text to look for must have between 1 and {_LONGEST_TEXT:,} characters.")
    found = []
    for path in sorted(folder.root.rglob("*")):
        name = str(path.relative_to(folder.root))
        with suppress(FileNotFoundError):  # Dagster's own files come and go.
            if wanted in _folded(name) or (path.is_file() and not path.is_symlink() and _holds(path, text, wanted)):
                found.append(name)
    return found


def texts_of(path: Path) -> Iterator[str]:
    """Every way of reading a file that is not one of our databases."""
    yield from _raw_texts(path)
    if zipfile.is_zipfile(path):
        # A damaged archive has had its bytes searched, which is all that can be done.
        with suppress(zipfile.BadZipFile, zlib.error, RuntimeError), zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                with archive.open(member) as file:
                    yield member.filename + "\n" + file.read(_CHUNK_BYTES * 8).decode(errors="replace")
    if path.suffix.lower() not in (".jsonl", ".txt", ".md"):
        for reading in read_file(path, ReadingConfig()):
            if isinstance(reading, Episode):
                yield unescaped(reading.model_dump_json(exclude_none=True, exclude={"place"}))


def unescaped(text: str) -> str:
    """JSON may spell a name as `Zo\\u00eb`. The text need not be valid JSON: a rejected line isn't."""

    def decode(escape: re.Match[str]) -> str:
        digits = "".join(re.findall(r"u([0-9a-fA-F]{4})", escape[0]))
        return bytes.fromhex(digits).decode("utf-16-be", "replace") if digits else '"' if '"' in escape[0] else " "

    return _ESCAPE.sub(decode, text) if "\\" in text else text


def _holds(path: Path, text: str, wanted: str) -> bool:
    with path.open("rb") as file:
        head = file.read(16)
    if head.startswith(b"PAR1") or head[8:12] == b"DUCK":
        return _bytes_hold(path, text) or _tables_hold(path, text, is_parquet=head.startswith(b"PAR1"))
    if head.startswith(b"SQLite format 3"):
        return any(wanted in _folded(each) for texts in (_raw_texts(path), _sqlite_texts(path)) for each in texts)
    return any(wanted in _folded(each) for each in texts_of(path))


def _bytes_hold(path: Path, text: str) -> bool:
    """Finds what a database no longer shows and has not overwritten."""
    return any(text.encode().lower() in chunk.lower() for chunk in _chunks(path))


def _tables_hold(path: Path, text: str, is_parquet: bool) -> bool:
    fold = r"regexp_replace(lower(strip_accents({})), '\s+', ' ', 'g')".format
    with database.connect() as db:
        try:
            if is_parquet:
                relations = [database.parquet_scan([path])]
            else:
                db.execute(f"ATTACH {literal(path)} AS scanned (READ_ONLY)")
                listing = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'scanned'"
                relations = [f'scanned."{name}"' for name in database.column(db, listing)]
            for relation in relations:
                for name, kind, *_ in db.execute(f"DESCRIBE FROM {relation}").fetchall():
                    if "VARCHAR" not in kind:
                        continue
                    cell = '"{}"'.format(name.replace('"', '""'))
                    # A list or map is cast to text with its quotes escaped.
                    as_text = cell if kind == "VARCHAR" else rf"replace({cell}::VARCHAR, '\''', '''')"
                    query = f"SELECT true FROM {relation} WHERE contains({fold(as_text)}, {fold('$1')}) LIMIT 1"
                    if database.value(db, query, [text.strip()]):
                        return True
        except duckdb.Error:
            raise CitegraphError(f"{path} can't be decoded, so nothing can be shown to be absent from it.") from None
    return False


def _sqlite_texts(path: Path) -> Iterator[str]:
    """Dagster keeps its events as JSON, and its snapshots compressed."""
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in db.execute(f'SELECT * FROM "{table}"'):
                for cell in row:
                    if isinstance(cell, bytes):
                        with suppress(zlib.error):
                            cell = zlib.decompress(cell)
                        yield unescaped(cell.decode(errors="replace"))
                    elif isinstance(cell, str):
                        yield unescaped(cell)


def _raw_texts(path: Path) -> Iterator[str]:
    for chunk in _chunks(path):
        for encoding in _ENCODINGS[: 4 if b"\0" in chunk else 1 if chunk.isascii() else 2]:
            yield unescaped(chunk.decode(encoding, errors="replace"))


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        tail = b""
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            yield tail + chunk
            tail = chunk[-_OVERLAP_BYTES:]


def _folded(text: str) -> str:
    return re.sub(r"\s+", " ", (text if text.isascii() else unaccented(text)).lower())
