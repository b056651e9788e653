"""One namespace's index in memory, as arrays of numbers. It lasts for one publish."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citegraph.core import database
from citegraph.core.database import Connection
from citegraph.models.embedding import STORED_AS
from citegraph.query.lookup import among
from citegraph.query.search.weights import feedback_totals

Numbers = NDArray[np.integer[Any]]
Scores = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Postings = dict[str, dict[str, Numbers]]
"""For each field, where each term occurs."""

_DAY = "coalesce(epoch_us(occurred_at) / 86400e6, 'nan'::DOUBLE)"
_NEXT_CHANGE = """
    SELECT least(
        (SELECT least(min(held_from) FILTER (held_from > $1), min(held_until) FILTER (held_until > $1)) FROM facts),
        (SELECT least(min(disputed_from) FILTER (disputed_from > $1), min(disputed_until) FILTER (disputed_until > $1))
            FROM disputes))"""


@dataclass(frozen=True)
class Passages:
    length: Scores
    episode: Numbers
    thread: Numbers
    """The episode and the thread of each, counted from 0 in the passages' order."""
    alone: Mask
    """True if it is the only one of its thread."""
    asks: Mask
    day: Scores
    """Days since 1970, or NaN."""


@dataclass(frozen=True)
class Facts:
    subject: Numbers
    predicate: Numbers
    object: Numbers
    weight: Scores


@dataclass(frozen=True)
class Vectors:
    numbers: Numbers
    matrix: Scores


class LoadedIndex:
    def __init__(self, db: Connection, namespace: str, now: datetime) -> None:
        self.namespace = namespace
        self.loaded_at = now
        self._stale_at: datetime | None = database.value(db, _NEXT_CHANGE, [now])
        start, end, opens, asks, day = self._arrays(
            db, "search_passages", "passage_start, passage_end, opens_thread, asks", _DAY
        )
        episode, thread = np.cumsum(start == 0) - 1, np.cumsum(opens) - 1
        self.passages = Passages(
            (end - start).astype(np.float32), episode, thread, opens & np.roll(opens, -1), asks, day
        )
        *ends, weight = self._arrays(db, "search_facts", "subject_number, predicate_number, object_number, weight")
        subjects, predicates, objects = map(_as_indexes, ends)
        self.facts = Facts(subjects, predicates, objects, weight)
        for number, total in feedback_totals(db, namespace).items():
            self.facts.weight[number] += total
        (self.entity_words,) = self._arrays(db, "search_entities", "words::FLOAT")
        links = db.execute("SELECT fact_number, passage_number FROM search_links WHERE namespace = ?", [namespace])
        self.linked_facts, self.linked_passages = map(_as_indexes, links.fetchnumpy().values())
        self._vectors: dict[tuple[str, str], Vectors | None] = {}
        self.masks: dict[object, Mask] = {}
        """Filters that searches have worked out, kept here so that they go with the publish."""

    def is_fresh(self, now: datetime) -> bool:
        """False once the clock has changed some fact's status."""
        return self.loaded_at <= now and (self._stale_at is None or now < self._stale_at)

    def postings(self, db: Connection, terms: Sequence[str]) -> Postings:
        query = f"SELECT field, term, numbers FROM search_postings WHERE {among('term', [*terms])} AND namespace = ?"
        found: Postings = defaultdict(dict)
        for field, term, numbers in zip(*db.execute(query, [self.namespace]).fetchnumpy().values(), strict=True):
            found[field][term] = _as_indexes(numbers)
        return found

    def vectors(self, db: Connection, kind: str, model: str) -> Vectors | None:
        """None if that model has made none."""
        if (kind, model) not in self._vectors:
            query = "SELECT number, vector FROM search_vectors WHERE namespace = ? AND kind = ? AND model = ?"
            loaded = None
            if rows := db.execute(query, [self.namespace, kind, model]).fetchall():
                numbers, blobs = zip(*rows, strict=True)
                matrix = np.frombuffer(b"".join(blobs), STORED_AS).reshape(len(rows), -1)
                loaded = Vectors(np.array(numbers), matrix.astype(np.float32))
            self._vectors[kind, model] = loaded
        return self._vectors[kind, model]

    def _arrays(self, db: Connection, table: str, *columns: str) -> list[NDArray[Any]]:
        """Columns in the order of the rows' numbers."""
        query = f"SELECT number, {', '.join(columns)} FROM {table} WHERE namespace = ?"
        numbers, *arrays = map(np.asarray, db.execute(query, [self.namespace]).fetchnumpy().values())
        order = np.empty_like(numbers)
        order[numbers] = np.arange(len(numbers))
        return [array[order] for array in arrays]


def _as_indexes(numbers: Any) -> Numbers:
    """NumPy would convert any other type of integer at each use."""
    return np.asarray(numbers, np.intp)
