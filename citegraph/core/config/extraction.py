"""The `[extraction]` section."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from citegraph.core.records import OptionalName, Strict

_FIXED_PARAMETERS = ("model", "messages", "response_format", "store", "stream", "n")

Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ExtractionConfig(Strict):
    backend: Literal["local", "openai"] = "local"
    context_turns: Annotated[int, Field(strict=True, ge=0, le=20)] = 4
    coin_predicates: bool = True
    """If false, a triple whose predicate is not in the ontology is rejected."""
    open_statements: bool = True
    """Whether the local extractor also parses each sentence, for which a build fetches the encoder."""

    model: OptionalName = None
    base_url: OptionalName = None
    api_key_env: OptionalName = None
    """The name of the environment variable that holds the key."""
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields of each request, such as `temperature`."""
    concurrency: Annotated[int, Field(strict=True, ge=1, le=100)] = 4
    timeout_seconds: Annotated[float, Field(gt=0, le=86_400)] = 180
    max_retries: Annotated[int, Field(strict=True, ge=0, le=20)] = 2
    piece_characters: Annotated[int, Field(strict=True, ge=200, le=1_000_000)] = 4_000
    """A longer episode is cut into pieces, which take a call each."""

    input_price: Price | None = None
    output_price: Price | None = None
    """For a million tokens, in any one currency."""
    budget_tokens: Annotated[int, Field(strict=True, ge=0)] | None = None
    budget_cost: Price | None = None
    """The most that one build may spend, on extraction and the judge together."""

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError('must be an address such as "http://localhost:11434/v1"')
        if parts.username or parts.password:
            raise ValueError("must not hold a key or password; name its environment variable in api_key_env")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_not_the_key_itself(cls, name: str | None) -> str | None:
        if name and not name.isidentifier():
            raise ValueError('must be the name of an environment variable, such as "OPENAI_API_KEY", and not the key')
        return name

    @field_validator("parameters")
    @classmethod
    def _leaves_the_protocol_alone(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if fixed := [name for name in _FIXED_PARAMETERS if name in parameters]:
            raise ValueError(f"citegraph sets {fixed[0]} itself")
        return parameters

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        # There is no default server: text leaves the machine only for an address that the config spells out.
        examples = {"model": "gpt-6-luna", "base_url": "https://api.openai.com/v1"}
        missing = [f'{key} (such as "{example}")' for key, example in examples.items() if not getattr(self, key)]
        if self.backend == "openai" and missing:
            raise ValueError(f'backend = "openai" needs {" and ".join(missing)}')
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("set both input_price and output_price, or neither")
        if self.budget_cost is not None and self.input_price is None:
            raise ValueError("budget_cost needs input_price and output_price")
        return self

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6
