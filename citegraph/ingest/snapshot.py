"""Sources that export everything each time. A row that an export leaves out leaves the graph, and stays in the store.

One source may export several tables. A file succeeds the earlier exports that had its path, but for a date in it, or
with which it shares at least half of its records or of theirs. So the nightly `allergies.csv` never withdraws the rows
of `patients.csv`.
"""

import re
from datetime import UTC, date, datetime
from pathlib import Path

from citegraph.core.database import Row
from citegraph.ingest.admit import admit, drop_triples_that_needed, last_position, turn_away
from citegraph.ingest.report import IngestReport, Notice
from citegraph.ingest.staging import StagedFile
from citegraph.read import Problem, holds_records
from citegraph.read.delimited import ENDS_IN_QUOTES
from citegraph.read.table import TOO_MANY_CELLS
from citegraph.store import Session

_DAY = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?(0[1-9]|[12]\d|3[01])"
    r"(?:T\d[\d:-]*Z?|[_ -]\d\d(?:[-:.]\d\d){1,2})?"  # The time of day, where it cannot be the number of a part.
)

# An export may withdraw a few protected facts unasked: this share of its table's, within these bounds.
_ROUTINE_SHARE, _ALWAYS_ROUTINE, _MOST_ROUTINE = 0.1, 2, 50


def age(file: StagedFile) -> tuple[date, int]:
    return _named_day(file.arrival.path) or date.min, file.modified_ns


def admit_snapshot(session: Session, file: StagedFile, report: IngestReport) -> None:
    arrival = file.arrival
    if file.problems and not file.episodes:
        return
    path = str(arrival.label)
    if holds_records(arrival.path, session.config.source(arrival.source)):
        path = _DAY.sub("<day>", path)
    path_id = session.value("SELECT opaque_id(?)", [f"{arrival.source}\n{arrival.options.namespace}\n{path}"])
    script = Path(__file__).with_name("snapshot.sql")
    session.run(script, file_number=file.number, path_id=path_id, has_bad_rows=bool(file.problems))
    export = {
        "path_id": path_id,
        "named_day": _named_day(arrival.path),
        "modified_at": datetime.fromtimestamp(file.modified_ns / 1e9, UTC),
        "ends_mid_line": _ends_mid_line(arrival.path),
    }
    earlier = session.rows("FROM earlier_exports ORDER BY records DESC")
    if cause := _age_refusal(session, export, earlier) or _confirmation_needed(session, file, export, earlier):
        file.problems, file.episodes = [Problem(cause)], 0
        report.problems.append(Notice(str(arrival.label), cause))
        report.files_read -= 1
        if arrival.in_inbox:
            turn_away(session, file)
        return

    admit(session, [file], report)
    if file.problems:
        # A row that couldn't be read would look just like one that is missing.
        report.skipped.append(Notice(str(arrival.label), "has bad rows, so no missing row was withdrawn"))
    else:
        withdrawals = "SELECT *, false AS stands, ? AS position, session_time() AS changed_at FROM missing"
        report.withdrawn += session.append("revisions", withdrawals, [last_position(session) + 1])
        drop_triples_that_needed(session, "missing")
    _remember(session, export | {"table_id": earlier[0]["table_id"] if earlier else file.digest[:20]})


def _ends_mid_line(path: Path) -> bool | None:
    """None for anything but delimited text: other formats show a cut by failing to parse."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return None
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 4))
        return not stream.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def _named_day(path: Path) -> date | None:
    found = _DAY.search(path.name) or _DAY.search(path.parent.name)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def _age_refusal(session: Session, export: Row, earlier: list[Row]) -> str | None:
    for last in earlier:
        is_another_day = export["named_day"] and last["named_day"] not in (None, export["named_day"])
        clock = "named_day" if is_another_day else "modified_at"
        if export[clock] < last[clock]:
            by = "the date in its name" if clock == "named_day" else "its modification time"
            return f"this snapshot is older than the last, by {by}: {export[clock]} against {last[clock]}"
    if session.value("FROM goes_back_in_time"):
        return "this snapshot is older than the last: its rows have earlier dates than those that they would replace"
    return None


def _confirmation_needed(session: Session, file: StagedFile, export: Row, earlier: list[Row]) -> str | None:
    arrival = file.arrival
    if arrival.options.confirm:
        return None
    doubt = _cut_short(session, file, export, earlier) or _shrunk(session, file, earlier) or _withdraws_many(session)
    again = f"this file's path in rejected/{arrival.source}/" if arrival.in_inbox else "the same path and options"
    return doubt and f"{doubt}. Nothing was changed. If it is right, run `citegraph build --confirm` with {again}"


def _cut_short(session: Session, file: StagedFile, export: Row, earlier: list[Row]) -> str | None:
    """A last line with no line end is valid CSV, so that takes a second sign."""
    last_problem = file.last_problem.cause if file.last_problem else ""
    if last_problem.startswith(ENDS_IN_QUOTES):
        return "this snapshot is cut short: it ends inside a quoted cell"
    if not export["ends_mid_line"]:
        return None
    last_row = session.rows("FROM last_row")
    ended_whole = any(last["ends_mid_line"] is False for last in earlier)
    is_broken_off = last_problem and not last_problem.endswith(TOO_MANY_CELLS)
    if is_broken_off or any(row["is_truncated"] or (ended_whole and row["changes_table"]) for row in last_row):
        return "this snapshot is cut short: it ends in the middle of a row"
    return None


def _withdraws_many(session: Session) -> str | None:
    [facts] = session.rows("FROM protected_facts")
    if facts["lost"] <= max(_ALWAYS_ROUTINE, min(_MOST_ROUTINE, facts["held"] * _ROUTINE_SHARE)):
        return None
    return (
        f"this snapshot would withdraw {facts['lost']:,} of its table's {facts['held']:,} protected facts "
        f"({facts['predicates']}), so it waits for a person"
    )


def _shrunk(session: Session, file: StagedFile, earlier: list[Row]) -> str | None:
    source = file.arrival.source
    had, has = sum(last["records"] for last in earlier), file.episodes + len(file.problems)
    if has < had * session.config.source(source).least_snapshot_share:
        return (
            f"this snapshot is much smaller than the last: {has} rows against {had}, "
            f"which is under sources.{source}.least_snapshot_share, so it may be cut short"
        )
    return None


def _remember(session: Session, export: Row) -> None:
    session.db.execute(
        """CREATE OR REPLACE TEMP TABLE moved AS
        SELECT DISTINCT record_id, $1 AS table_id FROM arrived WHERE verdict = 'admitted'
        EXCEPT SELECT record_id, table_id FROM snapshot_records""",
        [export["table_id"]],
    )
    session.delete("snapshot_records", "record_id IN (SELECT record_id FROM moved)")
    session.append("snapshot_records", "FROM moved")
    session.delete("snapshots", "table_id = ?", [export["table_id"]])
    session.append_rows("snapshots", [export])
