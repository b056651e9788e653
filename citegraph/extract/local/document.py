"""Reads one episode from top to bottom, keeping track of who is speaking, whose record it is, and the section."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from citegraph.config.ontology import Predicate
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local import headers
from citegraph.extract.local.claims import Claim, ClaimMaker
from citegraph.extract.local.clauses import ClauseReader, Grammar
from citegraph.extract.local.fields import Field, listed_items, meaning
from citegraph.extract.local.layout import Segment, segments
from citegraph.extract.local.lexicon import is_person_noun, lemmas
from citegraph.extract.local.mood import mark_mood
from citegraph.extract.local.people import NOBODY, Cast, Part, Person
from citegraph.extract.local.times import mark_times
from citegraph.extract.local.tokens import Sentence

_LONGEST_QUOTE = 400
_CONTEXT_TURNS = 2
_LONGEST_CONTEXT = 2_000
_ANOTHER_AUTHOR = re.compile(r"\W*(?:(?:begin )?forwarded message|original message|on .{5,120} wrote:)", re.IGNORECASE)
_HEADER_LABELS = ("patient", "subject", "mrn", "birth", "email", "phone", "detail")


@dataclass
class _Section:
    field: Field
    start: int
    has_items: bool = False


class Document:
    def __init__(
        self, grammar: Grammar, predicates: Mapping[str, Predicate], episode: Passage, context: Sequence[Passage]
    ) -> None:
        self._grammar, self._predicates, self._episode, self._context = grammar, predicates, episode, context
        self._content = episode.content
        self._maker = ClaimMaker(predicates, episode.occurred_at)
        self._cast = Cast(episode.speaker, episode.about, self._people_of_earlier_turns)
        self._earlier: list[Person] | None = None
        self._speaker, self._patient = episode.speaker, episode.about
        self._register = headers.Register()
        self._section: _Section | None = None
        self._is_elsewhere = False
        """In a part about someone else, such as the family history."""
        self._header_start: int | None = 0 if episode.about else None
        """Set while the lines that follow a patient's name could still be their details."""
        self._in_contact_details = False

    def candidates(self) -> Iterator[Candidate]:
        all_segments = list(segments(self._content))
        for segment, following in zip(all_segments, [*all_segments[1:], None], strict=False):
            label = meaning(segment.label) if segment.label else None
            self._enter(segment, label)
            leads_next_header = label == "mrn" and following and following.label and meaning(following.label) == "patient"
            if not (leads_next_header and self._header_start is None):
                yield from self._details(segment, label)
            yield from self._sentence(segment, label)

    def _enter(self, segment: Segment, label: Field | str | None) -> None:
        """Applies what a segment's place and label say about it and about those that follow."""
        cast, text = self._cast, self._content[segment.start : segment.end]
        if _ANOTHER_AUTHOR.match(text):
            self._speaker = cast.speaker = None
        if segment.opens_line:
            cast.speaker, cast.patient = self._speaker, self._patient
        is_heading = segment.form == "heading" or (segment.label is not None and segment.value_start >= segment.end)
        is_item = segment.form in ("bullet", "row")
        is_new_block = segment.opens_paragraph and not is_item
        if self._section and (is_heading or (is_new_block and self._section.has_items)) and label != "detail":
            self._section = None
        if cast.patient and (is_heading or segment.opens_paragraph or (label and segment.opens_line)):
            cast.recent = []
        if (is_heading and label not in _HEADER_LABELS) or (isinstance(label, Field) and segment.opens_line and not is_item):
            self._is_elsewhere = False
        elif label == "other" or (is_new_block and not self._awaits_text):
            self._is_elsewhere = False
        self._awaits_text = is_heading
        if isinstance(label, Field):
            self._section = _Section(label, segment.start)
            self._is_elsewhere |= label.predicate == "married_to" and False
        elif label == "patient":
            self._enter_record(segment)
        elif label == "subject":
            name = headers.person_name(self._content[segment.value_start : segment.end])
            if name and headers.is_surely_a_person(name) and not Person(name).is_doctor and not self._episode.speaker:
                self._set_patient(name, segment.start)
        elif label in ("elsewhere", "other"):
            self._section, self._is_elsewhere = None, label == "elsewhere"
        elif segment.label and not label and segment.opens_line:
            self._enter_turn(segment, segment.label, is_heading)
        elif is_heading and not label:
            self._enter_heading(segment.start, text.strip("*# "))

    _awaits_text = False

    def _enter_record(self, segment: Segment) -> None:
        value = self._content[segment.value_start : segment.end].strip()
        is_plain_label = (segment.label or "").lower().endswith("name") and not (segment.label or "").lower().startswith("p")
        if is_plain_label and (self._is_elsewhere or self._section):
            return
        name = headers.person_name(value)
        if not name and len(value.split()) > 2:
            self._cast.speaker = self._patient  # A turn of a dialogue.
        elif value:
            self._set_patient(name, segment.start)

    def _set_patient(self, name: str | None, start: int) -> None:
        about = self._episode.about
        if name and about and set(re.findall(r"\w+", name.lower())) - {"mr", "mrs", "ms"} <= set(re.findall(r"\w+", about.lower())):
            name = about
        self._patient = self._cast.patient = name
        self._cast.recent, self._section, self._is_elsewhere = [], None, False
        self._header_start, self._in_contact_details = start, True

    def _enter_heading(self, start: int, text: str) -> None:
        name = headers.person_name(text)
        if any(is_person_noun(word) for word in text.lower().split()[:2]):
            self._is_elsewhere = True
        elif name and headers.is_surely_a_person(name):
            if not Person(name).is_doctor:
                self._set_patient(name, start)
        elif name and self._patient and not all(lemmas(word) for word in name.lower().split()) and not name.isupper():
            self._is_elsewhere = True  # Perhaps the next patient, perhaps not.

    def _enter_turn(self, segment: Segment, label: str, is_heading: bool) -> None:
        """A line such as "Ann: ..." or "Mother: ..."."""
        name = headers.person_name(label)
        if is_heading:
            self._enter_heading(segment.start, label)
        elif any(is_person_noun(word) for word in re.findall(r"[a-z]+", label.lower())):
            self._cast.speaker = None
            self._cast.recent = [NOBODY]
        elif name == label and not label.isupper() and not all(lemmas(word) for word in label.lower().split()) or (name and headers.is_surely_a_person(name)):
            self._cast.speaker = name
            if self._patient and name and headers.is_surely_a_person(name) and not Person(name).is_doctor:
                self._cast.patient = name

    def _details(self, segment: Segment, label: Field | str | None) -> Iterator[Candidate]:
        self._in_contact_details &= label in _HEADER_LABELS
        is_header = label in _HEADER_LABELS or segment.start == self._header_start
        if self._is_elsewhere or self._cast.recent == [NOBODY] or isinstance(label, Field) or not (is_header or segment.label):
            is_unlabelled_detail = re.match(r"(?i)mrn|dob", self._content[segment.start : segment.start + 3])
            self._header_start = self._header_start if is_unlabelled_detail else None
            is_header = bool(is_unlabelled_detail)
        if self._header_start is None or not self._patient or not is_header:
            return
        for detail in headers.details(self._content, segment.start, segment.end):
            # Further down, an address or number may well be the clinic's.
            if detail.predicate in ("has_mrn", "born_on") or self._in_contact_details:
                self._register.add(self._patient, detail)
                start = self._header_start if detail.end - self._header_start <= _LONGEST_QUOTE else detail.start
                kind = self._predicates[detail.predicate].object_type or "Thing"
                quote = self._content[start : detail.end]
                yield Candidate(self._patient, "Person", detail.predicate, detail.value, kind, quote, start)

    def _sentence(self, segment: Segment, label: Field | str | None) -> Iterator[Candidate]:
        cast = self._cast
        is_turn = segment.label is not None and cast.speaker == segment.label
        sentence = Sentence(self._content, segment.value_start if label or is_turn else segment.start, segment.end)
        if not sentence.tokens or sentence.words[:2] == ["(", ")"]:
            return
        times = mark_times(sentence)
        mark_mood(sentence)
        implied = NOBODY if self._is_elsewhere else cast.implied
        mentions = cast.read(sentence)
        if cast.patient and not self._patient and not is_turn:
            self._patient = cast.patient
        reader = ClauseReader(self._grammar, sentence, mentions, implied)
        found: list[tuple[Claim, int, int]] = []
        clauses = list(reader.clauses())
        for clause in clauses:
            start = max((at for at in reader.starts if at <= clause.start), default=0)
            start = 0 if start == min(reader.starts, default=0) else start
            end = min((at for at in reader.starts if at >= clause.end), default=len(sentence))
            own_times = [time for time in times if start <= time.index < end and clause.group != "asides"]
            found += [(claim, clause.start, clause.end) for claim in self._maker.claims(sentence, clause, own_times)]
        section = self._section
        if section and implied.part is Part.PATIENT and label != "detail":
            items = self._listed(segment, sentence, reader, section, isinstance(label, Field))
            # A bare item takes its meaning from its heading; a clause speaks for itself.
            spoken = [clause for clause in clauses if not any(slot.kind in ("finding", "dosed") for slot, _ in clause.filled)]
            items = [claim for claim in items if not any(c.start <= claim.item.start < c.end for c in spoken)]
            if section.field.predicate:
                found = [entry for entry in found if entry[0].negated or any(c.start == entry[1] for c in spoken)]
            for claim in items:
                start = section.start if segment.end - section.start <= _LONGEST_QUOTE else segment.start
                yield self._candidate(claim, start, segment.end)
        for claim, start, end in found:
            yield self._candidate(claim, *self._quote(segment, sentence, claim, start, end))
        self._notice_another_patient()

    def _listed(
        self, segment: Segment, sentence: Sentence, reader: ClauseReader, section: _Section, is_labelled: bool
    ) -> list[Claim]:
        is_strict = not is_labelled and not (segment.form == "bullet" and segment.opens_line)
        if is_strict and any(token.word in ("is", "was", "are", "were", "has", "had") for token in sentence.tokens):
            items = []
        else:
            items = list(listed_items(sentence, reader.objects, section.field, is_strict))
        if not items and is_strict and segment.form == "text" and segment.opens_line:
            self._section = None
        section.has_items = True
        claims = (self._maker.claim(self._cast.the_patient, slot, item) for slot, item in items)
        return [claim for claim in claims if claim]

    def _notice_another_patient(self) -> None:
        """Once a note with no `about` turns to someone else by name, "the patient" could be either."""
        strangers = [person for person in self._cast.recent if person.part is Part.OTHER and person.name]
        if not self._episode.about and any(" " in (one.name or "") and not one.is_doctor and not one.gender for one in strangers):
            self._patient = self._cast.patient = None

    def _quote(self, segment: Segment, sentence: Sentence, claim: Claim, first: int, last: int) -> tuple[int, int]:
        start, end = segment.start, segment.end
        if end - start > _LONGEST_QUOTE:
            start, end = sentence[first].start, sentence[min(sentence.past_asides(last), len(sentence)) - 1].end
        # The sentence that says who "she" is belongs to the quote, if it is near.
        named_at = min(at for at in (claim.subject.named_at, claim.object.named_at, start) if at is not None)
        return named_at if end - named_at <= _LONGEST_QUOTE else start, end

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

    def _people_of_earlier_turns(self) -> list[Person]:
        """Everyone in the last turn that mentions anyone."""
        if self._earlier is None:
            self._earlier = []
            talkers = {(turn.speaker or "").casefold() for turn in (*self._context, self._episode)}
            for turn in reversed(self._context[-_CONTEXT_TURNS:]):
                if self._earlier or len(turn.content) > _LONGEST_CONTEXT:
                    break
                cast = Cast(turn.speaker, None)
                for segment in segments(turn.content):
                    sentence = Sentence(turn.content, segment.start, segment.end)
                    mark_times(sentence)
                    cast.read(sentence)
                self._earlier = [
                    replace(person, named_at=None, context_ids=(turn.episode_id,))
                    for person in cast.everyone
                    if (person.name or "?").casefold() not in talkers
                ]
        return self._earlier
