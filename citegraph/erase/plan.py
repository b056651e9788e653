"""Looking ahead at an erasure, without changing anything."""

from contextlib import suppress
from dataclasses import dataclass

from citegraph.core.errors import CitegraphError
from citegraph.erase.lost_doubts import lost_doubts
from citegraph.erase.orders import (
    Order,
    deferred_orders,
    partitions_of,
    repeat_orders,
    request_order,
    widen_and_hold,
)
from citegraph.erase.preview import Preview
from citegraph.erase.requests import Queued, Request
from citegraph.erase.retention import retention_orders
from citegraph.erase.selection import partitions_surely_hit
from citegraph.erase.serve import carry_out
from citegraph.ingest import IngestOptions, take_in
from citegraph.ingest.expiry import Expiry
from citegraph.store import Session, Store


@dataclass(frozen=True)
class Plan:
    episodes: frozenset[str]
    """With no preview, these and the partitions may be only some of them."""
    partitions: list[str]
    preview: Preview


def plan(store: Store, request: Request, *, with_preview: bool) -> Plan:
    """Raises as `selection.select` does. A preview is the real erasure, in a session that is never committed."""
    store.folder.require_store()
    with store.session(rehearsal=True) as session:
        take_in(session, IngestOptions())
        if not with_preview and (partitions := partitions_surely_hit(session, request)):
            return Plan(frozenset(), partitions, Preview())  # Serving it will search for them.
        order = _order(session, request)
        partitions = partitions_of(session, [order])
        return Plan(frozenset(order.affected), partitions, _rehearse(session, order) if with_preview else Preview())


def affected_episodes(store: Store, request: Request) -> frozenset[str]:
    """What a preview would have now."""
    with store.session(rehearsal=True) as session:
        take_in(session, IngestOptions())
        return frozenset(_order(session, request).affected)


def _order(session: Session, request: Request) -> Order:
    order = request_order(session, request, "preview", session.now)
    widen_and_hold(session, [order])
    return order


def _rehearse(session: Session, order: Order) -> Preview:
    doubts = list(lost_doubts(session, order))
    preview = carry_out(session, [order])[order]
    preview.policies_changed += doubts
    preview.counts["policies_changed"] += len(doubts)
    if order.selection.person or order.subject_id:
        preview.policies_of_others += doubts
    return preview


def due_without_a_request(session: Session, expiry: Expiry) -> list[Order]:
    """What has expired, been let go by a hold or come back after a cut, and no hold keeps."""
    orders = [*deferred_orders(session), *repeat_orders(session), *retention_orders(session, expiry)]
    widen_and_hold(session, orders)
    return [order for order in orders if order.erases]


def partitions_hit(session: Session, queued: Queued) -> list[str]:
    """Empty for a request that will be refused, or that only reaches the inbox."""
    with suppress(CitegraphError):
        if queued.request:
            return partitions_of(session, [request_order(session, queued.request, queued.request_id, queued.filed_at)])
    return []
