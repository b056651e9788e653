"""Looking for text in every file of a data folder. A search of raw bytes proves nothing, so each file is decoded."""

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
    found = []
    for path in sorted(folder.root.rglob("*")):
        name = str(path.relative_to(folder.root))
        with suppress(FileNotFoundError):  # Dagster's own files come and go.
            if wanted in name_key(name) or (path.is_file() and not path.is_symlink() and _holds(path, text, wanted)):
                found.append(name)
    return found


def _holds(path: Path, text: str, wanted: str) -> bool:
    with path.open("rb") as file:
        head = file.read(16)
        file.seek(0)
        if head.startswith(b"PAR1") or head[8:12] == b"DUCK":
            # The bytes hold what a database no longer shows and has not overwritten.
            in_bytes = any(text.encode().lower() in chunk.lower() for chunk in chunks(file))
            return in_bytes or _tables_hold(path, wanted, is_parquet=head.startswith(b"PAR1"))
        is_sqlite = head.startswith(b"SQLite format 3")
        texts = chain(raw_texts(file), _sqlite_texts(path)) if is_sqlite else texts_of(path)
        return any(wanted in name_key(each) for each in texts)


def _tables_hold(path: Path, wanted: str, is_parquet: bool) -> bool:
    with database.connect() as db:
        define_name_key(db)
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
                    query = f"SELECT true FROM {relation} WHERE contains(name_key({as_text}), $1) LIMIT 1"
                    if database.value(db, query, [wanted]):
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
