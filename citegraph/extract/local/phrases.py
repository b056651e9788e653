"""Where a noun phrase or a name begins and ends."""

from dataclasses import dataclass

from citegraph.extract.local.lexicon import (
    AUXILIARIES,
    among,
    entry_length,
    is_drug,
    is_person_noun,
    is_role,
    lemmas,
    listed,
    verb_form,
)
from citegraph.extract.local.tokens import Sentence

_LONGEST = 8
_OBJECT_STARTS = listed("determiners", "possessives") | {"me", "us", "him", "them", "it", "you"}
_AFTERTHOUGHTS = {"right", "best", "last", "first", "fine", "cheap"}
_AFTERTHOUGHTS |= {"outdoors", "indoors", "online", "downtown", "overnight"}
_PARTICLES = {"up", "down", "out", "off", "through"}
_TERMS = listed("symptoms", "conditions", "drugs", "hobbies", "places", "channels", "software", "roles", "compounds")
_TERM_STARTS = {term.split()[0] for term in _TERMS if " " in term}


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    predicate: str | None = None
    """Set where the thing itself decides: one has asthma as a diagnosis, and a cough as a symptom."""


@dataclass(frozen=True)
class Phrase:
    sentence: Sentence
    start: int
    """Past the determiners and padding."""
    end: int
    determiners: tuple[str, ...]

    @property
    def words(self) -> list[str]:
        return self.sentence.words[self.start : self.end]

    @property
    def head(self) -> str:
        return self.sentence[self.end - 1].word

    @property
    def has_name(self) -> bool:
        return any(is_namelike(self.sentence, index) for index in range(self.start, self.end))

    @property
    def is_concrete(self) -> bool:
        """Whether it would still mean something away from the conversation."""
        if self.head in listed("vague") and not (self.sentence[self.end - 1].capital and self.has_name):
            return False
        parts = lemmas(self.head)
        is_noun = not parts or "NOUN" in parts or verb_form(self.head) == "ing" or self.has_name
        return is_noun and any(word[0].isalpha() for word in self.words) and "your" not in self.determiners

    def whole(self, accepted: object = True) -> Span | None:
        return Span(self.start, self.end) if accepted else None

    def last_of(self, *lists: str) -> int | None:
        """Where the last entry of those lists ends."""
        words, entries = self.words, listed(*lists)
        ends = [index + length for index in range(len(words)) if (length := entry_length(words, index, entries))]
        return self.start + max(ends) if ends else None

    def ends_in(self, *lists: str) -> bool:
        return self.last_of(*lists) == self.end


def noun_phrase(sentence: Sentence, index: int) -> Phrase | None:
    determiners = []
    while not _term_length(sentence, index):
        token = sentence[index]
        if token.word in listed("measures") and sentence[index + 1].word == "of":
            determiners.append(token.word)
            index += 1
        elif token.word in listed("determiners", "possessives") or _is_count(sentence, index):
            determiners.append(token.word)
            index += sentence[index + 1].word == "of"
        elif not (token.aside or _is_padding(sentence, index)):
            break
        index += 1
    if sentence[index].word == '"' and '"' in (title := sentence.words[index + 2 : index + 2 + _LONGEST]):
        end = index + 2 + title.index('"')
        end -= sentence[end - 1].word in ",.!"
        return Phrase(sentence, index + 1, end, tuple(determiners)) if end > index + 1 else None
    end = _body_end(sentence, index)
    return Phrase(sentence, index, end, tuple(determiners)) if end > index else None


def with_complement(phrase: Phrase, *links: str) -> int:
    """The end of "head of sales", given "head" and "of"."""
    sentence, end = phrase.sentence, phrase.end
    if sentence[end].word in links and not sentence[end].aside and (rest := noun_phrase(sentence, end + 1)):
        return rest.end
    return end


def name_end(sentence: Sentence, start: int) -> int:
    """The end of the run of capitalised words at `start`, or of unknown words where capitals aren't used."""
    end = start
    while end - start < _LONGEST:
        token, following = sentence[end], sentence[end + 1]
        is_particle = token.word in listed("name_particles")
        is_link = (is_particle or token.word == "&") and following.capital and following.open
        is_suffix = token.word == "," and following.word in ("inc", "ltd", "llc", "jr", "sr")
        if token.open and (token.capital or (sentence.caseless and is_namelike(sentence, end))):
            end += 1
        elif end > start and (is_link or is_suffix):
            end += 2
        elif end > start and is_particle and following.word in listed("name_particles"):
            end += 1
        else:
            break
    return end


def is_namelike(sentence: Sentence, index: int) -> bool:
    token = sentence[index]
    if not token.open:
        return False
    if token.capital and index:
        return True
    if not (token.capital or sentence.caseless):
        return False
    if token.word in listed("titles", "companies"):
        return token.word not in ("doctor", "nurse", "miss") or sentence[index + 1].capital
    if token.word in listed("given_names"):
        return token.capital or not lemmas(token.word) or (not index and verb_form(sentence[1].word) == "s")
    return token.unknown and not token.word.endswith(("ing", "ed") if token.text.islower() else ())


def introduces(noun: str) -> bool:
    """Whether a name may follow it: "my sister Mira", "our supplier Varn"."""
    return is_person_noun(noun) or is_role(noun) or noun in listed("animals", "firms") or noun == "patient"


def is_verb(sentence: Sentence, index: int) -> bool:
    """Whether this word, coming after a noun, is more likely its verb than more of the noun."""
    token = sentence[index]
    if token.word in AUXILIARIES or token.word in ("never", "like"):
        return token.word != "'s" and (token.word != "like" or sentence[index - 1].word in ("i", "we", "they", "both"))
    form = verb_form(token.word)
    if not form or (token.capital and index):
        return False
    if token.word in listed("verbs") or (form == "past" and token.word.endswith("ed")):
        return True
    if form == "ing":
        return False
    return lemmas(token.word).keys() == {"VERB"} or (form != "base" and sentence[index + 1].word in _OBJECT_STARTS)


def _body_end(sentence: Sentence, start: int) -> int:
    end = start
    while end - start < _LONGEST:
        token, following = sentence[end], sentence[end + 1]
        if length := _term_length(sentence, end):
            end += length
            continue
        if (
            (end > start and token.word == "'s" and _is_possessive(sentence, end))
            or (end > start and token.word == "&" and following.capital and sentence[end - 1].capital)
            or (end > start and following.open and _joins_a_compound(sentence, end))
            or (token.word == "a" and token.text == "A" and end > start)
        ):
            pass
        elif not token.open or not _continues(sentence, start, end):
            break
        end += 1
    while end > start + 1 and _dangles(sentence, end - 1):
        end -= 1
    return end


def _joins_a_compound(sentence: Sentence, index: int) -> bool:
    """The middle word of "sugar coated aspirin" or "fold out bed"."""
    word, following = sentence[index].word, sentence[index + 1]
    is_particle = word in _PARTICLES and not following.capital and verb_form(sentence[index - 1].word) == "base"
    return word in listed("joining_participles") or (is_particle and sentence[index - 2].word in _OBJECT_STARTS)


def _continues(sentence: Sentence, start: int, index: int) -> bool:
    token, following = sentence[index], sentence[index + 1]
    before = sentence[index - 1]
    is_name = is_namelike(sentence, index) and not is_role(token.word) and (token.capital or not is_role(before.word))
    is_name = is_name and (token.unknown or token.word in listed("given_names", "titles") or not before.capital)
    if index > start and introduces(before.word) and is_name:
        return False  # "my sister | Mira"
    is_effect = token.word in listed("trailing_participles") or (token.word == "cause" and is_drug(before.word))
    if index > start and is_effect:
        return False  # "aspirin | causing hives"
    if token.word == "allergic" and index > start and not following.open:
        return False  # "penicillin | allergic"
    if token.capital and index:
        return True
    parts, form = lemmas(token.word), verb_form(token.word)
    if parts.keys() == {"ADV"}:
        return False
    if index == start:
        if form == "s" and token.word in listed("verbs") and (following.open or following.word in _OBJECT_STARTS):
            return False
        modifies = form == "past" and following.open and token.word not in listed("verbs")
        return not parts or "NOUN" in parts or "ADJ" in parts or form == "ing" or modifies
    if form == "ing" and following.word in _OBJECT_STARTS and not following.aside:
        return False
    if token.word == "back" and not following.open:
        return "ADJ" in lemmas(before.word)
    if before.word in listed("companies") and token.word in listed("goods"):
        return True
    after_adjective = "NOUN" not in lemmas(before.word) and "ADJ" in lemmas(before.word)
    return not is_verb(sentence, index) or (after_adjective and following.open)


def _is_possessive(sentence: Sentence, index: int) -> bool:
    """As against "is" or "has"."""
    following = sentence[index + 1]
    if following.word == "name":
        return False  # The rules read "my dog | 's name is".
    if following.open:
        return verb_form(following.word) not in ("ing", "past") or following.capital
    return sentence[index - 1].capital and following.word not in _OBJECT_STARTS | {"not"}


def _dangles(sentence: Sentence, index: int) -> bool:
    """An adjective after its noun is no part of it, nor is a drug's dose."""
    token = sentence[index]
    if token.word[0].isdigit():
        return is_drug(sentence[index - 1].word)
    parts = lemmas(token.word)
    is_known = token.capital or among(token.word, _TERMS) or verb_form(token.word) == "ing"
    return bool(parts) and not is_known and ("NOUN" not in parts or token.word in _AFTERTHOUGHTS)


def _term_length(sentence: Sentence, index: int) -> int:
    """The length of a term of several words, such as "shortness of breath", that starts here."""
    if sentence[index].word not in _TERM_STARTS:
        return 0
    length = entry_length(sentence.words, index, _TERMS)
    return length if length > 1 else 0


def _is_count(sentence: Sentence, index: int) -> bool:
    token, following = sentence[index], sentence[index + 1]
    is_number = token.word.replace(",", "").isdecimal() or (
        token.word in listed("numbers") and not (token.capital and index)
    )
    return is_number and (following.open or following.word in ("of", "more"))


def _is_padding(sentence: Sentence, index: int) -> bool:
    token, following = sentence[index], sentence[index + 1]
    if token.word not in listed("padding") or not (following.open or following.aside):
        return False
    if following.aside and not sentence[sentence.past_asides(index + 1)].open:
        return False
    return not (token.capital and (index or (following.capital and not following.text.isupper())))
