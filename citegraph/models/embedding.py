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
    """Vectors can be compared only if this is equal. A name is another model once its weights change."""
    name = config.model or DEFAULT_MODEL
    weights = [] if config.base_url else sorted(Path(name).expanduser().glob("onnx/*.onnx"))
    versions = [(path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    if not (config.base_url or weights) and (revision := _revision(name)):
        name = f"{name.partition('@')[0]}@{revision}"
    return hashlib.sha256(repr((name, config.base_url, versions)).encode()).hexdigest()[:12]


def _revision(name: str) -> str | None:
    """The commit of a Hugging Face model that this machine has fetched. Another machine may have a later one."""
    if name == DEFAULT_MODEL:
        return DEFAULT_REVISION
    from huggingface_hub import try_to_load_from_cache

    repository, _, revision = name.partition("@")
    try:
        weights = try_to_load_from_cache(repository, "onnx/model.onnx", revision=revision or None)
    except ValueError:  # No name on the hub, which loading it will say.
        return None
    return Path(weights).parents[1].name if isinstance(weights, str) else None


def load_model(config: SearchConfig, *, building: bool) -> Embed:
    """Only a build downloads, retries, or waits long."""
    if not config.base_url:
        return load_embedder(config.model or DEFAULT_MODEL, download=building).embed

    from citegraph.models.embedding_server import EmbeddingClient

    return EmbeddingClient(config, building=building).embed
