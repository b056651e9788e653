"""Each invariant holds of a real graph, and notices each kind of damage that it is there for."""

import re
import subprocess
import sys
from importlib.resources import files

import pytest

from citegraph.pipeline.invariants import INVARIANTS
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import PROJECT
from tests.support import Clinic, episode, triple

ELSEWHERE = "(SELECT episode_id FROM episodes WHERE namespace = 'south')"
# The invariant, the table, and the statement that damages a temporary copy of it.
DAMAGE = [
    ("merges_keep_links", "mentions", "DELETE FROM mentions WHERE name = 'A. Finch'"),
    ("merges_keep_links", "mentions", "DELETE FROM mentions WHERE name = 'tea'"),
    ("merges_keep_links", "triple_entities", "DELETE FROM triple_entities"),
    ("merges_keep_links", "entities", "DELETE FROM entities WHERE name = 'tea'"),
    ("facts_have_support", "citations", "UPDATE citations SET role = 'context'"),
    ("facts_have_support", "citations", "DELETE FROM citations WHERE quote = 'A. Finch likes tea'"),
    ("facts_have_support", "facts", "INSERT INTO facts (fact_id) VALUES ('invented')"),
    ("quotes_slice_out", "citations", "UPDATE citations SET quote_start = quote_start + 1 WHERE quote_start > 0"),
    ("quotes_slice_out", "citations", "UPDATE citations SET quote_end = quote_end - 1 WHERE quote_start = 0"),
    ("quotes_slice_out", "citations", "UPDATE citations SET quote = upper(quote)"),
    ("quotes_slice_out", "citations", "UPDATE citations SET quote = NULL, episode_id = 'erased'"),
    ("namespaces_stay_apart", "mentions", f"UPDATE mentions SET episode_id = {ELSEWHERE}"),
    ("namespaces_stay_apart", "citations", f"UPDATE citations SET episode_id = {ELSEWHERE}"),
    ("namespaces_stay_apart", "facts", "UPDATE facts SET namespace = 'south'"),
    ("tags_count_parents", "fact_tags", "UPDATE fact_tags SET parents_with = parents_total + 1"),
    ("tags_count_parents", "fact_tags", "UPDATE fact_tags SET parents_with = 0"),
    ("tags_count_parents", "fact_tags", "UPDATE fact_tags SET parents_total = parents_total + 1"),
    ("tags_count_parents", "fact_tags", "UPDATE fact_tags SET fact_id = 'invented'"),
]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("invariants"))
    quoted = triple("A. Finch", "likes", "tea", quote="A. Finch likes tea")
    clinic.build(
        episode("whole", "2020-01-01", triple("Ada Finch", "likes", "tea"), tags={"verified": True}),
        episode("span", "2020-02-01", quoted, content="Café 🍵 notes: A. Finch likes tea, mostly."),
        episode("other", "2020-03-01", triple("Ivo Lund", "likes", "rye"), namespace="south"),
    )
    with clinic.store.session(rehearsal=True) as session:
        refresh(session, PROJECT)
        yield session


def broken(session):
    return {invariant.name for invariant in INVARIANTS if invariant.violations(session)}


def test_a_real_graph_breaks_none_and_each_has_its_damage(session):
    assert (broken(session), session.column("SELECT parents FROM facts ORDER BY ALL")) == (set(), [1, 2])
    assert {name for name, _, _ in DAMAGE} == {invariant.name for invariant in INVARIANTS}


@pytest.mark.parametrize(("name", "table", "damage"), DAMAGE)
def test_damage_is_noticed(session, name, table, damage):
    with session.working_tables():
        session.db.execute(f"CREATE TEMP TABLE {table} AS FROM {table}; {damage}")
        noticed = broken(session)
    assert name in noticed


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_checking_a_long_documents_quotes_does_not_copy_it_for_each():
    tables = """
        CREATE TABLE episodes AS SELECT range AS episode_id, repeat('Ann sails.', 40000) AS content FROM range(2);
        CREATE TABLE citations AS SELECT range % 2 AS episode_id, range AS fact_id, 'Ann sails.' AS quote,
            10 * range AS quote_start, quote_start + 10 AS quote_end FROM range(3000);"""
    query = files("citegraph.pipeline.invariants").joinpath("quotes_slice_out.sql").read_text()
    script = "import sys, duckdb; assert not duckdb.execute(sys.argv[1]).fetchall(); print(open(sys.argv[2]).read())"
    status = subprocess.check_output([sys.executable, "-c", script, tables + query, "/proc/self/status"], text=True)
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < 300_000
