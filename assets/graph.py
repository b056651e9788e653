"""`published_graph`: the vectors, the file and the receipts."""

from typing import Any

import dagster as dg

from citegraph.assets.checks import check_input, input_spec
from citegraph.assets.metadata import Result, schema_of
from citegraph.assets.naming import ASSET_OF_STAGE, Naming
from citegraph.core import database
from citegraph.erase.issuing import issue
from citegraph.pipeline.publish import is_published
from citegraph.pipeline.shards import fresh_session
from citegraph.pipeline.stages import LAST
from citegraph.query.reader import Reader
from citegraph.resources import StoreResource, Work

_COUNTS = """SELECT facts AS "dagster/row_count", entities AS "entities rows",
    (SELECT count(*) FROM citations) AS "citations rows", (SELECT count(*) FROM receipts) AS "receipts rows"
    FROM build_info"""


def published_graph_asset(naming: Naming) -> dg.AssetsDefinition:
    @dg.asset(
        key=naming.key("published_graph"),
        deps=[naming.key(ASSET_OF_STAGE[LAST.name])],
        description="graph.duckdb, built fresh and renamed into place. One row of its main table is one fact. An "
        "erasure is checked here, and gets its receipt.",
        metadata=schema_of("facts"),
        group_name="citegraph",
        kinds={"duckdb"},
        check_specs=[input_spec(naming.key("published_graph"))],
    )
    def published_graph(
        context: dg.AssetExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> Result:
        work = citegraph_work
        with work.using(citegraph_store) as store:
            if store.config.search.vectors and not naming.is_erasing(context.run):
                from citegraph.pipeline.vectors import embed_new_texts

                for warning in embed_new_texts(store, bool(work.extraction.missing_encoder)):
                    work.warn(context.log, warning)
            work.on_progress("Publishing", 0, 1)
            with fresh_session(store, LAST) as session:
                work.published = not is_published(session)
                work.receipts = issue(session)
            issued = ", ".join(receipt.receipt_id for receipt in work.receipts)
            with Reader(store.folder).cursor() as db:
                metadata: dict[str, Any] = database.rows(db, _COUNTS)[0]
            metadata |= {"recomputed": work.published, "receipts issued": issued}
            check = check_input(store)
        if not check.passed:
            context.log.warning(check.description)
        return dg.MaterializeResult(metadata=metadata, check_results=[check])

    return published_graph
