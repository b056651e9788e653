"""Computing the stages for the namespaces that have changed.

A shard is computed outside the lock, and then committed for those of its namespaces that nothing has touched meanwhile.
So nothing computed before an erasure can be published after it.
"""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from citegraph.core.database import Row, literal
from citegraph.core.errors import CitegraphError
from citegraph.pipeline.invariants import INVARIANTS
from citegraph.pipeline.layers import WITH_DERIVED, define_derived
from citegraph.pipeline.planning import new_folder, plan
from citegraph.pipeline.stages import RESOLVE, Stage, up_to
from citegraph.store import Session, Store
from citegraph.store.catalog import tables
from citegraph.store.files import flush
from citegraph.store.freshness import Shard
from citegraph.store.manifest import Manifest

Namespaces = Collection[str] | None
"""None for all."""

_TRIES_OUTSIDE_THE_LOCK = 2


@contextmanager
def fresh_session(store: Store, stage: Stage, namespaces: Namespaces = None) -> Iterator[Session]:
    """A session in which the stage is up to date. Only what keeps changing is computed under the lock."""
    for tries in range(_TRIES_OUTSIDE_THE_LOCK + 1):
        with store.session() as session:
            if tries == _TRIES_OUTSIDE_THE_LOCK or not (shards := plan(session, stage, namespaces)):
                catch_up(session, stage, namespaces)
                yield session
                return
        _compute_outside_the_lock(store, stage, shards)


def compute(store: Store, stage: Stage, step: tuple[int, int] = (0, 1)) -> int:
    """The i-th of n shares of a stage's work. Returns how many shards that was."""
    with store.session() as session:
        shards = session.manifest.freshness.shards if (planned := plan(session, stage, steps=step[1])) else {}
    own = [name for name in planned if shards[name].number % step[1] == step[0]]
    _compute_outside_the_lock(store, stage, own)
    return len(own)


def refresh(session: Session, stage: Stage, namespaces: Namespaces = None) -> None:
    """Under the lock, bring a stage and those before it up to date, and give the session their tables."""
    catch_up(session, stage, namespaces)
    define_derived(session, [table for each in up_to(stage) for table in each.writes], namespaces)


def catch_up(session: Session, stage: Stage, namespaces: Namespaces = None) -> None:
    if shards := plan(session, stage, namespaces):
        # The session's own temporary tables could hide those that a stage reads.
        store = Store(session.folder.root, session.config)
        for name in shards:
            with store.snapshot(deepcopy(session.manifest), session.now, session.folder.shards / name / "spill") as own:
                output = _compute(own, name, stage)
            _commit(session, name, output, own.appended)
        session.commit()


def violations(session: Session, keys: set[str] | None = None) -> Counter[str]:
    """How many rows break each invariant, in the shards that await publishing, or in those of some namespaces."""
    shards = session.manifest.freshness.shards.values()
    return sum((Counter(each.violations) for each in shards if keys is None or keys & {*each.namespaces}), Counter())


@dataclass
class Output:
    """A file of a shard's, open as the database `shard`, whose tables hide the derived ones."""

    session: Session
    path: Path
    result: Shard = field(default_factory=lambda: Shard([], 0))

    def run(self, stage: Stage) -> None:
        session, result = self.session, self.result
        if stage.name == RESOLVE.name:
            session.db.execute("CREATE TABLE shard.episodes AS SELECT episode_id, namespace FROM episodes")
        changes_at = stage.run(session, "shard")
        result.files[stage.name] = self.path.name
        result.changes_at |= {session.key_of(namespace): time.isoformat() for namespace, time in changes_at.items()}
        result.violations |= {each.name: each.violations(session) for each in INVARIANTS if each.stage == stage.name}


@contextmanager
def own_shard(session: Session, namespaces: Collection[str]) -> Iterator[Output]:
    """For a writer that has to run stages itself. The shard stands for what the session holds when this ends."""
    name = new_folder(session)
    with session.within(namespaces, often_read=RESOLVE.often_read), _output(session, name) as output:
        yield output
    keys = [session.key_of(each) for each in namespaces if each in session.namespaces()]
    session.manifest.freshness.touch(keys)
    if keys:
        output.result.namespaces, output.result.planned = keys, len(keys)
        session.manifest.freshness.shards[name] = output.result


def _compute_outside_the_lock(store: Store, stage: Stage, shards: list[str]) -> None:
    for name in shards:
        manifest = Manifest.load(store.folder.manifest)
        if name not in manifest.freshness.shards or stage.name in manifest.freshness.shards[name].files:
            continue
        try:
            with store.snapshot(manifest, store.clock(), store.folder.shards / name / "spill") as snapshot:
                output = _compute(snapshot, name, stage)
        except (duckdb.Error, OSError, CitegraphError):
            # Another writer may have removed the shard, or a file that it was reading.
            latest = Manifest.load(store.folder.manifest)
            if latest.files == manifest.files and name in latest.freshness.shards:
                raise
        else:
            with store.session() as session:
                _commit(session, name, output, snapshot.appended)


def _compute(snapshot: Session, name: str, stage: Stage) -> Shard:
    shard = snapshot.manifest.freshness.shards[name]
    keys, stages = set(shard.namespaces), [each for each in up_to(stage) if each.name not in shard.files]
    namespaces = [each for each in snapshot.namespaces() if snapshot.key_of(each) in keys]
    read = {tables()[table].name: tables()[table] for each in stages for table in each.reads}.values()
    define_derived(
        snapshot, [each for each in read if each.kind == "derived" and each.stage in shard.files], namespaces
    )
    often_read = {table for each in stages for table in each.often_read}
    with snapshot.within(namespaces, often_read=often_read), _output(snapshot, name) as output:
        for each in stages:
            output.run(each)
    return output.result


@contextmanager
def _output(session: Session, shard: str) -> Iterator[Output]:
    """It lasts only until the next publish, so it is not worth compressing."""
    output = Output(session, session.folder.shards / shard / f"{secrets.token_hex(6)}.duckdb")
    session.db.execute(
        f"""ATTACH {literal(output.path)} AS shard (RECOVERY_MODE no_wal_writes, STORAGE_VERSION 'latest');
        SET force_compression = 'uncompressed'; SET search_path = 'memory.main,shard.main,derived.main'"""
    )
    yield output
    session.db.execute(f"SET search_path = '{WITH_DERIVED}'; CHECKPOINT shard; DETACH shard")
    session.db.execute("RESET force_compression")
    flush(output.path)
    flush(output.path.parent)


def _commit(session: Session, name: str, result: Shard, cached: dict[str, list[Row]]) -> None:
    """If another step has done the same work, its file stands."""
    shard = session.manifest.freshness.shards.get(name)
    if not shard or result.files.keys() & shard.files.keys():
        return
    shard.files |= result.files
    shard.violations |= result.violations
    shard.changes_at |= {key: time for key, time in result.changes_at.items() if key in shard.namespaces}
    # With a namespace gone from the shard, a row could be that of an erased or redacted episode.
    if len(shard.namespaces) == shard.planned:
        for table, rows in cached.items():
            session.append_rows(table, rows)
