"""What is recomputed, and what becomes of a shard when the store changes under it."""

import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from citegraph.erase.scan import find_text
from citegraph.pipeline import shards
from citegraph.pipeline.layers import open_layers
from citegraph.pipeline.stages import DECONFLICT, LAST, RESOLVE, STAGES, Stage, in_order
from citegraph.store.catalog import Column, Table, kept_tables
from citegraph.store.manifest import Manifest
from tests.pipeline.comparing import differences, in_the_file, of_a_whole_build
from tests.resolve.notes import add
from tests.support import Clinic, episode, triple

KILLED_IN_A_SHARD = """
import os, signal, sys
from citegraph.pipeline import shards, stages
from citegraph.store import Store
store = Store(sys.argv[1])
shards.compute(store, stages.RESOLVE)
shards.flush = lambda file: os.kill(os.getpid(), signal.SIGKILL)
shards.compute(store, stages.LAST)
"""


def home(id, namespace, town, **more):
    return episode(id, "2024-01-01", triple("Ida Roy", "lives_in", town, **more), namespace=namespace)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("shards"))
    lease = home("c", "east", "Cobh", invalid_at="2090-01-01")
    clinic.build(home("a", "north", "Ayr"), home("b", "south", "Bude"), lease)
    return clinic.data


@pytest.fixture
def clinic(template, tmp_path):
    return Clinic.at(shutil.copytree(template, tmp_path / "data"))


@pytest.fixture
def computed(monkeypatch):
    """The namespaces of each run of a stage."""
    runs, run = [], Stage.run

    def noting(stage, session, into):
        runs.append((stage.name, *session.column("SELECT DISTINCT namespace FROM stored_episodes ORDER BY 1")))
        return run(stage, session, into)

    monkeypatch.setattr(Stage, "run", noting)
    return runs


def each_stage(*namespaces):
    return [(stage.name, *namespaces) for stage in STAGES]


def test_a_build_and_an_erasure_recompute_only_what_they_touch_and_once(clinic, computed):
    clinic.build(home("d", "south", "Deal"))
    clinic.erase(episodes=["a"], retract=True)
    assert computed == [*each_stage("south"), (RESOLVE.name,)]
    computed.clear()
    clinic.erase(episodes=["d"])
    assert computed == each_stage("south")
    assert differences(in_the_file(clinic), of_a_whole_build(clinic)) == {}


def test_settings_that_no_stage_reads_recompute_nothing(clinic, computed):
    before = clinic.store.folder.published_versions()
    clinic.configure('memory_gb = 2\n[schedule]\ncron = "5 4 * * *"\n[sources.default]\nretain_days = 99999')
    clinic.build()
    assert (computed, clinic.store.folder.published_versions()) == ([], before)


def test_the_clock_recomputes_the_namespace_whose_fact_ends(clinic, computed):
    clinic.travel_to("2090-01-02")
    clinic.publish()
    assert computed == each_stage("east")
    assert clinic.sql("SELECT object FROM facts WHERE status = 'ended'") == [("Cobh",)]


def test_a_lost_graph_is_computed_again(clinic, computed):
    clinic.store.folder.graph.unlink()
    clinic.publish()
    assert (computed, clinic.sql("SELECT count(*) FROM facts")) == (each_stage("east", "north", "south"), [(3,)])


def while_computing(monkeypatch, stage_name, act):
    """Does it once, when a shard has computed the stage and committed nothing."""
    run, acts = shards.Output.run, [act]

    def interrupted(output, stage):
        run(output, stage)
        if stage.name == stage_name and acts:
            acts.pop()()

    monkeypatch.setattr(shards.Output, "run", interrupted)


@pytest.mark.parametrize("stage", [RESOLVE, LAST], ids=lambda stage: stage.name)
def test_a_shard_computed_before_an_erasure_is_never_published_after_it(clinic, monkeypatch, stage):
    add(clinic, home("d", "north", "Quillfeather"), home("e", "south", "Ely"))
    left = []

    def erase():
        assert clinic.erase(episodes=["d"]).outcome == "erased"
        left.extend(find_text(clinic.store.folder, "Quillfeather"))

    while_computing(monkeypatch, stage.name, erase)
    clinic.publish()
    assert left + find_text(clinic.store.folder, "Quillfeather") == []
    assert clinic.sql("SELECT object FROM facts ORDER BY 1") == [("Ayr",), ("Bude",), ("Cobh",), ("Ely",)]


def test_a_kill_in_a_shard_loses_nothing_and_erasure_reaches_what_it_left(clinic):
    add(clinic, home("d", "north", "Quillfeather"), home("e", "south", "Ely"))
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_SHARD, clinic.data]).returncode == -signal.SIGKILL
    assert sum(place.startswith("store/shards") for place in find_text(clinic.store.folder, "Quillfeather")) == 2
    assert clinic.erase(episodes=["d"]).outcome == "erased"
    assert find_text(clinic.store.folder, "Quillfeather") == []
    assert clinic.sql("SELECT object FROM facts ORDER BY 1") == [("Ayr",), ("Bude",), ("Cobh",), ("Ely",)]


def test_a_namespace_that_changes_meanwhile_leaves_its_shard_and_the_others_stay(clinic, monkeypatch, computed):
    add(clinic, home("d", "north", "Deal"), home("e", "south", "Ely"))
    while_computing(monkeypatch, RESOLVE.name, lambda: add(clinic, home("f", "north", "Fife")))
    shards.compute(clinic.store, RESOLVE)
    clinic.publish()
    assert sorted(computed) == sorted(
        [(RESOLVE.name, "north", "south"), *each_stage("south")[1:], *each_stage("north")]
    )
    assert differences(in_the_file(clinic), of_a_whole_build(clinic)) == {}


def test_steps_share_the_shards_and_the_manifest_names_no_namespace(clinic, computed):
    add(clinic, home("d", "north", "Deal"), home("e", "south", "Ely"))
    assert [shards.compute(clinic.store, RESOLVE, (step, 3)) for step in (1, 0, 2, 0)] == [1, 1, 0, 0]
    assert sorted(computed) == [(RESOLVE.name, "north"), (RESOLVE.name, "south")]
    assert len(Manifest.load(clinic.store.folder.manifest).freshness.shards) == 2
    assert "north" not in clinic.store.folder.manifest.read_text()


def test_each_stage_reads_only_what_it_declares(clinic):
    with clinic.store.session(rehearsal=True) as session:
        open_layers(session, [])
        for number, stage in enumerate(STAGES):
            there = [*kept_tables(), *(table for earlier in STAGES[:number] for table in earlier.writes)]
            with session.working_tables():
                for name in {table.name for table in there} - {*stage.reads, *stage.caches}:
                    session.db.execute(f"CREATE TEMP VIEW {name} AS SELECT error('{name}') AS undeclared")
                stage.run(session, "derived")
        assert session.value("SELECT count(*) FROM facts") == 3


def test_what_is_not_declared_is_refused():
    columns = {"who": Column("VARCHAR", ""), "fact_id": Column("VARCHAR", "")}
    for link in ("", "who", "nothing", "entity_id"):
        with pytest.raises(ValueError, match="must set erased_by"):
            Table("notes", "project", "", "derived", columns, erased_by=link, published=True)
    with pytest.raises(ValueError, match=r"reads \['holds'\]"):
        in_order(replace(RESOLVE, reads=("holds",)))
    with pytest.raises(ValueError, match="deconflict reads"):
        in_order(DECONFLICT, RESOLVE)
    with pytest.raises(ValueError, match="No stage writes"):
        in_order(RESOLVE)
