"""Adding a few episodes so that every reader has their facts at once. It runs no retention and no erasure."""

from collections.abc import Sequence
from dataclasses import dataclass

from citegraph.core import database
from citegraph.core.errors import CitegraphError
from citegraph.core.records import DEFAULT, Episode
from citegraph.erase.orders import repeat_orders
from citegraph.extract.backlog import define_backlog, read_backlog
from citegraph.extract.run import ExtractReport, extract_these, take_supplied
from citegraph.ingest import add_episodes
from citegraph.pipeline.publish import publish_at_once
from citegraph.pipeline.shards import fresh_session
from citegraph.pipeline.stages import LAST
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.query.facts import Fact, facts_by_id
from citegraph.query.lookup import look_up
from citegraph.query.reader import Reader
from citegraph.remember.messages import date_undated
from citegraph.store import Store

_STORED = """SELECT list(DISTINCT namespace), min(position) FROM stored_episodes
    WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))"""


@dataclass
class Remembered:
    episode_ids: list[str]
    """In the order given. A record that an erasure bars, or that is past its retention, is left out."""
    facts: list[Fact]
    """Those that the episodes support, as they now stand."""
    extraction: list[str]
    """For each episode: done, pending, failed or unread. Its text can be searched in any case."""
    warnings: list[str]


def remember(store: Store, reader: Reader, episodes: Sequence[Episode]) -> Remembered:
    """The episodes are stored first. If anything fails after that, the next build finishes the work."""
    with store.session() as session:
        date_undated(session, episodes)
        ids = add_episodes(session, DEFAULT, episodes)
        if any(order.cuts.keys() & ids for order in repeat_orders(session)):
            raise CitegraphError("That revises a redacted record, which a build must cut again. Hand it over with add.")
        if not ids:
            return Remembered([], [], [], [])
        namespaces, first = session.db.execute(_STORED, [ids]).fetchall()[0]
        if any(each.triples is not None or (each.tags or {}).get("role") not in (None, "user") for each in episodes):
            take_supplied(session, ExtractReport())
        define_backlog(session, first_position=first)
        entries = [entry for entry in read_backlog(session) if entry.episode_id in ids]
    report = extract_these(store, entries)
    warnings = [*filter(None, [report.stopped, report.warning]), *report.failures]
    warnings += embed_new_texts(store, bool(report.missing_encoder), namespaces)
    with fresh_session(store, LAST, namespaces) as session:
        publish_at_once(session, namespaces)
    with reader.cursor() as db:
        states = dict(db.execute(look_up("SELECT episode_id, extraction FROM episodes", "episode_id", ids)).fetchall())
        triples = database.column(db, look_up("SELECT triple_id FROM triples", "episode_id", ids))
        # An episode that a later revision has replaced, or that has just been erased, is not in the graph.
        ids = [each for each in ids if each in states]
        return Remembered(ids, facts_by_id(db, triples, store.clock()), [states[each] for each in ids], warnings)
