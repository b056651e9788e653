"""The slots that a mentioned person or firm fills, and what each asks of the mention."""

from collections.abc import Callable
from dataclasses import dataclass

from citegraph.extract.local.lexicon import is_person_noun, listed
from citegraph.extract.local.people import Mentions, Part, Person
from citegraph.extract.local.phrases import is_verb
from citegraph.extract.local.tokens import Sentence


@dataclass(frozen=True)
class Reference:
    sentence: Sentence
    start: int
    end: int
    person: Person

    def is_person(self) -> bool:
        following = self.sentence[self.end]
        is_owner = (following.open and self.sentence[self.start].word == "her") or is_person_noun(following.word)
        return self.person.type != "Organization" and not self.person.is_doubtful and not is_owner

    def is_named(self) -> bool:
        """The name in "my wife, Ann, ...", but not in "I told my wife, Ann told hers"."""
        first, following = self.sentence[self.start], self.sentence[self.end].word
        is_set_off = self.sentence[self.start - 1].word != "," or not following.isalpha() or following in ("and", "as")
        return first.open and bool(self.person.name) and is_set_off and self.is_person()


def _opens_sentence(it: Reference) -> bool:
    """Whether it follows an opening phrase, with no subject before it, and is no place."""
    return it.sentence[0].word in ("based", "headquartered") and (it.person.name or "").lower() not in listed("places")


_Test = Callable[[Reference], bool]
_PEOPLE: dict[str, _Test] = {
    "who": lambda _: True,
    # The subject of the next verb, and so not the France of "based in Lyon, France".
    "actor": lambda it: is_verb(it.sentence, it.sentence.past_asides(it.end)) and _opens_sentence(it),
    "named": Reference.is_named,
    "person": Reference.is_person,
    "relative": Reference.is_named,
    "pet_name": Reference.is_named,
    "somebody": lambda it: it.person.type == "Person" and not is_verb(it.sentence, it.end),
    "patient": lambda it: it.person.part is Part.PATIENT,
    "doctor": lambda it: it.person.is_doctor and it.sentence[it.end].word != "'s",
}
# Possessives: "my", "Ann's".
_OWNERS: dict[str, _Test] = {
    "whose": lambda _: True,
    "owner": lambda it: it.sentence[it.start].word != "our" and it.person.type != "Organization",
    "doctors": lambda it: it.person.is_doctor,
    "firms": lambda it: bool(it.person.name) and it.person.type != "Person",
}
REFERENCE_KINDS = _PEOPLE | _OWNERS


def read_reference(kind: str, sentence: Sentence, mentions: Mentions, index: int) -> Reference | None:
    found = (mentions.owners if kind in _OWNERS else mentions.people).get(index)
    reference = Reference(sentence, index, *found) if found else None
    return reference if reference and REFERENCE_KINDS[kind](reference) else None
