"""Keeping only the triples whose words are there. It needs no model, and applies to every extractor."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from citegraph.core.config import Config
from citegraph.core.config.ontology import Predicate
from citegraph.core.records import REDACTED, predicate_name
from citegraph.extract.inflection import is_inflected_in
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.names import why_not_a_name
from citegraph.extract.spans import Text, fold

_COINED = re.compile(r"(?=.{,48}$)[^\W_]+(_[^\W_]+){,5}")
_THIRD_PERSON = re.compile(r"\b(?:s?he|hers?|him|his|they|them|their)\b", re.IGNORECASE)
_GOES_ON = re.compile(r"[ '’]+[a-z][^.!?\n]*[.!?]?$")
_QUESTION = re.compile(
    r"(?i)(?:any|are|is|was|were|do|does|did|have|has|can|could|should|would|who|what|when|where|why|how) [^.!?\n]*\?"
)
_TELLING_WORD = re.compile(r"[^\W_]{4,}")
# The third person, and what is short for a word: "I'm gonna" is "they are going to".
_REWORDINGS = {"they", "them", "their", "theirs", "themselves", "am", "are", "were", "have", "will", "would", "can"}
_REWORDINGS |= {"the", "not", "going", "want", "to", "do", "does", "did", "is", "was", "has", "had", "could", "should"}


@dataclass(frozen=True)
class Rejection:
    candidate: Candidate
    reason: str


@dataclass
class Findings:
    triples: list[Candidate] = field(default_factory=list)
    """Each quote is now the exact slice of the content at `quote_start`."""
    rejections: list[Rejection] = field(default_factory=list)
    verified: bool = False


class _RejectedError(Exception):
    """Its message is the reason."""


class Reflection:
    """Reflects on what was proposed for one episode."""

    def __init__(self, config: Config, episode: Passage, context: Sequence[Passage]) -> None:
        self._config = config
        self._episode = episode
        self._is_of_model = config.extraction.backend == "openai"
        """The local extractor copies its names and computes its dates. A model may do neither."""
        self._content = Text(episode.content)
        self._earlier = "".join(f"{turn.content}\n" for turn in context)
        self._has_cut = REDACTED in self._earlier + episode.content
        self._own = _texts_of(episode, self._content)
        self._context = {turn.episode_id: _texts_of(turn, Text(turn.content)) for turn in context}

    def on(self, candidates: Iterable[Candidate], start: int = 0) -> Findings:
        """`start` is where the extractor began to read, which tells a repeated quote's occurrences apart."""
        findings = Findings()
        for candidate in candidates:
            try:
                findings.triples.append(self._grounded(candidate, start))
            except _RejectedError as rejected:
                findings.rejections.append(Rejection(candidate, str(rejected)))
        return findings

    def _grounded(self, candidate: Candidate, start: int) -> Candidate:
        quote_start, quote = self._quote(candidate, start)
        if self._is_of_model and _QUESTION.fullmatch(quote):
            raise _RejectedError("the quote is a question")
        cited = set(candidate.context_ids)
        predicate = self._predicate(candidate.predicate, cited)
        entry = self._config.predicates.get(predicate)
        subject_type = self._type(candidate.subject_type, entry.subject_type if entry else None)
        object_type = self._type(candidate.object_type, entry.object_type if entry else None)
        is_open = candidate.phrase is not None
        subject = self._name(candidate.subject, subject_type, "subject", quote, cited, may_be_reworded=is_open)
        if is_blanket_denial(candidate, entry):
            value = fold(candidate.object)  # The ontology's word, which "she no longer agrees" need not hold.
        else:
            value = self._name(candidate.object, object_type, "object", quote, cited, may_be_reworded=is_open)
        if self._leans_on_a_cut(subject, value, quote_start, quote):
            raise _RejectedError("it may be about someone or something that was redacted")
        if fold(subject) == fold(value):
            raise _RejectedError("the subject and the object are the same")
        # An identifier joins entities, so nothing less than its whole value, within the quote, will do.
        if entry and entry.identifies:
            span = self._content.find(value, quote_start, as_code=True)
            if not span or span[1] > quote_start + len(quote):
                raise _RejectedError("the identifier is not in the quote")
        candidate, protected = replace(candidate, quote=quote, quote_start=quote_start), bool(entry and entry.protected)
        if self._is_of_model:
            from citegraph.extract.stated_dates import with_stated_dates

            candidate = with_stated_dates(candidate, self._episode, protected=protected)
        return replace(
            _with_sound_dates(candidate, protected=protected),
            subject=subject,
            subject_type=subject_type,
            predicate=predicate,
            object=value,
            object_type=object_type,
            context_ids=tuple(episode_id for episode_id in self._context if episode_id in cited),
        )

    def _leans_on_a_cut(self, subject: str, value: str, quote_start: int, quote: str) -> bool:
        """A marker is no name, and a pronoun or a verb after one may belong to what was cut."""
        read = self._earlier + self._episode.content[: quote_start + len(quote)] if self._has_cut else ""
        _, marker, since = read.rpartition(REDACTED)
        if not marker:
            return False
        if any(REDACTED.strip("[]") in fold(name) for name in (subject, value)):
            return True
        is_in_doubt = len(since) < len(quote) or _THIRD_PERSON.search(quote) or _GOES_ON.match(since)
        return bool(is_in_doubt) and not Text(since).find(subject)

    def _quote(self, candidate: Candidate, start: int) -> tuple[int, str]:
        content, quote, at = self._episode.content, candidate.quote, candidate.quote_start
        if at is not None and at >= 0 and quote.strip() and content.startswith(quote, at):
            return at, quote
        span = self._content.find(quote, start) or self._content.find(quote)
        if not span:
            raise _RejectedError("the quote is not in the episode")
        return span[0], content[span[0] : span[1]]

    def _name(self, given: str, kind: str, role: str, quote: str, cited: set[str], *, may_be_reworded: bool) -> str:
        given = " ".join(given.split())
        # The quote first, so that a long document is not searched for each of its names.
        name = given if _spelling(given, [Text(quote)]) == given else self._found(given, cited, _spelling)
        if not name and self._is_of_model:
            name = self._found(given, cited, _uninflected)
        if not name and may_be_reworded and self._has_words_of(given, cited):
            name = given
        family = self._config.types[kind].family if kind in self._config.types else None
        if fault := why_not_a_name(name or given, is_person="Person" in (kind, family)):
            raise _RejectedError(f"the {role} {fault}")
        if not name:
            raise _RejectedError(f"the {role} is not named in the episode or its context")
        return name

    def _found(self, name: str, cited: set[str], find: Callable[[str, Sequence[Text]], str | None]) -> str | None:
        """The name to store. A context episode is added to `cited` if only it has the name."""
        if written := find(name, self._own):
            return written
        nearest_first = list(reversed(self._context))
        for episode_id in sorted(nearest_first, key=lambda episode_id: episode_id not in cited):
            if written := find(name, self._context[episode_id]):
                cited.add(episode_id)
                return written
        return None

    def _has_words_of(self, name: str, cited: set[str]) -> bool:
        """An open statement leaves words out, and puts "my sister" as "Ann's sister". It may add no others."""
        parts = (part.strip(",:").removesuffix("'s") for part in name.split())
        return all(part in _REWORDINGS or self._found(part, cited, _spelling) for part in parts if part)

    def _predicate(self, given: str, cited: set[str]) -> str:
        name = predicate_name(given)
        if name in self._config.predicates:
            return name
        for known in self._config.predicates:
            if known.replace("_", "") == name.replace("_", ""):
                return known
        if not self._config.extraction.coin_predicates:
            raise _RejectedError("the predicate is not in the ontology")
        name = predicate_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", given))
        if not _COINED.fullmatch(name):
            raise _RejectedError("the predicate is not a short name")
        # A word borrowed from a context episode must go when that episode is erased.
        for word in _TELLING_WORD.findall(name):
            if not _spelling(word, self._own):
                cited.update(episode_id for episode_id, texts in self._context.items() if _spelling(word, texts))
        return name

    def _type(self, given: str, usual: str | None) -> str:
        if given in self._config.types:
            return given
        return next((known for known in self._config.types if fold(known) == fold(given)), usual or "Thing")


def is_blanket_denial(candidate: Candidate, entry: Predicate | None) -> bool:
    """Whether it denies every object of its predicate, as "I withdraw my consent" does."""
    return candidate.negated and entry is not None and fold(candidate.object) in entry.blanket_objects


def _texts_of(passage: Passage, content: Text) -> list[Text]:
    return [*(Text(name) for name in (passage.about, passage.speaker) if name), content]


def _spelling(name: str, texts: Sequence[Text]) -> str | None:
    found = [" ".join(text.text[span[0] : span[1]].split()) for text in texts if (span := text.find(name))]
    return name if name in found else next(iter(found), None)


def _uninflected(name: str, texts: Sequence[Text]) -> str | None:
    """The model's own form is kept, so that "в Москве" and "из Москвы" name one entity."""
    return name if is_inflected_in(name, texts[-1].text) else None


def _with_sound_dates(candidate: Candidate, *, protected: bool) -> Candidate:
    """Without its end a triple would hold for ever. That is the safe side only for the likes of an allergy."""
    start, end = candidate.valid_at, candidate.invalid_at
    if not (candidate.unreadable_end or (start and end and end < start)):
        return candidate
    if protected and not candidate.negated:
        return replace(candidate, valid_at=None, invalid_at=None, unreadable_end=False)
    raise _RejectedError("its end is not a date, or is before its start")
