"""Posting to an OpenAI-compatible server, and telling apart the ways in which one says no.

Vendors agree on little but the status, and not always on that, so their words are read too. Those may quote the
prompt: they are searched, and never shown.
"""

import json
import os
import re
from collections.abc import Callable
from contextvars import ContextVar
from enum import Enum
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import openai

if TYPE_CHECKING:
    import httpx2

# Servers print 0.0.0.0 as their address, and users copy it.
_THIS_MACHINE = re.compile(r"(.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|::1?")
_ECHOES = ("input", "flagged_input", "failed_generation")
"""Fields of an error that repeat the user's text, whose words say nothing of the cause."""
_before_send: ContextVar[Callable[[], None]] = ContextVar("before_send")


class Server:
    """Safe to share between threads. The SDK alone retries."""

    def __init__(self, base_url: str, key: str | None, timeout: float, retries: int) -> None:
        # The SDK fills these from OPENAI_* variables, which are meant for OpenAI alone.
        custom = re.findall(r"^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
        unsent = [] if is_openai(base_url) else ["OpenAI-Organization", "OpenAI-Project", *custom]
        self._headers: dict[str, str | openai.Omit] = dict.fromkeys(unsent, openai.omit)
        self._headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=key or "none",
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            http_client=openai.DefaultHttpxClient(
                # Neither a redirect nor a proxy may carry text meant for this machine to another.
                follow_redirects=False,
                trust_env=not is_this_machine(base_url),
                event_hooks={"request": [lambda _: _before_send.get()()], "response": [_take_status_from_body]},
            ),
        )

    def post(self, path: str, request: dict[str, Any], before_send: Callable[[], None] = lambda: None) -> bytes:
        """Raises the SDK's errors. `before_send` runs before each attempt, and may raise to withhold the text."""
        _before_send.set(before_send)
        # Given a body, or through its typed methods, the SDK would walk the whole request at every call.
        content = json.dumps(request, ensure_ascii=False).encode()
        return self._client.post(path, cast_to=bytes, content=content, options={"headers": self._headers})

    def close(self) -> None:
        self._client.close()


def is_this_machine(base_url: str) -> bool:
    return bool(_THIS_MACHINE.fullmatch(urlsplit(base_url).hostname or ""))


def is_openai(base_url: str) -> bool:
    address = urlsplit(base_url)
    return (address.scheme, address.hostname) == ("https", "api.openai.com")


def _take_status_from_body(response: "httpx2.Response") -> None:
    """A router answers 200 before its model has, and puts a later error in the body. The SDK retries by status."""
    if response.status_code != 200 or b'"error"' not in response.read():
        return
    try:
        body = response.json()
        [choice, *_] = body.get("choices") or [{}]
        error = body.get("error") or choice.get("error") or choice.get("finish_reason") == "error"
    except (ValueError, AttributeError, TypeError):
        return
    if error:
        code = str(error.get("code")) if isinstance(error, dict) else ""
        response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else 500


class Cause(Enum):
    """Each with the words by which servers give it. The first that fits counts."""

    FLAGGED = r"content[ _](filter|policy)|\bflagged\b|requires moderation|prohibited_content|data_inspection_failed"
    QUOTA = r"insufficient_quota|credit balance"
    KEY = r"api[ _-]?key|authenticat"
    MODEL = r"model_not_found|invalid model|not a valid model|model\b.{0,80}\b(not found|does not exist)"
    TOO_LONG = (
        r"context[ _](length|size|window|limit)|maximum (model|prompt|allowed input) length|too many tokens"
        r"|(prompt|input|request)\b.{0,30}too[ _](long|large)|token count.{0,30}exceeds|reduce the length"
        r"|less than \d+ tokens|token_limit_exceeded|above_max_length"
    )


def cause_of(error: openai.APIStatusError) -> Cause | None:
    said = _words(error.body)
    stated = next((cause for cause in Cause if re.search(cause.value, said, re.IGNORECASE)), None)
    return stated or {401: Cause.KEY, 402: Cause.QUOTA, 413: Cause.TOO_LONG}.get(error.status_code)


def mentions(error: openai.APIStatusError, pattern: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", _words(error.body), re.IGNORECASE))


def _words(body: object) -> str:
    if isinstance(body, dict):
        return _words([value for name, value in body.items() if name not in _ECHOES])
    return "\n".join(map(_words, body)) if isinstance(body, list) else str(body)
