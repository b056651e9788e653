"""A search as asked for, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, Self, TypedDict, Unpack

from citegraph.core.errors import CitegraphError, unknown
from citegraph.query.listing import as_tags, as_time, check_statuses

Over = Literal["facts", "entities", "episodes"]
KINDS = ("facts", "entities", "episodes")
ROUTES = ("bm25", "vector", "graph", "surroundings")
LONGEST_QUERY = 2_000
MOST_HITS = 1_000
USUAL_HOPS, MOST_HOPS = 2, 6


class Filters(TypedDict, total=False):
    """The keywords that `search`, `neighbours` and `context` share."""

    status: Sequence[str]
    """Facts of these statuses, negated ones too. By default, those that hold: current or disputed, and not negated."""
    denials: bool
    """With no `status`, also the negated facts that are current or disputed, such as "is not allergic to"."""
    predicate: str | None
    tags: Mapping[str, Any] | None
    """All within one parent."""
    require: Literal["any", "all"]
    """Which parents must carry the tags."""
    at: str | date | None
    """Facts as they stood then, and episodes that had occurred by then."""
    since: str | date | None
    until: str | date | None
    """Only what an episode said in this period, which includes `since` and excludes `until`."""


@dataclass(frozen=True)
class Scope:
    """The filters in a form that can key a cache."""

    status: tuple[str, ...] = ()
    predicate: str | None = None
    tags: tuple[tuple[str, str], ...] = ()
    require: str = "any"
    at: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    denials: bool = False

    @classmethod
    def of(cls, **given: Unpack[Filters]) -> Self:
        for name in given:
            check_choice("filter", name, list(Filters.__annotations__))
        return cls(
            tuple(check_statuses(given.get("status") or ())),
            given.get("predicate"),
            tuple(sorted(as_tags(given.get("tags")).items())),
            check_choice("requirement", given.get("require", "any"), ("any", "all")),
            as_time(given.get("at")),
            as_time(given.get("since")),
            as_time(given.get("until")),
            given.get("denials", False),
        )


@dataclass(frozen=True)
class Request:
    query: str
    namespace: str | None
    scope: Scope
    routes: Sequence[str] = ROUTES
    around: str | None = None
    hops: int = USUAL_HOPS


def check_choice(kind: str, given: str, valid: Sequence[str]) -> str:
    if given not in valid:
        raise unknown(kind, given, valid)
    return given


def check_routes(given: Sequence[str]) -> list[str]:
    return [check_choice("route", route, ROUTES) for route in ([given] if isinstance(given, str) else given or ROUTES)]


def check_range(name: str, given: int, least: int, most: int) -> None:
    if not isinstance(given, int) or not least <= given <= most:
        raise CitegraphError(f"{name} must be a whole number from {least:,} to {most:,}.")
