"""Search, neighbours, context and weights, for `Graph` and the servers."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from citegraph.core.dates import utc_now
from citegraph.query.listing import find_fact
from citegraph.query.reader import Reader
from citegraph.query.search.context import LEAST_BUDGET, MOST_BUDGET, Context, write_context
from citegraph.query.search.hits import FactHit, Hit
from citegraph.query.search.request import (
    KINDS,
    MOST_HITS,
    MOST_HOPS,
    ROUTES,
    USUAL_HOPS,
    Filters,
    Over,
    Request,
    Scope,
    check_choice,
    check_range,
    check_routes,
)
from citegraph.query.search.weights import Weight, weights_of
from citegraph.store.folder import DataFolder

if TYPE_CHECKING:
    from citegraph.query.search.engine import Engine

_TOKENS_A_HIT = 60


class Searcher:
    """Safe to share between threads. Each call reads the latest publish, and never waits for a build.

    `namespace` may be left out while there is only one. `Filters` lists the filters.
    """

    def __init__(self, folder: DataFolder, reader: Reader) -> None:
        self._folder, self._reader = folder, reader

    def search(
        self,
        query: str,
        over: Over = "facts",
        namespace: str | None = None,
        limit: int = 10,
        *,
        routes: Sequence[str] = ROUTES,
        around: str | None = None,
        hops: int = USUAL_HOPS,
        **filters: Unpack[Filters],
    ) -> list[Hit]:
        """The best hits first. With `around`, a WHO, only what lies within `hops` facts of that entity."""
        check_choice("kind of hit", over, KINDS)
        check_range("limit", limit, 1, MOST_HITS)
        check_range("hops", hops, 1, MOST_HOPS)
        request = Request(query, namespace, Scope.of(**filters), check_routes(routes), around, hops)
        with self._engine.open(request) as search:
            if over == "facts":
                return [*search.facts(limit)]
            return [*search.entities(limit)] if over == "entities" else [*search.episodes(limit)]

    def neighbours(
        self, who: str, *, namespace: str | None = None, hops: int = 1, limit: int = 50, **filters: Unpack[Filters]
    ) -> list[FactHit]:
        """The facts within `hops` of an entity, nearest and weightiest first. Each is an edge, with both its ends."""
        hits = self.search("", "facts", namespace, limit, routes=["graph"], around=who, hops=hops, **filters)
        return sorted((hit for hit in hits if isinstance(hit, FactHit)), key=lambda hit: hit.hops or 0)

    def context(
        self,
        query: str,
        budget: int = 1000,
        *,
        namespace: str | None = None,
        around: str | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """The best facts and passages that fit in `budget` tokens, as a block for a prompt. Denials are among them."""
        check_range("budget", budget, LEAST_BUDGET, MOST_BUDGET)
        limit = min(budget // _TOKENS_A_HIT + 1, MOST_HITS)
        filters.setdefault("denials", True)
        scope = Scope.of(**filters)
        with self._engine.open(Request(query, namespace, scope, around=around)) as search:
            return write_context(search.facts(limit), search.episodes(limit), budget, scope)

    def weights(self, fact_id: str, *, namespace: str | None = None) -> list[Weight]:
        """Each thing that moves a fact's rank, with its cause. Its weight is 1 plus their changes."""
        with self._reader.cursor() as db:
            return weights_of(db, find_fact(db, fact_id, namespace, utc_now()))

    @cached_property
    def _engine(self) -> "Engine":
        # Loaded on first use, so that other reads don't pay for NumPy.
        from citegraph.query.search.engine import Engine

        return Engine(self._folder, self._reader)
