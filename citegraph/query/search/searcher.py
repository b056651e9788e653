"""Search, neighbours and context, for `Graph` and the servers."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from citegraph.query.filters import Filters, check_choices
from citegraph.query.reader import Reader
from citegraph.query.search.context import LEAST_BUDGET, MOST_BUDGET, Context, write_context
from citegraph.query.search.hits import FactHit, Hit
from citegraph.query.search.request import KINDS, MOST_HITS, MOST_HOPS, ROUTES, USUAL_HOPS, Over, Request, check_range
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
        fitting: bool = False,
        **filters: Any,
    ) -> list[Hit]:
        """The best hits first. With `around`, a WHO, only what lies within `hops` facts of that entity.

        The best may be poor. With `fitting`, only what has the query's rarer words or is close to it in meaning.
        """
        check_choices("kind of hit", [over], KINDS)
        check_range("limit", limit, 1, MOST_HITS)
        check_range("hops", hops, 1, MOST_HOPS)
        routes = check_choices("route", routes or ROUTES, ROUTES)
        request = Request(query, namespace, Filters.of(**filters), routes, around, hops, fitting)
        with self._engine.open(request) as search:
            if over == "facts":
                return [*search.facts(limit)]
            return [*search.entities(limit)] if over == "entities" else [*search.episodes(limit)]

    def neighbours(
        self, who: str, *, namespace: str | None = None, hops: int = 1, limit: int = 50, **filters: Any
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
        **filters: Any,
    ) -> Context:
        """The best facts and passages that fit in `budget` tokens, as a block for a prompt. Denials are among them."""
        check_range("budget", budget, LEAST_BUDGET, MOST_BUDGET)
        limit = min(budget // _TOKENS_A_HIT + 1, MOST_HITS)
        wanted = Filters.of(**{"denials": True} | filters)
        with self._engine.open(Request(query, namespace, wanted, around=around)) as search:
            return write_context(search.facts(limit), search.episodes(limit), budget, wanted)

    @cached_property
    def _engine(self) -> "Engine":
        # Loaded on first use, so that other reads don't pay for NumPy.
        from citegraph.query.search.engine import Engine

        return Engine(self._folder, self._reader)
