"""The header of a record: whose it is, and their record number, birth date and contact details."""

import re
from collections.abc import Iterator

from citegraph.extract.local.lexicon import CLOSED, data, is_condition, is_drug, is_person_noun, lemmas, listed
from citegraph.extract.local.objects import LITERALS

_LABELS = data("grammar")["labels"]
_DETAILS = {
    predicate: re.compile(rf"\b(?:{_LABELS[label]})[\s:#*|]{{1,6}}({LITERALS[literal].pattern})", re.IGNORECASE)
    for predicate, label, literal in [
        ("has_mrn", "mrn", "code"),
        ("born_on", "birth", "date"),
        ("has_email", "email", "email"),
        ("has_phone", "phone", "phone"),
    ]
}
_NAME_WORD = re.compile(r"[\s*]*([^\W\d_][\w\u0300-\u036f'’-]*\.?,?)(?![\w/]*:)")
_NO_NAMES = {"mrn", "dob", "unknown", "male", "female", "age", "sex", "id", "date", "name", "born", "patient", "none"}
_NO_NAMES |= {"msg", "txt", "desc", "timestamp", "datetime", "transcription"}  # Columns that no dictionary has.


def details(content: str, start: int, end: int) -> Iterator[tuple[str, re.Match[str]]]:
    """The labelled details in that stretch, each after its predicate, up to the first mention of another person."""
    relatives = (word.start() for word in re.finditer(r"\w+", content[start:end]) if is_person_noun(word[0].lower()))
    end = start + next(relatives, end - start)
    for predicate, pattern in _DETAILS.items():
        if match := pattern.search(content, start, end):
            yield predicate, match


def person_name(text: str) -> str | None:
    """The name with which a header's value starts: "Ann Lee", "LEE, Ann"."""
    words: list[str] = []
    at = 0
    while len(words) < 6 and (match := _NAME_WORD.match(text, at)):
        bare = match[1].rstrip(".,").lower()
        is_particle = bare in listed("name_particles")
        if bare in _NO_NAMES or (match[1].islower() and not is_particle and not (text.islower() and not lemmas(bare))):
            break
        if bare in CLOSED - listed("given_names") and len(bare) > 1 and not words:
            break
        words.append(match[1])
        at = match.end()
        is_last = match[1].endswith(".") and len(bare) > 1 and bare not in listed("titles")
        if is_last or (match[1].endswith(",") and len(words) > 1) or text[at : at + 2] == "  ":
            break
    name = " ".join(words).rstrip(".,")
    is_ordinary = len(words) == 1 and lemmas(name.lower()) and name.lower() not in listed("given_names")
    return name if name and not is_ordinary else None


def is_surely_a_person(name: str) -> bool:
    words = name.lower().replace(".", "").replace(",", "").split()
    if words[-1] in listed("organizations") or len(words) < 2:
        return words[0] in listed("given_names") and len(words) == 1
    is_medical = any(is_drug(word) or is_condition(word) for word in words)
    is_strange = not is_medical and not name.isupper() and not any(lemmas(word) or word in CLOSED for word in words)
    return words[0] in listed("given_names", "titles") or is_strange
