"""Text2KGBench, each namespace under its own ontology, through the code of `citegraph eval`.

    python -m benchmarks.text2kg PATH-TO-TEXT2KG [--data DIR]

The extractor is the one configured in the data folder, else the local one.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from citegraph.core.config import Config, load_config
from citegraph.core.records import predicate_name
from citegraph.extract.scoring import Sample, score_exactly, text2kg_f1
from citegraph.pipeline.evaluation import evaluate


def configured(base: Config, ontology: dict[str, Any]) -> Config:
    """The ontology as a user would declare it: each relation's name, and its range as the type of its objects."""
    relations = {
        each["name"]: {"description": f"{each['domain']} to {each['range']}", "object_type": each["range"] or None}
        for each in ontology["relations"]
    }
    types: dict[str, Any] = {name: {} for name in ontology["entity_types"]}
    extraction = base.extraction.model_copy(update={"coin_predicates": False})
    config = Config.model_validate({"extraction": extraction, "types": types, "predicates": relations})
    if base.extraction.backend == "openai":
        for name in config.predicates.keys() - {predicate_name(name) for name in relations}:
            del config.predicates[name]
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--data", type=Path, help="a data folder whose config names the extractor")
    arguments = parser.parse_args()
    base = load_config(arguments.data) if arguments.data else Config()

    samples: list[Sample] = []
    unread = 0
    with TemporaryDirectory() as folder:
        episodes, gold = Path(folder, "episodes.jsonl"), Path(folder, "gold.jsonl")
        for namespace, ontology in json.loads((arguments.corpus / "ontology.json").read_bytes()).items():
            for part in (episodes, gold):
                lines = (arguments.corpus / part.name).read_bytes().splitlines(keepends=True)
                part.write_bytes(b"".join(line for line in lines if json.loads(line)["namespace"] == namespace))
            result = evaluate(configured(base, ontology), episodes, gold)
            if result.extraction.stopped:
                raise SystemExit(f"Extraction stopped: {result.extraction.stopped}")
            samples += result.samples
            unread += result.extraction.failed
    score, _ = score_exactly(samples)
    print(f"{len(samples)} sentences, {unread} failed, {sum(len(sample.found) for sample in samples)} triples found")
    print(f"Text2KGBench F1 {text2kg_f1(samples):.3f}")
    print(f"Unfiltered precision {score.precision:.3f}, recall {score.recall:.3f}, F1 {score.f1:.3f}")


if __name__ == "__main__":
    main()
