"""The embedding model that `[search]` names: local, unless that section itself gives a server."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from citegraph.config.search import SearchConfig
from citegraph.embedding import DEFAULT_MODEL, ModelUnavailableError, load_embedder

if TYPE_CHECKING:
    from openai import OpenAI

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
"""One unit vector a text. Raises ModelUnavailableError, whose message never quotes a text."""

STORED_AS = np.dtype("<f2")
_TEXTS_A_REQUEST = 64
_BUILD_SECONDS, _QUERY_SECONDS = 120, 5


def model_id(config: SearchConfig) -> str:
    """Vectors can be compared only if this is equal. A folder is another model once its weights change."""
    name = config.model or DEFAULT_MODEL
    weights = [] if config.base_url else sorted(Path(name).expanduser().glob("onnx/*.onnx"))
    versions = [(path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    return hashlib.sha256(repr((name, config.base_url, versions)).encode()).hexdigest()[:12]


def load_model(config: SearchConfig, *, building: bool) -> Embed:
    """Only a build downloads, retries, or waits long."""
    if not (config.base_url and config.model):
        return load_embedder(config.model or DEFAULT_MODEL, download=building).embed

    from openai import OpenAI

    key = os.environ.get(config.api_key_env) if config.api_key_env else "none"
    if not key:
        raise ModelUnavailableError(f"{config.api_key_env}, which api_key_env names under [search], is not set.")
    seconds, retries = (_BUILD_SECONDS, 2) if building else (_QUERY_SECONDS, 0)
    client = OpenAI(base_url=config.base_url, api_key=key, timeout=seconds, max_retries=retries)
    return partial(_ask_server, client, config.model)


def _ask_server(client: "OpenAI", model: str, texts: Sequence[str]) -> NDArray[np.float32]:
    from openai import OpenAIError

    rows = []
    try:
        for first in range(0, len(texts), _TEXTS_A_REQUEST):
            # Servers refuse an empty text, and some trim it first.
            batch = [text.strip() or "." for text in texts[first : first + _TEXTS_A_REQUEST]]
            reply = client.embeddings.create(model=model, input=batch)
            by_index = {each.index: each.embedding for each in reply.data}
            rows += [by_index[index] for index in range(len(batch))]
        with np.errstate(all="raise"):
            vectors = np.asarray_chkfinite(rows, np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The SDK doesn't check a reply's shape, so a bad one fails in any of these ways. Its words may quote the text.
    except (OpenAIError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, OpenAIError) else "its reply was not one vector a text"
        raise ModelUnavailableError(
            f"The embedding server failed ({cause}). Check base_url, model and api_key_env under [search]."
        ) from None
    return vectors
