import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from citegraph.core.config.search import SearchConfig
from citegraph.models.embedding import model_id
from citegraph.models.encoder import (
    DEFAULT_MODEL,
    DEFAULT_REVISION,
    ModelUnavailableError,
    load_default_encoder,
    load_embedder,
)


@pytest.fixture(scope="module")
def embedder():
    try:
        return load_embedder()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture
def copy(embedder, tmp_path):
    """A folder with the default model's files, its weights under both names."""
    (tmp_path / "onnx").mkdir()
    weights = "onnx/model_quantized.onnx"
    for name, source in {"tokenizer.json": "tokenizer.json", weights: weights, "onnx/model.onnx": weights}.items():
        shutil.copy(try_to_load_from_cache(DEFAULT_MODEL, source, revision=DEFAULT_REVISION), tmp_path / name)
    return tmp_path


@pytest.fixture
def hub():
    """A hub that is down, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def load_in_a_new_process(arguments, **environment):
    code = f"from citegraph.models.encoder import load_embedder; load_embedder({arguments})"
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


def test_vectors_are_unit_length_and_follow_meaning(embedder):
    vectors = embedder.embed(["a small dog", "a puppy", "corporation tax " * 2_000, ""])
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [f"note {'word ' * (number % 3)}{number}" for number in range(100)]
    assert np.array_equal(embedder.embed(texts)[[0, 98]], embedder.embed([texts[0], texts[98]]))
    assert embedder.embed([]).shape == (0, embedder.dimensions)


def test_a_folder_serves_as_the_model(embedder, copy):
    assert np.allclose(load_embedder(str(copy)).embed(["dog"]), embedder.embed(["dog"]))


def test_a_folder_supplies_the_default_model_offline(copy, hub):
    url, asked = hub
    offline = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(copy / "empty")}
    result = load_in_a_new_process("", CITEGRAPH_ENCODER_DIR=str(copy), **offline)
    assert (result.returncode, result.stderr, asked) == (0, "", [])


def test_a_folder_with_other_files_does_not_pass_for_the_default_model(copy, monkeypatch):
    tokenizer = copy / "tokenizer.json"
    tokenizer.write_bytes(tokenizer.read_bytes() + b" ")
    monkeypatch.setenv("CITEGRAPH_ENCODER_DIR", str(copy))
    with pytest.raises(ModelUnavailableError, match=r"tokenizer\.json is of another model or revision"):
        load_default_encoder()


def test_of_the_vectors_that_the_first_release_stored_only_the_default_models_are_outdated():
    def first_id(name):
        return hashlib.sha256(repr((name, None, [])).encode()).hexdigest()[:12]

    assert model_id(SearchConfig()) == model_id(SearchConfig(model=DEFAULT_MODEL)) != first_id(DEFAULT_MODEL)
    assert model_id(SearchConfig(model="some/other")) == first_id("some/other")


def test_a_fetched_model_is_loaded_without_the_network_or_any_noise(embedder, hub):
    url, asked = hub
    result = load_in_a_new_process("", HF_ENDPOINT=url)
    assert (result.returncode, result.stdout, result.stderr, asked) == (0, "", "", [])
    assert load_embedder(download=False) is embedder


def test_a_reader_can_refuse_to_fetch(hub, tmp_path):
    url, asked = hub
    result = load_in_a_new_process("download=False", HF_ENDPOINT=url, HF_HUB_CACHE=str(tmp_path))
    assert "has not been fetched yet" in result.stderr
    assert asked == []


def test_a_failed_fetch_is_not_retried_and_says_what_to_do(hub, tmp_path):
    url, asked = hub
    result = load_in_a_new_process("", HF_ENDPOINT=url, HF_HUB_CACHE=str(tmp_path))
    assert "ModelUnavailableError" in result.stderr
    assert "vectors = false" in result.stderr
    assert [path for path in asked if "tokenizer" in path] == [
        f"/{DEFAULT_MODEL}/resolve/{DEFAULT_REVISION}/tokenizer.json"
    ]


def test_a_folder_without_a_sound_model_is_an_error(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"has no tokenizer\.json"):
        load_embedder(str(tmp_path))
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(ModelUnavailableError, match="can't be loaded"):
        load_embedder(str(tmp_path))


def test_a_hub_model_is_another_once_its_revision_is_unless_that_is_pinned(copy, clinic, monkeypatch):
    repository = clinic.files / "models--some--other"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(clinic.files))
    (repository / "refs").mkdir(parents=True)
    first, second, ids = "a" * 40, "b" * 40, []
    for commit in (first, second):
        for name in ("tokenizer.json", "onnx/model.onnx"):
            (repository / "snapshots" / commit / "onnx").mkdir(parents=True, exist_ok=True)
            (repository / "snapshots" / commit / name).symlink_to(copy / name)
        (repository / "refs" / "main").write_text(commit)
        ids.append([model_id(SearchConfig(model=name)) for name in ("some/other", f"some/other@{first}")])
    assert ids[0][0] == ids[0][1] == ids[1][1] != ids[1][0]
    assert len(load_embedder(f"some/other@{first}", download=False).embed(["dog"])) == 1
