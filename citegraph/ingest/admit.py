"""From staged records to stored episodes: what is new, revised, unchanged, barred or expired."""

from pathlib import Path

from citegraph.ingest.expiry import spare_arrivals
from citegraph.ingest.participants import add_participants
from citegraph.ingest.report import IngestReport, Notice
from citegraph.ingest.staging import StagedFile
from citegraph.store import Session

_CHOSEN_COLUMNS = {"file_number": "INTEGER", "is_only_copy": "BOOLEAN"} | dict.fromkeys(
    ("file_id", "own_id", "file", "channel"), "VARCHAR"
)
_FURTHER_COPIES = "FROM arrived ANTI JOIN unseen USING (sequence) WHERE verdict = 'admitted' AND has_participants"


def admit(session: Session, files: list[StagedFile], report: IngestReport) -> None:
    if not files:
        return
    _judge(session, files)
    _count(session, files, report)
    # In this order, reading one namespace passes over most of a large file.
    order = (
        "ORDER BY namespace, position" if session.value("SELECT min(namespace) < max(namespace) FROM parsed") else ""
    )
    for partition in session.column("SELECT DISTINCT partition FROM new_partitions"):
        session.append("stored_episodes", f"FROM new_episodes WHERE partition = ? {order}", [partition])
        report.partitions.add(partition)
    if session.value(f"SELECT count(*) {_FURTHER_COPIES}"):
        copies = f"SELECT episode_id, participants FROM staged SEMI JOIN ({_FURTHER_COPIES}) USING (sequence)"
        add_participants(session, copies)
    session.append(
        "file_episodes",
        """SELECT DISTINCT file_id, episode_id
        FROM (SELECT own_id AS file_id, episode_id, verdict FROM arrived JOIN chosen_files USING (file_number))
        ANTI JOIN file_episodes USING (file_id, episode_id)
        WHERE verdict = 'admitted' AND file_id <> ''""",
    )
    changes = "SELECT *, true AS stands, session_time() AS changed_at FROM (FROM revised UNION ALL FROM restated)"
    if session.value(f"SELECT count(*) FROM ({changes})"):
        session.append("revisions", changes)
        drop_triples_that_needed(session, "superseded")


def report_clashes(session: Session, since: int, report: IngestReport) -> None:
    """Of the records stored after a position, those that stand beside an earlier one with their id."""
    if not session.value("SELECT count(id_variant) FROM assigned"):
        return
    clashes = """SELECT id, file, place FROM episodes
        WHERE whole_of(id) = ''
        QUALIFY position > ? AND position > min(position) OVER (PARTITION BY namespace, source, id)
        ORDER BY position"""
    for row in session.rows(clashes, [since]):
        cause = f"another person's record has the id {row['id']!r} too, so both stand"
        report.clashes.append(Notice(row["file"], cause, row["place"]))


def turn_away(session: Session, file: StagedFile) -> None:
    """A refused file will lie in `rejected/`, so tie it to the episodes that it holds, for erasure to find."""
    _judge(session, [file])
    file.barred = session.value("SELECT count(*) FROM arrived WHERE verdict = 'barred' OR is_uncut_copy")
    held = "SELECT episode_id FROM stored_episodes SEMI JOIN arrived USING (record_id)"
    links = f"SELECT $1 AS file_id, episode_id FROM ({held} UNION SELECT episode_id FROM arrived)"
    session.append("file_episodes", f"{links} EXCEPT SELECT file_id, episode_id FROM file_episodes", [file.file_id])


def _judge(session: Session, files: list[StagedFile]) -> None:
    chosen = [
        {
            "file_number": file.number,
            "file_id": file.file_id if _may_have_grown(session, file) else "",
            "is_only_copy": file.arrival.in_inbox or file.arrival.label is None,
            "own_id": file.file_id,
            "file": file.arrival.label,
            "channel": file.arrival.source,
        }
        for file in files
    ]
    session.load_rows("chosen_files", chosen, _CHOSEN_COLUMNS)
    spare_arrivals(session)
    session.load_rows("held_on_arrival", [], {"sequence": "BIGINT"})
    if session.manifest.rows("holds"):
        session.run(Path(__file__).with_name("held_on_arrival.sql"))
    session.run(Path(__file__).with_name("admit.sql"), position=last_position(session))


def _may_have_grown(session: Session, file: StagedFile) -> bool:
    """Such a file's old lines say nothing new. A snapshot, or a file handed over again, means every line anew."""
    return not file.arrival.in_inbox and session.config.source(file.arrival.source).mode != "snapshot"


def last_position(session: Session) -> int:
    positions = "SELECT position FROM stored_episodes UNION ALL SELECT position FROM revisions"
    return int(session.value(f"SELECT coalesce(max(position), 0) FROM ({positions})"))


def drop_triples_that_needed(session: Session, gone: str) -> int:
    """Drop the triples whose context is among the episodes of the table `gone`. Their episodes become pending."""
    session.db.execute(
        f"""CREATE OR REPLACE TEMP TABLE uprooted AS
        SELECT triple_id, episode_id
        FROM (SELECT triple_id, episode_id, unnest(context_ids) AS context_id FROM stored_triples)
        WHERE context_id IN (SELECT episode_id FROM {gone})"""
    )
    session.delete("extractions", "episode_id IN (SELECT episode_id FROM uprooted)")
    return session.delete("stored_triples", "triple_id IN (SELECT triple_id FROM uprooted)")


def _count(session: Session, files: list[StagedFile], report: IngestReport) -> None:
    by_number = {file.number: file for file in files}
    admitted = 0
    for row in session.rows(
        """SELECT file_number, count(*) FILTER (verdict = 'admitted' AND NOT is_uncut_copy) AS admitted,
            count(*) FILTER (verdict = 'barred' OR verdict = 'admitted' AND is_uncut_copy) AS barred,
            count(*) FILTER (verdict = 'expired') AS expired
        FROM arrived GROUP BY ALL"""
    ):
        file = by_number[row["file_number"]]
        file.barred, file.expired = row["barred"], row["expired"]
        report.barred += file.barred
        report.expired += file.expired
        admitted += row["admitted"]
    new = session.value(
        "SELECT count(DISTINCT record_id) FROM arrived ANTI JOIN earlier USING (record_id) WHERE verdict = 'admitted'"
    )
    revised = session.value("SELECT count(*) FROM revised")
    report.new += new
    report.revised += revised
    report.unchanged += max(0, admitted - new - revised)
