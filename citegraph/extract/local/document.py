"""Reads one episode from top to bottom, and gives each triple its quote."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from citegraph.core.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.claims import Claim, ClaimMaker
from citegraph.extract.local.clauses import Clause, ClauseReader, Grammar
from citegraph.extract.local.dialogue import Dialogue
from citegraph.extract.local.fields import Field, listed_items, meaning
from citegraph.extract.local.headers import details
from citegraph.extract.local.layout import Segment, segments
from citegraph.extract.local.lexicon import is_drug
from citegraph.extract.local.mood import mark_mood
from citegraph.extract.local.objects import Objects
from citegraph.extract.local.outline import HEADER_LABELS, Outline, Section
from citegraph.extract.local.people import NOBODY, Cast, Mentions, Part, Person
from citegraph.extract.local.replies import opens_with, says, topic_of
from citegraph.extract.local.roles import Role
from citegraph.extract.local.scene import Scene
from citegraph.extract.local.times import Time, mark_times
from citegraph.extract.local.tokens import Sentence

LONGEST_QUOTE = 400
LONGEST_CONTEXT = 2_000
_LONGEST_OPENING = 40
_OF_HEALTH = {"allergic_to", "takes", "diagnosed_with", "has_symptom"}
_FIRST_PERSON = {"i", "me", "my", "we", "us", "our"}
_ALLERGY_IN_BRACKETS = re.compile(r"\(([^()]{0,40}allerg[^()]{0,60})\)", re.IGNORECASE)
_TAG = re.compile(r", \w+ not \w+ \?$")
_NEXT_TURN = re.compile(r"(?:[\w ]{0,12}(?i:right|correct|true)\?)?\s*[\w. ]{1,30}:([^\n.!?]{0,80})")
_PROSE_VERBS = {"is", "was", "are", "were", "has", "had"}


class Document:
    def __init__(
        self,
        grammar: Grammar,
        predicates: Mapping[str, Predicate],
        episode: Passage,
        earlier_people: Callable[[], list[Person]] = list,
        on_prose: Callable[[Scene], None] | None = None,
    ) -> None:
        """`on_prose` is given each sentence that is no field of a form, and in no part about someone else."""
        self._on_prose = on_prose
        self._grammar, self._predicates, self._content = grammar, predicates, episode.content
        self._maker = ClaimMaker(predicates, episode.occurred_at)
        self._cast = Cast(episode.speaker, episode.about, earlier_people)
        self._outline = Outline(episode, self._cast)
        self._episode_id = episode.episode_id
        self._dialogue = Dialogue(self._maker, self._proposed_by)

    def follow(self, context: Sequence[Passage]) -> None:
        """Hears the earlier turns of the thread, from the first that could bear on a reply."""
        is_open, opening = False, Sentence(self._content, 0, min(len(self._content), _LONGEST_OPENING))
        is_yes_or_no = says(opening, "yes") or says(opening, "no")
        for turn in context:
            if len(turn.content) > LONGEST_CONTEXT:
                self._dialogue.topic = None
                continue
            is_open |= is_yes_or_no and turn is context[-1] and "?" in turn.content
            is_open = is_open or topic_of(turn.content.lower().replace("?", " ?").replace(".", " .")) is not None
            if is_open:
                earlier = Document(self._grammar, self._predicates, turn)
                earlier._dialogue, earlier._outline.in_transcript = self._dialogue, self._outline.in_transcript
                list(earlier.candidates())
                self._outline.in_transcript = earlier._outline.in_transcript

    def candidates(self) -> Iterator[Candidate]:
        labelled = [(segment, meaning(segment.label) if segment.label else None) for segment in segments(self._content)]
        order = [label for _, label in labelled if label in ("mrn", "patient")]
        numbers_lead = order[:2] == ["mrn", "patient"]
        waiting: list[Segment] = []
        for segment, label in labelled:
            if self._outline.enter_role(segment):
                yield from self._sentence(segment, None)
                continue
            self._outline.enter(segment, label)
            if numbers_lead and label == "mrn":
                waiting = [segment]
                continue
            if label == "patient" or not isinstance(label, Field):
                for part in [*(waiting if label == "patient" else []), segment]:
                    yield from self._details(part, label)
            waiting = waiting if label in HEADER_LABELS and label != "patient" else []
            yield from self._sentence(segment, label)

    def _details(self, segment: Segment, label: Field | str | None) -> Iterator[Candidate]:
        outline = self._outline
        if outline.header_start is None or not outline.patient or (segment.label and label not in HEADER_LABELS):
            return
        for predicate, detail in details(self._content, segment.start, segment.end):
            if predicate in ("has_mrn", "born_on") or outline.in_contact_details:
                is_near = 0 < detail.end() - outline.header_start <= LONGEST_QUOTE
                start = outline.header_start if is_near else detail.start()
                kind = self._predicates[predicate].object_type or "Thing"
                quote = self._content[start : detail.end()]
                yield Candidate(outline.patient, "Person", predicate, detail[1], kind, quote, start)

    def _sentence(self, segment: Segment, label: Field | str | None) -> Iterator[Candidate]:
        is_turn = (
            segment.label is not None
            and self._cast.voice == segment.label
            and bool(self._cast.role or self._cast.speaker)
        )
        sentence = Sentence(self._content, segment.value_start if label or is_turn else segment.start, segment.end)
        if not sentence.tokens:
            return
        times = mark_times(sentence)
        mark_mood(sentence)
        implied = NOBODY if self._outline.is_elsewhere else self._cast.implied
        recent = self._cast.recent
        mentions = self._cast.read(sentence)
        if self._on_prose and not (label or self._outline.is_elsewhere):
            self._on_prose(Scene(segment, sentence, times, mentions, self._cast.speaker, implied))
        objects = Objects(sentence, mentions)
        reader = ClauseReader(self._grammar, sentence, objects, implied)
        clauses = list(reader.clauses())
        section = self._outline.section
        if section and implied.part is Part.PATIENT and label != "detail":
            # A bare item takes its meaning from its heading; a clause speaks for itself.
            spoken = [clause for clause in clauses if not clause.is_bare_item]
            if section.field.predicate == "takes" and sentence.words[1:3] == ["-", "rash"]:
                spoken = []  # Among medications, "hydrocortisone - rash" says what it is for.
            clauses = spoken if section.field.predicate else clauses
            start = section.start if segment.end - section.start <= LONGEST_QUOTE else segment.start
            for claim in self._listed(segment, sentence, objects, section, isinstance(label, Field)):
                if not any(clause.start <= claim.item.start < clause.end for clause in spoken):
                    yield self._candidate(claim, start, segment.end)
        stated = []
        for clause in clauses:
            for claim in self._maker.claims(sentence, clause, _times_of(clause, times, reader.starts)):
                if self._stands(claim, sentence, recent):
                    stated.append(claim)
                    yield self._candidate(claim, *_quote(segment, sentence, clause, claim))
        if label or self._outline.is_elsewhere:
            self._dialogue.topic = None
        else:
            yield from self._replies(segment, sentence, mentions, stated)
        self._outline.leave(sentence, mentions)
        others = [one for _, one in mentions.people.values() if one.part is not Part.PATIENT and not one.is_doubtful]
        if implied.part is Part.PATIENT and not any(
            one.type or not is_drug((one.name or "").lower()) for one in others
        ):
            for remark in _ALLERGY_IN_BRACKETS.finditer(self._content, sentence.start, sentence.end):
                yield from self._remark(segment, sentence, *remark.span(1))

    def _remark(self, segment: Segment, around: Sentence, start: int, end: int) -> Iterator[Candidate]:
        """Reads the brackets of "doxycycline (allergic to penicillin)", which the rules skip."""
        if any(token.unsure for token in around.tokens) or segment.end - segment.start > LONGEST_QUOTE:
            return
        for _, claim in self._claims_in(Sentence(self._content, start, end), self._cast):
            if claim.predicate == "allergic_to":
                yield self._candidate(claim, segment.start, segment.end)

    def _claims_in(self, sentence: Sentence, cast: Cast) -> Iterator[tuple[Clause, Claim]]:
        """Those of a part of the text that is read a second time, as a plain statement."""
        mark_times(sentence)
        mark_mood(sentence, as_statement=True)
        reader = ClauseReader(self._grammar, sentence, Objects(sentence, cast.read(sentence)), cast.implied)
        return ((clause, claim) for clause in reader.clauses() for claim in self._maker.claims(sentence, clause, []))

    def _stands(self, claim: Claim, sentence: Sentence, recent: list[Person]) -> bool:
        """Whether the talk around a claim leaves it with its subject."""
        if claim.predicate not in _OF_HEALTH:
            return not (claim.subject.is_addressed or claim.object.is_addressed)
        if claim.subject.part is Part.SPEAKER and not _FIRST_PERSON & set(sentence.words):
            return not self._cast.follows_another(recent)  # "My son is six. Allergic to nuts."
        reply = _NEXT_TURN.match(self._content, sentence.end) if self._cast.role is Role.CLINICIAN else None
        if reply and not claim.negated and "?" not in sentence.words:
            answer = Sentence(self._content, *reply.span(1))
            return not (opens_with(answer, "no") or opens_with(answer, "correction"))
        return True

    def _replies(
        self, segment: Segment, sentence: Sentence, mentions: Mentions, stated: list[Claim]
    ) -> Iterator[Candidate]:
        topic = self._dialogue.topic
        claims = self._dialogue.hear(self._episode_id, sentence, mentions, self._cast, stated)
        if not topic:
            return
        earlier = tuple(one for one in topic.episode_ids if one != self._episode_id)
        start = topic.start if not earlier and segment.end - topic.start <= LONGEST_QUOTE else segment.start
        for claim in claims:
            yield replace(self._candidate(claim, start, segment.end), context_ids=earlier)

    def _proposed_by(self, question: Sentence) -> list[Claim]:
        """What a plain yes would say of the person asked about, who has a stand-in's name here."""
        sentence = Sentence(question.content, question.start, question.end, as_statement=True)
        if {"not", "no", "never", "what", "which", "how", "why", "when"} & set(_TAG.sub("", sentence.plain).split()):
            return []
        cast = Cast(None, "?")
        cast.addresses_patient = True
        return [
            claim
            for clause, claim in self._claims_in(sentence, cast)
            if claim.subject.part is Part.PATIENT and claim.predicate in {*_OF_HEALTH, "consented_to"}
            # "Have you taken aspirin?" is not of the present, whereas a reaction counts for ever.
            if claim.predicate == "allergic_to" or not (clause.chain.past or clause.chain.after_have)
        ]

    def _listed(
        self, segment: Segment, sentence: Sentence, objects: Objects, section: Section, is_labelled: bool
    ) -> list[Claim]:
        is_strict = not is_labelled and not (segment.form == "bullet" and segment.opens_line)
        is_prose = is_strict and bool(_PROSE_VERBS & set(sentence.words))
        items = [] if is_prose else list(listed_items(sentence, objects, section.field, is_strict))
        if not items and is_strict and segment.form == "text" and segment.opens_line:
            self._outline.section = None
        section.has_items = True
        claims = (self._maker.claim(self._cast.the_patient, slot, item) for slot, item in items)
        return [claim for claim in claims if claim]

    def _candidate(self, claim: Claim, start: int, end: int) -> Candidate:
        subject, other = claim.subject, claim.object
        return Candidate(
            subject=subject.name or "",
            subject_type=subject.type or "Thing",
            predicate=claim.predicate,
            object=other.name or "",
            object_type=other.type or "Thing",
            quote=self._content[start:end],
            quote_start=start,
            negated=claim.negated,
            valid_at=claim.valid_at,
            invalid_at=claim.invalid_at,
            context_ids=tuple(dict.fromkeys(subject.context_ids + other.context_ids)),
        )


def people_in(turn: Passage) -> list[Person]:
    """Those whom a "he" or "she" in a later turn could mean."""
    cast = Cast(turn.speaker, None)
    for segment in segments(turn.content):
        sentence = Sentence(turn.content, segment.start, segment.end)
        mark_times(sentence)
        cast.read(sentence)
    return [replace(person, named_at=None, context_ids=(turn.episode_id,)) for person in cast.everyone]


def _times_of(clause: Clause, times: list[Time], clause_starts: list[int]) -> list[Time]:
    """Those up to the next clause. The first clause also has those that open the sentence."""
    if clause.group == "asides":
        return []
    start = clause.start if clause.start > clause_starts[0] else 0
    end = min((at for at in clause_starts if at >= clause.end), default=None)
    return [time for time in times if start <= time.index and (end is None or time.index < end)]


def reaching_back(start: int, end: int, *earlier: int | None) -> int:
    """Where a quote starts. What it rests on, such as the sentence that says who "she" is, belongs to it if near."""
    earliest = min(at for at in (start, *earlier) if at is not None)
    return earliest if end - earliest <= LONGEST_QUOTE else start


def _quote(segment: Segment, sentence: Sentence, clause: Clause, claim: Claim) -> tuple[int, int]:
    start, end = segment.start, segment.end
    if end - start > LONGEST_QUOTE:
        start, end = sentence[clause.start].start, sentence[sentence.past_asides(clause.end) - 1].end
    return reaching_back(start, end, claim.subject.named_at, claim.object.named_at), end
