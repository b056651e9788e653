"""Random histories, erased at random. One example is many histories, each in a namespace of its own."""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from citegraph.core.records import REDACTED
from citegraph.erase.requests import Request, file_request
from tests import naive_time
from tests.support import Clinic, episode, triple

NOW = datetime(2020, 7, 15, tzinfo=UTC)
HISTORIES = 40
CONFIG = "[sources.ehr]\nauthority = 2\ntags = { verified = true }\n"
PREDICATES = {
    "lives_in": {"single_valued": True},
    "has_mrn": {"single_valued": True},
    "allergic_to": {"protected": True},
    "likes": {"opposes": ["dislikes"]},
}
NAMES = ["John Smith", "John Smith", "J. Smith", "Jay Smith", "Bobby", "Robert Hale"]
CLAIMS = [("lives_in", "Leeds"), ("lives_in", "York"), ("allergic_to", "latex"), ("likes", "tea"), ("dislikes", "tea")]
CLAIMS += [("consented_to", "biopsy")] * 2
# How and when a store came by an episode is no part of the graph.
ARRIVAL = ("redacted_at", "episode_files", "position", "file", "place", "previous_published_at")

# Hypothesis chooses the seeds. Shrinking would cost a build a step, so a failure names its namespace instead.
histories = given(st.randoms(use_true_random=True))
few = settings(max_examples=2, phases=[Phase.generate])


class Frozen(Clinic):
    """With one key and a stopped clock, two stores must agree even on ids and on when they learned."""

    time = NOW

    def __init__(self, folder):
        super().__init__(folder, CONFIG)
        with self.store.session() as session:
            session.manifest.key = "0" * 32

    def now(self):
        return self.time


def random_history(rng, namespace):
    def day():
        return f"2020-{rng.randint(1, 10):02}-01"

    records, names = [], rng.sample(NAMES, rng.randint(1, 3))
    for number in range(rng.randint(3, 8)):
        name, more = rng.choice(names), {}
        dates = sorted([day(), day()])
        stated = rng.choice([{}, {}, {}, {"valid_at": dates[0]}, {"invalid_at": dates[1]}])
        triples = [triple(name, *rng.choice(CLAIMS), negated=rng.random() < 0.35, **stated) for _ in range(2)]
        if rng.random() < 0.25:
            triples.append(triple(name, "has_mrn", rng.choice(["17", "52"])))
        elif rng.random() < 0.15:
            more = {"about": name, "about_id": {"has_mrn": rng.choice(["17", "52"])}}
        revised = f"revised-{NAMES.index(name)}-{more.get('about_id', {}).get('has_mrn')}"  # One id for each person.
        id, source = (f"e{number}", rng.choice(["ehr", "chat"])) if rng.random() < 0.8 else (revised, "chat")
        said = rng.choice([None, *[f"2020-{rng.randint(1, 7):02}-02"] * 8])
        records.append(episode(id, said, *triples, content=f"Note {number}.", source=source, **more))
    if rng.random() < 0.3:
        turn = {"thread": "t", "speaker": "Lou", "source": "chat"}
        records.append(turn | {"id": "t1", "occurred_at": "2020-01-01T10:00", "content": "Mira is my sister."})
        records.append(turn | {"id": "t2", "occurred_at": "2020-01-01T10:01", "content": "She takes warfarin."})
    return [record | {"namespace": namespace} for record in records]


def built(rng, folder):
    records = [record for number in range(HISTORIES) for record in random_history(rng, f"n{number}")]
    clinic = Frozen(folder)
    clinic.build(*records)
    return clinic, records


def erase_at_random(rng, clinic, records, retract):
    chosen = [
        row for row in clinic.sql("SELECT episode_id, namespace, id FROM episodes ORDER BY 2, 3") if rng.random() < 0.3
    ]
    clinic.erase(episodes=[row[0] for row in chosen], retract=retract)
    return [record for record in records if (record["namespace"], record["id"]) not in {row[1:] for row in chosen}]


def every_table(clinic):
    """It finds the tables for itself, so a new one is compared without being named here."""
    columns = (
        "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE database_name = 'graph' AND NOT internal"
    )
    return {
        table: sorted(
            map(str, clinic.sql(f"SELECT {json.dumps([c for c in names if c not in ARRIVAL])[1:-1]} FROM {table}"))
        )
        for table, names in clinic.sql(columns + " GROUP BY 1")
        if table != "receipts"
    }


def assert_support_is_naive(clinic, records):
    """The oracle knows no identity, so it is given each name as the entity that it resolved to."""
    mentions = "SELECT episodes.namespace, id, name, entity_id FROM mentions JOIN episodes USING (episode_id)"
    entity = {row[:3]: row[3] for row in clinic.sql(mentions)}
    standing = {(record["namespace"], record["id"]): record for record in records if "triples" in record}
    resolved = [
        record | {"triples": [t | {"subject": entity[*key, t["subject"]]} for t in record["triples"]]}
        for key, record in standing.items()
    ]
    expected = naive_time.facts(resolved, predicates=PREDICATES, sources={"ehr": {"authority": 2}}, now=NOW)
    found = clinic.sql(
        """SELECT facts.namespace, subject_id, predicate, object, negated, status, list_sort(list(DISTINCT id))
        FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id)
        WHERE role = 'supports' AND thread IS NULL GROUP BY fact_id, 1, 2, 3, 4, 5, 6"""
    )
    assert sorted(found) == sorted((*fact[:6], sorted(fact.support)) for fact in expected)


def current_triples(clinic):
    """At each time from now on, the open triples of current facts."""
    query = """SELECT namespace, triple_id, $1 FROM statuses_at($1) JOIN triple_facts USING (fact_id)
        WHERE status = 'current' AND coalesce(open_from <= $1, true) AND coalesce($1 < open_until, true)"""
    times = [datetime(2020, month, 20, tzinfo=UTC) for month in (7, 8, 9, 10)]
    return {row for time in times for row in clinic.sql(query, time)}


def entities(clinic):
    query = "SELECT namespace, episode_id, mentions.name, entity_id FROM mentions JOIN entities USING (entity_id)"
    return {row[:3]: row[3] for row in clinic.sql(query)}


@few
@histories
def test_after_a_retraction_every_table_equals_a_fresh_build(tmp_path_factory, rng):
    clinic, records = built(rng, tmp_path_factory.mktemp("erased"))
    survivors = erase_at_random(rng, clinic, records, retract=True)
    clinic.build()  # Turns that lost their context are extracted again.
    fresh = Frozen(tmp_path_factory.mktemp("fresh"))
    fresh.build(*survivors)
    erased_tables, fresh_tables = every_table(clinic), every_table(fresh)
    assert len(fresh_tables) > 10 and fresh_tables["topics"]
    for table, rows in fresh_tables.items():
        assert erased_tables[table] == rows, table
    assert_support_is_naive(clinic, survivors)


@few
@histories
def test_no_other_erasure_makes_a_fact_current_or_joins_entities(tmp_path_factory, rng):
    clinic, records = built(rng, tmp_path_factory.mktemp("erased"))
    for hour in (1, 2, 3):
        current, apart = current_triples(clinic), entities(clinic)
        clinic.time = NOW.replace(hour=hour)
        records = erase_at_random(rng, clinic, records, retract=False)
        assert current_triples(clinic) - current == set()
        gathered = defaultdict(set)
        for mention, entity_id in entities(clinic).items():
            gathered[mention[0], entity_id].add(apart[mention])
        assert [key for key, earlier in gathered.items() if len(earlier) > 1] == []
        assert clinic.sql("SELECT count(*) FROM triples ANTI JOIN citations USING (triple_id)") == [(0,)]
    assert clinic.sql("SELECT sum(counts['marks']) > 0, sum(counts['splits']) > 0 FROM receipts") == [(True, True)]


ERASED, PEOPLE = "Ida Roy", ["Ida Roy", "Otto Lind", "Tom Hale"]
MEETINGS = 12


def random_minutes(rng, namespace):
    """Paragraphs of numbered sentences. Each triple quotes its own, or in some records all of the content."""
    records = []
    for number in range(rng.randint(2, 4)):
        sentences, triples, is_quoted = [f"Meeting {number}.\n\n"], [], rng.random() < 0.7
        for item, who in enumerate([ERASED, *rng.choices(PEOPLE, k=3)][:: rng.choice([1, -1])]):
            (predicate, value), negated = rng.choice(CLAIMS), rng.random() < 0.25
            aside = rng.choice(["", "", "", f", {rng.choice(PEOPLE)} says"])
            sentence = f"Item {item} is that {who} {'not ' * negated}{predicate} {value}{aside}."
            triples.append(triple(who, predicate, value, negated=negated, quote=sentence if is_quoted else None))
            sentences += [sentence, rng.choice([" ", " It was noted. ", "\n\n"])]
        said = f"2020-{rng.randint(1, 7):02}-02"
        records.append(episode(f"m{number}", said, *triples, content="".join(sentences), namespace=namespace))
    return records


def with_minutes(rng, folder):
    clinic = Frozen(folder)
    clinic.build(*(record for number in range(MEETINGS) for record in random_minutes(rng, f"n{number}")))
    return clinic


def serve_together(clinic, requests):
    for request in requests:
        file_request(clinic.store.folder, request, confirmed=True)
    clinic.build()
    assert clinic.sql("SELECT count(*) FROM receipts WHERE counts['redacted'] > 0") == [(len(requests),)]


def as_they_stand(clinic):
    query = """SELECT id, namespace, occurred_at::VARCHAR, content, list(
            (subject, predicate, object, negated, content[quote_start + 1:quote_end])
        ) FILTER (triple_id IS NOT NULL)
        FROM episodes LEFT JOIN triples USING (episode_id) GROUP BY ALL"""
    return [
        episode(
            id,
            said[:10],
            *(triple(*words, negated=negated, quote=quote) for *words, negated, quote in triples or ()),
            content=content,
            namespace=namespace,
        )
        for id, namespace, said, content, triples in clinic.sql(query)
    ]


def without_opaque_ids(clinic):
    """A redacted episode keeps the ids that its uncut text gave it, so each id is replaced by what it stands for."""
    meanings = """SELECT episode_id, concat_ws('/', namespace, id) FROM episodes
        UNION ALL SELECT triple_id, concat_ws('/', namespace, id, subject, predicate, object, negated, quote_start)
        FROM triples JOIN episodes USING (episode_id)
        UNION ALL SELECT entity_id, concat_ws('/', namespace, name, type) FROM entities"""
    meaning = dict(clinic.sql(meanings))
    return {
        table: sorted(re.sub(r"\b\w{12}\b", lambda id: meaning.get(id[0], id[0]), row) for row in rows)
        for table, rows in every_table(clinic).items()
    }


@settings(few, max_examples=1)
@histories
def test_after_a_redaction_every_table_equals_a_fresh_build_from_what_is_left(tmp_path_factory, rng):
    clinic = with_minutes(rng, tmp_path_factory.mktemp("redacted"))
    facts = clinic.sql("SELECT namespace, min(fact_id) FROM facts GROUP BY 1 ORDER BY 1")
    requests = [Request(subject=ERASED, namespace=namespace, retract=True) for namespace, _ in facts[: MEETINGS // 2]]
    serve_together(clinic, requests + [Request(fact=fact_id, retract=True) for _, fact_id in facts[MEETINGS // 3 :]])
    fresh = Frozen(tmp_path_factory.mktemp("fresh"))
    fresh.build(*as_they_stand(clinic))
    redacted_tables = without_opaque_ids(clinic)
    for table, rows in without_opaque_ids(fresh).items():
        assert redacted_tables[table] == rows, table
    cited = clinic.sql("SELECT quote, content, quote_start, quote_end FROM citations JOIN episodes USING (episode_id)")
    assert any(REDACTED in content[:start] for _, content, start, _ in cited)
    assert all(quote == content[start:end] for quote, content, start, end in cited)


@settings(few, max_examples=1)
@histories
def test_erasing_a_person_changes_no_fact_whose_sentences_do_not_involve_them(tmp_path_factory, rng):
    clinic = with_minutes(rng, tmp_path_factory.mktemp("redacted"))
    # A fact depends on its rivals too, which have its subject.
    involved = """SELECT DISTINCT namespace, subject FROM facts JOIN citations USING (fact_id)
        WHERE subject = $1
            OR predicate <> 'allergic_to' AND regexp_matches(quote, subject || ' [^.]*' || $1)"""
    touched = set(clinic.sql(involved, ERASED))
    listing = """SELECT namespace, subject, fact_id, statement, status, valid_at, invalid_at, parents, marked
        FROM facts ORDER BY fact_id"""
    before, current = [row for row in clinic.sql(listing) if row[:2] not in touched], current_triples(clinic)
    serve_together(clinic, [Request(subject=ERASED, namespace=f"n{number}") for number in range(MEETINGS)])
    assert len(before) > MEETINGS
    assert [row for row in clinic.sql(listing) if row[:2] not in touched] == before
    assert current_triples(clinic) - current == set()
    assert clinic.sql("SELECT id FROM episodes WHERE contains(content, ?)", ERASED) == []
