"""Scoring extracted triples against labelled ones."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import NamedTuple, Self

_FILLER = frozenset(("a", "an", "the", "my", "your", "his", "her", "its", "our", "their"))
_MOST_EXTRA_WORDS = 3


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str
    negated: bool = False


@dataclass(frozen=True)
class Sample:
    """One labelled episode."""

    id: str
    namespace: str
    gold: list[Triple]
    found: list[Triple]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, correct: int, found: int, gold: int) -> Self:
        return cls(correct / max(found, 1), correct / max(gold, 1), 2 * correct / max(found + gold, 1))


@dataclass(frozen=True)
class Mistakes:
    episode: str
    wrong: list[Triple]
    missed: list[Triple]


def score_loosely(samples: Sequence[Sample]) -> tuple[Score, list[Mistakes]]:
    """Micro-averaged over the predicates that the labels use. Names need only be alike; each label matches once."""
    labelled = {triple.predicate for sample in samples for triple in sample.gold}
    mistakes = []
    for sample in samples:
        missed, wrong = list(sample.gold), []
        for triple in sample.found:
            if label := next((label for label in missed if _agree(triple, label)), None):
                missed.remove(label)
            elif triple.predicate in labelled:
                wrong.append(triple)
        mistakes.append(Mistakes(sample.id, wrong, missed))
    return _pooled(sum(len(sample.gold) for sample in samples), mistakes)


def score_exactly(samples: Sequence[Sample]) -> tuple[Score, list[Mistakes]]:
    """Micro-averaged over every triple, comparing letters and digits alone."""
    gold_count, mistakes = 0, []
    for sample in samples:
        gold, found = ({_letters(triple): triple for triple in side} for side in (sample.gold, sample.found))
        gold_count += len(gold)
        wrong = [triple for key, triple in found.items() if key not in gold]
        mistakes.append(Mistakes(sample.id, wrong, [triple for key, triple in gold.items() if key not in found]))
    return _pooled(gold_count, mistakes)


def text2kg_f1(samples: Sequence[Sample]) -> float:
    """Text2KGBench's own metric. It drops a triple whose predicate the episode's labels lack, so it flatters."""
    by_namespace = defaultdict(list)
    for sample in samples:
        predicates = {_squeezed(triple.predicate) for triple in sample.gold}
        gold = {_squeezed(*triple[:3]) for triple in sample.gold}
        found = {_squeezed(*t[:3]) for t in sample.found if _squeezed(t.predicate) in predicates and not t.negated}
        by_namespace[sample.namespace].append(Score.of(len(found & gold), len(found), len(gold)).f1)
    return mean(map(mean, by_namespace.values()))


def _pooled(gold_count: int, mistakes: list[Mistakes]) -> tuple[Score, list[Mistakes]]:
    correct = gold_count - sum(len(each.missed) for each in mistakes)
    score = Score.of(correct, correct + sum(len(each.wrong) for each in mistakes), gold_count)
    return score, [each for each in mistakes if each.wrong or each.missed]


def _agree(triple: Triple, label: Triple) -> bool:
    same_relation = (triple.predicate, triple.negated) == (label.predicate, label.negated)
    return same_relation and _alike(triple.subject, label.subject) and _alike(triple.object, label.object)


def _alike(name: str, other: str) -> bool:
    fewer, more = sorted((_words(name), _words(other)), key=len)
    if not fewer:
        return name.lower() == other.lower()
    return 2 * len(fewer & more) >= len(fewer | more) or (fewer <= more and len(more - fewer) <= _MOST_EXTRA_WORDS)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"['’]s\b", "", name.lower()))) - _FILLER


def _letters(triple: Triple) -> tuple[str | bool, ...]:
    return *(re.sub(r"[\W_]", "", part).lower() for part in triple[:3]), triple.negated


def _squeezed(*parts: str) -> str:
    return re.sub(r"[\s_]", "", "".join(parts)).lower()
