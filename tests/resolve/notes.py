"""Episodes that each say one thing about one name, so that a test can ask which of them share an entity."""

from collections import defaultdict

from citegraph.core import database
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import RESOLVE
from tests.support import episode, triple

_PREDICATES = {"mrn": "has_mrn", "email": "has_email", "born": "born_on", "home": "lives_at", "town": "lives_in"}


def note(name, type="Person", *, also=(), **more):
    """`mrn`, `email`, `born`, `home` and `town` become triples. Other keywords are the episode's."""
    facts = [triple(name, _PREDICATES[key], more.pop(key)) for key in list(more) if key in _PREDICATES]
    said = [{**each, "subject_type": type} for each in (triple(name, "appears_in", "a note"), *facts)]
    return {"triples": [*said, *also], **more}


def numbered(*notes, start=0, **common):
    """The notes as episodes a, b, c and so on, a day apart."""
    return [
        episode(chr(ord("a") + index), f"2025-03-{index + 1:02}", *each["triples"]) | each | common
        for index, each in enumerate(notes, start)
    ]


def add(clinic, *records):
    ingest(clinic.store, IngestOptions([clinic.write(*records)]))
    extract(clinic.store)


class Resolved:
    """The stage's tables as they are now. It reads like a clinic, and spares a test the later stages."""

    def __init__(self, clinic, *records):
        if records:
            add(clinic, *records)
        self._db = database.connect()
        with clinic.store.session() as session:
            refresh(session, RESOLVE)
            for table in ("episodes", "triples", *(each.name for each in RESOLVE.writes)):
                self._db.register(table, session.db.sql(f"FROM {table}").to_arrow_table())

    def sql(self, query, *parameters):
        return self._db.execute(query, parameters).fetchall()


def subjects(clinic, namespace="default"):
    """The entity of each note's name, by the note's id."""
    return dict(
        clinic.sql(
            """SELECT id, entity_id FROM triples JOIN mentions USING (episode_id) JOIN episodes USING (episode_id)
            WHERE name = subject AND predicate = 'appears_in' AND namespace = ? ORDER BY id""",
            namespace,
        )
    )


def grouping(clinic, namespace="default"):
    """Such as "ab c", if the notes a and b are about one entity and c about another."""
    return " ".join(sorted(_groups(clinic, namespace).values()))


def doubts(clinic, namespace="default"):
    """Such as "ab?c"."""
    groups = _groups(clinic, namespace)
    pairs = [pair for pair in clinic.sql("SELECT entity_id, other_id FROM doubtful_pairs") if set(pair) <= set(groups)]
    return " ".join(sorted("?".join(sorted(map(groups.get, pair))) for pair in pairs))


def _groups(clinic, namespace):
    groups = defaultdict(str)
    for id, entity_id in subjects(clinic, namespace).items():
        groups[entity_id] += id
    return dict(groups)
