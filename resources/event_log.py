"""Dagster's SQLite event log, for a process that lasts only as long as its runs."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

Transaction = AbstractContextManager[sqlalchemy.Connection]


def instance_in(folder: Path) -> dg.DagsterInstance:
    """As its `dagster.yaml` describes it. Storage other than SQLite is left as it is."""
    reference = InstanceRef.from_dir(str(folder))
    if (log := reference.event_storage_data) and log.class_name == SqliteEventLogStorage.__name__:
        log = log._replace(module_name=__name__, class_name=OpenEventLog.__name__)
        reference = reference._replace(storage_data=None, event_storage_data=log)
    return dg.DagsterInstance.from_ref(reference)


class OpenEventLog(SqliteEventLogStorage):
    """The same files, kept open. Dagster opens, checkpoints and closes one for each event, a third of an idle build."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(*arguments, **options)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def run_connection(self, run_id: str | None = None) -> Transaction:
        if run_id not in self._engines:
            with super().run_connection(run_id):
                pass  # That makes the run's tables.
        return self._begin(str(run_id))

    def index_connection(self) -> Transaction:
        return self._begin(INDEX_SHARD_NAME)

    def has_table(self, table_name: str) -> bool:
        with self.index_connection() as connection:
            return sqlalchemy.inspect(connection).has_table(table_name)

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()

    def _begin(self, shard: str) -> Transaction:
        if shard not in self._engines:
            address, options = self.conn_string_for_shard(shard), {"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
            self._engines[shard] = sqlalchemy.create_engine(address, connect_args=options)
        return self._engines[shard].begin()
