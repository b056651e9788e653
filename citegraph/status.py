"""What is in the graph, and what is waiting. It takes no lock, so it answers during a build."""

from typing import Any

from citegraph.core import database
from citegraph.erase.requests import queued_requests
from citegraph.ingest.expiry import waiting_at_last_run
from citegraph.query.reader import Reader
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.rejected import rejected_files

_MOST_FAILURES = 20


def status(folder: DataFolder) -> dict[str, Any]:
    folder.require_store()
    manifest, requests = Manifest.load(folder.manifest), queued_requests(folder)
    rejected = [file for file in rejected_files(folder) if file.path.exists()]
    return {
        "data": str(folder.root),
        **_published(folder),
        "inbox": sum(path.is_file() and not path.name.startswith(".") for path in folder.inbox.rglob("*")),
        "rejected": {str(file.path.relative_to(folder.root)): file.reasons for file in rejected},
        "requests": len(requests),
        "refused_requests": sum(bool(queued.refusal) for queued in requests),
        "unfinished_erasures": len(manifest.state.get("unfinished_erasures", ())),
        "retention_waiting": waiting_at_last_run(manifest),
        "holds": manifest.rows("holds"),
        "receipts": manifest.rows("receipts"),
    }


def missing_input(folder: DataFolder) -> dict[str, int]:
    """Counts of what has arrived and is not in the graph, and of what the brake on retention keeps."""
    with Reader(folder).cursor() as db:
        unextracted = _unextracted(db, "pending", "failed")
    waiting = waiting_at_last_run(Manifest.load(folder.manifest)) or {}
    return unextracted | {
        "expired_episodes_waiting": waiting.get("episodes", 0),
        "expired_files_waiting": waiting.get("files", 0),
        "rejected": sum(file.path.exists() for file in rejected_files(folder)),
        "refused_requests": sum(bool(queued.refusal) for queued in queued_requests(folder)),
    }


def _published(folder: DataFolder) -> dict[str, Any]:
    """Read on one cursor, so that all the counts are of one publish."""
    if not folder.graph.exists():
        counts = dict.fromkeys(("episodes", "entities", "facts", "doubtful_pairs", "pending", "failed", "unread"), 0)
        return {"published_at": None, **counts, "facts_by_status": {}, "namespaces": {}, "failures": {}}
    statuses = "SELECT status, count(*) FROM statuses_at(now()) GROUP BY 1 ORDER BY 1"
    failures = f"SELECT source || ' ' || id, failure FROM episodes WHERE extraction = 'failed' LIMIT {_MOST_FAILURES}"
    with Reader(folder).cursor() as db:
        return {
            **database.rows(db, "SELECT published_at, episodes, entities, facts FROM build_info")[0],
            "facts_by_status": dict(db.execute(statuses).fetchall()),
            "namespaces": dict(db.execute("SELECT namespace, episodes FROM namespaces").fetchall()),
            **database.rows(db, "SELECT count(*) AS doubtful_pairs FROM doubtful_pairs")[0],
            **_unextracted(db, "pending", "failed", "unread"),
            "failures": dict(db.execute(failures).fetchall()),
        }


def _unextracted(db: database.Connection, *states: str) -> dict[str, int]:
    counts = dict(db.execute("SELECT extraction, count(*) FROM episodes GROUP BY ALL").fetchall())
    return {state: counts.get(state, 0) for state in states}
