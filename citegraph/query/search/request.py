"""A search as asked for, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citegraph.core.errors import CitegraphError
from citegraph.query.filters import Filters

Over = Literal["facts", "entities", "episodes"]
KINDS: tuple[Over, ...] = ("facts", "entities", "episodes")
ROUTES = ("bm25", "vector", "graph", "surroundings")
LONGEST_QUERY = 2_000
MOST_HITS = 1_000
USUAL_HOPS, MOST_HOPS = 2, 6


@dataclass(frozen=True)
class Request:
    query: str
    namespace: str | None
    filters: Filters
    routes: Sequence[str] = ROUTES
    around: str | None = None
    hops: int = USUAL_HOPS
    fitting: bool = False


def check_range(name: str, given: int, least: int, most: int) -> None:
    if not isinstance(given, int) or not least <= given <= most:
        raise CitegraphError(f"{name} must be a whole number from {least:,} to {most:,}.")
