from citegraph.erase.holds import place_hold, release_hold
from citegraph.erase.requests import Request, file_request, queued_requests
from citegraph.erase.scan import find_text
from citegraph.erase.verify import verify
from citegraph.review.decisions import settle
from tests.erase.namespaces import hand_over, lines
from tests.support import episode, triple

RETENTION = "[sources.chat]\nretain_days = 30\n"


def said(id, day, who="Ada Finch", **more):
    return episode(id, day, triple(who, "likes", f"thing {id}"), source="chat", **more)


def left(clinic):
    return {id for (id,) in clinic.sql("SELECT id FROM episodes")}


def failures(clinic, *absent):
    return [finding.check for finding in verify(clinic.store, absent) if not finding.passed]


def test_retention_runs_from_occurrence_else_from_first_ingestion_or_rejection(clinic):
    clinic.configure(RETENTION)
    clinic.travel_to("2020-01-20")
    hand_over(clinic, "chat/bad.jsonl", "{nougat")
    hand_over(clinic, "chat/old.jsonl", lines(said("marzipan", "2000-01-01"), said("dated", "2020-01-01")))
    records = [said("dated", "2020-01-01"), said("undated", None), said("kept", "2000-01-01") | {"source": "ehr"}]
    assert clinic.build(*records).expired == 1
    assert find_text(clinic.store.folder, "marzipan") == []
    clinic.travel_to("2020-02-05")
    assert failures(clinic, "nougat") == ["nothing_past_retention", "absent: nougat"]
    clinic.build(said("undated", None, content="Revised."))
    assert left(clinic) == {"undated", "kept"}
    clinic.travel_to("2020-02-25")
    clinic.build()
    report = clinic.build(*records)
    assert (left(clinic), report.expired, report.barred) == ({"kept"}, 1, 1)
    assert clinic.sql("SELECT kind, counts['episodes'] FROM receipts") == [("retention", 1), ("retention", 2)]
    assert failures(clinic, "nougat") == []


def test_a_hold_on_a_source_stops_retention_and_each_settlement_waits_for_its_hold(clinic):
    clinic.configure(RETENTION + "[sources.sms]\nretain_days = 30")
    clinic.travel_to("2020-01-02")
    clinic.build(said("a", "2020-01-01"), said("b", "2020-01-01") | {"source": "sms"})
    on_held, held = (settle(clinic.store, id) for (id,) in clinic.sql("SELECT fact_id FROM facts ORDER BY object"))
    holds = [place_hold(clinic.store, source="chat"), place_hold(clinic.store, episode=held)]
    clinic.travel_to("2021-01-01")
    clinic.build(said("late", "2020-01-01"))
    assert ([covered for _, covered in holds], clinic.erasure.held, failures(clinic)) == ([1, 1], 3, [])
    assert set(clinic.sql("SELECT if(source = 'review', episode_id, id) FROM episodes")) == {
        (id,) for id in ("a", "late", on_held, held)
    }
    for hold, _ in holds:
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
    smiths = [said(n, None, "John Smith", about="John Smith", about_id={"has_mrn": n}) for n in ("17", "52")]
    clinic.build(*(said(f"e{n}", "2020-01-01") for n in range(4)), said("wren", None, who="Wren Askew"), *smiths)
    folder = clinic.store.folder
    for n in range(3):
        file_request(folder, Request(episodes=[f"e{n}"]))
    (folder.requests / "citegraph-Wren Askew.json").write_text('{"subject": "Wren Askew", "reference": "T-1"}')
    (folder.requests / "twice.json").write_text('{"subject": "Nobody Atall", "reference": "T-2"}')
    (folder.requests / "typo.json").write_text('{"subjct": "Ada Finch", "source": "chat"}')
    (folder.requests / "which.json").write_text('{"subject": "John Smith"}')
    file_request(folder, Request(subject="has_mrn=17"))
    clinic.build()
    receipts = clinic.sql("SELECT outcome, counts['episodes'], counts['facts_removed'] FROM receipts")
    assert sorted(receipts) == [("erased", 1, 1)] * 4 + [("erased, some left", 1, 1), ("nothing matched", 0, 0)]
    refusals = {queued.path.stem: queued.refusal for queued in queued_requests(folder)}
    assert (set(refusals), "subjct: unknown key" in refusals["typo"]) == ({"typo", "which"}, True)
    assert failures(clinic, "Askew", "Atall") == []

    # The refused request now fits one John Smith, who never asked for anything.
    clinic.build()
    assert left(clinic) == {"e3", "52"}
    assert any("which" in path.name for path in folder.requests.iterdir())
