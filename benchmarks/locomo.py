"""Evidence recall@10 on LoCoMo: python -m benchmarks.locomo PATH [--data DIR].

PATH holds episodes.jsonl and gold.jsonl. LoCoMo is by Maharana et al. (ACL 2024), under CC BY-NC 4.0.
"""

import json
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.stages import PUBLISH, refresh
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.query.reader import Reader
from citegraph.query.search import ROUTES, Hit, Over, Searcher
from citegraph.store import Store

PLACES = 10
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_SELF_STANDING = ("bm25", "vector", "graph")
SEARCHES: dict[str, tuple[Over, Sequence[str]]] = {
    "episodes, default": ("episodes", ROUTES),
    **{f"episodes, without {route}": ("episodes", [each for each in ROUTES if each != route]) for route in ROUTES[1:]},
    **{f"episodes, {route} alone": ("episodes", [route]) for route in _SELF_STANDING},
    "facts, default": ("facts", ROUTES),
    **{f"facts, {route} alone": ("facts", [route]) for route in _SELF_STANDING},
}


def build(store: Store, episodes: Path) -> Searcher:
    """What the assets do, without Dagster."""
    ingest(store, IngestOptions([episodes]))
    extract(store)
    if warnings := embed_new_texts(store):
        raise click.ClickException(warnings[0])
    with store.session() as session:
        refresh(session, PUBLISH)
    return Searcher(store.folder, Reader(store.folder))


def recall(hits: Iterable[Hit], evidence: Sequence[str]) -> float:
    """A fact stands for the episodes that support it, each of which uses up a place."""
    cited = dict.fromkeys(each.id for hit in hits for each in hit.citations if each.role in ("supports", "matches"))
    return len(set(evidence) & set(list(cited)[:PLACES])) / len(set(evidence))


def report(searcher: Searcher, questions: list[dict[str, Any]]) -> None:
    print(f"| Search | All | Standard error | {' | '.join(CATEGORIES.values())} |\n|{' --- |' * (len(CATEGORIES) + 3)}")
    for name, (over, routes) in SEARCHES.items():
        scores = [
            recall(searcher.search(each["question"], over, each["namespace"], PLACES, routes=routes), each["evidence"])
            for each in questions
        ]
        by_category = [
            statistics.mean(score for score, each in zip(scores, questions, strict=True) if each["category"] == number)
            for number in CATEGORIES
        ]
        figures = [statistics.mean(scores), statistics.stdev(scores) / len(scores) ** 0.5, *by_category]
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--data", metavar="DIR", help="Keep the data folder here, so that a later run embeds nothing.")
def main(path: Path, data: str | None) -> None:
    questions = [json.loads(line) for line in (path / "gold.jsonl").read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        report(build(Store(data or scratch), path / "episodes.jsonl"), questions)


if __name__ == "__main__":
    main()
