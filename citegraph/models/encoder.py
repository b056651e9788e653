"""Vectors for texts and their tokens, from a small ONNX model that is fetched once or given as a folder."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citegraph.core.errors import CitegraphError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The parser's weights fit these files alone: train it again if they change.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_FOLDER_VARIABLE = "CITEGRAPH_ENCODER_DIR"
_OTHER_FILES = ("tokenizer.json", "onnx/model.onnx")
_MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * _MOST_TOKENS  # More than that many tokens can cover, so the rest needn't be tokenized.
_SUPPLY_DEFAULT = (
    f"Without a network, set {_FOLDER_VARIABLE} to a folder that holds {' and '.join(_DEFAULT_FILES)} "
    f"of {DEFAULT_MODEL} at revision {DEFAULT_REVISION}."
)
_CHOOSE_ANOTHER = (
    f"Under [search] in citegraph.toml, set `model` to a folder that holds {' and '.join(_OTHER_FILES)}, "
    "or set `vectors = false`."
)


class ModelUnavailableError(CitegraphError):
    """The model is not on this machine and could not be fetched, or its files can't be read."""


def onnx_session(weights: Path) -> Any:
    """An onnxruntime session that works in the thread that calls it, and may be called from several."""
    # onnxruntime reports to its makers unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


class Encoder:
    """Reads one text at a time: a quantized model scales by its whole input, so a batch would change each result."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        from tokenizers import Tokenizer, Truncation

        self._session = onnx_session(weights)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._truncation = Truncation(_MOST_TOKENS)
        self.dimensions = len(self._text_vector(""))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, in order, from its first 256 tokens."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.array(list(pool.map(self._text_vector, texts)), np.float32).reshape(-1, self.dimensions)

    def token_ids(self, text: str) -> list[int]:
        """With the tokens that mark the start and the end."""
        return self._tokenizer.encode(text[:_MOST_CHARACTERS], padding=None, truncation=self._truncation).ids

    def token_vectors(self, token_ids: Sequence[int]) -> NDArray[np.float32]:
        ids = np.array([token_ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        return vectors

    def _text_vector(self, text: str) -> NDArray[np.float32]:
        mean: NDArray[np.float32] = self.token_vectors(self.token_ids(text)).mean(axis=0)
        mean /= np.linalg.norm(mean)
        return mean


def load_default_encoder(download: bool = True) -> Encoder:
    """The pinned encoder, which the parser needs. The network is used only for a file not yet fetched."""
    try:
        if folder := os.environ.get(_FOLDER_VARIABLE):
            return _checked_copy(folder)
        files = (_hub_file(DEFAULT_MODEL, name, download, DEFAULT_REVISION) for name in _DEFAULT_FILES)
        return _encoder(DEFAULT_MODEL, *files)
    except ModelUnavailableError as error:
        raise ModelUnavailableError(f"{error} {_SUPPLY_DEFAULT}") from error


def load_embedder(model: str = DEFAULT_MODEL, download: bool = True) -> Encoder:
    """The encoder for search, from a folder or by its Hugging Face name, which may end in `@revision`."""
    folder = Path(model).expanduser()
    try:
        if folder.is_dir() or folder.is_absolute() or model.startswith("."):
            return _encoder(model, *(_folder_file(model, name) for name in _OTHER_FILES))
        if model == DEFAULT_MODEL:
            return load_default_encoder(download)
        repository, _, revision = model.partition("@")
        return _encoder(model, *(_hub_file(repository, name, download, revision or None) for name in _OTHER_FILES))
    except ModelUnavailableError as error:
        raise ModelUnavailableError(f"{error} {_CHOOSE_ANOTHER}") from error


@cache
def _encoder(model: str, tokenizer: Path, weights: Path) -> Encoder:
    try:
        return Encoder(tokenizer, weights)
    except Exception as error:  # The errors of onnxruntime and tokenizers share no narrower base.
        raise ModelUnavailableError(f"The model {model!r} can't be loaded: {error}.") from error


@cache
def _checked_copy(folder: str) -> Encoder:
    """Another model would load just as well, and give wrong trees."""
    files = [_folder_file(folder, name) for name in _DEFAULT_FILES]
    encoder = _encoder(folder, *files)
    for path, sha256 in zip(files, _DEFAULT_FILES.values(), strict=True):
        if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
            raise ModelUnavailableError(f"{path} is of another model or revision.")
    return encoder


def _folder_file(folder: str, name: str) -> Path:
    path = Path(folder).expanduser() / name
    if not path.is_file():
        raise ModelUnavailableError(f"The model folder {folder!r} has no {name}.")
    return path


def _hub_file(model: str, name: str, download: bool, revision: str | None = None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            return Path(cached)
        if download:
            # Asked once here, since the download itself would spend half a minute on retries when offline.
            get_hf_file_metadata(hf_hub_url(model, name, revision=revision))
            disable_progress_bars()
            return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # The hub's client passes on errors of its transport, its cache and its own.
        raise ModelUnavailableError(
            f"The model {model!r} could not be fetched from Hugging Face ({type(error).__name__}). "
            "Check its name and the connection."
        ) from error
    raise ModelUnavailableError(f"The model {model!r} has not been fetched yet; a build fetches it.")
