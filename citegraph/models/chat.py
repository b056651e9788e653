"""One structured call to a chat model. Its replies may quote the prompt, so no message raised here repeats one."""

import json
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Self, TypeVar

import openai
from pydantic import BaseModel, Field, JsonValue, ValidationError

from citegraph.core.config.extraction import ExtractionConfig
from citegraph.models.errors import EpisodeError, ExtractorUnavailableError, FlaggedError, RequestError, TooLongError
from citegraph.models.server import Cause, Server, cause_of, is_openai, mentions
from citegraph.models.usage import Usage, tokens_in

Reply = TypeVar("Reply", bound=BaseModel)

# A server that doesn't enforce the schema passes on the model's reasoning, and its Markdown.
_REASONING = re.compile(r"\A(?!\s*[{`]).*?</(?:think|thought)>", re.DOTALL)
_FENCED = re.compile(r"^```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE | re.MULTILINE)
_FORMAT = r"response[_ ]?(format|schema)|json[_ ](schema|object|mode)|structured[_ -]outputs?"
_UNEXPLAINED = "its log says why, and extraction.model or extraction.parameters may be the cause"
_CONCESSIONS = {"store": "store", "json_schema": _FORMAT, "json_object": _FORMAT}
"""What a request can do without, in the order in which it is given up, and the words of an error that ask for that."""


@dataclass(frozen=True)
class Answer(Generic[Reply]):
    reply: Reply
    usage: Usage


class ChatClient:
    """Safe to share between threads. Use it in a `with` block."""

    def __init__(self, settings: ExtractionConfig, spent: Usage | None = None) -> None:
        if not settings.model or not settings.base_url:
            raise ExtractorUnavailableError("No model server is named: set model and base_url under [extraction].")
        self._settings = settings
        self._lock = threading.Lock()
        self.usage = spent or Usage()
        """What was spent before, and every call that was answered, including those whose reply was of no use."""

        self._key_variable = settings.api_key_env or ("OPENAI_API_KEY" if is_openai(settings.base_url) else None)
        key = _key_in(self._key_variable) if self._key_variable else None
        self._server = Server(settings.base_url, key, settings.timeout_seconds, settings.max_retries)
        self._given_up: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def ask(
        self, system: str, text: str, reply_model: type[Reply], before_send: Callable[[], None] = lambda: None
    ) -> Answer[Reply]:
        """Raises EpisodeError if this text got no usable reply, and ExtractorUnavailableError if none would.

        Some servers never show the schema to the model, so `system` should describe the fields too. `before_send`
        runs before each attempt, retries included, and may raise to withhold the text.
        """
        messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
        completion = self._complete(messages, reply_model, before_send, self._given_up)
        choice = completion.choices[0]
        content, ending = choice.message.text, choice.finish_reason or ""
        counted = completion.usage if isinstance(completion.usage, _Counts) else _Counts()
        sent = counted.prompt_tokens or prompt_tokens(system + text, reply_model)
        # Some servers count a model's thinking only in the total, and charge for it as output.
        received = max(counted.completion_tokens or tokens_in(content), (counted.total_tokens or 0) - sent)
        usage = Usage(1, sent, received)
        with self._lock:
            self.usage += usage
        if ending in ("length", "model_length"):
            raise TooLongError("the model's reply was cut off at its length limit")
        if choice.message.refusal or ending.startswith(("content_filter", "refusal")):
            raise FlaggedError("the model refused to answer")
        if not content.strip():
            raise EpisodeError("the model's reply was empty")
        try:
            return Answer(reply_model.model_validate_json(_unwrapped(content)), usage)
        except ValidationError as error:
            # The place is made of the schema's own names, never of the reply's words.
            place = ".".join(map(str, error.errors()[0]["loc"]))
            fault = f"has no valid {place}" if place else "is not a JSON object"
            raise EpisodeError(f"the model's reply did not follow the schema: it {fault}") from None

    def _complete(
        self,
        messages: list[dict[str, str]],
        reply_model: type[BaseModel],
        before_send: Callable[[], None],
        given_up: tuple[str, ...],
    ) -> "_Completion":
        """Asks again more plainly if the server refuses a field by name, and keeps to what then works."""
        request = {**self._settings.parameters, "model": self._settings.model, "messages": messages}
        if "store" not in given_up:
            request["store"] = False
        if "json_schema" not in given_up:
            request["response_format"] = response_format(reply_model)
        elif "json_object" not in given_up:
            request["response_format"] = {"type": "json_object"}
        try:
            completion = _Completion.model_validate_json(self._server.post("/chat/completions", request, before_send))
        except openai.APIStatusError as error:
            explained = self._explain(error)
            refused = [name for name, words in _CONCESSIONS.items() if name not in given_up and mentions(error, words)]
            if refused and isinstance(explained, RequestError):
                return self._complete(messages, reply_model, before_send, (*given_up, refused[0]))
            raise explained from None
        except openai.APITimeoutError:
            message = "the model server did not answer in time; see extraction.timeout_seconds and base_url"
            raise RequestError(message, server_fault=True) from None
        except openai.APIConnectionError:
            raise ExtractorUnavailableError("the model server can't be reached; check extraction.base_url") from None
        except ValidationError:
            message = "the server's answer was not a chat completion; check extraction.base_url"
            raise RequestError(message, server_fault=False) from None
        self._given_up = given_up
        return completion

    def _explain(self, error: openai.APIStatusError) -> EpisodeError | ExtractorUnavailableError:
        status, cause = error.status_code, cause_of(error)
        answered = f"the model server answered {status}"
        if status == 402 or cause is Cause.QUOTA:
            return ExtractorUnavailableError(f"{answered}: the account's quota is spent")
        if status == 429:
            return ExtractorUnavailableError(f"{answered} (rate limit); try later, or lower extraction.concurrency")
        if status in (503, 529):
            return ExtractorUnavailableError(f"{answered}; check that the server at extraction.base_url is up")
        if cause is Cause.FLAGGED:
            return FlaggedError("the server's content filter refused the text")
        if status in (401, 403) or cause is Cause.KEY:
            sent = f"to the API key in ${self._key_variable}" if self._key_variable else "and was sent no API key"
            message = f"{answered} {sent}; extraction.api_key_env names the variable to use"
            # A guardrail or a firewall gives a bare 403 to one text, and takes the next.
            is_certain = cause is Cause.KEY or status == 401
            return ExtractorUnavailableError(message) if is_certain else RequestError(message, server_fault=True)
        if status in (404, 405) or status < 400 or error.param == "model" or cause is Cause.MODEL:
            return ExtractorUnavailableError(f"{answered}; check extraction.model and extraction.base_url")
        if cause is Cause.TOO_LONG:
            return TooLongError("the text is too long for the model; lower extraction.piece_characters")
        if status >= 500 or status == 408:
            return RequestError(f"{answered}; check the server at extraction.base_url", server_fault=True)
        if error.param in self._settings.parameters:
            return ExtractorUnavailableError(f"{answered}; it does not take extraction.parameters.{error.param}")
        named = [name for name in self._settings.parameters if mentions(error, re.escape(name))]
        advice = f"it objects to extraction.parameters.{named[0]}" if named else _UNEXPLAINED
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
            return {"anyOf": [flat(option) for option in node["anyOf"]]}  # Gemini refuses a list of types.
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
    message: _Message = _Message()
    finish_reason: str | None = None


class _Counts(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**40)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**40)
    total_tokens: int | None = Field(default=None, ge=0, lt=2**40)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | JsonValue = Field(default=None, union_mode="left_to_right")
    """Counts that make no sense are estimated instead: the reply has been paid for."""
