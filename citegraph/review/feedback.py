"""A vote on how useful a fact is, which moves its rank in search."""

from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.core.login import login_name
from citegraph.pipeline.publish import publish_at_once
from citegraph.query.facts import Fact
from citegraph.query.search.weights import parent_ids
from citegraph.store import DataFolder, Store

_LONGEST_NAME = 200


def record_feedback(folder: DataFolder, fact: Fact, useful: bool, by: str | None) -> None:
    """Stores it and publishes it at once."""
    by = login_name() if by is None else by.strip()
    if not 0 < len(by) <= _LONGEST_NAME or not by.isprintable():
        raise CitegraphError(f"Say who gives the feedback, in 1 to {_LONGEST_NAME} printable characters.")
    if not isinstance(useful, bool):
        raise CitegraphError("useful must be true or false.")
    parents = parent_ids(fact)
    folder.require_store()
    with Store(folder.root).session() as session:
        standing = session.value("SELECT count(*) FROM episodes WHERE episode_id IN (SELECT unnest(?))", [parents])
        if standing < len(parents):
            raise NotFoundError(f"A source of the fact {fact.fact_id} has just been erased or revised. Search again.")
        vote = {"triple_id": fact.fact_id, "episode_ids": parents, "useful": useful, "given_by": by}
        session.append_rows("feedback", [{**vote, "given_at": session.now}])
        session.commit()
        publish_at_once(session)
