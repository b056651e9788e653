"""A thread that a reader names tells nothing of the text or the mail that it was named after."""

import pytest

from citegraph.ingest import ingest, record_ids
from citegraph.store.migration import UNDECLARED_IN_DAGSTER
from tests.erase.namespaces import hand_over, lines, note

TRANSCRIPT = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Speaker 1>Hello.\n\n00:03.000 --> 00:04.000\n<v Speaker 2>Hi.\n"
FILES = {
    "ward/first.eml": "From: una@example.org\nMessage-ID: <first@example.org>\nSubject: Rota\n\nIt is up.\n",
    "ward/call.vtt": TRANSCRIPT,
    "ward/notes.jsonl": lines(note("n", "Seen.", thread="visit-4")),
}
REPLY = (
    "From: rob@example.org\nMessage-ID: <r@example.org>\nReferences: <first@example.org>\nSubject: Re: Rota\n\nGood.\n"
)


def read(clinic, files):
    for name, content in files.items():
        hand_over(clinic, name, content)
    return ingest(clinic.store)


def test_threads_are_keyed_by_the_upgrade_and_still_join(clinic):
    with pytest.MonkeyPatch.context() as released:
        released.setattr(
            record_ids,
            "_STAGED",
            record_ids._STAGED.replace("with_keyed_threads", "").replace("(numbered_rows)", "numbered_rows"),
        )
        read(clinic, FILES)
    with clinic.store.session() as session:
        unkeyed = session.column("SELECT DISTINCT thread FROM episodes WHERE id <> 'n'")
        session.replace("stored_episodes", "SELECT * REPLACE ('Una_Bell/2026-03-01' AS partition) FROM stored_episodes")
        session.manifest.format_version = 1
    assert "first@example.org" in unkeyed

    report = read(clinic, FILES | {"ward/reply.eml": REPLY, "other/call.vtt": TRANSCRIPT})
    assert (report.new, report.unchanged, report.revised) == (3, 4, 0)
    with clinic.store.session() as session:
        threads = dict(session.db.execute("SELECT thread, count(*) FROM episodes GROUP BY ALL").fetchall())
        rows = session.column("SELECT episodes::VARCHAR FROM episodes WHERE id <> 'first@example.org'")
        assert session.manifest.state[UNDECLARED_IN_DAGSTER]
    assert (threads["visit-4"], sorted(threads.values())) == (1, [1, 2, 4])
    assert [text for text in (*unkeyed, "Una_Bell") if text in "".join(rows)] == []
