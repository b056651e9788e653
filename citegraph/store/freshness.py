"""Which namespaces must be recomputed, and how far that has got. Each is known by a keyed digest."""

from collections.abc import Collection
from dataclasses import dataclass, field


@dataclass
class Shard:
    """Namespaces that are computed together, a stage at a time, into a folder of their own."""

    namespaces: list[str]
    """Those whose inputs are still as they were when it was planned. Its rows of any other are ignored."""
    planned: int
    """How many there were then."""
    number: int = 0
    """Which of a run's steps takes it."""
    files: dict[str, str] = field(default_factory=dict)
    """For each stage that is done, the file with its tables."""
    violations: dict[str, int] = field(default_factory=dict)
    changes_at: dict[str, str] = field(default_factory=dict)


@dataclass
class Freshness:
    setup: str = ""
    """A digest of the code and config behind all that has been computed."""
    published: list[list[int] | None] | None = None
    """The size and time of the published files. None if nothing in them can be used again."""
    inputs: str = ""
    """A digest of what `graph.duckdb` took straight from the store."""
    stale: list[str] = field(default_factory=list)
    """The namespaces that have changed since they were published."""
    recent: list[str] = field(default_factory=list)
    """The namespaces that are published, but not yet in `graph.duckdb`."""
    changes_at: dict[str, str] = field(default_factory=dict)
    """When the clock alone next changes a published namespace."""
    embedded_by: str | None = None
    """The model that has given every text a vector, if one has."""
    shards: dict[str, Shard] = field(default_factory=dict)

    def touch(self, namespaces: Collection[str]) -> None:
        if namespaces:
            self.stale = sorted({*self.stale, *namespaces})
            self.embedded_by = None
            self._take_from_shards(namespaces)

    def note_published(self, namespaces: Collection[str]) -> None:
        """What the shards hold of these namespaces has been published."""
        self.changes_at = {key: time for key, time in self.changes_at.items() if key not in namespaces}
        for shard in self.shards.values():
            self.changes_at |= {key: time for key, time in shard.changes_at.items() if key in namespaces}
        self.stale = [key for key in self.stale if key not in namespaces]
        self._take_from_shards(namespaces)

    def _take_from_shards(self, namespaces: Collection[str]) -> None:
        for shard in self.shards.values():
            shard.namespaces = [key for key in shard.namespaces if key not in namespaces]
            shard.changes_at = {key: time for key, time in shard.changes_at.items() if key not in namespaces}
        self.shards = {name: shard for name, shard in self.shards.items() if shard.namespaces}
