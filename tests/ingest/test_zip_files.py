"""A ZIP file is read as its folder, by path or from the inbox, and erasure and `check` reach into it."""

import json
from io import BytesIO

import pytest
from docx import Document

from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from citegraph.ingest import IngestOptions, ingest
from citegraph.ingest.dry_run import dry_run
from citegraph.store.rejected import rejected_files
from tests.erase.namespaces import hand_over, lines, note
from tests.read.test_archives import encrypted, zipped
from tests.support import Clinic, episode, triple

CONFIG = '[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n[sources.given]\nnamespace = "given"\n'
USERS = [{"id": "U1", "real_name": "Ida Roy", "profile": {"title": "zq-title"}}, {"id": "U2", "real_name": "Tom Vane"}]
DAY = [
    {"type": "message", "user": user, "text": text, "ts": f"170000000{n}.1"}
    for n, (user, text) in enumerate([("U1", "My zq-knee aches."), ("U2", "The van is booked.")])
]
HIS_LINE = '{"content": "Tom Vane is up\n'


def word(text):
    document, stream = Document(), BytesIO()
    document.add_paragraph(text)
    document.save(stream)
    return stream.getvalue()


EXPORT = zipped(
    ("slack/users.json", json.dumps(USERS)),
    ("slack/ward/2023-11-14.json", json.dumps(DAY)),
    ("more.zip", zipped(("letter.docx", word("Patient: Ida Roy, with zq-gout")), ("rota.docx", word("Tea at four.")))),
    ("bad.jsonl", '{"content": "Ida Roy has zq-flu\n' + HIS_LINE),
    ("Ida Roy/scan.png", b"\x89PNG\0 zq-scan"),
    (".draft.txt", "Not yet."),
    ("__MACOSX/._bad.jsonl", b"\0"),
)
LOCKED = encrypted(zipped(("a.txt", "Secret.")))
WORDS = {"My zq-knee aches.", "The van is booked.", "Patient: Ida Roy, with zq-gout", "Tea at four."}


def contents(clinic, namespace):
    return {text for (text,) in clinic.sql("SELECT content FROM episodes WHERE namespace = ?", namespace)}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("zip"), CONFIG)
    (given := clinic.files / "export.zip").write_bytes(EXPORT)
    clinic.options = {"paths": [given], "source": "given"}
    for name, content in {"work/export.zip": EXPORT, "locked.zip": LOCKED}.items():
        hand_over(clinic, name, content)
    clinic.rehearsed = dry_run(clinic.store, IngestOptions())[0]
    clinic.first = clinic.build(**clinic.options)
    clinic.before = {namespace: contents(clinic, namespace) for namespace in ("default", "given")}
    clinic.turns = clinic.sql("SELECT file, speaker FROM episodes WHERE source = 'work' AND speaker IS NOT NULL")
    for namespace in clinic.before:
        file_request(clinic.store.folder, Request(subject="Ida Roy", namespace=namespace))
    clinic.build()
    clinic.found = find_text(clinic.store.folder, "zq-")
    hand_over(clinic, "work/export.zip", EXPORT)
    clinic.again = clinic.build(**clinic.options)
    return clinic


def test_it_is_read_as_its_folder(clinic):
    assert clinic.before == {"default": WORDS, "given": WORDS}
    day = "inbox/work/export.zip/slack/ward/2023-11-14.json"
    assert sorted(clinic.turns) == [(day, "Ida Roy"), (day, "Tom Vane")]
    assert {row["file"]: row["read as"] for row in clinic.rehearsed}[day] == "Slack export"
    assert not list(clinic.store.folder.inbox.rglob("*.*"))
    assert (clinic.files / "export.zip").read_bytes() == EXPORT


def test_what_is_not_read_is_reported_once_and_set_aside(clinic):
    [told] = [each.cause for each in clinic.first.problems if "locked" in each.file]
    assert told.startswith("encrypted")
    assert (clinic.data / "rejected/default/locked.zip").read_bytes() == LOCKED
    assert (clinic.data / "rejected/work/.draft.txt").read_text() == "Not yet."
    assert [each.given.path.name for each in rejected_files(clinic.store.folder) if each.given] == ["export.zip"]


def test_one_participant_is_erased_and_does_not_return_with_the_same_zip(clinic):
    assert clinic.found == find_text(clinic.store.folder, "zq-") == find_text(clinic.store.folder, "Ida Roy") == []
    assert (clinic.again.new, clinic.again.revised, clinic.again.barred) == (0, 0, 4)
    assert contents(clinic, "default") == contents(clinic, "given") == {"The van is booked.", "Tea at four."}
    assert [path.read_text() for path in (clinic.data / "rejected/work").glob("bad*.jsonl")] == [HIS_LINE] * 2


def test_a_waiting_zip_is_a_doubt_for_those_in_it_and_can_be_erased_by_its_name(tmp_path):
    clinic = Clinic(tmp_path, CONFIG)
    clinic.build(*(episode(name, None, triple(name, "likes", "tea")) for name in ("Ida Roy", "Tom Vane")))
    members = [("in.zip", zipped(("a.docx", word("Ida Roy had zq-hives."))))]
    members.append(("b.jsonl", lines(note("b", "Fine.")) + '{"zq-bad\n'))
    hand_over(clinic, "work/new.zip", zipped(*members))
    assert [clinic.graph.check("allergy", who).outcome for who in ("Ida Roy", "Tom Vane")] == ["unknown", "fails"]
    ingest(clinic.store)
    assert clinic.erase(file="new.zip").counts["episodes"] == 2
    assert find_text(clinic.store.folder, "zq-") == []


def test_pictures_are_a_fault_unless_they_come_with_a_chat(tmp_path):
    clinic, picture = Clinic(tmp_path, CONFIG), ("IMG-1.jpg", b"\xff\xd8\0")
    (chat := clinic.files / "chat.zip").write_bytes(zipped(("_chat.txt", "[25/03/26, 09:00:00] Bo: Hi"), picture))
    (scans := clinic.files / "scans.zip").write_bytes(zipped(("note.txt", "Scans."), picture))
    report = ingest(clinic.store, IngestOptions(paths=[chat, scans]))
    assert [each.file for each in report.skipped] == [f"{chat}/IMG-1.jpg"]
    assert [each.file for each in report.problems] == [f"{scans}/IMG-1.jpg"]
