"""Every job materializes the same assets. They differ in where they start, and in whether a model may be called."""

from dataclasses import dataclass
from typing import Any

import dagster as dg

from citegraph.assets.naming import ASSET_OF_STAGE, Naming


@dataclass(frozen=True)
class Jobs:
    build: Any
    erase: Any
    publish: Any


def define_jobs(naming: Naming, build_executor: dg.ExecutorDefinition) -> Jobs:
    """Only a build leaves its process, so an erasure never waits for a worker."""
    derived = [naming.key(asset) for asset in (*ASSET_OF_STAGE.values(), "published_graph")]
    everything = [naming.key("raw_episodes"), naming.key("extracted_triples"), *derived]

    def job(name: str, assets: list[dg.AssetKey], description: str) -> Any:
        selection = dg.AssetSelection.assets(*assets)
        executor = build_executor if name == "build" else dg.in_process_executor
        return dg.define_asset_job(naming.name(name), selection, description=description, executor_def=executor)

    return Jobs(
        build=job("build", everything, "Ingest, apply retention, extract and publish."),
        erase=job(
            "erase",
            everything,
            "Rewrite the partitions that an erasure hits, recompute without a model, and issue receipts.",
        ),
        publish=job("publish", derived, "Recompute and publish, after a decision or a change of config."),
    )
