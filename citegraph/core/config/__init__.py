"""`citegraph.toml`: what it may hold, and reading it."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, field_validator, model_validator

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.core.config.mapping import ReadingConfig
from citegraph.core.config.ontology import EntityType, Predicate, built_in
from citegraph.core.config.resolution import ResolutionConfig
from citegraph.core.config.search import SearchConfig
from citegraph.core.config.vocabulary import Vocabulary
from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.records import Name, OptionalName, PredicateName, Strict, Tags, predicate_name
from citegraph.core.validation import explain

CONFIG_FILE = "citegraph.toml"


class SourceConfig(ReadingConfig):
    tags: Tags = Field(default_factory=dict)
    authority: Annotated[int, Field(strict=True, ge=-1_000_000, le=1_000_000)] | None = None
    """Unset, it is 1, but what an agent adds overrules no other source."""
    retain_days: Annotated[int, Field(strict=True, ge=1, le=365_000)] | None = None
    namespace: OptionalName = None
    mode: Literal["append", "snapshot"] = "append"
    least_snapshot_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    """A snapshot with fewer rows than this share of the last one is refused as cut short."""


class Policy(Strict):
    predicate: PredicateName
    require: Literal["any", "all"]
    tags: Tags = Field(default_factory=dict)


class ScheduleConfig(Strict):
    cron: Annotated[str, Field(pattern=r"^\S+( \S+){4}$")] = "0 2 * * *"
    timezone: ZoneInfo = ZoneInfo("UTC")


class DagsterConfig(Strict):
    executor: Literal["in_process", "multiprocess", "celery"] = "in_process"
    extraction_steps: Annotated[int, Field(strict=True, ge=1, le=100)] = 1
    broker: Annotated[str, Field(pattern=r"^rediss?://[^@\s]+$")] | None = None
    """Redis, for celery. It holds no password: Celery takes an address with one from the environment."""
    redeliver_seconds: Annotated[int, Field(strict=True, ge=1)] = 6 * 3600
    """When a step goes to another celery worker, if the one that took it has not finished."""

    @model_validator(mode="after")
    def _celery_has_a_broker(self) -> Self:
        if self.executor == "celery" and not self.broker:
            raise ValueError('executor = "celery" needs broker (such as "redis://127.0.0.1:6379/0")')
        return self


class Config(Strict):
    memory_gb: Annotated[float, Field(ge=0.25, le=100_000)] = 5
    """What DuckDB may use in a build, beyond which it spills into the store."""
    schedule: ScheduleConfig = Field(default_factory=ScheduleConfig)
    dagster: DagsterConfig = Field(default_factory=DagsterConfig)
    extraction: ExtractionConfig = Field(default_factory=ExtractionConfig)
    resolution: ResolutionConfig = Field(default_factory=ResolutionConfig)
    search: SearchConfig = Field(default_factory=SearchConfig)
    sources: dict[Name, SourceConfig] = Field(default_factory=dict)
    types: dict[Name, EntityType] = Field(default={}, validate_default=True)
    predicates: dict[PredicateName, Predicate] = Field(default={}, validate_default=True)
    """The built-in ontology, extended and overridden key by key."""
    policies: dict[Name, Policy] = Field(default_factory=dict)
    vocabulary: Vocabulary = Field(default_factory=Vocabulary)

    @field_validator("types", mode="before")
    @classmethod
    def _extend_types(cls, given: Any) -> Any:
        return _extended(built_in()["types"], given)

    @field_validator("predicates", mode="before")
    @classmethod
    def _extend_predicates(cls, given: Any) -> Any:
        if isinstance(given, dict):
            given = {predicate_name(name): _with_phrase(name, entry) for name, entry in given.items()}
        return _extended(built_in()["predicates"], given)

    @model_validator(mode="after")
    def _policies_name_predicates(self) -> Self:
        # A misspelt predicate would match no fact, and that would read as "no allergy".
        for name, policy in self.policies.items():
            if policy.predicate not in self.predicates:
                error = unknown("predicate", policy.predicate, self.predicates)
                raise ValueError(f"policies.{name}.predicate: {error} To add it: [predicates.{policy.predicate}]")
        return self

    def source(self, name: str) -> SourceConfig:
        return self.sources.get(name) or SourceConfig()


def _with_phrase(name: str, entry: Any) -> Any:
    """A name is kept in lower case, so the words of `foundedBy` would be lost."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return {"phrase": spaced.replace("_", " ").lower()} | entry if spaced != name and isinstance(entry, dict) else entry


def _extended(base: dict[str, Any], given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    return base | {name: base.get(name, {}) | new if isinstance(new, dict) else new for name, new in given.items()}


def load_config(data_dir: Path) -> Config:
    """The folder's config, or the defaults if it has none."""
    path = data_dir / CONFIG_FILE
    if not path.exists():
        return Config()
    try:
        return Config.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise CitegraphError(f"{path}: TOML must be saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CitegraphError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise CitegraphError(f"{path}: {explain(error, Config)}") from None
