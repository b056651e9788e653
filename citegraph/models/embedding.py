"""The embedding model that `[search]` names: local, unless that section itself gives a server."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citegraph.core.config.search import SearchConfig
from citegraph.models.encoder import DEFAULT_MODEL, DEFAULT_REVISION, load_embedder

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
"""One unit vector a text. Raises ModelUnavailableError, whose message never quotes a text."""

STORED_AS = np.dtype("<f2")


def model_id(config: SearchConfig) -> str:
    """Vectors can be compared only if this is equal. A folder is another model once its weights change."""
    name = config.model or DEFAULT_MODEL
    weights = [] if config.base_url else sorted(Path(name).expanduser().glob("onnx/*.onnx"))
    versions = [(path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    pinned = f"{name}@{DEFAULT_REVISION}" if name == DEFAULT_MODEL and not config.base_url else name
    return hashlib.sha256(repr((pinned, config.base_url, versions)).encode()).hexdigest()[:12]


def load_model(config: SearchConfig, *, building: bool) -> Embed:
    """Only a build downloads, retries, or waits long."""
    if not config.base_url:
        return load_embedder(config.model or DEFAULT_MODEL, download=building).embed

    from citegraph.models.embedding_server import EmbeddingClient

    return EmbeddingClient(config, building=building).embed
