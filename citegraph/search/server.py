"""Vectors from the OpenAI-compatible server that `[search]` names."""

import os
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

import numpy as np
import openai
from numpy.typing import NDArray

from citegraph.config.search import SearchConfig
from citegraph.embedding import ModelUnavailableError

_TEXTS_A_REQUEST = 64
_BUILD_SECONDS, _QUERY_SECONDS = 120, 5
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1")


class EmbeddingClient:
    def __init__(self, config: SearchConfig, *, building: bool) -> None:
        key = os.environ.get(config.api_key_env, "").strip() if config.api_key_env else None
        if key == "":
            raise ModelUnavailableError(f"${config.api_key_env}, which search.api_key_env names, is not set.")
        self._model = str(config.model)
        # The server gets nothing of the OPENAI_* variables, and no redirect or proxy takes local text elsewhere.
        unsent = ["OpenAI-Organization", "OpenAI-Project", *([] if key else ["Authorization"])]
        self._headers = dict.fromkeys(unsent, openai.omit)
        is_local = _LOOPBACK.fullmatch(urlsplit(str(config.base_url)).hostname or "")
        self._client = openai.OpenAI(
            base_url=config.base_url,
            api_key=key or "none",
            timeout=_BUILD_SECONDS if building else _QUERY_SECONDS,
            max_retries=2 if building else 0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            starts = range(0, len(texts), _TEXTS_A_REQUEST)
            rows = [row for first in starts for row in self._ask(texts[first : first + _TEXTS_A_REQUEST])]
            with np.errstate(divide="raise", invalid="raise"):
                vectors: NDArray[np.float32] = np.asarray_chkfinite(rows, np.float32)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        # The SDK doesn't check a reply's shape, so a bad one fails in any of these ways. Its words may quote the text.
        except (openai.OpenAIError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            cause = type(error).__name__ if isinstance(error, openai.OpenAIError) else "not one vector a text"
            raise ModelUnavailableError(
                f"The embedding server failed ({cause}). Check base_url, model and api_key_env under [search]."
            ) from None
        return vectors

    def _ask(self, texts: Sequence[str]) -> list[list[float]]:
        # Servers refuse an empty text, and some trim it first.
        inputs = [text.strip() or "." for text in texts]
        reply = self._client.embeddings.create(model=self._model, input=inputs, extra_headers=self._headers)
        by_index = {each.index: each.embedding for each in reply.data}
        return [by_index[index] for index in range(len(inputs))]
