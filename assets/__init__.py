"""The asset graph. Each asset is a thin call into the library, and gives Dagster only counts and opaque ids."""

from collections.abc import Sequence

import dagster as dg

from citegraph.assets.checks import invariant_checks
from citegraph.assets.derived import derived_assets
from citegraph.assets.episodes import episode_assets
from citegraph.assets.naming import Naming

__all__ = ["Naming", "all_assets", "invariant_checks"]


def all_assets(naming: Naming, upstream: Sequence[dg.AssetKey] = ()) -> list[dg.AssetsDefinition]:
    return [*episode_assets(naming, upstream), *derived_assets(naming)]
