"""Sentence vectors from a small ONNX model, which is fetched once or given as a folder."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citegraph.core.errors import CitegraphError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"
_MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * _MOST_TOKENS  # More than that many tokens can cover, so the rest needn't be tokenized.
_BATCH_SIZE = 32
_WHAT_TO_DO = (
    f"Under [search] in citegraph.toml, set `model` to a folder that holds {_TOKENIZER} and {_WEIGHTS}, "
    "or set `vectors = false`."
)


class ModelUnavailableError(CitegraphError):
    """The embedding model is not on this machine and could not be fetched, or its files can't be read."""


class Embedder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        # onnxruntime reports to its makers unless this is set before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._truncation = Truncation(_MOST_TOKENS)
        self.dimensions: int = self._pooled([self._token_ids("")]).shape[1]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, in order, from its first 256 tokens."""
        ids = [self._token_ids(text) for text in texts]
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        # Texts of one length need no padding, so no time goes on it and no vector depends on its batch.
        by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        for _, group in groupby(by_length, key=lambda row: len(ids[row])):
            rows = list(group)
            for first in range(0, len(rows), _BATCH_SIZE):
                batch = rows[first : first + _BATCH_SIZE]
                vectors[batch] = self._pooled([ids[row] for row in batch])
        return vectors

    def _token_ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text[:_MOST_CHARACTERS], padding=None, truncation=self._truncation).ids

    def _pooled(self, batch: list[list[int]]) -> NDArray[np.float32]:
        ids = np.array(batch, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        means: NDArray[np.float32] = self._session.run(None, wanted)[0].mean(axis=1)
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means


def load_embedder(model: str = DEFAULT_MODEL, download: bool = True) -> Embedder:
    """The model of that folder or Hugging Face name. The network is used only for a file not yet fetched."""
    return _embedder(model, _model_file(model, _TOKENIZER, download), _model_file(model, _WEIGHTS, download))


@cache
def _embedder(model: str, tokenizer: Path, weights: Path) -> Embedder:
    try:
        return Embedder(tokenizer, weights)
    except Exception as error:  # The errors of onnxruntime and tokenizers share no narrower base.
        raise ModelUnavailableError(f"The model {model!r} can't be loaded: {error}. {_WHAT_TO_DO}") from error


def _model_file(model: str, name: str, download: bool) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir() or folder.is_absolute() or model.startswith("."):
        if not (folder / name).is_file():
            raise ModelUnavailableError(f"The model folder {model!r} has no {name}. {_WHAT_TO_DO}")
        return folder / name
    return _hub_file(model, name, download)


def _hub_file(model: str, name: str, download: bool) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        if download:
            # Asked once here, since the download itself would spend half a minute on retries when offline.
            get_hf_file_metadata(hf_hub_url(model, name))
            disable_progress_bars()
            return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub's client passes on errors of its transport, its cache and its own.
        raise ModelUnavailableError(
            f"The model {model!r} could not be fetched from Hugging Face ({type(error).__name__}). "
            f"Check its name and the connection. {_WHAT_TO_DO}"
        ) from error
    raise ModelUnavailableError(f"The model {model!r} has not been fetched yet; a build fetches it. {_WHAT_TO_DO}")
