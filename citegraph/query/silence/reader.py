"""The passages of a subject's that bear on a predicate, and that no triple, denial or decision accounts for."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.cues import cue_term, key_words, parse_cue, plain
from citegraph.core.database import Row
from citegraph.query.facts import Quote, place_in
from citegraph.query.lookup import look_up
from citegraph.query.silence.objects import Thing
from citegraph.query.silence.passages import Passage, Sentence, passage_at, sentences_of
from citegraph.query.silence.records import Records, Turn
from citegraph.query.silence.words import idioms, listed, words_of

LONGEST_QUOTE = 400
# Whoever rejects a fact that cites a whole note has not judged each of its sentences.
_JUDGED = f"""FROM (
    FROM dismissals UNION ALL BY NAME FROM rejected_spans WHERE passage_end - passage_start <= {LONGEST_QUOTE})"""


@dataclass
class Excerpt(Quote):
    """A passage that an answer rests on."""

    doubt_id: str
    """What `citegraph dismiss` takes."""
    reply: str | None
    """The next turn's words, if the quote is a question or a remark that they answer."""


class SecondReader(ABC):
    """What `WarningReader` and `PermissionReader` share. `things` are the objects in question."""

    def __init__(self, records: Records, config: Config, predicate: str, things: Sequence[Thing]) -> None:
        self._records, self._vocabulary, self._predicate, self._things = records, config.vocabulary, predicate, things
        self._stems = tuple(config.predicates[predicate].cues)
        self._cues: dict[Sentence, list[re.Match[str]]] = {}

    @abstractmethod
    def _has_object(self, sentence: Sentence, before: Sentence | None) -> bool:
        """Whether a cue that needs an object has one here."""

    def _index_terms(self) -> Iterator[str]:
        yield cue_term(self._predicate)

    def _text_for_cues(self, sentence: Sentence) -> str:
        return sentence.text

    def _cued_passage(self, sentences: list[Sentence], index: int) -> Passage:
        return _with_its_answer(sentences, index)

    def _findings(self) -> Iterator[tuple[Passage, bool]]:
        """Each passage that has a cue or names an object, and whether it has a cue."""
        for sentences in self._sentences:
            for before, sentence in zip([None, *sentences], sentences, strict=False):
                if sentence not in self._cues:
                    self._cues[sentence] = list(self._cues_in(sentence, before))
            answered: set[Sentence] = set()
            for index, sentence in enumerate(sentences):
                has_cue = bool(self._cues[sentence])
                if has_cue:
                    passage = self._cued_passage(sentences, index)
                elif any(thing.is_named(sentence.text) for thing in self._things):
                    passage = _with_its_answer(sentences, index)
                else:
                    continue
                if (has_cue or sentence not in answered) and self._may_be_theirs(passage):
                    yield passage, has_cue
                    answered.update(passage.rest if has_cue else ())

    @cached_property
    def _sentences(self) -> list[list[Sentence]]:
        return [
            [sentence for turn in run if turn.speaker_role not in ("system", "tool") for sentence in sentences_of(turn)]
            for run in self._records.conversations(self._index_terms())
            if any(map(self._is_hinted, run))
        ]

    def _is_hinted(self, turn: Turn) -> bool:
        text = plain(turn.content)
        return bool(key_words(self._stems).search(text)) or any(thing.is_named(text) for thing in self._things)

    def _cues_in(self, sentence: Sentence, before: Sentence | None) -> Iterator[re.Match[str]]:
        # Blanks keep each cue at its place in the sentence.
        text = idioms(self._predicate).sub(lambda idiom: " " * len(idiom[0]), self._text_for_cues(sentence))
        if not key_words(self._stems).search(text):
            return
        for cue in map(parse_cue, self._stems):
            found = list(cue.lead.finditer(text))
            is_whole = found and all(other.search(text) for other in cue.others)
            if is_whole and (not cue.needs_object or self._has_object(sentence, before)):
                yield from found

    def _hints_at_thing(self, text: str) -> bool:
        return any(thing.is_hinted(text) for thing in self._things)

    def _may_be_theirs(self, passage: Passage) -> bool:
        # An assistant's words count only as a question to which its user replies.
        said = [each for each in passage.sentences if each.turn.speaker_role != "assistant"]
        return any(map(self._is_surely_theirs, said)) or any(map(self._is_nobody_elses, said))

    def _is_surely_theirs(self, sentence: Sentence) -> bool:
        turn, naming = sentence.turn, self._records.naming
        if turn.is_about_subject or (turn.is_by_subject and not turn.about):
            return True
        if turn.is_by_subject and listed("first_person") & {*words_of(sentence.body)}:
            return True
        return not self._is_a_namesakes(turn) and naming.in_full(sentence.written)

    def _is_nobody_elses(self, sentence: Sentence) -> bool:
        turn = sentence.turn
        if turn.about or self._is_a_namesakes(turn):
            return False
        words = {*words_of(sentence.body)}
        is_of_speaker = turn.speaker and words & listed("first_person") and not words & listed("other_persons")
        return not is_of_speaker or self._records.naming.in_text(sentence.written)

    def _is_a_namesakes(self, turn: Turn) -> bool:
        has_the_name = turn.mentions_namesake or any(map(self._records.naming.is_name, (turn.about, turn.speaker)))
        return has_the_name and not (turn.names or turn.is_by_subject)

    def _gave_triple(self, passage: Passage, things: Sequence[Thing] = ()) -> bool:
        return any(
            self._accounts_for(triple, passage)
            for sentence in passage.sentences
            for triple in self._triples[sentence.turn.episode_id]
            if _overlaps(triple["quote_start"], triple["quote_end"], sentence)
            if not things or any(thing.is_named(plain(triple["object"])) for thing in things)
        )

    def _accounts_for(self, triple: Row, passage: Passage) -> bool:
        turn = next(each.turn for each in passage.sentences if each.turn.episode_id == triple["episode_id"])
        text, thing = " ".join(each.text for each in passage.sentences), plain(triple["object"])
        # A quote may be a whole note. It then accounts only for the sentences that have its object.
        if thing not in text and thing in plain(turn.content[triple["quote_start"] : triple["quote_end"]]):
            return False
        if triple["subject"] in turn.names:
            return True
        # Another's triple accounts for the passage only if it is plainly not the subject's, misread.
        bodies = " ".join(each.body for each in passage.sentences)
        is_misread = (turn.is_about_subject or turn.is_by_subject) and plain(triple["subject"]) not in bodies
        return not is_misread and not any(self._records.naming.in_text(each.written) for each in passage.sentences)

    @cached_property
    def _triples(self) -> dict[str, list[Row]]:
        return self._by_episode("SELECT episode_id, predicate, subject, object, quote_start, quote_end FROM triples")

    def _excerpts(self, doubts: list[Passage]) -> list[Excerpt]:
        """Without those that a person has judged."""
        judged = self._by_episode(_JUDGED) if doubts else {}
        return [
            self._excerpt(passage)
            for passage in doubts
            if not any(
                span["passage_start"] < passage.lead.end and passage.lead.start < span["passage_end"]
                for span in judged[passage.lead.turn.episode_id]
            )
        ]

    def _by_episode(self, select: str) -> dict[str, list[Row]]:
        ids = [each.turn.episode_id for sentences in self._sentences for each in sentences]
        found = defaultdict(list)
        for row in database.rows(self._records.db, look_up(select, "episode_id", ids)):
            if row["predicate"] == self._predicate:
                found[row["episode_id"]].append(row)
        return found

    def _excerpt(self, passage: Passage) -> Excerpt:
        turn, start = passage.lead.turn, passage.lead.start
        end = min(max(each.end for each in passage.sentences if each.turn is turn), start + LONGEST_QUOTE)
        reply = " ".join(each.written for each in passage.rest if each.turn is not turn)[:LONGEST_QUOTE]
        return Excerpt(
            *(turn.episode_id, turn.id, turn.source, turn.occurred_at, turn.speaker, turn.file),
            place=place_in(vars(turn), start),
            quote=turn.content[start:end],
            quote_start=start,
            quote_end=end,
            doubt_id=f"{turn.episode_id}:{self._predicate}:{start}-{passage.lead.end}",
            reply=reply or None,
        )


def _with_its_answer(sentences: list[Sentence], index: int) -> Passage:
    return passage_at(sentences, index, False) if sentences[index].asks else Passage(sentences[index])


def _overlaps(start: int, end: int, sentence: Sentence) -> bool:
    return start < sentence.end and sentence.start < end
