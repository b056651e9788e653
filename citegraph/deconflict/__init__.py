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

_HERE = Path(__file__).parent
_FEW_CONTESTED = 2_000
_WHAT_IS_CONTESTED = """SELECT count(*), count(*) FILTER (is_crowded),
    count(*) FILTER (predicate IN (SELECT predicate FROM opposites)),
    count(*) FILTER (triple_id IN (FROM blanket_denials)), count(*) FILTER (triple_id IN (SELECT triple_id FROM judged))
FROM contested"""
_NO_PAIRS = "SELECT 0::BIGINT AS number, 0::BIGINT AS rival, '' AS rule WHERE false"


def deconflict(session: Session) -> dict[str, datetime]:
    """Leaves this stage's tables in the session, and returns when the clock alone will next change a namespace."""
    define_name_key(session.db)
    _run(session, "times", review=REVIEW, default_source=DEFAULT, agent_source=AGENT_SOURCE, agent_id=AGENT_ID_PATTERN)
    _run(session, "rules", "contested", crowd=CROWD)
    _run(session, "values", brief_days=BRIEF_DAYS, **SENTENCE_PATTERNS)
    _find_conflicts(session)
    _run(session, "closures", "statement")
    apply_marks(session)
    return dict(session.db.execute("FROM next_changes").fetchall())


def apply_marks(session: Session) -> None:
    """The last steps. They are all that must be run again when a mark has been added."""
    _run(session, "marks", "runs", "facts", "citations")


def _find_conflicts(session: Session) -> None:
    """In a small namespace planning these steps takes longer than running them, so those with no input are left out."""
    contested, crowded, opposed, blankets, judged = session.db.execute(_WHAT_IS_CONTESTED).fetchall()[0]
    if crowded:
        _run(session, "crowds")
        relate_values(session, "tries")
        _run(session, "candidates")
    else:
        session.db.execute(f"CREATE TEMP VIEW neighbours AS {_NO_PAIRS}")
    if contested:
        _run(session, "met_values")
        relate_values(session, "met_values")
    if opposed:
        _run(session, "opposing")
    if blankets:
        _run(session, "blankets")
    found = {"of_a_topic": contested, "in_a_crowd": crowded, "opposed": opposed, "blanket": blankets, "judged": judged}
    pairs = [(_HERE / "pairs" / f"{name}.sql").read_text("utf-8") for name, count in found.items() if count]
    # Many triples can have far more conflicts than is kept of them, so those are not stored.
    kind = "VIEW" if contested > _FEW_CONTESTED else "TABLE"
    session.db.execute(f"CREATE TEMP {kind} conflicts AS {' UNION ALL '.join(pairs) or _NO_PAIRS}")


def _run(session: Session, *steps: str, **variables: object) -> None:
    for step in steps:
        session.run(_HERE / f"{step}.sql", **variables)
