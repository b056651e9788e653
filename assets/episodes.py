"""The two partitioned assets.

A partition is a source and a day of ingestion. What a run has to do is read off the store, not off its partition key:
it takes all that has arrived and extracts all that is pending, and reports each partition that it changed. So a
missed night is caught up by the next run, and a rerun finds nothing to do.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dagster as dg

from citegraph.assets.metadata import row_counts, schema_of
from citegraph.assets.naming import Naming, is_erasing
from citegraph.erase.serve import serve
from citegraph.ingest import ingest
from citegraph.resources import ExtractorResource, StoreResource, Work
from citegraph.store import Session

UNEXTRACTED_SINCE = "unextracted_since"
"""In the manifest's state while an erasure has taken in episodes that no build has yet seen."""

_EPISODES_BY_PARTITION = "SELECT partition, count(*) FROM stored_episodes WHERE partition IN ? GROUP BY ALL"
_TRIPLES_BY_PARTITION = """SELECT partition, count(*) FROM stored_triples JOIN stored_episodes USING (episode_id)
    WHERE partition IN ? GROUP BY ALL"""


def episode_assets(naming: Naming, upstream: Sequence[dg.AssetKey]) -> list[dg.AssetsDefinition]:
    partitioned = partial(
        dg.asset,
        partitions_def=naming.partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
        group_name="citegraph",
        kinds={"parquet"},
    )

    def reported(
        context: dg.AssetExecutionContext, session: Session, changed: set[str], query: str, metadata: dict[str, Any]
    ) -> dg.MaterializeResult[None]:
        own = set(context.partition_keys)
        rows = dict(session.db.execute(query, [sorted(own | changed)]).fetchall())
        context.instance.add_dynamic_partitions(naming.partitions_name, sorted(changed))
        for key in sorted(changed - own):
            counts = metadata | {"dagster/partition_row_count": rows.get(key, 0)}
            context.log_event(dg.AssetMaterialization(context.asset_key, partition=key, metadata=counts))
        if len(own) == 1:
            metadata |= {"dagster/partition_row_count": rows.get(min(own), 0)}
        return dg.MaterializeResult(metadata=metadata)

    @partitioned(
        key=naming.key("raw_episodes"),
        deps=upstream,
        description="One row is one source record, kept verbatim. Ingests the inbox, then erases whatever has "
        "expired or been asked for, rewriting only the files that held it.",
        metadata=schema_of("stored_episodes"),
    )
    def raw_episodes(
        context: dg.AssetExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> dg.MaterializeResult[None]:
        work = citegraph_work
        with work.discreetly():
            store = citegraph_store.open()
            work.ingestion = ingest(store, work.options, partial(work.on_progress, "Reading"))
            work.erasure = serve(store, work.on_preview)
            with store.session() as session:
                if not is_erasing(context):
                    session.manifest.state.pop(UNEXTRACTED_SINCE, None)
                elif work.ingestion.partitions:
                    session.manifest.state[UNEXTRACTED_SINCE] = session.now.isoformat()
                counts = row_counts(session, "stored_episodes", []) | work.ingestion.counts()
                counts |= {f"erasure: {name}": count for name, count in work.erasure.counts().items()}
                changed = work.ingestion.partitions | work.erasure.partitions
                return reported(context, session, changed, _EPISODES_BY_PARTITION, counts)

    @partitioned(
        key=naming.key("extracted_triples"),
        deps=[raw_episodes],
        description="One row is one thing that an episode says, with the span that says it.",
        metadata=schema_of("stored_triples"),
    )
    def extracted_triples(
        context: dg.AssetExecutionContext,
        citegraph_store: StoreResource,
        citegraph_extractor: ExtractorResource,
        citegraph_work: dg.ResourceParam[Work],
    ) -> dg.MaterializeResult[None]:
        work = citegraph_work
        with work.discreetly():
            store = citegraph_store.open()
            if not is_erasing(context):
                work.extraction = citegraph_extractor.extract(store, partial(work.on_progress, "Extracting"))
            with store.session() as session:
                counts = row_counts(session, "stored_triples", []) | work.extraction.counts()
                changed = work.ingestion.partitions | work.erasure.partitions
                return reported(context, session, changed, _TRIPLES_BY_PARTITION, counts)

    return [raw_episodes, extracted_triples]
