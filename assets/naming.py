"""Our names within Dagster. A key prefix keeps them apart from a host project's."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime

import dagster as dg

from citegraph.core.records import DEFAULT

UNFINISHED_TAG = "citegraph/unfinished"
"""On a run that left episodes which another try may extract."""

ASSET_OF_STAGE = {
    "resolve": "deduplicated_entities",
    "deconflict": "deconflicted_facts",
    "project": "projected_tags",
    "topics": "grouped_topics",
    "index": "search_index",
}


@dataclass(frozen=True)
class Naming:
    prefix: tuple[str, ...] = ()

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, asset])

    def name(self, name: str) -> str:
        return "_".join([*self.prefix, name])

    def is_erasing(self, run: dg.DagsterRun) -> bool:
        """Such a run calls no model. It is known by its job, since the UI can launch one without the job's tags."""
        return run.job_name == self.name("erase")

    def is_ours(self, run: dg.DagsterRun) -> bool:
        """One of our jobs, or our assets as the UI materializes them."""
        has_our_asset = self.key("published_graph") in (run.asset_selection or ())
        return has_our_asset or run.job_name in map(self.name, ("build", "erase", "publish"))

    @property
    def partitions_name(self) -> str:
        return self.name("source_and_ingest_day")

    @property
    def partitions(self) -> dg.DynamicPartitionsDefinition:
        return dg.DynamicPartitionsDefinition(name=self.partitions_name)


def todays_partition(source: str = DEFAULT, declared: Container[str] | None = None) -> str:
    """As `ingest/admit.sql` names it. A source that is not among those declared may be a person's name."""
    safe_source = re.sub(r"[^\w-]+", "_", source if declared is None or source in declared else DEFAULT)
    return f"{safe_source}/{datetime.now(UTC):%Y-%m-%d}"
