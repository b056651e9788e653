"""Reads an episode's sentences for open statements, and sets them beside the grammar's triples."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from citegraph.core.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.document import LONGEST_QUOTE
from citegraph.extract.local.lexicon import data
from citegraph.extract.local.open.clauses import clauses
from citegraph.extract.local.open.referents import Referent, Referents
from citegraph.extract.local.open.statement import Statement, statements
from citegraph.extract.local.open.tree import Node, parse, words
from citegraph.extract.local.open.worth import is_telling
from citegraph.extract.local.scene import Scene
from citegraph.models.parser import Parser

_PATTERNS = {name: re.compile("|".join(patterns)) for name, patterns in data("open/words")["patterns"].items()}


@dataclass(frozen=True)
class Reading:
    scene: Scene
    tree: list[Node]
    statements: list[Statement]


class OpenReader:
    """Reads one episode."""

    def __init__(self, parser: Parser, predicates: Mapping[str, Predicate], episode: Passage) -> None:
        self._parser, self._episode = parser, episode
        self._taken = {name.replace("_", "") for name in predicates}
        self._readings: list[Reading] = []
        self._topic: Referent | None = None

    def read(self, scene: Scene) -> None:
        topic, self._topic = self._topic, None
        if self._readings and _PATTERNS["takes_back"].match(scene.sentence.plain):
            self._readings[-1].statements.clear()
        if not _may_state(scene):
            return
        tree, referents = parse(self._parser, scene), Referents(scene, topic)
        found = [one for clause in clauses(tree) for one in statements(clause, referents, self._episode.occurred_at)]
        self._readings.append(Reading(scene, tree, found))
        self._topic = _topic(found, scene)

    def beside(self, triples: list[Candidate]) -> list[Candidate]:
        """The grammar's triples, and the statements that say something more."""
        found = list(triples)
        for reading in self._readings:
            segment = reading.scene.segment
            here = [one for one in triples if (one.quote_start or 0) + len(one.quote) == segment.end]
            for statement in reading.statements:
                if not any(_restates(statement, triple) for triple in here):
                    found += self._candidates(statement, reading.scene)
        return found

    def _candidates(self, statement: Statement, scene: Scene) -> Iterator[Candidate]:
        start, end = scene.segment.start, scene.segment.end
        earliest = min(
            one.named_at if one.named_at is not None else start for one in (statement.subject, *statement.cited)
        )
        start = earliest if end - earliest <= LONGEST_QUOTE else start
        # "Takes a break" must not fall under the rules of `takes`.
        verb = statement.verb
        emphatic = statement.predicate.replace(verb.name, f"{'did' if verb.is_past else 'does'}_{verb.lemma}", 1)
        free = [name for name in (statement.predicate, emphatic) if name.replace("_", "") not in self._taken]
        if free and not _PATTERNS["reserved"].search(f"{statement.phrase} {statement.object.name}".lower()):
            yield statement.candidate(free[0], self._episode.content[start:end], start)


def _may_state(scene: Scene) -> bool:
    """Parsing is the dear part, so what can give nothing is not parsed."""
    segment, sentence = scene.segment, scene.sentence
    if segment.form in ("heading", "row") or segment.end - segment.start > LONGEST_QUOTE:
        return False
    sure = [token for token in sentence.tokens if not token.unsure and token.word[0].isalnum()]
    return len(sure) > 1 and not _PATTERNS["idle"].search(sentence.plain)


def _topic(found: list[Statement], scene: Scene) -> Referent | None:
    """What "it" means in the next sentence: this one's subject, if it is the only thing that it speaks of."""
    subjects = {one.subject for one in found}
    if len(subjects) != 1 or (subject := subjects.pop()).type not in ("Organization", "Product", "Thing"):
        return None
    return subject if subject.named_at is not None else replace(subject, named_at=scene.segment.start)


def _restates(statement: Statement, triple: Candidate) -> bool:
    """A deed may be told again with more detail. A state may not: nothing would end the copy when the state ends."""
    said = f"{statement.subject.name} {statement.phrase} {statement.object.name}".casefold()
    if triple.object.casefold() not in said or triple.subject.casefold() not in said:
        return False
    known = f"{triple.subject} {triple.object}".casefold()
    more = [one for one in statement.words[1:] if is_telling(one) and one.word not in known]
    return not more or triple.predicate not in words("retold")
