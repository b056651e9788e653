"""Topics: communities of entities, each with a name and a summary rendered from its facts. It calls no model."""

from pathlib import Path

from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent
_FEWEST_ENTITIES = 3
# A summary has five lines, so a namespace of no more facts is its own summary.
_WORTH_GROUPING = "SELECT namespace FROM facts GROUP BY namespace HAVING count(*) > 5"


def find_topics(session: Session) -> None:
    if namespaces := session.column(_WORTH_GROUPING):
        session.run(_HERE / "ties.sql", grouped_namespaces=namespaces)
    if namespaces and session.value("SELECT count(*) FROM ties"):
        from citegraph.topics.communities import define_communities

        define_communities(session, _FEWEST_ENTITIES)
        session.run(_HERE / "summaries.sql")
    else:
        for name in ("topics", "topic_entities"):
            session.db.execute(f"CREATE TEMP VIEW {name} AS {tables()[name].no_rows}")
