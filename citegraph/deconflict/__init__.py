"""Triples in, facts out: what closes what, which triples make one fact, and the citations that say why.

The rules are in `docs/time.md`. Each step below is a file of SQL.
"""

from datetime import datetime
from pathlib import Path

from citegraph.core.names import define_name_key
from citegraph.core.records import DEFAULT, REVIEW
from citegraph.deconflict.agents import AGENT_ID_PATTERN, AGENT_SOURCE
from citegraph.deconflict.rivals import relate_values
from citegraph.deconflict.wording import SENTENCE_PATTERNS
from citegraph.store import Session

CROWD = 100
"""Past this many triples of one subject and predicate, `crowds.sql` is cheaper than comparing every pair."""

BRIEF_DAYS = 180
"""A value that is said to end sooner is a stay or a stint, and replaces no other."""


def deconflict(session: Session) -> datetime | None:
    """Leaves this stage's tables in the session, and returns when the clock alone will next change them."""
    define_name_key(session.db)
    _run(session, "times", review=REVIEW, default_source=DEFAULT, agent_source=AGENT_SOURCE, agent_id=AGENT_ID_PATTERN)
    _run(session, "rules", "contested", crowd=CROWD)
    _run(session, "values", brief_days=BRIEF_DAYS, **SENTENCE_PATTERNS)
    _run(session, "crowds")
    relate_values(session, "tries")
    _run(session, "candidates")
    relate_values(session, "met_values")
    _run(session, "conflicts", "closures", "marks", "runs", "statement", "facts", "citations")
    next_change: datetime | None = session.value("FROM next_change")
    return next_change


def _run(session: Session, *steps: str, **variables: object) -> None:
    for step in steps:
        session.run(Path(__file__).with_name(f"{step}.sql"), **variables)
