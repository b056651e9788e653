"""Reads an episode's sentences for open statements, and sets them beside the grammar's triples."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from citegraph.core.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.document import LONGEST_QUOTE
from citegraph.extract.local.lexicon import AUXILIARIES, data, lemmas, verb_form
from citegraph.extract.local.open.clauses import clauses
from citegraph.extract.local.open.referents import Referents
from citegraph.extract.local.open.repairs import repair
from citegraph.extract.local.open.statement import Statement, statements
from citegraph.extract.local.open.tree import Node, parse, words
from citegraph.extract.local.open.veto import is_misread
from citegraph.extract.local.open.worth import is_telling
from citegraph.extract.local.scene import Scene
from citegraph.extract.local.tokens import Sentence
from citegraph.extract.names import why_not_a_name
from citegraph.models.parser import Parser

_AIMS = {entry.partition("_")[0] for entry in words("aims")}
_PATTERNS = {name: re.compile("|".join(patterns)) for name, patterns in data("open/words")["patterns"].items()}


@dataclass(frozen=True)
class Reading:
    scene: Scene
    tree: list[Node]
    statements: list[Statement]
    referents: Referents
    is_meant: bool = True


class OpenReader:
    """Reads one episode."""

    def __init__(
        self,
        parser: Parser,
        predicates: Mapping[str, Predicate],
        episode: Passage,
        before: Callable[[], Referents | None] = lambda: None,
    ) -> None:
        self._parser, self._predicates, self._episode = parser, predicates, episode
        self._taken = {name.replace("_", "") for name in predicates}
        self._readings: list[Reading] = []
        self._before = before

    @property
    def readings(self) -> list[Reading]:
        return [one for one in self._readings if one.is_meant]

    def read(self, scene: Scene) -> None:
        before, self._before = self._before, lambda: None
        if self._readings and _PATTERNS["takes_back"].match(scene.sentence.plain):
            self._readings[-1] = replace(self._readings[-1], statements=[], is_meant=False)
        if not _may_state(scene):
            return
        tree = parse(self._parser, scene)
        repair(tree)
        referents = Referents(scene, tree, before)
        found = [one for clause in clauses(tree) for one in statements(clause, referents, self._episode.occurred_at)]
        self._readings.append(Reading(scene, tree, found, referents))
        self._before = lambda: referents

    def last_referents(self) -> Referents | None:
        """What an "it" in the next turn could mean."""
        if referents := self._before():
            referents.turn_id = self._episode.episode_id
        return referents

    def beside(self, triples: list[Candidate], *, may_coin: bool) -> list[Candidate]:
        """The grammar's triples that the trees bear out, and the statements that say something more."""
        by_end = defaultdict(list)
        for triple in triples:
            by_end[triple.quote_end].append(triple)
        misread, found = set(), list[Candidate]()
        for reading in self._readings:
            here = by_end[reading.scene.segment.end]
            misread |= {
                one for one in here if self._may_veto(one) and is_misread(one, reading.tree, reading.scene.speaker)
            }
            for statement in reading.statements if may_coin else ():
                if not _restates(statement, [one for one in here if one not in misread]):
                    found += self._candidates(statement, reading.scene)
        return [one for one in triples if one not in misread] + list(dict.fromkeys(found))

    def _may_veto(self, triple: Candidate) -> bool:
        """A lost allergy or withdrawal costs more than a wrong one, and clinical shorthand parses badly."""
        return triple.predicate in words("vetoed") and not self._predicates[triple.predicate].protected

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
        is_reserved = _PATTERNS["reserved"].search(statement.text.lower())
        is_nameless = any(why_not_a_name(one.name, is_person=False) for one in (statement.subject, statement.object))
        if free and not (is_reserved or is_nameless):
            yield statement.candidate(free[0], self._episode.content[start:end], start)


def _may_state(scene: Scene) -> bool:
    """Parsing is the dear part, so what can give nothing is not parsed."""
    segment, sentence = scene.segment, scene.sentence
    if segment.form in ("heading", "row") or segment.end - segment.start > LONGEST_QUOTE:
        return False
    if _PATTERNS["courtesy"].match(sentence.plain) and not words("first_person") & set(sentence.words):
        return False
    sure = [token.word for token in sentence.tokens if not token.unsure or token.word in _AIMS]
    has_verb = any(word in AUXILIARIES or verb_form(word) for word in sure)
    return has_verb and _may_tell(sentence, sure) and not _PATTERNS["idle"].search(sentence.plain)


def _may_tell(sentence: Sentence, sure: list[str]) -> bool:
    """Whether it has a word that could be worth a note, and one that could be its subject."""
    idle = words("empty", "abstractions", "praise", "light", "talk")
    tokens = [token for token in sentence.tokens if token.open]
    forms = [{token.word, *(base for bases in lemmas(token.word).values() for base in bases)} for token in tokens]
    if all(one & idle for one in forms):
        return False
    if words("first_person").intersection(sure) or any(token.word[0].isdigit() for token in tokens):
        return True
    has_name = any(token.capital and (token is not sentence[0] or token.unknown) for token in tokens)
    is_addressed = bool(words("unclear").intersection(sure)) or bool(_PATTERNS["remark"].match(sentence.plain))
    ends_with_a_name = sentence[len(sentence) - 3].word == ","  # "It is lovely, Ann!"
    return not is_addressed or (has_name and not ends_with_a_name)


def _restates(statement: Statement, triples: list[Candidate]) -> bool:
    """A deed may be told again with more detail. A state may not: nothing would end the copy when the state ends."""
    said = statement.text.casefold()
    # That Bo's post has ended does not say that Ann replaces Bo.
    triples = [one for one in triples if one.subject == statement.subject.name or not one.negated]
    alike = [one for one in triples if one.object.casefold() in said and one.object != statement.subject.name]
    alike += [one for one in triples if one.subject.casefold() in said and one.object == statement.subject.name]
    known = " ".join(f"{one.subject} {one.object}" for one in alike).casefold()
    says_more = any(is_telling(one) and one.word not in known for one in statement.words[1:])
    is_a_deed = statement.verb.is_past and statement.verb.lemma not in ("be", "have") and not statement.verb.is_negated
    return bool(alike) and not (says_more and (is_a_deed or all(one.predicate in words("retold") for one in alike)))
