"""What a reader yields beside episodes."""

from dataclasses import dataclass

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


Reading = Episode | Problem | Skipped
