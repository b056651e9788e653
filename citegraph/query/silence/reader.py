"""The passages of a subject's that bear on a predicate, and that no triple, denial or decision accounts for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.cues import cue_term, key_words, parse_cue, plain
from citegraph.core.database import Row
from citegraph.query.facts import place_in
from citegraph.query.lookup import look_up
from citegraph.query.silence.denials import Denials
from citegraph.query.silence.objects import Thing, substances_in
from citegraph.query.silence.passages import Passage, Sentence, passage_at, sentences_of
from citegraph.query.silence.records import Records, Turn
from citegraph.query.silence.words import idioms, listed, phrases, words_of

LONGEST_QUOTE = 400
# Whoever rejects a fact that cites a whole note has not judged each of its sentences.
_JUDGED = f"""FROM (
    FROM dismissals UNION ALL BY NAME FROM rejected_spans WHERE passage_end - passage_start <= {LONGEST_QUOTE})"""


@dataclass
class Excerpt:
    """A passage that an answer rests on."""

    doubt_id: str
    """What `citegraph dismiss` takes."""
    episode_id: str
    id: str
    source: str
    occurred_at: datetime | None
    speaker: str | None
    file: str | None
    place: str | None
    quote: str
    quote_start: int
    quote_end: int
    reply: str | None
    """The next turn's words, if the quote is a question or a remark that they answer."""


@dataclass(frozen=True)
class Finding:
    passage: Passage
    has_cue: bool


class SecondReader:
    """`things` are the objects in question: the one that was asked about, or those that a permission holds for.

    With `withdraws`, the predicate is a permission, and its cues hint at a withdrawal.
    """

    def __init__(
        self, records: Records, config: Config, predicate: str, things: Sequence[Thing], withdraws: bool
    ) -> None:
        self._withdraws = withdraws
        self._records, self._vocabulary, self._predicate, self._things = records, config.vocabulary, predicate, things
        self._stems = tuple(config.predicates[predicate].cues)
        self._cues: dict[Sentence, list[re.Match[str]]] = {}
        self._denials = Denials(lambda sentence: self._cues.get(sentence, []), self._names_substance)

    def against_silence(self, known: Sequence[Thing]) -> tuple[list[Excerpt], list[Excerpt]]:
        """For a warning that fails: the doubts, and the denials. `known` are the objects for which it holds."""
        doubts, denials = [], []
        for finding in self._findings():
            passage = finding.passage
            text = " ".join(each.text for each in passage.sentences)
            names_it = not finding.has_cue or any(thing.is_hinted(text) for thing in self._things)
            if (
                finding.has_cue
                and self._denials.denies(passage)
                and (known or not self._denials.means_no_more(passage))
            ):
                denials += [passage] if self._is_surely_theirs(passage.sentences[-1]) else []
            elif names_it:
                doubts += [] if self._gave_triple(passage, self._things) else [passage]
            elif not self._gave_triple(passage) and not any(thing.is_named(text) for thing in known):
                doubts.append(passage)
        return self._excerpts(doubts), [self._excerpt(passage) for passage in denials]

    def against_permission(self, thing: Thing) -> list[Excerpt]:
        """What may take back a permission, at any date."""
        doubts = []
        for finding in self._findings():
            passage = finding.passage
            own_words = [each.text for each in passage.sentences if self._is_own_words(each)]
            if finding.has_cue and not self._gave_triple(passage):
                doubts.append(passage)
            elif any(map(thing.is_named, [passage.lead.text] if finding.has_cue else own_words)):
                doubts += [] if self._gave_triple(passage, [thing]) else [passage]
        return self._excerpts(doubts)

    def _findings(self) -> Iterator[Finding]:
        for sentences in self._sentences:
            for before, sentence in zip([None, *sentences], sentences, strict=False):
                if sentence not in self._cues:
                    self._cues[sentence] = list(self._cues_in(sentence, before))
            answered: set[Sentence] = set()
            for index, sentence in enumerate(sentences):
                has_cue = bool(self._cues[sentence])
                if has_cue and not self._withdraws:
                    passage = passage_at(sentences, index, self._denials.names_field(sentence))
                elif has_cue or any(thing.is_named(sentence.text) for thing in self._things):
                    passage = passage_at(sentences, index, False) if sentence.asks else Passage(sentence)
                else:
                    continue
                if (has_cue or sentence not in answered) and self._may_be_theirs(passage):
                    yield Finding(passage, has_cue)
                    answered.update(passage.rest if has_cue else ())

    @cached_property
    def _sentences(self) -> list[list[Sentence]]:
        # A permission's object alone counts only in the subject's own turns, which need no hint.
        sought = () if self._withdraws else self._things
        hints = [cue_term(self._predicate), *(term for thing in sought for term in thing.index_terms)]
        return [
            [sentence for turn in run if turn.speaker_role not in ("system", "tool") for sentence in sentences_of(turn)]
            for run in self._records.conversations(hints)
            if any(map(self._is_hinted, run))
        ]

    def _is_hinted(self, turn: Turn) -> bool:
        text = plain(turn.content)
        return bool(key_words(self._stems).search(text)) or any(thing.is_named(text) for thing in self._things)

    def _cues_in(self, sentence: Sentence, before: Sentence | None) -> Iterator[re.Match[str]]:
        text = phrases("reservations").sub("", sentence.text) if self._withdraws else sentence.text
        # Blanks keep each cue at its place in the sentence.
        text = idioms(self._predicate).sub(lambda idiom: " " * len(idiom[0]), text)
        if not key_words(self._stems).search(text):
            return
        for cue in map(parse_cue, self._stems):
            found = list(cue.lead.finditer(text))
            if found and all(other.search(text) for other in cue.others):
                near = f"{before.text if before else ''} {sentence.text}"
                if not cue.needs_object or self._has_object(sentence.text if self._withdraws else near):
                    yield from found

    def _has_object(self, text: str) -> bool:
        if any(thing.is_hinted(text) for thing in self._things):
            return True
        return bool(listed("stand_ins") & {*words_of(text)}) if self._withdraws else self._names_substance(text)

    def _names_substance(self, text: str) -> bool:
        return bool(substances_in(self._vocabulary, text))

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

    def _is_own_words(self, sentence: Sentence) -> bool:
        turn = sentence.turn
        if turn.is_by_subject or self._records.naming.is_name(sentence.label):
            return True
        is_unsigned = not turn.speaker and not sentence.label and listed("first_person") & {*words_of(sentence.body)}
        is_patient = (sentence.label or plain(turn.speaker or "")) in listed("patient_labels")
        return turn.is_about_subject and bool(is_unsigned or is_patient)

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
            f"{turn.episode_id}:{self._predicate}:{start}-{passage.lead.end}",
            *(turn.episode_id, turn.id, turn.source, turn.occurred_at, turn.speaker, turn.file),
            place=place_in(vars(turn), start),
            quote=turn.content[start:end],
            quote_start=start,
            quote_end=end,
            reply=reply or None,
        )


def _overlaps(start: int, end: int, sentence: Sentence) -> bool:
    return start < sentence.end and sentence.start < end
