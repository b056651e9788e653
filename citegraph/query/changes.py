"""What the last build changed. Nothing is logged for this: it is read off the learning clock of what survives."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from citegraph.core import database
from citegraph.core.errors import CitegraphError
from citegraph.query.facts import Fact, facts_by_id
from citegraph.query.lookup import among
from citegraph.store.manifest import FORMAT_VERSION

if TYPE_CHECKING:
    from citegraph.store.snapshot import Snapshot

KINDS = ("disputed", "ended", "ending", "dropped", "weakened", "added", "supported")
"""The most pressing first."""

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Cause:
    episode_id: str
    id: str
    source: str
    occurred_at: datetime | None


@dataclass
class Change:
    kind: str
    statement: str
    fact: Fact | None
    """None if it was dropped."""
    episodes: list[Cause]
    """Those responsible. For what was dropped or weakened: the new revision, or the record that a snapshot left out."""


@dataclass
class Changes:
    namespace: str
    since: datetime | None
    """When the graph was published before that build. None if it was the first."""
    counts: dict[str, int]
    """Of every kind, whatever the limit."""
    changes: list[Change]


def last_changes(store: "Snapshot", namespace: str, limit: int | None) -> Changes:
    store.db.execute(f"ATTACH {database.literal(store.folder.graph)} AS graph (READ_ONLY)")
    graph = store.db.cursor().execute("USE graph")
    if database.value(graph, "SELECT format_version FROM build_info") < FORMAT_VERSION:
        raise CitegraphError("An earlier version published this graph. Run `citegraph build`, which keeps its changes.")
    noted = store.manifest.state.get("changes_since")
    since = datetime.fromisoformat(noted) if noted else None
    until = database.value(graph, "SELECT published_at FROM build_info")
    store.run(_HERE.parent / "deconflict" / "statement.sql")
    store.run(_HERE / "changes.sql", namespace=namespace, since=since, until=until)

    counts = dict.fromkeys(KINDS, 0) | dict(
        store.db.execute("SELECT kind, count(*) FROM changes GROUP BY 1").fetchall()
    )
    rows = store.rows("FROM changes ORDER BY list_position(?, kind), statement LIMIT ?", [KINDS, limit])
    facts = {f.fact_id: f for f in facts_by_id(graph, [row["fact_id"] for row in rows if row["fact_id"]], store.now)}
    responsible = among("episode_id", [episode_id for row in rows for episode_id in row["episode_ids"]])
    query = f"SELECT episode_id, id, source, occurred_at FROM stored_episodes WHERE {responsible}"
    causes = {row["episode_id"]: Cause(**row) for row in store.rows(query)}
    changes = [
        Change(
            row["kind"],
            row["statement"],
            facts.get(row["fact_id"]),
            sorted(map(causes.__getitem__, row["episode_ids"]), key=lambda cause: (cause.source, cause.id)),
        )
        for row in rows
    ]
    return Changes(namespace, since, counts, changes)
