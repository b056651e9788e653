import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from citegraph.core.errors import CitegraphError
from citegraph.erase.holds import place_hold, release_hold
from citegraph.erase.replay import export_tombstones, replay_tombstones
from citegraph.erase.scan import find_text
from tests.erase.namespaces import hand_over, lines, note
from tests.erase.test_retention_and_holds import failures, left, said

PAGE = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()


def as_documented(clinic, start):
    """Runs the page's line that starts so, on this data folder."""
    line = re.search(rf"^{start} .*", PAGE, re.MULTILINE)[0].replace("/srv/citegraph", str(clinic.data))
    subprocess.run(line, shell=True, check=True, cwd=clinic.files)


def restore(clinic):
    shutil.rmtree(clinic.data)
    as_documented(clinic, "mkdir")


def holds(clinic):
    with clinic.store.session() as session:
        return set(session.column("SELECT hold_id FROM holds"))


def test_the_replay_repeats_every_cut_and_restores_the_holds(clinic):
    minutes = note("minutes", "Ida Quorn has gout.\n\nThe roof leaks.", source="desk")
    notices = lines(note("rota", "Nights start on Monday."), note("lift", "The lift is mended."))
    hand_over(clinic, "desk/Ida Quorn/notices.jsonl", notices)
    hand_over(clinic, "desk/bad.jsonl", '{"Ida Quorn\n{"Tom Ward\n')
    hand_over(clinic, "post/bad.jsonl", '{"Ida Quorn rang\n{"nougat\n')
    clinic.build(said("own", "2020-01-01", "Ida Quorn"), said("evidence", "2020-01-01", "Otto Vane"), minutes)
    released, _ = place_hold(clinic.store, episode="own")
    clinic.configure("[sources.chat]\nretain_days = 30")
    as_documented(clinic, "flock")

    release_hold(clinic.store, released)
    kept = {place_hold(clinic.store, subject="Otto Vane", reference="Vane v. Us")[0]}
    clinic.erase(subject="Ida Quorn")
    clinic.erase(file="rejected/post/bad.jsonl")
    kept.add(place_hold(clinic.store, source="desk")[0])
    assert clinic.erase(episodes=["rota"]) is None
    episodes = clinic.sql("SELECT episode_id, content, file FROM episodes ORDER BY ALL")
    export = clinic.files / "tombstones.json"
    assert clinic.cli("tombstones", "export", export).exit_code == 0
    assert not re.search("Quorn|Vane", export.read_text())

    restore(clinic)
    assert clinic.cli("tombstones", "replay", export).exit_code == 0
    assert clinic.sql("SELECT episode_id, content, file FROM episodes ORDER BY ALL") == episodes
    assert (left(clinic), holds(clinic)) == ({"evidence", "minutes", "rota", "lift"}, kept)
    assert (failures(clinic, "Quorn", "nougat"), bool(find_text(clinic.store.folder, "Tom Ward"))) == ([], True)
    for hold in kept:
        release_hold(clinic.store, hold)
    replay_tombstones(clinic.store, export)
    clinic.build()
    assert (left(clinic), holds(clinic)) == ({"minutes", "lift"}, set())


def test_an_export_of_the_first_release_replays_but_not_past_a_hold_on_the_restored_store(clinic):
    clinic.build(*(said(id, "2020-01-01") for id in "abc"))
    as_documented(clinic, "flock")
    clinic.erase(episodes=["a", "b"])
    export = clinic.files / "tombstones.json"
    export_tombstones(clinic.store, export)
    whole = json.loads(export.read_text())
    restore(clinic)

    export.write_text(json.dumps(whole | {"encrypted": whole["encrypted"][:-8]}))
    with pytest.raises(CitegraphError, match="damaged"):
        replay_tombstones(clinic.store, export)
    export.write_text(json.dumps({key: whole[key] for key in ("store", "tombstones", "marks", "decided_mentions")}))
    place_hold(clinic.store, episode="b")
    replay_tombstones(clinic.store, export)
    clinic.build()
    assert left(clinic) == {"b", "c"}
