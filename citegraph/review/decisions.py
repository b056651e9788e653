"""What a person decides: each decision is stored as data, and shows at the next publish.

A merge or a split is recorded on every mention of the entities, so it holds for whichever of those survive.
"""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from citegraph.core.config.ontology import VALUE
from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.login import login_name
from citegraph.core.records import REVIEW
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import DECONFLICT, RESOLVE
from citegraph.query.lookup import Entity, find_entity
from citegraph.query.reader import Reader
from citegraph.resolve import resolve
from citegraph.resolve.keys import define_keys
from citegraph.review.settle import record_settlement
from citegraph.store import Session, Store

_DOUBT_ID = re.compile(r"(?P<episode_id>\w+):(?P<predicate>.+):(?P<start>[0-9]{1,9})-(?P<end>[0-9]{1,9})")
_DISMISSED = """SELECT decision_id FROM reviewed_passages
    WHERE (kind, episode_id, predicate, passage_start, passage_end) = ('dismiss', ?, ?, ?, ?)"""
_CONFLICTING_IDENTIFIERS = """
    SELECT predicate FROM identifiers LEFT JOIN predicates USING (predicate)
    WHERE entity_id IN ($1, $2) AND coalesce(identifies AND single_valued, true)
    GROUP BY predicate
    HAVING count(DISTINCT entity_id) = 2 AND count(DISTINCT value) = count(*)
    ORDER BY predicate"""


def merge(store: Store, who: str, other: str, *, namespace: str | None = None, operator: str | None = None) -> str:
    """Record that two entities are one, whatever split them before. Returns the decision's id."""
    one, two = _find_pair(store, who, other, namespace)
    if one == two:
        raise CitegraphError(f"{who!r} and {other!r} are one entity already.")
    with store.session() as session:
        refresh(session, RESOLVE)
        if predicate := session.value(_CONFLICTING_IDENTIFIERS, [one.entity_id, two.entity_id]):
            raise CitegraphError(
                f"They have different values of {predicate}, which keeps them apart. "
                "If one is wrong, correct that record at its source and build again."
            )
        return _decide(session, "merge", one, two, operator)


def split(store: Store, who: str, other: str, *, namespace: str | None = None, operator: str | None = None) -> str:
    """Record that two entities are not one. Returns the decision's id."""
    one, two = _find_pair(store, who, other, namespace)
    if one == two:
        raise CitegraphError(f"{who!r} and {other!r} are one entity. Say what to take out of it: --name or --episode.")
    with store.session() as session:
        refresh(session, RESOLVE)
        return _decide(session, "split", one, two, operator)


def split_off(
    store: Store,
    who: str,
    *,
    episodes: Sequence[str] = (),
    names: Sequence[str] = (),
    namespace: str | None = None,
    operator: str | None = None,
) -> str:
    """Take mentions out of an entity: those in these episodes, by either id, and of these names, as written."""
    if not episodes and not names:
        raise CitegraphError("Say what to split it from: another entity, --name or --episode.")
    with Reader(store.folder).cursor() as db:
        entity = find_entity(db, who, namespace)
    with store.session() as session:
        refresh(session, RESOLVE)
        query = "SELECT episode_id, id, name FROM mentions JOIN episodes USING (episode_id) WHERE entity_id = ?"
        known = session.db.execute(query, [entity.entity_id]).fetchall()
        if missing := set(episodes).difference(each for row in known for each in row[:2]):
            raise NotFoundError(f"No episode {min(missing)!r} mentions {entity.name}. `why` lists its mentions.")
        if missing := set(names).difference(row[2] for row in known):
            raise NotFoundError(f"{entity.name} is never written as {min(missing)!r}. `why` lists its names.")
        return _decide(session, "split", entity, entity, operator, episodes, names)


def settle(
    store: Store,
    fact_id: str,
    *,
    is_right: bool = True,
    tags: dict[str, str] | None = None,
    operator: str | None = None,
) -> str:
    """Add an episode from `review` which says that a fact is right, or wrong. Its id is the decision's."""
    store.folder.require_store()
    with store.session() as session:
        refresh(session, DECONFLICT)
        return record_settlement(session, fact_id, is_right, tags, _named(operator))


def reject(store: Store, fact_id: str, *, operator: str | None = None) -> str:
    """Record that none of a fact's sources says it. Returns the decision's id."""
    store.folder.require_store()
    decision = {"id": secrets.token_hex(6), "operator": _named(operator)}
    with store.session() as session:
        refresh(session, DECONFLICT)
        with session.working_tables():
            session.run(Path(__file__).with_name("reject.sql"), fact_id=fact_id, decision=decision)
            if not session.append("rejected_claims", "FROM new_rejected_claims"):
                raise NotFoundError(f"No fact has the id {fact_id!r}. `citegraph facts` lists them.")
            session.append("reviewed_passages", "FROM new_reviewed_passages")
    return decision["id"]


def dismiss(store: Store, doubt_id: str, *, operator: str | None = None) -> str:
    """Record that a passage is no reason to doubt an answer about a predicate. Returns the decision's id."""
    if not (doubt := _DOUBT_ID.fullmatch(doubt_id.strip())):
        raise CitegraphError(
            f"{doubt_id!r} is no doubt's id. `citegraph check` gives one as EPISODE:PREDICATE:START-END."
        )
    episode_id, predicate, start, end = doubt["episode_id"], doubt["predicate"], int(doubt["start"]), int(doubt["end"])
    store.folder.require_store()
    with store.session() as session:
        if predicate not in session.config.predicates:
            raise unknown("predicate", predicate, session.config.predicates)
        length = session.value("SELECT length(content) FROM episodes WHERE episode_id = ?", [episode_id])
        if length is None:
            raise NotFoundError(f"No episode has the id {episode_id!r}. If it was revised or erased, check again.")
        if not start < end <= length:
            raise CitegraphError(f"{start}-{end} is no passage of that episode, which has {length} characters.")
        if earlier := session.value(_DISMISSED, [episode_id, predicate, start, end]):
            raise CitegraphError(f"That doubt is dismissed already, by the decision {earlier}.")
        decision_id = secrets.token_hex(6)
        passage = {"episode_id": episode_id, "predicate": predicate, "passage_start": start, "passage_end": end}
        decision = {"decision_id": decision_id, "kind": "dismiss", "operator": _named(operator)}
        session.append_rows("reviewed_passages", [{**passage, **decision, "decided_at": session.now}])
    return decision_id


def withdraw(store: Store, decision_id: str) -> None:
    store.folder.require_store()
    with store.session() as session:
        tables = ("rejected_claims", "reviewed_passages")
        if sum(session.delete(table, "decision_id = ?", [decision_id]) for table in tables):
            return
        refresh(session, RESOLVE)
        kind = session.value("SELECT kind FROM identity_decisions WHERE decision_id = ?", [decision_id])
        if kind is None:
            raise NotFoundError(
                f"No decision has the id {decision_id!r}. `citegraph decisions` lists those that stand."
            )
        if kind == "erasure":
            raise CitegraphError("An erasure made this split. To join two of its entities, use `citegraph merge`.")
        if kind == "settle":
            # The row in `settlements` stays, so that an erasure still reaches the episode.
            withdrawal = """SELECT record_id, episode_id, false AS stands, position, session_time() AS changed_at
                FROM episodes WHERE episode_id = ?"""
            session.append("revisions", withdrawal, [decision_id])
        else:
            session.delete("decided_mentions", "decision_id = ?", [decision_id])


def _find_pair(store: Store, who: str, other: str, namespace: str | None) -> tuple[Entity, Entity]:
    with Reader(store.folder).cursor() as db:
        one, two = find_entity(db, who, namespace), find_entity(db, other, namespace)
    if one.namespace != two.namespace:
        raise CitegraphError(
            f"They are in the namespaces {one.namespace} and {two.namespace}, and nothing crosses one."
        )
    return one, two


def _named(operator: str | None) -> str:
    if operator is not None and not operator.strip():
        raise CitegraphError("--by must not be empty.")
    return (operator or login_name()).strip()


def _decide(
    session: Session,
    kind: str,
    one: Entity,
    other: Entity,
    operator: str | None,
    episodes: Sequence[str] = (),
    names: Sequence[str] = (),
) -> str:
    """Nothing is stored unless the decision takes effect."""
    if VALUE in (one.type, other.type):
        raise CitegraphError("A value belongs to its subject, and can't be merged or split. `reject` removes a fact.")
    ids = {one.entity_id, other.entity_id}
    if session.value("SELECT count(*) FROM entities WHERE list_contains(?, entity_id)", [[*ids]]) < len(ids):
        raise CitegraphError("The entities have changed since the last publish. Run `citegraph build`, and look again.")
    decision_id = secrets.token_hex(6)
    with session.working_tables():
        define_keys(session)
        session.run(
            Path(__file__).with_name("decide.sql"),
            decision={"id": decision_id, "kind": kind, "operator": _named(operator)},
            one=one.entity_id,
            other=other.entity_id,
            chosen_episodes=list(episodes),
            chosen_names=list(names),
            review=REVIEW,
        )
        if session.value("SELECT count(DISTINCT side) FROM decided") < 2:
            raise CitegraphError("That leaves no mention on one of the two sides, so there is nothing to decide.")
        session.append("decided_mentions", "FROM new_decided_mentions")
        resolve(session)
        entities, mixed = session.db.execute("FROM decided_entities").fetchall()[0]
        if kind == "merge" and entities > 1:
            raise CitegraphError("They can't be merged: one of them holds mentions that an identifier keeps apart.")
        if kind == "split" and mixed:
            raise CitegraphError("One episode uses both names for one person, so split off whole episodes: --episode.")
    return decision_id
