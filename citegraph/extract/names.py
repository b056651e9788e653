"""Words that point at someone without naming them. Equal names join, so one of these would join strangers."""

import re

from citegraph.extract.spans import fold

_LONGEST = 200
_PRONOUN = re.compile(
    fold(
        "i|me|my|mine|you|yours?|he|him|his|she|hers?|its?|we|us|ours?|they|them|theirs?|(my|your|him|her|it)self"
        "|(our|your|them)selves|this|that|these|those|who|(some|any|every|no ?)(one|body|thing)"
        "|(the )?(patient|speaker)|ich|wir|sie|er|je|il|nous|vous|yo|tú|él|eu|я|он|она|мы|они"
        "|[我你他她它]们?|您|私|彼女?"
    )
)
_ACRONYMS = ("US", "IT", "WHO", "ME", "ER", "EU", "IL")
_PRONOUNS_UNLESS_CAPITALISED = ("ella", "elle", "ela", "ele")
_UNNAMED_PERSON = re.compile(
    r"(?i:my|your|his|her|our|their|the|an?) [a-z -]+"
    r"|(?i:(grand)?(mother|father|parent|son|daughter|child)|grand[mp]a|m[ou]m|dad|sister|brother|aunt|uncle|cousin"
    r"|niece|nephew|wife|husband|partner|friend)"
)


def why_not_a_name(words: str, *, is_person: bool) -> str | None:
    if (_PRONOUN.fullmatch(fold(words)) and words not in _ACRONYMS) or words in _PRONOUNS_UNLESS_CAPITALISED:
        return "is a pronoun, not a name"
    if is_person and _UNNAMED_PERSON.fullmatch(words):
        return "describes a person without naming them"
    if len(words) > _LONGEST or not any(map(str.isalnum, words)):
        return "is not a name"
    return None
