"""What search costs: python -m benchmarks.search_speed EPISODES.jsonl [--data DIR].

With --data the folder is kept, and its citegraph.toml applies.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from benchmarks.locomo import build
from citegraph.index.build import build_index
from citegraph.pipeline.vectors import embed_new_texts
from citegraph.store import Store

_QUERIES = 100
_REPEATS = 5
_TEMPLATES = (
    "Where does {subject} live?",
    "What do we know about {subject}?",
    "Who is linked to {object}?",
    "{statement}",
)


def cpu_seconds() -> float:
    """Over all the threads of this process and of its finished children."""
    return time.process_time() + os.times().children_user + os.times().children_system


def measure(name: str, calls: Sequence[Callable[[], object]]) -> None:
    walls, cpus = [], []
    for call in calls:
        wall, cpu = time.perf_counter(), cpu_seconds()
        call()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (cpu_seconds() - cpu))
    print(f"| {name} | {statistics.median(walls):.1f} | {max(walls):.1f} | {statistics.median(cpus):.1f} |", flush=True)


def index_again(store: Store) -> None:
    with store.session(rehearsal=True) as session:
        build_index(session)


@click.command()
@click.argument("episodes", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--data", metavar="DIR", help="Keep the data folder here.")
def main(episodes: Path, data: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(data or scratch)
        graph = build(store, episodes)
        searcher = graph.searcher
        print(graph.sql("SELECT episodes, entities, facts FROM build_info")[0])
        facts = graph.sql("SELECT subject, object, statement FROM facts ORDER BY md5(statement) LIMIT ?", [_QUERIES])
        queries = [_TEMPLATES[number % len(_TEMPLATES)].format(**fact) for number, fact in enumerate(facts)]

        print("| Step | Median ms | Slowest ms | Median CPU ms |\n| --- | --- | --- | --- |")
        for over in ("facts", "entities", "episodes"):
            searcher.search(queries[0], over)
            measure(f"Warm search over {over}", [partial(searcher.search, query, over) for query in queries])
        measure("Context", [partial(searcher.context, query) for query in queries])
        command = [sys.executable, "-m", "citegraph", "search", queries[0], "--data", str(store.folder.root)]
        measure("citegraph search", [partial(subprocess.run, command, check=True, capture_output=True)] * _REPEATS)
        measure("Building the index", [partial(index_again, store)] * _REPEATS)
        measure("Embedding, with nothing new", [partial(embed_new_texts, store)] * _REPEATS)


if __name__ == "__main__":
    main()
