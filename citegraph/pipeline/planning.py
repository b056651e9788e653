"""Finding what is stale, and packing it into shards."""

import hashlib
import json
import math
import secrets
from collections.abc import Collection
from datetime import datetime
from functools import cache
from pathlib import Path

from citegraph.pipeline.stages import STAGES, Stage
from citegraph.store import Session
from citegraph.store.freshness import Freshness, Shard

SHARD_EPISODES = 500_000
"""There is a shard for each this many. Smaller ones take less memory, but each reads through the whole store."""


def plan(session: Session, stage: Stage, namespaces: Collection[str] | None = None, steps: int = 1) -> list[str]:
    """The shards that these namespaces are in and that lack the stage. There will be enough new ones for the steps."""
    freshness = checked_freshness(session)
    if freshness.published and not freshness.stale:
        return []
    sizes = {
        session.key_of(name): size
        for name, size in session.namespaces().items()
        if namespaces is None or name in namespaces
    }
    stale = sizes.keys() & freshness.stale if freshness.published else set(sizes)
    unplanned = stale.difference(*(shard.namespaces for shard in freshness.shards.values()))
    for keys in _packed({key: size for key, size in sizes.items() if key in unplanned}, steps):
        freshness.shards[new_folder(session)] = Shard(keys, len(keys), number=len(freshness.shards))
    return [
        name
        for name, shard in freshness.shards.items()
        if stage.name not in shard.files and not stale.isdisjoint(shard.namespaces)
    ]


def new_folder(session: Session) -> str:
    """For a shard. Only the holder of the lock makes one, so one that an erasure has removed never comes back."""
    (session.folder.shards / (name := secrets.token_hex(6))).mkdir(parents=True)
    return name


def checked_freshness(session: Session) -> Freshness:
    """Writes note the namespaces that they touch. This notes what else can change: code, config, files and time."""
    freshness, setup = session.manifest.freshness, _setup(session)
    if freshness.setup != setup or freshness.published not in (None, session.folder.published_versions()):
        freshness = session.manifest.freshness = Freshness(setup)
    for name, shard in list(freshness.shards.items()):
        if not all((session.folder.shards / name / file).exists() for file in ("", *shard.files.values())):
            del freshness.shards[name]
    stale = set(freshness.stale)
    changes = {key: time for key, time in freshness.changes_at.items() if key not in stale}
    changes |= {key: time for shard in freshness.shards.values() for key, time in shard.changes_at.items()}
    freshness.touch({key for key, time in changes.items() if datetime.fromisoformat(time) <= session.now})
    return freshness


def _packed(sizes: dict[str, int], steps: int) -> list[list[str]]:
    """Each namespace goes to the shard that is smallest so far, the largest first."""
    count = min(len(sizes), max(steps, math.ceil(sum(sizes.values()) / SHARD_EPISODES)))
    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for key in sorted(sizes, key=sizes.__getitem__, reverse=True):
        smallest = loads.index(min(loads))
        shards[smallest].append(key)
        loads[smallest] += sizes[key]
    return shards


def _setup(session: Session) -> str:
    config = session.config
    read_by_stages = [
        config.model_dump(
            mode="json", include={"types": True, "predicates": True, "resolution": {"shared_identifiers"}}
        ),
        {
            name: [each.authority, each.tags]
            for name, each in config.sources.items()
            if each.authority is not None or each.tags
        },
        config.search.vectors,
    ]
    return hashlib.sha256(json.dumps([_code_digest(), read_by_stages], sort_keys=True).encode()).hexdigest()


@cache
def _code_digest() -> str:
    package = Path(__file__).parents[1]
    folders = [package / name for name in ("core", "store", "pipeline", *(stage.name for stage in STAGES))]
    found = {*package.glob("*/tables.toml"), *(path for folder in folders for path in folder.rglob("*.*"))}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(found) if path.suffix != ".pyc")).hexdigest()
