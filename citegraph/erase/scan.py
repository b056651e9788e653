"""Looking for text in every file of a data folder. A search of raw bytes proves nothing, so each file is decoded."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

import duckdb

from citegraph.core import database
from citegraph.core.database import literal
from citegraph.core.errors import CitegraphError
from citegraph.core.names import define_name_key, name_key
from citegraph.read.raw_text import chunks, raw_texts, texts_of, unescaped
from citegraph.store import DataFolder

_LONGEST_TEXT = 5_000


def find_text(folder: DataFolder, text: str) -> list[str]:
    """The files whose name or content holds the text, whatever its case, accents or line breaks."""
    if not (wanted := name_key(text)) or len(text) > _LONGEST_TEXT:
        raise CitegraphError(f"The text to look for must have between 1 and {_LONGEST_TEXT:,} characters.")
    found, pattern = [], _pattern(wanted)
    with database.connect() as db:
        define_name_key(db)
        for path in sorted(folder.root.rglob("*")):
            name, is_plain = str(path.relative_to(folder.root)), path.is_file() and not path.is_symlink()
            with suppress(FileNotFoundError):  # Dagster's own files come and go.
                if re.search(pattern, name_key(name)) or (is_plain and _holds(db, path, text, pattern)):
                    found.append(name)
    return found


def _pattern(wanted: str) -> str:
    """Any large store has "ida" in an opaque id, and "40417" in a digest. DuckDB reads this too."""
    if re.fullmatch(r"\d{1,7}", wanted):
        return rf"(?:^|[^0-9a-f])[a-f]{{0,3}}0*{wanted}[a-f]?(?:$|[^0-9a-f])"
    return rf"(?:^|[^0-9a-z]){wanted}(?:$|[^0-9a-z])" if re.fullmatch("[a-z]{1,4}", wanted) else re.escape(wanted)


def _holds(db: database.Connection, path: Path, text: str, pattern: str) -> bool:
    is_short = pattern != re.escape(name_key(text))
    with path.open("rb") as file:
        head = file.read(16)
        file.seek(0)
        if head.startswith(b"PAR1") or head[8:12] == b"DUCK":
            # The bytes hold what a database no longer shows and has not overwritten.
            in_bytes = not is_short and any(text.encode().lower() in chunk.lower() for chunk in chunks(file))
            return in_bytes or _tables_hold(db, path, pattern, is_parquet=head.startswith(b"PAR1"))
        is_sqlite = head.startswith(b"SQLite format 3")
        texts = chain(raw_texts(file), _sqlite_texts(path)) if is_sqlite else texts_of(path)
        return any(re.search(pattern, name_key(each)) for each in texts)


def _tables_hold(db: database.Connection, path: Path, pattern: str, is_parquet: bool) -> bool:
    try:
        if is_parquet:
            return _relations_hold(db, [database.parquet_scan([path])], pattern)
        db.execute(f"DETACH DATABASE IF EXISTS scanned; ATTACH {literal(path)} AS scanned (READ_ONLY)")
        names = db.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'scanned'")
        return _relations_hold(db, [f'scanned."{schema}"."{name}"' for schema, name in names.fetchall()], pattern)
    except duckdb.Error:
        raise CitegraphError(f"{path} can't be decoded, so nothing can be shown to be absent from it.") from None


def _relations_hold(db: database.Connection, relations: list[str], pattern: str) -> bool:
    """In one query, since planning `name_key` takes longer than reading a small table."""
    texts = " UNION ALL ".join(filter(None, (_texts_in(db, relation) for relation in relations)))
    query = f"SELECT true FROM ({texts}) WHERE regexp_matches(name_key(text), $1) LIMIT 1"
    return bool(texts and database.value(db, query, [pattern]))


def _texts_in(db: database.Connection, relation: str) -> str | None:
    cells = []
    for name, kind, *_ in db.execute(f"DESCRIBE FROM {relation}").fetchall():
        if "VARCHAR" in kind:
            cell = '"{}"'.format(name.replace('"', '""'))
            # A list or map is cast to text with its quotes escaped.
            cells.append(cell if kind == "VARCHAR" else rf"replace({cell}::VARCHAR, '\''', '''')")
    return f"SELECT unnest([{', '.join(cells)}]) AS text FROM {relation}" if cells else None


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
