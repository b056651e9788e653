"""Telling Dagster which partitions changed.

A partition is a source and a day of ingestion. What a run has to do is read off the store, not off its partition key:
it takes all that has arrived and extracts all that is pending, and reports each partition that changed since the
asset was last materialized. So a missed night is caught up by the next run, and a rerun finds nothing to do.
"""

from datetime import UTC, datetime
from typing import Any, TypedDict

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


def report(
    context: dg.OpExecutionContext, naming: Naming, session: Session, changed: set[str], rows_query: str
) -> dict[str, Any]:
    """Materializes the changed partitions that are not the run's own. Returns the metadata of the run's own."""
    has_partitions = context.has_partition_key or context.has_partition_key_range
    own = set(context.partition_keys if has_partitions else ())
    rows = dict(session.db.execute(rows_query, [sorted(own | changed)]).fetchall())
    if others := sorted(changed - own):
        context.instance.add_dynamic_partitions(naming.partitions_name, others)
    for key in others:
        metadata = {"dagster/partition_row_count": rows.get(key, 0)}
        context.log_event(dg.AssetMaterialization(context.asset_key, partition=key, metadata=metadata))
    return {"dagster/partition_row_count": rows.get(min(own), 0)} if len(own) == 1 else {}
