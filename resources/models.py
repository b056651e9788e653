"""The two places at which a run may call a model. Both are chosen in citegraph.toml, and work outside the lock."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from citegraph.extract.estimate import estimate
from citegraph.extract.run import ExtractReport, extract
from citegraph.pipeline.judge import JudgeReport, judge
from citegraph.store import Store

_CALLS_OF_A_LARGE_RUN = 100


class ExtractorResource(dg.ConfigurableResource[Any]):
    """The extractor that `[extraction]` names."""

    def extract(
        self, store: Store, on_progress: Callable[[int, int], None], shard: tuple[int, int], download: bool = True
    ) -> ExtractReport:
        return extract(store, on_progress, shard, download=download)

    def cost_notice(self, store: Store) -> str | None:
        """What the pending episodes will cost, if that is much. It holds only numbers."""
        expected = estimate(store)
        return str(expected) if expected and expected.calls >= _CALLS_OF_A_LARGE_RUN else None


class JudgeResource(dg.ConfigurableResource[Any]):
    """The model that judges doubtful pairs, if `[resolution]` asks for one."""

    def judge(self, store: Store) -> JudgeReport:
        return judge(store)
