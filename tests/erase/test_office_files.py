"""Erasure in slides, OpenDocument, RTF, Outlook's mail, list archives, and what was struck from a document."""

import pytest

from citegraph.erase.scan import find_text
from citegraph.read import omissions
from tests.read.office_files import WRITERS, outlook, pdf
from tests.support import Clinic

NEW = (".pptx", ".odt", ".rtf")


def hand_over(clinic, name, content):
    (folder := clinic.data / "inbox" / "ward").mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("office"))
    for suffix in NEW:
        hand_over(
            clinic, f"both{suffix}", WRITERS[suffix]("Zoë Kroll lives in Zqhull.", f"Otto Lind keeps {suffix} files.")
        )
        hand_over(clinic, f"his{suffix}", WRITERS[suffix](f"Otto Lind likes {suffix} files."))
    for suffix, write in WRITERS.items():
        hand_over(clinic, f"struck{suffix}", write("~Zoë Kroll has zqgout.~", f"Otto Lind sorts {suffix} files."))
    hers = outlook("I am allergic to zqsesame.", "Lunch", "Zoe Kroll")
    hers.add_attachment("scan.bin", b"zqscan")
    history = "From: Zoë Kroll\nSent: Monday\nSubject: Lunch\n\nI am allergic to zqsesame."
    reply = outlook(f"I live in Derby.\n\n{history}", "RE: Lunch", "Otto Lind")
    reply.add_attachment("map.rtf", WRITERS[".rtf"]("Turn left."))
    hand_over(clinic, "hers.msg", hers.to_bytes())
    hand_over(clinic, "reply.msg", reply.to_bytes())
    draft = "From z Mon Mar  2 09:00:00 2026\nFrom: Zoe Kroll <zoe@example.org>\nX-Unsent: 1\n\nzqdraft\n\n"
    hand_over(clinic, "all.mbox", f"{draft}From o Mon Mar  2 09:00:00 2026\nFrom: Otto Lind\n\nI sail.\n".encode())
    posts = [("zoe at example.org (Zoe Kroll)", "zqpost"), ("otto at example.org (Otto Lind)", "I row.")]
    archive = "".join(f"From a Mon Mar  2 09:00:00 2026\nFrom: {who}\nSubject: Hi\n\n{text}\n\n" for who, text in posts)
    hand_over(clinic, "2026-March.txt", archive.encode())
    clinic.build()
    assert all(find_text(clinic.store.folder, word) for word in ("zqhull", "zqgout", "zqscan", "zqdraft"))
    clinic.erase(subject="Zoë Kroll")
    return clinic


def test_nothing_of_hers_is_left(clinic):
    words = ("Kroll", "zqhull", "zqgout", "zqsesame", "zqscan", "zqdraft", "zqpost")
    assert {word: found for word in words if (found := find_text(clinic.store.folder, word))} == {}


def test_the_others_words_and_files_stay(clinic):
    text = "\n".join(content for (content,) in clinic.sql("SELECT content FROM episodes"))
    said = [f"{verb} {suffix}" for verb in ("keeps", "likes") for suffix in NEW] + [f"sorts {each}" for each in WRITERS]
    assert [each for each in (*said, "I live in Derby.", "Turn left.", "I sail.", "I row.") if each not in text] == []
    assert sorted(path.suffix for path in clinic.store.folder.originals.iterdir()) == sorted([*NEW, ".rtf"])


def test_a_document_that_was_stored_as_written_is_neither_doubled_nor_revived(tmp_path, monkeypatch):
    def build(ending):
        hand_over(clinic, "a.pdf", pdf("Otto Lind lives in Shef-", "field.") + ending)
        hand_over(clinic, "b.pdf", pdf("~Bo Ray sails.~", "Bo Ray lives in Derby.") + ending)
        clinic.build()

    clinic = Clinic(tmp_path)
    with monkeypatch.context() as released:
        released.setattr("citegraph.read.document.as_meant", omissions.as_written)
        released.setattr("citegraph.ingest.staging.Staging._inbox_document_id", lambda *_: None)
        build(b"")
    [(erased,)] = clinic.sql("SELECT episode_id FROM episodes WHERE content LIKE 'Bo%'")
    clinic.erase(episodes=[erased])
    build(b"\n")
    assert clinic.sql("SELECT content FROM episodes") == [("Otto Lind lives in Sheffield.",)]
