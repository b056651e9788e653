"""Telling Dagster which partitions changed.

A partition is a source and a day of ingestion. What a run has to do is read off the store, not off its partition key:
it takes all that has arrived and extracts all that is pending, and reports each partition that changed since the
asset was last materialized. So a missed night is caught up by the next run, and a rerun finds nothing to do.
"""

from datetime import UTC, datetime
from typing import TypedDict

import dagster as dg

from citegraph.assets.naming import Naming
from citegraph.store import Session

_PAGE = 1_000


class _Arguments(TypedDict):
    partitions_def: dg.DynamicPartitionsDefinition
    backfill_policy: dg.BackfillPolicy
    group_name: str
    kinds: set[str]


def partitioned(naming: Naming) -> _Arguments:
    """The arguments that both partitioned assets have."""
    return {
        "partitions_def": naming.partitions,
        "backfill_policy": dg.BackfillPolicy.single_run(),
        "group_name": "citegraph",
        "kinds": {"parquet"},
    }


def last_materialized(instance: dg.DagsterInstance, asset: dg.AssetKey) -> datetime:
    last = instance.get_latest_materialization_event(asset)
    return datetime.fromtimestamp(last.timestamp if last else 0, UTC)


def materialized_since(instance: dg.DagsterInstance, asset: dg.AssetKey, time: datetime) -> set[str]:
    wanted = dg.AssetRecordsFilter(asset, after_timestamp=time.timestamp())
    pages = [instance.fetch_materializations(wanted, _PAGE)]
    while pages[-1].has_more:
        pages.append(instance.fetch_materializations(wanted, _PAGE, pages[-1].cursor))
    return {record.partition_key for page in pages for record in page.records if record.partition_key}


def report(context: dg.OpExecutionContext, naming: Naming, session: Session, changed: set[str], rows: str) -> int:
    """Gives the run's own partitions their counts, and materializes the others that changed. Returns the total.

    `rows` is a relation with a column `partition`.
    """
    counts: dict[str, int] = dict(session.db.execute(f"SELECT partition, count(*) FROM {rows} GROUP BY ALL").fetchall())
    own = set(context.partition_keys if context.has_partition_key or context.has_partition_key_range else ())
    context.instance.add_dynamic_partitions(naming.partitions_name, sorted(changed - own))
    for key in sorted(own | changed):
        metadata = {"dagster/partition_row_count": counts.get(key, 0)}
        if key in own:
            context.get_step_execution_context().add_asset_metadata(metadata, context.asset_key, key)
        else:
            context.log_event(dg.AssetMaterialization(context.asset_key, partition=key, metadata=metadata))
    return sum(counts.values())
