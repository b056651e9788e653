"""The local extractor, which puts the other parts of this package together."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from citegraph.core.config import Config
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.clauses import Grammar
from citegraph.extract.local.corrections import Corrector
from citegraph.extract.local.declared import Declared, declared_phrases
from citegraph.extract.local.document import LONGEST_CONTEXT, Document, people_in
from citegraph.extract.local.language import is_english
from citegraph.extract.local.lexicon import lemmas
from citegraph.extract.local.open import OpenReader, Referents
from citegraph.extract.local.people import Person
from citegraph.extract.local.team import read_team_prose
from citegraph.models.errors import EpisodeError, LanguageError
from citegraph.models.parser import Parser

_VERSION = "2"
_OPEN_VERSION = "1"
_CONTEXT_TURNS = 2
_TELLS_APART = {"has_mrn": re.compile(r"\w"), "born_on": re.compile(r"\d{4}")}
_grammar = lru_cache(maxsize=8)(Grammar)


class LocalExtractor:
    name = "local"
    model: str | None = None

    def __init__(self, config: Config, parser: Parser | None = None) -> None:
        """Without a parser there are only the grammar's triples."""
        self._predicates, self._parser = config.predicates, parser
        self._coins = config.extraction.coin_predicates
        phrases = declared_phrases(config)
        self._grammar = _grammar(tuple(dict.fromkeys(rule for pair in phrases if (rule := _rule(*pair)))))
        self._declared = Declared(config)
        # A user's predicates are part of the version, so that `extract --redo outdated` reads for a new one.
        self.version = f"{_VERSION}+{self._declared.digest}" if phrases else _VERSION
        if parser:
            self.version += f"+open{_OPEN_VERSION}" if self._coins else f"+tree{_OPEN_VERSION}"

    def extract(self, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
        if not is_english(episode.content):
            raise LanguageError(
                "The text does not seem to be in English, the only language that the local extractor reads. "
                'Use backend = "openai" under [extraction], or supply the triples.'
            )
        coins = self._coins and self._parser is not None
        return read_team_prose(
            episode,
            context,
            lambda prose: Corrector(self._read, self._predicates, prose, context).triples(),
            coins=coins,
        )

    def _read(self, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
        near = [turn for turn in context[-_CONTEXT_TURNS:] if len(turn.content) <= LONGEST_CONTEXT]
        near = near if near and near[-1] is context[-1] else []
        reader = self._parser and OpenReader(
            self._parser, self._predicates, episode, cache(lambda: self._last_said(near))
        )
        earlier = cache(lambda: _people_before(episode, near))
        document = Document(self._grammar, self._predicates, episode, earlier, reader.read if reader else None)
        document.follow(context)
        said_once = {
            (one.subject, one.predicate, one.object, one.negated, one.quote_start): one for one in document.candidates()
        }
        found = list(said_once.values())
        _refuse_namesakes(found)
        found = self._declared.beside(found, episode, reader.readings) if reader else found
        return reader.beside(found, may_coin=self._coins) if reader else found

    def _last_said(self, near: list[Passage]) -> Referents | None:
        """The turn before is parsed again only if an "it" needs that."""
        if not near or not self._parser:
            return None
        reader = OpenReader(self._parser, self._predicates, near[-1])
        list(Document(self._grammar, self._predicates, near[-1], on_prose=reader.read).candidates())
        return reader.last_referents()


def _people_before(episode: Passage, near: list[Passage]) -> list[Person]:
    """Those of the last turn that mentions anyone. The people who are talking call each other "you"."""
    talkers = {turn.speaker.casefold() for turn in (*near, episode) if turn.speaker}
    for turn in reversed(near):
        if people := [person for person in people_in(turn) if (person.name or "").casefold() not in talkers]:
            return people
    return []


def _refuse_namesakes(found: list[Candidate]) -> None:
    """Within an episode a name is one person, so namesakes there would get each other's facts."""
    known: dict[tuple[str, str], str] = {}
    for one in found:
        # Only its year tells whether a birth date is another, or the same one written differently.
        value = _TELLS_APART[one.predicate].findall(one.object.casefold()) if one.predicate in _TELLS_APART else None
        if value and known.setdefault((one.subject.casefold(), one.predicate), "".join(value)) != "".join(value):
            raise EpisodeError(
                "This text gives one name two record numbers or birth dates, so its people can't be told apart. "
                "Split it into one episode for each person."
            )


def _rule(predicate: str, phrase: str) -> str | None:
    """A user's predicate is read where its phrase stands between a subject and a name: "plays for Leeds"."""
    verb, *rest = re.findall(r"[^\W_]+", phrase.lower()) or [""]
    bases = lemmas(verb).get("VERB")
    if not bases or (bases[0] == "be" and not rest):
        return None
    is_participle = verb.endswith("ed") and rest == ["by"]
    opening = "be" if bases[0] == "be" else f"be {verb}" if is_participle else f"{bases[0]}~"
    return f"{' '.join([opening, *rest])} {{name {predicate}}}"
