"""Dropping the rows of the episodes in the session's table `erased`, from every kept table."""

from pathlib import Path

from citegraph.ingest.admit import drop_triples_that_needed
from citegraph.ingest.record_ids import define_party_keys
from citegraph.store import Session
from citegraph.store.catalog import tables

_CONDITIONS = {
    "episode_id": "episode_id IN (SELECT episode_id FROM erased)",
    "episode_ids": "list_has_any(episode_ids, (SELECT list(episode_id) FROM erased))",
    "record_id": "record_id IN (SELECT record_id FROM erased_records)",
}


def drop_rows(session: Session) -> None:
    """A table is reached by what its declaration says, so a new table needs no code here."""
    define_party_keys(session)
    session.run(Path(__file__).with_name("drop.sql"))
    session.append("tombstones", "FROM new_tombstones")
    session.append("erasing", "SELECT DISTINCT episode_id AS erased_id FROM erased")
    if session.value("SELECT count(*) FROM recounted_files"):
        session.delete("read_files", "file_id IN (SELECT file_id FROM recounted_files)")
        session.append("read_files", "FROM recounted_files")
    if session.manifest.rows("marks"):
        session.append("marks", Path(__file__).with_name("inherited_marks.sql").read_text("utf-8"))
    if session.manifest.rows("rejected_claims"):
        session.append("marks", Path(__file__).with_name("rejected_marks.sql").read_text("utf-8"))
    drop_triples_that_needed(session, "erased")
    session.delete("revisions", _CONDITIONS["episode_id"])
    for table in tables().values():
        if table.kind == "kept" and (condition := _CONDITIONS.get(str(table.erased_by))):
            session.delete(table.name, condition)
    _unname_exports(session)


def _unname_exports(session: Session) -> None:
    """A namespace may be named after a person, so the log of exports forgets one that is no more."""
    is_gone = "namespace <> '' AND namespace NOT IN (SELECT namespace FROM stored_episodes)"
    if unnamed := session.rows(f"SELECT * REPLACE ('' AS namespace) FROM exports WHERE {is_gone}"):
        session.delete("exports", is_gone)
        session.append_rows("exports", unnamed)
