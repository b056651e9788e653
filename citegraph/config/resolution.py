"""The `[resolution]` section."""

from citegraph.records import Strict


class ResolutionConfig(Strict):
    judge: bool = False
