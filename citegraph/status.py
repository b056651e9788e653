"""What is in the graph, and what is waiting. It takes no lock, so it answers during a build."""

from dataclasses import dataclass
from typing import Any

from citegraph import database
from citegraph.erase.requests import queued_requests
from citegraph.query.reader import Reader
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.rejected import rejected_files

_MOST_FAILURES = 20


@dataclass(frozen=True)
class Backlog:
    """Input that has arrived and is not in the graph, and that no build will take in unaided."""

    pending: int
    failed: int
    rejected: dict[str, list[str]]
    refused_requests: int

    def counts(self) -> dict[str, int]:
        return {**vars(self), "rejected": len(self.rejected)}


def backlog(folder: DataFolder) -> Backlog:
    extraction = dict(_pairs(folder, "SELECT extraction, count(*) FROM episodes GROUP BY ALL"))
    return Backlog(
        pending=extraction.get("pending", 0),
        failed=extraction.get("failed", 0),
        rejected={
            str(file.path.relative_to(folder.root)): file.reasons
            for file in rejected_files(folder)
            if file.path.exists()
        },
        refused_requests=sum(bool(queued.refusal) for queued in queued_requests(folder)),
    )


def status(folder: DataFolder) -> dict[str, Any]:
    folder.require_store()
    manifest, waiting = Manifest.load(folder.manifest), backlog(folder)
    built: database.Row = {"published_at": None, "episodes": 0, "entities": 0, "facts": 0}
    if folder.graph.exists():
        with Reader(folder).cursor() as db:
            built = database.rows(db, "SELECT published_at, episodes, entities, facts FROM build_info")[0]
    failures = f"SELECT source || ' ' || id, failure FROM episodes WHERE extraction = 'failed' LIMIT {_MOST_FAILURES}"
    return {
        "data": str(folder.root),
        **built,
        "facts_by_status": dict(
            _pairs(folder, "SELECT status, count(*) FROM statuses_at(now()) GROUP BY 1 ORDER BY 1")
        ),
        "namespaces": dict(_pairs(folder, "SELECT namespace, episodes FROM namespaces")),
        "pending": waiting.pending,
        "failed": waiting.failed,
        "failures": dict(_pairs(folder, failures)),
        "inbox": sum(path.is_file() and not path.name.startswith(".") for path in folder.inbox.rglob("*")),
        "rejected": waiting.rejected,
        "doubtful_pairs": manifest.rows("doubtful_pairs"),
        "requests": len(queued_requests(folder)),
        "unfinished_erasures": len(manifest.state.get("unfinished_erasures", ())),
        "holds": manifest.rows("holds"),
        "receipts": manifest.rows("receipts"),
    }


def _pairs(folder: DataFolder, query: str) -> list[tuple[Any, Any]]:
    if not folder.graph.exists():
        return []
    with Reader(folder).cursor() as db:
        return db.execute(query).fetchall()
