"""Loading the definitions: from the checkout, with a bad config, and in a host project."""

import socket
from pathlib import Path

import dagster as dg
import pytest
import yaml
from dagster._core.instance.ref import InstanceRef

from citegraph import Graph, runner
from citegraph.definitions import citegraph_definitions, defs

CHECKOUT = Path(__file__).parents[1]


def host_project(data_dir):
    @dg.asset
    def crm_export() -> None:
        inbox = Path(data_dir, "inbox", "crm")
        inbox.mkdir(parents=True, exist_ok=True)
        (inbox / "today.txt").write_text("Nuala Brett works at Corrib Foods.")

    @dg.asset(deps=[dg.AssetKey(["memory", "published_graph"])])
    def fact_count() -> dg.MaterializeResult:
        return dg.MaterializeResult(metadata={"facts": len(Graph(data_dir).facts())})

    return dg.Definitions.merge(
        dg.Definitions(assets=[crm_export, fact_count], jobs=[dg.define_asset_job("everything")]),
        citegraph_definitions(data_dir, key_prefix="memory", upstream=[crm_export]),
    )


def host_job(data_dir):
    return host_project(data_dir).resolve_job_def("everything")


def test_a_host_feeds_the_inbox_and_reads_the_graph_with_a_process_for_each_step(clinic):
    clinic.configure("[sources.crm]")
    dg.Definitions.validate_loadable(host_project(str(clinic.data)))
    job = dg.build_reconstructable_job(
        "tests.test_definitions", "host_job", (str(clinic.data),), reconstructor_working_directory=str(CHECKOUT)
    )
    # The host's default executor, told only to import the libraries once.
    forked = {"start_method": {"forkserver": {"preload_modules": ["citegraph.runner", "dagster._core.storage.sql"]}}}
    with runner.open_instance(clinic.store.folder) as instance:
        result = dg.execute_job(job, instance, run_config={"execution": {"config": {"multiprocess": forked}}})
        assert result.success
        assert result.asset_materializations_for_node("fact_count")[0].metadata["facts"].value == 1
        assert len({event.pid for event in result.get_step_success_events()}) == 11
        [partition] = instance.get_materialized_partitions(dg.AssetKey(["memory", "extracted_triples"]))
        assert partition.startswith("crm/")
        assert instance.get_dynamic_partitions("memory_source_and_ingest_day") == [partition]


def test_a_prefix_is_on_every_name(clinic):
    repository = citegraph_definitions(clinic.data, ["team", "memory"]).get_repository_def()
    jobs = [job for job in repository.get_all_jobs() if not job.name.startswith("__")]
    names = [each.name for each in (*jobs, *repository.sensor_defs, *repository.schedule_defs)]
    assert len(names) == 8 and all(name.startswith("team_memory_") for name in names)
    assert all(key.has_prefix(["team", "memory"]) for key in repository.asset_graph.get_all_asset_keys())


def test_the_checkout_names_the_definitions_and_turns_telemetry_off(clinic, tmp_path, monkeypatch):
    workspace = yaml.safe_load((CHECKOUT / "dagster_workspace.yaml").read_text())
    assert workspace["load_from"] == [{"python_module": "citegraph.definitions"}]
    monkeypatch.setenv("CITEGRAPH_DATA", str(clinic.data))
    dg.Definitions.validate_loadable(defs())
    assert InstanceRef.from_dir(str(tmp_path), config_dir=str(CHECKOUT)).settings["telemetry"] == {"enabled": False}


@pytest.mark.parametrize("command", ["build", "ui"])
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[schedule]\ncron = "99 2 * * *"', "schedule.cron: must be"),
        ('[dagster]\nexecutor = "dask"', "multiprocess"),
        ('[dagster]\nexecutor = "celery"', "needs broker"),
        ('[dagster]\nbroker = "redis://:Sorrel@127.0.0.1"', "dagster.broker"),
    ],
)
def test_a_bad_config_is_named(clinic, command, config, message):
    clinic.configure(config)
    result = clinic.cli(command)
    assert result.exit_code == 2
    assert message in result.output and "Sorrel" not in result.output


def test_the_ui_says_when_its_port_is_taken(clinic):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = clinic.cli("ui", "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "Address already in use" in result.output
