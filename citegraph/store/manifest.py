"""The one file that says which Parquet files make up the store. Replacing it is the commit."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from citegraph.core.errors import CitegraphError
from citegraph.store.files import write_atomically
from citegraph.store.freshness import Freshness, Shard

FORMAT_VERSION = 2


@dataclass
class Manifest:
    format_version: int = FORMAT_VERSION
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    """Keys this store's ids and tombstones."""
    files: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each table, its files and their row counts."""
    state: dict[str, Any] = field(default_factory=dict)
    """Small values that must change together with the files. No text of an episode belongs here."""
    freshness: Freshness = field(default_factory=Freshness)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise CitegraphError(
                    f"{path.parent} has format version {stored['format_version']}, and this citegraph knows only "
                    f"{FORMAT_VERSION}. Upgrade citegraph. Nothing was changed."
                )
            freshness = stored.pop("freshness", {})
            shards = {name: Shard(**shard) for name, shard in freshness.pop("shards", {}).items()}
            return cls(**stored, freshness=Freshness(**freshness, shards=shards))
        except (ValueError, KeyError, TypeError):
            raise CitegraphError(f"{path} is damaged. Restore the store from a backup. Nothing was changed.") from None

    def save(self, path: Path, scratch: Path) -> None:
        write_atomically(path, json.dumps(asdict(self), indent=1).encode(), scratch)

    def rows(self, table: str) -> int:
        return sum(self.files.get(table, {}).values())
