"""What was never read of others outlives her erasure and a second hand-over, and nothing of hers does."""

import json
from email.message import EmailMessage
from io import BytesIO

import pytest
import xlwt

from citegraph.core.config.mapping import ReadingConfig
from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from citegraph.read import read_file
from citegraph.read.raw_text import texts_of
from tests.erase.namespaces import hand_over, lines, note
from tests.erase.test_remains import observation, patient
from tests.support import Clinic

SOURCES = ("talk", "sheet", "fhir", "solo", "swept", "rows", "mail", "garbled", "placed")
CONFIG = "".join(f'[sources.{name}]\nnamespace = "{name}"\n' for name in SOURCES)
CONFIG += '[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n'
CONFIG += '[[sources.sheet.tables]]\nabout = "{name}"\noccurred_at = "{day}"\ntriples = []\n'
HIS_CUE = "\r\n\r\n00:00:0x.000 --> 00:00:09.000\r\n<v Otto>My knee aches."
TRANSCRIPT = (
    "WEBVTT\r\n\r\n00:00:01.000 --> 00:00:02.000\r\n<v Ida Roy>I have zq-croup\r\n\r\n"
    "00:00:03.000 --> 00:00:04.000\r\n<v Ida Roy>and zq-gout. <v Otto>Sorry."
    f"{HIS_CUE}\r\n\r\n00:00:1x.000 --> 00:00:19.000\r\n<v Ida Roy>And zq-mumps."
)
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\nIda Roy: zq-rash\n\n2\n00:00:0x,000 --> 00:00:04,000\nOtto: My hip.\n"
OTHERS_ROWS = "7,nut allergy,Ida Roy,stray\nK-551,Ida Roy gave him nuts,,stray\n"
OTHERS_LINE = lines({"content": "Ida Roy gave him nuts", "hospno": 551})
SOUND_ROWS = "case,remark,seen by\n1,well,Pia\n2,well,Pia\n3,well,Pia\n"
PLACED = [note("a", "Ida Roy slept.", about="Ida Roy", place="bed 1"), {"content": "Otto slept.", "oops": 1}]


def old_workbook(*rows):
    book, stream = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("Visits")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(stream)
    return stream.getvalue()


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


def forward():
    message = EmailMessage()
    message["From"], message["Message-ID"], message["Subject"] = "Ida Roy <ida@example.org>", "<zq-id>", "Fwd: Diet"
    message.set_content(
        "See zq-below.\n\n---------- Forwarded message ---------\nFrom: Otto Lind <otto@example.org>\n"
        "Date: Mon, 2 Mar 2020 10:00:00 +0000\nSubject: Diet\n\nI am allergic to penicillin."
    )
    return bytes(message)


IDA = patient("p1", "Ida", "Roy")
FILES = {
    "talk/call.vtt": TRANSCRIPT,
    "talk/call.srt": SUBTITLES,
    "sheet/visits.xls": old_workbook(
        ["name", "day", "why"], ["Ida Roy", "2020-01-01", "zq-acne"], ["Otto Lind", "never", "=his cough"]
    ),
    "fhir/all.json": bundle(IDA, observation("p1", "zq-pulse"), observation("p2", "his pulse")),
    "solo/all.json": bundle(IDA, {"resourceType": "Medication", "code": {"text": "zq-drug"}}),
    "swept/all.json": bundle(IDA, observation("p2", "zq-swept")),
    "rows/a.csv": SOUND_ROWS + OTHERS_ROWS + ",Ida Roy has zq-flu,,stray\n",
    "rows/b.jsonl": lines(note("n", "Seen.", about="Ida Roy")) + OTHERS_LINE,
    "mail/1.eml": forward(),
    "garbled/notes.jsonl": lines(
        note("own", "Seen.", about="Zoë Öberg"),
        note("bytes", "Tea is at four.\n\nZoÃ« Ã–berg has zq-lice."),
        note("break", "Tea is at five.\n\nWe hear that Zo-\në Ö-\nberg has zq-worms."),
    ),
    "placed/both.json": json.dumps(PLACED),
}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("unread"), CONFIG)
    for name, content in FILES.items():
        hand_over(clinic, name, content)
    clinic.build()
    for name in SOURCES:
        who = {"swept": {"source": name}, "garbled": {"subject": "Zoë Öberg"}}.get(name, {"subject": "Ida Roy"})
        file_request(clinic.store.folder, Request(namespace=name, operator=name, **who))
    clinic.build()
    clinic.receipts = {receipt.operator: receipt for receipt in clinic.graph.receipts()}
    for name, content in FILES.items():
        hand_over(clinic, name, content)
    clinic.report = clinic.build()
    return clinic


def rejected(clinic, pattern):
    paths = sorted((clinic.data / "rejected").glob(pattern))
    return [path for path in paths if not path.name.endswith(".reason.json")]


def test_nothing_of_hers_stays_or_returns(clinic):
    assert find_text(clinic.store.folder, "zq-") == []


def test_a_transcript_keeps_only_the_unread_cues_of_others(clinic):
    assert [path.read_bytes().decode() for path in rejected(clinic, "talk/*.vtt")] == ["WEBVTT" + HIS_CUE] * 2
    assert ["My hip." in path.read_text() for path in rejected(clinic, "talk/*.srt")] == [True, True]
    assert clinic.receipts["talk"].outcome == "erased"


def test_an_old_workbook_keeps_the_unread_rows_of_others_and_can_be_read(clinic):
    paths = rejected(clinic, "sheet/*.xls")
    contents = [[each.content for each in read_file(path, ReadingConfig())] for path in paths]
    assert contents == [["name: Otto Lind\nday: never\nwhy: =his cough"]] * 2


def test_a_file_that_cannot_be_taken_apart_is_kept_whole_and_reported(clinic):
    assert (clinic.data / "rejected/placed/both-2.json").read_text() == FILES["placed/both.json"]
    told = [each.file for each in clinic.report.problems if "erased record" in each.cause]
    assert told == ["rejected/placed/both-2.json"]


def test_anothers_skipped_record_is_set_aside_when_the_last_episode_goes(clinic):
    kept = [json.loads(path.read_text()) for path in rejected(clinic, "fhir/*.json")]
    assert kept == [json.loads(bundle(observation("p2", "his pulse")))] * 2
    assert not any("pulse" in text for path in clinic.store.folder.originals.iterdir() for text in texts_of(path))


def test_a_row_that_may_have_anothers_number_is_left_and_listed(clinic):
    assert (clinic.data / "rejected/rows/a.csv").read_text() == SOUND_ROWS + OTHERS_ROWS
    assert (clinic.data / "rejected/rows/b.jsonl").read_text() == OTHERS_LINE
    assert clinic.receipts["rows"].counts["left_uncertain"] == 2


def test_a_spared_forward_keeps_its_fact_and_not_her_mails_id(clinic):
    assert clinic.receipts["mail"].counts["left_protected"] == 1
    [(id,)] = clinic.sql("SELECT id FROM episodes WHERE namespace = 'mail'")
    assert id.endswith("/forwarded 1") and "zq-id" not in id
    assert clinic.graph.check("allergy", "Otto Lind", namespace="mail").outcome == "holds"


def test_a_garbled_name_is_cut(clinic):
    contents = clinic.sql("SELECT content FROM episodes WHERE namespace = 'garbled' ORDER BY id")
    assert contents == [("Tea is at five.\n\n[redacted]",), ("Tea is at four.\n\n[redacted]",)]
