"""The keys of a `[sources.NAME]` section that say how its files are read."""

from citegraph.records import Strict


class ReadingConfig(Strict):
    pass
