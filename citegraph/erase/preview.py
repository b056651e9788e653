"""What an erasure does to the graph, worked out by doing it. It quotes what is to be erased, so it is never stored."""

from dataclasses import dataclass, field
from pathlib import Path

from citegraph.core.database import Row
from citegraph.erase.orders import Order
from citegraph.project import project
from citegraph.store import Session

MOST_LISTED = 1000
_HERE = Path(__file__).parent
# Requests that are served together may concern one subject. Each answers for what its own episodes supported.
_CITING_ONLY_OTHERS = """
    SELECT fact_id FROM memory.main.citations JOIN erased USING (episode_id)
    GROUP BY fact_id HAVING NOT bool_or(receipt_id = $receipt_id)"""


@dataclass
class Preview:
    """Lists are cut at `MOST_LISTED` rows. The counts are whole."""

    counts: dict[str, int] = field(default_factory=dict)
    episodes: list[Row] = field(default_factory=list)
    held: list[Row] = field(default_factory=list)
    uncertain: list[Row] = field(default_factory=list)
    """Episodes that could be a namesake's. They are left."""
    files: list[str] = field(default_factory=list)
    uncertain_files: list[str] = field(default_factory=list)
    facts_removed: list[Row] = field(default_factory=list)
    facts_of_others: list[Row] = field(default_factory=list)
    """When a person is erased, the removed facts whose subject is someone or something else."""
    facts_weakened: list[Row] = field(default_factory=list)
    facts_changed: list[Row] = field(default_factory=list)
    policies_changed: list[Row] = field(default_factory=list)


def preview_before(session: Session, order: Order) -> Preview:
    """The part that has to be read before the rows are dropped."""
    selection = order.selection
    preview = Preview(
        episodes=_described(session, selection.episodes),
        held=_described(session, order.held),
        uncertain=_described(session, selection.uncertain),
        files=sorted({cut.path for cut in selection.files}),
        uncertain_files=selection.uncertain_files,
    )
    triples = (
        "SELECT count(*) FROM stored_triples WHERE episode_id IN (SELECT episode_id FROM erased WHERE receipt_id = ?)"
    )
    preview.counts = {
        "episodes": len(selection.episodes),
        "triples": session.value(triples, [order.receipt_id]),
        "held": len(order.held) + len({cut.path for cut in order.held_files}),
        "left_uncertain": len(selection.uncertain) + len(selection.uncertain_files),
    }
    return preview


def note_policies(session: Session, side: str) -> None:
    """Record which facts satisfy each policy, as the session now shows them."""
    policies = [{"policy": name, **policy.model_dump()} for name, policy in session.config.policies.items()]
    columns = {"policy": "VARCHAR", "predicate": "VARCHAR", "require": "VARCHAR", "tags": "MAP(VARCHAR, VARCHAR)"}
    session.load_rows("policies", policies, columns)
    satisfied = (_HERE / "satisfied.sql").read_text("utf-8")
    session.db.execute(f"CREATE OR REPLACE TEMP TABLE satisfied_{side} AS {satisfied}")


def compare_graphs(session: Session) -> None:
    project(session)
    note_policies(session, "after")
    session.run(_HERE / "compare.sql")


def preview_after(session: Session, order: Order, preview: Preview) -> None:
    person = order.selection.person
    parameters = {"receipt_id": order.receipt_id}
    for name in ("facts_removed", "facts_weakened", "facts_changed", "policies_changed"):
        theirs = f"FROM {name} SEMI JOIN (FROM subjects_by_receipt WHERE receipt_id = $receipt_id) USING (subject_id)"
        if name in ("facts_removed", "facts_weakened"):
            theirs += f" WHERE fact_id NOT IN ({_CITING_ONLY_OTHERS})"
        preview.counts[name] = session.value(f"SELECT count(*) {theirs}", parameters)
        setattr(preview, name, session.rows(f"{theirs} ORDER BY statement LIMIT {MOST_LISTED}", parameters))
    if person:
        preview.facts_of_others = [fact for fact in preview.facts_removed if fact["subject_id"] != person.entity_id]


def _described(session: Session, episode_ids: set[str]) -> list[Row]:
    if not episode_ids:
        return []
    return session.rows(
        f"""SELECT episode_id, id, namespace, source, occurred_at, speaker, left(content, 80) AS opening
        FROM stored_episodes WHERE episode_id IN (SELECT unnest(?))
        ORDER BY occurred_at, source, id LIMIT {MOST_LISTED}""",
        [list(episode_ids)],
    )
