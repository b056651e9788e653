"""Who is meant by a name, "I", "she" or "the patient"."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise

from citegraph.extract.local.lexicon import among, is_person_noun, is_role, lemmas, listed, verb_form
from citegraph.extract.local.phrases import is_namelike, is_verb, name_end
from citegraph.extract.local.roles import Role
from citegraph.extract.local.tokens import Sentence

_GENDERS = {"he": "m", "him": "m", "his": "m", "she": "f", "her": "f", "mr": "m", "mrs": "f", "ms": "f", "miss": "f"}
_LONGEST_PLAIN_NAME = 5
_DOCTORS = ("dr", "doctor", "prof", "professor", "nurse")
_BEFORE_THINGS = {"in", "at", "the", "a", "an", "on", "into", "near", "of"}
_BEFORE_PEOPLE = {"met", "with", "and", "married", "saw", "told", "called", "named", "asked", "to", "by", "hired"}


class Part(Enum):
    SPEAKER = auto()
    PATIENT = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Person:
    """The subject of a clause: mostly a person, sometimes a firm. One without a name gets no triple."""

    name: str | None = None
    part: Part = Part.OTHER
    type: str | None = "Person"
    """None if the name alone doesn't tell."""
    gender: str | None = None
    is_doubtful: bool = False
    """An ordinary word, which may have its capital only for starting the sentence."""
    may_be_given_name: bool = False
    """Doubtful, but short and plain enough for one: Wren, Ash."""
    named_at: int | None = None
    """The offset of the sentence that gave the name."""
    context_ids: tuple[str, ...] = ()
    is_addressed: bool = False
    """Called "you", which may also be anyone at all."""

    @property
    def is_doctor(self) -> bool:
        return (self.name or "").lower().replace(".", " ").strip().partition(" ")[0] in _DOCTORS


NOBODY = Person()


@dataclass
class Mentions:
    """The people of one sentence, by the token at which each starts, with the token after it."""

    people: dict[int, tuple[int, Person]] = field(default_factory=dict)
    owners: dict[int, tuple[int, Person]] = field(default_factory=dict)


class Cast:
    """The people of an episode, as far as it has been read."""

    def __init__(self, speaker: str | None, patient: str | None, earlier: Callable[[], list[Person]] = list) -> None:
        self.speaker, self.patient = speaker, patient
        self.voice: str | None = None
        """The label or name of whoever is talking, which tells one turn from the next."""
        self.role: Role | None = None
        self.addresses_patient = False
        """Whether "you" is the patient."""
        self.recent: list[Person] = []
        """Whom "he" or "she" could mean."""
        self.everyone: list[Person] = []
        self.is_newly_introduced = False
        """Whether the last sentence said who the patient is."""
        self._earlier, self._is_given = earlier, patient is not None
        self._titles: set[str] = set()

    @property
    def the_patient(self) -> Person:
        return Person(self.patient, Part.PATIENT)

    @property
    def the_speaker(self) -> Person:
        return Person(self.speaker, Part.SPEAKER)

    @property
    def implied(self) -> Person:
        """The subject of a sentence that has none."""
        if self.role is Role.COMPANION or (self.patient and _has_another(self.recent)):
            return NOBODY
        if self.patient:
            return self.the_patient
        writes_notes = self.the_speaker.is_doctor or any(person.part is Part.PATIENT for person in self.recent)
        return NOBODY if writes_notes else self.the_speaker

    def follows_another(self, recent: list[Person]) -> bool:
        """Whether what was last spoken of, in this turn or just before it, is another person."""
        return _has_another(recent or self._earlier())

    def read(self, sentence: Sentence) -> Mentions:
        mentions, here = Mentions(), list[Person]()
        index = 0
        while index < len(sentence):
            end, person = self._mention(sentence, index, here, mentions)
            word = sentence.words[index]
            if person:
                if word not in ("my", "our", "his", "your"):
                    mentions.people[index] = end, person
                if word in ("my", "our", "his", "her", "your"):
                    mentions.owners[index] = end, person
                elif sentence[end].word == "'s":
                    mentions.owners[index] = end + 1, person
                if self._competes(sentence, index, end, person):
                    here = [*[other for other in here if not _same(other, person)][-4:], person]
            index = end
        self.recent = here or self.recent
        self.everyone = [other for other in self.everyone if not any(_same(other, new) for new in here)][-4:] + here
        return mentions

    def _mention(
        self, sentence: Sentence, index: int, here: list[Person], mentions: Mentions
    ) -> tuple[int, Person | None]:
        word, before = sentence.words[index], sentence[index - 1].word
        if word in ("i", "me", "my", "myself"):
            return index + 1, self.the_speaker
        if word in ("you", "your") and self.addresses_patient and self.patient:
            return index + 1, replace(self.the_patient, is_addressed=True)
        if word in ("we", "us", "our"):
            return index + 1, NOBODY if self.patient else self.the_speaker
        if word in ("he", "him", "his", "she", "her"):
            return index + 1, self._pronoun(word, here)
        is_the_patient = word in ("the", "this") and sentence[index + 1].word == "patient"
        if is_the_patient and not _is_named(sentence, index + 2):
            return index + 2, self.the_patient
        if word == "patient" and before not in ("another", "other", "a", "next", "one", "second"):
            return index + 1, None if _is_named(sentence, index + 1) else self.the_patient
        if end := sentence.descriptions.get(index, 0):
            return end, self._described(sentence, index, end, here, mentions)
        if (end := _name_end(sentence, index)) > index:
            return end, self._named(sentence, index, end)
        if (is_person_noun(word) and before != "oh") or word in ("patient", "someone", "somebody"):
            is_predicate = _is_predicate(sentence, index) and bool(here)
            if is_predicate and here[-1].part is Part.OTHER:
                here[-1] = replace(here[-1], gender=_gender(word) or here[-1].gender)
            is_named = _is_named(sentence, index + 1)
            return index + 1, None if is_predicate or is_named else Person(gender=_gender(word))
        return index + 1, None

    def _described(
        self, sentence: Sentence, start: int, end: int, here: list[Person], mentions: Mentions
    ) -> Person | None:
        """ "58M" is the patient. So, in a note that names none, is "Ann Lee, a 58-year-old woman"."""
        if not start or sentence[start - 1].word == ":":
            return None if is_person_noun(sentence[end].word) else self.the_patient
        if not self.speaker and len(here) == 1 and here[0].name and here[0].part is Part.OTHER and not self._is_given:
            self.patient, self.is_newly_introduced = here[0].name, True
            here[0] = self.the_patient
            mentions.people = {
                at: (after, here[0] if one.name == self.patient else one)
                for at, (after, one) in mentions.people.items()
            }
        return None

    def _named(self, sentence: Sentence, start: int, end: int) -> Person:
        name, words = sentence.text(start, end), sentence.words[start:end]
        noun = sentence[start - 1 - (sentence[start - 1].word == ",")].word
        is_introduced = noun == "patient" and words[0] not in _DOCTORS and not self._is_patient(words)
        if is_introduced and not self._is_given and (words[0] in listed("given_names", "titles") or len(words) > 1):
            self.patient, self.is_newly_introduced = name, True
        if not is_person_noun(noun) and self._is_patient(words):
            return self.the_patient
        gender = _GENDERS.get(words[0]) or _gender(noun)
        is_person = words[0].lower() in listed("titles", "given_names") or words[0].endswith(".")
        is_firm = " ".join(words) in listed("companies") or (len(words) > 1 and words[-1] in listed("organizations"))
        kind = "Organization" if is_firm else "Person" if is_person or is_person_noun(noun) or is_role(noun) else None
        if not kind and len(words) > 1 and " ".join(words) in listed("places"):  # One word may be a person: Sydney.
            kind = "Location"
        # A note is full of words such as "Neuro" and "ROS".
        is_doubtful = (
            end == start + 1 and not kind and (not is_namelike(sentence, start) or bool(self.patient and not start))
        )
        is_short = len(name) <= _LONGEST_PLAIN_NAME and name.lower() not in listed("events", "goods", "animals")
        return Person(name, Part.OTHER, kind, gender, is_doubtful, is_short and not self.patient, sentence.start)

    def _is_patient(self, words: list[str]) -> bool:
        known = set(re.findall(r"[^\s,]+", (self.patient or "").lower()))
        if words[0] in ("mr", "mrs", "ms", "miss", "mx") and len(words) > 1 and set(words[1:]) <= known:
            # After Mr Chen, Mrs Chen is someone else.
            self._titles = self._titles or {_GENDERS.get(words[0], "")}
            return _GENDERS.get(words[0], "") in self._titles
        return {word.lower() for word in words} <= known

    def _pronoun(self, word: str, here: list[Person]) -> Person:
        gender = _GENDERS[word]
        is_patient_talking = self.role is Role.PATIENT and self.voice != self.speaker
        for group in (here, self.recent):
            fitting = [person for person in group if person.gender in (None, gender)]
            fitting = [person for person in fitting if not (is_patient_talking and person.part is Part.PATIENT)]
            if self.patient and (word not in ("he", "she") or any(person.part is Part.PATIENT for person in fitting)):
                fitting = [person for person in fitting if not person.is_doctor]
            if fitting:
                return replace(fitting[0], gender=gender, type="Person") if len(fitting) == 1 else NOBODY
        if self.patient:
            return NOBODY if is_patient_talking else replace(self.the_patient, gender=gender)
        earlier = [] if self.everyone else [person for person in self._earlier() if person.gender in (None, gender)]
        return replace(earlier[0], gender=gender, type="Person") if len(earlier) == 1 else NOBODY

    def _competes(self, sentence: Sentence, start: int, end: int, person: Person) -> bool:
        """Whether a later "he" or "she" could mean this mention."""
        before, after = sentence[start - 1].word, sentence[end].word
        if person.is_addressed:
            return False
        if person.part is not Part.OTHER:
            return person.part is Part.PATIENT and not (is_person_noun(after) or is_person_noun(sentence[end + 1].word))
        if sentence.words[start] in ("we", "us", "our") or person.type not in ("Person", None) or person.is_doubtful:
            return False
        following = sentence.past_asides(end + (after == ","))
        is_subject = is_verb(sentence, following) or sentence[following].word in ("who", "'s")
        if self.patient:
            is_first = all(token.word in listed("possessives", "determiners") for token in sentence.tokens[:start][:3])
            return is_subject or ((is_first or self.role is not None) and not person.name and before != ",")
        if not person.name or sentence.words[start] in _GENDERS:
            return True
        is_addressed = after in ("", ",", "!", ".", "?") and (before in ("", ",") or sentence[start - 1].aside)
        if is_person_noun(before) or is_person_noun(sentence[start - 2].word):
            return True
        if (is_addressed and not is_subject) or before in _BEFORE_THINGS:
            return False
        return person.type == "Person" or is_subject or not start or before in _BEFORE_PEOPLE - {"to", "by"}


def _has_another(people: list[Person]) -> bool:
    return any(person.part is Part.OTHER and not person.is_doctor for person in people)


def _same(one: Person, other: Person) -> bool:
    return (one.name, one.part) == (other.name, other.part) and (bool(one.name) or one.gender == other.gender)


def _gender(noun: str) -> str | None:
    return "f" if noun in listed("women") else "m" if noun in listed("men") else None


def _is_predicate(sentence: Sentence, index: int) -> bool:
    """Whether the noun describes someone already named: "Mira is my older sister"."""
    before = sentence.words[max(index - 4, 0) : index]
    return any(
        word in ("is", "was", "am", "'s") and following in ("my", "a", "an", "our", "his", "her", "the")
        for word, following in pairwise(before)
    )


def _is_named(sentence: Sentence, index: int) -> bool:
    if sentence[index].word == ",":
        end = _name_end(sentence, index + 1)
        return end > index + 1 and sentence[end].word in (",", ".", "", "(", "!")
    return _name_end(sentence, index) > index


def _name_end(sentence: Sentence, start: int) -> int:
    token, following = sentence[start], sentence[start + 1]
    word = token.word
    if not token.open or not (token.capital or is_namelike(sentence, start)):
        return start
    is_title = word in listed("titles") and is_namelike(sentence, start + 1)
    is_empty = word in listed("titles", "vague") and word not in listed("given_names")
    if not is_title and (is_person_noun(word) or is_role(word) or is_empty):
        return start
    end = name_end(sentence, start + is_title)
    is_common = word in listed("not_names", "collectives") or among(word, listed("drugs", "conditions", "symptoms"))
    if end == start + 1 and is_common and word not in listed("given_names"):
        return start
    if is_namelike(sentence, start):
        return end
    is_ordinary = (
        word in listed("verbs") or verb_form(word) in ("past", "ing") or following.word in listed("given_names")
    )
    is_noun = word in lemmas(word).get("NOUN", ()) or (
        following.word in ("has", "is", "lives", "works") and word[-1] != "s"
    )
    return start if is_ordinary or (end == start + 1 and not is_noun) else end
