"""What the graph holds of LoCoMo, and what search finds: python -m benchmarks.locomo PATH [--data DIR] [--routes].

PATH holds episodes.jsonl, gold.jsonl and observations.jsonl. LoCoMo is by Maharana et al. (ACL 2024), under
CC BY-NC 4.0.
"""

import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.local_extractor import read_lines
from citegraph import Graph
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.publish import publish
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.query.search import ROUTES, Hit, Over
from citegraph.store import Store

PLACES, BUDGET = 10, 1000
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_LONGEST_STATEMENT = 16
_STOP_WORDS = """the and for with from that this has have had was were are been will his her their its not does about
    into"""
_STATEMENTS = """SELECT facts.namespace, id, statement FROM facts JOIN citations USING (fact_id)
    JOIN episodes USING (episode_id) WHERE role = 'supports'"""

Question = dict[str, Any]


def build(store: Store, episodes: Path) -> Graph:
    """What the assets do, without Dagster."""
    started = time.process_time()
    ingest(store, IngestOptions([episodes]))
    extraction, extracted = extract(store), time.process_time()
    if warning := extraction.warning or next(iter(embed_new_texts(store)), None):
        raise click.ClickException(warning)
    with store.session() as session:
        publish(session)
    if extraction.done:
        print(f"{extraction.summary}.")
        print(f"The build took {time.process_time() - started:.0f} CPU s, {extracted - started:.0f} to extract.")
    return Graph(store.folder.root)


def report_coverage(graph: Graph, observations: list[dict[str, Any]]) -> None:
    """An observation is covered if an evidence turn supports a short statement that shares two stems with it."""
    ignored: defaultdict[str, set[str]] = defaultdict(lambda: set(_STOP_WORDS.split()))
    for row in graph.sql("SELECT DISTINCT namespace, lower(speaker) AS speaker FROM episodes"):
        ignored[row["namespace"]].update(row["speaker"].split())

    def stems(text: str, namespace: str) -> set[str]:
        return {word[:4] for word in re.findall("[a-z]{3,}", text.lower()) if word not in ignored[namespace]}

    stated = defaultdict(list)
    for row in graph.sql(_STATEMENTS):
        if len(row["statement"].split()) <= _LONGEST_STATEMENT:
            stated[row["namespace"], row["id"]].append(stems(row["statement"], row["namespace"]))

    def is_covered(namespace: str, text: str, evidence: list[str]) -> bool:
        return any(len(stems(text, namespace) & each) >= 2 for turn in evidence for each in stated[namespace, turn])

    coverage = statistics.mean(is_covered(each["namespace"], each["text"], each["evidence"]) for each in observations)
    (size,) = graph.sql("SELECT facts, facts / episodes AS a_turn FROM build_info")
    print(f"{size['facts']:,} facts, {size['a_turn']:.2f} a turn, cover {coverage:.3f} of the observations.")


def recall(hits: Iterable[Hit], evidence: Sequence[str]) -> float:
    """A fact stands for the episodes that support it, each of which uses up a place."""
    cited = dict.fromkeys(each.id for hit in hits for each in hit.citations if each.role in ("supports", "matches"))
    return len(set(evidence) & set(list(cited)[:PLACES])) / len(set(evidence))


def in_search(graph: Graph, over: Over, routes: Sequence[str], asked: Question) -> float:
    return recall(graph.search(asked["question"], over, asked["namespace"], PLACES, routes=routes), asked["evidence"])


def in_context(graph: Graph, asked: Question) -> float:
    """The share of the evidence that the block quotes, whole or in part."""
    cited = {each.id for each in graph.context(asked["question"], BUDGET, namespace=asked["namespace"]).citations}
    return len(cited & set(asked["evidence"])) / len(set(asked["evidence"]))


def report_search(graph: Graph, questions: list[Question], by_route: bool) -> None:
    measures: dict[str, Callable[[Question], float]] = {f"context of {BUDGET:,} tokens": partial(in_context, graph)}
    kinds: tuple[Over, ...] = ("episodes", "facts")
    for over in kinds:
        measures[f"{over}, default"] = partial(in_search, graph, over, ROUTES)
        for route in ROUTES if by_route else ():
            others = [each for each in ROUTES if each != route]
            measures[f"{over}, without {route}"] = partial(in_search, graph, over, others)
    print(f"| Search | All | Standard error | {' | '.join(CATEGORIES.values())} |\n|{' --- |' * (len(CATEGORIES) + 3)}")
    for name, measure in measures.items():
        scores = [measure(each) for each in questions]
        by_category = [
            statistics.mean(score for score, each in zip(scores, questions, strict=True) if each["category"] == number)
            for number in CATEGORIES
        ]
        figures = [statistics.mean(scores), statistics.stdev(scores) / len(scores) ** 0.5, *by_category]
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--data", metavar="DIR", help="Keep the data folder here, so that a later run need not build it.")
@click.option("--routes", "by_route", is_flag=True, help="Also search without each route in turn.")
def main(path: Path, data: str | None, by_route: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch, build(Store(data or scratch), path / "episodes.jsonl") as graph:
        report_coverage(graph, read_lines(path / "observations.jsonl"))
        report_search(graph, read_lines(path / "gold.jsonl"), by_route)


if __name__ == "__main__":
    main()
