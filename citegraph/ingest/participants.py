"""Adding to the participants of stored episodes. They are no part of an episode's id, so this is no revision."""

from pathlib import Path

from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.records import Episode
from citegraph.read import read_file
from citegraph.read.raw_text import MAIL_SUFFIXES
from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent
_FILES_OF_MESSAGES = """SELECT file_id FROM file_episodes JOIN stored_episodes USING (episode_id)
    WHERE (place LIKE 'message %' AND speaker_role IS NULL) OR regexp_matches(place, '^#(D[A-Z0-9]+,|mpdm-)')"""
# A mail with no Message-ID is known by its place and words.
_OF_ORIGINALS = """SELECT episode_id, participants
    FROM (SELECT episode_id, unnest([id, place || content]) AS key FROM stored_episodes)
    JOIN file_episodes USING (episode_id) JOIN kept_mail USING (file_id, key)"""


def add_participants(session: Session, query: str) -> None:
    """The query gives `episode_id` and `participants`. Nothing is written unless it has news."""
    if session.value(f"CREATE OR REPLACE TEMP TABLE found_participants AS {query}"):
        session.run(_HERE / "participants.sql")
        if session.value("SELECT count(*) FROM with_participants"):
            session.delete("stored_episodes", "episode_id IN (SELECT episode_id FROM with_participants)")
            session.append("stored_episodes", "FROM with_participants")


def derive_participants(session: Session) -> None:
    """For a store of format 1, which recorded none."""
    add_participants(session, (_HERE / "implied_participants.sql").read_text("utf-8"))
    mail = [
        {
            "file_id": path.stem,
            "key": each.id or f"{each.place}{each.content}",
            **each.model_dump(include={"participants"}),
        }
        for path in session.folder.originals.iterdir()
        if path.suffix in (*MAIL_SUFFIXES, "")
        for each in read_file(path, ReadingConfig())
        if isinstance(each, Episode) and each.participants
    ]
    kind = tables()["stored_episodes"].columns["participants"].type
    session.load_rows("kept_mail", mail, {"file_id": "VARCHAR", "key": "VARCHAR", "participants": kind})
    add_participants(session, _OF_ORIGINALS)
    # Mail and direct messages that were given by path are read once more, when they are next given.
    session.delete("read_files", f"file_id IN ({_FILES_OF_MESSAGES})")
