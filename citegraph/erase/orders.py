"""What is due to be erased now: queued requests, what a hold has let go, and what has expired."""

import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from citegraph.erase.holds import find_held
from citegraph.erase.loose_files import FileCut, cuts_by_digest, expired_cuts
from citegraph.erase.requests import Request
from citegraph.erase.selection import Selection, select
from citegraph.store import Session


@dataclass(eq=False)
class Order:
    """One request, or one round of retention, resolved to opaque ids. Each order gets a receipt."""

    receipt_id: str
    kind: str
    requested_at: datetime
    selection: Selection
    selectors: list[str] = field(default_factory=list)
    operator: str | None = None
    reference: str | None = None
    request_path: Path | None = None
    deferred_id: str | None = None
    """The request that this is the held remainder of."""
    held: set[str] = field(default_factory=set)
    held_files: list[FileCut] = field(default_factory=list)

    @property
    def erases(self) -> bool:
        return bool(self.selection.episodes or self.selection.files)


def request_order(session: Session, request: Request, request_id: str, filed_at: datetime) -> Order:
    return order_for(request, request_id, filed_at, select(session, request))


def order_for(request: Request, request_id: str, filed_at: datetime, selection: Selection) -> Order:
    def redacted(text: str | None) -> str | None:
        """A receipt holds not even the name or id that was asked for, wherever it was typed."""
        if text and selection.person:
            text = selection.person.redact(text)
        for asked in filter(None, [request.subject, request.file, *request.episodes]):
            text = text.replace(asked, "…") if text and len(asked) > 3 else text
        return text

    kind = "retraction" if request.retract else "request"
    operator, reference = redacted(request.operator) or "queue", redacted(request.reference)
    return Order(request_id, kind, filed_at, selection, request.selectors, operator, reference)


def deferred_orders(session: Session) -> list[Order]:
    if not session.manifest.rows("deferred"):
        return []
    orders = []
    for row in session.rows(
        """SELECT request_id, kind, operator, reference, requested_at,
            list(episode_id) FILTER (episode_id IS NOT NULL) AS episodes, list(file_digest) AS digests
        FROM deferred GROUP BY ALL ORDER BY requested_at"""
    ):
        selection = Selection(set(row["episodes"] or ()), cuts_by_digest(session, set(row["digests"]) - {None}))
        by = {"operator": row["operator"], "reference": row["reference"], "deferred_id": row["request_id"]}
        orders.append(Order(secrets.token_hex(6), row["kind"], row["requested_at"], selection, **by))
    return orders


def retention_orders(session: Session) -> list[Order]:
    if not any(source.retain_days for source in session.config.sources.values()):
        return []
    # An undated record's days run from its first ingestion, whichever revision that was.
    expired = session.column(
        """SELECT episode_id FROM stored_episodes JOIN sources USING (source)
        WHERE retain_days IS NOT NULL
        QUALIFY is_expired(occurred_at, min(ingested_at) OVER (PARTITION BY record_id), retain_days)"""
    )
    order = Order(secrets.token_hex(6), "retention", session.now, Selection(set(expired), expired_cuts(session)))
    order.operator = "retention"
    return [order] if order.erases else []


def widen_and_hold(session: Session, orders: list[Order]) -> None:
    """Add what must go with each order's episodes, then set apart what is held."""
    if not orders:
        return
    held = find_held(session)
    chosen = [{"number": n, "episode_id": each} for n, order in enumerate(orders) for each in order.selection.episodes]
    session.load_rows("chosen", chosen, {"number": "INTEGER", "episode_id": "VARCHAR"})
    widened = defaultdict(set)
    for number, episode_id in session.db.execute(Path(__file__).with_name("widen.sql").read_text("utf-8")).fetchall():
        widened[number].add(episode_id)
    for number, order in enumerate(orders):
        selection = order.selection
        order.held = widened[number] & held.episodes
        selection.episodes = widened[number] - held.episodes
        selection.uncertain -= widened[number]
        order.held_files = [cut for cut in selection.files if held.covers(session, cut)]
        selection.files = [cut for cut in selection.files if cut not in order.held_files]


def partitions_of(session: Session, orders: list[Order]) -> list[str]:
    episodes = [each for order in orders for each in order.selection.episodes]
    query = (
        "SELECT DISTINCT partition FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1"
    )
    return session.column(query, [episodes]) if episodes else []
