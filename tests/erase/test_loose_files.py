"""What lies outside the tables: the inbox, kept originals, `rejected/`, file names and the queue."""

import gzip
from email.message import EmailMessage

import pytest

from citegraph.erase.holds import place_hold, release_hold
from citegraph.erase.plan import plan
from citegraph.erase.requests import Request, file_request, queued_requests
from citegraph.erase.scan import find_text
from citegraph.erase.selection import select
from citegraph.store.rejected import rejected_files
from tests.erase.namespaces import hand_over, left, lines, note
from tests.support import Clinic

SOUTHERN = '{"namespace": "south", "content": "Wren Askew of the south\n'


def mail(id, text, **headers):
    message = EmailMessage()
    for name, value in {"From": "pia@example.org", "Message-ID": f"<{id}>", "Subject": "Re: Rota", **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(text, cte="base64")
    return bytes(message)


def originals(clinic):
    return [path.read_bytes() for path in clinic.store.folder.originals.iterdir()]


def rejected(clinic, name):
    return (clinic.data / "rejected" / "ward" / name).read_text()


@pytest.fixture(scope="module")
def erased(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("loose"))
    for name, content in {
        "wren_askew.txt": "Slept well.",
        "scan.xyz": b"\x00\x01 Wren Askew \x02",
        "old.jsonl.gz": gzip.compress(b"Wren Askew " * 50),
        "lines.jsonl": '{"content": "Wren Askew\n{"content": "Ivo Lund\n{"content": "Fine."}\n' + SOUTHERN,
        "south.jsonl": lines(note("s", "Wren Askew of the south is well.", namespace="south")),
        "copied.eml": mail("c", "Noted.", Cc="Wrén Askew <w@example.org>"),
        "first.eml": mail("1", "The quince jelly is spoilt."),
        "reply.eml": mail("2", "Pity.\n\n> The quince\n> jelly is spoilt.", In_Reply_To="<1>"),
        "again.eml": mail("3", "Indeed.\n\n> Pity.\n>> The quince jelly is spoilt.", In_Reply_To="<2>"),
        "apart.eml": mail("4", "Another matter."),
        "unwanted.bin": b"\x00 marzipan",
    }.items():
        hand_over(clinic, f"ward/{name}", content)
    clinic.shared = clinic.write(note("a", "Rounds done."), note("b", "Lights out."), name="from Wren Askew.jsonl")
    clinic.travel_to("2020-01-01")
    clinic.build(note("n", "Wren Askew came in."), paths=[clinic.shared])
    clinic.travel_to("2020-02-01")
    hand_over(clinic, "ward/new.jsonl", lines(note("w", "Wren Askew left."), note("p", "Pia left.")))
    folder = clinic.store.folder
    (folder.requests / "typo.json").write_text('{"subjct": "Wren Askew"}')
    file_request(folder, Request(episodes=["1"]))
    file_request(folder, Request(file="rejected/ward/unwanted.bin"))
    clinic.erase(subject="Wren Askew", namespace="default")
    return clinic


def test_a_person_goes_from_the_inbox_rejected_files_file_names_and_refused_requests(erased):
    found = set(find_text(erased.store.folder, "Askew"))
    assert found - set(find_text(erased.store.folder, "Askew of the south")) <= {"graph.duckdb"}
    assert erased.sql("SELECT namespace FROM episodes WHERE episodes::VARCHAR ILIKE '%askew%'") == [("south",)]
    assert left(erased, "default") >= {"a", "b", "c", "p"}
    assert erased.shared.exists()


def test_only_their_lines_go_and_only_in_their_namespace(erased):
    assert rejected(erased, "lines.jsonl") == '{"content": "Ivo Lund\n' + SOUTHERN
    assert left(erased, "south") == {"s"}


def test_losing_a_line_does_not_restart_a_file_s_retention(erased):
    assert {file.rejected_at.date().isoformat() for file in rejected_files(erased.store.folder)} == {"2020-01-01"}


def test_replies_stay_and_what_they_quote_of_an_erased_mail_goes(erased):
    assert left(erased, "default") & {"1", "2", "3", "4"} == {"2", "3", "4"}
    assert find_text(erased.store.folder, "quince jelly") == []


def test_a_rejected_file_can_be_erased_by_its_path(erased):
    assert find_text(erased.store.folder, "marzipan") == []


def test_a_namespace_takes_its_own_rejected_lines(erased):
    with erased.store.session(rehearsal=True) as session:
        cuts = select(session, Request(namespace="south")).files
    assert [(cut.path, cut.is_line) for cut in cuts] == [("rejected/ward/lines.jsonl", True)]


def test_a_file_that_has_not_been_read_yet_is_left_and_listed(erased):
    late = hand_over(erased, "ward/late.txt", "Pia left with Ivo Lund.")
    with erased.store.session() as session:
        selection = select(session, Request(subject="Ivo Lund", namespace="default"))
    late.unlink()
    assert selection.uncertain_files == ["inbox/ward/late.txt"]


def test_a_hold_keeps_a_person_s_files_and_its_release_takes_no_one_else_s_lines(clinic):
    hand_over(clinic, "ward/hers.md", "Wren Askew slept well.")
    hand_over(clinic, "ward/lines.jsonl", '{"content": "Wren Askew\n{"content": "Ivo Lund\n{"content": "Pia Holt\n')
    clinic.build()
    (clinic.data / "rejected" / "ward" / "beds.tsv").write_text("who\tbed\nWren Askew\t1\nIvo Lund\t2\n")
    hold, _ = place_hold(clinic.store, subject="Wren Askew")
    assert plan(clinic.store, Request(subject="Wren Askew"), with_preview=True).preview.files == []
    file_request(clinic.store.folder, Request(subject="Wren Askew"))
    assert clinic.erase(subject="Pia Holt").outcome == "erased"
    assert originals(clinic) == [b"Wren Askew slept well."]
    assert rejected(clinic, "lines.jsonl") == '{"content": "Wren Askew\n{"content": "Ivo Lund\n'

    release_hold(clinic.store, hold)
    clinic.build()
    assert find_text(clinic.store.folder, "Askew") == []
    assert rejected(clinic, "lines.jsonl") == '{"content": "Ivo Lund\n'
    assert rejected(clinic, "beds.tsv") == "who\tbed\nIvo Lund\t2\n"
    assert (queued_requests(clinic.store.folder), clinic.cli("requests").stdout) == ([], "No request is waiting.\n")
