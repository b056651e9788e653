"""A user's own SQL. The graph is attached read-only, but DuckDB would still write other files."""

import re
from itertools import pairwise

import duckdb
from duckdb import StatementType

from citegraph.core import database
from citegraph.core.database import Connection, Parameters, Row
from citegraph.core.errors import CitegraphError

# A PIVOT is a MULTI.
_READS = (StatementType.SELECT, StatementType.MULTI, StatementType.CALL)
_EXPLAIN = re.compile(r"\A\s*explain\s+(analy[sz]e\b|\([\w\s,]*\))?", re.IGNORECASE)
_TOKEN = re.compile(rb'"?(\w+|.)', re.DOTALL)
# Functions that write logs and profiles, or that run a string.
_WRITING_CALL = re.compile(rb"enable_\w+|query|json_execute_serialized_sql|\w+_external_resource\w*")


def run_query(db: Connection, query: str, parameters: Parameters) -> list[Row]:
    try:
        if not _only_reads(db, query):
            raise CitegraphError("SQL is read-only here: a query may change no table, file or setting.")
        return database.rows(db, query, parameters)
    except duckdb.Error as error:
        raise CitegraphError(str(error)) from None


def _only_reads(db: Connection, query: str) -> bool:
    """A COPY may also stand within a query's WITH."""
    query = _EXPLAIN.sub("", query)
    if not (statements := db.extract_statements(query)):
        raise CitegraphError("The query is empty.")
    text = query.encode().lower()
    tokens = [found[1] for start, _ in duckdb.tokenize(query) if (found := _TOKEN.match(text, start))]
    return all(each.type in _READS for each in statements) and not any(
        (token in (b"(", b";") and after == b"copy") or (after == b"(" and _WRITING_CALL.fullmatch(token))
        for token, after in pairwise([b";", *tokens])
    )
