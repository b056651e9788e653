"""Topics: communities of entities, each with a name and a summary rendered from its facts. It calls no model."""

from pathlib import Path

from citegraph.store import Session
from citegraph.store.catalog import tables

_HERE = Path(__file__).parent
_FEWEST_ENTITIES = 3
_MOST_ENTITIES = """SELECT count(*) FROM entities WHERE type NOT IN ('Value', 'Identifier')
    GROUP BY namespace ORDER BY 1 DESC LIMIT 1"""


def find_topics(session: Session) -> None:
    if (session.value(_MOST_ENTITIES) or 0) < _FEWEST_ENTITIES:
        for name in ("topics", "topic_entities"):
            session.db.execute(f"CREATE TEMP VIEW {name} AS {tables()[name].no_rows}")
        return
    from citegraph.topics.communities import define_communities

    session.run(_HERE / "ties.sql")
    define_communities(session, _FEWEST_ENTITIES)
    session.run(_HERE / "summaries.sql")
