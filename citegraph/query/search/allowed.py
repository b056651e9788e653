"""Which facts, passages and entities a search may use. Ranking and walking see nothing else."""

from collections.abc import Callable
from typing import Any

import numpy as np

from citegraph.core.database import Connection
from citegraph.query.filters import IN_PERIOD, Filters
from citegraph.query.search.loaded import LoadedIndex, Mask
from citegraph.query.search.routes import marked

_MOST_REMEMBERED = 64
_HAS_TAGS = "list_has_all(map_entries(tags), map_entries(MAP($tag_keys::VARCHAR[], $tag_values::VARCHAR[])))"


def _remembered(compute: Callable[["Allowed"], Mask]) -> Callable[["Allowed"], Mask]:
    """For later searches with the same filters."""

    def recall(allowed: "Allowed") -> Mask:
        masks, key = allowed._index.masks, (compute.__name__, allowed._filters)
        if (mask := masks.get(key)) is None:
            if len(masks) >= _MOST_REMEMBERED:
                masks.clear()
            mask = masks[key] = compute(allowed)
        return mask

    return recall


class Allowed:
    def __init__(self, db: Connection, index: LoadedIndex, filters: Filters) -> None:
        self._db, self._index, self._filters = db, index, filters

    @_remembered
    def facts(self) -> Mask:
        condition, parameters = self._filters.on_facts()
        kept = f"fact_id IN (SELECT fact_id FROM statuses_at($at) WHERE namespace = $namespace AND {condition})"
        parameters["at"] = self._filters.at or self._index.loaded_at
        return self._mask("search_facts", len(self._index.facts.subject), kept, parameters)

    @_remembered
    def passages(self) -> Mask:
        """A status or a predicate keeps the passages that support such a fact."""
        filters, index = self._filters, self._index
        mask = np.ones(len(index.passages.length), bool)
        if filters.since or filters.until:
            period = {"since": filters.since, "until": filters.until}
            mask &= self._mask("search_passages", len(mask), IN_PERIOD, period)
        if filters.at:
            mask &= self._mask("search_passages", len(mask), "coalesce(occurred_at <= $at, true)", {"at": filters.at})
        if filters.tags:
            tagged = f"episode_id IN (SELECT episode_id FROM episodes WHERE {_HAS_TAGS})"
            mask &= self._mask("search_passages", len(mask), tagged, filters.tag_parameters)
        if filters.status or filters.predicate:
            mask &= marked(len(mask), index.linked_passages[self.facts()[index.linked_facts]])
        return mask

    @_remembered
    def entities(self) -> Mask:
        """Tags go by the episodes that mention an entity. Any other filter keeps the entities of the facts it keeps."""
        filters, mask = self._filters, np.ones(len(self._index.entity_words), bool)
        if filters.tags:
            tagged = f"""entity_id IN (
                SELECT entity_id FROM mentions JOIN episodes USING (episode_id) GROUP BY entity_id
                HAVING {"bool_and" if filters.require == "all" else "bool_or"}({_HAS_TAGS}))"""
            mask &= self._mask("search_entities", len(mask), tagged, filters.tag_parameters)
        if any((filters.status, filters.predicate, filters.at, filters.since, filters.until)):
            mask &= self._in_facts()
        return mask

    def starts(self) -> Mask:
        """Where a walk may start. An entity that the tags rule out may still have facts that they keep."""
        return self.entities() | self._in_facts() if self._filters.tags else self.entities()

    def _in_facts(self) -> Mask:
        facts, kept = self._index.facts, self.facts()
        return marked(len(self._index.entity_words), np.append(facts.subject[kept], facts.object[kept]))

    def _mask(self, table: str, size: int, condition: str, parameters: dict[str, Any]) -> Mask:
        query = f"SELECT number FROM {table} WHERE namespace = $namespace AND {condition}"
        found = self._db.execute(query, {**parameters, "namespace": self._index.namespace})
        return marked(size, np.asarray(found.fetchnumpy()["number"]))
