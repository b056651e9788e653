"""The `[search]` section."""

from typing import Annotated, Self

from pydantic import StringConstraints, model_validator

from citegraph.records import Name, Strict


class SearchConfig(Strict):
    vectors: bool = True
    model: Name | None = None
    """A Hugging Face name or a folder or, with `base_url`, the server's name for it. By default, MiniLM."""
    base_url: Annotated[str, StringConstraints(pattern=r"^https?://\S+$")] | None = None
    """An OpenAI-compatible server. It is sent every passage, name, statement and query."""
    api_key_env: Name | None = None
    """The environment variable that holds that server's key. Without it no key is sent."""

    @model_validator(mode="after")
    def _server_has_a_model(self) -> Self:
        if self.base_url and not self.model:
            raise ValueError("base_url needs model, the server's name for its embedding model")
        return self
