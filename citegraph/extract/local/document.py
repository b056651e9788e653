"""Reads one episode from top to bottom, and gives each triple its quote."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from citegraph.core.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.claims import Claim, ClaimMaker
from citegraph.extract.local.clauses import Clause, ClauseReader, Grammar
from citegraph.extract.local.fields import Field, listed_items, meaning
from citegraph.extract.local.headers import details
from citegraph.extract.local.layout import Segment, segments
from citegraph.extract.local.mood import mark_mood
from citegraph.extract.local.objects import Objects
from citegraph.extract.local.outline import HEADER_LABELS, Outline, Section
from citegraph.extract.local.people import NOBODY, Cast, Part, Person
from citegraph.extract.local.times import Time, mark_times
from citegraph.extract.local.tokens import Sentence

_LONGEST_QUOTE = 400
_PROSE_VERBS = {"is", "was", "are", "were", "has", "had"}


class Document:
    def __init__(
        self,
        grammar: Grammar,
        predicates: Mapping[str, Predicate],
        episode: Passage,
        earlier_people: Callable[[], list[Person]] = list,
    ) -> None:
        self._grammar, self._predicates, self._content = grammar, predicates, episode.content
        self._maker = ClaimMaker(predicates, episode.occurred_at)
        self._cast = Cast(episode.speaker, episode.about, earlier_people)
        self._outline = Outline(episode, self._cast)

    def candidates(self) -> Iterator[Candidate]:
        labelled = [(segment, meaning(segment.label) if segment.label else None) for segment in segments(self._content)]
        order = [label for _, label in labelled if label in ("mrn", "patient")]
        numbers_lead = order[:2] == ["mrn", "patient"]
        waiting: list[Segment] = []
        for segment, label in labelled:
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
        for detail in details(self._content, segment.start, segment.end):
            if detail.predicate in ("has_mrn", "born_on") or outline.in_contact_details:
                is_near = 0 < detail.end - outline.header_start <= _LONGEST_QUOTE
                start = outline.header_start if is_near else detail.start
                kind = self._predicates[detail.predicate].object_type or "Thing"
                quote = self._content[start : detail.end]
                yield Candidate(outline.patient, "Person", detail.predicate, detail.value, kind, quote, start)

    def _sentence(self, segment: Segment, label: Field | str | None) -> Iterator[Candidate]:
        is_turn = segment.label is not None and self._cast.speaker == segment.label
        sentence = Sentence(self._content, segment.value_start if label or is_turn else segment.start, segment.end)
        if not sentence.tokens:
            return
        times = mark_times(sentence)
        mark_mood(sentence)
        implied = NOBODY if self._outline.is_elsewhere else self._cast.implied
        mentions = self._cast.read(sentence)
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
            start = section.start if segment.end - section.start <= _LONGEST_QUOTE else segment.start
            for claim in self._listed(segment, sentence, objects, section, isinstance(label, Field)):
                if not any(clause.start <= claim.item.start < clause.end for clause in spoken):
                    yield self._candidate(claim, start, segment.end)
        for clause in clauses:
            for claim in self._maker.claims(sentence, clause, _times_of(clause, times, reader.starts)):
                yield self._candidate(claim, *_quote(segment, sentence, clause, claim))
        self._outline.leave(sentence, mentions)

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


def _quote(segment: Segment, sentence: Sentence, clause: Clause, claim: Claim) -> tuple[int, int]:
    start, end = segment.start, segment.end
    if end - start > _LONGEST_QUOTE:
        start, end = sentence[clause.start].start, sentence[sentence.past_asides(clause.end) - 1].end
    # The sentence that says who "she" is belongs to the quote, if it is near.
    named_at = min(at for at in (claim.subject.named_at, claim.object.named_at, start) if at is not None)
    return named_at if end - named_at <= _LONGEST_QUOTE else start, end
