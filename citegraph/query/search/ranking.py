"""Fusing the routes into one score for each fact, entity or passage.

Each route's scores are scaled so that its best is 1, then weighted and added. A fact's sum is multiplied by its weight.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from citegraph.core.database import Connection
from citegraph.index.terms import query_terms, terms
from citegraph.query.search.allowed import Allowed
from citegraph.query.search.loaded import LoadedIndex, Mask, Numbers, Scores
from citegraph.query.search.request import Request
from citegraph.query.search.routes import (
    LEAST_COSINE,
    Matches,
    Walk,
    best_of,
    bm25,
    marked,
    rarity,
    scaled,
    summed,
    walk,
)
from citegraph.query.search.surroundings import ASKS_WHEN, TIME_WORDS, lend, near_period, people_named

# Weights, with BM25 at 1. They were tuned on LoCoMo: see docs/measurements.md.
_VECTOR = 0.7
_WALK = 0.3
_WALK_TO_PASSAGE = 0.05
_FROM_PASSAGE = 2.0
_SHARE_OF_THE_REST = 0.5
"""A passage lifts most the fact of its own that fits best, so that one long turn doesn't fill the page."""
_THREAD = 0.35
_PERSON = 0.6
_PERIOD = 1.3
_TELLS_WHEN = 0.55
_LENGTH = 0.45
_EVERY_TERM = 0.5
"""So that what holds all the words comes before the turns that only borrow them."""
_NAME_IN_TEXT = 0.3
"""A turn that holds a speaker's name mostly addresses them, and is not about them."""
_FITTING_SHARE, _FITTING_COSINE = 0.4, 0.35
"""A hit fits if it has this share of the query's terms, weighted by rarity, or is this close in meaning."""
_NOWHERE = np.zeros(0, np.intp)

Parts = dict[str, Scores]
"""What each route gives to each score."""


@dataclass(frozen=True)
class Ranked:
    number: int
    score: float
    found_by: dict[str, float]
    hops: int | None


@dataclass(frozen=True)
class Start:
    entity: int
    passages: Callable[[], list[int]]
    """Those that it spoke or is named in."""


class Ranking:
    """`similar` gives the vector route's scores, and `start` is the entity to stay around."""

    def __init__(
        self,
        db: Connection,
        index: LoadedIndex,
        allowed: Allowed,
        request: Request,
        similar: Callable[[str, str, Mask], Scores],
        start: Start | None,
    ) -> None:
        self._index, self._allowed, self._request, self._similar, self._start = index, allowed, request, similar, start
        self._terms = query_terms(request.query)
        self._time_terms = terms(TIME_WORDS) if ASKS_WHEN.match(request.query) else []
        self._postings = index.postings(db, self._terms + self._time_terms)
        # One character is an initial, or part of many words of an unspaced script, and so names nobody.
        people = self._postings["person"]
        self._people = {term: people[term] for term in self._terms if term in people and len(term) > 1}

    def facts(self, limit: int) -> list[Ranked]:
        index, allowed = self._index, self._allowed.facts()
        if self._start is not None:
            allowed = self._walk.fact_hops >= 0
        size = len(allowed)
        parts = self._chosen(
            bm25=lambda: scaled(
                summed(bm25(self._in_statements(self._terms), np.ones(size, np.float32), allowed), size)
            ),
            vector=lambda: _VECTOR * scaled(self._similar(self._request.query, "fact", allowed)),
            graph=lambda: _WALK * scaled(self._walk.facts),
        )
        fit = sum(parts.values(), np.zeros(size, np.float32))
        parts |= self._chosen(surroundings=lambda: _FROM_PASSAGE * scaled(allowed * self._best_passages(fit)))
        parts |= self._listed(allowed)
        weight = index.facts.weight * self._fits("fact", allowed, self._in_statements)
        return _best(parts, weight, limit, self._walk.fact_hops if "graph" in parts else None)

    def entities(self, limit: int) -> list[Ranked]:
        allowed = self._allowed.entities()
        if self._start is not None:
            allowed = allowed & (self._walk.entity_hops >= 0)
        parts = self._chosen(
            bm25=lambda: scaled(summed(self._in_names(allowed), len(allowed))),
            vector=lambda: _VECTOR * scaled(self._similar(self._request.query, "entity", allowed)),
            graph=lambda: _WALK * scaled(self._walk.entities * allowed),
        )
        fits = self._fits("entity", allowed, partial(self._postings_in, ["entity"]))
        return _best(parts | self._listed(allowed), fits, limit, self._walk.entity_hops if "graph" in parts else None)

    def episodes(self, limit: int) -> list[Ranked]:
        """An episode is found by its best passage."""
        parts = self._passage_parts | self._chosen(
            graph=lambda: _WALK_TO_PASSAGE * scaled(self._walked_passages * self._passages)
        )
        passages = self._index.passages
        fits = self._fits("passage", self._passages, partial(self._postings_in, ["passage", "person"]))
        # An answer need not repeat the words of its question.
        answers = np.roll(fits & passages.asks, 1) & (np.roll(passages.thread, 1) == passages.thread)
        return _best(parts | self._listed(self._passages), fits | answers, limit, None, groups=passages.episode)

    def _listed(self, allowed: Mask) -> Parts:
        """All that the filters keep fits an empty query."""
        return (
            {"filters": allowed.astype(np.float32)} if self._request.fitting and not self._request.query.strip() else {}
        )

    def _fits(self, kind: str, allowed: Mask, holders: Callable[[list[str]], Iterable[Numbers]]) -> Mask:
        """Scores are relative, so something is always best. A speaker's name alone doesn't make a hit fit."""
        if not (self._request.fitting and self._terms):
            return np.ones(len(allowed), bool)
        held, total = np.zeros(len(allowed)), 0.0
        for numbers in holders([term for term in self._terms if term not in self._people] or self._terms):
            holds = marked(len(allowed), numbers)
            weight = rarity(max(1, int(holds.sum())), len(allowed) + 1)
            held, total = held + weight * holds, total + weight
        fits = held >= _FITTING_SHARE * total
        # A name is so short that nonsense can be as close to it as a synonym.
        if "vector" in self._request.routes and kind != "entity":
            fits |= self._similar(self._without_people(), kind, allowed) >= _FITTING_COSINE - LEAST_COSINE
        return fits

    def _postings_in(self, fields: list[str], terms: list[str]) -> Iterator[Numbers]:
        return (np.concatenate([self._postings[each].get(term, _NOWHERE) for each in fields]) for term in terms)

    def _chosen(self, **routes: Callable[[], Scores]) -> Parts:
        return {name: route() for name, route in routes.items() if name in self._request.routes}

    @cached_property
    def _passages(self) -> Mask:
        allowed = self._allowed.passages()
        return allowed if self._start is None else allowed & (self._walked_passages > 0)

    @cached_property
    def _passage_parts(self) -> Parts:
        passages, allowed, routes = self._index.passages, self._passages, self._request.routes
        size, people = len(allowed), self._people
        found = [term for term in self._terms if term in self._postings["passage"]]
        in_text = bm25((self._postings["passage"][term] for term in found), passages.length, allowed)
        matches = {
            "bm25": [
                Matches(numbers, scores * (_NAME_IN_TEXT if term in people else 1))
                for term, (numbers, scores) in zip(found, in_text, strict=True)
            ]
        }
        if "vector" in routes:
            scores = self._similar(self._without_people(), "passage", allowed)
            matches["vector"] = [Matches(numbers := np.flatnonzero(scores), scores[numbers])]

        parts = {route: summed(each, size) for route, each in matches.items()}
        borrowed, threads = np.zeros(size, np.float32), np.zeros(size, np.float32)
        for route, own in parts.items():
            weight = _VECTOR if route == "vector" else 1
            near, thread = lend(matches[route], passages) if "surroundings" in routes else (own, own)
            scale = weight / (near.max(initial=0) or 1)
            borrowed += (near - own) * scale
            threads += _THREAD * scaled(thread)
            own *= scale
        if self._terms:
            held = summed((Matches(numbers, np.ones(len(numbers), np.float32)) for numbers, _ in in_text), size)
            parts["bm25"] += _EVERY_TERM * (held == len(self._terms))

        def surroundings() -> Scores:
            named = people_named(list(people.values()), size)
            finds = borrowed + _PERSON * named + _PERIOD * near_period(self._request.query, passages.day)
            # The rest only orders what something else has found.
            is_found = allowed & (sum(parts.values(), finds) > 0)
            return np.where(is_found, finds + threads + self._priors(), 0)

        parts |= self._chosen(surroundings=surroundings)
        return {route: part for route, part in parts.items() if route in routes}

    def _priors(self) -> Scores:
        """A longer turn says more, and "when" is answered by a turn that tells a time."""
        length, in_text = self._index.passages.length, self._postings["passage"]
        tells_when = np.zeros(len(length), np.float32)
        for term in self._time_terms:
            tells_when[in_text.get(term, [])] = _TELLS_WHEN
        usual_length = int(length.sum()) / max(len(length), 1)
        return tells_when + _LENGTH * length / (length + usual_length)

    def _without_people(self) -> str:
        """Every passage of a speaker is embedded with their name, which would drown what the query asks of them."""
        words, people = self._request.query.split(), self._people.keys()
        rest = [word for word in words if not (found := set(terms(word))) or not found <= people]
        return " ".join(rest if set(self._terms) - people else words)

    def _best_passages(self, fit: Scores) -> Scores:
        """For each fact, the most that a passage which supports it gives. `fit` is what the facts score themselves."""
        facts, passages = self._index.linked_facts, self._index.linked_passages
        scores = np.sum(list(self._passage_parts.values()), axis=0)
        fits_best = fit[facts].astype(np.float32) >= best_of(len(scores), passages, fit[facts])[passages]
        return best_of(len(fit), facts, scores[passages] * np.where(fits_best, 1, _SHARE_OF_THE_REST))

    @cached_property
    def _walked_passages(self) -> Scores:
        index = self._index
        walked = best_of(len(index.passages.length), index.linked_passages, self._walk.facts[index.linked_facts])
        if self._start is not None:
            walked[self._start.passages()] = 1
        return walked

    @cached_property
    def _walk(self) -> Walk:
        """It starts from the entity given, or else each term of the query picks the entities that fit it best."""
        size = len(self._index.entity_words)
        seeds = np.zeros(size, np.float32)
        if self._start is not None:
            seeds[self._start.entity] = 1
        else:
            matches = self._in_names(self._allowed.starts())
            fit = summed(matches, size)
            for numbers, _ in matches:
                best = numbers[fit[numbers] == fit[numbers].max(initial=0)]
                seeds[best] = fit[best]
        return walk(seeds, self._index.facts, self._allowed.facts(), self._request.hops)

    def _in_names(self, allowed: Mask) -> list[Matches]:
        names = self._postings["entity"]
        return bm25((names[term] for term in self._terms if term in names), self._index.entity_words, allowed)

    def _in_statements(self, terms: list[str]) -> Iterator[Numbers]:
        """For each term, the facts that have it in their subject, predicate or object."""
        facts, names, predicates = self._index.facts, self._postings["entity"], self._postings["predicate"]
        for term in terms:
            holds = np.zeros(len(facts.weight), bool)
            holds[self._postings["fact"].get(term, [])] = True
            if term in predicates:
                holds |= marked(facts.predicate.max() + 1, predicates[term])[facts.predicate]
            if term in names:
                named = marked(len(self._index.entity_words), names[term])
                holds |= named[facts.subject] | named[facts.object]
            yield np.flatnonzero(holds)


def _best(
    parts: Parts, weight: Scores | Mask, limit: int, hops: Numbers | None, groups: Numbers | None = None
) -> list[Ranked]:
    """The highest scores above 0, and only the best of each group. The lower number wins a tie."""
    if not parts:
        return []
    total = (np.stack(list(parts.values())).sum(axis=0) * weight).astype(np.float32)
    found = np.flatnonzero(total > 0)
    if groups is not None:
        found = found[total[found] == best_of(len(groups), groups[found], total[found])[groups[found]]]
        found = found[np.diff(groups[found], prepend=-1) > 0]
    if len(found) > limit:
        found = found[total[found] >= np.partition(total[found], -limit)[-limit]]
    return [
        Ranked(
            int(number),
            round(float(total[number]), 4),
            {route: round(float(part[number]), 4) for route, part in parts.items() if part[number] > 0},
            int(hops[number]) if hops is not None and hops[number] >= 0 else None,
        )
        for number in found[np.argsort(-total[found], kind="stable")[:limit]]
    ]
