"""Settling a dispute, by an episode from the source `review`."""

from datetime import datetime

from citegraph.core.database import Row
from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.core.records import REVIEW, Episode, SuppliedTriple
from citegraph.extract.run import ExtractReport, take_supplied
from citegraph.ingest import add_episodes
from citegraph.resolve.keys import define_keys
from citegraph.store import Session

_SUPPORTS = """
    CREATE OR REPLACE TEMP TABLE settled_triples AS
    SELECT triples.* FROM triples JOIN triple_facts USING (triple_id) JOIN episodes USING (episode_id)
    WHERE fact_id = $1 ORDER BY source = $2, occurred_at DESC, source, id, quote_start LIMIT 20"""
_MENTIONS = """
    CREATE OR REPLACE TEMP TABLE settled_mentions AS
    SELECT episode_id, subject AS name, subject_type AS type, false AS is_host, true AS is_subject FROM settled_triples
    UNION SELECT episode_id, object, object_type, false, false FROM settled_triples"""
_SETTLEMENT = """
    SELECT $episode_id AS episode_id, $operator AS operator, session_time() AS decided_at,
        (
            SELECT list(DISTINCT episode_id) || [$episode_id] FROM citations
            WHERE fact_id = $fact_id OR fact_id IN (SELECT rival_id FROM disputes WHERE fact_id = $fact_id)
        ) AS episode_ids,
        list(DISTINCT record_id) AS record_ids,
        list(mention_key) FILTER (is_subject) AS subject_keys,
        list(mention_key) FILTER (NOT is_subject) AS object_keys,
        (
            SELECT coalesce(list(opaque_id(predicate || '=' || value)), []) FROM identifiers
            WHERE entity_id IN ($subject_id, $object_id)
        ) AS identifier_keys
    FROM mention_keys_in('settled_mentions')"""


def record_settlement(
    session: Session, fact_id: str, is_right: bool, tags: dict[str, str] | None, operator: str
) -> str:
    """The derived tables must be fresh. Returns the id of the new episode."""
    query = "FROM facts WHERE fact_id = (SELECT fact_id FROM triple_facts WHERE triple_id = ?)"
    if not (found := session.rows(query, [fact_id])):
        raise NotFoundError(f"No fact has the id {fact_id!r}. `citegraph review` lists the disputed ones.")
    fact = found[0]
    if fact["status"] == "ended":
        raise CitegraphError("That fact has ended, so there is nothing to settle. If it holds again, add a source.")
    session.db.execute(_SUPPORTS, [fact["fact_id"], REVIEW])
    session.db.execute(_MENTIONS)

    triple = _triple(session, fact, is_right)
    phrase = triple.predicate.replace("_", " ")
    content = f"Settled as {'false' if triple.negated else 'true'}: {triple.subject} {phrase} {triple.object}."
    episode = Episode(
        content=content,
        namespace=fact["namespace"],
        occurred_at=session.now,
        speaker=operator,
        tags=tags or None,
        triples=[triple],
    )
    if not (added := add_episodes(session, REVIEW, [episode])):
        raise CitegraphError("The settlement was not stored: the source `review` has expired or barred it.")
    take_supplied(session, ExtractReport())
    define_keys(session)
    ids = {key: fact[key] for key in ("fact_id", "subject_id", "object_id")}
    session.append("settlements", _SETTLEMENT, {"episode_id": added[0], "operator": operator, **ids})
    return added[0]


def _triple(session: Session, fact: Row, is_right: bool) -> SuppliedTriple:
    """It takes a supporting triple's words: the entities' names may come from episodes that it doesn't rest on."""
    words = session.rows("SELECT subject, subject_type, predicate, object, object_type FROM settled_triples LIMIT 1")[0]
    starts = fact["valid_at"] if is_right and fact["status"] == "upcoming" else None
    ends = fact["invalid_at"] if is_right else _end_of_denied(session, fact)
    return SuppliedTriple(**words, negated=fact["negated"] == is_right, valid_at=starts, invalid_at=ends)


def _end_of_denied(session: Session, fact: Row) -> datetime | None:
    """If a refusal is wrong, the consent that it disputed holds, but no longer than it would have."""
    query = """SELECT CASE WHEN count(invalid_at) = count(*) THEN max(invalid_at) END FROM facts
        WHERE fact_id IN (SELECT rival_id FROM disputes WHERE fact_id = ?) AND status <> 'ended'"""
    ends: datetime | None = session.value(query, [fact["fact_id"]]) if fact["negated"] else None
    return ends
