"""The assets that are recomputed from what survives."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from citegraph.assets.checks import check_input, check_invariants, input_spec, invariant_specs
from citegraph.assets.metadata import Result, row_counts, schema_of
from citegraph.assets.naming import ASSET_OF_STAGE, Naming, is_erasing
from citegraph.erase.issuing import issue
from citegraph.pipeline.stages import DECONFLICT, PROJECT, PUBLISH, RESOLVE, Stage, refresh
from citegraph.resources import JudgeResource, StoreResource, Work
from citegraph.store import Store

_Decorator = Callable[[Callable[..., Result]], dg.AssetsDefinition]


def derived_assets(naming: Naming) -> list[dg.AssetsDefinition]:
    def derived(stage: Stage, after: str, table: str, description: str) -> _Decorator:
        key = naming.key(ASSET_OF_STAGE[stage.name])
        return dg.asset(
            key=key,
            deps=[naming.key(after)],
            description=description,
            metadata=schema_of(table),
            group_name="citegraph",
            kinds={"duckdb"} if stage is PUBLISH else {"duckdb", "parquet"},
            check_specs=[input_spec(key)] if stage is PUBLISH else invariant_specs(key, stage),
        )

    @derived(
        RESOLVE,
        "extracted_triples",
        "entities",
        "One row is one entity: a set of mentions that are the same thing. A merge keeps every mention.",
    )
    def deduplicated_entities(
        context: dg.AssetExecutionContext,
        citegraph_store: StoreResource,
        citegraph_judge: JudgeResource,
        citegraph_work: dg.ResourceParam[Work],
    ) -> Result:
        with citegraph_work.discreetly():
            store = citegraph_store.open()
            if not is_erasing(context.run) and (stopped := citegraph_judge.judge(store).stopped):
                _warn(context, citegraph_work, f"The judge stopped early, so some pairs stay apart: {stopped}")
            return _refreshed(store, citegraph_work, RESOLVE, "entities")

    @derived(
        DECONFLICT,
        "deduplicated_entities",
        "facts",
        "One row is one fact: the triples that agree, over one interval, with what ended or disputes it.",
    )
    def deconflicted_facts(citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]) -> Result:
        with citegraph_work.discreetly():
            return _refreshed(citegraph_store.open(), citegraph_work, DECONFLICT, "facts")

    @derived(
        PROJECT,
        "deconflicted_facts",
        "fact_tags",
        "One row is one tag of one fact, with how many of the fact's parents carry it.",
    )
    def projected_tags(citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]) -> Result:
        with citegraph_work.discreetly():
            return _refreshed(citegraph_store.open(), citegraph_work, PROJECT, "fact_tags")

    @derived(
        PUBLISH,
        "projected_tags",
        "facts",
        "graph.duckdb, built fresh and renamed into place. One row of its main table is one fact. Once "
        "an erasure is published and checked, its receipt is issued here.",
    )
    def published_graph(
        context: dg.AssetExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> Result:
        work = citegraph_work
        with work.discreetly():
            store = citegraph_store.open()
            if store.config.search.vectors and not is_erasing(context.run):
                from citegraph.pipeline.vectors import embed_new_texts

                for warning in embed_new_texts(store, bool(work.extraction.missing_encoder)):
                    _warn(context, work, warning)
            work.on_progress("Publishing", 0, 1)
            with store.session() as session:
                work.published = refresh(session, PUBLISH)
                work.receipts = issue(session)
                counts = row_counts(session, "facts", ["entities", "citations", "receipts"])
            issued = ", ".join(receipt.receipt_id for receipt in work.receipts)
            metadata: dict[str, Any] = counts | {"recomputed": work.published, "receipts issued": issued}
            return dg.MaterializeResult(metadata=metadata, check_results=[check_input(store.folder)])

    return [deduplicated_entities, deconflicted_facts, projected_tags, published_graph]


def _refreshed(store: Store, work: Work, stage: Stage, table: str) -> Result:
    work.on_progress(f"Computing {table.replace('_', ' ')}", 0, 1)
    with store.session() as session:
        recomputed = refresh(session, stage)
        metadata = row_counts(session, table, stage.tables) | {"recomputed": recomputed}
        return dg.MaterializeResult(metadata=metadata, check_results=check_invariants(session, stage, work))


def _warn(context: dg.AssetExecutionContext, work: Work, warning: str) -> None:
    """The warning may name a setting, and must quote no episode."""
    work.on_notice(warning)
    context.log.warning(warning)
