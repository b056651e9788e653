"""The two places at which a run may call a model. Both are chosen in citegraph.toml, and work outside the lock."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from citegraph.extract.run import ExtractReport, extract
from citegraph.judge import JudgeReport, judge
from citegraph.store import Store


class ExtractorResource(dg.ConfigurableResource[Any]):
    """The extractor that `[extraction]` names."""

    def extract(self, store: Store, on_progress: Callable[[int, int], None] | None = None) -> ExtractReport:
        return extract(store, on_progress)


class JudgeResource(dg.ConfigurableResource[Any]):
    """The model that judges doubtful pairs, if `[resolution]` asks for one."""

    def judge(self, store: Store) -> JudgeReport:
        return judge(store)
