"""Tags flow from episodes to the facts and entities that they are parents of."""

from pathlib import Path

from citegraph.store import Session


def project(session: Session) -> None:
    session.run(Path(__file__).with_name("tags.sql"))
