"""What an erasure does to the graph, worked out by doing it. It quotes what is to be erased, so it is never stored."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from citegraph.core.database import Row
from citegraph.erase.orders import Order
from citegraph.extract.spans import Span
from citegraph.project import project
from citegraph.store import Session

MOST_LISTED = 1000
_AROUND = 30
_HERE = Path(__file__).parent
# Requests that are served together may concern one subject. Each answers for what its own episodes supported.
_CITING_ONLY_OTHERS = """
    SELECT fact_id FROM derived.citations JOIN affected USING (episode_id)
    GROUP BY fact_id HAVING NOT bool_or(receipt_id = $receipt_id)"""


@dataclass
class Preview:
    """Lists are cut at `MOST_LISTED` rows. The counts are whole."""

    counts: dict[str, int] = field(default_factory=dict)
    episodes: list[Row] = field(default_factory=list)
    redacted: list[Row] = field(default_factory=list)
    """Episodes that stay, with the words that name the person (`matches`), and the `cuts` and `fields` that go."""
    held: list[Row] = field(default_factory=list)
    uncertain: list[Row] = field(default_factory=list)
    """Episodes that could be a namesake's, with the `matches`. They are left."""
    files: list[str] = field(default_factory=list)
    uncertain_files: list[str] = field(default_factory=list)
    unsearched_files: list[str] = field(default_factory=list)
    facts_removed: list[Row] = field(default_factory=list)
    facts_of_others: list[Row] = field(default_factory=list)
    """When a person or a fact is erased, the removed facts whose subject is someone or something else."""
    facts_weakened: list[Row] = field(default_factory=list)
    facts_changed: list[Row] = field(default_factory=list)
    policies_changed: list[Row] = field(default_factory=list)
    policies_of_others: list[Row] = field(default_factory=list)
    """Likewise, the answers that change for someone else."""


def preview_before(session: Session, order: Order) -> Preview:
    """The part that has to be read before the rows are dropped."""
    selection = order.selection
    preview = Preview(
        episodes=_described(session, selection.episodes),
        redacted=_described(session, order.redactions, selection.named),
        held=_described(session, order.held),
        uncertain=_described(session, selection.uncertain, selection.uncertain_spans),
        files=sorted({cut.path for cut in selection.files}),
        uncertain_files=selection.uncertain_files,
        unsearched_files=selection.unsearched_files,
    )
    for row in preview.redacted:
        redaction = order.redactions[row["episode_id"]]
        row |= {"cuts": redaction.lost_words, "fields": redaction.lost_fields}
    triples = """SELECT count(*) FROM stored_triples
        WHERE episode_id IN (SELECT episode_id FROM erased WHERE receipt_id = $1)
            OR triple_id IN (SELECT triple_id FROM cut_triples WHERE receipt_id = $1)"""
    preview.counts = {
        "episodes": len(selection.episodes),
        "redacted": len(order.redactions),
        "triples": session.value(triples, [order.receipt_id]),
        "held": len(order.held) + len({cut.path for cut in order.held_files}),
        "left_uncertain": len(order.left) + len(selection.uncertain_files),
        "left_protected": len(order.spared),
        "unsearched": len(selection.unsearched_files),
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
    parameters = {"receipt_id": order.receipt_id}
    for name in ("facts_removed", "facts_weakened", "facts_changed", "policies_changed"):
        theirs = f"FROM {name} SEMI JOIN (FROM subjects_by_receipt WHERE receipt_id = $receipt_id) USING (subject_id)"
        if name in ("facts_removed", "facts_weakened"):
            theirs += f" WHERE fact_id NOT IN ({_CITING_ONLY_OTHERS})"
        preview.counts[name] = session.value(f"SELECT count(*) {theirs}", parameters)
        setattr(preview, name, session.rows(f"{theirs} ORDER BY statement LIMIT {MOST_LISTED}", parameters))
    if order.selection.person or order.subject_id:
        preview.facts_of_others = [row for row in preview.facts_removed if row["subject_id"] != order.subject_id]
        preview.policies_of_others = [row for row in preview.policies_changed if row["subject_id"] != order.subject_id]


def _described(session: Session, episode_ids: Collection[str], named: dict[str, list[Span]] | None = None) -> list[Row]:
    if not episode_ids:
        return []
    rows = session.rows(
        f"""SELECT episode_id, id, namespace, source, occurred_at, speaker, left(content, 80) AS opening, content
        FROM stored_episodes WHERE episode_id IN (SELECT unnest(?))
        ORDER BY occurred_at, source, id LIMIT {MOST_LISTED}""",
        [list(episode_ids)],
    )
    for row in rows:
        content, spans = row.pop("content"), (named or {}).get(row["episode_id"], ())
        row["matches"] = [
            f"{content[max(0, start - _AROUND) : start]}«{content[start:end]}»{content[end : end + _AROUND]}"
            for start, end in spans
        ]
    return rows
