import re
from datetime import UTC, datetime

import pytest

from citegraph.read import is_document


def post(number, sender, body, more=""):
    return (
        f"From {sender.partition(' (')[0]}  Tue Apr  1 09:0{number}:00 2025\nFrom: {sender}\n"
        f"Date: Tue, 1 Apr 2025 09:0{number}:00 +0000\nSubject: [ops] Rota\n{more}Message-ID: <{number}@varn.example>\n"
        f"\n{body}\n\n"
    )


def test_a_list_archive_is_mail(read, tmp_path):
    first = post(1, "ylva at varn.example (Ylva Roe)", "I keep the rota.\nFrom now on it is weekly.")
    reply = post(2, "bo at varn.example (Ng, Bo)", "> I keep the rota.\nGood.", "In-Reply-To: <1@varn.example>\n")
    found = read("2025-April.txt", first + reply)
    assert found.said == [
        ("Ylva Roe", "Subject: [ops] Rota\n\nI keep the rota.\nFrom now on it is weekly."),
        ("Ng, Bo", "Good."),
    ]
    assert [one.speaker_id["has_email"] for one in found.episodes] == ["ylva@varn.example", "bo@varn.example"]
    assert found.episodes[1].occurred_at == datetime(2025, 4, 1, 9, 2, tzinfo=UTC)
    assert not is_document(tmp_path / "2025-April.txt")


def test_prose_that_starts_with_from_is_a_document(read, tmp_path):
    assert read("log.txt", "From Monday at 09:00:00 we open.\nBring keys.\n").episodes[0].place is None
    assert is_document(tmp_path / "log.txt")


@pytest.mark.parametrize(
    "sender",
    [
        "y|v@ @end|ng |rom m@||@com (Ylva Roe)",
        "yroe @ending from post@de (Ylva Roe)",
        f"y|v@ @end|ng |rom {'very-long-' * 8}@org (Ylva Roe)",
        "Ylva Roe <ylv...@varn.example>",
        "Ylva Roe <y***a@varn.example>",
        "Ylva Roe <ylva@xxxxxxxx>",
    ],
)
def test_a_garbled_address_identifies_nobody(read, sender):
    [episode] = read("list.txt", post(1, sender, "Hello.")).episodes
    assert (episode.speaker, episode.speaker_id) == ("Ylva Roe", None)


@pytest.mark.parametrize(
    "labels", [("Feladó", "Elküldve", "Címzett", "Tárgy"), ("Από", "Στάλθηκε", "Προς", "Θέμα"), ("???",) * 4]
)
def test_quoted_headers_are_known_by_their_shape(read, labels):
    block = "{}: Ylva Roe <ylva at varn.example>\n{}: 2025. 04. 01. 9:01\n{}: Bo Ng\n{}: Rota".format(*labels)
    reply = post(2, "bo at varn.example (Bo Ng)", f"Good.\n\n{block}\n\nI keep it.", "In-Reply-To: <1@varn.example>\n")
    assert read("list.txt", reply).said == [("Bo Ng", "Good.")]


@pytest.mark.parametrize(
    ("name", "front", "day"),
    [
        ("note.md", "---\ntitle: Rota\ndate: 2025-04-02\n---\n", 2),
        ("2025-04-09.md", '+++\ncreated = "2025-04-03"\n+++\n', 3),
        ("2025-04-04.md", "", 4),
        ("20250405-standup.md", "---\ndate: soon\n---\n", 5),
        ("2025-04-31.md", "", None),
        ("roe-born-1990-04-06.md", "", None),
        ("note.md", "date: 2025-04-07\n", None),
    ],
)
def test_markdown_is_dated(read, name, front, day):
    [episode] = read(name, f"{front}Ylva keeps the rota.\n").episodes
    assert episode.occurred_at == (day and datetime(2025, 4, day, tzinfo=UTC))


@pytest.mark.parametrize("has_bare_digests", [False, True])
def test_markdown_that_was_stored_undated_is_neither_doubled_nor_revived(clinic, monkeypatch, has_bare_digests):
    def hand_over():
        (inbox := clinic.data / "inbox" / "notes").mkdir(parents=True, exist_ok=True)
        (inbox / "2025-04-01.md").write_text("Ylva Roe lives in Hull.")
        (inbox / "2025-04-02.md").write_text("Bo Ng lives in Derby.")

    with monkeypatch.context() as released:
        released.setattr("citegraph.read.document._date", lambda *_: None)
        if has_bare_digests:
            released.setattr("citegraph.ingest.staging.Staging._inbox_document_id", lambda *_: None)
        hand_over()
        clinic.build()
    [(erased,)] = clinic.sql("SELECT episode_id FROM episodes WHERE content LIKE 'Bo%'")
    clinic.erase(episodes=[erased])
    hand_over()
    for path in (clinic.data / "inbox" / "notes").iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())  # Other bytes, so that it is read again.
    clinic.build()
    assert clinic.sql("SELECT content, occurred_at IS NOT NULL FROM episodes") == [("Ylva Roe lives in Hull.", True)]


def test_an_archive_that_was_stored_as_a_document_is_replaced_by_its_mails(clinic, monkeypatch):
    path = clinic.files / "2025-April.txt"
    path.write_text(post(1, "ylva at varn.example (Ylva Roe)", "I live in Hull."))
    with monkeypatch.context() as released:
        released.setattr("citegraph.read.formats._MAILBOX_START", re.compile(b"(?!)"))
        clinic.build(paths=[path])
    clinic.erase(file=path.name)
    clinic.build(paths=[path.rename(path.with_suffix(".mbox"))])
    assert clinic.sql("SELECT speaker FROM episodes") == [("Ylva Roe",)]


@pytest.mark.parametrize("present", ["Present: Ann Roe, Bo Ng", "## Present\n\n* Ann Roe\n* Bo Ng"])
def test_erasing_one_attendee_leaves_the_others(clinic, present):
    path = clinic.files / "2025-04-01.md"
    path.write_text(
        f"# Harbour Board meeting\n\n{present}\n\n## Notes\n\n* Ann: I live in Hull.\n* Bo: I live in Derby.\n"
    )
    clinic.build(paths=[path])
    clinic.erase(subject="Ann Roe")
    assert clinic.sql("SELECT statement FROM facts ORDER BY 1") == [
        ("Bo Ng attended Harbour Board meeting",),
        ("Bo Ng lives in Derby",),
    ]
    [(content,)] = clinic.sql("SELECT content FROM episodes")
    assert not re.search("Ann|Hull", content)
