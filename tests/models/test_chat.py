import threading

import pytest
from pydantic import BaseModel

from citegraph.core.config import load_config
from citegraph.core.config.extraction import ExtractionConfig
from citegraph.core.errors import CitegraphError
from citegraph.models.chat import ChatClient
from citegraph.models.errors import EpisodeError, ExtractorUnavailableError, RequestError, TooLongError
from citegraph.models.server import is_this_machine
from tests.model_server import ModelServer, Response, completion, error

SECRET = "Wrenfeather"


class Part(BaseModel):
    note: str | None = None


class Reply(BaseModel):
    parts: list[Part]


def ask(server, **settings):
    with ChatClient(ExtractionConfig(model="m", base_url=server.base_url, **settings)) as client:
        return client.ask("Reply.", SECRET, Reply)


@pytest.fixture
def server():
    with ModelServer(lambda _: {"parts": []}) as running:
        yield running


def test_a_request_has_a_flat_strict_schema_and_only_the_configured_parameters(server):
    server.handler = lambda _: completion(
        {"parts": [{"note": "a"}]}, usage={"prompt_tokens": 7, "completion_tokens": 3}
    )
    answer = ask(server, parameters={"seed": 1})
    assert (answer.reply.parts[0].note, answer.usage.tokens) == ("a", 10)
    body = server.requests[0].body
    assert body.keys() == {"model", "messages", "response_format", "store", "seed"}
    assert body["store"] is False
    assert body["response_format"]["json_schema"]["schema"]["properties"]["parts"]["items"] == {
        "type": "object",
        "properties": {"note": {"anyOf": [{"type": "string"}, {"type": "null"}]}},
        "required": ["note"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("response", "kind", "words", "attempts"),
    [
        (error(401, SECRET), ExtractorUnavailableError, "api_key_env", 1),
        (error(404, SECRET), ExtractorUnavailableError, "extraction.model", 1),
        (error(400, "The model `m` does not exist"), ExtractorUnavailableError, "extraction.model", 1),
        (error(400, SECRET, param="seed"), ExtractorUnavailableError, "parameters.seed", 1),
        (error(429, SECRET), ExtractorUnavailableError, "concurrency", 3),
        (error(429, SECRET, code="insufficient_quota"), ExtractorUnavailableError, "quota", 3),
        (error(503, SECRET), ExtractorUnavailableError, "base_url", 3),
        (error(500, SECRET), RequestError, "500", 3),
        (error(400, SECRET), RequestError, "extraction.model", 1),
        (error(400, SECRET, code="context_length_exceeded"), TooLongError, "piece_characters", 1),
        (error(400, SECRET, code="content_filter"), EpisodeError, "filter", 1),
        (Response(f"<html>{SECRET}"), RequestError, "base_url", 1),
        (Response({"choices": []}), RequestError, "base_url", 1),
        (completion('{"parts": [', "length"), TooLongError, "cut off", 1),
        (completion(None, refusal=SECRET), EpisodeError, "refused", 1),
        (completion(""), EpisodeError, "empty", 1),
        (completion({"parts": SECRET}), EpisodeError, "schema: it has no valid parts", 1),
        (completion(f'{SECRET} is {{"parts": []}}, or so'), EpisodeError, "not a JSON object", 1),
    ],
)
def test_an_error_names_its_cause_and_quotes_nothing(server, response, kind, words, attempts):
    server.handler = lambda _: response
    with pytest.raises(kind, match=words) as raised:
        ask(server, parameters={"seed": 1})
    assert SECRET not in str(raised.value)
    assert raised.value.__context__ is None or raised.value.__suppress_context__
    assert len(server.requests) == attempts


@pytest.mark.parametrize(
    "message",
    [
        {"content": 'Here it is:\n```json\n{"parts": [{"note": "a"}]}\n```\nAnything else?'},
        {"content": '<think>\n```\n{"parts": []}\n```\nNo.</think>\n{"parts": [{"note": "a"}]}'},
        {"content": [{"type": "thinking"}, {"type": "text", "text": '{"parts": [{"note": "a"}]}'}]},
        {"content": '{"parts": [{"note": "a", "more": "</think>"}], "sure": 1}', "reasoning": "Hm."},
    ],
    ids=["fenced", "after reasoning", "in parts", "with more fields"],
)
def test_a_server_may_dress_its_reply_differently(server, message):
    server.handler = lambda _: Response({"choices": [{"message": message}], "usage": {"prompt_tokens": -1}})
    answer = ask(server)
    assert (answer.reply.parts, answer.usage.input_tokens > 0) == ([Part(note="a")], True)


def test_every_spelling_of_this_machine_is_kept_from_proxies():
    hosts = ["localhost", "models.localhost", "127.1", "0.0.0.0", "[::1]", "localhost.example", "127.0.0.1.example"]
    assert [is_this_machine(f"http://{host}:8000/v1") for host in hosts] == [True] * 5 + [False] * 2


def test_a_silent_server_names_the_timeout(server):
    release = threading.Event()
    server.handler = lambda _: release.wait(30) and {}
    with pytest.raises(RequestError, match="timeout_seconds"):
        ask(server, timeout_seconds=0.05, max_retries=0)
    release.set()


def test_the_environment_neither_redirects_text_nor_lends_its_key(server, monkeypatch):
    with ModelServer(lambda _: {}) as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.base_url)
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "made-up")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: made-up\nauthorization: made-up")
        ask(server)
        assert "made-up" not in str(server.requests[0].headers)
        ask(server, api_key_env="OPENAI_API_KEY")
        assert server.requests[1].headers["authorization"] == "Bearer made-up"
        assert not other.requests


def test_a_redirect_is_not_followed(server):
    with ModelServer(lambda _: {}) as other:
        server.handler = lambda _: Response("", 307, {"Location": f"{other.base_url}/chat/completions"})
        with pytest.raises(ExtractorUnavailableError, match="base_url"):
            ask(server)
        assert not other.requests


def test_a_missing_key_is_named_before_anything_is_sent(server):
    with pytest.raises(ExtractorUnavailableError, match="CITEGRAPH_UNSET_KEY"):
        ask(server, api_key_env="CITEGRAPH_UNSET_KEY")
    assert not server.requests


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('backend = "openai"', "needs model .* and base_url"),
        ('backend = "openai"\nmodel = "m"', "needs base_url"),
        ('base_url = "localhost:1"', "base_url: must be an address"),
        (f'base_url = "http://me:{SECRET}@localhost/v1"', "must not hold a key"),
        (f'api_key_env = "sk-{SECRET}"', "not the key"),
        ("budget_cost = 5", "needs input_price"),
        ("parameters = { store = true }", "sets store itself"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, words):
    (tmp_path / "citegraph.toml").write_text(f"[extraction]\n{settings}")
    with pytest.raises(CitegraphError, match=words) as raised:
        load_config(tmp_path)
    assert SECRET not in str(raised.value)


def test_no_text_is_logged_at_any_level(server, caplog):
    server.handler = lambda _: error(400, SECRET)
    with caplog.at_level("DEBUG"), pytest.raises(RequestError):
        ask(server)
    assert server.requests[0].headers["content-type"] == "application/json"
    assert SECRET not in caplog.text
