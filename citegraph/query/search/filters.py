"""Which facts, passages and entities a search may use. Ranking and walking see nothing else."""

from collections.abc import Callable
from typing import Any

import numpy as np

from citegraph.core.database import Connection
from citegraph.query.facts import HOLDING
from citegraph.query.listing import TAGGED
from citegraph.query.lookup import among
from citegraph.query.search.loaded import LoadedIndex, Mask
from citegraph.query.search.request import Scope
from citegraph.query.search.routes import marked

_MOST_REMEMBERED = 64
_IN_PERIOD = """occurred_at >= coalesce($since::TIMESTAMPTZ, '-infinity')
    AND occurred_at < coalesce($until::TIMESTAMPTZ, 'infinity')"""
_HAS_TAGS = "list_has_all(map_entries(tags), map_entries(MAP($tag_keys::VARCHAR[], $tag_values::VARCHAR[])))"


class Allowed:
    def __init__(self, db: Connection, index: LoadedIndex, scope: Scope) -> None:
        self._db, self._index, self._scope = db, index, scope
        self._tags = {"tag_keys": [key for key, _ in scope.tags], "tag_values": [value for _, value in scope.tags]}

    @property
    def facts(self) -> Mask:
        return self._remembered(self._facts)

    @property
    def passages(self) -> Mask:
        """A status or a predicate keeps the passages that support such a fact."""
        return self._remembered(self._passages)

    @property
    def entities(self) -> Mask:
        """Tags go by the episodes that mention an entity. Any other filter keeps the entities of the facts it keeps."""
        return self._remembered(self._entities)

    @property
    def starts(self) -> Mask:
        """Where a walk may start. An entity that the tags rule out may still have facts that they keep."""
        return self.entities | self._in_facts() if self._scope.tags else self.entities

    def _remembered(self, compute: Callable[[], Mask]) -> Mask:
        masks, key = self._index.masks, (compute.__name__, self._scope)
        if (mask := masks.get(key)) is None:
            if len(masks) >= _MOST_REMEMBERED:
                masks.clear()
            mask = masks[key] = compute()
        return mask

    def _facts(self) -> Mask:
        scope, index = self._scope, self._index
        conditions = [among("status", list(scope.status or HOLDING))]
        if not (scope.status or scope.denials):
            conditions.append("NOT negated")
        parameters: dict[str, Any] = {"at": scope.at or index.loaded_at}
        if scope.predicate:
            conditions.append(among("predicate", [scope.predicate]))
        if scope.tags:
            enough = "matching = parents" if scope.require == "all" else "true"
            conditions.append(f"fact_id IN (SELECT fact_id FROM ({TAGGED}) JOIN facts USING (fact_id) WHERE {enough})")
            parameters |= self._tags
        kept = f"SELECT fact_id FROM statuses_at($at) WHERE namespace = $namespace AND {' AND '.join(conditions)}"
        mask = self._mask("search_facts", len(index.facts.subject), f"fact_id IN ({kept})", parameters)
        if scope.since or scope.until:
            mask &= marked(len(mask), index.linked_facts[self._in_period()[index.linked_passages]])
        return mask

    def _passages(self) -> Mask:
        scope, index = self._scope, self._index
        mask = self._in_period()
        if scope.at:
            mask &= self._mask("search_passages", len(mask), "coalesce(occurred_at <= $at, true)", {"at": scope.at})
        if scope.tags:
            tagged = f"episode_id IN (SELECT episode_id FROM episodes WHERE {_HAS_TAGS})"
            mask &= self._mask("search_passages", len(mask), tagged, self._tags)
        if scope.status or scope.predicate:
            mask &= marked(len(mask), index.linked_passages[self.facts[index.linked_facts]])
        return mask

    def _entities(self) -> Mask:
        scope, mask = self._scope, np.ones(len(self._index.entity_words), bool)
        if scope.tags:
            tagged = f"""entity_id IN (
                SELECT entity_id FROM mentions JOIN episodes USING (episode_id) GROUP BY entity_id
                HAVING {"bool_and" if scope.require == "all" else "bool_or"}({_HAS_TAGS}))"""
            mask &= self._mask("search_entities", len(mask), tagged, self._tags)
        if any((scope.status, scope.predicate, scope.at, scope.since, scope.until)):
            mask &= self._in_facts()
        return mask

    def _in_facts(self) -> Mask:
        facts = self._index.facts
        return marked(len(self._index.entity_words), np.append(facts.subject[self.facts], facts.object[self.facts]))

    def _in_period(self) -> Mask:
        size, period = len(self._index.passages.length), {"since": self._scope.since, "until": self._scope.until}
        if not any(period.values()):
            return np.ones(size, bool)
        return self._mask("search_passages", size, _IN_PERIOD, period)

    def _mask(self, table: str, size: int, condition: str, parameters: dict[str, Any]) -> Mask:
        query = f"SELECT number FROM {table} WHERE namespace = $namespace AND {condition}"
        found = self._db.execute(query, {**parameters, "namespace": self._index.namespace})
        return marked(size, np.asarray(found.fetchnumpy()["number"]))
