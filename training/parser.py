"""Trains the parser's head on a Universal Dependencies treebank: `python -m training.parser FOLDER`."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from benchmarks.treebank import Sentence, read_split
from citegraph.models.encoder import Encoder, load_default_encoder, onnx_session
from citegraph.models.parser import WEIGHTS
from citegraph.models.parser.features import MOST_WORDS, SPELLING_BUCKETS, spellings, word_vectors

WIDTH, SPELLING_WIDTH, ARC_WIDTH, RELATION_WIDTH = 160, 48, 160, 128
FARTHEST = 12
BATCH_WORDS = 600
PEAK_RATE = 0.004
DROPOUT = 0.25
SPELLING_DROPOUT = 0.15
LOWER_CASE_SHARE = 0.12  # Chat often has no capitals.

Labels = dict[str, list[str]]


class Example(NamedTuple):
    """One sentence or, stacked, a batch. Inputs have a first row for the root, which is head 0."""

    vectors: Tensor
    spellings: Tensor
    lower_case_spellings: Tensor
    heads: Tensor
    tags: Tensor
    forms: Tensor
    relations: Tensor


class Head(nn.Module):
    """A BiLSTM with biaffine arcs (Dozat and Manning, 2017), for sentences of one length."""

    def __init__(self, dimensions: int, labels: Labels) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(dimensions), nn.Dropout(DROPOUT / 2), nn.Linear(dimensions, WIDTH))
        self.spelling = nn.Embedding(SPELLING_BUCKETS, SPELLING_WIDTH)
        nn.init.normal_(self.spelling.weight, std=0.1)
        self.lstm = nn.LSTM(WIDTH + SPELLING_WIDTH, WIDTH, 2, batch_first=True, bidirectional=True, dropout=DROPOUT)
        self.dropout = nn.Dropout(DROPOUT)
        self.tag = nn.Linear(2 * WIDTH, len(labels["tag"]))
        self.form = nn.Linear(2 * WIDTH, len(labels["form"]))
        self.arc_ends = nn.Sequential(nn.Linear(2 * WIDTH, 2 * ARC_WIDTH), nn.LeakyReLU(0.1))
        self.biaffine = nn.Linear(ARC_WIDTH, ARC_WIDTH)
        self.arc_distance = nn.Embedding.from_pretrained(torch.zeros(2 * FARTHEST + 1, 1), freeze=False)
        self.relation_ends = nn.Linear(2 * WIDTH, 2 * RELATION_WIDTH)
        self.relation_distance = nn.Embedding.from_pretrained(
            torch.zeros(2 * FARTHEST + 1, RELATION_WIDTH), freeze=False
        )
        self.relation = nn.Sequential(nn.ReLU(), nn.Linear(RELATION_WIDTH, len(labels["relation"])))

    def forward(self, vectors: Tensor, spellings: Tensor, heads: Tensor | None = None) -> tuple[Tensor, ...]:
        """Scores of each word's tag, form, head and relation: to the given head, or else to every head."""
        spelt = self.spelling(spellings)
        if self.training:
            spelt = spelt * (torch.rand(*spellings.shape, 1) > SPELLING_DROPOUT) / (1 - SPELLING_DROPOUT)
        states = self.dropout(self.lstm(self.dropout(torch.cat([self.project(vectors), spelt.sum(2)], 2)))[0])
        places = torch.arange(states.shape[1])

        dependent, head = self.arc_ends(states).split(ARC_WIDTH, 2)
        distances = _distances(places[1:, None], places)
        arcs = self.biaffine(dependent[:, 1:]) @ head.transpose(1, 2) + self.arc_distance(distances)[..., 0]

        dependent, head = self.relation_ends(states).split(RELATION_WIDTH, 2)
        if heads is None:
            pairs = dependent[:, 1:, None] + head[:, None]
        else:
            pairs = dependent[:, 1:] + head.gather(1, heads[..., None].expand(-1, -1, RELATION_WIDTH))
            distances = _distances(places[1:], heads)
        relations = self.relation(pairs + self.relation_distance(distances))
        return self.tag(states[:, 1:]), self.form(states[:, 1:]), arcs, relations


def _distances(dependents: Tensor, heads: Tensor) -> Tensor:
    return (heads - dependents).clamp(-FARTHEST, FARTHEST) + FARTHEST


def encode(sentences: Sequence[Sentence], encoder: Encoder, labels: Labels) -> list[Example]:
    """The encoder is frozen, so it reads each sentence once."""
    examples = []
    for sentence in sentences:
        words = [word.text for word in sentence.words]
        if len(words) <= MOST_WORDS:
            inputs = word_vectors(encoder, words), spellings(words), spellings([word.lower() for word in words])
            heads = [word.head + 1 for word in sentence.words]
            answers = [[names.index(getattr(word, kind)) for word in sentence.words] for kind, names in labels.items()]
            examples.append(Example(*map(torch.tensor, [*inputs, heads, *answers])))
    return examples


def batches(examples: Sequence[Example]) -> list[Example]:
    """Shuffled, and each of one length, so that nothing is padded."""
    by_length = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        by_length[len(example.heads)].append(example)
    groups = []
    for length, group in by_length.items():
        count = max(1, round(length * len(group) / BATCH_WORDS))
        groups += [group[first::count] for first in range(count)]
    random.shuffle(groups)
    return [Example(*map(torch.stack, zip(*group, strict=True))) for group in groups]


def loss(head: Head, batch: Example) -> Tensor:
    lowered = torch.rand(len(batch.heads), 1, 1) < LOWER_CASE_SHARE
    scores = head(batch.vectors, torch.where(lowered, batch.lower_case_spellings, batch.spellings), batch.heads)
    answers = batch.tags, batch.forms, batch.heads, batch.relations
    losses = [
        weight * cross_entropy(score.flatten(0, 1), answer.flatten(), reduction="sum")
        for weight, score, answer in zip((0.5, 0.5, 1, 1), scores, answers, strict=True)
    ]
    return sum(losses) / BATCH_WORDS


@torch.no_grad()
def accuracy(head: Head, examples: Sequence[Example]) -> str:
    right = []
    for batch in batches(examples):
        tags, forms, heads, relations = (score.argmax(2) for score in head(batch.vectors, batch.spellings, batch.heads))
        attached = heads == batch.heads
        marks = tags == batch.tags, forms == batch.forms, attached, attached & (relations == batch.relations)
        right.append(torch.stack(marks).flatten(1))
    return "tags {:.3f}, forms {:.3f}, UAS {:.3f}, LAS {:.3f}".format(*torch.cat(right, 1).float().mean(1))


def _inputs(example: Example) -> dict[str, Tensor]:
    return {"vectors": example.vectors[None], "spellings": example.spellings[None]}


@torch.no_grad()
def export(head: Head, labels: Labels, example: Example, path: Path) -> None:
    inputs = _inputs(example)
    torch.onnx.export(
        head,
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["tags", "forms", "arcs", "relations"],
        dynamic_axes={name: {1: "words"} for name in inputs},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    # Stored at half the size, and widened again as the model loads.
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            name, half = weight.name, f"{weight.name}.half"
            weight.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weight).astype(np.float16), half))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT))
    onnx.helper.set_model_props(model, {"labels": json.dumps(labels), "license": "CC-BY-SA-4.0"})
    onnx.save(model, path)


@torch.no_grad()
def check_export(head: Head, examples: Sequence[Example], path: Path) -> None:
    """Fails unless onnxruntime agrees with torch, at other lengths than the one that was traced."""
    session = onnx_session(path)
    for given in map(_inputs, examples):
        exported = session.run(None, {name: value.numpy() for name, value in given.items()})
        for actual, expected in zip(exported, head(**given), strict=True):
            np.testing.assert_allclose(torch.tensor(actual).softmax(-1), expected.softmax(-1), atol=0.05)


@click.command(help=__doc__)
@click.argument("treebank", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--epochs", default=14, show_default=True)
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS, help="By default, the package's weights.")
def main(treebank: Path, epochs: int, out: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    splits = [read_split(treebank, split) for split in ("train", "dev")]
    words = [word for split in splits for sentence in split for word in sentence.words]
    labels = {kind: sorted({getattr(word, kind) for word in words}) for kind in ("tag", "form", "relation")}
    encoder = load_default_encoder()
    train, dev = (encode(split, encoder, labels) for split in splits)

    head = Head(encoder.dimensions, labels)
    optimizer = torch.optim.AdamW(head.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, PEAK_RATE, total_steps=epochs * len(batches(train)), pct_start=0.15, cycle_momentum=False
    )
    for epoch in range(1, epochs + 1):
        head.train()
        for batch in batches(train):
            optimizer.zero_grad()
            loss(head, batch).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 3)
            optimizer.step()
            schedule.step()
        head.eval()
        export(head, labels, dev[0], out)
        click.echo(f"Epoch {epoch}, {time.process_time():.0f} CPU s: {accuracy(head, dev)}")
    check_export(head, dev[:50], out)


if __name__ == "__main__":
    main()
