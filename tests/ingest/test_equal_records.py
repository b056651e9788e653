"""Records that only have an id or a text in common."""

from email.message import EmailMessage

import pytest

from citegraph.ingest import IngestOptions, ingest
from tests.ingest.test_ingest import drop
from tests.support import triple


def about(name, mrn=None):
    return {"about": name, "about_id": mrn and {"has_mrn": mrn}}


def note(party, text="Seen today.", **more):
    return {"id": "1", "content": text, "triples": [], **party, **more}


def stored(clinic, query):
    with clinic.store.session() as session:
        return session.db.execute(query).fetchall()


def read(clinic, *records):
    return ingest(clinic.store, IngestOptions([clinic.write(*records)]))


# Two parties, and how many records they make.
PAIRS = {
    "two patients": (about("Una Bell"), about("Rob Kerr"), 2),
    "namesakes": (about("Una Bell", "4"), about("Una Bell", "9"), 2),
    "numbers only": (about(None, "4"), about(None, "9"), 2),
    "two speakers": ({"speaker": "Una Bell"}, {"speaker": "Rob Kerr"}, 2),
    "one doctor": (about("Una Bell") | {"speaker": "Dr Oak"}, about("Rob Kerr") | {"speaker": "Dr Oak"}, 2),
    "subjects": (*({"triples": [triple(name, "likes", "tea")]} for name in ("Una Bell", "Rob Kerr")), 2),
    "a corrected spelling": (about("Una Bel", "4"), about("Una Bell", "4"), 1),
    "a number added": (about("BELL, Una"), about("Una Bell", "4"), 1),
    "another doctor": (about("Una Bell") | {"speaker": "Dr Oak"}, about("Una Bell") | {"speaker": "Dr Elm"}, 1),
    "nobody named": ({}, about("Una Bell"), 1),
}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("together", [True, False])
def test_a_revision_is_about_the_same_person(clinic, order, together):
    files = [
        clinic.write(*(note(pair[n], f"Note {n}.", namespace=case) for case, pair in PAIRS.items())) for n in order
    ]
    reports = [ingest(clinic.store, IngestOptions(paths)) for paths in ([files] if together else zip(files))]
    expected = {case: pair[2] for case, pair in PAIRS.items()}
    assert dict(stored(clinic, "SELECT namespace, count(*) FROM episodes GROUP BY ALL")) == expected
    assert len(reports[-1].clashes) == list(expected.values()).count(2)
    again = read(clinic, *(note(pair[order[1]], f"Note {order[1]}.", namespace=case) for case, pair in PAIRS.items()))
    assert (again.unchanged, again.clashes) == (len(PAIRS), [])


@pytest.mark.parametrize(("gone", "kept"), [("4", "9"), ("9", "4")])
def test_erasing_one_neither_takes_nor_bars_the_other(clinic, gone, kept):
    people = {"4": about("Una Bell", "4"), "9": about("Rob Kerr", "9")}
    clinic.build(*(note(party) for party in people.values()))
    refusal = clinic.cli("erase", "--episode", "1", "--yes")
    assert (refusal.exit_code != 0, "2 records have the id" in refusal.output) == (True, True)
    clinic.erase(subject=people[gone]["about"])
    report = read(
        clinic,
        note(about("Respelt", gone), "Seen again."),
        note(people[gone], id="renamed"),
        note(people[kept], "Seen again."),
        note(about(people[gone]["about"], "77")),
    )
    assert (report.barred, report.revised, report.new) == (2, 1, 1)
    assert stored(clinic, "SELECT about_id['has_mrn'] FROM episodes ORDER BY position") == [(kept,), ("77",)]


def test_two_senders_with_one_message_id_keep_their_own_attachments(clinic):
    for name in ("Una Bell", "Rob Kerr"):
        mail = EmailMessage()
        mail["From"], mail["Message-ID"] = f"{name} <{name[:3]}@example.org>", "<1@localhost>"
        mail.set_content("Attached.")
        mail.add_attachment(f"Form {name[0]}.", filename="form.txt")
        drop(clinic, f"mail/{name[0]}.eml", mail.as_string())
    report = clinic.build()
    assert (report.new, len(report.clashes)) == (4, 1)
    clinic.erase(episodes=[clinic.sql("SELECT episode_id FROM episodes WHERE speaker = 'Rob Kerr'")[0][0]])
    left = clinic.sql("SELECT speaker, content[:6] FROM episodes ORDER BY position")
    assert left == [("Una Bell", "Attach"), (None, "Form U")]


def test_equal_documents_in_two_inbox_folders_are_two(clinic):
    for new in (2, 0):
        for name in ("Una Bell", "Rob Kerr"):
            drop(clinic, f"lab/{name}/result.txt", "Negative.")
        assert ingest(clinic.store).new == new


def test_a_document_stored_under_its_bare_digest_is_not_stored_again(clinic, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr("citegraph.ingest.staging.Staging._inbox_document_id", lambda *_: None)
        drop(clinic, "lab/Una Bell/result.txt", "Negative.")
        ingest(clinic.store)
    for name in ("Rob Kerr", "Una Bell"):
        drop(clinic, f"lab/{name}/result.txt", "Negative.")
    report = ingest(clinic.store)
    assert (report.new, report.unchanged) == (1, 1)


def test_equal_rows_are_as_many_episodes_however_often_they_are_read(clinic):
    path = clinic.files / "doses.csv"
    for rows, new in ((1, 1), (3, 2), (3, 0)):
        path.write_text("name,dose\n" + "Una Bell,5 mg\n" * rows + "\n" * (new == 0))
        assert ingest(clinic.store, IngestOptions([path])).new == new
    assert stored(clinic, "SELECT count(DISTINCT id) FROM episodes") == [(3,)]
