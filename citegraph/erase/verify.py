"""`citegraph verify`: is the data folder all that the receipts say it is?"""

from collections.abc import Sequence
from dataclasses import dataclass

from citegraph.erase.issuing import chain_faults, unfinished
from citegraph.erase.orders import widen_and_hold
from citegraph.erase.receipt import read_receipts
from citegraph.erase.requests import queued_requests
from citegraph.erase.retention import retention_orders
from citegraph.erase.scan import find_text
from citegraph.ingest.expiry import Expiry
from citegraph.pipeline.invariants import INVARIANTS
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import PROJECT
from citegraph.query.reader import Reader
from citegraph.store import Session, Store


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    detail: str = ""


def verify(store: Store, absent: Sequence[str] = ()) -> list[Finding]:
    """Checks everything afresh, under the lock, and changes nothing."""
    store.folder.require_store()
    with store.session(rehearsal=True) as session:
        findings = [_absence(session, text) for text in absent]
        refresh(session, PROJECT)
        broken = {invariant.name: invariant.violations(session) for invariant in INVARIANTS}
        return [
            *(Finding(name, not count, f"{count} rows break it" if count else "") for name, count in broken.items()),
            _chain(session),
            _unfinished(session),
            _retention(session),
            *findings,
        ]


def _absence(session: Session, text: str) -> Finding:
    files = find_text(session.folder, text)
    return Finding(f"absent: {text}", not files, "found in " + ", ".join(files) if files else "")


def _chain(session: Session) -> Finding:
    faults, stored = chain_faults(session), read_receipts(session.db)
    if session.folder.graph.exists():
        with Reader(session.folder).cursor() as db:
            if read_receipts(db) != stored:
                faults.append("the receipts in graph.duckdb differ from those in the store")
    return Finding("receipt_chain", not faults, "; ".join(faults) or f"{len(stored)} in the chain")


def _unfinished(session: Session) -> Finding:
    waiting = len(queued_requests(session.folder))
    detail = f"{waiting} in the queue, not yet served; see `citegraph requests`" if waiting else ""
    return Finding("no_unfinished_erasure", not unfinished(session), detail)


def _retention(session: Session) -> Finding:
    expiry = Expiry(session)
    orders = retention_orders(session, expiry)
    widen_and_hold(session, orders)
    overdue = sum(len(order.selection.episodes) + len(order.selection.files) for order in orders)
    held = sum(len(order.held) + len(order.held_files) for order in orders)
    details = [f"{overdue} expired; run `citegraph build`"] * bool(overdue) + [f"{held} kept by a hold"] * bool(held)
    if waiting := expiry.summary():
        details.append(waiting["notice"])
    return Finding("nothing_past_retention", not (overdue or waiting), "; ".join(details))
