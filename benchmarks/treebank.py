"""The parser's accuracy and speed on the test split of a Universal Dependencies treebank, in CoNLL-U.

python -m benchmarks.treebank FOLDER
"""

import gzip
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from citegraph.models.parser import Word, load_parser


class Sentence(NamedTuple):
    text: str
    words: list[Word]


def read_split(folder: Path, split: str) -> list[Sentence]:
    """From the folder's file whose name ends in, say, `train.conllu` or `train.conllu.gz`."""
    path = next(folder.glob(f"*{split}.conllu*"), None)
    if path is None:
        raise SystemExit(f"{folder} has no file whose name ends in {split}.conllu or {split}.conllu.gz.")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [_sentence(block.split("\n")) for block in content.decode().strip().split("\n\n")]


def _sentence(lines: list[str]) -> Sentence:
    text = next(line for line in lines if line.startswith("# text = ")).removeprefix("# text = ")
    words: list[Word] = []
    end = 0
    for number, *columns in (line.split("\t") for line in lines):
        if number.isdigit():  # Other rows are comments, contractions as written, and words left unsaid.
            word, _, tag, form, _, head, relation, *_ = columns
            start = text.index(word, end)
            end = start + len(word)
            words.append(Word(len(words), word, start, end, tag, form, int(head) - 1, relation))
    return Sentence(text, words)


def _arc(word: Word, words: Sequence[Word]) -> tuple[int, int] | None:
    return (words[word.head].start, words[word.head].end) if word.head >= 0 else None


MEASURES: dict[str, Callable[[Word, Sequence[Word]], object]] = {
    "words": lambda word, _: word.text,
    "tags": lambda word, _: word.tag,
    "forms": lambda word, _: word.form,
    "UAS": _arc,
    "LAS": lambda word, words: (_arc(word, words), word.relation),
}


def f1(gold: Sequence[list[Word]], parsed: Sequence[list[Word]], measure: str) -> float:
    """Words are matched by their place in the text. Punctuation counts, and so do the subtypes of relations."""
    expected, found = (
        {
            (row, word.start, word.end, MEASURES[measure](word, words))
            for row, words in enumerate(trees)
            for word in words
        }
        for trees in (gold, parsed)
    )
    return 2 * len(expected & found) / (len(expected) + len(found))


def main(folder: Path) -> None:
    parser = load_parser()
    sentences = read_split(folder, "test")
    gold = [sentence.words for sentence in sentences]
    started = time.process_time()
    raw = [parser.parse(sentence.text) for sentence in sentences]
    print(f"{sum(map(len, raw)) / (time.process_time() - started):,.0f} words a CPU second")

    tokenized = []
    for (text, words), parsed in zip(sentences, raw, strict=True):
        spans = [(word.start, word.end) for word in words]
        same = spans == [(word.start, word.end) for word in parsed]
        tokenized.append(parsed if same else parser.parse_tokens(text, spans))
    for name, trees in {"From raw text": raw, "From the treebank's words": tokenized}.items():
        print(f"{name}:", ", ".join(f"{measure} {f1(gold, trees, measure):.3f}" for measure in MEASURES))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
