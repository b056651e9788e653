"""As-of accuracy: the share of queries for which the graph gives exactly the objects that held at a time.

python -m benchmarks.temporal FOLDER, where FOLDER holds episodes.jsonl, gold.jsonl and ontology.json.
python -m benchmarks.temporal --long times the rules of time on very long histories of one subject.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from citegraph import Graph
from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import PROJECT, RESOLVE
from citegraph.store import Store

# The set's own definition of what held. `facts_at` is scored too, since that is what users call.
_BY_DATES = """SELECT object FROM facts WHERE NOT negated AND namespace = $namespace AND predicate = $predicate
    AND coalesce(valid_at <= $at::TIMESTAMPTZ, true) AND coalesce($at::TIMESTAMPTZ < invalid_at, true)"""
_BY_FACTS_AT = "SELECT object FROM facts_at($at) WHERE namespace = $namespace AND predicate = $predicate"
_OF_SUBJECT = " AND subject_id IN (SELECT entity_id FROM mentions WHERE name = $subject)"


def build(folder: Path, data: Path) -> None:
    """The set declares which predicates are single-valued, and nothing more."""
    relations = json.loads((folder / "ontology.json").read_text("utf-8"))["relations"]
    declared = [f"[predicates.{r['name']}]\nsingle_valued = {json.dumps(r['single_valued'])}\n" for r in relations]
    (data / "citegraph.toml").write_text("".join(["[search]\nvectors = false\n", *declared]))
    command = [sys.executable, "-m", "citegraph", "build", str(folder / "episodes.jsonl"), "--data", str(data)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def score(graph: Graph, gold: Path, query: str) -> dict[str, list[bool]]:
    """For each mode, whether each of its queries was answered exactly."""
    right = defaultdict(list)
    for line in gold.read_text("utf-8").splitlines():
        asked = json.loads(line)
        rows = graph.sql(query + _OF_SUBJECT, {key: asked[key] for key in ("namespace", "subject", "predicate", "at")})
        right[asked["mode"]].append({row["object"] for row in rows} == set(asked["objects"]))
    return {**dict(sorted(right.items())), "all": [each for mode in right.values() for each in mode]}


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as data, Graph(data) as graph:
        build(folder, Path(data))
        by_dates, by_facts_at = (score(graph, folder / "gold.jsonl", query) for query in (_BY_DATES, _BY_FACTS_AT))
    print(f"{'mode':<14}{'queries':>8}{'by dates':>10}{'facts_at':>10}")
    for mode, right in by_dates.items():
        print(f"{mode:<14}{len(right):>8}{sum(right) / len(right):>10.4f}{sum(by_facts_at[mode]) / len(right):>10.4f}")


def _said(day: int | None, predicate: str, thing: str, lasts: int | None = None) -> dict[str, Any]:
    start = None if day is None else date(1960, 1, 1) + timedelta(days=day)
    end = start + timedelta(days=lasts) if start and lasts else None
    triple = {"subject": "Imogen Ashby", "predicate": predicate, "object": thing, "invalid_at": end}
    return {"occurred_at": start, "triples": [triple]}


def time_long_histories() -> None:
    histories: dict[str, tuple[int, Callable[[int], dict[str, Any]]]] = {
        "two values in turn": (20_000, lambda n: _said(n, "lives_in", f"Town {n % 2}")),
        "daily renewals of 30 days": (20_000, lambda n: _said(n, "takes", "insulin", 30)),
        "two values, undated": (4_000, lambda n: _said(None, "lives_in", f"Town {n % 2}")),
    }
    for name, (count, make) in histories.items():
        with tempfile.TemporaryDirectory() as folder:
            path, store = Path(folder, "episodes.jsonl"), Store(Path(folder, "data"))
            records = ({"content": f"Note {n}", **make(n)} for n in range(count))
            path.write_text("".join(json.dumps(record, default=str) + "\n" for record in records))
            ingest(store, IngestOptions([path]))
            extract(store)
            with store.session() as session:
                refresh(session, RESOLVE)
                start = time.process_time()
                refresh(session, PROJECT)
                seconds, facts = time.process_time() - start, session.value("SELECT count(*) FROM facts")
        print(f"{name:<28}{count:>8,} triples{facts:>8,} facts{seconds:>6.1f} CPU s")


if __name__ == "__main__":
    time_long_histories() if sys.argv[1] == "--long" else main(Path(sys.argv[1]))
