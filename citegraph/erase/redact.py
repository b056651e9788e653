"""Writing redacted episodes to the store. They and their surviving triples keep their ids."""

from pathlib import Path

from citegraph.core.database import Row
from citegraph.erase.redacted_episode import Redaction, redact
from citegraph.erase.redaction_plan import Cuts, stored_episodes
from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent
_REDACTED = "episode_id IN (SELECT episode_id FROM redacted)"
_READ_UNCUT = "list_has_any(episode_ids, (SELECT list(episode_id) FROM redacted WHERE is_text_cut))"
_LOST = "(SELECT triple_id FROM cut_triples UNION SELECT triple_id FROM uprooted)"
# What says nothing of the words that were cut stays, so that other people's facts are as they were.
_CONDITIONS = {
    "conflict_verdicts": f"triple_id IN {_LOST} OR other_id IN {_LOST}",
    "feedback": f"triple_id IN {_LOST}",
    "settlements": "false",
    "fingerprints": _REDACTED,
    "extractions": f"episode_id IN (SELECT episode_id FROM uprooted) OR status <> 'done' AND {_REDACTED}",
    "stored_triples": f"{_REDACTED} OR triple_id IN {_LOST}",
    "reviewed_passages": _REDACTED,
    "stored_episodes": _REDACTED,
}


def redactions_of(session: Session, cuts: Cuts) -> dict[str, Redaction]:
    """Of the episodes that the cuts would change."""
    episodes = stored_episodes(session, cuts)
    redactions = {episode_id: redact(episode, cuts[episode_id]) for episode_id, episode in episodes.items()}
    return {episode_id: redaction for episode_id, redaction in redactions.items() if redaction.changes}


def write_redactions(session: Session, cuts: Cuts, *, retracted: bool) -> None:
    """The session's tables `redacted` and `cut_triples` list what changes. Episodes that go whole are gone by now."""
    if not (redactions := redactions_of(session, cuts)):
        return
    when = {"redacted_at": session.now}
    _load(session, "stored_episodes", [each.row | when for each in redactions.values()])
    _load(session, "stored_triples", [triple for each in redactions.values() for triple in each.triples])
    _load(session, "reviewed_passages", _moved_passages(session, redactions))
    made = [
        cut._asdict() | when | {"record_id": redaction.row["record_id"], "retracted": retracted}
        for episode_id, redaction in redactions.items()
        for cut in cuts[episode_id]
    ]
    _load(session, "redactions", made)
    session.run(_HERE / "redact.sql")
    for table in tables().values():
        if condition := _CONDITIONS.get(table.name, table.erased_by == "episode_ids" and _READ_UNCUT):
            session.delete(table.name, condition)
    for name in ("stored_episodes", "stored_triples", "reviewed_passages", "redactions"):
        session.append(name, f"FROM new_{name}")


def _load(session: Session, table: str, rows: list[Row]) -> None:
    session.load_rows(f"new_{table}", rows, {name: column.type for name, column in tables()[table].columns.items()})


def _moved_passages(session: Session, redactions: dict[str, Redaction]) -> list[Row]:
    """A decision about a passage lapses when the passage is no longer what the person read."""
    return [
        row | {"passage_start": place[0], "passage_end": place[1]}
        for row in session.rows("FROM reviewed_passages WHERE episode_id IN (SELECT unnest(?))", [list(redactions)])
        if (place := redactions[row["episode_id"]].place_of((row["passage_start"], row["passage_end"])))
    ]
