"""Vectors from the OpenAI-compatible server that `[search]` names."""

import os
from collections.abc import Sequence

import numpy as np
import openai
from numpy.typing import NDArray

from citegraph.core.config.search import SearchConfig
from citegraph.models.chat import connect
from citegraph.models.encoder import ModelUnavailableError

_TEXTS_A_REQUEST = 64
_BUILD_SECONDS, _QUERY_SECONDS = 120, 5


class EmbeddingClient:
    def __init__(self, config: SearchConfig, *, building: bool) -> None:
        key = os.environ.get(config.api_key_env, "").strip() if config.api_key_env else None
        if key == "":
            raise ModelUnavailableError(f"${config.api_key_env}, which search.api_key_env names, is not set.")
        self._model = str(config.model)
        seconds, retries = (_BUILD_SECONDS, 2) if building else (_QUERY_SECONDS, 0)
        self._client, self._headers = connect(str(config.base_url), key, seconds, retries)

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
