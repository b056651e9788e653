"""Nothing of another's is lost with a file, and nothing erased comes back with one."""

import io
import json
import zipfile
from email.message import EmailMessage

import pytest
from openpyxl import Workbook, load_workbook

from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from citegraph.erase.selection import select
from citegraph.ingest import ingest
from citegraph.read.raw_text import texts_of
from citegraph.store import rejected
from tests.erase.namespaces import hand_over, lines, note
from tests.support import Clinic

CONFIG = """
[[sources.crm.tables]]
id = "{id}"
about = "{name}"
content = "{remark}"
triples = []
"""
IDA, TOM = "Ida Roy <ida@example.org>", "Tom Vane <tom@example.org>"
PICTURE = b"\x89PNG\r\n\x1a\n\x00\x00 "
HERS = ["Ida Roy", "ida@example.org", "first.7731@", "quince", "zqscan", "zqbed", "zqpulse", "zqtitle", "zqsheet"]


def mail(id, sender, text, attachments=(), **headers):
    message = EmailMessage()
    for name, value in {"From": sender, "Message-ID": f"<{id}>", "Subject": "Re: Rota", **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(text, cte="base64")
    for name, content in attachments:
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return bytes(message)


def mailbox(*messages):
    return b"".join(b"From - Mon Mar  2 09:00:00 2026\n" + message + b"\n" for message in messages)


def reply(id, text, **more):
    return mail(id, TOM, f"{text}\n\n> The quince jelly is spoilt.", References="<first.7731@example.org>", **more)


def patient(id, given, family):
    return {"resourceType": "Patient", "id": id, "name": [{"given": [given], "family": family}]}


def observation(patient_id, text):
    return {"resourceType": "Observation", "subject": {"reference": f"Patient/{patient_id}"}, "valueString": text}


def workbook(*rows):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def archive(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in members.items():
            packed.writestr(name, text)
    return content.getvalue()


HEADER = "id,name,remark,bed\n"
TOMS_ROW = '2,Tom Vane,"Visited by\nIda Roy",4,one too many\n'
BUNDLE = [patient("p1", "Ida", "Roy"), observation("p1", "zqpulse"), patient("p12", "Tom", "Vane")]
BUNDLE.append(observation("p12", "his pulse"))
USERS = [{"id": "U1", "real_name": "Ida Roy", "profile": {"title": "zqtitle"}}, {"id": "U2", "real_name": "Tom Vane"}]
EXPORT = {
    "crm/mixed.csv": HEADER + '1,Ida Roy,"Slept\nwell.",zqbed\n' + "3,Tom Vane,Awake.,7,one too many\n",
    "crm/good.csv": (HEADER + "5,Ida Roy,Ate.,zqbed\n6,Zoë Holt,Ate.,by the window\n").encode("utf-16"),
    "crm/mixed.xlsx": workbook(HEADER[:-1].split(","), [7, "Ida Roy", "Up.", "zqsheet"], [None, "Tom Vane", "No id."]),
    "ward/cut.json": '[{"content": "Ida Roy is up.", "about": "Ida Roy"}, {"content": "Tom Vane is up."}, {"con',
    "fhir/Observation.ndjson": lines(observation("p1", "zqpulse 2"), observation("p12", "his other pulse")),
    "fhir/all.json": json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in BUNDLE]}),
    "mail/all.mbox": mailbox(
        mail("first.7731@example.org", IDA, "The quince jelly is spoilt.", [("a.png", PICTURE + b"zqscan")]),
        reply("second", "Pity.", attachments=[("b.png", PICTURE + b"his scan")]),
    ),
    "slack/export/users.json": json.dumps(USERS),
    "slack/export/ward/2023-11-14.json": json.dumps(
        [{"type": "message", "user": f"U{n}", "text": "Morning.", "ts": f"170000000{n}.1"} for n in (1, 2)]
    ),
}


def traces(clinic):
    """Where each text of hers is found. One pass, since `find_text` opens every table for each."""
    folder = clinic.store.folder
    loose = [path for top in (folder.inbox, folder.rejected, folder.originals) for path in top.rglob("*.*")]
    texts = {str(path.relative_to(clinic.data)): "\n".join([path.name, *texts_of(path)]) for path in loose}
    with clinic.store.session() as session:
        texts["episodes"] = "\n".join(session.column("SELECT stored_episodes::VARCHAR FROM stored_episodes"))
    return {hers: [name for name, text in texts.items() if hers in text] for hers in HERS}


def rejected_text(clinic, name):
    return (clinic.data / "rejected" / name).read_text()


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Ida is erased. Then the export is handed over again, and replies to her mail arrive."""
    clinic = Clinic(tmp_path_factory.mktemp("remains"), CONFIG)
    for name, content in EXPORT.items():
        hand_over(clinic, name, content)
    clinic.build()
    assert [text for text, found in traces(clinic).items() if not found] == ["zqtitle"]
    clinic.erase(subject="Ida Roy")
    clinic.found = traces(clinic)
    late = {
        "mail/late.eml": reply("third", "Indeed."),
        "mail/wordless.eml": reply("fourth", ""),
        "mail/faulty.eml": reply("fifth", "See this.", attachments=[("c.pdf", b"not a PDF")]),
    }
    for name, content in (EXPORT | late).items():
        hand_over(clinic, name, content)
    clinic.build()
    return clinic


def test_nothing_of_hers_stays_or_returns(clinic):
    assert clinic.found == {text: [] for text in HERS}
    assert traces(clinic) == clinic.found | {
        "first.7731@": ["rejected/mail/faulty.eml"]  # It needs its headers to be handed over again.
    }


@pytest.mark.parametrize("suffix", ["", "-2"])
def test_what_could_not_be_read_of_another_stays_rejected(clinic, suffix):
    assert rejected_text(clinic, f"crm/mixed{suffix}.csv") == HEADER + "3,Tom Vane,Awake.,7,one too many\n"
    assert rejected_text(clinic, f"ward/cut{suffix}.json") == '[{"content": "Tom Vane is up."}, {"con'
    assert rejected_text(clinic, f"fhir/Observation{suffix}.ndjson") == lines(observation("p12", "his other pulse"))
    sheet = load_workbook(clinic.data / "rejected" / "crm" / f"mixed{suffix}.xlsx").active
    assert [cell.value for cell in sheet["B"]] == ["name", None, "Tom Vane"]


def test_what_the_store_does_not_hold_of_another_stays_an_original(clinic):
    kept = {path.suffix: path.read_bytes() for path in clinic.store.folder.originals.iterdir()}
    assert kept.keys() == {".png", ".pdf", ".csv", ".json"}
    assert kept[".png"] == PICTURE + b"his scan"
    assert kept[".csv"].decode("utf-16") == HEADER + "6,Zoë Holt,Ate.,by the window\n"
    assert [entry["resource"] for entry in json.loads(kept[".json"])["entry"]] == BUNDLE[2:]


def test_a_rejected_reply_can_be_handed_over_again(clinic):
    hand_over(clinic, "mail/faulty.eml", (clinic.data / "rejected" / "mail" / "faulty.eml").read_bytes())
    report = ingest(clinic.store)
    assert (report.new, report.revised, report.unchanged, len(report.problems)) == (0, 0, 1, 1)


def test_replies_still_share_a_thread(clinic):
    assert clinic.sql("SELECT count(*), count(DISTINCT thread) FROM episodes WHERE source = 'mail'") == [(3, 1)]


def test_what_is_another_s_or_cannot_be_searched_is_left_and_listed(tmp_path):
    clinic = Clinic(tmp_path, CONFIG)
    for name, content in {
        "crm/visit.csv": HEADER + "1,Ida Roy,Ate.,3\n" + TOMS_ROW,
        "ward/about.jsonl": lines({"content": "Ida Roy visited.", "about": "Tom Vane", "bed": 4, "triples": []}),
        "ward/both.jar": archive(a="Ida Roy slept.", b="Oswin Thrale slept."),
        "ward/hers.jar": archive(a="Ida Roy slept."),
        "ward/Ida Roy/scan.png": PICTURE + b"1",
        "ward/scan.png": PICTURE + b"2",
        "ward/scans.jar": archive(a=PICTURE),
        "ward/words.jar": archive(a="Nothing to see."),
    }.items():
        hand_over(clinic, name, content)
    ingest(clinic.store)
    with clinic.store.session(rehearsal=True) as session:
        selection = select(session, Request(subject="Ida Roy"))
    whole = [clinic.data / cut.path for cut in selection.files if not cut.is_line]
    assert {path.read_bytes() for path in whole} >= {PICTURE + b"1"}
    assert len(whole) == 2 and clinic.data / "rejected/ward/hers.jar" in whole
    assert selection.uncertain_files == [
        f"rejected/{name}" for name in ("crm/visit.csv", "ward/about.jsonl", "ward/both.jar")
    ]
    unsearched = [(clinic.data / name).read_bytes()[:2] for name in selection.unsearched_files]
    assert sorted(unsearched) == [b"PK", PICTURE[:2]]


def test_a_file_of_format_1_loses_only_the_erased_records(tmp_path):
    """It was kept whole, with no note of which episode came from which record."""
    clinic = Clinic(tmp_path, CONFIG)
    his = mail("apart", TOM, "Another matter.", [("b.png", PICTURE)])
    box = mailbox(mail("first.7731@example.org", IDA, "The quince jelly is spoilt."), reply("second", "Pity."), his)
    hand_over(clinic, "mail/all.mbox", box)
    hand_over(clinic, "crm/mixed.csv", EXPORT["crm/mixed.csv"])
    ingest(clinic.store)
    with clinic.store.session() as session:
        session.delete("file_episodes", "'/' IN file_id")
        file_id = session.value(
            "SELECT file_id FROM file_episodes JOIN episodes USING (episode_id) WHERE id = 'second'"
        )
    (original := clinic.store.folder.originals / f"{file_id}.mbox").write_bytes(box)
    clinic.erase(episodes=["first.7731@example.org", "1"])
    assert original.read_bytes() == mailbox(his)
    assert rejected_text(clinic, "crm/mixed.csv") == HEADER + "3,Tom Vane,Awake.,7,one too many\n"


def test_two_chat_users_equal_turns_are_two(tmp_path):
    def chat(id, **more):
        turns = [{"role": "user", "content": "I'm allergic to latex."}, {"role": "assistant", "content": "Noted."}]
        return {"conversation_id": id, "messages": turns, **more}

    clinic = Clinic(tmp_path)
    clinic.build(chat("a"), chat("b", user_id="ida"))
    clinic.erase(all=True)
    report = clinic.build(chat("a"), chat("b", user_id="ida"), chat("c"), chat("d", user_id="tom"), source="copy")
    assert (report.barred, report.new) == (4, 4)
    assert clinic.sql("SELECT DISTINCT thread FROM episodes ORDER BY 1") == [("c",), ("d",)]


def test_a_source_named_after_him_goes_and_his_500_rejected_files_are_listed_few_times(tmp_path, monkeypatch):
    clinic = Clinic(tmp_path)
    hand_over(clinic, "Oswin Thrale/notes.txt", "Slept well.")
    hand_over(clinic, "Oswin Thrale/scan.png", PICTURE)
    hand_over(
        clinic, "Oswin Thrale/ward.jsonl", lines(note("a", "Fed.", about="Una Bell"), note("b", "Up.", about="Bo Li"))
    )
    visits = [
        note(id, "Seen.", about="Una Bell", thread=name) for id, name in [("c", "visit-4"), ("d", "Oswin Thrale")]
    ]
    clinic.build(note("o", "Admitted.", about="Oswin Thrale"), *visits)
    with clinic.store.session() as session:
        assert session.column("SELECT DISTINCT split_part(partition, '/', 1) FROM episodes") == ["default"]
    (clinic.data / "rejected" / "ward").mkdir()
    for number in range(500):
        (clinic.data / "rejected" / "ward" / f"{number}.jsonl").write_text('{"content": "Oswin Thrale\n{"other\n')
    reads, read = [], rejected._reason
    monkeypatch.setattr(rejected, "_reason", lambda path: reads.append(path) or read(path))
    file_request(clinic.store.folder, Request(subject="Oswin Thrale"))
    clinic.build()
    assert len(reads) < 20 * 500
    assert find_text(clinic.store.folder, "Thrale") == []
    assert clinic.sql("SELECT count(*), count(DISTINCT source) FROM episodes") == [(4, 2)]
    assert clinic.sql("SELECT id FROM episodes WHERE thread = 'visit-4'") == [("c",)]
    assert rejected_text(clinic, "ward/499.jsonl") == '{"other\n'
