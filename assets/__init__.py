"""The asset graph. Each asset is a thin call into the library, and gives Dagster only counts and opaque ids."""

import warnings

import dagster as dg

from citegraph.assets.derived import derived_assets
from citegraph.assets.episodes import Upstream, raw_episodes_asset
from citegraph.assets.graph import published_graph_asset
from citegraph.assets.naming import Naming
from citegraph.assets.triples import extracted_triples_asset

__all__ = ["Naming", "Upstream", "all_assets"]


def all_assets(naming: Naming, upstream: Upstream, steps: int) -> list[dg.AssetsDefinition]:
    # Dagster calls backfill policies a beta, which is nothing that our users can act on.
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        partitioned = [raw_episodes_asset(naming, upstream), extracted_triples_asset(naming, steps)]
    return [*partitioned, *derived_assets(naming, steps), published_graph_asset(naming)]
