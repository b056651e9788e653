"""The `[search]` section."""

from citegraph.records import Strict


class SearchConfig(Strict):
    vectors: bool = True
