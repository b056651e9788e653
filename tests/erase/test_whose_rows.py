"""Records that no `about` gives to anyone: rows of tables, unread lines, attached mail and notices of deletion."""

import json
from email.message import EmailMessage
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citegraph.erase.requests import Request, file_request
from citegraph.erase.scan import find_text
from tests.erase.namespaces import hand_over, lines, note
from tests.support import Clinic

CONFIG = """
[sources.visits]
namespace = "visits"
[[sources.visits.tables]]
file = "*.parquet"
about = "{name}"
occurred_at = "{day}"
"""
SOURCES = ("rows", "twins", "rota", "unread", "mail", "fhir")
HER, OTTO, PIA = "Ines Kroll <kestrel@example.org>", "Otto Lind <otto@example.org>", "Pia Holt <pia@example.org>"
OTHERS_LINES = lines(
    {"content": "nut allergy, says Ines Kroll", "about_id": {"has_mrn": "555"}, "oops": 1},
    {"content": "I saw Ines Kroll", "speaker": "otto", "oops": 1},
)
OTHERS_ROWS = "mrn,note,nurse\n555,nut allergy,Ines Kroll,stray\n"


def mail(id, sender, to, text, attached=None, is_reply=False):
    message = EmailMessage()
    message["From"], message["To"], message["Message-ID"] = sender, to, f"<{id}>"
    message.set_content(text)
    if is_reply:
        message["In-Reply-To"] = "<zqid>"
    if attached:
        message.add_attachment(attached)
    return message


def bundle(*entries):
    return json.dumps({"resourceType": "Bundle", "type": "transaction", "entry": entries})


def visits(*rows):
    stream = BytesIO()
    pq.write_table(pa.Table.from_pylist([dict(zip(("name", "day", "why"), row, strict=True)) for row in rows]), stream)
    return stream.getvalue()


WROTE = "On 2 March 2020 at 10:00, Ines Kroll wrote:"
OTTOS_MAIL = mail("o", OTTO, PIA, "The van is booked.")
PATIENT = {"resourceType": "Patient", "id": "p1", "name": [{"given": ["Ines"], "family": "Kroll"}]}
CONSENT = {"resourceType": "Consent", "id": "zqconsent", "status": "active", "patient": {"reference": "Patient/p1"}}
OBSERVATION = {"resourceType": "Observation", "id": "o1", "subject": {"reference": "Patient/p2"}}
VISITS = [("Ines Kroll", "2020-01-01", "zqmumps"), ("Otto Lind", "never", "gout")]
FILES = {
    "twins/numbers.jsonl": lines(note("n", "Seen.", about="Ines Kroll", about_id={"has_mrn": "7654321"})),
    "rows/about.csv": "about,finding\nInes Kroll,zqasthma\nOtto Lind,gout\n",
    "rows/parts.csv": "First name,Last name,finding\nInes,Kroll,zqacne\n",
    "twins/namesake.csv": "name,mrn,finding\nInes Kroll,1112223,a namesake's cough\n",
    "rows/nurse.csv": "mrn,nurse,finding\n555,Ines Kroll,another's rash\n",
    "rota/rota.csv": "slot,worker,remark\nearly,Ines Kroll,off sick\n",
    "unread/a.jsonl": lines(note("n", "Seen.", about="Ines Kroll"), {"content": "Ines Kroll: zqflu", "oops": 1}),
    "unread/b.jsonl": lines(note("m", "Fine.")) + OTHERS_LINES,
    "unread/c.csv": OTHERS_ROWS.replace("\n", "\n556,well,Pia Holt\n557,well,Pia Holt\n", 1),
    "mail/1.eml": mail("zqid", HER, PIA, "zqforward", attached=OTTOS_MAIL).as_bytes(),
    "mail/2.eml": OTTOS_MAIL.as_bytes(),
    "mail/3.eml": mail("s", OTTO, PIA, "Ines Kroll has zqshingles.").as_bytes(),
    "mail/4.eml": mail(
        "b", PIA, HER + ", " + OTTO, f"{WROTE}\n| zqbar\n|\n| zqbar\n\nAgreed.", is_reply=True
    ).as_bytes(),
    "mail/5.eml": mail("e", PIA, OTTO, f"{WROTE}\n> zqbar", is_reply=True).as_bytes(),
    "fhir/first.json": bundle({"resource": PATIENT}, {"resource": CONSENT}),
    "lab/Observation.ndjson": lines(OBSERVATION) + '{"resourceType": "Obs\n',
    "visits/visits.parquet": visits(*VISITS),
}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    config = CONFIG + "".join(f'[sources.{name}]\nnamespace = "{name}"\n' for name in (*SOURCES, "lab"))
    clinic = Clinic(tmp_path_factory.mktemp("rows"), config)
    for name, content in FILES.items():
        hand_over(clinic, name, content)
    clinic.build()
    hand_over(clinic, "fhir/second.json", bundle({"request": {"method": "DELETE", "url": "Consent/zqconsent"}}))
    for name in (*SOURCES, "visits"):
        who = "has_mrn=7654321" if name == "twins" else "Ines Kroll"
        file_request(clinic.store.folder, Request(subject=who, namespace=name, operator=name), confirmed=True)
    clinic.build()
    hand_over(clinic, "visits/again.parquet", visits(*VISITS, ("Pia Holt", "soon", "a sprain")))
    clinic.build()
    clinic.outcomes = {receipt.operator: receipt.outcome for receipt in clinic.graph.receipts()}
    return clinic


def contents(clinic, namespace):
    return {text.strip() for (text,) in clinic.sql("SELECT content FROM episodes WHERE namespace = ?", namespace)}


def test_nothing_of_hers_is_left(clinic):
    words = ("zqasthma", "zqacne", "zqflu", "zqforward", "zqshingles", "zqmumps", "zqconsent", "zqbar", "zqid")
    assert [word for word in words if find_text(clinic.store.folder, word)] == []


def test_a_row_is_whose_its_labels_say(clinic):
    assert contents(clinic, "rows") == {
        "about: Otto Lind\nfinding: gout",
        "mrn: 555\n[redacted]\nfinding: another's rash",
    }
    assert contents(clinic, "twins") == {"name: Ines Kroll\nmrn: 1112223\nfinding: a namesake's cough"}


def test_a_row_that_no_label_gives_to_anyone_is_cut_and_listed(clinic):
    assert contents(clinic, "rota") == {"slot: early\n[redacted]\nremark: off sick"}
    assert clinic.outcomes["rota"] == "erased, some left"


def test_an_unread_record_with_anothers_number_or_speaker_is_left_and_listed(clinic):
    rejected = clinic.data / "rejected" / "unread"
    assert (rejected / "b.jsonl").read_text() == OTHERS_LINES
    assert "555,nut allergy" in (rejected / "c.csv").read_text()
    assert clinic.outcomes["unread"] == "erased, some left"


def test_anothers_mail_stays_though_she_forwarded_it_or_it_has_no_word_left(clinic):
    assert contents(clinic, "mail") == {"The van is booked.", "[redacted]", "Agreed."}


def test_a_rejected_parquet_file_loses_her_row_and_no_other(clinic):
    rejected = clinic.data / "rejected" / "visits"
    assert pq.read_table(rejected / "visits.parquet")["why"].to_pylist() == ["gout"]
    assert pq.read_table(rejected / "again.parquet")["why"].to_pylist() == ["gout", "a sprain"]


def test_lines_that_were_skipped_are_set_aside_with_the_bad_ones(clinic):
    assert (clinic.data / "rejected/lab/Observation.ndjson").read_text() == FILES["lab/Observation.ndjson"]
