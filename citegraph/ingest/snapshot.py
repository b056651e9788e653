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
from citegraph.store import Session

_DAY = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?(0[1-9]|[12]\d|3[01])"
    r"(?:T\d[\d:-]*Z?|[_ -]\d\d(?:[-:.]\d\d){1,2})?"  # The time of day, where it cannot be the number of a part.
)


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
    session.run(Path(__file__).with_name("snapshot.sql"), file_number=file.number, path_id=path_id)
    export = {
        "path_id": path_id,
        "named_day": _named_day(arrival.path),
        "modified_at": datetime.fromtimestamp(file.modified_ns / 1e9, UTC),
    }
    earlier = session.rows("FROM earlier_exports ORDER BY records DESC")
    if cause := _refusal(session, file, export, earlier):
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


def _named_day(path: Path) -> date | None:
    found = _DAY.search(path.name) or _DAY.search(path.parent.name)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def _refusal(session: Session, file: StagedFile, export: Row, earlier: list[Row]) -> str | None:
    for last in earlier:
        is_another_day = export["named_day"] and last["named_day"] not in (None, export["named_day"])
        clock = "named_day" if is_another_day else "modified_at"
        if export[clock] < last[clock]:
            by = "the date in its name" if clock == "named_day" else "its modification time"
            return f"this snapshot is older than the last, by {by}: {export[clock]} against {last[clock]}"
    if session.value("FROM goes_back_in_time"):
        return "this snapshot is older than the last: its rows have earlier dates than those that they would replace"
    source = file.arrival.source
    had, has = sum(last["records"] for last in earlier), file.episodes + len(file.problems)
    if has < had * session.config.source(source).least_snapshot_share:
        return (
            f"this snapshot is much smaller than the last: {has} rows against {had}. "
            f"If it is whole, lower sources.{source}.least_snapshot_share"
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
