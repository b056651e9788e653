"""The assets that are recomputed from what survives."""

from functools import partial

import dagster as dg

from citegraph.assets.metadata import row_counts, schema_of
from citegraph.assets.naming import Naming, is_erasing
from citegraph.erase.issuing import issue
from citegraph.resources import JudgeResource, StoreResource, Work
from citegraph.search.index import embed_new_texts
from citegraph.stages import DECONFLICT, PROJECT, PUBLISH, RESOLVE, Stage, refresh


def derived_assets(naming: Naming) -> list[dg.AssetsDefinition]:
    def derived(name: str, after: str, table: str, description: str) -> partial[dg.AssetsDefinition]:
        return partial(
            dg.asset,
            key=naming.key(name),
            deps=[naming.key(after)],
            metadata=schema_of(table),
            description=description,
            group_name="citegraph",
            kinds={"duckdb"} if name == "published_graph" else {"duckdb", "parquet"},
        )

    @derived(
        "deduplicated_entities",
        "extracted_triples",
        "entities",
        "One row is one entity: a set of mentions that are the same thing. A merge keeps every mention.",
    )
    def deduplicated_entities(
        context: dg.AssetExecutionContext,
        citegraph_store: StoreResource,
        citegraph_judge: JudgeResource,
        citegraph_work: dg.ResourceParam[Work],
    ) -> dg.MaterializeResult[None]:
        with citegraph_work.discreetly():
            if not is_erasing(context) and (stopped := citegraph_judge.judge(citegraph_store.open()).stopped):
                citegraph_work.on_notice(f"The judge stopped early, so some pairs stay apart: {stopped}")
            return _refreshed(citegraph_store, citegraph_work, RESOLVE, "entities")

    @derived(
        "deconflicted_facts",
        "deduplicated_entities",
        "facts",
        "One row is one fact: the triples that agree, over one interval, with what ended or disputes it.",
    )
    def deconflicted_facts(
        citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> dg.MaterializeResult[None]:
        with citegraph_work.discreetly():
            return _refreshed(citegraph_store, citegraph_work, DECONFLICT, "facts")

    @derived(
        "projected_tags",
        "deconflicted_facts",
        "fact_tags",
        "One row is one tag of one fact, with how many of the fact's parents carry it.",
    )
    def projected_tags(
        citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> dg.MaterializeResult[None]:
        with citegraph_work.discreetly():
            return _refreshed(citegraph_store, citegraph_work, PROJECT, "fact_tags")

    @derived(
        "published_graph",
        "projected_tags",
        "facts",
        "graph.duckdb, built fresh and renamed into place. One row of its main table is one fact. Once an erasure "
        "is published and checked, its receipt is issued here.",
    )
    def published_graph(
        context: dg.AssetExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> dg.MaterializeResult[None]:
        work = citegraph_work
        with work.discreetly():
            store = citegraph_store.open()
            for warning in [] if is_erasing(context) else embed_new_texts(store):
                work.on_notice(warning)
                context.log.warning(warning)
            work.on_progress("Publishing", 0, 1)
            with store.session() as session:
                work.published = refresh(session, PUBLISH)
                work.receipts = issue(session)
                counts = row_counts(session, "facts", ["entities", "citations", "receipts"])
            issued = ", ".join(receipt.receipt_id for receipt in work.receipts)
            return dg.MaterializeResult(metadata=counts | {"recomputed": work.published, "receipts issued": issued})

    return [deduplicated_entities, deconflicted_facts, projected_tags, published_graph]


def _refreshed(store: StoreResource, work: Work, stage: Stage, table: str) -> dg.MaterializeResult[None]:
    work.on_progress(f"Computing {table.replace('_', ' ')}", 0, 1)
    with store.open().session() as session:
        recomputed = refresh(session, stage)
        return dg.MaterializeResult(metadata=row_counts(session, table, stage.tables) | {"recomputed": recomputed})
