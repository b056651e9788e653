"""Three of the routes, as arithmetic on arrays: BM25, cosine similarity and a breadth-first walk."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from citegraph.query.search.loaded import Facts, Mask, Numbers, Scores, Vectors

_SATURATION = 1.2
_LENGTH_PENALTY = 0.3
LEAST_COSINE = 0.15
_FADING = 0.5


class Matches(NamedTuple):
    numbers: Numbers
    scores: Scores


@dataclass(frozen=True)
class Walk:
    facts: Scores
    entities: Scores
    fact_hops: Numbers
    entity_hops: Numbers
    """How many facts lie on the shortest way to each, or -1 if it was not reached."""


def bm25(occurrences: Iterable[Numbers], lengths: Scores, allowed: Mask) -> list[Matches]:
    """Each term's matches, from its sorted occurrences. What is not allowed plays no part, even in rarity."""
    size, matches = int(np.count_nonzero(allowed)), []
    usual_length = float((lengths * allowed).sum()) / max(size, 1)
    for numbers in occurrences:
        kept = numbers[allowed[numbers]]
        firsts = np.flatnonzero(np.diff(kept, prepend=-1))
        found, times = kept[firsts], np.diff(firsts, append=len(kept)).astype(np.float32)
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[found] / usual_length)
        matches.append(Matches(found, rarity(len(found), size) * times / (times + damping)))
    return matches


def rarity(found: int, size: int) -> float:
    return math.log1p((size - found + 0.5) / (found + 0.5))


def summed(matches: Iterable[Matches], size: int) -> Scores:
    total = np.zeros(size, np.float32)
    for numbers, scores in matches:
        np.add.at(total, numbers, scores)
    return total


def similarity(query: Scores, vectors: Vectors, allowed: Mask) -> Scores:
    """By how much each cosine exceeds that of unrelated texts."""
    scores = np.zeros(len(allowed), np.float32)
    # Not `@`: for one vector, the threads of BLAS cost more than they save.
    scores[vectors.numbers] = np.maximum(np.einsum("ij,j->i", vectors.matrix, query) - LEAST_COSINE, 0)
    return scores * allowed


def walk(seeds: Scores, facts: Facts, allowed: Mask, hops: int) -> Walk:
    """Breadth first from the entities with a score, along allowed facts in either direction.

    A score fades at each entity that it passes through, and the more so the more facts that entity has: to share a
    hub with someone says little.
    """
    entities, reached = seeds.copy(), np.zeros(len(allowed), np.float32)
    entity_hops, fact_hops = np.where(seeds > 0, 0, -1), np.full(len(allowed), -1, np.int8)
    frontier = seeds
    for hop in range(1, hops + 1):
        live = frontier > 0
        edges = np.flatnonzero((live[facts.subject] | live[facts.object]) & allowed & (fact_hops < 0))
        ends = np.stack([facts.subject[edges], facts.object[edges]])
        if hop > 1:
            degrees = np.bincount(ends[:, ends[0] != ends[1]].ravel(), minlength=len(seeds))
            frontier = frontier / np.sqrt(degrees.clip(1), dtype=np.float32)
        # A fact between two of the seeds has both their scores. One with a value leads nowhere, and counts for less.
        scores = frontier[ends].sum(axis=0) if hop == 1 else frontier[ends].max(axis=0)
        reached[edges] = np.where(ends[0] == ends[1], frontier[ends[0]] * _FADING, scores)
        fact_hops[edges] = hop
        frontier = best_of(len(seeds), ends.ravel(), np.tile(reached[edges], 2)) * _FADING * (entity_hops < 0)
        entities += frontier
        entity_hops[frontier > 0] = hop
    return Walk(reached, entities, fact_hops, entity_hops)


def best_of(size: int, numbers: Numbers, scores: Scores) -> Scores:
    """For each number, the best of the scores given for it."""
    best = np.zeros(size, np.float32)
    np.maximum.at(best, numbers, scores.astype(np.float32, copy=False))
    return best


def marked(size: int, numbers: Numbers) -> Mask:
    mask = np.zeros(size, bool)
    mask[numbers] = True
    return mask


def scaled(scores: Scores) -> Scores:
    """With the best at 1, so that routes can be added whatever the size of the graph."""
    return scores / best if (best := scores.max(initial=0)) else scores
