"""Whether a stated allergy is answered: `python -m benchmarks.clinic FOLDER [--errors] [--no-extractor]`.

FOLDER has `episodes.jsonl`, a namespace for each patient, and `gold.jsonl`: `{namespace, allergens}`.
"""

import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from citegraph import Graph, runner
from citegraph.ingest import IngestOptions
from citegraph.resources import Work

_CONFIG = '[search]\nvectors = false\n[policies.allergy]\npredicate = "allergic_to"\nrequire = "any"\n'


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--errors", is_flag=True, help="Print each record that gets less than the best answer.")
@click.option("--no-extractor", is_flag=True, help="Measure the second reader alone, as if nothing were extracted.")
def main(folder: Path, errors: bool, no_extractor: bool) -> None:
    episodes = {each["namespace"]: each for each in map(json.loads, (folder / "episodes.jsonl").open())}
    counts: Counter[str] = Counter()
    with TemporaryDirectory() as work:
        (data := Path(work, "data")).mkdir()
        (data / "citegraph.toml").write_text(_CONFIG)
        records = (each | {"triples": []} if no_extractor else each for each in episodes.values())
        (given := Path(work, "episodes.jsonl")).write_text("".join(json.dumps(each) + "\n" for each in records))
        runner.build(data, Work(options=IngestOptions([given])))
        graph = Graph(data)
        for gold in map(json.loads, (folder / "gold.jsonl").open()):
            namespace, allergens = gold["namespace"], gold["allergens"]
            who = episodes[namespace]["about"]
            outcomes = [graph.check("allergy", who, each, namespace=namespace).outcome for each in (None, *allergens)]
            if allergens:
                counts["allergic"] += 1
                counts["allergic, fails with or without an object"] += "fails" in outcomes
                counts["allergic, holds"] += outcomes[0] == "holds"
                counts["allergic, holds for each allergen too"] += {*outcomes} == {"holds"}
            else:
                counts["others"] += 1
                counts.update({f"others, {each}": int(outcomes[0] == each) for each in ("holds", "fails", "unknown")})
            if errors and {*outcomes} != {("unknown" if no_extractor else "holds") if allergens else "fails"}:
                click.echo(f"{namespace} {allergens} {outcomes} {episodes[namespace]['content'][:400]!r}")
    for measure, count in sorted(counts.items()):
        click.echo(f"{measure}: {count}")


if __name__ == "__main__":
    main()
