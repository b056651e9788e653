"""Mentions in, entities out. The rules are in `docs/identity.md`.

SQL collapses the mentions into profiles, the cascade settles in Python the few that might be one, and SQL spreads the
result over the mentions again.
"""

from pathlib import Path

from citegraph.core.records import REVIEW
from citegraph.resolve.cascade import run_cascade
from citegraph.resolve.copies import mark_copies
from citegraph.resolve.keys import define_normal_forms
from citegraph.resolve.short_forms import MINOR_WORDS
from citegraph.store import Session

__all__ = ["keep_apart", "resolve"]

_HERE = Path(__file__).parent
_MOST_NAMES_PER_IDENTIFIER = 25


def resolve(session: Session) -> None:
    """Leaves this stage's derived tables in the session, as temporary tables or views."""
    define_normal_forms(session)
    session.run(_HERE / "mentions.sql")
    session.run(_HERE / "stated_traits.sql")
    if session.value("SELECT count(*) FROM numbered_triples WHERE predicate = 'has_linked_record'"):
        session.run(_HERE / "linked_records.sql")
    session.run(_HERE / "traits.sql", most_names_per_identifier=_MOST_NAMES_PER_IDENTIFIER)
    session.run(_HERE / "profiles.sql", minor_words=list(MINOR_WORDS))
    run_cascade(session)
    session.run(_HERE / "entities.sql")
    mark_copies(session)


def keep_apart(session: Session, before: str) -> int:
    """Resolve after an erasure, and split whatever the erasure would have joined. Returns the number of splits.

    `before` names a table (episode_id, name, type, entity_id) of the surviving mentions and their earlier entities.
    """
    splits = 0
    session.db.execute(f"CREATE OR REPLACE TEMP VIEW earlier_mentions AS FROM {before}")
    while True:
        resolve(session)
        session.run(_HERE / "keep_apart.sql", review=REVIEW)
        # Each round separates entities for good, so there can't be many.
        if not (added := session.value("SELECT count(DISTINCT decision_id) FROM erasure_splits")):
            return splits
        session.append("decided_mentions", "FROM erasure_splits")
        splits += added
