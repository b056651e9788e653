"""One life of a data folder under `citegraph ui`: a real web server, a real daemon, and Chromium."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteInstigatorOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
)

from citegraph import runner
from citegraph.assets.naming import todays_partition
from citegraph.erase.scan import find_text
from citegraph.ingest import IngestOptions, ingest
from citegraph.resources import Work
from citegraph.store import DataFolder
from tests.browser import browser_page
from tests.processes import eventually, free_port, is_listening, running
from tests.support import episode, triple

CANARIES = {
    "content": "Quillwort",
    "file name": "bladderwrack",
    "source": "Samphire",
    "bad record": "Toadflax",
    "exception": "Moonwort",
    "request": "Eyebright",
}


# Dagster remarks on the event loop that Playwright keeps in this thread.
@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_the_ui_materializes_the_graph_and_the_daemon_keeps_it(clinic, program, tmp_path):
    # Half a day away, so that the only tick is the one that was missed.
    night = (datetime.now(UTC) - timedelta(hours=12)).replace(minute=0, second=0, microsecond=0)
    cron = f"0 {night.hour} * * *"
    clinic.configure(f'[schedule]\ncron = "{cron}"\n[sources."Ärzte Nord"]\n[sources.chat]')
    port = free_port()
    with (
        browser_page(program, base_url=f"http://127.0.0.1:{port}", viewport={"width": 1700, "height": 1000}) as page,
        runner.open_instance(clinic.store.folder) as instance,
    ):
        instance.add_instigator_state(schedule_as_left_days_ago(cron, InstigatorStatus.STOPPED))
        outside = []
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: (outside.append(route), route.abort()))
        with running(clinic.command("ui", "--port", port), tmp_path / "ui.log", cwd=clinic.files) as ui:
            eventually(lambda: is_listening(port) or ui.poll() is not None)
            materialize_all(page, instance, clinic)
            drop_files_in_the_inbox(instance, clinic)
            file_a_request(instance, clinic)
            erasure = let_an_episode_expire(instance, clinic, cron)
            ingest(clinic.store, IngestOptions([clinic.write(note("late", "Odile", "Dunmore"))]))
            look_at_the_assets(page, erasure, tmp_path)
            launch_the_erase_job(page, instance, clinic)
            instance.update_instigator_state(schedule_as_left_days_ago(cron, InstigatorStatus.RUNNING))
            catch_up_the_missed_nights(instance, clinic, night)
            fail_a_command(page, instance, clinic)
        assert not outside
        assert not instance.telemetry_enabled

    storage = DataFolder(clinic.store.folder.dagster)
    assert find_text(storage, "Ärzte_Nord/")
    assert {field: found for field, canary in CANARIES.items() if (found := find_text(storage, canary))} == {}
    log = (tmp_path / "ui.log").read_text()
    assert not any(word in log for word in (*CANARIES.values(), "Warning:"))


def launch_from(page, address):
    page.goto(address)
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("dialog").get_by_text("All", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name=re.compile("^Launch")).click()
    page.get_by_role("dialog").wait_for(state="hidden")
    page.goto("about:blank")  # An open page keeps the web server busy.


def launch_the_erase_job(page, instance, clinic):
    """The last episode is still to be extracted, and must stay so."""
    before = instance.get_runs_count()
    launch_from(page, "/locations/citegraph.definitions/jobs/erase")
    eventually(lambda: instance.get_runs_count() > before and instance.get_runs(limit=1)[0].is_finished)
    assert instance.get_runs(limit=1)[0].is_success
    assert clinic.sql("SELECT extraction FROM episodes WHERE id = 'late'") == [("pending",)]


def materialize_all(page, instance, clinic):
    eventually(lambda: instance.get_dynamic_partitions("source_and_ingest_day"))
    assert not clinic.store.folder.manifest.exists()
    launch_from(page, "/asset-groups")
    eventually(lambda: instance.get_latest_materialization_event(dg.AssetKey("published_graph")))
    assert clinic.sql("SELECT episodes FROM build_info") == [(0,)]


def drop_files_in_the_inbox(instance, clinic):
    records = [
        note("kept", CANARIES["content"], "Arklow", source=CANARIES["source"]),
        note(CANARIES["request"], "Brannock", "Belturbet"),
        {"content": CANARIES["bad record"], "occurred_at": CANARIES["bad record"]},
    ]
    for source, path in {
        "Ärzte Nord": clinic.write(*records, name=f"{CANARIES['file name']}.jsonl"),
        "chat": clinic.write(note("old", "Corvin", "Carlow")),
    }.items():
        (clinic.files / "inbox" / source).mkdir(parents=True)
        path.rename(clinic.files / "inbox" / source / path.name)
    (clinic.files / "inbox").rename(clinic.data / "inbox")
    finished_run(instance, "dagster/sensor_name", "inbox_sensor")
    assert towns(clinic) == ["Arklow", "Belturbet", "Carlow"]
    changed = {todays_partition("Ärzte Nord"), todays_partition("chat")}
    for asset in ("raw_episodes", "extracted_triples"):
        assert instance.get_materialized_partitions(dg.AssetKey(asset)) >= changed


def file_a_request(instance, clinic):
    request = clinic.files / f"{CANARIES['request']}.json"
    request.write_text(json.dumps({"episodes": [CANARIES["request"]]}))
    request.rename(clinic.data / "requests" / request.name)
    run = finished_run(instance, "dagster/sensor_name", "erasure_request_sensor")
    assert (run.job_name, run.tags["dagster/partition"]) == ("erase", todays_partition("Ärzte Nord"))
    assert towns(clinic) == ["Arklow", "Carlow"]


def let_an_episode_expire(instance, clinic, cron):
    clinic.configure(f'[schedule]\ncron = "{cron}"\n[sources.chat]\nretain_days = 30')
    run = finished_run(instance, "dagster/sensor_name", "retention_sensor")
    assert (run.job_name, run.tags["dagster/partition"]) == ("erase", todays_partition("chat"))
    assert towns(clinic) == ["Arklow"]
    assert clinic.sql("SELECT kind FROM receipts ORDER BY number") == [("request",), ("retention",)]
    return run


def look_at_the_assets(page, erasure, screenshots):
    page.goto(f"/assets/raw_episodes?view=partitions&partition={erasure.tags['dagster/partition']}")
    page.get_by_role("link", name=re.compile(erasure.run_id[:8])).first.wait_for()
    page.screenshot(path=screenshots / "partition.png")
    page.goto("/assets/deconflicted_facts")
    for text in ("One row is one fact", "invalid_at", "Row count", "deduplicated_entities", "projected_tags"):
        page.get_by_text(text).first.wait_for()
    page.screenshot(path=screenshots / "asset.png")
    page.goto("/assets/published_graph?view=checks")
    page.get_by_text("1 file of source").first.wait_for()
    page.goto("about:blank")


def catch_up_the_missed_nights(instance, clinic, night):
    run = finished_run(instance, "dagster/schedule_name", "nightly_build")
    assert datetime.fromisoformat(run.tags[".dagster/scheduled_execution_time"]) == night
    assert towns(clinic) == ["Arklow", "Dunmore"]


def fail_a_command(page, instance, clinic):
    def fail(*_):
        raise RuntimeError(CANARIES["exception"])

    with pytest.raises(RuntimeError, match=CANARIES["exception"]):
        runner.build(clinic.data, Work(on_progress=fail))
    [run] = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
    page.goto("/runs")
    page.get_by_role("link", name=run.run_id[:8]).wait_for()


def note(id, person, town, **more):
    return episode(id, "2020-01-01", triple(person, "lives_in", town), **more)


def towns(clinic):
    return [town for (town,) in clinic.sql("SELECT object FROM facts ORDER BY 1")]


def finished_run(instance, tag, launcher):
    [run] = eventually(lambda: [r for r in instance.get_runs(dg.RunsFilter(tags={tag: launcher})) if r.is_finished])
    assert run.is_success
    return run


def schedule_as_left_days_ago(cron, status):
    """What a daemon leaves behind, had it last run three days ago."""
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("citegraph.definitions"), "__repository__")
    data = ScheduleInstigatorData(cron, start_timestamp=time.time() - timedelta(days=3).total_seconds())
    return InstigatorState(RemoteInstigatorOrigin(repository, "nightly_build"), InstigatorType.SCHEDULE, status, data)
