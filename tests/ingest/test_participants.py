import json
from email.message import EmailMessage

import pytest

from citegraph.ingest import IngestOptions, ingest
from citegraph.read import mime
from citegraph.store.manifest import Manifest
from tests.erase.namespaces import hand_over

FORWARD = """See the scan.

---------- Forwarded message ---------
From: Ida Roy <ida@example.org>
Date: Mon, 2 Mar 2026 09:00:00 +0000
Subject: My knee
To: Tom Ward <tom@example.org>

It still hurts.
"""
EXPECTED = {
    "Subject: Result\n\nIt is benign.": ["cc Lee, Ann", "to Ida Roy"],
    "Histology.": ["cc Lee, Ann", "owner Tom Ward", "to Ida Roy"],
    "See the scan.": ["cc Lee, Ann", "to Otto Berg"],
    "Subject: My knee\n\nIt still hurts.": ["owner Ida Roy", "to Tom Ward"],
    "A torn ligament.": ["owner Ida Roy", "to Tom Ward"],
    "Lunch?": ["member Ida Roy", "member Tom Ward"],
    "Gladly.": ["member Ida Roy", "member Tom Ward"],
    "Be brief.": ["user Ida Roy"],
    "Rest it.": ["user Ida Roy"],
}


def mail(subject, to, body, attached):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Tom Ward <tom@example.org>", to, subject
    message["Cc"], message["Message-ID"] = '"Lee, Ann" <ann@example.org>', f"<{len(body)}@example.org>"
    message.set_content(body)
    message.add_attachment(attached, filename="report.txt")
    return message.as_string()


def exports():
    turns = [("system", None, "Be brief."), ("user", "Ida Roy", "My knee hurts."), ("assistant", None, "Rest it.")]
    day = [{"type": "message", "ts": n, "user": f"U{n}", "text": text} for n, text in ((1, "Lunch?"), (2, "Gladly."))]
    return {
        "result.eml": mail("Result", "Ida Roy <ida@example.org>", "It is benign.", "Histology."),
        "forward.eml": mail("Fwd: My knee", "Otto Berg <otto@example.org>", FORWARD, "A torn ligament."),
        "chat.json": json.dumps([{"role": role, "name": name, "content": text} for role, name, text in turns]),
        "users.json": json.dumps([{"id": "U1", "real_name": "Ida Roy"}, {"id": "U2", "real_name": "Tom Ward"}]),
        "dms.json": json.dumps([{"id": "D01", "members": ["U1", "U2"]}]),
        "D01/2026-03-02.json": json.dumps(day),
    }


def participants(clinic):
    with clinic.store.session() as session:
        rows = session.rows("SELECT content, participants FROM stored_episodes WHERE participants IS NOT NULL")
    return {row["content"].strip(): sorted(f"{p['role']} {p['name']}" for p in row["participants"]) for row in rows}


def as_format_1(clinic):
    with clinic.store.session() as session:
        session.replace("stored_episodes", "SELECT * REPLACE (NULL AS participants) FROM stored_episodes")
        session.manifest.format_version = 1
    assert Manifest.load(clinic.store.folder.manifest).format_version == 1


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ('Lee, Ann <a@x.org>, "b@x.org, Bo" <b@x.org>', ["Lee, Ann", "b@x.org, Bo"]),
        ("Ann Lee; Bo Kim [mailto:b@x.org]", ["Ann Lee", "Bo Kim"]),
        ("Ward 4: a@x.org (Lee, Ann), b@x.org;", ["Lee, Ann", "b@x.org"]),
        ("=?utf-8?q?S=C3=B8ren?= <s@x.org>", ["Søren"]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_a_line_of_recipients(line, names):
    assert [each.name for each in mime.participants("to", line)] == names


def test_readers_record_participants_and_a_file_read_after_the_upgrade_fills_them_in(clinic):
    (clinic.files / "D01").mkdir()
    for name, text in exports().items():
        (clinic.files / name).write_text(text)
    ingest(clinic.store, IngestOptions([clinic.files]))
    assert participants(clinic) == EXPECTED

    as_format_1(clinic)
    ingest(clinic.store)
    derived = participants(clinic)
    assert (derived["A torn ligament."], derived["Histology."]) == (["owner Ida Roy"], ["owner Tom Ward"])
    assert all(derived[text] == EXPECTED[text] for text in ("Lunch?", "Be brief.", "Rest it."))
    report = ingest(clinic.store, IngestOptions([clinic.files]))
    assert (report.new, report.revised, participants(clinic)) == (0, 0, EXPECTED)


def test_the_upgrade_reads_recipients_from_kept_mail(clinic):
    text = exports()["result.eml"]
    hand_over(clinic, "mail/result.eml", text)
    ingest(clinic.store)
    before = participants(clinic)
    # Format 1 kept every file from the inbox, whole.
    with clinic.store.session() as session:
        session.replace("file_episodes", "SELECT 'kept' AS file_id, episode_id FROM stored_episodes")
    (clinic.store.folder.originals / "kept.eml").write_text(text)
    as_format_1(clinic)
    ingest(clinic.store)
    assert participants(clinic) == before != {}


def test_a_further_copy_adds_its_recipients_and_is_no_revision(clinic):
    copies = [{"content": "Hi.", "participants": [{"role": "to", "name": name}]} for name in ("Ann", "Bo")]
    reports = [ingest(clinic.store, IngestOptions([clinic.write(copy)])) for copy in copies]
    assert (reports[1].unchanged, participants(clinic)) == (1, {"Hi.": ["to Ann", "to Bo"]})
