"""Hybrid search over facts, entities and episodes. `citegraph.index` builds the index, and `Searcher` reads it."""

from citegraph.query.search.context import Context
from citegraph.query.search.hits import EntityHit, EpisodeHit, FactHit, Hit
from citegraph.query.search.request import KINDS, ROUTES, Over
from citegraph.query.search.searcher import Searcher
from citegraph.query.search.weights import Weight

__all__ = ["KINDS", "ROUTES", "Context", "EntityHit", "EpisodeHit", "FactHit", "Hit", "Over", "Searcher", "Weight"]
