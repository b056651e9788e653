"""Hybrid search over facts, entities and episodes. `index.py` builds the index, and `Searcher` reads it."""

from citegraph.search.context import Context
from citegraph.search.hits import EntityHit, EpisodeHit, FactHit, Hit, Tag
from citegraph.search.request import KINDS, ROUTES, Filters, Over
from citegraph.search.searcher import Searcher
from citegraph.search.weights import Weight

__all__ = [
    "KINDS",
    "ROUTES",
    "Context",
    "EntityHit",
    "EpisodeHit",
    "FactHit",
    "Filters",
    "Hit",
    "Over",
    "Searcher",
    "Tag",
    "Weight",
]
