import dagster as dg
import pytest

from citegraph import runner
from citegraph.assets.naming import Naming, todays_partition
from citegraph.core.errors import CitegraphError
from citegraph.definitions import citegraph_definitions
from citegraph.ingest import IngestOptions, ingest
from citegraph.resources import Work
from citegraph.store import Session
from citegraph.store.catalog import tables
from tests.extract.oracle import notes, oracle
from tests.model_server import ModelServer
from tests.support import Clinic, episode, triple

ORDER = [
    "raw_episodes",
    "extracted_triples",
    "deduplicated_entities",
    "deconflicted_facts",
    "projected_tags",
    "grouped_topics",
    "search_index",
    "published_graph",
]
SOURCES = ["Ärzte Nord", "病历", "क्लिनिक", "a|b, [c]...d"]


def note(id, **more):
    return episode(id, "2024-03-01", triple(f"Person {id}", "lives_in", "Sligo"), **more)


def run(definitions, instance, *assets):
    """As the daemon does it: on a partition that may have nothing to do with what has arrived."""
    instance.add_dynamic_partitions(Naming().partitions_name, [todays_partition()])
    return definitions.resolve_job_def("build").execute_in_process(
        instance=instance,
        partition_key=todays_partition(),
        asset_selection=[dg.AssetKey(asset) for asset in assets] or None,
        raise_on_error=False,
    )


def reported(result, asset):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {each.partition: each.metadata for each in events if each.asset_key == dg.AssetKey(asset)}


def partition_rows(result, asset):
    return {key: metadata["dagster/partition_row_count"].value for key, metadata in reported(result, asset).items()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Two builds of one inbox, with no command before them."""
    clinic = Clinic(
        tmp_path_factory.mktemp("built"), "".join(f'[sources."{name}"]\n' for name in [*SOURCES, "declared"])
    )
    for number, source in enumerate(SOURCES):
        (clinic.data / "inbox" / source).mkdir(parents=True)
        clinic.write(note(f"n{number}")).rename(clinic.data / "inbox" / source / "notes.jsonl")
    own_sources = [note("x", source="undeclared"), note("y", source="declared"), {"content": 5, "triples": 5}]
    clinic.write(*own_sources).rename(clinic.data / "inbox" / "notes.jsonl")
    definitions, instance = citegraph_definitions(clinic.data), dg.DagsterInstance.ephemeral()
    return clinic, run(definitions, instance), run(definitions, instance)


def test_each_asset_has_a_description_a_schema_lineage_and_a_row_count(built):
    clinic, first, _ = built
    graph = citegraph_definitions(clinic.data).resolve_asset_graph()
    for before, name in zip([None, *ORDER], ORDER, strict=False):
        asset = graph.get(dg.AssetKey(name))
        assert "One row" in asset.description
        assert [key.to_user_string() for key in asset.parent_keys] == ([before] if before else [])
        assert asset.is_partitioned == (name in ORDER[:2])
        columns = asset.metadata["dagster/column_schema"].columns
        assert [column.name for column in columns] == list(tables()[asset.metadata["dagster/table_name"]].columns)
    rows = [reported(first, name)[todays_partition() if name in ORDER[:2] else None] for name in ORDER]
    assert [metadata["dagster/row_count"].value for metadata in rows] == [6, 6, 7, 6, 0, 1, 6, 6]


def test_a_run_reports_the_partitions_that_it_changed_and_a_rerun_no_others(built):
    clinic, first, second = built
    expected = {todays_partition(source): 1 for source in (*SOURCES, "declared", "default")}
    with clinic.store.session() as session:
        assert set(session.column("SELECT partition FROM stored_episodes")) == set(expected)
    for asset in ORDER[:2]:
        assert partition_rows(first, asset) == expected
        assert partition_rows(second, asset) == {todays_partition(): 1}
    assert not any(reported(second, asset)[None]["recomputed"].value for asset in ORDER[2:])


def test_a_refused_file_warns_and_does_not_fail_the_run(built):
    _, first, _ = built
    [failed] = [check for check in first.get_asset_check_evaluations() if not check.passed]
    assert (failed.check_name, failed.metadata["rejected"].value, first.success) == ("all_input_is_in", 1, True)


def test_assets_that_run_apart_still_report_what_changed_in_between(clinic):
    clinic.configure("[sources.lab]\n[dagster]\nextraction_steps = 3")
    definitions, instance = citegraph_definitions(clinic.data), dg.DagsterInstance.ephemeral()
    ingest(clinic.store, IngestOptions([clinic.write(note("a"), note("b"))], source="lab"))
    expected = {todays_partition("lab"): 2, todays_partition(): 0}
    assert partition_rows(run(definitions, instance, "raw_episodes"), "raw_episodes") == expected
    assert partition_rows(run(definitions, instance, "extracted_triples"), "extracted_triples") == expected


def test_counts_agree_with_the_graph_after_a_revision_and_for_a_range_of_partitions(clinic):
    clinic.configure("[sources.lab]")
    clinic.build(note("a", source="lab"), note("b", source="lab"), note("c"))
    clinic.build(note("a", source="lab", content="Person a lives in Sligo, still."))
    instance, keys = dg.DagsterInstance.ephemeral(), [todays_partition("lab"), todays_partition()]
    instance.add_dynamic_partitions(Naming().partitions_name, keys)
    every = {"dagster/asset_partition_range_start": keys[0], "dagster/asset_partition_range_end": keys[1]}
    job = citegraph_definitions(clinic.data).resolve_job_def("build")
    result = job.execute_in_process(instance=instance, tags=every)
    for asset in ORDER[:2]:
        assert partition_rows(result, asset) == {keys[0]: 2, keys[1]: 1}
        assert reported(result, asset)[keys[0]]["dagster/row_count"].value == 3
    assert clinic.sql("SELECT count(*) FROM episodes") == [(3,)]


def test_a_failed_check_leaves_the_last_graph_in_place(clinic, monkeypatch):
    clinic.build(note("a"))
    before = clinic.store.folder.graph.read_bytes()
    run_script = Session.run

    def losing_citations(session, script, **variables):
        run_script(session, script, **variables)
        if script.name == "citations.sql":
            session.db.execute(f"CREATE OR REPLACE TEMP VIEW citations AS {tables()['citations'].no_rows}")

    monkeypatch.setattr(Session, "run", losing_citations)
    with pytest.raises(CitegraphError, match="The last graph stays in place, since checks failed: facts_have_support"):
        runner.build(clinic.data, Work(IngestOptions([clinic.write(note("b"))])))
    assert clinic.store.folder.graph.read_bytes() == before
    with runner.open_instance(clinic.store.folder) as instance:
        assert not instance.get_latest_materialization_event(dg.AssetKey("projected_tags"))


def test_a_large_model_run_says_first_what_it_will_cost(clinic):
    with ModelServer(oracle) as server:
        clinic.configure(server.config() + "[dagster]\nextraction_steps = 2")
        notices = []
        work = Work(IngestOptions([clinic.write(*notes(100))]))
        work.on_notice = lambda text: notices.append((text.partition(" will")[0], len(server.requests)))
        result = run(citegraph_definitions(clinic.data, work=work), dg.DagsterInstance.ephemeral(), *ORDER[:2])
    assert notices == [("Extracting 100 episodes", 0)]
    assert work.extraction.done == reported(result, "extracted_triples")[todays_partition()]["done"].value == 100


def test_a_config_that_goes_bad_is_named_in_the_run(clinic):
    definitions = citegraph_definitions(clinic.data)
    clinic.configure("[sources.lab]\nretain_dais = 3")
    [failure] = run(definitions, dg.DagsterInstance.ephemeral()).get_step_failure_events()
    assert "retain_dais" in failure.step_failure_data.error.message
