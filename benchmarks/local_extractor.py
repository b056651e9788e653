"""Scores the local extractor on labelled sentences, or draws a sample of its facts from unlabelled episodes.

python -m benchmarks.local_extractor benchmarks/sentences/everyday [--errors]
python -m benchmarks.local_extractor PATH/locomo --sample 100 --seed 1
"""

import argparse
import json
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from citegraph.core.config import Config
from citegraph.core.dates import parse_time
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.local.layout import segments
from citegraph.models.errors import EpisodeError

SCORED = {
    *("lives_in", "works_at", "has_role", "reports_to", "married_to", "headquartered_in", "acquired", "uses"),
    *("allergic_to", "takes", "diagnosed_with", "has_symptom", "treated_by", "consented_to", "prefers_contact"),
    *("likes", "dislikes", "owns", "bought", "returned"),
}
_IGNORED_WORDS = {"a", "an", "the", "my", "our", "your", "his", "her", "their", "its", "s"}


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def extract_all(episodes: list[dict[str, Any]]) -> dict[str, list[Candidate]]:
    extractor = LocalExtractor(Config())
    threads: defaultdict[tuple[str, str], list[Passage]] = defaultdict(list)
    found, unread = {}, 0
    started = time.process_time()
    for row in episodes:
        said = parse_time(row["occurred_at"]) if row.get("occurred_at") else None
        passage = Passage(row["id"], row["content"], row.get("speaker"), row.get("about"), said)
        thread = threads[row.get("namespace", ""), row.get("thread", row["id"])]
        try:
            found[row["id"]] = extractor.extract(passage, thread[-4:])
        except EpisodeError:
            found[row["id"]] = []
            unread += 1
        thread.append(passage)
    seconds = time.process_time() - started
    sentences = sum(1 for row in episodes for _ in segments(row["content"]))
    print(f"{len(episodes)} episodes ({unread} refused), {sum(map(len, found.values()))} triples")
    print(f"{sentences / seconds:.0f} sentences a CPU second")
    return found


def names_match(one: str, other: str) -> bool:
    """Half of their words are shared, or one holds the other and at most three words more."""
    small, large = sorted((set(re.findall(r"\w+", name.lower())) - _IGNORED_WORDS for name in (one, other)), key=len)
    return bool(small) and (
        2 * len(small & large) >= len(small | large) or (small <= large and len(large - small) <= 3)
    )


def agrees(candidate: Candidate, gold: dict[str, Any]) -> bool:
    return (
        (candidate.predicate, candidate.negated) == (gold["predicate"], gold["negated"])
        and names_match(candidate.subject, gold["subject"])
        and names_match(candidate.object, gold["object"])
    )


def shown(subject: str, predicate: str, object_: str, negated: bool) -> str:
    return f"{subject} | {'not ' if negated else ''}{predicate} | {object_}"


def score(folder: Path, show_errors: bool) -> None:
    episodes = read_lines(folder / "episodes.jsonl")
    contents = {row["id"]: row["content"] for row in episodes}
    found = extract_all(episodes)
    right = predicted = wanted = 0
    for row in read_lines(folder / "gold.jsonl"):
        missed, wrong = list(row["triples"]), []
        for one in (one for one in found[row["episode"]] if one.predicate in SCORED):
            predicted += 1
            if match := next((gold for gold in missed if agrees(one, gold)), None):
                missed.remove(match)
                right += 1
            else:
                wrong.append(one)
        wanted += len(row["triples"])
        if show_errors and (missed or wrong):
            print(contents[row["episode"]])
            for one in wrong:
                print("    WRONG", shown(one.subject, one.predicate, one.object, one.negated))
            for gold in missed:
                print("    missed", shown(gold["subject"], gold["predicate"], gold["object"], gold["negated"]))
    precision, recall = right / max(predicted, 1), right / wanted
    print(f"precision {precision:.3f} ({right}/{predicted}), recall {recall:.3f} ({right}/{wanted})")


def sample(folder: Path, size: int, seed: int) -> None:
    found = [one for group in extract_all(read_lines(folder / "episodes.jsonl")).values() for one in group]
    for number, one in enumerate(random.Random(seed).sample(found, min(size, len(found))), 1):
        print(f"{number}. {shown(one.subject, one.predicate, one.object, one.negated)} <- {one.quote}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds episodes.jsonl and, for a score, gold.jsonl")
    parser.add_argument("--errors", action="store_true", help="list the wrong and the missed triples")
    parser.add_argument("--sample", type=int, help="print this many random facts with their quotes, and no score")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.sample:
        sample(arguments.folder, arguments.sample, arguments.seed)
    else:
        score(arguments.folder, arguments.errors)


if __name__ == "__main__":
    main()
