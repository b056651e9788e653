"""The `[resolution]` section."""

from typing import Annotated

from pydantic import Field

from citegraph.core.records import PredicateName, Strict


class ResolutionConfig(Strict):
    judge: bool = False
    """Ask the extraction model about what the rules leave. It has no effect with the local extractor."""
    most_judged: Annotated[int, Field(strict=True, ge=1)] = 200
    """The most questions of each kind, look-alikes and contradictions, that one build asks."""
    shared_identifiers: list[PredicateName] = Field(default=["has_email", "has_phone"])
    """Identifiers that several people may use. They join only where names and birth dates don't differ."""
