"""Vectors from the OpenAI-compatible server that `[search]` names."""

import os
from collections.abc import Sequence

import numpy as np
import openai
from numpy.typing import NDArray
from pydantic import BaseModel

from citegraph.core.config.search import SearchConfig
from citegraph.models.encoder import ModelUnavailableError
from citegraph.models.server import Cause, Server, cause_of

_MOST_TEXTS = 64
_SHORTEST_TO_CUT = 200
_BUILD_SECONDS, _QUERY_SECONDS = 120, 5


class _Embedding(BaseModel):
    embedding: list[float]
    index: int | None = None
    """Gemini leaves out a 0."""


class _Embeddings(BaseModel):
    data: list[_Embedding]


class EmbeddingClient:
    def __init__(self, config: SearchConfig, *, building: bool) -> None:
        key = os.environ.get(config.api_key_env, "").strip() if config.api_key_env else None
        if key == "":
            raise ModelUnavailableError(f"${config.api_key_env}, which search.api_key_env names, is not set.")
        self._model = str(config.model)
        seconds, retries = (_BUILD_SECONDS, 2) if building else (_QUERY_SECONDS, 0)
        self._server = Server(str(config.base_url), key, seconds, retries)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            # Servers refuse an empty text, and some trim it first.
            rows = self._in_batches([text.strip() or "." for text in texts])
            with np.errstate(divide="raise", invalid="raise"):
                vectors: NDArray[np.float32] = np.asarray_chkfinite(rows, np.float32)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        except (openai.OpenAIError, ArithmeticError, ValueError) as error:  # Its words may quote the text.
            cause = type(error).__name__ if isinstance(error, openai.OpenAIError) else "not one vector a text"
            raise ModelUnavailableError(
                f"The embedding server failed ({cause}). Check base_url, model and api_key_env under [search]."
            ) from None
        return vectors

    def _in_batches(self, texts: list[str]) -> list[list[float]]:
        """Servers limit a call's texts or tokens, and say so in no common way, so a refused batch is halved."""
        rows: list[list[float]] = []
        size = _MOST_TEXTS
        while batch := texts[len(rows) : len(rows) + size]:
            try:
                rows += self._ask(batch)
            except openai.APIStatusError as error:
                is_too_long = cause_of(error) is Cause.TOO_LONG
                if len(batch) > 1 and (is_too_long or error.status_code in (400, 422)):
                    size = len(batch) // 2
                elif is_too_long and len(batch[0]) >= _SHORTEST_TO_CUT:
                    # As with the local model, a text is known by as much of its start as fits.
                    texts[len(rows)], size = batch[0][: len(batch[0]) // 2], _MOST_TEXTS
                else:
                    raise
        return rows

    def _ask(self, texts: list[str]) -> list[list[float]]:
        body = self._server.post("/embeddings", {"model": self._model, "input": texts})
        found = sorted(_Embeddings.model_validate_json(body).data, key=lambda each: each.index or 0)
        if [each.index or 0 for each in found] not in (list(range(len(texts))), [0] * len(texts)):
            raise ValueError
        return [each.embedding for each in found]
