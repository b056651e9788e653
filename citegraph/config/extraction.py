"""The `[extraction]` section."""

from typing import Literal

from citegraph.records import Strict


class ExtractionConfig(Strict):
    backend: Literal["local", "openai"] = "local"
    model: str | None = None
    base_url: str | None = None
