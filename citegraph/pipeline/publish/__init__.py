"""Writing `graph.duckdb`: built fresh beside the store, then renamed into place, so no reader sees half of it."""

import hashlib
import json
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

from citegraph.core.database import Connection, cursor, literal
from citegraph.core.errors import CitegraphError
from citegraph.pipeline.layers import WITH_DERIVED, define_derived
from citegraph.pipeline.planning import checked_freshness
from citegraph.pipeline.publish.contents import FILE_OPTIONS, empty_file, prepare
from citegraph.pipeline.publish.recent import write_recent
from citegraph.pipeline.shards import catch_up, violations
from citegraph.pipeline.stages import LAST, STAGES
from citegraph.store import Session
from citegraph.store.catalog import Table, kept_tables, published_tables, tables
from citegraph.store.files import flush, move_into_place

SMALL_STORE = 2_000
"""Episodes. Up to here `graph.duckdb` is as quick to write as `recent.duckdb`."""
MOST_RECENT_SHARE = 0.1
_LAST_LEARNED = """SELECT greatest((SELECT max(ingested_at) FROM stored_episodes),
    (SELECT max(extracted_at) FROM stored_triples), (SELECT max(changed_at) FROM revisions))"""


def is_published(session: Session) -> bool:
    """Whether `graph.duckdb` has all that the store does. It reads no table."""
    freshness = checked_freshness(session)
    return (
        bool(freshness.published) and not (freshness.stale or freshness.recent) and freshness.inputs == _inputs(session)
    )


def publish(session: Session, add_receipts: Callable[[], None] | None = None) -> None:
    """Compute whatever is stale, and write the file if need be. A failure leaves the last one in place.

    `add_receipts` is called when the rest of the new file is there, as the database `graph`, and all that it replaces
    in the store is gone. So the one rename that takes the old graph away also shows the receipts.
    """
    if not add_receipts and is_published(session):
        return
    catch_up(session, LAST)
    _require_invariants(session)
    freshness, aside, db = session.manifest.freshness, session.folder.scratch / "graph.duckdb", session.db
    define_derived(session, [table for stage in STAGES for table in stage.writes])
    # This is how erasure reaches a vector, so it is done even while vectors are turned off.
    session.delete("vectors", "text_id NOT IN (SELECT text_id FROM search_texts)")
    prepare(session)
    aside.write_bytes(empty_file())
    # These two would add a quarter to the time of a publish, for a file that is a quarter smaller.
    db.execute(f"SET disabled_compression_methods = 'fsst,zstd'; ATTACH {literal(aside)} AS graph ({FILE_OPTIONS})")
    # Much of a sort or a commit runs on one core, so a second table is written meanwhile.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(_copy, db), [table for table in published_tables() if table.name != "receipts"]))
    if add_receipts:
        computed, freshness.shards = freshness.shards, {}
        session.commit()
        session.sweep()
        add_receipts()
        freshness.shards = computed
    _copy(db, tables()["receipts"])
    db.execute("CHECKPOINT graph; DETACH graph; DETACH DATABASE IF EXISTS published; DETACH DATABASE IF EXISTS recent")
    # Read-only, so that a client can't open it for writing and lock the others out. A log that a superuser's
    # client left behind would be replayed into the new file.
    aside.chmod(0o400)
    flush(aside)
    session.folder.graph.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    session.folder.recent.unlink(missing_ok=True)
    move_into_place(aside, session.folder.graph)

    _note_time(session)
    freshness.note_published(
        {*freshness.stale, *(key for each in freshness.shards.values() for key in each.namespaces)}
    )
    freshness.published, freshness.recent, freshness.inputs = session.folder.published_versions(), [], _inputs(session)
    session.commit()


def publish_at_once(session: Session, namespaces: Collection[str] = ()) -> None:
    """Show every reader of ours these namespaces, and the small tables that belong to none, at the least cost."""
    freshness, sizes = checked_freshness(session), session.namespaces()
    recent = {*freshness.recent, *map(session.key_of, namespaces)}
    total, share = sum(sizes.values()), sum(size for name, size in sizes.items() if session.key_of(name) in recent)
    are_others_waiting = bool(set(freshness.stale) - set(map(session.key_of, namespaces)))
    if not freshness.published or (
        not are_others_waiting and (total <= SMALL_STORE or share > MOST_RECENT_SHARE * total)
    ):
        publish(session)
        return
    catch_up(session, LAST, namespaces)
    _require_invariants(session, set(map(session.key_of, namespaces)))
    write_recent(session, [name for name in namespaces if name in sizes])


def _require_invariants(session: Session, keys: set[str] | None = None) -> None:
    if broken := violations(session, keys):
        raise CitegraphError(f"The graph was not published, since these checks failed: {', '.join(broken)}.")


def _copy(db: Connection, table: Table) -> None:
    order = f"ORDER BY {table.sort}" if table.sort else ""
    with cursor(db) as own:
        own.execute(
            f"SET search_path = '{WITH_DERIVED}'; INSERT INTO graph.{table.name} {table.published_rows} {order}"
        )


def _note_time(session: Session) -> None:
    """`citegraph changes` reports from the last publish before anything was learned, so a republish keeps them."""
    published, learned = session.manifest.state.get("published_at"), session.value(_LAST_LEARNED)
    if published and learned and learned > datetime.fromisoformat(published):
        session.manifest.state["changes_since"] = published
    session.manifest.state["published_at"] = session.now.isoformat()


def _inputs(session: Session) -> str:
    files = [list(session.manifest.files.get(table.name, ())) for table in kept_tables() if table.feeds == "publish"]
    return hashlib.sha256(json.dumps(files).encode()).hexdigest()
