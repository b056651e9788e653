"""The commands that change a data folder, as a person runs them."""

import json
from itertools import count

import pytest

from citegraph.cli import build
from tests.support import Clinic, episode, triple

NOTES = [episode(f"n{n}", "2020-01-01", triple("Ada Finch", "likes", f"tune {n}")) for n in range(3)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("built"))
    clinic.build(*NOTES, episode("odd", None, triple("Ivo [bold]Lund", "likes", "\x1b[2Jtea")))
    return clinic


def test_a_build_reports_a_bad_record_builds_the_rest_and_exits_with_2(clinic):
    path = clinic.write(NOTES[0], {"content": 3, "tags": []})
    result = clinic.cli("build", path)
    assert (result.exit_code, f"{path}, line 2: tags" in result.stderr) == (2, True)
    assert "1 new episode" in result.stdout
    assert json.loads(clinic.cli("status", "--json").stdout)["facts"] == 1


def test_a_dry_run_makes_no_folder(clinic):
    clinic.data = clinic.data / "new"
    result = clinic.cli("build", clinic.write(*NOTES), "--dry-run")
    assert (result.exit_code, "3 new episodes" in result.stdout, clinic.data.exists()) == (0, True, False)


def test_init_writes_a_config_that_loads_and_keeps_yours(clinic):
    yours = (clinic.data / "citegraph.toml").read_text()
    assert clinic.cli("init").exit_code == 0
    assert (clinic.data / "citegraph.toml").read_text() == yours
    clinic.data = clinic.data / "new"
    table = clinic.files / "people.csv"
    table.write_text("mrn,name,city\n007,Ada Finch,Leeds\n")
    assert clinic.cli("init", "--from", table, "--source", "crm").exit_code == 0
    assert (set(clinic.store.config.policies), set(clinic.store.config.sources)) == ({"allergy", "consent"}, {"crm"})


def test_the_help_cuts_no_summary_short(clinic):
    commands = clinic.cli("--help").stdout.partition("Commands:")[2]
    assert ("tombstones" in commands, "..." in commands) == (True, False)


@pytest.mark.parametrize("place", ["inbox/ward", "rejected/ward", "store/originals"])
def test_the_demo_does_not_wipe_a_file_that_was_handed_to_its_folder(clinic, place):
    (clinic.data / ".citegraph-demo").touch()
    note = clinic.data / place / "note.txt"
    note.parent.mkdir(parents=True)
    note.write_text("Ada Finch is allergic to latex.")
    result = clinic.cli("demo")
    assert (result.exit_code, "note.txt is not the demo's" in result.stderr, note.exists()) == (2, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["biuld"], "Did you mean 'build'"),
        (["build", "x", "--source", "review"], "reserved"),
        (["build", "x", "--tag", "verified"], "KEY=VALUE"),
        (["build", "--source", "ehr"], "none was given"),
        (["facts", "--at", "soon"], "soon"),
        (["sql", "DROP TABLE facts"], "read-only"),
        (["sql", "SELEC 1"], "syntax error"),
        (["erase", "--yes"], "say what to erase"),
        (["erase", "--episode", "n0"], "pass --yes"),
        (["erase", "--subject", "", "--source", "default", "--yes"], "subject"),
        (["holds", "add"], "Say what to hold"),
        (["holds", "release", "nope"], "Unknown hold"),
        (["requests", "cancel", "nope"], "Unknown request"),
        (["receipts", "nope"], "Unknown receipt"),
        (["verify", "--absent", " "], "between 1 and"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(built, arguments, message):
    result = built.cli(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert built.sql("SELECT count(*) FROM episodes") == [(4,)]


@pytest.mark.parametrize("command", ["status", "facts", "verify", "holds", "receipts"])
def test_a_folder_with_no_store_is_not_taken_for_an_empty_one(clinic, command):
    result = clinic.cli(command)
    assert (result.exit_code, "citegraph build" in result.stderr) == (2, True)


def test_users_text_stays_text_in_the_terminal(built):
    shown = built.cli("facts").stdout
    assert ("Ivo [bold]Lund" in shown, "\x1b" in shown) == (True, False)


def test_a_held_erasure_says_so_and_goes_ahead_on_release(clinic):
    clinic.build(*NOTES)
    hold = json.loads(clinic.cli("holds", "add", "--episode", "n0", "--json").stdout)["hold_id"]
    result = clinic.cli("erase", "--subject", "Ada Finch", "--yes")
    assert (result.exit_code, "Facts that vanish (2)" in result.stdout, "legal hold" in result.stderr) == (
        2,
        True,
        True,
    )
    assert [request["state"] for request in json.loads(clinic.cli("requests", "--json").stdout)] == ["held"]
    assert "Receipt 2" in clinic.cli("holds", "release", hold).stdout
    assert clinic.sql("SELECT count(*) FROM episodes") == [(0,)]


def test_erasing_from_python(clinic):
    clinic.build(*NOTES)
    graph = clinic.graph
    assert graph.preview_erasure(episodes=["n0"]).counts["facts_removed"] == 1
    queued = graph.request_erasure(episodes=["n1"])
    assert graph.erase(episodes=["n0"], reference="T-1").reference == "T-1"
    assert queued in {receipt.receipt_id for receipt in graph.receipts()}
    assert [fact.object for fact in graph.facts()] == ["tune 2"]


def test_a_pipe_is_told_of_progress_now_and_then(monkeypatch, capsys):
    monkeypatch.setattr(build, "monotonic", count(step=10).__next__)
    with build.progress_bar() as on_progress:
        for done in range(1, 5):
            on_progress("Extracting", done, 4000)
    assert capsys.readouterr().err.splitlines() == ["Extracting: 2 of 4,000", "Extracting: 4 of 4,000"]
