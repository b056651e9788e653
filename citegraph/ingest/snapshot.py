"""Sources that export everything each time. A row that an export leaves out leaves the graph, and stays in the store.

One source may export several tables. A file succeeds the earlier exports that had its path, or with which it shares
at least half of its records or of theirs. So the nightly `allergies.csv` never withdraws the rows of `patients.csv`.
"""

from datetime import UTC, datetime
from pathlib import Path

from citegraph.database import Row
from citegraph.ingest.admit import admit, drop_triples_that_needed, last_position
from citegraph.ingest.report import IngestReport, Notice
from citegraph.ingest.staging import StagedFile
from citegraph.read.interface import Problem
from citegraph.store import Session


def admit_snapshot(session: Session, file: StagedFile, report: IngestReport) -> None:
    arrival = file.arrival
    if file.problems and not file.episodes:
        return
    path_id = session.value("SELECT opaque_id(?)", [f"{arrival.source}\n{arrival.options.namespace}\n{arrival.label}"])
    session.run(Path(__file__).with_name("snapshot.sql"), file_number=file.number, path_id=path_id)
    export = {
        "path_id": path_id,
        "named_day": file.named_day(),
        "modified_at": datetime.fromtimestamp(file.modified_ns / 1e9, UTC),
    }
    earlier = session.rows("FROM earlier_exports ORDER BY records DESC")
    if cause := _refusal(session, file, export, earlier):
        file.problems, file.episodes = [Problem(cause)], 0
        report.problems.append(Notice(str(arrival.label), cause))
        report.files_read -= 1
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


def _refusal(session: Session, file: StagedFile, export: Row, earlier: list[Row]) -> str | None:
    for last in earlier:
        clock = "named_day" if export["named_day"] and last["named_day"] else "modified_at"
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
