import pytest

from citegraph import CitegraphError
from citegraph.core.config import load_config
from citegraph.erase.scan import find_text
from citegraph.models.embedding import load_model
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.query.search import KINDS
from tests.model_server import Response, error
from tests.support import NO_VECTORS, episode, triple

DOCTOR = episode("job", "2024-01-01", triple("Ida Roe", "works_as", "doctor"), content="Ida Roe is a doctor.")
PET = episode("pet", "2024-02-01", triple("Ida Roe", "owns", "Thistlewick"), content="Her newt is Thistlewick.")


def sent(server):
    texts = [text for request in server.requests for text in request.inputs]
    server.requests.clear()
    return texts


def stored(clinic):
    with clinic.store.session() as session:
        return session.column("SELECT vector FROM vectors ORDER BY ALL")


def test_the_default_model_finds_by_meaning(clinic):
    clinic.configure("[search]\n")
    clinic.build(DOCTOR, PET)
    (best, *_) = clinic.graph.search("amphibian pets", "episodes")
    assert (best.id, "vector" in best.found_by, "bm25" in best.found_by) == ("pet", True, False)


def test_a_server_embeds_each_text_once_and_each_kind_is_found(clinic, server):
    clinic.build(DOCTOR, {**DOCTOR, "id": "copy"})
    assert sorted(sent(server)) == ["Ida Roe", "Ida Roe is a doctor.", "Ida Roe works as doctor", "doctor"]
    embed_new_texts(clinic.store)
    assert sent(server) == []
    clinic.build(PET)
    assert sorted(sent(server)) == ["Her newt is Thistlewick.", "Ida Roe owns Thistlewick", "Thistlewick"]
    for over in KINDS:
        assert "doctor" in clinic.graph.search("physician", over, routes=["vector"])[0].text
    assert clinic.graph.search("physician", routes=["vector"], predicate="owns") == []


def test_only_the_search_section_sends_text_and_only_the_key_that_it_names(clinic, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another")
    monkeypatch.setenv("EMBEDDING_KEY", "meant-for-this")
    clinic.build(DOCTOR)
    graph = clinic.graph
    clinic.configure(server.section + 'api_key_env = "EMBEDDING_KEY"')
    graph.search("doctor")
    clinic.configure(server.config() + NO_VECTORS)
    graph.search("doctor")
    assert [request.headers.get("authorization") for request in server.requests] == [None, "Bearer meant-for-this"]


def test_erasure_takes_vectors_and_postings_even_from_a_running_reader(clinic, server):
    clinic.build(DOCTOR)
    without = stored(clinic), clinic.sql("FROM search_postings")
    clinic.build(PET)
    graph = clinic.graph
    assert all(graph.search("Thistlewick", over) for over in KINDS * 3)
    sent(server)
    clinic.erase(episodes=["pet"])
    assert sent(server) == []
    assert (stored(clinic), clinic.sql("FROM search_postings")) == without
    assert not find_text(clinic.store.folder, "thistlewick")
    assert "Thistlewick" not in repr([graph.search("Ida Thistlewick newt", over) for over in KINDS * 3])


def test_namespaces_share_no_vector_and_erasure_reaches_those_turned_off(clinic, server):
    clinic.build({**DOCTOR, "namespace": "north"}, {**DOCTOR, "namespace": "south"})
    assert len(stored(clinic)) == 8
    clinic.configure(NO_VECTORS)
    clinic.erase(episodes=["job"], namespace="north")
    assert (len(stored(clinic)), clinic.sql("FROM search_vectors")) == (4, [])


def test_a_text_erased_while_it_is_embedded_leaves_no_vector(clinic, server):
    clinic.configure(NO_VECTORS)
    clinic.build(DOCTOR, PET)
    clinic.configure(server.section)
    embed = server.handler
    server.handler = lambda request: clinic.erase(episodes=["pet"]) and embed(request)
    assert embed_new_texts(clinic.store) == []
    assert len(stored(clinic)) == 4


def test_vectors_of_two_models_never_mix(clinic, server):
    clinic.build(DOCTOR)
    clinic.configure(server.section.replace('"words"', '"other"'))
    assert clinic.graph.search("physician") == []
    sent(server)
    clinic.build()
    assert (len(sent(server)), len(stored(clinic))) == (4, 4)

    embed = server.handler
    server.handler = lambda request: embed(request, size=256)
    assert clinic.graph.search("physician") == []
    clinic.build(PET)
    assert [len(vector) for vector in stored(clinic)] == [512] * 7


@pytest.mark.parametrize(
    "reply", [Response("<html>"), Response({"data": []}), [[1.0]], [[0.0], [0.0]], [[1.0], [1.0, 2.0]]]
)
def test_a_reply_that_is_not_one_vector_a_text_is_refused(clinic, server, reply):
    server.handler = lambda _: reply
    with pytest.raises(CitegraphError, match="not one vector a text"):
        load_model(clinic.store.config.search, building=True)(["one", "other"])


def test_a_failing_server_gives_a_warning_and_the_next_build_catches_up(clinic, server):
    embed, server.handler = server.handler, lambda _: error(400, "Can't embed Thistlewick")
    clinic.build(PET)
    (warning,) = embed_new_texts(clinic.store)
    assert "embedding server failed" in warning and "Thistlewick" not in warning
    assert clinic.graph.search("newt", "episodes")[0].id == "pet"
    server.handler = embed
    assert (embed_new_texts(clinic.store), len(stored(clinic))) == ([], 4)


def test_a_missing_model_loses_no_vector_and_search_goes_on(clinic, server):
    clinic.build(DOCTOR)
    clinic.configure(f'[search]\nmodel = "{clinic.files}"')
    (warning,) = embed_new_texts(clinic.store)
    assert "has no tokenizer.json" in warning
    assert len(stored(clinic)) == 4
    assert clinic.graph.search("doctor")[0].object == "doctor"


@pytest.mark.parametrize(
    ("section", "cause"),
    [('base_url = "http://localhost/v1"', "needs model"), ('model = "m"\napi_key_env = "sk-1"', "not the key")],
)
def test_a_half_named_server_is_refused(clinic, section, cause):
    clinic.configure(f"[search]\n{section}")
    with pytest.raises(CitegraphError, match=cause):
        load_config(clinic.data)
