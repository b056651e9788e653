"""What the parser's head is given for each word, in training and in use. A change here needs new weights."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from citegraph.models.encoder import Encoder

# With these two limits a sentence fits the encoder's 512 positions.
MOST_WORDS = 80
_MOST_PIECES = 6
SPELLING_BUCKETS = 8192

_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "--", "…": "..."})
_EMOJI = regex.compile(r"(?![©®™])[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_SHAPES = [(regex.compile(r"\p{Lu}"), "X"), (regex.compile(r"[^\P{L}X]"), "x"), (regex.compile(r"\d"), "0")]
_LONG_RUN = regex.compile(r"(.)\1{2,}")


def word_vectors(encoder: Encoder, words: Sequence[str]) -> NDArray[np.float32]:
    """A row for the root, then one a word: the mean of the encoder's vectors for its pieces."""
    start, end = encoder.token_ids("")
    # The tokenizer drops some characters, and a word must have a piece.
    pieces = [encoder.token_ids(_plain(word))[1:-1][:_MOST_PIECES] or encoder.token_ids("*")[1:-1] for word in words]
    vectors = encoder.token_vectors([start, *(piece for word in pieces for piece in word), end])[:-1]
    counts = np.array([1, *map(len, pieces)])
    means: NDArray[np.float32] = np.add.reduceat(vectors, counts.cumsum() - counts)
    means /= counts[:, None]
    return means


def spellings(words: Sequence[str]) -> NDArray[np.int64]:
    """A row for the root, then one a word: hashes of it, its endings and its shape. The encoder can't see capitals."""
    return np.array([_spelling(_plain(word)) for word in ["", *words]], np.int64)


@lru_cache(maxsize=20_000)
def _spelling(word: str) -> list[int]:
    lower, shape = word.lower(), word
    for letters, sign in _SHAPES:
        shape = letters.sub(sign, shape)
    features = [lower, lower[-2:], lower[-3:], _LONG_RUN.sub(r"\1\1", shape)[:6]]
    return [zlib.crc32(feature.encode(), kind) % SPELLING_BUCKETS for kind, feature in enumerate(features)]


def _plain(word: str) -> str:
    """As the treebank would have it, which is older than emoji."""
    return ":)" if _EMOJI.match(word) else word.translate(_PLAIN_MARKS).encode(errors="replace").decode()
