"""Search, neighbours, context and feedback, for `Graph` and the servers."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from citegraph.dates import utc_now
from citegraph.query.facts import Fact
from citegraph.query.listing import find_fact
from citegraph.query.reader import Reader
from citegraph.search.context import LEAST_BUDGET, MOST_BUDGET, Context, write_context
from citegraph.search.hits import FactHit, Hit
from citegraph.search.request import (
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
from citegraph.search.weights import Weight, record_feedback, weights_of
from citegraph.store.folder import DataFolder

if TYPE_CHECKING:
    from citegraph.search.engine import Engine

_TOKENS_A_HIT = 60


class Searcher:
    """Safe to share between threads. Each call reads the latest publish, and only `feedback` waits for a build.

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

    def feedback(
        self, fact_id: str, useful: bool, *, by: str | None = None, namespace: str | None = None
    ) -> list[Weight]:
        """Move a fact's rank, from the next search on. `by` defaults to the login name. Returns the new weights."""
        record_feedback(self._folder, self._fact(fact_id, namespace), useful, by)
        return self.weights(fact_id, namespace=namespace)

    def weights(self, fact_id: str, *, namespace: str | None = None) -> list[Weight]:
        """Each thing that moves a fact's rank, with its cause. Its weight is 1 plus their changes."""
        with self._reader.cursor() as db:
            return weights_of(db, find_fact(db, fact_id, namespace, utc_now()))

    def _fact(self, fact_id: str, namespace: str | None) -> Fact:
        with self._reader.cursor() as db:
            return find_fact(db, fact_id, namespace, utc_now())

    @cached_property
    def _engine(self) -> "Engine":
        # Loaded on first use, so that other reads don't pay for NumPy.
        from citegraph.search.engine import Engine

        return Engine(self._folder, self._reader)
