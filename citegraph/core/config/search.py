"""The `[search]` section."""

from typing import Self

from pydantic import ValidationError, model_validator

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.core.records import OptionalName, Strict
from citegraph.core.validation import explain


class SearchConfig(Strict):
    vectors: bool = True
    model: OptionalName = None
    """A Hugging Face name or a folder or, with `base_url`, the server's name for it. By default, MiniLM."""
    base_url: OptionalName = None
    """An OpenAI-compatible server. It is sent every passage, name, statement and query."""
    api_key_env: OptionalName = None
    """The environment variable that holds that server's key. Without it no key is sent."""

    @model_validator(mode="after")
    def _names_a_server_fully(self) -> Self:
        if self.base_url and not self.model:
            raise ValueError("base_url needs model, the server's name for its embedding model")
        try:
            # An address and a key's variable are held to the same rules in both sections.
            ExtractionConfig(base_url=self.base_url, api_key_env=self.api_key_env)
        except ValidationError as error:
            raise ValueError(explain(error, ExtractionConfig)) from None
        return self
