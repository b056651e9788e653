"""A canary in every field, through the real commands: found before the erasure, and in no file after it."""

import json

from citegraph.erase.scan import find_text
from tests.erase.test_remains import archive
from tests.extract.oracle import asked, is_reading, proposal, verdicts
from tests.model_server import ModelServer, error
from tests.support import episode, triple

FIELDS = ("content", "id", "speaker", "thread", "about", "number", "tag", "source", "revision")
ELSEWHERE = ("filename", "foldername", "coined", "invented", "failed", "badline", "unreadable")
IN_A_ZIP = ("zipname", "membername", "zipped", "unreadablemember")
IN_ANOTHERS = ("sentence", "paragraph", "heading", "label", "recipient")
CANARY = {field: f"zq{field}xv" for field in FIELDS + ELSEWHERE + IN_A_ZIP + IN_ANOTHERS}


def model(request):
    if not is_reading(request):
        return verdicts(request)
    text = asked(request)["text"]
    if CANARY["failed"] in text:
        return f"I can't read {text}"
    hers = text.partition("\n")[0]
    kept = [proposal("Oda Brandt", CANARY["coined"], hers.split()[-1], hers)]
    kept += [proposal("Ivo Lund", "likes", "jam", "Ivo Lund likes jam")] if "jam" in text else []
    return {"triples": [*kept, proposal(CANARY["invented"], "likes", "tea", CANARY["invented"])]}


def test_no_canary_survives_and_no_model_is_called(clinic):
    record = {name: CANARY[name] for name in ("id", "speaker", "thread", "about", "source")}
    record |= {"about_id": {"has_mrn": CANARY["number"]}, "tags": {CANARY["tag"]: CANARY["tag"]}}
    minutes = {
        "content": f"Oda Brandt has {CANARY['sentence']}\nIt is {CANARY['paragraph']}.\n\nIvo Lund likes jam.",
        "sections": [{"start": 0, "label": f"Oda Brandt's {CANARY['heading']}"}],
        "tags": {"topic": f"Oda Brandt's {CANARY['label']}"},
        "participants": [
            {"role": "to", "name": "Oda Brandt", "ids": {"has_email": f"{CANARY['recipient']}@example.org"}},
            {"role": "to", "name": "Ivo Lund"},
        ],
    }
    lines = [
        json.dumps(record | {"content": f"Oda Brandt keeps {CANARY['revision']}"}),
        json.dumps(record | {"content": f"Oda Brandt keeps {CANARY['content']}"}),
        json.dumps({"content": f"Oda Brandt said {CANARY['failed']}"}),
        json.dumps({"content": f"Oda Brandt said {CANARY['badline']}", "occurred_at": CANARY["badline"]}),
    ]
    inbox = clinic.data / "inbox" / "ward" / CANARY["foldername"]
    inbox.mkdir(parents=True)
    (inbox / f"{CANARY['filename']}.jsonl").write_text("\n".join(lines))
    (inbox.parent / "minutes.jsonl").write_text(json.dumps(minutes))
    (inbox / "letter.pdf").write_text(f"%PDF-1.4 Oda Brandt {CANARY['unreadable']}")
    members = {f"{CANARY['membername']}.jsonl": json.dumps({"content": f"Oda Brandt keeps {CANARY['zipped']}"})}
    members["inner.zip"] = archive(**{"scan.pdf": f"%PDF-1.4 Oda Brandt {CANARY['unreadablemember']}"})
    (inbox.parent / f"{CANARY['zipname']}.zip").write_bytes(archive(**members))
    others = clinic.write(*(episode(f"n{n}", None, triple("Ivo Lund", "likes", f"tune {n}")) for n in range(101)))

    with ModelServer(model) as server:
        clinic.configure(server.config())
        assert clinic.run("build", others).returncode == 2
        assert [name for name, canary in CANARY.items() if not find_text(clinic.store.folder, canary)] == []
        assert clinic.sql("SELECT count(*) FROM topics WHERE 'Brandt' IN name AND 'zq' IN summary") == [(1,)]
        assert clinic.cli("verify", "--absent", CANARY["content"]).exit_code == 2

        server.handler, calls = lambda request: error(500), len(server.requests)
        hundred = [word for n in range(100) for word in ("--episode", f"n{n}")]
        # This record is about someone else, so erasing her only redacts it.
        assert clinic.cli("requests", "add", *hundred, "--episode", CANARY["id"]).exit_code == 0
        erased = clinic.run("erase", "--subject", "Oda Brandt", "--yes", "--reference", "T-7")
        assert (erased.returncode, len(server.requests)) == (0, calls), erased.stderr

    assert "T-7" in erased.stdout
    absent = [word for text in (*CANARY.values(), "Brandt") for word in ("--absent", text)]
    verified = clinic.cli("verify", *absent)
    assert verified.exit_code == 0, verified.stdout
    statements = clinic.sql("SELECT statement FROM facts ORDER BY 1")
    assert statements == [("Ivo Lund likes jam",), ("Ivo Lund likes tune 100",)]
    assert clinic.sql("SELECT count(*), count(DISTINCT issued_at) FROM receipts") == [(2, 1)]
