"""Erasure never makes a fact current, and never joins entities that were apart.

The database `derived` still shows the graph as it was; tables of the same names show it as it would be. Only the
subjects that the erasure touches are deconflicted here, to find their marks. The later stages then do their namespaces.
"""

from dataclasses import replace
from pathlib import Path

from citegraph.deconflict import apply_marks, deconflict
from citegraph.pipeline.shards import Output
from citegraph.pipeline.stages import RESOLVE
from citegraph.resolve import keep_apart
from citegraph.store import Session

_HERE = Path(__file__).parent


def note_verdicts(session: Session) -> None:
    """Call it before the rows are dropped: a verdict that goes may be all that had ended a triple."""
    session.db.execute("CREATE OR REPLACE TEMP TABLE verdicts_before AS FROM conflict_verdicts WHERE conflicts")


def recompute(output: Output, *, leave_marks: bool) -> dict[str, int]:
    """Leaves the touched subjects' new facts in the session, and the new entities in the shard. Returns counts."""
    session, counts = output.session, {"splits": 0, "marks": 0}

    def resolve_apart(session: Session) -> None:
        counts["splits"] = keep_apart(session, "(FROM derived.mentions SEMI JOIN episodes USING (episode_id))")

    output.run(replace(RESOLVE, compute=resolve_apart) if leave_marks else RESOLVE)
    session.run(_HERE / "touched.sql")
    session.db.execute("CREATE TEMP VIEW triple_entities AS FROM touched_triples")
    deconflict(session)
    if leave_marks:
        for rule in ("no_longer_ended", "newly_current"):
            if marks := session.append("marks", (_HERE / f"{rule}.sql").read_text("utf-8")):
                counts["marks"] += marks
                apply_marks(session)
    return counts
