"""Reaching an OpenAI-compatible server, and making one structured call to it.

A server's errors and a model's replies may quote the prompt, so no message raised here repeats either.
"""

import json
import os
import re
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Self, TypeVar
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, JsonValue, ValidationError

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.models.errors import EpisodeError, ExtractorUnavailableError, RequestError, TooLongError
from citegraph.models.usage import Usage, tokens_in

Reply = TypeVar("Reply", bound=BaseModel)

# Servers print 0.0.0.0 as their address, and users copy it.
_THIS_MACHINE = re.compile(r"(.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|::1?")
# A server that doesn't enforce the schema passes on the model's reasoning, and its Markdown.
_REASONING = re.compile(r"\A(?!\s*[{`]).*?</think>", re.DOTALL)
_FENCED = re.compile(r"^```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE | re.MULTILINE)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(r"model_not_found|invalid model|model\b.{0,80}\b(not found|does not exist)", re.IGNORECASE)
_before_send: ContextVar[Callable[[], None]] = ContextVar("before_send")


@dataclass(frozen=True)
class Answer(Generic[Reply]):
    reply: Reply
    usage: Usage


def connect(
    base_url: str, key: str | None, timeout: float, retries: int, before_send: Callable[[], None] = lambda: None
) -> tuple[openai.OpenAI, dict[str, str | openai.Omit]]:
    """A client, and the headers to give each of its requests. `before_send` runs before each attempt."""
    # The SDK fills these from OPENAI_* variables, which are meant for OpenAI alone.
    custom = re.findall(r"^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
    unsent = [] if _is_openai(base_url) else ["OpenAI-Organization", "OpenAI-Project", *custom]
    headers: dict[str, str | openai.Omit] = dict.fromkeys(unsent, openai.omit)
    headers["Authorization"] = f"Bearer {key}" if key else openai.omit
    client = openai.OpenAI(
        base_url=base_url,
        api_key=key or "none",
        max_retries=retries,
        timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
        http_client=openai.DefaultHttpxClient(
            # Neither a redirect nor a proxy may carry text meant for this machine to another.
            follow_redirects=False,
            trust_env=not is_this_machine(base_url),
            event_hooks={"request": [lambda _: before_send()]},
        ),
    )
    return client, headers


def is_this_machine(base_url: str) -> bool:
    return bool(_THIS_MACHINE.fullmatch(urlsplit(base_url).hostname or ""))


def _is_openai(base_url: str) -> bool:
    address = urlsplit(base_url)
    return (address.scheme, address.hostname) == ("https", "api.openai.com")


class ChatClient:
    """Safe to share between threads. The SDK alone retries. Use it in a `with` block."""

    def __init__(self, settings: ExtractionConfig) -> None:
        if not settings.model or not settings.base_url:
            raise ExtractorUnavailableError("No model server is named: set model and base_url under [extraction].")
        self._settings = settings
        self._lock = threading.Lock()
        self.usage = Usage()
        """Of every call that was answered, including those whose reply was of no use."""

        self._key_variable = settings.api_key_env or ("OPENAI_API_KEY" if _is_openai(settings.base_url) else None)
        self._client, self._headers = connect(
            settings.base_url,
            _key_in(self._key_variable) if self._key_variable else None,
            settings.timeout_seconds,
            settings.max_retries,
            before_send=lambda: _before_send.get()(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(
        self, system: str, text: str, reply_model: type[Reply], before_send: Callable[[], None] = lambda: None
    ) -> Answer[Reply]:
        """Raises EpisodeError if this text got no usable reply, and ExtractorUnavailableError if none would.

        Some servers never show the schema to the model, so `system` should describe the fields too. `before_send`
        runs before each attempt, retries included, and may raise to withhold the text.
        """
        request = {
            **self._settings.parameters,
            "model": self._settings.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": text}],
            "response_format": response_format(reply_model),
            "store": False,
        }
        _before_send.set(before_send)
        completion = self._post(request)
        choice = completion.choices[0]
        content = choice.message.text
        counted = completion.usage if isinstance(completion.usage, _Counts) else _Counts()
        usage = Usage(
            calls=1,
            input_tokens=counted.prompt_tokens or prompt_tokens(system + text, reply_model),
            output_tokens=counted.completion_tokens or tokens_in(content),
        )
        with self._lock:
            self.usage += usage
        if choice.finish_reason == "length":
            raise TooLongError("the model's reply was cut off at its length limit")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise EpisodeError("the model refused to answer")
        if not content.strip():
            raise EpisodeError("the model's reply was empty")
        try:
            return Answer(reply_model.model_validate_json(_unwrapped(content)), usage)
        except ValidationError as error:
            # The place is made of the schema's own names, never of the reply's words.
            place = ".".join(map(str, error.errors()[0]["loc"]))
            fault = f"has no valid {place}" if place else "is not a JSON object"
            raise EpisodeError(f"the model's reply did not follow the schema: it {fault}") from None

    def _post(self, request: dict[str, Any]) -> "_Completion":
        # Given a body, or through `chat.completions.create`, the SDK would walk the whole schema at every call.
        content = json.dumps(request, ensure_ascii=False).encode()
        try:
            body = self._client.post(
                "/chat/completions", cast_to=bytes, content=content, options={"headers": self._headers}
            )
            return _Completion.model_validate_json(body)
        except openai.APIStatusError as error:
            raise self._explain(error) from None
        except openai.APITimeoutError:
            message = "the model server did not answer in time; see extraction.timeout_seconds and base_url"
            raise RequestError(message, server_fault=True) from None
        except openai.APIConnectionError:
            raise ExtractorUnavailableError("the model server can't be reached; check extraction.base_url") from None
        except ValidationError:
            message = "the server's answer was not a chat completion; check extraction.base_url"
            raise RequestError(message, server_fault=False) from None

    def _explain(self, error: openai.APIStatusError) -> EpisodeError | ExtractorUnavailableError:
        status, said = error.status_code, f"{error.code} {error.type} {error.message}"
        answered = f"the model server answered {status}"
        if status in (401, 403):
            sent = f"to the API key in ${self._key_variable}" if self._key_variable else "and was sent no API key"
            return ExtractorUnavailableError(f"{answered} {sent}; extraction.api_key_env names the variable to use")
        if status in (502, 503):
            return ExtractorUnavailableError(f"{answered}; check that the server at extraction.base_url is up")
        if status == 402 or error.code == "insufficient_quota":
            return ExtractorUnavailableError(f"{answered}: the account's quota is spent")
        if status == 429:
            return ExtractorUnavailableError(f"{answered} (rate limit); try later, or lower extraction.concurrency")
        if status in (404, 405) or status < 400 or error.param == "model" or _NO_SUCH_MODEL.search(said):
            return ExtractorUnavailableError(f"{answered}; check extraction.model and extraction.base_url")
        if status == 413 or _TOO_LONG.search(said):
            return TooLongError("the text is too long for the model; lower extraction.piece_characters")
        if error.code == "content_filter":
            return EpisodeError("the server's content filter refused the text")
        if status >= 500 or status == 408:
            return RequestError(f"{answered}; check the server at extraction.base_url", server_fault=True)
        if error.param in self._settings.parameters:
            return ExtractorUnavailableError(f"{answered}; it does not take extraction.parameters.{error.param}")
        advice = "check extraction.parameters, and that extraction.model can reply in a JSON schema"
        return RequestError(f"{answered}; {advice}", server_fault=False)


def prompt_tokens(text: str, reply_model: type[BaseModel]) -> int:
    """An estimate, schema included."""
    return tokens_in(text + json.dumps(response_format(reply_model)))


@cache
def response_format(reply_model: type[BaseModel]) -> dict[str, Any]:
    """The subset of JSON Schema that every server takes: no references, and every field required."""
    schema = reply_model.model_json_schema()

    def flat(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return flat(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            options = [flat(option) for option in node["anyOf"]]
            plain = all(option.keys() == {"type"} for option in options)
            return {"type": [option["type"] for option in options]} if plain else {"anyOf": options}
        if "properties" in node:
            fields = {name: flat(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        if "items" in node:
            return {"type": "array", "items": flat(node["items"])}
        return {key: node[key] for key in ("type", "enum") if key in node}

    named = {"name": reply_model.__name__.strip("_"), "strict": True, "schema": flat(schema)}
    return {"type": "json_schema", "json_schema": named}


def _unwrapped(content: str) -> str:
    answer = _REASONING.sub("", content)
    return fenced[1] if (fenced := _FENCED.search(answer)) else answer


def _key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ExtractorUnavailableError(f"${variable} holds no API key; set it, or change extraction.api_key_env")
    return key


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**40)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**40)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | JsonValue = Field(default=None, union_mode="left_to_right")
    """Counts that make no sense are estimated instead: the reply has been paid for."""
