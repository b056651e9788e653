"""What a reader yields beside episodes."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from citegraph.core.records import Episode


@dataclass(frozen=True)
class Problem:
    """A file, or one record of it, that could not be read."""

    cause: str
    place: str | None = None
    """The record's place, such as "line 3". None when the whole file is at fault."""
    line: str | None = None
    """In JSON Lines, the record as it was written, so that it alone can be set aside."""


@dataclass(frozen=True)
class Skipped:
    """Something left out on purpose, such as an attached picture. It is reported, and is no error."""

    cause: str
    place: str | None = None


class Caution(Skipped):
    """The file was read, though perhaps not as what it is."""


class Mended(Episode):
    """A document whose struck text was left out, or whose broken words were joined."""

    as_written: dict[str, Any] = Field(exclude=True)
    """Its content and sections before that. They identify it, and are not stored."""


Reading = Episode | Problem | Skipped
