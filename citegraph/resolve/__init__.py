"""Mentions in, entities out."""

from pathlib import Path

from citegraph.store import Session


def resolve(session: Session) -> None:
    """Leaves this stage's derived tables in the session, as temporary tables or views."""
    session.run(Path(__file__).with_name("mentions.sql"))
