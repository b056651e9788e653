"""What is due to be erased now: queued requests, and what a hold has let go."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from citegraph.erase.cuts import FileCut
from citegraph.erase.holds import Held, find_held
from citegraph.erase.loose_files import cuts_by_digest, files_holding, mail_quoting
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
    held_settlements: set[str] = field(default_factory=set)
    """Those of `held` that rest on an episode that goes now."""
    held_files: list[FileCut] = field(default_factory=list)

    @property
    def erases(self) -> bool:
        return bool(self.selection.episodes or self.selection.files)


def request_order(session: Session, request: Request, request_id: str, filed_at: datetime) -> Order:
    return order_for(request, request_id, filed_at, select(session, request))


def order_for(request: Request, request_id: str, filed_at: datetime, selection: Selection) -> Order:
    kind = "retraction" if request.retract else "request"
    operator, reference = (
        text and _redacted(text, request, selection) for text in (request.operator, request.reference)
    )
    return Order(request_id, kind, filed_at, selection, request.selectors, operator or "queue", reference)


def _redacted(text: str, request: Request, selection: Selection) -> str:
    """A receipt holds not even the name or id that was asked for, wherever it was typed."""
    asked = [request.subject, (request.subject or "").partition("=")[2].strip(), request.file, *request.episodes]
    if person := selection.person:
        text = person.redact(text)
        asked += [value for _, value in person.identifiers]
    for each in sorted(filter(None, asked), key=len, reverse=True):
        # The 17 in the ticket number T-17 is not the episode of that id.
        pattern = re.escape(each) if len(each) > 3 else rf"(?<![\w-]){re.escape(each)}(?![\w-])"
        text = re.sub(pattern, "…", text, flags=re.IGNORECASE)
    return text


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


def widen_and_hold(session: Session, orders: list[Order]) -> None:
    """Add what must go with each order's episodes, then set apart what is held."""
    if not orders:
        return
    held = find_held(session)
    for order, episodes in zip(orders, _widened(session, orders, "with_parts.sql"), strict=True):
        order.selection.episodes = episodes
    for order, records in zip(orders, _widened(session, orders, "with_revisions.sql"), strict=True):
        order.held, order.selection.episodes = records & held.episodes, records - held.episodes
    # Only now, so that a settlement stays for as long as a hold keeps what it rests on.
    for order, episodes in zip(orders, _widened(session, orders, "with_settlements.sql"), strict=True):
        order.held_settlements = episodes & held.episodes
        order.held |= order.held_settlements
        order.selection.episodes = episodes - held.episodes
        order.selection.uncertain -= episodes | order.held
        order.selection.paths_to_forget -= episodes | held.episodes
        _widen_and_hold_files(session, order, held)


def _widened(session: Session, orders: list[Order], script: str) -> list[set[str]]:
    chosen = [{"number": n, "episode_id": each} for n, order in enumerate(orders) for each in order.selection.episodes]
    session.load_rows("chosen", chosen, {"number": "INTEGER", "episode_id": "VARCHAR"})
    widened: list[set[str]] = [set() for _ in orders]
    for number, episode_id in session.db.execute(Path(__file__).with_name(script).read_text("utf-8")).fetchall():
        widened[number].add(episode_id)
    return widened


def _widen_and_hold_files(session: Session, order: Order, held: Held) -> None:
    selection = order.selection
    holding = {file.cut(session) for file in files_holding(session, selection.episodes)}
    quoting = {file.cut(session) for file in mail_quoting(session, selection.episodes)}
    cuts = sorted({*selection.files, *holding, *quoting})
    # No hold keeps an original that holds an erased episode: its other episodes are whole in the store.
    kept = held.among(session, [cut for cut in cuts if cut.source or cut not in holding])
    selection.files, order.held_files = [cut for cut in cuts if cut not in kept], sorted(kept)
    deleted = {cut.path for cut in selection.files if not cut.is_line}
    selection.uncertain_files = [path for path in selection.uncertain_files if path not in deleted]


def partitions_of(session: Session, orders: list[Order]) -> list[str]:
    episodes = [each for order in orders for each in order.selection.episodes]
    query = (
        "SELECT DISTINCT partition FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1"
    )
    return session.column(query, [episodes]) if episodes else []
