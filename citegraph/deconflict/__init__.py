"""Triples in, facts out: what closes what, which triples make one fact, and the citations that say why.

The rules are in `docs/time.md`. Each step below is a file of SQL.
"""

from datetime import datetime
from pathlib import Path

from citegraph.core.records import DEFAULT, REVIEW
from citegraph.store import Session

_STEPS = (
    *("times", "rules", "contested", "crowds", "conflicts", "closures", "marks"),
    *("runs", "statement", "facts", "citations"),
)

CROWD = 100
"""Past this many triples of one subject and predicate, `crowds.sql` is cheaper than comparing every pair."""


def deconflict(session: Session) -> datetime | None:
    """Leaves this stage's tables in the session, and returns when the clock alone will next change them."""
    for step in _STEPS:
        session.run(Path(__file__).with_name(f"{step}.sql"), review=REVIEW, default_source=DEFAULT, crowd=CROWD)
    next_change: datetime | None = session.value("FROM next_change")
    return next_change
