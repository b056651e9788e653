"""How well names are resolved, through the real pipeline: `python -m benchmarks.identity PATH-TO-DATA`.

The path holds the folders `febrl`, `redocred` and `synthetic`, each with `episodes.jsonl` and `gold.jsonl`.
"""

import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from itertools import combinations
from pathlib import Path
from typing import Any

from citegraph import Graph
from citegraph.core.dates import parse_time, utc_now
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.publish import publish
from citegraph.store import Store


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def built(episodes: list[dict[str, Any]], config: str = "") -> Iterator[Graph]:
    with tempfile.TemporaryDirectory() as folder:
        data, path = Path(folder, "data"), Path(folder, "episodes.jsonl")
        data.mkdir()
        (data / "citegraph.toml").write_text(f"[search]\nvectors = false\n{config}")
        path.write_text("".join(json.dumps(episode) + "\n" for episode in episodes))
        # A set may run into the future, where its facts would be upcoming.
        last = max(parse_time(episode["occurred_at"]) for episode in episodes)
        store = Store(data, clock=lambda: max(utc_now(), last + timedelta(days=1)))
        ingest(store, IngestOptions([path]))
        extract(store)
        with store.session() as session:
            publish(session)
        with Graph(data) as graph:
            yield graph


def pairs(clusters: Mapping[Any, Hashable]) -> set[tuple[Any, Any]]:
    members = defaultdict(list)
    for item, cluster in sorted(clusters.items()):
        members[cluster].append(item)
    return {pair for items in members.values() for pair in combinations(items, 2)}


def scores(found: Mapping[Any, Hashable], gold: Mapping[Any, Hashable]) -> str:
    predicted, true = pairs({item: found[item] for item in gold}), pairs(gold)
    right = len(predicted & true)
    return (
        f"precision {right / len(predicted):.4f}, recall {right / len(true):.4f}, "
        f"F1 {2 * right / (len(predicted) + len(true)):.4f} ({len(true)} gold pairs)"
    )


def febrl(folder: Path) -> str:
    config = "[predicates.has_id_number]\nidentifies = true\n[predicates.born_on]\nunchanging = true\n"
    with built(read_lines(folder / "episodes.jsonl"), config) as graph:
        rows = graph.sql("SELECT id, entity_id FROM mentions JOIN episodes USING (episode_id) WHERE type = 'Person'")
    gold = {row["episode"]: row["cluster"] for row in read_lines(folder / "gold.jsonl")}
    return scores({row["id"]: row["entity_id"] for row in rows}, gold)


def redocred(folder: Path) -> str:
    with built(read_lines(folder / "episodes.jsonl")) as graph:
        rows = graph.sql(
            """SELECT namespace, name, arg_min(entity_id, position) AS entity_id
            FROM mentions JOIN episodes USING (episode_id) GROUP BY ALL"""
        )
    gold = {
        (document["namespace"], name): (document["namespace"], number)
        for document in read_lines(folder / "gold.jsonl")
        for number, cluster in enumerate(document["clusters"])
        for name in cluster["names"]
        if name not in document["ambiguous"]
    }
    return scores({(row["namespace"], row["name"]): row["entity_id"] for row in rows}, gold)


def synthetic(folder: Path) -> str:
    with built(read_lines(folder / "episodes.jsonl")) as graph:
        people = [row["name"] for row in graph.sql("SELECT name FROM entities WHERE type = 'Person'")]
        facts = graph.sql(
            """SELECT subject, predicate, object, status = 'current' AS current, list(DISTINCT id) AS episodes
            FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id) WHERE role = 'supports'
            GROUP BY fact_id, subject, predicate, object, status"""
        )
    gold = read_lines(folder / "gold.jsonl")
    true_people = {fact["subject"] for fact in gold}
    ended = {_claim(fact) for fact in gold if not fact["current"]}
    stale = sum(fact["current"] and _claim(fact) in ended for fact in facts)
    return (
        f"{len(people)} people for {len(true_people)} ({len(true_people.intersection(people))} by their full names), "
        f"{len(facts)} facts for {len(gold)}, {len(_in_full(facts) & _in_full(gold))} with the exact support set "
        f"and status, {stale} stale of {len(ended)} ended"
    )


def _claim(fact: dict[str, Any]) -> tuple[str, str, str]:
    return fact["subject"], fact["predicate"], fact["object"]


def _in_full(facts: Iterable[dict[str, Any]]) -> set[Hashable]:
    return {(_claim(fact), fact["current"], frozenset(fact["episodes"])) for fact in facts}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for measure in (febrl, redocred, synthetic):
        print(f"{measure.__name__}: {measure(Path(sys.argv[1], measure.__name__))}")
