"""Fusing the routes into one score for each fact, entity or passage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from citegraph.database import Connection
from citegraph.search.filters import Allowed
from citegraph.search.loaded import LoadedIndex, Mask, Numbers, Scores
from citegraph.search.routes import Walk, best_of, bm25, scaled, walk
from citegraph.search.terms import query_terms


@dataclass(frozen=True)
class Ranked:
    number: int
    score: float
    found_by: dict[str, float]
    hops: int | None


class Ranking:
    """One query against one namespace. `similar` gives the vector route's scores for one kind of text."""

    def __init__(
        self,
        db: Connection,
        index: LoadedIndex,
        allowed: Allowed,
        query: str,
        routes: Sequence[str],
        similar: Callable[[str, Mask], Scores],
        start: int | None,
        hops: int,
    ) -> None:
        self._index, self._allowed, self._routes, self._similar = index, allowed, routes, similar
        self._start, self._hops = start, hops
        self._terms = query_terms(query)
        self._postings = index.postings(db, self._terms)

    def facts(self, limit: int) -> list[Ranked]:
        allowed = self._allowed.facts
        parts = self._chosen(
            bm25=lambda: scaled(bm25(self._in_statements(), np.ones(len(allowed), np.int8), allowed)),
            vector=lambda: scaled(self._similar("fact", allowed)),
            graph=lambda: 0.3 * scaled(self._walk.facts),
        )
        return _best(parts, self._index.facts.weight, limit, self._walk.fact_hops)

    def entities(self, limit: int) -> list[Ranked]:
        allowed = self._allowed.entities
        parts = self._chosen(
            bm25=lambda: scaled(bm25(self._postings["entity"].values(), self._index.entity_words, allowed)),
            vector=lambda: scaled(self._similar("entity", allowed)),
            graph=lambda: 0.3 * scaled(self._walk.entities * allowed),
        )
        return _best(parts, np.ones(len(allowed)), limit, self._walk.entity_hops)

    def episodes(self, limit: int) -> list[Ranked]:
        allowed, index = self._allowed.passages, self._index
        parts = self._chosen(
            bm25=lambda: scaled(bm25(self._postings["passage"].values(), index.passages.length, allowed)),
            vector=lambda: scaled(self._similar("passage", allowed)),
            graph=lambda: (
                0.1 * allowed * best_of(len(allowed), index.linked_passages, self._walk.facts[index.linked_facts])
            ),
        )
        return _best(parts, np.ones(len(allowed)), limit, None)

    def _chosen(self, **routes: Callable[[], Scores]) -> dict[str, Scores]:
        return {name: route() for name, route in routes.items() if name in self._routes}

    @cached_property
    def _walk(self) -> Walk:
        seeds = scaled(bm25(self._postings["entity"].values(), self._index.entity_words, self._allowed.entities))
        seeds *= seeds > 0.8
        if self._start is not None:
            seeds[:] = 0
            seeds[self._start] = 1
        return walk(seeds, self._index.facts, self._allowed.facts, self._hops)

    def _in_statements(self) -> Iterator[Numbers]:
        facts = self._index.facts
        for term in self._terms:
            named = np.zeros(len(self._index.entity_words), bool)
            named[self._postings["entity"].get(term, [])] = True
            said = np.isin(facts.predicate, self._postings["predicate"].get(term, []))
            yield np.flatnonzero(named[facts.subject] | named[facts.object] | said)


def _best(parts: dict[str, Scores], weight: Scores, limit: int, hops: Numbers | None) -> list[Ranked]:
    total = np.sum(list(parts.values()), axis=0) * weight
    found = np.flatnonzero(total > 0)
    return [
        Ranked(
            int(number),
            round(float(total[number]), 4),
            {route: round(float(part[number]), 4) for route, part in parts.items() if part[number] > 0},
            int(hops[number]) if hops is not None and hops[number] >= 0 else None,
        )
        for number in found[np.argsort(-total[found], kind="stable")[:limit]]
    ]
