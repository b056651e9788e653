from email.message import EmailMessage

from citegraph.erase.holds import place_hold
from citegraph.erase.scan import find_text


def test_a_mail_takes_its_attachments_and_leaves_its_neighbours(clinic):
    for name in ("quillfeather", "tarnwick"):
        message = EmailMessage()
        message["From"], message["Message-ID"] = "a@example.org", f"<{name[0]}@example.org>"
        message.set_content(f"See the file, part {name[0]}.")
        message.add_attachment(f"All about {name}.", filename="notes.txt")
        (clinic.files / f"{name[0]}.eml").write_bytes(bytes(message))
    clinic.build(paths=[clinic.files])
    [(mail,)] = clinic.sql("SELECT episode_id FROM episodes WHERE content LIKE '%part q%'")
    assert clinic.erase(episodes=[mail]).counts["episodes"] == 2
    assert (find_text(clinic.store.folder, "quillfeather"), clinic.sql("SELECT count(*) FROM episodes")) == ([], [(2,)])


def test_a_hold_by_identifier_keeps_a_record_that_arrives_expired(clinic):
    clinic.configure("[sources.default]\nretain_days = 30")
    note = {"about": "Ada Finch", "about_id": {"has_mrn": "17"}, "triples": []}
    clinic.build(note | {"content": "New."})
    place_hold(clinic.store, subject="has_mrn=17")
    old = note | {"content": "Old.", "occurred_at": "2000-01-01"}
    report = clinic.build(old, old | {"about_id": {"has_mrn": "52"}})
    assert (report.new, report.expired, clinic.erasure.held) == (1, 1, 1)
