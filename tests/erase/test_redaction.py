"""Others' records lose the passages about a person, or the words of a fact, and keep the rest."""

import shutil

import pytest

from citegraph import CitegraphError
from citegraph.erase.holds import place_hold, release_hold
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from citegraph.extract import run
from citegraph.extract.run import Redo, extract
from tests.erase.namespaces import hand_over, lines, note, within
from tests.support import Clinic, episode, triple

CONFIG = """
[sources.rota]
mode = "snapshot"
[policies.allergy]
predicate = "allergic_to"
require = "any"
"""
HERS = episode("hers", "2020-01-01", triple("Ida Roy", "likes", "tea"), about="Ida Roy")
HERS["about_id"] = {"has_mrn": "7654321"}
MINUTES = (
    "Present: Ann Wu, Ida Roy, Otto Lind\n\n"
    "Ida Roy lives in Quillby. Otto Lind works at Tarnwick. The move was a zqhardship.\n\nThe budget passed."
)
CUT_MINUTES = (
    "Present: Ann Wu, [redacted], Otto Lind\n\n[redacted] Otto Lind works at Tarnwick. [redacted]\n\nThe budget passed."
)
ALLERGY = triple("Tom Hale", "allergic_to", "latex")
CONSENT = triple("Tom Hale", "consented_to", "biopsy")
TURN = {"thread": "t", "speaker": "Lou Penn"}
RECORDS = {
    "minutes": [
        {
            "content": MINUTES,
            "occurred_at": "2020-02-01",
            "tags": {"chair": "Ida Roy", "team": "blue"},
            "sections": [{"start": 0, "label": "Ida Roy's page"}, {"start": MINUTES.index("The b"), "label": "page 2"}],
            "participants": [{"role": "to", "name": "Ida Roy"}, {"role": "to", "name": "Ann Wu"}],
        }
    ],
    "protected": [{"id": "n", "content": "Tom Hale is allergic to latex, says Ida Roy. He is well."}],
    "supplied": [episode("n", None, triple("Ida Roy", "likes", "zqjam"), triple("Otto Lind", "likes", "tea"))],
    "revisions": [note("n", "Ida Roy has zqgout.\n\nFirst draft."), note("n", "Ida Roy rang.\n\nSecond draft.")],
    "nothing left": [note("n", "Ida Roy rang. It was late.")],
    "marks": [
        episode("form", "2020-01-01", CONSENT),
        episode(
            "n", "2020-02-01", CONSENT | {"negated": True}, content="Tom Hale refuses the biopsy, Ida Roy says.\n\nBye."
        ),
    ],
    "context": [
        TURN | {"id": "1", "occurred_at": "2020-01-01T10:00", "content": "Hi.\n\nZqmira is my sister (see 7654321)."},
        TURN | {"id": "2", "occurred_at": "2020-01-01T10:01", "content": "She takes warfarin."},
    ],
}
QUEUED = {
    "queued": [episode("n", None, ALLERGY, speaker="Ida Roy")],
    "unread": [],
}


def contents(clinic, namespace):
    query = "SELECT content FROM episodes WHERE namespace = ? AND id <> 'hers' ORDER BY position"
    return [content for (content,) in clinic.sql(query, namespace)]


def facts(clinic, namespace):
    return clinic.sql("SELECT subject, object, status FROM facts WHERE namespace = ? ORDER BY ALL", namespace)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("redaction"), CONFIG)
    cases = {name: [HERS, *records] for name, records in (RECORDS | QUEUED).items()}
    hand_over(clinic, "default/minutes.jsonl", lines(*within({"minutes": RECORDS["minutes"]})))
    clinic.build(*within(cases | {"minutes": [HERS]}))
    clinic.ids = clinic.sql("SELECT fact_id FROM facts WHERE object = 'Tarnwick'")
    [(clinic.digest,)] = clinic.sql("SELECT id FROM episodes WHERE content = ?", MINUTES)
    assert ("Zqmira", "warfarin", "current") in facts(clinic, "context")
    clinic.previews = {
        name: clinic.cli("erase", "--subject", "Ida Roy", "--namespace", name, "--dry-run").stdout
        for name in ("minutes", "queued")
    }
    for name in cases:
        request = Request(subject="Ida Roy", namespace=name, operator=name)
        file_request(clinic.store.folder, request, confirmed=name in RECORDS)
    clinic.build({"id": "n", "namespace": "unread", "content": "Ida Roy says that Tom Hale is allergic to latex."})
    clinic.receipts = {receipt.operator: receipt for receipt in clinic.graph.receipts()}
    return clinic


def test_minutes_lose_her_part_and_keep_the_others_facts(clinic):
    assert contents(clinic, "minutes") == [CUT_MINUTES]
    cited = "SELECT fact_id, content[quote_start + 1:quote_end] FROM citations JOIN episodes USING (episode_id)"
    [(fact_id, quote)] = clinic.sql(f"{cited} WHERE namespace = 'minutes' AND 'Tarnwick' IN quote")
    assert ([(fact_id,)], quote.rstrip(".")) == (clinic.ids, "Otto Lind works at Tarnwick")
    counts = clinic.receipts["minutes"].counts
    assert (clinic.receipts["minutes"].outcome, counts["episodes"], counts["redacted"]) == ("erased", 1, 1)


def test_fields_are_cut_and_sections_move(clinic):
    query = "SELECT tags, sections, redacted_at IS NOT NULL FROM episodes WHERE namespace = 'minutes'"
    sections = [{"start": 0, "label": "[redacted]"}, {"start": CUT_MINUTES.index("The b"), "label": "page 2"}]
    assert clinic.sql(query) == [({"team": "blue"}, sections, True)]
    with clinic.store.session() as session:
        people = session.value("SELECT participants FROM episodes WHERE namespace = 'minutes'")
    assert sorted(each["name"] for each in people) == ["Ann Wu", "[redacted]"]


def test_no_cut_word_and_no_unkeyed_digest_is_left(clinic):
    cut = ("zqhardship", "zqjam", "zqgout", "zqmira", "Quillby", clinic.digest)
    assert [text for text in cut if find_text(clinic.store.folder, text)] == []


def test_anothers_protected_fact_keeps_its_sentence(clinic):
    assert contents(clinic, "protected") == ["Tom Hale is allergic to latex, says [redacted]. He is well."]
    assert ("Tom Hale", "latex", "current") in facts(clinic, "protected")


def test_a_supplied_triple_that_quoted_everything_quotes_what_is_left(clinic):
    query = "SELECT statement, quote FROM facts JOIN citations USING (fact_id) WHERE namespace = 'supplied'"
    assert clinic.sql(query) == [("Otto Lind likes tea", "[redacted] Otto Lind likes tea.")]


def test_every_revision_is_cut_and_an_episode_with_nothing_left_goes(clinic):
    assert contents(clinic, "revisions") == ["[redacted]\n\nSecond draft."]
    assert contents(clinic, "nothing left") == []


def test_a_cut_withdrawal_revives_no_consent(clinic):
    assert (contents(clinic, "marks")[1], facts(clinic, "marks")) == (
        "[redacted]\n\nBye.",
        [("Tom Hale", "biopsy", "ended")],
    )


def test_a_later_turn_loses_what_it_borrowed_from_the_cut(clinic):
    assert (contents(clinic, "context"), facts(clinic, "context")) == (["Hi.\n\n[redacted]", "She takes warfarin."], [])


def test_the_preview_shows_the_words_and_warns_of_anothers_answer(clinic):
    assert "Ann Wu, «Ida Roy», Otto Lind" in clinic.previews["minutes"]
    assert "cut: The move was a zqhardship." in clinic.previews["minutes"]
    assert "Warning" not in clinic.previews["minutes"]
    assert "other people's answers (1)\n  allergy, on “Tom Hale" in clinic.previews["queued"]


@pytest.mark.parametrize("case", QUEUED)
def test_a_queued_request_leaves_and_lists_anothers_protected_fact(clinic, case):
    [(episode_id,)] = clinic.sql("SELECT episode_id FROM episodes WHERE namespace = ? AND redacted_at IS NULL", case)
    receipt = clinic.receipts[case]
    assert (receipt.outcome, receipt.counts["left_protected"]) == ("erased, some left", 1)
    assert episode_id in receipt.beyond_reach[-1]


def test_the_uncut_copy_stays_out_and_extracting_again_invents_nothing(clinic, tmp_path):
    copy = Clinic.at(shutil.copytree(clinic.data, tmp_path / "data"))
    [minutes] = within({"minutes": RECORDS["minutes"]})
    hand_over(copy, "default/again.jsonl", lines(minutes))
    edited = note("n", "Ida Roy rang.\n\nThird draft.", namespace="revisions")
    extract(copy.store, redo=Redo("all"))
    report = copy.build(minutes | {"id": "renamed"}, edited)
    assert (report.barred, report.new, report.revised) == (2, 0, 1)
    assert contents(copy, "minutes") + contents(copy, "revisions") == [CUT_MINUTES, "[redacted]\n\nThird draft."]
    assert find_text(copy.store.folder, "Quillby") + find_text(copy.store.folder, "Roy rang") == []
    assert [facts(copy, case) for case in RECORDS] == [facts(clinic, case) for case in RECORDS]


def test_a_fact_under_a_hold_in_a_snapshot(tmp_path):
    clinic = Clinic(tmp_path, CONFIG)
    rows = [
        {"id": "a", "content": "Tom Hale is allergic to latex and zqpollen. He lives in Leeds."},
        {"id": "b", "content": "Hello. Tom Hale is allergic to zqpollen. Goodbye."},
    ]
    export = clinic.write(*rows, name="rota.jsonl")
    clinic.build(paths=[export], source="rota")
    [(fact_id,)] = clinic.sql("SELECT fact_id FROM facts WHERE object = 'zqpollen'")
    hold_id, _ = place_hold(clinic.store, episode="a")
    receipt = clinic.erase(fact=fact_id)
    assert (receipt.outcome, receipt.selectors, receipt.counts["redacted"]) == ("partly held", ["fact"], 1)
    assert contents(clinic, "default")[0] == rows[0]["content"]

    release_hold(clinic.store, hold_id)
    clinic.build()
    clinic.write(*rows, {"id": "c", "content": "New."}, name="rota.jsonl")
    report = clinic.build(paths=[export], source="rota")
    assert (report.barred, report.new, report.withdrawn) == (2, 1, 0)
    first, second, _ = contents(clinic, "default")
    assert first == "Tom Hale is allergic to latex and [redacted]. He lives in Leeds."
    assert second.replace("].", "]") == "Hello. [redacted] Goodbye."
    assert [row[1] for row in facts(clinic, "default")] == ["Leeds", "latex"]
    assert find_text(clinic.store.folder, "zqpollen") == []
    with pytest.raises(CitegraphError, match="No fact has the id"):
        plan(clinic.store, Request(fact=fact_id), with_preview=False)


def test_what_was_extracted_while_it_was_being_cut_is_not_stored(tmp_path, monkeypatch):
    racing = Clinic(tmp_path)
    commit = run.Outbox.commit

    def erase_first(outbox):
        monkeypatch.undo()
        racing.erase(subject="Ida Roy")
        commit(outbox)

    monkeypatch.setattr(run.Outbox, "commit", erase_first)
    racing.build({"content": "Ida Roy lives in Quillby.\n\nShe takes warfarin.\n\nOtto Lind works at Tarnwick."})
    assert facts(racing, "default") == [("Otto Lind", "Tarnwick", "current")]
    assert find_text(racing.store.folder, "Quillby") == []
    assert racing.sql("SELECT extraction FROM episodes") == [("done",)]
