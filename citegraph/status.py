"""What is in the graph, and what is waiting. It takes no lock, so it answers during a build."""

from collections import Counter
from collections.abc import Container
from typing import Any, NamedTuple

from citegraph.core import database
from citegraph.core.records import DEFAULT
from citegraph.core.wording import counted
from citegraph.erase.requests import queued_requests
from citegraph.ingest.expiry import waiting_at_last_run
from citegraph.query.reader import Reader
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest
from citegraph.store.rejected import Rejected, rejected_files

_MOST_FAILURES = 20
_EXPIRING = ("episode", "file")


class Missing(NamedTuple):
    kind: str
    number: int
    noun: str
    state: str
    """Why, and what to do."""

    def __str__(self) -> str:
        return f"{counted(self.number, self.noun)} {self.state}."


def status(folder: DataFolder) -> dict[str, Any]:
    folder.require_store()
    manifest, requests = Manifest.load(folder.manifest), queued_requests(folder)
    rejected = {str(file.path.relative_to(folder.root)): file for file in _set_aside(folder)}
    return {
        "data": str(folder.root),
        **_published(folder),
        "inbox": sum(path.is_file() and not path.name.startswith(".") for path in folder.inbox.rglob("*")),
        "rejected": {name: file.reasons for name, file in rejected.items() if not file.is_replaced},
        "replaced": [name for name, file in rejected.items() if file.is_replaced],
        "requests": len(requests),
        "refused_requests": sum(bool(queued.refusal) for queued in requests),
        "unfinished_erasures": len(manifest.state.get("unfinished_erasures", ())),
        "retention_waiting": waiting_at_last_run(manifest),
        "holds": manifest.rows("holds"),
        "receipts": manifest.rows("receipts"),
    }


def missing_input(folder: DataFolder, declared: Container[str]) -> list[Missing]:
    """What has arrived and is not in the graph, and what the brake on retention keeps. Dagster may be told it."""
    with Reader(folder).cursor() as db:
        episodes = db.execute(
            """SELECT extraction, failure, count(*) FROM episodes WHERE extraction IN ('pending', 'failed')
            GROUP BY ALL ORDER BY ALL"""
        ).fetchall()
    missing = [
        Missing(state, count, "episode", f"failed, since {reason}" if reason else "pending. A build goes on with them")
        for state, reason, count in episodes
    ]
    refused = [file for file in _set_aside(folder) if not file.is_replaced]
    sources = Counter(file.source if file.source in declared else DEFAULT for file in refused)
    remedy = "`citegraph status` says why. Hand over a mended copy under the same name, or delete the one in rejected/"
    missing += [Missing("rejected", n, "file", f"of source {name} refused. {remedy}") for name, n in sources.items()]
    missing += filter(None, [refused_requests(folder)])
    waiting = waiting_at_last_run(Manifest.load(folder.manifest)) or {}
    brake = "kept by the brake on retention. `citegraph erase --expired` previews and confirms"
    missing += [Missing(f"expired_{noun}s_waiting", waiting.get(f"{noun}s", 0), noun, brake) for noun in _EXPIRING]
    return [each for each in missing if each.number]


def refused_requests(folder: DataFolder) -> Missing | None:
    state = "refused. `citegraph requests` says why; mend the file in requests/, or cancel it"
    refused = sum(bool(queued.refusal) for queued in queued_requests(folder))
    return Missing("refused_requests", refused, "erasure request", state) if refused else None


def _set_aside(folder: DataFolder) -> list[Rejected]:
    return [file for file in rejected_files(folder) if file.path.exists()]


def _published(folder: DataFolder) -> dict[str, Any]:
    """Read on one cursor, so that all the counts are of one publish."""
    if not folder.graph.exists():
        counts = dict.fromkeys(("episodes", "entities", "facts", "doubtful_pairs", "pending", "failed", "unread"), 0)
        return {"published_at": None, **counts, "facts_by_status": {}, "namespaces": {}, "failures": {}}
    statuses = "SELECT status, count(*) FROM statuses_at(now()) GROUP BY 1 ORDER BY 1"
    failures = f"SELECT source || ' ' || id, failure FROM episodes WHERE extraction = 'failed' LIMIT {_MOST_FAILURES}"
    with Reader(folder).cursor() as db:
        extraction = dict(db.execute("SELECT extraction, count(*) FROM episodes GROUP BY ALL").fetchall())
        return {
            **database.rows(db, "SELECT published_at, episodes, entities, facts FROM build_info")[0],
            "facts_by_status": dict(db.execute(statuses).fetchall()),
            "namespaces": dict(db.execute("SELECT namespace, episodes FROM namespaces").fetchall()),
            **database.rows(db, "SELECT count(*) AS doubtful_pairs FROM doubtful_pairs")[0],
            **{state: extraction.get(state, 0) for state in ("pending", "failed", "unread")},
            "failures": dict(db.execute(failures).fetchall()),
        }
