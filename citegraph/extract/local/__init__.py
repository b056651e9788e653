"""The default extractor: a grammar of English that needs no key, server or download.

language    is it English?
layout      sentences, fields, bullets and headings       document, headers, fields   whose record, which section
tokens      words, with times and mood marking them       people                      who "I" and "she" are
clauses     subject, verbs and a rule of grammar.toml     objects, phrases, kinds     what fills the rule's slots
claims      polarity, dates and types
"""

import re
from collections.abc import Sequence

from citegraph.config import Config
from citegraph.config.ontology import built_in
from citegraph.extract.interface import Candidate, EpisodeError, Passage
from citegraph.extract.local.clauses import Grammar
from citegraph.extract.local.document import Document
from citegraph.extract.local.language import is_english
from citegraph.extract.local.lexicon import lemmas


class LocalExtractor:
    name = "local"
    model: str | None = None
    version = "1"

    def __init__(self, config: Config) -> None:
        self._predicates = config.predicates
        own = {name: entry for name, entry in config.predicates.items() if name not in built_in()["predicates"]}
        rules = (_rule(name, entry.phrase or name) for name, entry in own.items())
        self._grammar = Grammar([rule for rule in rules if rule])

    def extract(self, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
        if not is_english(episode.content):
            raise EpisodeError(
                "The text does not seem to be in English, the only language that the local extractor reads. "
                'Use backend = "openai" under [extraction], or supply the triples.'
            )
        found = Document(self._grammar, self._predicates, episode, context).candidates()
        return list({(one.subject, one.predicate, one.object, one.negated, one.quote_start): one for one in found}.values())


def _rule(predicate: str, phrase: str) -> str | None:
    """A user's predicate is read where its phrase stands between a subject and a name: "plays for Leeds"."""
    verb, *rest = re.findall(r"[^\W_]+", phrase.lower()) or [""]
    bases = lemmas(verb).get("VERB")
    if not bases or (bases[0] == "be" and not rest):
        return None
    is_participle = verb.endswith("ed") and rest == ["by"]
    opening = "be" if bases[0] == "be" else f"be {verb}" if is_participle else f"{bases[0]}~"
    return f"{' '.join([opening, *rest])} {{name {predicate}}}"
