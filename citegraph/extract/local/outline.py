"""Where in an episode a segment stands: who is speaking, whose record it is, and under which heading."""

import re
from dataclasses import dataclass

from citegraph.extract.interface import Passage
from citegraph.extract.local.fields import Field
from citegraph.extract.local.headers import is_surely_a_person, person_name
from citegraph.extract.local.layout import Segment
from citegraph.extract.local.lexicon import CLOSED, is_person_noun, lemmas, listed
from citegraph.extract.local.people import NOBODY, Cast, Mentions, Part, Person
from citegraph.extract.local.roles import Role, role_of
from citegraph.extract.local.tokens import Sentence

HEADER_LABELS = ("patient", "subject", "mrn", "birth", "email", "phone", "detail")

_ANOTHER_AUTHOR = re.compile(r"\W*(?:(?:begin )?forwarded message|original message|on .{5,120} wrote:)", re.IGNORECASE)
# A name after these is of someone who helps the patient.
_BEFORE_HELPERS = {"by", "with", "to", "from", "and", "at", "of", "per", ",", ":"}
# In a letter, "you" is whoever it is to.
_SALUTATION = re.compile(r"\s*(?:dear|hi|hello)\b", re.IGNORECASE)
_NOTHING_FOUND = re.compile(r"\W*(?:nil|none|nad|unremarkable|non-?contributory|negative|no)\b", re.IGNORECASE)
_SPEECH = re.compile(r"\?|\b(?:I|[Yy]our?|me|[Mm]y)\b")
_OF_A_PATIENT = listed("visit_words")


@dataclass
class Section:
    field: Field
    start: int
    has_items: bool = False


class Outline:
    def __init__(self, episode: Passage, cast: Cast) -> None:
        self._episode, self._cast = episode, cast
        self._speaker = episode.speaker
        self.in_transcript = False
        """Among lines that are labelled with roles. A turn there runs on until the next label."""
        self._is_family_history_over = False
        self.patient = episode.about
        """Whose record this is. A line such as "Ann: ..." changes the cast's patient for that line alone."""
        self.section: Section | None = None
        self.is_elsewhere = False
        """In a part about someone else, such as the family history."""
        self.header_start: int | None = 0 if episode.about else None
        """Set while the lines that follow a patient's name could still be their details."""
        self.in_contact_details = False
        """Directly under the patient's name. Further down, an address or number may well be the clinic's."""
        self._after_heading = False
        self._patient_marker: str | None = None
        """The "## " of the heading that named the patient."""

    def enter_role(self, segment: Segment) -> bool:
        """Starts a turn if the segment's label is a role, and what follows is speech and no header."""
        role, content = role_of(segment.label), self._episode.content
        if not role or not segment.label:
            return False
        value = content[segment.value_start : segment.end + 200].partition("\n")[0].strip()
        name, first = person_name(value), re.findall(r"[a-z]+|$", value.lower())[0]
        is_name = bool(name and is_surely_a_person(name)) and first not in CLOSED - listed("given_names")
        if self.in_transcript:
            was_asked = content[max(segment.start - 9, 0) : segment.start].rstrip().endswith("?")
            is_turn = was_asked or not (is_name and " " in (name or "") and not _SPEECH.search(value))
        elif len(segment.label) == 1:  # "A:" and "P:" also head the parts of a note.
            is_turn = role is Role.CLINICIAN and bool(_SPEECH.search(value))
        elif role is Role.COMPANION:  # "Mother:" also heads a line of a family history.
            is_turn = segment.label.lower().startswith("guest")
        else:
            is_sentence = role is Role.CLINICIAN and (not value or value.endswith(".") or first in CLOSED)
            is_turn = not is_name and bool(_SPEECH.search(value) or is_sentence or (not name and value.count(" ") > 1))
        self.in_transcript = is_turn
        if is_turn:
            self.section, self.is_elsewhere, self.header_start = None, False, None
            self._cast.patient = self.patient
            self._give_voice(segment.label)
        return is_turn

    def _give_voice(self, label: str | None) -> None:
        cast, role = self._cast, role_of(label)
        speaker = label
        if len(label or "") == 1 and not self.in_transcript:
            role = None  # Speaker "A" may be anyone.
        if role and (self.patient or self.in_transcript):
            speaker = self.patient if role is Role.PATIENT else None
        elif label and self.patient and f"{self.patient} ".casefold().startswith(f"{label} ".casefold()):
            role, speaker = Role.PATIENT, self.patient if self.in_transcript else label
        elif Person(label).is_doctor:
            role = Role.CLINICIAN
        # After a relative or a colleague has spoken, a clinician's "you" may be said to them.
        is_aside = cast.role in (Role.COMPANION, Role.CLINICIAN) and cast.voice != label and role is Role.CLINICIAN
        cast.addresses_patient = not is_aside and (role in (Role.CLINICIAN, Role.COMPANION) or not label)
        cast.speaker, cast.voice, cast.role = speaker, label, role

    def enter(self, segment: Segment, label: Field | str | None) -> None:
        """Applies what a segment's place and label say about it and about those that follow."""
        text = self._episode.content[segment.start : segment.end]
        if _ANOTHER_AUTHOR.match(text):
            self._speaker = self._cast.speaker = None
        self.in_transcript &= not (label or segment.form == "heading")
        if segment.opens_line and (segment.label or not self.in_transcript):
            self._cast.patient = self.patient
            self._give_voice(self._speaker)
            self._cast.addresses_patient &= not _SALUTATION.match(self._episode.content)
        is_heading = segment.form == "heading" or (segment.label is not None and segment.value_start >= segment.end)
        self._close_what_ends(segment, label, is_heading)
        if isinstance(label, Field):
            self.section = Section(label, segment.start)
        elif label in ("patient", "subject"):
            self._enter_record(segment, is_subject_line=label == "subject")
        elif label in ("elsewhere", "other"):
            self.section, self.is_elsewhere = None, label == "elsewhere"
            # "FH: nil" leaves nothing more to say of the family.
            value = self._episode.content[segment.value_start : segment.end]
            self._is_family_history_over = self.is_elsewhere and bool(_NOTHING_FOUND.match(value))
        elif not label and is_heading:
            self._enter_heading(segment, text.strip("*#: "))
        elif not label and segment.opens_line and segment.label:
            self._enter_turn(segment.label)
        elif not label and segment.opens_line and self._is_another_person(text) and person_name(text) == text:
            self._set_patient(None, segment.start)  # The next patient, or a signature.
        self._follow_header(segment, label, text)

    def leave(self, sentence: Sentence, mentions: Mentions) -> None:
        """Takes note of a patient whom the sentence itself introduced."""
        if self._cast.is_newly_introduced:
            self.patient, self._cast.is_newly_introduced = self._cast.patient, False
        people = mentions.people.items()
        if self._episode.about or not self.patient or any(person.part is Part.PATIENT for _, (_, person) in people):
            return
        if not (sentence.descriptions or _OF_A_PATIENT & set(sentence.words)):
            return
        for start, (_, person) in people:
            before = sentence[start - 1].word
            is_helper = before in _BEFORE_HELPERS or is_person_noun(before) or person.type == "Organization"
            if " " in (person.name or "") and not is_helper and self._is_another_person(person.name or ""):
                # From here on, "the patient" could be either of them.
                self.patient = self._cast.patient = None

    def _close_what_ends(self, segment: Segment, label: Field | str | None, is_heading: bool) -> None:
        is_item = segment.form in ("bullet", "row")
        is_new_block = segment.opens_paragraph and not is_item
        if self.section and (is_heading or (is_new_block and self.section.has_items)) and label != "detail":
            self.section = None
        opens_part = bool(label) and (segment.opens_line or (segment.label or "").isupper())
        if self._is_family_history_over and (segment.opens_line or label):
            self.is_elsewhere = self._is_family_history_over = False
        if self._cast.patient and (is_heading or opens_part or (segment.opens_paragraph and not self.in_transcript)):
            self._cast.recent = []
        is_new_field = isinstance(label, Field) and opens_part and not is_item
        if is_new_field or (is_heading and label not in HEADER_LABELS) or (is_new_block and not self._after_heading):
            self.is_elsewhere = False
        self._after_heading = is_heading

    def _follow_header(self, segment: Segment, label: Field | str | None, text: str) -> None:
        is_detail = label in HEADER_LABELS or segment.start == self.header_start or text[:3].lower() in ("mrn", "dob")
        self.in_contact_details &= is_detail
        names_another = self._cast.recent == [NOBODY] or (isinstance(label, Field) and label.predicate == "married_to")
        if self.is_elsewhere or names_another or not (is_detail or segment.label):
            self.header_start = None

    def _enter_record(self, segment: Segment, is_subject_line: bool) -> None:
        value = self._episode.content[segment.value_start : segment.end].strip()
        name = person_name(value)
        if is_subject_line:
            if name and not self._episode.speaker and self._is_another_person(name, even_if_first=True):
                self._set_patient(name, segment.start)
        elif (segment.label or "").lower() in ("name", "full name") and (self.is_elsewhere or self.section):
            return
        elif not name and len(value.split()) > 2:
            self._cast.speaker = self.patient  # "Resident: I feel dizzy"
        elif value:
            self._set_patient(name, segment.start)

    def _enter_heading(self, segment: Segment, text: str) -> None:
        name = person_name(text)
        marker = self._episode.content[max(segment.start - 7, 0) : segment.start].rpartition("\n")[2]
        if any(is_person_noun(word) for word in text.lower().split()[:2]):
            self.is_elsewhere = True
        elif name and self._is_another_person(name, even_if_first=True):
            self._set_patient(name, segment.start)
            self._patient_marker = marker
        elif marker == self._patient_marker:
            self._set_patient(None, segment.start)

    def _enter_turn(self, label: str) -> None:
        """A line such as "Ann: ..." or "Mother: ..."."""
        words = re.findall(r"[^\W\d]+", label.lower())
        if any(is_person_noun(word) for word in words):
            self._cast.speaker, self._cast.voice, self._cast.recent = None, label, [NOBODY]
        elif person_name(label) == label and (is_surely_a_person(label) or not all(map(lemmas, words))):
            if not label.isupper() or is_surely_a_person(label):
                self._give_voice(label)
            if self._is_another_person(label):
                self._cast.patient = label

    def _is_another_person(self, text: str, even_if_first: bool = False) -> bool:
        if not (self.patient or even_if_first) or not (name := person_name(text)):
            return False
        return is_surely_a_person(name) and not Person(name).is_doctor and not _is_form_of(name, self.patient)

    def _set_patient(self, name: str | None, start: int) -> None:
        about = self._episode.about
        self.patient = self._cast.patient = about if name and _is_form_of(name, about) else name
        self._cast.recent, self.section, self.is_elsewhere = [], None, False
        self.header_start, self.in_contact_details = start, True


def _is_form_of(name: str, full_name: str | None) -> bool:
    """ "Ms Lee" and "LEE, Ann" are forms of "Ann Lee"."""
    words, known = (set(re.findall(r"\w+", text.lower())) for text in (name, full_name or ""))
    return words - {"mr", "mrs", "ms", "miss"} <= known
