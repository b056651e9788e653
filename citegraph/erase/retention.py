"""Retention as an order to erase. `ingest/expiry.py` says what has expired, and what the brake keeps."""

import secrets
from collections.abc import Sequence

from citegraph.core.database import Row
from citegraph.erase.orders import Order, widen_and_hold
from citegraph.erase.selection import selection_of
from citegraph.ingest.expiry import Expiry
from citegraph.store import Session

_BY_SOURCE = """SELECT source, count(*) AS episodes, min(coalesce(occurred_at, ingested_at)) AS oldest,
        max(coalesce(occurred_at, ingested_at)) AS newest
    FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) GROUP BY source"""


def retention_orders(session: Session, expiry: Expiry) -> list[Order]:
    order = Order(secrets.token_hex(6), "retention", session.now, selection_of(session, expiry.due))
    order.operator = "retention"
    return [order] if order.erases else []


def apply_retention(session: Session, requested: Sequence[Order]) -> list[Order]:
    """The order for what is due, unless one of those requested is `erase --expired`, which already has it all."""
    confirmed = any("expired" in order.selectors for order in requested)
    expiry = Expiry(session, confirmed=confirmed)
    expiry.record()
    return [] if confirmed else retention_orders(session, expiry)


def forecast(session: Session) -> tuple[list[Row], Row | None]:
    """What retention would do, by source and outcome, and the brake's summary."""
    expiry = Expiry(session)
    widen_and_hold(session, orders := retention_orders(session, expiry))
    outcomes = {"waiting": (set(expiry.waiting.episodes), [file.source for file in expiry.waiting.files])}
    for order in orders:
        outcomes["erased"] = order.selection.episodes, [cut.source for cut in order.selection.files]
        outcomes["held"] = order.held, [cut.source for cut in order.held_files]
    rows = []
    for outcome, (episodes, file_sources) in outcomes.items():
        found = {row["source"]: row for row in session.rows(_BY_SOURCE, [list(episodes)])}
        # A kept original has no source, and holds nothing that is counted here.
        for source in sorted({*found, *filter(None, file_sources)}):
            row = found.get(source, {"source": source, "episodes": 0, "oldest": None, "newest": None})
            rows.append({"outcome": outcome, **row, "rejected_files": file_sources.count(source)})
    return rows, expiry.summary()
