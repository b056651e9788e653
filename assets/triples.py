"""`extracted_triples`: a step for each slice of the pending episodes, then one that reports on them all.

The steps may run on different machines. Each reads its episodes from the store and commits its triples there, so
nothing but counts passes between them.
"""

from functools import partial
from typing import Any

import dagster as dg

from citegraph.assets.metadata import schema_of
from citegraph.assets.naming import UNFINISHED_TAG, Naming
from citegraph.assets.partitions import last_materialized, materialized_since, partitioned, report
from citegraph.extract.report import ExtractReport
from citegraph.resources import ExtractorResource, StoreResource, Work

_SLICE_OUTPUT = "citegraph_slice"
_EXTRACTED_SINCE = """SELECT DISTINCT partition FROM stored_episodes
    WHERE episode_id IN (SELECT episode_id FROM extractions WHERE extracted_at > ?)"""
_ROWS = "triples JOIN stored_episodes USING (episode_id)"


def extracted_triples_asset(naming: Naming, steps: int) -> dg.AssetsDefinition:
    slices, gather = [_slice_op(naming, number, steps) for number in range(steps)], _gathering_op(naming)

    @dg.graph_asset(
        key=naming.key("extracted_triples"),
        ins={"episodes": dg.AssetIn(naming.key("raw_episodes"), dagster_type=dg.Nothing)},
        description="One row is one thing that an episode says, with the span that says it.",
        metadata=schema_of("stored_triples"),
        **partitioned(naming),
    )
    def extracted_triples(episodes: Any) -> Any:
        return gather([extract_slice(episodes) for extract_slice in slices])

    return extracted_triples


def extraction_of(instance: dg.DagsterInstance, run_id: str) -> ExtractReport:
    """The sum of what a run's slices told Dagster, which leaves out `failures`."""
    total = ExtractReport()
    events = (entry.get_dagster_event() for entry in instance.all_logs(run_id, dg.DagsterEventType.STEP_OUTPUT))
    for output in (event.step_output_data for event in events if event.step_output_data.output_name == _SLICE_OUTPUT):
        told: dict[str, Any] = {name: entry.value for name, entry in output.metadata.items()}
        _add(total, ExtractReport(**told))
    return total


def _slice_op(naming: Naming, number: int, steps: int) -> dg.OpDefinition:
    @dg.op(
        name=naming.name(f"extract_{number + 1}_of_{steps}"),
        ins={"episodes": dg.In(dg.Nothing)},
        out={_SLICE_OUTPUT: dg.Out(dg.Nothing)},
    )
    def extract_slice(
        context: dg.OpExecutionContext,
        citegraph_store: StoreResource,
        citegraph_extractor: ExtractorResource,
        citegraph_work: dg.ResourceParam[Work],
    ) -> None:
        if naming.is_erasing(context.run):
            return
        work = citegraph_work
        with work.using(citegraph_store) as store:
            if number == 0 and (notice := citegraph_extractor.cost_notice(store)):
                work.on_notice(notice)
                context.log.info(notice)
            on_progress, download = partial(work.on_progress, "Extracting"), not work.extraction.missing_encoder
            done = citegraph_extractor.extract(store, on_progress, (number, steps), download)
        for warning in filter(None, (done.warning, done.stopped and f"Extraction stopped: {done.stopped}")):
            context.log.warning(warning)
        if (done.failed or done.stopped) and not done.out_of_budget:
            context.instance.add_run_tags(context.run_id, {UNFINISHED_TAG: "true"})
        _add(work.extraction, done)
        context.add_output_metadata(_metadata(done))

    return extract_slice


def _gathering_op(naming: Naming) -> dg.OpDefinition:
    @dg.op(name=naming.name("count_triples"), ins={"slices": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
    def count_triples(
        context: dg.OpExecutionContext, citegraph_store: StoreResource, citegraph_work: dg.ResourceParam[Work]
    ) -> None:
        since = last_materialized(context.instance, context.asset_key)
        changed = materialized_since(context.instance, naming.key("raw_episodes"), since)
        with citegraph_work.using(citegraph_store) as store, store.session() as session:
            changed.update(session.column(_EXTRACTED_SINCE, [since]))
            counts = {"dagster/row_count": report(context, naming, session, changed, _ROWS)}
        context.add_output_metadata(counts | _metadata(extraction_of(context.instance, context.run_id)))

    return count_triples


def _metadata(done: ExtractReport) -> dict[str, Any]:
    reasons = {"stopped": done.stopped, "missing_encoder": done.missing_encoder}
    return done.counts() | {name: reason for name, reason in reasons.items() if reason}


def _add(total: ExtractReport, part: ExtractReport) -> None:
    vars(total).update({name: count + getattr(part, name) for name, count in total.counts().items()})
    total.stopped = total.stopped or part.stopped
    total.missing_encoder = total.missing_encoder or part.missing_encoder
    total.failures += part.failures
