"""The default extractor: a grammar of English that needs no key, server or download."""

import re
from collections.abc import Sequence

from citegraph.config import Config
from citegraph.extract.interface import Candidate, Passage

_NAME = r"(?:[A-Z]\. )?[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,3}"
_WORDS = r"[\w -]+"
_PHRASES = [
    ("works_at", "works? (?:at|for)|has a job at|is employed by|joined", _NAME),
    ("lives_in", "lives? in|resides in|has a home in|moved to", _NAME),
    ("allergic_to", "(?:is|am|'m) allergic to|has an allergy to|reacts badly to", r"\w+"),
    ("likes", "loves?", _WORDS),
    ("dislikes", "hates?|(?:is|am|'m) unhappy with", _WORDS),
    ("returned", "returned", _WORDS),
    ("owns", "owns?|keeps?", _WORDS),
    ("takes", "takes", r"\w+"),
    ("consented_to", "consent(?:s|ed)? to", _WORDS),
]


class LocalExtractor:
    name = "local"
    model: str | None = None
    version = "1"

    def __init__(self, config: Config) -> None:
        self._predicates = config.predicates

    def extract(self, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
        found = []
        for predicate, phrase, value in _PHRASES:
            pattern = rf"\b(I|{_NAME}) ?(?:{phrase}) (?:(?:my|the|an?) )?({value})"
            kind = self._predicates[predicate].object_type or "Thing"
            for match in re.finditer(pattern, episode.content):
                known = {"I": episode.speaker, "Patient": episode.about, "She": episode.about, "He": episode.about}
                if subject := known.get(match[1], match[1]):
                    found.append(Candidate(subject, "Person", predicate, match[2], kind, match[0], match.start()))
        return found
