"""Tags flow from episodes to the facts and entities that they are parents of."""

from datetime import datetime
from pathlib import Path

from citegraph.store import Session

_LAST_LEARNED = """SELECT greatest((SELECT max(ingested_at) FROM stored_episodes),
    (SELECT max(extracted_at) FROM stored_triples), (SELECT max(changed_at) FROM revisions))"""


def project(session: Session) -> None:
    session.run(Path(__file__).with_name("tags.sql"))
    _note_where_changes_start(session)


def _note_where_changes_start(session: Session) -> None:
    """`citegraph changes` reports from the last publish before anything was learned, so a republish keeps them."""
    published, learned = session.manifest.state.get("published_at"), session.value(_LAST_LEARNED)
    if published and learned and learned > datetime.fromisoformat(published):
        session.manifest.state["changes_since"] = published
