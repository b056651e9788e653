import json
import os

import pytest

from citegraph import CitegraphError
from citegraph.ingest import IngestOptions, ingest, take_in
from citegraph.ingest.dry_run import dry_run
from tests.support import episode, triple

A, B = (episode("n", "2020-01-01", triple("Ada Finch", "lives_in", town)) for town in ("Leeds", "Whitby"))


def towns(clinic):
    return [town for (town,) in clinic.sql("SELECT object FROM facts ORDER BY 1")]


def drop(clinic, name, text):
    path = clinic.data / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (0, 0))
    return path


def test_building_again_changes_nothing(clinic):
    path = clinic.write(A, {"content": "No id here.", "triples": []})
    assert clinic.build(paths=[path]).new == 2
    published = (clinic.data / "graph.duckdb").stat()
    assert clinic.build(paths=[path]).files_unchanged == 1
    assert clinic.build(A, {"content": "No id here.", "triples": []}).unchanged == 2
    assert (clinic.data / "graph.duckdb").stat().st_mtime_ns == published.st_mtime_ns


def test_content_is_kept_verbatim_and_quotes_count_characters(clinic):
    content = "  🙂 Zoe\u0308\r\n\tlives in Łęg \x00 "
    clinic.build(episode("n", None, triple("Zoë", "lives_in", "Łęg", quote="lives in Łęg"), content=content))
    [(stored, start, end)] = clinic.sql("SELECT content, quote_start, quote_end FROM episodes, citations")
    assert (stored, content[start:end]) == (content, "lives in Łęg")


def test_the_last_revision_ingested_stands(clinic):
    clinic.build(A)
    assert (clinic.build(B).revised, towns(clinic)) == (1, ["Whitby"])
    assert (clinic.build(A).revised, towns(clinic)) == (1, ["Leeds"])
    clinic.build(episode("n", None, triple("Ada Finch", "lives_in", "York")), A)
    assert towns(clinic) == ["Leeds"]
    with clinic.store.session() as session:
        assert session.value("SELECT count(*) FROM stored_episodes") == 3


def test_a_file_that_grew_does_not_bring_back_an_old_revision(clinic):
    log = clinic.write(A, name="log.jsonl")
    clinic.build(paths=[log])
    clinic.build(B)
    clinic.write(A, episode("m", None), name="log.jsonl")
    assert (clinic.build(paths=[log]).new, towns(clinic)) == (1, ["Whitby"])


def test_an_edited_document_is_a_revision_and_its_namesake_in_another_folder_is_not(clinic):
    for folder in ("one", "two"):
        (clinic.files / folder).mkdir()
        (clinic.files / folder / "notes.txt").write_text(f"Notes {folder}.")
    (clinic.files / ".DS_Store").write_bytes(b"\0")
    assert clinic.build(paths=[clinic.files], about="Ada Finch", tags={"ward": "3"}).counts()["new"] == 2
    (clinic.files / "one" / "notes.txt").write_text("Edited.")
    assert clinic.build(paths=[clinic.files], about="Ada Finch", tags={"ward": "3"}).revised == 1
    assert clinic.sql("SELECT content, about, tags FROM episodes ORDER BY 1") == [
        (content, "Ada Finch", {"ward": "3"}) for content in ("Edited.", "Notes two.")
    ]


def test_a_bad_record_is_reported_each_time_and_the_good_ones_are_built(clinic):
    path = clinic.write(A, {"content": "x", "ocurred_at": "2020-01-01"}, {"content": "x", "source": "Review"})
    for _ in range(2):
        report = clinic.build(paths=[path, clinic.files / "absent"])
        absent, misspelt, reserved = map(str, report.problems)
        assert misspelt.startswith(f"{path}, line 2: ocurred_at: unknown key")
        assert ("reserved" in reserved, "no such file" in absent, towns(clinic)) == (True, True, ["Leeds"])


def test_the_inbox_is_a_hand_over(clinic):
    drop(clinic, "ehr/2020/a.jsonl", json.dumps(A))
    drop(clinic, "ehr/b.jsonl", json.dumps(B | {"id": "m"}) + "\n{broken\n")
    drop(clinic, "review/c.txt", "Settled.")
    clinic.build()
    assert clinic.sql("SELECT id, source FROM episodes ORDER BY 1") == [("m", "ehr"), ("n", "ehr")]
    assert sorted(path.name for path in (clinic.data / "inbox").rglob("*")) == ["ehr", "review"]
    assert not any((clinic.data / "store" / "originals").iterdir())
    assert (clinic.data / "rejected" / "ehr" / "b.jsonl").read_text() == "{broken\n"
    assert "line 2" in clinic.cli("status").stdout
    assert (clinic.data / "rejected" / "review" / "c.txt").exists()


def test_a_file_still_being_copied_and_a_link_are_left(clinic):
    outside = clinic.write(B)
    path = drop(clinic, "ehr/a.jsonl", "")
    (path.parent / "link.jsonl").symlink_to(outside)
    (path.parent / "folder").symlink_to(clinic.files)
    with path.open("w") as copying:
        copying.write(json.dumps(A)[:20])
        copying.flush()
        report = clinic.build()
        assert (report.new, len(report.skipped), report.problems) == (0, 3, [])
        copying.write(json.dumps(A)[20:])
    clinic.build()
    assert (towns(clinic), outside.exists()) == (["Leeds"], True)


def test_add_hands_over_all_or_nothing(clinic):
    with pytest.raises(CitegraphError, match="Episode 2: content"):
        clinic.graph.add([A, {"content": " "}])
    assert clinic.graph.add(B, source="../app") + clinic.graph.add("Hello.", speaker="Ada", triples=[]) == 2
    clinic.build()
    assert clinic.sql("SELECT source, speaker FROM episodes ORDER BY 1") == [("../app", None), ("default", "Ada")]


def test_a_dry_run_changes_nothing(clinic):
    clinic.build(A)
    waiting = drop(clinic, "ehr/a.txt", "Waiting.")
    before = (clinic.data / "store" / "manifest.json").read_bytes()
    files, report = dry_run(clinic.store, IngestOptions([clinic.write(B)]))
    assert ([file["episodes"] for file in files], report.new, report.revised) == ([1, 1], 1, 1)
    assert waiting.exists()
    assert (clinic.data / "store" / "manifest.json").read_bytes() == before


def test_a_dry_run_names_litter(clinic):
    (clinic.files / "~$notes.docx").write_bytes(b"\0")
    _, report = dry_run(clinic.store, IngestOptions([clinic.files]))
    assert [notice.file for notice in report.skipped] == [str(clinic.files / "~$notes.docx")]


def test_a_file_replaced_during_a_build_waits_for_the_next(clinic):
    path = drop(clinic, "ehr/a.jsonl", json.dumps(A))
    with clinic.store.session() as session:
        intake = take_in(session, IngestOptions())
        path.write_text(json.dumps(B))
        os.utime(path, (5, 5))
        intake.commit(session)
    assert ingest(clinic.store).revised == 1


def test_a_slack_export_waits_for_its_list_of_users(clinic):
    message = {"type": "message", "user": "U1", "text": "Morning.", "ts": "1700000000.1"}
    drop(clinic, "slack/export/ward/2023-11-14.json", json.dumps([message]))
    users = drop(clinic, "slack/export/users.json", "")
    with users.open("w") as copying:
        assert ingest(clinic.store).new == 0
        copying.write(json.dumps([{"id": "U1", "real_name": "Ada Finch"}]))
    ingest(clinic.store)
    with clinic.store.session() as session:
        assert session.column("SELECT speaker FROM episodes") == ["Ada Finch"]
    assert not any((clinic.data / "inbox" / "slack").iterdir())
