"""The assets that are recomputed from what survives: a step for each share of a stage's shards, then one that checks.

The steps may run on different machines. Each reads the store and commits there, so only counts pass between them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import dagster as dg

from citegraph.assets.checks import check_invariants, invariant_specs
from citegraph.assets.metadata import schema_of
from citegraph.assets.naming import ASSET_OF_STAGE, Naming
from citegraph.pipeline.layers import define_derived
from citegraph.pipeline.shards import compute, fresh_session
from citegraph.pipeline.stages import RESOLVE, STAGES, Stage
from citegraph.resources import JudgeResource, StoreResource, Work
from citegraph.store.catalog import tables


class _Shown(NamedTuple):
    table: str
    description: str


_SHOWN = {
    "resolve": _Shown(
        "entities", "One row is one entity: a set of mentions that are the same thing. A merge keeps every mention."
    ),
    "deconflict": _Shown(
        "facts", "One row is one fact: the triples that agree, over one interval, with what ended or disputes it."
    ),
    "project": _Shown("fact_tags", "One row is one tag of one fact, with how many of the fact's parents carry it."),
    "topics": _Shown("topics", "One row is one topic: a group of entities that facts tie together."),
    "index": _Shown("search_passages", "One row is one passage that search can find, as it can facts and entities."),
}


def derived_assets(naming: Naming, steps: int) -> list[dg.AssetsDefinition]:
    names = ["extracted_triples", *(ASSET_OF_STAGE[stage.name] for stage in STAGES)]
    return [_asset(naming, stage, after, steps) for stage, after in zip(STAGES, names, strict=False)]


def _asset(naming: Naming, stage: Stage, after: str, steps: int) -> dg.AssetsDefinition:
    key, shown = naming.key(ASSET_OF_STAGE[stage.name]), _SHOWN[stage.name]
    specs = invariant_specs(key, stage)
    # The last step computes whatever is left, so one share needs no step of its own.
    shares = [_share_op(naming, stage, number, steps) for number in range(steps if steps > 1 else 0)]
    finish = _last_op(naming, stage, specs)

    @dg.graph_asset(
        key=key,
        ins={"before": dg.AssetIn(naming.key(after), dagster_type=dg.Nothing)},
        description=shown.description,
        metadata=schema_of(shown.table),
        group_name="citegraph",
        kinds={"duckdb"},
        check_specs=specs,
    )
    def derived(before: Any) -> Any:
        outputs = finish([share(before) for share in shares] or before)
        return (
            dict(zip(["result", *(spec.get_python_identifier() for spec in specs)], outputs, strict=True))
            if specs
            else outputs
        )

    return derived


def _share_op(naming: Naming, stage: Stage, number: int, steps: int) -> dg.OpDefinition:
    name = naming.name(f"{stage.name}_{number + 1}_of_{steps}")

    @dg.op(name=name, ins={"before": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def compute_share(
        context: dg.OpExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> None:
        with citegraph_work.using(citegraph_store) as store:
            context.add_output_metadata({"shards": compute(store, stage, (number, steps))})

    return compute_share


def _last_op(naming: Naming, stage: Stage, specs: list[dg.AssetCheckSpec]) -> dg.OpDefinition:
    table = _SHOWN[stage.name].table
    outputs = {name: dg.Out(dg.Nothing) for name in ["result", *(spec.get_python_identifier() for spec in specs)]}

    @dg.op(name=naming.name(stage.name), ins={"before": dg.In(dg.Nothing)}, out=outputs)
    def finish(
        context: dg.OpExecutionContext,
        citegraph_store: StoreResource,
        citegraph_judge: JudgeResource,
        citegraph_work: dg.ResourceParam[Work],
    ) -> Iterator[Any]:
        work = citegraph_work
        with work.using(citegraph_store) as store:
            work.on_progress(f"Computing {table.replace('_', ' ')}", 0, 1)
            if (
                stage is RESOLVE
                and not naming.is_erasing(context.run)
                and (stopped := citegraph_judge.judge(store).stopped)
            ):
                work.warn(context.log, f"The judge stopped early, so some pairs stay apart: {stopped}")
            with fresh_session(store, stage) as session:
                define_derived(session, [tables()[table]])
                rows = session.value(f"SELECT count(*) FROM {table}")
                namespaces = sum(len(shard.namespaces) for shard in session.manifest.freshness.shards.values())
                checks = check_invariants(session, specs, work)
        metadata = {"dagster/row_count": rows, "recomputed": bool(namespaces), "namespaces recomputed": namespaces}
        yield dg.Output(None, metadata=metadata)
        yield from checks

    return finish
