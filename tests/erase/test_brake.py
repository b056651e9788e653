import json

import dagster as dg
import pytest

from citegraph.core.dates import utc_now
from citegraph.core.errors import CitegraphError
from citegraph.erase.holds import place_hold
from citegraph.erase.scan import find_text
from citegraph.erase.verify import verify
from citegraph.runner import open_instance
from citegraph.status import missing_input, status
from tests.erase.namespaces import hand_over, lines
from tests.erase.test_retention_and_holds import left, said
from tests.sensors.test_sensors import tick


def keep(clinic, days, more=""):
    clinic.configure(f"[sources.chat]\nretain_days = {days}\n{more}")


def many(day, count=6):
    return [said(f"{day}/{n}", day) for n in range(count)]


def waiting(clinic):
    found = status(clinic.store.folder)["retention_waiting"]
    return found and (found["episodes"], found["files"])


def test_a_mistyped_period_waits_while_routine_expiry_goes_on_until_it_is_mended(clinic):
    others = "[sources.sms]\nretain_days = 30"
    keep(clinic, 3650, others)
    clinic.travel_to("2020-01-01")
    hand_over(clinic, "chat/bad.jsonl", "{nougat")
    texts = [record | {"source": "sms"} for record in many("2019-12-31")]
    clinic.build(*many("2019-06-01"), said("ancient", "2010-02-01"), *texts)

    keep(clinic, 36, others)
    clinic.travel_to("2020-03-01")
    hand_over(clinic, "chat/late.jsonl", lines(said("only copy", "2019-01-01"), said("marzipan", "2001-01-01")))
    clinic.build()
    assert (waiting(clinic), len(left(clinic)), find_text(clinic.store.folder, "marzipan")) == ((7, 1), 7, [])
    [failure] = [finding for finding in verify(clinic.store) if not finding.passed]
    assert "from 3650 to 36" in failure.detail and "erase --expired" in failure.detail

    clinic.erase(episodes=[record["id"] for record in many("2019-06-01", 4)])
    clinic.build()
    assert waiting(clinic) == (3, 1)
    keep(clinic, 3650, others)
    clinic.build()
    assert (waiting(clinic), len(left(clinic)), bool(find_text(clinic.store.folder, "nougat"))) == (None, 3, True)
    assert clinic.sql("SELECT count(*) FROM facts WHERE object = 'thing only copy'") == [(1,)]


def test_a_clock_a_year_ahead_loses_nothing(clinic):
    keep(clinic, 90)
    clinic.travel_to("2020-01-02")
    clinic.build(*many("2020-01-01"))
    by_path = clinic.write(said("by path", "2020-01-02"))
    hand_over(clinic, "chat/new.jsonl", lines(said("only copy", "2020-01-02")))
    for day in ("2021-01-02", "2021-01-03"):
        clinic.travel_to(day)
        clinic.build(paths=[by_path])
        assert waiting(clinic) == (7, 0)
    clinic.travel_to("2020-01-03")
    clinic.build(paths=[by_path])
    assert (waiting(clinic), clinic.sql("SELECT count(*) FROM facts")) == (None, [(8,)])
    clinic.travel_to("2020-05-01")
    clinic.build()
    assert left(clinic) == set()


@pytest.mark.parametrize(("count", "is_new", "kept"), [(5, False, 0), (6, False, 6), (6, True, 0)])
def test_an_import_through_the_inbox_is_braked_by_a_changed_period(clinic, count, is_new, kept):
    if not is_new:
        keep(clinic, 3650)
        clinic.build()
    keep(clinic, 365)
    hand_over(clinic, "chat/all.jsonl", lines(*many("2020-01-01", count)))
    clinic.build()
    assert len(left(clinic)) == kept


def test_a_confirmation_ends_the_wait_though_a_hold_keeps_some(clinic):
    clinic.build(*many("2020-01-01"))
    place_hold(clinic.store, episode="2020-01-01/0")
    keep(clinic, 365)
    clinic.build()
    with pytest.raises(CitegraphError, match="no other selector"):
        clinic.erase(expired=True, source="chat")
    assert clinic.erase(expired=True).outcome == "partly held"
    clinic.build()
    assert (waiting(clinic), left(clinic)) == (None, {"2020-01-01/0"})
    assert clinic.sql("SELECT kind, counts['episodes'] FROM receipts") == [("retention", 5)]


def test_the_commands_and_the_sensor_show_the_brake_and_erase_confirms(clinic):
    clinic.build(*many("2020-01-01"), said("fresh", utc_now().isoformat()))
    keep(clinic, 365)
    rehearsal = clinic.cli("build", "--dry-run", "--json")
    [row] = json.loads(rehearsal.stdout)["retention"]
    assert (rehearsal.exit_code, row["outcome"], row["episodes"], waiting(clinic)) == (2, "waiting", 6, None)
    with open_instance(clinic.store.folder) as instance:
        assert tick(clinic, instance, "retention_sensor").run_requests
        built = clinic.cli("build")
        assert (built.exit_code, "erase --expired" in built.stderr, len(left(clinic))) == (2, True, 7)
        assert "6 episodes" in tick(clinic, instance, "retention_sensor").skip_message
        [run] = instance.get_runs()
        checks = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        assert [check.passed for entry in checks if (check := entry.dagster_event.event_specific_data)].count(
            False
        ) == 1
    assert [each[:2] for each in missing_input(clinic.store.folder, ())] == [("expired_episodes_waiting", 6)]
    assert "erase --expired" in clinic.cli("status").stdout

    assert clinic.graph.preview_erasure(expired=True).counts["episodes"] == 6
    assert (clinic.cli("erase", "--expired").exit_code, waiting(clinic)) == (2, (6, 0))
    confirmed = clinic.cli("erase", "--expired", "--yes")
    assert confirmed.exit_code == 0, confirmed.output
    assert (waiting(clinic), left(clinic)) == (None, {"fresh"})
