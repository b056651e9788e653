"""The commands, each in a process of its own, with the embeddings coming from a server."""

import json

from tests.support import episode, triple


def test_a_build_takes_its_vectors_from_a_server_and_search_uses_them(clinic, server, monkeypatch):
    monkeypatch.setenv("EMBEDDING_KEY", "made-up")
    clinic.configure(server.section + 'api_key_env = "EMBEDDING_KEY"')
    job = episode("job", "2024-01-01", triple("Ida Roe", "works_as", "doctor"), content="Ida Roe is a doctor.")
    home = episode("home", "2024-01-02", triple("Sam Orr", "lives_in", "Derby"), content="Sam Orr lives in Derby.")

    built = clinic.run("build", clinic.write(job, home))
    assert (built.returncode, "no vector" in built.stderr) == (0, False), built.stderr
    embedded = [text for request in server.requests for text in request.inputs]
    assert {"Ida Roe is a doctor.", "Ida Roe works as doctor", "Derby"} <= set(embedded)
    assert clinic.sql("SELECT count(*) FROM search_vectors") == [(len(embedded),)]

    # No record has this word: only the server knows what it means.
    found = clinic.run("search", "physician", "--json")
    best = json.loads(found.stdout)[0]
    assert (best["statement"], "vector" in best["found_by"]) == ("Ida Roe works as doctor", True)
    assert server.requests[-1].inputs == ["physician"]
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer made-up"}
