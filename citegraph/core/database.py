"""DuckDB as every part of citegraph uses it: in UTC, offline, with bound values."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection
Parameters = Sequence[Any] | Mapping[str, Any] | None
Row = dict[str, Any]

_parsed: dict[Path, list[duckdb.Statement]] = {}


def connect(spill: Path | None = None) -> Connection:
    """An in-memory database. Spill files hold data, so without a folder for them there are none."""
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "temp_directory": str(spill or ""),
            "python_enable_replacements": False,
        }
    )
    db.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return db


def cursor(db: Connection) -> Connection:
    """Another connection to the same databases, with temporary tables and variables of its own."""
    return db.cursor().execute("SET enable_progress_bar = false")


def literal(text: str | Path) -> str:
    """A quoted string, for the few statements that take no bound value: ATTACH, COPY, COMMENT, CREATE VIEW."""
    return "'" + str(text).replace("'", "''") + "'"


def parquet_scan(paths: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(literal, paths))}], hive_partitioning = false)"


def run_script(db: Connection, script: Path) -> int:
    """Returns how many rows its last statement wrote. A process parses each file once."""
    if script not in _parsed:
        _parsed[script] = db.extract_statements(script.read_text("utf-8"))
    for statement in _parsed[script]:
        db.execute(statement)
    return int((db.fetchone() or [0])[0])


def rows(db: Connection, query: str, parameters: Parameters = None) -> list[Row]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def column(db: Connection, query: str, parameters: Parameters = None) -> list[Any]:
    return [row[0] for row in db.execute(query, parameters).fetchall()]


def value(db: Connection, query: str, parameters: Parameters = None) -> Any:
    """The first column of the first row, or None if there is no row."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None
