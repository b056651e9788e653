"""From a sentence to its words, each with its tags and its place in the tree."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from citegraph.models.encoder import Encoder, load_default_encoder, onnx_session
from citegraph.models.parser.features import MOST_WORDS, spellings, word_vectors
from citegraph.models.parser.tokens import Span, tokenize
from citegraph.models.parser.tree import best_tree

WEIGHTS = Path(__file__).with_name("head.onnx")


@dataclass(frozen=True, slots=True)
class Word:
    index: int
    text: str
    start: int
    end: int
    tag: str
    """The universal part of speech: NOUN, PROPN, VERB, AUX."""
    form: str
    """The Penn Treebank tag, which shows tense and number: VBD, VBN, NNS."""
    head: int
    """The index of the word that this one depends on, or -1 for the root."""
    relation: str
    """The Universal Dependencies label, with its subtype: nsubj:pass, obl:agent."""


class Parser:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._head = onnx_session(WEIGHTS)
        self._labels: dict[str, list[str]] = json.loads(self._head.get_modelmeta().custom_metadata_map["labels"])

    def parse(self, text: str) -> list[Word]:
        """One sentence as a tree with one root. A blank text has no words."""
        return self.parse_tokens(text, tokenize(text))

    def parse_tokens(self, text: str, spans: Sequence[Span]) -> list[Word]:
        """The same, for words that are already found. A long sentence is read in parts, joined by `parataxis`."""
        words = [word for part in _parts(text, spans) for word in self._parse_part(text, spans, part)]
        roots = [word for word in words if word.head < 0]
        for word in roots[1:]:
            words[word.index] = replace(word, head=roots[0].index, relation="parataxis")
        return words

    def _parse_part(self, text: str, spans: Sequence[Span], part: range) -> Iterator[Word]:
        texts = [text[slice(*spans[index])] for index in part]
        inputs = {"vectors": word_vectors(self._encoder, texts)[None], "spellings": spellings(texts)[None]}
        tags, forms, arcs, relations = (scores[0] for scores in self._head.run(None, inputs))
        relations[..., self._labels["relation"].index("root")] = -np.inf
        for row, head in enumerate(best_tree(arcs)):
            yield Word(
                part[row],
                texts[row],
                *spans[part[row]],
                tag=self._labels["tag"][tags[row].argmax()],
                form=self._labels["form"][forms[row].argmax()],
                head=part[head - 1] if head else -1,
                relation=self._labels["relation"][relations[row, head].argmax()] if head else "root",
            )


def _parts(text: str, spans: Sequence[Span]) -> Iterator[range]:
    """Runs of words that the encoder can take, ending at punctuation where there is some."""
    first = 0
    while first < len(spans):
        stop = min(first + MOST_WORDS, len(spans))
        if stop < len(spans):
            stops = range(stop, first + MOST_WORDS // 2, -1)
            breaks = (at for marks in (".!?;", ":,") for at in stops if text[spans[at - 1][0]] in marks)
            stop = next(breaks, stop)
        yield range(first, stop)
        first = stop


def load_parser(download: bool = True) -> Parser:
    """Loads once in a process. Raises ModelUnavailableError if the encoder is not here and is not fetched."""
    return _parser(load_default_encoder(download))


_parser = cache(Parser)
