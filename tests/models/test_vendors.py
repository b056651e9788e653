"""Extraction and embedding against imitations of each vendor, through the real client."""

import pytest

from citegraph.core.config.search import SearchConfig
from citegraph.models.embedding import load_model
from citegraph.models.encoder import ModelUnavailableError
from citegraph.models.errors import ExtractorUnavailableError, FlaggedError, RequestError, TooLongError
from tests import vendors
from tests.extract.oracle import asked, is_reading, notes, oracle, run, statuses
from tests.model_server import ModelServer, Response, completion, embeddings, error
from tests.models.test_chat import SECRET, ask


@pytest.fixture
def server(clinic):
    with ModelServer(oracle) as running:
        clinic.configure(running.config())
        yield running


def choice(**fields):
    return Response({"choices": [fields]}, 200, {"retry-after-ms": "1"})


@pytest.mark.parametrize(
    ("vendor", "refused", "store", "form"),
    [
        (lambda model: model, 0, False, "json_schema"),
        (vendors.gemini, 1, None, "json_schema"),
        (vendors.mistral, 1, None, "json_schema"),
        (vendors.only_json_object, 1, False, "json_object"),
        (vendors.no_response_format, 2, False, None),
        (lambda model: vendors.mistral(vendors.only_json_object(model)), 2, None, "json_object"),
    ],
)
def test_a_request_gives_up_only_what_the_server_refuses_and_learns_that_once(
    clinic, server, vendor, refused, store, form
):
    server.handler = vendor(oracle)
    report = run(clinic, *notes(5))
    assert (report.triples, report.stopped, len(server.requests) - report.calls) == (5, None, refused)
    bodies = [request.body for request in server.requests[refused:]]
    assert {(body.get("store"), body.get("response_format", {}).get("type")) for body in bodies} == {(store, form)}


def test_an_error_that_quotes_the_word_store_costs_later_calls_nothing(clinic, server):
    clinic.configure(server.config("concurrency = 1"))
    server.handler = lambda r: error(400, f"Can't read {r.text}") if "corner" in r.text else oracle(r)
    assert run(clinic, {"content": "I was at the corner store."}, *notes(2)).done == 2
    assert {request.body.get("store") for request in server.requests if "corner" not in request.text} == {False}


@pytest.mark.parametrize(
    ("response", "kind", "words", "attempts"),
    [
        (error(400, "prompt is too long: 213462 tokens > 200000 maximum"), TooLongError, "too long", 1),
        (vendors.gemini_error("The input token count (9) exceeds the maximum number"), TooLongError, "too long", 1),
        (error(400, "too large for model with 32768 maximum context length"), TooLongError, "too long", 1),
        (error(400, "the request exceeds the available context size"), TooLongError, "too long", 1),
        (vendors.openrouter_late_error(400, "maximum context length is 8192 tokens"), TooLongError, "too long", 1),
        (choice(message={"content": "{"}, finish_reason="model_length"), TooLongError, "cut off", 1),
        (vendors.gemini_error("Please pass a valid API key"), ExtractorUnavailableError, "api_key_env", 1),
        (error(403, "Your API key has no permission"), ExtractorUnavailableError, "api_key_env", 1),
        (error(400, "Your credit balance is too low"), ExtractorUnavailableError, "quota", 1),
        (error(400, "m is not a valid model ID"), ExtractorUnavailableError, "extraction.model", 1),
        (error(529, "Overloaded"), ExtractorUnavailableError, "is up", 3),
        (vendors.openrouter_late_error(402), ExtractorUnavailableError, "quota", 1),
        (vendors.openrouter_late_error(429), ExtractorUnavailableError, "rate limit", 3),
        (vendors.openrouter_late_error(502, SECRET), RequestError, "502", 3),
        (vendors.openrouter_late_error("server_error"), RequestError, "500", 3),
        (choice(message={"content": '{"parts": []}'}, error={"code": 502}), RequestError, "502", 3),
        (choice(message={"content": '{"parts": []}'}, finish_reason="error"), RequestError, "500", 3),
        (vendors.openrouter_flag(f"{SECRET} has insufficient_quota"), FlaggedError, "filter", 1),
        (error(400, "Invalid prompt: your prompt was flagged", code="invalid_prompt"), FlaggedError, "filter", 1),
        (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), FlaggedError, "refused", 1),
        (vendors.gemini_error('Unknown name "seed": Cannot find field.'), RequestError, "parameters.seed", 1),
    ],
)
def test_a_vendors_error_is_understood(server, response, kind, words, attempts):
    server.handler = lambda _: response
    with pytest.raises(kind, match=words) as raised:
        ask(server, parameters={"seed": 1})
    assert (SECRET in str(raised.value), len(server.requests)) == (False, attempts)


def test_an_error_under_a_200_is_retried_and_the_word_error_is_none(server):
    replies = [vendors.openrouter_late_error(502), Response(completion({"parts": []}).body | {"error": None})]
    server.handler = lambda _: replies.pop(0)
    assert ask(server).reply.parts == []


def test_thinking_is_counted_where_only_the_total_has_it(server):
    server.handler = vendors.gemini(lambda _: {"parts": []})
    usage = ask(server).usage
    assert (usage.input_tokens, usage.output_tokens) == (100, 800)


@pytest.mark.parametrize(
    ("refusal", "thread"), [(vendors.openrouter_flag("Person0"), "t"), (error(403, "Request blocked"), None)]
)
def test_a_flagged_text_fails_alone(clinic, server, refusal, thread):
    server.handler = lambda request: refusal if "Person0" in request.text else oracle(request)
    assert run(clinic, *notes(4, thread=thread)).stopped is None
    assert statuses(clinic) == {"n0": "failed", "n1": "done", "n2": "done", "n3": "done"}


def test_a_prompt_that_is_too_long_is_split(clinic, server):
    too_long = error(400, "prompt is too long: 213462 tokens > 200000 maximum")
    server.handler = lambda r: too_long if is_reading(r) and len(asked(r)["text"]) > 200 else oracle(r)
    assert run(clinic, {"content": " ".join(note["content"] for note in notes(12))}).triples == 12


def embed(server, texts):
    """Each vector gives back the number that its text starts with."""
    vectors = load_model(SearchConfig(model="m", base_url=server.base_url), building=True)(texts)
    return [round(x / y) for x, y in vectors]


def numbers(request):
    return embeddings([int(text.split()[0]), 1] for text in request.inputs)


@pytest.mark.parametrize(
    "altered",
    [
        lambda data: [*data[:0:-1], {"embedding": data[0]["embedding"]}],
        lambda data: [{"embedding": each["embedding"], "index": None} for each in data],
    ],
    ids=["no index for the first, and out of order", "no index at all"],
)
def test_vectors_find_their_texts_without_an_index(server, altered):
    server.handler = lambda request: Response({"data": altered(numbers(request).body["data"])})
    assert embed(server, ["0", "1", "2"]) == [0, 1, 2]


@pytest.mark.parametrize(("status", "most", "calls"), [(413, 32, 5), (422, 32, 5), (400, 10, 16)])
def test_a_batch_shrinks_to_what_the_server_takes(server, status, most, calls):
    refusal = error(status, f"batch size > maximum allowed batch size {most}")
    server.handler = lambda request: refusal if len(request.inputs) > most else numbers(request)
    assert (embed(server, list(map(str, range(100)))), len(server.requests)) == (list(range(100)), calls)


def test_a_text_that_is_too_long_to_embed_is_known_by_its_start(server):
    refusal = error(500, "input (992 tokens) is too large to process. increase the physical batch size")
    server.handler = lambda request: refusal if max(map(len, request.inputs)) > 300 else numbers(request)
    assert embed(server, ["0", "1" + " word" * 200, "2"]) == [0, 1, 2]


def test_a_server_that_refuses_every_batch_is_given_up(server):
    server.handler = lambda _: error(400)
    with pytest.raises(ModelUnavailableError, match="embedding server failed"):
        embed(server, ["1"] * 500)
    assert len(server.requests) == 7
