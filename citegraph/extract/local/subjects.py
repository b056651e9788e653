"""Where a clause may start, and its subject, past whatever describes it: "our new chef, Ann Lee,"."""

from dataclasses import replace

from citegraph.extract.local.lexicon import is_person_noun, listed, verb_form
from citegraph.extract.local.objects import Objects
from citegraph.extract.local.people import NOBODY, Mentions, Person
from citegraph.extract.local.phrases import introduces, is_verb, with_complement
from citegraph.extract.local.tokens import Sentence
from citegraph.extract.local.verbs import Chain, chains

PRONOUNS = {"i", "we", "he", "she", "they", "you", "who", "which", "patient"}

BREAKS = {",", ";", ":", "-", "(", ")", ".", "!", '"', "|"} | listed("conjunctions")

_MOST_PEOPLE = 6
_LONGEST_DESCRIPTION = 13

Subject = tuple[int, tuple[Person, ...]]
"""Where it ends, and who it is: no one, if it is a thing."""


def may_start_clause(sentence: Sentence, mentions: Mentions, index: int) -> bool:
    word = sentence[index].word
    if not word[0].isalnum() or (sentence[index].aside and word not in PRONOUNS):
        return False
    before = index - 1
    while sentence[before].aside and sentence[before].word != "(":
        before -= 1
    previous = sentence[before].word
    if not before and previous == "(" and set(sentence.words[1 : index - 1]) <= listed("padding"):
        return True  # "(severe) allergy to ..."
    if word in ("allergic", "allergy") and (previous == "/" or (previous, word) == ("as", "allergic")):
        return True
    if word == "patient" and previous in listed("prepositions", "determiners"):
        return False
    follows_a_break = before < 0 or (previous in BREAKS and not sentence[before].aside)
    if follows_a_break or word in PRONOUNS or word == "that" or (previous, word) == ("that", "it"):
        return True
    is_linked = previous in listed("links") or f"{sentence[before - 1].word} {previous}" in listed("links")
    return (index in mentions.people or word in listed("possessives")) and (is_linked or before < index - 1)


def may_lack_subject(sentence: Sentence, index: int, last_verb_form: str) -> bool:
    """Whether the word could be a verb that shares the subject of the last one, or has an implied one."""
    word, previous = sentence[index].word, sentence[index - 1].word
    before = [token.word for token in sentence.tokens[max(index - 6, 0) : index] if not token.aside]
    before = [other for other in before if other not in BREAKS - {"and", "but"}]
    if before and before[-1] in ("not", "never", "to"):
        return False  # "is not, however, allergic to ..."
    if word == "like":
        return previous in ("and", "but", "or", "really")
    if verb_form(word) != "ing" or last_verb_form == "ing":
        return True
    for at in range(index + 1, len(sentence)):
        if sentence.words[at] in (BREAKS | PRONOUNS) - {"and", "or"}:
            break
        if is_verb(sentence, at) and sentence[at - 1].word not in ("and", "to"):
            return False  # "Living in Leeds would be nice"
    return previous != "and"


def verb_after(sentence: Sentence, index: int) -> tuple[int, Chain] | None:
    """The main verb, if the words before `index` are followed by one."""
    *_, (verb, chain) = chains(sentence, index)
    is_pronoun = sentence[index - 1].word in PRONOUNS | {"it"}
    return (verb, chain) if is_pronoun or chain.has_auxiliary or is_verb(sentence, verb) else None


def read_subject(sentence: Sentence, objects: Objects, index: int) -> Subject | None:
    if not (first := _one_subject(sentence, objects, index)):
        return None
    end, people = first
    while people and len(people) < _MOST_PEOPLE and sentence[end].word in ("and", "&", ","):
        at = end + 1 + (sentence[end + 1].word == "and")
        more = _one_subject(sentence, objects, at)
        if not more or not more[1]:
            break
        end, people = more[0], people + more[1]
        if sentence[at - 1].word != ",":
            # Before a singular verb, "and" joins two clauses: "Thanks, Ann, and Bo lives in ...".
            return first if verb_form(sentence[sentence.past_asides(end)].word) == "s" else (end, people)
    return _past_description(sentence, objects, first[0]), first[1]


def _one_subject(sentence: Sentence, objects: Objects, index: int) -> Subject | None:
    word = sentence[index].word
    if index in objects.mentions.people and word != "her":
        end, person = objects.mentions.people[index]
        if word not in PRONOUNS - {"patient"} and _owns_the_subject(sentence, objects, end):
            index = end + 1
        elif person.name or not sentence[end].capital:
            return end, (person,)
    if word in ("they", "you", "everyone", "nobody", "someone"):
        return index + 1, (NOBODY,)
    if word in ("it", "this", "there"):
        return index + 1, ()
    if not (phrase := objects.phrase(index)):
        return None
    if not introduces(phrase.head):
        return phrase.end, ()
    end = with_complement(phrase, "of", "at")
    has_comma = sentence[end].word == ","
    after, person = objects.mentions.people.get(end + has_comma, (end, NOBODY))
    if not person.name or not sentence[end + has_comma].open or (has_comma and sentence[after].word != ","):
        return end, (NOBODY,)
    if phrase.head in listed("firms"):
        person = replace(person, type=person.type or "Organization")
    elif phrase.head in listed("animals"):
        person = replace(person, type="Animal")
    return after + has_comma, (person,)


def _owns_the_subject(sentence: Sentence, objects: Objects, end: int) -> bool:
    """True of Ann in "Ann's boss is ...", and not in "Ann's working at ..."."""
    phrase = objects.phrase(end + 1) if sentence[end].word == "'s" else None
    if not phrase or phrase.determiners or verb_form(phrase.words[0]) in ("ing", "past"):
        return False
    return is_person_noun(phrase.head) or is_verb(sentence, phrase.end)


def _past_description(sentence: Sentence, objects: Objects, end: int) -> int:
    """Skips "from accounts" or ", our new chef," after a name."""
    token = sentence[end]
    if token.word in ("from", "in", "at") and not token.aside and sentence[end - 1].capital:
        phrase = objects.phrase(end + 1)
        return phrase.end if phrase and verb_after(sentence, phrase.end) else end
    inside = sentence.words[end + 1 : end + 1 + _LONGEST_DESCRIPTION]
    if token.word == "," and "," in inside:
        length = inside.index(",")
        if verb_after(sentence, end + 2 + length) and not PRONOUNS & set(inside[:length]):
            return end + 2 + length
    return end
