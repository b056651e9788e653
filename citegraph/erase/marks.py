"""Erasure never makes a fact current, and never joins entities that were apart.

The stored derived tables still show the graph as it was; temporary tables of the same names show it as it would be.
Only the subjects that the erasure touches are deconflicted here. The downstream stages then do the whole graph.
"""

from pathlib import Path

from citegraph.deconflict import deconflict
from citegraph.pipeline.stages import RESOLVE
from citegraph.resolve import keep_apart, resolve
from citegraph.store import Session

_HERE = Path(__file__).parent


def note_verdicts(session: Session) -> None:
    """Call it before the rows are dropped: a verdict that goes may be all that had ended a triple."""
    session.db.execute("CREATE OR REPLACE TEMP TABLE verdicts_before AS FROM conflict_verdicts WHERE conflicts")


def recompute(session: Session, *, leave_marks: bool) -> dict[str, int]:
    """Leaves the touched subjects' new facts in the session, and stores the new entities. Returns counts."""
    counts = {"splits": 0, "marks": 0}
    if leave_marks:
        session.db.execute(
            "CREATE OR REPLACE TEMP TABLE surviving_mentions AS FROM mentions SEMI JOIN episodes USING (episode_id)"
        )
        counts["splits"] = keep_apart(session, "surviving_mentions")
    else:
        resolve(session)
    for table in RESOLVE.tables:
        if table == "triple_entities":
            session.run(_HERE / "touched.sql")
        session.replace(table, f"FROM {table}")

    _narrow_to_touched(session)
    deconflict(session)
    if leave_marks:
        for rule in ("no_longer_ended", "newly_current"):
            if marks := session.append("marks", (_HERE / f"{rule}.sql").read_text("utf-8")):
                counts["marks"] += marks
                deconflict(session)
    return counts


def _narrow_to_touched(session: Session) -> None:
    is_view = session.value("SELECT true FROM duckdb_views() WHERE temporary AND view_name = 'triple_entities'")
    session.db.execute(f"DROP {'VIEW' if is_view else 'TABLE'} temp.triple_entities")
    session.db.execute("CREATE TEMP TABLE triple_entities AS FROM touched_triples")
