"""Running a search against the latest publish, with what can be kept in memory between searches."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from citegraph.core import database
from citegraph.core.config import CONFIG_FILE, Config, load_config
from citegraph.core.database import Connection
from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.index.terms import terms
from citegraph.models.embedding import Embed, load_model, model_id
from citegraph.models.encoder import ModelUnavailableError
from citegraph.query.lookup import Entity, find_entity, find_namespace, find_predicate, is_empty
from citegraph.query.reader import Reader
from citegraph.query.search import evidence
from citegraph.query.search.allowed import Allowed
from citegraph.query.search.hits import EntityHit, EpisodeHit, FactHit
from citegraph.query.search.loaded import LoadedIndex, Mask, Scores
from citegraph.query.search.ranking import Ranked, Ranking, Start
from citegraph.query.search.request import LONGEST_QUERY, Request
from citegraph.query.search.routes import similarity
from citegraph.query.threads import episodes_of
from citegraph.store.folder import DataFolder

_MOST_NAMESPACES_KEPT = 32

_Hit = TypeVar("_Hit", FactHit, EntityHit, EpisodeHit)
_Read = Callable[[Connection, LoadedIndex, list[int], datetime], dict[int, _Hit]]


@dataclass(frozen=True)
class Search:
    """One query, open on one publish."""

    db: Connection
    index: LoadedIndex
    ranking: Ranking
    at: datetime | None

    def facts(self, limit: int) -> list[FactHit]:
        return self._hits(evidence.fact_hits, self.ranking.facts(limit))

    def entities(self, limit: int) -> list[EntityHit]:
        return self._hits(evidence.entity_hits, self.ranking.entities(limit))

    def episodes(self, limit: int) -> list[EpisodeHit]:
        return self._hits(evidence.episode_hits, self.ranking.episodes(limit))

    def _hits(self, read: _Read[_Hit], ranked: list[Ranked]) -> list[_Hit]:
        numbers = [each.number for each in ranked]
        hits = read(self.db, self.index, numbers, self.at or self.index.loaded_at) if ranked else {}
        return [replace(hits[each.number], score=each.score, found_by=each.found_by, hops=each.hops) for each in ranked]


class _Cache:
    """Good for one version of the published file and of the config."""

    def __init__(self, version: object, config: Config) -> None:
        self.version, self.config = version, config
        self.model = model_id(config.search)
        self.indexes: dict[str | None, LoadedIndex] = {}

    @cached_property
    def embed(self) -> Embed:
        return load_model(self.config.search, building=False)


class Engine:
    def __init__(self, folder: DataFolder, reader: Reader) -> None:
        self._folder, self._reader = folder, reader
        self._lock = threading.Lock()
        self._cache: _Cache | None = None

    @contextmanager
    def open(self, request: Request) -> Iterator[Search]:
        # A lone surrogate, as from a terminal in another encoding, would stop DuckDB and the tokenizer.
        request = replace(request, query=request.query[:LONGEST_QUERY].encode(errors="replace").decode())
        namespace, filters, start = request.namespace, request.filters, None
        with self._latest() as (db, cache):
            if (filters.predicate is not None or request.around is not None) and not is_empty(db, namespace):
                filters = replace(filters, predicate=find_predicate(db, cache.config, filters.predicate, namespace))
                if request.around is not None:
                    entity = find_entity(db, request.around, namespace)
                    namespace, start = entity.namespace, _start_at(db, entity)
            index = self._index(db, cache, namespace)
            similar = _VectorRoute(db, index, cache, alone=set(request.routes) == {"vector"})
            ranking = Ranking(db, index, Allowed(db, index, filters), request, similar, start)
            yield Search(db, index, ranking, filters.at)

    @contextmanager
    def _latest(self) -> Iterator[tuple[Connection, _Cache]]:
        """A cursor and a cache of the same publish: the file must not have changed while the cursor was opened."""
        while True:
            version = self._version()
            with self._reader.cursor() as db:
                if version != self._version():
                    continue
                with self._lock:
                    if self._cache is None or self._cache.version != version:
                        self._cache = _Cache(version, load_config(self._folder.root))
                    cache = self._cache
                yield db, cache
                return

    def _version(self) -> object:
        return self._folder.published_versions(), _stamp(self._folder.root / CONFIG_FILE)

    def _index(self, db: Connection, cache: _Cache, namespace: str | None) -> LoadedIndex:
        with self._lock:
            now, index = utc_now(), cache.indexes.pop(namespace, None)
            if index is None or not index.is_fresh(now):
                index = LoadedIndex(db, find_namespace(db, namespace), now)
            cache.indexes[namespace] = index
            if len(cache.indexes) > _MOST_NAMESPACES_KEPT:
                del cache.indexes[next(iter(cache.indexes))]
            return index


class _VectorRoute:
    """Without vectors it finds nothing and the other routes go on. Asked for alone, it says why."""

    def __init__(self, db: Connection, index: LoadedIndex, cache: _Cache, alone: bool) -> None:
        self._db, self._index, self._cache, self._alone = db, index, cache, alone
        self._embedded: dict[str, Scores | None] = {}

    def __call__(self, query: str, kind: str, allowed: Mask) -> Scores:
        if allowed.any() and terms(query):
            vectors = self._cache.config.search.vectors and self._index.vectors(self._db, kind, self._cache.model)
            if vectors and (vector := self._vector(query)) is not None and len(vector) == vectors.matrix.shape[1]:
                return similarity(vector, vectors, allowed)
            if self._alone:
                raise CitegraphError("This model has made no vectors yet. Check [search], and run `citegraph build`.")
        return np.zeros(len(allowed), np.float32)

    def _vector(self, query: str) -> Scores | None:
        if query not in self._embedded:
            try:
                self._embedded[query] = self._cache.embed([query])[0]
            except ModelUnavailableError:
                if self._alone:
                    raise
                self._embedded[query] = None
        return self._embedded[query]


def _start_at(db: Connection, entity: Entity) -> Start | None:
    def passages() -> list[int]:
        said, named = episodes_of(db, entity)
        query = "SELECT number FROM search_passages WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))"
        return database.column(db, query, [said + named])

    number = database.value(db, "SELECT number FROM search_entities WHERE entity_id = ?", [entity.entity_id])
    return None if number is None else Start(number, passages)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    return ((status := path.stat()).st_ino, status.st_size, status.st_mtime_ns) if path.exists() else None
