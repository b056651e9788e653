"""`raw_episodes`: ingestion, then the erasure of whatever is due."""

from collections.abc import Sequence
from functools import partial

import dagster as dg

from citegraph.assets.metadata import Result, schema_of
from citegraph.assets.naming import Naming
from citegraph.assets.partitions import last_materialized, partitioned, report
from citegraph.erase.serve import serve
from citegraph.ingest import ingest
from citegraph.resources import StoreResource, Work

Upstream = Sequence[dg.AssetKey | dg.AssetsDefinition | str]

UNEXTRACTED_SINCE = "unextracted_since"
"""In the manifest's state while an erasure has taken in episodes that no build has yet seen."""

_INGESTED_SINCE = "SELECT DISTINCT partition FROM stored_episodes WHERE ingested_at > ?"


def raw_episodes_asset(naming: Naming, upstream: Upstream) -> dg.AssetsDefinition:
    @dg.asset(
        key=naming.key("raw_episodes"),
        deps=upstream,
        description="One row is one source record, kept verbatim. Ingests the inbox, then erases whatever has "
        "expired or been asked for, rewriting only the files that held it.",
        metadata=schema_of("stored_episodes"),
        **partitioned(naming),
    )
    def raw_episodes(
        context: dg.AssetExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> Result:
        work, since = citegraph_work, last_materialized(context.instance, context.asset_key)
        with work.using(citegraph_store) as store:
            work.ingestion = ingest(store, work.options, partial(work.on_progress, "Reading"))
            work.erasure = serve(store, work.on_preview)
            if work.erasure.waiting:
                context.log.warning(work.erasure.waiting["notice"])
            with store.session() as session:
                if not naming.is_erasing(context.run):
                    session.manifest.state.pop(UNEXTRACTED_SINCE, None)
                elif work.ingestion.partitions:
                    session.manifest.state[UNEXTRACTED_SINCE] = session.now.isoformat()
                changed = {*work.ingestion.partitions, *work.erasure.partitions}
                changed.update(session.column(_INGESTED_SINCE, [since]))
                rows = report(context.op_execution_context, naming, session, changed, "episodes")
                counts = {"dagster/row_count": rows} | work.ingestion.counts()
                counts |= {f"erasure: {name}": count for name, count in work.erasure.counts().items()}
        return dg.MaterializeResult(metadata=counts)

    return raw_episodes
