"""As-of accuracy: the share of queries for which the graph gives exactly the objects that held at a time.

python -m benchmarks.temporal FOLDER, where FOLDER holds episodes.jsonl, gold.jsonl and ontology.json.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from citegraph import Graph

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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
