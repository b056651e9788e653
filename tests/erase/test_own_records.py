"""Whose record is whose: a person's own, another's that names them, or one that may be either's."""

import json
from email.message import EmailMessage

import pytest

from citegraph.erase.holds import find_held, place_hold
from citegraph.erase.selection import find_person
from tests.erase.namespaces import note
from tests.support import Clinic, episode, triple

HER, OTTO, PIA = "Ines Kroll <kestrel@example.org>", "Otto Lind <otto@example.org>", "Pia Holt <pia@example.org>"
FORWARD = (
    f"See below.\n\n---------- Forwarded message ---------\nFrom: {HER}\nSubject: Results\nTo: {OTTO}\n\nAttached."
)


def mail(sender, to, text, cc=None, attached=None, subject="Hello"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    if cc:
        message["Cc"] = cc
    message.set_content(text)
    if attached:
        message.add_attachment(attached, filename="scan.txt")
    return message.as_string()


def chat(name, asked, answer):
    turns = [{"role": "user", "name": name, "content": asked}, {"role": "assistant", "content": answer}]
    return json.dumps({"messages": turns})


FILES = {
    "from.eml": mail(HER, OTTO, "own: from her"),
    "to.eml": mail(OTTO, "kestrel@example.org", "own: to her alone", attached="own: attached for her"),
    "both.eml": mail(OTTO, HER, "named: to her and another", cc=PIA),
    "namesake.eml": mail(OTTO, "Ines Kroll <ik@elsewhere.example>", "either: at another address"),
    "forward.eml": mail(OTTO, PIA, FORWARD, attached="own: her attachment", subject="Fwd: Results"),
    "other.eml": mail(OTTO, PIA, "not hers", attached="not hers either"),
    "chats.jsonl": chat("Ines Kroll", "own: asked", "own: answered") + "\n" + chat("Pia Holt", "not hers", "nor this"),
    "chart.txt": "Clinic note\nPatient: KROLL, Ines\n\nown: by its head",
    "letter.txt": "Dear Ines Kroll,\n\nown: a letter",
    "son.txt": "Patient: Ines Kroll's son\n\nnamed: her son's",
    "round.txt": "Patient: Ines Kroll\nWell.\n\nPatient: Pia Holt\nnamed: a list of patients",
    "referred.txt": "Patient: Pia Holt\nReferred by Ines Kroll\n\nnamed: another's chart",
    "ines_kroll.txt": "own: by its file",
    "Ines Kroll/labs/march.txt": "own: by its folder",
    "Ines Kroll/board.md": "# Board\n\nPresent: Otto Lind, Pia Holt\n\npath: minutes in her folder",
    "team.md": "# Team\n\n## Present\n\n* Ines Kroll @zephyr9\n* Otto Lind\n\nnamed: minutes. Ines agreed.",
    "handle.txt": "named: by her handle, @zephyr9",
}
RECORDS = [
    note("about", "own: about her", about="Ines Kroll", speaker="Otto Lind"),
    episode("mention", None, triple("Otto Lind", "married_to", "Ines Kroll"), content="named: by a triple"),
    note("tag", "named: by a tag", tags={"owner": "ines.kroll"}),
    note("lone", "either: Ines rang"),
    note("spoke", "own: in a channel", speaker="Ines Kroll", thread="t"),
    note("reply", "named: thanks, Ines", speaker="Otto Lind", thread="t"),
    note("two 1", "own: in another", speaker="Ines Kroll", thread="u"),
    note("two 2", "not hers", speaker="Ines Marr", thread="u"),
    note("two 3", "either: thanks, Ines", speaker="Otto Lind", thread="u"),
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("whose"))
    for name, text in FILES.items():
        (clinic.files / name).parent.mkdir(parents=True, exist_ok=True)
        (clinic.files / name).write_text(text)
    clinic.build(*RECORDS, paths=[clinic.files / name for name in FILES])
    place_hold(clinic.store, subject="Ines Kroll")
    with clinic.store.session(rehearsal=True) as session:
        contents = dict(session.db.execute("SELECT episode_id, content FROM stored_episodes").fetchall())
        return contents, find_person(session, "Ines Kroll", None).findings, find_held(session).episodes


def labelled(contents, *labels):
    return {text for text in contents.values() if any(label in text for label in labels)}


def test_their_own_records_are_known_by_structure(found):
    contents, findings, _ = found
    assert {contents[each] for each in findings.own} == labelled(contents, "own:", "Attached.")


def test_a_mention_makes_a_record_anothers_that_names_them(found):
    contents, findings, _ = found
    assert {contents[each] for each in findings.named} == labelled(contents, "named:")
    words = {contents[each][start:end] for each, spans in findings.named.items() for start, end in spans}
    assert words == {"Ines Kroll", "Ines", "@zephyr9"}


def test_what_may_be_a_namesakes_is_listed(found):
    contents, findings, _ = found
    assert {contents[each] for each in findings.either} == labelled(contents, "either:")


def test_a_hold_covers_all_that_an_erasure_would_take_or_cut(found):
    contents, _, held = found
    assert {contents[each] for each in held} == labelled(contents, "own:", "Attached.", "named:", "either:", "path:")
