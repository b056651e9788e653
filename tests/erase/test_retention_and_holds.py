import json

from citegraph.erase.holds import place_hold, release_hold
from citegraph.erase.requests import Request, file_request, queued_requests
from citegraph.erase.scan import find_text
from citegraph.erase.verify import verify
from tests.support import episode, triple

RETENTION = "[sources.chat]\nretain_days = 30\n"


def said(id, day, who="Ada Finch", **more):
    return episode(id, day, triple(who, "likes", f"thing {id}"), source="chat", **more)


def left(clinic):
    return {id for (id,) in clinic.sql("SELECT id FROM episodes")}


def failures(clinic, *absent):
    return [finding.check for finding in verify(clinic.store, absent) if not finding.passed]


def test_retention_runs_from_occurrence_else_from_first_ingestion(clinic):
    clinic.configure(RETENTION)
    clinic.travel_to("2020-01-20")
    records = [said("dated", "2020-01-01"), said("undated", None), said("kept", "2000-01-01") | {"source": "ehr"}]
    clinic.build(*records)
    clinic.travel_to("2020-02-05")
    assert failures(clinic) == ["nothing_past_retention"]
    clinic.build(said("undated", None, content="Revised."))
    assert left(clinic) == {"undated", "kept"}
    clinic.travel_to("2020-02-25")
    clinic.build()
    report = clinic.build(*records)
    assert (left(clinic), report.expired, report.barred) == ({"kept"}, 1, 1)
    assert clinic.sql("SELECT kind, counts['episodes'] FROM receipts") == [("retention", 1), ("retention", 2)]
    assert failures(clinic) == []


def test_what_has_expired_on_arrival_is_not_kept_even_as_an_original(clinic):
    clinic.configure(RETENTION)
    (clinic.data / "inbox" / "chat").mkdir(parents=True)
    lines = [{"content": "Ada Finch likes marzipan.", "occurred_at": "2000-01-01"}, said("new", None)]
    (clinic.data / "inbox" / "chat" / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert clinic.build().expired == 1
    assert left(clinic) == {"new"}
    assert find_text(clinic.store.folder, "marzipan") == []


def test_rejected_files_expire(clinic):
    clinic.configure(RETENTION)
    (clinic.data / "inbox" / "chat").mkdir(parents=True)
    (clinic.data / "inbox" / "chat" / "bad.jsonl").write_text("{marzipan")
    clinic.travel_to("2020-01-01")
    clinic.build()
    assert find_text(clinic.store.folder, "marzipan")
    clinic.travel_to("2020-03-01")
    clinic.build()
    assert list((clinic.data / "rejected" / "chat").iterdir()) == []


def test_a_hold_on_a_source_stops_retention_until_its_release(clinic):
    clinic.configure(RETENTION)
    clinic.travel_to("2020-01-02")
    clinic.build(said("a", "2020-01-01"))
    hold, covered = place_hold(clinic.store, source="chat")
    clinic.travel_to("2021-01-01")
    clinic.build(said("late", "2020-01-01"))
    assert (covered, left(clinic), clinic.erasure.held, failures(clinic)) == (1, {"a", "late"}, 2, [])
    release_hold(clinic.store, hold)
    clinic.build()
    assert left(clinic) == set()


def test_a_request_is_served_in_part_and_finished_on_release(clinic):
    clinic.build(said("a", "2020-01-01"), said("b", "2020-01-02"))
    hold, _ = place_hold(clinic.store, episode="b")
    receipt = clinic.erase(subject="Ada Finch", reference="T-9")
    assert (receipt.outcome, receipt.counts["held"], left(clinic)) == ("partly held", 1, {"b"})
    assert queued_requests(clinic.store.folder) == []
    clinic.build()
    assert left(clinic) == {"b"}
    release_hold(clinic.store, hold)
    clinic.build()
    assert clinic.sql("SELECT outcome, reference FROM receipts") == [("partly held", "T-9"), ("erased", "T-9")]
    assert failures(clinic, "Ada Finch") == []


def test_a_hold_on_a_person_covers_what_arrives_later(clinic):
    clinic.build(said("a", "2020-01-01"), said("other", "2020-01-01", who="Ivo Lund"))
    place_hold(clinic.store, subject="Ada Finch")
    clinic.build({"id": "later", "content": "Ada Finch rang.", "triples": []})
    assert clinic.erase(subject="Ada Finch") is None
    clinic.erase(all=True)
    assert left(clinic) == {"a", "later"}


def test_another_system_files_requests_and_one_recompute_serves_them(clinic):
    clinic.build(*(said(f"e{n}", "2020-01-01") for n in range(4)), said("wren", None, who="Wren Askew"))
    folder = clinic.store.folder
    for n in range(3):
        file_request(folder, Request(episodes=[f"e{n}"]))
    (folder.requests / "Wren Askew.json").write_text('{"subject": "Wren Askew", "reference": "T-1"}')
    (folder.requests / "twice.json").write_text('{"subject": "Nobody Atall", "reference": "T-2"}')
    (folder.requests / "typo.json").write_text('{"subjct": "Ada Finch", "source": "chat"}')
    clinic.build()
    assert left(clinic) == {"e3"}
    assert sorted(clinic.sql("SELECT outcome, counts['episodes'] FROM receipts")) == [("erased", 1)] * 4 + [
        ("nothing matched", 0)
    ]
    assert ["subjct: unknown key" in queued.refusal for queued in queued_requests(folder)] == [True]
    assert failures(clinic, "Askew", "Atall") == []
